//! Looking for a good order, at a cost in proportion to what it can save.

use std::cell::LazyCell;
use std::sync::Arc;

use super::cost::{LARGEST_BUCKET, Price, Shape, WIDEST_SCOPE, amount};
use super::min_fill::min_fill;
use super::order::{Limit, Order, Trial};
use super::quick::{Quick, SMALL, TOO_SLOW, greedy_cost, holds_wide_ball, plain_score};
use super::schedule::{Schedule, sizes};
use super::sweep::sweep;
use super::tree::Tree;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::model::System;

/// The share of what it can save that the search may spend, and of another method's cost when that is ahead.
const SHARES: (f64, f64) = (0.12, 0.02);
/// The most that is spent on restarts at effort 1.
const LONGEST_SEARCH: f64 = 3e8;

/// What an order is wanted for.
pub(super) struct Search<'a> {
    pub system: &'a System,
    /// A graph that joins any two variables of a term.
    pub graph: &'a Graph,
    pub price: &'a dyn Fn(&Shape) -> Price,
    pub memory: f64,
    /// The cost to beat.
    pub ceiling: f64,
    pub effort: f64,
    pub control: &'a Control,
}

/// An order with its price.
pub(super) struct Candidate {
    pub tree: Arc<Tree>,
    pub sizes: Arc<[u16]>,
    pub shape: Shape,
    pub price: Price,
}

impl Candidate {
    pub fn schedule<'a>(&'a self, system: &'a System) -> Schedule<'a> {
        Schedule { system, tree: &self.tree, sizes: &self.sizes, given: &[] }
    }
}

/// The result of a search.
pub(super) enum Outcome {
    Found(Candidate),
    /// A search of this cost is worth making. The text is the reason to give if it is not made.
    Later(f64, String),
    /// The reason, and the bytes that would do if they are known.
    Refused(String, Option<f64>),
}

/// The reason to refuse a system whose terms alone rule elimination out. It takes no pass over the graph.
pub(super) fn too_dense(system: &System) -> Option<String> {
    let widest = system.factors().iter().map(|factor| factor.scope.len() - 1).max().unwrap_or(0);
    // Each step removes at most as many edges as its scope has variables.
    let width = widest.max(system.graph().edge_count().div_ceil(system.len().max(1)));
    (width > WIDEST_SCOPE).then(|| {
        format!(
            "every order has width {width} or more, so its tables would take over {}",
            least_bytes(width, 2.0)
        )
    })
}

fn least_bytes(width: usize, values: f64) -> String {
    amount((0..width).fold(8.0, |bytes: f64, _| (bytes * values).min(1e300)))
}

/// The best order so far.
struct Best {
    candidate: Option<Candidate>,
    /// The width and the cells of the best order, even if it is too wide for a tree.
    extent: Option<(usize, f64)>,
    /// The last round that made a marked gain.
    improved: u32,
}

