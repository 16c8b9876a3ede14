//! Drawing the rows of a window on threads.

use std::ops::Range;

use super::{Source, Window};
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::method::Tally;
use crate::model::{Rows, Values};
use crate::random::Key;
use crate::run::{BATCH_COST, CELLS_IN_FLIGHT, Draws, Receipt, Run};
use crate::with_values;

/// A window and a seed, which together define every row. It is to a [`Window`] what a [`Run`] is to a plan.
pub struct WindowRun {
    window: Window,
    seed: u64,
    engine: Engine,
}

enum Engine {
    /// Each row is evaluated near the window, from its block of this key.
    Local(Key),
    Whole(Box<Run>),
}

impl WindowRun {
    /// Does the work that all rows share.
    pub fn new(window: Window, seed: u64, control: &Control) -> Result<Self> {
        let engine = match &*window.source {
            Source::Whole(plan) => Engine::Whole(Box::new(Run::new(plan.clone(), seed, control)?)),
            _ => Engine::Local(Key::new(seed, window.fingerprint())),
        };
        Ok(Self { window, seed, engine })
    }

    /// The window.
    pub fn window(&self) -> &Window {
        &self.window
    }

    /// Draws a range of the rows in batches, as [`Run::stream`] does, and returns the receipt.
    pub fn stream<T: Send, E: From<Error>>(
        &self,
        range: Range<u64>,
        control: &Control,
        map: impl Fn(Rows) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Receipt, E> {
        let (window, count) = (&self.window, self.window.rows);
        require!(
            range.start <= range.end && range.end <= count,
            "rows {range:?} are not among the run's {count}"
        );
        type Draw<'a> = &'a (dyn Fn(u64, &Control) -> Result<Vec<Option<bool>>> + Sync);
        let (draw, cost): (Draw, f64) = match (&self.engine, &*window.source) {
            (Engine::Whole(run), _) => {
                return Ok(run.receipt(run.stream(
                    range,
                    control,
                    |rows| map(window.select(&rows)?),
                    sink,
                )?));
            }
            (Engine::Local(key), Source::Infinite(infinite)) => {
                (&|row, control| infinite.draw(key.block(row), control), infinite.cost)
            }
            (Engine::Local(key), Source::Finite(finite, cost)) => {
                (&|row, control| finite.draw(key.block(row), control), *cost)
            }
            (Engine::Local(_), Source::Whole(_)) => unreachable!("whole rows have a run"),
        };
        let (batch, length) = (((BATCH_COST / cost) as u64).max(1), range.end - range.start);
        let task = |index: u64, control: &Control| {
            let (start, mut rows) = (range.start + index * batch, window.blank_rows());
            for row in start..range.end.min(start + batch) {
                rows.append(&window.decode(&draw(row, control)?)?);
            }
            map(rows)
        };
        let in_flight = (CELLS_IN_FLIGHT / (batch * window.width() as u64)) as usize;
        control.in_order(0..length.div_ceil(batch), cost * length as f64, in_flight, task, sink)?;
        let Tally { corrections, handoffs } = Tally::default();
        Ok(Receipt {
            version: crate::VERSION,
            seed: self.seed,
            count,
            exact: true,
            corrections,
            handoffs,
            parts: window.parts(),
        })
    }
}

impl Window {
    /// Draws all rows into one table.
    pub fn sample(&self, seed: u64, control: &Control) -> Result<Draws> {
        let mut rows = self.blank_rows();
        rows.reserve(self.rows)?;
        let receipt =
            WindowRun::new(self.clone(), seed, control)?.stream(0..self.rows, control, Ok, |batch| {
                rows.append(&batch);
                Ok::<(), Error>(())
            })?;
        Ok(Draws { rows, receipt })
    }

    /// A table without rows that has the width and the type of the window's.
    pub fn blank_rows(&self) -> Rows {
        let model = if self.columns.is_empty() { &self.model } else { self.layout() };
        Rows::new(self.width(), model.blank_rows(0).into_values()).expect("a window has a column")
    }

    /// A hash of the law that is sampled. The place and size of a lattice's window are no part of it.
    fn fingerprint(&self) -> u64 {
        let kind = match &*self.source {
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
