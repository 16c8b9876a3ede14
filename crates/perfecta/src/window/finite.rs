//! A few variables of a finite binary model, by backward evaluation.

use rustc_hash::FxHashMap;

use super::backward::{Backward, Sweeps, UPDATE_BYTES};
use super::unfinished;
use crate::control::Control;
use crate::error::Result;
use crate::method::Options;
use crate::method::odds::{Odds, Visit};
use crate::model::{Model, Reduced};
use crate::random::{Coins, Key, Uniform};
use crate::real::Interval;

/// The cost of one update.
const UPDATE_COST: f64 = 120.0;
/// The rows of the pilot.
pub(super) const TRIALS: u64 = 32;

enum Column {
    Fixed(bool),
    /// A variable of the reduced system.
    Free(u32),
}

pub(super) struct Finite {
    odds: Odds,
    columns: Vec<Column>,
    /// The place of each variable in a sweep. Sweeps by classes keep short the chains of updates within one.
    turns: Vec<u32>,
    most_updates: u64,
}

impl Finite {
    /// The evaluation of some columns, if the model is binary and pairwise.
    pub fn new(model: &Model, columns: &[usize], options: &Options) -> Result<Option<Self>> {
        let Reduced { fixed, system, .. } = model.reduced()?;
        let Some(odds) = Odds::new(&system).filter(|_| model.system().is_binary_pairwise()) else {
            return Ok(None);
        };
        let column = |&v: &usize| match fixed.binary_search_by_key(&(v as u32), |&(v, _)| v) {
            Ok(place) => Column::Fixed(fixed[place].1 == 1),
            Err(before) => Column::Free((v - before) as u32),
        };
        let mut turns = vec![0; system.len()];
        system.graph().scan().order.iter().zip(0..).for_each(|(&v, turn)| turns[v as usize] = turn);
        Ok(Some(Self {
            odds,
            turns,
            columns: columns.iter().map(column).collect(),
            most_updates: options.memory / UPDATE_BYTES,
        }))
    }

    /// The cost of a row, from [`TRIALS`] rows on a fixed key, if those cost no more than the budget together.
    pub fn pilot(&self, budget: f64, control: &Control) -> Result<Option<f64>> {
        let (allowed, mut updates) = (((budget / UPDATE_COST) as u64).min(self.most_updates), 0);
        for trial in 0..TRIALS {
            let Some((_, more)) = self.evaluate(Key::PILOT.block(trial), allowed - updates, control)? else {
                return Ok(None);
            };
            updates += more;
        }
        Ok(Some(500.0 + UPDATE_COST * updates as f64 / TRIALS as f64))
    }

    /// The columns of the sample that has this key.
    pub fn draw(&self, key: Key, control: &Control) -> Result<Vec<Option<bool>>> {
        Ok(self.evaluate(key, self.most_updates, control)?.ok_or_else(unfinished)?.0)
    }

    fn evaluate(
        &self,
        key: Key,
        most_updates: u64,
        control: &Control,
    ) -> Result<Option<(Vec<Option<bool>>, u64)>> {
        let sweeps = Variables {
            odds: &self.odds,
            turns: &self.turns,
            key,
            coins: Coins::new(key, 0, control),
            prefixes: FxHashMap::default(),
        };
        let (mut sample, mut values) =
            (Backward::new(sweeps, u32::MAX - 1, most_updates, control), Vec::new());
        for column in &self.columns {
            match *column {
                Column::Fixed(value) => values.push(Some(value)),
                Column::Free(v) => values.push(sample.value(v)?),
            }
            if values.last() == Some(&None) {
                return Ok(None);
            }
        }
        Ok(Some((values, sample.updates)))
    }
}

/// The sweeps of one sample. An update's number is drawn when it is first needed, and kept.
struct Variables<'a> {
    odds: &'a Odds,
    turns: &'a [u32],
    key: Key,
    coins: Coins<'a>,
    prefixes: FxHashMap<(u32, u32), Interval>,
}

impl Sweeps for Variables<'_> {
    type Site = u32;
    type Visit = Visit;

    fn visit(&mut self, v: u32, sweep: u32) -> Result<Visit> {
        Ok(self.odds.visit(
            v as usize,
            *self.prefixes.entry((v, sweep)).or_insert_with(|| self.coins.prefix()),
            |_| None,
        ))
    }

    fn neighbor(&self, v: u32, slot: usize) -> Option<(u32, bool)> {
        self.odds
            .system()
            .graph()
            .neighbors(v as usize)
            .get(slot)
            .map(|&u| (u, self.turns[u as usize] < self.turns[v as usize]))
    }

    fn read(&self, visit: &mut Visit, v: u32, slot: usize, value: bool) {
        self.odds.read(visit, self.odds.link(v as usize, slot), value);
    }

    fn verdict(&self, visit: &Visit) -> Option<bool> {
        visit.verdict()
    }

    fn settle(&self, visit: &Visit, v: u32, sweep: u32, value: impl Fn(u32) -> bool) -> Result<bool> {
        let (cells, tail) =
            (1.0 / (visit.u.high - visit.u.low), self.key.refinement(sweep, v as usize, 0, 0));
        let u =
            Uniform::new((visit.u.low * cells) as u32, (cells as u64).ilog2(), tail, self.coins.control());
        self.odds.settle(v as usize, &u, |u| value(u as u32))
    }
}
