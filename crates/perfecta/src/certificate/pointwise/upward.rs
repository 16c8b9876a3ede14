//! The arithmetic of the recursion, all of which errs upward.

use crate::graph::Graph;
use crate::real::{exp, ln};

/// A factor that covers the rounding of a sum over two sweeps' worth of neighbours, and of the formulas.
pub(super) fn rounding(graph: &Graph) -> f64 {
    1.0 + (2 * graph.max_degree() + 256) as f64 * f64::EPSILON
}

/// Where the rational bounds below stop being close.
pub(super) const ROUGH_EXP: f64 = 2.0;
pub(super) const ROUGH_LN: f64 = 1.0;

/// At least `e^x - 1` for `x` below [`ROUGH_EXP`], up to rounding: the Padé approximant of order (3, 3) errs upward.
#[inline(always)]
pub(super) fn rough_exp_m1(x: f64) -> f64 {
    x * (120.0 + 2.0 * x * x) / (120.0 - x * (60.0 - x * (12.0 - x)))
}

/// At least `ln(1 + x)`, up to rounding: the Padé approximant of order (3, 2) errs upward.
#[inline(always)]
pub(super) fn rough_ln_1p(x: f64) -> f64 {
    x * (30.0 + x * (21.0 + x)) / (30.0 + x * (36.0 + 9.0 * x))
}

#[inline]
pub(super) fn exp_m1(x: f64) -> f64 {
    if x < ROUGH_EXP { rough_exp_m1(x) } else { exp(x) - 1.0 }
}

#[inline]
pub(super) fn ln_1p(x: f64) -> f64 {
    if x < ROUGH_LN { rough_ln_1p(x) } else { ln(1.0 + x) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rational_bounds_err_upward() {
        for x in (1..4000).map(|step| f64::from(step) / 1000.0).chain([1e-9, 1e-200]) {
            assert!((1.0 - 1e-14..1.02).contains(&(exp_m1(x) / x.exp_m1())), "{x}");
            assert!((1.0 - 1e-14..1.001).contains(&(ln_1p(x) / x.ln_1p())), "{x}");
        }
    }
}
