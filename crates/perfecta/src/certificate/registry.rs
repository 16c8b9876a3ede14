//! The registry of certificates for chains that pick their sites at random.

use std::cell::OnceCell;
use std::sync::Arc;

use super::{Gap, Rarity, Width, coloring, hard_core, random_site, star, triangle_free, uniqueness, width};
use crate::chain::chain_name;
use crate::choice::Answer;
use crate::control::Control;
use crate::error::Result;
use crate::model::System;

/// A theorem that gives one chain a spectral gap.
pub(crate) struct Certificate {
    pub chain: &'static str,
    /// The name in receipts.
    pub name: &'static str,
    pub prove: fn(&CertificateRequest) -> Result<Answer<Gap>>,
    /// Whether no other reaches further on its kind of model, so that its failure is worth telling unasked.
    pub is_widest: bool,
    /// Whether its steps can be fewer than the square of the number of variables.
    pub is_near_linear: bool,
}

const fn entry(
    chain: &'static str,
    name: &'static str,
    prove: fn(&CertificateRequest) -> Result<Answer<Gap>>,
) -> Certificate {
    Certificate { chain, name, prove, is_widest: false, is_near_linear: false }
}

/// Every certificate. An early offer spares the dearer ones, which come last.
pub(crate) const CERTIFICATES: &[Certificate] = &[
    Certificate { is_widest: true, ..entry("flip", "vigoda", coloring::vigoda) },
    entry("metropolis", "jerrum", coloring::metropolis),
    entry("carlson-vigoda", "carlson-vigoda", coloring::carlson_vigoda),
    entry("star", "star", star::star),
    entry("drag", "dyer-greenhill", hard_core::drag),
    Certificate {
        is_widest: true,
        ..entry("jerrum-sinclair", "jerrum-sinclair", hard_core::jerrum_sinclair)
    },
    Certificate { is_near_linear: true, ..entry("glauber", "spectral-width", width::glauber) },
    entry("glauber", "least-eigenvalue", hard_core::least_eigenvalue),
    entry("glauber", "dobrushin", random_site::glauber),
    entry("glauber", "triangle-free", triangle_free::glauber),
    entry("glauber", "uniqueness", uniqueness::glauber),
];

/// A system, put to a certificate.
pub(crate) struct CertificateRequest<'a> {
    pub system: &'a Arc<System>,
    /// The nominal nanoseconds and the bytes that an answer may take.
    pub budget: f64,
    pub memory: u64,
    pub control: &'a Control,
    pub(super) width: OnceCell<Answer<Width>>,
}

impl<'a> CertificateRequest<'a> {
    pub fn new(system: &'a Arc<System>, budget: f64, memory: u64, control: &'a Control) -> Self {
        Self { system, budget, memory, control, width: OnceCell::new() }
    }
}

impl Answer<Gap> {
    /// The gap `rate / n` of a path coupling in the Hamming metric, if the rate is positive.
    pub(super) fn by_coupling(rate: f64, system: &System, otherwise: &str) -> Self {
        let variables = system.len() as f64;
        if rate > 0.0 {
            Self::Yes(Gap::by_coupling(rate / variables, variables))
        } else {
            Self::No(otherwise.into())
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
    let chain = chain_name(chain)?;
    let rarity = Rarity::of(system);
    let request = CertificateRequest::new(system, 1e10, 1 << 30, control);
    let mut counts = Vec::new();
    let mut reasons = Vec::new();
    for certificate in CERTIFICATES.iter().filter(|certificate| certificate.chain == chain) {
        match (certificate.prove)(&request)? {
            Answer::Yes(gap) => counts.push((gap.steps_for_distance(rarity, distance), certificate.name)),
            Answer::No(reason) => reasons.push(reason),
            Answer::Needs { .. } => {
                reasons.push(format!("the {} certificate would take too long", certificate.name))
            }
            Answer::NotApplicable(_) | Answer::Slower(_) => {}
        }
    }
    let reason = || match reasons.is_empty() {
        true => format!("the {chain} chain has no certificate for this kind of model"),
        false => reasons.join("; "),
    };
    Ok(counts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or_else(reason))
}
