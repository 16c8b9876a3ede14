//! Kinds of model whose parameters are tables, and the receipts of shards.

use crate::{Desk, assert_near};

const NETWORK: &str = ",a,b\na,0,0.25\nb,0.25,0\n";

#[test]
fn thresholds_are_matched_by_item_and_category_however_they_are_saved() {
    let forms = [
        "\"\",\"cat (1)\",\"cat (2)\"\n\"b\",0.75,NA\n\"a\",-0.5,-1\n",
        "item;cat (2);cat (1)\r\nb;;0,75\r\na;-1;-0,5\r\n",
        ",0,1,2\na,0,-0.5,-1\nb,0,0.75,-Inf\n",
        "a,-0.5,-1\nb,0.75,\n",
        "-0.5 -1\n0.75 NA\n",
        "1,2\n-0.5,-1\n0.75,NA\n",
    ];
    let terms = [0.0, -0.5, -1.0, 0.75, 0.5, 0.25f64];
    for thresholds in forms {
        let desk = Desk::with(&[("w.csv", NETWORK), ("t.csv", thresholds)]);
        let count = desk.json("count ordinal --matrix w.csv --thresholds t.csv");
        assert_near(&count["ln_z"], terms.map(f64::exp).iter().sum::<f64>().ln(), 1e-12);
    }
    let desk = Desk::with(&[("w.csv", NETWORK), ("t.csv", ",0,1\na,0,1\nb,0.5,1\n")]);
    desk.assert_refused("count ordinal --matrix w.csv --thresholds t.csv", 2, "thresholds of b");
}

#[test]
fn a_machine_matches_its_biases_to_its_weights() {
    let files = [("w.csv", ",x,y\nup,1,-2\n"), ("c.csv", "y,0.5\nx,-1\n")];
    let machine = "count rbm --weights w.csv --visible-bias 0.25 --hidden-bias c.csv";
    let summed = |first: f64, second: f64| (1.0 + first.exp()) * (1.0 + second.exp());
    let expected = summed(-1.0, 0.5) + 0.25f64.exp() * summed(0.0, -1.5);
    assert_near(&Desk::with(&files).json(&format!("{machine} --spins 01"))["ln_z"], expected.ln(), 1e-12);
    Desk::with(&files).assert_refused(machine, 2, "--spins pm1 or --spins 01");
}

#[test]
fn potts_takes_a_matrix_an_interaction_and_a_coupling_per_edge() {
    let desk = Desk::with(&[("w.csv", NETWORK), ("clock.csv", "1,-1\n-1,0\n"), ("j.csv", "a-b,2\n")]);
    let ln_z =
        |options: &str| desk.json(&format!("count potts --matrix w.csv -q 2 {options}"))["ln_z"].clone();
    assert_near(&ln_z("--coupling 4"), (2.0 * 1f64.exp() + 2.0).ln(), 1e-12);
    assert_near(
        &ln_z("--coupling j.csv --interaction clock.csv"),
        (2f64.exp() + 2.0 * (-2f64).exp() + 1.0).ln(),
        1e-12,
    );
}

#[test]
fn receipts_merge_only_into_a_whole_run() {
    let desk = Desk::with(&[]);
    let run = "sample ising --graph path:3 -n 5000 --epsilon 0.3 --coupling 0.2 --seed 1";
    desk.output(&format!("{run} --receipt whole.json"));
    for shard in 0..2 {
        desk.output(&format!("{run} --shard {shard}/2 --receipt {shard}.json"));
    }
    assert_eq!(desk.output("merge 1.json 0.json"), desk.read("whole.json"));
    desk.assert_refused("merge 1.json", 2, "no shard holds row 0");
    desk.assert_refused("merge 0.json 0.json 1.json", 2, "two shards hold row 0");
}

#[test]
fn a_piece_that_is_out_of_reach_has_a_plan_in_json() {
    for piece in
        ["--graph torus:9x9 --only 3 --method cluster", "--graph infinite:2 --window 2x2 --effort 0.01"]
    {
        let outcome = Desk::with(&[]).run(&format!("plan hardcore --fugacity 9 {piece} --json"));
        let plan: serde_json::Value = serde_json::from_str(&outcome.out).unwrap();
        assert_eq!((outcome.status, &plan["in_reach"]), (Some(3), &false.into()));
    }
}
