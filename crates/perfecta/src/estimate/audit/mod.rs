//! Testing someone's samples against exact rows.

mod batches;
mod coding;
mod dependence;
mod divergence;
mod family;
mod law;
mod overlap;
mod plot;
mod summary;
mod temperature;
mod two_sample;
mod weighted;

use std::fmt;

pub use batches::Annotations;
pub use divergence::{Divergence, Figure};
pub use plot::{Histogram, Plot};
use serde::Serialize;

use super::tally::cell_count;
use super::{Estimator, Marginals};
use crate::error::{Error, Result, check_fraction, require};
use crate::model::{Model, Observable, Rows};
use crate::random::{Bits, Key, Purpose};
use overlap::Overlaps;
use summary::{Batch, Summary};
use temperature::Thermometer;

/// The most exact rows, of which a few numbers each are kept.
const MOST_EXACT_ROWS: u64 = 20_000_000;
/// Every pair of values is counted on an edge that has at most so many, while all edges together have so many.
const MOST_EDGE_CELLS: usize = 256;
const MOST_TABLED_CELLS: usize = 4_000_000;

/// Takes a batch of samples, with what is known of each row.
pub type Take<'a> = dyn FnMut(&Rows, Annotations) -> Result<()> + 'a;

/// How an audit is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AuditSettings {
    /// The largest chance that independent exact rows fail, over all checks together.
    pub false_alarm: f64,
    /// The exact rows to compare with. The default is four times the audited ones, and at least 1000.
    pub exact_rows: Option<u64>,
    /// Whether the rows are in the order in which they were drawn. Sorted or aggregated rows are not, and skip the
    /// check of dependence between neighbours.
    pub ordered: bool,
}

impl Default for AuditSettings {
    fn default() -> Self {
        Self { false_alarm: 0.001, exact_rows: None, ordered: true }
    }
}

/// The result of an audit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// Whether every check passed.
    pub passed: bool,
    /// The largest chance that independent exact rows fail.
    pub false_alarm: f64,
    /// The audited rows.
    pub rows: u64,
    /// If the rows had weights, how many there were. The audited ones were drawn from them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighted_rows: Option<u64>,
    /// The exact rows that they were compared with.
    pub exact_rows: u64,
    /// The seed of the exact rows.
    pub seed: u64,
    /// The checks.
    pub checks: Vec<Check>,
    /// What the sampler's own log-probabilities show, if they were given. It has no say in `passed`.
    #[serde(flatten)]
    pub divergence: Option<Divergence>,
    /// The numbers for a picture.
    pub plot: Plot,
}

/// One aspect of the samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// `feasibility`, `energy`, `magnetization`, `marginals`, `edge correlations`, `dependence` or `repeats`.
    pub name: &'static str,
    /// Whether it found nothing wrong.
    pub passed: bool,
    /// The least false-alarm rate of the whole audit at which this check would fail.
    pub p_value: f64,
    /// Its most surprising comparison, in words and figures.
    pub finding: String,
    /// About the least bias that it finds nine times in ten. A smaller one could go unseen.
    pub unseen: Option<f64>,
    /// What `unseen` measures, such as `in the mean`.
    pub unit: &'static str,
}

impl Estimator {
    /// Tests whether the samples, whose columns are in the model's order, are independent draws from the model.
    ///
    /// A value that the model does not have is an [`Error::Invalid`], which names a wrong coding as such. So are
    /// samples that fail no check but are too few to tell.
    pub fn audit(
        &self,
        model: &Model,
        samples: &Rows,
        settings: AuditSettings,
        progress: impl FnMut(f64),
    ) -> Result<Audit> {
        self.audit_batches(model, |take| take(samples, Annotations::default()), settings, progress)
    }

