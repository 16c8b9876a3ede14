//! `perfecta impute`.

use std::path::PathBuf;
use std::time::Instant;

use indicatif::ProgressBar;
use perfecta::{Draws, Request};
use perfecta_io::{Error, Format, Result};

use crate::job::JobArgs;
use crate::options::{PlanArgs, count};
use crate::output::{OutputArgs, check_not_read};
use crate::{status, terminal};

#[derive(clap::Args)]
pub(crate) struct Impute {
    /// The table, as CSV or .npy; a cell that is empty, NA or NaN is missing
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The number of completions of each row
    #[arg(short = 'n', long, value_name = "M", default_value = "1", value_parser = count, allow_negative_numbers = true)]
    completions: u64,
    /// Record how the rows were made, as JSON
    #[arg(long, value_name = "FILE")]
    receipt: Option<PathBuf>,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

impl Impute {
    pub fn run(self) -> Result<u8> {
        let start = Instant::now();
        let options = self.plan.options()?;
        let (model, mut reader) = self.job.load(Some(&self.data))?;
        let request = Request::new(&model);
        let mut output = self.output.open(&request, &[], self.receipt.as_deref(), &reader)?;
        output.encoder.check(1)?;
        let answers = reader.answers(&self.data, &model)?;
        terminal::say_notes(reader.take_notes());
        for path in self.output.path().into_iter().chain(self.receipt.as_deref()) {
            check_not_read(path, &reader)?;
        }
        let format = output.encoder.format_of_states();
        // An array or a picture has no named columns to lose.
        if let (Some(Format::Jsonl | Format::Parquet), Some(name)) = (format, answers.other_columns().next())
        {
            return Err(Error::invalid(format!(
                "only CSV can keep the column {name:?}, which is no variable"
            )));
        }

        let seed = self.job.seed()?;
        let imputation = answers.imputation(&model)?.completions(self.completions).options(options);
        let Draws { rows, receipt } =
            imputation.sample_with(seed, reader.control(), terminal::share_progress("imputing"))?;
        if format == Some(Format::Csv) {
            answers.write_csv(&rows, self.completions, output.file())?;
        } else {
            output
                .write(receipt.count, &ProgressBar::hidden(), |encoder, sink| sink(encoder.encode(rows)?))?;
        }
        output.commit(Some(&receipt))?;
        let how = match receipt.methods().join(" and ") {
            methods if methods.is_empty() => "(nothing was left to chance)".into(),
            methods => format!("by {methods}"),
        };
        let rows = terminal::rows(receipt.count, "completed");
        terminal::say_done(format_args!("{rows} {how}"), Some(seed), start, &reader);
        Ok(status::DONE)
    }
}
