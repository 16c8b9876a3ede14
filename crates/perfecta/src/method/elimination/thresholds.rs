//! The law of each variable given its scope, as the 32-bit thresholds between its [`Cells`].

use std::ops::Range;

use super::cells::{Cells, UNITS};
use crate::control::{Control, share};
use crate::error::Result;
use crate::inference::number::Float;
use crate::inference::tables::leaf::Leaf;
use crate::inference::tables::pass::{Pass, Tile, infeasible, reserve};
use crate::inference::tables::schedule::Schedule;
use crate::inference::tables::slices::{self, Slice};
use crate::inference::wide::Wide;

/// The share of all units that coarse comparisons spread as padding over the steps of a row.
const COARSE_PADDING: f64 = 0.125;

/// So many thresholds stay in a core's own cache from one block to the next.
const CACHED: usize = 1 << 18;

/// About the cost of a threshold, most of which is that of touching fresh memory.
const THRESHOLD_COST: f64 = 2.0;

pub(super) struct Thresholds {
    /// The thresholds of consecutive steps, in as many stretches as threads have made them.
    stretches: Vec<Vec<u32>>,
    steps: Vec<Step>,
    /// For the steps below sliced ones, which have no thresholds in store, those that are leaves.
    leaves: Vec<Option<Leaf>>,
    is_cached: bool,
    /// Numbers whose product is the partition function as the pass found it, without the system's constants.
    pub partition: Vec<Wide>,
}

/// Where a step has a threshold for each value but the last and each entry of its message.
#[derive(Clone, Copy, Default)]
struct Step {
    stretch: usize,
    start: usize,
    end: usize,
    cells: Cells,
}

/// The workspace of [`Thresholds::of_row`].
#[derive(Default)]
pub(super) struct RowWork {
    sums: Vec<f64>,
    thresholds: Vec<u32>,
}

/// The cells for running sums that have been through so many roundings, and their quotient through a few more.
fn cells<N: Float>(values: usize, roundings: f64, least_padding: u32) -> Cells {
    Cells::new(values, N::error(2.0 * roundings) + f64::error(8.0), least_padding)
}

impl Thresholds {
    /// Computes `count` thresholds, in [`Wide`] numbers if `f64` lacks the range. Slices add to the cost.
    pub fn new(schedule: Schedule, count: usize, slices_cost: f64, control: &Control) -> Result<Self> {
        let values = || schedule.sizes.iter().map(|&size| f64::from(size)).sum::<f64>();
        let least_padding = if control.coarse { (COARSE_PADDING * UNITS / values()) as u32 } else { 0 };
        let mut all =
            control.alone(THRESHOLD_COST * count as f64 + slices_cost, |control| {
                match Self::fill::<f64>(schedule, count, least_padding, control)? {
                    Some(thresholds) => Ok(thresholds),
                    None => Ok(Self::fill::<Wide>(schedule, count, least_padding, control)?
                        .expect("wide numbers have the range")),
                }
            })?;
        for slicing in schedule.slicings {
            all.leaves.resize_with(slicing.root, || None);
            for step in schedule.tree.subtree(slicing.root).start..slicing.root {
                all.leaves[step] = Leaf::new(schedule, step);
                all.steps[step].cells = match &all.leaves[step] {
                    Some(leaf) => Cells::new(schedule.size(step), leaf.error, least_padding),
                    None => {
                        cells::<f64>(schedule.size(step), slices::roundings(schedule, step), least_padding)
                    }
                };
            }
        }
        Ok(all)
    }

