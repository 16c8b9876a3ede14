//! What the planner asks of a method, and what a method hands back.
//!
//! Costs are *nominal nanoseconds*: operation counts times constants fitted once, on one core with 512-bit
//! words. They never come from a clock, so a plan is the same on every machine.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::Options;
use crate::control::Control;
use crate::error::Result;
use crate::model::{Block, System};
use crate::random::Key;

/// An exact method, as the registry lists it.
pub(crate) struct Method {
    /// The name in `--method` and in receipts.
    pub name: &'static str,
    /// Does the method apply, at what cost, and if not, why not? It may fail with [`crate::Error::Infeasible`].
    pub consider: fn(&Problem) -> Result<Verdict>,
    /// A change to the model that would bring it within reach. Asked only when no method has made an offer.
    pub advise: fn(&Problem) -> Option<String>,
}

/// One part of a model, put to a method.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    /// The part. Every site allows two values or more. It is one component, or a group of small ones.
    pub system: &'a Arc<System>,
    /// The rows of the whole run.
    pub rows: u64,
    pub options: &'a Options,
    /// An upper bound on the number of parts of the model.
    pub parts: usize,
    /// The bytes that this part's tables may take.
    pub memory: u64,
    /// What the method may spend on answering. The first call has 0, for the tests that cost next to nothing.
    pub budget: f64,
    /// The cheapest offer so far.
    pub best: Option<&'a Offer>,
    pub control: &'a Control,
}

impl Problem<'_> {
    /// The cost to beat. A method may stop as soon as it knows that it cannot.
    pub fn ceiling(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |offer| offer.cost)
    }

    /// A block size for a method without lanes: enough rows to make starting a stream negligible.
    pub fn scalar_block_rows(&self, cost_per_row: f64) -> usize {
        ((2e4 / cost_per_row) as usize).clamp(1, 256).next_power_of_two()
    }
}

/// A method's answer.
pub(crate) enum Verdict {
    Offer(Offer),
    /// It does not apply, or cannot beat the ceiling. The text says why, in lower case, without a full stop.
    Refusal(String),
    /// It needs a larger budget to tell. `so_far` is the reason given if it does not get one.
    Undecided {
        needs: f64,
        so_far: String,
    },
}

impl Verdict {
    pub fn refusal(reason: impl Into<String>) -> Result<Self> {
        Ok(Self::Refusal(reason.into()))
    }
}

/// Makes the sampler of an offer, doing whatever heavy work planning has put off.
pub(crate) type Build = Arc<dyn Fn(&Control) -> Result<Arc<dyn Sampler>> + Send + Sync>;

/// A method's terms for one part.
#[derive(Clone)]
pub(crate) struct Offer {
    /// The cost of building the sampler and drawing all rows.
    pub cost: f64,
    /// The bytes of tables that the sampler keeps for the whole run.
    pub memory: u64,
    /// The rows of a block, a power of two.
    pub block_rows: usize,
    /// The fewest rows of a block that cost no more per row.
    pub least_rows: usize,
    /// What it will do, in plain words.
    pub summary: String,
    /// The part's entries in the receipt, beside `method` and `variables`.
    pub details: Map<String, Value>,
    pub build: Build,
}

impl Offer {
    pub fn new<S: Sampler + 'static>(
        cost: f64,
        block_rows: usize,
        summary: String,
        build: impl Fn(&Control) -> Result<S> + Send + Sync + 'static,
    ) -> Self {
        assert!(block_rows.is_power_of_two());
        let build: Build = Arc::new(move |control| Ok(Arc::new(build(control)?)));
        Self { cost, memory: 0, block_rows, least_rows: block_rows, summary, details: Map::new(), build }
    }

    /// Adds an entry to the receipt.
    pub fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }
}

/// Draws blocks of independent rows of one part.
pub(crate) trait Sampler: Send + Sync {
    /// `rows` rows, which must be a function of `key` and `rows` alone. Only a run's last block is short.
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block>;
}

/// Counts of rare events during a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Times that the lazy sampler's brute-force branch ran.
    pub corrections: u64,
    /// Rows that coupling from the past started from another method's row.
    pub handoffs: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.corrections += other.corrections;
        self.handoffs += other.handoffs;
    }
}
