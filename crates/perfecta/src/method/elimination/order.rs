//! What the heuristics for orders of elimination take and give.

use crate::control::Control;
use crate::error::Result;

/// An order of elimination, or the start of one.
#[derive(Default)]
pub(super) struct Order {
    pub vertices: Vec<u32>,
    /// The most variables in the scope of a step.
    pub width: usize,
    /// The entries of all buckets, which the time and the memory roughly follow.
    pub cells: f64,
}

impl Order {
    /// Adds a step with a scope of `width` variables and a bucket of `cells` entries.
    #[inline]
    pub fn push(&mut self, v: usize, width: usize, cells: f64, control: &Control) -> Result<()> {
        self.vertices.push(v as u32);
        (self.width, self.cells) = (self.width.max(width), self.cells + cells);
        if self.vertices.len().is_multiple_of(1024) { control.check() } else { Ok(()) }
    }
}

/// When a heuristic gives up.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// The largest width that is of use.
    pub width: usize,
    /// The entries of all buckets that an order must stay below.
    pub cells: f64,
}

/// One run of a heuristic.
pub(super) struct Trial {
    /// The order, unless it went past the limit.
    pub order: Option<Order>,
    /// The cost of the run, from its operation counts.
    pub spent: f64,
}
