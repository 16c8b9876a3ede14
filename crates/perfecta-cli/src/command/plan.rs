//! `perfecta plan`.

use perfecta::Request;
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
        let control = self.control.control()?;
        let options = self.plan.options()?;
        let mut reader = Reader::new(&control);
        let model = self.model.load_on_any_domain(&mut reader)?;
        let request = self.window.narrow(Request::new(&model).rows(self.rows).options(options.clone()))?;
        let plan = terminal::while_busy("planning", || request.plan(&control))?;
        let mut text = plan.to_string();
        let mut json = plan.to_json();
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
