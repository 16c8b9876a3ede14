//! `perfecta couple`.

use std::path::{Path, PathBuf};

use perfecta::Model;
use perfecta::analysis::CouplingOptions;
use perfecta_io::{Error, Reader, Result};

use crate::job::JobArgs;
use crate::options::count;
use crate::plot::{PlotArgs, Subject};
use crate::{status, terminal};

#[derive(clap::Args)]
pub(crate) struct Couple {
    /// metropolis, glauber or sweep [default: metropolis for colourings, otherwise glauber]
    #[arg(long, value_name = "C")]
    chain: Option<String>,
    // `--coupling` is a parameter of the models.
    /// What the two copies share: swap, identity or optimal [default: the best that applies]
    #[arg(long, value_name = "R")]
    rule: Option<String>,
    /// The number of independent runs [default: 1000, or fewer on a large model]
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    runs: Option<u64>,
    /// The steps after which a run gives up [default: about 50 n ln n updates]
    #[arg(long, value_name = "T", value_parser = count, allow_negative_numbers = true)]
    steps: Option<u64>,
    /// A file with the two states to start from [default: two that are far apart]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// The tolerance of the reported times
    #[arg(long, value_name = "EPS", default_value_t = CouplingOptions::default().tv, allow_hyphen_values = true)]
    tv: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    job: JobArgs,
}

impl Couple {
    pub fn run(self) -> Result<u8> {
        let seed = self.job.seed()?;
        let (model, mut reader) = self.job.load(self.start.as_deref())?;
        let starts = self.start.as_deref().map(|path| two_states(&mut reader, path, &model)).transpose()?;
        let plot = self.plot.open(&reader)?;
        let options = CouplingOptions {
            chain: self.chain,
            coupling: self.rule,
            runs: self.runs.map(|runs| runs.try_into().unwrap_or(usize::MAX)),
            steps: self.steps,
            starts,
            tv: self.tv,
            true_distance: plot.is_some(),
        };
        let report = terminal::while_busy("coupling", || model.couple(&options, seed, reader.control()))?;
        plot.map_or(Ok(()), |plot| plot.draw(Subject::Coupling(&report)))?;
        terminal::print(&report, self.json.then_some(&report))?;
        Ok(status::DONE)
    }
}

fn two_states(reader: &mut Reader, path: &Path, model: &Model) -> Result<[Vec<i64>; 2]> {
    let states = reader.states(path, model)?;
    if states.len() != 2 {
        let (path, count) = (path.display(), states.len());
        let hint = if count == 1 { "; a first line that holds all the labels is a header" } else { "" };
        return Err(Error::invalid(format!("{path}: a coupling starts from two states, not {count}{hint}")));
    }
    Ok([0, 1].map(|row| states.row(row).map(i64::from).collect()))
}
