//! `mixing`, `couple` and `mcmc`.

use serde_json::{Value, json};

use crate::{Desk, assert_near, assert_share, data};

/// The expected figures for both files are NumPy's, from `eig`, `solve` and matrix powers.
#[test]
fn published_chains_have_their_known_figures() {
    let Some(_) = data() else { return };
    let ratings = Desk::with(&[]).json("mixing matrix @transition/JLT.csv");
    assert_eq!(
        json!([ratings["states"], ratings["irreducible"], ratings["mixing_time"]]),
        json!([8, false, 103])
    );
    assert_eq!(ratings["stationary"], json!([[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]]));
    assert_near(&ratings["spectral_gap"], 0.0186714375003, 1e-12);
    assert_near(&ratings["absorption"][0]["expected_steps"], 80.0950204832, 1e-9);
    assert_near(&ratings["absorption"][6]["expected_steps"], 14.0152490902, 1e-9);
    assert!(ratings["notes"][0].as_str().unwrap().contains("summed to 0.9998"));

    let soccer = Desk::with(&[]).json("mixing matrix @transition/soccer_events.csv");
    assert_eq!(json!([soccer["states"], soccer["irreducible"], soccer["mixing_time"]]), json!([22, true, 7]));
    assert_eq!([0, 1, 18].map(|x| &soccer["labels"][x]), ["50/50", "Ball Receipt*", "Pass"]);
    assert_near(&soccer["stationary"][0][18], 0.3004108463435, 1e-12);
    assert_near(&soccer["spectral_gap"], 0.2245049090794, 1e-12);
}

#[test]
fn tiny_entries_give_the_right_absorption() {
    let report = Desk::with(&[("p", "1,1e-130,3e-130\n0,1,0\n0,0,1\n")]).json("mixing matrix p");
    assert_eq!(report["stationary"], json!([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]));
    assert_near(&report["absorption"][0]["probabilities"][0], 0.25, 1e-15);
    assert_near(&report["absorption"][0]["probabilities"][1], 0.75, 1e-15);
    assert!(report["mixing_time"].is_null());
}

#[test]
fn a_sparse_file_gives_the_gap_of_a_lazy_cycle() {
    let entries = (1..=12).map(|x| format!("{x} {x} 0.5\n{} {x} 0.25\n", x % 12 + 1)).collect::<String>();
    let file = format!("%%MatrixMarket matrix coordinate real symmetric\n12 12 24\n{entries}");
    let report = Desk::with(&[("p", &file)]).json("mixing matrix p --start 12 --steps 40 --tv 0.5");
    assert_near(&report["spectral_gap"], (1.0 - (std::f64::consts::TAU / 12.0).cos()) / 2.0, 1e-14);
    assert_near(&report["distance"][1], 0.75, 1e-14);
    assert!(report["start"] == "12" && report["tv"] == 0.5 && report["distance"][40].is_f64());
}

#[test]
fn a_frozen_chain_says_so() {
    let (desk, model) = (Desk::with(&[]), "coloring --graph complete:3 -q 3");
    assert!(desk.output(&format!("mixing {model}")).contains("is frozen"));
    for chain in ["sweep", "glauber", "metropolis"] {
        let outcome = desk.run(&format!("mcmc {model} --chain {chain} --sweeps 10"));
        assert!(outcome.status == Some(0) && outcome.err.contains("frozen"), "{}", outcome.err);
        desk.assert_refused(&format!("mcmc {model} --chain {chain} --tv 0.1"), 3, "no certificate");
    }
}

#[test]
fn no_chain_alternates_at_infinite_temperature() {
    let desk = Desk::with(&[("plus", "1,1,1,1\n")]);
    for chain in ["sweep", "glauber", "metropolis"] {
        let line = format!("mcmc ising --graph cycle:4 --beta 0 --start plus --chain {chain} --sweeps 21");
        for rows in [desk.rows(4000, &line), desk.rows(4000, &format!("{line} --thin 21"))] {
            for state in 0..16 {
                let is_state = |row: &[f64]| (0..4).all(|v| (row[v] > 0.0) == (state >> v & 1 == 1));
                assert_share(&rows, is_state, 1.0 / 16.0);
            }
        }
    }
}

