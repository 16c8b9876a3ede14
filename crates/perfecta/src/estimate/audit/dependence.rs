//! The checks that the rows are independent of each other.
//!
//! Each turns the rows into observations that would be independent if the rows were, such as disjoint pairs, and
//! compares those with the same observations of exact rows.

use rustc_hash::FxHashMap;

use super::Check;
use super::family::Family;
use super::summary::Summary;
use super::two_sample::{Event, Means, deviation, mean};
use crate::random::Bits;

/// Distances between rows: those of a slow chain, and those of interleaved chains or lanes.
const LAGS: [usize; 12] = [1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 512, 1024];

/// The products of standardised numbers in disjoint pairs of rows that lie `lag` apart.
fn products(numbers: &[f64], lag: usize, (center, spread): (f64, f64)) -> Vec<f64> {
    // Clipping keeps one far row from hiding the rest.
    let score = |number: f64| ((number - center) / spread).clamp(-3.0, 3.0);
    let pairs = numbers.chunks_exact(2 * lag).flat_map(|run| run[..lag].iter().zip(&run[lag..]));
    pairs.map(|(&first, &second)| score(first) * score(second)).collect()
}

/// Looks for likeness between rows that are close in the table. Returns also the energy's autocorrelation by lag.
pub(super) fn serial(
    sides: [&Summary; 2],
    series: [(&str, [&[f64]; 2]); 2],
    false_alarm: f64,
) -> (Check, Vec<(usize, f64)>) {
    let (mut family, mut curves, mut unseen) = (Family::new("dependence", false_alarm), Vec::new(), 0.0);
    let pairs = |side: &Summary, first: usize| {
        side.overlap.iter().skip(first).step_by(2).copied().collect::<Vec<_>>()
    };
    for first in [1, 2].into_iter().filter(|&first| first < sides[0].overlap.len()) {
        let means = Means::of([&pairs(sides[0], first), &pairs(sides[1], 1)]);
        family.add_means(&means, || {
            "the share of variables that keep their value from one row to the next".into()
        });
    }
    for (name, [own, exact]) in series {
        let (pool, mut curve) = ([own, exact].concat(), Vec::new());
        let scale = (mean(&pool), deviation(&pool));
        for lag in LAGS.into_iter().filter(|lag| 4 * lag <= own.len() && scale.1 > 1e-9 * scale.0.abs()) {
            let means = Means::of([&products(own, lag, scale), &products(exact, 1, scale)]);
            family.add_means(&means, || format!("the autocorrelation of the {name} at lag {lag}"));
            curve.push((lag, means.means[0]));
            unseen = if lag == 1 { means.standard_error.max(unseen) } else { unseen };
        }
        curves.push(curve);
    }
    let unseen = (family.detectable() * unseen).min(1.0);
    (family.finish(unseen, "in an autocorrelation"), curves.swap_remove(0))
}

/// Looks for whole states that come too often, in any order, as they do when rows are copied.
///
/// A random half of the rows and a quarter of the exact ones say which states to suspect. Given those, the other rows
/// of both samples are independent, with one law if all is well.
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
