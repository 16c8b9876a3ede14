//! The library's reports, as words, as JSON and as charts.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use perfecta::analysis::{Coupling, Mixing};
use perfecta::estimate::{Audit, Count, Marginals};
use perfecta_io::{OutputFile, escaped_lines};
use perfecta_plot::Format;
use pyo3::prelude::*;
use serde::Serialize;

use crate::error::Result;

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("reports have only text as keys")
}

pub(crate) enum Content {
    Count(Count),
    Marginals(Marginals),
    Audit(Box<Audit>),
    Mixing(Box<Mixing>),
    Coupling(Box<Coupling>),
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Report(pub Content);

#[pymethods]
impl Report {
    /// The report in words, and as JSON.
    fn forms(&self) -> (String, String) {
        fn forms(report: &(impl Display + Serialize)) -> (String, String) {
            (escaped_lines(&report.to_string()), json(report))
        }
        match &self.0 {
            Content::Count(report) => forms(report),
            Content::Marginals(report) => forms(report),
            Content::Audit(report) => forms(report),
            Content::Mixing(report) => forms(report),
            Content::Coupling(report) => forms(report),
        }
    }

    fn mar(&self) -> Option<String> {
        if let Content::Marginals(report) = &self.0 { Some(report.to_mar()) } else { None }
    }

    fn chart(&self, beside: Option<&Self>) -> Result<Chart> {
        Ok(Chart(match (&self.0, beside.map(|report| &report.0)) {
            (Content::Mixing(mixing), None) => perfecta_plot::Chart::mixing(mixing, None)?,
            (Content::Mixing(mixing), Some(Content::Coupling(coupling))) => {
                perfecta_plot::Chart::mixing(mixing, Some(coupling))?
            }
            (Content::Audit(audit), None) => perfecta_plot::Chart::audit(audit),
            (Content::Coupling(coupling), None) => perfecta_plot::Chart::coupling(coupling),
            _ => return Err(perfecta::Error::Invalid("these reports make no chart".into()).into()),
        }))
    }
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Chart(perfecta_plot::Chart);

#[pymethods]
impl Chart {
    fn svg(&self, py: Python<'_>) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.0.render(Format::Svg))?)
    }

    fn png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.0.render(Format::Png))?)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        py.detach(|| {
            let (bytes, mut file) = (self.0.render(Format::of(&path)?)?, OutputFile::create(&path)?);
            file.write_all(&bytes).map_err(perfecta_io::Error::Write)?;
            Ok(file.commit()?)
        })
    }
}
