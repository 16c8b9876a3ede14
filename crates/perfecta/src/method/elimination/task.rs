//! Elimination for sums rather than for rows.

use std::sync::Arc;

use super::cost::{Price, Shape};
use super::search::{Candidate, Outcome, Search, too_dense};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::method::Options;
use crate::model::System;

/// The most that an exact sum may cost at effort 1.
const LONGEST_SUM: f64 = 6e11;

/// A system whose sums are wanted. Every site allows two values or more.
pub(crate) struct Task<'a> {
    pub system: &'a System,
    pub options: &'a Options,
    pub control: &'a Control,
}

impl Task<'_> {
    /// An order that fits, and in which each of the pairs of distinct variables shares a bucket. Or else the reason.
    pub(super) fn order(
        &self,
        pairs: &[[usize; 2]],
        price: &dyn Fn(&Shape) -> Price,
    ) -> Result<Result<Candidate, String>> {
        let Self { system, options, control } = *self;
        let graph =
            match too_dense(system).map_or_else(|| system.interactions().map_err(|e| e.to_string()), Err) {
                Ok(graph) => graph,
                Err(reason) => return Ok(Err(reason)),
            };
        let joined = pairs.iter().any(|&[u, v]| !graph.has_edge(u, v)).then(|| {
            let extra = pairs.iter().map(|&[u, v]| (u.min(v), u.max(v)));
            let mut all: Vec<_> = graph.edges().chain(extra).map(|(u, v)| (u as u32, v as u32)).collect();
            all.sort_unstable();
            all.dedup();
            Arc::new(Graph::from_pairs(system.len(), all.iter().copied()))
        });
        let (memory, effort, graph) =
            (options.memory as f64, options.effort, joined.as_ref().unwrap_or(graph));
        let ceiling = effort * LONGEST_SUM;
        Ok(match (Search { system, graph, price, memory, ceiling, effort, control }).run(f64::INFINITY)? {
            Outcome::Found(found) if found.price.cost <= ceiling => Ok(found),
            Outcome::Found(found) => Err(format!(
                "the best order found has width {} and would take about {:.0} minutes, which needs a larger effort",
                found.shape.width,
                found.price.cost / 6e10
            )),
            Outcome::Later(_, reason) | Outcome::Refused(reason, _) => Err(reason),
        })
    }
}

/// Reports the share of some work that is done, every million entries or so.
pub(super) struct Watch<'a> {
    done: usize,
    total: f64,
    progress: &'a mut dyn FnMut(f64),
}

impl<'a> Watch<'a> {
    pub fn new(total: f64, progress: &'a mut dyn FnMut(f64)) -> Self {
        Self { done: 0, total, progress }
    }

    #[inline(always)]
    pub fn add(&mut self, entries: usize) {
        self.done += entries;
        if self.done % (1 << 20) < entries {
            (self.progress)(self.done as f64 / self.total);
        }
    }
}
