use std::fs;
use std::io::Write;

use parquet::file::reader::{FileReader, SerializedFileReader};
use perfecta::{FactorGraph, Ising, LabelledGraph, Labels, Model, Observable, Rows, Values};
use perfecta_io::{Encoder, Format, OutputFile, Scores, Writer};

use crate::tables::samples;

/// A file that holds the rows twice, as two batches.
pub fn written(format: Format, model: &Model, observables: &[Observable], rows: &Rows) -> Vec<u8> {
    let encoder = match observables {
        [] => Encoder::new(format, model.columns()),
        _ => Encoder::observing(format, model.observer(observables)),
    };
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&encoder, 2 * rows.len() as u64, &mut bytes).unwrap();
    (0..2).for_each(|_| writer.write(encoder.encode(rows.clone()).unwrap()).unwrap());
    writer.finish().unwrap();
    bytes
}

pub fn free_model(labels: &[&str], values: [i32; 2]) -> Model {
    let names = Labels::named(labels.iter().map(|&label| label.into()).collect()).unwrap();
    FactorGraph::with_values(names, &vec![values.into(); labels.len()]).unwrap().build().unwrap()
}

#[test]
fn rows_and_awkward_labels_come_back() {
    let labels = [
        "#a",
        "=1+1",
        "'=1+1",
        "'b",
        "-3",
        "c,\"d\"",
        "e\nf",
        " g;\t",
        "@a label of more than 16 bytes",
        "e\u{301}",
    ];
    let pattern = |values: [i32; 2]| (0..10).map(move |column| values[column % 3 % 2]);
    for (values, cells) in [
        ([-128, 7], Values::I8(pattern([-128, 7]).map(|value| value as i8).collect())),
        ([-300, 7], Values::I16(pattern([-300, 7]).map(|value| value as i16).collect())),
        ([70_000, 7], Values::I32(pattern([70_000, 7]).collect())),
    ] {
        let (model, rows) = (free_model(&labels, values), Rows::new(10, cells).unwrap());
        let expected = vec![pattern(values).collect::<Vec<_>>(); 2];
        for format in [Format::Csv, Format::Npy, Format::Jsonl, Format::Parquet] {
            assert_eq!(
                samples(&model, written(format, &model, &[], &rows)).as_ref(),
                Ok(&expected),
                "{format:?}"
            );
        }
        let mut saved = tempfile::tempfile().unwrap();
        std::io::Write::write_all(&mut saved, &written(Format::Parquet, &model, &[], &rows)).unwrap();
        let file = SerializedFileReader::new(saved).unwrap();
        let cell = |(label, value): (&String, &parquet::record::Field)| (label.clone(), value.to_string());
        let found: Vec<Vec<_>> = file
            .get_row_iter(None)
            .unwrap()
            .map(|row| row.unwrap().get_column_iter().map(cell).collect())
            .collect();
        let row =
            labels.iter().zip(pattern(values)).map(|(label, value)| (label.to_string(), value.to_string()));
        assert_eq!(found, vec![row.collect::<Vec<_>>(); 2]);
    }
}

#[test]
fn no_label_becomes_a_formula() {
    let model = free_model(&["=SUM(A1)", "+a", "-a", "@a", "-3", "a"], [0, 1]);
    let csv = written(Format::Csv, &model, &[], &model.columns().blank_rows(0));
    assert_eq!(String::from_utf8(csv).unwrap(), "\"'=SUM(A1)\",\"'+a\",\"'-a\",\"'@a\",-3,a\n");
}

#[test]
fn observables_replace_the_states() {
    let model = Model::hard_core(&LabelledGraph::generate("path:2").unwrap(), 1.0).unwrap();
    let rows = Rows::new(2, Values::I8(vec![1, 1])).unwrap();
    let write = |format| written(format, &model, &[Observable::LogWeight, Observable::Magnetization], &rows);
    assert_eq!(write(Format::Csv), b"log-weight,magnetization\n-inf,1.0\n-inf,1.0\n");
    assert_eq!(write(Format::Jsonl), b"{\"log-weight\":null,\"magnetization\":1.0}\n".repeat(2));
    let array = write(Format::Npy);
    let array = npyz::NpyFile::new(&array[..]).unwrap();
    assert_eq!(array.shape(), [2, 2]);
    assert_eq!(array.into_vec::<f64>().unwrap(), [f64::NEG_INFINITY, 1.0].repeat(2));
}

