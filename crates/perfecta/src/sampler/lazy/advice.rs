//! The nearest model that sweeps can certify.

use std::sync::Arc;

use super::sweep::{certify, first_budget};
use crate::bound::{Allowance, Influences};
use crate::model::{Bond, Palette, Site, System};
use crate::real::Weight;
use crate::sampler::Job;

pub(super) fn advise(job: &Job) -> Option<String> {
    let system = job.system;
    let holds = |changed: System| {
        let (changed, budget) = (Arc::new(changed), first_budget(system).max(2e7));
        let mut allowance =
            Allowance { budget, sweep_cost: 0.0, most_sweeps: f64::INFINITY, control: job.control };
        Influences::new(&changed).is_ok_and(|influences| {
            matches!(certify(&influences, &changed, -45.0, &mut allowance), Ok(Ok(_)))
        })
    };
    let with_sites =
        |sites: Palette<Site>| System::pairwise(system.graph().clone(), sites, system.bonds().clone());
    if first_budget(system) > 5e7 || !system.factors().is_empty() {
        return system.is_coloring().then(|| {
            format!("lists of {} colours or more are always certified", 2 * system.graph().max_degree() + 1)
        });
    }
    if system.is_coloring() {
        // Clamps and lists take colours away, and more colours would leave them taken.
        let (q, enough) = (system.max_size(), 2 * system.graph().max_degree() + 1);
        let grown =
            |more: usize| with_sites(system.sites().map(|site| Site::Flat(site.support_size() + more)));
        let more = least(enough, |more| holds(grown(more)));
        return (more > 0).then(|| format!("sweeps are certified from q = {}", q + more));
    }
    // Steps of a sixteenth of an octave, down to a thousandth.
    let factor = |step: usize| crate::real::exp(-(step as f64) * std::f64::consts::LN_2 / 16.0);
    let is_hard_core = |bond: &Bond| system.is_binary_pairwise() && bond.weight(1, 1).is_zero();
    let (what, step) = if system.bonds().shades().iter().all(is_hard_core) {
        let thinned = |step| {
            system
                .sites()
                .map(|site| site.times(|value| Weight::plain(if value == 1 { factor(step) } else { 1.0 })))
        };
        ("the fugacity", least(160, |step| holds(with_sites(thinned(step)))))
    } else {
        ("beta, or all couplings and fields,", least(160, |step| holds(system.tempered(factor(step)))))
    };
    let digits = 10f64.powi(if factor(step) < 0.1 { 4 } else { 2 });
    (1..160).contains(&step).then(|| {
        format!(
            "sweeps are certified with {what} multiplied by {} or less",
            (factor(step) * digits).floor() / digits
        )
    })
}

/// The least number below `most` that passes a monotone test, or else `most`.
fn least(most: usize, passes: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = (low + high) / 2;
        if passes(middle) { high = middle } else { low = middle + 1 }
    }
    low
}
