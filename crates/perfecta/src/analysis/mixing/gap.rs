//! The spectral gap of one class: one minus the largest modulus of an eigenvalue, leaving out a closed class's 1.

use crate::analysis::format::number;

/// The relative error at which a gap counts as settled.
pub(crate) const SETTLED: f64 = 1e-6;
/// What rounding does to an eigenvalue of size 1.
pub(crate) const NOISE: f64 = 1e-14;

/// A gap with an estimate of its absolute error.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GapEstimate {
    pub value: f64,
    pub error: f64,
    /// Whether the truth cannot be above the value.
    pub at_most: bool,
}

impl GapEstimate {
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
}
