//! A plan carried out on threads.

mod compare;
mod receipt;

use std::ops::Range;
use std::sync::Arc;

pub use compare::{Comparison, Timing, compare};
pub use receipt::Receipt;

use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::limits::check_memory;
use crate::method::{Options, Sampler, Tally};
use crate::model::{Block, Model, Rows};
use crate::plan::Plan;
use crate::random::Key;

/// A batch holds about this many cells, or as many as take [`BATCH_COST`], but whole blocks.
const BATCH_CELLS: f64 = 262_144.0;
pub(crate) const BATCH_COST: f64 = 2e6;
/// The cells of all batches that are being drawn or waiting for their turn.
pub(crate) const CELLS_IN_FLIGHT: u64 = 1 << 29;

/// The batches for which there must be memory, and the bytes of a cell as an index, as a value and as text.
const BATCHES_AT_ONCE: usize = 4;
const CELL_BYTES: usize = 6;

/// A plan and a seed, which together define every row. Any range of the rows can be drawn, any number of times.
pub struct Run {
    plan: Plan,
    seed: u64,
    key: Key,
    samplers: Vec<Arc<dyn Sampler>>,
}

impl Run {
    /// Builds the tables and kernels that the plan calls for.
    pub fn new(plan: Plan, seed: u64, control: &Control) -> Result<Self> {
        plan.check_reach()?;
        let samplers = plan.parts.iter().map(|part| (part.offer.build)(control)).collect::<Result<_>>()?;
        Ok(Self { key: Key::new(seed, plan.model.fingerprint()), plan, seed, samplers })
    }

    /// The plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Draws a range of the rows in batches, in memory that does not grow with the range.
    ///
    /// `map` turns each batch into what `sink` wants, on the thread that drew it. `sink` gets the results in order
    /// on the calling thread, which makes it the place to write and to show progress.
    pub fn stream<T: Send, E: From<Error>>(
        &self,
        range: Range<u64>,
        control: &Control,
        map: impl Fn(Rows) -> Result<T> + Sync,
        mut sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let (total, columns) = (self.plan.rows, self.plan.model.labels().len() as u64);
        require!(
            range.start <= range.end && range.end <= total,
            "rows {range:?} are not among the run's {total}"
        );
        let mut tally = Tally::default();
        if range.is_empty() {
            return Ok(tally);
        }
        let (block, row_cost) =
            (self.plan.block_rows(), self.plan.cost() / total as f64 + 0.2 * columns as f64);
        let batch =
            ((BATCH_CELLS / columns as f64).min(BATCH_COST / row_cost) as u64).max(1).next_multiple_of(block);
        let (first, last) = (range.start / block * block, range.end.next_multiple_of(block).min(total));
        let task = |index: u64, control: &Control| {
            let (start, mut tally) = (first + index * batch, Tally::default());
            let end = last.min(start + batch);
            let mut rows = self.draw(start..end, &mut tally, control)?;
            rows.keep(range.start.saturating_sub(start) as usize..(range.end.min(end) - start) as usize);
            Ok((map(rows)?, tally))
        };
        let in_flight = (CELLS_IN_FLIGHT / (batch.min(total) * columns)) as usize;
        let rows_at_once = (batch * in_flight.clamp(1, BATCHES_AT_ONCE) as u64).min(last - first);
        check_memory(CELL_BYTES * (rows_at_once * columns) as usize, || {
            format!("a block of {rows_at_once} rows of {columns} values")
        })?;
        let cost = row_cost * (last - first) as f64;
        control.in_order(0..(last - first).div_ceil(batch), cost, in_flight, task, |(result, more)| {
            tally += more;
            sink(result)
        })?;
        Ok(tally)
    }

    /// Draws a range of the rows into one table. `progress` is told the size of each batch as it arrives.
    pub fn collect(
        &self,
        range: Range<u64>,
        control: &Control,
        mut progress: impl FnMut(usize),
    ) -> Result<(Rows, Tally)> {
        let mut all = self.plan.model.blank_rows(0);
        all.reserve(range.end.saturating_sub(range.start))?;
        let tally = self.stream(range, control, Ok, |rows| {
            all.append(&rows);
            progress(rows.len());
            Ok::<(), Error>(())
        })?;
        Ok((all, tally))
    }

    /// Draws rows that start at a block's edge, and end at one or at the end of the run.
    fn draw(&self, range: Range<u64>, tally: &mut Tally, control: &Control) -> Result<Rows> {
        let Plan { model, fixed, parts, .. } = &self.plan;
        let mut rows = model.blank_rows((range.end - range.start) as usize);
        let mut clamped = Block::new(fixed.len(), rows.len());
        fixed.iter().enumerate().for_each(|(index, &(_, value))| clamped.column_mut(index).fill(value));
        model.decode(&clamped, |index| fixed[index].0 as usize, &mut rows, 0, control.simd);
        for ((part, sampler), index) in parts.iter().zip(&self.samplers).zip(0..) {
            let size = part.offer.block_rows as u64;
            let column = |v: usize| part.columns.as_ref().map_or(v, |columns| columns[v] as usize);
            for start in range.clone().step_by(size as usize) {
                control.check()?;
                let key = self.key.part(index).block(start / size);
                let block = sampler.draw(key, size.min(range.end - start) as usize, tally, control)?;
                model.decode(&block, column, &mut rows, (start - range.start) as usize, control.simd);
            }
        }
        Ok(rows)
    }
}

/// Rows and the record of how they were made.
#[derive(Clone, Debug)]
pub struct Draws {
    /// A row per sample and a column per variable.
    pub rows: Rows,
    /// The record.
    pub receipt: Receipt,
}

/// Draws exact, independent rows by the cheapest method, on all cores.
pub fn sample(model: &Model, rows: u64, seed: u64) -> Result<Draws> {
    sample_with(model, rows, seed, &Options::default(), &Control::default())
}

/// Like [`sample`], with a say in the plan and in how it is carried out.
pub fn sample_with(
    model: &Model,
    rows: u64,
    seed: u64,
    options: &Options,
    control: &Control,
) -> Result<Draws> {
    let run = Run::new(Plan::new(model, rows, options, control)?, seed, control)?;
    let (rows, tally) = run.collect(0..rows, control, |_| {})?;
    Ok(Draws { rows, receipt: run.receipt(tally) })
}
