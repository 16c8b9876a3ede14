//! The arcs along which loops run round the clusters of a graph that is drawn on the plane or on a torus.
//!
//! An *arc* goes round a vertex from one dart to the next, and has the number of the dart at which it arrives. A loop
//! that arrives at a closed edge crosses it and stays at its vertex. At an open edge it goes on to the other end.
//!
//! A torus has two *seams*, which go round it in different directions, and the plane has none. A loop *winds* if it
//! crosses a seam an odd number of times.

use crate::graph::{Embedding, Graph};

/// An arc is written as its number, with one of these bits for each seam that it crosses.
pub(super) const SEAMS: [u32; 2] = [1 << 30, 1 << 31];

/// The number of an arc.
#[inline(always)]
pub(super) fn number(arc: u32) -> u32 {
    arc % SEAMS[0]
}

pub(super) struct Medial {
    /// For each edge, the arcs that leave its two darts.
    pub leaving: Vec<[u32; 2]>,
    /// For each seam, the arcs that cross it.
    pub crossing: [Vec<u32>; 2],
}

/// Drawing a graph cannot be cancelled, and takes some seconds at this size.
const MOST_EDGES: usize = 1 << 22;

impl Medial {
    /// Whether the graph is small enough to draw, and has no more edges than Euler's formula allows on a torus.
    pub fn may_fit(graph: &Graph) -> bool {
        (1..=MOST_EDGES.min(3 * graph.vertex_count())).contains(&graph.edge_count())
    }

    /// The arcs of a connected planar graph, or of a periodic lattice that is numbered in row order.
    pub fn new(graph: &Graph) -> Option<Self> {
        let vertices = graph.vertex_count();
        if graph.components().count() > 1 {
            return None;
        }
        let edges: Vec<[u32; 2]> = graph.edges().map(|(u, v)| [u as u32, v as u32]).collect();
        let sites: Vec<u32> = (0..vertices as u32).collect();
        let embedding =
            Embedding::toroidal(&sites, &edges).or_else(|| Embedding::planar(vertices, &edges))?;
        // A seam is a cycle of faces. It cuts each of its edges near the first end.
        let mut cuts = vec![0; 2 * edges.len()];
        for (seam, cycle) in SEAMS.into_iter().zip(embedding.dual().generating_cycles()) {
            cycle.into_iter().for_each(|edge| cuts[2 * edge as usize] ^= seam);
        }
        let mut leaving = vec![[0; 2]; edges.len()];
        for rotation in &embedding.rotations {
            for (&dart, &next) in rotation.iter().zip(rotation.iter().cycle().skip(1)) {
                leaving.as_flattened_mut()[dart as usize] =
                    next | (cuts[dart as usize] ^ cuts[next as usize]);
            }
        }
        let arcs = leaving.as_flattened();
        let crossing = SEAMS.map(|seam| arcs.iter().copied().filter(|arc| arc & seam != 0).collect());
        Some(Self { leaving, crossing })
    }
}
