//! Exact pieces of samples that are never drawn whole: windows of infinite lattices, and a few variables of huge models.

mod backward;
mod finite;
mod forward;
mod infinite;
mod lattice;
mod lattice_pilot;
mod noise;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use finite::{Finite, TRIALS};
use infinite::Infinite;
use lattice::{Lattice, Point, Region};
use noise::Noise;

use crate::choice::{Answer, Chooser, Costed};
use crate::control::Control;
use crate::error::{Assessment, Error, Result, Standing, require};
use crate::limits::MAX_VARIABLES;
use crate::method::{Method, Offer, Options, Sampler, Tally};
use crate::model::{Block, Model};
use crate::plan::{PartReport, Partition};
use crate::random::Key;

/// About the least that sampling a whole model costs, per variable and row.
const WHOLE_COST: f64 = 10.0;
/// What a pilot of backward evaluation may cost at effort 1.
const LONGEST_PILOT: f64 = 5e8;
/// The sweeps that the whole bound gets to die out, before whole rows are considered.
const QUICK_SWEEPS: u32 = 256;

/// How the columns that are asked for will be drawn.
pub(crate) struct Piece {
    pub partition: Partition,
    /// A hash of their law if they are drawn alone, or `None` if whole rows are drawn.
    pub fingerprint: Option<u64>,
}

impl Piece {
    pub fn whole(partition: Partition) -> Self {
        Self { partition, fingerprint: None }
    }

    /// `kind` tells this piece's law from those of the model's other pieces.
    fn alone(model: &Model, kind: &str, offer: Offer, variables: usize) -> Self {
        let fingerprint = xxhash_rust::xxh3::xxh3_64_with_seed(kind.as_bytes(), model.fingerprint());
        let partition = Partition::of_one_part(Method::CFTP.name(), offer, variables, None);
        Self { partition, fingerprint: Some(fingerprint) }
    }
}

impl Costed for Piece {
    fn cost(&self) -> f64 {
        self.partition.cost()
    }
}

/// Draws one row at a time, each from the key of its own block.
struct OneRow<F>(Arc<F>);

impl<F: Fn(Key, &Control) -> Result<Vec<Option<bool>>> + Send + Sync + 'static> OneRow<F> {
    fn offer(draw: F, cost: f64, summary: String) -> Offer {
        let draw = Arc::new(draw);
        Offer::new(cost, 1, summary, move |_| Ok(Self(draw.clone())))
    }
}

impl<F: Fn(Key, &Control) -> Result<Vec<Option<bool>>> + Send + Sync> Sampler for OneRow<F> {
    fn draw(&self, key: Key, _: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let values = self.0(key, control)?;
        Ok(Block::of_row(values.into_iter().map(|value| u16::from(value == Some(true))).collect()))
    }
}

/// The first coordinate and the side of each axis of a window of the model's lattice.
pub(crate) fn axes(model: &Model, sides: &[usize], offset: Option<&[i64]>) -> Result<Vec<(i64, usize)>> {
    let lattice = lattice_of(model);
    let dimension = lattice.dimension();
    let origin = vec![0; dimension];
    let offset = offset.unwrap_or(&origin);
    require!(sides.len() == dimension, "a window of {lattice} has {dimension} sides, not {}", sides.len());
    require!(
        offset.len() == dimension,
        "an offset in {lattice} has {dimension} coordinates, not {}",
        offset.len()
    );
    let sites = sides.iter().fold(1, |sites: usize, &side| sites.saturating_mul(side));
    require!((1..=MAX_VARIABLES).contains(&sites), "a window must have from 1 to {MAX_VARIABLES} sites");
    let axes: Vec<_> = offset.iter().copied().zip(sides.iter().copied()).collect();
    let extent = lattice.extent();
    require!(
        axes.iter().all(|&(start, side)| (-extent..=extent - side as i64).contains(&start)),
        "a window of {lattice} must lie within {extent} of the origin on every axis"
    );
    Ok(axes)
}

fn lattice_of(model: &Model) -> Lattice {
    model.lattice().expect("the request has checked that the model is on a lattice")
}

