//! Square matrices, from tables, arrays and Matrix Market files.

use std::path::Path;

use perfecta::{LabelledGraph, Labels};

use super::{Need, Table};
use crate::error::{Result, ensure};
use crate::label::{are_counters, canonical_all};
use crate::market;
use crate::matrix::Matrix;
use crate::reader::{Kind, Reader};
use crate::summary::Content;
use crate::text::{Records, Text};

impl Reader {
    /// Reads a square matrix from a table, `.npy` or Matrix Market. Unless it has labels, they count from 0, or
    /// from 1 in Matrix Market.
    pub fn matrix(&mut self, path: impl AsRef<Path>) -> Result<Matrix> {
        self.matrix_or(path.as_ref(), |records, _| Table::from_records(records, Need::Square)?.square())
    }

    /// Reads a [matrix](Reader::matrix) of [couplings](Matrix::couplings).
    pub fn couplings(&mut self, path: impl AsRef<Path>) -> Result<LabelledGraph> {
        let graph = self.matrix(path)?.couplings_under(&self.options)?;
        self.content = Some(Content::Graph(graph.clone()));
        Ok(graph)
    }

    /// Reads `.npy` or Matrix Market, and leaves a delimited table to `read_table`, which may add notes.
    pub(crate) fn matrix_or(
        &mut self,
        path: &Path,
        read_table: impl FnOnce(Records, &mut Vec<String>) -> Result<Matrix>,
    ) -> Result<Matrix> {
        let input = self.open(path)?;
        if input.kind == Kind::Npy {
            return Table::from_npy(input, Need::Square)?.square();
        }
        let text = Text::new(input)?;
        if market::is_market(&text) {
            market::matrix(text)
        } else {
            read_table(Records::new(text, 0)?, &mut self.notes)
        }
    }
}

impl Table {
    /// The table as a square matrix, with labels on either side or both.
    pub fn square(mut self) -> Result<Matrix> {
        if self.shape.is_none() {
            let has_names = self.first_word.is_some();
            if self.height() + usize::from(has_names) == self.width + 1 && self.may_have_numbered_header() {
                self.take_first_row();
            }
            let counters: Vec<&str> = self.first_column.split_terminator('\0').collect();
            let is_named =
                has_names || self.header.is_some() || counters.len() > 2 && are_counters(&counters);
            if self.names.is_none() && self.width == self.height() + 1 && is_named {
                self.take_first_column();
            }
        }
        // A column of words holds labels, while one word among numbers is a bad cell.
        let is_labelled = self.first_word.is_some()
            && (self.width != self.height()
                || self.values.iter().step_by(self.width).all(|value| value.is_nan()));
        let (height, width) = (self.height(), self.width - usize::from(is_labelled));
        ensure!(height == width, self.origin => 0, "the matrix is {height} x {width}, but it must be square");
        self.check_numbers()?;
        let Self { origin, header, names, values, lines, .. } = self;
        let canonical =
            |names: Option<_>| names.map(canonical_all).transpose().map_err(|error| origin.error(0, error));
        let (header, names) = (canonical(header)?, canonical(names)?);
        match (names.as_ref().or(header.as_ref()), header.as_ref().or(names.as_ref())) {
            (Some(rows), Some(columns)) => Matrix::from_frame(origin, rows, columns, &values, &lines),
            _ => Matrix::from_cells(origin, Labels::numbered(0, width), &values, |row| {
                (row, lines.get(row).copied().unwrap_or(0))
            }),
        }
    }
}
