//! Finding out how long a bound takes to coalesce, from a run on a fixed key whose rows are thrown away.

use std::sync::Arc;

use super::doubling::{Doubling, HandOff, check_feasible};
use super::horizon::{Countdown, Times};
use super::progress::Progress;
use crate::choice::Answer;
use crate::error::Result;
use crate::kernel::{Kernel, Lanes, Start, Sweep, USUAL_SWEEPS};
use crate::method::{Offer, Problem, planning_budget};
use crate::random::Key;
use crate::real::ln;

/// The longest pilot at effort 1, however cheap its sweeps are.
const MOST_SWEEPS: f64 = 131_072.0;
/// Were all lanes to coalesce within the longest pilot, a quarter of the undecided cells would be gone after this share
/// of it. One lane may stay level and then collapse at once, so it counts only if it is large enough to have many
/// places at which a collapse could begin.
const LEVEL_SHARE: f64 = 0.125;
const LEVEL_LANES: usize = 16;
const LEVEL_CELLS: f64 = 8192.0;
/// A run that has levelled off asks for this many times that share.
const LEVEL_MARGIN: f64 = 1.5;
/// A run of fewer blocks than this may rest on a forecast, since its pilot would be a large share of it.
const FEW_BLOCKS: f64 = 8.0;
/// The cost of starting a block, and of reading one of its cells.
const BLOCK_COST: f64 = 400.0;
const CELL_COST: f64 = 0.3;
/// The sweeps of a block over its first horizon, restarts included.
const RESTART_FACTOR: f64 = 1.1;
/// The sweeps that a small bound takes if it is quick. Without a pilot, a start too near wastes less than one too far.
const QUICK_SWEEPS: f64 = 10.0;

type BoxedLanes<'a> = Box<dyn Lanes + 'a>;

self_cell::self_cell!(
    /// A kernel with a block of its own under way.
    struct Trial {
        owner: Arc<dyn Kernel>,
        #[not_covariant]
        dependent: BoxedLanes,
    }
);

/// A kernel whose bound is being tried.
pub(in crate::method) struct Pilot {
    kernel: Arc<dyn Kernel>,
    /// A kernel of the same bound with as few lanes or fewer, which runs in its place.
    trial: Trial,
    countdown: Countdown,
}

impl Pilot {
    pub fn new(kernel: Arc<dyn Kernel>) -> Self {
        Self::with_kernels(kernel.clone(), kernel)
    }

    pub fn with_kernels(kernel: Arc<dyn Kernel>, pilot_kernel: Arc<dyn Kernel>) -> Self {
        let trial = Trial::new(pilot_kernel, |kernel| kernel.begin(Start::Unknown));
        Self { kernel, trial, countdown: Countdown::default() }
    }

    /// Goes on within the problem's budget, and makes an offer if the bound coalesces. With `may_hand_off`, a huge pilot
    /// stops early and offers its forecast: a block that outlasts it starts from a row of the best offer so far.
    pub fn run(&mut self, problem: &Problem, may_hand_off: bool) -> Result<Answer<Offer>> {
        let Self { kernel, trial, countdown } = self;
        let pilot_kernel = trial.borrow_owner().clone();
        let cells = (problem.system.len() * pilot_kernel.lanes()) as f64;
        let blocks = problem.rows.div_ceil(kernel.lanes() as u64) as f64;
        // The last of many cells is decided after a time that grows like the logarithm of their number.
        let stretch = ln((problem.system.len() * kernel.lanes()) as f64 + 8.0) / ln(cells + 8.0);
        let may_forecast = may_hand_off && blocks < FEW_BLOCKS && pilot_kernel.lanes() == kernel.lanes();
        let fallback = problem.best.filter(|_| may_forecast);
        let most_sweeps = MOST_SWEEPS * problem.options.effort;
        let most_cost = problem.options.effort * planning_budget(problem.system);
        loop {
            let sweep = Sweep::new(Key::PILOT, countdown.sweeps() as u32, problem.control);
            let (undecided, counted_cost) = trial
                .with_dependent_mut(|_, lanes| lanes.sweep(sweep).map(|open| (open, lanes.counted_cost())))?;
            countdown.push(undecided);
            let sweeps = countdown.sweeps();
            let sweep_cost = counted_cost.unwrap_or(kernel.sweep_cost());
            let pilot_sweep_cost = counted_cost.unwrap_or(pilot_kernel.sweep_cost());
            if undecided == 0 {
                check_feasible(problem.system, || {
                    trial
                        .with_dependent(|_, lanes| lanes.rows(1, Key::PILOT, problem.control))
                        .row(0)
                        .collect()
                })?;
                return Ok(Answer::Yes(offer(problem, kernel.clone(), sweep_cost, stretch * sweeps, None)));
            }
            let forecast = countdown.forecast();
            let progress =
                Progress { sweeps, undecided: undecided as f64, cells, rate: countdown.rate(), forecast };
            if fallback.is_some() && progress.has_reliable_forecast() {
                return Ok(Answer::Yes(offer(
                    problem,
                    kernel.clone(),
                    sweep_cost,
                    stretch * forecast,
                    fallback,
                )));
            }
            let so_far = || format!("the {} bound had not coalesced after {sweeps} sweeps", kernel.name());
            // A run that has levelled off is given up after a share of the longest, and lets the others go first till then.
            let is_level =
                (pilot_kernel.lanes() >= LEVEL_LANES || cells >= LEVEL_CELLS) && countdown.is_level();
            let level_sweeps = LEVEL_SHARE * most_sweeps.min(most_cost / pilot_sweep_cost);
            if sweeps >= most_sweeps || is_level && sweeps >= level_sweeps {
                return Ok(Answer::No(so_far()));
            }
            if progress.will_outlast(problem.ceiling() / (stretch * sweep_cost * blocks)) {
                return Ok(Answer::Slower(so_far() + ", and cannot be the cheapest"));
            }

            if is_level && problem.budget < level_sweeps * pilot_sweep_cost {
                return Ok(Answer::unfinished(LEVEL_MARGIN * level_sweeps * pilot_sweep_cost, so_far()));
            }
            if let Some(needed) = progress.sweeps_to_ask_for(problem.budget / pilot_sweep_cost) {
                return Ok(Answer::unfinished(needed * pilot_sweep_cost, so_far()));
            }
        }
    }

