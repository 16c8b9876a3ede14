//! Finding the spectral gap of one class, by the cheapest way that settles it.

use super::gap::{GapEstimate, SETTLED};
use super::perron::transient_gap;
use super::resolvent::Nearest;
use super::spectrum::ScaledMatrix;
use super::stationary::Weights;
use crate::analysis::linalg::Sparse;
use crate::control::Control;
use crate::error::Result;

/// Up to this many states, all eigenvalues are computed at once.
const SMALL: usize = 128;
/// Up to this many, all eigenvalues are the last resort.
const MEDIUM: usize = 2500;

impl GapEstimate {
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
        let form = ScaledMatrix::new(moves, weights, closed, control);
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
