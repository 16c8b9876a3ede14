//! A plan carried out on threads.

use std::ops::Range;
use std::sync::Arc;

use super::plan::Extent;
use super::{Draws, PartReceipt, Plan, Receipt, Shard};
use crate::choice::Costed;

use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::limits::check_memory;
use crate::method::{Sampler, Tally};
use crate::model::{Block, Columns, Observable, Rows};
use crate::plan::{Part, Partition};
use crate::random::Key;

/// A batch holds about this many cells, or as many as take [`BATCH_COST`], but whole blocks.
const BATCH_CELLS: f64 = 262_144.0;
const BATCH_COST: f64 = 2e6;
/// The cost of turning an index into the user's value.
const DECODING_COST: f64 = 0.2;
/// The cells of all batches that are being drawn or waiting for their turn.
const CELLS_IN_FLIGHT: u64 = 1 << 29;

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
        let build = |part: &Part| (part.offer.build)(control);
        let samplers = plan.partition.parts.iter().map(build).collect::<Result<_>>()?;
        let fingerprint = match plan.extent {
            Extent::Whole => plan.model().fingerprint(),
            Extent::Piece(fingerprint) => fingerprint,
        };
        let key = Key::new(seed, fingerprint);
        let key = plan.request.item.map_or(key, |index| key.item(index));
        Ok(Self { key, plan, seed, samplers })
    }

    /// The plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The receipt for rows whose drawing gave this tally.
    pub fn receipt(&self, tally: Tally) -> Receipt {
        let parts = self.plan.partition.parts.iter().map(PartReceipt::of).collect();
        let receipt = Receipt::new(self.seed, self.plan.rows(), tally, parts);
        Receipt { exact: self.plan.is_exact(), item: self.plan.request.item, ..receipt }
    }

    /// Like [`Run::receipt`], for the rows of a [shard](Plan::shard).
    pub fn shard_receipt(&self, tally: Tally, index: u64, count: u64) -> Result<Receipt> {
        let Range { start, end } = self.plan.shard(index, count)?;
        Ok(Receipt { shard: Some(Shard { index, of: count, start, end }), ..self.receipt(tally) })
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
        let total = self.plan.rows();
        let columns = self.drawn_columns().labels().len() as u64;
        require!(
            range.start <= range.end && range.end <= total,
            "rows {range:?} are not among the run's {total}"
        );
        let mut tally = Tally::default();
        if range.is_empty() {
            return Ok(tally);
        }
        let mut control = control.clone();
        if self.plan.request.mcmc.as_ref().is_some_and(|mcmc| mcmc.thin.is_some()) {
            require!(
                range.start == 0,
                "the rows of a trajectory follow from each other, so a range starts at 0"
            );
            control = control.with_threads(1);
        }
        let block = self.plan.block_rows();
        let row_cost = self.plan.partition.cost() / total as f64 + DECODING_COST * columns as f64;
        let batch =
            ((BATCH_CELLS / columns as f64).min(BATCH_COST / row_cost) as u64).max(1).next_multiple_of(block);
        let first = range.start / block * block;
        let last = range.end.next_multiple_of(block).min(total);
        let task = |index: u64, control: &Control| {
            let mut tally = Tally::default();
            let start = first + index * batch;
            let end = last.min(start + batch);
            let mut rows = self.draw(start..end, &mut tally, control)?;
            rows.keep(range.start.saturating_sub(start) as usize..(range.end.min(end) - start) as usize);
            if let (Extent::Whole, Some(only)) = (&self.plan.extent, &self.plan.request.only) {
                rows = self.plan.columns().pick(&rows, only);
            }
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
        let mut all = self.plan.columns().blank_rows(0);
        all.reserve(range.end.saturating_sub(range.start))?;
        let tally = self.stream(range, control, Ok, |rows| {
            all.append(&rows);
            progress(rows.len());
            Ok::<(), Error>(())
        })?;
        Ok((all, tally))
    }

    /// Draws all rows into one table, with their receipt.
    pub fn draws(&self, control: &Control) -> Result<Draws> {
        let (rows, tally) = self.collect(0..self.plan.rows(), control, |_| {})?;
        Ok(Draws { rows, receipt: self.receipt(tally) })
    }

    /// Like [`Run::collect`], for the observables of the rows in place of their states, row by row.
    pub fn observe(
        &self,
        range: Range<u64>,
        observables: &[Observable],
        control: &Control,
        mut progress: impl FnMut(usize),
    ) -> Result<(Vec<f64>, Tally)> {
        let observer = self.plan.request.observer(observables, control)?;
        let mut table = Vec::new();
        crate::limits::reserve_rows(&mut table, range.end.saturating_sub(range.start), observables.len())?;
        let observe = |rows: Rows| Ok((rows.len(), observer.observe(&rows)?));
        let tally = self.stream(range, control, observe, |(count, numbers)| {
            table.extend(numbers);
            progress(count);
            Ok::<(), Error>(())
        })?;
        Ok((table, tally))
    }

    /// The columns that the samplers fill.
    fn drawn_columns(&self) -> &Columns {
        match self.plan.extent {
            Extent::Whole => self.plan.model().columns(),
            Extent::Piece(_) => self.plan.columns(),
        }
    }

    /// Draws rows that start at a block's edge, and end at one or at the end of the run.
    fn draw(&self, range: Range<u64>, tally: &mut Tally, control: &Control) -> Result<Rows> {
        let Partition { fixed, parts, .. } = &self.plan.partition;
        let columns = self.drawn_columns();
        let mut rows = columns.blank_rows((range.end - range.start) as usize);
        let mut clamped = Block::new(fixed.len(), rows.len());
        fixed.iter().enumerate().for_each(|(index, &(_, value))| clamped.column_mut(index).fill(value));
        columns.decode(&clamped, |index| fixed[index].0 as usize, &mut rows, 0, control.simd);
        for ((part, sampler), index) in parts.iter().zip(&self.samplers).zip(0..) {
            let size = part.offer.block_rows as u64;
            let column = |v: usize| part.columns.as_ref().map_or(v, |columns| columns[v] as usize);
            for start in range.clone().step_by(size as usize) {
                control.check()?;
                let key = self.key.part(index).block(start / size);
                let block = sampler.draw(key, size.min(range.end - start) as usize, tally, control)?;
                columns.decode(&block, column, &mut rows, (start - range.start) as usize, control.simd);
            }
        }
        Ok(rows)
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Run").field("plan", &self.plan).field("seed", &self.seed).finish_non_exhaustive()
    }
}
