//! `perfecta mixing`.

use perfecta::analysis::{self, Coupling, CouplingOptions, MixingOptions};
use perfecta::{Control, Model};
use perfecta_io::{Error, Result};

use crate::job::JobArgs;
use crate::options::{chain_help, count};
use crate::plot::{PlotArgs, Subject};
use crate::{status, terminal};

/// A chart follows the curve down to this distance.
const PLOT_FLOOR: f64 = 0.01;
/// The most steps of the coupling on a chart.
const COUPLING_STEPS: u64 = 10_000_000;

#[derive(clap::Args)]
#[command(
    override_usage = "perfecta mixing [OPTIONS] <MODEL>\n       perfecta mixing [OPTIONS] matrix <FILE>"
)]
pub(crate) struct Mixing {
    #[arg(long, value_name = "C", help = chain_help("metropolis for colourings, otherwise glauber"))]
    chain: Option<String>,
    /// The total variation distance that defines the mixing time
    #[arg(long, value_name = "EPS", default_value_t = MixingOptions::default().tv, allow_hyphen_values = true)]
    tv: f64,
    /// The label of the state to start from; for a model, its values, as in 0,2,1 [default: the worst]
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    start: Option<String>,
    /// Follow the distance for at least this many steps
    #[arg(long, value_name = "T", value_parser = count, allow_negative_numbers = true)]
    steps: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    job: JobArgs,
}

impl Mixing {
    pub fn run(self) -> Result<u8> {
        let mut reader = self.job.reader(None)?;
        let control = reader.control().clone();
        let floor = self.plot.plot.as_ref().map(|_| PLOT_FLOOR);
        let options =
            MixingOptions { tv: self.tv, start: self.start.clone(), floor, steps: self.steps.unwrap_or(0) };
        let (report, plot, model);
        if let Some(matrix) = self.job.model.load_transitions(&mut reader)? {
            if self.chain.is_some() {
                return Err(Error::invalid("a transition matrix is a chain already, so it takes no --chain"));
            }
            let matrix = matrix.transitions()?;
            plot = self.plot.open(&reader)?;
            report = terminal::while_busy("analysing", || matrix.mixing(&options, &control))?;
            model = None;
        } else {
            let loaded = self.job.model.load(&mut reader)?;
            plot = self.plot.open(&reader)?;
            report = terminal::while_busy("analysing", || {
                loaded.mixing(self.chain.as_deref(), &options, &control)
            })?;
            model = Some(loaded);
        }
        // The findings are worth having even if there is no curve to draw.
        let printed = terminal::print(&report, self.json.then_some(&report));
        if let Some(plot) = plot {
            let coupling = model.map_or(Ok(None), |model| self.couple(&model, &report, &control))?;
            plot.draw(Subject::Mixing(&report, coupling.as_ref()))?;
        }
        printed.map(|()| status::DONE)
    }

    /// The coupling to draw beside the curve, if the chain has one.
    fn couple(
        &self,
        model: &Model,
        report: &analysis::Mixing,
        control: &Control,
    ) -> Result<Option<Coupling>> {
        // Runs that never meet would stretch the chart far past the curve.
        let Some((end, _)) = report.curve().last() else { return Ok(None) };
        let steps = Some(end.saturating_mul(3).clamp(1, COUPLING_STEPS));
        let options = CouplingOptions { chain: self.chain.clone(), tv: self.tv, steps, ..Default::default() };
        let seed = self.job.seed()?;
        let (note, coupling) = match terminal::while_busy("coupling", || {
            model.couple(&options, seed, control)
        }) {
            Ok(coupling) => (format!("the chart's coupling ran with seed {seed}"), Some(coupling)),
            Err(perfecta::Error::Invalid(reason)) => (format!("the chart has no coupling: {reason}"), None),
            Err(error) => return Err(error.into()),
        };
        terminal::say_notes(&[note]);
        Ok(coupling)
    }
}
