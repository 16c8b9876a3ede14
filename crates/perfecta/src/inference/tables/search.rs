//! Looking for a good order, at a cost in proportion to what it can save.

use std::sync::Arc;

use super::cost::LARGEST_BUCKET;
use super::schedule::sizes;
use super::scheme::{Goal, Scheme};
use super::tree::Tree;
use crate::choice::Answer;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::inference::amount;
use crate::inference::order::{Order, OrderSearch, SMALL, holds_wide_ball};
use crate::model::System;

/// The share of what it can save that the search may spend, and of another method's cost when that is ahead.
const SHARE_OF_SAVING: f64 = 0.12;
const SHARE_OF_OTHER: f64 = 0.02;
/// The most that is spent on the search at effort 1.
const LONGEST_SEARCH: f64 = 6e8;
/// The most variables in the scope of a stored table, given that each has two values or more.
const WIDEST_TABLE: usize = 31;
/// The most in any scope, which slices can handle.
const WIDEST_SCOPE: usize = 39;
/// The widest order that annealing may bring within reach.
const WIDEST_START: usize = 48;

/// The reason given when even a quick order is not paid for.
const TOO_SLOW: &str = "finding an order would take too long beside the job";

/// A search that can be taken up again with a larger budget.
pub(crate) struct Search {
    system: Arc<System>,
    /// A graph that joins any two variables of a term.
    graph: Arc<Graph>,
    sizes: Arc<[u16]>,
    orders: OrderSearch,
    /// The scheme of the last order that was narrow enough for a tree.
    scheme: Option<Arc<Scheme>>,
    has_probed: bool,
    spent_on_trees: f64,
}

fn least_bytes(width: usize, values: f64) -> String {
    amount((0..width).fold(8.0, |bytes: f64, _| (bytes * values).min(1e300)))
}

/// The cost of a few passes over a graph.
fn linear_cost(graph: &Graph) -> f64 {
    40.0 * (graph.vertex_count() + graph.edge_count()) as f64
}

/// The graph of a system's terms with some more edges.
fn joined(graph: &Arc<Graph>, pairs: &[[usize; 2]]) -> Arc<Graph> {
    if pairs.iter().all(|&[u, v]| graph.has_edge(u, v)) {
        return graph.clone();
    }
    let extra = pairs.iter().map(|&[u, v]| (u.min(v), u.max(v)));
    let mut all: Vec<_> = graph.edges().chain(extra).map(|(u, v)| (u as u32, v as u32)).collect();
    all.sort_unstable();
    all.dedup();
    Arc::new(Graph::from_pairs(graph.vertex_count(), all.iter().copied()))
}

impl Search {
    /// Finds a first order, in which each of the `pairs` of distinct variables shares a bucket.
    pub fn start(
        system: &Arc<System>,
        pairs: &[[usize; 2]],
        goal: &Goal,
        budget: f64,
        control: &Control,
    ) -> Result<Answer<Self>> {
        let widest = system.factors().iter().map(|factor| factor.scope.len() - 1).max().unwrap_or(0);
        // Each step removes at most as many edges as its scope has variables.
        let width = widest.max(system.graph().edge_count().div_ceil(system.len().max(1)));
        if width > WIDEST_SCOPE {
            let bytes = least_bytes(width, 2.0);
            return Ok(Answer::No(format!(
                "every order has width {width} or more, so its tables would take over {bytes}"
            )));
        }
        let joining =
            20.0 * system.factors().iter().map(|factor| factor.scope.len().pow(2)).sum::<usize>() as f64;
        if joining > budget.max(1e6) {
            return Ok(Answer::unfinished(joining, TOO_SLOW));
        }
        let graph = match system.interactions() {
            Ok(graph) => joined(graph, pairs),
            Err(error) => return Ok(Answer::No(error.to_string())),
        };
        if graph.vertex_count() > SMALL && budget < linear_cost(&graph) {
            return Ok(Answer::unfinished(linear_cost(&graph), TOO_SLOW));
        }
        let sizes = Arc::<[u16]>::from(sizes(system));
        let orders = OrderSearch::new(graph.clone(), sizes.clone(), WIDEST_START, control)?;
        let tree = narrow(&orders).map(|order| first_tree(&graph, order, control)).transpose()?;
        let scheme = tree.map(|tree| Arc::new(Scheme::new(system, tree, &sizes, goal)));
        Ok(Answer::Yes(Self {
            system: system.clone(),
            graph,
            sizes,
            orders,
            scheme,
            has_probed: false,
            spent_on_trees: 0.0,
        }))
    }

