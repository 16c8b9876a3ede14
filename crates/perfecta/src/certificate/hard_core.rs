//! Gaps for the hard-core model and for matchings.

use super::spectrum::Symmetric;
use super::{CertificateRequest, Gap};
use crate::choice::Answer;
use crate::error::Result;
use crate::model::{Site, System};
use crate::random::shares;
use crate::real::{Interval, Weight, ln};

/// At least `L / (1 + L)` for the fugacity `L`.
fn occupancy(site: &[Weight; 2]) -> f64 {
    shares::<Interval>(site, 0)[1].high * (1.0 + 1e-15)
}

fn occupancy_of(site: &Site) -> f64 {
    occupancy(&[site.weight(0), site.weight(1)])
}

/// Dyer and Greenhill, "On Markov chains for independent sets". An extra particle goes when its site is picked, and
/// an insertion beside it adds half a disagreement at most.
pub(super) fn drag(&CertificateRequest { system, .. }: &CertificateRequest) -> Result<Answer<Gap>> {
    let Some(site) = system.common_site().filter(|_| system.is_hard_core()) else {
        return Ok(Answer::other_kind());
    };
    let rate = 1.0 - system.graph().max_degree() as f64 * occupancy(&site) / 2.0;
    Ok(Answer::by_coupling(rate, system, "the drag chain needs a fugacity below 2/(D - 2)"))
}

/// Chen, Chen, Chen, Yin and Zhang: Glauber's gap is at least `(1 + least) / n`, where `least` is the least eigenvalue of
/// the adjacency matrix scaled on both sides by the square roots of the occupancies.
pub(super) fn least_eigenvalue(request: &CertificateRequest) -> Result<Answer<Gap>> {
    let system = request.system;
    let graph = request.system.graph();
    if !system.is_hard_core() {
        return Ok(Answer::other_kind());
    }
    let occupancies = system.sites().map(occupancy_of);
    let gap = |depth: f64| Gap::new((1.0 - depth) / system.len() as f64);
    // No eigenvalue of a line graph is below -2.
    let depth = 2.0 * occupancies.items().iter().copied().fold(0.0, f64::max);
    if depth < 1.0 && system.matching_ends().is_some() {
        return Ok(Answer::Yes(gap(depth)));
    } else if request.budget < Symmetric::first_budget(graph) {
        return Ok(Answer::needs(Symmetric::first_budget(graph)));
    }
    let roots = &occupancies.map(|occupancy| occupancy.sqrt());
    let row = |v: usize| graph.neighbors(v).iter().map(move |&u| roots[v] * roots[u as usize]);
    let entries = (0..system.len()).flat_map(row).collect();
    let error = 1e-12 * graph.max_degree() as f64;
    let failure = |depth: f64| {
        format!(
            "the least eigenvalue of the adjacency matrix, scaled by the occupancies, is -{depth:.2} or less, and must be above -1"
        )
    };
    Ok(Symmetric { graph, entries, error }.certify([1.0, 0.0], request, failure)?.map(gap))
}

/// Jerrum and Sinclair, "Approximating the permanent", by canonical paths.
pub(super) fn jerrum_sinclair(
    &CertificateRequest { system, .. }: &CertificateRequest,
) -> Result<Answer<Gap>> {
    let Some(ends) = system.matching_ends() else { return Ok(Answer::other_kind()) };
    let Some([empty, full]) = system.common_site() else {
        return Ok(Answer::No("the jerrum-sinclair chain needs one fugacity on all edges".into()));
    };
    let ln_fugacity = (full.ln() - empty.ln()).max(0.0) + 1e-13 * (full.ln().abs() + empty.ln().abs());
    Ok(Answer::Yes(Gap::from_ln(
        -ln(2.0 * system.len() as f64 * vertex_count(system, ends)) - 2.0 * ln_fugacity,
    )))
}

/// The most vertices in one component of the graph whose matchings these are. No canonical path within a component
/// is longer, and the gap of the whole is the least of theirs.
fn vertex_count(system: &System, ends: &[[u32; 2]]) -> f64 {
    let components = system.components();
    let count = |index| {
        let vertices = components.members(index).flat_map(|edge| ends[edge as usize]);
        vertices.collect::<rustc_hash::FxHashSet<_>>().len()
    };
    (0..components.count()).map(count).max().unwrap_or(1) as f64
}
