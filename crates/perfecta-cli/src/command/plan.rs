//! `perfecta plan`.

use perfecta::Plan;
use perfecta_io::{Reader, Result};

use crate::options::{ControlArgs, PlanArgs, count};
use crate::{ModelArgs, status, terminal};

#[derive(clap::Args)]
pub(crate) struct Survey {
    /// The number of rows
    #[arg(short = 'n', long, default_value = "1", value_parser = count, allow_negative_numbers = true)]
    rows: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Accepted as for `sample`; no plan depends on it
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

impl Survey {
    pub fn run(self) -> Result<u8> {
        let control = self.control.control()?;
        let model = self.model.load(&mut Reader::new(&control))?;
        let plan = Plan::survey(&model, self.rows, &self.plan.options(), &control)?;
        if self.json {
            terminal::print(format_args!("{:#}\n", plan.to_json()))?
        } else {
            terminal::print(&plan)?
        }
        Ok(if plan.check_reach().is_ok() { status::DONE } else { status::OUT_OF_REACH })
    }
}
