//! Small models with known laws, most of which other samplers have got wrong.

use std::collections::BTreeSet;
use std::f64::consts::E;

use crate::{Desk, assert_mean, assert_share};

const ROWS: usize = 20_000;

fn are_equal(row: &[f64]) -> bool {
    row[0] == row[1]
}

fn dimod(vartype: &str, linear: &str, [biases, heads, tails]: [&str; 3]) -> String {
    format!(
        r#"{{"variable_labels": ["a", "b"], "variable_type": "{vartype}", "linear_biases": [{linear}],
        "quadratic_biases": [{biases}], "quadratic_head": [{heads}], "quadratic_tail": [{tails}]}}"#
    )
}

#[test]
fn a_method_that_cannot_finish_names_one_that_can() {
    let (desk, model) = (Desk::with(&[]), "ising --graph complete:20");
    desk.assert_refused(&format!("sample {model} --method cftp"), 3, "What would work");
    assert_share(&desk.sample(2000, model), |row| row.iter().all(|&spin| spin == 1.0), 0.5);
}

#[test]
fn every_method_honours_a_clamp() {
    for method in ["auto"].into_iter().chain(perfecta::Method::all().map(perfecta::Method::name)) {
        let model =
            format!("ising --graph path:2 --spins 01 --coupling 2 --field -1 --given 0=1 --method {method}");
        let desk = Desk::with(&[]);
        // Some methods serve only other kinds of model.
        if ["auto", "lazy", "cftp", "elimination"].contains(&method)
            || desk.run(&format!("plan {model}")).status == Some(0)
        {
            let rows = desk.sample(ROWS, &model);
            assert!(rows.iter().all(|row| row[0] == 1.0));
            assert_share(&rows, |row| row[1] == 1.0, 0.731059);
        }
    }
}

#[test]
fn infinite_thresholds_are_clamps() {
    let desk =
        Desk::with(&[("w", "a,b,c\n0,0,0\n0,0,0\n0,0,0\n"), ("t", "-Inf\n0\nInf\n"), ("na", "1\nNA\n0\n")]);
    let rows = desk.sample(ROWS, "ising --matrix w --field t --spins 01");
    assert!(rows.iter().all(|row| row[0] == 0.0 && row[2] == 1.0));
    assert_share(&rows, |row| row[1] == 1.0, 0.5);
    desk.assert_refused("sample ising --matrix w --field na --spins 01", 2, "the value of \"b\" is missing");
}

#[test]
fn codings_and_signs_are_kept_apart() {
    let desk = Desk::with(&[("w", "0,1\n1,0\n"), ("spin.json", &dimod("SPIN", "0, 0", ["1", "0", "1"]))]);
    assert_share(&desk.sample(ROWS, "ising --matrix w --spins pm1"), are_equal, 0.880797);
    assert_share(&desk.sample(ROWS, "ising --matrix w --spins 01"), |row| row == [1.0, 1.0], 0.475367);
    assert_share(&desk.sample(ROWS, "file spin.json"), are_equal, 0.119203);
    assert_share(&desk.sample(ROWS, "ising --graph path:2 --beta -1"), are_equal, 0.119203);
    let ordinal =
        |values| desk.sample(100, &format!("blume-capel --graph path:2 --field 0.3 --values {values}"));
    assert_eq!(ordinal("1,0"), ordinal("0,1"));
    desk.assert_refused("sample ising --matrix w", 2, "needs --spins");
}

#[test]
fn matrices_and_qubos_have_one_reading() {
    let desk = Desk::with(&[
        ("lopsided", "0,1\n0.5,0\n"),
        ("diagonal", "-1,2\n0,0\n"),
        ("opposed.json", &dimod("BINARY", "0, 0", ["-1, 1", "0, 1", "1, 0"])),
        ("qubo.json", &dimod("BINARY", "-1, 0", ["2", "0", "1"])),
    ]);
    desk.assert_refused("sample ising --matrix lopsided --spins pm1", 2, "the cell (0, 1)");
    desk.assert_refused("sample ising --matrix diagonal --spins 01", 2, "the cell (0, 0)");
    for (file, law) in [("opposed", [0.25; 4]), ("qubo", [0.196612, 0.534447, 0.196612, 0.072329])] {
        let rows = desk.sample(ROWS, &format!("file {file}.json"));
        (0..4).for_each(|state| assert_share(&rows, |row| row[0] + 2.0 * row[1] == state as f64, law[state]));
    }
}

