//! Certificates: a system and a chain go in, and out comes a number of steps after which the chain's law is within a
//! factor `1 +- eps` of the target at every state. Everything rounds toward more steps.

#[cfg(test)]
mod carlson_vigoda_tests;
mod coloring;
mod decay;
mod dobrushin;
mod gap;
#[cfg(test)]
mod gap_tests;
mod hard_core;
mod influence;
mod pointwise;
mod random_site;
mod registry;
mod spectrum;
mod star;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod transport;
mod triangle_free;
mod uniqueness;
mod width;

pub(crate) use decay::{Allowance, no_contraction};
pub(crate) use dobrushin::dobrushin;
pub(crate) use gap::{Gap, Rarity};
pub(crate) use influence::Influences;
pub(crate) use pointwise::pointwise;
pub(crate) use registry::{CERTIFICATES, Certificate, CertificateRequest, steps_for_distance};
pub(crate) use uniqueness::Uniqueness;
pub(crate) use width::Width;

use crate::chain::States;
use crate::model::{Bond, Site, System, Table};
use crate::real::{Exact, Weight};

/// A relative error that covers a few dozen roundings.
const SLACK: f64 = 1e-13;

/// A lower bound on `ln ln(1 + eps)`, and so also on `ln eps`.
pub(crate) fn ln_tolerance(epsilon: &Exact) -> f64 {
    let small = epsilon.to_f64();
    // ln(1 + x) >= 2x / (2 + x).
    (epsilon.ln() - crate::real::ln(1.0 + small / 2.0)) * (1.0 + SLACK)
}

/// An upper bound on `-ln` of the least positive probability.
pub(crate) fn ln_rarest(system: &System) -> f64 {
    // No probability is less than one over the number of states, divided by each term's largest ratio.
    fn spread(weights: impl Iterator<Item = Weight>) -> f64 {
        let logs = weights.map(|weight| weight.ln()).filter(|log| log.is_finite());
        let (least, most) =
            logs.fold((f64::MAX, f64::MIN), |(least, most), log| (log.min(least), log.max(most)));
        (most - least).max(0.0) + SLACK * least.abs().min(most.abs()).min(1e15)
    }
    let site =
        |site: &Site| if let Site::Weighted(weights) = site { spread(weights.iter().cloned()) } else { 0.0 };
    let bond = |bond: &Bond| {
        let [rows, columns] = bond.table_shape().map(|size| size.max(2) as u16);
        spread((0..rows).flat_map(|a| (0..columns).map(move |b| bond.weight(a, b))))
    };
    let tables = system.factors().iter().map(|factor| {
        if let Table::Dense(entries) = &factor.table { spread(entries.iter().cloned()) } else { 0.0 }
    });
    let spreads = system.sites().map(site).iter().chain(system.bonds().map(bond).iter()).sum::<f64>()
        + tables.sum::<f64>();
    (States::ln_count(system) + spreads) * (1.0 + 1e-7)
}
