//! Labels as text, which is how messages and files know them.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::per_vertex_object;
use crate::work::read;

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

    fn read_numbers(&self, py: Python<'_>, path: PathBuf, shape: Option<Vec<usize>>) -> Result<Py<PyAny>> {
        per_vertex_object(py, read(py, |reader| reader.per_vertex(path, &self.0, shape.as_deref()))?)
    }

    fn read_lists(&self, py: Python<'_>, path: PathBuf) -> Result<Vec<Option<Vec<usize>>>> {
        read(py, |reader| reader.color_lists(path, &self.0))
    }
}
