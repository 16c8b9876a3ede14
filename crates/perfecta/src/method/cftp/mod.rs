//! Coupling from the past with bounding chains.

mod doubling;
mod horizon;
mod pilot;
mod progress;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use pilot::{Pilot, deferred_offer};

use super::{Candidate, Offer, Problem};
use crate::choice::{Answer, Chooser, Turn};
use crate::error::{Advice, Result};
use crate::kernel::layout::is_huge;
use crate::kernel::{self, Cliques, Kernel, Permutation, Stars, USUAL_SWEEPS};
use crate::model::System;

/// A run of so few rows, which another method does for so little, gets no pilot: it tries, and hands off if it must.
const TINY_ROWS: u64 = 32;
const TINY_COST: f64 = 1.5e6;
/// Once one kernel has made an offer, the other's pilot may take this share of it, but at most so many budgets.
const SECOND_PILOT_SHARE: f64 = 0.2;
const SECOND_PILOT_BUDGETS: f64 = 20.0;
/// Blocks are built only beside an offer that costs this many times as much as building them.
const BUILDING_FACTOR: f64 = 5.0;

/// The alternatives, in the order in which they are tried.
const SINGLE_SITES: usize = 0;
const ALTERNATIVES: usize = 2;

/// Chooses between a kernel that updates single sites and one that updates blocks of them, which reaches further.
pub(super) struct Cftp {
    chooser: Chooser<Offer>,
    single_sites: Option<Pilot>,
    blocks: Option<Pilot>,
}

impl Default for Cftp {
    fn default() -> Self {
        Self { chooser: Chooser::new(ALTERNATIVES), single_sites: None, blocks: None }
    }
}

impl Candidate for Cftp {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let is_tiny =
            problem.ceiling() < TINY_COST && problem.rows <= TINY_ROWS && problem.system.is_binary_pairwise();
        if is_tiny {
            let kernel = kernel::bounding(problem.system, problem.rows);
            return Ok(Answer::Yes(pilot::untried_offer(problem, kernel)));
        }
        if problem.budget == 0.0 {
            return Ok(Answer::needs(first_budget(problem)));
        }
        let allowed = |own: Option<&Offer>| {
            let share = own.map_or(0.0, |offer| SECOND_PILOT_SHARE * offer.cost);
            share.clamp(problem.budget, SECOND_PILOT_BUDGETS * problem.budget)
        };
        self.chooser.resume(allowed, |Turn { candidate, budget, best: own }| {
            let problem = &problem.narrowed(budget, own);
            if candidate == SINGLE_SITES {
                let pilot = self.single_sites.get_or_insert_with(|| single_site_pilot(problem));
                pilot.run(problem, own.is_none())
            } else {
                try_blocks(&mut self.blocks, problem, own)
            }
        })
    }

    fn advise(&mut self, problem: &Problem) -> Vec<Advice> {
        let change = match problem.system {
            system if system.is_coloring() => "more colours",
            system if system.is_hard_core() => "a smaller fugacity",
            _ => "weaker couplings",
        };
        let change =
            format!("cftp with {change}, which usually takes a far smaller change than a certificate");
        let is_slow = self.single_sites.iter().chain(&self.blocks).any(Pilot::is_only_slow);
        let effort = is_slow.then(|| Advice::raise("effort", "since the bound of cftp was still shrinking"));
        effort.into_iter().chain([Advice::Parameters(change)]).collect()
    }
}

fn single_site_pilot(problem: &Problem) -> Pilot {
    if problem.system.is_coloring() {
        return Pilot::new(Arc::new(Permutation::new(problem.system)));
    }
    let (kernel, pilot_kernel) = kernel::bounding_with_pilot_kernel(problem.system, problem.rows);
    Pilot::with_kernels(kernel, pilot_kernel)
}

/// Builds the kernel of blocks and runs its pilot, if that could beat the offer of `single_sites`.
fn try_blocks(
    pilot: &mut Option<Pilot>,
    problem: &Problem,
    single_sites: Option<&Offer>,
) -> Result<Answer<Offer>> {
    /// The least cost of one sweep for each variable and row, and the rows that a sweep covers at least.
    const STAR_COST: f64 = 1.0;
    const CLIQUE_COST: f64 = 8.0;
    const LEAST_LANES: u64 = 8;

    let system = problem.system;
    let is_matching = system.matching().is_some();
    if pilot.is_none() {
        let cells = (system.len() as u64 * problem.rows.max(LEAST_LANES)) as f64;
        let least_cost = if is_matching { STAR_COST } else { CLIQUE_COST } * USUAL_SWEEPS * cells;
        let building = if is_matching { 0.0 } else { Cliques::building_cost(system) };
        match single_sites {
            Some(offer) if offer.cost <= least_cost.max(BUILDING_FACTOR * building) => {
                return Ok(Answer::slower());
            }
            None if building > problem.budget => return Ok(Answer::needs(building)),
            _ => *pilot = block_kernel(system).map(Pilot::new),
        }
    }
    pilot.as_mut().map_or(Ok(Answer::other_kind()), |pilot| pilot.run(problem, false))
}

fn block_kernel(system: &Arc<System>) -> Option<Arc<dyn Kernel>> {
    if system.matching().is_some() {
        return Some(Arc::new(Stars::new(system)?));
    }
    Some(Arc::new(Cliques::new(system)?))
}

/// About what a pilot costs that goes well, without building a kernel.
fn first_budget(problem: &Problem) -> f64 {
    /// The cost of one update in a pilot, when the lanes are sites of one row and when they are rows.
    const BINARY_COST: [f64; 2] = [0.5, 8.0];
    const COST_PER_VALUE: [f64; 2] = [1.3, 10.0];
    const COLORING_COST: f64 = 30.0;
    /// The rows from which the lanes are rows.
    const BINARY_LANES: u64 = 16;
    const GENERAL_LANES: u64 = 4;
    const SWEEP_OVERHEAD: f64 = 100.0;

    let system = problem.system;
    let layout = |lanes: u64| usize::from(problem.rows >= lanes && !is_huge(system.graph()));
    let update_cost = if system.is_binary_pairwise() {
        BINARY_COST[layout(BINARY_LANES)]
    } else if system.is_coloring() {
        COLORING_COST
    } else {
        system.max_size().max(3) as f64 * COST_PER_VALUE[layout(GENERAL_LANES)]
    };
    let size = system.len() as f64 + system.graph().edge_count() as f64 / 2.0;
    // Each variable of a factor reads all the others, and no pilot ends before its first sweep does.
    let factor_reads: f64 = system.factors().iter().map(|factor| factor.scope.len().pow(2) as f64).sum();
    (USUAL_SWEEPS * (size * update_cost + SWEEP_OVERHEAD)).max(factor_reads)
}
