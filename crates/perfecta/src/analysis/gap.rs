//! The spectral gap of one class: one minus the largest modulus of an eigenvalue, leaving out a closed class's 1.

use super::perron::transient_gap;
use super::resolvent::Nearest;
use super::sparse::Sparse;
use super::spectrum::Form;
use super::stationary::Weights;
use super::words::number;
use crate::control::Control;
use crate::error::Result;

/// Up to this many states, all eigenvalues are computed at once.
const SMALL: usize = 128;
/// Up to this many, all eigenvalues are the last resort.
const MEDIUM: usize = 2500;
/// The relative error at which a gap counts as settled.
pub(super) const SETTLED: f64 = 1e-6;
/// What rounding does to an eigenvalue of size 1.
pub(super) const NOISE: f64 = 1e-14;

/// A gap with an estimate of its absolute error.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub value: f64,
    pub error: f64,
    /// Whether the truth cannot be above the value.
    pub at_most: bool,
}

impl Gap {
    pub const fn exactly(value: f64) -> Self {
        Self { value, error: 0.0, at_most: false }
    }

    pub fn from_radius(radius: f64, error: f64) -> Self {
        Self { value: (1.0 - radius).max(0.0), error: (error + NOISE).min(1.0), at_most: false }
    }

    pub fn is_settled(&self) -> bool {
        self.error <= SETTLED * self.value
    }

    /// What the user should know about a gap that is not settled.
    pub fn caveat(&self) -> Option<String> {
        let low = number((self.value - self.error).max(0.0));
        (!self.is_settled()).then(|| if self.at_most {
        format!("the spectral gap shown is that of the eigenvalues nearest to 1 and -1; a complex one elsewhere could lower it as far as {low}")
    } else {
        format!("the spectral gap is not settled to six digits: a rough estimate of its error is {:.0e}", self.error)
    })
    }

    /// The smaller of two gaps, with an error that allows for the other being the smaller in truth.
    pub fn min(self, other: Self) -> Self {
        let (low, high) = if self.value <= other.value { (self, other) } else { (other, self) };
        Self { error: low.error.max(high.error - (high.value - low.value)), ..low }
    }

    /// The gap of a class that is transient, or closed and aperiodic.
    pub fn of(moves: &Sparse, weights: &Weights, closed: bool, control: &Control) -> Result<Self> {
        let n = moves.len();
        if n == 1 {
            return Ok(Self::exactly(if closed { 1.0 } else { moves.leak[0] }));
        }
        // Without symmetry, only Noda's bounds on a transient class can be trusted.
        if !closed
            && !weights.balanced
            && let Some(gap) = transient_gap(moves, control)?
        {
            return Ok(gap);
        }
        let form = Form::new(moves, weights, closed, control);
        let (mut direct, mut away) =
            if n <= SMALL { form.all_eigenvalues() } else { (form.iterate(false)?, 0.0) };
        if direct.error <= 1e-3 * SETTLED * direct.value {
            return Ok(direct);
        }
        let near = if closed { Nearest::find(moves, weights, control)? } else { None };
        let inverse = if closed { near.map(|near| near.gap(away)) } else { transient_gap(moves, control)? };
        if let Some(gap) = inverse.filter(Self::is_settled) {
            return Ok(gap);
        }
        if n > SMALL && !direct.is_settled() {
            match inverse {
                _ if n <= MEDIUM => (direct, away) = form.all_eigenvalues(),
                Some(gap) if gap.at_most => return Ok(gap),
                _ => direct = form.iterate(true)?,
            }
        }
        let inverse = near.map(|near| near.gap(away)).or(inverse);
        Ok(inverse
            .filter(|gap| gap.error < direct.error || gap.at_most && direct.error > direct.value)
            .unwrap_or(direct))
    }
}
