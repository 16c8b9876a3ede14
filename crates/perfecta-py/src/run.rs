//! Runs, whose rows become arrays.

use std::ops::Range;

use numpy::{Element, PyArray1, PyArrayMethods};
use perfecta::{Control, Observable, Receipt, Tally, Values};
use pyo3::prelude::*;

use crate::error::Result;
use crate::report::json;
use crate::states::Cells;
use crate::work::Work;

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

/// Cells, with their receipt as JSON.
pub(crate) type Drawn = (Cells, String);

/// The states of some rows, or their observables if any are named. `progress` is told the size of each batch.
pub(crate) fn cells(
    run: &perfecta::Run,
    range: Range<u64>,
    observables: &[Observable],
    control: &Control,
    progress: impl FnMut(usize),
) -> perfecta::Result<(Cells, Tally)> {
    if observables.is_empty() {
        let (rows, tally) = run.collect(range, control, progress)?;
        return Ok((rows.into(), tally));
    }
    let (table, tally) = run.observe(range, observables, control, progress)?;
    Ok((Cells::Observed(table), tally))
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Run(pub perfecta::Run);

#[pymethods]
impl Run {
    /// The rows from `start` up to `end`.
    fn draw(&self, py: Python<'_>, start: u64, end: u64, observe: Vec<String>, work: Work) -> Result<Drawn> {
        let (cells, tally) = self.watched(py, start..end, &observe, work)?;
        Ok((cells, json(&self.0.receipt(tally))))
    }

    /// The rows of one shard of so many.
    fn draw_shard(
        &self,
        py: Python<'_>,
        index: u64,
        count: u64,
        observe: Vec<String>,
        work: Work,
    ) -> Result<Drawn> {
        let (cells, tally) = self.watched(py, self.0.plan().shard(index, count)?, &observe, work)?;
        Ok((cells, json(&self.0.shard_receipt(tally, index, count)?)))
    }
}

impl Run {
    fn watched(
        &self,
        py: Python<'_>,
        range: Range<u64>,
        names: &[String],
        work: Work,
    ) -> Result<(Cells, Tally)> {
        let observables = observables(names)?;
        let total = range.end.saturating_sub(range.start);
        if !observables.is_empty() {
            return work.run(py, |control, watch| {
                Ok(cells(&self.0, range, &observables, control, watch.counter(total))?)
            });
        }
        let mut blank = self.0.plan().columns().blank_rows(0);
        blank.reserve(total)?;
        match blank.into_values() {
            Values::I8(_) => self.fill_array::<i8>(py, range, work),
            Values::I16(_) => self.fill_array::<i16>(py, range, work),
            Values::I32(_) => self.fill_array::<i32>(py, range, work),
        }
    }

    /// Draws into an array of NumPy's own, whose large pages make fresh memory several times cheaper to touch.
    fn fill_array<T: Element + Copy + 'static>(
        &self,
        py: Python<'_>,
        range: Range<u64>,
        work: Work,
    ) -> Result<(Cells, Tally)> {
        let total = range.end.saturating_sub(range.start);
        let width = self.0.plan().columns().labels().len();
        let array = PyArray1::<T>::zeros(py, total as usize * width, false);
        let mut writable = array.readwrite();
        let mut targets = writable.as_slice_mut()?.chunks_exact_mut(width);
        let tally = work.run(py, |control, watch| {
            let mut progress = watch.counter(total);
            self.0.stream(range, control, Ok, |rows| {
                let batch = rows.slices::<T>().expect("the rows have the type of their columns");
                batch.zip(&mut targets).for_each(|(row, target)| target.copy_from_slice(row));
                progress(rows.len());
                Ok(())
            })
        })?;
        Ok((Cells::Array(array.as_any().clone().unbind()), tally))
    }
}
