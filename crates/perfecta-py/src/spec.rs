//! Kinds of model, and their arguments.

use std::path::{Path, PathBuf};

use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use perfecta::{Fallback, Kind, NumberTable, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde_json::json;

use crate::error::Result;
use crate::graph::Graph;
use crate::model::Model;
use crate::reading::Keywords;

/// The library's table of kinds, as JSON.
#[pyfunction]
pub(crate) fn kinds() -> String {
    let argument = |argument: &perfecta::Argument| {
        let default = match argument.default {
            Fallback::Number(number) => json!(number),
            Fallback::Word(word) => json!(word),
            Fallback::Required | Fallback::Absent => json!(null),
        };
        json!([argument.name, argument.form, argument.default == Fallback::Required, default, argument.help])
    };
    let kind = |kind: &Kind| {
        json!([
            kind.name,
            kind.about,
            kind.variables,
            kind.arguments.iter().map(argument).collect::<Vec<_>>()
        ])
    };
    json!(Kind::all().map(kind).collect::<Vec<_>>()).to_string()
}

/// A value in its plain form. A table is its columns, its cells and its header.
#[derive(FromPyObject)]
enum Plain<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Number(f64),
    Graph(PyRef<'py, Graph>),
    Word(String),
    Table(usize, PyReadonlyArray1<'py, f64>, Option<Vec<String>>),
    Lists(Vec<Option<Vec<usize>>>),
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Spec(perfecta::Spec);

#[pymethods]
impl Spec {
    #[new]
    fn new(kind: &str) -> Result<Self> {
        Ok(Self(perfecta::Spec::new(kind)?))
    }

    fn with_value(&self, name: &str, value: &Bound<'_, PyAny>) -> Result<Self> {
        // A failed attempt at another form makes an exception, which is slow in a loop over models.
        let plain = match value.cast::<Graph>() {
            Ok(graph) => Plain::Graph(graph.borrow()),
            Err(_) if value.is_instance_of::<pyo3::types::PyFloat>() => Plain::Number(value.extract()?),
            Err(_) => value.extract()?,
        };
        let value = match plain {
            Plain::Numbers(numbers) => Value::Numbers(numbers.to_vec()?),
            Plain::Number(number) => Value::Number(number),
            Plain::Graph(graph) => Value::Domain(graph.0.clone()),
            Plain::Word(word) => Value::Word(word),
            Plain::Table(columns, cells, header) => {
                NumberTable { columns, cells: cells.to_vec()?, header }.into()
            }
            Plain::Lists(lists) => Value::Lists(lists),
        };
        Ok(Self(self.0.clone().with(name, value)?))
    }

    /// Reads one argument from a file. Returns its plain value, and the graph, to which the file may add vertices.
    fn read(
        &self,
        py: Python<'_>,
        name: &str,
        path: PathBuf,
        keywords: Keywords,
    ) -> Result<(Py<PyAny>, Option<Graph>)> {
        let spec =
            keywords.read(py, |reader| reader.arguments(self.0.clone(), &[(name, Path::new(&path))]))?;
        let value = match spec.get(name).cloned() {
            Some(Value::Number(number)) => number.into_py_any(py),
            Some(Value::Numbers(numbers)) => numbers.into_pyarray(py).into_py_any(py),
            Some(Value::Lists(lists)) => lists.into_py_any(py),
            Some(Value::Table(table)) => {
                (table.columns, table.cells.into_pyarray(py), table.header).into_py_any(py)
            }
            _ => Ok(py.None()),
        }?;
        Ok((value, spec.graph().ok().cloned().map(Graph::finite)))
    }

    fn build(&self, py: Python<'_>) -> Result<Model> {
        Ok(Model(py.detach(|| self.0.build())?))
    }
}
