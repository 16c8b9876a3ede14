//! Samples in Parquet, as Perfecta and as data frames write them.

use perfecta::{Model, Rows, Values};
use perfecta_io::Format;

use crate::output::{free_model, written};
use crate::tables::samples;
use crate::{assert_refused, gzip, read};

/// By pandas: the optional columns `3` (int64), `2` (bool), `note` (text), `1` (float64, with a null in row 2) and
/// `0` (int8), in groups of two rows.
const FRAME: &[u8] = include_bytes!("../../../../fuzz/seeds/parquet/frame.parquet");

#[test]
fn a_data_frame_is_matched_by_its_columns() {
    let model = |labels: &[&str]| free_model(labels, [0, 1]);
    let expected = vec![vec![1, 0, 0], vec![0, 1, 0], vec![0, 0, 1]];
    assert_eq!(samples(&model(&["0", "2", "3"]), FRAME), Ok(expected.clone()));
    assert_eq!(samples(&model(&["0", "2", "3"]), gzip(FRAME)), Ok(expected));
    assert_refused(samples(&model(&["0", "1"]), FRAME), "in row 2, the value of variable 1 is missing");
    assert_refused(samples(&model(&["0", "9"]), FRAME), "the label \"9\" is missing");
    assert_refused(samples(&model(&["note"]), FRAME), "does not hold plain numbers");
    assert_refused(samples(&free_model(&["0"], [-1, 1]), FRAME), "in row 1, variable 0 has no value 0");
    assert_refused(samples(&model(&["0"]), &FRAME[..FRAME.len() - 1]), "cannot be read as Parquet");
}

#[test]
fn a_group_of_several_slabs_comes_back() {
    let model = free_model(&["a", "b", "c"], [-1, 1]);
    let cells: Vec<i32> = (0..600_000u32).map(|index| 1 - 2 * (index.count_ones() as i32 % 2)).collect();
    let file = written(Format::Parquet, &model, &[], &Rows::new(3, Values::I32(cells.clone())).unwrap());
    let states = read("s", file, |reader, path| reader.states(path, &model)).unwrap();
    assert!(states.into_values() == Values::I32(cells.repeat(2)));
}

#[test]
fn a_table_may_begin_like_parquet() {
    let model: Model = free_model(&["PAR1", "PAR2"], [0, 1]);
    assert_eq!(samples(&model, "PAR1,PAR2\n0,1\n"), Ok(vec![vec![0, 1]]));
}

#[test]
fn a_damaged_byte_never_ends_the_process() {
    let model = free_model(&["0", "2", "3"], [0, 1]);
    for (place, flip) in (6..FRAME.len()).flat_map(|place| [(place, 0x01), (place, 0x40)]) {
        let mut bytes = FRAME.to_vec();
        bytes[place] ^= flip;
        if let Err(message) = samples(&model, bytes) {
            assert!(message.starts_with("s: "), "{message}");
        }
    }
}
