//! What can be learnt of a graph's width at little cost, and from the graph alone.

use std::sync::Arc;

use super::cost::WIDEST_SCOPE;
use super::min_fill::min_fill;
use super::order::Limit;
use super::sweep::{WIDEST_FRONT, sweep};
use super::tree::Tree;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// Graphs up to this size get their quick orders without a budget, and keep them.
pub(super) const SMALL: usize = 1200;

/// The reason given when even a quick order is not paid for.
pub(super) const TOO_SLOW: &str = "finding an order would take too long beside the problem";

/// The best that the quick heuristics give when all variables have two values.
pub(super) struct Quick {
    pub tree: Option<Arc<Tree>>,
    /// The width and the cells of that order, if there is one.
    pub extent: Option<(usize, f64)>,
    /// Whether min-fill has had its turn.
    pub greedy: bool,
}

impl Quick {
    /// The quick orders of a graph, which a small one keeps.
    pub fn find(graph: &Graph, control: &Control) -> Result<Arc<Self>> {
        if graph.vertex_count() > SMALL {
            return Self::of(graph, control).map(Arc::new);
        }
        // It is too short to need stopping, and a failure must not be remembered.
        Ok(graph.analysis(|| Self::of(graph, &Control::default()).expect("nothing cancels this control")))
    }

    fn of(graph: &Graph, control: &Control) -> Result<Self> {
        let limit = Limit { width: WIDEST_FRONT, cells: f64::INFINITY };
        let mut best = sweep(graph, |_| 2.0, None, limit, control)?.order;
        let cells = best.as_ref().map_or(f64::INFINITY, |order| order.cells);
        let greedy = graph.vertex_count() <= SMALL && cells > 4.0 * greedy_cost(graph);
        if greedy {
            let limit = Limit { width: WIDEST_SCOPE + 6, cells };
            best = min_fill(graph, |_| 2.0, plain_score, limit, control)?.order.or(best);
        }
        let narrow = best.as_ref().filter(|order| order.width <= WIDEST_SCOPE);
        let tree =
            narrow.map(|order| Tree::new(graph, &order.vertices, control).map(Arc::new)).transpose()?;
        Ok(Self { tree, extent: best.map(|order| (order.width, order.cells)), greedy })
    }
}

pub(super) fn plain_score(_: usize, fill: u32, degree: u32) -> u32 {
    fill * 64 + degree
}

/// About the cost of one run of min-fill.
pub(super) fn greedy_cost(graph: &Graph) -> f64 {
    400.0 * (graph.vertex_count() + graph.edge_count()) as f64
}

/// Whether min-fill fails on a ball around a vertex. No subgraph is wider than the graph, and it is far quicker.
pub(super) fn holds_wide_ball(graph: &Graph, control: &Control) -> Result<bool> {
    let count = graph.vertex_count();
    let (mut places, mut ball) = (vec![0u32; count], vec![count as u32 / 2]);
    places[count / 2] = 1;
    let (mut wanted, mut next, mut pairs) = (SMALL, 0, Vec::new());
    while 2 * wanted < count && next < ball.len() {
        while next < ball.len().min(wanted) {
            for &u in graph.neighbors(ball[next] as usize) {
                if places[u as usize] == 0 {
                    ball.push(u);
                    places[u as usize] = ball.len() as u32;
                } else if places[u as usize] as usize <= next {
                    pairs.push((places[u as usize] - 1, next as u32));
                }
            }
            next += 1;
        }
        let (part, limit) =
            (Graph::from_pairs(next, pairs.iter().copied()), Limit { width: WIDEST_SCOPE, cells: 1e300 });
        if min_fill(&part, |_| 2.0, plain_score, limit, control)?.order.is_none() {
            return Ok(true);
        }
        wanted *= if 64 * wanted < count { 2 } else { count };
    }
    Ok(false)
}
