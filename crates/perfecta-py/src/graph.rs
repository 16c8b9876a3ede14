//! Graphs and square matrices.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use perfecta::window::Lattice;
use perfecta::{EdgeList, LabelledGraph};
use perfecta_io::Diagonal;
use pyo3::prelude::*;

use crate::error::Result;
use crate::labels::Labels;
use crate::work::{read, warn};

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Graph(pub LabelledGraph);

#[pymethods]
impl Graph {
    #[staticmethod]
    fn is_generator(text: &str) -> bool {
        LabelledGraph::is_generator(text)
    }

    /// If the text names an infinite lattice, the one edge on which its models are built.
    #[staticmethod]
    fn lattice_edge(text: &str) -> Result<Option<Self>> {
        let lattice = Lattice::is_named_by(text).then(|| text.parse::<Lattice>()).transpose()?;
        Ok(lattice.map(|lattice| Self(lattice.edge())))
    }

    #[staticmethod]
    fn read(py: Python<'_>, name: PathBuf) -> Result<Self> {
        read(py, |reader| reader.graph(name)).map(Self)
    }

    /// `ends` holds two columns per edge.
    #[staticmethod]
    fn from_edges(
        py: Python<'_>,
        labels: &Labels,
        ends: PyReadonlyArray1<'_, u32>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
        shape: Option<Vec<usize>>,
    ) -> Result<Self> {
        let (ends, weights) = (ends.as_slice()?, weights.as_ref().map(|own| own.as_slice()).transpose()?);
        let (graph, note) = py.detach(|| -> Result<_> {
            let mut list = EdgeList::default();
            let weights = weights.unwrap_or_default().iter().copied().chain(std::iter::repeat(1.0));
            for (&[u, v], weight) in ends.as_chunks().0.iter().zip(weights) {
                list.push(u as usize, v as usize, weight, 0)?;
            }
            let note = list.note();
            Ok((list.finish(labels.0.clone(), |conflict| conflict.to_string())?, note))
        })?;
        if let Some(note) = note {
            warn(py, &note)?;
        }
        Ok(Self(shape.into_iter().try_fold(graph, LabelledGraph::with_shape)?))
    }

    fn labels(&self) -> Labels {
        Labels(self.0.labels().clone())
    }

    fn shape(&self) -> Option<&[usize]> {
        self.0.shape()
    }

    fn is_weighted_matrix(&self) -> bool {
        self.0.is_weighted_matrix()
    }

    fn edge_count(&self) -> usize {
        self.0.graph().edge_count()
    }

    fn ends<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        self.0.graph().edges().flat_map(|(u, v)| [u as u32, v as u32]).collect::<Vec<_>>().into_pyarray(py)
    }

    fn weights<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyArray1<f64>>>> {
        Ok(self.0.weights()?.map(|weights| PyArray1::from_slice(py, weights)))
    }

    fn read_potts_field<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        q: usize,
    ) -> Result<Bound<'py, PyArray1<f64>>> {
        Ok(read(py, |reader| reader.potts_field(path, &self.0, q))?.into_pyarray(py))
    }
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Matrix(pub perfecta_io::Matrix);

#[pymethods]
impl Matrix {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> Result<Self> {
        read(py, |reader| reader.matrix(path)).map(Self)
    }

    #[staticmethod]
    fn dense(py: Python<'_>, labels: &Labels, cells: PyReadonlyArray2<'_, f64>) -> Result<Self> {
        let cells = cells.as_slice()?;
        Ok(Self(py.detach(|| perfecta_io::Matrix::dense(labels.0.clone(), cells))?))
    }

    #[staticmethod]
    fn sparse(
        py: Python<'_>,
        labels: &Labels,
        rows: PyReadonlyArray1<'_, u32>,
        columns: PyReadonlyArray1<'_, u32>,
        values: PyReadonlyArray1<'_, f64>,
    ) -> Result<Self> {
        let cells = rows.as_slice()?.iter().zip(columns.as_slice()?).zip(values.as_slice()?);
        let triplets = cells.map(|((&row, &column), &value)| (row as usize, column as usize, value));
        Ok(Self(py.detach(|| perfecta_io::Matrix::sparse(labels.0.clone(), triplets))?))
    }

    #[staticmethod]
    fn framed(
        py: Python<'_>,
        rows: Vec<String>,
        columns: Vec<String>,
        cells: PyReadonlyArray2<'_, f64>,
    ) -> Result<Self> {
        let cells = cells.as_slice()?;
        Ok(Self(py.detach(|| perfecta_io::Matrix::framed(&rows, &columns, cells))?))
    }

    fn labels(&self) -> Labels {
        Labels(self.0.labels().clone())
    }

    fn couplings(&self, py: Python<'_>, ignore_diagonal: bool) -> Result<Graph> {
        let diagonal = if ignore_diagonal { Diagonal::Ignored } else { Diagonal::Zero };
        Ok(Graph(py.detach(|| self.0.couplings(diagonal))?))
    }

    fn adjacency(&self, py: Python<'_>) -> Result<Graph> {
        read(py, |reader| self.0.adjacency(reader)).map(Graph)
    }
}