    /// Goes on until it has spent about this much in all.
    pub fn run(&mut self, goal: &Goal, budget: f64, control: &Control) -> Result<Answer<Arc<Scheme>>> {
        let count = self.graph.vertex_count();
        let has_table = self.scheme.as_ref().is_some_and(|scheme| scheme.shape.width <= WIDEST_TABLE);
        if !has_table && count > 2 * SMALL && !self.has_probed {
            let probe = 1.5e6 + 10.0 * count as f64;
            if budget < probe {
                return Ok(Answer::unfinished(probe, self.reason(goal)));
            }
            if holds_wide_ball(&self.graph, WIDEST_TABLE, control)? {
                return Ok(self.conclude(goal));
            }
            self.has_probed = true;
        }
        loop {
            let worth = self.worth(goal);
            let spent = self.orders.spent() + self.spent_on_trees;
            let next = self.orders.next_cost();
            if spent + next >= worth {
                return Ok(self.conclude(goal));
            }
            if spent + next > budget {
                return Ok(Answer::unfinished(worth.min(4.0 * spent + 1.5 * next), self.reason(goal)));
            }
            if self.orders.step(control)?
                && let Some(order) = narrow(&self.orders)
            {
                let tree = Arc::new(Tree::new(&self.graph, &order.vertices, control)?);
                let scheme = Scheme::new(&self.system, tree, &self.sizes, goal);
                // An order with fewer cells can be worse to slice.
                let is_worse = |old: &Arc<Scheme>| {
                    old.fits(goal) && (!scheme.fits(goal) || old.price.cost < scheme.price.cost)
                };
                if !self.scheme.as_ref().is_some_and(is_worse) {
                    self.scheme = Some(Arc::new(scheme));
                }
                self.spent_on_trees += 2.0 * linear_cost(&self.graph);
            }
        }
    }

    /// What the whole search may cost, given the best order so far.
    fn worth(&self, goal: &Goal) -> f64 {
        let longest = goal.effort * LONGEST_SEARCH;
        let round = self.orders.rounds();
        let fitting = self.scheme.as_ref().filter(|scheme| scheme.fits(goal));
        // On a lattice nothing beats the first sweep, and a small graph soon has no better order left.
        let stake = fitting.map_or(0.0, |scheme| scheme.shape.cells / 1e8);
        if f64::from(round) > goal.effort * (12.0 + stake + 6.0 * f64::from(self.orders.last_gain())) {
            return 0.0;
        }
        if let Some(scheme) = fitting.filter(|scheme| scheme.price.cost < goal.ceiling) {
            return longest.min(SHARE_OF_SAVING * scheme.price.avoidable);
        }
        // Min-fill can be better than a sweep by any amount.
        if round == 0 {
            // It seldom is where it has had a quick turn, or no sweep fits and the graph is much denser than a tree.
            let count = self.graph.vertex_count();
            let is_wide = self.scheme.as_ref().is_none_or(|scheme| scheme.shape.width > WIDEST_TABLE);
            let is_tangled = is_wide && 4 * self.graph.edge_count() > 7 * count;
            let share = if is_tangled || count <= SMALL { SHARE_OF_OTHER } else { SHARE_OF_SAVING };
            return share * goal.ceiling.min(f64::MAX);
        }
        let Some(order) = self.orders.best() else { return 0.0 };
        // Annealing seldom takes more than three eighths off the logarithm of the cells.
        let hoped = order.cells.sqrt() * order.cells.sqrt().sqrt().sqrt();
        if hoped > goal.ceiling || hoped > goal.memory {
            0.0
        } else {
            longest.min(SHARE_OF_OTHER * goal.ceiling)
        }
    }

    fn conclude(&self, goal: &Goal) -> Answer<Arc<Scheme>> {
        match &self.scheme {
            Some(scheme) if scheme.fits(goal) => Answer::Yes(scheme.clone()),
            _ => Answer::No(self.reason(goal)),
        }
    }

    /// The memory in which the best order would fit, if any would do.
    pub fn bytes(&self) -> Option<f64> {
        let usable = self.scheme.as_ref().filter(|scheme| scheme.shape.largest_bucket <= LARGEST_BUCKET);
        usable.map(|scheme| scheme.price.bytes)
    }

    fn reason(&self, goal: &Goal) -> String {
        let (width, bytes) = match (&self.scheme, self.orders.best()) {
            (Some(scheme), _) => (scheme.shape.width.to_string(), amount(scheme.price.bytes)),
            (None, Some(order)) => (order.width.to_string(), format!("over {}", amount(2.0 * order.cells))),
            (None, None) => {
                let values = self.sizes.iter().copied().min().unwrap_or(2).into();
                (format!("above {WIDEST_TABLE}"), format!("over {}", least_bytes(WIDEST_TABLE + 1, values)))
            }
        };
        let hindrance = match &self.scheme {
            Some(scheme) if scheme.fits(goal) => "and too long to make".into(),
            Some(scheme) if scheme.price.bytes <= goal.memory => "with over 2^32 entries in one".into(),
            _ => format!("where {} is allowed", amount(goal.memory)),
        };
        format!("the best order found has width {width}, and its tables would take {bytes}, {hindrance}")
    }
}

/// The tree of the order that a search starts from. That depends on the graph alone, so a small graph keeps it.
fn first_tree(graph: &Graph, order: &Order, control: &Control) -> Result<Arc<Tree>> {
    if graph.vertex_count() > SMALL {
        return Tree::new(graph, &order.vertices, control).map(Arc::new);
    }
    let tree = || Tree::new(graph, &order.vertices, &Control::default());
    Ok(graph.analysis(|| tree().expect("nothing cancels this control")))
}

/// The best order, if it is narrow enough for a tree.
fn narrow(orders: &OrderSearch) -> Option<&Order> {
    orders.best().map(Arc::as_ref).filter(|order| order.width <= WIDEST_SCOPE)
}