    /// Like [`Estimator::audit`], for samples that `feed` hands over in batches. A few numbers are kept of each row.
    pub fn audit_batches<E: From<Error>>(
        &self,
        model: &Model,
        feed: impl FnOnce(&mut Take) -> Result<(), E>,
        settings: AuditSettings,
        mut progress: impl FnMut(f64),
    ) -> Result<Audit, E> {
        let false_alarm = settings.false_alarm;
        check_fraction("the false-alarm rate", false_alarm)?;
        let cells = cell_count(model, &[])?;
        let edges = Marginals::edges(model)?;
        let tabled = tabled_edges(model, &edges);
        let observer = model.observer(&[Observable::Energy, Observable::Magnetization]);
        let [mut own, mut exact] = [0, 1].map(|_| Summary::new(model, &edges, &tabled));
        let mut overlaps = settings.ordered.then(|| Overlaps::new(model.labels().len()));
        let mut thermometer = Thermometer::new(model.system(), cells);
        let mut examine = |samples: &Rows, counts: Option<&[u64]>| -> Result<()> {
            for batch in batches::repeated(samples, counts) {
                self.control.check()?;
                let batch = Batch::new(model, &observer, &batch?);
                let batch = batch.map_err(|error| coding::name_coding(model, samples, error))?;
                overlaps.iter_mut().for_each(|overlaps| overlaps.add(&batch.block));
                thermometer.add(&batch.block);
                own.add(batch);
            }
            Ok(())
        };
        let mut intake = batches::Intake::new(model, self.bits(1));
        feed(&mut |samples, annotations| {
            intake.add(samples, annotations, &self.control)?;
            if annotations.weights.is_none() { examine(samples, annotations.counts) } else { Ok(()) }
        })?;
        let weighted_rows = intake.is_weighted().then_some(intake.rows);
        if weighted_rows.is_some() {
            examine(&intake.rejection.finish()?, None)?;
        }
        let overlaps = overlaps.filter(|_| !intake.has_counts);
        let rows = own.rows();
        require!(rows > 0, "there are no samples to audit");
        let exact_rows = settings.exact_rows.unwrap_or((4 * rows).clamp(1000, MOST_EXACT_ROWS));
        require!(
            (4..=MOST_EXACT_ROWS).contains(&exact_rows),
            "an audit takes from 4 to {MOST_EXACT_ROWS} exact rows, not {exact_rows}"
        );
        batches::check_row_count(rows + exact_rows)?;
        let plan = self.plan(model, exact_rows)?;
        self.afford(exact_rows as f64, plan.seconds(), None)?;
        let measure = |rows: Rows| Batch::new(model, &observer, &rows);
        self.run(plan, [u64::MAX, 0])?.stream(0..exact_rows, &self.control, measure, |batch| {
            exact.add(batch);
            progress(exact.rows() as f64 / exact_rows as f64);
            Ok::<(), Error>(())
        })?;
        let (checks, plot) =
            self.compare(model, [&edges, &tabled], [&own, &exact], overlaps, &thermometer, false_alarm);
        let passed = checks.iter().all(|check| check.passed);
        let least = family::least_rows(false_alarm);
        require!(
            !passed || rows.min(exact_rows) >= least,
            "too few rows to tell: at a false-alarm rate of {false_alarm}, an audit needs at least {least} samples and as \
             many exact rows, and it has {rows} and {exact_rows}{}",
            weighted_rows
                .map_or(String::new(), |all| format!("; the weights leave no more of the {all} rows"))
        );
        let logs = &intake.log_ratios;
        let divergence = (!logs.is_empty()).then(|| self.divergence(model, logs, progress)).transpose()?;
        let seed = self.seed;
        Ok(Audit { passed, false_alarm, rows, weighted_rows, exact_rows, seed, checks, divergence, plot })
    }

    fn divergence(&self, model: &Model, log_ratios: &[f64], progress: impl FnMut(f64)) -> Result<Divergence> {
        let normalizer = match self.normalizer(model, divergence::LN_Z_ACCURACY, progress) {
            Err(Error::OutOfReach(_)) => None,
            outcome => Some(outcome?),
        };
        Ok(Divergence::new(log_ratios, normalizer))
    }

