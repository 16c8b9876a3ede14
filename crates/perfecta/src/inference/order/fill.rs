//! The scopes that a given order leads to, found without adding any edge.

use super::trial::{Limit, Order, Trial};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// The parent of a step whose scope is empty.
pub(crate) const NO_PARENT: u32 = u32::MAX;

/// Shows `visit` each pair of steps, by their places in the order, in which the second's variable lies in the first's
/// scope. Returns each step's parent, which is the earliest step of its scope, or `None` once `visit` returns false.
///
/// A variable lies in the scopes along the paths from its earlier neighbours up to itself (Liu, "The role of
/// elimination trees in sparse factorization"), so the time follows the sum of the scopes' sizes.
pub(crate) fn walk_scopes(
    graph: &Graph,
    vertex_at: impl Fn(usize) -> usize,
    place_of: impl Fn(usize) -> usize,
    mut visit: impl FnMut(usize, usize) -> bool,
    control: &Control,
) -> Result<Option<Vec<u32>>> {
    let mut parents = Vec::with_capacity(graph.vertex_count());
    let mut last_visitor = Vec::with_capacity(graph.vertex_count());
    for later in 0..graph.vertex_count() {
        if later % 4096 == 4095 {
            control.check()?;
        }
        parents.push(NO_PARENT);
        last_visitor.push(later as u32);
        for &neighbor in graph.neighbors(vertex_at(later)) {
            let mut step = place_of(neighbor as usize);
            while step < later && last_visitor[step] != later as u32 {
                last_visitor[step] = later as u32;
                if !visit(step, later) {
                    return Ok(None);
                }
                parents[step] = parents[step].min(later as u32);
                step = parents[step] as usize;
            }
        }
    }
    Ok(Some(parents))
}

/// The place of each vertex in an order that lists all.
pub(crate) fn places(vertices: &[u32]) -> Vec<u32> {
    let mut places = vec![0; vertices.len()];
    vertices.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);
    places
}

/// About the cost of [`measure`].
pub(super) fn measuring_cost(graph: &Graph) -> f64 {
    20.0 * (graph.vertex_count() + graph.edge_count()) as f64
}

/// Finds the width and the cells of an order. `None` stands for the vertices in the order of their numbers.
pub(super) fn measure(
    graph: &Graph,
    size: impl Fn(usize) -> f64,
    vertices: Option<&[u32]>,
    limit: Limit,
    control: &Control,
) -> Result<Trial> {
    let count = graph.vertex_count();
    let places = vertices.map(places);
    let vertex_at = |place: usize| vertices.map_or(place, |vertices| vertices[place] as usize);
    let place_of = |v: usize| places.as_ref().map_or(v, |places| places[v] as usize);
    // Zeroed memory costs nothing until it is touched, which keeps an early failure on a large graph quick.
    let mut widths = vec![0u32; count];
    let mut entries = vec![0f64; count];
    let mut visits = 0usize;
    let visit = |step: usize, later: usize| {
        visits += 1;
        widths[step] += 1;
        entries[step] = entries[step].max(1.0) * size(vertex_at(later));
        widths[step] as usize <= limit.width
    };
    let is_complete = walk_scopes(graph, vertex_at, place_of, visit, control)?.is_some();
    let spent = 200.0 + 10.0 * count as f64 + 3.0 * visits as f64;
    if !is_complete {
        return Ok(Trial { order: None, spent });
    }
    let mut order = Order::default();
    for step in 0..count {
        let v = vertex_at(step);
        order.push(v, widths[step] as usize, entries[step].max(1.0) * size(v), control)?;
    }
    Ok(Trial { order: (order.score() < limit.score).then_some(order), spent })
}
