use super::{ising, table};
use crate::estimate::{Accuracy, Annotations, Audit, AuditSettings, Estimator, Figure, Take};
use crate::testing::{Dice, Law};
use crate::{Method, Model, Rows};

fn log_probabilities(model: &Model, rows: &Rows) -> Vec<f64> {
    Estimator::new(1).log_probabilities(model, rows, Accuracy::COUNT, |_| {}).unwrap().0
}

fn audit(model: &Model, rows: &Rows, annotations: Annotations, seed: u64) -> Audit {
    let feed = |take: &mut Take| take(rows, annotations);
    Estimator::new(seed).audit_batches(model, feed, AuditSettings::default(), |_| {}).unwrap()
}

/// The states of a model, and their probabilities.
fn enumerated(model: &Model) -> (Rows, Vec<f64>) {
    let law = Law::of(model);
    let (states, chances): (Vec<_>, _) = law.states().map(|(state, chance)| (state.to_vec(), chance)).unzip();
    (table(&states), chances)
}

fn holds(figure: Figure, truth: f64) -> bool {
    (figure.low..=figure.high).contains(&truth)
}

#[test]
fn log_probabilities_are_normalised_given_the_clamps_and_an_estimate_says_so() {
    let model = Dice::new(1).ising(7, 1.0).given([(2, 1)]).unwrap();
    let (states, chances) = enumerated(&model);
    let exact = log_probabilities(&model, &states);
    assert!(exact.iter().zip(&chances).all(|(log, chance)| (log.exp() - chance).abs() < 1e-12));

    let mut estimator = Estimator::new(1);
    estimator.options.method = Some(Method::CFTP);
    let (logs, count) = estimator.log_probabilities(&model, &states, Accuracy::COUNT, |_| {}).unwrap();
    assert!(count.caveat().unwrap().contains("is an estimate"));
    assert!(logs.iter().zip(exact).all(|(log, exact)| (log - exact).abs() <= count.error()));
}

#[test]
fn the_intervals_hold_the_divergence_and_the_effective_size() {
    const ROWS: u64 = 1000;
    let [target, sampler] = [0.4, 0.2].map(|coupling| ising("cycle:6", coupling));
    let (states, q) = enumerated(&sampler);
    let p: Vec<f64> = log_probabilities(&target, &states).into_iter().map(f64::exp).collect();
    let kl: f64 = q.iter().zip(&p).map(|(q, p)| q * (q / p).ln()).sum();
    let ess = ROWS as f64 / q.iter().zip(&p).map(|(q, p)| p * p / q).sum::<f64>();
    let covers = |&seed: &u64| {
        let rows = crate::sample(&sampler, ROWS, seed).unwrap().rows;
        let log_q = log_probabilities(&sampler, &rows);
        let annotations = Annotations { log_q: Some(&log_q), ..Annotations::default() };
        let found = audit(&target, &rows, annotations, seed).divergence.unwrap();
        let reverse_kl = found.reverse_kl.unwrap();
        assert!(reverse_kl.high - reverse_kl.low < kl && found.ess.high - found.ess.low < 0.2 * ess);
        holds(reverse_kl, kl) && holds(found.ess, ess) && holds(found.mass.unwrap(), 1.0)
    };
    assert!((0..40).filter(covers).count() >= 37);
}

#[test]
fn a_missing_mode_shows_in_the_divergence_and_the_mass_but_not_in_the_effective_size() {
    let target = ising("cycle:6", 2.0);
    let half = target.given([(0, 1)]).unwrap();
    let rows = crate::sample(&half, 200, 1).unwrap().rows;
    let log_q = log_probabilities(&half, &rows);
    let annotations = Annotations { counts: Some(&[3; 200]), log_q: Some(&log_q), weights: None };
    let found = audit(&target, &rows, annotations, 1).divergence.unwrap();
    assert!((found.reverse_kl.unwrap().estimate - 2f64.ln()).abs() < 1e-9);
    assert!((found.mass.unwrap().estimate - 0.5).abs() < 1e-9 && (found.ess.estimate - 600.0).abs() < 1e-6);
}

#[test]
fn rows_of_another_law_pass_with_the_right_weights_only() {
    let [target, sampler] = [0.4, 0.1].map(|coupling| ising("cycle:6", coupling));
    let rows = crate::sample(&sampler, 10_000, 1).unwrap().rows;
    let logs = [&target, &sampler].map(|model| model.log_weight(&rows).unwrap());
    let passes = |power: f64| {
        let weights: Vec<f64> = logs[0].iter().zip(&logs[1]).map(|(p, q)| (power * (p - q)).exp()).collect();
        let found =
            audit(&target, &rows, Annotations { weights: Some(&weights), ..Annotations::default() }, 1);
        assert_eq!(found.weighted_rows, Some(10_000));
        found.passed
    };
    assert_eq!([0.0, 0.5, 1.0, 2.0].map(passes), [false, false, true, false]);
}
