//! Graphs as users bring them: with labels, weights, repeated edges and loops.

use std::sync::Arc;

use super::{Graph, Labels};
use crate::error::{Error, Result, require};
use crate::limits::check_graph_size;

/// A graph with its labels, its edge weights and, for a lattice, its side lengths. Clones are cheap, and
/// share whatever has been learnt about the graph.
#[derive(Clone, Debug)]
pub struct LabelledGraph {
    graph: Arc<Graph>,
    labels: Labels,
    weights: Result<Option<Arc<[f64]>>>,
    shape: Option<Vec<usize>>,
    is_matrix: bool,
}

impl LabelledGraph {
    /// The graph with the labels `0..n` and no weights.
    pub(crate) fn bare(graph: Graph) -> Self {
        Self {
            labels: Labels::numbered(0, graph.vertex_count()),
            graph: Arc::new(graph),
            weights: Ok(None),
            shape: None,
            is_matrix: false,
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
    /// Weights that disagree are an error only here, since a model that ignores weights is not affected.
    pub fn weights(&self) -> Result<Option<&[f64]>> {
        self.weights.as_ref().map(Option::as_deref).map_err(Clone::clone)
    }

    /// Whether the graph came as a matrix with a weight other than 1. Fitted networks come so, and their weights
    /// mean nothing without the values of the spins. A matrix of zeros and ones is a plain graph.
    pub fn is_weighted_matrix(&self) -> bool {
        self.is_matrix && matches!(self.weights, Ok(Some(_)))
    }

    /// The side lengths of a lattice whose vertices are numbered in row-major order.
    pub fn shape(&self) -> Option<&[usize]> {
        self.shape.as_deref()
    }

    /// The same graph with other labels.
    pub fn with_labels(self, labels: Labels) -> Result<Self> {
        let vertices = self.graph.vertex_count();
        require!(labels.len() == vertices, "{} labels were given for {vertices} vertices", labels.len());
        Ok(Self { labels, ..self })
    }

    /// The same graph, known to be a lattice with these side lengths in row-major order.
    pub fn with_shape(self, shape: Vec<usize>) -> Result<Self> {
        let cells = shape.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
        require!(
            cells == Some(self.labels.len()),
            "the shape {shape:?} does not hold {} vertices",
            self.labels.len()
        );
        Ok(Self { shape: Some(shape), ..self })
    }
}

/// Two listings of one edge whose weights differ.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the edge {} - {} has both weight {} and weight {}", ends[0], ends[1], weights[0], weights[1])]
pub struct WeightConflict {
    /// The labels of the edge's ends.
    pub ends: [String; 2],
    /// The two weights, the earlier listing first.
    pub weights: [f64; 2],
    /// Where the two were listed, as given to [`EdgeList::push`].
    pub lines: [u32; 2],
}

/// Edges in the order and multiplicity in which a file or an array lists them.
#[derive(Clone, Debug, Default)]
pub struct EdgeList {
    listed: Vec<Listing>,
    loops: usize,
    is_matrix: bool,
}

#[derive(Clone, Copy, Debug)]
struct Listing {
    ends: [u32; 2],
    weight: f64,
    line: u32,
}

impl EdgeList {
    /// Adds an edge. `line` says where it came from, for messages. A loop is counted and dropped.
    pub fn push(&mut self, u: usize, v: usize, weight: f64, line: u32) -> Result<()> {
        // Many files list each edge in both directions.
        check_graph_size(u.max(v) as u128 + 1, self.listed.len() as u128 / 2 + 1)?;
        require!(weight.is_finite(), "an edge weight must be a finite number, not {weight}");
        if u == v {
            self.loops += 1;
        } else {
            require!(
                self.listed.try_reserve(1).is_ok(),
                "{} listed edges are all that fit in memory",
                self.listed.len()
            );
            self.listed.push(Listing { ends: [u as u32, v as u32], weight, line });
        }
        Ok(())
    }

    /// What the user should be told of the loops that were dropped, if any were.
    pub fn note(&self) -> Option<String> {
        let loops = self.loops;
        (loops > 0).then(|| format!("dropped {loops} self-loop{}", if loops == 1 { "" } else { "s" }))
    }

    /// Records that the edges are the cells of a matrix, for [`LabelledGraph::is_weighted_matrix`].
    pub fn mark_as_matrix(&mut self) {
        self.is_matrix = true;
    }

    /// Replaces every vertex `v` by `column(v)`, which must be one-to-one.
    pub fn renumber(&mut self, column: impl Fn(u32) -> u32) {
        self.listed.iter_mut().for_each(|listing| listing.ends = listing.ends.map(&column));
    }

    /// Merges repeated edges and builds the graph. `describe` words the error that a weighted model will meet
    /// if two listings of an edge disagree.
    pub fn finish(
        mut self,
        labels: Labels,
        describe: impl FnOnce(WeightConflict) -> String,
    ) -> Result<LabelledGraph> {
        let vertices = labels.len();
        for listing in &mut self.listed {
            listing.ends.sort_unstable();
            let end = listing.ends[1];
            require!(
                (end as usize) < vertices,
                "an edge ends at vertex {end}, but there are {vertices} vertices"
            );
        }
        self.listed.sort_unstable_by_key(|listing| (listing.ends, listing.line));
        let mut conflict: Option<[Listing; 2]> = None;
        self.listed.dedup_by(|later, first| {
            let repeated = later.ends == first.ends;
            if repeated
                && later.weight != first.weight
                && conflict.is_none_or(|[_, known]| later.line < known.line)
            {
                conflict = Some([*first, *later]);
            }
            repeated
        });
        check_graph_size(vertices as u128, self.listed.len() as u128)?;
        let weights = match conflict {
            Some(pair) => Err(Error::Invalid(describe(WeightConflict {
                ends: pair[0].ends.map(|end| labels.get(end as usize).into_owned()),
                weights: pair.map(|listing| listing.weight),
                lines: pair.map(|listing| listing.line),
            }))),
            None if self.listed.iter().all(|listing| listing.weight == 1.0) => Ok(None),
            None => Ok(Some(self.listed.iter().map(|listing| listing.weight).collect())),
        };
        let graph = Graph::from_pairs(vertices, self.listed.iter().map(|listing| listing.ends.into()));
        Ok(LabelledGraph { graph: Arc::new(graph), labels, weights, shape: None, is_matrix: self.is_matrix })
    }
}
