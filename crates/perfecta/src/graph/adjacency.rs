//! Adjacency arrays.

use std::any::Any;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use xxhash_rust::xxh3::xxh3_64;

use crate::control::share;

/// A simple undirected graph on the vertices `0..n`.
///
/// Neighbours ascend. Edges are numbered in the order of their two ends, the smaller end first. An *arc* is
/// one end's view of an edge.
#[derive(Debug)]
pub struct Graph {
    offsets: Vec<u32>,
    targets: Vec<u32>,
    max_degree: usize,
    arc_edges: OnceLock<Vec<u32>>,
    analyses: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Graph {
    /// Builds the graph from distinct pairs of distinct vertices, in any order. It walks them twice.
    pub(crate) fn from_pairs(vertices: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let Ok(graph) = Self::try_from_pairs(vertices, pairs, |_| Ok::<(), Infallible>(()));
        graph
    }

    /// Like [`Graph::from_pairs`], and gives up if `check` fails, which is told the number of each pair in both walks.
    pub(super) fn try_from_pairs<E>(
        vertices: usize,
        pairs: impl Iterator<Item = (u32, u32)> + Clone,
        check: impl Fn(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut offsets = vec![0u32; vertices + 1];
        pairs.clone().enumerate().try_for_each(|(number, (u, v))| {
            offsets[u as usize] += 1;
            offsets[v as usize] += 1;
            check(number)
        })?;
        let mut arcs = 0;
        for offset in &mut offsets {
            arcs += *offset;
            *offset = arcs;
        }
        let mut targets = vec![0; arcs as usize];
        pairs.enumerate().try_for_each(|(number, (u, v))| {
            for (from, to) in [(u, v), (v, u)] {
                offsets[from as usize] -= 1;
                targets[offsets[from as usize] as usize] = to;
            }
            check(number)
        })?;
        Ok(Self::from_lists(offsets, targets))
    }

    /// Builds the graph from symmetric neighbour lists that lie end to end in `targets`.
    pub(crate) fn from_lists(offsets: Vec<u32>, mut targets: Vec<u32>) -> Self {
        let mut max_degree = 0;
        for range in offsets.windows(2) {
            let neighbors = &mut targets[range[0] as usize..range[1] as usize];
            if !neighbors.is_sorted() {
                neighbors.sort_unstable();
            }
            max_degree = max_degree.max((range[1] - range[0]) as usize);
        }
        Self { offsets, targets, max_degree, arc_edges: OnceLock::new(), analyses: Mutex::default() }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.targets.len() / 2
    }

    /// The neighbours of `v`, ascending.
    #[inline]
    pub fn neighbors(&self, v: usize) -> &[u32] {
        &self.targets[self.arcs(v)]
    }

    /// The number of neighbours of `v`.
    #[inline]
    pub fn degree(&self, v: usize) -> usize {
        self.arcs(v).len()
    }

    /// The largest degree, or 0 without vertices.
    pub fn max_degree(&self) -> usize {
        self.max_degree
    }

    /// Whether all vertices have the same degree.
    pub(crate) fn is_regular(&self) -> bool {
        self.max_degree * self.vertex_count() == self.targets.len()
    }

    /// Whether `u` and `v` are adjacent.
    pub fn has_edge(&self, u: usize, v: usize) -> bool {
        self.neighbors(u).binary_search(&(v as u32)).is_ok()
    }

    /// The edges in order, each with its smaller end first.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        (0..self.vertex_count())
            .flat_map(|u| self.neighbors(u).iter().map(move |&v| (u, v as usize)).filter(|(u, v)| u < v))
    }

    /// The numbers of the arcs that leave `v`, in the order of its neighbours.
    #[inline]
    pub(crate) fn arcs(&self, v: usize) -> Range<usize> {
        self.offsets[v] as usize..self.offsets[v + 1] as usize
    }

    /// The edge of every arc.
    pub(crate) fn arc_edges(&self) -> &[u32] {
        self.arc_edges.get_or_init(|| {
            let mut next = self.offsets.clone();
            let mut edges = vec![0; self.targets.len()];
            // Edges arrive at each vertex in the order of its neighbours.
            for (edge, (u, v)) in self.edges().enumerate() {
                for end in [u, v] {
                    edges[next[end] as usize] = edge as u32;
                    next[end] += 1;
                }
            }
            edges
        })
    }

    /// A fact about the graph alone, computed once for all the models that share it. Its type is its name.
    pub(crate) fn analysis<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> Arc<T> {
        let stored = || self.analyses.lock().expect("no code panics under this lock");
        let known = stored().iter().find_map(|analysis| analysis.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let analysis = Arc::new(compute());
            stored().push(analysis.clone());
            analysis
        })
    }

    /// A hash of the vertices and edges that is the same on every machine.
    pub(crate) fn fingerprint(&self) -> u64 {
        struct Fingerprint(u64);
        let compute = || {
            let pieces = self.offsets.chunks(share::PIECE).chain(self.targets.chunks(share::PIECE));
            let hashes = share::each(pieces, |piece| {
                let bytes: Vec<[u8; 4]> = piece.iter().map(|word| word.to_le_bytes()).collect();
                xxh3_64(bytes.as_flattened()).to_le_bytes()
            });
            Fingerprint(xxh3_64(hashes.as_flattened()))
        };
        self.analysis(compute).0
    }
}