    /// Whether the run would have coalesced with a moderately larger effort.
    pub(super) fn is_only_slow(&self) -> bool {
        const MODERATE_EFFORT: f64 = 100.0;
        let sweeps = self.countdown.sweeps();
        sweeps > 0.0 && self.countdown.forecast() < MODERATE_EFFORT * sweeps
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

/// The offer of a kernel that has had no pilot, and that hands off to the best offer so far if it must.
pub(super) fn untried_offer(problem: &Problem, kernel: Arc<dyn Kernel>) -> Offer {
    let terms = (kernel.name(), kernel.lanes(), kernel.sweep_cost());
    let sweeps = Sweeps { priced: USUAL_SWEEPS, first_guess: QUICK_SWEEPS };
    offer_of(problem, terms, sweeps, problem.best, move || kernel.clone())
}

/// Like [`offer`], for a kernel that is not built yet and is known by its name, lanes and sweep cost.
pub(in crate::method) fn deferred_offer(
    problem: &Problem,
    terms: (&str, usize, f64),
    sweeps: f64,
    fallback: Option<&Offer>,
    kernel: impl Fn() -> Arc<dyn Kernel> + Send + Sync + 'static,
) -> Offer {
    offer_of(problem, terms, Sweeps { priced: sweeps, first_guess: sweeps }, fallback, kernel)
}

/// The sweeps that a bound is expected to take.
struct Sweeps {
    /// For the cost and the last horizon.
    priced: f64,
    /// For the first horizon, which changes no row.
    first_guess: f64,
}

fn offer_of(
    problem: &Problem,
    (name, lanes, sweep_cost): (&str, usize, f64),
    sweeps: Sweeps,
    fallback: Option<&Offer>,
    kernel: impl Fn() -> Arc<dyn Kernel> + Send + Sync + 'static,
) -> Offer {
    let times = Times::new(sweeps.first_guess, problem.system.len() * lanes);
    let first = times.horizon();
    let horizon = f64::from(Times::new(sweeps.priced, problem.system.len() * lanes).horizon());
    let blocks = problem.rows.div_ceil(lanes as u64) as f64;
    // Giving up costs about as much as the other method would have.
    let last_horizon = |other: &Offer| (other.cost / (2.0 * blocks * sweep_cost)).max(2.0 * horizon) as u32;
    let hand_off = fallback.map(|other| (last_horizon(other), other.clone()));
    let cells = (problem.system.len() * lanes) as f64;
    let cost = blocks * (RESTART_FACTOR * horizon * sweep_cost + BLOCK_COST + CELL_COST * cells);
    let summary = match hand_off {
        None => format!("the {name} bound coalesces from about {horizon} sweeps back"),
        Some((last, _)) => format!(
            "tries the {name} bound from {first} sweeps back, and at {last} starts from another method's row"
        ),
    };
    let system = problem.system.clone();
    let mut offer = Offer::new(cost, lanes, summary, move |_| {
        let hand_off = hand_off.clone().map(|(last, other)| HandOff::new(last, other));
        Ok(Doubling::new(system.clone(), kernel(), times, hand_off))
    });
    offer.memory = fallback.map_or(0, |other| other.memory);
    offer.detail("kernel", name)
}
