//! Bucket elimination with backward sampling.
//!
//! A [`search`] for an order gives a [`tree`] of steps. A [`pass`] sums the variables out along it, one [`bucket`]
//! at a time, and leaves [`thresholds`], from which rows are [`draw`]n. The rare draw that they cannot settle goes
//! to [`refine`]. The same passes give the [`partition`] function and the marginal [`beliefs`].

mod beliefs;
mod bucket;
mod convert;
mod cost;
mod draw;
mod partition;
mod pass;
mod refine;
mod schedule;
mod search;
mod task;
mod thresholds;
mod tree;

use crate::inference::amount;
use cost::{Price, Shape};
use draw::Backward;
use schedule::Schedule;
use search::{Candidate, Outcome, Search, too_dense};
use task::Task;
use thresholds::Thresholds;

use super::{Offer, Problem, SumOffer, SumProblem};
use crate::choice::Answer;
use crate::error::{Advice, Result};
use crate::inference::Sums;

/// Advice names no more memory than this.
const MOST_ADVISED: f64 = (1u64 << 40) as f64;

#[derive(Default)]
pub(super) struct Elimination;

impl super::Candidate for Elimination {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        Ok(match search(problem)? {
            Outcome::Found(candidate) => Answer::Yes(offer(problem, candidate)),
            Outcome::Later(needs, so_far) => Answer::unfinished(needs, so_far),
            Outcome::Refused(reason, _) => Answer::No(reason),
        })
    }

    fn consider_sums(&mut self, problem: &SumProblem) -> Result<Answer<SumOffer>> {
        if problem.budget == 0.0 {
            return Ok(Answer::needs(1.0));
        }
        let task = Task { system: problem.system, options: problem.options, control: problem.control };
        let beliefs =
            match problem.marginals.map(|pairs| task.beliefs(pairs, &mut |_| {})).transpose()?.transpose() {
                Ok(beliefs) => beliefs,
                Err(reason) => return Ok(Answer::No(reason)),
            };
        Ok(match task.partition(&mut |_| {})? {
            Ok(sum) => {
                let sums = Sums { ln_z: sum.ln, count: sum.count, width: Some(sum.width), beliefs };
                Answer::Yes(SumOffer::new(0.0, |_, _| Ok(sums)))
            }
            Err(reason) => Answer::No(reason),
        })
    }

    fn advise(&mut self, problem: &Problem) -> Vec<Advice> {
        let Ok(Outcome::Refused(_, Some(bytes))) =
            search(&Problem { budget: problem.options.effort * 1e9, ..*problem })
        else {
            return Vec::new();
        };
        let bytes = bytes + (problem.options.memory - problem.memory) as f64;
        let to = Some(amount(bytes.max(1024.0)).replace(' ', ""));
        let advice = Advice::Raise { option: "memory", to, purpose: "for elimination".into() };
        if bytes <= MOST_ADVISED { vec![advice] } else { Vec::new() }
    }
}

fn search(problem: &Problem) -> Result<Outcome> {
    let system = problem.system;
    if let Some(reason) = too_dense(system) {
        return Ok(Outcome::Refused(reason, None));
    }
    if system.len() as f64 * (100.0 + 0.5 * problem.rows as f64) > problem.ceiling() {
        return Ok(Outcome::Refused("even the narrowest order would be slower".into(), None));
    }
    let joining =
        20.0 * system.factors().iter().map(|factor| factor.scope.len().pow(2)).sum::<usize>() as f64;
    if joining > problem.budget.max(1e6) {
        return Ok(Outcome::Later(joining, search::TOO_SLOW.into()));
    }
    let graph = match system.interactions() {
        Ok(graph) => graph,
        Err(error) => return Ok(Outcome::Refused(error.to_string(), None)),
    };
    let (memory, ceiling, effort) = (problem.memory as f64, problem.ceiling(), problem.options.effort);
    let price = &|shape: &Shape| terms(problem, shape).0;
    Search { system, graph, price, memory, ceiling, effort, control: problem.control }.run(problem.budget)
}

/// The rows of a block: enough to use each table well while it is in the cache, in a bounded amount of memory.
fn block_rows(variables: usize) -> usize {
    1 << ((1 << 23) / variables).clamp(1, 1024).ilog2()
}

/// The price of a job, and whether its thresholds come from wide numbers. Their smaller error pays on long chains.
fn terms(problem: &Problem, shape: &Shape) -> (Price, bool) {
    let block = (block_rows(problem.system.len()) as u64).min(problem.rows) as f64;
    let [narrow, wide] = [false, true].map(|wide| shape.sampling(problem.rows as f64, block, wide));
    if shape.wide || wide.cost < narrow.cost { (wide, !shape.wide) } else { (narrow, false) }
}

fn offer(problem: &Problem, Candidate { tree, sizes, shape, price }: Candidate) -> Offer {
    let (system, wide) = (problem.system.clone(), terms(problem, &shape).1);
    let kept = shape.records() + 4.0 * shape.thresholds();
    let mut summary = format!("an order of width {}, with {} of tables", shape.width, amount(kept));
    if price.bytes > (1.5 * kept).max(1e8) {
        summary += &format!(" and at worst {} in all", amount(price.bytes));
    }
    let offer = Offer::new(price.cost, block_rows(system.len()), summary, move |control| {
        let schedule = Schedule { system: &system, tree: &tree, sizes: &sizes, given: &[] };
        let thresholds = Thresholds::new(schedule, shape.thresholds() as usize, wide, control)?;
        let (system, tree, sizes) = (system.clone(), tree.clone(), sizes.clone());
        Ok(Backward { system, tree, sizes, thresholds, refiner: Default::default() })
    });
    // Tables that stay in the cache gain little from many rows at a time.
    let least_rows = if kept < 1e6 { 128 } else { offer.block_rows };
    Offer { memory: kept as u64, least_rows, ..offer }.detail("width", shape.width)
}

#[cfg(test)]
mod tests;
