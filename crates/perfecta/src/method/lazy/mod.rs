//! The lazy brute-force sampler, which makes any chain with a proven mixing bound exact.

mod accept;
mod advice;
mod brute_force;
mod contest;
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

use super::{Method, Problem, Sampler, Tally, Verdict};
use crate::certificate::Uniqueness;
use crate::chain::chain_name;
use crate::control::Control;
use crate::error::Result;
use crate::model::Block;
use crate::random::Key;

pub(super) const METHOD: Method = Method { name: "lazy", consider, advise: advice::advise };

/// What the test for uniqueness may cost even when there is no budget.
const QUICK: f64 = 1e5;

fn consider(problem: &Problem) -> Result<Verdict> {
    let chain = problem.options.chain.as_deref().map(chain_name).transpose()?;
    let mut verdict = if problem.budget == 0.0 {
        let so_far = "not tried: a certificate would cost too much".into();
        Verdict::Undecided { needs: sweep::first_budget(problem.system), so_far }
    } else {
        match BruteForce::new(problem) {
            Ok(brute_force) => contest::hold(problem, &brute_force, chain)?,
            Err(reason) => return Verdict::refusal(reason),
        }
    };
    if let Some(uniqueness) = Uniqueness::of(problem.system, QUICK.max(2.0 * problem.budget)) {
        let note = match &mut verdict {
            Verdict::Offer(offer) => {
                offer.details.insert("uniqueness_gap".into(), uniqueness.gap.into());
                &mut offer.summary
            }
            Verdict::Refusal(note) | Verdict::Undecided { so_far: note, .. } => note,
        };
        *note = format!("{uniqueness}; {note}");
    }
    Ok(verdict)
}

impl<P: Proposal<Batch = Block>> Sampler for Lazy<P> {
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        Lazy::draw(self, key, rows, tally, control)
    }
}
