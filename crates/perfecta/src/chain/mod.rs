//! Markov chains in their slow, obvious form: a step, and exact transition probabilities.
//!
//! The lazy sampler's correction and the tests use these. The kernels are their fast twins.

mod choices;
mod flip;
mod glauber;
mod heat_bath;
mod metropolis;
mod particles;
mod slots;
mod star;
mod states;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use choices::Choices;
pub(crate) use choices::{BATCH, CELLS, Picks, batches, cells_per_look};
pub(crate) use heat_bath::{conditional, conditional_logs, heat_bath};
use slots::{OverNeighbors, over_neighbors};
pub(crate) use states::{States, feasible_state, feasible_states};
pub(crate) use sweep::{Ramp, Schedule};

use crate::error::{Error, Result};
use crate::model::System;
use crate::random::Coins;
use crate::real::{Enclosure, Interval};

/// New values for some variables. No change at all is the move that stays put.
pub(crate) type Move<'a> = &'a [(usize, u16)];

/// The exact law of one step.
pub(crate) trait Transitions<N> {
    /// Calls `emit` with moves from `state` and their probabilities, which sum to 1. A move may come more than once.
    /// The chance of staying is emitted too, as a sum of positive terms.
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N));
}

/// A time-homogeneous chain on the states of one system, which picks its sites at random.
pub(crate) trait Chain: Transitions<Interval> + Transitions<Enclosure> + Send + Sync {
    /// Takes `steps` steps with exactly the law of [`Transitions::transitions`]. It need not watch for cancellation:
    /// callers ask for a few milliseconds' worth at a time.
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()>;

    /// The cost of a step in nominal nanoseconds.
    fn step_cost(&self) -> f64;
}

/// A chain as the registry lists it.
pub(crate) struct ChainKind {
    /// The name in `--chain`.
    pub name: &'static str,
    /// The chain on a system, or [`Error::Invalid`] with the reason that it does not apply.
    pub build: fn(&Arc<System>) -> Result<Box<dyn Chain>>,
}

/// The name of systematic heat-bath sweeps, which follow a [`Schedule`] instead of being a [`Chain`].
pub(crate) const SWEEP: &str = "sweep";

const CHAINS: &[ChainKind] = &[
    glauber::KIND,
    metropolis::KIND,
    flip::VIGODA,
    flip::CARLSON_VIGODA,
    star::KIND,
    particles::DRAG,
    particles::JERRUM_SINCLAIR,
];

/// The names of all chains.
pub fn chain_names() -> impl Iterator<Item = &'static str> {
    std::iter::once(SWEEP).chain(CHAINS.iter().map(|kind| kind.name))
}

/// The registry's spelling of a chain's name.
pub(crate) fn chain_name(text: &str) -> Result<&'static str> {
    chain_names().find(|name| name.eq_ignore_ascii_case(text)).ok_or_else(|| {
        Error::Invalid(format!(
            "there is no chain {text:?}; choose {}",
            chain_names().collect::<Vec<_>>().join(", ")
        ))
    })
}

/// The named chain on a system, or `None` for [`SWEEP`].
pub(crate) fn chain(name: &str, system: &Arc<System>) -> Result<Option<Box<dyn Chain>>> {
    let name = chain_name(name)?;
    CHAINS.iter().find(|kind| kind.name == name).map(|kind| (kind.build)(system)).transpose()
}

impl System {
    /// The mean number of bonds at a variable, on which the cost of a step depends.
    pub(crate) fn mean_degree(&self) -> f64 {
        2.0 * self.graph().edge_count() as f64 / self.len().max(1) as f64
    }
}
