//! Several row vectors over the states, pushed through a chain together.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::{Sparse, add_multiple};
use crate::control::Control;
use crate::error::Result;
use crate::simd::dispatch;

/// Rows of equal length, stored state by state so that work on all of them vectorises.
#[derive(Clone, Default)]
pub(crate) struct RowBatch {
    pub height: usize,
    pub entries: Vec<f64>,
}

impl RowBatch {
    /// The laws after one step from each of the starts.
    pub fn after_one_step(moves: &Sparse, starts: &[usize]) -> Self {
        let (height, mut entries) = (starts.len(), vec![0.0; starts.len() * moves.len()]);
        for (i, &x) in starts.iter().enumerate() {
            moves.row(x).for_each(|(y, p)| entries[y * height + i] = p);
        }
        Self { height, entries }
    }

    pub fn from_matrix(matrix: MatRef<'_, f64>) -> Self {
        Self {
            height: matrix.nrows(),
            entries: matrix.col_iter().flat_map(|column| column.iter().copied()).collect(),
        }
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.entries, self.height, self.entries.len() / self.height)
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let entries = self.entries.chunks(self.height).flat_map(|column| rows.iter().map(|&i| column[i]));
        Self { height: rows.len(), entries: entries.collect() }
    }

    /// The rows times a dense matrix.
    pub fn times(&self, matrix: &Self, control: &Control) -> Result<Self> {
        let mut product = Self::default();
        self.times_into(matrix, &mut product, control)?;
        Ok(product)
    }

    /// The same, reusing the memory of `product`.
    pub fn times_into(&self, matrix: &Self, product: &mut Self, control: &Control) -> Result<()> {
        let (left, right) = (self.view(), matrix.view());
        let columns = (4_000_000_000 / self.entries.len()).clamp(256, 1024);
        let cost = self.entries.len() * right.ncols() / 50;
        product.fill(self.height, right.ncols(), columns, cost, control, |first, part| {
            let count = part.len() / self.height;
            let part = MatMut::from_column_major_slice_mut(part, self.height, count);
            matmul(part, Accum::Replace, left, right.subcols(first, count), 1.0, Par::Seq);
        })
    }

    /// Sets `product` to the rows times a sparse matrix, which is given transposed.
    pub fn times_sparse(&self, arrivals: &Sparse, product: &mut Self, control: &Control) -> Result<()> {
        let height = self.height;
        if height == 1 {
            product.height = 1;
            product.entries.resize(arrivals.len(), 0.0);
            arrivals.times(&self.entries, &mut product.entries);
            return control.check();
        }
        let cost = height * arrivals.entry_count() / 4;
        product.fill(height, arrivals.len(), 256, cost, control, |first, part| {
            dispatch!(control.simd, _ => {
                for (y, column) in (first..).zip(part.chunks_mut(height)) {
                    column.fill(0.0);
                    for (x, p) in arrivals.row(y) {
                        add_multiple(column, p, &self.entries[x * height..][..height]);
                    }
                }
            })
        })
    }

    /// Takes a new shape, and lets threads write it in parts of `columns` columns.
    fn fill(
        &mut self,
        height: usize,
        width: usize,
        columns: usize,
        cost: usize,
        control: &Control,
        write: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<()> {
        if self.entries.len() != height * width {
            self.entries = vec![0.0; height * width];
        }
        self.height = height;
        let parts: Vec<_> = self.entries.chunks_mut(height * columns).map(std::sync::Mutex::new).collect();
        let task = |index: u64, _: &Control| {
            write(index as usize * columns, &mut parts[index as usize].lock().expect("one task per part"));
            Ok(())
        };
        control.in_order(0..parts.len() as u64, cost as f64, usize::MAX, task, Ok)
    }

    fn sums(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.height];
        self.entries.chunks(self.height).for_each(|column| add_multiple(&mut sums, 1.0, column));
        sums
    }

    /// Subtracts from each row its sum times the law `target`, and returns half of each row's absolute sum.
    ///
    /// That turns a law into its deviation from the target, with its total variation distance. On a deviation it
    /// removes the one part of the rounding error that the chain would never shrink.
    pub fn center(&mut self, target: &[f64]) -> Vec<f64> {
        if self.height == 1 {
            let sum = total(&self.entries, |entry| entry);
            add_multiple(&mut self.entries, -sum, target);
            return vec![total(&self.entries, f64::abs) / 2.0];
        }
        let (sums, mut distances) = (self.sums(), vec![0.0; self.height]);
        for (column, share) in self.entries.chunks_mut(self.height).zip(target) {
            for ((entry, sum), distance) in column.iter_mut().zip(&sums).zip(&mut distances) {
                *entry -= sum * share;
                *distance += 0.5 * entry.abs();
            }
        }
        distances
    }

    /// Half of each row's absolute sum.
    pub fn half_norms(&self) -> Vec<f64> {
        let mut norms = vec![0.0; self.height];
        for column in self.entries.chunks(self.height) {
            norms.iter_mut().zip(column).for_each(|(norm, entry)| *norm += 0.5 * entry.abs());
        }
        norms
    }

    /// Makes laws sum to 1 again. Entries too small to matter within 2^63 steps go, since subnormals are slow.
    pub fn rescale(&mut self) {
        let sums = self.sums();
        for column in self.entries.chunks_mut(self.height) {
            column.iter_mut().zip(&sums).for_each(|(p, sum)| *p = if *p < 1e-150 { 0.0 } else { *p / sum });
        }
    }
}

/// The sum of a function of some numbers, in several running sums so that it vectorises.
fn total(numbers: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (chunks, rest) = numbers.as_chunks::<8>();
    let mut sums = [0.0; 8];
    chunks.iter().for_each(|chunk| (0..8).for_each(|lane| sums[lane] += term(chunk[lane])));
    sums.iter().sum::<f64>() + rest.iter().map(|&number| term(number)).sum::<f64>()
}

pub(crate) fn largest(numbers: &[f64]) -> f64 {
    numbers.iter().copied().fold(0.0, f64::max)
}
