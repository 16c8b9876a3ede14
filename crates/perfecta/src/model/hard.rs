//! Models given by constraints and plain weights: colourings, hard-core, two-spin systems, matchings, orientations.

use std::sync::Arc;

use super::{Bond, FactorGraph, Interned, Model, PerVertex, Site, numbered_values};
use crate::error::{Error, Result, require};
use crate::graph::{Graph, LabelledGraph, Labels};
use crate::limits::{MAX_EDGES, MAX_VARIABLES, check_memory};
use crate::real::Weight;

const NON_NEGATIVE: &str = "a finite number that is not negative";

/// The memory of a variable that stands for an edge, with its label, and of the two literals that it is in `sink-free`.
const EDGE_VARIABLE_BYTES: usize = 200;

fn is_weight(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

impl Model {
    /// Uniform proper colourings with the colours `0..q`.
    pub fn coloring(graph: &LabelledGraph, q: usize) -> Result<Self> {
        colorings(graph, q, Interned::uniform(Site::Flat(q), graph.labels().len()))
    }

    /// Uniform proper colourings in which each vertex takes a colour from its list, or any if it has none.
    pub fn list_coloring(graph: &LabelledGraph, q: usize, lists: &[Option<Vec<usize>>]) -> Result<Self> {
        let labels = graph.labels();
        require!(
            lists.len() == labels.len(),
            "{} lists were given for {} vertices",
            lists.len(),
            labels.len()
        );
        for (v, list) in lists.iter().enumerate() {
            for &color in list.iter().flatten() {
                require!(
                    color < q,
                    "the list of {} holds {color}, but colours count from 0 and q is {q}",
                    labels.get(v)
                );
            }
        }
        let sites = Interned::keyed(lists, |list| {
            let Some(list) = list else { return Site::Flat(q) };
            let sorted: std::collections::BTreeSet<u16> = list.iter().map(|&color| color as u16).collect();
            Site::list(q, sorted.into_iter().collect())
        });
        colorings(graph, q, sites)
    }

    /// Independent sets, weighted by the product of the fugacities of their members.
    pub fn hard_core(graph: &LabelledGraph, fugacity: impl Into<PerVertex>) -> Result<Self> {
        two_spin("hardcore", graph, [0.0, 1.0], "fugacity", &fugacity.into())
    }

    /// Values 0 and 1, with weight `beta` per 1-1 edge, `gamma` per 0-0 edge and `lambda` per 1.
    pub fn two_spin(
        graph: &LabelledGraph,
        beta: f64,
        gamma: f64,
        lambda: impl Into<PerVertex>,
    ) -> Result<Self> {
        require!(is_weight(beta), "beta must be {NON_NEGATIVE}, not {beta}");
        require!(is_weight(gamma), "gamma must be {NON_NEGATIVE}, not {gamma}");
        two_spin("two-spin", graph, [beta, gamma], "lambda", &lambda.into())
    }

    /// Matchings, weighted by the product of the fugacities of their edges. There is a variable per edge, in the
    /// order of [`Graph::edges`], labelled `u-v`.
    pub fn matching(graph: &LabelledGraph, fugacity: impl Into<PerVertex>) -> Result<Self> {
        let base = graph.graph();
        let vertices = 0..base.vertex_count();
        check_line_graph(graph)?;
        let pairs = vertices.map(|v| &base.arc_edges()[base.arcs(v)]).flat_map(|edges| {
            edges.iter().enumerate().flat_map(move |(slot, &a)| edges[..slot].iter().map(move |&b| (a, b)))
        });
        let line_graph = LabelledGraph::bare(Graph::from_pairs(base.edge_count(), pairs))
            .with_labels(edge_labels(graph)?)?;
        let mut system = Arc::unwrap_or_clone(Self::hard_core(&line_graph, fugacity)?.system);
        system.matching = Some(base.edges().map(|(u, v)| [u as u32, v as u32]).collect());
        Self::new(
            "matching",
            line_graph.labels().clone(),
            Interned::uniform([0, 1].into(), system.len()),
            system,
        )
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
        let mut formula = FactorGraph::new(edge_labels(graph)?, &vec![2; base.edge_count()])?;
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

/// The label `u-v` for each edge. Quoting keeps them distinct when the vertices' own contain the separator.
fn edge_labels(graph: &LabelledGraph) -> Result<Labels> {
    let name = |v| {
        let name = graph.labels().get(v);
        if name.contains(['-', '"']) { format!("{name:?}").into() } else { name }
    };
    Labels::named(graph.graph().edges().map(|(u, v)| format!("{}-{}", name(u), name(v))).collect())
}

fn colorings(graph: &LabelledGraph, q: usize, sites: Interned<Site>) -> Result<Model> {
    let bonds = Interned::uniform(Bond::Equal(Weight::ZERO), graph.graph().edge_count());
    Model::on_graph("coloring", graph, numbered_values(q)?, sites, bonds).map(Model::nominal)
}

fn two_spin(
    name: &'static str,
    graph: &LabelledGraph,
    [beta, gamma]: [f64; 2],
    field: &str,
    odds: &PerVertex,
) -> Result<Model> {
    let odds = odds.checked(field, graph.labels(), NON_NEGATIVE, is_weight)?;
    let sites = odds.map(|&odds| Site::new([Weight::ONE, Weight::plain(odds)]));
    let bond = Bond::Table { columns: 2, entries: [gamma, 1.0, 1.0, beta].map(Weight::plain).into() };
    Model::on_graph(name, graph, [0, 1].into(), sites, Interned::uniform(bond, graph.graph().edge_count()))
}
