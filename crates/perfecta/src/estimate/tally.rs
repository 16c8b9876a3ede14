//! Counting the values of variables, and of pairs of them, over a stream of rows.

use crate::error::{Result, require};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::model::{Block, Model};

/// The size of each variable's table, and then of each pair's.
fn sizes<'a>(model: &'a Model, pairs: &'a [[usize; 2]]) -> impl Iterator<Item = usize> {
    let size = |v: usize| model.values(v).len();
    (0..model.labels().len()).map(size).chain(pairs.iter().map(move |&[u, v]| size(u) * size(v)))
}

/// The cells of all those tables, which must be within the limit.
pub(super) fn cell_count(model: &Model, pairs: &[[usize; 2]]) -> Result<usize> {
    let cells = sizes(model, pairs).sum();
    require!(cells <= MAX_TABLE_ENTRIES, "{cells} probabilities are past the limit of {MAX_TABLE_ENTRIES}");
    Ok(cells)
}

/// A table of counts for each variable and then for each pair, whose first variable picks the row.
pub(super) struct Counts<'a> {
    model: &'a Model,
    pairs: &'a [[usize; 2]],
    cells: Vec<u64>,
}

impl<'a> Counts<'a> {
    pub fn new(model: &'a Model, pairs: &'a [[usize; 2]]) -> Self {
        Self { model, pairs, cells: vec![0; sizes(model, pairs).sum()] }
    }

    pub fn add(&mut self, block: &Block) {
        let mut start = 0;
        for (index, size) in sizes(self.model, self.pairs).enumerate() {
            let table = &mut self.cells[start..start + size];
            match index.checked_sub(block.variables()).map(|pair| self.pairs[pair]) {
                None => count(table, block.column(index).iter().map(|&a| a.into())),
                Some([u, v]) => {
                    let across = self.model.values(v).len() as u32;
                    let cells = block.column(u).iter().zip(block.column(v));
                    count(table, cells.map(|(&a, &b)| u32::from(a) * across + u32::from(b)));
                }
            }
            start += size;
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = &[u64]> {
        let mut rest = &self.cells[..];
        sizes(self.model, self.pairs)
            .map(move |size| rest.split_off(..size).expect("the cells of all tables"))
    }
}

fn count(table: &mut [u64], cells: impl Iterator<Item = u32> + Clone) {
    // With few cells, a vectorised pass for each beats increments that wait for one another.
    if table.len() <= 4 {
        for (count, wanted) in table.iter_mut().zip(0..) {
            *count += u64::from(cells.clone().map(|cell| u32::from(cell == wanted)).sum::<u32>());
        }
    } else {
        cells.for_each(|cell| table[cell as usize] += 1);
    }
}

/// The mean and the variance of a stream of numbers, by Welford's update.
#[derive(Default)]
pub(super) struct Moments {
    pub count: f64,
    pub mean: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, number: f64) {
        let step = number - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (number - self.mean);
    }

    /// The unbiased estimate.
    pub fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0)
    }
}
