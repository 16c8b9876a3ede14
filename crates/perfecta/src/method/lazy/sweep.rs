//! Heat-bath sweeps as the lazy sampler's proposal.

use std::sync::{Arc, OnceLock};

use super::accept::{Enumerate, Laws, Lazy, Proposal};
use super::brute_force::BruteForce;
use crate::certificate::{Allowance, Influences, Outcome, dobrushin, ln_tolerance, pointwise};
use crate::chain::{Ramp, SWEEP, Schedule, States};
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
/// On parts up to this size, Dobrushin's bound is always worth computing.
const SMALL: usize = 1000;

pub(super) struct Sweeps {
    pub system: Arc<System>,
    pub kernel: Arc<dyn Kernel>,
    pub schedule: Schedule,
    pub brute_force: BruteForce,
    pub states: OnceLock<Result<States>>,
}

impl Sweeps {
    fn states(&self) -> Result<&States> {
        self.states.get_or_init(|| self.brute_force.states(&self.system)).as_ref().map_err(Clone::clone)
    }
}

impl<N: Bounds> Enumerate<N> for Sweeps {
    fn laws(&self, precision: usize, control: &Control) -> Result<Laws<N>> {
        let weights = self.states()?.weights(&self.system, precision, control)?;
        Ok(Laws { weights, proposed: self.schedule.law(&self.system, self.states()?, precision, control)? })
    }
}

impl Proposal for Sweeps {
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
        Ok(self.states()?.index(batch.row(row)))
    }
}

/// The cheapest schedule that has been proved so far.
#[derive(Clone, Copy)]
pub(super) struct Certified {
    certificate: &'static str,
    ramp: Ramp,
    sweeps: f64,
}

/// Looks for the shortest certified schedule. The error says whether a larger budget could help.
pub(super) fn certify(
    influences: &Influences,
    system: &System,
    ln_tolerance: f64,
    allowance: &mut Allowance,
) -> Result<Result<Certified, Outcome>> {
    let (least, most) = influences.totals();
    if least >= 1.0 {
        return Ok(Err(Outcome::Fails));
    }
    let (scan, greedy) = (system.graph().scan(), Ramp { stages: 1 });
    let by_dobrushin = |allowance: &mut Allowance| {
        Ok::<_, crate::Error>(match dobrushin(influences, &scan, ln_tolerance, allowance)? {
            Outcome::Holds(sweeps) => Ok(Certified { certificate: "dobrushin", ramp: greedy, sweeps }),
            failure => Err(failure),
        })
    };
    // Near zero the pointwise recursion is Dobrushin's transposed, so if that one fails, no ramp can help.
    let mut best = None;
    if most >= 1.0 || system.len() <= SMALL {
        let most_sweeps = std::mem::replace(&mut allowance.most_sweeps, f64::INFINITY);
        match by_dobrushin(allowance)? {
            Ok(certified) => best = Some(certified),
            failure => return Ok(failure),
        }
        allowance.most_sweeps = most_sweeps;
    }
    // Near the threshold a greedy start runs away, and on a huge graph that is dear to find out.
    let skipped = usize::from(system.len() > 100 * SMALL && most > 0.7);
    let most_per_ramp = (30.0 * first_budget(system)).max(1e8);
    for ramp in STAGES[skipped..].iter().map(|&stages| Ramp { stages }) {
        if let Some(Certified { certificate, sweeps, .. }) = best {
            // A longer ramp saves at most a fraction of the sweeps, and that is all that it is worth spending.
            let share = if certificate == "dobrushin" { 0.25 } else { 0.03 };
            allowance.budget = (share * sweeps * allowance.sweep_cost + 1e5).min(most_per_ramp);
            allowance.most_sweeps = allowance.most_sweeps.min(sweeps);
        }
        if f64::from(ramp.stages) >= allowance.most_sweeps {
            break;
        }
        match (pointwise(influences, &scan, ramp, ln_tolerance, allowance)?, best) {
            (Outcome::Holds(sweeps), Some(known))
                if known.sweeps <= sweeps && known.certificate != "dobrushin" =>
            {
                break;
            }
            (Outcome::Holds(sweeps), _) if best.is_none_or(|known| sweeps <= known.sweeps) => {
                best = Some(Certified { certificate: "pointwise", ramp, sweeps });
            }
            (Outcome::Exhausted, _) => return Ok(best.ok_or(Outcome::Exhausted)),
            _ => {}
        }
    }
    best.map_or_else(|| by_dobrushin(allowance), |best| Ok(Ok(best)))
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
    let Certified { certificate, ramp, sweeps } =
        match certify(&influences, system, ln_tolerance(&brute_force.epsilon), &mut allowance)? {
            Ok(certified) if certified.sweeps <= u32::MAX.into() => certified,
            Ok(certified) => {
                return Ok(Answer::No(format!("the certificate needs {:.0e} sweeps", certified.sweeps)));
            }
            Err(Outcome::Exhausted) => {
                return Ok(Answer::unfinished(
                    4.0 * problem.budget,
                    "no certificate for sweeps was found in time",
                ));
            }
            Err(_) => {
                return Ok(Answer::No(
                    "no certificate holds for sweeps: the influences do not contract".into(),
                ));
            }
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
    let (cost, lanes) =
        (sweeps * sweep_cost + 0.3 * system.len() as f64 * problem.rows as f64, kernel.lanes());
    let (system, own, name) = (system.clone(), brute_force.clone(), kernel.name());
    let offer = Offer::new(cost, lanes, summary, move |_| {
        let (system, kernel, schedule) = (system.clone(), kernel.clone(), schedule.clone());
        Ok(Lazy::new(
            Sweeps { system, kernel, schedule, brute_force: own.clone(), states: OnceLock::new() },
            own.epsilon.clone(),
        ))
    });
    let steps = sweeps * problem.system.len() as f64;
    let offer = offer
        .detail("chain", SWEEP)
        .detail("kernel", name)
        .detail("certificate", certificate)
        .detail("sweeps", sweeps as u64)
        .detail("stages", ramp.stages);
    Ok(Answer::Yes(brute_force.complete(offer.detail("steps", steps as u64), problem.rows, steps)))
}
