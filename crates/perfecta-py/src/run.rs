//! Runs, whose rows become arrays.

use std::ops::Range;

use numpy::IntoPyArray;
use perfecta::{Observable, Receipt, Tally};
use pyo3::prelude::*;

use crate::error::Result;
use crate::report::json;
use crate::states::into_array;
use crate::work::Work;

/// The names and the texts of the options that determine a plan.
#[derive(FromPyObject)]
pub(crate) struct Options(Vec<(String, String)>);

impl Options {
    pub fn parse(self) -> Result<perfecta::Options> {
        let mut options = perfecta::Options::default();
        self.0.iter().try_for_each(|(name, text)| options.set(name, text))?;
        Ok(options)
    }
}

pub(crate) fn observables(names: &[String]) -> perfecta::Result<Vec<Observable>> {
    names.iter().map(|name| name.parse()).collect()
}

/// The proper spelling of an observable's name.
#[pyfunction]
pub(crate) fn observable(name: &str) -> Result<&'static str> {
    Ok(name.parse::<Observable>()?.name())
}

#[pyfunction]
pub(crate) fn fresh_seed() -> Result<u64> {
    Ok(perfecta::fresh_seed()?)
}

/// The receipt of a whole run, from those of its shards, all as JSON.
#[pyfunction]
pub(crate) fn merge_receipts(shards: Vec<String>) -> Result<String> {
    let parse = |text: &String| {
        serde_json::from_str(text).map_err(|error| perfecta::Error::Invalid(error.to_string()))
    };
    Ok(json(&Receipt::merge(shards.iter().map(parse).collect::<perfecta::Result<_>>()?)?))
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Run(pub perfecta::Run);

#[pymethods]
impl Run {
    /// The cells of some rows, or their observables if any are named, with the receipt as JSON.
    fn draw<'py>(
        &self,
        py: Python<'py>,
        start: u64,
        end: u64,
        observe: Vec<String>,
        work: Work,
    ) -> Result<(Bound<'py, PyAny>, String)> {
        let (cells, tally) = self.cells(py, start..end, &observables(&observe)?, work)?;
        Ok((cells, json(&self.0.receipt(tally))))
    }

    /// The same for one shard of so many.
    fn draw_shard<'py>(
        &self,
        py: Python<'py>,
        index: u64,
        count: u64,
        observe: Vec<String>,
        work: Work,
    ) -> Result<(Bound<'py, PyAny>, String)> {
        let (cells, tally) =
            self.cells(py, self.0.plan().shard(index, count)?, &observables(&observe)?, work)?;
        Ok((cells, json(&self.0.shard_receipt(tally, index, count)?)))
    }
}

impl Run {
    fn cells<'py>(
        &self,
        py: Python<'py>,
        range: Range<u64>,
        observables: &[Observable],
        work: Work,
    ) -> Result<(Bound<'py, PyAny>, Tally)> {
        let total = range.end.saturating_sub(range.start);
        if observables.is_empty() {
            let (rows, tally) =
                work.run(py, |control, watch| Ok(self.0.collect(range, control, watch.counter(total))?))?;
            return Ok((into_array(py, rows.into_values()), tally));
        }
        let (table, tally) = work.run(py, |control, watch| {
            Ok(self.0.observe(range, observables, control, watch.counter(total))?)
        })?;
        Ok((table.into_pyarray(py).into_any(), tally))
    }
}
