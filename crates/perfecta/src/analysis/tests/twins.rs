//! Random chains, against plain matrix arithmetic.

use faer::Mat;

use super::{assert_close, chain, study};
use crate::analysis::linalg::RowBatch;
use crate::analysis::mixing::curve::{Curve, CurveLength};
use crate::analysis::mixing::{squaring, worst_starts};
use crate::analysis::{Mixing, MixingOptions, TransitionMatrix};
use crate::testing::Dice;
use crate::{Control, Error};

fn dense(matrix: &TransitionMatrix) -> Mat<f64> {
    Mat::from_fn(matrix.states(), matrix.states(), |x, y| matrix.moves.get(x, y))
}

/// A one-way ring with holding and random further moves, whose weights span `decades`.
fn tangle(dice: &mut Dice, n: usize, degree: usize, decades: f64) -> TransitionMatrix {
    chain(n, |x| {
        let targets: Vec<usize> = (0..degree).map(|_| dice.below(n)).chain([x, (x + 1) % n]).collect();
        targets.into_iter().map(|y| (y, 10f64.powf(-dice.between(0.0, decades)))).collect()
    })
}

/// Checks the flow into each state against the flow out of it, each to its own scale.
fn assert_stationary(matrix: &TransitionMatrix, law: &[f64]) {
    let (mut inflow, mut outflow) = (vec![0.0; law.len()], vec![0.0; law.len()]);
    for x in 0..law.len() {
        for (y, p) in matrix.row(x).filter(|entry| entry.0 != x) {
            inflow[y] += law[x] * p;
            outflow[x] += law[x] * p;
        }
    }
    inflow.iter().zip(outflow).for_each(|(&inflow, outflow)| assert_close(inflow, outflow, 1e-11));
    assert_close(law.iter().sum(), 1.0, 1e-12);
}

fn assert_curve(matrix: &TransitionMatrix, found: &Mixing) {
    let (n, step) = (matrix.states(), dense(matrix));
    let mut power = Mat::<f64>::identity(n, n);
    for &distance in &found.distance {
        let from = |x| (0..n).map(|y| (power[(x, y)] - found.stationary[0][y]).abs()).sum::<f64>() / 2.0;
        assert!((distance - (0..n).map(from).fold(0.0, f64::max)).abs() < 1e-12);
        power = &power * &step;
    }
    assert_eq!(found.distance.iter().position(|&d| d <= found.tv).map(|t| t as u64), found.mixing_time);
}

fn assert_gap(matrix: &TransitionMatrix, found: &Mixing) {
    let mut moduli: Vec<f64> = dense(matrix).eigenvalues().unwrap().iter().map(|z| z.norm()).collect();
    moduli.sort_by(|a, b| b.total_cmp(a));
    assert_close(found.spectral_gap, 1.0 - moduli[1], 1e-7);
}

#[test]
fn random_chains_agree_with_plain_powers_and_eigenvalues() {
    let mut dice = Dice::new(2);
    for (n, degree) in [(2, 1), (5, 1), (40, 2), (70, 60), (150, 1), (200, 3), (200, 100)] {
        let matrix = tangle(&mut dice, n, degree, 1.0);
        let found = study(&matrix, 1e-4);
        assert_stationary(&matrix, &found.stationary[0]);
        assert_curve(&matrix, &found);
        assert_gap(&matrix, &found);
        assert!(found.notes.is_empty() && found.reversible == (n == 2), "{found}");
    }
}

#[test]
fn elimination_is_accurate_across_a_hundred_decades() {
    let mut dice = Dice::new(3);
    for (n, degree) in [(30, 20), (300, 1), (900, 2), (300, 100)] {
        let matrix = tangle(&mut dice, n, degree, 100.0 / (1 + 4 / degree) as f64);
        let law =
            crate::analysis::mixing::stationary::Weights::stationary(&matrix.moves, &Control::default())
                .unwrap();
        assert_stationary(&matrix, &law.shares.iter().map(|share| share.to_f64()).collect::<Vec<_>>());
    }
}

