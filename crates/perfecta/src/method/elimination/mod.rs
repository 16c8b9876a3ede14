//! Bucket elimination with backward sampling.
//!
//! A pass over the tables leaves [`thresholds`] between the [`cells`] of each variable's values, from which rows are
//! [`draw`]n. A rare [`correction`] makes up for their rounding.

mod cells;
mod correction;
mod draw;
mod thresholds;

use std::sync::Arc;

use crate::inference::tables::cost::Shape;
use crate::inference::tables::scheme::{Goal, Scheme};
use crate::inference::tables::search::Search;
use draw::Backward;
use thresholds::Thresholds;

use super::{Candidate, Offer, Problem, SumOffer, SumProblem};
use crate::choice::Answer;
use crate::control::Control;
use crate::error::{Advice, Result};
use crate::inference::amount;
use crate::model::System;

/// Advice names no more memory than this.
const MOST_ADVISED: f64 = (1u64 << 40) as f64;
/// The most that an exact sum may cost at effort 1.
const LONGEST_SUM: f64 = 6e11;

#[derive(Default)]
pub(super) struct Elimination {
    search: Option<Search>,
}

impl Elimination {
    fn search(
        &mut self,
        system: &Arc<System>,
        pairs: &[[usize; 2]],
        goal: &Goal,
        budget: f64,
        control: &Control,
    ) -> Result<Answer<Arc<Scheme>>> {
        match &mut self.search {
            Some(search) => search.run(goal, budget, control),
            None => Search::start(system, pairs, goal, budget, control)?
                .and_then(|search| self.search.insert(search).run(goal, budget, control)),
        }
    }
}

impl Candidate for Elimination {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let Problem { system, rows, budget, control, .. } = *problem;
        if system.len() as f64 * (100.0 + 0.5 * rows as f64) > problem.ceiling() {
            return Ok(Answer::Slower("even the narrowest order would be slower".into()));
        }
        let block_rows = (block_rows(system.len()) as u64).min(rows);
        let goal = Goal {
            price: &|shape| shape.sampling(rows as f64, block_rows as f64),
            may_slice: true,
            memory: problem.memory as f64,
            ceiling: problem.ceiling(),
            effort: problem.options.effort,
        };
        Ok(self.search(system, &[], &goal, budget, control)?.map(offer))
    }

    fn consider_sums(&mut self, problem: &SumProblem) -> Result<Answer<SumOffer>> {
        let SumProblem { system, marginals, options, budget, control, .. } = *problem;
        let longest = options.effort * LONGEST_SUM;
        let goal = Goal {
            price: if marginals.is_some() { &Shape::marginals } else { &Shape::summing },
            may_slice: marginals.is_none(),
            memory: options.memory as f64,
            ceiling: problem.ceiling.min(longest),
            effort: options.effort,
        };
        self.search(system, marginals.unwrap_or_default(), &goal, budget, control)?.and_then(|scheme| {
            if scheme.price.cost > longest {
                return Ok(Answer::No(format!(
                    "the best order found has width {} and would take about {:.0} minutes, which needs a larger effort",
                    scheme.shape.width,
                    scheme.price.cost / 6e10
                )));
            }
            let pairs = marginals.map(<[_]>::to_vec);
            let options = options.clone();
            Ok(Answer::Yes(SumOffer::new(scheme.price.cost, move |control, progress| match pairs {
                Some(pairs) => scheme.beliefs(&pairs, control, progress),
                None => scheme.partition(options.memory, options.effort, control, progress),
            })))
        })
    }

    fn advise(&mut self, problem: &Problem) -> Vec<Advice> {
        let needed =
            self.search.as_ref().and_then(Search::bytes).filter(|&bytes| bytes > problem.memory as f64);
        let Some(bytes) = needed.map(|bytes| bytes + (problem.options.memory - problem.memory) as f64) else {
            return Vec::new();
        };
        let to = Some(amount(bytes.max(1024.0)).replace(' ', ""));
        let advice = Advice::Raise { option: "memory", to, purpose: "for elimination".into() };
        if bytes <= MOST_ADVISED { vec![advice] } else { Vec::new() }
    }
}

/// The rows of a block: enough to use each table well while it is in the cache, in a bounded amount of memory.
fn block_rows(variables: usize) -> usize {
    1 << ((1 << 23) / variables).clamp(1, 1024).ilog2()
}

fn offer(scheme: Arc<Scheme>) -> Offer {
    let Scheme { shape, price, .. } = *scheme;
    let kept = shape.records() + 4.0 * shape.thresholds();
    let mut summary = format!("an order of width {}, with {} of tables", shape.width, amount(kept));
    if price.bytes > (1.1 * kept).max(1e7) {
        summary += &format!(" and {} while they are made", amount(price.bytes));
    }
    let is_sliced = shape.slices_cost > 0.0;
    let offer = Offer::new(price.cost, block_rows(scheme.tree.len()), summary, move |control| {
        let thresholds =
            Thresholds::new(scheme.schedule(), shape.thresholds() as usize, shape.slices_cost, control)?;
        Ok(Backward { scheme: scheme.clone(), thresholds })
    });
    // Tables that stay in the cache gain little from many rows at a time, and variables without tables nothing.
    let block_rows = if is_sliced { offer.block_rows.min(128) } else { offer.block_rows };
    let least_rows = if kept < 1e6 { 128 } else { block_rows };
    Offer { memory: kept as u64, block_rows, least_rows, ..offer }.detail("width", shape.width)
}

#[cfg(test)]
mod tests;
