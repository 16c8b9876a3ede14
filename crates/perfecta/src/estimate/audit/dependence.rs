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

/// Most dependence is strongest between neighbours, so their tests get more of the false-alarm rate than the other lags.
const NEIGHBOR_WEIGHT: usize = 24;
const OVERLAP_WEIGHT: usize = 8;
/// The standard errors of autocorrelation for which the bets are best: about the least that can fail the check.
const BET_STANDARD_ERRORS: f64 = 4.5;
/// The largest share of the capital that one bet can lose.
const MOST_LOSS: f64 = 0.9;
/// The largest magnitude of a score. Clipping keeps one far row from hiding the rest.
const MOST_SCORE: f64 = 3.0;

/// The logarithm of Hoeffding's bound on the two-sided p-value of numbers whose signs are fair, independent coins.
fn ln_p_of_signs(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, squares) = numbers.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    if squares > 0.0 { (std::f64::consts::LN_2 - sum * sum / squares / 2.0).min(0.0) } else { 0.0 }
}

/// The numbers in standard units, unless they differ by no more than their rounding.
fn scores(numbers: &[f64]) -> Option<Vec<f64>> {
    let (center, spread) = (mean(numbers), deviation(numbers));
    let score = |number: &f64| ((number - center) / spread).clamp(-MOST_SCORE, MOST_SCORE);
    (spread > 1e-9 * center.abs()).then(|| numbers.iter().map(score).collect())
}

/// Each score less the mean of those from it on. If the scores are in random order, its mean given the earlier ones is 0.
fn surprises(scores: &[f64]) -> Vec<f64> {
    let mut surprises = scores.to_vec();
    let mut sum = 0.0;
    for (surprise, count) in surprises.iter_mut().rev().zip(1u64..) {
        sum += *surprise;
        *surprise -= sum / count as f64;
    }
    surprises
}

/// The logarithm of a two-sided p-value for autocorrelation at one lag, by betting on each surprise in proportion to the
/// score that came `lag` rows before.
///
/// Every bet is fair, so by Ville's inequality the capital ever reaches `1 / p` with chance at most `p`.
fn ln_p_of_bets(scores: &[f64], surprises: &[f64], lag: usize) -> f64 {
    // So few bets cannot leave the range of a float, and need only one logarithm.
    const RUN: usize = 8;
    let scale = BET_STANDARD_ERRORS / ((scores.len() - lag) as f64).sqrt();
    let ln_peak = |sign: f64| {
        let mut ln_capital = 0.0;
        let mut ln_peak = 0f64;
        for first in (lag..scores.len()).step_by(RUN) {
            let gain = |row: usize| {
                let largest_surprise = MOST_SCORE + (scores[row] - surprises[row]).abs();
                let most = MOST_LOSS / largest_surprise;
                1.0 + (sign * scale * scores[row - lag]).clamp(-most, most) * surprises[row]
            };
            ln_capital += (first..scores.len().min(first + RUN)).map(gain).product::<f64>().ln();
            ln_peak = ln_peak.max(ln_capital);
        }
        ln_peak
    };
    (std::f64::consts::LN_2 - ln_peak(1.0).max(ln_peak(-1.0))).min(0.0)
}

/// Looks for likeness between audited rows that are close in the table. Returns also the first series'
/// autocorrelation by lag.
///
/// A test of overlaps splits the rows into fours, of two close pairs each, and takes the likeness within those pairs less that
/// across them. Exchanging the second rows of the two pairs negates that contrast. So independent rows of any one law,
/// right or wrong, give contrasts with fair and independent signs.
pub(super) fn serial(
    overlaps: &Overlaps,
    series: [(&str, &[f64]); 2],
    false_alarm: f64,
) -> (Check, Vec<(usize, f64)>) {
    let (mut family, mut curves) = (Family::new("dependence", false_alarm), Vec::new());
    for fours in [0, 1].map(|first| overlaps.fours(first)).into_iter().filter(|fours| !fours.is_empty()) {
        let percent =
            |side: usize| 100.0 * fours.iter().map(|four| four[side]).sum::<f64>() / fours.len() as f64;
        let ln_p = ln_p_of_signs(fours.iter().map(|[within, across]| within - across));
        family.add_weighted(OVERLAP_WEIGHT, ln_p, || {
            let [within, across] = [0, 1].map(percent);
            format!(
                "consecutive rows share {within:.3}% of their values, and rows further apart {across:.3}%"
            )
        });
    }
    let mut standard_error = 0f64;
    for (name, numbers) in series {
        let (scores, mut curve) = (scores(numbers).unwrap_or_default(), Vec::new());
        let surprises = surprises(&scores);
        for lag in LAGS.into_iter().filter(|lag| 4 * lag <= scores.len()) {
            let products = scores.iter().zip(&scores[lag..]).map(|(first, second)| first * second);
            let correlation = products.sum::<f64>() / scores.iter().map(|score| score * score).sum::<f64>();
            let weight = if lag == 1 { NEIGHBOR_WEIGHT } else { 1 };
            family.add_weighted(weight, ln_p_of_bets(&scores, &surprises, lag), || {
                format!("the autocorrelation of the {name} at lag {lag} is {correlation:.3}")
            });
            curve.push((lag, correlation));
            standard_error = standard_error.max(1.0 / (scores.len() as f64).sqrt());
        }
        curves.push(curve);
    }
    let unseen = (family.detectable_at_weight(NEIGHBOR_WEIGHT) * standard_error).min(1.0);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn bets_on_numbers_in_random_order_keep_their_level() {
        let mut dice = Dice::new(1);
        // A high power of a uniform number is far from normal, and its clipped scores do not have mean 0.
        for (power, rows, lag) in [(1, 20, 1), (1, 200, 2), (12, 60, 1), (40, 200, 4)] {
            let is_rejected = |_: &usize| {
                let numbers: Vec<f64> = (0..rows).map(|_| dice.between(0.0, 1.0).powi(power)).collect();
                let scores = scores(&numbers).unwrap();
                ln_p_of_bets(&scores, &surprises(&scores), lag) <= 0.05f64.ln()
            };
            let rejected = (0..10_000).filter(is_rejected).count();
            assert!(rejected <= 500, "{power} {rows} {lag}: {rejected}");
        }
    }

    #[test]
    fn an_autocorrelation_of_a_fifth_shows_in_a_thousand_rows() {
        let mut dice = Dice::new(2);
        let mut check = |correlation: f64| {
            let mut last = 0.0;
            let next = |_| {
                last = correlation * last + (0..6).map(|_| dice.between(-1.0, 1.0)).sum::<f64>();
                last
            };
            let numbers: Vec<f64> = (0..1000).map(next).collect();
            let other: Vec<f64> = (0..1000).map(|_| dice.between(0.0, 1.0)).collect();
            serial(&Overlaps::new(1), [("energy", &numbers), ("magnetization", &other)], 0.001).0
        };
        let unseen = check(0.0).unseen.unwrap();
        let found = [0.2, unseen].map(|size| (0..400).filter(|_| !check(size).passed).count());
        assert!(unseen < 0.2 && found[0] >= 360 && found[1] >= 320, "{unseen} {found:?}");
    }
}
