//! Asking whether two vertices are connected by open edges, by a search from both.

use super::sets::{OPENS, OPENS_IF_CONNECTED, OpenIn, Sets};
use super::wiring::{SLOTS, Wiring};
use crate::simd::*;

const EDGE_COST: f64 = 5.0;
const STEP_COST: f64 = 2.5;

/// A node's state has a bit per port and one for the ghost, in two halves: for the edges that are open in both sets, and
/// for those that are open in the upper set alone.
const BOTH: u32 = 1;
const UPPER: u32 = 1 << 16;
const GHOST: u32 = 8;

/// An edge's end: a node, and the place of the edge's bit in its state.
#[derive(Clone, Copy)]
struct End {
    node: u32,
    bit: u32,
}

impl End {
    #[inline(always)]
    fn of_port(port: u32) -> Self {
        Self { node: port / SLOTS, bit: port % SLOTS }
    }

    #[inline(always)]
    fn of_ports([first, second]: [u32; 2]) -> (Self, Option<Self>) {
        (Self::of_port(first), Some(Self::of_port(second)))
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    state: u32,
    /// The stamp of the last search to expand it. Stamps increase, so nothing is ever cleared.
    mark: u32,
}

pub(super) struct Search<'a> {
    wiring: &'a Wiring,
    /// The vertices that have an edge to the ghost.
    tied: &'a [u32],
    nodes: Vec<Node>,
    stamp: u32,
    queues: [Vec<u32>; 2],
    /// The updates so far, and the steps of all their searches.
    updates: u64,
    steps: u64,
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

impl Sets for Search<'_> {
    fn update(&mut self, first: usize, verdicts: &mut [u8], level: SimdLevel) {
        self.updates += verdicts.len() as u64;
        match self.wiring.width {
            4 => dispatch!(level, simd => self.run::<_, u32x4<_>>(simd, first, verdicts)),
            _ => dispatch!(level, simd => self.run::<_, u32x8<_>>(simd, first, verdicts)),
        }
    }

    fn edges(&self) -> Vec<OpenIn> {
        let open_in = |(end, _): (End, _)| {
            let bits = self.nodes[end.node as usize].state >> end.bit & (BOTH | UPPER);
            OpenIn::of([bits == BOTH, bits != 0])
        };
        (0..self.wiring.edges.len() + self.tied.len()).map(|edge| open_in(self.ends(edge))).collect()
    }

    fn cost(&self) -> f64 {
        EDGE_COST * self.updates as f64 + STEP_COST * self.steps as f64
    }
}

impl<'a> Search<'a> {
    /// No edge in the lower set and every edge in the upper one.
    pub fn new(wiring: &'a Wiring, tied: &'a [u32]) -> Self {
        let queues = [(); 2].map(|()| vec![0; wiring.far.len() + SLOTS as usize]);
        let nodes = vec![Node::default(); wiring.far.len() / wiring.width];
        let mut search = Self { wiring, tied, nodes, stamp: 0, queues, updates: 0, steps: 0 };
        for ports in &wiring.joints {
            search.set(End::of_ports(*ports), BOTH);
        }
        for edge in 0..wiring.edges.len() + tied.len() {
            search.set(search.ends(edge), UPPER);
        }
        search
    }

    /// An edge without a second end leads to the ghost.
    #[inline(always)]
    fn ends(&self, edge: usize) -> (End, Option<End>) {
        match self.wiring.edges.get(edge) {
            Some(&ports) => End::of_ports(ports),
            None => (End { node: self.tied[edge - self.wiring.edges.len()], bit: GHOST }, None),
        }
    }

    /// Opens an edge in [`BOTH`] sets, in the [`UPPER`] one, or in neither.
    #[inline(always)]
    fn set(&mut self, (first, second): (End, Option<End>), open_in: u32) {
        let mut set_end = |end: End| {
            let state = &mut self.nodes[end.node as usize].state;
            *state = *state & !((BOTH | UPPER) << end.bit) | open_in << end.bit;
        };
        set_end(first);
        if let Some(second) = second {
            set_end(second);
        }
    }

    #[inline(always)]
    fn run<S: Simd, V: SimdBase<S, Element = u32>>(&mut self, simd: S, first: usize, verdicts: &mut [u8]) {
        for (verdict, edge) in verdicts.iter_mut().zip(first..) {
            let ends = self.ends(edge);
            self.set(ends, BOTH * u32::from(*verdict == OPENS));
            if *verdict == OPENS_IF_CONNECTED {
                let open_in = match self.search::<S, V>(simd, ends, 0) {
                    Ok(()) => BOTH,
                    // The cluster that ran out is the same in both sets.
                    Err(0) => 0,
                    Err(_) => self.search::<S, V>(simd, ends, 16).map_or(0, |()| UPPER),
                };
                self.set(ends, open_in);
                *verdict = OpenIn::of([open_in == BOTH, open_in != 0]).verdict();
            }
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
        (first, second): (End, Option<End>),
        set: u32,
    ) -> Result<(), u16> {
        let far = &self.wiring.far[..];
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
