//! States as users receive them: row by row, in their own values.

use std::ops::Range;

use super::Columns;
use crate::error::{Result, require};
use crate::limits::reserve_rows;

/// The cells of some rows, in the narrowest signed type that holds all of the model's values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Values {
    I8(Vec<i8>),
    I16(Vec<i16>),
    I32(Vec<i32>),
}

/// Evaluates an expression on the vector inside [`Values`], whatever its type.
#[macro_export]
macro_rules! with_values {
    ($values:expr, $cells:ident => $body:expr) => {
        match $values {
            $crate::Values::I8($cells) => $body,
            $crate::Values::I16($cells) => $body,
            $crate::Values::I32($cells) => $body,
        }
    };
}

/// A table with a row per sample and a column per variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows {
    columns: usize,
    pub(super) values: Values,
}

impl Rows {
    /// The table whose cells, row by row, are `values`.
    pub fn new(columns: usize, values: Values) -> Result<Self> {
        let cells = with_values!(&values, cells => cells.len());
        require!(columns > 0 && cells % columns == 0, "{cells} values do not make rows of {columns}");
        Ok(Self { columns, values })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        with_values!(&self.values, cells => cells.len()) / self.columns
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The cells, row by row.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The cells, row by row, without a copy.
    pub fn into_values(self) -> Values {
        self.values
    }

    /// One cell.
    #[inline]
    #[allow(clippy::useless_conversion)]
    pub fn get(&self, row: usize, column: usize) -> i32 {
        with_values!(&self.values, cells => cells[row * self.columns + column].into())
    }

    /// The cells of one row.
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = i32> {
        (0..self.columns).map(move |column| self.get(row, column))
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Vec<i32>> {
        (0..self.len()).map(|row| self.row(row).collect())
    }

    /// The rows as slices, without a copy, if the cells have this type. It is `i8` unless a value is too large.
    pub fn slices<T: 'static>(&self) -> Option<std::slice::ChunksExact<'_, T>> {
        let cells: &dyn std::any::Any = with_values!(&self.values, cells => cells);
        Some(cells.downcast_ref::<Vec<T>>()?.chunks_exact(self.columns))
    }

    /// Makes room for more rows, or says that the memory is not there.
    pub fn reserve(&mut self, rows: u64) -> Result<()> {
        with_values!(&mut self.values, cells => reserve_rows(cells, rows, self.columns))
    }

    /// Adds rows of the same model at the end.
    ///
    /// # Panics
    ///
    /// If their width or their type is another.
    pub fn append(&mut self, more: &Self) {
        assert_eq!(self.columns, more.columns, "rows of one model have one width");
        match (&mut self.values, &more.values) {
            (Values::I8(own), Values::I8(more)) => own.extend_from_slice(more),
            (Values::I16(own), Values::I16(more)) => own.extend_from_slice(more),
            (Values::I32(own), Values::I32(more)) => own.extend_from_slice(more),
            _ => panic!("rows of one model have one type"),
        }
    }

    /// Drops all rows but those in a range.
    pub(crate) fn keep(&mut self, rows: Range<usize>) {
        with_values!(&mut self.values, cells => {
            cells.truncate(rows.end * self.columns);
            cells.drain(..rows.start * self.columns);
        });
    }
}

impl Columns {
    /// A table of zeros with the width and the type of these columns.
    pub fn blank_rows(&self, rows: usize) -> Rows {
        let all = || self.values.items().iter().flat_map(|values| values.iter().copied());
        let (columns, cells) = (self.labels.len(), rows * self.labels.len());
        let values = if all().all(|value| i8::try_from(value).is_ok()) {
            Values::I8(vec![0; cells])
        } else if all().all(|value| i16::try_from(value).is_ok()) {
            Values::I16(vec![0; cells])
        } else {
            Values::I32(vec![0; cells])
        };
        Rows { columns, values }
    }
}
