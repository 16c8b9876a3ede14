//! Exact choices among weights.

use super::Uniform;
use crate::error::Result;
use crate::real::{Bounds, Enclosure, Exact, Interval, Weight};

/// Encloses each weight divided by the sum of all, which must be positive.
pub(crate) fn shares<N: Bounds>(weights: &[Weight], precision: usize) -> Vec<N> {
    // Cancelling the largest exponent keeps strong couplings within the range of f64.
    let exponents = weights.iter().filter(|weight| !weight.is_zero()).map(Weight::exponent);
    let shift = exponents.max_by(|a, b| a.to_f64().total_cmp(&b.to_f64())).map_or(Exact::ZERO, |top| -top);
    let terms: Vec<N> = weights.iter().map(|weight| N::weight(&weight.shifted(&shift), precision)).collect();
    let total = N::sum(&terms, precision);
    terms.iter().map(|term| term.div(&total)).collect()
}

impl Uniform<'_> {
    /// Whether the number is less than the share of the first `count` weights in the sum of all.
    pub fn is_below_share(&self, weights: &[Weight], count: usize) -> Result<bool> {
        let rough = Interval::sum(&shares(weights, 0)[..count], 0);
        self.is_below(rough, |precision| Ok(Enclosure::sum(&shares(weights, precision)[..count], precision)))
    }

    /// The first index whose cumulative share exceeds the number: a choice in exact proportion to the weights.
    pub fn choose(&self, weights: &[Weight]) -> Result<usize> {
        let (mut low, mut high) = (0, weights.len() - 1);
        while low < high {
            let middle = (low + high) / 2;
            if self.is_below_share(weights, middle + 1)? { high = middle } else { low = middle + 1 }
        }
        Ok(low)
    }
}

/// The winner of an exponential race: the index with the largest `weight / -ln U`. Some weight must be positive.
pub(crate) fn race(weights: &[Weight], uniforms: &[Uniform]) -> usize {
    /// The runner that certainly beats all others, given the time that each takes at unit speed.
    fn winner<N: Bounds>(speeds: &[N], times: &[N]) -> Option<usize> {
        let beats = |a: usize, b: usize| {
            speeds[b].is_zero() || speeds[b].mul(&times[a]).is_below(&speeds[a].mul(&times[b]))
        };
        let leader =
            (1..speeds.len()).fold(0, |leader, other| if beats(other, leader) { other } else { leader });
        (0..speeds.len()).all(|other| other == leader || beats(leader, other)).then_some(leader)
    }
    let rough_time = |u: &Uniform| {
        let (low, high) = u.interval().ln();
        Interval { low: (-high).max(0.0), high: -low }
    };
    let refined = |precision| {
        let times: Option<Vec<_>> = uniforms.iter().map(|u| u.enclosure(precision).minus_ln()).collect();
        winner(&shares(weights, precision), &times?)
    };
    winner(&shares(weights, 0), &uniforms.iter().map(rough_time).collect::<Vec<_>>())
        .or_else(|| uniforms[0].precisions().find_map(refined))
        .expect("the precisions never end")
}
