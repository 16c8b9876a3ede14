//! What the subcommands that draw from a model share.

use std::path::Path;

use perfecta::Model;
use perfecta::estimate::Estimator;
use perfecta_io::{Reader, Result};

use crate::ModelArgs;
use crate::options::{ControlArgs, PlanArgs};

/// A seed, the threads and a model.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct JobArgs {
    /// The seed [default: a fresh one, which is reported]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<u64>,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    pub model: ModelArgs,
}

impl JobArgs {
    /// The seed that is given, or else a fresh one.
    pub fn seed(&self) -> Result<u64> {
        Ok(self.seed.map_or_else(perfecta::fresh_seed, Ok)?)
    }

    /// A reader for the model, and for any file of `states` after it.
    pub fn reader(&self, states: Option<&Path>) -> Result<Reader> {
        let mut reader = Reader::new(&self.control.control()?);
        if states.is_some() {
            reader.expect_samples();
        }
        Ok(reader)
    }

    /// The finite model, and its [reader](JobArgs::reader).
    pub fn load(&self, states: Option<&Path>) -> Result<(Model, Reader)> {
        let mut reader = self.reader(states)?;
        Ok((self.model.load(&mut reader)?, reader))
    }

    pub fn estimator(&self, plan: &PlanArgs) -> Result<Estimator> {
        Ok(Estimator { seed: self.seed()?, options: plan.options()?, control: self.control.control()? })
    }
}

/// What `count`, `marginals` and `audit` share.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct EstimateArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

impl EstimateArgs {
    /// Like [`JobArgs::load`], with the estimator that the options describe.
    pub fn load(&self, states: Option<&Path>) -> Result<(Model, Reader, Estimator)> {
        let (model, reader) = self.job.load(states)?;
        Ok((model, reader, self.job.estimator(&self.plan)?))
    }
}
