//! Exact pieces of samples that are never drawn whole: windows of infinite lattices, and a few variables of huge models.
//!
//! ```
//! use perfecta::window::{Lattice, Window};
//! use perfecta::{Control, Model, Options};
//!
//! let (lattice, control) = ("infinite:2".parse::<Lattice>()?, Control::default());
//! let model = Model::hard_core(&lattice.edge(), 1.0)?;
//! let window = Window::of_lattice(lattice, &model, &[8, 8], &[-4, 100], 10, &Options::default(), &control)?;
//! let draws = window.sample(1, &control)?;
//! assert_eq!((draws.rows.len(), draws.rows.columns()), (10, 64));
//! assert_eq!(window.labels().get(1), "-4_101");
//! # Ok::<(), perfecta::Error>(())
//! ```

mod backward;
mod finite;
mod forward;
mod infinite;
mod lattice;
mod lattice_pilot;
mod noise;
mod run;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use finite::{Finite, TRIALS};
use infinite::Infinite;
pub use lattice::{Lattice, MAX_DIMENSION};
use lattice::{Point, Region};
use noise::Noise;
pub use run::WindowRun;
use serde_json::{Value, json};

use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::graph::Labels;
use crate::limits::{MAX_VARIABLES, check_rows};
use crate::method::{Method, Options};
use crate::model::{Model, Observable};
use crate::plan::Plan;

/// About the least that sampling a whole model costs, per variable and row.
const WHOLE_COST: f64 = 10.0;
/// What a pilot of backward evaluation may cost at effort 1.
const PATIENCE: f64 = 5e8;
/// The sweeps that the whole bound gets to die out, before whole rows are considered.
const QUICK_SWEEPS: u32 = 256;

/// How some rows of some variables will be drawn. Like a [`Plan`], it does not depend on the seed.
#[derive(Clone)]
pub struct Window {
    model: Model,
    rows: u64,
    /// The model's column of each of the window's. Empty on a lattice.
    columns: Vec<usize>,
    layout: Arc<OnceLock<Model>>,
    shape: Option<Vec<usize>>,
    source: Arc<Source>,
}

enum Source {
    Infinite(Infinite),
    /// With the cost of a row.
    Finite(Finite, f64),
    /// Whole rows, of which the other columns are dropped.
    Whole(Plan),
}

impl Window {
    /// A box of an infinite lattice, with these sides and this first corner, in row-major order. An empty `offset`
    /// is the origin. `model` is an Ising, hard-core or two-spin model on [`Lattice::edge`].
    ///
    /// With one seed, the same row of all windows is part of one sample of the whole lattice.
    pub fn of_lattice(
        lattice: Lattice,
        model: &Model,
        sides: &[usize],
        offset: &[i64],
        rows: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        check_request(rows, options)?;
        require!(
            allows_coupling(options),
            "an infinite lattice is sampled by cftp, and takes no other method, chain or epsilon"
        );
        let (noise, region) = (Noise::new(lattice, model)?, region(&lattice, sides, offset)?);
        let source = Arc::new(Source::Infinite(Infinite::new(noise, region, rows.max(1), options, control)?));
        let (columns, layout) = Default::default();
        Ok(Self { model: model.clone(), rows, columns, layout, shape: Some(sides.into()), source })
    }

    /// The variables of a model that have these labels, in this order.
    ///
    /// A large binary pairwise model with weak couplings is evaluated only near them. Any other is sampled whole.
    pub fn only(
        model: &Model,
        labels: &[impl AsRef<str>],
        rows: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        check_request(rows, options)?;
        require!(!labels.is_empty(), "name at least one variable to draw");
        let columns =
            labels.iter().map(|label| model.variable(label.as_ref())).collect::<Result<Vec<_>>>()?;
        let labels = Labels::named(columns.iter().map(|&v| model.labels().get(v).into()).collect())?;
        let source = Arc::new(Source::choose(model, &columns, rows, options, control)?);
        let layout = Arc::new(model.layout(labels, None, |column| columns[column]).into());
        Ok(Self { model: model.clone(), rows, columns, layout, shape: None, source })
    }

    /// The label of each column. That of a lattice site is its coordinates, such as `-4_101`.
    pub fn labels(&self) -> &Labels {
        self.layout().labels()
    }

    /// The labels, shape and values of the columns, in the form that writers take. Its weights are all 1, so of its
    /// observables only the magnetization means anything.
    pub fn layout(&self) -> &Model {
        self.layout.get_or_init(|| {
            let Source::Infinite(Infinite { noise, region, .. }) = &*self.source else {
                unreachable!("chosen variables have their layout from the start")
            };
            let name = |point: Point| {
                point[noise.lattice.axes()].iter().map(i64::to_string).collect::<Vec<_>>().join("_")
            };
            let labels = Labels::named(region.runs(1).map(name).collect()).expect("sites are distinct");
            self.model.layout(labels, self.shape.clone(), |_| 0)
        })
    }

    /// Refuses the observables that need a whole state. The others can be evaluated by [`Window::layout`].
    pub fn check_observables(&self, observables: &[Observable]) -> Result<()> {
        require!(
            observables.iter().all(|observable| *observable == Observable::Magnetization),
            "a part of a state has no energy or log-weight; observe its magnetization"
        );
        Ok(())
    }

