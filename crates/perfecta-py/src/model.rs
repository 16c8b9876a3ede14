//! Models.

use std::io::Write;
use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use perfecta::{BlumeCapel, FactorGraph, Ising, PerVertex, Potts};
use perfecta_io::{Encoder, Format, OutputFile, ReadOptions, Writer};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use crate::error::Result;
use crate::graph::Graph;
use crate::labels::Labels;
use crate::reading::Keywords;
use crate::states::{Source, States};
use crate::work::{Work, read, read_with};

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Model(pub perfecta::Model);

/// A float, or an array with one per variable.
pub(crate) fn per_vertex(numbers: &Bound<'_, PyAny>) -> Result<PerVertex> {
    if let Ok(number) = numbers.cast::<PyFloat>() {
        return Ok(number.value().into());
    }
    Ok(numbers.extract::<PyReadonlyArray1<'_, f64>>()?.to_vec()?.into())
}

/// The reverse of [`per_vertex`].
pub(crate) fn per_vertex_object(py: Python<'_>, numbers: PerVertex) -> Result<Py<PyAny>> {
    Ok(match numbers {
        PerVertex::Uniform(number) => number.into_py_any(py),
        PerVertex::Each(numbers) => numbers.into_pyarray(py).into_py_any(py),
    }?)
}

fn build(py: Python<'_>, model: impl FnOnce() -> perfecta::Result<perfecta::Model> + Send) -> Result<Model> {
    Ok(Model(py.detach(model)?))
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn coloring(
        py: Python<'_>,
        graph: &Graph,
        q: usize,
        lists: Option<Vec<Option<Vec<usize>>>>,
    ) -> Result<Self> {
        build(py, || match lists {
            Some(lists) => perfecta::Model::list_coloring(&graph.0, q, &lists),
            None => perfecta::Model::coloring(&graph.0, q),
        })
    }

    #[staticmethod]
    fn hard_core(graph: &Graph, fugacity: &Bound<'_, PyAny>) -> Result<Self> {
        let (py, fugacity) = (fugacity.py(), per_vertex(fugacity)?);
        build(py, || perfecta::Model::hard_core(&graph.0, fugacity))
    }

    #[staticmethod]
    fn matching(graph: &Graph, fugacity: &Bound<'_, PyAny>) -> Result<Self> {
        let (py, fugacity) = (fugacity.py(), per_vertex(fugacity)?);
        build(py, || perfecta::Model::matching(&graph.0, fugacity))
    }

    #[staticmethod]
    fn sink_free(py: Python<'_>, graph: &Graph) -> Result<Self> {
        build(py, || perfecta::Model::sink_free(&graph.0))
    }

    #[staticmethod]
    fn two_spin(graph: &Graph, beta: f64, gamma: f64, lam: &Bound<'_, PyAny>) -> Result<Self> {
        let (py, lambda) = (lam.py(), per_vertex(lam)?);
        build(py, || perfecta::Model::two_spin(&graph.0, beta, gamma, lambda))
    }

    #[staticmethod]
    fn ising(graph: &Graph, coupling: f64, field: &Bound<'_, PyAny>, beta: f64, spins: &str) -> Result<Self> {
        let ising = Ising { coupling, field: per_vertex(field)?, beta, spins: spins.parse()? };
        build(field.py(), || perfecta::Model::ising(&graph.0, &ising))
    }

    #[staticmethod]
    fn potts(
        py: Python<'_>,
        graph: &Graph,
        q: usize,
        coupling: f64,
        field: Option<PyReadonlyArray1<'_, f64>>,
        beta: f64,
    ) -> Result<Self> {
        let potts = Potts { q, coupling, field: field.map(|field| field.to_vec()).transpose()?, beta };
        build(py, || perfecta::Model::potts(&graph.0, &potts))
    }

    #[staticmethod]
    fn blume_capel(
        graph: &Graph,
        coupling: f64,
        values: Vec<i32>,
        field: &Bound<'_, PyAny>,
        quadratic: &Bound<'_, PyAny>,
    ) -> Result<Self> {
        let model =
            BlumeCapel { values, coupling, field: per_vertex(field)?, quadratic: per_vertex(quadratic)? };
        build(field.py(), || perfecta::Model::blume_capel(&graph.0, &model))
    }

    #[staticmethod]
    fn quadratic(
        py: Python<'_>,
        graph: &Graph,
        linear: PyReadonlyArray1<'_, f64>,
        offset: f64,
        spins: &str,
        beta: f64,
    ) -> Result<Self> {
        let (linear, spins) = (linear.as_slice()?, spins.parse()?);
        build(py, || perfecta::Model::quadratic(&graph.0, linear, offset, spins, beta))
    }

    #[staticmethod]
    fn factor_graph(
        py: Python<'_>,
        labels: &Labels,
        values: Vec<Vec<i32>>,
        factors: Vec<(Vec<usize>, PyReadonlyArray1<'_, f64>)>,
    ) -> Result<Self> {
        let mut graph = FactorGraph::with_values(labels.0.clone(), &values)?;
        for (index, (scope, table)) in factors.iter().enumerate() {
            let place = |error| perfecta::Error::Invalid(format!("factor {index}: {error}"));
            graph.add_table(scope, table.as_slice()?).map_err(place)?;
        }
        build(py, || graph.build())
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        name: PathBuf,
        contents: &[u8],
        beta: Option<f64>,
        all_variables: bool,
    ) -> Result<Self> {
        read(py, |reader| {
            reader.set_options(ReadOptions { all_variables, ..ReadOptions::default() });
            reader.provide(&name, contents);
            reader.model(&name, beta).map(Self)
        })
    }

    fn read_evidence(&self, py: Python<'_>, path: PathBuf) -> Result<Self> {
        read(py, |reader| reader.evidence(path, &self.0)).map(Self)
    }

    fn given(&self, clamps: Vec<(usize, i64)>) -> Result<Self> {
        Ok(Self(self.0.given(clamps)?))
    }

    fn clamps(&self) -> Vec<(usize, i64)> {
        self.0.clamps()
    }

    fn labels(&self) -> Labels {
        Labels(self.0.labels().clone())
    }

    fn shape(&self) -> Option<&[usize]> {
        self.0.shape()
    }

    /// The values of the variables in words, if all have the same.
    fn coding(&self) -> Option<String> {
        perfecta_io::coding(&self.0)
    }

    fn describe(&self) -> String {
        self.0.to_string()
    }

    fn observe<'py>(
        &self,
        py: Python<'py>,
        states: Source<'_>,
        observables: Vec<String>,
        keywords: Keywords,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        let (states, observables) = (states.open()?, crate::run::observables(&observables)?);
        let table = read_with(py, Work::default(), |reader, control, _| {
            keywords.apply(reader)?;
            let (observer, mut table) = (self.0.observer(&observables), Vec::new());
            states.feed(&self.0, reader, control, |rows| {
                table.extend(observer.observe(&rows)?);
                Ok(())
            })?;
            Ok(table)
        })?;
        Ok(table.into_pyarray(py))
    }

    fn picture(&self, py: Python<'_>, states: Source<'_>, rows: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(py, &states.open()?, rows, Format::Png, &mut bytes)?;
        Ok(bytes)
    }

    fn save(&self, py: Python<'_>, states: Source<'_>, rows: u64, path: PathBuf) -> Result<()> {
        let (format, mut file) = (Format::of(&path)?, OutputFile::create(&path)?);
        self.write(py, &states.open()?, rows, format, &mut file)?;
        Ok(file.commit()?)
    }
}

impl Model {
    fn write(
        &self,
        py: Python<'_>,
        states: &States<'_>,
        rows: u64,
        format: Format,
        out: impl Write + Send,
    ) -> Result<()> {
        read_with(py, Work::default(), |reader, control, _| {
            let encoder = Encoder::new(format, &self.0, &[]);
            let mut writer = Writer::new(&encoder, rows, out)?;
            states.feed(&self.0, reader, control, |rows| writer.write(encoder.encode(rows)?))?;
            writer.finish()
        })
    }
}
