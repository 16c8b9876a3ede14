//! Approximate rows from running a chain.

use perfecta::mcmc::{Approximation, Length, Mcmc};
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::run::{Run, Source};
use crate::states;
use crate::work::{Work, read_with, warn};

/// `length` is a distance, sweeps and steps, of which the sweeps count if the others are absent. `walk` is the
/// chain, the start and the thinning.
#[pyfunction]
pub(crate) fn approximate(
    py: Python<'_>,
    model: &Model,
    rows: u64,
    seed: u64,
    length: (Option<f64>, u64, Option<u64>),
    walk: (Option<String>, Option<states::Source<'_>>, Option<u64>),
    work: Work,
) -> Result<Run> {
    let ((distance, sweeps, steps), (chain, start, thin)) = (length, walk);
    let length =
        distance.map(Length::Distance).or(steps.map(Length::Steps)).unwrap_or(Length::Sweeps(sweeps));
    let start = start.as_ref().map(states::Source::open).transpose()?;
    let chains = read_with(py, work, |reader, control, _| {
        let start = start.map(|start| start.all(&model.0, reader)).transpose()?;
        Ok(Approximation::new(&model.0, rows, &Mcmc { length, chain, start, thin }, seed, control)?)
    })?;
    chains.notes().iter().try_for_each(|note| warn(py, note))?;
    Ok(Run(Source::Chains(chains, model.0.clone())))
}
