//! Path couplings for colourings.

use super::{CertificateRequest, Gap};
use crate::choice::Answer;
use crate::error::Result;
use crate::model::{Site, System};

/// A step of Carlson and Vigoda's coupling shrinks their metric by this times `D / (n q)`.
pub(super) const CARLSON_VIGODA_RATE: f64 = 59.0 / 226_125.0;

/// The least, over the vertices, of the number of colours less `sixths / 6` times the degree.
pub(super) fn spare_colors(system: &System, sixths: i64) -> f64 {
    let spare =
        |v: usize| 6 * system.sites()[v].support_size() as i64 - sixths * system.graph().degree(v) as i64;
    (0..system.len()).map(spare).min().unwrap_or(6) as f64 / 6.0
}

/// A disagreement dies when a colour that is free in both states is proposed there, and spreads to a neighbour only
/// when one of its two colours is.
pub(super) fn metropolis(&CertificateRequest { system, .. }: &CertificateRequest) -> Result<Answer<Gap>> {
    let q = system.max_size();
    if !system.is_coloring() || system.sites().items().iter().any(|site| site.size() != q) {
        return Ok(Answer::other_kind());
    }
    let reason = "the metropolis chain needs more colours than twice the degree";
    Ok(Answer::by_coupling(spare_colors(system, 12) / q as f64, system, reason))
}

/// The argument is in `docs/methods/chains.md`.
pub(super) fn vigoda(&CertificateRequest { system, .. }: &CertificateRequest) -> Result<Answer<Gap>> {
    if !system.is_coloring() {
        return Ok(Answer::other_kind());
    }
    let longest = system.sites().items().iter().map(Site::support_size).max().unwrap_or(1);
    let reason = "the flip chain needs more colours than 11/6 of the degree";
    Ok(Answer::by_coupling(spare_colors(system, 11) / longest as f64, system, reason))
}

pub(super) fn carlson_vigoda(&CertificateRequest { system, .. }: &CertificateRequest) -> Result<Answer<Gap>> {
    let (true, &[Site::Flat(q)]) = (system.is_coloring(), system.sites().items()) else {
        return Ok(Answer::other_kind());
    };
    let degree = system.graph().max_degree();
    if !(degree >= 6 && 6 * q >= 11 * degree || degree >= 125 && 1000 * q >= 1809 * degree) {
        let reason = "the carlson-vigoda chain needs q >= 11D/6 with D >= 6, or q >= 1.809 D with D >= 125";
        return Ok(Answer::No(reason.into()));
    }
    // An edge of the metric has length between 1 - 0.085 and 1.
    let variables = system.len() as f64;
    let gap =
        Gap::by_coupling(CARLSON_VIGODA_RATE * degree as f64 / (variables * q as f64), variables / 0.915);
    let source = "the constant 59/226125 is from the Lean formalisation that accompanies Shao and Shi, \"Coupling \
                  independence implies zero-freeness\", of Carlson and Vigoda's coupling; it is tested on worst-case \
                  neighbourhoods here, and not proved again";
    Ok(Answer::Yes(gap.detail("source", source)))
}
