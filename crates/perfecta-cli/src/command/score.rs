//! `perfecta score`.

use std::path::PathBuf;

use indicatif::ProgressBar;
use perfecta::{Observable, Request};
use perfecta_io::{Reader, Result, Scores};

use crate::options::ControlArgs;
use crate::output::{OutputArgs, check_not_read};
use crate::{ModelArgs, status};

#[derive(clap::Args)]
pub(crate) struct Score {
    /// The states, as CSV, .npy, .jsonl or .parquet
    #[arg(long, value_name = "FILE")]
    samples: PathBuf,
    #[command(flatten)]
    control: ControlArgs,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Score {
    pub fn run(self) -> Result<u8> {
        let mut reader = Reader::new(&self.control.control()?);
        reader.expect_samples();
        let model = self.model.load(&mut reader)?;
        let request = Request::new(&model);
        let mut output = self.output.open(&request, &[Observable::LogWeight], None, &reader)?;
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
