//! Huber's bounding chain for colourings, with the tightest stopping rule.
//!
//! A visit draws a uniform order of the variable's colours, and the real chain takes the first that is free. The bound
//! lists the colours in that order until the neighbours could not hold all the listed ones at once, which is when they
//! cannot be matched to distinct neighbours.

use std::sync::Arc;

use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::kernel::{Kernel, Lanes, Start, Sweep, empty_bound};
use crate::model::{Block, Site, System};
use crate::random::{Bits, Key, Purpose};

/// The length of a list that holds every colour.
const FULL: u32 = u32::MAX;
const UNMATCHED: u16 = u16::MAX;
const PAIRING_COST: f64 = 12.0;

pub(crate) struct Permutation {
    system: Arc<System>,
    scan: Arc<Scan>,
    /// The cost of a sweep in which every neighbour is decided.
    unmatched_cost: f64,
}

impl Permutation {
    /// The kernel for [`Start::Unknown`] and [`Start::Rows`] on a colouring.
    pub fn new(system: &Arc<System>) -> Self {
        let unmatched_cost = 150.0 + 25.0 * system.len() as f64 + 12.0 * system.graph().edge_count() as f64;
        Self { system: system.clone(), scan: system.graph().scan(), unmatched_cost }
    }

    /// A list never outgrows the degree by more than one.
    fn home(&self, v: usize) -> usize {
        self.system.graph().arcs(v).start + v
    }
}

impl Kernel for Permutation {
    fn name(&self) -> &'static str {
        "permutation"
    }

    fn lanes(&self) -> usize {
        1
    }

    fn sweep_cost(&self) -> f64 {
        self.unmatched_cost + PAIRING_COST * 2.0 * self.system.graph().edge_count() as f64
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let variables = self.system.len();
        let colors = vec![0; variables + 2 * self.system.graph().edge_count()];
        let mut lists = PermutationLanes {
            kernel: self,
            colors,
            lengths: vec![FULL; variables],
            sweeps: 0.0,
            pairings: 0,
        };
        for v in 0..variables {
            if let Some(color) = start.value(v, 0) {
                (lists.colors[self.home(v)], lists.lengths[v]) = (color, 1);
            }
        }
        Box::new(lists)
    }
}

struct PermutationLanes<'a> {
    kernel: &'a Permutation,
    colors: Vec<u16>,
    lengths: Vec<u32>,
    sweeps: f64,
    /// The pairs of a listed colour and an undecided neighbour in all visits so far.
    pairings: usize,
}

/// A neighbour whose colour is not known.
struct Holder {
    vertex: usize,
    /// The listed colour that it is matched to.
    color: u16,
    /// The colour whose search for a holder came by last.
    asked_for: u16,
}

impl PermutationLanes<'_> {
    fn may_hold(&self, u: usize, color: u16) -> bool {
        if self.lengths[u] == FULL {
            return !self.kernel.system.sites()[u].weight(color).is_zero();
        }
        self.colors[self.kernel.home(u)..][..self.lengths[u] as usize].contains(&color)
    }

    /// Finds a holder for `color` along an augmenting path, in the search that `newest` began.
    fn augment(&self, holders: &mut [Holder], color: u16, newest: u16) -> bool {
        if let Some(idle) =
            holders.iter_mut().find(|holder| holder.color == UNMATCHED && self.may_hold(holder.vertex, color))
        {
            idle.color = color;
            return true;
        }
        for index in 0..holders.len() {
            if holders[index].asked_for != newest && self.may_hold(holders[index].vertex, color) {
                holders[index].asked_for = newest;
                if self.augment(holders, holders[index].color, newest) {
                    holders[index].color = color;
                    return true;
                }
            }
        }
        false
    }
}

impl Lanes for PermutationLanes<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        let Permutation { system, scan, .. } = self.kernel;
        let mut bits = Bits::new(sweep.key.address(Purpose::Update, sweep.index, 0), sweep.control.simd);
        let mut overflow = Bits::new(sweep.key.address(Purpose::Update, sweep.index, 0), sweep.control.simd);
        // The last visit at which each colour was drawn, and at which a neighbour certainly held it.
        let mut marks = vec![[usize::MAX; 2]; system.max_size()];
        let (mut holders, mut draws, mut undecided) = (Vec::new(), Vec::new(), 0);
        for (step, v) in scan.order.iter().map(|&v| v as usize).enumerate() {
            sweep.poll(step)?;
            holders.clear();
            for u in system.graph().neighbors(v).iter().map(|&u| u as usize) {
                if self.lengths[u] == 1 {
                    marks[self.colors[self.kernel.home(u)] as usize][1] = step;
                } else {
                    holders.push(Holder { vertex: u, color: UNMATCHED, asked_for: UNMATCHED });
                }
            }
            // The order is that of first appearance among independent draws. A fixed number of them come from the
            // sweep's stream, so that the next variable's do not depend on the bound.
            let site = &system.sites()[v];
            let (size, stock) =
                (site.support_size() as u32, sweep.trusted_bits(4 + system.graph().degree(v) as u32));
            draws.clear();
            draws.extend((0..stock).map(|_| bits.below(size)));
            let (mut seen, mut length, home) = (0, 0, self.kernel.home(v));
            for turn in 0.. {
                if turn == draws.len() {
                    overflow.seek(sweep.key.refinement(sweep.index, v, 0, 0));
                }
                let rank = draws.get(turn).copied().unwrap_or_else(|| overflow.below(size));
                let color =
                    if let Site::List { allowed, .. } = site { allowed[rank as usize] } else { rank as u16 };
                let [drawn, held] = &mut marks[color as usize];
                if std::mem::replace(drawn, step) == step {
                    continue;
                }
                seen += 1;
                if *held != step {
                    self.colors[home + length] = color;
                    length += 1;
                    if !self.augment(&mut holders, color, color) {
                        break;
                    }
                }
                if seen == size {
                    break;
                }
            }
            if length == 0 {
                return Err(empty_bound());
            }
            self.lengths[v] = length as u32;
            self.pairings += length * holders.len();
            undecided += u64::from(length > 1);
        }
        self.sweeps += 1.0;
        Ok(undecided)
    }

    fn rows(&self, rows: usize, _: Key, _: &Control) -> Block {
        let mut block = Block::new(self.lengths.len(), rows);
        block.set_row(0, (0..self.lengths.len()).map(|v| self.colors[self.kernel.home(v)]));
        block
    }

    fn counted_cost(&self) -> Option<f64> {
        Some(self.kernel.unmatched_cost + PAIRING_COST * self.pairings as f64 / self.sweeps)
    }
}
