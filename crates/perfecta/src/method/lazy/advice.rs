//! The nearest models that sweeps, and the other chains, can certify.

use std::sync::Arc;

use super::sweep::{certify, first_budget};
use super::{BruteForce, walk};
use crate::certificate::{Allowance, CERTIFICATES, CertificateRequest, Influences, Rarity};
use crate::choice::Answer;
use crate::limits::MAX_VALUES;
use crate::method::Problem;
use crate::model::{Bond, Interned, Site, System};
use crate::real::Weight;

/// At effort 1, the cost of a row past which a chain is not worth suggesting.
const LONGEST_ADVISED_ROW: f64 = 6e10;
/// The most colours in all lists of a model that is tried.
const MOST_LISTED: usize = 1 << 24;
/// Weights fade in steps of a sixteenth of an octave, down to a thousandth.
const FADES: usize = 160;

pub(super) fn advise(problem: &Problem) -> Option<String> {
    let system = problem.system;
    let with_sites =
        |sites: Interned<Site>| System::pairwise(system.graph().clone(), sites, system.bonds().clone());
    let is_dear = first_budget(system) > 5e7 || !system.factors().is_empty();
    if system.is_coloring() {
        let (q, enough) = (system.max_size(), 2 * system.graph().max_degree() + 1);
        if is_dear || q + enough > MAX_VALUES || system.sites().items().len() * (q + enough) > MOST_LISTED {
            return Some(format!("lists of {enough} colours or more are always certified"));
        }
        // Clamps and lists take colours away, and more colours would leave them taken.
        let grown = |more: usize| {
            let list = |site: &Site| site.support().chain(q as u16..(q + more) as u16).collect();
            with_sites(system.sites().map(|site| Site::list(q + more, list(site))))
        };
        let (more, walk) = nearest(problem, enough, grown)?;
        let walk = walk.map(|(more, chain)| format!(", and the {chain} chain at q = {}", q + more));
        return Some(format!("sweeps are certified from q = {}{}", q + more, walk.unwrap_or_default()));
    } else if is_dear {
        return None;
    }
    let factor = |step: usize| crate::real::exp(-(step as f64) * std::f64::consts::LN_2 / 16.0);
    let is_hard_core = |bond: &Bond| system.is_binary_pairwise() && bond.weight(1, 1).is_zero();
    let (what, found) = if system.bonds().items().iter().all(is_hard_core) {
        let thinned = |step| {
            let share = |value| Weight::plain(if value == 1 { factor(step) } else { 1.0 });
            with_sites(system.sites().map(|site| site.times(share)))
        };
        ("the fugacity", nearest(problem, FADES, thinned))
    } else {
        ("beta, or all couplings and fields,", nearest(problem, FADES, |step| system.tempered(factor(step))))
    };
    let shown = |step: usize| {
        let digits = if factor(step) < 0.1 { 1e4 } else { 1e2 };
        (factor(step) * digits).floor() / digits
    };
    let (step, walk) = found.filter(|found| found.0 < FADES)?;
    let walk = walk.map(|(step, chain)| format!(", and the {chain} chain with {} or less", shown(step)));
    let (factor, walk) = (shown(step), walk.unwrap_or_default());
    Some(format!("sweeps are certified with {what} multiplied by {factor} or less{walk}"))
}

/// The least change, up to `most`, that sweeps need, if they need any; and a smaller one with the chain that it suits.
fn nearest(
    problem: &Problem,
    most: usize,
    changed: impl Fn(usize) -> System,
) -> Option<(usize, Option<(usize, &'static str)>)> {
    let (by_sweeps, _) = least(most, |change| ask(problem, changed(change), has_sweeps));
    if by_sweeps == 0 {
        return None;
    }
    let (by_walk, chain) = least(by_sweeps, |change| ask(problem, changed(change), find_walk));
    Some((by_sweeps, chain.filter(|_| by_walk > 0).map(|chain| (by_walk, chain))))
}

/// Puts a question about a changed system, with a small budget.
fn ask<T>(problem: &Problem, changed: System, question: fn(&Problem) -> Option<T>) -> Option<T> {
    let budget = first_budget(problem.system).max(2e7);
    question(&Problem { system: &Arc::new(changed), budget, best: None, ..*problem })
}

fn has_sweeps(&Problem { system, budget, control, .. }: &Problem) -> Option<()> {
    let mut allowance = Allowance { budget, sweep_cost: 0.0, most_sweeps: f64::INFINITY, control };
    certify(&Influences::new(system).ok()?, system, -45.0, &mut allowance).ok()?.yes().map(drop)
}

/// The first chain that the options allow whose certified steps are few enough.
fn find_walk(problem: &Problem) -> Option<&'static str> {
    let brute_force = BruteForce::new(problem).ok()?;
    let named = problem.options.chain.as_deref();
    let request = CertificateRequest::new(problem.system, problem.budget, problem.memory, problem.control);
    let is_allowed = |chain: &str| named.is_none_or(|named| named.eq_ignore_ascii_case(chain));
    CERTIFICATES.iter().filter(|certificate| is_allowed(certificate.chain)).find_map(|certificate| {
        let Ok(Answer::Yes(gap)) = (certificate.prove)(&request) else { return None };
        let offer = walk::offer(problem, &brute_force, certificate, gap, Rarity::of(problem.system)).ok()?;
        (offer.cost <= problem.options.effort * LONGEST_ADVISED_ROW * problem.rows as f64)
            .then_some(certificate.chain)
    })
}

/// The least number below `most` that passes a monotone test, with what the test found, or else `most`. If the test is
/// not monotone, a number below `most` has still passed it.
fn least<T>(most: usize, test: impl Fn(usize) -> Option<T>) -> (usize, Option<T>) {
    let mut low = 0;
    let mut high = most;
    let mut found = None;
    while low < high {
        let middle = (low + high) / 2;
        match test(middle) {
            None => low = middle + 1,
            passed => (high, found) = (middle, passed),
        }
    }
    (low, found)
}
