//! The Bayes filter (Feng, Guo and Yin, "Perfect sampling from spatial mixing"), with blocks of one site.
//!
//! Given a set of *suspect* sites and their values, the other sites have their exact conditional law. A suspect is
//! cleared with a chance inversely proportional to that of its own value, which by Bayes' rule takes its influence
//! off the others, and is then redrawn. If it fails, the neighbours that the test looked at become suspects.

use crate::error::Result;
use crate::method::Problem;
use crate::method::odds::{Odds, check_binary};
use crate::method::row_by_row::{RowByRow, Work};
use crate::model::{Block, System};
use crate::random::{Coins, shares};
use crate::real::{Bounds, Enclosure, Interval};

/// The cost of a step, and of each neighbour in it.
const STEP_COST: (f64, f64) = (70.0, 5.0);

pub(in crate::method) struct BayesFilter {
    odds: Odds,
}

impl BayesFilter {
    /// A coin of chance `floor / m`, where `m` is the chance of `v`'s own value, which is 1 with the chance given.
    /// The floor is a lower bound on `m` that depends on the suspects alone.
    fn filter(
        &self,
        v: usize,
        chance: Interval,
        state: &[bool],
        suspect: &[bool],
        coins: &mut Coins,
    ) -> Result<bool> {
        let own = |chance: Interval| if state[v] { chance } else { chance.complement() };
        let floor = own(self.odds.chance(v, |u| suspect[u].then_some(state[u]))).low;
        coins.flip(Interval::point(floor).div(&own(chance)), |precision| {
            let shares = shares::<Enclosure>(&self.odds.weights(v, |u| state[u]), precision);
            Enclosure::of(&floor.into(), precision).div(&shares[usize::from(!state[v])])
        })
    }
}

impl RowByRow for BayesFilter {
    const SUMMARY: &'static str =
        "repairs a fixed state site by site, through a filter that undoes its influence";
    const IS_INTERRUPTIBLE: bool = true;

    fn least_cost(system: &System) -> Result<f64, &'static str> {
        check_binary(system)?;
        Ok(STEP_COST.0 * system.len() as f64 + STEP_COST.1 * 2.0 * system.graph().edge_count() as f64)
    }

    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self> {
        work.spend(Odds::cost(problem.system))?;
        Ok(Self { odds: Odds::required(problem.system)? })
    }

    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()> {
        let graph = self.odds.system().graph();
        for row in 0..block.rows() {
            let (mut state, mut suspect) = (self.odds.safe_state(), vec![true; graph.vertex_count()]);
            let mut suspects: Vec<u32> = (0..graph.vertex_count() as u32).collect();
            while !suspects.is_empty() {
                let place = work.coins.bits.below(suspects.len() as u32) as usize;
                let v = suspects[place] as usize;
                work.spend(STEP_COST.0 + STEP_COST.1 * graph.degree(v) as f64)?;
                let chance = self.odds.chance(v, |u| Some(state[u]));
                let is_enclosed = graph.neighbors(v).iter().all(|&u| suspect[u as usize]);
                if is_enclosed || self.filter(v, chance, &state, &suspect, &mut work.coins)? {
                    state[v] = self.odds.redraw(v, chance, &state, &mut work.coins)?;
                    suspect[suspects.swap_remove(place) as usize] = false;
                } else {
                    let neighbors = graph.neighbors(v).iter();
                    suspects
                        .extend(neighbors.filter(|&&u| !std::mem::replace(&mut suspect[u as usize], true)));
                }
            }
            block.set_row(row, state.into_iter().map(u16::from));
        }
        Ok(())
    }
}
