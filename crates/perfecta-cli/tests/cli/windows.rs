//! Parts of states, sink-free orientations and the comparison of methods.

use std::collections::BTreeSet;

use crate::{Desk, assert_share};

const PLANE: &str = "ising --graph infinite:2 --coupling 0.2";

#[test]
fn windows_that_overlap_agree() {
    let desk = Desk::with(&[]);
    let wide = desk.sample(20, &format!("{PLANE} --window 2x3 --offset -1,5"));
    let narrow = desk.sample(20, &format!("{PLANE} --window 1x2 --offset 0,6"));
    assert!(wide.iter().zip(&narrow).all(|(wide, narrow)| wide[4..] == narrow[..]));
}

#[test]
fn shards_of_a_window_make_up_the_whole_run() {
    let rows = |shard: &str| {
        let csv = Desk::with(&[]).output(&format!("sample {PLANE} --window 3x3 -n 5 --seed 1 {shard}"));
        csv.split_once('\n').unwrap().1.to_string()
    };
    assert_eq!(rows("--shard 0/2") + &rows("--shard 1/2"), rows(""));
}

#[test]
fn chosen_variables_keep_their_order_and_their_law() {
    let desk = Desk::with(&[("g", "\"a,b\"\tc\nc\td\n")]);
    let model = "hardcore --graph g --fugacity 1 --only d,c --only a,b";
    assert!(desk.output(&format!("sample {model}")).starts_with("d,c,\"a,b\"\n"));
    let rows = desk.sample(5000, model);
    [0.4, 0.2, 0.4]
        .into_iter()
        .enumerate()
        .for_each(|(v, chance)| assert_share(&rows, |row| row[v] == 1.0, chance));
}

#[test]
fn what_a_window_cannot_do_is_refused() {
    for (line, words) in [
        (format!("sample {PLANE}"), "needs a --window"),
        (format!("count {PLANE}"), "can only be sampled, by a --window"),
        (format!("sample {PLANE} --window 4"), "has 2 sides"),
        (format!("sample {PLANE} --window 4x4 --given 0=1"), "none can be given"),
        (format!("sample {PLANE} --window 4x4 --field h.csv"), "no file"),
        (format!("sample {PLANE} --window 4x4 --observe energy"), "no energy"),
        ("sample matching --graph infinite:2 --fugacity 1 --window 4x4".into(), "hardcore, ising, two-spin"),
        ("sample ising --graph torus:8x8 --window 4x4".into(), "needs an infinite lattice"),
        ("sample ising --graph torus:8x8 --only 64".into(), "no variable has the label"),
    ] {
        Desk::with(&[]).assert_refused(&line, 2, words);
    }
}

#[test]
fn a_cycle_has_two_sink_free_orientations() {
    let csv = Desk::with(&[]).output("sample sink-free --graph cycle:4 -n 64 --seed 1");
    assert_eq!(csv.lines().collect::<BTreeSet<_>>(), ["0-1,0-3,1-2,2-3", "0,1,0,0", "1,0,1,1"].into());
}

#[test]
fn a_comparison_covers_every_method() {
    let plan = Desk::with(&[]).json("plan hardcore --graph path:4 --fugacity 0.5 --compare");
    let timings = plan["comparison"].as_array().unwrap();
    let methods: BTreeSet<_> = timings.iter().map(|timing| timing["method"].as_str().unwrap()).collect();
    assert_eq!(methods, perfecta::Method::all().map(perfecta::Method::name).collect());
    assert!(timings[0]["rows_per_second"].as_f64() > Some(0.0));
}
