//! The lazy brute-force sampler, which makes any chain with a proven mixing bound exact.

mod accept;
mod advice;
mod brute_force;
mod push;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use accept::{Enumerate, Laws, Lazy, Proposal};
use brute_force::BruteForce;
pub(crate) use push::push;

use super::{Job, Method, Sampler, Tally, Verdict};
use crate::chain::{SWEEP, chain_name};
use crate::control::Control;
use crate::error::Result;
use crate::model::Block;
use crate::random::Key;

pub(super) const METHOD: Method = Method { name: "lazy", consider, advise: advice::advise };

fn consider(job: &Job) -> Result<Verdict> {
    let chain = job.options.chain.as_deref().map(chain_name).transpose()?;
    if job.budget == 0.0 {
        let so_far = "not tried: a certificate would cost too much".into();
        return Ok(Verdict::Undecided { needs: sweep::first_budget(job.system), so_far });
    }
    match (BruteForce::new(job), chain) {
        (Err(reason), _) => Verdict::refusal(reason),
        (Ok(brute_force), None | Some(SWEEP)) => sweep::consider(job, &brute_force),
        (_, Some(chain)) => Verdict::refusal(format!("the {chain} chain has no certificate")),
    }
}

impl<P: Proposal<Batch = Block>> Sampler for Lazy<P> {
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        Lazy::draw(self, key, rows, tally, control)
    }
}
