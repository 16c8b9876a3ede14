//! Looking for a good order, at a cost in proportion to what it can save.

use std::sync::Arc;

use super::cost::{LARGEST_BUCKET, Price, Shape, WIDEST_SCOPE};
use super::schedule::{Schedule, sizes};
use super::tree::Tree;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::inference::amount;
use crate::inference::order::{Order, OrderSearch, SMALL, holds_wide_ball};
use crate::model::System;

/// The share of what it can save that the search may spend, and of another method's cost when that is ahead.
const SHARES: (f64, f64) = (0.12, 0.02);
/// The most that is spent on the search at effort 1.
const LONGEST_SEARCH: f64 = 6e8;
/// The widest order that annealing may bring within reach.
const WIDEST_START: usize = 48;

/// The reason given when even a quick order is not paid for.
pub(super) const TOO_SLOW: &str = "finding an order would take too long beside the job";

/// What an order is wanted for.
pub(super) struct Search<'a> {
    pub system: &'a System,
    /// A graph that joins any two variables of a term.
    pub graph: &'a Arc<Graph>,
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
    orders: OrderSearch,
    /// The last order that was narrow enough for a tree.
    candidate: Option<Candidate>,
}

impl Search<'_> {
    /// Searches at about this cost or less.
    pub fn run(&self, budget: f64) -> Result<Outcome> {
        let (graph, count) = (self.graph, self.graph.vertex_count());
        let linear = 40.0 * (count + graph.edge_count()) as f64;
        if count > SMALL && budget < linear {
            return Ok(Outcome::Later(linear, TOO_SLOW.into()));
        }
        let sizes = Arc::<[u16]>::from(sizes(self.system));
        let orders = OrderSearch::new(graph.clone(), sizes.clone(), WIDEST_START, self.control)?;
        let tree = narrow(&orders).map(|order| self.first_tree(order)).transpose()?;
        let mut best = Best { orders, candidate: tree.map(|tree| self.candidate(tree, &sizes)) };
        if best.candidate.is_none() && count > 2 * SMALL {
            let probe = 1.5e6 + 10.0 * count as f64;
            if budget < probe {
                return Ok(Outcome::Later(probe, self.reason(&best)));
            }
            if holds_wide_ball(graph, WIDEST_SCOPE, self.control)? {
                return Ok(Outcome::Refused(self.reason(&best), None));
            }
        }
        let mut spent_on_trees = 0.0;
        loop {
            let worth = self.worth(&best);
            let spent = best.orders.spent() + spent_on_trees;
            let next = best.orders.next_cost();
            if spent + next >= worth {
                return Ok(self.conclude(best));
            }
            if spent + next > budget {
                // The next call starts again, so it asks for all that it wants unless that is a great deal more.
                return Ok(Outcome::Later(worth.min(30.0 * spent + 1.5 * next), self.reason(&best)));
            }
            if best.orders.step(self.control)?
                && let Some(order) = narrow(&best.orders)
            {
                let tree = Arc::new(Tree::new(graph, &order.vertices, self.control)?);
                best.candidate = Some(self.candidate(tree, &sizes));
                spent_on_trees += 2.0 * linear;
            }
        }
    }

    /// The tree of the order that a search starts from. That depends on the graph alone, so a small graph keeps it.
    fn first_tree(&self, order: &Order) -> Result<Arc<Tree>> {
        if self.graph.vertex_count() > SMALL {
            return Tree::new(self.graph, &order.vertices, self.control).map(Arc::new);
        }
        let tree = || Tree::new(self.graph, &order.vertices, &Control::default());
        Ok(self.graph.analysis(|| tree().expect("nothing cancels this control")))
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

    /// What the whole search may cost, given the best order so far.
    fn worth(&self, best: &Best) -> f64 {
        let longest = self.effort * LONGEST_SEARCH;
        let round = best.orders.rounds();
        let fitting = best.candidate.as_ref().filter(|candidate| self.fits(candidate));
        // On a lattice nothing beats the first sweep, and a small graph soon has no better order left.
        let stake = fitting.map_or(0.0, |candidate| candidate.shape.cells / 1e8);
        if f64::from(round) > self.effort * (12.0 + stake + 6.0 * f64::from(best.orders.last_gain())) {
            return 0.0;
        }
        if let Some(candidate) = fitting.filter(|candidate| candidate.price.cost < self.ceiling) {
            return longest.min(SHARES.0 * candidate.price.avoidable);
        }
        // Min-fill can be better than a sweep by any amount.
        if round == 0 {
            // It seldom is where it has had a quick turn, or no sweep fits and the graph is much denser than a tree.
            let count = self.graph.vertex_count();
            let is_tangled = best.candidate.is_none() && 4 * self.graph.edge_count() > 7 * count;
            return if is_tangled || count <= SMALL { SHARES.1 } else { SHARES.0 }
                * self.ceiling.min(f64::MAX);
        }
        let Some(order) = best.orders.best() else { return 0.0 };
        // Annealing seldom takes more than three eighths off the logarithm of the cells.
        let hoped = order.cells.sqrt() * order.cells.sqrt().sqrt().sqrt();
        if hoped > self.ceiling || hoped > self.memory { 0.0 } else { longest.min(SHARES.1 * self.ceiling) }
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
        let (width, bytes) = match (&best.candidate, best.orders.best()) {
            (Some(Candidate { shape, price, .. }), _) => (shape.width.to_string(), amount(price.bytes)),
            (None, Some(order)) => (order.width.to_string(), format!("over {}", amount(2.0 * order.cells))),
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

/// The best order, if it is narrow enough for a tree.
fn narrow(orders: &OrderSearch) -> Option<&Order> {
    orders.best().map(Arc::as_ref).filter(|order| order.width <= WIDEST_SCOPE)
}
