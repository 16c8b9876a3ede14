//! The library's reports, as words, as JSON and as charts.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use perfecta::analysis::{Coupling, Mixing};
use perfecta::estimate::{Audit, Count, Marginals};
use perfecta_io::{OutputFile, escaped_lines};
use perfecta_plot::{Chart, Format};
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

    fn chart(&self, beside: Option<&Self>) -> Result<Figure> {
        Ok(Figure(match (&self.0, beside.map(|report| &report.0)) {
            (Content::Mixing(mixing), None) => Chart::mixing(mixing, None)?,
            (Content::Mixing(mixing), Some(Content::Coupling(coupling))) => {
                Chart::mixing(mixing, Some(coupling))?
            }
            (Content::Audit(audit), None) => Chart::audit(audit),
            (Content::Coupling(coupling), None) => Chart::coupling(coupling),
            _ => return Err(perfecta::Error::Invalid("these reports make no chart".into()).into()),
        }))
    }
}

/// A chart. A notebook shows it.
#[pyclass(frozen, module = "perfecta")]
pub(crate) struct Figure(Chart);

#[pymethods]
impl Figure {
    /// Render it as SVG.
    fn svg(&self, py: Python<'_>) -> Result<String> {
        Ok(String::from_utf8(py.detach(|| self.0.render(Format::Svg))?).expect("SVG is text"))
    }

    /// Render it as PNG.
    fn png(&self, py: Python<'_>) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.0.render(Format::Png))?)
    }

    /// Write it to an `.svg` or `.png` file.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        py.detach(|| {
            let (bytes, mut file) = (self.0.render(Format::of(&path)?)?, OutputFile::create(&path)?);
            file.write_all(&bytes).map_err(perfecta_io::Error::Write)?;
            Ok(file.commit()?)
        })
    }

    fn _repr_svg_(&self, py: Python<'_>) -> Result<String> {
        self.svg(py)
    }

    fn _repr_png_(&self, py: Python<'_>) -> Result<Vec<u8>> {
        self.png(py)
    }
}
