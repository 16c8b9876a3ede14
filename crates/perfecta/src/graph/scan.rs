//! The order in which sweeps visit the vertices.

use std::ops::Range;
use std::sync::Arc;

use super::Graph;

/// A fixed order of the vertices, made of *classes* of mutually non-adjacent vertices.
///
/// The vertices of a class can be updated at once, which gives the same chain as updating them in turn.
#[derive(Debug)]
pub(crate) struct Scan {
    /// The vertices in the order of their visits.
    pub order: Vec<u32>,
    /// The places in `order` that each class takes.
    pub classes: Vec<Range<usize>>,
}

impl Scan {
    /// Greedy colour classes. Within a class, low degrees come first, so that neighbouring visits take the
    /// same branches and can share a tile of lanes.
    fn greedy(graph: &Graph) -> Self {
        let vertices = graph.vertex_count();
        let mut class_of = vec![0u32; vertices];
        let mut blocked_for = vec![usize::MAX; graph.max_degree() + 2];
        let mut members: Vec<Vec<u32>> = Vec::new();
        for v in 0..vertices {
            for &u in graph.neighbors(v).iter().take_while(|&&u| (u as usize) < v) {
                blocked_for[class_of[u as usize] as usize] = v;
            }
            let class = blocked_for.iter().take_while(|&&blocked| blocked == v).count();
            class_of[v] = class as u32;
            members.resize_with(members.len().max(class + 1), Vec::new);
            members[class].push(v as u32);
        }
        let mut scan = Self { order: Vec::with_capacity(vertices), classes: Vec::new() };
        for mut class in members {
            class.sort_by_key(|&v| graph.degree(v as usize));
            scan.classes.push(scan.order.len()..scan.order.len() + class.len());
            scan.order.append(&mut class);
        }
        scan
    }

    /// The vertices in ascending order, each a class of its own.
    #[cfg(test)]
    pub fn ascending(vertices: usize) -> Self {
        Self { order: (0..vertices as u32).collect(), classes: (0..vertices).map(|v| v..v + 1).collect() }
    }
}

impl Graph {
    /// The order of sweeps on this graph.
    pub(crate) fn scan(&self) -> Arc<Scan> {
        self.analysis(|| Scan::greedy(self))
    }
}