fn evaluation(
    model: &Model,
    axes: &[(i64, usize)],
    rows: u64,
    options: &Options,
    control: &Control,
) -> Result<Infinite> {
    let lattice = lattice_of(model);
    let mut region = Region::at(Point::default());
    for (axis, &(start, side)) in lattice.axes().zip(axes) {
        region.start[axis] = start;
        region.end[axis] = start + side as i64;
    }
    Infinite::new(Noise::new(lattice, model)?, region, rows.max(1), options, control)
}

/// A box of the model's infinite lattice. Its place and size are no part of its fingerprint, so boxes fit together.
pub(crate) fn of_lattice(
    model: &Model,
    axes: &[(i64, usize)],
    rows: u64,
    options: &Options,
    control: &Control,
) -> Result<Piece> {
    require!(
        allows_coupling(options)?,
        "an infinite lattice is sampled by cftp, and takes no other method, chain or epsilon"
    );
    let (offset, sides): (Vec<i64>, Vec<usize>) = axes.iter().copied().unzip();
    let variables = sides.iter().product();
    let infinite = match evaluation(model, axes, rows, options, control) {
        Err(Error::OutOfReach(refusal)) => {
            let method = Method::CFTP.name();
            let methods =
                vec![Assessment { method, standing: Standing::Failed, seconds: None, note: refusal.summary }];
            let refused = Some(PartReport { variables, method: None, methods, advice: refusal.advice });
            return Ok(Piece::whole(Partition { refused, ..Partition::default() }));
        }
        infinite => infinite?,
    };
    let summary = match infinite.horizon {
        Some(sweeps) => format!("evaluated on a box around them, from about {sweeps} sweeps back"),
        None => "evaluated backward from each of them".into(),
    };
    let cost = infinite.cost * rows.max(1) as f64;
    let name = lattice_of(model).to_string();
    let offer = OneRow::offer(move |key, control| infinite.draw(key, control), cost, summary)
        .detail("kernel", "window")
        .detail("lattice", name.as_str())
        .detail("window", sides)
        .detail("offset", offset);
    Ok(Piece::alone(model, &name, offer, variables))
}

/// Some variables of a finite model: by backward evaluation if the whole bound dies out, and whole rows are dearer or
/// out of reach.
pub(crate) fn of_variables(
    model: &Model,
    columns: &[usize],
    rows: u64,
    options: &Options,
    control: &Control,
) -> Result<Piece> {
    const BACKWARD: usize = 0;
    let finite =
        if allows_coupling(options)? { Finite::new(model, columns, options)?.map(Arc::new) } else { None };
    let longest = LONGEST_PILOT * options.effort;
    let quick = longest.min(WHOLE_COST * (model.labels().len() as u64 * rows.clamp(1, TRIALS)) as f64);
    let mut refused = Partition::default();
    let mut chooser = Chooser::new(2);
    let allowed = |best: Option<&Piece>| if best.is_some() { -1.0 } else { longest };
    chooser.run(allowed, |turn| {
        if turn.candidate != BACKWARD {
            let whole = Partition::new(model, rows, options, control)?;
            if whole.refused.is_none() {
                return Ok(Answer::Yes(Piece::whole(whole)));
            }
            refused = whole;
            return Ok(Answer::No("whole rows are out of reach".into()));
        }
        let Some(finite) = &finite else { return Ok(Answer::other_kind()) };
        Ok(match finite.pilot(quick.max(turn.budget), control)? {
            Some(row_cost) if finite.dies_out(QUICK_SWEEPS, turn.budget, control)? => {
                Answer::Yes(backward(model, columns, finite.clone(), row_cost * rows.max(1) as f64))
            }
            _ => Answer::needs(longest),
        })
    })?;
    Ok(chooser.into_best().unwrap_or(Piece::whole(refused)))
}

fn backward(model: &Model, columns: &[usize], finite: Arc<Finite>, cost: f64) -> Piece {
    let summary = "evaluated backward from each of them".into();
    let offer = OneRow::offer(move |key, control| finite.draw(key, control), cost, summary);
    Piece::alone(model, &format!("{columns:?}"), offer.detail("kernel", "backward"), columns.len())
}

/// Whether the options leave coupling from the past open.
fn allows_coupling(options: &Options) -> Result<bool> {
    Ok(matches!(options.forced_method()?, None | Some(Method::CFTP)))
}
