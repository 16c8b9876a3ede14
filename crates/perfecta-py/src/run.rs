//! Plans and runs.

use numpy::IntoPyArray;
use perfecta::Observable;
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::report::json;
use crate::states::into_array;
use crate::work::Work;

/// The method, the chain, epsilon, the memory and the effort, as the command line takes them.
#[derive(FromPyObject)]
pub(crate) struct Options(Option<String>, Option<String>, Option<String>, Option<String>, f64);

impl Options {
    pub fn parse(self) -> Result<perfecta::Options> {
        let (Self(method, chain, epsilon, memory, effort), defaults) = (self, perfecta::Options::default());
        let epsilon = epsilon.map_or(Ok(defaults.epsilon), |text| text.parse())?;
        let memory = memory.map_or(Ok(defaults.memory), |text| perfecta::Options::parse_memory(&text))?;
        Ok(perfecta::Options { method, chain, epsilon, memory, effort })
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

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Plan(perfecta::Plan);

#[pymethods]
impl Plan {
    /// A plan that may say that the model is out of reach.
    #[new]
    fn new(py: Python<'_>, model: &Model, rows: u64, options: Options, work: Work) -> Result<Self> {
        let options = options.parse()?;
        work.run(py, |control, _| Ok(Self(perfecta::Plan::survey(&model.0, rows, &options, control)?)))
    }

    fn check_reach(&self) -> Result<()> {
        Ok(self.0.check_reach()?)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn json(&self) -> String {
        self.0.to_json().to_string()
    }

    fn seconds(&self) -> f64 {
        self.0.seconds()
    }

    fn shard(&self, index: u64, count: u64) -> Result<(u64, u64)> {
        Ok(self.0.shard(index, count).map(|range| (range.start, range.end))?)
    }
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Run(perfecta::Run);

#[pymethods]
impl Run {
    #[new]
    fn new(
        py: Python<'_>,
        model: &Model,
        rows: u64,
        seed: u64,
        options: Options,
        work: Work,
    ) -> Result<Self> {
        let options = options.parse()?;
        work.run(py, |control, _| {
            let plan = perfecta::Plan::new(&model.0, rows, &options, control)?;
            Ok(Self(perfecta::Run::new(plan, seed, control)?))
        })
    }

    fn block_rows(&self) -> u64 {
        self.0.plan().block_rows()
    }

    /// The cells of some rows, or their observables if any are named, with the receipt as JSON.
    fn draw<'py>(
        &self,
        py: Python<'py>,
        start: u64,
        end: u64,
        observe: Vec<String>,
        work: Work,
    ) -> Result<(Bound<'py, PyAny>, String)> {
        let (run, observables, mut done) = (&self.0, observables(&observe)?, 0);
        let total = end.saturating_sub(start);
        let mut share = |rows: usize| {
            done += rows;
            done as f64 / total as f64
        };
        if observables.is_empty() {
            let (rows, tally) = work.run(py, |control, watch| {
                Ok(run.collect(start..end, control, |rows| watch.advance(share(rows)))?)
            })?;
            return Ok((into_array(py, rows), json(&run.receipt(tally))));
        }
        let mut table = reserve_numbers(total, observables.len())?;
        let tally = work.run(py, |control, watch| {
            let observer = run.plan().model().observer(&observables);
            let sink = |numbers: Vec<f64>| {
                watch.advance(share(numbers.len() / observables.len()));
                table.extend(numbers);
                Ok(())
            };
            run.stream(start..end, control, |rows| observer.observe(&rows), sink)
        })?;
        Ok((table.into_pyarray(py).into_any(), json(&run.receipt(tally))))
    }
}

/// Room for a table of observables, or an error where an allocation would end the process.
pub(crate) fn reserve_numbers(rows: u64, columns: usize) -> perfecta::Result<Vec<f64>> {
    let mut table = Vec::new();
    table.try_reserve_exact(usize::try_from(rows).unwrap_or(usize::MAX).saturating_mul(columns)).map_err(
        |_| perfecta::Error::Invalid(format!("{rows} rows do not fit in memory; take them in batches")),
    )?;
    Ok(table)
}
