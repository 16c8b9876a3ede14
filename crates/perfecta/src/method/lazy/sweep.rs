//! Heat-bath sweeps as the lazy sampler's proposal.

use std::sync::Arc;

use super::accept::{Enumerate, Laws, Lazy, Proposal};
use super::brute_force::BruteForce;
use crate::certificate::{Allowance, Influences, dobrushin, ln_tolerance, no_contraction, pointwise};
use crate::chain::{Ramp, SWEEP, Schedule};
use crate::choice::Answer;
use crate::control::Control;
use crate::error::Result;
use crate::kernel::{self, Kernel, Start, Sweep};
use crate::method::{Offer, Problem};
use crate::model::{Block, System};
use crate::random::Key;
use crate::real::Bounds;

/// The ramps that are tried, in turn.
const STAGES: [u32; 8] = [1, 4, 16, 64, 256, 1024, 4096, 16384];
/// On parts up to this size, Dobrushin's certificate is always worth computing.
const SMALL: usize = 1000;
/// On a larger part with a larger total influence, a greedy start runs away, which is costly to find out.
const HUGE: usize = 100_000;
const NEAR_THRESHOLD: f64 = 0.7;
/// The share of the run that one more ramp may cost, if the best schedule so far is Dobrushin's and if it is pointwise.
const FIRST_RAMP_SHARE: f64 = 0.25;
const LONGER_RAMP_SHARE: f64 = 0.03;
/// One more ramp gets at least the first amount, and at most the second or so many first budgets.
const LEAST_PER_RAMP: f64 = 1e5;
const MOST_PER_RAMP: f64 = 1e8;
const MOST_FIRST_BUDGETS: f64 = 30.0;
/// The budget that a search which has run out asks for, over the one that it had.
const BUDGET_GROWTH: f64 = 4.0;

const DOBRUSHIN: &str = "dobrushin";
const POINTWISE: &str = "pointwise";

#[derive(Clone)]
pub(super) struct SweepProposal {
    pub system: Arc<System>,
    pub kernel: Arc<dyn Kernel>,
    pub schedule: Schedule,
    pub brute_force: BruteForce,
}

impl SweepProposal {
    /// The offer of these sweeps, which [`BruteForce::complete`] must finish.
    pub fn offer(self, certificate: &str, cost: f64, summary: String) -> Offer {
        let Schedule { ramp, sweeps, .. } = self.schedule;
        let steps = f64::from(sweeps) * self.system.len() as f64;
        let kernel = self.kernel.clone();
        let build = move |_: &Control| Ok(Lazy::new(self.clone(), self.brute_force.epsilon.clone()));
        Offer::new(cost, kernel.lanes(), summary, build)
            .detail("chain", SWEEP)
            .detail("kernel", kernel.name())
            .detail("certificate", certificate)
            .detail("sweeps", sweeps)
            .detail("stages", ramp.stages)
            .detail("steps", steps as u64)
    }
}

impl<N: Bounds> Enumerate<N> for SweepProposal {
    fn laws(&self, precision: usize, control: &Control) -> Result<Laws<N>> {
        let states = self.brute_force.states()?;
        let weights = states.weights(&self.system, precision, control)?;
        Ok(Laws { weights, proposed: self.schedule.law(&self.system, states, precision, control)? })
    }
}

impl Proposal for SweepProposal {
    type Batch = Block;

    fn propose(&self, key: Key, rows: usize, control: &Control) -> Result<Block> {
        let mut lanes = self.kernel.begin(Start::Absent);
        for index in 0..self.schedule.sweeps {
            lanes.sweep(Sweep::new(key, index, control).ramped(self.schedule.ramp))?;
        }
        Ok(lanes.rows(rows, key, control))
    }

    fn replace(batch: &mut Block, fresh: &Block, row: usize) {
        batch.set_row(row, fresh.row(row));
    }

    fn locate(&self, batch: &Block, row: usize) -> Result<usize> {
        Ok(self.brute_force.states()?.index(batch.row(row)))
    }
}

/// The cheapest schedule that has been proved so far.
#[derive(Clone, Copy)]
pub(super) struct Certified {
    certificate: &'static str,
    ramp: Ramp,
    sweeps: f64,
}

/// Dobrushin's certificate, which holds whenever the influences contract, but takes order `n` sweeps.
fn by_dobrushin(
    influences: &Influences,
    system: &System,
    ln_tolerance: f64,
    allowance: &mut Allowance,
) -> Result<Answer<Certified>> {
    let answer = dobrushin(influences, &system.graph().scan(), ln_tolerance, allowance)?;
    Ok(answer.map(|sweeps| Certified { certificate: DOBRUSHIN, ramp: Ramp { stages: 1 }, sweeps }))
}

