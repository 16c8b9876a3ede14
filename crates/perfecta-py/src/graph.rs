//! Graphs and square matrices.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use perfecta::{Domain, EdgeList, LabelledGraph, Provenance};
use pyo3::prelude::*;

use crate::error::Result;
use crate::labels::Labels;

use crate::reading::Keywords;
use crate::work::{read, warn};

/// Where the weights came from, why they cannot be used, the two flags of a [`Provenance`], and the vertices' attributes.
type Origin = (Option<String>, Option<String>, bool, bool, Vec<String>);

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Graph(pub Domain);

impl Graph {
    pub fn finite(graph: LabelledGraph) -> Self {
        Self(Domain::Graph(graph))
    }
}

#[pymethods]
impl Graph {
    #[staticmethod]
    fn is_generator(text: &str) -> bool {
        LabelledGraph::is_generator(text)
    }

    /// The name of the infinite lattice that it is, if it is one.
    fn lattice(&self) -> Option<String> {
        if let Domain::Lattice(lattice) = &self.0 { Some(lattice.to_string()) } else { None }
    }

    #[staticmethod]
    fn read(py: Python<'_>, name: PathBuf, keywords: Keywords) -> Result<Self> {
        keywords.read(py, |reader| reader.domain(name)).map(Self)
    }

    /// The place of the weights among the edges' attributes, each given with whether it holds numbers.
    #[staticmethod]
    fn choose_weight(weight: &str, attributes: Vec<(String, bool)>) -> Result<Option<usize>> {
        let attributes: Vec<_> =
            attributes.iter().map(|(name, is_number)| (name.as_str(), *is_number)).collect();
        Ok(perfecta_io::Weight::of_keyword(Some(weight)).choose(&attributes, perfecta::Spelling::Keywords)?)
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
        let (source, refusal, is_matrix, has_implied_vertices, attributes) = origin;
        let (ends, weights) = (ends.as_slice()?, weights.as_ref().map(|own| own.as_slice()).transpose()?);
        let (graph, note) = py.detach(|| -> Result<_> {
            let mut list = EdgeList::default();
            list.provenance =
                Provenance { weights: source, is_matrix, has_implied_vertices, ..Provenance::default() };
            attributes.iter().for_each(|name| list.provenance.watch_vertex_attribute(name));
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
        Ok(Self::finite(shape.into_iter().try_fold(graph, LabelledGraph::with_shape)?))
    }

    fn labels(&self) -> Result<Labels> {
        Ok(Labels(self.0.graph()?.labels().clone()))
    }

    fn shape(&self) -> Option<&[usize]> {
        self.0.graph().ok()?.shape()
    }

    fn origin(&self) -> Origin {
        let Ok(graph) = self.0.graph() else { return Origin::default() };
        let Provenance { weights, is_matrix, has_implied_vertices, field_attribute, .. } =
            graph.provenance().clone();
        let fault = graph.weights().err().map(|fault| fault.to_string());
        (weights, fault, is_matrix, has_implied_vertices, Vec::from_iter(field_attribute))
    }

    fn diagonal(&self) -> Result<Vec<(usize, f64)>> {
        Ok(self.0.graph()?.diagonal().to_vec())
    }

    /// The graph with the isolated vertices that these names declare.
    fn declare(&self, py: Python<'_>, names: Vec<String>) -> Result<Self> {
        let mut graph = self.0.graph()?.clone();
        read(py, |reader| reader.declare_vertices(&mut graph, &names))?;
        Ok(Self::finite(graph))
    }

    fn edge_count(&self) -> Result<usize> {
        Ok(self.0.graph()?.graph().edge_count())
    }

    fn ends<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray1<u32>>> {
        let edges = self.0.graph()?.graph().edges();
        Ok(edges.flat_map(|(u, v)| [u as u32, v as u32]).collect::<Vec<_>>().into_pyarray(py))
    }

    fn weights<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyArray1<f64>>>> {
        Ok(self.0.graph()?.weights()?.map(|weights| PyArray1::from_slice(py, weights)))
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
        Ok(Graph::finite(py.detach(|| self.0.couplings())?))
    }

    fn adjacency(&self, py: Python<'_>) -> Result<Graph> {
        read(py, |reader| self.0.adjacency(reader)).map(Graph::finite)
    }
}
