//! Heat-bath sweeps of the random-cluster model, between the empty and the full set of edges.
//!
//! More open edges make opening likelier, so every chain stays between those two. A field is an edge to a ghost vertex
//! that holds the favoured value. Once the two sets agree, a uniform value for each cluster gives a Potts state.

mod ferromagnet;
mod search;

use std::sync::Arc;

pub(crate) use ferromagnet::Ferromagnet;
use ferromagnet::Pull;
use search::{BOTH, End, Sets, UPPER, Wiring};

use super::{Kernel, Lanes, Start, Sweep};
use crate::control::Control;
use crate::error::Result;
use crate::model::{Block, Interned};
use crate::random::{Bits, Key, Purpose, shares};
use crate::real::{Bounds, Enclosure, Interval};

use crate::simd::*;

const EDGE_COST: f64 = 5.0;
const STEP_COST: f64 = 2.5;

/// The chances that an edge closes when its ends are connected without it, and when they are not.
fn closing<N: Bounds>(pull: &Pull, q: usize, precision: usize, sqrt: fn(&N) -> N) -> [N; 2] {
    let shares = shares::<N>(&[pull.differ.clone(), pull.agree.clone()], precision);
    let (weak, whole) = (sqrt(&shares[0].div(&shares[1])), |number| N::whole(number, precision));
    let apart = whole(q as u64).mul(&weak).div(&whole(q as u64 - 1).mul(&weak).add(&whole(1)));
    [weak, apart]
}

/// For each chance of [`closing`]: the first 32-bit number that it may not exceed, and how many more are in doubt.
#[derive(Clone, Copy)]
struct EdgeThresholds([[u32; 2]; 2]);

pub(crate) struct RandomCluster {
    magnet: Arc<Ferromagnet>,
    wiring: Wiring,
    couplings: Interned<EdgeThresholds>,
    /// The variables that have a field, with its thresholds.
    fields: Vec<(u32, EdgeThresholds)>,
}

impl RandomCluster {
    /// The kernel, for [`Start::Unknown`] only.
    pub fn new(magnet: Arc<Ferromagnet>) -> Self {
        let thresholds = |(pull, _): &(Pull, _)| {
            let units = |end: f64| (end * 4_294_967_296.0) as u32;
            EdgeThresholds(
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
            wiring: Wiring::new(magnet.system.graph()),
            couplings: magnet.couplings.map(thresholds),
            fields,
            magnet,
        }
    }

    /// The cost of a sweep where clusters are of middling size.
    pub fn usual_sweep_cost(magnet: &Ferromagnet) -> f64 {
        let ghost_edges =
            if magnet.fields.items().iter().any(|(_, sign)| sign.is_ne()) { magnet.system.len() } else { 0 };
        150.0
            + magnet.system.len() as f64
            + (magnet.system.graph().edge_count() + ghost_edges) as f64 * (EDGE_COST + 2.0 * STEP_COST)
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
        let sets = Sets::new(&self.wiring, self.fields.iter().map(|&(v, _)| v));
        Box::new(Sandwich { kernel: self, sets, sweeps: 0 })
    }
}

struct Sandwich<'a> {
    kernel: &'a RandomCluster,
    sets: Sets,
    sweeps: u32,
}

