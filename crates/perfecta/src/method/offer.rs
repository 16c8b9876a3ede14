//! What the planner asks of a method, and what a method hands back. Costs are in nominal nanoseconds.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Options, SumOffer, SumProblem};
use crate::choice::{Answer, Costed};
use crate::control::Control;
use crate::error::{Advice, Result};
use crate::model::{Block, System};
use crate::random::Key;

/// What one question to a method may cost at effort 1: this much, or on a huge system so much for each of its terms.
const PLANNING_BUDGET: f64 = 2e9;
const PLANNING_BUDGET_PER_TERM: f64 = 3e3;

/// What one question to a method may cost at effort 1.
pub(crate) fn planning_budget(system: &System) -> f64 {
    let terms = system.len() + system.graph().edge_count() + system.factors().len();
    PLANNING_BUDGET.max(PLANNING_BUDGET_PER_TERM * terms as f64)
}

/// A method at work on one problem. It is asked again, with a larger budget, for as long as it answers
/// [`Answer::Needs`] and that is worth it, so it should keep what it has worked out.
pub(crate) trait Candidate {
    /// Can it draw the rows, at what cost, and if not, why not? It may fail with [`crate::Error::Infeasible`].
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>>;

    /// The same for the partition function and the marginals.
    fn consider_sums(&mut self, _: &SumProblem) -> Result<Answer<SumOffer>> {
        Ok(Answer::NotApplicable("it only draws rows".into()))
    }

    /// What would bring the rows within reach. It is asked only when no method has made an offer.
    fn advise(&mut self, _: &Problem) -> Vec<Advice> {
        Vec::new()
    }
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

impl<'a> Problem<'a> {
    /// The problem as one of a method's own alternatives gets it, after another may have made an offer.
    pub fn narrowed<'b>(&self, budget: f64, own_best: Option<&'b Offer>) -> Problem<'b>
    where
        'a: 'b,
    {
        let best = own_best.into_iter().chain(self.best).min_by(|a, b| a.cost.total_cmp(&b.cost));
        Problem { budget, best, ..*self }
    }

    /// The cost to beat. A method may stop as soon as it knows that it cannot.
    pub fn ceiling(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |offer| offer.cost)
    }

    /// Whether the planner will grant no larger budget. It grants all that it may, unless half of that has been tried.
    pub fn is_last_try(&self) -> bool {
        2.0 * self.budget > self.options.effort * planning_budget(self.system)
    }

    /// A block size for a method without lanes: enough rows to make starting a stream negligible.
    pub fn scalar_block_rows(&self, cost_per_row: f64) -> usize {
        ((2e4 / cost_per_row) as usize).clamp(1, 256).next_power_of_two()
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
    /// What the user should be told.
    pub notes: Vec<String>,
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
        Self {
            cost,
            memory: 0,
            block_rows,
            least_rows: block_rows,
            summary,
            details: Map::new(),
            notes: Vec::new(),
            build,
        }
    }

    /// Adds an entry to the receipt.
    pub fn detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }
}

impl Costed for Offer {
    fn cost(&self) -> f64 {
        self.cost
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
