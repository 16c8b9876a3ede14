//! Files as users bring them, and as they get them back.

mod accounts;
mod bif;
mod chains;
mod formulas;
mod graphs;
mod limits;
mod models;
mod mutations;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod tables;

use std::path::{Path, PathBuf};

use perfecta::{Control, LabelledGraph};
use perfecta_io::{ReadOptions, Reader, Result};

/// Reads a file of this name and content. An error is its message.
fn read<T>(
    name: &str,
    content: impl AsRef<[u8]>,
    how: impl FnOnce(&mut Reader, &Path) -> Result<T>,
) -> Result<T, String> {
    read_under(ReadOptions::default(), name, content, how)
}

fn read_under<T>(
    options: ReadOptions,
    name: &str,
    content: impl AsRef<[u8]>,
    how: impl FnOnce(&mut Reader, &Path) -> Result<T>,
) -> Result<T, String> {
    let mut reader = Reader::new(&Control::default().with_spelling(perfecta::Spelling::Flags));
    reader.set_options(options);
    reader.provide(name, content.as_ref());
    how(&mut reader, Path::new(name)).map_err(|error| error.to_string())
}

/// A graph as `a b c: a-b b-c=2`.
fn describe(graph: &LabelledGraph) -> Result<String> {
    let (labels, weights) = (graph.labels(), graph.weights()?);
    let edge = |(index, (u, v)): (usize, (usize, usize))| {
        let weight = weights.map_or(String::new(), |weights| format!("={}", weights[index]));
        format!(" {}-{}{weight}", labels.get(u), labels.get(v))
    };
    let edges: String = graph.graph().edges().enumerate().map(edge).collect();
    Ok(format!("{}:{edges}", labels.iter().collect::<Vec<_>>().join(" ")))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, String>, words: &str) {
    let message = outcome.expect_err(words);
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// A NumPy file with these header fields and data.
fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packer, content).unwrap();
    packer.finish().unwrap()
}

/// The folder of published data sets, which are not part of the repository.
fn data() -> Option<PathBuf> {
    let folder = std::env::var_os("PERFECTA_DATA").map(PathBuf::from).filter(|folder| folder.is_dir());
    if folder.is_none() {
        eprintln!("skipped: PERFECTA_DATA does not name a folder");
    }
    folder
}
