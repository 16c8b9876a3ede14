//! Depth-first sampling (Anand and Jerrum, "Perfect sampling in infinite spin systems via strong spatial mixing").
//!
//! A variable gets one uniform number. While that leaves it undecided, one more neighbour is sampled, by the same
//! rule and given all that is assigned. The neighbours are then forgotten, so what remains is a draw from the
//! variable's marginal law.

use crate::error::{Error, Result};
use crate::method::Problem;
use crate::method::odds::{Odds, Visit, check_binary};
use crate::method::row_by_row::{RowByRow, Work};
use crate::model::{Block, System};

/// The cost of a call, and of each neighbour in it.
const CALL_COST: (f64, f64) = (55.0, 3.0);
/// The most calls that one call may make on average. Below 1, the calls are a subcritical branching process.
const MOST_CALLS: f64 = 0.95;

pub(in crate::method) struct DepthFirst {
    odds: Odds,
}

struct Call {
    v: usize,
    visit: Visit,
    /// The next neighbour to look at.
    slot: usize,
    /// Where its own assignments begin in the trail.
    assigned: usize,
}

impl DepthFirst {
    #[inline]
    fn call(&self, v: usize, state: &[Option<bool>], assigned: usize, work: &mut Work) -> Result<Call> {
        work.spend(CALL_COST.0 + CALL_COST.1 * self.odds.system().graph().degree(v) as f64)?;
        Ok(Call { v, visit: self.odds.visit(v, work.coins.prefix(), |u| state[u]), slot: 0, assigned })
    }
}

impl RowByRow for DepthFirst {
    const SUMMARY: &'static str =
        "draws each variable in turn, and samples neighbours only as far as it must";

    fn least_cost(system: &System) -> Result<f64, &'static str> {
        check_binary(system)?;
        Ok(CALL_COST.0 * system.len() as f64 + CALL_COST.1 * 2.0 * system.graph().edge_count() as f64)
    }

    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self> {
        work.spend(Odds::cost(problem.system))?;
        let odds = Odds::required(problem.system)?;
        // A pilot can miss a rare call that never returns.
        let calls = |v: usize| {
            let chance = odds.chance(v, |_| None);
            (chance.high - chance.low) * problem.system.graph().degree(v) as f64
        };
        if (0..problem.system.len()).any(|v| calls(v) > MOST_CALLS) {
            return Err(Error::out_of_reach("the couplings are too strong to be sure that it ends"));
        }
        Ok(Self { odds })
    }

    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()> {
        let system = self.odds.system();
        let mut state = vec![None; system.len()];
        let mut stack = Vec::new();
        let mut trail = Vec::new();
        for row in 0..block.rows() {
            state.fill(None);
            for root in 0..system.len() {
                let mut call = self.call(root, &state, 0, work)?;
                state[root] = loop {
                    let mut verdict = call.visit.verdict();
                    if verdict.is_none() {
                        let unread = &system.graph().neighbors(call.v)[call.slot..];
                        if let Some(skipped) = unread.iter().position(|&u| state[u as usize].is_none()) {
                            call.slot += skipped;
                            let inner = self.call(unread[skipped] as usize, &state, trail.len(), work)?;
                            stack.push(std::mem::replace(&mut call, inner));
                            continue;
                        }
                        let u = work.coins.refine(call.visit.u);
                        verdict = Some(self.odds.settle(call.v, &u, |u| state[u] == Some(true))?);
                    }
                    trail.drain(call.assigned..).for_each(|u: usize| state[u] = None);
                    let Some(caller) = stack.pop() else { break verdict };
                    state[call.v] = verdict;
                    trail.push(call.v);
                    call = caller;
                    self.odds.read(&mut call.visit, self.odds.link(call.v, call.slot), verdict == Some(true));
                };
            }
            block.set_row(row, state.iter().map(|&value| (value == Some(true)).into()));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::row_by_row::tests::{passes, prepared};
    use crate::random::Key;
    use crate::{LabelledGraph, Model};

    #[test]
    fn a_time_out_with_a_retry_is_biased() {
        let model = Model::hard_core(&LabelledGraph::generate("cycle:5").unwrap(), 0.8).unwrap();
        let sampler: DepthFirst = prepared(&model);
        assert!(passes(&model, |block, work| sampler.draw(block, work).unwrap()));
        let limit = 1.5 * DepthFirst::least_cost(model.system()).unwrap();
        assert!(!passes(&model, |block, work| {
            let mut attempt = || Work::new(Key::new(work.coins.bits.u64(), 0), limit, work.coins.control());
            while sampler.draw(block, &mut attempt()).is_err() {}
        }));
    }
}
