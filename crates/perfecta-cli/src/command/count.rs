//! `perfecta count`.

use std::time::Instant;

use perfecta::estimate::Accuracy;
use perfecta_io::Result;

use crate::job::EstimateArgs;
use crate::{status, terminal};

#[derive(clap::Args)]
pub(crate) struct Count {
    /// How far an estimate of ln Z may be from the truth
    #[arg(long, value_name = "E", default_value_t = Accuracy::COUNT.error, allow_hyphen_values = true)]
    error: f64,
    /// The least chance that it is no further
    #[arg(long, value_name = "P", default_value_t = Accuracy::COUNT.confidence, allow_hyphen_values = true)]
    confidence: f64,
    #[command(flatten)]
    estimate: EstimateArgs,
}

impl Count {
    pub fn run(self) -> Result<u8> {
        let (start, accuracy) = (Instant::now(), Accuracy { error: self.error, confidence: self.confidence });
        let (model, reader, estimator) = self.estimate.load(None)?;
        let count = estimator.count(&model, accuracy, terminal::share_progress("counting"))?;
        terminal::print(&count, self.estimate.json.then_some(&count))?;
        let kind = if count.exact { "exact" } else { "estimated" };
        terminal::say_done(format_args!("{kind} count by {}", count.method), count.seed, start, &reader);
        Ok(status::DONE)
    }
}
