//! Partition functions, marginals and audits.

use perfecta::estimate::{Accuracy, AuditSettings, Estimator, Marginals, Take};
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::reading::Keywords;
use crate::report::{Content, Report};
use crate::run::Options;
use crate::states::{Source, States};
use crate::work::{Work, read_with};

/// The seed, the options and the work of an [`Estimator`].
#[derive(FromPyObject)]
pub(crate) struct Means(u64, Options, Work);

impl Means {
    fn run(
        self,
        py: Python<'_>,
        job: impl FnOnce(&Estimator, &mut perfecta_io::Reader, &dyn Fn(f64)) -> perfecta_io::Result<Content>
        + Send,
    ) -> Result<Report> {
        let (seed, options) = (self.0, self.1.parse()?);
        read_with(py, self.2, |reader, control, watch| {
            let estimator = Estimator { seed, options, control: control.clone() };
            job(&estimator, reader, &|share| watch.advance(share)).map(Report)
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
    means.run(py, |estimator, _, progress| {
        Ok(Content::Count(estimator.count(&model.0, Accuracy { error, confidence }, progress)?))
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
    means.run(py, |estimator, _, progress| {
        let (pairs, accuracy) =
            (pairs.map_or_else(|| Marginals::edges(&model.0), Ok)?, Accuracy { error, confidence });
        Ok(Content::Marginals(estimator.marginals(&model.0, &pairs, accuracy, progress)?))
    })
}

/// `counts` says how often each of the states in an array occurred.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub(crate) fn audit(
    py: Python<'_>,
    model: &Model,
    states: Source<'_>,
    counts: Option<Vec<u64>>,
    false_alarm: f64,
    exact_rows: Option<u64>,
    ordered: bool,
    means: Means,
    keywords: Keywords,
) -> Result<Report> {
    let (states, settings) = (states.open()?, AuditSettings { false_alarm, exact_rows, ordered });
    means.run(py, |estimator, reader, progress| {
        if let States::File(path) = states {
            keywords.apply(reader)?;
            return Ok(Content::Audit(reader.audit(path, &model.0, estimator, settings, progress)?.into()));
        }
        let feed = |take: &mut Take| {
            let mut counts = counts.as_deref();
            states.feed(&model.0, reader, &estimator.control, |rows| {
                Ok(take(&rows, counts.as_mut().and_then(|counts| counts.split_off(..rows.len())))?)
            })
        };
        Ok(Content::Audit(estimator.audit_batches(&model.0, feed, settings, progress)?.into()))
    })
}
