//! A few variables of a finite binary model, by backward evaluation.
//!
//! Rows seldom look far, so a pilot of rows says nothing of a region that one row in a thousand must consult. The
//! kernel is therefore used only where [`Finite::dies_out`] has seen the whole bound coalesce, and a row that
//! outgrows its memory is finished forward. No row fails.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::backward::{Backward, Sweeps, UPDATE_BYTES};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::kernel::{self, Start, Sweep};
use crate::method::Options;
use crate::method::odds::{Odds, Visit};
use crate::model::{Model, Reduced, System};
use crate::random::{Coins, Key, Uniform};
use crate::real::Interval;

/// The cost of one update.
const UPDATE_COST: f64 = 120.0;
/// The cost of starting a row.
const ROW_COST: f64 = 500.0;
/// The rows of the pilot.
pub(super) const TRIALS: u64 = 32;
/// The first horizon of a row that is finished forward.
const FIRST_FORWARD_HORIZON: u32 = 16;

enum Column {
    Fixed(bool),
    /// A variable of the system that is evaluated.
    Free(u32),
}

pub(super) struct Finite {
    /// The components that hold a column. The others cannot change the law.
    odds: Odds,
    columns: Vec<Column>,
    most_updates: u64,
}

impl Finite {
    /// The evaluation of some columns, if the model is binary and pairwise.
    pub fn new(model: &Model, columns: &[usize], options: &Options) -> Result<Option<Self>> {
        let Reduced { fixed, system, .. } = model.reduced()?;
        // A value that no constraint forbids also shows that the components which are left out are feasible.
        let Some(odds) = Odds::new(&system).filter(|_| model.system().is_binary_pairwise()) else {
            return Ok(None);
        };
        let column = |&v: &usize| match fixed.binary_search_by_key(&(v as u32), |&(v, _)| v) {
            Ok(place) => Column::Fixed(fixed[place].1 == 1),
            Err(before) => Column::Free((v - before) as u32),
        };
        let mut columns: Vec<Column> = columns.iter().map(column).collect();
        let odds = match restrict(&system, &mut columns) {
            Some(restricted) => Odds::required(&Arc::new(restricted))?,
            None => odds,
        };
        Ok(Some(Self { odds, columns, most_updates: options.memory / UPDATE_BYTES }))
    }

    /// The cost of a row, from [`TRIALS`] rows on a fixed key, if those cost no more than the budget together.
    pub fn pilot(&self, budget: f64, control: &Control) -> Result<Option<f64>> {
        let allowed = ((budget / UPDATE_COST) as u64).min(self.most_updates);
        let mut updates = 0;
        for trial in 0..TRIALS {
            let mut sample = self.backward(Key::PILOT.block(trial), allowed - updates, control);
            if self.evaluate(|v| sample.value(v))?.is_none() {
                return Ok(None);
            }
            updates += sample.updates;
        }
        Ok(Some(ROW_COST + UPDATE_COST * updates as f64 / TRIALS as f64))
    }

