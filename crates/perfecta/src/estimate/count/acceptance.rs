//! Estimating a partition function from how often the envelope's attempts are accepted.
//!
//! Each is accepted with chance exactly Z / Z+, independently of the others, and the bound Z+ is known.

use std::sync::Arc;

use super::Count;
use crate::choice::Answer;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::estimate::{Accuracy, Estimator};
use crate::job::Plan;
use crate::method::envelope::{Envelope, Rejection};
use crate::method::{Method, Options, Problem, planning_budget};
use crate::model::{Model, System};
use crate::random::Key;
use crate::real;

/// If the envelope's rows take longer than this many seconds, a path is preferred wherever another method can draw.
const QUICK: f64 = 10.0;
/// The share of the error that is left to rounding.
const ROUNDING_SHARE: f64 = 0.005;

/// The rows after which both ends of the [`interval`] are within `error` of its estimate, whatever the chance is.
fn rows_needed(error: f64, surprise: f64) -> u64 {
    (surprise / (real::exp(-error) - 1.0 + error)).ceil() as u64
}

/// Bounds on the logarithm of a chance, if the `rows`-th success came at this attempt.
///
/// By Chernoff's bound, a chance `p` gives a share of successes as far off as `s`, on one side, with probability at
/// most `exp(-attempts KL(s, p))`. The bounds are where that is `exp(-surprise)`.
fn interval(rows: u64, attempts: u64, surprise: f64) -> [f64; 2] {
    let failures = (attempts - rows) as f64;
    let ln_likelihood =
        |ln: f64| rows as f64 * ln + if failures > 0.0 { failures * (-ln.exp()).ln_1p() } else { 0.0 };
    let estimate = (rows as f64 / attempts as f64).ln();
    let is_refuted = |ln: f64| ln_likelihood(estimate) - ln_likelihood(ln) > surprise;
    [estimate - 1.0 - surprise, 0.0].map(|refuted| real::bisect([refuted, estimate], 64, is_refuted)[0])
}

impl Estimator {
    /// Estimates the partition function of a system without constants, unless the envelope should leave it to a path.
    pub(super) fn by_acceptance(
        &self,
        system: &Arc<System>,
        accuracy: Accuracy,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Count>> {
        let Self { options, control, .. } = self;
        let methods = options.methods()?;
        if !methods.contains(&Method::ENVELOPE) || system.has_hidden() {
            return Ok(None);
        }
        let surprise = real::ln(2.0 / (1.0 - accuracy.confidence));
        let rows = rows_needed((1.0 - ROUNDING_SHARE) * accuracy.error, surprise);
        let budget = options.effort * planning_budget(system);
        let problem =
            Problem { system, rows, options, parts: 1, memory: options.memory, budget, best: None, control };
        let ceiling = 1e9 * self.longest_seconds();
        let Answer::Yes(sampler) = Envelope::default().sampler(&problem, ceiling)? else { return Ok(None) };
        let seconds = rows as f64 * sampler.row_cost() / 1e9;
        let model = Model::from_system(System::clone(system))?;
        let serves = |&method: &Method| {
            let options = Options { method: Some(method), ..options.clone() };
            method != Method::ENVELOPE && Plan::new(&model, 1, &options, control).is_ok()
        };
        if seconds > QUICK && methods.iter().any(serves) {
            return Ok(None);
        }

        let key = Key::new(self.seed_for([u64::MAX; 2]), system.fingerprint());
        let attempts = self.attempts(&sampler, key, rows, progress)?;
        let ln_z = interval(rows, attempts, surprise).map(|ln| sampler.ln_bound() + ln);
        Ok(Some(Count::estimated(Method::ENVELOPE.name(), ln_z, accuracy.confidence, rows, self.seed)))
    }

    /// The attempts that so many rows take.
    fn attempts(
        &self,
        sampler: &Rejection,
        key: Key,
        rows: u64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<u64> {
        let block_rows = sampler.block_rows() as u64;
        let blocks = rows.div_ceil(block_rows);
        let mut attempts = 0;
        let mut done = 0.0;
        let task = |block: u64, control: &Control| {
            sampler.attempts(key.block(block), block_rows.min(rows - block * block_rows) as usize, control)
        };
        self.control.in_order(0..blocks, rows as f64 * sampler.row_cost(), usize::MAX, task, |more| {
            attempts += more;
            done += 1.0;
            progress(done / blocks as f64);
            Ok::<(), Error>(())
        })?;
        Ok(attempts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn the_interval_holds_at_its_rate_and_is_no_wider_than_asked() {
        let mut dice = Dice::new(1);
        let surprise = (2.0f64 / 0.1).ln();
        let rows = rows_needed(0.5, surprise);
        for chance in [1.0, 0.9, 0.3, 1e-6f64] {
            let mut misses = 0;
            for _ in 0..300 {
                let waits = dice.numbers(rows as usize, 0.0, 1.0);
                let attempts = waits.iter().map(|u| 1 + (u.ln() / (-chance).ln_1p()) as u64).sum();
                let [low, high] = interval(rows, attempts, surprise);
                assert!(high - low <= 1.0 && high <= 0.0);
                misses += usize::from(!(low..=high).contains(&chance.ln()));
            }
            assert!(misses <= 30, "{chance}: {misses}");
        }
    }
}
