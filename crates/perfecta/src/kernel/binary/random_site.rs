//! BinaryGlauber dynamics on binary pairwise systems, fast.
//!
//! Each row picks its own sites, so lanes run within a row: a dense system keeps every variable's log-odds up to date,
//! and a sparse one adds up the picked variable's when it needs them.

use std::sync::{Arc, OnceLock};

use super::couplings::{Couplings, LOGITS, TABLE_ERROR, decide};
use super::dense::{Dense, LANES, MOST_INPUTS};
use crate::chain::{self, BATCH, Chain, Move, Picks, Transitions, batches};
use crate::error::Result;
use crate::model::System;
use crate::random::Coins;
use crate::simd::*;

/// The steps whose changes reach the sums together. Until then each step adds those before it for itself alone.
const GROUP: usize = 4;

/// Like [`chain::chain`], but the fastest twin of that chain. Its tables are made when it first runs.
pub(crate) fn chain(name: &str, system: &Arc<System>) -> Result<Option<Box<dyn Chain>>> {
    let Some(slow) = chain::chain(name, system)? else { return Ok(None) };
    let is_glauber = name.eq_ignore_ascii_case("glauber");
    let Some(is_finite) = is_glauber.then(|| Couplings::are_finite(system)).flatten() else {
        return Ok(Some(slow));
    };
    let is_dense =
        is_finite && system.len() <= MOST_INPUTS && step_cost(system, true) < step_cost(system, false);
    Ok(Some(Box::new(BinaryGlauber { slow, system: system.clone(), is_dense, tables: OnceLock::new() })))
}

fn step_cost(system: &System, is_dense: bool) -> f64 {
    let (variables, degree) = (system.len() as f64, system.mean_degree());
    let sparse = 5.0 + 0.5 * degree;
    if is_dense {
        6.0 + 0.015 * variables + 2e-5 * variables * variables + Dense::doubt_cost(degree)
    } else {
        sparse
    }
}

struct BinaryGlauber {
    slow: Box<dyn Chain>,
    system: Arc<System>,
    is_dense: bool,
    tables: OnceLock<(Couplings, Option<Dense>)>,
}

impl<N> Transitions<N> for BinaryGlauber
where
    dyn Chain: Transitions<N>,
{
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        Transitions::<N>::transitions(&*self.slow, state, precision, emit);
    }
}

impl Chain for BinaryGlauber {
    fn run(&self, state: &mut [u16], mut steps: u64, coins: &mut Coins) -> Result<()> {
        let (couplings, dense) = self.tables.get_or_init(|| {
            let (couplings, all) = (Couplings::new(&self.system), Vec::from_iter(0..state.len() as u32));
            let dense = self.is_dense.then(|| Dense::new(&couplings, &all, &all, 1));
            (couplings, dense)
        });
        // A short run is not worth setting up the sums for.
        if let Some(dense) = dense.as_ref().filter(|_| steps > (state.len() / LANES) as u64) {
            let groups = steps / GROUP as u64;
            dispatch!(coins.control().simd, simd => run_dense(simd, couplings, dense, state, groups, coins))?;
            steps %= GROUP as u64;
        }
        let (logits, picks) = (&*LOGITS, Picks::new(state.len(), coins.control()));
        let mut batch = [[0; 2]; BATCH];
        for count in batches(steps) {
            picks.fill(&mut batch[..count], &mut coins.bits);
            for &[v, cell] in &batch[..count] {
                let (v, borders) = (v as usize, picks.borders(cell));
                let (log_odds, margin) = (couplings.log_odds(v, state), couplings.errors[v] + TABLE_ERROR);
                state[v] =
                    match decide(log_odds, margin, [logits[borders[0]].into(), logits[borders[1]].into()]) {
                        (value, true) => value,
                        _ => {
                            let u = picks.prefix(cell, coins);
                            couplings.settle(v, || &*state, None, u, || coins.refine(u))?
                        }
                    };
            }
        }
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        step_cost(&self.system, self.is_dense)
    }
}

