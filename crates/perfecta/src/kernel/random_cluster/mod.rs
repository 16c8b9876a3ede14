//! Heat-bath sweeps of the random-cluster model, between the empty and the full set of edges.
//!
//! More open edges make opening likelier, so every chain stays between those two. A field is an edge to a ghost vertex
//! that holds the favoured value. Once the two sets agree, a uniform value for each cluster gives a Potts state.

mod ferromagnet;
mod search;

use std::sync::Arc;

pub(crate) use ferromagnet::Ferromagnet;
use ferromagnet::Pull;
use search::{Bonds, Search, arcs};

use super::{Kernel, Lanes, Start, Sweep};
use crate::control::Control;
use crate::error::Result;
use crate::model::{Block, Palette};
use crate::random::{Bits, Key, Purpose, shares};
use crate::real::{Bounds, Enclosure, Interval};

const EDGE_COST: f64 = 4.5;
const EXPANSION_COST: f64 = 3.5;
/// The degree of a square lattice, for which the search is unrolled.
const PADDED: usize = 4;

/// The chances that an edge closes when its ends are connected without it, and when they are not.
fn closing<N: Bounds>(pull: &Pull, q: usize, precision: usize, sqrt: fn(&N) -> N) -> [N; 2] {
    let shares = shares::<N>(&[pull.differ.clone(), pull.agree.clone()], precision);
    let (weak, whole) = (sqrt(&shares[0].div(&shares[1])), |number| N::whole(number, precision));
    let apart = whole(q as u64).mul(&weak).div(&whole(q as u64 - 1).mul(&weak).add(&whole(1)));
    [weak, apart]
}

/// For each chance of [`closing`]: the first 32-bit number that it may not exceed, and how many more are in doubt.
#[derive(Clone, Copy)]
struct Thresholds([[u32; 2]; 2]);

pub(crate) struct RandomCluster {
    magnet: Arc<Ferromagnet>,
    padded: bool,
    /// Each edge's two ends and its two arcs.
    edges: Vec<[u32; 4]>,
    couplings: Palette<Thresholds>,
    /// The variables that have a field, with its thresholds.
    fields: Vec<(u32, Thresholds)>,
}

impl RandomCluster {
    /// The kernel, for [`Start::Unknown`] only.
    pub fn new(magnet: Arc<Ferromagnet>) -> Self {
        let (graph, padded) = (magnet.system.graph(), magnet.system.graph().max_degree() <= PADDED);
        let first_arc = |v| if padded { arcs::<PADDED>(graph, v) } else { arcs::<0>(graph, v) }.start as u32;
        let mut next: Vec<u32> = (0..graph.vertex_count()).map(first_arc).collect();
        let edge = |(u, v): (usize, usize)| {
            (next[u], next[v]) = (next[u] + 1, next[v] + 1);
            [u as u32, v as u32, next[u] - 1, next[v] - 1]
        };
        let thresholds = |(pull, _): &(Pull, _)| {
            let units = |end: f64| (end * 4_294_967_296.0) as u32;
            Thresholds(
                closing(pull, magnet.q, 0, Interval::sqrt)
                    .map(|chance| [units(chance.low), units(chance.high) - units(chance.low)]),
            )
        };
        let fields = magnet.fields.map(thresholds);
        let fields = (0..fields.len())
            .filter(|&v| magnet.fields[v].1.is_ne())
            .map(|v| (v as u32, fields[v]))
            .collect();
        Self {
            padded,
            edges: graph.edges().map(edge).collect(),
            couplings: magnet.couplings.map(thresholds),
            fields,
            magnet,
        }
    }

    /// The cost of a sweep where clusters are of middling size.
    pub fn usual_sweep_cost(magnet: &Ferromagnet) -> f64 {
        let ghost_edges =
            if magnet.fields.shades().iter().any(|(_, sign)| sign.is_ne()) { magnet.system.len() } else { 0 };
        150.0 + (magnet.system.graph().edge_count() + ghost_edges) as f64 * (EDGE_COST + 2.0 * EXPANSION_COST)
    }
}

impl Kernel for RandomCluster {
    fn name(&self) -> &'static str {
        "random-cluster"
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> f64 {
        Self::usual_sweep_cost(&self.magnet)
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        assert!(matches!(start, Start::Unknown));
        let graph = self.magnet.system.graph();
        let vertices = graph.vertex_count();
        let loops = (0..vertices)
            .flat_map(|v| std::iter::repeat_n(v as u32, if self.padded { PADDED } else { graph.degree(v) }));
        let low = Bonds { ends: loops.collect(), tied: vec![false; vertices] };
        let mut high = low.clone();
        self.edges.iter().for_each(|&edge| high.set(edge, true));
        self.fields.iter().for_each(|&(v, _)| high.tied[v as usize] = true);
        let differing = (self.edges.len() + self.fields.len()) as u64;
        Box::new(Sandwich { kernel: self, low, high, differing, search: Search::new(vertices), sweeps: 0 })
    }
}

impl Bonds {
    #[inline(always)]
    fn set(&mut self, [u, v, out, back]: [u32; 4], open: bool) {
        let swap = (u ^ v) * u32::from(open);
        (self.ends[out as usize], self.ends[back as usize]) = (u ^ swap, v ^ swap);
    }
}

struct Sandwich<'a> {
    kernel: &'a RandomCluster,
    low: Bonds,
    /// It is no longer kept up once it has met `low`.
    high: Bonds,
    differing: u64,
    search: Search,
    sweeps: u32,
}

