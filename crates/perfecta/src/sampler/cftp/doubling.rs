//! Doubling coupling from the past (Propp and Wilson), for any kernel that runs bounds.
//!
//! Sweep 1 is the last one applied. A chain that has run in equilibrium for ever lies inside the bound, so once the
//! bound at time 0 is one state, that is the chain's state. It is a function of the key alone: the horizons tried on
//! the way make no difference, which is why they may be tuned on earlier blocks.

use std::sync::{Arc, Mutex, OnceLock};

use crate::control::Control;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Lanes, Start, Sweep};
use crate::model::{Block, System};
use crate::random::Key;
use crate::sampler::{Offer, Sampler, Tally};

/// A sampler that is built only if it is ever needed.
type Deferred = OnceLock<Result<Arc<dyn Sampler>>>;

pub(in crate::sampler) struct Doubling {
    system: Arc<System>,
    kernel: Arc<dyn Kernel>,
    times: Mutex<Times>,
    /// The last horizon. It ends in a hand-off or in failure of the run, never in a retry.
    limit: u32,
    fallback: Option<(Offer, Deferred)>,
    feasible: OnceLock<Result<()>>,
}

/// The moments of the sweeps that blocks have taken to coalesce.
#[derive(Clone, Copy)]
pub(in crate::sampler) struct Times {
    count: f64,
    sum: f64,
    squares: f64,
    /// A guess at the standard deviation, which counts as one more observation.
    spread: f64,
}

impl Times {
    /// One observation. The last of many cells to be decided has a Gumbel law, whose spread follows from its mean.
    pub fn new(sweeps: f64, cells: usize) -> Self {
        let spread = 1.3 * sweeps / crate::real::ln(cells as f64 + 8.0);
        Self { count: 1.0, sum: sweeps, squares: sweeps * sweeps, spread }
    }

    /// A horizon that about one block in fifteen outlasts, which balances wasted sweeps against restarts.
    pub fn horizon(&self) -> u32 {
        let mean = self.sum / self.count;
        let variance = ((self.squares - self.sum * mean).max(0.0) + self.spread * self.spread) / self.count;
        (mean + 1.6 * variance.sqrt()).round().max(1.0) as u32
    }

    fn record(&mut self, sweeps: f64) {
        // A first guess that was far off would otherwise inflate the variance for a long time.
        if self.count == 1.0 && (sweeps - self.sum).abs() > 3.0 * self.spread {
            (self.sum, self.squares) = (sweeps, sweeps * sweeps);
        }
        (self.count, self.sum, self.squares) =
            (self.count + 1.0, self.sum + sweeps, self.squares + sweeps * sweeps);
    }
}

impl Doubling {
    pub fn new(
        system: Arc<System>,
        kernel: Arc<dyn Kernel>,
        times: Times,
        limit: u32,
        fallback: Option<Offer>,
    ) -> Self {
        let fallback = fallback.map(|offer| (offer, OnceLock::new()));
        Self { system, kernel, times: Mutex::new(times), limit, fallback, feasible: OnceLock::new() }
    }

    /// Runs sweeps `horizon` down to 1. Returns the lanes, and after how many sweeps they were all decided.
    fn replay(
        &self,
        start: Start,
        horizon: u32,
        key: Key,
        control: &Control,
    ) -> Result<(Box<dyn Lanes + '_>, Option<u32>)> {
        let (mut lanes, mut decided) = (self.kernel.begin(start), None);
        for index in (1..=horizon).rev() {
            let undecided = lanes.sweep(Sweep::new(key, index, control))?;
            decided = (undecided == 0).then(|| decided.unwrap_or(horizon - index + 1));
        }
        Ok((lanes, decided))
    }

    /// Puts another method's rows at the last horizon, and runs the same sweeps on them. The state there is
    /// independent of the later maps, so this is exact even though the maps decided that it was needed.
    fn hand_off(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        let Some((offer, sampler)) = &self.fallback else {
            return Err(Error::OutOfReach(format!(
                "coupling from the past did not coalesce within {} sweeps; keeping only the runs that succeed would bias \
                 the rows by up to the chance of this failure",
                self.limit
            )));
        };
        // A build that was cancelled must not be remembered.
        if sampler.get().is_none() {
            let built = (offer.build)(control);
            control.check()?;
            sampler.get_or_init(|| built);
        }
        let sampler = sampler.wait().clone()?;
        let mut start = Block::new(self.system.len(), rows);
        for (index, first) in (0..rows).step_by(offer.block_rows).enumerate() {
            let block =
                sampler.draw(key.delegated(index), offer.block_rows.min(rows - first), tally, control)?;
            (0..block.rows()).for_each(|row| start.set_row(first + row, block.row(row)));
        }
        tally.handoffs += rows as u64;
        Ok(self.replay(Start::Rows(&start), self.limit, key, control)?.0.rows(rows, key, control))
    }
}

impl Sampler for Doubling {
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        let times = || self.times.lock().expect("no code panics under this lock");
        let mut horizon = times().horizon().min(self.limit);
        loop {
            if let (lanes, Some(sweeps)) = self.replay(Start::Unknown, horizon, key, control)? {
                times().record(sweeps.into());
                let block = lanes.rows(rows, key, control);
                return self
                    .feasible
                    .get_or_init(|| check_feasible(&self.system, &block))
                    .clone()
                    .map(|()| block);
            }
            if horizon == self.limit {
                return self.hand_off(key, rows, tally, control);
            }
            horizon = horizon.saturating_mul(2).min(self.limit);
        }
    }
}

/// A bound can coalesce even if no state is feasible. If any is, every outcome is, so one row tells.
pub(super) fn check_feasible(system: &System, block: &Block) -> Result<()> {
    let unconstrained =
        system.factors().is_empty() && system.bonds().shades().iter().all(|bond| bond.is_positive());
    if unconstrained || system.log_odds().is_some() || system.is_feasible(&block.row(0).collect::<Vec<_>>()) {
        return Ok(());
    }
    Err(Error::Infeasible("the constraints contradict each other".into()))
}
