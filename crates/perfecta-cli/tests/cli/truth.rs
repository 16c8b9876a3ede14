//! `audit`, and the options of `marginals`.

use crate::{Desk, assert_near};

const TORUS: &str = "ising --graph torus:16x16 --coupling 0.28";

/// The checks that fail, after making sure that the exit status agrees.
#[track_caller]
fn failures(desk: &Desk, arguments: &str) -> Vec<String> {
    let outcome = desk.run(&format!("audit {arguments} --seed 1 --json"));
    let report: serde_json::Value = serde_json::from_str(&outcome.out).expect(&outcome.err);
    let failed = report["checks"].as_array().unwrap().iter().filter(|check| check["passed"] == false);
    let names: Vec<String> = failed.map(|check| check["name"].as_str().unwrap().into()).collect();
    assert_eq!(outcome.status, Some(i32::from(!names.is_empty())));
    names
}

#[test]
fn an_audit_finds_a_temperature_that_is_off_by_two_percent() {
    let desk = Desk::with(&[]);
    desk.output(&format!("sample {TORUS} -n 10000 --seed 1 -o right.npy"));
    desk.output(&format!("sample {TORUS} --beta 1.02 -n 10000 --seed 1 -o cold.npy"));
    assert!(failures(&desk, &format!("{TORUS} --samples right.npy")).is_empty());
    assert!(failures(&desk, &format!("{TORUS} --samples cold.npy --plot a.svg")).contains(&"energy".into()));
    assert!(desk.read("a.svg").contains("energy: FAIL"));
}

#[test]
fn an_audit_finds_a_chain_stuck_in_one_phase() {
    let (desk, model) = (Desk::with(&[]), "ising --graph torus:8x8 --coupling 0.8");
    desk.output(&format!("mcmc {model} --sweeps 50 --thin 5 -n 500 --seed 1 -o stuck.jsonl"));
    assert!(failures(&desk, &format!("{model} --samples stuck.jsonl")).contains(&"magnetization".into()));
}

#[test]
fn an_audit_finds_copied_rows_in_any_order() {
    let model = "hardcore --graph grid:6x6 --fugacity 1";
    let csv = Desk::with(&[]).output(&format!("sample {model} -n 500 --seed 1"));
    let (header, rows) = csv.split_once('\n').unwrap();
    let mut sorted: Vec<&str> = rows.lines().collect();
    sorted.sort_unstable();
    let desk = Desk::with(&[
        ("twice", &format!("{csv}{rows}")),
        ("sorted", &format!("{header}\n{}", sorted.join("\n"))),
    ]);
    assert!(failures(&desk, &format!("{model} --samples twice")).contains(&"repeats".into()));
    assert_eq!(failures(&desk, &format!("{model} --samples sorted")), ["dependence"]);
    assert!(failures(&desk, &format!("{model} --samples sorted --unordered")).is_empty());
}

#[test]
fn an_audit_names_a_wrong_coding_and_spares_its_input() {
    let samples = format!("0,1\n{}", "1,1\n0,1\n".repeat(10));
    let desk = Desk::with(&[("s.svg", &samples)]);
    desk.assert_refused("audit ising --graph path:2 --samples s.svg", 2, "s.svg, line 3: wrong spin coding");
    desk.assert_refused(
        "audit ising --graph path:2 --spins 01 --samples s.svg --plot s.svg",
        2,
        "is an input",
    );
    assert_eq!((desk.read("s.svg").as_str(), desk.file_count()), (samples.as_str(), 1));
}

#[test]
fn marginals_of_pairs_are_exact_or_within_their_error_bars() {
    let line = "marginals ising --graph path:3 --coupling 0.3 --given 0=1 --pairs --pair 0 2";
    let (exact, bond) = (Desk::with(&[]).json(line), 0.3f64.tanh());
    assert_near(&exact["pairs"][1]["moment"], bond, 1e-14);
    assert_near(&exact["pairs"][2]["moment"], bond * bond, 1e-14);
    let estimate =
        Desk::with(&[]).json(&format!("{line} --method cftp --error 0.02 --confidence 0.999999 --seed 1"));
    let bar = estimate["errors"][2][1].as_f64().unwrap();
    assert!(
        exact["exact"] == true && estimate["exact"] == false && (0.015..=0.02).contains(&bar),
        "{estimate}"
    );
    assert_near(&estimate["probabilities"][2][1], (1.0 + bond * bond) / 2.0, bar);
}

#[test]
fn an_audit_counts_aggregated_rows_as_often_as_they_occurred() {
    let table = |[same, other]: [u32; 2]| {
        format!(
            "0,1,energy,num_occurrences\n1,1,-1,{same}\n-1,-1,-1,{same}\n1,-1,1,{other}\n-1,1,1,{other}\n"
        )
    };
    let desk =
        Desk::with(&[("right", &table([881, 119])), ("hot", &table([731, 269])), ("one", "0,1\n1,1\n")]);
    assert!(failures(&desk, "ising --graph path:2 --samples right").is_empty());
    assert!(desk.run("audit ising --graph path:2 --samples hot").out.contains("beta were 0.500 times"));
    desk.assert_refused("audit ising --graph path:2 --samples one", 2, "too few rows to tell");
}

#[test]
fn an_audit_takes_log_probabilities_and_weights_from_columns() {
    // A fair coin stands in for one that shows 1 three times in four.
    let row = |value: u8| format!("{},{value},{}\n", 1 + 2 * value, 0.5f64.ln());
    let desk = Desk::with(&[("coin.csv", &format!("weight,0,logq\n{}", (row(0) + &row(1)).repeat(500)))]);
    let audit = "audit hardcore --graph path:1 --fugacity 3 --samples coin.csv --unordered --seed 1";
    desk.assert_refused(audit, 2, "give it as --row-weights");
    desk.assert_refused(&format!("{audit} --row-weights weight --log-q q"), 2, "is called \"q\"");
    let found = desk.json(&format!("{audit} --row-weights weight --log-q logq"));
    assert_near(&found["reverse_kl"]["estimate"], (4.0f64 / 3.0).ln() / 2.0, 1e-9);
    assert_near(&found["ess"]["estimate"], 800.0, 1e-6);
    assert_eq!(found["weighted_rows"], 1000);
}

#[test]
fn a_network_in_bif_has_its_marginals() {
    if crate::data().is_some() {
        assert_near(
            &Desk::with(&[]).json("marginals file @faults/network.bif")["probabilities"][2][1],
            0.4455,
            1e-12,
        );
    }
}

#[test]
fn mcmc_warns_on_a_fitted_network_with_two_modes() {
    if crate::data().is_none() {
        return;
    }
    let desk = Desk::with(&[]);
    let run = |name: &str| {
        let model =
            format!("ordinal --matrix @fitted/{name}.weights.csv --thresholds @fitted/{name}.thresholds.csv");
        desk.run(&format!("mcmc {model} --sweeps 500 -n 10")).err
    };
    let [stuck, mixed] = ["msq67-ordinal-sparse", "wenchuan17-ordinal"].map(run);
    assert!(stuck.starts_with("note: the chain may not have mixed"), "{stuck}");
    assert!(mixed.contains("estimated distance 0:") && !mixed.contains("note:"), "{mixed}");
}
