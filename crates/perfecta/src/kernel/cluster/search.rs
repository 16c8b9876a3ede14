//! Asking whether two vertices are connected by open edges.
//!
//! The graph is rebuilt from *nodes* with a few *ports* each, so that a search expands a node without a branch. A vertex
//! with more edges than that becomes a string of nodes, joined by edges that are always open.

use crate::graph::Graph;
use crate::simd::*;

/// A port is numbered `8 * node + slot`.
const SLOTS: u32 = 8;
/// A node's state has a bit per port and one for the ghost, in two halves: for the edges that are open in both sets, and
/// for those that are open in the upper set alone.
pub(super) const BOTH: u32 = 1;
pub(super) const UPPER: u32 = 1 << 16;
const GHOST: u32 = 8;

/// An edge's end: a node, and the place of the edge's bit in its state.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub node: u32,
    pub bit: u32,
}

impl End {
    #[inline(always)]
    pub fn of_port(port: u32) -> Self {
        Self { node: port / SLOTS, bit: port % SLOTS }
    }

    pub fn of_ghost(vertex: u32) -> Self {
        Self { node: vertex, bit: GHOST }
    }
}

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

    /// The nodes that open edges of the lower set lead to.
    pub fn open_neighbors(&self, node: usize, state: u32) -> impl Iterator<Item = usize> {
        crate::kernel::lanes_of(u64::from(state & 0xff))
            .map(move |slot| (self.far[node * self.width + slot] / SLOTS) as usize)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub state: u32,
    /// The stamp of the last search to expand it. Stamps increase, so nothing is ever cleared.
    mark: u32,
}

impl Node {
    pub fn is_tied(self) -> bool {
        self.state >> GHOST & 1 == 1
    }
}

/// The lower and the upper set of open edges.
pub(super) struct Sets {
    pub nodes: Vec<Node>,
    stamp: u32,
    queues: [Vec<u32>; 2],
    /// The steps of all searches so far.
    pub steps: u64,
}

/// One of the two breadth-first searches. Its queue holds the ports through which it will enter nodes.
struct Side<'a> {
    queue: &'a mut [u32],
    head: u32,
    tail: u32,
    stamp: u32,
    /// The states of all nodes seen, joined.
    seen: u32,
}

#[inline(always)]
fn ghost_bits(set: u32) -> u32 {
    (1 | 1 << set) << GHOST
}

impl Side<'_> {
    /// Enters a node, unless this side has been there. Returns whether the other side has.
    #[inline(always)]
    fn enter<S: Simd, V: SimdBase<S, Element = u32>>(
        &mut self,
        simd: S,
        end: End,
        set: u32,
        nodes: &mut [Node],
        far: &[u32],
    ) -> bool {
        let node = &mut nodes[end.node as usize];
        let mark = std::mem::replace(&mut node.mark, self.stamp);
        let open = std::hint::select_unpredictable(
            mark == self.stamp,
            0,
            (node.state | node.state >> set) & 0xff & !(1 << end.bit),
        );
        self.seen |= node.state;
        let (first, tail) = (end.node as usize * V::LEN, self.tail as usize);
        let ports = V::from_slice(simd, &far[first..first + V::LEN]);
        ports
            .compress(V::Mask::from_bitmask(simd, open.into()))
            .store_slice(&mut self.queue[tail..tail + V::LEN]);
        self.tail += open.count_ones();
        mark == self.stamp ^ 1
    }

    #[inline(always)]
    fn pop(&mut self) -> End {
        self.head += 1;
        End::of_port(self.queue[self.head as usize - 1])
    }

    #[inline(always)]
    fn is_tied(&self, set: u32) -> bool {
        self.seen & ghost_bits(set) != 0
    }
}

impl Sets {
    /// No edge in the lower set and every edge in the upper one, with the ghost edges of the given vertices.
    pub fn new(wiring: &Wiring, tied: impl Iterator<Item = u32>) -> Self {
        let queues = [(); 2].map(|()| vec![0; wiring.far.len() + SLOTS as usize]);
        let mut sets = Self {
            nodes: vec![Node::default(); wiring.far.len() / wiring.width],
            stamp: 0,
            queues,
            steps: 0,
        };
        wiring.joints.as_flattened().iter().for_each(|&port| sets.set(End::of_port(port), BOTH));
        wiring.edges.as_flattened().iter().for_each(|&port| sets.set(End::of_port(port), UPPER));
        tied.for_each(|vertex| sets.set(End::of_ghost(vertex), UPPER));
        sets
    }

    /// Opens one end of an edge in [`BOTH`] sets, in the [`UPPER`] one, or in neither.
    #[inline(always)]
    pub fn set(&mut self, end: End, open_in: u32) {
        let state = &mut self.nodes[end.node as usize].state;
        *state = *state & !((BOTH | UPPER) << end.bit) | open_in << end.bit;
    }

    /// The sets in which the ends of a closed edge are connected. Without a second end, that is the ghost.
    #[inline(always)]
    pub fn connected_in<S: Simd, V: SimdBase<S, Element = u32>>(
        &mut self,
        simd: S,
        far: &[u32],
        first: End,
        second: Option<End>,
    ) -> u32 {
        match self.search::<S, V>(simd, far, first, second, 0) {
            Ok(()) => BOTH,
            // The cluster that ran out is the same in both sets.
            Err(0) => 0,
            Err(_) => self.search::<S, V>(simd, far, first, second, 16).map_or(0, |()| UPPER),
        }
    }

    /// Searching from both ends in turn stops as soon as the smaller cluster is exhausted, and then gives the
    /// bits in which the two sets differ there. `set` is 0 for the lower set and 16 for the upper.
    ///
    /// The ghost is never expanded: a side that reaches it waits for the other.
    #[inline(always)]
    fn search<S: Simd, V: SimdBase<S, Element = u32>>(
        &mut self,
        simd: S,
        far: &[u32],
        first: End,
        second: Option<End>,
        set: u32,
    ) -> Result<(), u16> {
        if self.stamp >= u32::MAX - 3 {
            self.nodes.iter_mut().for_each(|node| node.mark = 0);
            self.stamp = 0;
        }
        self.stamp += 2;
        let (nodes, [left, right]) = (&mut self.nodes[..], &mut self.queues);
        let mut a = Side { queue: left, head: 0, tail: 0, stamp: self.stamp, seen: 0 };
        let mut b = Side { queue: right, head: 0, tail: 0, stamp: self.stamp + 1, seen: 0 };
        let mut met = a.enter::<S, V>(simd, first, set, nodes, far);
        match second {
            Some(second) => met |= b.enter::<S, V>(simd, second, set, nodes, far),
            None => b.seen = BOTH << GHOST,
        }
        while !(met | ((a.seen | b.seen) & ghost_bits(set) != 0) | (a.head == a.tail) | (b.head == b.tail)) {
            let (x, y) = (a.pop(), b.pop());
            met = a.enter::<S, V>(simd, x, set, nodes, far) | b.enter::<S, V>(simd, y, set, nodes, far);
        }
        self.steps += u64::from(2 + a.head + b.head);
        let mut last = if a.is_tied(set) || !b.is_tied(set) && b.head == b.tail { b } else { a };
        while !(met || last.is_tied(set)) {
            if last.head == last.tail {
                return Err((last.seen >> 16) as u16);
            }
            let end = last.pop();
            met = last.enter::<S, V>(simd, end, set, nodes, far);
            self.steps += 1;
        }
        Ok(())
    }
}
