//! What the methods share that draw one row at a time and stop by themselves: a pilot, an offer and a budget.
//!
//! The choice among them rests on a pilot with a fixed key. Only a method whose running time is independent of its
//! rows gets a budget, since the runs that stay within one would otherwise be biased.

#[cfg(test)]
pub(super) mod tests;

use std::marker::PhantomData;
use std::sync::Arc;

use super::{Candidate, Offer, Problem, Sampler, Tally};
use crate::choice::Answer;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Block, System};
use crate::random::{Coins, Key};

/// A pilot draws rows until their least cost is this much.
const SHORTEST_PILOT: f64 = 5e4;
/// The most rows of a pilot.
const MOST_TRIALS: f64 = 256.0;
/// A pilot that goes well takes this many times its least cost.
const USUAL_EXCESS: f64 = 8.0;
/// On a pairwise system, the bounding chains' pilot costs about this much per term and row, for up to so many rows.
const BOUNDING_COST: f64 = 32.0;
const BOUNDING_ROWS: f64 = 32.0;
/// A pilot ends once its rows take this many times as long as those of the best offer.
const LOSING_MARGIN: f64 = 4.0;
/// What a pilot may cost at effort 1 if the user has named the method: a fixed amount, or so many cheapest rows.
const NAMED_PILOT: (f64, f64) = (5e8, 40.0);
/// The same when it merely competes.
const COMPETING_PILOT: (f64, f64) = (5e7, 20.0);
/// What a block of an interruptible method may cost at effort 1 before the run fails: a fixed amount, plus so many times the usual.
const BUDGET: (f64, f64) = (3e9, 100.0);
/// The cost of starting a block.
const BLOCK_COST: f64 = 600.0;

/// A method that draws rows in turn from one stream of coins.
pub(super) trait RowByRow: Sized + Send + Sync + 'static {
    /// What it does, in plain words.
    const SUMMARY: &'static str;
    /// Whether the work that it counts is independent of its rows. If not, it is never stopped, so it must refuse any
    /// model on which a rare row could take for ever.
    const IS_INTERRUPTIBLE: bool = false;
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
            return Err(Error::out_of_reach("a row outlasted its budget; a larger effort allows more"));
        }
        self.next_check = self.limit.min(self.spent + 1e6);
        self.coins.control().check()
    }
}

/// The candidate of a method that draws row by row.
pub(super) struct Piloted<R>(PhantomData<R>);

impl<R> Default for Piloted<R> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<R: RowByRow> Candidate for Piloted<R> {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let system = problem.system;
        let least = match R::least_cost(system) {
            Ok(least) => least,
            Err(reason) => return Ok(Answer::NotApplicable(reason.into())),
        };
        let rows = problem.rows as f64;
        if least * rows > problem.ceiling() {
            return Ok(Answer::slower());
        }
        let is_named = problem.options.method.is_some();
        let trials = (SHORTEST_PILOT / least).clamp(1.0, MOST_TRIALS) as usize;
        let usual_cost = USUAL_EXCESS * least * trials as f64 + SHORTEST_PILOT;
        // On a pairwise system the bounding chains are usually faster, and an early offer would deny them their pilot.
        let terms = if system.factors().is_empty() { system.len() + system.graph().edge_count() } else { 0 };
        let needs = usual_cost.max(BOUNDING_COST * rows.min(BOUNDING_ROWS) * terms as f64 + SHORTEST_PILOT);
        if !is_named && problem.budget < needs {
            return Ok(Answer::needs(needs));
        }
        let (fixed, multiple) = if is_named { NAMED_PILOT } else { COMPETING_PILOT };
        let longest = problem.options.effort * fixed.max(multiple * least);
        let worthwhile = usual_cost + LOSING_MARGIN * problem.ceiling() / rows * trials as f64;
        let limit = if is_named { longest } else { longest.min(worthwhile).min(problem.budget) };
        let mut work = Work::new(Key::PILOT, limit, problem.control);
        let unfinished = "a pilot did not finish";
        Ok(match pilot::<R>(problem, trials, &mut work) {
            Ok((method, row_cost)) => Answer::Yes(offer(problem, method, row_cost)),
            Err(Error::OutOfReach(refusal)) if work.spent <= limit => Answer::No(refusal.summary),
            Err(Error::OutOfReach(_)) if limit == longest => Answer::No(unfinished.into()),
            Err(Error::OutOfReach(_)) if limit == worthwhile => {
                Answer::Slower(format!("{unfinished} in time to be the cheapest"))
            }
            Err(Error::OutOfReach(_)) => Answer::unfinished(4.0 * limit, unfinished),
            Err(error) => return Err(error),
        })
    }
}

/// The method, and the mean cost of its rows.
fn pilot<R: RowByRow>(problem: &Problem, trials: usize, work: &mut Work) -> Result<(R, f64)> {
    let method = R::prepare(problem, work)?;
    if let Some(row_cost) = method.row_cost() {
        return Ok((method, row_cost));
    }
    let before = work.spent;
    method.draw(&mut Block::new(problem.system.len(), trials), work)?;
    Ok((method, (work.spent - before) / trials as f64))
}

fn offer<R: RowByRow>(problem: &Problem, method: R, row_cost: f64) -> Offer {
    // Rows are decoded fastest several at a time.
    let together = if row_cost < 1e6 { 16 } else { 1 };
    let block_rows =
        problem.scalar_block_rows(row_cost).max(16 * R::WARM_UP).max(together).next_power_of_two();
    let blocks = problem.rows.div_ceil(block_rows as u64) as f64;
    let cost = problem.rows as f64 * row_cost + blocks * (BLOCK_COST + R::WARM_UP as f64 * row_cost);
    let budget = problem.options.effort.max(1.0) * (BUDGET.0 + BUDGET.1 * cost / blocks);
    let limit = if R::IS_INTERRUPTIBLE { budget } else { f64::INFINITY };
    let (method, variables) = (Arc::new(method), problem.system.len());
    Offer::new(cost, block_rows, R::SUMMARY.into(), move |_| {
        Ok(Budgeted { method: method.clone(), variables, limit })
    })
}

struct Budgeted<R> {
    method: Arc<R>,
    variables: usize,
    limit: f64,
}

impl<R: RowByRow> Sampler for Budgeted<R> {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let mut block = Block::new(self.variables, rows);
        self.method.draw(&mut block, &mut Work::new(key, self.limit, control))?;
        Ok(block)
    }
}
