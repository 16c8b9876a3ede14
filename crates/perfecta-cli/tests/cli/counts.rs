//! `count` and `marginals` against published numbers. The sequences are those of the OEIS.

use crate::{Desk, assert_near, data};

#[track_caller]
fn assert_count(model: &str, expected: u128) {
    let count = Desk::with(&[]).json(&format!("count {model}"));
    assert_eq!((&count["count"], &count["exact"]), (&expected.to_string().into(), &true.into()), "{model}");
    if expected > 0 {
        assert_near(&count["ln_z"], (expected as f64).ln(), 1e-10);
    }
}

#[track_caller]
fn assert_independent_sets(graph: &str, count: u128, mean_size: Option<f64>) {
    let model = format!("hardcore --graph {graph} --fugacity 1");
    assert_count(&model, count);
    if let Some(expected) = mean_size {
        let laws = Desk::with(&[]).json(&format!("marginals {model}"));
        let size: f64 =
            laws["probabilities"].as_array().unwrap().iter().map(|law| law[1].as_f64().unwrap()).sum();
        assert_near(&size.into(), expected, 1e-10);
    }
}

#[test]
fn grids_have_the_independent_sets_of_a006506() {
    let known = [
        (7, 1.1428571429),
        (63, 2.4126984127),
        (1234, 4.0648298217),
        (55447, 6.2084332786),
        (5598861, 8.7885646741),
        (1280128950, 11.8304218540),
        (660647962955, 15.3215673367),
        (770548397261707, 19.2677774143),
        (2030049051145980050, 23.6662480846),
    ];
    for (n, (count, size)) in (2..).zip(known) {
        assert_independent_sets(&format!("grid:{n}x{n}"), count, Some(size));
    }
}

#[test]
fn tori_have_the_independent_sets_of_a027683() {
    let counts = [34, 743, 25531, 2406862, 464483559, 213256442503, 215560806324388, 498819827260367617];
    let sizes = [1.8529411765, 3.8115746972, 5.5638243704, 8.2368295316, 11.0611731146];
    for (n, count) in (3..).zip(counts) {
        assert_independent_sets(&format!("torus:{n}x{n}"), count, sizes.get(n - 3).copied());
    }
}

#[test]
fn grids_have_the_colourings_of_a182406() {
    for (q, counts) in [
        (3, [18, 246, 7812, 580986]),
        (4, [84, 9612, 6000732, 20442892764]),
        (5, [260, 142820, 828850160, 50820390410180]),
        (6, [630, 1166910, 38128724910, 21977869327169310]),
        (9, [4104, 95004072, 111647093496192, 6660747304179593671944]),
        (13, [20748, 4067709516, 97963534144477872, 289814278376886365788686156]),
    ] {
        (2..)
            .zip(counts)
            .for_each(|(n, count)| assert_count(&format!("coloring --graph grid:{n}x{n} -q {q}"), count));
    }
}

#[test]
fn petersens_graph_has_its_counts() {
    assert_independent_sets("petersen", 76, Some(180.0 / 76.0));
    for (q, count) in
        [(2, 0), (3, 120), (4, 12960), (5, 332880), (6, 3868080), (7, 27767880), (10, 2055598560)]
    {
        assert_count(&format!("coloring --graph petersen -q {q}"), count);
    }
}

#[test]
fn published_graphs_have_their_counts() {
    let Some(_) = data() else { return };
    for (graph, sets, size, colourings) in [
        (
            "edgelist/contiguous-usa.dat",
            211954906,
            Some(10.2391399471),
            &[(3, 0), (4, 25623183458304), (5, 20828836935096755316480)][..],
        ),
        ("gml/karate.gml", 13393054, Some(10.5753259115), &[(4, 0), (5, 616146403138560)]),
        ("col/myciel3.col", 103, None, &[(3, 0), (4, 12480), (5, 574200)]),
        ("col/queen5_5.col", 462, None, &[(4, 0), (5, 240)]),
    ] {
        assert_independent_sets(&format!("@{graph}"), sets, size);
        colourings
            .iter()
            .for_each(|&(q, count)| assert_count(&format!("coloring --graph @{graph} -q {q}"), count));
    }
}

#[test]
fn published_formulas_have_their_counts() {
    let Some(_) = data() else { return };
    for (name, count) in
        [("s27_3_2", 70), ("blasted_case60", 16), ("blasted_case102", 256), ("blasted_case110", 16384)]
    {
        assert_count(&format!("file @cnf/{name}.cnf --all-variables"), count);
    }
}

