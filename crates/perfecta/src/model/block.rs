//! States as samplers produce them.

/// Some rows of value indices, stored variable by variable, as lanes across rows produce them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    rows: usize,
    cells: Vec<u16>,
}

impl Block {
    /// At least one row of zeros.
    pub fn new(variables: usize, rows: usize) -> Self {
        assert!(rows > 0);
        Self { rows, cells: vec![0; variables * rows] }
    }

    /// One row.
    pub fn of_row(cells: Vec<u16>) -> Self {
        Self { rows: 1, cells }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of variables.
    pub fn variables(&self) -> usize {
        self.cells.len() / self.rows
    }

    /// A variable's value in each row.
    #[inline]
    pub fn column(&self, variable: usize) -> &[u16] {
        &self.cells[variable * self.rows..][..self.rows]
    }

    /// A variable's value in each row, to be written.
    #[inline]
    pub fn column_mut(&mut self, variable: usize) -> &mut [u16] {
        &mut self.cells[variable * self.rows..][..self.rows]
    }

    /// The columns in bands that are worth a thread, each with its first variable.
    pub(crate) fn bands_mut(&mut self) -> impl Iterator<Item = (usize, &mut [u16])> {
        let width = (1usize << 18).div_ceil(self.rows);
        (0..).step_by(width).zip(self.cells.chunks_mut(width * self.rows))
    }

    /// The values of the block's row, if it has just one.
    pub(crate) fn only_row(&self) -> Option<&[u16]> {
        (self.rows == 1).then_some(&self.cells)
    }

    /// The values of one row.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = u16> {
        self.cells.chunks_exact(self.rows).map(move |column| column[row])
    }

    /// Writes one row.
    pub fn set_row(&mut self, row: usize, state: impl IntoIterator<Item = u16>) {
        self.cells.chunks_exact_mut(self.rows).zip(state).for_each(|(column, value)| column[row] = value);
    }
}
