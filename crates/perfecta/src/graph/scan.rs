//! The order in which sweeps visit the vertices.

use std::ops::Range;
use std::sync::Arc;

use super::Graph;
use crate::control::share;

/// A fixed order of the vertices, made of *classes* of mutually non-adjacent vertices.
///
/// The vertices of a class can be updated at once, which gives the same chain as updating them in turn.
#[derive(Debug)]
pub(crate) struct Scan {
    /// The vertices in the order of their visits.
    pub order: Vec<u32>,
    /// The place of each vertex in `order`.
    pub places: Vec<u32>,
    /// The places in `order` that each class takes.
    pub classes: Vec<Range<usize>>,
}

impl Scan {
    /// Greedy colour classes. Within a class, low degrees come first, so that neighbouring visits take the
    /// same branches and can share a tile of lanes.
    fn greedy(graph: &Graph) -> Self {
        let (mut places, sizes) = greedy_classes(graph);
        let mut classes = Vec::with_capacity(sizes.len());
        let mut order = vec![0; places.len()];
        for size in sizes {
            let start = classes.last().map_or(0, |class: &Range<usize>| class.end);
            classes.push(start..start + size);
        }
        let mut next: Vec<u32> = classes.iter().map(|class| class.start as u32).collect();
        for (class, v) in places.iter_mut().zip(0..) {
            let next = &mut next[*class as usize];
            (order[*next as usize], *class) = (v, *next);
            *next += 1;
        }
        if graph.max_degree() * order.len() > 2 * graph.edge_count() {
            let mut rest = &mut order[..];
            let members = classes.iter().flat_map(|class| rest.split_off_mut(..class.len()));
            share::each(members, |members| members.sort_by_key(|&v| graph.degree(v as usize)));
            order.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);
        }
        Self { order, places, classes }
    }

    /// The vertices in ascending order, each a class of its own.
    #[cfg(test)]
    pub fn ascending(vertices: usize) -> Self {
        let order: Vec<u32> = (0..vertices as u32).collect();
        Self { places: order.clone(), order, classes: (0..vertices).map(|v| v..v + 1).collect() }
    }
}

/// For each vertex the first class that holds none of its earlier neighbours, and the size of each class.
fn greedy_classes(graph: &Graph) -> (Vec<u32>, Vec<usize>) {
    let (mut class_of, mut sizes) = (vec![0u32; graph.vertex_count()], Vec::new());
    let mut blocked_for = vec![usize::MAX; graph.max_degree() + 2];
    for v in 0..class_of.len() {
        let neighbors = graph.neighbors(v);
        // Without branches, the cache misses of a large graph overlap.
        let blocked = neighbors
            .iter()
            .fold(0u64, |blocked, &u| blocked | u64::from((u as usize) < v) << class_of[u as usize].min(63));
        let mut class = blocked.trailing_ones() as usize;
        if class >= 63 {
            for &u in neighbors.iter().take_while(|&&u| (u as usize) < v) {
                blocked_for[class_of[u as usize] as usize] = v;
            }
            class = blocked_for.iter().take_while(|&&blocked| blocked == v).count();
        }
        class_of[v] = class as u32;
        sizes.extend((class == sizes.len()).then_some(0));
        sizes[class] += 1;
    }
    (class_of, sizes)
}

impl Graph {
    /// The order of sweeps on this graph.
    pub(crate) fn scan(&self) -> Arc<Scan> {
        self.analysis(|| Scan::greedy(self))
    }
}
