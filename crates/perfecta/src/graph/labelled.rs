//! Graphs as users bring them: with labels, weights and a diagonal.

use std::sync::Arc;

use super::{EdgeList, Graph, Labels};
use crate::error::{Error, Result, check_count, require};

/// A graph with its labels, its edge weights and, for a lattice, its side lengths. Clones are cheap, and
/// share whatever has been learnt about the graph.
#[derive(Clone, Debug)]
pub struct LabelledGraph {
    pub(super) graph: Arc<Graph>,
    pub(super) labels: Labels,
    pub(super) weights: Result<Option<Arc<[f64]>>>,
    pub(super) shape: Option<Vec<usize>>,
    pub(super) diagonal: Arc<[(usize, f64)]>,
    pub(super) provenance: Arc<Provenance>,
}

/// How a graph was given, as far as that bears on what it means.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    /// Where the weights were stated, such as `the column "strength"`. Without it, they are 1 by default, so that
    /// a repeated edge or a loop says nothing about them.
    pub weights: Option<String>,
    /// Whether the edges are the cells of a matrix.
    pub is_matrix: bool,
    /// Whether that matrix was given as one of couplings, whatever its cells are.
    pub is_couplings: bool,
    /// Whether only the edges name the vertices, so that one without an edge could not be given.
    pub has_implied_vertices: bool,
    /// An attribute of the vertices that could be meant as a field, and that was not read.
    pub field_attribute: Option<String>,
    /// The file, for messages.
    pub file: Option<String>,
}

impl Provenance {
    /// Takes note of an attribute of the vertices.
    pub fn watch_vertex_attribute(&mut self, name: &str) {
        const FIELDS: [&str; 6] = ["h", "field", "bias", "linear", "threshold", "thresholds"];
        if self.field_attribute.is_none() && FIELDS.iter().any(|field| name.eq_ignore_ascii_case(field)) {
            self.field_attribute = Some(name.into());
        }
    }

    /// A fault of the graph, under the name of its file.
    pub(crate) fn fault(&self, fault: String) -> Error {
        Error::Invalid(self.file.as_ref().map_or(fault.clone(), |file| format!("{file}: {fault}")))
    }
}

impl LabelledGraph {
    /// The graph with the labels `0..n` and no weights.
    pub(crate) fn bare(graph: Graph) -> Self {
        Self {
            labels: Labels::numbered(0, graph.vertex_count()),
            graph: Arc::new(graph),
            weights: Ok(None),
            shape: None,
            diagonal: Arc::default(),
            provenance: Arc::default(),
        }
    }

    /// The unweighted graph on `0..vertices` with these edges. Repeats are merged and loops dropped.
    pub fn from_edges(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        Self::from_weighted_edges(vertices, edges.into_iter().map(|(u, v)| (u, v, 1.0)))
    }

    /// The graph on `0..vertices` with these edges and weights.
    pub fn from_weighted_edges(
        vertices: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        let mut list = EdgeList::default();
        edges.into_iter().try_for_each(|(u, v, weight)| list.push(u, v, weight, 0))?;
        list.finish(Labels::numbered(0, vertices), |conflict| conflict.to_string())
    }

    /// The bare graph.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    /// The label of each vertex.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The weight of each edge in the order of [`Graph::edges`], or `None` if all are 1.
    ///
    /// Weights that disagree or are in doubt are an error only here, since a model that ignores weights is not affected.
    pub fn weights(&self) -> Result<Option<&[f64]>> {
        self.weights.as_ref().map(Option::as_deref).map_err(Clone::clone)
    }

    /// Whether the graph came as a matrix with a weight other than 1. Fitted networks come so, and their weights
    /// mean nothing without the values of the spins. A matrix of zeros and ones is a plain graph.
    pub fn is_weighted_matrix(&self) -> bool {
        self.provenance.is_matrix && matches!(self.weights, Ok(Some(_)))
    }

    /// How the graph was given.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// The vertex and the stated weight of each loop or diagonal cell, by vertex. They are not among the edges.
    pub fn diagonal(&self) -> &[(usize, f64)] {
        &self.diagonal
    }

    /// The same edges among more vertices. The new labels must include the old ones, in any order.
    pub fn among(&self, labels: Labels) -> Result<Self> {
        let column = |label: &str| {
            labels.position(label).ok_or_else(|| Error::Invalid(format!("the label {label:?} is missing")))
        };
        let columns = self.labels.iter().map(|label| column(&label)).collect::<Result<Vec<_>>>()?;
        let mut list = EdgeList::default();
        list.provenance = self.provenance().clone();
        let weights = self.weights().unwrap_or_else(|fault| {
            list.refuse_weights(fault.to_string());
            None
        });
        for (edge, (u, v)) in self.graph.edges().enumerate() {
            list.push(columns[u], columns[v], weights.map_or(1.0, |weights| weights[edge]), 0)?;
        }
        for &(vertex, weight) in self.diagonal() {
            list.push(columns[vertex], columns[vertex], weight, 0)?;
        }
        list.finish(labels, |conflict| conflict.to_string())
    }

    /// The side lengths of a lattice whose vertices are numbered in row-major order.
    pub fn shape(&self) -> Option<&[usize]> {
        self.shape.as_deref()
    }

    /// Whether its weights mean nothing without the values of the spins: it is a fitted network, or could be one.
    pub(crate) fn needs_coding(&self) -> bool {
        self.provenance.is_couplings || self.is_weighted_matrix()
    }

    /// The same graph, with all that has been learnt about it, and these weights in the order of [`Graph::edges`].
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        check_count(weights.len(), "weights", self.graph.edge_count(), "edges")?;
        for weight in &weights {
            require!(weight.is_finite(), "an edge weight must be a finite number, not {weight}");
        }
        Ok(Self { weights: Ok(Some(weights.into())), ..self })
    }

    /// The label `u-v` of each edge. Quoting keeps them distinct when the vertices' own contain the separator.
    pub fn edge_labels(&self) -> Result<Labels> {
        let name = |v| {
            let name = self.labels.get(v);
            if name.contains(['-', '"']) { format!("{name:?}").into() } else { name }
        };
        Labels::named(self.graph.edges().map(|(u, v)| format!("{}-{}", name(u), name(v))).collect())
    }

    /// The same graph with other labels.
    pub fn with_labels(self, labels: Labels) -> Result<Self> {
        check_count(labels.len(), "labels", self.graph.vertex_count(), "vertices")?;
        Ok(Self { labels, ..self })
    }

    /// The same graph, known to be a lattice with these side lengths in row-major order.
    pub fn with_shape(self, shape: Vec<usize>) -> Result<Self> {
        let cells = shape.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
        let vertices = self.labels.len();
        require!(cells == Some(vertices), "the shape {shape:?} does not hold {vertices} vertices");
        Ok(Self { shape: Some(shape), ..self })
    }
}
