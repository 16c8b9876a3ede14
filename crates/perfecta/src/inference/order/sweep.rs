//! Orders that move one front through the graph. They are the best known for lattices, and take linear time.

use super::trial::{Limit, Order, Trial};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// A front of more vertices is given up, even when the only aim is to report its size.
pub(super) const WIDEST_FRONT: usize = 96;

/// Where a vertex is.
const AHEAD: u8 = 0;
const IN_FRONT: u8 = 1;
const DONE: u8 = 2;

/// Removes the leaves again and again, and then grows one region of eliminated vertices.
///
/// The *front*, which is the region's set of neighbours, is the scope of each step. The next vertex is the one in
/// the front that brings in the fewest others, the oldest among equals. The region starts at `start` if that is not
/// peeled, or else at a vertex of least degree, such as a corner.
pub(super) fn sweep(
    graph: &Graph,
    size: impl Fn(usize) -> f64,
    start: Option<usize>,
    limit: Limit,
    control: &Control,
) -> Result<Trial> {
    let count = graph.vertex_count();
    let (mut order, mut state) = (Order::default(), vec![AHEAD; count]);
    // Counting what has gone, rather than what is left, leaves the memory of a hopeless graph untouched.
    let mut gone = vec![0u32; count];
    let ahead = |gone: &[u32], v: usize| graph.degree(v) - gone[v] as usize;
    for leaf in 0..count {
        let mut v = leaf;
        while graph.degree(leaf) <= 1 && state[v] == AHEAD && ahead(&gone, v) <= 1 {
            let parent = graph.neighbors(v).iter().map(|&u| u as usize).find(|&u| state[u] == AHEAD);
            order.push(v, parent.map_or(0, |_| 1), size(v) * parent.map_or(1.0, &size), control)?;
            state[v] = DONE;
            let Some(parent) = parent else { break };
            gone[parent] += 1;
            v = parent;
        }
    }
    let mut starts = Starts { asked: start, rest: None };
    let mut front: Vec<u32> = Vec::new();
    while order.vertices.len() < count {
        let enter = |v: usize, front: &mut Vec<u32>, gone: &mut [u32], state: &mut [u8]| {
            state[v] = IN_FRONT;
            front.push(v as u32);
            graph.neighbors(v).iter().for_each(|&u| gone[u as usize] += 1);
        };
        if front.is_empty() {
            let start = starts.next(&state, |v| ahead(&gone, v));
            enter(start, &mut front, &mut gone, &mut state);
        }
        let brings = |place: &usize| ahead(&gone, front[*place] as usize);
        let v = front.remove((0..front.len()).min_by_key(brings).expect("the front is not empty")) as usize;
        if front.len() + ahead(&gone, v) > limit.width {
            return Ok(Trial { order: None, spent: spent(&order, count) });
        }
        state[v] = DONE;
        for &u in graph.neighbors(v) {
            if state[u as usize] == AHEAD {
                enter(u as usize, &mut front, &mut gone, &mut state);
            }
        }
        let cells = front.iter().fold(size(v), |cells, &u| cells * size(u as usize));
        order.push(v, front.len(), cells, control)?;
        if order.score() >= limit.score {
            return Ok(Trial { order: None, spent: spent(&order, count) });
        }
    }
    Ok(Trial { spent: spent(&order, count), order: Some(order) })
}

fn spent(order: &Order, vertices: usize) -> f64 {
    200.0 + 2.0 * vertices as f64 + order.vertices.len() as f64 * (25.0 + 1.5 * order.width as f64)
}

/// The vertex at which the sweep of each component starts.
struct Starts {
    asked: Option<usize>,
    /// The candidates, best last. They are sorted only once a second component is met.
    rest: Option<Vec<u32>>,
}

impl Starts {
    fn next(&mut self, state: &[u8], degree: impl Fn(usize) -> usize) -> usize {
        let open = (0..state.len()).filter(|&v| state[v] == AHEAD);
        let Some(rest) = &mut self.rest else {
            self.rest = Some(Vec::new());
            let asked = self.asked.filter(|&v| state[v] == AHEAD);
            return asked.or_else(|| open.min_by_key(|&v| degree(v))).expect("a vertex is left");
        };
        if rest.is_empty() {
            rest.extend(open.map(|v| v as u32));
            rest.sort_by_key(|&v| std::cmp::Reverse((degree(v as usize), v)));
        }
        std::iter::from_fn(|| rest.pop()).find(|&v| state[v as usize] == AHEAD).expect("a vertex is left")
            as usize
    }
}
