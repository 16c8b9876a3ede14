//! Runs, whose rows become arrays.

use std::ops::Range;

use numpy::IntoPyArray;
use perfecta::limits::reserve_rows;
use perfecta::mcmc::Approximation;
use perfecta::window::WindowRun;
use perfecta::{Control, Model, Observable, Receipt, Rows};
use pyo3::prelude::*;

use crate::error::Result;
use crate::report::json;
use crate::states::into_array;
use crate::work::Work;

/// The method, the chain, epsilon, the memory and the effort, as the command line takes them.
#[derive(FromPyObject)]
pub(crate) struct Options(Option<String>, Option<String>, Option<String>, Option<String>, f64);

impl Options {
    pub fn parse(self) -> Result<perfecta::Options> {
        let Self(method, chain, epsilon, memory, effort) = self;
        let mut options = perfecta::Options { effort, ..Default::default() };
        for (name, text) in [("method", method), ("chain", chain), ("epsilon", epsilon), ("memory", memory)] {
            text.iter().try_for_each(|text| options.set(name, text))?;
        }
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

/// Where rows come from.
pub(crate) enum Source {
    Whole(perfecta::Run),
    Piece(WindowRun),
    /// With their model. They give all their rows at once, whatever range is asked for.
    Chains(Approximation, Model),
}

impl Source {
    fn stream<T: Send>(
        &self,
        range: Range<u64>,
        control: &Control,
        map: impl Fn(Rows) -> perfecta::Result<T> + Sync,
        mut sink: impl FnMut(T),
    ) -> perfecta::Result<Receipt> {
        let sink = |batch| {
            sink(batch);
            Ok(())
        };
        match self {
            Self::Whole(run) => run.stream(range, control, map, sink).map(|tally| run.receipt(tally)),
            Self::Piece(run) => run.stream(range, control, map, sink),
            Self::Chains(chains, _) => chains.stream(control, map, sink).map(|()| chains.receipt()),
        }
    }

    fn no_rows(&self) -> Rows {
        match self {
            Self::Whole(run) => run.plan().model().blank_rows(0),
            Self::Piece(run) => run.window().blank_rows(),
            Self::Chains(_, model) => model.blank_rows(0),
        }
    }

    /// The model that evaluates these observables on the rows.
    fn observed_by(&self, observables: &[Observable]) -> perfecta::Result<&Model> {
        match self {
            Self::Whole(run) => Ok(run.plan().model()),
            Self::Chains(_, model) => Ok(model),
            Self::Piece(run) => run.window().check_observables(observables).map(|()| run.window().layout()),
        }
    }
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Run(pub Source);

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
        let (observables, total) = (observables(&observe)?, end.saturating_sub(start));
        if observables.is_empty() {
            let mut all = self.0.no_rows();
            all.reserve(total)?;
            let receipt = work.run(py, |control, watch| {
                Ok(self.0.stream(start..end, control, Ok, |rows| {
                    all.append(&rows);
                    watch.advance(all.len() as f64 / total as f64);
                })?)
            })?;
            return Ok((into_array(py, all.into_values()), json(&receipt)));
        }
        let mut table = Vec::new();
        reserve_rows(&mut table, total, observables.len())?;
        let receipt = work.run(py, |control, watch| {
            let observer = self.0.observed_by(&observables)?.observer(&observables);
            let sink = |numbers: Vec<f64>| {
                table.extend(numbers);
                watch.advance((table.len() / observables.len()) as f64 / total as f64);
            };
            Ok(self.0.stream(start..end, control, |rows| observer.observe(&rows), sink)?)
        })?;
        Ok((table.into_pyarray(py).into_any(), json(&receipt)))
    }
}
