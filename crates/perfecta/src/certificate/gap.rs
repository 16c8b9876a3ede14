//! From the spectral gap of a reversible chain to a number of steps.

use serde_json::{Map, Value};

use crate::model::{Bond, Site, System};
use crate::real::{exp, ln};

/// A relative error that covers the roundings of a sum over all terms of a model.
pub(super) const PADDING: f64 = 1e-7;

/// What a certificate proves of a reversible chain.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    /// Every eigenvalue but the first has modulus at most `1 - e^ln_gap`. Some gaps are too small for an `f64`.
    pub ln_gap: f64,
    /// A log-Sobolev constant, for a chain without negative eigenvalues.
    pub log_sobolev: Option<f64>,
    /// `[a, r]` such that the total variation distance after `t` steps is at most `a e^(-r t)`.
    pub decay: Option<[f64; 2]>,
    /// A bound on `-ln` of the least probability, if the certificate has one of its own.
    pub ln_rarest: Option<f64>,
    /// What the summary adds, and the entries that the receipt does.
    pub remark: String,
    pub details: Map<String, Value>,
}

impl Gap {
    pub(super) fn from_ln(ln_gap: f64) -> Self {
        let (remark, details) = Default::default();
        Self { ln_gap, log_sobolev: None, decay: None, ln_rarest: None, remark, details }
    }

    pub(super) fn new(gap: f64) -> Self {
        Self::from_ln(ln(gap))
    }

    /// The gap that follows when a coupling shrinks a metric by `1 - rate`, and no distance is more than `diameter`
    /// times the least.
    pub(super) fn by_coupling(rate: f64, diameter: f64) -> Self {
        Self { decay: Some([diameter, rate]), ..Self::new(rate) }
    }

    pub(super) fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }

    /// The logarithm of the steps, not yet rounded up, that bring every state within a factor `1 +- eps` of its target.
    pub fn ln_steps(&self, rarity: Rarity, ln_epsilon: f64) -> f64 {
        let [rarest, start] = [rarity.rarest, rarity.start].map(|own| own.min(self.ln_rarest.unwrap_or(own)));
        let by_gap = ln((rarest + start) / 2.0 - ln_epsilon) - self.ln_gap;
        // Below this level, the gap wears the density down faster than the log-Sobolev inequality does.
        let by_entropy = self.log_sobolev.map_or(f64::INFINITY, |constant| {
            let level = (2.0 * exp(self.ln_gap) / constant).min(500.0);
            ln(self.steps_by_entropy(constant, rarest, level, ln_epsilon))
        });
        by_gap.min(by_entropy) + 1e-12
    }

    /// The logarithm of the density's squared norm shrinks by `1 - constant` a step. That is used until it reaches
    /// `level`, from the start and from the end alike, and the gap does the rest.
    pub(super) fn steps_by_entropy(&self, constant: f64, rarest: f64, level: f64, ln_epsilon: f64) -> f64 {
        let burn_in = (ln(rarest / level).max(0.0) / constant * (1.0 + PADDING)).ceil();
        2.0 * burn_in + (ln(exp(level) - 1.0) - ln_epsilon) * exp(-self.ln_gap)
    }

    /// The steps that bring the chain within a total variation distance, from any feasible start.
    pub(super) fn steps_for_distance(&self, rarity: Rarity, distance: f64) -> f64 {
        let rarest = rarity.rarest.min(self.ln_rarest.unwrap_or(f64::INFINITY));
        let by_gap = (rarest / 2.0 - ln(2.0 * distance)) * exp(-self.ln_gap);
        let by_decay = self.decay.map_or(f64::INFINITY, |[first, rate]| (ln(first) - ln(distance)) / rate);
        (by_gap.min(by_decay) * (1.0 + PADDING)).ceil().max(0.0)
    }
}

/// Upper bounds on `-ln` of the least positive probability, and of that of the first feasible state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rarity {
    pub rarest: f64,
    pub start: f64,
}

impl Rarity {
    pub fn of(system: &System) -> Self {
        let alike = |rarest| Self { rarest, start: rarest };
        if !system.factors().is_empty() {
            return alike(super::ln_rarest(system));
        }
        if let (true, [Site::Flat(q @ 2..)]) = (system.is_coloring(), system.sites().items()) {
            // Along a spanning forest, every vertex but a root avoids the colour of its parent.
            let roots = system.components().count() as f64;
            let q = *q as f64;
            return alike((roots * ln(q) + (system.len() as f64 - roots) * ln(q - 1.0)) * (1.0 + 1e-13));
        }
        // The partition function is at most the product of each site's sum and each bond's largest weight.
        let site = |site: &Site| match site {
            Site::Weighted(weights) => {
                let logs = weights.iter().map(|weight| weight.ln());
                let top = logs.clone().fold(f64::MIN, f64::max);
                shortfalls(top + ln(logs.clone().map(|log| exp(log - top)).sum()), logs)
            }
            _ => shortfalls(ln(site.support_size() as f64), [site.ln(0), 0.0].into_iter()),
        };
        let bond = |bond: &Bond| {
            let [rows, columns] = bond.table_shape().map(|size| if size == 0 { 2 } else { size as u16 });
            let logs = (0..rows).flat_map(|a| (0..columns).map(move |b| bond.ln(a, b)));
            shortfalls(logs.clone().fold(f64::MIN, f64::max), logs)
        };
        let sites = system.sites().map(site);
        let bonds = system.bonds().map(bond);
        let sum = |which: usize| sites.iter().chain(bonds.iter()).map(|pair| pair[which]).sum::<f64>();
        // The state of all zeros is the first if it is feasible, and otherwise its sum is infinite.
        let rounding = 1.0 + (sites.len() + bonds.len()) as f64 * f64::EPSILON;
        Self { rarest: sum(0) * rounding, start: sum(1).min(sum(0)) * rounding }
    }
}

/// How far below `top` lie the least finite logarithm and the first.
fn shortfalls(top: f64, mut logs: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    let least = logs.clone().filter(|log| log.is_finite()).fold(top, f64::min);
    [least, logs.next().unwrap_or(top)].map(|log| top - log + 1e-10 + 1e-13 * top.abs())
}
