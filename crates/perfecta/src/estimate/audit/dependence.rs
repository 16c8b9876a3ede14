//! The checks that the rows are independent of each other.

use rustc_hash::FxHashMap;

use super::Check;
use super::family::Family;
use super::overlap::Overlaps;
use super::summary::Summary;
use super::two_sample::{Event, Means, deviation, mean};
use crate::random::Bits;

/// Distances between rows: those of a slow chain, and those of interleaved chains or lanes.
const LAGS: [usize; 12] = [1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/// The logarithm of Hoeffding's bound on the two-sided p-value of numbers whose signs are fair, independent coins.
fn ln_p_of_signs(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, squares) = numbers.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    if squares > 0.0 { (std::f64::consts::LN_2 - sum * sum / squares / 2.0).min(0.0) } else { 0.0 }
}

/// The numbers in standard units, unless they differ by no more than their rounding.
fn scores(numbers: &[f64]) -> Option<Vec<f64>> {
    let (center, spread) = (mean(numbers), deviation(numbers));
    // Clipping keeps one far row from hiding the rest.
    let score = |number: &f64| ((number - center) / spread).clamp(-3.0, 3.0);
    (spread > 1e-9 * center.abs()).then(|| numbers.iter().map(score).collect())
}

/// Looks for likeness between audited rows that are close in the table. Returns also the first series'
/// autocorrelation by lag.
///
/// Each test splits the rows into fours, of two close pairs each, and takes the likeness within those pairs less that
/// across them. Exchanging the second rows of the two pairs negates that contrast. So independent rows of any one law,
/// right or wrong, give contrasts with fair and independent signs.
pub(super) fn serial(
    overlaps: &Overlaps,
    series: [(&str, &[f64]); 2],
    false_alarm: f64,
) -> (Check, Vec<(usize, f64)>) {
    let (mut family, mut curves) = (Family::new("dependence", false_alarm), Vec::new());
    for fours in [0, 1].map(|first| overlaps.fours(first)).into_iter().filter(|fours| !fours.is_empty()) {
        family.add(ln_p_of_signs(fours.iter().map(|[within, across]| within - across)), || {
            let [within, across] = [0, 1]
                .map(|side| 100.0 * fours.iter().map(|four| four[side]).sum::<f64>() / fours.len() as f64);
            format!(
                "consecutive rows share {within:.3}% of their values, and rows further apart {across:.3}%"
            )
        });
    }
    let mut standard_error = 0f64;
    for (name, numbers) in series {
        let (scores, mut curve) = (scores(numbers).unwrap_or_default(), Vec::new());
        for lag in LAGS.into_iter().filter(|lag| 4 * lag <= scores.len()) {
            let pairs = scores.chunks_exact(2 * lag).flat_map(|run| run[..lag].iter().zip(&run[lag..]));
            let pairs: Vec<(f64, f64)> = pairs.map(|(&first, &second)| (first, second)).collect();
            let correlation = pairs.iter().map(|(a, b)| a * b).sum::<f64>() / pairs.len() as f64;
            // Pairs from opposite ends are far apart, and of different chains if several are interleaved.
            let fours = pairs.iter().zip(pairs.iter().rev()).take(pairs.len() / 2);
            family.add(ln_p_of_signs(fours.map(|((a, b), (c, d))| (a - c) * (b - d))), || {
                format!("the autocorrelation of the {name} at lag {lag} is {correlation:.3}")
            });
            curve.push((lag, correlation));
            standard_error = standard_error.max(2.0 / (scores.len() as f64).sqrt());
        }
        curves.push(curve);
    }
    let unseen = (family.detectable() * standard_error).min(1.0);
    (family.finish(unseen, "in an autocorrelation"), curves.swap_remove(0))
}

/// Looks for whole states that come too often, in any order, as they do when rows are copied.
///
/// A random half of the rows and a quarter of the exact ones say which states to suspect. Given those, the other rows
/// of both samples are independent, with one law if all is well. In no order, copies look like a law that
/// favours those states, so a wrong law can fail this check too.
pub(super) fn repeats(sides: [&Summary; 2], bits: &mut Bits, false_alarm: f64) -> Check {
    let (mut family, mut own) = (Family::new("repeats", false_alarm), sides[0].hashes.clone());
    bits.shuffle(&mut own);
    let (own, exact) = (own.split_at(own.len() / 2), sides[1].hashes.split_at(sides[1].hashes.len() / 4));
    if own.0.is_empty() {
        return family.finish(0.0, "");
    }
    let mut seen = FxHashMap::<u64, [f64; 2]>::default();
    for (side, hashes) in [own.0, exact.0].into_iter().enumerate() {
        hashes.iter().for_each(|&hash| seen.entry(hash).or_default()[side] += 1.0);
    }
    let counts =
        [own.1, exact.1].map(|hashes| hashes.iter().map(|hash| seen.get(hash).copied().unwrap_or_default()));
    let hits = counts.clone().map(|counts| counts.filter(|count| count[0] > 0.0).count() as u64);
    let event = Event { hits, trials: [own.1.len() as u64, exact.1.len() as u64] };
    family.add_event(event, || "a state from one half of the samples comes again".into());
    // Where there are few states all of them come again, but those that one half has in excess should not stay so.
    let scale = own.0.len() as f64 / exact.0.len().max(1) as f64;
    let excess = |[own, exact]: [f64; 2]| (own - scale * exact) / (own + scale * exact + 1.0);
    let [first, second]: [Vec<f64>; 2] = counts.map(|counts| counts.map(excess).collect());
    family.add(Means::of([&first, &second]).ln_p, || {
        "the states that one half of the samples has in excess are in excess in the other half too".into()
    });
    // Half of the copies fall in the other half from their originals, and a few are needed even where none is due.
    let few = family.detectable().powi(2) / 3.0 / event.trials[0] as f64;
    let unseen = (family.detectable() * event.standard_error() + few) / (1.0 - event.shares()[1]);
    family.finish(unseen.min(1.0), "in the share of copied rows")
}
