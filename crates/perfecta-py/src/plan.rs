//! Plans for whole rows, for some variables, and for windows of infinite lattices.

use perfecta::Control;
use perfecta::window::{Window, WindowRun};
use perfecta_io::escaped_lines;
use pyo3::prelude::*;

use crate::error::Result;
use crate::model::Model;
use crate::report::json;
use crate::run::{Options, Run, Source};
use crate::states::into_array;
use crate::work::Work;

enum Kind {
    Whole(Box<perfecta::Plan>),
    Piece(Box<Window>),
}

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Plan(Kind);

fn make(
    py: Python<'_>,
    options: Options,
    work: Work,
    kind: impl FnOnce(&perfecta::Options, &Control) -> perfecta::Result<Kind> + Send,
) -> Result<Plan> {
    let options = options.parse()?;
    work.run(py, |control, _| Ok(Plan(kind(&options, control)?)))
}

#[pymethods]
impl Plan {
    /// A plan that may say that the model is out of reach.
    #[staticmethod]
    fn whole(py: Python<'_>, model: &Model, rows: u64, options: Options, work: Work) -> Result<Self> {
        make(py, options, work, |options, control| {
            Ok(Kind::Whole(perfecta::Plan::survey(&model.0, rows, options, control)?.into()))
        })
    }

    #[staticmethod]
    fn only(
        py: Python<'_>,
        model: &Model,
        columns: Vec<usize>,
        rows: u64,
        options: Options,
        work: Work,
    ) -> Result<Self> {
        let labels: Vec<_> = columns.into_iter().map(|column| model.0.labels().get(column)).collect();
        make(py, options, work, |options, control| {
            Ok(Kind::Piece(Window::only(&model.0, &labels, rows, options, control)?.into()))
        })
    }

    /// `window` is the lattice's name, the sides and the first corner.
    #[staticmethod]
    fn window(
        py: Python<'_>,
        model: &Model,
        window: (String, Vec<usize>, Vec<i64>),
        rows: u64,
        options: Options,
        work: Work,
    ) -> Result<Self> {
        let (lattice, sides, offset) = (window.0.parse()?, window.1, window.2);
        make(py, options, work, |options, control| {
            Ok(Kind::Piece(
                Window::of_lattice(lattice, &model.0, &sides, &offset, rows, options, control)?.into(),
            ))
        })
    }

    fn check_reach(&self) -> Result<()> {
        if let Kind::Whole(plan) = &self.0 { Ok(plan.check_reach()?) } else { Ok(()) }
    }

    /// The plan in words, and as JSON.
    fn forms(&self) -> (String, String) {
        match &self.0 {
            Kind::Whole(plan) => (escaped_lines(&plan.to_string()), json(&plan.to_json())),
            Kind::Piece(window) => (escaped_lines(&window.to_string()), json(&window.to_json())),
        }
    }

    fn seconds(&self) -> f64 {
        match &self.0 {
            Kind::Whole(plan) => plan.seconds(),
            Kind::Piece(window) => window.seconds(),
        }
    }

    fn block_rows(&self) -> u64 {
        match &self.0 {
            Kind::Whole(plan) => plan.block_rows(),
            Kind::Piece(window) => window.block_rows(),
        }
    }

    /// The rows at which `count` shards start, and the end of the last.
    fn cuts(&self, count: u64) -> Result<Vec<u64>> {
        let shard = |index: u64| match &self.0 {
            Kind::Whole(plan) => plan.shard(index, count),
            Kind::Piece(window) => window.shard(index, count),
        };
        let ends = (0..count).map(|index| shard(index).map(|range| range.end));
        Ok([Ok(0)].into_iter().chain(ends).collect::<perfecta::Result<_>>()?)
    }

    /// A model with the labels, the shape and the values of the columns, for writing rows.
    fn layout(&self) -> Model {
        Model(match &self.0 {
            Kind::Whole(plan) => plan.model().clone(),
            Kind::Piece(window) => window.layout().clone(),
        })
    }

    /// An empty array of the type that rows have.
    fn no_rows<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        let rows = match &self.0 {
            Kind::Whole(plan) => plan.model().blank_rows(0),
            Kind::Piece(window) => window.blank_rows(),
        };
        into_array(py, rows.into_values())
    }

    fn start(&self, py: Python<'_>, seed: u64, work: Work) -> Result<Run> {
        work.run(py, |control, _| {
            Ok(Run(match &self.0 {
                Kind::Whole(plan) => Source::Whole(perfecta::Run::new(*plan.clone(), seed, control)?),
                Kind::Piece(window) => Source::Piece(WindowRun::new(*window.clone(), seed, control)?),
            }))
        })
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
