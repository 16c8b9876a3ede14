//! Rejection from a tuned mini-bucket bound. The argument is in `docs/methods/envelope.md`.
//!
//! The system's [`terms`] get a [`layout`], whose [`division`] into mini-buckets follows their [`links`]. Summing out
//! each [`bucket`] gives a [`bound`], which [`tuning`] lowers. Its [`proposal`] is drawn a [`batch`] at a time, until
//! [`rejection`] has left enough rows. The [`ladder`] finds the size of the tables.

mod batch;
mod bound;
mod bucket;
mod descent;
mod division;
mod ladder;
mod layout;
mod links;
mod proposal;
mod rejection;
mod summands;
mod terms;
#[cfg(test)]
mod tests;
mod tuning;

use std::sync::Arc;

use ladder::{Ladder, Rung};
pub(crate) use rejection::Rejection;
use terms::Terms;

use super::{Candidate, Offer, Problem};
use crate::choice::Answer;
use crate::error::{Advice, Result};
use crate::inference::amount;
use crate::model::System;

/// At effort 1, rows are within reach if they take this long in all, or this long each.
const LONGEST_RUN: f64 = 3e11;
const LONGEST_ROW: f64 = 3e8;
/// What is spent at effort 1 on rungs that are not expected to bring the rows well within reach.
const LONGEST_TRY: f64 = 6e8;
/// Rows are well within reach at this share of the longest.
const WELL_WITHIN: f64 = 0.2;
/// The share of another method's cost that rungs may always take, even if they do not promise to beat it.
const CHEAP_SHARE: f64 = 0.05;
/// The share that the first rung may take where the envelope usually wins, which is on up to [`FEW_TERMS`].
const LIKELY_SHARE: f64 = 0.25;
/// The gap grows with the terms. So past this many, the first rung's share falls in proportion.
const FEW_TERMS: f64 = 2048.0;
/// The share of another method's cost that a promise must stay below.
const PROMISE: f64 = 0.6;
/// A rung that costs more at effort 1 does not wait for its turn, since the planner allows no question so much.
const LONGEST_WAIT: f64 = 5e8;
/// If the whole job is expected to cost less than that, a rung waits only for questions of this share of its cost.
const NEAR_END_SHARE: f64 = 0.2;
/// An offer that takes less for a variable of a row is left alone: with a few rejections, the envelope takes this much.
const LEAST_DRAW_COST: f64 = 6.0;
/// The most that one rung may cost at effort 1, however many rows are wanted.
const LONGEST_RUNG: f64 = 1.2e10;
/// The memory that the smallest bound may always take, and its bytes for each entry of a term.
const LEAST_MEMORY: f64 = 1e7;
const TERM_BYTES: f64 = 40.0;

#[derive(Default)]
pub(crate) struct Envelope {
    ladder: Option<Ladder>,
}

/// About the cost of the first rung.
fn first_cost(system: &System, term_cells: f64) -> f64 {
    const LOWERING_COST: f64 = 60.0;
    const DIVIDING_COST: f64 = 60.0;
    let holders = |v: usize| (1 + system.graph().degree(v) + system.factors_at(v).len()) as f64;
    let dividing: f64 = (0..system.len()).map(|v| holders(v) * holders(v)).sum();
    let buckets = (system.len() + system.graph().edge_count() + system.factors().len()) as f64 / 2.0;
    let pass = buckets * (2.0 * ladder::BUCKET_COST + ladder::CELL_COST * ladder::FIRST_SIZE)
        + ladder::CELL_COST * term_cells;
    LOWERING_COST * term_cells
        + DIVIDING_COST * dividing
        + ladder::USUAL_PASSES * pass
        + 5e3 * system.len() as f64
}

