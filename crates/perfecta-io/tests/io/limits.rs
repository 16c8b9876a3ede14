//! Input past a limit is refused by name, and before it has been read to its end.

use perfecta::Model;

use crate::tables::{abc, samples};
use crate::{assert_refused, gzip, npy, read};

/// A gzip file of a start and then about so many mebibytes of one piece.
fn bomb(start: &str, piece: &str, mebibytes: usize) -> Vec<u8> {
    let mebibyte = gzip(piece.repeat((1 << 20) / piece.len()).as_bytes());
    [gzip(start.as_bytes()), mebibyte.repeat(mebibytes)].concat()
}

#[test]
fn graphs() {
    let market = "%%MatrixMarket matrix array real general\n";
    for (content, words) in [
        (bomb("", "#", 1000), "unpacks past the limit of 32 MiB"),
        (bomb("", "1        2\n", 1000), "unpacks past the limit of 32 MiB"),
        (bomb("a ", "b", 5), "line 1: the row is past the limit of 4194304 bytes"),
        (bomb("", "1,", 1), "line 1: the row is past the limit of 100000 cells"),
        (bomb("", "0 0 0 0\n", 1000), "4 columns and far more rows"),
        ("0 ".repeat(20_000).into(), "past the limit of 100000000"),
        (format!("{market}15000 15000\n").into(), "past the limit of 100000000"),
        (npy("<f8", false, "(9000, 10000)", &[]), "must be square"),
        (bomb("<graphml>", "<a>\n", 1000), "nested past the limit"),
        (bomb("<graphml><!--", "a\n", 1000), "past the limit of 16 MiB"),
        (bomb("graph [ label \"", "a line of a string\n", 1000), "within the limit of 16 MiB"),
    ] {
        assert_refused(read("g", content, |reader, path| reader.graph(path)), words);
    }
}

#[test]
fn models() {
    for (content, words) in [
        (bomb("{\"variable_labels\":[[", "100000000000,\n", 1000), "a label is past the limit"),
        (bomb("{\"variable_labels\":", "[\n", 1), "recursion limit"),
        ("MARKOV 2 10000 10000 2 2 0 1 2 0 1".into(), "the tables are past the limit"),
    ] {
        assert_refused(read("m", content, |reader, path| reader.model(path, None)), words);
    }
}

#[test]
fn tables_far_larger_than_the_model() {
    for content in [bomb("", "1\n", 1000), npy("<f8", false, "(100000000,)", &[])] {
        let field = read("f", content, |reader, path| reader.per_vertex(path, abc().labels(), None));
        assert_refused(field, "far more numbers than the 3 that are needed");
    }
    let model = Model::hard_core(&abc(), 1.0).unwrap();
    assert_refused(samples(&model, bomb("[[", "0,", 5)), "the row is past the limit");
    assert_refused(samples(&model, npy("|i1", true, "(100000000, 3)", &[])), "save the array in C order");
}

#[test]
fn a_dense_table_of_zeros_may_unpack_further() {
    let size = 2500;
    let header = gzip(&npy("<f8", false, &format!("({size}, {size})"), &[]));
    let content = [header, gzip(&vec![0; 100 * 8 * size]).repeat(size / 100)].concat();
    assert_eq!(read("m", content, |reader, path| Ok(reader.matrix(path)?.labels().len())), Ok(size));
}