#[inline(always)]
fn run_dense<S: Simd>(
    simd: S,
    couplings: &Couplings,
    dense: &Dense,
    state: &mut [u16],
    groups: u64,
    coins: &mut Coins,
) -> Result<()> {
    let entry = |words: &[Word], v: usize| bytemuck::cast_slice::<Word, u16>(words)[v];
    let ones =
        |state: &[u16]| Vec::from_iter((0..state.len() as u16).filter(|&v| state[usize::from(v)] == 1));
    let (picks, mut sums) = (Picks::new(state.len(), coins.control()), vec![Word::default(); dense.words]);
    let sums = &mut sums[..dense.words];
    let settle = |v: usize, cell: u32, sum: u16, state: &[u16], coins: &mut Coins| {
        std::hint::cold_path();
        let (u, guess) = (picks.prefix(cell, coins), dense.sharpen(coins.control().simd, v, sum, state));
        couplings.settle(v, || state, Some(guess), u, || coins.refine(u))
    };
    dense.sum::<S, 1>(simd, &ones(state), sums);
    let mut batch = [[0; 2]; BATCH];
    for count in batches(groups * GROUP as u64) {
        picks.fill(&mut batch[..count], &mut coins.bits);
        for group in batch[..count].as_chunks::<GROUP>().0 {
            // A change is 1, 0, or -1 wrapped around.
            let (mut rows, mut changes) = ([dense.row(0); GROUP], [0u16; GROUP]);
            for step in 0..GROUP {
                let (v, cell) = (group[step][0] as usize, group[step][1]);
                let mut sum = entry(sums, v);
                for earlier in 0..step {
                    sum = sum.wrapping_add(entry(rows[earlier], v).wrapping_mul(changes[earlier]));
                }
                let value = match dense.decide(v, sum, picks.borders(cell)) {
                    (value, true) => value,
                    _ => settle(v, cell, sum, state, coins)?,
                };
                changes[step] = value.wrapping_sub(std::mem::replace(&mut state[v], value));
                rows[step] = dense.row(v);
            }
            // A row that is multiplied by zero may as well be one that is in the cache.
            for step in 0..GROUP {
                rows[step] = &std::hint::select_unpredictable(changes[step] == 0, dense.row(0), rows[step])
                    [..sums.len()];
            }
            for (word, sum) in sums.iter_mut().enumerate() {
                let mut total = sum.load(simd).bitcast::<u16x32<S>>();
                for step in 0..GROUP {
                    total += rows[step][word].load(simd).bitcast::<u16x32<S>>() * changes[step];
                }
                *sum = Word(total.bitcast::<u32x16<S>>().to_array());
            }
        }
    }
    #[cfg(test)]
    assert!({
        let mut fresh = sums.to_vec();
        dense.sum::<S, 1>(simd, &ones(state), &mut fresh);
        fresh == sums
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;
    use crate::testing::Dice;
    use crate::{Control, Ising, Model};

    fn fast(system: &Arc<System>, is_dense: bool) -> BinaryGlauber {
        let slow = chain::chain("glauber", system).unwrap().unwrap();
        BinaryGlauber { slow, system: system.clone(), is_dense, tables: OnceLock::new() }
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
                    5,
                    &mut coins,
                );
            }
        }
    }

    /// Over many words, each variable is 1 as often as its log-odds say it should be, to within five deviations.
    #[test]
    fn wide_systems_keep_to_their_conditional_laws() {
        let (mut dice, control) = (Dice::new(4), Control::default());
        let (graph, field) = (dice.graph(100, 3000, -0.08, 0.08), dice.numbers(100, -1.0, 1.0).into());
        let model = Model::ising(&graph, &Ising { field, ..Ising::default() }).unwrap();
        let (chain, couplings) = (fast(model.system(), true), Couplings::new(model.system()));
        let (mut state, mut coins, mut surplus) =
            (vec![0; 100], Coins::new(Key::new(1, 2), 0, &control), [0.0; 100]);
        for _ in 0..10_000 {
            chain.run(&mut state, 801, &mut coins).unwrap();
            (0..100).for_each(|v| {
                surplus[v] += f64::from(state[v]) - 1.0 / (1.0 + (-couplings.log_odds(v, &state)).exp())
            });
        }
        assert!(surplus.iter().all(|surplus| surplus.abs() < 5.0 * 0.5 * 100.0), "{surplus:?}");
    }
}
