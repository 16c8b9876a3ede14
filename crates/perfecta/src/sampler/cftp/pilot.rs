//! Finding out how long a bound takes to coalesce, from a run on a fixed key whose rows are thrown away.

use std::sync::Arc;

use super::doubling::{Doubling, Times, check_feasible};
use crate::error::Result;
use crate::kernel::{Kernel, Start, Sweep};
use crate::random::Key;
use crate::real::ln;
use crate::sampler::{Job, Offer, Verdict};

/// The longest pilot at effort 1, however cheap its sweeps are.
const MOST_SWEEPS: f64 = 131_072.0;
/// How many usual horizons a block gets before the run fails. The chance falls geometrically with each.
const BUDGET: f64 = 1024.0;

/// Runs a pilot within the job's budget, and makes an offer if it coalesces. With `may_hand_off`, a huge pilot stops
/// once the end is in sight, and the best offer so far stands behind the forecast.
pub(in crate::sampler) fn pilot(job: &Job, kernel: &Arc<dyn Kernel>, may_hand_off: bool) -> Result<Verdict> {
    // Only the sites of one large row can be shared among threads.
    let shared_cost = if kernel.lanes() == 1 && job.system.len() > 1 << 16 { job.budget } else { 0.0 };
    job.control.alone(shared_cost, |control| watch(&Job { control, ..*job }, kernel, may_hand_off))
}

fn watch(job: &Job, kernel: &Arc<dyn Kernel>, may_hand_off: bool) -> Result<Verdict> {
    let (cells, most) = (job.system.len() * kernel.lanes(), MOST_SWEEPS * job.options.effort);
    let blocks = job.rows.div_ceil(kernel.lanes() as u64) as f64;
    let fallback = job.best.filter(|_| may_hand_off && blocks < 8.0);
    let (mut lanes, mut history) = (kernel.begin(Start::Unknown), Vec::new());
    loop {
        let undecided = lanes.sweep(Sweep::new(Key::PILOT, history.len() as u32, job.control))? as f64;
        history.push(undecided);
        let (sweeps, sweep_cost) =
            (history.len() as f64, lanes.counted_cost().unwrap_or(kernel.sweep_cost()));
        if undecided == 0.0 {
            check_feasible(job.system, &lanes.rows(1, Key::PILOT, job.control))?;
            return Ok(Verdict::Offer(offer(job, kernel.clone(), sweep_cost, sweeps, None)));
        }
        // Undecided cells die out geometrically, and the last third of the run gives the rate.
        let earlier = (history.len() - 1) * 2 / 3;
        let rate = ln(history[earlier] / undecided) / (sweeps - 1.0 - earlier as f64).max(1.0);
        let forecast = sweeps + ln(2.0 * undecided) / rate.max(1e-9);
        if fallback.is_some()
            && rate > 0.0
            && (500.0..cells as f64 / 100.0).contains(&undecided)
            && forecast < 4.0 * sweeps
        {
            return Ok(Verdict::Offer(offer(job, kernel.clone(), sweep_cost, forecast, fallback)));
        }
        let so_far = || format!("the {} bound had not coalesced after {sweeps} sweeps", kernel.name());
        let hopeless =
            sweeps >= 24.0 && undecided > 100.0 && forecast * sweep_cost * blocks > 2.5 * job.ceiling();
        if hopeless || sweeps * sweep_cost * blocks > job.ceiling() || sweeps >= most {
            return Verdict::refusal(
                so_far() + if sweeps >= most { "" } else { ", and cannot be the cheapest" },
            );
        }
        // A bound that has stalled at once gets a long try, but only after the other methods have had theirs.
        let has_stalled = sweeps >= 6.0 && undecided > (0.7 * cells as f64).max(1000.0) && rate < 0.01;
        if has_stalled && job.budget < 1000.0 * sweep_cost {
            return Ok(Verdict::Undecided { needs: 1000.0 * sweep_cost, so_far: so_far() });
        }
        // With the end near, starting again would cost more than finishing.
        if sweeps * sweep_cost > job.budget
            && (forecast > 3.0 * sweeps || sweeps * sweep_cost > 4.0 * job.budget)
        {
            return Ok(Verdict::Undecided {
                needs: sweep_cost * (1.5 * forecast).clamp(3.0 * sweeps, 8.0 * sweeps),
                so_far: so_far(),
            });
        }
    }
}

/// The offer of a kernel that is expected to coalesce in about `sweeps` sweeps.
pub(in crate::sampler) fn offer(
    job: &Job,
    kernel: Arc<dyn Kernel>,
    sweep_cost: f64,
    sweeps: f64,
    fallback: Option<&Offer>,
) -> Offer {
    let (lanes, name) = (kernel.lanes(), kernel.name());
    deferred_offer(job, (name, lanes, sweep_cost), sweeps, fallback, move || kernel.clone())
}

/// Like [`offer`], for a kernel that is not built yet and is known by its name, lanes and sweep cost.
pub(in crate::sampler) fn deferred_offer(
    job: &Job,
    (name, lanes, sweep_cost): (&str, usize, f64),
    sweeps: f64,
    fallback: Option<&Offer>,
    kernel: impl Fn() -> Arc<dyn Kernel> + Send + Sync + 'static,
) -> Offer {
    let times = Times::new(sweeps, job.system.len() * lanes);
    let (horizon, blocks) = (f64::from(times.horizon()), job.rows.div_ceil(lanes as u64) as f64);
    let limit = match fallback {
        // Giving up costs about as much as the other method would have.
        Some(other) => (other.cost / (2.0 * blocks * sweep_cost)).max(2.0 * horizon),
        None => BUDGET * horizon * job.options.effort.max(1.0),
    } as u32;
    let cost = blocks * (1.1 * horizon * sweep_cost + 400.0 + 0.3 * (job.system.len() * lanes) as f64);
    let mut summary = format!("the {name} bound coalesces from about {horizon} sweeps back");
    if fallback.is_some() {
        summary += &format!(", or past {limit} starts from another method's row");
    }
    let (system, other) = (job.system.clone(), fallback.cloned());
    let mut offer = Offer::new(cost, lanes, summary, move |_| {
        Ok(Doubling::new(system.clone(), kernel(), times, limit, other.clone()))
    });
    offer.memory = fallback.map_or(0, |other| other.memory);
    offer.detail("kernel", name)
}
