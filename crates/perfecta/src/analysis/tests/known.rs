//! Textbook chains.

use std::f64::consts::PI;

use super::{assert_close, chain, study};
use crate::analysis::{MixingOptions, TransitionMatrix, optimal_coupling, total_variation};
use crate::{Control, Error, Labels};

fn cycle(n: usize, [stay, forth, back]: [f64; 3]) -> TransitionMatrix {
    chain(n, |x| vec![(x, stay), ((x + 1) % n, forth), ((x + n - 1) % n, back)])
}

fn binomial(n: usize, k: usize) -> f64 {
    (0..k).map(|i| (n - i) as f64 / (i + 1) as f64).product()
}

#[test]
fn the_lazy_cycle_follows_its_fourier_series() {
    for n in [9, 200] {
        let found = study(&cycle(n, [2.0, 1.0, 1.0]), 0.01);
        assert!(found.irreducible && found.reversible && found.period == 1 && found.notes.is_empty());
        assert_close(found.spectral_gap, (PI / n as f64).sin().powi(2), 1e-9);
        assert_close(found.return_times[3].unwrap(), n as f64, 1e-13);
        let distance = |t: u64| {
            let angle = |k: usize| PI * k as f64 / n as f64;
            let mode = |k, y| angle(k).cos().powi(2 * t as i32) * (2.0 * angle(k * y)).cos();
            (0..n).map(|y| (1..n).map(|k| mode(k, y)).sum::<f64>().abs()).sum::<f64>() / (2 * n) as f64
        };
        let time = found.mixing_time.unwrap();
        assert!(distance(time) <= 0.01 && distance(time - 1) > 0.01);
        found.curve().step_by(n * n / 50).for_each(|(t, found)| assert_close(found, distance(t), 1e-9));
    }
}

#[test]
fn the_hypercube_and_the_ehrenfest_urn_agree() {
    let d = 8;
    let cube = chain(1 << d, |x| (0..d).flat_map(|bit| [(x, 1.0), (x ^ 1 << bit, 1.0)]).collect());
    let urn = |stay: f64| {
        chain(d + 1, |k| vec![(k, stay), (k.max(1) - 1, k as f64), ((k + 1).min(d), (d - k) as f64)])
    };
    let [cube, lazy, plain] = [cube, urn(d as f64), urn(0.0)].map(|matrix| study(&matrix, 1e-3));
    assert_close(cube.spectral_gap, 1.0 / d as f64, 1e-12);
    assert_close(lazy.spectral_gap, 1.0 / d as f64, 1e-12);
    assert_eq!(cube.mixing_time, lazy.mixing_time);
    cube.distance.iter().zip(&lazy.distance).for_each(|(&a, &b)| assert_close(a, b, 1e-11));
    assert_eq!((plain.period, plain.spectral_gap, plain.mixing_time), (2, 0.0, None));
    assert_close(*plain.distance.last().unwrap(), 0.5, 1e-9);
    (0..=d).for_each(|k| assert_close(plain.return_times[k].unwrap(), 256.0 / binomial(d, k), 1e-13));
}

