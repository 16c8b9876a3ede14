//! Asking whether two vertices are connected by open edges.

use crate::graph::Graph;

/// Where each vertex's arcs lie. A constant width `W` pads them, which spares the search a loop of unknown length.
/// A width of 0 keeps the graph's own ranges.
#[inline(always)]
pub(super) fn arcs<const W: usize>(graph: &Graph, v: usize) -> std::ops::Range<usize> {
    if W == 0 { graph.arcs(v) } else { W * v..W * v + W }
}

/// A set of open edges.
#[derive(Clone)]
pub(super) struct Bonds {
    /// The far end of each open arc. A closed arc leads back to its own vertex, so that a search need not test it.
    pub ends: Vec<u32>,
    /// Whether each vertex's edge to the ghost is open.
    pub tied: Vec<bool>,
}

pub(super) struct Search {
    /// The stamp of the last search to reach each vertex. Stamps increase, so nothing is ever cleared.
    marks: Vec<u32>,
    stamp: u32,
    queues: [Vec<u32>; 2],
    /// The vertices expanded so far.
    pub expanded: u64,
}

/// One of the two breadth-first searches.
struct Side<'a> {
    queue: &'a mut [u32],
    head: usize,
    tail: usize,
    stamp: u32,
}

impl Side<'_> {
    /// Expands the next vertex. Returns whether it touched the other side, and whether it is tied to the ghost.
    #[inline(always)]
    fn expand<const W: usize>(&mut self, graph: &Graph, bonds: &Bonds, marks: &mut [u32]) -> (bool, bool) {
        let (v, mut met) = (self.queue[self.head] as usize, false);
        self.head += 1;
        for &u in &bonds.ends[arcs::<W>(graph, v)] {
            let mark = std::mem::replace(&mut marks[u as usize], self.stamp);
            met |= mark == self.stamp ^ 1;
            self.queue[self.tail] = u;
            self.tail += usize::from(mark != self.stamp);
        }
        (met, bonds.tied[v])
    }

    /// Whether it reaches the ghost or the other side, going on alone.
    #[inline(always)]
    fn finish<const W: usize>(&mut self, graph: &Graph, bonds: &Bonds, marks: &mut [u32]) -> bool {
        while self.head < self.tail {
            if self.expand::<W>(graph, bonds, marks) != (false, false) {
                return true;
            }
        }
        false
    }
}

impl Search {
    pub fn new(vertices: usize) -> Self {
        Self {
            marks: vec![0; vertices],
            stamp: 0,
            queues: [vec![0; vertices + 1], vec![0; vertices + 1]],
            expanded: 0,
        }
    }

    /// Whether `u` is connected to `v`, or to the ghost if there is no `v`.
    ///
    /// Searching from both ends in turn stops as soon as the smaller cluster is exhausted. The ghost is never
    /// expanded: a side that reaches it waits for the other.
    #[inline(always)]
    pub fn connects<const W: usize>(&mut self, graph: &Graph, bonds: &Bonds, u: u32, v: Option<u32>) -> bool {
        if self.stamp >= u32::MAX - 3 {
            self.marks.fill(0);
            self.stamp = 0;
        }
        self.stamp += 2;
        let (marks, [first, second]) = (&mut self.marks[..], &mut self.queues);
        (first[0], marks[u as usize]) = (u, self.stamp);
        let mut a = Side { queue: first, head: 0, tail: 1, stamp: self.stamp };
        let mut b = Side { queue: second, head: 0, tail: 1, stamp: self.stamp + 1 };
        let connected = match v {
            None => a.finish::<W>(graph, bonds, marks),
            Some(v) => {
                (b.queue[0], marks[v as usize]) = (v, b.stamp);
                loop {
                    let (a_met, a_tied) = a.expand::<W>(graph, bonds, marks);
                    let (b_met, b_tied) = b.expand::<W>(graph, bonds, marks);
                    if a_met | b_met | a_tied | b_tied | (a.head == a.tail) | (b.head == b.tail) {
                        break match (a_tied, b_tied) {
                            _ if a_met | b_met | a_tied & b_tied => true,
                            (true, _) => b.finish::<W>(graph, bonds, marks),
                            (_, true) => a.finish::<W>(graph, bonds, marks),
                            _ => false,
                        };
                    }
                }
            }
        };
        self.expanded += (a.head + b.head) as u64;
        connected
    }
}
