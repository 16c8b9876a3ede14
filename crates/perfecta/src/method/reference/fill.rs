//! Fill's interruptible sampler (Fill, Machida, Murdoch and Rosenthal, "Extension of Fill's perfect rejection sampling
//! algorithm to general chains"), for the binary heat bath.
//!
//! An attempt walks back in time from a fixed state, and imputes the random numbers that lead forward along that path.
//! If those make the bound coalesce, the far end of the path is an exact row. Coalescence depends on the numbers alone,
//! and the state before them does not, so a row says nothing of how many attempts came before it.

use crate::error::{Error, Result};
use crate::method::Problem;
use crate::method::odds::{Odds, check_binary};
use crate::method::row_by_row::{RowByRow, Work};
use crate::model::{Block, System};
use crate::random::Coins;
use crate::real::Interval;

/// The cost of one update there and back, and of each neighbour in it.
const UPDATE_COST: (f64, f64) = (50.0, 3.0);

pub(in crate::method) struct Fill {
    odds: Odds,
    sweeps: usize,
}

/// A forward update: the first bits of its uniform number, and the value that it gives on the path.
type Update = (u32, bool);

fn sweep_cost(system: &System) -> f64 {
    UPDATE_COST.0 * system.len() as f64 + UPDATE_COST.1 * 2.0 * system.graph().edge_count() as f64
}

impl Fill {
    /// A row, or `None` if the attempt fails. `path` only saves an allocation.
    fn attempt(&self, path: &mut Vec<Update>, work: &mut Work) -> Result<Option<Vec<bool>>> {
        let (system, mut state) = (self.odds.system(), self.odds.safe_state());
        let Interval { low, high } = work.coins.prefix();
        let unit = high - low;
        for _ in 0..self.sweeps {
            work.spend(0.6 * sweep_cost(system))?;
            for v in (0..state.len()).rev() {
                let chance = self.odds.chance(v, |u| Some(state[u]));
                path.push((self.impute(v, chance, unit, &state, &mut work.coins)?, state[v]));
                state[v] = self.odds.redraw(v, chance, &state, &mut work.coins)?;
            }
        }
        let mut bound = vec![None; state.len()];
        for _ in 0..self.sweeps {
            work.spend(0.4 * sweep_cost(system))?;
            for v in 0..state.len() {
                let (cell, on_path) = path.pop().expect("the way back made as many updates");
                // The bound holds the path, so known neighbours are the path's, and so is the exact update.
                let is_known = system.graph().neighbors(v).iter().all(|&u| bound[u as usize].is_some());
                let u = prefix(cell, unit);
                bound[v] =
                    if is_known { Some(on_path) } else { self.odds.visit(v, u, |u| bound[u]).verdict() };
            }
        }
        Ok(bound.iter().all(Option::is_some).then_some(state))
    }

    /// The first bits of a uniform number, given that it yields `v`'s present value. By rejection among the cells that
    /// can, of which nearly all do.
    fn impute(
        &self,
        v: usize,
        chance: Interval,
        unit: f64,
        state: &[bool],
        coins: &mut Coins,
    ) -> Result<u32> {
        let cells = 1.0 / unit;
        let (first, last) = match state[v] {
            true => (0, ((chance.high * cells).ceil() - 1.0) as u32),
            false => ((chance.low * cells) as u32, (cells - 1.0) as u32),
        };
        loop {
            if first >= last {
                return Ok(last);
            }
            let cell = match (last - first).checked_add(1) {
                Some(count) => first + coins.bits.below(count),
                None => coins.bits.u32(),
            };
            let u = prefix(cell, unit);
            let is_one = u.high <= chance.low
                || u.low < chance.high && self.odds.settle(v, &coins.refine(u), |u| state[u])?;
            if is_one == state[v] {
                return Ok(cell);
            }
        }
    }
}

/// The prefix that has this number among those of width `unit`.
fn prefix(cell: u32, unit: f64) -> Interval {
    Interval { low: f64::from(cell) * unit, high: (f64::from(cell) + 1.0) * unit }
}

impl RowByRow for Fill {
    const SUMMARY: &'static str =
        "walks back from a fixed state, and accepts if the bound coalesces on the way forward";
    const IS_INTERRUPTIBLE: bool = true;

    fn least_cost(system: &System) -> Result<f64, &'static str> {
        check_binary(system).map(|()| 2.0 * sweep_cost(system))
    }

    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self> {
        work.spend(Odds::cost(problem.system))?;
        let mut own = Self { odds: Odds::required(problem.system)?, sweeps: 2 };
        let mut path = Vec::new();
        while own.attempt(&mut path, work)?.is_none() {
            own.sweeps += own.sweeps.div_ceil(2);
            if (2 * own.sweeps * problem.system.len() * size_of::<Update>()) as u64 > problem.memory {
                return Err(Error::out_of_reach(format!(
                    "a path of {} sweeps does not fit in memory",
                    own.sweeps
                )));
            }
        }
        // One success may have been luck.
        own.sweeps += own.sweeps.div_ceil(4);
        Ok(own)
    }

    fn row_cost(&self) -> Option<f64> {
        Some(1.25 * self.sweeps as f64 * sweep_cost(self.odds.system()))
    }

    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()> {
        let (mut path, mut row) = (Vec::new(), 0);
        while row < block.rows() {
            if let Some(state) = self.attempt(&mut path, work)? {
                block.set_row(row, state.into_iter().map(u16::from));
                row += 1;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::row_by_row::tests::{passes, prepared};
    use crate::testing::Dice;

    /// Each count of attempts has the whole law, so the row is independent of it.
    #[test]
    fn rows_are_independent_of_the_number_of_attempts() {
        let model = Dice::new(85).ising(5, 0.8);
        let sampler = Fill { sweeps: 2, ..prepared(&model) };
        for wanted in [1..2, 2..3, 3..usize::MAX] {
            assert!(passes(&model, |block, work| {
                let mut run = || {
                    (1..).find_map(|count| Some((count, sampler.attempt(&mut Vec::new(), work).unwrap()?)))
                };
                let (_, state) =
                    std::iter::from_fn(&mut run).find(|(count, _)| wanted.contains(count)).unwrap();
                block.set_row(0, state.into_iter().map(u16::from));
            }));
        }
    }
}
