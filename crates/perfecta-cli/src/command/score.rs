//! `perfecta score`.

use std::path::PathBuf;

use indicatif::ProgressBar;
use perfecta::estimate::Accuracy;
use perfecta::{Observable, Request};
use perfecta_io::{Result, Scores};

use crate::job::JobArgs;
use crate::options::PlanArgs;
use crate::output::{OutputArgs, check_not_read};
use crate::{status, terminal};

#[derive(clap::Args)]
pub(crate) struct Score {
    /// The states, as CSV, .npy, .jsonl or .parquet
    #[arg(long, value_name = "FILE")]
    samples: PathBuf,
    /// For log-probability, how far an estimate of ln Z may be from the truth
    #[arg(long, value_name = "E", default_value_t = Accuracy::COUNT.error, allow_hyphen_values = true)]
    error: f64,
    /// The least chance that it is no further
    #[arg(long, value_name = "P", default_value_t = Accuracy::COUNT.confidence, allow_hyphen_values = true)]
    confidence: f64,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plan: PlanArgs,
}

impl Score {
    pub fn run(self) -> Result<u8> {
        let (model, mut reader) = self.job.load(Some(&self.samples))?;
        let request = Request::new(&model);
        let mut output = self.output.open(&request, &[Observable::LogWeight], None, &reader)?;
        if let Some(observer) = output.encoder.observer_mut().filter(|observer| observer.needs_ln_z()) {
            let estimator = self.job.estimator(&self.plan)?;
            let accuracy = Accuracy { error: self.error, confidence: self.confidence };
            let count = estimator.normalizer(&model, accuracy, terminal::share_progress("counting"))?;
            observer.normalize(count.ln_z);
            terminal::say_notes(count.caveat());
        }
        output.encoder.check(1)?;
        // The scores are kept until the end, so that a bad row leaves no output and their number is known.
        let mut scores = Scores::default();
        reader.samples(&self.samples, &model, |rows| scores.push(&output.encoder, &rows))?;
        self.output.path().map_or(Ok(()), |path| check_not_read(path, &reader))?;
        output.write(scores.rows(), &ProgressBar::hidden(), |encoder, sink| scores.drain(encoder, sink))?;
        output.commit(None)?;
        Ok(status::DONE)
    }
}
