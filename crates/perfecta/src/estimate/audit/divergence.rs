//! How far a sampler's law q is from the model's p, given the sampler's own log-probabilities.
//!
//! The importance weights p / q have no bound, so no interval can hold for every q. These are normal approximations.

use std::fmt;

use serde::Serialize;

use crate::estimate::tally::Moments;
use crate::estimate::{Accuracy, Count};
use crate::real::{exp, ln};

/// An estimate of ln Z takes half of the 1% by which an interval may fail, and the rows take the other half.
pub(super) const LN_Z_ACCURACY: Accuracy = Accuracy { error: 0.05, confidence: 0.995 };
/// The standard errors on either side of a mean that leave 0.5% outside.
const DEVIATIONS: f64 = 2.807;
/// An allowance for log-probabilities that were rounded, perhaps to 32 bits.
const ROUNDING: f64 = 1e-4;

/// A figure, and an interval that holds its true value about 99 times in 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// The estimate.
    pub estimate: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Figure {
    fn around(estimate: f64, error: f64) -> Self {
        Self { estimate, low: estimate - error, high: estimate + error }
    }

    fn map(self, increasing: impl Fn(f64) -> f64) -> Self {
        let [estimate, low, high] = [self.estimate, self.low, self.high].map(increasing);
        Self { estimate, low, high }
    }
}

/// What a sampler's log-probabilities show.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Divergence {
    /// The mean of ln q - ln p, in nats, unless ln Z is out of reach. An infeasible row makes it infinite, which
    /// JSON shows as `null`.
    pub reverse_kl: Option<Figure>,
    /// Kish's effective sample size of the weights p / q, in rows.
    pub ess: Figure,
    /// The mean of p / q, unless ln Z is out of reach. It estimates the probability of the states that the sampler
    /// reaches, so it shows a missing mode, which the effective sample size does not.
    pub mass: Option<Figure>,
    /// The partition function that went into them.
    pub normalizer: Option<Count>,
    #[serde(skip)]
    rows: usize,
}

/// The mean of some numbers, and the half-width of its interval. One number says nothing of that.
fn mean(numbers: impl Iterator<Item = f64>) -> Figure {
    let mut moments = Moments::default();
    numbers.for_each(|number| moments.add(number));
    let error = DEVIATIONS * (moments.variance() / moments.count).sqrt();
    Figure::around(moments.mean, if moments.count > 1.0 { error } else { f64::INFINITY })
}

impl Divergence {
    /// `logs` holds each row's log-weight less its ln q.
    pub(super) fn new(logs: &[f64], normalizer: Option<Count>) -> Self {
        let rows = logs.len() as f64;
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> =
            logs.iter().map(|log| if log.is_finite() { exp(log - top) } else { 0.0 }).collect();
        let first = mean(weights.iter().copied());
        let second = weights.iter().map(|weight| weight * weight).sum::<f64>() / rows;
        let ess = if top.is_finite() {
            // The delta method on the logarithm, 2 ln(first) - ln(second).
            let influence = mean(weights.iter().map(|w| 2.0 * w / first.estimate - w * w / second));
            let log = ln(rows * first.estimate * first.estimate / second);
            Figure::around(log, influence.high - influence.estimate).map(|log| exp(log.clamp(0.0, ln(rows))))
        } else {
            Figure::around(0.0, 0.0)
        };
        let reverse_kl = |count: &Count| {
            if logs.iter().any(|log| !log.is_finite()) {
                return Figure::around(f64::INFINITY, 0.0);
            }
            let own = mean(logs.iter().map(|log| count.ln_z - log));
            Figure::around(own.estimate, own.high - own.estimate + count.error())
        };
        let mass = |count: &Count| {
            let scaled = |mean: f64, ln_z: f64| mean.max(0.0) * (top - ln_z).exp();
            Figure {
                estimate: scaled(first.estimate, count.ln_z),
                low: scaled(first.low, count.ln_z_high),
                high: scaled(first.high, count.ln_z_low),
            }
        };
        Self {
            reverse_kl: normalizer.as_ref().map(reverse_kl),
            ess: ess.map(|size| size.min(rows)),
            mass: normalizer.as_ref().map(mass),
            normalizer,
            rows: logs.len(),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = out.precision().unwrap_or(4);
        write!(out, "{:.digits$} ({:.digits$} to {:.digits$})", self.estimate, self.low, self.high)
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "From the sampler's log-probabilities, with approximate 99% intervals:")?;
        let reverse_kl = match self.reverse_kl {
            None => "unknown, since ln Z is out of reach".into(),
            Some(kl) if kl.estimate.is_infinite() => "infinite, since a row is infeasible".into(),
            Some(kl) => format!("{kl} nats"),
        };
        writeln!(out, "      reverse KL         {reverse_kl}")?;
        writeln!(out, "      effective size     {:.0} of {} rows", self.ess, self.rows)?;
        self.mass.map_or(Ok(()), |mass| writeln!(out, "      mass reached       {mass:.3}"))?;
        if self.reverse_kl.is_some_and(|kl| kl.high < -ROUNDING) {
            writeln!(
                out,
                "No divergence is negative: these are not the rows' normalised natural log-probabilities."
            )?;
        }
        Ok(())
    }
}
