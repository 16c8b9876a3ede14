//! What the lines of a DIMACS formula mean, and the rows of SAT samplers.

use perfecta::Model;
use perfecta::estimate::{Accuracy, Estimator};
use perfecta_io::{ReadOptions, Reader};

use crate::{assert_refused, read, read_under};

pub const EVERYTHING: &str = "c 1 Engine\nc 3$ _X1\nc ind 1 3 0\np cnf 9 3\nc p show 4 0\nc p weight 1 3/10 0\n\
    c p weight -4 2.5 0\nc p weight 4 1e-1 0\n1 -2 0\nx1 -2 3 4 5 6 7 8 0\nx 2 9 0\n";

fn model(content: &str) -> Result<Model, String> {
    read("m", content, |reader, path| reader.model(path, None))
}

#[track_caller]
fn assert_total(model: &Model, expected: f64) {
    let total = Estimator::new(1).count(model, Accuracy::COUNT, |_| {}).unwrap().ln_z.exp();
    assert!((total - expected).abs() <= 1e-12 * expected, "{total} is not {expected}");
}

#[test]
fn weights_follow_the_convention_of_their_format() {
    for (weights, expected) in [
        ("", 3.0),
        ("c weights 0.3 0.7 0.5 0.5", 0.65),
        ("c weights 2 3 5 7", 2.0 * 5.0 + 2.0 * 7.0 + 3.0 * 5.0),
        ("c p weight 1 0.9 0\nc p weight 2 0.5 0", 0.95),
        ("c p weight -1 1/4 0", 0.75 * 2.0 + 0.25),
        ("c p weight 1 2 0\nc p weight -1 3 0", 2.0 * 2.0 + 3.0),
        ("c p weight 1 0 0\nc p weight -1 3 0", 3.0),
        ("w 1 0.3", 0.65),
        ("w\t1\t0.3\nw 2 -1", 0.3 * 2.0 + 0.7),
        ("w 1 2 0\nw -1 3 0", 7.0),
        ("w 1 2\nw -1 3", 7.0),
        ("c weights are not given here", 3.0),
    ] {
        assert_total(&model(&format!("p cnf 2 1\n{weights}\n1 2 0\n")).unwrap(), expected);
    }
}

#[test]
fn a_sampling_set_gives_the_columns_and_the_count() {
    const FORMULA: &str = "c ind 3 0\np cnf 4 2\nc p show 1 3 0\n1 2 0\n-2 3 0\n";
    let projected = model(FORMULA).unwrap();
    assert_eq!(projected.labels().iter().collect::<Vec<_>>(), ["1", "3"]);
    assert_total(&projected, 3.0);
    let options = ReadOptions { all_variables: true, ..ReadOptions::default() };
    assert_total(&read_under(options, "m", FORMULA, |reader, path| reader.model(path, None)).unwrap(), 8.0);
    // Cachet's default of one half belongs to the variables that count.
    assert_total(&model("c ind 1 2 0\np cnf 3 1\nw 1 0.2\n1 3 0\n").unwrap(), 1.0);
    assert_total(&model(EVERYTHING).unwrap(), 2.0 * 2.6);
}

#[test]
fn what_follows_the_end_mark_of_satlib_counts() {
    for (appended, expected) in [("", 7.0), ("c ind 1 0", 2.0), ("C IND 1 0", 2.0), ("x1 2 0", 4.0)] {
        assert_total(&model(&format!("p cnf 3 1\n1 2 3 0\n%\n0\n{appended}\n")).unwrap(), expected);
    }
}

#[test]
fn an_xor_clause_needs_an_odd_number_of_true_literals() {
    for (xor, ones, expected) in [
        ("x1 2 3 0", 3, 512.0),
        ("x -1 2 3 0", 3, 0.0),
        ("x1 1 2 0", 2, 1024.0),
        ("x1 -1 0", 1, 2048.0),
        ("x1 2 3 4 5 6 7 8 9 10 11 12 0", 11, 1.0),
        ("x1 2 3 4 5 6 7 8 9 10 11 12 0", 12, 0.0),
        ("x1 2 3 4 5 6 7 8 9 10 11 -12 0", 12, 1.0),
    ] {
        for declared in [0, 1] {
            let formula = model(&format!("p cnf 12 {declared}\n{xor}\n")).unwrap();
            assert_total(&formula.given((0..ones).map(|v| (v, 1))).unwrap(), expected);
        }
    }
}

