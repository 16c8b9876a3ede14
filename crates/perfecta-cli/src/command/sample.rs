//! `perfecta sample`.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use perfecta::window::{Window, WindowRun};
use perfecta::{Control, Model, Plan, Receipt, Run};
use perfecta_io::{Reader, Result};
use serde_json::json;

use crate::options::{ControlArgs, PlanArgs, SeedArgs, count};
use crate::output::{Output, OutputArgs};
use crate::window::WindowArgs;
use crate::{ModelArgs, status, terminal};

#[derive(clap::Args)]
pub(crate) struct Sample {
    /// The number of rows
    #[arg(short = 'n', long, default_value = "1", value_parser = count, allow_negative_numbers = true)]
    rows: u64,
    #[command(flatten)]
    seed: SeedArgs,
    /// Write only share I of K, counted from 0; in order, the shares make up the whole run
    #[arg(long, value_name = "I/K", value_parser = shard, requires = "seed")]
    shard: Option<(u64, u64)>,
    /// Record how the rows were made, as JSON
    #[arg(long, value_name = "FILE")]
    receipt: Option<PathBuf>,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    output: OutputArgs,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let parse = |(index, shards): (&str, &str)| Some((count(index).ok()?, count(shards).ok()?));
    text.split_once('/')
        .and_then(parse)
        .filter(|(index, shards)| index < shards)
        .ok_or("expected I/K with I from 0 to K - 1")
}

/// Rows that have been written, and wait to be put in place.
type Drawn<'a> = (Output<'a>, Range<u64>, Receipt);

impl Sample {
    pub fn run(self) -> Result<u8> {
        let (start, control) = (Instant::now(), self.control.control()?);
        let mut reader = Reader::new(&control);
        let model = self.model.load_on_any_graph(&mut reader)?;
        let window = self.window.plan(&self.model, &model, self.rows, &self.plan.options()?, &control)?;
        let (output, range, receipt) = match &window {
            Some(window) => self.draw_window(window, &reader, &control)?,
            None => self.draw_whole(&model, &reader, &control)?,
        };
        let mut record = json!(receipt);
        if let Some((index, shards)) = self.shard {
            record["shard"] = json!({ "index": index, "of": shards, "start": range.start, "end": range.end });
        }
        output.commit(&record)?;
        let how = match receipt.methods().join(" and ") {
            methods if methods.is_empty() => "(every variable is fixed)".into(),
            methods => format!("by {methods}"),
        };
        let rows = terminal::rows(range.end - range.start, "exact");
        terminal::say_done(format_args!("{rows} {how}"), Some(receipt.seed), start, &reader);
        Ok(status::DONE)
    }

    fn open<'a>(&self, model: &'a Model, reader: &Reader) -> Result<Output<'a>> {
        let output = self.output.open(model, &[], self.receipt.as_deref(), reader)?;
        output.encoder.check(self.rows.div_ceil(self.shard.map_or(1, |(_, shards)| shards)))?;
        Ok(output)
    }

    fn draw_whole<'a>(&self, model: &'a Model, reader: &Reader, control: &Control) -> Result<Drawn<'a>> {
        let mut output = self.open(model, reader)?;
        let bar = output.progress(self.rows).with_message("planning");
        let plan = Plan::new(model, self.rows, &self.plan.options()?, control)?;
        let (index, shards) = self.shard.unwrap_or((0, 1));
        let range = plan.shard(index, shards)?;
        let run = Run::new(plan, self.seed.or_fresh()?, control)?;
        bar.set_message("sampling");
        let tally = output.write(range.end - range.start, &bar, |encoder, sink| {
            run.stream(range.clone(), control, |rows| encoder.encode(rows), sink)
        })?;
        Ok((output, range, run.receipt(tally)))
    }

    fn draw_window<'a>(&self, window: &'a Window, reader: &Reader, control: &Control) -> Result<Drawn<'a>> {
        window.check_observables(self.output.observables())?;
        let mut output = self.open(window.layout(), reader)?;
        let (index, shards) = self.shard.unwrap_or((0, 1));
        let (range, bar) =
            (window.shard(index, shards)?, output.progress(self.rows).with_message("sampling"));
        let run = WindowRun::new(window.clone(), self.seed.or_fresh()?, control)?;
        let receipt = output.write(range.end - range.start, &bar, |encoder, sink| {
            run.stream(range.clone(), control, |rows| encoder.encode(rows), sink)
        })?;
        Ok((output, range, receipt))
    }
}
