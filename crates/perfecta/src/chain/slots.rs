//! Neighbour lists of one length, which a step can read without a loop.

use crate::graph::Graph;

/// The neighbours of each vertex of a graph whose degrees are at most `N`. The vertex itself fills the spare slots.
struct Slots<const N: usize>(Vec<[u32; N]>);

/// Work that reads neighbour lists, and does not mind a vertex among its own neighbours.
pub(super) trait OverNeighbors {
    type Output;

    fn run<'a>(self, neighbors: impl Fn(usize) -> &'a [u32]) -> Self::Output;
}

/// Runs the work on padded lists if the degrees are small, and on the graph's own otherwise.
pub(super) fn over_neighbors<W: OverNeighbors>(graph: &Graph, work: W) -> W::Output {
    fn padded<const N: usize, W: OverNeighbors>(graph: &Graph, work: W) -> W::Output {
        let own =
            |v: usize| std::array::from_fn(|slot| graph.neighbors(v).get(slot).copied().unwrap_or(v as u32));
        let slots = graph.analysis(|| Slots::<N>((0..graph.vertex_count()).map(own).collect()));
        let slots = &slots.0[..];
        work.run(|v| &slots[v])
    }
    match graph.max_degree() {
        ..=4 => padded::<4, W>(graph, work),
        5..=6 => padded::<6, W>(graph, work),
        7..=10 => padded::<10, W>(graph, work),
        _ => work.run(|v| graph.neighbors(v)),
    }
}
