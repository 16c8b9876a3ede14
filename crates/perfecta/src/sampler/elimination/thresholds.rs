//! The conditional law of each variable given its scope, as 32-bit thresholds with an error bound.

use super::number::Float;
use super::pass::{Pass, Tile, reserve};
use super::schedule::Schedule;
use super::wide::Wide;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::real::Interval;

/// The threshold of a probability of 1.
const CERTAIN: f64 = u32::MAX as f64;

/// So many thresholds stay in a core's own cache from one block to the next.
const CACHED: usize = 1 << 18;

/// For each step, each value but the last and each entry of the message, the chance of that value or an earlier one.
pub(super) struct Thresholds {
    cells: Vec<u32>,
    steps: Vec<Step>,
}

/// The thresholds of one step.
#[derive(Clone, Copy)]
pub(super) struct Step {
    start: usize,
    /// The distance between the thresholds of consecutive values.
    pub entries: usize,
    /// A bound on the error of each chance, the rounding to 32 bits included.
    pub error: f64,
}

impl Thresholds {
    /// Computes `count` thresholds, in [`Wide`] numbers if asked to or if `f64` lacks the range.
    pub fn new(schedule: Schedule, count: usize, wide: bool, control: &Control) -> Result<Self> {
        let mut thresholds = Self { cells: Vec::new(), steps: Vec::with_capacity(schedule.tree.len()) };
        reserve(&mut thresholds.cells, count)?;
        if wide || !thresholds.fill::<f64>(schedule, control)? {
            thresholds.fill::<Wide>(schedule, control)?;
        }
        Ok(thresholds)
    }

    fn fill<N: Float>(&mut self, schedule: Schedule, control: &Control) -> Result<bool> {
        self.cells.clear();
        self.steps.clear();
        let mut pass = Pass::<N>::new(schedule, 0);
        let in_range = pass.run(
            0..schedule.tree.len(),
            control,
            #[inline(always)]
            |tile| self.record(tile),
        )?;
        if in_range && pass.roots.iter().any(|root| root.wide() == Wide::ZERO) {
            return Err(infeasible());
        }
        Ok(in_range)
    }

    #[inline(always)]
    fn record<N: Float>(&mut self, Tile { step, first, entries, partial, totals, roundings }: Tile<N>) {
        // Adding 2^52 rounds to a whole number and leaves it in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let values = partial.len() / totals.len();
        if first == 0 {
            let error = N::error(2.0 * roundings) + f64::error(8.0) + 0.5 / CERTAIN;
            self.steps.push(Step { start: self.cells.len(), entries, error });
            self.cells.resize(self.cells.len() + values * entries, 0);
        }
        for value in 0..values {
            let cells = &mut self.cells[self.steps[step].start + value * entries + first..][..totals.len()];
            let sums = &partial[value * totals.len()..][..totals.len()];
            for entry in 0..totals.len() {
                cells[entry] = (sums[entry].share(totals[entry]) * CERTAIN + ROUNDER).to_bits() as u32;
            }
        }
    }

    /// Brings a step's thresholds into the cache if this many rows will read most of them. In order is faster.
    #[inline(always)]
    pub fn fetch(&self, step: usize, rows: usize) {
        let end = self.steps.get(step + 1).map_or(self.cells.len(), |next| next.start);
        let cells = &self.cells[self.steps[step].start..end];
        if self.cells.len() > CACHED && cells.len() <= 16 * rows {
            std::hint::black_box(cells.iter().step_by(16).fold(0, |all, cell| all | cell));
        }
    }

    /// A step's description, and the table that starts with its thresholds.
    #[inline(always)]
    pub fn at(&self, step: usize) -> (Step, &[u32]) {
        (self.steps[step], &self.cells[self.steps[step].start..])
    }
}

/// Encloses the chance that a threshold stands for.
pub(super) fn chance(threshold: u32, error: f64) -> Interval {
    let middle = f64::from(threshold) / CERTAIN;
    Interval { low: (middle - error).max(0.0), high: middle + error }
}

/// The error for a partition function of zero.
pub(super) fn infeasible() -> Error {
    Error::Infeasible("elimination shows that the constraints contradict each other".into())
}
