//! What `count`, `marginals` and `audit` share.

use perfecta::Model;
use perfecta::estimate::Estimator;
use perfecta_io::{Reader, Result};

use crate::ModelArgs;
use crate::options::{ControlArgs, PlanArgs, SeedArgs};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct EstimateArgs {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    seed: SeedArgs,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

impl EstimateArgs {
    /// The model, the reader of its files, and the estimator that the options describe.
    pub fn load(&self) -> Result<(Model, Reader, Estimator)> {
        self.load_after(|_| {})
    }

    /// Like [`EstimateArgs::load`], with a reader that is first prepared.
    pub fn load_after(&self, prepare: impl FnOnce(&mut Reader)) -> Result<(Model, Reader, Estimator)> {
        let control = self.control.control()?;
        let mut reader = Reader::new(&control);
        prepare(&mut reader);
        let model = self.model.load(&mut reader)?;
        Ok((model, reader, Estimator { seed: self.seed.or_fresh()?, options: self.plan.options()?, control }))
    }
}
