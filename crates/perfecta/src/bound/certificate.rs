//! The registry of certificates for chains that pick their sites at random.

use std::sync::Arc;

use super::{Gap, Rarity, coloring};
use crate::chain::chain_name;
use crate::control::Control;
use crate::error::Result;
use crate::model::System;

/// A theorem that gives one chain a spectral gap.
pub(crate) struct Certificate {
    pub chain: &'static str,
    /// The name in receipts.
    pub name: &'static str,
    pub prove: fn(&Inquiry) -> Result<Proof>,
}

/// Every certificate, those that are quickest to try first.
pub(crate) const CERTIFICATES: &[Certificate] =
    &[coloring::VIGODA, coloring::METROPOLIS, coloring::CARLSON_VIGODA];

/// A system, put to a certificate.
pub(crate) struct Inquiry<'a> {
    pub system: &'a Arc<System>,
    /// The nominal nanoseconds and the bytes that an answer may take.
    pub budget: f64,
    pub memory: u64,
    pub control: &'a Control,
}

/// A certificate's answer. Reasons are in lower case, without a full stop.
pub(crate) enum Proof<T = Gap> {
    Holds(T),
    /// The certificate is about such systems, but this one is outside its region.
    Fails(String),
    /// The certificate is about another kind of system.
    Foreign,
    /// Telling takes this budget.
    Needs(f64),
}

impl Proof {
    /// The gap `rate / n` of a path coupling in the Hamming metric, if the rate is positive.
    pub(super) fn by_coupling(rate: f64, system: &System, otherwise: &str) -> Self {
        let variables = system.len() as f64;
        if rate > 0.0 {
            Self::Holds(Gap::by_coupling(rate / variables, variables))
        } else {
            Self::Fails(otherwise.into())
        }
    }
}

/// The certified steps that bring a chain within a total variation distance from any feasible start, with the name of
/// the certificate, or else the reason that there is none. The count can be far too large to run, or infinite.
pub(crate) fn steps_for_distance(
    chain: &str,
    system: &Arc<System>,
    distance: f64,
    control: &Control,
) -> Result<Result<(f64, &'static str), String>> {
    let (chain, rarity) = (chain_name(chain)?, Rarity::of(system));
    let inquiry = Inquiry { system, budget: 1e10, memory: 1 << 30, control };
    let (mut counts, mut reasons) = (Vec::new(), Vec::new());
    for certificate in CERTIFICATES.iter().filter(|certificate| certificate.chain == chain) {
        match (certificate.prove)(&inquiry)? {
            Proof::Holds(gap) => counts.push((gap.steps_for_distance(rarity, distance), certificate.name)),
            Proof::Fails(reason) => reasons.push(reason),
            Proof::Needs(_) => {
                reasons.push(format!("the {} certificate would take too long", certificate.name))
            }
            Proof::Foreign => {}
        }
    }
    let reason = || match reasons.is_empty() {
        true => format!("the {chain} chain has no certificate for this kind of model"),
        false => reasons.join("; "),
    };
    Ok(counts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or_else(reason))
}
