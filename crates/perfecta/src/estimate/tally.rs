//! Counting the values of variables, and of pairs of them, over a stream of rows.

use crate::model::{Block, Model};

/// A table of counts for each variable and then for each pair, whose first variable picks the row.
pub(super) struct Counts<'a> {
    model: &'a Model,
    pairs: &'a [[usize; 2]],
    cells: Vec<u64>,
}

impl<'a> Counts<'a> {
    pub fn new(model: &'a Model, pairs: &'a [[usize; 2]]) -> Self {
        let empty = Self { model, pairs, cells: Vec::new() };
        Self { cells: vec![0; empty.sizes().sum()], ..empty }
    }

    fn sizes(&self) -> impl Iterator<Item = usize> + use<'a> {
        let (model, size) = (self.model, |model: &Model, v: usize| model.values(v).len());
        let singles = (0..model.labels().len()).map(move |v| size(model, v));
        singles.chain(self.pairs.iter().map(move |&[u, v]| size(model, u) * size(model, v)))
    }

    pub fn add(&mut self, block: &Block) {
        let (variables, mut start) = (block.variables(), 0);
        for (index, size) in self.sizes().enumerate() {
            let table = &mut self.cells[start..start + size];
            match index.checked_sub(variables).map(|pair| self.pairs[pair]) {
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
        self.sizes().map(move |size| rest.split_off(..size).expect("the cells of all tables"))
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
