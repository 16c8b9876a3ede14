//! Transition matrices, and the states that chains start from.

use perfecta::{LabelledGraph, Model};

use crate::{assert_refused, npy, read};

/// A chain as `label: chance chance; ...`.
fn chain(content: impl AsRef<[u8]>) -> Result<String, String> {
    let chain = read("p", content, |reader, path| reader.transitions(path)?.transitions())?;
    let row = |x: usize| {
        let mut row = vec![0.0; chain.states()];
        chain.row(x).for_each(|(y, chance)| row[y] = chance);
        format!("{}: {row:?}", chain.labels().get(x))
    };
    Ok((0..chain.states()).map(row).collect::<Vec<_>>().join(" "))
}

#[test]
fn every_layout_gives_the_same_chain() {
    let bytes = |cells: [f64; 4]| cells.map(f64::to_le_bytes).concat();
    let cases: [(&[u8], [&str; 2]); 9] = [
        (b"0,1\n0.25,0.75\n", ["0", "1"]),
        (b"0,1\n0,1\n0.25,0.75\n", ["0", "1"]),
        (b"Weather\r\n\r\nsun;rain\r\n0;1\r\n0,25;0,75\r\n", ["sun", "rain"]),
        (b",sun,rain\nrain,0.25,0.75\nsun,0,1\n", ["sun", "rain"]),
        (b"from,sun,rain\nsun,0,1\nrain,0.25,0.75\n", ["sun", "rain"]),
        (&npy("<f8", false, "(2, 2)", &bytes([0.0, 1.0, 0.25, 0.75])), ["0", "1"]),
        (&npy("<f8", true, "(2, 2)", &bytes([0.0, 0.25, 1.0, 0.75])), ["0", "1"]),
        (b"%%MatrixMarket matrix coordinate real general\n2 2 3\n1 2 1\n2 1 .25\n2 2 .75\n", ["1", "2"]),
        (b"%%MatrixMarket matrix array real general\n2 2\n0\n.25\n1\n.75\n", ["1", "2"]),
    ];
    for (content, [first, second]) in cases {
        let expected = format!("{first}: [0.0, 1.0] {second}: [0.25, 0.75]");
        assert_eq!(chain(content), Ok(expected), "{}", content.escape_ascii());
    }
}

#[test]
fn a_table_may_have_a_row_for_each_step() {
    let expected = Ok("sun: [0.0, 1.0] rain: [0.25, 0.75]".into());
    for content in [
        "sun rain 1\nrain sun 0.25\nrain rain 0.75\n",
        "p,to,from\n1,rain,sun\n0.25,sun,rain\n0.75,rain,rain\n",
        "\"\",\"Var1\",\"Var2\",\"Freq\"\n\"1\",\"sun\",\"sun\",0\n\"2\",\"rain\",\"sun\",0.25\n\
         \"3\",\"sun\",\"rain\",1\n\"4\",\"rain\",\"rain\",0.75\n",
    ] {
        assert_eq!(chain(content), expected, "{content}");
    }
    assert_eq!(chain("1 1 0.5\n1 2 0.5\n2 1 0.25\n2 2 0.75\n").unwrap(), "1: [0.5, 0.5] 2: [0.25, 0.75]");
    assert_refused(
        chain("from,to,p\na,b,0.5\na,b,0.5\nb,a,1\n"),
        "line 3: the cell (\"a\", \"b\") is listed twice",
    );
}

#[test]
fn rows_and_columns_that_share_some_labels_must_share_all() {
    assert_refused(chain("from,1,2\n0,0.5,0.5\n1,0.25,0.75\n"), "the rows' labels differ from the columns'");
}

#[test]
fn rows_are_rescaled_as_far_as_their_rounding_explains() {
    let notes = |content| {
        read("p", content, |reader, path| Ok(reader.transitions(path)?.transitions()?.notes().join("")))
    };
    assert!(notes("0.33 0.33 0.33\n0.17 0.17 0.67\n1 0 0\n").unwrap().contains("rescaled 2 rows"));
    assert_refused(notes("0.331 0.331 0.331\n1 0 0\n1 0 0\n"), "sums to 0.993");
    assert_refused(notes("0.33 0.33 0.32\n1 0 0\n1 0 0\n"), "sums to 0.98");
}

#[test]
fn a_wrong_row_is_named() {
    assert_refused(chain("a,b\n0.5,0.5\n0.5,0.4\n"), "p: row \"b\" of the transition matrix sums to 0.9");
    assert_refused(chain("from,a,b\na,1,0\nb,0,1\ntotal,1,1\n"), "3 x 2, but it must be square");
    assert_refused(chain("0.9,0.3\n0.1,0.7\n"), "transpose");
    assert_refused(chain("1.5,-0.5\n0,1\n"), "not a probability");
}

#[test]
fn starts_are_matched_by_label() {
    let model = Model::coloring(&LabelledGraph::generate("path:3").unwrap(), 5).unwrap();
    let states = |content: &str| read("s", content, |reader, path| reader.states(path, &model));
    assert_eq!(states("\"2\",\"0\",\"1\"\n4,3,3\n").unwrap().row(0).collect::<Vec<_>>(), [3, 3, 4]);
    assert_eq!(states("3 3 4\n0 0 0\n").unwrap().len(), 2);
    assert_eq!(states("1,0,2\n").unwrap().row(0).collect::<Vec<_>>(), [1, 0, 2]);
    assert_refused(states("\n"), "holds no states");
    assert_refused(states("0,0,5\n"), "line 1: variable 2 has no value 5");
}
