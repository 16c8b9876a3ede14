//! Published models against their known answers.

use crate::{Desk, assert_mean, assert_near, assert_share, data};

/// Models of the UAI 2014 inference competition.
const COMPETITION: [&str; 11] = [
    "CSP_12",
    "DBN_11",
    "DBN_14",
    "Grids_11",
    "Grids_12",
    "Grids_15",
    "ObjectDetection_11",
    "Promedus_24",
    "Promedus_26",
    "Segmentation_11",
    "Segmentation_12",
];

/// Those among them whose tables would be huge.
const WIDE: [&str; 6] =
    ["DBN_13", "ObjectDetection_13", "linkage_11", "linkage_14", "linkage_18", "linkage_20"];

#[test]
fn the_depression_network_has_its_marginals() {
    let Some(_) = data() else { return };
    let model = "ising --spins 01 --matrix @ising/EmpiricalWeightParameters.txt \
                 --field @ising/EmpiricalThresholdParameters.txt";
    let marginals = [
        0.278031, 0.177245, 0.050159, 0.050813, 0.085596, 0.056470, 0.137331, 0.041792, 0.116526, 0.052117,
        0.164727, 0.069059, 0.074163, 0.025255,
    ];
    assert_near(&Desk::with(&[]).json(&format!("count {model}"))["ln_z"], 0.6952433830, 1e-10);
    let exact = &Desk::with(&[]).json(&format!("marginals {model}"))["probabilities"];
    marginals.into_iter().enumerate().for_each(|(v, chance)| assert_near(&exact[v][1], chance, 5e-7));
    let rows = Desk::with(&[]).sample(200_000, model);
    marginals
        .into_iter()
        .enumerate()
        .for_each(|(v, chance)| assert_share(&rows, |row| row[v] == 1.0, chance));
    let rows = Desk::with(&[]).sample(50_000, &format!("{model} --given dep=1"));
    assert_mean(rows.iter().map(|row| row.iter().sum()), 3.8594331575);
}

fn competition_model(name: &str) -> String {
    format!("file @uai/{name}.uai --evidence @uai/{name}.uai.evid")
}

/// The numbers of a solution in the competition's format.
fn numbers(text: String) -> Vec<f64> {
    text.split_whitespace().skip(1).map(|word| word.parse().unwrap()).collect()
}

fn published(name: &str, kind: &str) -> Vec<f64> {
    numbers(std::fs::read_to_string(data().unwrap().join(format!("uai/{name}.uai.{kind}"))).unwrap())
}

#[test]
fn competition_models_have_their_published_marginals() {
    let Some(_) = data() else { return };
    for (name, rows) in
        COMPETITION.map(|name| (name, 10_000)).into_iter().chain(WIDE.map(|name| (name, 2000)))
    {
        println!("{name}");
        let rows = Desk::with(&[]).sample(rows, &competition_model(name));
        let mut numbers = published(name, "MAR").into_iter();
        assert_eq!(numbers.next(), Some(rows[0].len() as f64));
        for v in 0..rows[0].len() {
            for value in 0..numbers.next().unwrap() as u32 {
                assert_share(&rows, |row| row[v] == f64::from(value), numbers.next().unwrap());
            }
        }
    }
}

/// Checks that the envelope's interval for ln Z comes within a `tolerance` of a known value.
fn assert_estimate(model: &str, ln_z: f64, tolerance: f64) {
    let count = Desk::with(&[])
        .json(&format!("count {model} --method envelope --error 0.2 --confidence 0.9999 --seed 1"));
    let [low, high] = ["ln_z_low", "ln_z_high"].map(|key| count[key].as_f64().unwrap());
    assert!(high - low <= 0.4 && (low - tolerance..high + tolerance).contains(&ln_z), "{model}: {count}");
}

#[test]
fn wide_competition_models_have_their_published_partition_functions() {
    let Some(_) = data() else { return };
    for name in WIDE {
        assert_estimate(&competition_model(name), published(name, "PR")[0] * 10f64.ln(), 2e-4);
    }
}

