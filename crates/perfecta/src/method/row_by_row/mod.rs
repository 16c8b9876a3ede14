//! What the methods share that draw one row at a time and stop by themselves: a pilot, an offer and a budget.
//!
//! Their running time is correlated with their rows. So the choice among them rests on a pilot with a fixed key, and
//! a block that outlasts its budget fails the whole run.

#[cfg(test)]
pub(super) mod tests;

use std::sync::Arc;

use super::{Method, Offer, Problem, Sampler, Tally, Verdict};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Block, System};
use crate::random::{Coins, Key};

/// A pilot draws rows until their least cost is this much.
const SHORTEST_PILOT: f64 = 5e4;
/// What a pilot may cost at effort 1 if the user has named the method: a fixed amount, or so many cheapest rows.
const PATIENCE: (f64, f64) = (5e8, 40.0);
/// The same when it merely competes.
const PATIENCE_UNASKED: (f64, f64) = (5e7, 20.0);
/// What a block may cost at effort 1 before the run fails: a fixed amount, plus so many times the usual.
const BUDGET: (f64, f64) = (3e9, 100.0);
/// The cost of starting a block.
const BLOCK_COST: f64 = 600.0;

/// A method that draws rows in turn from one stream of coins.
pub(super) trait RowByRow: Sized + Send + Sync + 'static {
    const NAME: &'static str;
    /// What it does, in plain words.
    const SUMMARY: &'static str;
    /// Whether it serves some models that the general methods refuse.
    const EXTENDS_REACH: bool = false;
    /// The rows' worth of work that each block throws away.
    const WARM_UP: usize = 0;

    /// A lower bound on the cost of a row, or why the method does not apply. It must cost next to nothing.
    fn least_cost(system: &System) -> Result<f64, &'static str>;
    /// Builds the tables, and tunes them with the pilot's work. [`Error::OutOfReach`] is a refusal.
    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self>;
    /// Fills a block with exact, independent rows.
    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()>;

    /// The mean cost of a row, if tuning has shown it.
    fn row_cost(&self) -> Option<f64> {
        None
    }
}

/// Coins, and a count of the nominal nanoseconds spent.
pub(super) struct Work<'a> {
    pub coins: Coins<'a>,
    spent: f64,
    limit: f64,
    next_check: f64,
}

impl<'a> Work<'a> {
    pub fn new(key: Key, limit: f64, control: &'a Control) -> Self {
        Self { coins: Coins::new(key, 0, control), spent: 0.0, limit, next_check: 0.0 }
    }

    /// Counts a cost, and fails past the limit or on cancellation.
    #[inline]
    pub fn spend(&mut self, cost: f64) -> Result<()> {
        self.spent += cost;
        if self.spent < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<()> {
        if self.spent > self.limit {
            return Err(Error::OutOfReach(
                "a row outlasted its budget; a larger effort allows more, and keeping only the seeds that succeed \
                 would bias the rows"
                    .into(),
            ));
        }
        self.next_check = self.limit.min(self.spent + 1e6);
        self.coins.control().check()
    }
}

/// The registry's entry for a routine.
pub(super) const fn method<R: RowByRow>() -> Method {
    Method { name: R::NAME, consider: consider::<R>, advise: |_| None }
}

/// Whether the user has asked for this routine by name.
pub(super) fn is_named<R: RowByRow>(problem: &Problem) -> bool {
    problem.options.method.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(R::NAME))
}

