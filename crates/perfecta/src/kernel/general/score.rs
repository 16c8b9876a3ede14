//! The scores of a race: their bounds in `f32`, and the exact winner where those do not tell.

use crate::chain::conditional;
use crate::kernel::Sweep;
use crate::model::System;
use crate::random::race;
use crate::real::Weight;
use crate::simd::*;

pub(super) const FORBIDDEN: f32 = f32::NEG_INFINITY;

/// The lowest and the highest that a log-weight can be, in each lane.
#[derive(Clone, Copy)]
pub(super) struct Span<S: Simd>(pub f32x16<S>, pub f32x16<S>);

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self(f32x16::splat(simd, f32::INFINITY), f32x16::splat(simd, FORBIDDEN))
    }

    #[inline(always)]
    pub fn include(&mut self, simd: S, log: f32, lanes: u16) {
        let lanes = mask32x16::from_bitmask(simd, lanes.into());
        let log = f32x16::splat(simd, log);
        let empty = Self::empty(simd);
        *self = Self(self.0.min(lanes.select(log, empty.0)), self.1.max(lanes.select(log, empty.1)));
    }

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }

    /// Adds a term that applies for certain in some lanes, and possibly in more.
    #[inline(always)]
    pub fn add_where(&mut self, simd: S, log: f32, certain: u16, possible: u16) {
        let (low, high) = if log > 0.0 { (certain, possible) } else { (possible, certain) };
        // Selecting among the sums would compile to masked stores, which are very slow on some processors.
        let (log, zero) = (f32x16::splat(simd, log), f32x16::splat(simd, 0.0));
        self.0 += mask32x16::from_bitmask(simd, low.into()).select(log, zero);
        self.1 += mask32x16::from_bitmask(simd, high.into()).select(log, zero);
    }
}

/// The middle of the numbers that begin with these `length` bits.
#[inline(always)]
fn middle<S: Simd>(prefix: u32x16<S>, length: u32) -> f32x16<S> {
    (prefix.cast_signed().to_float::<f32x16<S>>() + 0.5) * (1.0 / (1u32 << length) as f32)
}

/// About `-ln U`, from the first `length` bits of `U`.
///
/// Two logarithms in a row keep a processor waiting. So kernels call this for every value before [`gumbel`] for any.
#[inline(always)]
pub(super) fn exponential<S: Simd>(simd: S, prefix: u32x16<S>, length: u32) -> f32x16<S> {
    (-ln(simd, middle(prefix, length))).max(f32::EPSILON)
}

/// Bounds on `-ln(-ln U)`, up to [`LN_ERROR`], from the first `length` bits of `U` and their [`exponential`].
#[inline(always)]
pub(super) fn gumbel<S: Simd>(simd: S, prefix: u32x16<S>, length: u32, time: f32x16<S>) -> Span<S> {
    const HUGE: f32 = 1e30;
    let unit = 1.0 / (1u32 << length) as f32;
    let middle = middle(prefix, length);
    // `time` is off by at most slack / middle, and its logarithm by at most that over the least true time.
    let slack = middle * (1.1 * LN_ERROR) + unit;
    let margin = slack * 1.01 * reciprocal_above(simd, (time * middle - slack).max(1.0 / HUGE));
    let score = -ln(simd, time);
    Span(prefix.simd_eq(0).select(f32x16::splat(simd, -HUGE), score - margin), score + margin)
}

/// The leading bits of each number. With only three, the margins would be too wide for a bound ever to shrink.
#[inline]
pub(super) fn prefix_length(sweep: &Sweep) -> u32 {
    sweep.trusted_bits(21) + 2
}

/// Covers the rounding of two scores. Each is at most `magnitude + 17`, and is rounded twice per term and a few
/// times more.
pub(super) fn rounding_margin(terms: usize, magnitude: f32) -> f32 {
    2.0 * (terms + 4) as f32 * f32::EPSILON * (magnitude + 17.0) + 2.0 * LN_ERROR
}

/// The value that wins at a variable in a row, among runners given by their values and their numbers' first bits.
#[cold]
pub(super) fn exact_winner(
    system: &System,
    (v, row): (usize, usize),
    value: impl Fn(usize) -> Option<u16>,
    runners: Vec<(usize, u32)>,
    sweep: &Sweep,
) -> usize {
    let weights = conditional(system, v, value);
    exact_race(|value| weights[value].clone(), (v, row), &runners, sweep)
}

/// The same for any weights, at any site that is visited once a sweep.
pub(super) fn exact_race(
    weight: impl Fn(usize) -> Weight,
    (site, row): (usize, usize),
    runners: &[(usize, u32)],
    sweep: &Sweep,
) -> usize {
    let runner = |&(value, prefix): &(usize, u32)| {
        (weight(value), sweep.uniform(prefix, prefix_length(sweep), [site, row, value]))
    };
    let (speeds, uniforms): (Vec<_>, Vec<_>) = runners.iter().map(runner).unzip();
    runners[race(&speeds, &uniforms)].0
}
