//! States that users hand in, and rows that they get back.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use numpy::{IntoPyArray, PyReadonlyArray1};
use perfecta::{Control, Model, Rows, Values, with_values};
use perfecta_io::Reader;
use pyo3::prelude::*;

use crate::error::Result;

/// The cells that are handled between two looks for Ctrl-C.
const BATCH_CELLS: usize = 1 << 20;

/// Cells row by row in the model's column order, or a file of them.
#[derive(FromPyObject)]
pub(crate) enum Source<'py> {
    Narrow(PyReadonlyArray1<'py, i8>),
    Wide(PyReadonlyArray1<'py, i32>),
    File(PathBuf),
}

/// A [`Source`] that can be read without the interpreter's lock.
pub(crate) enum States<'a> {
    Narrow(&'a [i8]),
    Wide(&'a [i32]),
    File(&'a Path),
}

impl Source<'_> {
    pub fn open(&self) -> Result<States<'_>> {
        Ok(match self {
            Self::Narrow(cells) => States::Narrow(cells.as_slice()?),
            Self::Wide(cells) => States::Wide(cells.as_slice()?),
            Self::File(path) => States::File(path),
        })
    }
}

impl States<'_> {
    /// All the states in one table.
    pub fn all(&self, model: &Model, reader: &mut Reader) -> perfecta_io::Result<Rows> {
        let values = match self {
            Self::Narrow(cells) => Values::I8(cells.to_vec()),
            Self::Wide(cells) => Values::I32(cells.to_vec()),
            Self::File(path) => return reader.states(path, model),
        };
        Ok(Rows::new(model.labels().len(), values)?)
    }

    /// Hands the states to `sink` in batches.
    pub fn feed(
        &self,
        model: &Model,
        reader: &mut Reader,
        control: &Control,
        sink: impl FnMut(Rows) -> perfecta_io::Result<()>,
    ) -> perfecta_io::Result<()> {
        match self {
            Self::File(path) => reader.samples(path, model, sink),
            _ => self.feed_cells(model.labels().len(), control, sink),
        }
    }

    /// Like [`States::feed`], for an array.
    pub fn feed_cells(
        &self,
        width: usize,
        control: &Control,
        mut sink: impl FnMut(Rows) -> perfecta_io::Result<()>,
    ) -> perfecta_io::Result<()> {
        let size = BATCH_CELLS.next_multiple_of(width);
        let mut take = |values| sink(control.check().and_then(|()| Rows::new(width, values))?);
        match self {
            Self::Narrow(cells) => cells.chunks(size).try_for_each(|cells| take(Values::I8(cells.into()))),
            Self::Wide(cells) => cells.chunks(size).try_for_each(|cells| take(Values::I32(cells.into()))),
            Self::File(_) => Err(perfecta_io::Error::invalid("expected an array of states")),
        }
    }
}

/// Cells row by row. In Python they are a flat array that owns their memory, without a copy.
pub(crate) enum Cells {
    States(Values),
    Observed(Vec<f64>),
    Array(Py<PyAny>),
}

impl From<Rows> for Cells {
    fn from(rows: Rows) -> Self {
        Self::States(rows.into_values())
    }
}

impl<'py> IntoPyObject<'py> for Cells {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> std::result::Result<Self::Output, Infallible> {
        Ok(match self {
            Self::States(values) => with_values!(values, cells => cells.into_pyarray(py).into_any()),
            Self::Observed(table) => table.into_pyarray(py).into_any(),
            Self::Array(array) => array.into_bound(py),
        })
    }
}
