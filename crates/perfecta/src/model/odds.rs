//! Binary pairwise systems as sums of log-odds.

use super::{Bond, Link, Site, System};

/// What one term adds to the log-odds of a 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LogOdds {
    /// The addition when the neighbour holds 0 and when it holds 1. For a site, the two are the same.
    pub given: [f64; 2],
    /// The rounding error of either is about `2^-44` at most, times this.
    pub scale: f64,
}

impl LogOdds {
    fn new(ln: impl Fn(u16, u16) -> f64) -> Self {
        let logs = [ln(0, 0), ln(1, 0), ln(0, 1), ln(1, 1)];
        let scale = logs.iter().filter(|log| log.is_finite()).map(|log| 1.0 + log.abs()).sum();
        Self { given: [logs[1] - logs[0], logs[3] - logs[2]], scale }
    }

    pub fn of_site(site: &Site) -> Self {
        let logs = [site.ln(0), site.ln(1)];
        Self::new(|own, _| logs[own as usize])
    }

    pub fn of_link(link: Link) -> Self {
        let Bond::Product { coupling, spins } = link.bond else {
            return Self::new(|own, other| link.ln(own, other));
        };
        let coupling = coupling.to_f64();
        let spin = |value: u16| f64::from(spins[value as usize]);
        Self::new(|own, other| coupling * (spin(own) * spin(other)))
    }

    /// The largest magnitude that is finite.
    pub fn magnitude(&self) -> f64 {
        self.given.iter().filter(|log| log.is_finite()).fold(0.0, |most, log| log.abs().max(most))
    }
}

impl System {
    /// The log-odds of each [`Link::view`], if the system is binary and pairwise and its constraints all forbid the
    /// same value. The other value is then always possible, and no sum meets both infinities.
    pub(crate) fn log_odds(&self) -> Option<Vec<LogOdds>> {
        if !self.is_binary_pairwise() {
            return None;
        }
        let views: Vec<LogOdds> = self.views().map(LogOdds::of_link).collect();
        let infinities = views.iter().flat_map(|view| view.given).filter(|log| !log.is_finite());
        (!infinities.sum::<f64>().is_nan()).then_some(views)
    }
}
