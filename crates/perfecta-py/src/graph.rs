//! Graphs and square matrices.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use perfecta::window::Lattice;
use perfecta::{EdgeList, LabelledGraph, PerVertex, Provenance};
use perfecta_io::Diagonal;
use pyo3::prelude::*;

use crate::error::Result;
use crate::labels::Labels;
use crate::model::{per_vertex, per_vertex_object};
use crate::reading::{Keywords, named_weight};
use crate::work::{read, warn};

/// Where the weights came from, why they cannot be used, and the two flags of a [`Provenance`].
type Origin = (Option<String>, Option<String>, bool, bool);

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
    fn read(py: Python<'_>, name: PathBuf, keywords: Keywords) -> Result<Self> {
        keywords.read(py, |reader| reader.graph(name)).map(Self)
    }

    /// The place of the weights among the edges' attributes, each given with whether it holds numbers.
    #[staticmethod]
    fn choose_weight(weight: &str, attributes: Vec<(String, bool)>) -> Result<Option<usize>> {
        let attributes: Vec<_> =
            attributes.iter().map(|(name, is_number)| (name.as_str(), *is_number)).collect();
        Ok(named_weight(weight).choose(&attributes)?)
    }

    /// `ends` holds two columns per edge.
    #[staticmethod]
    fn from_edges(
        py: Python<'_>,
        labels: &Labels,
        ends: PyReadonlyArray1<'_, u32>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
        shape: Option<Vec<usize>>,
        origin: Origin,
        notes_loops: bool,
    ) -> Result<Self> {
        let (source, refusal, is_matrix, has_implied_vertices) = origin;
        let (ends, weights) = (ends.as_slice()?, weights.as_ref().map(|own| own.as_slice()).transpose()?);
        let (graph, note) = py.detach(|| -> Result<_> {
            let mut list = EdgeList::default();
            list.provenance = Provenance { weights: source, is_matrix, has_implied_vertices };
            refusal.into_iter().for_each(|reason| list.refuse_weights(reason));
            let weights = weights.unwrap_or_default().iter().copied().chain(std::iter::repeat(1.0));
            for (&[u, v], weight) in ends.as_chunks().0.iter().zip(weights) {
                list.push(u as usize, v as usize, weight, 0)?;
            }
            let note = list.note().filter(|_| notes_loops);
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

    fn origin(&self) -> Origin {
        let Provenance { weights, is_matrix, has_implied_vertices } = self.0.provenance().clone();
        (weights, self.0.weights().err().map(|fault| fault.to_string()), is_matrix, has_implied_vertices)
    }

    fn diagonal(&self) -> Vec<(usize, f64)> {
        self.0.diagonal().to_vec()
    }

    /// The field with what the diagonal adds to it. `spins` is `None` for variables of other values.
    fn add_diagonal(
        &self,
        field: &Bound<'_, PyAny>,
        coupling: f64,
        diagonal: Option<&str>,
        spins: Option<&str>,
    ) -> Result<Py<PyAny>> {
        let chosen = diagonal.map(str::parse).transpose()?;
        let diagonal = Diagonal::settle(chosen, &self.0, spins.map(str::parse).transpose()?)?;
        if diagonal == Diagonal::Ignore {
            return Ok(field.clone().unbind());
        }
        per_vertex_object(field.py(), diagonal.add_to(per_vertex(field)?, &self.0, coupling)?)
    }

    /// The graph with the isolated vertices that these names declare.
    fn declare(&self, py: Python<'_>, names: Vec<String>) -> Result<Self> {
        let mut graph = self.0.clone();
        read(py, |reader| reader.declare_vertices(&mut graph, &names))?;
        Ok(Self(graph))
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

    /// Reads a number per vertex, or `q` for a Potts model. The file may add isolated vertices to the graph.
    fn read_field(
        &self,
        py: Python<'_>,
        path: PathBuf,
        q: Option<usize>,
        keywords: Keywords,
    ) -> Result<(Self, Py<PyAny>)> {
        let mut graph = self.0.clone();
        let field = keywords.read(py, |reader| match q {
            Some(q) => reader.potts_field(path, &mut graph, q).map(PerVertex::Each),
            None => reader.field(path, &mut graph),
        })?;
        Ok((Self(graph), per_vertex_object(py, field)?))
    }
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Matrix(pub perfecta_io::Matrix);

#[pymethods]
impl Matrix {
    #[staticmethod]
    fn read_transitions(py: Python<'_>, path: PathBuf, keywords: Keywords) -> Result<Self> {
        keywords.read(py, |reader| reader.transitions(path)).map(Self)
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

    fn couplings(&self, py: Python<'_>) -> Result<Graph> {
        Ok(Graph(py.detach(|| self.0.couplings())?))
    }

    fn adjacency(&self, py: Python<'_>) -> Result<Graph> {
        read(py, |reader| self.0.adjacency(reader)).map(Graph)
    }
}
