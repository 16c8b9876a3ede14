//! Branching that follows a tree decomposition (Korhonen and Järvisalo, "Integrating tree decompositions into decision
//! heuristics of propositional model counters").

use std::sync::Arc;

use super::formula::Formula;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::inference::order::{NO_PARENT, Order, OrderSearch, places, walk_scopes};

/// A longer clause joins each variable only to this many that follow it. The graph only steers the search.
const LONGEST_CLIQUE: usize = 48;

/// No wider order is of any use as a guide.
const WIDEST: usize = 300;
/// The work of the search before the first order is looked for, for each variable and literal.
const UNGUIDED_WORK: u64 = 300;
/// Each turn comes when the search's work has grown by this factor.
const TURN_GROWTH: u64 = 3;
/// The share of the search's work that goes to better orders.
const ORDER_SHARE: f64 = 0.1;
/// The search starts again once an order has this many times fewer cells than the one that it follows.
const RESTART_GAIN: f64 = 30.0;
/// The first constant is the paper's. The second leaves an `f32` the digits for the other scores.
const PRIORITY_SCALE: f64 = 100.0;
const HIGHEST_PRIORITY: f64 = 1e6;

/// Looks for orders in turns, between which the search goes on.
pub(super) struct Guide {
    orders: Option<(Arc<Graph>, OrderSearch)>,
    /// The cells of the order that the search follows.
    cells: f64,
    next_turn: u64,
}

impl Guide {
    pub fn new(formula: &Formula) -> Self {
        Self { orders: None, cells: f64::INFINITY, next_turn: UNGUIDED_WORK * (1 + formula.size()) }
    }

    pub fn work(&self) -> u64 {
        self.orders
            .as_ref()
            .map_or(0, |(graph, orders)| 200 * graph.edge_count() as u64 + orders.spent() as u64)
    }

    /// The work of the search at which the next turn is due.
    pub fn next_turn(&self) -> u64 {
        self.next_turn
    }

    /// Returns new priorities if they are worth starting the search again.
    pub fn take_turn(
        &mut self,
        formula: &Formula,
        search_work: u64,
        control: &Control,
    ) -> Result<Option<Vec<f32>>> {
        self.next_turn = TURN_GROWTH.saturating_mul(search_work);
        let (graph, orders) = match &mut self.orders {
            Some(known) => known,
            unknown => {
                let graph = primal_graph(formula);
                let orders =
                    OrderSearch::new(graph.clone(), vec![2; formula.variables()].into(), WIDEST, control)?;
                unknown.insert((graph, orders))
            }
        };
        let allowance = ORDER_SHARE * self.next_turn as f64;
        orders.limit_trials(allowance);
        while orders.rounds() == 0 || orders.spent() + orders.next_cost() < allowance {
            orders.step(control)?;
        }
        let Some(order) = orders.best().filter(|order| RESTART_GAIN * order.cells < self.cells) else {
            return Ok(None);
        };
        self.cells = order.cells;
        priorities(graph, order, control).map(Some)
    }
}

/// The graph that joins the variables of each clause.
fn primal_graph(formula: &Formula) -> Arc<Graph> {
    let mut pairs = Vec::new();
    for clause in formula.clauses.iter() {
        for (place, a) in clause.iter().enumerate() {
            let later = clause[place + 1..].iter().take(LONGEST_CLIQUE);
            pairs.extend(later.map(|b| (a.min(b).variable() as u32, a.max(b).variable() as u32)));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    Arc::new(Graph::from_pairs(formula.variables(), pairs.iter().copied()))
}

/// A score for each variable that falls with the distance of its nearest bag from the centre of the order's tree. The
/// narrower the order is beside the formula, the more it weighs against the other scores.
fn priorities(graph: &Graph, order: &Order, control: &Control) -> Result<Vec<f32>> {
    let count = order.vertices.len();
    let places = places(&order.vertices);
    let walk = |visit: &mut dyn FnMut(usize, usize)| {
        let visit = |step, later| {
            visit(step, later);
            true
        };
        walk_scopes(graph, |place| order.vertices[place] as usize, |v| places[v] as usize, visit, control)
    };
    let mut widths = vec![0; count];
    let parents = walk(&mut |step, _| widths[step] += 1)?.expect("the walk is not stopped");
    let distances = distances_from_centre(&parents, &widths);
    let mut nearest = distances.clone();
    walk(&mut |step, later| nearest[later] = nearest[later].min(distances[step]))?;
    let farthest = nearest.iter().copied().max().unwrap_or(0).max(1) as f32;
    let slenderness = (count as f64 / order.width.max(1) as f64).min(30.0);
    let weight = (PRIORITY_SCALE * crate::real::exp(slenderness) / count as f64).min(HIGHEST_PRIORITY) as f32;
    Ok(places.iter().map(|&place| weight * (1.0 - nearest[place as usize] as f32 / farthest)).collect())
}

/// The distance of each step from the step that halves its tree. A step whose bag holds its parent's is one with it.
fn distances_from_centre(parents: &[u32], widths: &[u32]) -> Vec<u32> {
    let count = parents.len();
    let parent = |step: usize| (parents[step] != NO_PARENT).then_some(parents[step] as usize);
    let mut sizes = vec![1; count];
    let mut heaviest_child = vec![None; count];
    for step in 0..count {
        if let Some(parent) = parent(step) {
            sizes[parent] += sizes[step];
            if heaviest_child[parent].is_none_or(|child: usize| sizes[child] < sizes[step]) {
                heaviest_child[parent] = Some(step);
            }
        }
    }
    let length = |step: usize, parent: usize| u32::from(widths[step] <= widths[parent]);
    let mut distances = vec![u32::MAX; count];
    for step in (0..count).rev() {
        match parent(step) {
            Some(parent) => distances[step] = distances[step].min(distances[parent] + length(step, parent)),
            None => {
                let towards_centre =
                    |&above: &usize| heaviest_child[above].filter(|&child| 2 * sizes[child] > sizes[step]);
                let path: Vec<usize> = std::iter::successors(Some(step), towards_centre).collect();
                distances[path[path.len() - 1]] = 0;
                path.windows(2)
                    .rev()
                    .for_each(|pair| distances[pair[0]] = distances[pair[1]] + length(pair[1], pair[0]));
            }
        }
    }
    distances
}
