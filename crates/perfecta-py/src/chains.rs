//! Explicit chains, couplings and distances between laws.

use numpy::PyReadonlyArray1;
use perfecta::analysis::{self, CouplingOptions, MixingOptions};
use pyo3::prelude::*;

use crate::error::Result;
use crate::graph::Matrix;
use crate::model::Model;
use crate::report::{Content, Report};
use crate::work::{Work, warn};

/// The fields of [`MixingOptions`], in order.
#[derive(FromPyObject)]
pub(crate) struct Curve(f64, Option<String>, Option<f64>, u64);

impl From<Curve> for MixingOptions {
    fn from(Curve(tv, start, floor, steps): Curve) -> Self {
        Self { tv, start, floor, steps }
    }
}

#[pyfunction]
pub(crate) fn matrix_mixing(py: Python<'_>, matrix: &Matrix, curve: Curve, work: Work) -> Result<Report> {
    let chain = py.detach(|| matrix.0.transitions())?;
    chain.notes().iter().try_for_each(|note| warn(py, note))?;
    work.run(py, |control, _| Ok(Report(Content::Mixing(chain.mixing(&curve.into(), control)?.into()))))
}

#[pyfunction]
pub(crate) fn mixing(
    py: Python<'_>,
    model: &Model,
    chain: Option<&str>,
    curve: Curve,
    work: Work,
) -> Result<Report> {
    work.run(py, |control, _| {
        Ok(Report(Content::Mixing(model.0.mixing(chain, &curve.into(), control)?.into())))
    })
}

/// The fields of [`CouplingOptions`], in order.
type Runs = (Option<String>, Option<String>, Option<usize>, Option<u64>, Option<[Vec<i64>; 2]>, f64, bool);

#[pyfunction]
pub(crate) fn couple(py: Python<'_>, model: &Model, runs: Runs, seed: u64, work: Work) -> Result<Report> {
    let (chain, coupling, runs, steps, starts, tv, true_distance) = runs;
    let options = CouplingOptions { chain, coupling, runs, steps, starts, tv, true_distance };
    work.run(py, |control, _| Ok(Report(Content::Coupling(model.0.couple(&options, seed, control)?.into()))))
}

#[pyfunction]
pub(crate) fn total_variation(
    first: PyReadonlyArray1<'_, f64>,
    second: PyReadonlyArray1<'_, f64>,
) -> Result<f64> {
    Ok(analysis::total_variation(first.as_slice()?, second.as_slice()?)?)
}

#[pyfunction]
pub(crate) fn optimal_coupling(
    first: PyReadonlyArray1<'_, f64>,
    second: PyReadonlyArray1<'_, f64>,
) -> Result<Vec<(usize, usize, f64)>> {
    Ok(analysis::optimal_coupling(first.as_slice()?, second.as_slice()?)?)
}