#[test]
fn a_tiling_shows_each_domino_in_the_colour_of_its_direction() {
    // The edges are 0-1, 0-3, 1-2, 1-4, 2-5, 3-4 and 4-5.
    let model = Model::dimers(&LabelledGraph::generate("grid:2x3").unwrap()).unwrap();
    let rows = Rows::new(7, Values::I8(vec![1, 0, 0, 0, 1, 1, 0])).unwrap();
    let picture = perfecta_io::picture(model.columns(), &rows).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    let mut pixels = vec![0; decoder.output_buffer_size().unwrap()];
    let width = decoder.next_frame(&mut pixels).unwrap().width as usize;
    // The middles of the squares, and the sides between them.
    let at =
        |down: usize, across: usize| pixels[(down * pixels.len() / width / 4) * width + across * width / 6];
    let lines = [1, 2, 3].map(|down| [1, 2, 3, 4, 5].map(|across| at(down, across)));
    assert_eq!(lines, [[0, 0, 0, 7, 2], [7, 7, 7, 7, 2], [1, 1, 1, 7, 2]]);
}

#[test]
fn a_sheet_shows_each_row_in_row_major_order() {
    let model = Model::ising(&LabelledGraph::generate("grid:3x2").unwrap(), &Ising::default()).unwrap();
    let rows = Rows::new(6, Values::I8(vec![1, 1, -1, 1, -1, -1])).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(written(Format::Png, &model, &[], &rows)))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; decoder.output_buffer_size().unwrap()];
    let width = decoder.next_frame(&mut pixels).unwrap().width as usize;
    let lines = pixels.chunks(width).step_by(width / 5);
    let sites: Vec<Vec<u8>> = lines.map(|line| line.iter().step_by(width / 5).copied().collect()).collect();
    assert_eq!(sites, [[1, 1, 255, 1, 1], [0, 1, 255, 0, 1], [0, 0, 255, 0, 0]]);
    assert!(Encoder::new(Format::Png, model.columns()).check(1 << 40).is_err());
    assert!(perfecta_io::picture(free_model(&["a"], [0, 1]).columns(), &rows).is_err());
}

#[test]
#[cfg(unix)]
fn a_file_is_replaced_only_on_commit_and_keeps_its_link_and_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.csv"), folder.path().join("link.csv"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.csv", &link).unwrap();
    for (commits, expected) in [(false, "old"), (true, "new")] {
        let mut file = OutputFile::create(&link).unwrap();
        file.write_all(b"new").unwrap();
        if commits {
            file.commit().unwrap()
        } else {
            drop(file)
        }
        assert_eq!(fs::read_to_string(&real).unwrap(), expected);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
    assert!(link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn scores_that_waited_on_the_disk_are_written_as_if_at_once() {
    let model = Model::ising(&LabelledGraph::generate("path:2").unwrap(), &Ising::default()).unwrap();
    let cells = (0..1_100_002u32).map(|index| if index.count_ones() % 2 == 0 { 1 } else { -1 });
    let rows = Rows::new(2, Values::I8(cells.collect())).unwrap();
    let observables = [Observable::Energy, Observable::Magnetization];
    let (encoder, mut scores, mut bytes) =
        (Encoder::observing(Format::Npy, model.observer(&observables)), Scores::default(), Vec::new());
    (0..2).for_each(|_| scores.push(&encoder, &rows).unwrap());
    let mut writer = Writer::new(&encoder, scores.rows(), &mut bytes).unwrap();
    scores.drain(&encoder, |batch| writer.write(batch)).unwrap();
    writer.finish().unwrap();
    assert!(bytes == written(Format::Npy, &model, &observables, &rows));
}
