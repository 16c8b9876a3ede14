//! Models.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use perfecta::{FactorGraph, Spelling};
use perfecta_io::ReadOptions;
use pyo3::prelude::*;

use crate::error::Result;
use crate::graph::Graph;
use crate::labels::Labels;
use crate::reading::Keywords;
use crate::states::Source;
use crate::work::{Work, read, read_with};

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Model(pub perfecta::Model);

#[pymethods]
impl Model {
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
        Ok(Self(py.detach(|| perfecta::Model::quadratic(graph.0.graph()?, linear, offset, spins, beta))?))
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
        Ok(Self(py.detach(|| graph.build())?))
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

    /// The names of the states of each column that has them.
    fn state_names(&self) -> Vec<(usize, Vec<String>)> {
        let columns = self.0.columns();
        let named = |v| Some((v, columns.names(v)?.iter().map(Into::into).collect()));
        (0..columns.labels().len()).filter_map(named).collect()
    }

    fn state_value(&self, column: usize, name: &str) -> Result<i32> {
        Ok(perfecta_io::state_value(self.0.columns(), column, name)?)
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

    fn lattice(&self) -> Option<String> {
        self.0.lattice().map(|lattice| lattice.to_string())
    }

    fn check_finite(&self) -> Result<()> {
        Ok(self.0.check_finite(Spelling::Keywords)?)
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
}
