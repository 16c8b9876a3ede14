use super::{graph, ising, table};
use crate::estimate::{Annotations, Audit, AuditSettings, Estimator, Take};
use crate::testing::Dice;
use crate::{Error, Ising, Model, Spins};

fn rows(model: &Model, count: u64, seed: u64) -> Vec<Vec<i32>> {
    let rows = crate::sample(model, count, seed).unwrap().rows;
    (0..rows.len()).map(|row| rows.row(row).collect()).collect()
}

fn audit(model: &Model, rows: &[Vec<i32>], seed: u64) -> Audit {
    Estimator::new(seed).audit(model, &table(rows), AuditSettings::default(), |_| {}).unwrap()
}

fn failures(audit: &Audit) -> Vec<&str> {
    assert_eq!(audit.passed, audit.checks.iter().all(|check| check.passed));
    audit.checks.iter().filter(|check| !check.passed).map(|check| check.name).collect()
}

#[test]
fn exact_rows_pass_at_the_stated_rate() {
    let mut dice = Dice::new(1);
    let settings = AuditSettings { false_alarm: 0.1, ..AuditSettings::default() };
    let coloring = Model::coloring(&graph("petersen"), 4).unwrap();
    let rare = Model::hard_core(&graph("grid:4x4"), 0.01).unwrap();
    for model in
        [dice.ising(20, 1.0), dice.factor_graph(5, 3, 3, 0.01, 0.2), ising("grid:4x4", 2.0), coloring, rare]
    {
        // One seed serves both sides, as it may for a user.
        let fails = |&seed: &u64| {
            let samples =
                crate::sample(&model, [7, 12, 30, 400, 1500][seed as usize % 5], seed).unwrap().rows;
            !Estimator::new(seed).audit(&model, &samples, settings, |_| {}).unwrap().passed
        };
        assert!((0..150).filter(fails).count() <= 15, "{model}");
    }
}

#[test]
fn a_temperature_that_is_two_percent_off_is_found_and_measured() {
    let found = audit(&ising("torus:16x16", 0.28), &rows(&ising("torus:16x16", 0.28 * 1.02), 10_000, 1), 1);
    assert!(failures(&found).contains(&"energy"));
    assert!((factor_of_beta(&found) - 1.02).abs() < 0.005, "{found}");
}