impl Sandwich<'_> {
    /// Updates one edge, which leads to the ghost if it has no second end. Returns whether the sets now differ there.
    #[inline(always)]
    fn update<S: Simd, V: SimdBase<S, Element = u32>>(
        &mut self,
        simd: S,
        first: End,
        second: Option<End>,
        closes: u32,
    ) -> bool {
        let mut open_in = BOTH * u32::from(closes == 0);
        if closes == 1 {
            self.set(first, second, 0);
            open_in = self.sets.connected_in::<S, V>(simd, &self.kernel.wiring.far, first, second);
        }
        self.set(first, second, open_in);
        open_in == UPPER
    }

    #[inline(always)]
    fn set(&mut self, first: End, second: Option<End>, open_in: u32) {
        self.sets.set(first, open_in);
        if let Some(second) = second {
            self.sets.set(second, open_in);
        }
    }

    #[inline(always)]
    fn run<S: Simd, V: SimdBase<S, Element = u32>>(&mut self, simd: S, sweep: &Sweep) -> Result<u64> {
        let (kernel, mut differing) = (self.kernel, 0);
        let mut bits = Bits::new(sweep.key.address(Purpose::Update, sweep.index, 0), sweep.control.simd);
        for (index, &[u, v]) in kernel.wiring.edges.iter().enumerate() {
            let closes = kernel.closes(bits.u32(), &kernel.couplings[index], index, sweep)?;
            differing += u64::from(self.update::<S, V>(simd, End::of_port(u), Some(End::of_port(v)), closes));
        }
        for ((v, thresholds), index) in kernel.fields.iter().zip(kernel.wiring.edges.len()..) {
            let closes = kernel.closes(bits.u32(), thresholds, index, sweep)?;
            differing += u64::from(self.update::<S, V>(simd, End::of_ghost(*v), None, closes));
        }
        Ok(differing)
    }
}

impl RandomCluster {
    /// 0 if an edge opens, 2 if it closes, and 1 if it closes unless its ends are connected without it.
    #[inline(always)]
    fn closes(&self, u: u32, thresholds: &EdgeThresholds, index: usize, sweep: &Sweep) -> Result<u32> {
        if index.is_multiple_of(1024) {
            std::hint::cold_path();
            sweep.control.check()?;
        }
        let [[near, near_doubt], [apart, apart_doubt]] = thresholds.0;
        if sweep.control.coarse
            | (u.wrapping_sub(near) <= near_doubt)
            | (u.wrapping_sub(apart) <= apart_doubt)
        {
            return Ok(self.closes_exactly(u, index, sweep)?.into_iter().map(u32::from).sum());
        }
        Ok(u32::from(u < near) + u32::from(u < apart))
    }

    /// Whether a number is below each chance of [`closing`], by all of its bits. Ghost edges follow the others.
    #[cold]
    fn closes_exactly(&self, prefix: u32, index: usize, sweep: &Sweep) -> Result<[bool; 2]> {
        let (pull, _) = match index.checked_sub(self.wiring.edges.len()) {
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
        match self.kernel.wiring.width {
            4 => dispatch!(sweep.control.simd, simd => self.run::<_, u32x4<_>>(simd, &sweep)),
            _ => dispatch!(sweep.control.simd, simd => self.run::<_, u32x8<_>>(simd, &sweep)),
        }
    }

    fn rows(&self, rows: usize, key: Key, control: &Control) -> Block {
        let Ferromagnet { system, q, favored, flipped, .. } = &*self.kernel.magnet;
        let (nodes, mut bits) =
            (&self.sets.nodes, Bits::new(key.address(Purpose::Finish, 0, 0), control.simd));
        let (mut values, mut stack) = (vec![u16::MAX; nodes.len()], Vec::new());
        for root in (0..system.len()).filter(|&v| nodes[v].is_tied()).chain(0..system.len()) {
            if values[root] == u16::MAX {
                values[root] = if nodes[root].is_tied() { *favored } else { bits.below(*q as u32) as u16 };
                stack.push(root);
            }
            while let Some(node) = stack.pop() {
                for next in self.kernel.wiring.open_neighbors(node, nodes[node].state) {
                    if values[next] == u16::MAX {
                        values[next] = values[root];
                        stack.push(next);
                    }
                }
            }
        }
        values.iter_mut().zip(flipped).for_each(|(value, &flip)| *value ^= u16::from(flip));
        let mut block = Block::new(system.len(), rows);
        block.set_row(0, values);
        block
    }

    fn counted_cost(&self) -> Option<f64> {
        let edges = self.kernel.wiring.edges.len() + self.kernel.fields.len();
        Some(
            150.0
                + self.sets.nodes.len() as f64
                + edges as f64 * EDGE_COST
                + STEP_COST * self.sets.steps as f64 / f64::from(self.sweeps),
        )
    }
}
