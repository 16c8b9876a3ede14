//! What a user asks for.

use super::{Plan, Receipt, Run};
use crate::control::Control;
use crate::error::{Result, Spelling, require};
use crate::mcmc::Mcmc;
use crate::method::{Method, Options};
use crate::model::{Columns, Model, Observable, Observer, Rows};
use crate::window;

/// Rows of a model: whole or in part, exact or from a chain. With a seed, it defines every row.
#[derive(Clone, Debug)]
#[must_use]
pub struct Request {
    pub(super) model: Model,
    pub(super) rows: u64,
    pub(super) options: Options,
    pub(super) only: Option<Vec<usize>>,
    pub(super) window: Option<Vec<usize>>,
    pub(super) offset: Option<Vec<i64>>,
    pub(super) mcmc: Option<Mcmc>,
    pub(super) item: Option<u64>,
}

/// Rows and the record of how they were made.
#[derive(Clone, Debug)]
pub struct Draws {
    /// A row per sample and a column per variable.
    pub rows: Rows,
    /// The record.
    pub receipt: Receipt,
}

impl Request {
    /// One whole, exact row by the cheapest method.
    pub fn new(model: &Model) -> Self {
        let model = model.clone();
        let options = Options::default();
        Self { model, rows: 1, options, only: None, window: None, offset: None, mcmc: None, item: None }
    }

    /// This many independent rows.
    pub fn rows(self, rows: u64) -> Self {
        Self { rows, ..self }
    }

    /// Plans with these options.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Uses this method for every part of the model.
    pub fn method(mut self, method: Method) -> Self {
        self.options.method = Some(method);
        self
    }

    /// Only the variables in these columns, in this order. A large binary pairwise model with weak couplings is
    /// evaluated only near them. Any other is sampled whole.
    pub fn only(self, columns: impl Into<Vec<usize>>) -> Self {
        Self { only: Some(columns.into()), ..self }
    }

    /// A box with these sides of a model on an infinite lattice, in row-major order. With one seed, the same row of
    /// all windows is part of one sample of the whole lattice.
    pub fn window(self, sides: impl Into<Vec<usize>>) -> Self {
        Self { window: Some(sides.into()), ..self }
    }

    /// The first corner of the window, in place of the origin.
    pub fn offset(self, corner: impl Into<Vec<i64>>) -> Self {
        Self { offset: Some(corner.into()), ..self }
    }

    /// Approximate rows from running a chain.
    pub fn mcmc(self, mcmc: Mcmc) -> Self {
        Self { mcmc: Some(mcmc), ..self }
    }

    /// The rows of one item of a [list](crate::sample_many). With one seed, those of different items are independent.
    pub fn item(self, index: u64) -> Self {
        Self { item: Some(index), ..self }
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The columns of the rows, which are known before any planning.
    pub fn columns(&self, control: &Control) -> Result<Columns> {
        self.check(control.spelling())?;
        let all = self.model.columns();
        match (&self.only, &self.window) {
            (Some(only), _) => all.select(only),
            (_, Some(sides)) => Ok(all.of_box(&window::axes(&self.model, sides, self.offset.as_deref())?)),
            _ => Ok(all.clone()),
        }
    }

    /// Prepares to evaluate observables on the rows. A piece of a state has only a magnetization.
    pub fn observer(&self, observables: &[Observable], control: &Control) -> Result<Observer<'_>> {
        let columns = self.columns(control)?;
        let is_whole = self.only.is_none() && self.window.is_none();
        if is_whole { Ok(self.model.observer(observables)) } else { columns.observer(observables) }
    }

    /// A window belongs to an infinite lattice, and chosen variables to a finite model.
    fn check(&self, spelling: Spelling) -> Result<()> {
        let Self { model, only, window, offset, mcmc, .. } = self;
        match model.lattice() {
            Some(_) if mcmc.is_some() => model.check_finite(spelling)?,
            Some(lattice) => {
                let [by_window, by_only] = ["window", "only"].map(|name| spelling.option(name));
                require!(only.is_none(), "{lattice} is sampled by {by_window}, and not by {by_only}");
                let sides = lattice.dimension();
                require!(window.is_some(), "{lattice} needs a {by_window} with {sides} sides");
            }
            None => {
                require!(
                    window.is_none() && offset.is_none(),
                    "{} needs an infinite lattice, such as infinite:2; for a finite graph use {}",
                    spelling.option("window"),
                    spelling.option("only")
                );
            }
        }
        let count = model.labels().len();
        require!(only.as_ref().is_none_or(|only| !only.is_empty()), "name at least one variable to draw");
        require!(
            only.iter().flatten().all(|&column| column < count),
            "a chosen column is not among the {count}"
        );
        Ok(())
    }

    /// Plans the rows. A model that is out of reach gives a plan that says so, and that cannot be run.
    pub fn plan(&self, control: &Control) -> Result<Plan> {
        Plan::of(self, control)
    }

    /// Draws all rows into one table, on all cores.
    pub fn sample(&self, seed: u64) -> Result<Draws> {
        self.sample_with(seed, &Control::default())
    }

    /// Like [`Request::sample`], with a say in threads and cancellation.
    pub fn sample_with(&self, seed: u64, control: &Control) -> Result<Draws> {
        Run::new(self.plan(control)?, seed, control)?.draws(control)
    }
}

/// Short for `Request::new(model).rows(rows).sample(seed)`.
pub fn sample(model: &Model, rows: u64, seed: u64) -> Result<Draws> {
    Request::new(model).rows(rows).sample(seed)
}

/// Like [`sample`], with a say in the plan and in how it is carried out.
pub fn sample_with(
    model: &Model,
    rows: u64,
    seed: u64,
    options: &Options,
    control: &Control,
) -> Result<Draws> {
    Request::new(model).rows(rows).options(options.clone()).sample_with(seed, control)
}
