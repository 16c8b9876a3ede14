//! `perfecta mcmc`.

use std::path::PathBuf;
use std::time::Instant;

use perfecta::mcmc::{self, Approximation, Length};
use perfecta_io::{Reader, Result};
use serde_json::json;

use crate::options::{ControlArgs, SeedArgs, chain_help, count};
use crate::output::OutputArgs;
use crate::{ModelArgs, status, terminal};

#[derive(clap::Args)]
pub(crate) struct Mcmc {
    /// The number of rows
    #[arg(short = 'n', long, default_value = "1", value_parser = count, allow_negative_numbers = true)]
    rows: u64,
    #[command(flatten)]
    length: LengthArgs,
    #[arg(long, value_name = "C", help = chain_help("glauber with --steps, otherwise sweep"))]
    chain: Option<String>,
    /// A file with the state to start from [default: the first feasible one]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Write one trajectory, with rows K sweeps apart, or K steps with --steps [default: a chain per row]
    #[arg(long, value_name = "K", value_parser = count, allow_negative_numbers = true)]
    thin: Option<u64>,
    #[command(flatten)]
    seed: SeedArgs,
    /// Record how the rows were made, as JSON
    #[arg(long, value_name = "FILE")]
    receipt: Option<PathBuf>,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct LengthArgs {
    /// Run until the chain is provably within this total variation distance of the model
    #[arg(long, value_name = "EPS", allow_hyphen_values = true)]
    tv: Option<f64>,
    /// Run this many sweeps, each of one update per free variable
    #[arg(long, value_name = "T", value_parser = count, allow_negative_numbers = true)]
    sweeps: Option<u64>,
    /// Run this many updates of random variables
    #[arg(long, value_name = "T", value_parser = count, allow_negative_numbers = true)]
    steps: Option<u64>,
}

impl Mcmc {
    pub fn run(self) -> Result<u8> {
        let (began, control) = (Instant::now(), self.control.control()?);
        let mut reader = Reader::new(&control);
        if self.start.is_some() {
            reader.expect_samples();
        }
        let model = self.model.load(&mut reader)?;
        let start = self.start.as_ref().map(|path| reader.states(path, &model)).transpose()?;
        let mut output = self.output.open(&model, &[], self.receipt.as_deref(), &reader)?;
        output.encoder.check(self.rows)?;

        let LengthArgs { tv, sweeps, steps } = self.length;
        let length = tv.map(Length::Distance).or(sweeps.map(Length::Sweeps)).or(steps.map(Length::Steps));
        let length = length.expect("one of the three is required");
        let (request, seed) =
            (mcmc::Mcmc { length, chain: self.chain, start, thin: self.thin }, self.seed.or_fresh()?);
        let chains = terminal::while_busy("planning", || {
            Approximation::new(&model, self.rows, &request, seed, &control)
        })?;
        terminal::say_notes(chains.notes());
        let bar = output.progress(self.rows).with_message("running");
        output.write(self.rows, &bar, |encoder, sink| {
            chains.stream(&control, |rows| encoder.encode(rows), sink)
        })?;

        let receipt = chains.receipt();
        output.commit(&json!(receipt))?;
        let how = receipt.parts.first().map_or("(every variable is fixed)".into(), describe);
        terminal::say_done(
            format_args!("{} {how}", terminal::rows(self.rows, "approximate")),
            Some(seed),
            began,
            &reader,
        );
        Ok(status::DONE)
    }
}

/// A part of a receipt in words.
fn describe(part: &serde_json::Value) -> String {
    let unit = if part["sweeps"].is_null() { "steps" } else { "sweeps" };
    let (length, unit) = (&part[unit], if part[unit] == 1 { unit.trim_end_matches('s') } else { unit });
    let guarantee =
        part["tv"].as_f64().map_or("with no guarantee".into(), |tv| format!("within total variation {tv:?}"));
    format!("after {length} {unit} of the {} chain, {guarantee}", part["chain"].as_str().unwrap_or_default())
}