    /// Whether the bound of all variables coalesces on a fixed key, within so many sweeps or else within a budget.
    pub fn dies_out(&self, most_sweeps: u32, budget: f64, control: &Control) -> Result<bool> {
        let system = self.odds.system();
        if system.is_empty() {
            return Ok(true);
        }
        control.alone(kernel::USUAL_SWEEPS * system.len() as f64, |control| {
            let kernel = kernel::bounding(system, 1);
            let mut lanes = kernel.begin(Start::Unknown);
            for index in 0..most_sweeps.max((budget / kernel.sweep_cost()) as u32) {
                if lanes.sweep(Sweep::new(Key::PILOT, index, control))? == 0 {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// The columns of the sample that has this key.
    pub fn draw(&self, key: Key, control: &Control) -> Result<Vec<Option<bool>>> {
        let mut sample = self.backward(key, self.most_updates, control);
        if let Some(values) = self.evaluate(|v| sample.value(v))? {
            return Ok(values);
        }
        // The numbers that were seen are kept, so this is the same sample, and nothing is selected.
        let sweeps = sample.into_sweeps();
        let mut horizon = FIRST_FORWARD_HORIZON;
        loop {
            let bound = sweeps.forward(horizon)?;
            if let Some(values) = self.evaluate(|v| Ok(bound[v as usize]))? {
                return Ok(values);
            }
            horizon = horizon.saturating_mul(2);
        }
    }

    fn backward<'a>(
        &'a self,
        key: Key,
        most_updates: u64,
        control: &'a Control,
    ) -> Backward<'a, SampleSweeps<'a>> {
        let sweeps = SampleSweeps {
            odds: &self.odds,
            scan: self.odds.system().graph().scan(),
            key,
            coins: Coins::new(key, 0, control),
            prefixes: FxHashMap::default(),
        };
        Backward::new(sweeps, u32::MAX - 1, most_updates, control)
    }

    /// The columns, unless one of them is undecided.
    fn evaluate(
        &self,
        mut value: impl FnMut(u32) -> Result<Option<bool>>,
    ) -> Result<Option<Vec<Option<bool>>>> {
        let decided = |column: &Column| match *column {
            Column::Fixed(fixed) => Ok(Some(Some(fixed))),
            Column::Free(v) => Ok(value(v)?.map(Some)),
        };
        self.columns.iter().map(decided).collect()
    }
}

/// The components that hold a free column, unless that is all of them. The columns are numbered anew to match.
fn restrict(system: &System, columns: &mut [Column]) -> Option<System> {
    let components = system.components();
    if components.count() < 2 {
        return None;
    }
    let mut is_asked = vec![false; system.len()];
    for column in columns.iter() {
        if let Column::Free(v) = *column {
            is_asked[v as usize] = true;
        }
    }
    let needed =
        (0..components.count()).filter(|&index| components.members(index).any(|v| is_asked[v as usize]));
    let mut members: Vec<u32> = needed.flat_map(|index| components.members(index)).collect();
    if members.len() == system.len() {
        return None;
    }
    members.sort_unstable();
    for column in columns {
        if let Column::Free(v) = column {
            *v = members.partition_point(|member| *member < *v) as u32;
        }
    }
    Some(system.restrict(&members))
}

/// The sweeps of one sample. An update's number is drawn when it is first needed, and kept.
struct SampleSweeps<'a> {
    odds: &'a Odds,
    /// Sweeps by classes keep short the chains of updates within one.
    scan: Arc<Scan>,
    key: Key,
    coins: Coins<'a>,
    prefixes: FxHashMap<(u32, u32), Interval>,
}

impl SampleSweeps<'_> {
    /// The bound of all variables after sweeps `horizon` down to 1, in memory that does not grow with the horizon.
    /// An update that has no number yet takes it from a stream of its sweep, which every replay finds again.
    fn forward(&self, horizon: u32) -> Result<Vec<Option<bool>>> {
        let control = self.coins.control();
        let graph = self.odds.system().graph();
        let mut bound = vec![None; graph.vertex_count()];
        for sweep in (1..=horizon).rev() {
            control.check()?;
            let mut coins = Coins::of_sweep(self.key, sweep, control);
            for &v in &self.scan.order {
                let fresh = coins.prefix();
                let prefix = self.prefixes.get(&(v, sweep)).copied().unwrap_or(fresh);
                let visit = self.odds.visit(v as usize, prefix, |u| bound[u]);
                let mut value = visit.verdict();
                if value.is_none() && graph.neighbors(v as usize).iter().all(|&u| bound[u as usize].is_some())
                {
                    value = Some(self.settle(&visit, v, sweep, |u| bound[u as usize] == Some(true))?);
                }
                bound[v as usize] = value;
            }
        }
        Ok(bound)
    }
}

impl Sweeps for SampleSweeps<'_> {
    type Site = u32;
    type Visit = Visit;

    fn visit(&mut self, v: u32, sweep: u32) -> Result<Visit> {
        let prefix = *self.prefixes.entry((v, sweep)).or_insert_with(|| self.coins.prefix());
        Ok(self.odds.visit(v as usize, prefix, |_| None))
    }

    fn neighbor(&self, v: u32, slot: usize) -> Option<(u32, bool)> {
        let u = *self.odds.system().graph().neighbors(v as usize).get(slot)?;
        Some((u, self.scan.places[u as usize] < self.scan.places[v as usize]))
    }

    fn read(&self, visit: &mut Visit, v: u32, slot: usize, value: bool) {
        self.odds.read(visit, self.odds.link(v as usize, slot), value);
    }

    fn verdict(&self, visit: &Visit) -> Option<bool> {
        visit.verdict()
    }

    fn settle(&self, visit: &Visit, v: u32, sweep: u32, value: impl Fn(u32) -> bool) -> Result<bool> {
        let cells = 1.0 / (visit.u.high - visit.u.low);
        let tail = self.key.refinement(sweep, v as usize, 0, 0);
        let u =
            Uniform::new((visit.u.low * cells) as u32, (cells as u64).ilog2(), tail, self.coins.control());
        self.odds.settle(v as usize, &u, |u| value(u as u32))
    }
}