fn factor_of_beta(audit: &Audit) -> f64 {
    audit.checks[1].finding.split("beta were ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn rows_at_a_far_temperature_are_given_that_temperature() {
    let at = |beta| Model::ising(&graph("grid:6x6"), &Ising { beta, ..Ising::default() }).unwrap();
    for (claimed, real) in [(3.0, 0.3), (1.0, 0.0), (0.1, 0.5)] {
        let found = audit(&at(claimed), &rows(&at(real), 2000, 1), 1);
        assert!((claimed * factor_of_beta(&found) - real).abs() < 0.02, "{found}");
    }
}

#[test]
fn too_few_rows_do_not_pass() {
    let model = ising("path:3", 0.5);
    for (count, exact_rows) in [(1, None), (13, None), (100, Some(4))] {
        let settings = AuditSettings { exact_rows, ..AuditSettings::default() };
        let outcome = Estimator::new(1).audit(&model, &table(&rows(&model, count, 1)), settings, |_| {});
        assert!(
            matches!(&outcome, Err(Error::Invalid(text)) if text.contains("too few rows")),
            "{outcome:?}"
        );
    }
    assert!(audit(&model, &rows(&model, 14, 1), 1).passed);
}

#[test]
fn aggregated_rows_count_as_often_as_they_occurred() {
    let model = ising("complete:6", 0.2);
    let counted = |states: &[Vec<i32>], counts: &[u64]| {
        let feed = |take: &mut Take| {
            take(&table(states), Annotations { counts: Some(counts), ..Annotations::default() })
        };
        Estimator::new(1).audit_batches(&model, feed, AuditSettings::default(), |_| {})
    };
    for (source, passes) in [(&model, true), (&ising("complete:6", 0.17), false)] {
        let mut sorted = rows(source, 20_000, 1);
        sorted.sort();
        let (states, counts): (Vec<_>, Vec<_>) =
            sorted.chunk_by(|a, b| a == b).map(|run| (run[0].clone(), run.len() as u64)).unzip();
        let found = counted(&states, &counts).unwrap();
        assert_eq!((found.passed, found.rows), (passes, 20_000), "{found}");
    }
    assert!(counted(&[vec![1; 6]], &[u64::MAX]).unwrap_err().to_string().contains("limit"));
}

#[test]
fn the_bias_that_a_pass_admits_is_about_the_least_that_is_found() {
    let model = ising("grid:4x16", 0.3);
    let passed = audit(&model, &rows(&model, 2000, 1), 1);
    // On a tree or at high temperature, a bond adds about coupling^2 to the variance of the energy.
    let variance = 108.0 * 0.3f64.powi(2) * 1.25;
    let caught = |share: f64| {
        let shifted = ising("grid:4x16", 0.3 * (1.0 + share * passed.checks[1].unseen.unwrap() / variance));
        (0..20).filter(|&seed| !audit(&model, &rows(&shifted, 2000, seed), seed).checks[1].passed).count()
    };
    assert!(passed.passed && caught(1.0) >= 15 && caught(0.4) <= 5);
}

#[test]
fn a_chain_that_is_stuck_slow_or_stopped_early_fails() {
    let cold = ising("grid:8x8", 0.6);
    let stuck: Vec<_> = rows(&cold, 600, 1).into_iter().filter(|row| row.iter().sum::<i32>() > 0).collect();
    let found = audit(&cold, &stuck, 1);
    assert!(failures(&found).contains(&"magnetization") && !failures(&found).contains(&"energy"));
    let (mut dice, square, model) = (Dice::new(2), graph("grid:8x8"), ising("grid:8x8", 0.4));
    let mut sweep = |mut state: Vec<i32>| {
        for v in 0..64 {
            let field: i32 = square.graph().neighbors(v).iter().map(|&u| state[u as usize]).sum();
            state[v] = if dice.between(-1.0, 1.0) < (0.4 * f64::from(field)).tanh() { 1 } else { -1 };
        }
        state
    };
    let start = rows(&model, 1, 1).pop();
    let chain: Vec<_> =
        std::iter::successors(start, |state| Some(sweep(state.clone()))).step_by(5).take(3000).collect();
    assert!(failures(&audit(&model, &chain, 1)).contains(&"dependence"));
    let hot = rows(&ising("grid:8x8", 0.0), 3000, 1);
    let early: Vec<_> = hot.into_iter().map(|state| (0..4).fold(state, |state, _| sweep(state))).collect();
    assert!(audit(&model, &early, 1).to_string().contains("too hot"));
}

#[test]
fn independent_rows_with_a_wrong_law_are_not_called_dependent() {
    let (model, square) = (ising("grid:4x4", 0.3), graph("grid:4x4"));
    let tilted =
        Model::ising(&square, &Ising { coupling: 0.3, field: 0.5.into(), ..Ising::default() }).unwrap();
    let settings = AuditSettings { false_alarm: 0.3, exact_rows: Some(500), ordered: true };
    for wrong in [ising("grid:4x4", 0.0), ising("grid:4x4", 0.9), tilted] {
        let is_blamed = |&seed: &u64| {
            let samples = crate::sample(&wrong, 1000, seed).unwrap().rows;
            let found = Estimator::new(seed).audit(&model, &samples, settings, |_| {}).unwrap();
            assert!(!found.passed);
            failures(&found).contains(&"dependence")
        };
        // The check has a sixth of the false alarms.
        assert!((0..100).filter(is_blamed).count() <= 5, "{wrong}");
    }
}

#[test]
fn likeness_that_spares_energy_and_magnetization_or_skips_rows_is_dependence() {
    let finding = |model: &Model, rows: &[Vec<i32>]| {
        let found = audit(model, rows, 1);
        found.checks.into_iter().find(|check| check.name == "dependence" && !check.passed).unwrap().finding
    };
    // Every colouring has one energy, and here only one vertex in forty lingers.
    let model = Model::coloring(&crate::LabelledGraph::from_edges(40, []).unwrap(), 5).unwrap();
    let mut lingering = rows(&model, 8000, 1);
    (0..8000).for_each(|row| lingering[row][0] = lingering[row / 3 * 3][0]);
    assert!(finding(&model, &lingering).starts_with("consecutive rows share"));
    // Eight interleaved chains are each stuck in one phase.
    let cold = ising("grid:4x4", 0.8);
    let mut stuck = rows(&cold, 1024, 1);
    for (row, state) in stuck.iter_mut().enumerate() {
        let is_up = [true, false, false, true, true, true, false, false][row % 8];
        if (state.iter().sum::<i32>() > 0) != is_up {
            state.iter_mut().for_each(|spin| *spin = -*spin);
        }
    }
    assert!(finding(&cold, &stuck).contains("autocorrelation of the magnetization"));
}

#[test]
fn copied_rows_fail_in_any_order() {
    let (model, mut dice) = (ising("grid:8x8", 0.3), Dice::new(3));
    let mut copied = rows(&model, 3000, 1);
    for _ in 0..40 {
        copied.insert(dice.below(3000), copied[dice.below(3000)].clone());
    }
    assert_eq!(failures(&audit(&model, &copied, 1)), ["repeats"]);
    // Here every state comes many times anyway.
    let small = ising("grid:3x4", 0.1);
    let once = rows(&small, 40_000, 1);
    let twice = audit(&small, &[&once[..], &once[..]].concat(), 1);
    assert!(failures(&twice).contains(&"repeats"), "{:?}", twice.checks);
    let mut sorted = rows(&model, 2000, 2);
    sorted.sort();
    assert_eq!(failures(&audit(&model, &sorted, 1)), ["dependence"]);
    let unordered = AuditSettings { ordered: false, ..AuditSettings::default() };
    assert!(Estimator::new(1).audit(&model, &table(&sorted), unordered, |_| {}).unwrap().passed);
}

#[test]
fn one_wrong_site_edge_or_row_is_named() {
    let model = ising("path:30", 0.5);
    let field = (0..30).map(|v| if v == 0 { 0.2 } else { 0.0 }).collect::<Vec<_>>().into();
    let tilted =
        Model::ising(&graph("path:30"), &Ising { coupling: 0.5, field, ..Ising::default() }).unwrap();
    assert!(audit(&model, &rows(&tilted, 4000, 1), 1).to_string().contains("variable 0 is 1 in"));
    let edges = (0..29).map(|v| (v, v + 1, if v == 7 { 0.5 } else { 1.0 }));
    let weak = crate::LabelledGraph::from_weighted_edges(30, edges).unwrap();
    let weak = Model::ising(&weak, &Ising { coupling: 0.5, ..Ising::default() }).unwrap();
    assert!(audit(&model, &rows(&weak, 4000, 1), 1).to_string().contains("variables 7 and 8 agree in"));
    let coloring = Model::coloring(&graph("petersen"), 4).unwrap();
    let mut improper = rows(&coloring, 500, 1);
    improper[41] = vec![0; 10];
    let found = audit(&coloring, &improper, 1);
    assert!(!found.passed && found.checks[0].finding.ends_with("row 42"));
    assert!(!audit(&coloring, &improper[41..42], 1).passed);
}

#[test]
fn a_wrong_coding_is_named() {
    let binary =
        Model::ising(&graph("path:3"), &Ising { spins: Spins::ZeroOne, ..Ising::default() }).unwrap();
    let coloring = Model::coloring(&graph("path:3"), 3).unwrap();
    for (model, row, expected) in [
        (&ising("path:3", 1.0), [0, 1, 1], "wrong spin coding: the samples hold 0 and 1"),
        (&binary, [-1, 1, 1], "wrong spin coding: the samples hold -1 and 1"),
        (&coloring, [1, 3, 2], "from 1"),
        (&binary, [-1, 0, 1], "has no value -1"),
    ] {
        let outcome =
            Estimator::new(1).audit(model, &table(&[row.to_vec()]), AuditSettings::default(), |_| {});
        assert!(matches!(&outcome, Err(Error::Invalid(text)) if text.contains(expected)), "{outcome:?}");
    }
}

#[test]
fn batches_give_the_same_audit() {
    let model = ising("grid:4x4", 0.3);
    let samples = rows(&model, 1001, 1);
    let feed = |take: &mut Take| {
        samples.chunks(77).try_for_each(|batch| take(&table(batch), Annotations::default()))
    };
    let batched = Estimator::new(1).audit_batches(&model, feed, AuditSettings::default(), |_| {});
    assert_eq!(batched, Ok(audit(&model, &samples, 1)));
}
