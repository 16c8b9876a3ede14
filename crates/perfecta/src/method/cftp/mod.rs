//! Coupling from the past with bounding chains.

mod doubling;
mod horizon;
mod pilot;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use pilot::{deferred_offer, pilot};

use super::{Method, Problem, Verdict};
use crate::error::Result;
use crate::kernel::layout::is_huge;
use crate::kernel::{self, Cliques, Kernel, Permutation, Stars, USUAL_SWEEPS};
use crate::model::System;

pub(super) const METHOD: Method = Method { name: "cftp", consider, advise };

/// A job that another method does for less than this gets no pilot: it just tries, and hands off if it must.
const TINY: f64 = 1.5e6;

fn consider(problem: &Problem) -> Result<Verdict> {
    let system = problem.system;
    let tiny =
        problem.best.filter(|best| best.cost < TINY && problem.rows <= 32 && system.is_binary_pairwise());
    if problem.budget == 0.0 && tiny.is_none() {
        return Ok(Verdict::Undecided {
            needs: first_budget(problem),
            so_far: "not tried: a pilot would cost too much".into(),
        });
    }
    let (first, pilot_kernel) = if system.is_coloring() {
        let permutation: Arc<dyn Kernel> = Arc::new(Permutation::new(system));
        (permutation.clone(), permutation)
    } else {
        kernel::bounding_with_pilot_kernel(system, problem.rows)
    };
    if tiny.is_some() {
        return Ok(Verdict::Offer(pilot::offer(
            problem,
            first.clone(),
            first.sweep_cost(),
            USUAL_SWEEPS,
            tiny,
        )));
    }
    let single =
        |problem: &Problem, may_hand_off| pilot::scouted(problem, &first, &*pilot_kernel, may_hand_off);
    let verdict = single(problem, true)?;
    // A sweep of blocks costs at least this much per variable and row.
    let least = if system.matching().is_some() { 1.0 } else { 8.0 };
    let least = least * USUAL_SWEEPS * (system.len() as u64 * problem.rows.max(8)) as f64;
    let building = if system.matching().is_some() { 0.0 } else { Cliques::building_cost(system) };
    let best = match verdict {
        Verdict::Offer(ref offer) if offer.cost > least.max(5.0 * building) => Some(offer),
        Verdict::Offer(_) => return Ok(verdict),
        _ if building <= problem.budget => problem.best,
        Verdict::Refusal(so_far) => return Ok(Verdict::Undecided { needs: building, so_far }),
        Verdict::Undecided { .. } => return Ok(verdict),
    };
    let Some(blocks) = by_blocks(system) else { return Ok(verdict) };
    let budget =
        best.map_or(problem.budget, |offer| problem.budget.max(0.2 * offer.cost.min(problem.budget * 100.0)));
    Ok(match (pilot(&Problem { best, budget, ..*problem }, &blocks)?, verdict) {
        // Single sites take many more rows at a time, so they may win even with many more sweeps.
        (Verdict::Offer(offer), Verdict::Undecided { .. }) => {
            match single(&Problem { best: Some(&offer), budget: 0.2 * offer.cost, ..*problem }, false)? {
                Verdict::Offer(single) if single.cost < offer.cost => Verdict::Offer(single),
                _ => Verdict::Offer(offer),
            }
        }
        (Verdict::Offer(offer), Verdict::Offer(single)) => {
            Verdict::Offer(if single.cost <= offer.cost { single } else { offer })
        }
        (Verdict::Refusal(second), Verdict::Refusal(first)) => Verdict::Refusal(format!("{first}; {second}")),
        (
            Verdict::Refusal(second) | Verdict::Undecided { so_far: second, .. },
            Verdict::Undecided { needs, so_far },
        ) => Verdict::Undecided { needs, so_far: format!("{so_far}; {second}") },
        (second @ (Verdict::Offer(_) | Verdict::Undecided { .. }), Verdict::Refusal(_)) => second,
        (_, verdict) => verdict,
    })
}

/// A kernel that updates several variables at once, which reaches further than single sites do.
fn by_blocks(system: &Arc<System>) -> Option<Arc<dyn Kernel>> {
    if system.matching().is_some() {
        return Some(Arc::new(Stars::new(system)?));
    }
    Some(Arc::new(Cliques::new(system)?))
}

/// About what a pilot costs that goes well, without building a kernel.
fn first_budget(problem: &Problem) -> f64 {
    let system = problem.system;
    let size = system.len() as f64 + system.graph().edge_count() as f64 / 2.0;
    let is_one_row = |few: u64| problem.rows < few || is_huge(system.graph());
    let per_sweep = if system.is_binary_pairwise() {
        if is_one_row(16) { 0.5 } else { 8.0 }
    } else if system.is_coloring() {
        30.0
    } else {
        system.max_size().max(3) as f64 * if is_one_row(4) { 1.3 } else { 10.0 }
    };
    USUAL_SWEEPS * (size * per_sweep + 100.0)
}

fn advise(problem: &Problem) -> Option<String> {
    let change = match problem.system {
        system if system.is_coloring() => "more colours",
        system if system.is_hard_core() => "a smaller fugacity",
        system if !system.factors().is_empty() => "fewer or weaker constraints",
        _ => "weaker couplings",
    };
    Some(format!(
        "cftp with {change}, which usually takes a far smaller change than a certificate; or a larger effort, in case \
         its bound is only slow"
    ))
}
