//! Drawing the rows of a window on threads.

use std::ops::Range;

use super::{Source, Window};
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::model::{Rows, Values};
use crate::random::Key;
use crate::run::{Draws, Receipt, Run};
use crate::sampler::Tally;
use crate::with_values;

/// A batch takes about this many nanoseconds, or one row.
const BATCH_COST: f64 = 2e6;
/// The cells of all batches that are being drawn or waiting for their turn.
const CELLS_IN_FLIGHT: u64 = 1 << 28;

impl Window {
    /// Draws all rows into one table.
    pub fn sample(&self, seed: u64, control: &Control) -> Result<Draws> {
        let mut rows = self.blank_rows();
        rows.reserve(self.rows)?;
        let receipt = self.stream(seed, 0..self.rows, control, Ok, |batch| {
            rows.append(&batch);
            Ok::<(), Error>(())
        })?;
        Ok(Draws { rows, receipt })
    }

    /// Draws a range of the rows in batches, as [`Run::stream`] does, and returns the receipt.
    pub fn stream<T: Send, E: From<Error>>(
        &self,
        seed: u64,
        range: Range<u64>,
        control: &Control,
        map: impl Fn(Rows) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Receipt, E> {
        let count = self.rows;
        require!(
            range.start <= range.end && range.end <= count,
            "rows {range:?} are not among the run's {count}"
        );
        let key = Key::new(seed, self.fingerprint());
        type Draw<'a> = &'a (dyn Fn(Key, &Control) -> Result<Vec<Option<bool>>> + Sync);
        let (draw, cost): (Draw, f64) = match &self.source {
            Source::Infinite(infinite) => (&|key, control| infinite.draw(key, control), infinite.cost),
            Source::Finite(finite, cost) => (&|key, control| finite.draw(key, control), *cost),
            Source::Whole(plan) => {
                let run = Run::new(plan.clone(), seed, control)?;
                return Ok(run.receipt(run.stream(range, control, |rows| map(self.select(&rows)?), sink)?));
            }
        };
        let (batch, length) = (((BATCH_COST / cost) as u64).max(1), range.end - range.start);
        let task = |index: u64, control: &Control| {
            let (start, mut rows) = (range.start + index * batch, self.blank_rows());
            for row in start..range.end.min(start + batch) {
                rows.append(&self.decode(&draw(key.block(row), control)?)?);
            }
            map(rows)
        };
        let in_flight = (CELLS_IN_FLIGHT / (batch * self.width() as u64)) as usize;
        control.in_order(0..length.div_ceil(batch), cost * length as f64, in_flight, task, sink)?;
        let Tally { corrections, handoffs } = Tally::default();
        Ok(Receipt {
            version: crate::VERSION,
            seed,
            count,
            exact: true,
            corrections,
            handoffs,
            parts: self.parts(),
        })
    }

    /// A table without rows that has the width and the type of the window's.
    pub fn blank_rows(&self) -> Rows {
        let model = if self.columns.is_empty() { &self.model } else { self.layout() };
        Rows::new(self.width(), model.blank_rows(0).into_values()).expect("a window has a column")
    }

    /// A hash of the law that is sampled. The place and size of a lattice's window are no part of it.
    fn fingerprint(&self) -> u64 {
        let kind = match &self.source {
            Source::Infinite(infinite) => infinite.noise.lattice.to_string(),
            _ => format!("{:?}", self.columns),
        };
        xxhash_rust::xxh3::xxh3_64_with_seed(kind.as_bytes(), self.model.fingerprint())
    }

    /// One row in the user's values.
    #[allow(clippy::unnecessary_cast)]
    fn decode(&self, row: &[Option<bool>]) -> Result<Rows> {
        let mut values: Values = self.blank_rows().into_values();
        // All sites of a lattice have the same values.
        let alike = if self.columns.is_empty() { row.len() } else { 1 };
        for (column, indices) in row.chunks(alike).enumerate() {
            let own = self.values(column);
            with_values!(&mut values, cells => extend(cells, [own[0] as _, own[1] as _], indices));
        }
        Rows::new(row.len(), values)
    }

    /// The window's columns of whole rows.
    #[allow(clippy::unnecessary_cast)]
    fn select(&self, rows: &Rows) -> Result<Rows> {
        let picked =
            (0..rows.len()).flat_map(|row| self.columns.iter().map(move |&column| rows.get(row, column)));
        let mut values = self.blank_rows().into_values();
        with_values!(&mut values, cells => picked.for_each(|value| cells.push(value as _)));
        Rows::new(self.columns.len(), values)
    }
}

fn extend<T: Copy>(cells: &mut Vec<T>, pair: [T; 2], indices: &[Option<bool>]) {
    cells.extend(indices.iter().map(|&index| pair[usize::from(index == Some(true))]));
}
