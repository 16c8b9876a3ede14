//! Lowering a bound by its shifts, offsets and weights. The bound is convex in them, and valid whatever they are.
//!
//! They form one vector, the *position*. It lists, for each variable with several mini-buckets, the offsets and the
//! logarithm of the weight of each, and then the shifts.

use super::bound::Bound;
use super::descent::{Descent, Slope, add, dot};
use crate::control::Control;
use crate::error::Result;
use crate::real;
use crate::simd::*;

/// Weights and offsets are multiples of this, so that their sums are exact.
const GRAIN: f64 = 1.0 / (1 << 20) as f64;
/// No number of a position counts as larger than this.
const LARGEST: f32 = 1e6;
/// How far the logarithm of a weight may move from its start.
const WEIGHT_RANGE: f64 = 8.0;
/// Added to the strength of a mini-bucket for its first weight, and to an entropy before it divides.
const LEAST_STRENGTH: f64 = 0.02;
const LEAST_ENTROPY: f64 = 0.05;
/// Added to beliefs before they are compared, since some are zero.
const LEAST_BELIEF: f32 = 1e-15;
/// The largest logarithm of a ratio of beliefs that one step sets out to mend.
const LARGEST_MISMATCH: f32 = 3.0;
/// Offsets along a chain all answer the same mismatch, so each takes only this share of it.
const OFFSET_SHARE: f64 = 0.5;
/// A step that raised the bound is cut to this share at least.
const LEAST_CUT: f64 = 0.1;

impl Bound<'_> {
    /// Tunes for as long as `goes_on` says so of the logarithms of the bound after each pass. It leaves the beliefs of
    /// the best position, and that position in place. Returns the number of passes.
    pub fn tune(&mut self, goes_on: impl Fn(&[f64]) -> bool, control: &Control) -> Result<usize> {
        self.load(std::iter::repeat(0.0));
        self.forward(control)?;
        let mut history = vec![self.ln()];
        let mut descent = Descent::new(self.slope(control)?);
        let mut position = vec![0.0; descent.slope.gradient.len()];
        let mut step = descent.step();
        while !position.is_empty() && history[0].is_finite() && goes_on(&history) {
            let best = history[history.len() - 1];
            self.load(position.iter().zip(&step).map(|(entry, change)| entry + change));
            self.forward(control)?;
            let rise = self.ln() - best;
            if rise <= 0.0 {
                history.push(self.ln());
                add(&mut position, 1.0, &step);
                descent.advance(step, self.slope(control)?);
                step = descent.step();
            } else {
                history.push(best);
                // The lowest point of the parabola with this slope and this rise.
                let fall = -dot(&step, &descent.slope.gradient);
                let cut = (fall / (2.0 * (rise + fall))).max(LEAST_CUT) as f32;
                step.iter_mut().for_each(|change| *change *= cut);
            }
        }
        self.load(position.into_iter());
        Ok(history.len())
    }

    /// Sets the shifts, offsets and weights. Even from numbers that are not finite, they come out valid: the offsets of
    /// a variable sum to exactly 0, and its weights to 1 or a little more.
    fn load(&mut self, position: impl Iterator<Item = f32>) {
        let mut numbers = position.map(|number| if number.abs() < LARGEST { f64::from(number) } else { 0.0 });
        let mut next = || numbers.next().expect("a whole position");
        for (step, shifts) in
            self.layout.steps.iter().zip(&self.shifts).filter(|(step, _)| step.buckets.len() > 1)
        {
            let buckets = &mut self.buckets[step.buckets.clone()];
            for (bucket, shape) in buckets.iter_mut().zip(&self.layout.buckets[step.buckets.clone()]) {
                bucket.offsets.fill_with(|| (next() / GRAIN) as i64 as f64 * GRAIN);
                bucket.weight =
                    (shape.strength + LEAST_STRENGTH) * real::exp(next().clamp(-WEIGHT_RANGE, WEIGHT_RANGE));
            }
            for value in 0..buckets[0].offsets.len() {
                buckets[0].offsets[value] =
                    -buckets[1..].iter().map(|bucket| bucket.offsets[value]).sum::<f64>();
            }
            let total: f64 = buckets.iter().map(|bucket| bucket.weight).sum();
            // Each rounded weight is at most 2^-40 below its share, so their sum cannot be a whole grain below 1.
            buckets
                .iter_mut()
                .for_each(|bucket| bucket.weight = (bucket.weight / total / GRAIN).ceil() * GRAIN);
            shifts.iter().for_each(|shift| self.tables[shift.table].fill_with(&mut next));
        }
    }

    /// The slope at the position of the last forward pass.
    fn slope(&mut self, control: &Control) -> Result<Slope> {
        self.backward(control)?;
        let mut slope = Slope::default();
        for (step, shifts) in
            self.layout.steps.iter().zip(&self.shifts).filter(|(step, _)| step.buckets.len() > 1)
        {
            self.add_offsets_and_weights(step.buckets.clone(), &mut slope);
            for (shift, places) in step.shifts.iter().zip(shifts) {
                let laws = [0, 1].map(|end| &self.beliefs[shift.ends[end]].inputs[places.inputs[end]][..]);
                let [first, second] = shift.ends.map(|end| self.buckets[end].weight);
                let scale = (first * second / (first + second)) as f32;
                let values = self.buckets[shift.ends[0]].tiling.values;
                dispatch!(control.simd, simd => add_shift(simd, laws, values, scale, &mut slope));
            }
        }
        Ok(slope)
    }

    /// At the lowest bound, the mini-buckets of a variable agree on its law, and on its entropy given their scopes.
    fn add_offsets_and_weights(&self, range: std::ops::Range<usize>, slope: &mut Slope) {
        let buckets = self.buckets[range.clone()].iter().zip(&self.beliefs[range.clone()]);
        let first = &self.beliefs[range.start].own;
        let ln = |chance: f32| real::ln(f64::from(chance + LEAST_BELIEF));
        let mean_ln =
            |value| buckets.clone().map(|(bucket, belief)| bucket.weight * ln(belief.own[value])).sum();
        let mean_lns: Vec<f64> = (0..first.len()).map(mean_ln).collect();
        let mean_entropy: f64 = buckets.clone().map(|(bucket, belief)| bucket.weight * belief.entropy).sum();
        for (bucket, belief) in buckets.clone() {
            for (value, &chance) in belief.own.iter().enumerate() {
                slope.gradient.push(chance - first[value]);
                slope.guess.push((OFFSET_SHARE * bucket.weight * (ln(chance) - mean_lns[value])) as f32);
            }
            let excess = belief.entropy - mean_entropy;
            slope.gradient.push((bucket.weight * excess) as f32);
            slope.guess.push((excess / (mean_entropy.abs() + LEAST_ENTROPY)).clamp(-1.0, 1.0) as f32);
        }
    }
}

