//! Coupling from the past with bounding chains.

mod doubling;
mod horizon;
mod pilot;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use pilot::{deferred_offer, pilot};

use super::{Job, Method, Offer, Verdict};
use crate::error::Result;
use crate::kernel::{self, Cliques, Kernel, Permutation, USUAL_SWEEPS};

pub(super) const METHOD: Method = Method { name: "cftp", consider, advise };

/// A job that another method does for less than this gets no pilot: it just tries, and hands off if it must.
const TINY: f64 = 1.5e6;

fn consider(job: &Job) -> Result<Verdict> {
    let system = job.system;
    let tiny = job.best.filter(|best| best.cost < TINY && job.rows <= 32 && system.is_binary_pairwise());
    if job.budget == 0.0 && tiny.is_none() {
        return Ok(Verdict::Undecided {
            needs: first_budget(job),
            so_far: "not tried: a pilot would cost too much".into(),
        });
    }
    let (first, scout) = if system.is_coloring() {
        let permutation: Arc<dyn Kernel> = Arc::new(Permutation::new(system));
        (permutation.clone(), permutation)
    } else {
        kernel::bounding_with_scout(system, job.rows)
    };
    if tiny.is_some() {
        return Ok(Verdict::Offer(pilot::offer(job, first.clone(), first.sweep_cost(), USUAL_SWEEPS, tiny)));
    }
    let verdict = pilot::scouted(job, &first, &*scout, true)?;
    // A sweep of cliques costs at least this much per row.
    let worth_cliques =
        |offer: &Offer| offer.cost > 8.0 * USUAL_SWEEPS * (system.len() as u64 * job.rows.max(8)) as f64;
    let best = match &verdict {
        Verdict::Offer(offer) if !worth_cliques(offer) => return Ok(verdict),
        Verdict::Offer(offer) => Some(offer),
        _ => job.best,
    };
    let building = Cliques::building_cost(system);
    match verdict {
        _ if building <= job.budget => {}
        Verdict::Offer(ref offer) if building <= 0.2 * offer.cost => {}
        Verdict::Refusal(so_far) => return Ok(Verdict::Undecided { needs: building, so_far }),
        _ => return Ok(verdict),
    }
    let Some(cliques) = Cliques::new(system).map(|cliques| Arc::new(cliques) as Arc<dyn Kernel>) else {
        return Ok(verdict);
    };
    let budget = best.map_or(job.budget, |offer| job.budget.max(0.2 * offer.cost.min(job.budget * 100.0)));
    Ok(match (pilot(&Job { best, budget, ..*job }, &cliques)?, verdict) {
        // Single sites take many more rows at a time, so they may win even with many more sweeps.
        (Verdict::Offer(offer), Verdict::Undecided { .. }) => {
            match pilot::scouted(
                &Job { best: Some(&offer), budget: 0.2 * offer.cost, ..*job },
                &first,
                &*scout,
                false,
            )? {
                Verdict::Offer(single) if single.cost < offer.cost => Verdict::Offer(single),
                _ => Verdict::Offer(offer),
            }
        }
        (Verdict::Offer(offer), Verdict::Offer(single)) => {
            Verdict::Offer(if single.cost <= offer.cost { single } else { offer })
        }
        (second @ (Verdict::Offer(_) | Verdict::Undecided { .. }), Verdict::Refusal(_)) => second,
        (_, verdict) => verdict,
    })
}

/// About what a pilot costs that goes well, without building a kernel.
fn first_budget(job: &Job) -> f64 {
    let size = job.system.len() as f64 + job.system.graph().edge_count() as f64 / 2.0;
    let per_sweep = match job.rows {
        ..4 if !job.system.is_binary_pairwise() && !job.system.is_coloring() => 4.0,
        _ if job.system.is_coloring() && !job.system.is_binary_pairwise() => 30.0,
        _ if !job.system.is_binary_pairwise() => 10.0 * job.system.max_size().max(3) as f64,
        ..16 => 0.5,
        16.. => 8.0,
    };
    USUAL_SWEEPS * (size * per_sweep + 100.0)
}

fn advise(job: &Job) -> Option<String> {
    let change = if job.system.is_coloring() { "more colours" } else { "weaker couplings" };
    Some(format!("{change}, or a larger effort in case the bound is only slow"))
}