impl Envelope {
    /// The sampler for a problem, if its rows are within reach and cost less than the `ceiling`.
    pub fn sampler(&mut self, problem: &Problem, ceiling: f64) -> Result<Answer<Arc<Rejection>>> {
        let Problem { system, options, control, .. } = *problem;
        let rows = problem.rows as f64;
        if LEAST_DRAW_COST * rows * system.len() as f64 > ceiling {
            return Ok(Answer::slower());
        }
        let ladder = match &mut self.ladder {
            Some(ladder) => ladder,
            None => {
                let least = ladder::USUAL_PASSES * ladder::BUCKET_COST * system.len() as f64;
                if problem.budget < least {
                    return Ok(Answer::needs(least));
                }
                let term_cells = terms::cells(system);
                let cost = first_cost(system, term_cells);
                if TERM_BYTES * term_cells > LEAST_MEMORY.max(problem.memory as f64) {
                    return Ok(Answer::No(format!(
                        "its smallest tables would take {}",
                        amount(TERM_BYTES * term_cells)
                    )));
                }
                let terms = (system.graph().edge_count() + system.factors().len()) as f64;
                let share = (LIKELY_SHARE * FEW_TERMS / terms).clamp(CHEAP_SHARE, LIKELY_SHARE);
                if cost > share * ceiling {
                    return Ok(Answer::slower());
                }
                if problem.budget < cost {
                    return Ok(Answer::needs(cost));
                }
                self.ladder.insert(Ladder::new(
                    Terms::new(system, control)?,
                    rows,
                    problem.memory as f64,
                    control,
                )?)
            }
        };
        let longest = options.effort * LONGEST_RUN.max(LONGEST_ROW * rows);
        while let Some(forecast) = ladder.forecast(options.effort * LONGEST_RUNG) {
            let is_promising = forecast.total_cost < (PROMISE * ceiling).min(WELL_WITHIN * longest);
            let is_cheap =
                ladder.spent + forecast.next_cost < (CHEAP_SHARE * ceiling).min(options.effort * LONGEST_TRY);
            let is_ahead = ladder.cost() < ceiling.min(longest);
            if !(is_promising || is_cheap || is_ahead) {
                break;
            }
            // Without another offer, the other methods get their cheaper questions in first.
            let share = if forecast.total_cost < LONGEST_WAIT { NEAR_END_SHARE } else { 1.0 };
            let turn = (share * forecast.next_cost).min(options.effort * LONGEST_WAIT);
            if ceiling == f64::INFINITY && problem.budget < turn {
                return Ok(Answer::unfinished(turn, describe(&ladder.best)));
            }
            ladder.climb(forecast, control)?;
        }
        Ok(if ladder.cost() <= longest.min(ceiling) {
            Answer::Yes(ladder.best.sampler.clone())
        } else if ladder.cost() <= longest {
            Answer::Slower(describe(&ladder.best))
        } else {
            Answer::No(describe(&ladder.best))
        })
    }
}

fn describe(Rung { sampler, largest, .. }: &Rung) -> String {
    let tables = format!("tables of up to {largest} entries");
    let gap = sampler.gap;
    match sampler.acceptance() {
        _ if gap == f64::INFINITY => {
            format!("with {tables}, the gap is too wide to measure: every attempt met a dead end")
        }
        chance @ 0.001.. => {
            format!("{tables} leave a gap of {gap:.2}, so an attempt is accepted with chance {chance:.3}")
        }
        _ => format!(
            "{tables} leave a gap of {gap:.1}, so an attempt is accepted with chance about 1e-{:.0}",
            gap / std::f64::consts::LN_10
        ),
    }
}

impl Candidate for Envelope {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        Ok(self.sampler(problem, problem.ceiling())?.map(|sampler| {
            let ladder = self.ladder.as_ref().expect("a sampler comes from a rung");
            let built = sampler.clone();
            let offer = Offer::new(ladder.cost(), sampler.block_rows(), describe(&ladder.best), move |_| {
                Ok(built.clone())
            });
            Offer { memory: sampler.proposal.bytes() as u64, ..offer }
                .detail("gap", sampler.gap)
                .detail("acceptance", sampler.acceptance())
                .detail("largest_table", ladder.best.largest as u64)
        }))
    }

    fn advise(&mut self, problem: &Problem) -> Vec<Advice> {
        /// Advice names no more effort than this.
        const MOST_ADVISED: f64 = 1000.0;
        let Some(ladder) = &self.ladder else { return Vec::new() };
        let cost = ladder.forecast(f64::INFINITY).map_or(ladder.cost(), |forecast| forecast.total_cost);
        let is_near = cost < MOST_ADVISED * LONGEST_RUN.max(LONGEST_ROW * problem.rows as f64);
        is_near.then(|| Advice::raise("effort", "for an envelope with larger tables")).into_iter().collect()
    }
}
