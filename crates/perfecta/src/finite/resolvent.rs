//! Small gaps, from the eigenvalues `1 / (1 - λ)` of the inverse of `I - P`.
//!
//! The inverse spreads out the eigenvalues that crowd near 1, and since it is applied without subtraction, a gap of
//! 1e-130 keeps its digits.

use super::elimination::Elimination;
use super::front::Halt;
use super::gap::Gap;
use super::krylov::arnoldi;
use super::sparse::{Sparse, add_multiple, dot, probe};
use super::stationary::Weights;
use crate::control::Control;
use crate::error::Result;

const ACCURACY: f64 = 1e-10;

/// The gap that the eigenvalues nearest to 1 and -1 give. If an eigenvalue elsewhere could have a larger modulus,
/// this is an upper bound, and its error says so. `away` bounds the gaps of those beyond [`wedge`] from 1.
pub(super) fn nearest_one(
    moves: &Sparse,
    weights: &Weights,
    closed: bool,
    away: f64,
    control: &Control,
) -> Result<Option<Gap>> {
    let roots: Vec<f64> = weights.shares.iter().map(|share| share.sqrt().to_f64()).collect();
    if roots.iter().any(|&root| root < 1e-290) {
        return Ok(None);
    }
    let real = weights.balanced || !closed;
    let Some((mut value, reach)) = search(moves, &roots, closed, real, control)? else { return Ok(None) };
    // Every eigenvalue lies in the disc that has this centre and touches the unit circle at 1.
    let holding = (0..moves.len()).map(|x| moves.get(x, x)).fold(1.0, f64::min);
    if closed && 2.0 * holding < value {
        let halves: Vec<f64> = roots.iter().chain(&roots).map(|root| root * 0.5f64.sqrt()).collect();
        let Some((both, _)) = search(&with_parity(moves), &halves, true, real, control)? else {
            return Ok(None);
        };
        value = value.min(both);
    }
    // The largest eigenvalue of a transient class is real, by Perron and Frobenius.
    let (in_disc, in_wedge) = (reach * reach * holding / (1.0 - holding) / 2.0, reach * wedge(moves.len()));
    let elsewhere = if real { 1.0 } else { in_disc.max(holding * in_wedge).max(away.min(in_wedge / 2.0)) };
    Ok(Some(Gap { value, error: (value - elsewhere).max(ACCURACY * value) }))
}

/// The least `Re(1 - λ) / |1 - λ|` of any chain with this many states, by Dmitriev and Dynkin.
pub(super) fn wedge(states: usize) -> f64 {
    (std::f64::consts::PI / states as f64).sin()
}

/// The least `1 - |λ|` among the eigenvalues nearest to 1, and the distance from 1 within which all were found.
fn search(
    moves: &Sparse,
    roots: &[f64],
    closed: bool,
    real: bool,
    control: &Control,
) -> Result<Option<(f64, f64)>> {
    // Stopping at the likeliest state keeps the expected totals, and so their rounding, small.
    let root = (0..moves.len()).max_by(|&x, &y| roots[x].total_cmp(&roots[y])).filter(|_| closed);
    let factors = match Elimination::new(moves, root, control) {
        Ok(Some(factors)) => factors,
        Ok(None) | Err(Halt::Trapped(_)) => return Ok(None),
        Err(Halt::Failed(error)) => return Err(error),
    };
    let center =
        |vector: &mut [f64]| add_multiple(vector, if closed { -dot(roots, vector) } else { 0.0 }, roots);
    let mut inverse = |vector: &[f64], image: &mut [f64]| {
        image.copy_from_slice(vector);
        center(image);
        image.iter_mut().zip(roots).for_each(|(entry, root)| *entry /= root);
        let totals = factors.expected_total(image);
        image.iter_mut().zip(totals).zip(roots).for_each(|((entry, total), root)| *entry = total * root);
        center(image);
        control.check()
    };
    for &steps in if real { &[20, 60][..] } else { &[80] } {
        let found = arnoldi(&mut inverse, &mut probe(moves.len()), steps.min(moves.len()))?;
        let largest = found.first().map_or(0.0, |first| first.0.norm());
        let visible = 1e-6 * largest;
        let is_known =
            |(z, residual): &(faer::c64, f64)| *residual <= ACCURACY * z.norm() && z.norm() > visible;
        let (known, vague) = found.split_at(found.iter().take_while(|estimate| is_known(estimate)).count());
        // With d = 1 - λ, the gap 1 - |λ| is (2 Re d - |d|^2) / (1 + |λ|), which does not cancel for small d.
        let gaps = known.iter().take(if real { 1 } else { steps }).map(|(z, _)| {
            let d = z.conj() / z.norm() / z.norm();
            (2.0 * d.re - d.norm_sqr()) / (1.0 + (1.0 - d).norm())
        });
        if let (Some(least), Some((last, _))) = (gaps.reduce(f64::min), known.last()) {
            let rest = vague.iter().map(|(z, residual)| z.norm() + residual).fold(visible, f64::max);
            return Ok((least > 0.0).then(|| (least, 1.0 / rest.min(last.norm()))));
        }
    }
    Ok(None)
}

/// The chain that also tracks whether the time is even. Its eigenvalues are the chain's and their negatives.
fn with_parity(moves: &Sparse) -> Sparse {
    let mut cover = Sparse::with_capacity(2 * moves.entry_count());
    for shift in [moves.len(), 0] {
        (0..moves.len()).for_each(|x| cover.push_row(moves.row(x).map(|(y, p)| (y + shift, p)), 0.0));
    }
    cover
}
