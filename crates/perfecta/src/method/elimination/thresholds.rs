//! The conditional law of each variable given its scope, as 32-bit thresholds with an error bound.

use std::ops::Range;

use super::pass::{Pass, Tile, reserve};
use super::schedule::Schedule;
use crate::control::{Control, share};
use crate::error::{Error, Result};
use crate::inference::number::Float;
use crate::inference::wide::Wide;
use crate::real::Interval;

/// The threshold of a probability of 1.
const CERTAIN: f64 = u32::MAX as f64;

/// So many thresholds stay in a core's own cache from one block to the next.
const CACHED: usize = 1 << 18;

/// About the cost of a threshold, most of which is that of touching fresh memory.
const THRESHOLD_COST: f64 = 2.0;

/// For each step, each value but the last and each entry of the message, the chance of that value or an earlier one.
pub(super) struct Thresholds {
    /// The thresholds of consecutive steps, in as many stretches as threads have made them.
    stretches: Vec<Vec<u32>>,
    steps: Vec<Step>,
    is_cached: bool,
}

/// The thresholds of one step.
#[derive(Clone, Copy)]
pub(super) struct Step {
    stretch: usize,
    start: usize,
    end: usize,
    /// The distance between the thresholds of consecutive values.
    pub entries: usize,
    /// A bound on the error of each chance, the rounding to 32 bits included.
    pub error: f64,
}

impl Thresholds {
    /// Computes `count` thresholds, in [`Wide`] numbers if asked to or if `f64` lacks the range.
    pub fn new(schedule: Schedule, count: usize, wide: bool, control: &Control) -> Result<Self> {
        control.alone(THRESHOLD_COST * count as f64, |control| {
            let narrow = if wide { None } else { Self::fill::<f64>(schedule, count, control)? };
            match narrow {
                Some(thresholds) => Ok(thresholds),
                None => {
                    Ok(Self::fill::<Wide>(schedule, count, control)?.expect("wide numbers have the range"))
                }
            }
        })
    }

    /// Summing is far quicker than recording. So one pass runs ahead without, and leaves a copy of itself at the start
    /// of each thread's stretch. Where the stretches begin changes no number.
    fn fill<N: Float + Send>(schedule: Schedule, count: usize, control: &Control) -> Result<Option<Self>> {
        let (mut starts, mut pass) = (Vec::new(), Pass::<N>::new(schedule, 0));
        let mut stretches = stretches(schedule, count);
        let last = stretches.pop().expect("there is a stretch");
        for (steps, count) in stretches {
            starts.push((pass.fork(), (steps.clone(), count)));
            if !pass.run(steps, control, |_| {})? {
                return Ok(None);
            }
        }
        starts.push((pass, last));
        let records = share::each(starts.into_iter().enumerate(), |(stretch, (mut pass, (steps, count)))| {
            let mut record = Record { stretch, cells: Vec::new(), steps: Vec::with_capacity(steps.len()) };
            reserve(&mut record.cells, count)?;
            let in_range = pass.run(
                steps,
                control,
                #[inline(always)]
                |tile| record.add(tile),
            )?;
            Ok(in_range.then(|| (record, pass.roots.iter().any(|root| root.wide() == Wide::ZERO))))
        });
        let Some(records) = records.into_iter().collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let mut all = Self { stretches: Vec::new(), steps: Vec::new(), is_cached: count <= CACHED };
        for (Record { cells, steps, .. }, is_infeasible) in records {
            if is_infeasible {
                return Err(infeasible());
            }
            all.stretches.push(cells);
            all.steps.extend(steps);
        }
        Ok(Some(all))
    }

    /// Brings a step's thresholds into the cache if this many rows will read most of them. In order is faster.
    #[inline(always)]
    pub fn fetch(&self, step: usize, rows: usize) {
        let cells = self.at(step).1;
        if !self.is_cached && cells.len() <= 16 * rows {
            std::hint::black_box(cells.iter().step_by(16).fold(0, |all, cell| all | cell));
        }
    }

    /// A step's description and its thresholds.
    #[inline(always)]
    pub fn at(&self, step: usize) -> (Step, &[u32]) {
        let own = self.steps[step];
        (own, &self.stretches[own.stretch][own.start..own.end])
    }
}

/// Divides the steps evenly among the threads at hand, and counts the thresholds of each stretch.
fn stretches(schedule: Schedule, count: usize) -> Vec<(Range<usize>, usize)> {
    let (steps, threads) = (schedule.tree.len(), share::threads());
    let (mut stretches, mut first, mut held, mut left) = (Vec::new(), 0, 0, count);
    let mut pending = 0;
    for step in 0..if threads > 1 { steps - 1 } else { 0 } {
        held += (schedule.size(step) - 1) * schedule.entries(step);
        pending += schedule.entries(step);
        pending -= schedule.tree.children(step).map(|child| schedule.entries(child)).sum::<usize>();
        // A copy of a pass holds its pending messages, which must be small beside the stretch.
        if held >= count.div_ceil(threads) && held >= 16 * pending {
            stretches.push((first..step + 1, held));
            (first, left, held) = (step + 1, left - held, 0);
        }
    }
    stretches.push((first..steps, left));
    stretches
}

/// The thresholds of one stretch.
struct Record {
    stretch: usize,
    cells: Vec<u32>,
    steps: Vec<Step>,
}

impl Record {
    #[inline(always)]
    fn add<N: Float>(&mut self, Tile { first, entries, partial, totals, roundings, .. }: Tile<N>) {
        // Adding 2^52 rounds to a whole number and leaves it in the low bits.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let values = partial.len() / totals.len();
        if first == 0 {
            let error = N::error(2.0 * roundings) + f64::error(8.0) + 0.5 / CERTAIN;
            let (start, end) = (self.cells.len(), self.cells.len() + values * entries);
            self.steps.push(Step { stretch: self.stretch, start, end, entries, error });
            self.cells.resize(end, 0);
        }
        let start = self.cells.len() - values * entries;
        for value in 0..values {
            let cells = &mut self.cells[start + value * entries + first..][..totals.len()];
            let sums = &partial[value * totals.len()..][..totals.len()];
            for entry in 0..totals.len() {
                cells[entry] = (sums[entry].share(totals[entry]) * CERTAIN + ROUNDER).to_bits() as u32;
            }
        }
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