#[test]
fn huge_weights_do_not_overflow() {
    let rows = Desk::with(&[]).sample(ROWS, "ising --graph path:2 --beta 1000");
    assert!(rows.iter().all(|row| are_equal(row)));
    assert_share(&rows, |row| row[0] == 1.0, 0.5);
}

#[test]
fn impossible_models_say_so() {
    for model in
        ["hardcore --graph path:2 --fugacity 1 --given 0=1 --given 1=1", "coloring --graph complete:3 -q 2"]
    {
        Desk::with(&[]).assert_refused(&format!("sample {model}"), 2, "no state is feasible");
    }
}

#[test]
fn a_hub_takes_no_memory() {
    let star: String = (1..=60).map(|leaf| format!("0 {leaf}\n")).collect();
    assert_share(
        &Desk::with(&[("star", &star)]).sample(ROWS, "ising --graph star --coupling 0.5"),
        are_equal,
        0.731059,
    );
}

#[test]
fn hard_constraints_leave_no_state_out() {
    let share_a_unit = |a: u32, b: u32| a / 4 == b / 4 || a % 4 == b % 4 || a & 0b1010 == b & 0b1010;
    let pairs = (0..16).flat_map(|a| (0..a).map(move |b| (b, a))).filter(|&(a, b)| share_a_unit(a, b));
    let desk = Desk::with(&[("sudoku", &pairs.map(|(a, b)| format!("{a} {b}\n")).collect::<String>())]);
    for (model, count) in [("--graph sudoku -q 4", 288), ("--graph complete:3 -q 3", 6)] {
        let rows = desk.sample(ROWS, &format!("coloring {model}"));
        let states: BTreeSet<Vec<u8>> =
            rows.iter().map(|row| row.iter().map(|&color| color as u8).collect()).collect();
        assert_eq!(states.len(), count);
        for state in states {
            assert_share(
                &rows,
                |row| row.iter().zip(&state).all(|(a, &b)| *a == f64::from(b)),
                1.0 / count as f64,
            );
        }
    }
}

#[test]
fn tori_have_their_exact_averages() {
    let desk = Desk::with(&[]);
    let energies = desk.sample(ROWS, "ising --graph torus:6x6 --beta 0.25 --observe energy");
    assert_mean(energies.iter().map(|row| row[0] / 36.0), -0.566151);
    assert_mean(energies.iter().map(|row| (row[0] + 36.0 * 0.566151).powi(2) / 16.0 / 36.0), 0.187037);
    let cold =
        desk.sample(2000, &format!("ising --graph torus:8x8 --beta {} --observe magnetization", 1.0 / 0.3));
    assert_share(&cold, |row| row[0] > 0.0, 0.5);
}

#[test]
fn each_option_reaches_its_model() {
    let desk = Desk::with(&[("lists", "0 1\n1 0 1\n"), ("table", "1 0\n0 0\n"), ("edges", "1-2 3\n0-1 1\n")]);
    let first_is_one =
        |model: &str, chance: f64| assert_share(&desk.sample(ROWS, model), |row| row[0] == 1.0, chance);
    first_is_one("coloring --graph path:2 -q 3 --lists lists", 1.0);
    first_is_one("hardcore --graph path:2 --fugacity 2", 0.4);
    first_is_one("matching --graph path:3 --fugacity edges", 0.2);
    first_is_one("two-spin --graph path:2 --beta 0.5 --gamma 3 --lambda 2", 4.0 / 9.0);
    first_is_one("potts --graph path:2 -q 2 --coupling -1e-1 --field table --beta 2", 1.0 / (1.0 + E * E));
    first_is_one(
        "blume-capel --graph path:1 --values -1,0,1 --field 1 --quadratic -1",
        1.0 / (2.0 + E.powi(-2)),
    );
}