    /// Summing is far quicker than recording. So one pass runs ahead without, and leaves a copy of itself at the start
    /// of each thread's stretch. Where the stretches begin changes no number.
    fn fill<N: Float>(
        schedule: Schedule,
        count: usize,
        least_padding: u32,
        control: &Control,
    ) -> Result<Option<Self>> {
        let mut starts = Vec::new();
        let mut pass = Pass::<N>::new(schedule, 0);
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
            let blank = vec![Step::default(); steps.len()];
            let mut record = Record {
                stretch,
                first_step: steps.start,
                least_padding,
                thresholds: Vec::new(),
                steps: blank,
            };
            reserve(&mut record.thresholds, count)?;
            let is_in_range = pass.run(
                steps,
                control,
                #[inline(always)]
                |tile| record.add(tile),
            )?;
            let roots = pass.roots.iter().map(|root| root.wide());
            Ok(is_in_range.then(|| (record, roots.chain([Wide::ONE.scaled(pass.twos)]).collect::<Vec<_>>())))
        });
        let Some(records) = records.into_iter().collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let is_cached = count <= CACHED;
        let mut all = Self {
            stretches: Vec::new(),
            steps: Vec::new(),
            leaves: Vec::new(),
            is_cached,
            partition: Vec::new(),
        };
        for (record, partition) in records {
            all.stretches.push(record.thresholds);
            all.steps.extend(record.steps);
            // The last pass has been through all steps.
            all.partition = partition;
        }
        if all.partition.contains(&Wide::ZERO) { Err(infeasible()) } else { Ok(Some(all)) }
    }

    /// Brings a step's thresholds into the cache if this many rows will read most of them. In order is faster.
    #[inline(always)]
    pub fn fetch(&self, step: usize, rows: usize) {
        let stored = self.stored(step);
        if !self.is_cached && stored.len() <= 16 * rows {
            std::hint::black_box(stored.iter().step_by(16).fold(0, |all, threshold| all | threshold));
        }
    }

    #[inline(always)]
    pub fn cells(&self, step: usize) -> Cells {
        self.steps[step].cells
    }

    /// The thresholds of a step, value by value. There are none below a sliced step.
    #[inline(always)]
    pub fn stored(&self, step: usize) -> &[u32] {
        let Step { stretch, start, end, .. } = self.steps[step];
        &self.stretches[stretch][start..end]
    }

    /// The thresholds of a step in one row, given the rank of each variable of its scope.
    pub fn of_row<'a>(
        &self,
        schedule: Schedule,
        step: usize,
        rank: impl Fn(usize) -> u16,
        RowWork { sums, thresholds }: &'a mut RowWork,
        control: &Control,
    ) -> Result<&'a [u32]> {
        fn set<N: Float>(thresholds: &mut Vec<u32>, cells: Cells, sums: &[N]) {
            let (&total, partial) = sums.split_last().expect("a variable has values");
            thresholds.extend(
                partial.iter().enumerate().map(|(value, sum)| cells.threshold(value, sum.share(total))),
            );
        }
        let scope = schedule
            .tree
            .scope(step)
            .iter()
            .map(|&later| (later, rank(schedule.tree.variable(later as usize))));
        let stored = self.stored(step);
        thresholds.clear();
        if !stored.is_empty() {
            let entry = scope
                .fold(0, |entry, (later, rank)| entry * schedule.size(later as usize) + usize::from(rank));
            thresholds.extend(stored[entry..].iter().step_by(schedule.entries(step)));
        } else if let Some(leaf) = &self.leaves[step] {
            leaf.sums(&rank, sums);
            set(thresholds, self.cells(step), sums);
        } else {
            let given: Vec<_> = scope.collect();
            match Slice::<f64>::of(schedule, step, &given, control)? {
                Some(slice) => set(thresholds, self.cells(step), &slice.sums),
                None => {
                    let slice = Slice::<Wide>::of(schedule, step, &given, control)?;
                    set(thresholds, self.cells(step), &slice.expect("wide numbers have the range").sums);
                }
            }
        }
        Ok(thresholds)
    }
}

/// Divides the steps evenly among the threads at hand, and counts the thresholds of each stretch.
fn stretches(schedule: Schedule, count: usize) -> Vec<(Range<usize>, usize)> {
    let steps = schedule.tree.len();
    // Slices have the threads to themselves.
    let threads = if schedule.slicings.is_empty() { share::threads() } else { 1 };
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
    first_step: usize,
    least_padding: u32,
    thresholds: Vec<u32>,
    steps: Vec<Step>,
}

impl Record {
    #[inline(always)]
    fn add<N: Float>(&mut self, Tile { step, first, entries, partial, totals, roundings }: Tile<N>) {
        let values = partial.len() / totals.len();
        let step = &mut self.steps[step - self.first_step];
        if first == 0 {
            let start = self.thresholds.len();
            let cells = cells::<N>(values + 1, roundings, self.least_padding);
            *step = Step { stretch: self.stretch, start, end: start + values * entries, cells };
            self.thresholds.resize(step.end, 0);
        }
        let cells = step.cells;
        for value in 0..values {
            let thresholds = &mut self.thresholds[step.start + value * entries + first..][..totals.len()];
            let sums = &partial[value * totals.len()..][..totals.len()];
            for entry in 0..totals.len() {
                thresholds[entry] = cells.threshold(value, sums[entry].share(totals[entry]));
            }
        }
    }
}
