//! Glauber dynamics on binary pairwise systems, fast.
//!
//! Each row picks its own sites, so lanes run within a row: a dense system keeps every variable's log-odds up to date,
//! and a sparse one adds up the picked variable's when it needs them.

use std::sync::{Arc, OnceLock};

use super::couplings::{CELLS, Couplings, LOGITS, TABLE_ERROR, decide};
use super::dense::{Dense, LANES, MOST_INPUTS};
use crate::chain::{self, Chain, Move, Transitions};
use crate::error::Result;
use crate::model::System;
use crate::random::Coins;
use crate::real::Interval;
use crate::simd::*;

/// Up to this many words, adding a row times zero costs less than a branch that is often mispredicted.
const SHORT_ROW: usize = 16;

/// Like [`chain::chain`], but the fastest twin of that chain. Its tables are made when it first runs.
pub(crate) fn chain(name: &str, system: &Arc<System>) -> Result<Option<Box<dyn Chain>>> {
    let Some(slow) = chain::chain(name, system)? else { return Ok(None) };
    let is_glauber = name.eq_ignore_ascii_case("glauber");
    let Some(is_finite) = is_glauber.then(|| Couplings::are_finite(system)).flatten() else {
        return Ok(Some(slow));
    };
    let is_dense =
        is_finite && system.len() <= MOST_INPUTS && step_cost(system, true) < step_cost(system, false);
    Ok(Some(Box::new(Glauber { slow, system: system.clone(), is_dense, tables: OnceLock::new() })))
}

fn step_cost(system: &System, is_dense: bool) -> f64 {
    let (variables, degree) = (system.len() as f64, system.mean_degree());
    let sparse = 5.0 + 0.5 * degree;
    if is_dense { 5.0 + 0.02 * variables + Dense::doubt(degree) * (60.0 + sparse) } else { sparse }
}

struct Glauber {
    slow: Box<dyn Chain>,
    system: Arc<System>,
    is_dense: bool,
    tables: OnceLock<(Couplings, Option<Dense>)>,
}

impl<N> Transitions<N> for Glauber
where
    dyn Chain: Transitions<N>,
{
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        Transitions::<N>::transitions(&*self.slow, state, precision, emit);
    }
}

impl Chain for Glauber {
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()> {
        let (couplings, dense) = self.tables.get_or_init(|| {
            let (couplings, all) = (Couplings::new(&self.system), Vec::from_iter(0..state.len() as u32));
            let dense = self.is_dense.then(|| Dense::new(&couplings, &all, &all, 1));
            (couplings, dense)
        });
        // Both ways make the same draws from the same numbers, so short runs may skip the setting up.
        if let Some(dense) = dense.as_ref().filter(|_| steps > (state.len() / LANES) as u64) {
            return dispatch!(coins.control().simd, simd => run_dense(simd, couplings, dense, state, steps, coins));
        }
        let logits = &*LOGITS;
        for _ in 0..steps {
            let (v, u) = (coins.bits.below(state.len() as u32) as usize, coins.glimpse());
            let margin = couplings.errors[v] + TABLE_ERROR;
            state[v] = match decide(couplings.log_odds(v, state), margin, bracket(logits, u)) {
                (value, true) => value,
                _ => couplings.settle(v, state, u, || coins.refine(u))?,
            };
        }
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        step_cost(&self.system, self.is_dense)
    }
}

/// Tabulated logits on either side of a glimpse, whose ends are multiples of 2^-32.
#[inline(always)]
fn bracket(logits: &[f32; CELLS + 1], u: Interval) -> [f32; 2] {
    // Adding 2^52 leaves the nearest whole number in the last bits, and the shift makes that the cell's number.
    let cell = |end: f64, shift: f64| {
        (end * CELLS as f64 - shift + 1.5 * (1u64 << 52) as f64).to_bits() as usize % CELLS
    };
    [logits[cell(u.low, 0.5 - 1e-8)], logits[cell(u.high, 0.5 + 1e-8) + 1]]
}

#[inline(always)]
fn run_dense<S: Simd>(
    simd: S,
    couplings: &Couplings,
    dense: &Dense,
    state: &mut [u16],
    steps: u64,
    coins: &mut Coins,
) -> Result<()> {
    let (logits, mut sums) = (&*LOGITS, vec![Word::default(); dense.words]);
    let ones: Vec<u16> = (0..state.len() as u16).filter(|&v| state[usize::from(v)] == 1).collect();
    dense.sum::<S, 1>(simd, &ones, &mut sums);
    for _ in 0..steps {
        let (v, u) = (coins.bits.below(state.len() as u32) as usize, coins.glimpse());
        let (log_odds, margin) = dense.log_odds(&sums, v);
        let value = match decide(log_odds, margin, bracket(logits, u)) {
            (value, true) => value,
            _ => couplings.settle(v, state, u, || coins.refine(u))?,
        };
        let change = value.wrapping_sub(std::mem::replace(&mut state[v], value));
        if std::hint::select_unpredictable(dense.words <= SHORT_ROW, 1, change) != 0 {
            dense.change(simd, v, change, &mut sums);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;
    use crate::testing::Dice;
    use crate::{Control, Ising, Model};

    fn fast(system: &Arc<System>, is_dense: bool) -> Glauber {
        let slow = chain::chain("glauber", system).unwrap().unwrap();
        Glauber { slow, system: system.clone(), is_dense, tables: OnceLock::new() }
    }

    #[test]
    fn steps_follow_the_slow_chain() {
        let mut dice = Dice::new(3);
        let hard_core = Model::hard_core(&dice.graph(5, 2, 1.0, 1.0), dice.numbers(5, 0.5, 2.0)).unwrap();
        for (model, is_dense) in [(dice.ising(4, 0.8), true), (dice.ising(4, 0.8), false), (hard_core, false)]
        {
            for control in [Control::default(), Control::default().with_coarse_comparisons()] {
                let (chain, mut coins) =
                    (fast(model.system(), is_dense), Coins::new(Key::new(1, 2), 0, &control));
                chain::tests::assert_follows_transitions(
                    &chain,
                    &vec![0; model.system().len()],
                    3,
                    &mut coins,
                );
            }
        }
    }

    /// A margin too narrow for the rounded matrix would turn some draw the other way.
    #[test]
    fn sixteen_bits_make_the_same_draws_as_doubles_at_every_level() {
        let mut dice = Dice::new(4);
        for (variables, strength) in [(70, 1.0), (600, 0.3)] {
            let graph = dice.graph(variables, 40 * variables, -strength, strength);
            let field = dice.numbers(variables, -2.0, 2.0).into();
            let model = Model::ising(&graph, &Ising { field, ..Ising::default() }).unwrap();
            let path = |is_dense, level| {
                let (chain, control) = (fast(model.system(), is_dense), Control::default().with_simd(level));
                let (mut state, mut coins) = (vec![0; variables], Coins::new(Key::new(1, 2), 0, &control));
                Vec::from_iter(
                    (0..1000).map(|_| chain.run(&mut state, 200, &mut coins).map(|()| state.clone())),
                )
            };
            let expected = path(false, SimdLevel::best());
            SimdLevel::supported()
                .into_iter()
                .for_each(|(name, level)| assert!(path(true, level) == expected, "{name}"));
        }
    }
}
