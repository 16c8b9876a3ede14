//! Non-negative square matrices, stored row by row.

/// The moves of a chain among a set of states.
#[derive(Clone, Debug)]
pub(crate) struct Sparse {
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    /// The chance of leaving the set from each state. It is kept as a sum, since one minus the rest may round to 0.
    pub leak: Vec<f64>,
}

impl Sparse {
    /// A matrix without rows, with room for a number of entries.
    pub fn with_capacity(entries: usize) -> Self {
        let (columns, values) = (Vec::with_capacity(entries), Vec::with_capacity(entries));
        Self { starts: vec![0], columns, values, leak: Vec::new() }
    }

    /// Appends a row, given by distinct, ascending columns. Zeros are left out.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (usize, f64)>, leak: f64) {
        for (column, value) in entries.into_iter().filter(|entry| entry.1 != 0.0) {
            self.columns.push(column as u32);
            self.values.push(value);
        }
        self.starts.push(self.columns.len());
        self.leak.push(leak);
    }

    /// Appends a row whose entries come in any order, adding up those of one column.
    pub fn push_unsorted_row(&mut self, entries: &mut [(usize, f64)]) {
        entries.sort_by_key(|entry| entry.0);
        let runs = entries.chunk_by(|a, b| a.0 == b.0);
        self.push_row(runs.map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum())), 0.0);
    }

    pub fn len(&self) -> usize {
        self.leak.len()
    }

    pub fn entry_count(&self) -> usize {
        self.columns.len()
    }

    pub fn columns(&self, x: usize) -> &[u32] {
        &self.columns[self.starts[x]..self.starts[x + 1]]
    }

    pub fn values(&self, x: usize) -> &[f64] {
        &self.values[self.starts[x]..self.starts[x + 1]]
    }

    pub fn values_mut(&mut self, x: usize) -> &mut [f64] {
        &mut self.values[self.starts[x]..self.starts[x + 1]]
    }

    pub fn row(&self, x: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.columns(x).iter().map(|&y| y as usize).zip(self.values(x).iter().copied())
    }

    pub fn get(&self, x: usize, y: usize) -> f64 {
        self.columns(x).binary_search(&(y as u32)).map_or(0.0, |slot| self.values(x)[slot])
    }

    /// Whether dense arithmetic is the quicker kind.
    pub fn is_dense(&self) -> bool {
        self.entry_count() * 16 > self.len() * self.len()
    }

    /// The moves among some ascending `states`. `place` gives the new number of each of them, and of no other.
    pub fn among(&self, states: &[u32], place: impl Fn(usize) -> Option<usize>) -> Self {
        let mut part = Self::with_capacity(states.iter().map(|&x| self.columns(x as usize).len()).sum());
        for x in states.iter().map(|&x| x as usize) {
            let lost: f64 = self.row(x).filter(|&(y, _)| place(y).is_none()).map(|(_, p)| p).sum();
            part.push_row(self.row(x).filter_map(|(y, p)| Some((place(y)?, p))), self.leak[x] + lost);
        }
        part
    }

    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.len() + 1];
        self.columns.iter().for_each(|&y| starts[y as usize + 1] += 1);
        (0..self.len()).for_each(|y| starts[y + 1] += starts[y]);
        let (mut next, mut flipped) = (starts.clone(), Self { starts, ..self.clone() });
        for x in 0..self.len() {
            for (y, p) in self.row(x) {
                (flipped.columns[next[y]], flipped.values[next[y]]) = (x as u32, p);
                next[y] += 1;
            }
        }
        flipped
    }

    /// The matrix with each entry replaced by a function of its row, column and value.
    pub fn map(&self, entry: impl Fn(usize, usize, f64) -> f64) -> Self {
        let mut mapped = self.clone();
        for x in 0..self.len() {
            for (value, &y) in mapped.values_mut(x).iter_mut().zip(self.columns(x)) {
                *value = entry(x, y as usize, *value);
            }
        }
        mapped
    }

    /// Sets `image` to the matrix times a column.
    pub fn times(&self, vector: &[f64], image: &mut [f64]) {
        for (x, entry) in image.iter_mut().enumerate() {
            *entry = if self.values(x).len() == vector.len() {
                dot(self.values(x), vector)
            } else {
                self.row(x).map(|(y, p)| p * vector[y]).sum()
            };
        }
    }

    /// Sets `image` to a row times the matrix.
    pub fn push_forward(&self, law: &[f64], image: &mut [f64]) {
        image.fill(0.0);
        for (x, &mass) in law.iter().enumerate().filter(|(_, mass)| **mass != 0.0) {
            self.row(x).for_each(|(y, p)| image[y] += mass * p);
        }
    }
}

/// The inner product, in several running sums so that it vectorises.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<8>();
    let (b, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds a multiple of `source` to `target`.
#[inline(always)]
pub(crate) fn add_multiple(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}

/// Numbers between -1/2 and 1/2 that are the same in every run, and that no structure of a chain lines up with.
pub(crate) fn probe(count: usize) -> Vec<f64> {
    use crate::random::{Bits, Key, Purpose};
    let mut bits = Bits::new(Key::PILOT.address(Purpose::Update, 0, 0), crate::SimdLevel::best());
    (0..count).map(|_| bits.unit() - 0.5).collect()
}
