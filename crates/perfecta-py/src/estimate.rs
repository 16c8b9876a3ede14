//! Partition functions, marginals and audits.

use perfecta::estimate::{Accuracy, Annotations, AuditSettings, Estimator, Marginals, Take};
use perfecta_io::AuditColumns;
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::reading::Keywords;
use crate::report::{Content, Report};
use crate::states::{Source, States};
use crate::work::{Means, read_with};

impl Means {
    fn estimate<T: Send>(
        self,
        py: Python<'_>,
        job: impl FnOnce(&Estimator, &mut perfecta_io::Reader, &dyn Fn(f64)) -> perfecta_io::Result<T> + Send,
    ) -> Result<T> {
        let (seed, options, work) = self.parse()?;
        read_with(py, work, |reader, control, watch| {
            let estimator = Estimator { seed, options, control: control.clone() };
            job(&estimator, reader, &|share| watch.advance(share))
        })
    }
}

#[pyfunction]
pub(crate) fn count(
    py: Python<'_>,
    model: &Model,
    error: f64,
    confidence: f64,
    means: Means,
) -> Result<Report> {
    means.estimate(py, |estimator, _, progress| {
        Ok(Report(Content::Count(estimator.count(&model.0, Accuracy { error, confidence }, progress)?)))
    })
}

/// Without a list of pairs, it takes those that interact.
#[pyfunction]
pub(crate) fn marginals(
    py: Python<'_>,
    model: &Model,
    pairs: Option<Vec<[usize; 2]>>,
    error: f64,
    confidence: f64,
    means: Means,
) -> Result<Report> {
    means.estimate(py, |estimator, _, progress| {
        let (pairs, accuracy) =
            (pairs.map_or_else(|| Marginals::edges(&model.0), Ok)?, Accuracy { error, confidence });
        Ok(Report(Content::Marginals(estimator.marginals(&model.0, &pairs, accuracy, progress)?)))
    })
}

/// The partition function of a model that must be feasible, and what to warn of if it is an estimate.
#[pyfunction]
pub(crate) fn normalizer(
    py: Python<'_>,
    model: &Model,
    error: f64,
    confidence: f64,
    means: Means,
) -> Result<(f64, Option<String>)> {
    means.estimate(py, |estimator, _, progress| {
        let count = estimator.normalizer(&model.0, Accuracy { error, confidence }, progress)?;
        Ok((count.ln_z, count.caveat()))
    })
}

/// The counts, the weights and the sampler's log-probabilities of the states in an array.
type Numbers = (Option<Vec<u64>>, Option<Vec<f64>>, Option<Vec<f64>>);

/// Takes the numbers of the next batch off a column.
fn next_numbers<'a, T>(column: &mut Option<&'a [T]>, rows: usize) -> Option<&'a [T]> {
    column.as_mut().and_then(|rest| rest.split_off(..rows.min(rest.len())))
}

/// `columns` names those of a file that hold its weights and its sampler's log-probabilities.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub(crate) fn audit(
    py: Python<'_>,
    model: &Model,
    states: Source<'_>,
    numbers: Numbers,
    columns: (Option<String>, Option<String>),
    false_alarm: f64,
    exact_rows: Option<u64>,
    ordered: bool,
    means: Means,
    keywords: Keywords,
) -> Result<Report> {
    let (states, settings) = (states.open()?, AuditSettings { false_alarm, exact_rows, ordered });
    means.estimate(py, |estimator, reader, progress| {
        if let States::File(path) = states {
            keywords.apply(reader)?;
            let columns = AuditColumns { weights: columns.0, log_q: columns.1 };
            return Ok(Report(Content::Audit(
                reader.audit(path, &model.0, &columns, estimator, settings, progress)?.into(),
            )));
        }
        let feed = |take: &mut Take| {
            let mut counts = numbers.0.as_deref();
            let mut weights = numbers.1.as_deref();
            let mut log_q = numbers.2.as_deref();
            states.feed(&model.0, reader, &estimator.control, |rows| {
                let annotations = Annotations {
                    counts: next_numbers(&mut counts, rows.len()),
                    weights: next_numbers(&mut weights, rows.len()),
                    log_q: next_numbers(&mut log_q, rows.len()),
                };
                Ok(take(&rows, annotations)?)
            })
        };
        Ok(Report(Content::Audit(estimator.audit_batches(&model.0, feed, settings, progress)?.into())))
    })
}
