//! Labels as text, which is how messages and files know them.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::error::Result;

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Labels(pub perfecta::Labels);

#[pymethods]
impl Labels {
    #[staticmethod]
    fn numbered(first: usize, count: usize) -> Result<Self> {
        perfecta::limits::check_graph_size(count as u128, 0)?;
        Ok(Self(perfecta::Labels::numbered(first, count)))
    }

    #[staticmethod]
    fn named(names: Vec<String>) -> Result<Self> {
        Ok(Self(perfecta::Labels::named(names)?))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn first_number(&self) -> Option<usize> {
        self.0.first_number()
    }

    fn text(&self, column: usize) -> Option<String> {
        (column < self.0.len()).then(|| self.0.get(column).into())
    }

    fn texts(&self) -> Vec<String> {
        self.0.iter().map(String::from).collect()
    }

    fn position(&self, text: &str) -> Option<usize> {
        self.0.position(text)
    }

    fn arrange<'py>(&self, py: Python<'py>, names: Vec<String>) -> Result<Bound<'py, PyArray1<usize>>> {
        Ok(perfecta_io::match_labels(&self.0, &names)?.into_pyarray(py))
    }
}
