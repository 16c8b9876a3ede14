//! Tests of whether two samples have one law, whose levels hold at every sample size.
//!
//! If they have, then given the pooled observations the first sample is a uniformly random subset of them.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::factorial::ln_binomial;

/// How often an event happened in the audited sample and in the exact one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub hits: [u64; 2],
    pub trials: [u64; 2],
}

impl Event {
    pub fn shares(&self) -> [f64; 2] {
        [0, 1].map(|side| self.hits[side] as f64 / self.trials[side] as f64)
    }

    /// The standard error of the difference of the shares.
    pub fn standard_error(&self) -> f64 {
        let [own, exact] = self.trials.map(|trials| trials as f64);
        let share = (self.hits[0] + self.hits[1]) as f64 / (own + exact);
        (share * (1.0 - share) * (1.0 / own + 1.0 / exact)).sqrt()
    }

    /// The logarithm of an upper bound on twice the nearer tail of the hypergeometric law, which is Fisher's test.
    pub fn ln_p(&self) -> f64 {
        let [own, exact] = self.shares();
        if (own - exact).abs() <= 2.0 * self.standard_error() {
            return 0.0;
        }
        let high = usize::from(own < exact);
        let [(a, first), (b, second)] = [high, 1 - high].map(|side| (self.hits[side], self.trials[side]));
        let ln_term = ln_binomial(first, a) + ln_binomial(second, b) - ln_binomial(first + second, a + b);
        // The law is log-concave, so the terms further out fall at least as fast as the next one does.
        let fall = (first - a) as f64 * b as f64 / ((a + 1) as f64 * (second - b + 1) as f64);
        if fall < 1.0 { (ln_term + (2.0 / (1.0 - fall)).ln()).min(0.0) } else { 0.0 }
    }
}

/// The mean of a number in the audited sample and in the exact one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Means {
    pub means: [f64; 2],
    /// The standard error of the difference, as the test sees it.
    pub standard_error: f64,
    /// The logarithm of an upper bound on the two-sided p-value.
    pub ln_p: f64,
}

impl Means {
    /// Uses Chernoff's bound for draws from the pool with replacement. Hoeffding showed that it also holds without.
    pub fn of(samples: [&[f64]; 2]) -> Self {
        let (pool, means) = (samples.concat(), samples.map(mean));
        let (center, smaller) = (mean(&pool), usize::from(samples[1].len() < samples[0].len()));
        let (spread, size) = (deviation(&pool), samples[smaller].len() as f64);
        let standard_error = spread / size.sqrt() * pool.len() as f64 / (pool.len() as f64 - size);
        let gap = (means[smaller] - center) / spread;
        let exponent = |tilt: f64| {
            let tilted: f64 = pool.iter().map(|x| (tilt * ((x - center) / spread - gap)).exp()).sum();
            size * (tilted / pool.len() as f64).ln()
        };
        // Numbers that differ by no more than their rounding tell nothing.
        let telling = spread > 1e-9 * center.abs() && size * gap * gap > 1.0;
        let tilts = [1.0, 0.5, 0.25, 0.1, 0.03, 2.0].into_iter().filter(|_| telling);
        let ln_p = tilts.map(|scale| exponent(scale * gap) + std::f64::consts::LN_2).fold(0.0, f64::min);
        Self { means, standard_error, ln_p }
    }
}

pub(super) fn mean(numbers: &[f64]) -> f64 {
    // A large common offset would round the same way in every addition.
    let origin = numbers.first().copied().unwrap_or(0.0);
    origin + numbers.iter().map(|x| x - origin).sum::<f64>() / numbers.len() as f64
}

pub(super) fn deviation(numbers: &[f64]) -> f64 {
    let center = mean(numbers);
    (numbers.iter().map(|x| (x - center) * (x - center)).sum::<f64>() / numbers.len() as f64).sqrt()
}

/// About the number of standard errors that one of these tests, at this level, detects nine times in ten.
pub(super) fn detectable(level: f64) -> f64 {
    (2.0 * (2.0 / level).ln()).sqrt() + Normal::standard().inverse_cdf(0.9)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Discrete, Hypergeometric};

    use super::*;

    #[test]
    fn a_large_offset_is_no_difference() {
        let sample =
            |size| (0..size).map(|row| 5e8 + if row % 5 == 0 { -0.7 } else { 0.7 }).collect::<Vec<f64>>();
        assert!(Means::of([&sample(1_000_000), &sample(3_000_000)]).ln_p > -1.0);
    }

    #[test]
    fn no_test_rejects_more_often_than_its_level() {
        for (trials, total) in [([5, 1000], 3), ([40, 160], 100), ([300, 100], 37), ([150, 150], 280)] {
            let law = Hypergeometric::new(trials[0] + trials[1], total, trials[0]).unwrap();
            let outcomes = (total.saturating_sub(trials[1])..=total.min(trials[0])).map(|own| {
                let event = Event { hits: [own, total - own], trials };
                let bits =
                    [0, 1].map(|side| (0..trials[side]).map(|i| f64::from(i < event.hits[side])).collect());
                let [first, second]: &[Vec<f64>; 2] = &bits;
                (law.pmf(own), [event.ln_p(), Means::of([first, second]).ln_p])
            });
            let outcomes: Vec<_> = outcomes.collect();
            for (test, level) in
                [0, 1].into_iter().flat_map(|test| [0.05, 1e-2, 1e-3].map(|level| (test, level)))
            {
                let rejected = outcomes.iter().filter(|outcome| outcome.1[test].exp() <= level);
                let rate: f64 = rejected.map(|outcome| outcome.0).sum();
                assert!(rate > 0.0 && rate <= level, "{trials:?} {total} {test} {level}: {rate}");
            }
        }
    }
}
