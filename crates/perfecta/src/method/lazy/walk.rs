//! Any chain with a certified gap as the lazy sampler's proposal.

use std::collections::BTreeMap;
use std::f64::consts::LN_10;
use std::sync::Arc;

use super::{BruteForce, Enumerate, Laws, Lazy, Proposal, push};
use crate::certificate::{Certificate, Gap, Rarity};
use crate::chain::{Chain, Move, Transitions, feasible_state};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::kernel;
use crate::method::{Offer, Problem};
use crate::model::{Block, System};
use crate::random::{Coins, Key};
use crate::real::{Bounds, exp};

/// A chain runs for about this many nominal nanoseconds between two looks at the control.
const SLICE: f64 = 4e6;
/// The cost per bond of finding a start and making the tables.
const SETUP_COST: f64 = 100.0;
/// The moves that brute force remembers rather than working them out at every step.
const REMEMBERED: usize = 1 << 20;
/// Past `e` to this power, a number of steps is shown and never run.
const LN_MOST_STEPS: f64 = 41.0;

pub(super) struct Walk {
    pub system: Arc<System>,
    pub chain: Arc<dyn Chain>,
    pub start: Vec<u16>,
    pub steps: u64,
    pub brute_force: BruteForce,
}

impl<N: Bounds> Enumerate<N> for Walk
where
    dyn Chain: Transitions<N>,
{
    fn laws(&self, precision: usize, control: &Control) -> Result<Laws<N>> {
        let states = self.brute_force.states()?;
        let row = |from: usize| {
            let state = states.state(from);
            let mut next = state.clone();
            let mut row = BTreeMap::<usize, N>::new();
            let mut add = |changes: Move, chance: N| {
                next.copy_from_slice(&state);
                changes.iter().for_each(|&(v, value)| next[v] = value);
                let to = states.index(next.iter().copied());
                row.entry(to).and_modify(|sum| *sum = sum.add(&chance)).or_insert(chance);
            };
            Transitions::<N>::transitions(&*self.chain, &state, precision, &mut add);
            row.into_iter().collect()
        };
        let start = states.index(self.start.iter().copied());
        Ok(Laws {
            weights: states.weights(&self.system, precision, control)?,
            proposed: push(states.count(), start, self.steps, row, REMEMBERED, precision, control)?,
        })
    }
}

impl Proposal for Walk {
    type Batch = Block;

    fn propose(&self, key: Key, rows: usize, control: &Control) -> Result<Block> {
        let mut block = Block::new(self.start.len(), rows);
        let slice = (SLICE / self.chain.step_cost()) as u64 + 1;
        for row in 0..rows {
            let (mut state, mut coins) = (self.start.clone(), Coins::new(key, row, control));
            for done in (0..self.steps).step_by(slice as usize) {
                control.check()?;
                self.chain.run(&mut state, slice.min(self.steps - done), &mut coins)?;
            }
            block.set_row(row, state);
        }
        Ok(block)
    }

    fn replace(batch: &mut Block, fresh: &Block, row: usize) {
        batch.set_row(row, fresh.row(row));
    }

    fn locate(&self, batch: &Block, row: usize) -> Result<usize> {
        Ok(self.brute_force.states()?.index(batch.row(row)))
    }
}

/// The offer that a certified gap gives. If its steps are too many ever to run, its cost is infinite.
pub(super) fn offer(
    problem: &Problem,
    brute_force: &BruteForce,
    certificate: &Certificate,
    gap: Gap,
    rarity: Rarity,
) -> Result<Offer> {
    let Certificate { name, chain: chain_name, .. } = *certificate;
    let system = problem.system.clone();
    let chain: Arc<dyn Chain> =
        kernel::chain(chain_name, &system)?.expect("gaps are for random sites").into();
    let ln_steps = gap.ln_steps(rarity, brute_force.epsilon.ln() * (1.0 + 1e-13));
    let (steps, shown) = match exp(ln_steps).ceil() {
        steps if ln_steps <= LN_MOST_STEPS => {
            (steps, if steps < 1e10 { format!("{steps}") } else { format!("{steps:.1e}") })
        }
        _ => (f64::INFINITY, format!("10^{:.1}", ln_steps / LN_10)),
    };
    let summary =
        format!("the {name} certificate holds for {shown} steps of the {chain_name} chain{}", gap.remark);
    let row_cost = 200.0 + steps * chain.step_cost();
    let cost = SETUP_COST * system.graph().edge_count() as f64 + row_cost * problem.rows as f64;
    let own = brute_force.clone();
    let build = move |control: &Control| {
        let start = feasible_state(&system, control)?
            .ok_or_else(|| Error::out_of_reach("no state was found for the chain to start from"))?;
        let steps = steps as u64;
        let walk =
            Walk { system: system.clone(), chain: chain.clone(), start, steps, brute_force: own.clone() };
        Ok(Lazy::new(walk, own.epsilon.clone()))
    };
    let offer = Offer::new(cost, problem.scalar_block_rows(row_cost), summary, build);
    let mut offer =
        offer.detail("chain", chain_name).detail("certificate", name).detail("steps", steps as u64);
    offer.details.extend(gap.details);
    Ok(brute_force.complete(offer, problem.rows, steps * problem.system.len() as f64))
}