impl Search<'_> {
    /// Searches at about this cost or less.
    pub fn run(&self, budget: f64) -> Result<Outcome> {
        let (graph, count) = (self.graph, self.graph.vertex_count());
        let linear = 40.0 * (count + graph.edge_count()) as f64;
        if count > SMALL && budget < linear {
            return Ok(Outcome::Later(linear, TOO_SLOW.into()));
        }
        let quick = Quick::find(graph, self.control)?;
        let mut best = Best { candidate: None, extent: quick.extent, improved: 0 };
        let sizes = LazyCell::new(|| Arc::<[u16]>::from(sizes(self.system)));
        if let Some(tree) = &quick.tree {
            best.keep(self.candidate(tree.clone(), &sizes));
        } else if let Some((width, cells)) = &mut best.extent {
            let beyond_two = self.least_values() / 2.0;
            *cells = (0..=*width).fold(*cells, |cells, _| (cells * beyond_two).min(1e300));
        }
        if best.candidate.is_none() && count > 2 * SMALL {
            let probe = 1.5e6 + 10.0 * count as f64;
            if budget < probe {
                return Ok(Outcome::Later(probe, self.reason(&best)));
            }
            if holds_wide_ball(graph, self.control)? {
                return Ok(Outcome::Refused(self.reason(&best), None));
            }
        }
        let (mut spent, mut round, mut last) = (0.0, u32::from(quick.greedy), greedy_cost(graph));
        loop {
            let worth = self.worth(&best, round);
            if spent + last >= worth {
                return Ok(self.conclude(best));
            }
            if spent + last > budget {
                // The next call starts again, so it asks for all that it wants unless that is a great deal more.
                return Ok(Outcome::Later(worth.min(30.0 * spent + 1.5 * last), self.reason(&best)));
            }
            let before = best.extent.map_or(f64::INFINITY, |extent| extent.1);
            let trials = self.restart(round, &sizes, before)?;
            last = trials.iter().map(|trial| trial.spent).sum();
            let orders = trials.into_iter().filter_map(|trial| trial.order);
            if let Some(Order { vertices, width, cells }) = orders.min_by(|a, b| a.cells.total_cmp(&b.cells))
            {
                best.extent = Some((width, cells));
                best.improved = if cells < 0.9 * before { round } else { best.improved };
                if width <= WIDEST_SCOPE {
                    best.keep(self.candidate(Arc::new(Tree::new(graph, &vertices, self.control)?), &sizes));
                    last += 2.0 * linear;
                }
            }
            (spent, round) = (spent + last, round + 1);
        }
    }

    fn candidate(&self, tree: Arc<Tree>, sizes: &Arc<[u16]>) -> Candidate {
        let shape = Shape::of(Schedule { system: self.system, tree: &tree, sizes, given: &[] });
        Candidate { price: (self.price)(&shape), shape, tree, sizes: sizes.clone() }
    }

    fn least_values(&self) -> f64 {
        self.system.sites().items().iter().map(|site| site.support_size()).min().unwrap_or(2) as f64
    }

    fn fits(&self, candidate: &Candidate) -> bool {
        candidate.price.bytes <= self.memory && candidate.shape.largest_bucket <= LARGEST_BUCKET
    }

    /// What the whole search may cost, given the best order after this many rounds.
    fn worth(&self, best: &Best, round: u32) -> f64 {
        let longest = self.effort * LONGEST_SEARCH;
        let fitting = best.candidate.as_ref().filter(|candidate| self.fits(candidate));
        // On a lattice nothing beats the first sweep, and a small graph soon has no better order left.
        let stake = fitting.map_or(500.0, |candidate| candidate.shape.cells / 1e7);
        if round > 0 && f64::from(round) > self.effort * (12.0 + stake + 6.0 * f64::from(best.improved)) {
            return 0.0;
        }
        if let Some(candidate) = fitting.filter(|candidate| candidate.price.cost < self.ceiling) {
            return longest.min(SHARES.0 * candidate.price.avoidable);
        }
        // Min-fill can be better than a sweep by any amount, but restarts seldom take a fifth off its width.
        if round == 0 {
            // It seldom does where no sweep fits and the graph is much denser than a tree.
            let is_tangled =
                best.candidate.is_none() && 4 * self.graph.edge_count() > 7 * self.graph.vertex_count();
            return if is_tangled { SHARES.1 } else { SHARES.0 } * self.ceiling.min(f64::MAX);
        }
        let Some((width, cells)) = best.extent else { return 0.0 };
        let hoped = (0..1 + width / 5).fold(cells, |cells, _| cells / self.least_values());
        if hoped > self.ceiling || hoped > self.memory { 0.0 } else { longest.min(SHARES.1 * self.ceiling) }
    }

    /// Plain min-fill in round 0, and later a sweep from a random vertex and min-fill with noise.
    fn restart(&self, round: u32, sizes: &[u16], cells: f64) -> Result<[Trial; 2]> {
        let (size, limit) = (|v: usize| f64::from(sizes[v]), Limit { width: WIDEST_SCOPE + 6, cells });
        let random =
            |v: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&(v as u64).to_le_bytes(), round.into()) as u32;
        let start = random(sizes.len()) as usize % sizes.len();
        let (noise, per_degree) = ([64, 128, 256, 512][round as usize % 4], [0, 16, 64][round as usize % 3]);
        let score = |v: usize, fill: u32, degree: u32| match round {
            0 => plain_score(v, fill, degree),
            _ => fill * 64 + degree * per_degree + random(v) % noise,
        };
        let swept = sweep(self.graph, size, Some(start), limit, self.control)?;
        Ok([swept, min_fill(self.graph, size, score, limit, self.control)?])
    }

    fn conclude(&self, best: Best) -> Outcome {
        match best.candidate {
            Some(candidate) if self.fits(&candidate) => Outcome::Found(candidate),
            _ => {
                let usable =
                    best.candidate.as_ref().filter(|best| best.shape.largest_bucket <= LARGEST_BUCKET);
                Outcome::Refused(self.reason(&best), usable.map(|candidate| candidate.price.bytes))
            }
        }
    }

    fn reason(&self, best: &Best) -> String {
        let (width, bytes) = match (&best.candidate, best.extent) {
            (Some(Candidate { shape, price, .. }), _) => (shape.width.to_string(), amount(price.bytes)),
            (None, Some((width, cells))) => (width.to_string(), format!("over {}", amount(2.0 * cells))),
            (None, None) => {
                let bytes = least_bytes(WIDEST_SCOPE + 1, self.least_values());
                (format!("above {WIDEST_SCOPE}"), format!("over {bytes}"))
            }
        };
        let hindrance = match &best.candidate {
            Some(candidate) if self.fits(candidate) => "and too long to make".into(),
            Some(candidate) if candidate.price.bytes <= self.memory => "with over 2^32 entries in one".into(),
            _ => format!("where {} is allowed", amount(self.memory)),
        };
        format!("the best order found has width {width}, and its tables would take {bytes}, {hindrance}")
    }
}

impl Best {
    fn keep(&mut self, candidate: Candidate) {
        self.extent = Some((candidate.shape.width, candidate.shape.cells));
        self.candidate = Some(candidate);
    }
}