    /// The values that a column can show.
    fn values(&self, column: usize) -> &[i32] {
        self.model.values(self.columns.get(column).copied().unwrap_or(0))
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The rows of a block, as in [`Plan::block_rows`].
    pub fn block_rows(&self) -> u64 {
        if let Source::Whole(plan) = &*self.source { plan.block_rows() } else { 1 }
    }

    /// The rows of shard `index` of `count`, as in [`Plan::shard`].
    pub fn shard(&self, index: u64, count: u64) -> Result<Range<u64>> {
        if let Source::Whole(plan) = &*self.source {
            return plan.shard(index, count);
        }
        require!(index < count, "there is no shard {index} among {count}, which count from 0");
        let edge = |index: u64| (u128::from(self.rows) * u128::from(index) / u128::from(count)) as u64;
        Ok(edge(index)..edge(index + 1))
    }

    /// A rough time for all rows on one core, from operation counts.
    pub fn seconds(&self) -> f64 {
        match &*self.source {
            Source::Infinite(Infinite { cost, .. }) | Source::Finite(_, cost) => {
                cost * self.rows as f64 / 1e9
            }
            Source::Whole(plan) => plan.seconds(),
        }
    }

    /// The plan as JSON, with the keys of [`Plan::to_json`].
    pub fn to_json(&self) -> Value {
        if let Source::Whole(plan) = &*self.source {
            return plan.to_json();
        }
        json!({
            "model": self.model.name(),
            "variables": self.width(),
            "fixed": self.model.clamps().len(),
            "count": self.rows,
            "in_reach": true,
            "seconds": self.seconds(),
            "parts": self.parts(),
        })
    }

    fn width(&self) -> usize {
        self.shape.as_ref().map_or(self.columns.len(), |sides| sides.iter().product())
    }

    /// The entries of a receipt.
    fn parts(&self) -> Vec<Value> {
        match &*self.source {
            Source::Infinite(Infinite { noise, region, .. }) => vec![json!({
                "method": "cftp",
                "variables": self.width(),
                "kernel": "window",
                "lattice": noise.lattice.to_string(),
                "window": self.shape,
                "offset": region.start[noise.lattice.axes()],
            })],
            Source::Finite(..) => {
                vec![json!({ "method": "cftp", "variables": self.width(), "kernel": "backward" })]
            }
            Source::Whole(plan) => plan.parts.iter().map(|part| part.to_json()).collect(),
        }
    }
}

impl Source {
    /// Backward evaluation if the whole bound dies out, and whole rows are dearer or out of reach.
    fn choose(
        model: &Model,
        columns: &[usize],
        rows: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        let whole = || Plan::new(model, rows, options, control).map(Self::Whole);
        let Some(finite) = Finite::new(model, columns, options)?.filter(|_| allows_coupling(options)) else {
            return whole();
        };
        let patience = PATIENCE * options.effort;
        let budget = WHOLE_COST * (model.labels().len() as u64 * rows.clamp(1, TRIALS)) as f64;
        if let Some(cost) = finite.pilot(budget.min(patience), control)?
            && finite.dies_out(QUICK_SWEEPS, 0.0, control)?
        {
            return Ok(Self::Finite(finite, cost));
        }
        match whole() {
            Err(refusal @ Error::OutOfReach(_)) => match finite.pilot(patience, control)? {
                Some(cost) if finite.dies_out(QUICK_SWEEPS, patience, control)? => {
                    Ok(Self::Finite(finite, cost))
                }
                _ => Err(refusal),
            },
            planned => planned,
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, width) = (self.model.name(), self.width());
        let way = match &*self.source {
            Source::Whole(plan) => return writeln!(out, "{plan}\nOf each row, {width} variables are kept"),
            Source::Infinite(infinite) => {
                writeln!(out, "{name}: a window of {width} sites of {}", infinite.noise.lattice)?;
                infinite
                    .horizon
                    .map(|sweeps| format!("on a box around them, from about {sweeps} sweeps back"))
            }
            Source::Finite(..) => {
                writeln!(out, "{}, of which {width} are drawn", self.model).map(|()| None)?
            }
        };
        let plural = if self.rows == 1 { "" } else { "s" };
        writeln!(out, "{} exact row{plural}: about {:.3} s on one core", self.rows, self.seconds())?;
        writeln!(out, "\n* cftp  evaluated {}", way.as_deref().unwrap_or("backward from each of them"))
    }
}

fn check_request(rows: u64, options: &Options) -> Result<()> {
    check_rows(rows)?;
    options.forced_method().map(drop)
}

/// Whether the options leave coupling from the past open.
fn allows_coupling(options: &Options) -> bool {
    matches!(options.forced_method(), Ok(None | Some(Method::CFTP)))
}

fn region(lattice: &Lattice, sides: &[usize], offset: &[i64]) -> Result<Region> {
    let (dimension, extent) = (lattice.dimension(), lattice.extent());
    require!(sides.len() == dimension, "a window of {lattice} has {dimension} sides, not {}", sides.len());
    require!(
        offset.is_empty() || offset.len() == dimension,
        "an offset in {lattice} has {dimension} coordinates, not {}",
        offset.len()
    );
    let sites = sides.iter().fold(1, |sites: usize, &side| sites.saturating_mul(side));
    require!((1..=MAX_VARIABLES).contains(&sites), "a window must have from 1 to {MAX_VARIABLES} sites");
    let mut region = Region::at(Point::default());
    for ((axis, &side), start) in
        lattice.axes().zip(sides).zip(offset.iter().copied().chain(std::iter::repeat(0)))
    {
        require!(
            (-extent..=extent - side as i64).contains(&start),
            "a window of {lattice} must lie within {extent} of the origin on every axis"
        );
        (region.start[axis], region.end[axis]) = (start, start + side as i64);
    }
    Ok(region)
}
