//! `perfecta plan`.

use perfecta::Plan;
use perfecta_io::{Reader, Result};
use serde_json::json;

use crate::options::{ControlArgs, PlanArgs, count};
use crate::window::WindowArgs;
use crate::{ModelArgs, status, terminal};

#[derive(clap::Args)]
pub(crate) struct Survey {
    /// The number of rows
    #[arg(short = 'n', long, default_value = "1", value_parser = count, allow_negative_numbers = true)]
    rows: u64,
    /// Also run every method that applies for a moment, and show its rows per second
    #[arg(long, conflicts_with_all = ["window", "only"])]
    compare: bool,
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
    window: WindowArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

impl Survey {
    pub fn run(self) -> Result<u8> {
        let (control, options) = (self.control.control()?, self.plan.options()?);
        let mut reader = Reader::new(&control);
        let model = self.model.load_on_any_graph(&mut reader)?;
        if let Some(window) = self.window.plan(&self.model, &model, self.rows, &options, &control)? {
            terminal::print(&window, self.json.then(|| window.to_json()).as_ref())?;
            return Ok(status::DONE);
        }
        let plan = terminal::while_busy("planning", || Plan::survey(&model, self.rows, &options, &control))?;
        let (mut text, mut json) = (plan.to_string(), plan.to_json());
        if let Some(summary) = reader.summary() {
            text = format!("{}\nRead {summary}.\n", text.trim_end());
            json["read"] = json!(summary);
        }
        if self.compare {
            let speeds = terminal::while_busy("comparing", || perfecta::compare(&model, &options, &control))?;
            text += &format!("\nMeasured on one core:\n{speeds}");
            json["comparison"] = json!(speeds.methods);
        }
        terminal::print(&text, self.json.then_some(&json))?;
        Ok(if plan.check_reach().is_ok() { status::DONE } else { status::OUT_OF_REACH })
    }
}
