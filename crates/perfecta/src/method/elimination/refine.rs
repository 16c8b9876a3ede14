//! The conditional law of one draw, to more bits than its thresholds have.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::pass::Pass;
use super::schedule::Schedule;
use crate::control::Control;
use crate::error::Result;
use crate::inference::number::{Float, Number};
use crate::inference::wide::Wide;
use crate::real::{Bounds, Enclosure, Exact};

/// The most chances that are remembered.
const MOST_REMEMBERED: usize = 1 << 12;

/// The means of computing a law again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Depth {
    Wide,
    /// Enclosures of this many bits.
    Enclosed(usize),
}

/// Eliminates the subtree of a step again. The lock also lets only one such pass take memory at a time.
#[derive(Default)]
pub(super) struct Refiner(Mutex<FxHashMap<Question, Arc<[Enclosure]>>>);

/// A step, an entry of its message, and a depth.
type Question = (usize, usize, Depth);

impl Refiner {
    /// Encloses the chances that the thresholds of a step stand for, at one entry of its message.
    pub fn chances(
        &self,
        schedule: Schedule,
        step: usize,
        entry: usize,
        depth: Depth,
        control: &Control,
    ) -> Result<Arc<[Enclosure]>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(chances) = known.get(&(step, entry, depth)) {
            return Ok(chances.clone());
        }
        let (mut given, mut rest) = (Vec::new(), entry);
        for &later in schedule.tree.scope(step).iter().rev() {
            given.insert(0, (later, (rest % schedule.size(later as usize)) as u16));
            rest /= schedule.size(later as usize);
        }
        let schedule = Schedule { given: &given, ..schedule };
        let chances: Arc<[Enclosure]> = match depth {
            Depth::Wide => {
                let (sums, roundings) = running_sums::<Wide>(schedule, step, 0, control)?;
                let doubt = around_one(if control.coarse { 0.02 } else { Wide::error(2.0 * roundings) });
                let sums: Vec<_> = sums.iter().map(|sum| Bounds::of(&sum.to_exact(), 128)).collect();
                shares(&sums).map(|share| share.mul(&doubt)).collect()
            }
            Depth::Enclosed(bits) => shares(&running_sums(schedule, step, bits, control)?.0).collect(),
        };
        if known.len() * chances.len() > MOST_REMEMBERED {
            known.clear();
        }
        known.insert((step, entry, depth), chances.clone());
        Ok(chances)
    }
}

/// The running sums of the weights of a step's values when its whole scope is given, and their roundings.
fn running_sums<N: Number>(
    schedule: Schedule,
    step: usize,
    precision: usize,
    control: &Control,
) -> Result<(Vec<N>, f64)> {
    let mut found = (Vec::new(), 0.0);
    Pass::new(schedule, precision).run(schedule.tree.subtree(step), control, |tile| {
        if tile.step == step {
            found = ([tile.partial, tile.totals].concat(), tile.roundings);
        }
    })?;
    Ok(found)
}

/// Each running sum over the last. That is positive, since the values given were drawn with positive chance.
fn shares(sums: &[Enclosure]) -> impl Iterator<Item = Enclosure> {
    let (total, partial) = sums.split_last().expect("a variable has values");
    partial.iter().map(|sum| sum.div(total))
}

/// The numbers within `error` of 1.
fn around_one(error: f64) -> Enclosure {
    Enclosure::between(&(&Exact::ONE - &error.into()), &(&Exact::ONE + &error.into()), 128)
}
