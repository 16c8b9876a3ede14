//! Choosing the method for one part.

use super::report::{PartReport, duration};
use crate::chain::feasible_state;
use crate::choice::{Answer, Chooser};
use crate::error::{Advice, Assessment, Result, Standing};
use crate::method::{Candidate, Method, Offer, Options, Problem, planning_budget};
use crate::model::System;

/// The cost of a single row, at effort 1, past which an offer is of no use to anybody: an hour.
pub(crate) const LONGEST_ROW: f64 = 3.6e12;
/// Once there is an offer, the share of its cost that one more question may take.
const PLANNING_SHARE: f64 = 0.25;
/// The effort of looking whether another method would serve where the named one does not.
const ADVICE_EFFORT: f64 = 0.05;

/// What one more question may cost, given the cost of the best offer so far.
pub(crate) fn allowed_budget(system: &System, options: &Options, best_cost: Option<f64>) -> f64 {
    let budget = options.effort * planning_budget(system);
    best_cost.map_or(budget, |cost| budget.min(PLANNING_SHARE * cost))
}

/// Some methods after they have been asked about one part.
pub(super) struct Choice {
    methods: Vec<Method>,
    candidates: Vec<Box<dyn Candidate>>,
    pub offer: Option<Offer>,
    pub report: PartReport,
}

/// Finds the cheapest offer, if there is any.
pub(super) fn choose_method(methods: &[Method], problem: &Problem) -> Result<Choice> {
    let mut candidates: Vec<_> = methods.iter().map(|method| method.start(problem.system)).collect();
    let mut chooser = Chooser::new(methods.len());
    let longest_run = problem.options.effort * LONGEST_ROW * problem.rows as f64;
    chooser.run(
        |best: Option<&Offer>| allowed_budget(problem.system, problem.options, best.map(|offer| offer.cost)),
        |turn| {
            problem.control.check()?;
            let problem = Problem { budget: turn.budget, best: turn.best, ..*problem };
            Ok(match candidates[turn.candidate].consider(&problem)? {
                Answer::Yes(Offer { cost, summary, .. }) if cost > longest_run => {
                    Answer::No(format!("{summary}, which is out of reach: {}", duration(cost / 1e9)))
                }
                answer => answer,
            })
        },
    )?;
    let report = PartReport {
        variables: problem.system.len(),
        method: chooser.winner().map(|index| methods[index].name()),
        methods: methods
            .iter()
            .zip(chooser.answers())
            .map(|(&method, answer)| assess(method, answer))
            .collect(),
        advice: Vec::new(),
    };
    Ok(Choice { methods: methods.into(), candidates, offer: chooser.into_best(), report })
}

fn assess(method: Method, answer: &Answer<Offer>) -> Assessment {
    let (standing, note) = match answer {
        Answer::Yes(offer) => (Standing::Offered, offer.summary.as_str()),
        Answer::No(reason) => (Standing::Failed, reason.as_str()),
        Answer::NotApplicable(reason) => (Standing::NotApplicable, reason.as_str()),
        Answer::Slower(reason) => (Standing::Skipped, reason.as_str()),
        Answer::Needs { so_far: Some(so_far), .. } => (Standing::Unfinished, so_far.as_str()),
        Answer::Needs { so_far: None, .. } => {
            (Standing::Skipped, "not tried: finding out would cost too much")
        }
    };
    let seconds = answer.yes().map(|offer| offer.cost / 1e9);
    Assessment { method: method.name(), standing, seconds, note: note.into() }
}

impl Choice {
    /// The report on a part that no method serves, with what would work. `has_parameters` is false for a model that
    /// is given term by term, whose user has no coupling or fugacity to change.
    pub fn into_refusal(mut self, problem: &Problem, has_parameters: bool) -> PartReport {
        let mut advice: Vec<Advice> =
            self.candidates.iter_mut().flat_map(|candidate| candidate.advise(problem)).collect();
        advice.retain(|advice| has_parameters || !matches!(advice, Advice::Parameters(_)));
        match self.other_method(problem) {
            Some(method) => advice.insert(0, Advice::Method(method)),
            None => {
                advice.extend((!has_parameters).then_some(Advice::Given));
                // Among zeros in larger factors, single-site chains seldom find a start or connect the states.
                let has_constraints = problem.system.factors().iter().any(|factor| !factor.is_positive());
                let has_start = || matches!(feasible_state(problem.system, problem.control), Ok(Some(_)));
                advice.extend((!has_constraints && has_start()).then_some(Advice::Mcmc));
            }
        }
        PartReport { advice, ..self.report }
    }

    /// A method that was not asked, and that a quick look shows to serve the part.
    fn other_method(&self, problem: &Problem) -> Option<&'static str> {
        let others: Vec<Method> = Method::automatic().filter(|other| !self.methods.contains(other)).collect();
        let options = Options { effort: ADVICE_EFFORT, memory: problem.options.memory, ..Options::default() };
        choose_method(&others, &Problem { options: &options, ..*problem }).ok()?.report.method
    }
}
