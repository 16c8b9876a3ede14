//! The order in which sweeps visit the vertices.

use std::ops::Range;
use std::sync::Arc;

use super::Graph;
use crate::control::share::{self, PIECE};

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
        let (mut places, counts) = greedy_classes(graph);
        let (mut order, mut classes) = (vec![0; places.len()], Vec::new());
        // Each piece of the vertices gets a stretch of each class to fill.
        let mut stretches: Vec<Vec<(usize, &mut [u32])>> = counts.iter().map(|_| Vec::new()).collect();
        let (mut rest, mut end) = (&mut order[..], 0);
        for class in 0..counts.last().map_or(0, Vec::len) {
            let start = end;
            for (counts, stretches) in counts.iter().zip(&mut stretches) {
                let count = counts.get(class).copied().unwrap_or(0);
                stretches.push((end, rest.split_off_mut(..count).expect("the counts add up")));
                end += count;
            }
            classes.push(start..end);
        }
        let pieces = places.chunks_mut(PIECE).zip(stretches).enumerate();
        share::each(pieces, |(piece, (places, mut stretches))| {
            let mut filled = vec![0; stretches.len()];
            for (place, v) in places.iter_mut().zip((piece * PIECE) as u32..) {
                let class = *place as usize;
                let (start, stretch) = &mut stretches[class];
                stretch[filled[class]] = v;
                *place = (*start + filled[class]) as u32;
                filled[class] += 1;
            }
        });
        if !graph.is_regular() {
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

/// For each vertex the first class that holds none of its earlier neighbours. Then for each piece of the vertices,
/// its number in each class that has begun by its end.
fn greedy_classes(graph: &Graph) -> (Vec<u32>, Vec<Vec<usize>>) {
    let mut class_of = share::filled(u32::MAX, graph.vertex_count());
    let mut counts = Vec::new();
    let mut sizes = Vec::new();
    let mut blocked_for = vec![usize::MAX; graph.max_degree() + 2];
    for v in 0..class_of.len() {
        let neighbors = graph.neighbors(v);
        // Later neighbours all count as class 63. Without branches, the cache misses of a large graph overlap.
        let blocked = neighbors.iter().fold(0u64, |blocked, &u| blocked | 1 << class_of[u as usize].min(63));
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
        if (v + 1) % PIECE == 0 || v + 1 == class_of.len() {
            counts.push(sizes.clone());
            sizes.fill(0);
        }
    }
    (class_of, counts)
}

impl Graph {
    /// The order of sweeps on this graph.
    pub(crate) fn scan(&self) -> Arc<Scan> {
        self.analysis(|| Scan::greedy(self))
    }
}

#[cfg(test)]
mod tests {
    use crate::LabelledGraph;

    #[test]
    fn classes_are_independent_and_sorted_by_degree() {
        for text in ["gnp:70000,0.0001", "torus:301x299", "complete:130", "gnp:400,0.9", "path:1"] {
            let graph = LabelledGraph::generate(text).unwrap().graph().clone();
            let scan = graph.scan();
            assert!((0..graph.vertex_count()).all(|v| scan.order[scan.places[v] as usize] as usize == v));
            assert!(scan.classes.iter().cloned().flatten().eq(0..graph.vertex_count()), "{text}");
            for class in &scan.classes {
                let members = scan.order[class.clone()].iter().map(|&v| v as usize);
                assert!(members.clone().is_sorted_by_key(|v| graph.degree(v)), "{text}");
                let mut around = members.flat_map(|v| graph.neighbors(v));
                assert!(around.all(|&u| !class.contains(&(scan.places[u as usize] as usize))), "{text}");
            }
        }
    }
}
