//! Ground truth for other samplers: partition functions, marginals and audits.
//!
//! ```
//! use perfecta::estimate::{Accuracy, Estimator};
//! use perfecta::{LabelledGraph, Model};
//!
//! let model = Model::coloring(&LabelledGraph::generate("petersen")?, 3)?;
//! let count = Estimator::new(1).count(&model, Accuracy::COUNT, |_| {})?;
//! assert_eq!(count.count.as_deref(), Some("120"));
//! # Ok::<(), perfecta::Error>(())
//! ```

mod audit;
mod count;
mod marginals;
mod normalized;
mod tally;

use std::sync::Arc;

pub use audit::{Annotations, Audit, AuditSettings, Check, Divergence, Figure, Histogram, Plot, Take};
pub use count::Count;
pub use marginals::{Marginals, Pair};

use crate::choice::{Answer, Chooser};
use crate::control::Control;
use crate::error::{Advice, Error, Refusal, Result, check_fraction, require};
use crate::inference::Sums;
use crate::job::{Plan, Run};
use crate::method::{Options, SumOffer, SumProblem};
use crate::model::{Model, System};
use crate::plan::allowed_budget;

/// The seed and the means with which answers are found.
///
/// Each method takes a `progress` function. It is told the share of the current phase that is done, from 0 to 1.
#[derive(Clone, Debug)]
pub struct Estimator {
    /// The seed of all rows. An exact answer does not depend on it.
    pub seed: u64,
    /// How rows are planned. Naming a method that can count rules out an estimate, and naming another method asks for one.
    pub options: Options,
    /// Threads and cancellation.
    pub control: Control,
}

/// What is asked of an answer that has to be estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// How far the truth may be from the estimate, on either side.
    pub error: f64,
    /// The least chance that it is no further than reported.
    pub confidence: f64,
}

impl Accuracy {
    /// The default for ln Z.
    pub const COUNT: Self = Self { error: 0.1, confidence: 0.99 };
    /// The default for probabilities.
    pub const MARGINALS: Self = Self { error: 0.01, confidence: 0.99 };

    fn check(self) -> Result<()> {
        let Self { error, confidence } = self;
        require!(
            (1e-5..f64::INFINITY).contains(&error),
            "the error must be a number from 1e-5 up, not {error}"
        );
        check_fraction("the confidence", confidence)
    }
}

/// The seconds on one core that the rows of one answer may take at effort 1.
const LONGEST_ESTIMATE: f64 = 4.0 * 3600.0;

impl Estimator {
    /// The default options on all cores.
    pub fn new(seed: u64) -> Self {
        Self { seed, options: Options::default(), control: Control::default() }
    }

    /// The sums of the cheapest method that can give them exactly, with its name. `Ok(Err(_))` says why there is none.
    fn exactly(
        &self,
        system: &Arc<System>,
        marginals: Option<&[[usize; 2]]>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Result<(&'static str, Sums), String>> {
        let Self { options, control, .. } = self;
        let methods = options.methods()?;
        let mut candidates: Vec<_> = methods.iter().map(|method| method.start(system)).collect();
        let mut chooser = Chooser::new(methods.len());
        let allowed = |best: Option<&SumOffer>| allowed_budget(system, options, best.map(|offer| offer.cost));
        chooser.run(allowed, |turn| {
            control.check()?;
            let ceiling = turn.best.map_or(f64::INFINITY, |offer| offer.cost);
            let problem = SumProblem { system, marginals, options, budget: turn.budget, ceiling, control };
            candidates[turn.candidate].consider_sums(&problem)
        })?;
        let reason = chooser.answers().iter().filter_map(Answer::failure).collect::<Vec<_>>().join("; ");
        if let (Some(winner), Some(offer)) = (chooser.winner(), chooser.into_best()) {
            return Ok(Ok((methods[winner].name(), (offer.compute)(control, progress)?)));
        }
        match options.forced_method()? {
            Some(_) if reason.is_empty() => Ok(Err("another method was asked for".into())),
            Some(method) => Err(Error::out_of_reach(format!("{} is out of reach: {reason}", method.name()))),
            None => Ok(Err(reason)),
        }
    }

    /// A run whose rows are independent of those of any other `purpose`, and of those that the bare seed gives.
    fn run(&self, plan: Plan, purpose: [u64; 2]) -> Result<Run> {
        Run::new(plan, self.seed_for(purpose), &self.control)
    }

    fn seed_for(&self, purpose: [u64; 2]) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(purpose.map(u64::to_le_bytes).as_flattened(), self.seed)
    }

    fn plan(&self, model: &Model, rows: u64) -> Result<Plan> {
        Plan::new(model, rows, &self.options, &self.control)
    }

    /// The seconds on one core that the effort allows an estimate.
    fn longest_seconds(&self) -> f64 {
        self.options.effort * LONGEST_ESTIMATE
    }

    /// Refuses work that would take longer than the effort allows. `option` is the one to raise to make it less.
    fn afford(&self, rows: f64, seconds: f64, option: Option<&'static str>) -> Result<()> {
        if seconds <= self.longest_seconds() {
            return Ok(());
        }
        let hours = (seconds / 3600.0).ceil();
        let summary =
            format!("this needs {rows:.0e} exact rows or more, which take {hours:.0} hours on one core");
        let less = option.map(|option| Advice::raise(option, "which takes fewer rows"));
        let advice = less.into_iter().chain([Advice::raise("effort", "to wait for them")]).collect();
        Err(Error::OutOfReach(Refusal::with_advice(summary, advice, self.control.spelling())))
    }
}

/// Adds to a refusal of rows the reason that they were needed.
fn after_exact_methods(error: Error, reason: &str) -> Error {
    match error {
        Error::OutOfReach(refusal) => {
            let summary =
                format!("there is no exact answer, since {reason}; nor an estimate: {}", refusal.summary);
            Error::OutOfReach(Refusal { summary, ..refusal })
        }
        other => other,
    }
}

/// A chance as a percentage, without the noise of rounding.
fn percent(chance: f64) -> String {
    format!("{}%", (chance * 1e12).round() / 1e10)
}

#[cfg(test)]
mod tests;
