//! The lazy brute-force sampler, which makes any chain with a proven mixing bound exact.

mod accept;
mod advice;
mod brute_force;
mod choose;
mod push;
mod sweep;
#[cfg(test)]
mod tests;
mod walk;
#[cfg(test)]
mod walk_tests;

pub(crate) use accept::{Enumerate, Laws, Lazy, Proposal};
use brute_force::BruteForce;
pub(crate) use push::push;

use super::{Candidate, Offer, Problem, Sampler, Tally};
use crate::certificate::Uniqueness;
use crate::chain::chain_name;
use crate::choice::{Answer, Chooser};
use crate::control::Control;
use crate::error::{Advice, Result};
use crate::model::Block;
use crate::random::Key;

/// What the test for uniqueness may cost even when there is no budget.
const QUICK: f64 = 1e5;

/// The lazy sampler as the planner asks it.
#[derive(Default)]
pub(super) struct LazyMethod {
    /// What each certificate has said so far.
    certificates: Option<Chooser<Offer>>,
}

impl Candidate for LazyMethod {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let chain = problem.options.chain.as_deref().map(chain_name).transpose()?;
        let mut answer = if problem.budget == 0.0 {
            Answer::needs(sweep::first_budget(problem.system))
        } else {
            match BruteForce::new(problem) {
                Ok(brute_force) => {
                    choose::choose_certificate(&mut self.certificates, problem, &brute_force, chain)?
                }
                Err(reason) => return Ok(Answer::No(reason)),
            }
        };
        if let Some(uniqueness) = Uniqueness::of(problem.system, QUICK.max(2.0 * problem.budget)) {
            let note = match &mut answer {
                Answer::Yes(offer) => {
                    offer.details.insert("uniqueness_gap".into(), uniqueness.gap.into());
                    &mut offer.summary
                }
                Answer::No(note) | Answer::NotApplicable(note) | Answer::Slower(note) => note,
                Answer::Needs { so_far, .. } => {
                    so_far.get_or_insert_with(|| "no certificate was tried".into())
                }
            };
            *note = format!("{uniqueness}; {note}");
        }
        Ok(answer)
    }

    fn advise(&mut self, problem: &Problem) -> Vec<Advice> {
        advice::advise(problem).map(Advice::Parameters).into_iter().collect()
    }
}

impl<P: Proposal<Batch = Block>> Sampler for Lazy<P> {
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        Lazy::draw(self, key, rows, tally, control)
    }
}
