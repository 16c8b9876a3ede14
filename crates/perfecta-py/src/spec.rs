//! Kinds of model, and their arguments.

use std::path::{Path, PathBuf};

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use perfecta::{Fallback, Kind, NumberTable, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};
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

/// The value of a plain object. A tuple is a table's columns, cells and header.
fn value(plain: &Bound<'_, PyAny>) -> Result<Value> {
    // Trying one extraction after another would make exceptions, which is slow in a loop over models.
    Ok(if let Ok(graph) = plain.cast::<Graph>() {
        Value::Domain(graph.get().0.clone())
    } else if let Ok(numbers) = plain.cast::<PyArray1<f64>>() {
        Value::Numbers(numbers.to_vec()?)
    } else if plain.is_instance_of::<PyString>() {
        Value::Word(plain.extract()?)
    } else if plain.is_instance_of::<PyList>() {
        Value::Lists(plain.extract()?)
    } else if plain.is_instance_of::<PyTuple>() {
        let (columns, cells, header): (_, PyReadonlyArray1<'_, f64>, _) = plain.extract()?;
        NumberTable { columns, cells: cells.to_vec()?, header }.into()
    } else {
        Value::Number(plain.extract()?)
    })
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Spec(perfecta::Spec);

#[pymethods]
impl Spec {
    #[new]
    fn new(kind: &str) -> Result<Self> {
        Ok(Self(perfecta::Spec::new(kind)?))
    }

    fn with_value(&self, name: &str, plain: &Bound<'_, PyAny>) -> Result<Self> {
        Ok(Self(self.0.clone().with(name, value(plain)?)?))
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