fn consider<R: RowByRow>(problem: &Problem) -> Result<Verdict> {
    let least = match R::least_cost(problem.system) {
        Ok(least) => least,
        Err(reason) => return Verdict::refusal(reason),
    };
    let (rows, named) = (problem.rows as f64, is_named::<R>(problem));
    if least * rows > problem.ceiling() {
        return Verdict::refusal("not tried: another method is cheaper");
    }
    let trials = (SHORTEST_PILOT / least).clamp(1.0, 256.0) as usize;
    // On a pairwise system the bounding chains are usually faster, and an early offer would deny them their pilot.
    let size = if problem.system.factors().is_empty() {
        problem.system.len() + problem.system.graph().edge_count()
    } else {
        0
    };
    let quick = 8.0 * least * trials as f64 + SHORTEST_PILOT;
    let needs = quick.max(32.0 * rows.min(32.0) * size as f64 + SHORTEST_PILOT);
    if !named && problem.budget < needs {
        return Ok(Verdict::Undecided { needs, so_far: "not tried: a pilot would cost too much".into() });
    }
    if !named && !R::EXTENDS_REACH && problem.best.is_none() {
        // It waits, at no cost, for an offer to beat.
        let so_far = "not tried: it reaches no further than the general methods".into();
        return Ok(Verdict::Undecided { needs: 2.0 * problem.budget, so_far });
    }
    let (fixed, multiple) = if named { PATIENCE } else { PATIENCE_UNASKED };
    let patience = problem.options.effort * fixed.max(multiple * least);
    let mut worthwhile = quick + 4.0 * problem.ceiling() / rows * trials as f64;
    if !R::EXTENDS_REACH {
        // Such a method wins only where it needs few steps, which shows at once.
        worthwhile = worthwhile.min(quick + 0.001 * problem.ceiling());
    }
    let limit = if named { patience } else { patience.min(worthwhile).min(problem.budget) };
    let mut work = Work::new(Key::PILOT, limit, problem.control);
    let unfinished = "a pilot did not finish";
    match pilot::<R>(problem, trials, &mut work) {
        Ok((routine, row_cost)) => Ok(Verdict::Offer(offer(problem, routine, row_cost))),
        Err(Error::OutOfReach(reason)) if work.spent <= limit => Verdict::refusal(reason),
        Err(Error::OutOfReach(_)) if limit == patience => Verdict::refusal(unfinished),
        Err(Error::OutOfReach(_)) if limit == worthwhile => {
            Verdict::refusal(format!("{unfinished} in time to be the cheapest"))
        }
        Err(Error::OutOfReach(_)) => Ok(Verdict::Undecided { needs: 4.0 * limit, so_far: unfinished.into() }),
        Err(error) => Err(error),
    }
}

/// The routine, and the mean cost of its rows.
fn pilot<R: RowByRow>(problem: &Problem, trials: usize, work: &mut Work) -> Result<(R, f64)> {
    let routine = R::prepare(problem, work)?;
    if let Some(row_cost) = routine.row_cost() {
        return Ok((routine, row_cost));
    }
    let before = work.spent;
    routine.draw(&mut Block::new(problem.system.len(), trials), work)?;
    Ok((routine, (work.spent - before) / trials as f64))
}

fn offer<R: RowByRow>(problem: &Problem, routine: R, row_cost: f64) -> Offer {
    // Rows are decoded fastest several at a time.
    let together = if row_cost < 1e6 { 16 } else { 1 };
    let block_rows =
        problem.scalar_block_rows(row_cost).max(16 * R::WARM_UP).max(together).next_power_of_two();
    let blocks = problem.rows.div_ceil(block_rows as u64) as f64;
    let cost = problem.rows as f64 * row_cost + blocks * (BLOCK_COST + R::WARM_UP as f64 * row_cost);
    let limit = problem.options.effort.max(1.0) * (BUDGET.0 + BUDGET.1 * cost / blocks);
    let (routine, variables) = (Arc::new(routine), problem.system.len());
    Offer::new(cost, block_rows, R::SUMMARY.into(), move |_| {
        Ok(Budgeted { routine: routine.clone(), variables, limit })
    })
}

struct Budgeted<R> {
    routine: Arc<R>,
    variables: usize,
    limit: f64,
}

impl<R: RowByRow> Sampler for Budgeted<R> {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let mut block = Block::new(self.variables, rows);
        self.routine.draw(&mut block, &mut Work::new(key, self.limit, control))?;
        Ok(block)
    }
}