#[test]
fn absorption_solves_its_equations() {
    let mut dice = Dice::new(4);
    // The last chain is too interconnected to eliminate.
    for (n, degree) in [(20, 10), (500, 2), (20_000, 8)] {
        let mut moves =
            |x| (0..degree).map(|_| dice.below(n)).chain([x % 5 % 3, x]).map(|y| (y, 1.0)).collect();
        let matrix = chain(n, |x| if x < 3 { vec![(x, 1.0)] } else { moves(x) });
        let fates = study(&matrix, 0.25).absorption;
        assert_eq!(fates.len(), n - 3);
        for fate in &fates {
            let mean = |value: &dyn Fn(usize) -> f64| matrix.row(fate.state).map(|(y, p)| p * value(y)).sum();
            let win = |y: usize| if y < 3 { f64::from(y == 1) } else { fates[y - 3].probabilities[1] };
            assert_close(fate.probabilities[1], mean(&win), 1e-12);
            assert_close(
                fate.expected_steps,
                mean(&|y| 1.0 + if y < 3 { 0.0 } else { fates[y - 3].expected_steps }),
                1e-12,
            );
        }
    }
}

#[test]
fn iteration_finds_the_law_of_a_large_expander() {
    let matrix = tangle(&mut Dice::new(5), 20_000, 8, 1.0);
    let law =
        crate::analysis::mixing::stationary::Weights::stationary(&matrix.moves, &Control::default()).unwrap();
    assert_stationary(&matrix, &law.shares.iter().map(|share| share.to_f64()).collect::<Vec<_>>());
}

#[test]
fn screening_the_starts_leaves_the_curve_unchanged() {
    let (n, mut dice, control) = (520, Dice::new(6), Control::default());
    let matrix = chain(n, |x| {
        (0..n).map(|y| (y, dice.between(0.5, 1.5) * (-(x.abs_diff(y) as f64) / 40.0).exp())).collect()
    });
    let found = study(&matrix, 0.25);
    assert_curve(&matrix, &found);
    let step = RowBatch::after_one_step(&matrix.moves, &(0..n).collect::<Vec<_>>());
    let mut third = step.times(&step, &control).unwrap().times(&step, &control).unwrap();
    third.center(&found.stationary[0]);
    assert!(worst_starts::contenders(&third, &step, 10, |_, _| false, &control).unwrap().is_some());
}

#[test]
fn squaring_agrees_with_stepping() {
    let (mut dice, control) = (Dice::new(7), Control::default());
    for round in 0..30 {
        let matrix = tangle(&mut dice, 12, 1, 3.0);
        let (tv, floor) = ([0.4, 1e-3, 1e-30][round % 3], [1.0, 1e-200][round % 2]);
        let everywhere: Vec<usize> = (0..12).collect();
        let starts = if round % 5 == 0 { &[4][..] } else { &everywhere };
        let options =
            MixingOptions { tv, start: (starts.len() == 1).then(|| "4".into()), ..Default::default() };
        let stepped = matrix.mixing(&options, &control).unwrap();
        let (step, mut curve) = (RowBatch::after_one_step(&matrix.moves, &everywhere), Curve::default());
        let extent = CurveLength { tolerance: Some(tv), floor, steps: 0 };
        squaring::extend(&mut curve, step, starts, &stepped.stationary[0], extent, &control).unwrap();
        assert_eq!(curve.mixing_time, stepped.mixing_time);
        for (t, distance) in curve.later {
            stepped.distance.get(t as usize).inspect(|&&expected| assert_close(distance, expected, 1e-9));
        }
    }
}

#[test]
fn cancelling_stops_the_work() {
    let control = Control::default().with_poll(|| true);
    assert_eq!(
        tangle(&mut Dice::new(8), 50, 2, 1.0).mixing(&Default::default(), &control),
        Err(Error::Cancelled)
    );
}