#[test]
fn periods_and_classes_of_a_reducible_chain() {
    // A transient loop {0, 1}, a state passed once, and closed cycles of lengths 2 and 3.
    let next = [vec![1], vec![0, 2, 5], vec![3], vec![4], vec![3], vec![6], vec![7], vec![5]];
    let matrix = chain(8, |x| next[x].iter().map(|&y| (y, 1.0)).collect());
    let found = study(&matrix, 0.25);
    let classes: Vec<_> =
        found.classes.iter().map(|class| (&class.states[..], class.closed, class.period)).collect();
    assert_eq!(
        classes,
        [(&[0, 1][..], false, 2), (&[2], false, 0), (&[3, 4], true, 2), (&[5, 6, 7], true, 3)]
    );
    assert_eq!(
        (found.irreducible, found.period, found.reversible, found.mixing_time),
        (false, 6, false, None)
    );
    assert_eq!(found.stationary[0], [0.0, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(found.return_times[..4], [None, None, None, Some(2.0)]);
    assert_close(found.absorption[0].probabilities[1], 0.5, 1e-15);
    assert_close(found.absorption[0].expected_steps, 3.5, 1e-15);
    assert!(found.to_string().starts_with("8 states: not irreducible (4 classes, 2 closed), period 6"));
}

#[test]
fn tiny_entries_keep_their_digits() {
    let dense = |entries: &[f64]| study(&TransitionMatrix::from_dense(3, entries, None).unwrap(), 0.25);
    let found = dense(&[1.0, 1e-130, 3e-130, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(found.stationary, [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_close(found.absorption[0].probabilities[0], 0.25, 1e-15);
    assert_close(found.absorption[0].probabilities[1], 0.75, 1e-15);
    assert_close(found.absorption[0].expected_steps, 0.25e130, 1e-15);
    // A one-way ring is not reversible, and its law is inversely proportional to the chances of moving.
    let found = dense(&[1.0, 1e-130, 0.0, 0.0, 1.0, 3e-130, 0.5, 0.0, 0.5]);
    found.stationary[0].iter().zip([0.75, 0.25, 1.5e-130]).for_each(|(&p, law)| assert_close(p, law, 1e-14));
    assert_close(found.spectral_gap, 4e-130, 1e-9);
    assert!(found.mixing_time.is_none() && found.notes[0].contains("more than"), "{found}");
}

#[test]
fn two_states_mix_when_the_formula_says() {
    for (a, b, tv) in
        [(1e-7f64, 3e-7, 0.25f64), (1e-9, 1e-10, 1e-6), (0.2, 0.1, 1e-200), (1e-5, 2e-5, 1e-100)]
    {
        let found = study(&TransitionMatrix::from_dense(2, &[1.0 - a, a, b, 1.0 - b], None).unwrap(), tv);
        let time = (tv * (a + b) / a.max(b)).ln() / (-a - b).ln_1p();
        assert_eq!(found.mixing_time, Some(time.ceil() as u64));
        assert_close(found.spectral_gap, a + b, 1e-9);
        for (t, distance) in found.curve().filter(|point| point.1 > 1e-290) {
            assert_close(distance, a.max(b) / (a + b) * (t as f64 * (-a - b).ln_1p()).exp(), 1e-9);
        }
    }
}

#[test]
fn gamblers_ruin() {
    let n = 300;
    let matrix = chain(n + 1, |x| if x % n == 0 { vec![(x, 1.0)] } else { vec![(x + 1, 1.0), (x - 1, 2.0)] });
    for fate in study(&matrix, 0.25).absorption {
        let win = (2f64.powi(fate.state as i32) - 1.0) / (2f64.powi(n as i32) - 1.0);
        assert_close(fate.probabilities[1], win, 1e-12);
        assert_close(fate.expected_steps, 3.0 * (fate.state as f64 - n as f64 * win), 1e-12);
    }
    // With one absorbing end, the gap is that of the transient class.
    let n = 200;
    let matrix = chain(n, |x| if x == 0 { vec![(0, 1.0)] } else { vec![((x + 1) % n, 1.0), (x - 1, 2.0)] });
    let radius = 8f64.sqrt() / 3.0 * (PI / n as f64).cos();
    assert_close(study(&matrix, 0.25).spectral_gap, 1.0 - radius, 1e-9);
}

#[test]
fn gaps_far_from_normal_are_right_or_flagged() {
    // Going up by 2 or down by 1 until 0. The radius of the transient class rises to min (z^2 + 4/z)/5 from below.
    let walk = chain(300, |x| {
        if x == 0 { vec![(0, 1.0)] } else { vec![(if x < 298 { x + 2 } else { 0 }, 1.0), (x - 1, 4.0)] }
    });
    let (found, limit) = (study(&walk, 0.25), 1.0 - 0.6 * 4f64.cbrt());
    assert!(found.notes.is_empty() && (limit..limit + 2e-4).contains(&found.spectral_gap), "{found}");
    // In a shift register and in a winning streak, every eigenvalue but the first is 0.
    for n in [64, 256] {
        let register = chain(n, |x| vec![(2 * x % n, 1.0), ((2 * x + 1) % n, 1.0)]);
        for matrix in [register, chain(n, |x| vec![((x + 1).min(n - 1), 1.0), (0, 1.0)])] {
            let found = study(&matrix, 0.25);
            assert!(found.spectral_gap > 1.0 - 1e-6 || found.notes[0].contains("not settled"), "{found}");
        }
    }
}

#[test]
fn gaps_of_large_slow_chains() {
    let n = 20_001;
    let angle = 2.0 * PI / n as f64;
    let gap = |matrix| {
        let found = study(&matrix, 0.25);
        assert!(found.spectral_gap_error <= 1e-6 * found.spectral_gap, "{found}");
        found.spectral_gap
    };
    assert_close(gap(cycle(n, [2.0, 1.0, 1.0])), (angle / 2.0).sin().powi(2), 1e-9);
    // Without holding, the eigenvalue next to -1 is the outermost.
    assert_close(gap(cycle(n, [0.0, 1.0, 1.0])), 2.0 * (angle / 4.0).sin().powi(2), 1e-9);
    assert_close(gap(cycle(n, [1.0, 1.0, 0.0])), 2.0 * (angle / 4.0).sin().powi(2), 1e-6);
    let side = 80;
    let torus = chain(side * side, |x| {
        let at = |i: usize, j: usize| ((x / side + i) % side * side + (x + j) % side, 1.0);
        vec![(x, 4.0), at(1, 0), at(side - 1, 0), at(0, 1), at(0, side - 1)]
    });
    assert_close(gap(torus), (PI / side as f64).sin().powi(2) / 2.0, 1e-9);
}

#[test]
fn a_drift_spreads_the_law_over_thousands_of_decades() {
    let n = 6000;
    let queue = chain(n, |x| vec![(x, 1.0), ((x + 1).min(n - 1), 2.0), (x.max(1) - 1, 1.0)]);
    let options = MixingOptions { start: Some((n - 1).to_string()), ..Default::default() };
    let found = queue.mixing(&options, &Control::default()).unwrap();
    (1..900).for_each(|k| assert_close(found.stationary[0][n - k], 0.5f64.powi(k as i32), 1e-12));
    assert_close(found.spectral_gap, 0.75 - 0.5f64.sqrt() * (PI / n as f64).cos(), 1e-12);
    assert_eq!((found.distance[0], found.mixing_time), (0.5, Some(1)));
    // Climbing by one or falling to the bottom is not reversible.
    let streak = chain(n, |x| vec![((x + 1).min(n - 1), 1.0), (0, 1.0)]);
    let found = study(&streak, 0.25);
    (0..900).for_each(|k| assert_close(found.stationary[0][k], 0.5f64.powi(k as i32 + 1), 1e-12));
}

#[test]
fn rounded_rows_are_rescaled_and_other_faults_name_their_row() {
    let labels = || Some(Labels::named(vec!["sun".into(), "rain".into()]).unwrap());
    let matrix = TransitionMatrix::from_dense(2, &[0.5, 0.5, 0.4999, 0.4999], labels()).unwrap();
    assert!(matrix.notes()[0].contains("\"rain\", summed to 0.9998"));
    assert_eq!(study(&matrix, 0.25).stationary, [[0.5, 0.5]]);
    for (entries, words) in [
        (&[0.5, 0.5, 0.5, 0.4][..], "row \"rain\" of the transition matrix sums to 0.9,"),
        (&[0.9, 0.3, 0.1, 0.7], "transpose"),
        (&[1.0, 0.0, 0.0, 0.0], "never left"),
        (&[1.5, -0.5, 0.5, 0.5], "row \"sun\" of the transition matrix has -0.5 in column \"rain\""),
        (&[f64::NAN, 1.0, 0.5, 0.5], "NaN"),
        (&[0.5, 0.5], "square"),
    ] {
        let found = TransitionMatrix::from_dense(2, entries, labels());
        assert!(matches!(&found, Err(Error::Invalid(message)) if message.contains(words)), "{found:?}");
    }
    assert!(TransitionMatrix::from_triplets(usize::MAX, [], None).is_err());
    assert!(TransitionMatrix::from_triplets(1, [(0, 1, 1.0)], None).is_err());
}

#[test]
fn real_matrices() {
    let folder = std::path::PathBuf::from(std::env::var_os("PERFECTA_DATA").unwrap_or_default());
    let read = |name: &str| {
        let text = std::fs::read_to_string(folder.join("transition").join(name)).ok()?;
        let cells: Vec<f64> =
            text.lines().skip(1).flat_map(|line| line.split(',')).flat_map(str::parse).collect();
        Some(study(&TransitionMatrix::from_dense(cells.len().isqrt(), &cells, None).unwrap(), 0.25))
    };
    let (Some(ratings), Some(soccer)) = (read("JLT.csv"), read("soccer_events.csv")) else {
        return println!("skipped: PERFECTA_DATA does not hold the transition matrices");
    };

    assert!(!ratings.irreducible && ratings.notes[0].starts_with("rescaled"));
    assert_eq!((ratings.stationary[0][7], ratings.absorption.len()), (1.0, 7));
    // The figures are NumPy's, from the rescaled rows.
    assert_eq!((ratings.mixing_time, soccer.mixing_time), (Some(103), Some(7)));
    assert_close(ratings.spectral_gap, 0.0186714375002618, 1e-11);
    assert_close(ratings.absorption[0].expected_steps, 80.0950204832133, 1e-11);
    assert_close(soccer.spectral_gap, 0.224504909079387, 1e-11);
    assert_close(soccer.stationary[0][18], 0.300410846343681, 1e-11);
}

#[test]
fn the_optimal_coupling_has_the_marginals_and_attains_the_distance() {
    assert_close(total_variation(&[0.5, 0.5], &[1.0 / 3.0, 2.0 / 3.0]).unwrap(), 1.0 / 6.0, 1e-15);
    assert!(total_variation(&[1.0], &[0.5, 0.5]).is_err() && total_variation(&[0.5], &[1.0]).is_err());
    let mut dice = crate::testing::Dice::new(1);
    for n in 1..30 {
        let laws = [(); 2].map(|()| {
            let weights = dice.numbers(n, 0.0, 1.0);
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect::<Vec<_>>()
        });
        let (mut marginals, mut apart) = ([vec![0.0; n], vec![0.0; n]], 0.0);
        for (x, y, p) in optimal_coupling(&laws[0], &laws[1]).unwrap() {
            marginals[0][x] += p;
            marginals[1][y] += p;
            apart += if x == y { 0.0 } else { p };
        }
        marginals.concat().iter().zip(laws.concat()).for_each(|(&found, p)| assert_close(found, p, 1e-10));
        assert_close(apart, total_variation(&laws[0], &laws[1]).unwrap(), 1e-13);
    }
}
