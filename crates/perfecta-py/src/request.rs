//! Requests for rows, and their plans.

use std::io::Write;
use std::path::PathBuf;

use perfecta::Control;
use perfecta::mcmc::{Length, Mcmc};
use perfecta_io::{Encoder, Format, OutputFile, Writer, escaped_lines};
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::report::json;
use crate::run::Run;
use crate::states::{Cells, Source};
use crate::work::{Options, Work, read, read_with, warn};

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Request(pub perfecta::Request);

#[pymethods]
impl Request {
    #[new]
    fn new(model: &Model, rows: u64) -> Self {
        Self(perfecta::Request::new(&model.0).rows(rows))
    }

    fn only(&self, columns: Vec<usize>) -> Self {
        Self(self.0.clone().only(columns))
    }

    fn window(&self, sides: Vec<usize>) -> Self {
        Self(self.0.clone().window(sides))
    }

    fn offset(&self, corner: Vec<i64>) -> Self {
        Self(self.0.clone().offset(corner))
    }

    /// `length` is a distance, sweeps and steps.
    fn mcmc(
        &self,
        py: Python<'_>,
        length: (Option<f64>, Option<u64>, Option<u64>),
        chain: Option<String>,
        start: Option<Source<'_>>,
        thin: Option<u64>,
    ) -> Result<Self> {
        let length = Length::one_of(length.0, length.1, length.2)?;
        let start = start.as_ref().map(Source::open).transpose()?;
        let start = read(py, |reader| start.map(|start| start.all(self.0.model(), reader)).transpose())?;
        Ok(Self(self.0.clone().mcmc(Mcmc { length, chain, start, thin })))
    }

    /// An empty array of the type that its rows have.
    fn no_rows(&self) -> Result<Cells> {
        Ok(self.0.columns(&Control::default())?.blank_rows(0).into())
    }

    fn picture(&self, py: Python<'_>, states: Source<'_>, rows: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(py, &states, rows, Format::Png, &mut bytes)?;
        Ok(bytes)
    }

    fn save(&self, py: Python<'_>, states: Source<'_>, rows: u64, path: PathBuf) -> Result<()> {
        let format = Format::of(&path)?;
        let mut file = OutputFile::create(&path)?;
        self.write(py, &states, rows, format, &mut file)?;
        Ok(file.commit()?)
    }

    /// A plan that may say that the model is out of reach.
    fn plan(&self, py: Python<'_>, options: Options, work: Work) -> Result<Plan> {
        let request = self.0.clone().options(options.parse()?);
        let plan = work.run(py, |control, _| Ok(request.plan(control)?))?;
        plan.notes().try_for_each(|note| warn(py, note))?;
        Ok(Plan(plan))
    }
}

impl Request {
    /// Writes states that have its columns.
    fn write(
        &self,
        py: Python<'_>,
        states: &Source<'_>,
        rows: u64,
        format: Format,
        out: impl Write + Send,
    ) -> Result<()> {
        let states = states.open()?;
        read_with(py, Work::default(), |_, control, _| {
            let columns = self.0.columns(control)?;
            let encoder = Encoder::new(format, &columns);
            let mut writer = Writer::new(&encoder, rows, out)?;
            states.feed_cells(columns.labels().len(), control, |rows| writer.write(encoder.encode(rows)?))?;
            writer.finish()
        })
    }
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Plan(perfecta::Plan);

#[pymethods]
impl Plan {
    fn check_reach(&self) -> Result<()> {
        Ok(self.0.check_reach()?)
    }

    /// The plan in words, and as JSON.
    fn forms(&self) -> (String, String) {
        (escaped_lines(&self.0.to_string()), json(&self.0.to_json()))
    }

    fn seconds(&self) -> f64 {
        self.0.seconds()
    }

    fn block_rows(&self) -> u64 {
        self.0.block_rows()
    }

    /// The first row of a shard, and the one after its last.
    fn shard(&self, index: u64, count: u64) -> Result<(u64, u64)> {
        let range = self.0.shard(index, count)?;
        Ok((range.start, range.end))
    }

    fn start(&self, py: Python<'_>, seed: u64, work: Work) -> Result<Run> {
        work.run(py, |control, _| Ok(Run(perfecta::Run::new(self.0.clone(), seed, control)?)))
    }
}

/// The measured speed of every method, in words and as JSON.
#[pyfunction]
pub(crate) fn compare(
    py: Python<'_>,
    model: &Model,
    options: Options,
    work: Work,
) -> Result<(String, String)> {
    let options = options.parse()?;
    let comparison = work.run(py, |control, _| Ok(perfecta::compare(&model.0, &options, control)?))?;
    Ok((comparison.to_string(), json(&comparison)))
}
