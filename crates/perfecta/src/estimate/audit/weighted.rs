//! Turning rows with importance weights into plain rows, by von Neumann's rejection.
//!
//! A row is kept with chance weight / largest weight. The largest is not known before the last row, so each row
//! gets the *priority* weight / U, and stays for as long as that is at least the largest weight so far.

use crate::error::{Result, check_weight, require};
use crate::limits::reserve_rows;
use crate::model::{Rows, Values};
use crate::random::Bits;

pub(super) struct Rejection {
    bits: Bits,
    width: usize,
    largest: f64,
    priorities: Vec<f64>,
    cells: Vec<i32>,
    /// The rows that the last pruning left.
    pruned_to: usize,
}

impl Rejection {
    pub fn new(width: usize, bits: Bits) -> Self {
        Self { bits, width, largest: 0.0, priorities: Vec::new(), cells: Vec::new(), pruned_to: 0 }
    }

    pub fn add(&mut self, row: impl Iterator<Item = i32>, weight: f64) -> Result<()> {
        check_weight("a weight", weight)?;
        self.largest = self.largest.max(weight);
        let priority = weight / self.bits.unit();
        if weight == 0.0 || priority < self.largest {
            return Ok(());
        }
        if self.cells.len() + self.width > self.cells.capacity() {
            reserve_rows(&mut self.cells, self.priorities.len() as u64 + 1, self.width)?;
        }
        self.priorities.push(priority);
        self.cells.extend(row);
        if self.priorities.len() > 2 * self.pruned_to {
            self.prune();
        }
        Ok(())
    }

    fn prune(&mut self) {
        let mut kept = 0;
        for row in 0..self.priorities.len() {
            if self.priorities[row] >= self.largest {
                self.priorities[kept] = self.priorities[row];
                self.cells.copy_within(row * self.width..(row + 1) * self.width, kept * self.width);
                kept += 1;
            }
        }
        self.priorities.truncate(kept);
        self.cells.truncate(kept * self.width);
        self.pruned_to = kept;
    }

    /// The rows that are kept, in their order.
    pub fn finish(mut self) -> Result<Rows> {
        require!(self.largest > 0.0, "every row has the weight 0");
        self.prune();
        Rows::new(self.width, Values::I32(self.cells))
    }
}