#[test]
fn wide_formulas_have_the_counts_of_other_counters() {
    let Some(_) = data() else { return };
    // Over all variables, d4's counts. On a sampling set, Ganak's.
    for (model, count) in [
        ("fiasco.cnf", "358108536766464"),
        ("s510_15_7.cnf --all-variables", "15073280"),
        ("s953a_3_2.cnf --all-variables", "9070970929152"),
        ("s1238a_7_4.cnf --all-variables", "1613234176"),
        ("111.sk_2_36.cnf --all-variables", "536870912"),
        ("55.sk_3_46.cnf --all-variables", "274877906944"),
        ("LoginService2.sk_23_36.cnf --all-variables", "3740158973844450705408"),
        ("blasted_TR_b14_1_linear.cnf --all-variables", "10141204801825835211973625643008"),
        ("111.sk_2_36.cnf", "268435456"),
        ("55.sk_3_46.cnf", "137438953472"),
        ("LoginService2.sk_23_36.cnf", "168960"),
    ] {
        assert_eq!(Desk::with(&[]).json(&format!("count file @cnf/{model}"))["count"], count, "{model}");
    }
}

#[test]
fn tori_have_kaufmans_partition_function() {
    let ln_z = |side: usize, beta: f64| {
        Desk::with(&[]).json(&format!("count ising --graph torus:{side}x{side} --beta {beta}"))["ln_z"]
            .clone()
    };
    let betas = [0.28, 1f64.asinh() / 2.0, 0.6];
    for (side, known) in [
        (4, [12.5306674527, 15.5219154588, 20.0565328843]),
        (8, [49.7401046196, 60.1417807891, 78.1416488576]),
        (16, [198.9354190208, 238.6422566351, 310.4870385899]),
    ] {
        betas.iter().zip(known).for_each(|(&beta, known)| assert_near(&ln_z(side, beta), known, 1e-10));
    }
    for (temperature, free_energy) in [(1.0, -2.00727975551), (2.0, -2.06545950836), (3.0, -2.44821702481)] {
        assert_near(&ln_z(10, 1.0 / temperature), -100.0 * free_energy / temperature, 1e-9);
    }
}

#[test]
fn an_estimate_covers_kaufmans_value() {
    for (beta, known) in [(0.28, 198.9354190208), (1f64.asinh() / 2.0, 238.6422566351), (0.6, 310.4870385899)]
    {
        let options = "--error 1 --confidence 0.9999 --seed 1 --method cluster";
        let count = Desk::with(&[]).json(&format!("count ising --graph torus:16x16 --beta {beta} {options}"));
        let [low, high] = ["ln_z_low", "ln_z_high"].map(|end| count[end].as_f64().unwrap());
        assert!(low < known && known < high && high - low <= 2.0, "{count}");
        assert!(count["exact"] == false && count["confidence"] == 0.9999, "{count}");
    }
}

#[test]
fn a_huge_weight_is_counted() {
    assert_near(&Desk::with(&[]).json("count ising --graph path:2 --beta 1000")["ln_z"], 1000.693147, 1e-6);
}

#[test]
fn dimers_take_their_weights_from_the_file() {
    let desk =
        Desk::with(&[("square.txt", "a b 2\nb c 3\nc d 5\nd a 7\n"), ("signed.txt", "a b 2\nb c -3\n")]);
    assert_eq!(desk.json("count dimers --graph square.txt")["count"], "31");
    assert_eq!(desk.json("count dimers --graph petersen")["count"], "6");
    assert_eq!(desk.json("count dimers --graph grid:41x41")["count"], "0");
    desk.assert_refused("count dimers --graph signed.txt", 2, "cannot be negative");
}

#[test]
fn a_torus_is_recognised_in_an_edge_list_that_counts_from_one() {
    let site = |row: usize, column: usize| row % 16 * 16 + column % 16 + 1;
    // Flipping every third spin changes the signs of its couplings, and leaves Z as it is.
    let edge = |u: usize, v: usize| {
        format!("{v} {u} {}\n", if u.is_multiple_of(3) == v.is_multiple_of(3) { 1 } else { -1 })
    };
    let edges = (0..256).rev().flat_map(|index| {
        let (row, column) = (index / 16, index % 16);
        [site(row + 1, column), site(row, column + 1)].map(|next| edge(site(row, column), next))
    });
    let count = Desk::with(&[("torus.txt", &edges.collect::<String>())])
        .json("count ising --graph torus.txt --beta 0.6");
    assert_eq!(count["method"], "planar");
    assert_near(&count["ln_z"], 310.4870385899, 1e-10);
}
