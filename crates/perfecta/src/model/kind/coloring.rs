//! Proper colourings.

use super::{GRAPH, Kind, Q};
use crate::error::{Result, check_count, require};
use crate::graph::LabelledGraph;
use crate::model::{Argument, Bond, Fallback, Form, Interned, Model, Site, Value, numbered_values};
use crate::real::Weight;

pub(super) const COLORING: Kind = Kind::new(
    "coloring",
    "Uniform proper colourings with the colours 0 to q - 1.",
    &[
        GRAPH,
        Q,
        Argument::new("lists", Form::Lists, "FILE", "The colours that some vertices may take")
            .or(Fallback::Absent),
    ],
    |spec| match spec.get("lists") {
        None => Model::coloring(spec.graph()?, spec.whole("q")?),
        Some(Value::Lists(lists)) => Model::list_coloring(spec.graph()?, spec.whole("q")?, lists),
        Some(_) => Err(spec.misfit("lists", "lists of colours")),
    },
);

impl Model {
    /// Uniform proper colourings with the colours `0..q`.
    pub fn coloring(graph: &LabelledGraph, q: usize) -> Result<Self> {
        colorings(graph, q, Interned::uniform(Site::Flat(q), graph.labels().len()))
    }

    /// Uniform proper colourings in which each vertex takes a colour from its list, or any if it has none.
    pub fn list_coloring(graph: &LabelledGraph, q: usize, lists: &[Option<Vec<usize>>]) -> Result<Self> {
        let labels = graph.labels();
        check_count(lists.len(), "lists", labels.len(), "vertices")?;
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
}

fn colorings(graph: &LabelledGraph, q: usize, sites: Interned<Site>) -> Result<Model> {
    let bonds = Interned::uniform(Bond::Equal(Weight::ZERO), graph.graph().edge_count());
    Model::on_graph("coloring", graph, numbered_values(q)?, sites, bonds).map(Model::nominal)
}
