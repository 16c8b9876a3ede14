//! What the fuzz targets share. Any input must give a result, or an error that names the file.

use std::path::Path;

use perfecta::{Cnf, Control, LabelledGraph, Model};
use perfecta_io::{Error, Reader};

/// Calls `read` on a file that holds the bytes. The extension leads the reader to one parser.
fn check(extension: &str, bytes: &[u8], read: impl FnOnce(&mut Reader, &Path) -> Vec<Option<Error>>) {
    // A few bytes may rightly declare millions of variables, and building those would take all the fuzzer's time.
    if bytes.split(|byte| !byte.is_ascii_digit()).any(|digits| (5..=8).contains(&significant(digits))) {
        return;
    }
    let name = format!("input{extension}");
    let mut reader = Reader::new(&Control::default());
    reader.provide(&name, bytes);
    for error in read(&mut reader, Path::new(&name)).into_iter().flatten() {
        assert!(error.to_string().starts_with(&name), "{error}");
    }
}

fn significant(digits: &[u8]) -> usize {
    digits.iter().skip_while(|&&digit| digit == b'0').count()
}

/// The model whose variables 0 to 3 the tables describe.
fn square() -> (LabelledGraph, Model) {
    let graph = LabelledGraph::generate("grid:2x2").unwrap();
    let model = Model::hard_core(&graph, 1.0).unwrap();
    (graph, model)
}

/// Reads a graph with its weights.
pub fn graph(extension: &str, bytes: &[u8]) {
    check(extension, bytes, |reader, path| {
        vec![reader.graph_file(path).and_then(|graph| Ok(graph.weights().map(drop)?)).err()]
    });
}

/// Reads a matrix, as couplings and as a chain.
pub fn matrix(extension: &str, bytes: &[u8]) {
    check(extension, bytes, |reader, path| {
        vec![
            reader.couplings(path).err(),
            reader.transitions(path).and_then(|matrix| matrix.transitions()).err(),
        ]
    });
}

/// Reads each kind of table that has a row per vertex.
pub fn fields(extension: &str, bytes: &[u8]) {
    let (graph, _) = square();
    check(extension, bytes, |reader, path| {
        // A field may add vertices to an edge list.
        reader.provide("edges", &b"0 1\n1 2\n"[..]);
        let listed = reader.graph_file("edges").unwrap();
        vec![
            reader.per_vertex(path, graph.labels(), graph.shape()).err(),
            reader.field(path, &mut listed.clone()).err(),
            reader.potts_field(path, &mut graph.clone(), 2).err(),
            reader.color_lists(path, graph.labels()).err(),
        ]
    });
}

/// Reads states, as starts and as samples to score.
pub fn samples(extension: &str, bytes: &[u8]) {
    let (_, model) = square();
    // Only a formula's states can be lines of literals.
    let formula = Cnf::new(3).and_then(Cnf::build).unwrap();
    check(extension, bytes, |reader, path| {
        vec![
            reader.states(path, &formula).err(),
            reader.states(path, &model).err(),
            reader.samples(path, &model, |rows| Ok(model.log_weight(&rows).map(drop)?)).err(),
        ]
    });
}

/// Reads a whole model.
pub fn model(extension: &str, bytes: &[u8]) {
    check(extension, bytes, |reader, path| vec![reader.model(path, None).err()]);
}

/// Reads UAI evidence.
pub fn evidence(extension: &str, bytes: &[u8]) {
    check(extension, bytes, |reader, path| vec![reader.evidence(path, &square().1).err()]);
}
