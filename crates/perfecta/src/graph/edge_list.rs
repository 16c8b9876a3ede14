//! Edges as files and arrays list them, with repeats and loops.

use std::fmt;
use std::sync::Arc;

use super::{Graph, LabelledGraph, Labels, Provenance};
use crate::error::{Error, Result, require};
use crate::limits::{check_graph_fits, check_graph_size};

/// Two listings of one edge that leave its weight in doubt: their weights differ, or they have the same direction,
/// so that they may be meant to add up.
#[derive(Clone, Debug)]
pub struct WeightConflict {
    /// The labels of the edge's ends.
    pub ends: [String; 2],
    /// The two weights, the earlier listing first.
    pub weights: [f64; 2],
    /// Where the two were listed, as given to [`EdgeList::push`].
    pub lines: [u32; 2],
}

impl fmt::Display for WeightConflict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [u, v] = &self.ends;
        let [first, later] = self.weights;
        if first != later {
            return write!(out, "the edge {u} - {v} has both weight {first} and weight {later}");
        }
        write!(
            out,
            "the edge {u} - {v} is listed twice in one direction with weight {first}, which could be one bond or \
             two that add up; list it once, with its whole weight"
        )
    }
}

impl std::error::Error for WeightConflict {}

/// Edges in the order and multiplicity in which a file or an array lists them.
#[derive(Clone, Debug, Default)]
pub struct EdgeList {
    /// How the edges were given.
    pub provenance: Provenance,
    listed: Vec<ListedEdge>,
    loops: Vec<ListedEdge>,
    /// The first reason why the weights cannot be used.
    refusal: Option<String>,
}

#[derive(Clone, Copy, Debug)]
struct ListedEdge {
    ends: [u32; 2],
    weight: f64,
    line: u32,
    /// While repeats are merged, a bit for each direction in which the edge has been listed.
    directions: u8,
}

impl EdgeList {
    /// Adds an edge. `line` says where it came from, for messages. A loop is kept apart from the edges.
    pub fn push(&mut self, u: usize, v: usize, weight: f64, line: u32) -> Result<()> {
        // Many files list each edge in both directions.
        check_graph_size(u.max(v) as u128 + 1, (self.listed.len() + self.loops.len()) as u128 / 2 + 1)?;
        require!(weight.is_finite(), "an edge weight must be a finite number, not {weight}");
        let list = if u == v { &mut self.loops } else { &mut self.listed };
        require!(list.try_reserve(1).is_ok(), "{} listed edges are all that fit in memory", list.len());
        list.push(ListedEdge { ends: [u as u32, v as u32], weight, line, directions: 0 });
        Ok(())
    }

    /// The ends, the weight and the line of everything that was pushed, with the loops last.
    pub fn listings(&self) -> impl Iterator<Item = ([u32; 2], f64, u32)> {
        self.listed.iter().chain(&self.loops).map(|listing| (listing.ends, listing.weight, listing.line))
    }

    /// What the user should be told of the loops, if there are any and nothing is made of them.
    pub fn note(&self) -> Option<String> {
        let loops = self.loops.len();
        (loops > 0).then(|| format!("dropped {loops} self-loop{}", if loops == 1 { "" } else { "s" }))
    }

    /// Makes [`LabelledGraph::weights`] fail. Only the first reason is kept.
    pub fn refuse_weights(&mut self, reason: String) {
        self.refusal.get_or_insert(reason);
    }

    /// The reason that was given to [`EdgeList::refuse_weights`].
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// Makes every weight 1, whatever was stated.
    pub fn forget_weights(&mut self) {
        self.listed.iter_mut().for_each(|listing| listing.weight = 1.0);
        self.provenance.weights = None;
        self.refusal = None;
    }

    /// Replaces every vertex `v` by `column(v)`, which must be one-to-one.
    pub fn renumber(&mut self, column: impl Fn(u32) -> u32) {
        for listing in self.listed.iter_mut().chain(&mut self.loops) {
            listing.ends = listing.ends.map(&column);
        }
    }

    /// Merges repeated edges and builds the graph. `describe` words the error that a weighted model will meet
    /// if two listings of an edge conflict.
    pub fn finish(
        mut self,
        labels: Labels,
        describe: impl FnOnce(WeightConflict) -> String,
    ) -> Result<LabelledGraph> {
        let vertices = labels.len();
        for listing in self.listed.iter_mut().chain(&mut self.loops) {
            listing.directions = if listing.ends.is_sorted() { 0b01 } else { 0b10 };
            listing.ends.sort_unstable();
            let end = listing.ends[1];
            require!(
                (end as usize) < vertices,
                "an edge ends at vertex {end}, but there are {vertices} vertices"
            );
        }
        let conflict = self.merge_repeats();
        check_graph_fits(vertices as u128, self.listed.len() as u128, size_of::<f64>())?;
        let weights = match (self.refusal, conflict) {
            (Some(reason), _) => Err(Error::Invalid(reason)),
            (None, Some(pair)) => Err(Error::Invalid(describe(WeightConflict {
                ends: pair[0].ends.map(|end| labels.get(end as usize).into_owned()),
                weights: pair.map(|listing| listing.weight),
                lines: pair.map(|listing| listing.line),
            }))),
            (None, None) if self.listed.iter().all(|listing| listing.weight == 1.0) => Ok(None),
            (None, None) => Ok(Some(self.listed.iter().map(|listing| listing.weight).collect())),
        };
        self.loops.retain(|listing| self.provenance.weights.is_some() && listing.weight != 0.0);
        self.loops.sort_by_key(|listing| listing.ends);
        let graph = Graph::from_pairs(vertices, self.listed.iter().map(|listing| listing.ends.into()));
        Ok(LabelledGraph {
            graph: Arc::new(graph),
            labels,
            weights,
            shape: None,
            diagonal: self.loops.iter().map(|listing| (listing.ends[0] as usize, listing.weight)).collect(),
            provenance: Arc::new(self.provenance),
        })
    }

    /// Keeps the first listing of each edge, and returns the conflict that comes first in the file.
    fn merge_repeats(&mut self) -> Option<[ListedEdge; 2]> {
        let are_stated = self.provenance.weights.is_some();
        let mut conflict: Option<[ListedEdge; 2]> = None;
        self.listed.sort_unstable_by_key(|listing| (listing.ends, listing.line));
        self.listed.dedup_by(|later, first| {
            if later.ends != first.ends {
                return false;
            }
            let may_add_up = are_stated && later.weight != 0.0 && first.directions & later.directions != 0;
            let is_earliest = conflict.is_none_or(|[_, known]| later.line < known.line);
            if (later.weight != first.weight || may_add_up) && is_earliest {
                conflict = Some([*first, *later]);
            }
            first.directions |= later.directions;
            true
        });
        conflict
    }
}
