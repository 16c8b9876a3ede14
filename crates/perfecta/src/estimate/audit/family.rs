//! Tests that share one check's part of the false-alarm rate.

use super::Check;
use super::two_sample::{Event, Means, detectable};

/// The number of checks that can raise a false alarm. The check of feasibility cannot.
const FAMILIES: f64 = 6.0;

/// The fewest rows in which a check can find the grossest bias: a fair coin that always falls the same way.
pub(super) fn least_rows(false_alarm: f64) -> u64 {
    (2.0 * FAMILIES / false_alarm).log2().ceil() as u64
}

/// The tests of one check so far, with the most surprising of them.
pub(super) struct Family {
    name: &'static str,
    false_alarm: f64,
    /// The number of tests, each counted by its weight.
    tests: usize,
    ln_p: f64,
    finding: String,
}

impl Family {
    pub fn new(name: &'static str, false_alarm: f64) -> Self {
        Self { name, false_alarm, tests: 0, ln_p: f64::INFINITY, finding: "there is nothing to test".into() }
    }

    /// Adds a test. `describe` says what it compared, and is called only if it is the most surprising so far.
    pub fn add(&mut self, ln_p: f64, describe: impl FnOnce() -> String) {
        self.add_weighted(1, ln_p, describe);
    }

    /// Adds a test that gets as much of the rate as `weight` others do.
    pub fn add_weighted(&mut self, weight: usize, ln_p: f64, describe: impl FnOnce() -> String) {
        self.tests += weight;
        let ln_p = ln_p - (weight as f64).ln();
        if ln_p < self.ln_p {
            (self.ln_p, self.finding) = (ln_p, describe());
        }
    }

    /// Adds the test of an event, which `name` words so that "in 5% of the rows" can follow.
    pub fn add_event(&mut self, event: Event, name: impl FnOnce() -> String) {
        self.add(event.ln_p(), || {
            let [own, exact] = event.shares().map(|share| 100.0 * share);
            format!("{} in {own:.2}% of the rows, against {exact:.2}% of exact rows", name())
        });
    }

    /// Adds the test of the mean of a number, which `name` words as a noun.
    pub fn add_means(&mut self, means: &Means, name: impl FnOnce() -> String) {
        self.add(means.ln_p, || {
            let [own, exact] = means.means;
            let digits = (1.5 - means.standard_error.log10()).clamp(0.0, 9.0) as usize;
            format!("{} is {own:.digits$}, against {exact:.digits$} for exact rows", name())
        });
    }

    /// Bonferroni's bound, over the tests and over the checks.
    fn p_value(&self) -> f64 {
        (self.ln_p.min(0.0).exp() * self.tests.max(1) as f64 * FAMILIES).min(1.0)
    }

    /// About the number of standard errors by which a bias must show for the check to fail nine times in ten.
    pub fn detectable(&self) -> f64 {
        self.detectable_at_weight(1)
    }

    /// The same for a test of this weight.
    pub fn detectable_at_weight(&self, weight: usize) -> f64 {
        detectable(self.false_alarm / FAMILIES * weight as f64 / self.tests.max(weight) as f64)
    }

    /// The check, given the size of bias that it could miss and the words for what that measures.
    pub fn finish(self, unseen: f64, unit: &'static str) -> Check {
        let unseen = Some(unseen).filter(|size| size.is_finite() && *size > 0.0 && self.tests > 0);
        let Self { name, false_alarm, .. } = self;
        let p_value = self.p_value();
        Check { name, passed: p_value > false_alarm, p_value, finding: self.finding, unseen, unit }
    }
}
