//! Orders for graphs of dense cells that are tied together by lines, as the qubits of an annealer are.
//!
//! Greedy orders eat such a graph from its corners and end half as wide again as they need to be. Eliminating all
//! lines of one direction first leaves a chain of cliques, which min-fill finishes without loss.

use crate::graph::{Components, Graph};

/// Short cycles are looked for only up to this degree, which keeps the time linear.
const LARGEST_DEGREE: usize = 16;

/// The vertices of a maximal family of lines that no edge joins, or `None` if the graph is not mostly lines and cells.
/// A *line* is a component of the edges that lie on no cycle of three or four edges.
pub(super) fn parallel_lines(graph: &Graph) -> Option<Vec<bool>> {
    if graph.max_degree() > LARGEST_DEGREE {
        return None;
    }
    let on_short_cycle = |u: usize, v: usize| {
        let others = |of: usize, not: usize| graph.neighbors(of).iter().filter(move |&&w| w as usize != not);
        others(u, v).any(|&a| others(v, u).any(|&b| a == b || graph.has_edge(a as usize, b as usize)))
    };
    let ties: Vec<_> = graph.edges().filter(|&(u, v)| !on_short_cycle(u, v)).collect();
    let count = graph.vertex_count();
    if 4 * ties.len() < count || ties.len() >= count {
        return None;
    }
    let lines = Components::from_links(count, ties.into_iter());
    let mut longest_first: Vec<usize> = (0..lines.count()).collect();
    longest_first.sort_by_key(|&line| std::cmp::Reverse(lines.members(line).len()));
    let mut taken = vec![false; count];
    for line in longest_first {
        if !lines.members(line).flat_map(|v| graph.neighbors(v as usize)).any(|&u| taken[u as usize]) {
            lines.members(line).for_each(|v| taken[v as usize] = true);
        }
    }
    Some(taken)
}
