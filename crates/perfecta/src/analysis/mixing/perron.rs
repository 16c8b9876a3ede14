//! The gap of a transient class, by Noda's iteration.
//!
//! The gap is the least eigenvalue of `I - Q`, and by Collatz and Wielandt it lies between the least and the greatest
//! chance of leaving. Each round rescales the states by their expected times to leave, which keeps the eigenvalues
//! and draws those chances together. The bounds hold however far the matrix is from normal.

use super::gap::GapEstimate;
use crate::analysis::linalg::{Factorization, Sparse, largest};
use crate::control::Control;
use crate::error::Result;

/// The gap, or `None` if the class cannot be eliminated.
pub(crate) fn transient_gap(moves: &Sparse, control: &Control) -> Result<Option<GapEstimate>> {
    // The chances of leaving are `least` plus those that `scaled` holds.
    let mut scaled = moves.clone();
    let mut least = 0.0;
    let mut gap = None;
    for _ in 0..(20_000_000 / moves.entry_count()).clamp(12, 1000) {
        let Some(factors) = Factorization::attempt(&scaled, None, control)? else { break };
        let times = factors.expected_total(&vec![1.0; moves.len()]);
        if !times.iter().all(|time| time.is_normal()) {
            break;
        }
        let gain = 1.0 / largest(&times);
        scaled = scaled.map(|x, y, rate| rate * (times[y] / times[x]));
        scaled.leak = times.iter().map(|time| 1.0 / time - gain).collect();
        least += gain;
        let width = largest(&scaled.leak);
        // The lower bound is the one that converges first.
        gap = Some(GapEstimate { value: least, error: width + 1e-13 * least, at_most: false });
        if width <= 1e-12 * least {
            break;
        }
    }
    Ok(gap)
}
