//! Finding out how long a bound takes to coalesce, from a run on a fixed key whose rows are thrown away.

use std::sync::Arc;

use super::doubling::{Doubling, check_feasible};
use super::horizon::{Countdown, Times};
use crate::error::Result;
use crate::kernel::{Kernel, Start, Sweep};
use crate::method::{Offer, Problem, Verdict};
use crate::random::Key;
use crate::real::ln;

/// The longest pilot at effort 1, however cheap its sweeps are.
const MOST_SWEEPS: f64 = 131_072.0;
/// How many usual horizons a block gets before the run fails. The chance falls geometrically with each.
const BUDGET: f64 = 1024.0;

/// Runs a pilot within the job's budget, and makes an offer if it coalesces.
pub(in crate::method) fn pilot(problem: &Problem, kernel: &Arc<dyn Kernel>) -> Result<Verdict> {
    scouted(problem, kernel, &**kernel, false)
}

/// Like [`pilot`], but `pilot_kernel` runs in the kernel's place. With `may_hand_off`, a huge pilot stops once the end is in
/// sight, and the best offer so far stands behind the forecast.
pub(super) fn scouted(
    problem: &Problem,
    kernel: &Arc<dyn Kernel>,
    pilot_kernel: &dyn Kernel,
    may_hand_off: bool,
) -> Result<Verdict> {
    let (cells, most) = (problem.system.len() * pilot_kernel.lanes(), MOST_SWEEPS * problem.options.effort);
    let blocks = problem.rows.div_ceil(kernel.lanes() as u64) as f64;
    // The last of many cells is decided after a time that grows like the logarithm of their number.
    let stretch = ln((problem.system.len() * kernel.lanes()) as f64 + 8.0) / ln(cells as f64 + 8.0);
    let fallback =
        problem.best.filter(|_| may_hand_off && blocks < 8.0 && pilot_kernel.lanes() == kernel.lanes());
    let usual_costs = [pilot_kernel.sweep_cost(), kernel.sweep_cost()];
    let (mut lanes, mut countdown) = (pilot_kernel.begin(Start::Unknown), Countdown::default());
    loop {
        let count = lanes.sweep(Sweep::new(Key::PILOT, countdown.sweeps() as u32, problem.control))?;
        countdown.push(count);
        let (sweeps, undecided) = (countdown.sweeps(), count as f64);
        let [sweep_cost, own_cost] = lanes.counted_cost().map_or(usual_costs, |cost| [cost; 2]);
        let terms = |sweeps: f64, fallback| {
            Ok(Verdict::Offer(offer(problem, kernel.clone(), own_cost, stretch * sweeps, fallback)))
        };
        if undecided == 0.0 {
            check_feasible(problem.system, || lanes.rows(1, Key::PILOT, problem.control).row(0).collect())?;
            return terms(sweeps, None);
        }
        let (rate, forecast) = (countdown.rate(), countdown.forecast());
        if fallback.is_some()
            && rate > 0.0
            && (500.0..cells as f64 / 100.0).contains(&undecided)
            && forecast < 4.0 * sweeps
        {
            return terms(forecast, fallback);
        }
        let so_far = || format!("the {} bound had not coalesced after {sweeps} sweeps", kernel.name());
        let (spent, run_cost) = (sweeps * sweep_cost, stretch * own_cost * blocks);
        let hopeless = sweeps >= 24.0 && undecided > 100.0 && forecast * run_cost > 2.5 * problem.ceiling();
        if hopeless || sweeps * run_cost > problem.ceiling() || sweeps >= most {
            return Verdict::refusal(
                so_far() + if sweeps >= most { "" } else { ", and cannot be the cheapest" },
            );
        }
        // A bound that has stalled at once gets a long try, but only after the other methods have had theirs.
        let has_stalled = sweeps >= 6.0 && undecided > (0.7 * cells as f64).max(1000.0) && rate < 0.01;
        if has_stalled && problem.budget < 1000.0 * sweep_cost {
            return Ok(Verdict::Undecided { needs: 1000.0 * sweep_cost, so_far: so_far() });
        }
        // With the end in sight, starting again would cost more than finishing.
        let is_in_sight = if undecided < cells as f64 / 1000.0 {
            spent < 12.0 * problem.budget
        } else {
            forecast * sweep_cost < 12.0 * problem.budget && forecast < (3.0 * sweeps).max(200.0)
        };
        if spent > problem.budget && !is_in_sight {
            return Ok(Verdict::Undecided {
                needs: sweep_cost * (1.5 * forecast).clamp(3.0 * sweeps, 8.0 * sweeps),
                so_far: so_far(),
            });
        }
    }
}

/// The offer of a kernel that is expected to coalesce in about `sweeps` sweeps.
pub(in crate::method) fn offer(
    problem: &Problem,
    kernel: Arc<dyn Kernel>,
    sweep_cost: f64,
    sweeps: f64,
    fallback: Option<&Offer>,
) -> Offer {
    let (lanes, name) = (kernel.lanes(), kernel.name());
    deferred_offer(problem, (name, lanes, sweep_cost), sweeps, fallback, move || kernel.clone())
}

/// Like [`offer`], for a kernel that is not built yet and is known by its name, lanes and sweep cost.
pub(in crate::method) fn deferred_offer(
    problem: &Problem,
    (name, lanes, sweep_cost): (&str, usize, f64),
    sweeps: f64,
    fallback: Option<&Offer>,
    kernel: impl Fn() -> Arc<dyn Kernel> + Send + Sync + 'static,
) -> Offer {
    let times = Times::new(sweeps, problem.system.len() * lanes);
    let (horizon, blocks) = (f64::from(times.horizon()), problem.rows.div_ceil(lanes as u64) as f64);
    let limit = match fallback {
        // Giving up costs about as much as the other method would have.
        Some(other) => (other.cost / (2.0 * blocks * sweep_cost)).max(2.0 * horizon),
        None => BUDGET * horizon * problem.options.effort.max(1.0),
    } as u32;
    let cost = blocks * (1.1 * horizon * sweep_cost + 400.0 + 0.3 * (problem.system.len() * lanes) as f64);
    let summary = match fallback {
        None => format!("the {name} bound coalesces from about {horizon} sweeps back"),
        Some(_) => format!(
            "tries the {name} bound from {horizon} sweeps back, and at {limit} starts from another method's row"
        ),
    };
    let (system, other) = (problem.system.clone(), fallback.cloned());
    let mut offer = Offer::new(cost, lanes, summary, move |_| {
        Ok(Doubling::new(system.clone(), kernel(), times, limit, other.clone()))
    });
    offer.memory = fallback.map_or(0, |other| other.memory);
    offer.detail("kernel", name)
}
