//! `perfecta marginals`.

use std::path::PathBuf;
use std::time::Instant;

use perfecta::estimate::{self, Accuracy};
use perfecta_io::Result;

use crate::job::EstimateArgs;
use crate::{output, status, terminal};

#[derive(clap::Args)]
pub(crate) struct Marginals {
    /// Add the joint law and the correlation of every pair of neighbours
    #[arg(long)]
    pairs: bool,
    /// Add those of two variables; may be repeated
    #[arg(long, num_args = 2, value_names = ["LABEL", "LABEL"], allow_negative_numbers = true)]
    pair: Vec<String>,
    /// Also write the marginals in the UAI format MAR
    #[arg(long, value_name = "FILE")]
    mar: Option<PathBuf>,
    /// How far an estimated probability may be from the truth
    #[arg(long, value_name = "E", default_value_t = Accuracy::MARGINALS.error, allow_hyphen_values = true)]
    error: f64,
    /// The least chance that none is further
    #[arg(long, value_name = "P", default_value_t = Accuracy::MARGINALS.confidence, allow_hyphen_values = true)]
    confidence: f64,
    #[command(flatten)]
    estimate: EstimateArgs,
}

impl Marginals {
    pub fn run(self) -> Result<u8> {
        let (start, accuracy) = (Instant::now(), Accuracy { error: self.error, confidence: self.confidence });
        let (model, reader, estimator) = self.estimate.load(None)?;
        let mar = self.mar.as_deref().map(|path| output::create(path, &reader)).transpose()?;
        let mut pairs = if self.pairs { estimate::Marginals::edges(&model)? } else { Vec::new() };
        for [first, second] in self.pair.as_chunks().0 {
            pairs.push([model.variable(first)?, model.variable(second)?]);
        }
        let laws = estimator.marginals(&model, &pairs, accuracy, terminal::share_progress("marginals"))?;
        mar.map_or(Ok(()), |file| output::fill(file, laws.to_mar().as_bytes()))?;
        terminal::print(&laws, self.estimate.json.then_some(&laws))?;
        let estimated = |rows| format!("marginals estimated from {}", terminal::rows(rows, "exact"));
        terminal::say_done(laws.rows.map_or("exact marginals".into(), estimated), laws.seed, start, &reader);
        Ok(status::DONE)
    }
}
