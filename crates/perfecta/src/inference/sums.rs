//! What summing over all states gives.

use dashu_int::UBig;

use crate::real::Exact;

/// The partition function of a system, its constants included, and perhaps its marginals.
pub(crate) struct Sums {
    /// Bounds on ln Z. Both are minus infinity if no state is feasible.
    pub ln_z: [f64; 2],
    /// Z, if it is a whole number whose digits are within reach.
    pub count: Option<UBig>,
    /// The width of the order of elimination, if there was one.
    pub width: Option<usize>,
    /// The marginals, if they were wanted.
    pub beliefs: Option<Beliefs>,
}

impl Sums {
    /// Bounds on ln Z from bounds on Z.
    pub fn ln_between(bounds: &[Exact; 2]) -> [f64; 2] {
        let [low, high] = bounds.each_ref().map(Exact::ln);
        let slack = |ln: f64| if ln.is_finite() { 80.0 * f64::EPSILON * (1.0 + ln.abs()) } else { 0.0 };
        [low - slack(low), high + slack(high)]
    }
}

/// Laws over all values, forbidden ones included.
pub(crate) struct Beliefs {
    /// The law of each variable.
    pub singles: Vec<Vec<f64>>,
    /// The joint law of each pair that was asked for, a row for each value of its first variable.
    pub pairs: Vec<Vec<f64>>,
}
