//! The graph rebuilt from *nodes* with a few *ports* each, so that a search expands a node without a branch.
//!
//! A vertex with more edges than that becomes a string of nodes, joined by edges that are always open.

use crate::graph::Graph;

/// A port is numbered `8 * node + slot`.
pub(super) const SLOTS: u32 = 8;

/// The nodes. The first of them are the vertices.
pub(super) struct Wiring {
    /// The ports of a node: 4 or 8.
    pub width: usize,
    /// For each node and slot, the port at the other end.
    pub far: Vec<u32>,
    /// The two ports of each edge of the graph.
    pub edges: Vec<[u32; 2]>,
    /// The two ports of each edge that is always open.
    pub joints: Vec<[u32; 2]>,
}

impl Wiring {
    pub fn new(graph: &Graph) -> Self {
        let (vertices, width) = (graph.vertex_count(), if graph.max_degree() <= 4 { 4 } else { SLOTS });
        // Each vertex's next free port, and how many of its edges have none yet.
        let mut next: Vec<[u32; 2]> =
            (0..vertices).map(|v| [v as u32 * SLOTS, graph.degree(v) as u32]).collect();
        let (mut nodes, mut joints) = (vertices as u32, Vec::new());
        let mut port = |v: usize| {
            let [port, left] = &mut next[v];
            if *port % SLOTS == width - 1 && *left > 1 {
                joints.push([*port, nodes * SLOTS]);
                (*port, nodes) = (nodes * SLOTS + 1, nodes + 1);
            }
            (*port, *left) = (*port + 1, *left - 1);
            *port - 1
        };
        let mut edges = Vec::with_capacity(graph.edge_count());
        graph.edges().for_each(|(u, v)| edges.push([port(u), port(v)]));
        let mut far = vec![0; nodes as usize * width as usize];
        for (a, b) in edges.iter().chain(&joints).flat_map(|&[a, b]| [(a, b), (b, a)]) {
            far[(a / SLOTS * width + a % SLOTS) as usize] = b;
        }
        Self { width: width as usize, far, edges, joints }
    }
}
