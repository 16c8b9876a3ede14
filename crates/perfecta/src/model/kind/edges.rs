//! Models with a variable for each edge: matchings and orientations.

use super::{GRAPH, Kind, Variables};
use crate::error::{Error, Result, require};
use crate::graph::{Graph, LabelledGraph};
use crate::limits::{MAX_EDGES, MAX_VARIABLES, check_memory};
use crate::model::{Argument, FactorGraph, Form, Interned, Model, PerVertex};
use std::sync::Arc;

const FUGACITY: Argument =
    Argument::new("fugacity", Form::PerEdge, "L", "The weight of a matched edge: a number, or one for each");

pub(super) const MATCHING: Kind = Kind::new(
    "matching",
    "Matchings, weighted by the product of their edges' fugacities.",
    &[GRAPH, FUGACITY],
    |spec| Model::matching(spec.graph()?, spec.numbers("fugacity")?),
)
.with_variables(Variables::Edges);

pub(super) const SINK_FREE: Kind =
    Kind::new("sink-free", "Uniform orientations in which an edge leaves every vertex.", &[GRAPH], |spec| {
        Model::sink_free(spec.graph()?)
    })
    .with_variables(Variables::Edges);

/// The memory of a variable that stands for an edge, with its label, and of the two literals that it is in `sink-free`.
const EDGE_VARIABLE_BYTES: usize = 200;

impl Model {
    /// Matchings, weighted by the product of the fugacities of their edges. There is a variable per edge, in the
    /// order of [`Graph::edges`], labelled `u-v`.
    pub fn matching(graph: &LabelledGraph, fugacity: impl Into<PerVertex>) -> Result<Self> {
        let base = graph.graph();
        let vertices = 0..base.vertex_count();
        check_line_graph(graph)?;
        let pairs = vertices.map(|v| &base.arc_edges()[base.arcs(v)]).flat_map(|edges| {
            edges.iter().enumerate().flat_map(move |(slot, &a)| edges[..slot].iter().map(move |&b| (a, b)))
        });
        struct LineGraph(LabelledGraph);
        let line_graph =
            base.analysis(|| LineGraph(LabelledGraph::bare(Graph::from_pairs(base.edge_count(), pairs))));
        let line_graph = line_graph.0.clone().with_labels(graph.edge_labels()?)?;
        let mut system = Arc::unwrap_or_clone(Self::hard_core(&line_graph, fugacity)?.system);
        system.matching = Some(base.edges().map(|(u, v)| [u as u32, v as u32]).collect());
        let values = Interned::uniform([0, 1].into(), system.len());
        Self::new("matching", line_graph.labels().clone(), values, system)
    }

    /// Uniform orientations in which an edge leaves every vertex. There is a variable per edge, in the order of
    /// [`Graph::edges`], labelled `u-v`. It is 1 if the edge points from `u` to `v`.
    pub fn sink_free(graph: &LabelledGraph) -> Result<Self> {
        let base = graph.graph();
        check_edge_variables(base, 0)?;
        if let Some(v) = (0..base.vertex_count()).find(|&v| base.degree(v) == 0) {
            return Err(Error::Infeasible(format!(
                "vertex {} has no edge, so it is a sink",
                graph.labels().get(v)
            )));
        }
        let mut formula = FactorGraph::new(graph.edge_labels()?, &vec![2; base.edge_count()])?;
        for v in 0..base.vertex_count() {
            let edges = base.arc_edges()[base.arcs(v)].iter().zip(base.neighbors(v));
            formula
                .add_clause(&edges.map(|(&edge, &u)| (edge as usize, v < u as usize)).collect::<Vec<_>>())?;
        }
        Ok(Self { name: "sink-free", ..formula.build()? })
    }
}

/// Refuses a variable for each edge, and a graph of this many more bytes on them, if that is too much.
fn check_edge_variables(graph: &Graph, more_bytes: usize) -> Result<()> {
    let edges = graph.edge_count();
    require!(
        edges <= MAX_VARIABLES,
        "this model has a variable for each of the {edges} edges, which is past the limit of {MAX_VARIABLES}"
    );
    check_memory(EDGE_VARIABLE_BYTES * edges + more_bytes, || format!("a model on {edges} edges"))
}

/// Refuses a graph in which too many pairs of edges meet, in terms of that graph and not of its line graph.
fn check_line_graph(graph: &LabelledGraph) -> Result<()> {
    let base = graph.graph();
    let degrees = || (0..base.vertex_count()).map(|v| base.degree(v));
    let meetings: usize = degrees().map(|degree| degree * degree.saturating_sub(1) / 2).sum();
    let hub =
        || degrees().position(|degree| degree == base.max_degree()).expect("a vertex has the largest degree");
    require!(
        meetings <= MAX_EDGES,
        "a matching has a constraint for each pair of edges that meet, and the {meetings} pairs here are past the limit \
         of {MAX_EDGES}: vertex {} alone has {} edges",
        graph.labels().get(hub()),
        base.max_degree()
    );
    check_edge_variables(base, size_of::<[u32; 2]>() * meetings)
}
