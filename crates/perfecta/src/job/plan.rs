//! How a request will be met.

use std::ops::Range;

use super::Request;
use crate::choice::Costed;
use crate::control::Control;
use crate::error::{Error, Result, Spelling, require};
use crate::limits::check_rows;
use crate::method::Options;
use crate::model::{Columns, Model};
use crate::plan::{PartReport, Partition};
use crate::window::{self, Piece};

/// How some rows will be drawn. It depends on the request, and on nothing else.
#[derive(Clone)]
pub struct Plan {
    pub(super) request: Request,
    /// The columns of the rows that the user gets.
    columns: Columns,
    pub(super) partition: Partition,
    pub(super) extent: Extent,
    pub(super) spelling: Spelling,
}

/// What the partition's samplers draw.
#[derive(Clone)]
pub(super) enum Extent {
    /// Whole rows, of which the request may keep some columns.
    Whole,
    /// Just the columns that are asked for. The number is a hash of their law.
    Piece(u64),
}

impl Plan {
    /// Plans whole, exact rows, or fails with [`Error::OutOfReach`].
    pub fn new(model: &Model, rows: u64, options: &Options, control: &Control) -> Result<Self> {
        let plan = Request::new(model).rows(rows).options(options.clone()).plan(control)?;
        plan.check_reach()?;
        Ok(plan)
    }

    pub(super) fn of(request: &Request, control: &Control) -> Result<Self> {
        let Request { model, rows, options, only, window, offset, mcmc, .. } = request;
        let spelling = control.spelling();
        check_rows(*rows)?;
        let columns = request.columns(control)?;
        let Piece { partition, fingerprint } = match (mcmc, only, window) {
            (Some(mcmc), ..) => Piece::whole(mcmc.partition(model, *rows, control)?),
            (None, Some(only), _) => window::of_variables(model, only, *rows, options, control)?,
            (None, None, Some(sides)) => {
                let axes = window::axes(model, sides, offset.as_deref())?;

                window::of_lattice(model, &axes, *rows, options, control)?
            }
            (None, None, None) => Piece::whole(Partition::new(model, *rows, options, control)?),
        };
        let extent = fingerprint.map_or(Extent::Whole, Extent::Piece);
        Ok(Self { request: request.clone(), columns, partition, extent, spelling })
    }

    /// A plan that the planner would not make.
    #[cfg(test)]
    pub(crate) fn of_piece(request: Request, Piece { partition, fingerprint }: Piece) -> Self {
        let columns = request.columns(&Control::default()).unwrap();
        let extent = fingerprint.map_or(Extent::Whole, Extent::Piece);
        Self { request, columns, partition, extent, spelling: Spelling::default() }
    }

    #[cfg(test)]
    pub(crate) fn partition(&self) -> &Partition {
        &self.partition
    }

    /// Fails with the reasons, and with what would work, if some part has no method.
    pub fn check_reach(&self) -> Result<()> {
        let refusal = self.partition.refused.as_ref().map(|report| report.refusal(self.spelling));
        refusal.map_or(Ok(()), |refusal| Err(Error::OutOfReach(refusal)))
    }

    /// What was asked for.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.request.model
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.request.rows
    }

    /// The columns of the rows.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Whether the rows are exact.
    pub fn is_exact(&self) -> bool {
        self.request.mcmc.is_none()
    }

    /// What each method said of each part.
    pub fn parts(&self) -> impl Iterator<Item = &PartReport> {
        self.partition.parts.iter().map(|part| &part.report).chain(&self.partition.refused)
    }

    /// What the user should be told, such as that a chain cannot reach every state.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.partition.parts.iter().flat_map(|part| &part.offer.notes).map(String::as_str)
    }

    /// A rough time for the whole run on one core, from operation counts.
    pub fn seconds(&self) -> f64 {
        self.partition.cost() / 1e9
    }

    /// The rows of a block. A range of rows wastes no work if it starts and ends at multiples of this.
    pub fn block_rows(&self) -> u64 {
        self.partition.block_rows()
    }

    /// The rows of shard `index` of `count`, counted from 0. In order, the shards make up the whole run.
    pub fn shard(&self, index: u64, count: u64) -> Result<Range<u64>> {
        require!(index < count, "there is no shard {index} among {count}, which count from 0");
        let blocks = u128::from(self.rows().div_ceil(self.block_rows()));
        let edge = |index: u64| {
            let block = (blocks * u128::from(index)).div_ceil(count.into()) as u64;
            (block * self.block_rows()).min(self.rows())
        };
        Ok(edge(index)..edge(index + 1))
    }
}
