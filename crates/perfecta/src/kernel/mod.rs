//! The chains' updates over many lanes. A kernel knows nothing of certificates, doubling, threads or output.
//!
//! A kernel runs either real chains, or *bounds*: sets of values per variable that hold every feasible chain driven
//! by the same random numbers. A kernel that runs bounds ties each random number to its sweep and variable, whatever
//! the state, so that a replay from further back sees the same maps.

mod binary;
mod cluster;
mod coloring;
mod general;
pub(crate) mod layout;
mod tiled;

use std::sync::Arc;

pub(crate) use binary::cliques::Cliques;
pub(crate) use binary::couplings::Couplings;
pub(crate) use binary::random_site::chain;
pub(crate) use binary::two_block::kernel as two_block;
pub(crate) use cluster::{Ferromagnet, RandomCluster};
pub(crate) use coloring::permutation::Permutation;
pub(crate) use general::Stars;

use crate::chain::Ramp;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Block, System};
use crate::random::{Key, Uniform};

/// The sweeps that a bound usually takes when it coalesces at all.
pub(crate) const USUAL_SWEEPS: f64 = 32.0;

/// One row of so many variables shows well enough how fast a bound shrinks.
const ONE_ROW_PILOT: usize = 1 << 13;

/// A sweep of one system, ready to run on blocks of rows.
pub(crate) trait Kernel: Send + Sync {
    /// The name in receipts.
    fn name(&self) -> &'static str;
    /// The rows of a block, a power of two.
    fn lanes(&self) -> usize;
    /// The cost of one sweep of one block, in nominal nanoseconds.
    fn sweep_cost(&self) -> f64;
    /// A fresh block. A kernel takes only the starts that the function which chose it promises.
    fn begin(&self, start: Start) -> Box<dyn Lanes + '_>;

    /// Whether [`Lanes::sweep_with_notes`] makes a replay much cheaper than the run before it.
    fn takes_notes(&self) -> bool {
        false
    }

    /// The cost of one sweep of every row of a run.
    fn cost(&self, rows: u64) -> f64 {
        self.sweep_cost() * rows.div_ceil(self.lanes() as u64) as f64
    }
}

/// What a block holds before its first sweep.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    /// Nothing: the sweeps of a ramp will insert the variables.
    Absent,
    /// The bound that holds every state.
    Unknown,
    /// Feasible states. Lanes past the block's last row repeat it.
    Rows(&'a Block),
}

impl Start<'_> {
    /// The value of a variable in a lane, if the start gives one.
    fn value(&self, v: usize, lane: usize) -> Option<u16> {
        if let Self::Rows(block) = self { Some(block.column(v)[lane.min(block.rows() - 1)]) } else { None }
    }
}

/// A block of rows under way.
pub(crate) trait Lanes {
    /// Runs one sweep, and returns how many cells of all lanes hold more than one value.
    fn sweep(&mut self, sweep: Sweep) -> Result<u64>;
    /// Like [`Lanes::sweep`]. The `notes` are empty, or as the same sweep left them on a bound that held this one.
    fn sweep_with_notes(&mut self, sweep: Sweep, _notes: &mut Vec<u8>) -> Result<u64> {
        self.sweep(sweep)
    }

    /// The first `rows` rows, once every cell holds one value.
    fn rows(&self, rows: usize, key: Key, control: &Control) -> Block;

    /// The mean cost of the sweeps so far, if it depends on the state and the kernel has counted it.
    fn counted_cost(&self) -> Option<f64> {
        None
    }
}

/// One sweep's place in a run.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub key: Key,
    /// With the key, the address of the sweep's random numbers. A ramp counts from 0.
    pub index: u32,
    /// The ramp, while it still leaves some variables out.
    ramp: Option<Ramp>,
    /// The control's, kept here so that a loop can hold it in a register.
    coarse: bool,
    pub control: &'a Control,
}

impl<'a> Sweep<'a> {
    /// A sweep of all variables.
    pub fn new(key: Key, index: u32, control: &'a Control) -> Self {
        Self { key, index, ramp: None, coarse: control.coarse, control }
    }

    /// The sweep as a step of a ramped start.
    pub fn ramped(self, ramp: Ramp) -> Self {
        Self { ramp: (self.index + 1 < ramp.stages).then_some(ramp), ..self }
    }

    #[inline]
    fn visits(&self, v: usize) -> bool {
        self.ramp.is_none_or(|ramp| ramp.stage(v) <= self.index)
    }

    /// How many of the `usual` leading bits of a uniform number a first comparison may use.
    #[inline]
    fn trusted_bits(&self, usual: u32) -> u32 {
        if self.coarse { 3 } else { usual }
    }

    /// The whole of a uniform number, given its first bits and its `[site, lane, value]`.
    fn uniform(&self, prefix: u32, length: u32, [site, lane, value]: [usize; 3]) -> Uniform<'a> {
        Uniform::new(prefix, length, self.key.refinement(self.index, site, lane, value), self.control)
    }

    /// Watches for cancellation once in many steps of a sweep.
    #[inline]
    fn poll(&self, step: usize) -> Result<()> {
        if step.is_multiple_of(1024) { self.control.check() } else { Ok(()) }
    }
}

/// The fastest kernel for heat-bath sweeps from [`Start::Absent`] or [`Start::Rows`].
pub(crate) fn heat_bath(system: &Arc<System>, rows: u64) -> Arc<dyn Kernel> {
    if system.is_coloring() {
        return coloring::heat_bath::kernel(system, rows);
    }
    binary::logit::kernel::<false>(system, rows).unwrap_or_else(|| general::kernel(system, rows))
}

/// The fastest kernel for heat-bath sweeps from [`Start::Unknown`] or [`Start::Rows`]. On a colouring it never leaves
/// the full bound.
pub(crate) fn bounding(system: &Arc<System>, rows: u64) -> Arc<dyn Kernel> {
    bounding_with_pilot_kernel(system, rows).0
}

/// [`bounding`], and a kernel of the same bound with as few lanes or fewer, for a cheap trial run.
pub(crate) fn bounding_with_pilot_kernel(
    system: &Arc<System>,
    rows: u64,
) -> (Arc<dyn Kernel>, Arc<dyn Kernel>) {
    let Some(logit) = binary::logit::kernel::<true>(system, rows) else {
        let race = general::kernel(system, rows);
        return (race.clone(), race);
    };
    let sliced = binary::sliced::kernel(system, rows, USUAL_SWEEPS * logit.cost(rows));
    let kernel = sliced.filter(|sliced| sliced.cost(rows) < logit.cost(rows)).unwrap_or(logit.clone());
    let is_large = system.len() >= ONE_ROW_PILOT && logit.lanes() > 1;
    let one_row = is_large.then(|| binary::logit::kernel::<true>(system, 1)).flatten();
    (kernel, one_row.unwrap_or(logit))
}

/// The set bits of a mask of lanes, ascending.
#[inline]
fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// A bound holds every feasible state's image, so an empty one proves that there are none.
fn empty_bound() -> Error {
    Error::Infeasible("the constraints contradict each other".into())
}