/// At the lowest bound, the two ends of a shift agree on the law of its variables. The guess mends only the law of the
/// step's variable given the others, since later steps see to the rest.
#[inline(always)]
fn add_shift<S: Simd>(simd: S, [first, second]: [&[f32]; 2], values: usize, scale: f32, slope: &mut Slope) {
    let entries = first.len() / values;
    let mut totals = [vec![0.0; entries], vec![0.0; entries]];
    for (totals, law) in totals.iter_mut().zip([first, second]) {
        for row in law.chunks_exact(entries) {
            totals.iter_mut().zip(row).for_each(|(total, chance)| *total += chance + LEAST_BELIEF);
        }
    }
    let mut ratios = vec![[1.0; 16]; first.len().div_ceil(16)];
    let rows = first.chunks_exact(entries).zip(second.chunks_exact(entries));
    for (ratios, (first, second)) in ratios.as_flattened_mut().chunks_exact_mut(entries).zip(rows) {
        for entry in 0..entries {
            ratios[entry] = (first[entry] + LEAST_BELIEF) * totals[1][entry]
                / ((second[entry] + LEAST_BELIEF) * totals[0][entry]);
        }
    }
    for lanes in &mut ratios {
        *lanes = ln(simd, f32x16::simd_from(simd, *lanes)).to_array();
    }
    let mismatches = ratios.as_flattened()[..first.len()].iter();
    slope.guess.extend(mismatches.map(|ln| scale * ln.clamp(-LARGEST_MISMATCH, LARGEST_MISMATCH)));
    slope.gradient.extend(first.iter().zip(second).map(|(a, b)| a - b));
}