#[test]
fn a_receipt_says_that_a_chain_is_not_exact() {
    let desk = Desk::with(&[("start", "0 1 2 3\n")]);
    let model = "mcmc coloring --graph cycle:4 -q 5 --chain metropolis";
    assert_eq!(desk.rows(1, &format!("{model} --start start --steps 0")), [[0.0, 1.0, 2.0, 3.0]]);
    desk.output(&format!("{model} --tv 0.01 --receipt r.json"));
    let receipt: Value = serde_json::from_str(&desk.read("r.json")).unwrap();
    // ceil(n q / (q - 2 D) ln(n / tv))
    assert_eq!(json!([receipt["exact"], receipt["parts"][0]["steps"]]), json!([false, 120]));
}

#[test]
fn a_coupling_takes_its_options() {
    let desk = Desk::with(&[("pair", "0,0,0\n0,0,1\n")]);
    let line =
        "couple coloring --graph path:3 -q 5 --rule identity --runs 7 --steps 900 --start pair --seed 4";
    let report = desk.json(line);
    let found = ["coupling", "runs", "steps", "seed"].map(|key| &report[key]);
    assert_eq!((json!(found), &report["hamming"][0]), (json!(["identity", 7, 900, 4]), &json!(1.0)));
    assert_eq!(desk.json(&format!("{line} --threads 1")), report);
}

#[test]
fn one_chart_holds_the_truth_the_coupling_and_the_bound() {
    let desk = Desk::with(&[]);
    for model in ["coloring --graph path:3 -q 5", "ising --graph path:3 --coupling 0.2"] {
        for command in ["mixing", "couple"] {
            desk.output(&format!("{command} {model} --plot chart.svg"));
            let chart = desk.read("chart.svg");
            assert!(["true distance", "still apart", "bound, by"].iter().all(|name| chart.contains(name)));
        }
    }
}

#[test]
fn bad_input_is_named() {
    let desk = Desk::with(&[
        ("p.svg", "a,b\n0.5,0.5\n0.5,0.5\n"),
        ("bad", "a,b\n0.5,0.5\n0.5,0.4\n"),
        ("one", "0,0,1\n"),
    ]);
    for (line, words) in [
        ("mixing matrix bad", "bad: row \"b\""),
        ("mixing matrix", "needs a PATH"),
        ("mixing matrix p.svg -q 3", "matrix has no -q"),
        ("mixing matrix p.svg --given a=1", "no variables"),
        ("mixing matrix p.svg --chain sweep", "no --chain"),
        ("mixing matrix p.svg --start c", "no state has the label"),
        ("mixing matrix p.svg --plot p.svg", "is an input"),
        ("mixing matrix p.svg --plot p.pdf", ".svg or .png"),
        ("couple coloring --graph path:3 -q 5 --start one", "two states, not 1"),
        ("mcmc coloring --graph path:3 -q 5", "--tv <EPS>|--sweeps <T>|--steps <T>"),
        ("mcmc coloring --graph path:3 -q 5 --steps 1 --start one -o one", "is an input"),
    ] {
        desk.assert_refused(line, 2, words);
    }
    assert_eq!(desk.file_count(), 3);
}

#[test]
fn equally_likely_states_are_listed_in_their_own_order() {
    let desk = Desk::with(&[]);
    for (model, is_ranked) in
        [("coloring --graph path:3 -q 5", false), ("hardcore --graph path:7 --fugacity 0.3", true)]
    {
        let (text, json) = (desk.output(&format!("mixing {model}")), desk.json(&format!("mixing {model}")));
        assert_eq!(text.contains("likeliest first"), is_ranked, "{text}");
        let mut labels: Vec<&str> =
            json["labels"].as_array().unwrap().iter().map(|label| label.as_str().unwrap()).collect();
        labels.sort_by_key(|label| if is_ranked { label.matches('1').count() } else { 0 });
        let listed = text.lines().filter_map(|line| Some(line.strip_prefix("  ")?.split_once(':')?.0));
        assert_eq!(listed.collect::<Vec<_>>(), labels[..24], "{text}");
    }
}
