//! Guessing how far back a bound must start. A guess changes the time that a row takes, never the row.

use crate::real::ln;

/// The number of undecided cells after each sweep of one run.
#[derive(Default)]
pub(super) struct Countdown(Vec<f64>);

impl Countdown {
    pub fn push(&mut self, undecided: u64) {
        self.0.push(undecided as f64);
    }

    pub fn sweeps(&self) -> f64 {
        self.0.len() as f64
    }

    /// The sweeps after which no cell was undecided again.
    pub fn coalesced(&self) -> Option<f64> {
        let open = self.0.iter().rposition(|&undecided| undecided > 0.0).map_or(0, |last| last + 1);
        (open < self.0.len()).then_some(open as f64 + 1.0)
    }

    /// Undecided cells die out geometrically, and the last third of the run gives the rate.
    pub fn rate(&self) -> f64 {
        let last = self.0.len() - 1;
        let earlier = (self.0.len() - 1) * 2 / 3;
        ln(self.0[earlier] / self.0[last]) / (last - earlier).max(1) as f64
    }

    /// Whether the last eighth of the run has about as many undecided cells as the second. It is tested now and then.
    pub fn is_level(&self) -> bool {
        const LEAST_DECLINE: f64 = 0.02;
        const PERIOD: usize = 64;
        if !self.0.len().is_multiple_of(PERIOD) {
            return false;
        }
        let length = self.0.len() / 8;
        let eighth = |index: usize| self.0[index * length..][..length].iter().sum::<f64>();
        eighth(7) > (1.0 - LEAST_DECLINE) * eighth(1)
    }

    /// The sweeps that a run which has not coalesced will take in all. The slower the cells die, the larger the
    /// clusters that they come in, and the sooner the last cluster is gone.
    pub fn forecast(&self) -> f64 {
        let clusters = self.0[self.0.len() - 1] * self.rate().clamp(0.1, 2.0);
        self.sweeps() + ln(clusters.max(2.0)) / self.rate().max(1e-9)
    }
}

/// The moments of the sweeps that blocks have taken to coalesce.
#[derive(Clone, Copy)]
pub(in crate::method) struct Times {
    count: f64,
    sum: f64,
    squares: f64,
    /// A guess at the standard deviation over the mean, which counts as one more observation.
    spread: f64,
}

impl Times {
    /// One observation. The last of many cells to be decided has a Gumbel law, whose spread follows from its mean.
    pub fn new(sweeps: f64, cells: usize) -> Self {
        Self { count: 1.0, sum: sweeps, squares: sweeps * sweeps, spread: 1.3 / ln(cells as f64 + 8.0) }
    }

    /// A horizon that about one block in fifteen outlasts, which balances wasted sweeps against restarts.
    pub fn horizon(&self) -> u32 {
        self.deviations_past_mean(1.6)
    }

    /// A horizon that about one block in four outlasts, for a kernel whose restarts are cheap.
    pub fn near_horizon(&self) -> u32 {
        self.deviations_past_mean(0.5)
    }

    fn deviations_past_mean(&self, deviations: f64) -> u32 {
        let mean = self.sum / self.count;
        let guessed = self.spread * self.sum / self.count;
        let variance = ((self.squares - self.sum * mean).max(0.0) + guessed * guessed) / self.count;
        // The mean is uncertain too.
        (mean + deviations * (variance * (1.0 + 1.0 / self.count)).sqrt()).round().max(1.0) as u32
    }

    pub(super) fn record(&mut self, sweeps: f64) {
        // A first guess that was far off would otherwise inflate the variance for a long time.
        if self.count == 1.0 && (sweeps - self.sum).abs() > 3.0 * self.spread * self.sum {
            self.sum = sweeps;
            self.squares = sweeps * sweeps;
        }
        self.count += 1.0;
        self.sum += sweeps;
        self.squares += sweeps * sweeps;
    }

    /// Records a run that has not coalesced, and returns the next horizon. It grows by a quarter at least, so that
    /// all failures together cost a bounded multiple of the last run.
    pub(super) fn record_failure(&mut self, run: &Countdown) -> u32 {
        let forecast = run.forecast().min(2.0 * run.sweeps());
        self.record(forecast.min(run.sweeps() * (1.0 + 3.0 * self.spread)));
        (forecast * (1.0 + self.spread)).clamp(1.25 * run.sweeps(), 2.0 * run.sweeps()).ceil() as u32
    }
}