#[test]
fn fitted_networks_have_their_known_partition_functions() {
    let Some(_) = data() else { return };
    for (name, ln_z) in [
        ("msqneg29-dense", 4.45),
        ("epi57-dense", 26.45),
        ("msq67-dense", 12.04),
        ("wenchuan17-ordinal", 12.94),
        ("bfi25-ordinal", 38.74),
        ("msq67-ordinal-sparse", 27.42),
    ] {
        let kind = if name.contains("ordinal") { "ordinal --thresholds" } else { "ising --spins 01 --field" };
        // The known values are themselves estimates, to about 0.1.
        assert_estimate(
            &format!("{kind} @fitted/{name}.thresholds.csv --matrix @fitted/{name}.weights.csv"),
            ln_z,
            0.1,
        );
    }
}

#[test]
fn competition_models_have_their_published_solutions() {
    let Some(_) = data() else { return };
    let desk = Desk::with(&[]);
    for name in COMPETITION {
        println!("{name}");
        let model = competition_model(name);
        // PR is log10 Z to six significant figures.
        let (count, log10) = (desk.json(&format!("count {model}")), published(name, "PR")[0]);
        let rounding = 0.5 * 10f64.powf(log10.abs().log10().floor() - 5.0);
        assert_near(&count["ln_z"], log10 * 10f64.ln(), rounding * 10f64.ln());
        assert_eq!(count["exact"], true);
        assert_eq!(desk.json(&format!("marginals {model} --mar own.MAR"))["exact"], true);
        let (own, published) = (numbers(desk.read("own.MAR")), published(name, "MAR"));
        assert_eq!(own.len(), published.len());
        own.iter().zip(published).for_each(|(&own, published)| assert_near(&own.into(), published, 1e-6));
    }
}

#[test]
fn formulas_show_all_their_solutions() {
    let Some(_) = data() else { return };
    for (name, solutions) in [("s27_3_2", 70), ("blasted_case60", 16), ("blasted_case102", 256)] {
        let csv =
            Desk::with(&[]).output(&format!("sample file @cnf/{name}.cnf --all-variables -n 10000 --seed 1"));
        assert_eq!(csv.lines().skip(1).collect::<std::collections::BTreeSet<_>>().len(), solutions);
    }
}

#[test]
fn the_power_grid_is_coloured_properly() {
    let Some(_) = data() else { return };
    let rows = Desk::with(&[]).sample(64, "coloring --graph @gml/power.gml -q 24 --observe log-weight");
    assert!(rows.iter().all(|row| row == &[0.0]));
}

#[test]
fn the_power_grid_is_certified_from_21_colours() {
    let Some(_) = data() else { return };
    let plan = Desk::with(&[]).output("plan coloring --graph @gml/power.gml -q 21 --method lazy");
    assert!(plan.contains("the pointwise certificate holds"), "{plan}");
}

/// G48 is a torus of even sides, so its antiferromagnet has the energy of Onsager's ferromagnet.
#[test]
fn a_bipartite_antiferromagnet_is_sampled_in_its_ordered_phase() {
    let Some(_) = data() else { return };
    let rows =
        Desk::with(&[]).sample(100, "ising --graph @gset/G48.txt --coupling -1 --beta 0.6 --observe energy");
    assert_mean(rows.iter().map(|row| row[0] / 3000.0), -1.9090861777);
}

#[test]
fn a_frustrated_random_graph_is_refused_with_reasons() {
    let Some(_) = data() else { return };
    let outcome = Desk::with(&[]).run("sample ising --graph @gset/G55.txt --coupling -2");
    assert_eq!((outcome.status, outcome.out.as_str()), (Some(3), ""));
    assert!(
        ["elimination", "cftp", "What would work"].iter().all(|word| outcome.err.contains(word)),
        "{}",
        outcome.err
    );
}
