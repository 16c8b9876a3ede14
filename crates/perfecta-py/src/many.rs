//! Many small jobs in one call.

use numpy::{PyArrayMethods, PyReadonlyArray1};
use perfecta::{Control, Draws, Imputation, Run};
use pyo3::prelude::*;

use crate::error::Result;
use crate::labels::Labels;
use crate::model::Model;
use crate::report::json;
use crate::request::Request;
use crate::run::{Drawn, cells, observables};
use crate::work::Means;

/// The cells and the receipt of each request, which are the items of a list from number `first` on.
#[pyfunction]
pub(crate) fn sample_many(
    py: Python<'_>,
    requests: Vec<PyRef<'_, Request>>,
    first: u64,
    observe: Vec<String>,
    means: Means,
) -> Result<Vec<Drawn>> {
    let (seed, options, work) = means.parse()?;
    let observables = observables(&observe)?;
    let items = requests.iter().zip(first..);
    let requests: Vec<_> =
        items.map(|(request, item)| request.0.clone().options(options.clone()).item(item)).collect();
    let draw = |run: &Run, control: &Control| {
        let (cells, tally) = cells(run, 0..run.plan().rows(), &observables, control, |_| {})?;
        Ok((cells, json(&run.receipt(tally))))
    };
    let name = |place: usize| format!("models[{}]", first + place as u64);
    work.run(py, |control, watch| {
        Ok(perfecta::run_many(&requests, seed, control, name, draw, |share| watch.advance(share))?)
    })
}

/// The place of each variable among the columns of a table.
#[pyfunction]
pub(crate) fn answer_columns(labels: &Labels, names: Vec<String>) -> Result<Vec<usize>> {
    Ok(perfecta_io::answer_columns(&labels.0, &names)?)
}

/// The cells row by row, the variables whose cells are text instead, and a function that names a row by its number.
#[derive(FromPyObject)]
pub(crate) struct Table<'py>(PyReadonlyArray1<'py, f64>, Vec<(usize, Vec<String>)>, Py<PyAny>);

/// The cells of so many completions of each row, with the receipt as JSON.
#[pyfunction]
pub(crate) fn impute(
    py: Python<'_>,
    model: &Model,
    table: Table<'_>,
    completions: u64,
    means: Means,
) -> Result<Drawn> {
    let Table(cells, texts, namer) = table;
    let (seed, options, work) = means.parse()?;
    let name = |row: usize| {
        let name = Python::attach(|py| namer.call1(py, (row,)).ok()?.extract::<String>(py).ok());
        name.unwrap_or_else(|| format!("row {row}"))
    };
    let mut cells = cells.to_vec()?;
    for (variable, texts) in texts {
        let column = cells.iter_mut().skip(variable).step_by(model.0.labels().len());
        for (row, (cell, text)) in column.zip(&texts).enumerate() {
            let value = perfecta_io::answer(model.0.columns(), variable, text);
            *cell = value.map_err(|error| perfecta::Error::Invalid(format!("{}: {error}", name(row))))?;
        }
    }
    let Draws { rows, receipt } = work.run(py, |control, watch| {
        let imputation = Imputation::new(&model.0, &cells, name)?.completions(completions).options(options);
        Ok(imputation.sample_with(seed, control, |share| watch.advance(share))?)
    })?;
    Ok((rows.into(), json(&receipt)))
}
