//! Coupling from the past (Propp and Wilson) from ever earlier horizons, for any kernel that runs bounds.
//!
//! Sweep 1 is the last one applied. A chain that has run in equilibrium for ever lies inside the bound, so once the
//! bound at time 0 is one state, that is the chain's state. It is a function of the key alone: the horizons tried on
//! the way make no difference, which is why they may be tuned on earlier blocks.

use std::sync::{Arc, Mutex, OnceLock};

use super::horizon::{Countdown, Times};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Lanes, Start, Sweep};
use crate::method::{Offer, Sampler, Tally};
use crate::model::{Block, System};
use crate::random::Key;

/// The bytes of a block's notes, at about one for each term and sweep. Sweeps that lie further back get none.
const MOST_NOTES: usize = 1 << 26;

/// The method whose rows are put at the last horizon, if the bound has not coalesced from there.
pub(in crate::method) struct HandOff {
    horizon: u32,
    offer: Offer,
    /// It is built only if it is ever needed.
    sampler: OnceLock<Result<Arc<dyn Sampler>>>,
}

impl HandOff {
    pub fn new(horizon: u32, offer: Offer) -> Self {
        Self { horizon, offer, sampler: OnceLock::new() }
    }
}

pub(in crate::method) struct Doubling {
    system: Arc<System>,
    kernel: Arc<dyn Kernel>,
    times: Mutex<Times>,
    /// Without one, a block goes on until it coalesces. Giving up would favour the quick rows.
    hand_off: Option<HandOff>,
    feasible: OnceLock<Result<()>>,
}

impl Doubling {
    pub fn new(
        system: Arc<System>,
        kernel: Arc<dyn Kernel>,
        times: Times,
        hand_off: Option<HandOff>,
    ) -> Self {
        Self { system, kernel, times: Mutex::new(times), hand_off, feasible: OnceLock::new() }
    }

    /// Runs sweeps `horizon` down to 1. A start from further back leads to narrower bounds, so their `notes` still hold.
    fn replay(
        &self,
        start: Start,
        horizon: u32,
        notes: &mut Vec<Vec<u8>>,
        key: Key,
        control: &Control,
    ) -> Result<(Box<dyn Lanes + '_>, Countdown)> {
        let mut lanes = self.kernel.begin(start);
        let mut countdown = Countdown::default();
        if self.kernel.takes_notes() {
            let terms = self.system.len() + self.system.graph().edge_count();
            notes.resize((horizon as usize).min(MOST_NOTES / terms), Vec::new());
        }
        for index in (1..=horizon).rev() {
            let sweep = Sweep::new(key, index, control);
            countdown.push(match notes.get_mut(index as usize - 1) {
                Some(notes) => lanes.sweep_with_notes(sweep, notes)?,
                None => lanes.sweep(sweep)?,
            });
        }
        Ok((lanes, countdown))
    }

    /// Puts another method's rows at the last horizon, and runs the same sweeps on them. The state there is
    /// independent of the later maps, so this is exact even though the maps decided that it was needed.
    fn hand_off(
        &self,
        HandOff { horizon, offer, sampler }: &HandOff,
        key: Key,
        rows: usize,
        tally: &mut Tally,
        control: &Control,
    ) -> Result<Block> {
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
        Ok(self
            .replay(Start::Rows(&start), *horizon, &mut Vec::new(), key, control)?
            .0
            .rows(rows, key, control))
    }
}

impl Sampler for Doubling {
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        let times = || self.times.lock().expect("no code panics under this lock");
        let last = self.hand_off.as_ref().map_or(u32::MAX, |hand_off| hand_off.horizon);
        let first = if self.kernel.takes_notes() { times().near_horizon() } else { times().horizon() };
        let mut horizon = first.min(last);
        let mut notes = Vec::new();
        loop {
            let (lanes, countdown) = self.replay(Start::Unknown, horizon, &mut notes, key, control)?;
            if let Some(sweeps) = countdown.coalesced() {
                times().record(sweeps);
                let block = lanes.rows(rows, key, control);
                return self
                    .feasible
                    .get_or_init(|| check_feasible(&self.system, || block.row(0).collect()))
                    .clone()
                    .map(|()| block);
            }
            if let Some(hand_off) = self.hand_off.as_ref().filter(|_| horizon == last) {
                return self.hand_off(hand_off, key, rows, tally, control);
            }
            horizon = times().record_failure(&countdown).min(last);
        }
    }
}

/// A bound can coalesce even if no state is feasible. If any is, every outcome is, so one row tells.
pub(super) fn check_feasible(system: &System, row: impl FnOnce() -> Vec<u16>) -> Result<()> {
    let unconstrained =
        system.factors().is_empty() && system.bonds().items().iter().all(|bond| bond.is_positive());
    if unconstrained || system.log_odds().is_some() || system.is_feasible(&row()) {
        return Ok(());
    }
    Err(Error::Infeasible("the constraints contradict each other".into()))
}
