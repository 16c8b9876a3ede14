//! Choosing the method for one part without spending much on the choice.
//!
//! Methods say how much planning they need before they can answer. The one that needs least goes next, until the
//! rest need more than a small share of the best offer, or more than the effort allows.

use super::report::{Assessment, PartReport, duration};
use super::{LONGEST_ROW, patience};
use crate::error::Result;
use crate::method::{METHODS, Method, Offer, Problem, Verdict};

/// The share of the best offer that one more try at planning may cost.
const PLANNING_SHARE: f64 = 0.25;

/// Returns the cheapest offer, if any, and what each method said.
pub(super) fn hold(methods: &[&Method], problem: &Problem) -> Result<(Option<Offer>, PartReport)> {
    let patience = problem.options.effort * patience(problem.system);
    let blank = |method: &&Method| Assessment { method: method.name, seconds: None, note: String::new() };
    let mut report = PartReport {
        variables: problem.system.len(),
        method: None,
        methods: methods.iter().map(blank).collect(),
        advice: Vec::new(),
    };
    let mut needs = vec![0f64; methods.len()];
    let mut best: Option<Offer> = None;
    loop {
        let allowed = best.as_ref().map_or(patience, |offer| patience.min(PLANNING_SHARE * offer.cost));
        let next = (0..methods.len())
            .filter(|&index| needs[index].is_finite() && needs[index] <= allowed)
            .min_by(|&a, &b| needs[a].total_cmp(&needs[b]));
        let Some(index) = next else { return Ok((best, report)) };
        problem.control.check()?;
        let (budget, assessment) =
            (std::mem::replace(&mut needs[index], f64::INFINITY), &mut report.methods[index]);
        match (methods[index].consider)(&Problem { budget, best: best.as_ref(), ..*problem })? {
            Verdict::Refusal(reason) => assessment.note = reason,
            Verdict::Undecided { needs: more, so_far } => {
                // The last try gets all that is allowed, rather than being skipped for asking a little too much.
                needs[index] = if budget > 0.0 && 2.0 * budget <= allowed { more.min(allowed) } else { more }
                    .max(1.0 + 1.5 * budget);
                assessment.note = so_far;
            }
            Verdict::Offer(offer)
                if offer.cost > problem.options.effort * LONGEST_ROW * problem.rows as f64 =>
            {
                assessment.note =
                    format!("{}, which is out of reach: {}", offer.summary, duration(offer.cost / 1e9));
            }
            Verdict::Offer(offer) => {
                (assessment.seconds, assessment.note) = (Some(offer.cost / 1e9), offer.summary.clone());
                if best.as_ref().is_none_or(|best| offer.cost < best.cost) {
                    (best, report.method) = (Some(offer), Some(assessment.method));
                }
            }
        }
    }
}

/// Says what would work for a part that the given methods have all refused.
pub(super) fn add_advice(methods: &[&Method], problem: &Problem, report: &mut PartReport) {
    report.advice = methods.iter().filter_map(|method| (method.advise)(problem)).collect();
    let others: Vec<&Method> =
        METHODS.iter().filter(|other| methods.iter().all(|own| own.name != other.name)).collect();
    // The user asked for one method, so the others get a quick look only.
    let options = crate::Options { effort: 0.05, memory: problem.options.memory, ..Default::default() };
    if let Ok((_, PartReport { method: Some(method), .. })) =
        hold(&others, &Problem { options: &options, ..*problem })
    {
        report.advice.push(format!("the method {method} works, and auto would find it"));
    } else {
        report.advice.push("mcmc, if approximate rows will do".into());
    }
}
