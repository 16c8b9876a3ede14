//! `perfecta audit`.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Instant;

use perfecta::estimate::AuditSettings;
use perfecta_io::{AuditColumns, Error, Result};

use crate::job::EstimateArgs;
use crate::options::count;
use crate::output::check_not_read;
use crate::plot::{PlotArgs, Subject};
use crate::{status, terminal};

#[derive(clap::Args)]
pub(crate) struct Audit {
    /// The states, as CSV, .npy, .jsonl or .parquet
    #[arg(long, value_name = "FILE")]
    samples: PathBuf,
    /// The column with the sampler's own log-probabilities, for the reverse KL divergence and the effective sample size
    #[arg(long, value_name = "COLUMN")]
    log_q: Option<String>,
    /// The column with the importance weights of the rows
    #[arg(long, value_name = "COLUMN")]
    row_weights: Option<String>,
    /// The largest chance that independent exact rows fail
    #[arg(long, value_name = "P", default_value_t = AuditSettings::default().false_alarm, allow_hyphen_values = true)]
    false_alarm: f64,
    /// The exact rows to compare with [default: four times the samples, and at least 1000]
    #[arg(long, value_name = "ROWS", value_parser = count, allow_negative_numbers = true)]
    exact_rows: Option<u64>,
    /// The samples are sorted or aggregated, so do not test neighbouring rows for dependence
    #[arg(long)]
    unordered: bool,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    estimate: EstimateArgs,
}

impl Audit {
    pub fn run(self) -> Result<u8> {
        let start = Instant::now();
        let Self { false_alarm, exact_rows, unordered, .. } = self;
        let settings = AuditSettings { false_alarm, exact_rows, ordered: !unordered };
        let (model, mut reader, estimator) = self.estimate.load(Some(&self.samples))?;
        let plot = self.plot.open(&reader)?;
        let columns = AuditColumns { weights: self.row_weights, log_q: self.log_q };
        let audit = reader.audit(
            &self.samples,
            &model,
            &columns,
            &estimator,
            settings,
            terminal::share_progress("auditing"),
        )?;
        self.plot.plot.as_deref().map_or(Ok(()), |path| check_not_read(path, &reader))?;
        plot.map_or(Ok(()), |plot| plot.draw(Subject::Audit(&audit)))?;
        match terminal::print(&audit, self.estimate.json.then_some(&audit)) {
            // The verdict stands even if the report is not read to its end.
            Err(Error::Write(error)) if error.kind() == ErrorKind::BrokenPipe => {}
            printed => printed?,
        }
        let rows = terminal::rows(audit.exact_rows, "exact");
        terminal::say_done(format_args!("audit against {rows}"), Some(audit.seed), start, &reader);
        Ok(if audit.passed { status::DONE } else { status::BIAS })
    }
}
