//! Heat-bath sweeps of the random-cluster model, between the empty and the full set of edges.
//!
//! More open edges make opening likelier, so every chain stays between those two. A field is an edge to a ghost vertex
//! that holds the favoured value. Once the two sets agree, a uniform value for each cluster gives a Potts state.
//!
//! Whether two vertices are connected is found by a [`search`], or by [`loops`] if the graph can be drawn. They give
//! the same answers, so which one runs changes no row.

mod ferromagnet;
mod loops;
mod medial;
mod search;
mod sets;
#[cfg(test)]
mod tests;
mod thresholds;
mod wiring;

use std::sync::{Arc, OnceLock};

pub(crate) use ferromagnet::Ferromagnet;
use loops::Loops;
use medial::Medial;
use search::Search;
use sets::{OPENS_IF_CONNECTED, OpenIn, Sets};
use thresholds::Thresholds;
use wiring::Wiring;

use super::{Kernel, Lanes, Start, Sweep};
use crate::control::Control;
use crate::error::Result;
use crate::graph::{join, root};
use crate::limits::check_memory;
use crate::model::Block;
use crate::random::{Bits, Key, Purpose, Stream};
use crate::simd::dispatch;

/// The cost of a sweep beside its edges, and of an edge where clusters are of middling size.
const SWEEP_OVERHEAD: f64 = 150.0;
const USUAL_EDGE_COST: f64 = 10.0;
/// The cost and the bytes of drawing the graph, for each edge.
const DRAWING_COST: f64 = 200.0;
const DRAWING_BYTES: usize = 200;
/// The edges that are judged at once: those of sixteen random words.
const STRETCH: usize = 256;

pub(crate) struct RandomCluster {
    magnet: Arc<Ferromagnet>,
    rows: u64,
    thresholds: Thresholds,
    wiring: OnceLock<Wiring>,
    /// The graph is drawn once searching has proved dearer than that. It holds `None` if it cannot be.
    medial: OnceLock<Arc<Option<Medial>>>,
}

impl RandomCluster {
    /// The kernel for a run of so many rows, for [`Start::Unknown`] only.
    pub fn new(magnet: Arc<Ferromagnet>, rows: u64) -> Self {
        let thresholds = Thresholds::new(&magnet);
        let may_draw = thresholds.tied.is_empty() && Medial::may_fit(magnet.system.graph());
        let medial = if may_draw { OnceLock::new() } else { OnceLock::from(Arc::new(None)) };
        Self { magnet, rows, thresholds, wiring: OnceLock::new(), medial }
    }

    /// The cost of a sweep where clusters are of middling size.
    pub fn usual_sweep_cost(magnet: &Ferromagnet) -> f64 {
        let has_fields = magnet.fields.items().iter().any(|(_, sign)| sign.is_ne());
        let ghost_edges = if has_fields { magnet.system.len() } else { 0 };
        SWEEP_OVERHEAD + USUAL_EDGE_COST * (magnet.system.graph().edge_count() + ghost_edges) as f64
    }

    /// The arcs of the graph, if it can be drawn. Only the first call takes time.
    fn medial(&self) -> Option<&Medial> {
        let graph = self.magnet.system.graph();
        self.medial.get_or_init(|| graph.analysis(|| Medial::new(graph))).as_ref().as_ref()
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

    fn takes_notes(&self) -> bool {
        true
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        assert!(matches!(start, Start::Unknown));
        let drawn = self.medial.get();
        let sets: Box<dyn Sets> = match drawn.map(Arc::as_ref) {
            Some(Some(medial)) => Box::new(Loops::new(medial, &vec![OpenIn::Upper; self.thresholds.len()])),
            _ => {
                let wiring = self.wiring.get_or_init(|| Wiring::new(self.magnet.system.graph()));
                Box::new(Search::new(wiring, &self.thresholds.tied))
            }
        };
        Box::new(Sandwich { kernel: self, sets, sweeps: 0, may_switch: drawn.is_none() })
    }
}

struct Sandwich<'a> {
    kernel: &'a RandomCluster,
    sets: Box<dyn Sets + 'a>,
    /// The sweeps that these sets have run.
    sweeps: u32,
    /// Whether the sets are searched, and it is not known yet if the graph can be drawn.
    may_switch: bool,
}

impl Lanes for Sandwich<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        self.sweep_with_notes(sweep, &mut Vec::new())
    }

    /// The notes are the verdicts, in which each question that both sets answered alike is replaced by its answer.
    fn sweep_with_notes(&mut self, sweep: Sweep, notes: &mut Vec<u8>) -> Result<u64> {
        let RandomCluster { magnet, thresholds, rows, .. } = self.kernel;
        if self.may_switch && self.sets.cost() * *rows as f64 > DRAWING_COST * thresholds.len() as f64 {
            self.may_switch = false;
            check_memory(DRAWING_BYTES * thresholds.len(), || "the loops of the clusters".into())?;
            if let Some(medial) = self.kernel.medial() {
                self.sets = Box::new(Loops::new(medial, &self.sets.edges()));
                self.sweeps = 0;
            }
        }
        self.sweeps += 1;
        let mut stream = Stream::new(sweep.key.address(Purpose::Update, sweep.index, 0));
        let is_new = notes.is_empty();
        notes.resize(thresholds.len(), 0);
        let mut differing = 0;
        for (verdicts, first) in notes.chunks_mut(STRETCH).zip((0..).step_by(STRETCH)) {
            sweep.poll(first)?;
            if is_new {
                dispatch!(sweep.control.simd, simd => {
                    let prefixes = bytemuck::cast_slice(stream.words::<_, { STRETCH / 16 }>(simd));
                    thresholds.judge(magnet, first, prefixes, verdicts, &sweep)
                })?;
            }
            self.sets.update(first, verdicts, sweep.control.simd);
            let open = verdicts.iter().map(|&verdict| u16::from(verdict == OPENS_IF_CONNECTED));
            differing += u64::from(open.sum::<u16>());
        }
        Ok(differing)
    }

    fn rows(&self, _: usize, key: Key, control: &Control) -> Block {
        const UNSET: u16 = u16::MAX;
        let Ferromagnet { system, q, favored, flipped, .. } = &*self.kernel.magnet;
        let edges = self.sets.edges();
        let (couplings, fields) = edges.split_at(system.graph().edge_count());
        let mut parents = (0..system.len() as u32).collect::<Vec<_>>();
        for ((u, v), _) in system.graph().edges().zip(couplings).filter(|(_, edge)| **edge == OpenIn::Both) {
            join(&mut parents, [u, v]);
        }
        let mut values = vec![UNSET; system.len()];
        for (&v, _) in
            self.kernel.thresholds.tied.iter().zip(fields).filter(|(_, edge)| **edge == OpenIn::Both)
        {
            values[root(&mut parents, v as usize)] = *favored;
        }
        let mut bits = Bits::new(key.address(Purpose::Finish, 0, 0), control.simd);
        // A root is the least vertex of its cluster, so it gets its value first.
        for v in 0..values.len() {
            let shared = values[root(&mut parents, v)];
            values[v] = if shared == UNSET { bits.below(*q as u32) as u16 } else { shared };
        }
        values.iter_mut().zip(flipped).for_each(|(value, &flip)| *value ^= u16::from(flip));
        Block::of_row(values)
    }

    fn counted_cost(&self) -> Option<f64> {
        Some(SWEEP_OVERHEAD + self.sets.cost() / f64::from(self.sweeps))
    }
}
