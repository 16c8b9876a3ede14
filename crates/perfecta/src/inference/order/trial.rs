//! What the heuristics for orders of elimination take and give.

use crate::control::Control;
use crate::error::Result;

/// Tables are counted as no larger than this, so that every score is finite.
const MOST_ENTRIES: f64 = 1e190;

/// An order of elimination, or the start of one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order {
    pub vertices: Vec<u32>,
    /// The most variables in the scope of a step.
    pub width: usize,
    /// The entries of all buckets, which the time roughly follows.
    pub cells: f64,
    /// The entries of the largest bucket.
    pub largest_bucket: f64,
}

impl Order {
    /// What the search makes small. The largest bucket counts twice, since it also sets the working memory: a bucket
    /// twice as large must save 30% of the cells.
    #[inline]
    pub fn score(&self) -> f64 {
        self.cells * self.largest_bucket.sqrt()
    }

    /// Adds a step with a scope of `width` variables and a bucket of `cells` entries.
    #[inline]
    pub(super) fn push(&mut self, v: usize, width: usize, cells: f64, control: &Control) -> Result<()> {
        self.vertices.push(v as u32);
        self.width = self.width.max(width);
        self.cells += capped(cells);
        self.largest_bucket = self.largest_bucket.max(capped(cells));
        if self.vertices.len().is_multiple_of(1024) { control.check() } else { Ok(()) }
    }
}

/// When a heuristic gives up.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// The largest width that is of use.
    pub width: usize,
    /// What an order's score must stay below.
    pub score: f64,
    /// The cost past which min-fill gives up. On a wide graph that grows as the cube of the width.
    pub cost: f64,
}

impl Limit {
    /// The limit for an order that is to beat `best`.
    pub fn new(width: usize, best: Option<&Order>) -> Self {
        Self { width, score: best.map_or(f64::INFINITY, Order::score), cost: f64::INFINITY }
    }
}

/// One run of a heuristic.
pub(super) struct Trial {
    /// The order, unless it went past the limit.
    pub order: Option<Order>,
    /// The cost of the run, from its operation counts.
    pub spent: f64,
}

#[inline]
pub(super) fn capped(entries: f64) -> f64 {
    entries.min(MOST_ENTRIES)
}

/// Bits that look random and are the same on every machine. They steer searches and never decide a row.
#[inline]
pub(crate) fn noise(index: u64, seed: u32) -> u32 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed.into()) as u32
}
