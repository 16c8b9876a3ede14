//! The shape of a bound: the order of the variables, their mini-buckets, and the shifts between those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::division::{Divider, Division, MiniBucket};
use super::links::links;
use super::terms::Terms;
use crate::control::{Control, share};
use crate::error::Result;
use crate::inference::order::noise;
use crate::real;

/// What the logarithm of a variable's cells weighs beside its loss. Tries take these in turn.
const SIZE_WEIGHTS: [f64; 3] = [1e-5, 1e-3, 1e-2];
/// The most tries at one layout.
const MOST_TRIES: u32 = 48;
/// A variable is scored again once it has met as many eliminations as this share of its tables.
const STALE_SHARE: f64 = 0.125;
/// The cost of an operation of the [`Divider`].
const OPERATION_COST: f64 = 3.0;

/// The elimination of one variable.
pub(super) struct Step {
    pub variable: usize,
    pub buckets: Range<usize>,
    pub shifts: Vec<Shift>,
}

/// A table that one mini-bucket adds and another subtracts, on their variable and on all others that they share.
pub(super) struct Shift {
    pub ends: [usize; 2],
    pub shared: Vec<u32>,
    pub cells: usize,
}

/// Every list of variables in it follows the order of the steps.
pub(super) struct Layout {
    pub steps: Vec<Step>,
    pub buckets: Vec<MiniBucket>,
    /// The step of each variable.
    pub places: Vec<u32>,
    /// A guess at the gap, by which layouts for the same marginals are compared.
    loss: f64,
    /// The cost of having found it.
    pub spent: f64,
}

/// The variable with the least score goes next. Non-negative floats are ordered as their bits are.
///
/// Of variables that lose alike, the one with the smallest tables is best. Later tries add noise, and every other one
/// counts only how much the tables grow, as min-fill would.
fn score(division: &Division, v: usize, number: u32) -> u64 {
    let cells: f64 = division.buckets.iter().map(|bucket| bucket.cells).sum();
    let size = if number % 2 == 1 { cells / division.largest_member } else { cells };
    let noise = if number == 0 { 0.0 } else { f64::from(noise(v as u64, number)) / f64::from(u32::MAX) };
    (division.loss() + SIZE_WEIGHTS[number as usize % SIZE_WEIGHTS.len()] * (real::ln(size) + noise))
        .to_bits()
}

impl Layout {
    /// The best of as many tries as the `budget` pays for, and at least one. `laws` are rough marginals, and a
    /// mini-bucket has at most `largest` entries unless a term has more.
    pub fn new(
        terms: &Terms,
        laws: &[Vec<f32>],
        largest: f64,
        budget: f64,
        control: &Control,
    ) -> Result<Self> {
        let links = links(terms, laws);
        let greedy =
            |number| Self::greedy(terms, Divider::new(terms, links.clone(), largest), number, control);
        let mut best = greedy(0)?;
        let tries = if best.is_whole() { 1 } else { ((budget / best.spent) as u32).clamp(1, MOST_TRIES) };
        let spent = best.spent * f64::from(tries);
        for other in control.alone(spent, |_| Ok(share::each(1..tries, greedy)))? {
            let other = other?;
            if other.loss < best.loss {
                best = other;
            }
        }
        for bucket in &mut best.buckets {
            bucket.scope.sort_unstable_by_key(|&u| best.places[u as usize]);
        }
        for step in &mut best.steps {
            step.shifts = shifts(step, &best.buckets, &terms.sizes);
        }
        Ok(Self { spent, ..best })
    }

    /// The try with this `number`: it takes the variable that loses least, again and again.
    fn greedy(terms: &Terms, mut divider: Divider, number: u32, control: &Control) -> Result<Self> {
        let count = terms.sizes.len();
        let mut layout =
            Self { steps: Vec::new(), buckets: Vec::new(), places: vec![0; count], loss: 0.0, spent: 0.0 };
        let score = |division: &Division, v: usize| Some(score(division, v, number));
        let first_score = |v| control.check().map(|()| score(&divider.divide(v), v));
        let mut scores: Vec<Option<u64>> = (0..count).map(first_score).collect::<Result<_>>()?;
        let mut queue: BinaryHeap<_> = scores.iter().copied().zip(0..count).map(Reverse).collect();
        let mut staleness = vec![0.0; count];
        while let Some(Reverse((queued, v))) = queue.pop() {
            if scores[v] != queued {
                continue;
            }
            control.check()?;
            let division = divider.divide(v);
            if score(&division, v) > queued {
                scores[v] = score(&division, v);
                queue.push(Reverse((scores[v], v)));
                continue;
            }
            scores[v] = None;
            layout.loss += division.loss();
            divider.eliminate(v, &division);
            let mut neighbors: Vec<u32> =
                division.buckets.iter().flat_map(|bucket| &bucket.scope).copied().collect();
            neighbors.sort_unstable();
            neighbors.dedup();
            for u in neighbors.into_iter().map(|u| u as usize) {
                staleness[u] += 1.0;
                if staleness[u] >= STALE_SHARE * divider.holders[u].len() as f64 {
                    staleness[u] = 0.0;
                    scores[u] = score(&divider.divide(u), u);
                    queue.push(Reverse((scores[u], u)));
                }
            }
            layout.places[v] = layout.steps.len() as u32;
            let buckets = layout.buckets.len()..layout.buckets.len() + division.buckets.len();
            layout.buckets.extend(division.buckets);
            layout.steps.push(Step { variable: v, buckets, shifts: Vec::new() });
        }
        layout.spent = OPERATION_COST * divider.operations as f64;
        Ok(layout)
    }

    /// Whether no variable is divided, so that the bound is elimination's exact sum.
    pub fn is_whole(&self) -> bool {
        self.buckets.len() == self.steps.len()
    }
}

/// Joins each mini-bucket of a step to a few earlier ones, which hold all its variables that any earlier one does.
fn shifts(step: &Step, buckets: &[MiniBucket], sizes: &[u16]) -> Vec<Shift> {
    let mut shifts: Vec<Shift> = Vec::new();
    for later in step.buckets.clone() {
        let with = |earlier: usize| {
            let is_shared = |u: &&u32| buckets[earlier].scope.contains(u);
            let shared: Vec<u32> = buckets[later].scope.iter().filter(is_shared).copied().collect();
            let others: usize = shared.iter().map(|&u| usize::from(sizes[u as usize])).product();
            Shift { ends: [earlier, later], shared, cells: usize::from(sizes[step.variable]) * others }
        };
        let mut options: Vec<Shift> = (step.buckets.start..later).map(with).collect();
        let mut covered: Vec<u32> = Vec::new();
        loop {
            let fresh = |shift: &Shift| shift.shared.iter().filter(|u| !covered.contains(u)).count();
            options.retain(|shift| fresh(shift) > 0);
            let Some(best) = (0..options.len()).min_by_key(|&index| Reverse(fresh(&options[index]))) else {
                break;
            };
            covered.extend(&options[best].shared);
            shifts.push(options.remove(best));
        }
    }
    shifts
}
