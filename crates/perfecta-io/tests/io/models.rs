use perfecta::{Model, Rows, Values};

use crate::{assert_refused, read};

pub const UAI: &str = "MARKOV\n2\n2 3\n2\n1 0\n2 1 0\n\n2\n0.25 0.75\n6 # a comment\n1 2 3 4 5 0\n";
pub const CNF: &str = "c ind 1 2 3 0\np cnf 3 2\n1 -2\n0 2 3 0\n%\n0\n";
pub const DIMOD: &str = r#"{"variable_labels": ["a", [0, "x"]], "variable_type": "SPIN", "offset": 0.5,
    "linear_biases": [1, 0], "quadratic_biases": [3, -1], "quadratic_head": [0, 1], "quadratic_tail": [1, 0]}"#;

fn model(content: &str) -> Result<Model, String> {
    read("m", content, |reader, path| reader.model(path, None))
}

#[track_caller]
fn assert_weights(model: &Model, states: &[i32], expected: &[f64]) {
    let rows = Rows::new(model.labels().len(), Values::I32(states.into())).unwrap();
    let weights: Vec<f64> = model.log_weight(&rows).unwrap().into_iter().map(f64::exp).collect();
    assert!(
        weights.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-12 * b),
        "{weights:?} are not {expected:?}"
    );
}

#[test]
fn the_last_variable_of_a_uai_scope_changes_fastest() {
    assert_weights(&model(UAI).unwrap(), &[1, 0, 0, 1, 1, 2], &[1.5, 0.75, 0.0]);
}

#[test]
fn evidence_comes_in_two_formats() {
    let given = |content| read("e", content, |reader, path| reader.evidence(path, &model(UAI).unwrap()));
    assert_eq!(given("2 1 2 0 0").unwrap().clamps(), [(0, 0), (1, 2)]);
    assert_eq!(given("1\n1 1 2\n").unwrap().clamps(), [(1, 2)]);
    assert_eq!(given("0").unwrap().clamps(), []);
    assert_refused(given("1 0 2"), "variable 0 has no state 2");
    assert_refused(given("2 0 1"), "expected one case");
}

#[test]
fn clauses_may_span_lines() {
    assert_weights(&model(CNF).unwrap(), &[1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1], &[1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_dimod_model_has_the_weight_of_minus_its_energy() {
    let model = model(DIMOD).unwrap();
    assert_eq!(model.labels().get(1), "(0, 'x')");
    assert_weights(&model, &[1, 1, -1, 1], &[(-3.5f64).exp(), 2.5f64.exp()]);
}

#[test]
fn bad_models_are_refused_with_their_cause() {
    for (content, words) in [
        ("1 2\n", "expected a UAI or BIF network"),
        ("MARKOV 1000000000000", "past the limit"),
        ("MARKOV 3 30000 30000 30000 1 3 0 1 2", "past the limit"),
        ("MARKOV 1 0 0", "between 1 and"),
        ("MARKOV 1 2 1 1 0\n2 1", "line 2: the file ends where a table entry"),
        ("MARKOV 1 2 1 1 0\n2 1 nan", "must be finite"),
        ("MARKOV 1 2 1 1 0\n2 1 1e-400", "too small"),
        ("MARKOV 1 2 1 1 0\n2 1 1 1", "more after the last"),
        ("p cnf 1000000000000 1", "past the limit"),
        ("p cnf 2 1\n1 3 0", "line 2: the literal 3"),
        ("p cnf 2 2\n1 2 0", "declares 2 clauses, but there are 1"),
        ("{\"nodes\": []}", "not a binary quadratic model"),
    ] {
        assert_refused(model(content), words);
    }
}