#[test]
fn a_feature_is_found_by_its_name_or_its_number() {
    let formula =
        model("c 1 Car\nc 2 Sun roof\nc 3$ _X0\nc 4 Twice\nc 5 Twice\nc 77 clauses\np cnf 5 0\n").unwrap();
    for (given, column) in [("Car=1", 0), ("Sun roof=1", 1), ("2=1", 1), ("_X0=1", 2)] {
        assert_eq!(Reader::clamp(&formula, given).unwrap(), (column, 1));
    }
    assert!(Reader::clamp(&formula, "Twice=1").is_err() && Reader::clamp(&formula, "clauses=1").is_err());
    let names: String = (1..=30_000).map(|variable| format!("c {variable} FEATURE_{variable}\n")).collect();
    assert_eq!(model(&format!("{names}p cnf 30000 0\n")).unwrap().variable("FEATURE_30000"), Ok(29_999));
}

#[test]
fn lines_in_doubt_are_refused_with_their_cause() {
    for (lines, words) in [
        ("c ind 3 0", "line 2: there is no variable 3"),
        ("c ind 1 -2 0", "line 2: expected a variable of the sampling set"),
        ("c p show 0", "line 2: the sampling set is empty"),
        ("c ind 1 0\nw 2 0.3", "variable 2 has weights, but is not in the sampling set"),
        ("c weights 0.5 0.5 0.5", "line 2: there are 3 weights"),
        ("c p weight 1 2 0", "line 2: only one literal of variable 1"),
        ("w -1 0.3", "give both"),
        ("w 1 0.3 0", "give both"),
        ("w 3 0.3", "line 2: there is no variable 3"),
        ("w 0 0.3", "line 2"),
        ("w 1 0.3\nw 1 0.4", "line 3: a literal of variable 1 has two weights"),
        ("w 1 0.3\nc p weight 2 0.4 0", "line 3: line 2 gives weights in another format"),
        ("c p weight 1 -2 0\nc p weight -1 1 0", "not negative"),
        ("c p weight 1 1e-400 0", "line 2: the weight"),
        ("c p weight 1 1/0 0", "line 2: the weight"),
        ("c p weight 1 0.5 0.5 0", "expected one literal and its weight"),
        ("x1 2", "line 2: an XOR clause takes one line"),
        ("x1 0 2 0", "line 2: an XOR clause takes one line"),
        ("x1 3 0", "line 2: the literal 3"),
    ] {
        assert_refused(model(&format!("p cnf 2 1\n{lines}\n1 2 0\n")), words);
    }
}

#[test]
fn rows_of_literals_are_read_as_samplers_write_them() {
    let formula = model("c ind 1 2 4 0\np cnf 4 1\n1 2 3 0\n").unwrap();
    let states = |content: &str| {
        let rows = read("out", content, |reader, path| reader.states(path, &formula))?;
        Ok((0..rows.len()).flat_map(|row| rows.row(row)).collect::<Vec<i32>>())
    };
    for content in [
        "1 -2 4 0\n-1 2 -4 0\n",
        "4 1 -2 3 0\r\n\r\n-1 2 -3 -4 0",
        "v1 -2 4 0:1\nv-1 2 -4 0:1\n",
        "c a solver\ns SATISFIABLE\nv 1 -2\nv 3 4 0\nv -1 2 3 -4\nv 0\n",
        "1 0 1\n0 1 0\n",
        "1 2 4\n1 0 1\n0 1 0\n",
    ] {
        assert_eq!(states(content), Ok(vec![1, 0, 1, 0, 1, 0]), "{content}");
    }
    assert_refused(states("1 2 4 0\n1 -4 0\n"), "line 2: the row has no literal of variable 2");
    assert_refused(states("1 -2 0\n"), "line 1: the row has no literal of variable 4");
    assert_refused(states("1 2 4 0\n1 -1 2 4 0\n"), "line 2: variable 1 comes twice");
    assert_refused(states("1 2 4 0\n1 2"), "does not end in 0");
}
