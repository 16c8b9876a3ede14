//! What can be learnt of a graph's width at little cost, and from the graph alone.

use std::sync::Arc;

use super::fill::{measure, measuring_cost};
use super::min_fill::{by_fill_and_degree, greedy_cost, min_fill};
use super::sweep::{WIDEST_FRONT, sweep};
use super::trial::{Limit, Order};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// Graphs up to this size keep their quick order, which takes a few milliseconds at most.
pub(crate) const SMALL: usize = 1200;

/// The quick heuristics other than the sweep give up at this width, a little beyond any table that fits in memory.
const WIDEST_QUICK: usize = 37;

/// A heuristic runs if the best order so far has this many cells for each nanosecond of the run.
const CELLS_PER_COST: f64 = 4.0;

/// The best that the quick heuristics give when all variables have two values.
pub(super) fn quick_order(graph: &Graph, control: &Control) -> Result<Option<Arc<Order>>> {
    struct Quick(Option<Arc<Order>>);
    if graph.vertex_count() > SMALL {
        return find(graph, control);
    }
    // It is too short to need stopping, and a failure must not be remembered.
    let quick = || Quick(find(graph, &Control::default()).expect("nothing cancels this control"));
    Ok(graph.analysis(quick).0.clone())
}

fn find(graph: &Graph, control: &Control) -> Result<Option<Arc<Order>>> {
    let repays =
        |best: &Option<Order>, cost: f64| best.as_ref().is_none_or(|best| best.cells > CELLS_PER_COST * cost);
    let limit = |best: &Option<Order>| Limit::new(WIDEST_QUICK, best.as_ref());
    let mut best = sweep(graph, |_| 2.0, None, Limit::new(WIDEST_FRONT, None), control)?.order;
    if repays(&best, measuring_cost(graph)) {
        best = measure(graph, |_| 2.0, None, limit(&best), control)?.order.or(best);
    }
    if graph.vertex_count() <= SMALL && repays(&best, greedy_cost(graph)) {
        best = min_fill(graph, |_| 2.0, by_fill_and_degree, limit(&best), control)?.order.or(best);
    }
    Ok(best.map(Arc::new))
}

/// Whether min-fill passes `width` on a ball around a vertex. No subgraph is wider than the graph, and a ball is far
/// quicker.
pub(crate) fn holds_wide_ball(graph: &Graph, width: usize, control: &Control) -> Result<bool> {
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
        let part = Graph::from_pairs(next, pairs.iter().copied());
        if min_fill(&part, |_| 2.0, by_fill_and_degree, Limit::new(width, None), control)?.order.is_none() {
            return Ok(true);
        }
        wanted *= if 64 * wanted < count { 2 } else { count };
    }
    Ok(false)
}
