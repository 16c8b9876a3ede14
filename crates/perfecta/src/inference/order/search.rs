//! The search for an order, one round at a time.

use std::sync::Arc;

use super::anneal::{anneal, annealing_cost};
use super::fill::measure;
use super::lines::parallel_lines;
use super::min_fill::{by_fill_and_degree, greedy_cost, min_fill};
use super::quick::quick_order;
use super::sweep::sweep;
use super::trial::{Limit, Order, Trial, noise};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// After the first round, this many restarts come before each run of annealing.
const RESTARTS: u32 = 3;
/// The passes of each stage in the first run of annealing. Each run has half as many again as the last.
const FIRST_PASSES: u32 = 16;
/// A round counts as a gain if it takes the score below this share of what it was.
const MARKED_GAIN: f64 = 0.9;

/// A search that can be left and taken up again. Its rounds depend only on the graph, the sizes and the width.
///
/// After the first round, the best order scores no worse than the vertices in their given order, or than min-fill.
#[derive(Clone)]
pub(crate) struct OrderSearch {
    graph: Arc<Graph>,
    sizes: Arc<[u16]>,
    widest: usize,
    longest_trial: f64,
    best: Option<Arc<Order>>,
    rounds: u32,
    passes: u32,
    restart_cost: f64,
    spent: f64,
    last_gain: u32,
}

impl OrderSearch {
    /// Starts from the quick heuristics, which take linear time and whose choice depends on the graph alone.
    /// `sizes` are the numbers of values of the vertices. Later rounds drop an order once it is wider than `widest`.
    pub fn new(graph: Arc<Graph>, sizes: Arc<[u16]>, widest: usize, control: &Control) -> Result<Self> {
        let mut best = quick_order(&graph, control)?;
        if let Some(quick) = best.as_ref().filter(|_| sizes.iter().any(|&size| size != 2)) {
            let limit = Limit::new(quick.width, None);
            best = measure(&graph, |v| sizes[v].into(), Some(&quick.vertices), limit, control)?
                .order
                .map(Arc::new);
        }
        let restart_cost = greedy_cost(&graph);
        Ok(Self {
            graph,
            sizes,
            widest,
            longest_trial: f64::INFINITY,
            best,
            rounds: 0,
            passes: FIRST_PASSES,
            restart_cost,
            spent: 0.0,
            last_gain: 0,
        })
    }

    /// Lets each later run of min-fill give up at this cost.
    pub fn limit_trials(&mut self, cost: f64) {
        self.longest_trial = cost;
    }

    /// The order of least [`Order::score`] so far. There is none while every heuristic has passed its width.
    pub fn best(&self) -> Option<&Arc<Order>> {
        self.best.as_ref()
    }

    /// The rounds so far.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    /// Their cost, in nominal nanoseconds.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// The last round that made a marked gain, counted from 0.
    pub fn last_gain(&self) -> u32 {
        self.last_gain
    }

    /// About the cost of the next round.
    pub fn next_cost(&self) -> f64 {
        match self.to_anneal() {
            Some(start) => annealing_cost(start, self.passes),
            None if self.rounds == 0 => 2.0 * self.restart_cost,
            None => self.restart_cost,
        }
    }

    /// Runs one round, and says whether it found a better order.
    pub fn step(&mut self, control: &Control) -> Result<bool> {
        let before = self.limit().score;
        if let Some(start) = self.to_anneal() {
            self.keep(anneal(
                &self.graph,
                &self.sizes,
                start,
                self.passes,
                self.rounds,
                self.limit(),
                control,
            )?);
            self.passes = self.passes.saturating_add(self.passes / 2);
        } else if self.rounds == 0 {
            self.try_plain_orders(control)?;
        } else {
            self.restart(control)?;
        }
        let after = self.limit().score;
        if after < MARKED_GAIN * before {
            self.last_gain = self.rounds;
        }
        self.rounds += 1;
        Ok(after < before)
    }

    /// The order that the next round anneals, if it is such a round.
    fn to_anneal(&self) -> Option<&Order> {
        self.best.as_deref().filter(|_| self.rounds > 0 && self.rounds.is_multiple_of(RESTARTS + 1))
    }

    /// The given order, min-fill with ties broken by number and by degree, and min-fill that starts with lines.
    fn try_plain_orders(&mut self, control: &Control) -> Result<()> {
        self.keep(measure(&self.graph, |v| self.size(v), None, self.limit(), control)?);
        if let Some(is_first) = parallel_lines(&self.graph) {
            let delay = |v: usize| if is_first[v] { 0 } else { 1 << 30 };
            self.try_greedy(|v, fill, degree| delay(v) + by_fill_and_degree(v, fill, degree), control)?;
        }
        self.try_greedy(|_, fill, _| fill, control)?;
        self.try_greedy(by_fill_and_degree, control)
    }

    /// A sweep from a random vertex, and min-fill with noise.
    fn restart(&mut self, control: &Control) -> Result<()> {
        let round = self.rounds;
        let random = |index: usize| u64::from(noise(index as u64, round));
        let count = self.sizes.len();
        let start = (count > 0).then(|| random(count) as usize % count);
        self.keep(sweep(&self.graph, |v| self.size(v), start, self.limit(), control)?);
        let spread = [64, 128, 256, 512, 96][round as usize % 5];
        let per_degree = [0, 16, 64][round as usize % 3];
        self.try_greedy(|v, fill, degree| fill * 64 + degree * per_degree + random(v) % spread, control)
    }

    fn try_greedy(&mut self, score: impl Fn(usize, u64, u64) -> u64, control: &Control) -> Result<()> {
        let trial = min_fill(&self.graph, |v| self.size(v), score, self.limit(), control)?;
        self.restart_cost = trial.spent;
        self.keep(trial);
        Ok(())
    }

    fn size(&self, v: usize) -> f64 {
        self.sizes[v].into()
    }

    fn limit(&self) -> Limit {
        Limit { cost: self.longest_trial, ..Limit::new(self.widest, self.best.as_deref()) }
    }

    fn keep(&mut self, trial: Trial) {
        self.spent += trial.spent;
        if let Some(order) = trial.order.filter(|order| order.score() < self.limit().score) {
            self.best = Some(Arc::new(order));
        }
    }
}