impl Sandwich<'_> {
    /// Whether an edge would close if its ends were connected without it, and if they were not.
    #[inline(always)]
    fn closes(
        &self,
        bits: &mut Bits,
        thresholds: Thresholds,
        index: usize,
        sweep: &Sweep,
    ) -> Result<[bool; 2]> {
        let u = bits.u32();
        if !(sweep.control.coarse
            || thresholds.0.iter().any(|[first, doubt]| u.wrapping_sub(*first) <= *doubt))
        {
            return Ok(thresholds.0.map(|[first, _]| u < first));
        }
        self.kernel.closes_exactly(u, index, sweep)
    }

    #[inline(always)]
    fn run<const W: usize, const BOTH: bool>(&mut self, sweep: &Sweep) -> Result<u64> {
        let (kernel, mut differing) = (self.kernel, 0);
        let graph = &**kernel.magnet.system.graph();
        let mut bits = Bits::new(sweep.key.address(Purpose::Update, sweep.index, 0), sweep.control.simd);
        for (index, &edge) in kernel.edges.iter().enumerate() {
            sweep.poll(index)?;
            let [closed, closed_apart] = self.closes(&mut bits, kernel.couplings[index], index, sweep)?;
            self.low.set(edge, !closed_apart);
            if BOTH {
                self.high.set(edge, !closed_apart);
            }
            if closed != closed_apart {
                // Connected in the lower set implies connected in the upper one.
                let low = self.search.connects::<W>(graph, &self.low, edge[0], Some(edge[1]));
                self.low.set(edge, low);
                if BOTH {
                    let high = low || self.search.connects::<W>(graph, &self.high, edge[0], Some(edge[1]));
                    self.high.set(edge, high);
                    differing += u64::from(low != high);
                }
            }
        }
        for (&(v, thresholds), index) in kernel.fields.iter().zip(kernel.edges.len()..) {
            sweep.poll(index)?;
            let [closed, closed_apart] = self.closes(&mut bits, thresholds, index, sweep)?;
            (self.low.tied[v as usize], self.high.tied[v as usize]) = (!closed_apart, !closed_apart);
            if closed != closed_apart {
                let low = self.search.connects::<W>(graph, &self.low, v, None);
                let high = low || BOTH && self.search.connects::<W>(graph, &self.high, v, None);
                (self.low.tied[v as usize], self.high.tied[v as usize]) = (low, high);
                differing += u64::from(low != high);
            }
        }
        Ok(differing)
    }
}

impl RandomCluster {
    /// [`Sandwich::closes`] for a number whose first bits lie too near a threshold. Ghost edges follow the others.
    #[cold]
    fn closes_exactly(&self, prefix: u32, index: usize, sweep: &Sweep) -> Result<[bool; 2]> {
        let (pull, _) = match index.checked_sub(self.edges.len()) {
            None => &self.magnet.couplings[index],
            Some(field) => &self.magnet.fields[self.fields[field].0 as usize],
        };
        let (length, q) = (sweep.trusted_bits(32), self.magnet.q);
        let u = sweep.uniform(prefix >> (32 - length), length, [index, 0, 0]);
        let rough = closing(pull, q, 0, Interval::sqrt);
        let below = |which: usize| {
            u.is_below(rough[which], |precision| {
                Ok(closing(pull, q, precision, Enclosure::sqrt)[which].clone())
            })
        };
        Ok([below(0)?, below(1)?])
    }
}

impl Lanes for Sandwich<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        self.sweeps += 1;
        self.differing = match (self.kernel.padded, self.differing > 0) {
            (true, true) => self.run::<PADDED, true>(&sweep),
            (true, false) => self.run::<PADDED, false>(&sweep),
            (false, true) => self.run::<0, true>(&sweep),
            (false, false) => self.run::<0, false>(&sweep),
        }?;
        Ok(self.differing)
    }

    fn rows(&self, rows: usize, key: Key, control: &Control) -> Block {
        let Ferromagnet { system, q, favored, flipped, .. } = &*self.kernel.magnet;
        let mut bits = Bits::new(key.address(Purpose::Finish, 0, 0), control.simd);
        let (mut values, mut stack) = (vec![u16::MAX; system.len()], Vec::new());
        for root in (0..values.len()).filter(|&v| self.low.tied[v]).chain(0..values.len()) {
            if values[root] == u16::MAX {
                values[root] = if self.low.tied[root] { *favored } else { bits.below(*q as u32) as u16 };
                stack.push(root);
            }
            while let Some(v) = stack.pop() {
                let arcs = if self.kernel.padded {
                    arcs::<PADDED>(system.graph(), v)
                } else {
                    arcs::<0>(system.graph(), v)
                };
                for u in self.low.ends[arcs].iter().map(|&u| u as usize) {
                    if values[u] == u16::MAX {
                        values[u] = values[root];
                        stack.push(u);
                    }
                }
            }
        }
        values.iter_mut().zip(flipped).for_each(|(value, &flip)| *value ^= u16::from(flip));
        let mut block = Block::new(values.len(), rows);
        block.set_row(0, values);
        block
    }

    fn counted_cost(&self) -> Option<f64> {
        let (graph, edges) =
            (self.kernel.magnet.system.graph(), self.kernel.edges.len() + self.kernel.fields.len());
        let degree = 2.0 * graph.edge_count() as f64 / graph.vertex_count() as f64;
        let expansion = if self.kernel.padded { EXPANSION_COST } else { EXPANSION_COST + 0.7 * degree };
        Some(
            150.0
                + edges as f64 * EDGE_COST
                + expansion * self.search.expanded as f64 / f64::from(self.sweeps),
        )
    }
}
