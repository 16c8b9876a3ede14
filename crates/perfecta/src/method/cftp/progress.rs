//! When a pilot that has not coalesced should stop. These rules decide a plan's cost, and never a row.

/// A forecast is offered when this many cells are undecided at least, which is enough to measure a rate, when they are
/// at most this share of all, and when it is for less than so many times the sweeps so far.
const FORECAST_CELLS: f64 = 500.0;
const FORECAST_SHARE: f64 = 0.01;
const FORECAST_REACH: f64 = 4.0;

/// A forecast rules a kernel out after this many sweeps, with this many cells undecided, and by this margin.
const VERDICT_SWEEPS: f64 = 24.0;
const VERDICT_CELLS: f64 = 100.0;
const VERDICT_MARGIN: f64 = 2.5;

/// A bound has stalled if, after these sweeps, this share and this number of cells are undecided and die out more
/// slowly than this.
const STALL_SWEEPS: f64 = 6.0;
const STALL_SHARE: f64 = 0.7;
const STALL_CELLS: f64 = 1000.0;
const STALL_RATE: f64 = 0.01;
/// The sweeps that a stalled bound asks for. They are many, so that the other methods are asked first.
const SWEEPS_AFTER_STALL: f64 = 1000.0;

/// A run may take this many budgets if it is about to end, since the others would be asked in vain meanwhile.
const OVERRUN: f64 = 12.0;
/// It is about to end if fewer than this share of the cells are undecided, or if its forecast is this short.
const ENDING_SHARE: f64 = 0.001;
const SHORT_FORECAST: f64 = 200.0;

/// The next run asks for this many times the forecast, within these multiples of the sweeps so far.
const FORECAST_MARGIN: f64 = 1.5;
const LEAST_GROWTH: f64 = 3.0;
const MOST_GROWTH: f64 = 8.0;

/// A pilot after some sweeps.
pub(super) struct Progress {
    pub sweeps: f64,
    pub undecided: f64,
    pub cells: f64,
    /// How fast the undecided cells die out, in e-folds a sweep.
    pub rate: f64,
    /// The sweeps that it is expected to take in all.
    pub forecast: f64,
}

impl Progress {
    pub fn has_reliable_forecast(&self) -> bool {
        self.rate > 0.0
            && (FORECAST_CELLS..FORECAST_SHARE * self.cells).contains(&self.undecided)
            && self.forecast < FORECAST_REACH * self.sweeps
    }

    /// Whether it has taken more than these sweeps, or clearly will.
    pub fn will_outlast(&self, sweeps: f64) -> bool {
        let can_tell = self.sweeps >= VERDICT_SWEEPS && self.undecided > VERDICT_CELLS;
        self.sweeps > sweeps || can_tell && self.forecast > VERDICT_MARGIN * sweeps
    }

    /// Given a budget in sweeps, the budget to ask for, or `None` if the run should go on.
    pub fn sweeps_to_ask_for(&self, budget: f64) -> Option<f64> {
        if self.has_stalled() && budget < SWEEPS_AFTER_STALL * (1.0 - f64::EPSILON) {
            return Some(SWEEPS_AFTER_STALL);
        }
        let is_over = self.sweeps > budget && !self.ends_within(OVERRUN * budget);
        is_over.then(|| {
            (FORECAST_MARGIN * self.forecast).clamp(LEAST_GROWTH * self.sweeps, MOST_GROWTH * self.sweeps)
        })
    }

    fn has_stalled(&self) -> bool {
        self.sweeps >= STALL_SWEEPS
            && self.undecided > STALL_CELLS.max(STALL_SHARE * self.cells)
            && self.rate < STALL_RATE
    }

    fn ends_within(&self, sweeps: f64) -> bool {
        if self.undecided < ENDING_SHARE * self.cells {
            return self.sweeps < sweeps;
        }
        self.forecast < sweeps && self.forecast < SHORT_FORECAST.max(LEAST_GROWTH * self.sweeps)
    }
}
