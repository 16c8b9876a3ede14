//! The distance from the limiting law over time, from the worst of some starts.

/// The most states for which all starts are followed, and for which the matrix is squared.
pub const MAX_WORST_START_STATES: usize = 5000;
/// The last time at which a curve has every step.
pub const MAX_CURVE_STEPS: u64 = 100_000;
/// Steps are taken one by one for this many floating-point operations of a dense product: a few seconds.
pub(crate) const STEP_BUDGET: f64 = 2e11;

/// How far a curve is wanted.
#[derive(Clone, Copy)]
pub(crate) struct CurveLength {
    /// The distance whose first time is wanted, unless the chain does not converge.
    pub tolerance: Option<f64>,
    /// The curve goes on until it is at most this.
    pub floor: f64,
    /// The curve goes on until this time.
    pub steps: u64,
}

impl CurveLength {
    /// Whether a distance is within the tolerance. A tie that rounding has broken still counts.
    pub fn is_mixed(&self, distance: f64) -> bool {
        self.tolerance.is_some_and(|tolerance| distance <= tolerance * (1.0 + 1e-13))
    }

    pub fn is_done(&self, time: u64, distance: f64) -> bool {
        time >= self.steps && (self.tolerance.is_none() || self.is_mixed(distance) && distance <= self.floor)
    }
}

#[derive(Default)]
pub(crate) struct Curve {
    /// The distance at times 0, 1, and so on.
    pub distance: Vec<f64>,
    /// The distance at some later times, ascending.
    pub later: Vec<(u64, f64)>,
    pub mixing_time: Option<u64>,
}
