//! `perfecta sample`.

use std::path::PathBuf;
use std::time::Instant;

use perfecta::{Plan, Receipt, Run};
use perfecta_io::{Reader, Result};
use serde_json::json;

use crate::options::{ControlArgs, PlanArgs, count};
use crate::output::OutputArgs;
use crate::{ModelArgs, status, terminal};

#[derive(clap::Args)]
pub(crate) struct Sample {
    /// The number of rows
    #[arg(short = 'n', long, default_value = "1", value_parser = count, allow_negative_numbers = true)]
    rows: u64,
    /// The seed [default: a fresh one, which is reported]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<u64>,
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

impl Sample {
    pub fn run(self) -> Result<u8> {
        let (start, control) = (Instant::now(), self.control.control()?);
        let mut reader = Reader::new(&control);
        let model = self.model.load(&mut reader)?;
        let mut output = self.output.open(&model, &[], self.receipt.as_deref(), &reader)?;
        let (index, shards) = self.shard.unwrap_or((0, 1));
        output.encoder.check(self.rows.div_ceil(shards))?;

        let bar = output.progress(self.rows).with_message("planning");
        let plan = Plan::new(&model, self.rows, &self.plan.options(), &control)?;
        let range = plan.shard(index, shards)?;
        let run = Run::new(plan, self.seed.map_or_else(perfecta::fresh_seed, Ok)?, &control)?;
        bar.set_message("sampling");
        let rows = range.end - range.start;
        let tally = output.write(rows, &bar, |encoder, sink| {
            run.stream(range.clone(), &control, |rows| encoder.encode(rows), sink)
        })?;

        let receipt = run.receipt(tally);
        let mut record = json!(receipt);
        if self.shard.is_some() {
            record["shard"] = json!({ "index": index, "of": shards, "start": range.start, "end": range.end });
        }
        output.commit(&record)?;
        terminal::say(&closing_line(&receipt, rows, start));
        Ok(status::DONE)
    }
}

fn closing_line(receipt: &Receipt, rows: u64, start: Instant) -> String {
    let methods = receipt.methods();
    let how = if methods.is_empty() {
        "(every variable is fixed)".into()
    } else {
        format!("by {}", methods.join(" and "))
    };
    let (plural, seconds) = (if rows == 1 { "" } else { "s" }, start.elapsed().as_secs_f64());
    format!("{rows} exact row{plural} {how}, seed {}, {seconds:.2} s", receipt.seed)
}
