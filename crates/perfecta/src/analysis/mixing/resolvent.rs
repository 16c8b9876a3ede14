//! Small gaps of a closed class, from the eigenvalues `1 / (1 - λ)` of the inverse of `I - P`.
//!
//! The inverse spreads out the eigenvalues that crowd near 1, and since it is applied without subtraction, a gap of
//! 1e-130 keeps its digits.

use faer::c64;

use super::gap::GapEstimate;
use super::stationary::Weights;
use crate::analysis::linalg::krylov::{Operator, arnoldi};
use crate::analysis::linalg::{Factorization, Sparse, add_multiple, dot, probe};
use crate::control::Control;
use crate::error::Result;

/// The relative residual of an eigenvalue that counts as found.
const ACCURACY: f64 = 1e-10;

/// What the eigenvalues nearest to 1 and -1 say about the gap.
#[derive(Clone, Copy)]
pub(crate) struct Nearest {
    gap: GapEstimate,
    /// No other eigenvalue is closer to 1 than this. It is infinite if all are real, and so no other matters.
    reach: f64,
    /// The least chance of staying put.
    holding: f64,
    states: usize,
}

impl Nearest {
    /// `None` if the class cannot be eliminated, or no eigenvalue stands out.
    pub fn find(moves: &Sparse, weights: &Weights, control: &Control) -> Result<Option<Self>> {
        let roots: Vec<f64> = weights.shares.iter().map(|share| share.sqrt().to_f64()).collect();
        if roots.iter().any(|&root| root < 1e-290) {
            return Ok(None);
        }
        let holding = (0..moves.len()).map(|x| moves.get(x, x)).fold(1.0, f64::min);
        let mut found = search(moves, &roots, weights.balanced, f64::NEG_INFINITY, control)?;
        // No eigenvalue is within twice the holding chance of -1.
        if found.is_some_and(|(gap, _)| 2.0 * holding < gap.value + gap.error) {
            let halves: Vec<f64> = roots.iter().chain(&roots).map(|root| root * 0.5f64.sqrt()).collect();
            // The left half of this spectrum mirrors the right, and holds the negative of the 1 that is left out.
            found = search(&with_parity(moves), &halves, weights.balanced, -1e-9, control)?;
        }
        Ok(found.map(|(gap, reach)| Self { gap, reach, holding, states: moves.len() }))
    }

    /// The gap, with an error that allows for the other eigenvalues. `away` is a lower bound on the gaps of those
    /// that are further than [`wedge`] from 1.
    pub fn gap(self, away: f64) -> GapEstimate {
        let Self { gap, reach, holding, states } = self;
        if reach.is_infinite() {
            return gap;
        }
        // Every eigenvalue lies in the disc that is centred at the holding chance and touches the unit circle at 1.
        let (in_disc, in_wedge) = (reach * reach * holding / (1.0 - holding) / 2.0, reach * wedge(states));
        let doubt = gap.value - in_disc.max(holding * in_wedge).max(away.min(in_wedge / 2.0));
        if doubt > gap.error { GapEstimate { error: doubt, at_most: gap.is_settled(), ..gap } } else { gap }
    }
}

/// The least `Re(1 - λ) / |1 - λ|` of any chain with this many states, by Dmitriev and Dynkin.
pub(crate) fn wedge(states: usize) -> f64 {
    (std::f64::consts::PI / states as f64).sin()
}

/// The gap of the eigenvalues that are nearest to 1 and to the right of `left`, and their reach.
fn search(
    moves: &Sparse,
    roots: &[f64],
    real: bool,
    left: f64,
    control: &Control,
) -> Result<Option<(GapEstimate, f64)>> {
    // Stopping at the likeliest state keeps the expected totals, and so their rounding, small.
    let root = (0..moves.len()).max_by(|&x, &y| roots[x].total_cmp(&roots[y]));
    let Some(factors) = Factorization::attempt(moves, root, control)? else { return Ok(None) };
    let center = |vector: &mut [f64]| add_multiple(vector, -dot(roots, vector), roots);
    let mut inverse = |vector: &[f64], image: &mut [f64]| {
        image.copy_from_slice(vector);
        center(image);
        image.iter_mut().zip(roots).for_each(|(entry, root)| *entry /= root);
        let totals = factors.expected_total(image);
        image.iter_mut().zip(totals).zip(roots).for_each(|((entry, total), root)| *entry = total * root);
        center(image);
        control.check()
    };
    let mut starts = probe(2 * moves.len());
    let (first, second) = starts.split_at_mut(moves.len());
    if real {
        let found = match outermost(&mut inverse, first, 20, 1, left)? {
            None => outermost(&mut inverse, first, 60, 1, left)?,
            found => found,
        };
        return Ok(found.map(|(gap, _)| (gap, f64::INFINITY)));
    }
    // Far from normal, rounding invents eigenvalues with small residuals, but not the same ones twice.
    let Some((gap, reach)) = outermost(&mut inverse, first, 80, 80, left)? else { return Ok(None) };
    let again = outermost(&mut inverse, second, 40, 40, left)?;
    Ok(again.map(|(other, _)| {
        (GapEstimate { error: gap.error.max((gap.value - other.value).abs()), ..gap }, reach)
    }))
}

/// The gap of up to `most` eigenvalues that Arnoldi's process finds in `steps` steps, and their reach.
fn outermost(
    inverse: Operator<'_>,
    start: &mut [f64],
    steps: usize,
    most: usize,
    left: f64,
) -> Result<Option<(GapEstimate, f64)>> {
    let found = arnoldi(inverse, start, steps.min(start.len()))?;
    let visible = 1e-6 * found.first().map_or(0.0, |first| first.0.norm());
    let is_known = |(z, residual): &&(c64, f64)| *residual <= ACCURACY * z.norm() && z.norm() > visible;
    let (known, vague) = found.split_at(found.iter().take_while(is_known).count());
    let gaps = known.iter().take(most).filter_map(|&(z, residual)| {
        // With d = 1 - λ, the gap 1 - |λ| is (2 Re d - |d|^2) / (1 + |λ|), which does not cancel for small d.
        let d = z.conj() / z.norm() / z.norm();
        let value = ((2.0 * d.re - d.norm_sqr()) / (1.0 + (1.0 - d).norm())).max(0.0);
        let error = d.norm() * ((residual + 1e-8 * visible) / z.norm());
        (1.0 - d.re > left).then_some(GapEstimate { value, error, at_most: false })
    });
    let rest = vague.iter().map(|(z, residual)| z.norm() + residual).fold(visible, f64::max);
    Ok(gaps.reduce(GapEstimate::min).zip(known.last().map(|last| 1.0 / rest.min(last.0.norm()))))
}

/// The chain that also tracks whether the time is even. Its eigenvalues are the chain's and their negatives.
fn with_parity(moves: &Sparse) -> Sparse {
    let mut cover = Sparse::with_capacity(2 * moves.entry_count());
    for shift in [moves.len(), 0] {
        (0..moves.len()).for_each(|x| cover.push_row(moves.row(x).map(|(y, p)| (y + shift, p)), 0.0));
    }
    cover
}