/// Looks for the shortest certified schedule.
pub(super) fn certify(
    influences: &Influences,
    system: &System,
    ln_tolerance: f64,
    allowance: &mut Allowance,
) -> Result<Answer<Certified>> {
    let (least, most) = influences.totals();
    if least >= 1.0 {
        return Ok(no_contraction());
    }
    // Near zero the pointwise recursion is Dobrushin's transposed, so if that one fails, no ramp can help.
    let mut best = None;
    if most >= 1.0 || system.len() <= SMALL {
        let most_sweeps = std::mem::replace(&mut allowance.most_sweeps, f64::INFINITY);
        match by_dobrushin(influences, system, ln_tolerance, allowance)? {
            Answer::Yes(certified) => best = Some(certified),
            failure => return Ok(failure),
        }
        allowance.most_sweeps = most_sweeps;
    }
    let scan = system.graph().scan();
    let skipped = usize::from(system.len() > HUGE && most > NEAR_THRESHOLD);
    let most_per_ramp = (MOST_FIRST_BUDGETS * first_budget(system)).max(MOST_PER_RAMP);
    for ramp in STAGES[skipped..].iter().map(|&stages| Ramp { stages }) {
        if let Some(Certified { certificate, sweeps, .. }) = best {
            // A longer ramp saves at most a fraction of the sweeps, and that is all that it is worth spending.
            let share = if certificate == DOBRUSHIN { FIRST_RAMP_SHARE } else { LONGER_RAMP_SHARE };
            allowance.budget = (share * sweeps * allowance.sweep_cost + LEAST_PER_RAMP).min(most_per_ramp);
            allowance.most_sweeps = allowance.most_sweeps.min(sweeps);
        }
        if f64::from(ramp.stages) >= allowance.most_sweeps {
            break;
        }
        let answer = pointwise(influences, &scan, ramp, ln_tolerance, allowance)?;
        match (answer.map(|sweeps| Certified { certificate: POINTWISE, ramp, sweeps }), best) {
            (Answer::Yes(found), Some(known))
                if known.sweeps <= found.sweeps && known.certificate == POINTWISE =>
            {
                break;
            }
            (Answer::Yes(found), _) if best.is_none_or(|known| found.sweeps <= known.sweeps) => {
                best = Some(found)
            }
            (unfinished @ Answer::Needs { .. }, _) => return Ok(best.map_or(unfinished, Answer::Yes)),
            _ => {}
        }
    }
    match best {
        Some(best) => Ok(Answer::Yes(best)),
        None => by_dobrushin(influences, system, ln_tolerance, allowance),
    }
}

/// About what certifying costs when it goes well.
pub(super) fn first_budget(system: &System) -> f64 {
    // Each distinct term makes some influences of its own.
    let per_site = if system.is_coloring() { 0.0 } else { 1000.0 + 50.0 * system.max_size() as f64 };
    Influences::table_cost(system).min(1e9)
        + per_site * system.sites().items().len() as f64
        + 1000.0 * system.bonds().items().len() as f64
        + 80.0 * (7.0 * system.len() as f64 + 2.0 * system.graph().edge_count() as f64)
}

pub(super) fn consider(problem: &Problem, brute_force: &BruteForce) -> Result<Answer<Offer>> {
    let system = problem.system;
    let influences = match Influences::new(system) {
        Ok(influences) => influences,
        Err(reason) => return Ok(Answer::No(reason.into())),
    };
    let kernel = kernel::heat_bath(system, problem.rows);
    let sweep_cost = kernel.cost(problem.rows);
    let mut allowance = Allowance {
        budget: problem.budget,
        sweep_cost,
        most_sweeps: problem.ceiling() / sweep_cost,
        control: problem.control,
    };
    let ln_tolerance = ln_tolerance(&brute_force.epsilon);
    let mut answer = certify(&influences, system, ln_tolerance, &mut allowance)?;
    // The ramps have taken all that they will get. With every total influence below 1, one sweep of Dobrushin's
    // recursion is enough for a certificate.
    if matches!(answer, Answer::Needs { .. }) && problem.is_last_try() && influences.totals().1 < 1.0 {
        allowance.budget = first_budget(system);
        answer = by_dobrushin(&influences, system, ln_tolerance, &mut allowance)?;
    }
    let Certified { certificate, ramp, sweeps } = match answer.into_yes() {
        Ok(certified) if certified.sweeps <= u32::MAX.into() => certified,
        Ok(certified) => {
            return Ok(Answer::No(format!("the certificate needs {:.0e} sweeps", certified.sweeps)));
        }
        Err(Answer::Needs { so_far, .. }) => {
            return Ok(Answer::Needs { budget: BUDGET_GROWTH * problem.budget, so_far });
        }
        Err(refusal) => return Ok(refusal),
    };
    let start = if ramp.stages == 1 {
        "a greedy start".into()
    } else {
        format!("a start ramped over {}", ramp.stages)
    };
    let plural = if sweeps == 1.0 { "" } else { "s" };
    let summary =
        format!("the {certificate} certificate holds for {sweeps} heat-bath sweep{plural}, with {start}");
    let schedule = Schedule { scan: system.graph().scan(), ramp, sweeps: sweeps as u32 };
    let cost = sweeps * sweep_cost + 0.3 * system.len() as f64 * problem.rows as f64;
    let proposal =
        SweepProposal { system: system.clone(), kernel, schedule, brute_force: brute_force.clone() };
    let offer = proposal.offer(certificate, cost, summary);
    Ok(Answer::Yes(brute_force.complete(offer, problem.rows, sweeps * system.len() as f64)))
}