    /// One of the audit's own streams.
    fn bits(&self, stream: u64) -> Bits {
        Bits::new(Key::new(self.seed, 0).address(Purpose::Finish, 0, stream), self.control.simd)
    }

    fn compare(
        &self,
        model: &Model,
        edges: [&[[usize; 2]]; 2],
        sides: [&Summary; 2],
        overlaps: Option<Overlaps>,
        thermometer: &Thermometer,
        false_alarm: f64,
    ) -> (Vec<Check>, Plot) {
        let feasible: Vec<f64> =
            sides[0].energy.iter().copied().filter(|energy| energy.is_finite()).collect();
        let energies = [&feasible, &sides[1].energy[..]];
        let magnetizations = sides.map(|side| &side.magnetization[..]);
        let mut checks = vec![law::feasibility(sides[0])];
        if !feasible.is_empty() {
            let (mut energy, means) = law::distribution("energy", energies, false_alarm);
            thermometer.explain(&mut energy, &means);
            checks.push(energy);
        }
        let (values, marginals) = law::marginals(model, sides, false_alarm);
        let (pairs, correlations) = law::correlations(model, edges, sides, false_alarm);
        checks.extend([law::distribution("magnetization", magnetizations, false_alarm).0, values, pairs]);
        let series = [("energy", energies[0]), ("magnetization", magnetizations[0])];
        let (serial, autocorrelation) =
            overlaps.map(|overlaps| dependence::serial(&overlaps, series, false_alarm)).unzip();
        let mut bits = self.bits(0);
        checks.extend(serial.into_iter().chain([dependence::repeats(sides, &mut bits, false_alarm)]));
        let plot = Plot {
            energy: Histogram::new(energies),
            magnetization: Histogram::new(magnetizations),
            marginals: plot::thin(marginals),
            correlations: plot::thin(correlations),
            autocorrelation: autocorrelation.unwrap_or_default(),
        };
        (checks, plot)
    }
}

/// The edges on which every pair of values is counted. On two binary variables, agreement and marginals tell all.
fn tabled_edges(model: &Model, edges: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let cells = |&[u, v]: &[usize; 2]| model.values(u).len() * model.values(v).len();
    let mut total = 0;
    let fits = |edge: &[usize; 2]| {
        total += cells(edge);
        total <= MOST_TABLED_CELLS
    };
    let small = edges.iter().copied().filter(|edge| (5..=MOST_EDGE_CELLS).contains(&cells(edge)));
    small.take_while(fits).collect()
}

impl fmt::Display for Audit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, exact_rows, false_alarm, .. } = self;
        let verdict = if self.passed { "No bias found" } else { "Bias found" };
        writeln!(out, "{verdict} in {rows} rows, compared with {exact_rows} exact rows.")?;
        if let Some(all) = self.weighted_rows {
            writeln!(
                out,
                "They were kept from {all} weighted rows, each with a chance in proportion to its weight."
            )?;
        }
        writeln!(out, "Independent exact rows fail this audit with chance at most {false_alarm}.")?;
        for Check { name, passed, p_value, finding, unseen, unit } in &self.checks {
            let words = match (passed, unseen) {
                (false, _) => format!("{finding} (p < {:.0e})", (1.5 * p_value).max(1e-300)),
                (true, None) => "nothing varies that could be compared".into(),
                (true, Some(size)) => {
                    let digits = (2.0 - size.log10()).clamp(0.0, 12.0) as usize;
                    format!("a bias below about {size:.digits$} {unit} could go unseen")
                }
            };
            writeln!(out, "{}  {name:17}  {words}", if *passed { "pass" } else { "FAIL" })?;
        }
        self.divergence.as_ref().map_or(Ok(()), |divergence| divergence.fmt(out))
    }
}
