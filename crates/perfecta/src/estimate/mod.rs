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
mod listing;
mod marginals;
mod tally;

pub use audit::{Audit, AuditSettings, Check, Histogram, Plot};
pub use count::Count;
pub use marginals::{Marginals, Pair};

use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::method::Options;
use crate::method::elimination::{self, Task};
use crate::model::{Model, System};
use crate::plan::Plan;
use crate::run::Run;
use listing::Listing;

/// The seed and the means with which answers are found.
///
/// Each method takes a `progress` function. It is told the share of the current phase that is done, from 0 to 1.
#[derive(Clone)]
pub struct Estimator {
    /// The seed of all rows. An exact answer does not depend on it.
    pub seed: u64,
    /// How rows are planned. Naming `elimination` rules out an estimate, and naming another method asks for one.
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
        require!(
            confidence > 0.0 && confidence < 1.0,
            "the confidence must lie between 0 and 1, not {confidence}"
        );
        Ok(())
    }
}

/// The seconds on one core that the rows of one answer may take at effort 1.
const LONGEST_ESTIMATE: f64 = 4.0 * 3600.0;

impl Estimator {
    /// The default options on all cores.
    pub fn new(seed: u64) -> Self {
        Self { seed, options: Options::default(), control: Control::default() }
    }

    /// Whether the options name this method, where `auto` stands for none.
    fn names(&self, name: &str) -> bool {
        let Options { method, chain, epsilon, .. } = &self.options;
        method.as_deref().unwrap_or("auto").eq_ignore_ascii_case(name)
            && chain.is_none()
            && *epsilon == Default::default()
    }

    /// Tries elimination, if the options allow it. `Ok(Err(_))` says why it gives no answer.
    fn exactly<T>(
        &self,
        system: &System,
        sum: impl FnOnce(&Task) -> Result<Result<T, String>>,
    ) -> Result<Result<T, String>> {
        self.options.check_effort()?;
        let forced = self.names(elimination::METHOD.name);
        if !forced && !self.names("auto") {
            return Ok(Err("another method was asked for".into()));
        }
        match sum(&Task { system, options: &self.options, control: &self.control })? {
            Err(reason) if forced => Err(Error::OutOfReach(format!("elimination is out of reach: {reason}"))),
            outcome => Ok(outcome),
        }
    }

    /// Tries to list the feasible states, if the options allow it.
    fn list(&self, system: &System) -> Result<Option<Listing>> {
        if self.names("auto") { Listing::of(system, self.options.effort, &self.control) } else { Ok(None) }
    }

    /// A run whose rows are independent of those of any other `purpose`, and of those that the bare seed gives.
    fn run(&self, plan: Plan, purpose: [u64; 2]) -> Result<Run> {
        let bytes = purpose.map(u64::to_le_bytes);
        Run::new(plan, xxhash_rust::xxh3::xxh3_64_with_seed(bytes.as_flattened(), self.seed), &self.control)
    }

    fn plan(&self, model: &Model, rows: u64) -> Result<Plan> {
        Plan::new(model, rows, &self.options, &self.control)
    }

    /// Refuses work that would take longer than the effort allows. `remedy` names a way to make it less.
    fn afford(&self, rows: f64, seconds: f64, remedy: &str) -> Result<()> {
        if seconds <= self.options.effort * LONGEST_ESTIMATE {
            return Ok(());
        }
        Err(Error::OutOfReach(format!(
            "this needs {rows:.0e} exact rows or more, which take {:.0} hours on one core; {remedy}, or raise --effort",
            (seconds / 3600.0).ceil()
        )))
    }
}

/// Adds to a refusal of rows the reason that they were needed.
fn after_elimination(error: Error, reason: &str) -> Error {
    match error {
        Error::OutOfReach(text) => {
            Error::OutOfReach(format!("there is no exact answer, since {reason}; nor an estimate: {text}"))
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
