//! Looking for a good order, at a cost in proportion to what it can save.

use std::sync::Arc;

use super::cost::{LARGEST_BUCKET, Price, Shape, WIDEST_SCOPE, amount};
use super::min_fill::min_fill;
use super::order::{Limit, Order, Trial};
use super::schedule::{Schedule, sizes};
use super::sweep::{WIDEST_FRONT, sweep};
use super::tree::Tree;
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;
use crate::model::System;

/// Graphs up to this size get their quick orders without a budget, and keep them.
const SMALL: usize = 1200;
/// The share of what it can save that the search may spend, and of another method's cost when that is ahead.
const SHARES: (f64, f64) = (0.1, 0.02);
/// The most that is spent on restarts at effort 1.
const LONGEST_SEARCH: f64 = 4e8;

/// What an order is wanted for.
pub(super) struct Search<'a> {
    pub system: &'a System,
    /// A graph that joins any two variables of a term.
    pub graph: &'a Graph,
    pub price: &'a dyn Fn(&Shape) -> Price,
    pub memory: f64,
    /// The cost to beat.
    pub ceiling: f64,
    pub effort: f64,
    pub control: &'a Control,
}

/// An order with its price.
pub(super) struct Candidate {
    pub tree: Arc<Tree>,
    pub sizes: Arc<[u16]>,
    pub shape: Shape,
    pub price: Price,
}

impl Candidate {
    pub fn schedule<'a>(&'a self, system: &'a System) -> Schedule<'a> {
        Schedule { system, tree: &self.tree, sizes: &self.sizes, given: &[] }
    }
}

/// The result of a search.
pub(super) enum Outcome {
    Found(Candidate),
    /// A search of this cost is worth making. The text is the reason to give if it is not made.
    Later(f64, String),
    /// The reason, and the bytes that would do if they are known.
    Refused(String, Option<f64>),
}

/// The best that the quick heuristics give when all variables have two values.
struct Quick {
    tree: Option<Arc<Tree>>,
    /// The width and the cells of that order, if there is one.
    extent: Option<(usize, f64)>,
    /// Whether min-fill has had its turn.
    greedy: bool,
}

impl Quick {
    fn of(graph: &Graph, control: &Control) -> Result<Self> {
        let limit = Limit { width: WIDEST_FRONT, cells: f64::INFINITY };
        let mut best = sweep(graph, |_| 2.0, None, limit, control)?.order;
        let cells = best.as_ref().map_or(f64::INFINITY, |order| order.cells);
        let greedy = graph.vertex_count() <= SMALL && cells > 4.0 * greedy_cost(graph);
        if greedy {
            let limit = Limit { width: WIDEST_SCOPE + 6, cells };
            best = min_fill(graph, |_| 2.0, plain_score, limit, control)?.order.or(best);
        }
        let narrow = best.as_ref().filter(|order| order.width <= WIDEST_SCOPE);
        let tree =
            narrow.map(|order| Tree::new(graph, &order.vertices, control).map(Arc::new)).transpose()?;
        Ok(Self { tree, extent: best.map(|order| (order.width, order.cells)), greedy })
    }
}

fn plain_score(_: usize, fill: u32, degree: u32) -> u32 {
    fill * 64 + degree
}

/// About the cost of one run of min-fill.
fn greedy_cost(graph: &Graph) -> f64 {
    300.0 * (graph.vertex_count() + graph.edge_count()) as f64
}

/// The reason to refuse a system whose terms alone rule elimination out. It takes no pass over the graph.
pub(super) fn too_dense(system: &System) -> Option<String> {
    let widest = system.factors().iter().map(|factor| factor.scope.len() - 1).max().unwrap_or(0);
    // Each step removes at most as many edges as its scope has variables.
    let width = widest.max(system.graph().edge_count().div_ceil(system.len().max(1)));
    (width > WIDEST_SCOPE).then(|| {
        format!(
            "every order has width {width} or more, so its tables would take over {}",
            least_bytes(width, 2.0)
        )
    })
}

fn least_bytes(width: usize, values: f64) -> String {
    amount((0..width).fold(8.0, |bytes: f64, _| (bytes * values).min(1e300)))
}

/// The best order so far.
struct Best {
    candidate: Option<Candidate>,
    /// The width and the cells of the best order, even if it is too wide for a tree.
    extent: Option<(usize, f64)>,
}

impl Search<'_> {
    /// Searches at about this cost or less.
    pub fn run(&self, budget: f64) -> Result<Outcome> {
        let (graph, count) = (self.graph, self.graph.vertex_count());
        let linear = 40.0 * (count + graph.edge_count()) as f64;
        if count > SMALL && budget < linear {
            return Ok(Outcome::Later(linear, "finding an order would take too long beside the job".into()));
        }
        let quick = if count <= SMALL {
            // It is too short to need stopping, and a failure must not be remembered.
            graph.analysis(|| Quick::of(graph, &Control::default()).expect("nothing cancels this control"))
        } else {
            Arc::new(Quick::of(graph, self.control)?)
        };
        let mut best = Best { candidate: None, extent: quick.extent };
        let sizes: Arc<[u16]> =
            if quick.extent.is_some() { sizes(self.system).into() } else { Arc::default() };
        if let Some(tree) = &quick.tree {
            best.keep(self.candidate(tree.clone(), &sizes));
        } else if let Some((width, cells)) = &mut best.extent {
            *cells = (0..*width).fold(*cells, |cells, _| cells * self.least_values() / 2.0);
        }
        let (mut spent, mut round, mut last) = (0.0, u32::from(quick.greedy), greedy_cost(graph));
        if best.extent.is_none() && round == 0 {
            let probe = 2e6 + 30.0 * count as f64;
            if count > 4 * SMALL && budget < probe {
                return Ok(Outcome::Later(probe, self.reason(&best)));
            }
            if self.holds_wide_ball()? {
                return Ok(Outcome::Refused(self.reason(&best), None));
            }
        }
        loop {
            let worth = self.worth(&best, round);
            if spent + last >= worth {
                return Ok(self.conclude(best));
            }
            if spent + last > budget {
                return Ok(Outcome::Later(worth.min(4.0 * spent + 1.5 * last), self.reason(&best)));
            }
            let sizes =
                if sizes.is_empty() { super::schedule::sizes(self.system).into() } else { sizes.clone() };
            let trials = self.restart(round, &sizes, best.extent.map_or(f64::INFINITY, |extent| extent.1))?;
            last = trials.iter().map(|trial| trial.spent).sum();
            let orders = trials.into_iter().filter_map(|trial| trial.order);
            if let Some(Order { vertices, width, cells }) = orders.min_by(|a, b| a.cells.total_cmp(&b.cells))
            {
                best.extent = Some((width, cells));
                if width <= WIDEST_SCOPE {
                    best.keep(self.candidate(Arc::new(Tree::new(graph, &vertices, self.control)?), &sizes));
                }
            }
            (spent, round) = (spent + last, round + 1);
        }
    }

    fn candidate(&self, tree: Arc<Tree>, sizes: &Arc<[u16]>) -> Candidate {
        let shape = Shape::of(Schedule { system: self.system, tree: &tree, sizes, given: &[] });
        Candidate { price: (self.price)(&shape), shape, tree, sizes: sizes.clone() }
    }

    fn least_values(&self) -> f64 {
        self.system.sites().shades().iter().map(|site| site.support_size()).min().unwrap_or(2) as f64
    }

    fn fits(&self, candidate: &Candidate) -> bool {
        candidate.price.bytes <= self.memory && candidate.shape.largest_bucket <= LARGEST_BUCKET
    }

    /// What the whole search may cost, given the best order after this many rounds.
    fn worth(&self, best: &Best, round: u32) -> f64 {
        let longest = self.effort * LONGEST_SEARCH;
        if let Some(candidate) = best.candidate.as_ref().filter(|candidate| self.fits(candidate))
            && candidate.price.cost < self.ceiling
        {
            return longest.min(SHARES.0 * candidate.price.avoidable);
        }
        // Min-fill can be better than a sweep by any amount, but restarts seldom take a fifth off its width.
        if round == 0 {
            return SHARES.0 * self.ceiling.min(f64::MAX);
        }
        let Some((width, cells)) = best.extent else { return 0.0 };
        let hoped = (0..1 + width / 5).fold(cells, |cells, _| cells / self.least_values());
        if hoped > self.ceiling || hoped > self.memory { 0.0 } else { longest.min(SHARES.1 * self.ceiling) }
    }

    /// Plain min-fill in round 0, and later a sweep from a random vertex and min-fill with noise.
    fn restart(&self, round: u32, sizes: &[u16], cells: f64) -> Result<[Trial; 2]> {
        let (size, limit) = (|v: usize| f64::from(sizes[v]), Limit { width: WIDEST_SCOPE + 6, cells });
        let random =
            |v: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&(v as u64).to_le_bytes(), round.into()) as u32;
        let start = random(sizes.len()) as usize % sizes.len();
        let (noise, per_degree) = ([64, 128, 256, 512][round as usize % 4], [0, 16, 64][round as usize % 3]);
        let score = |v: usize, fill: u32, degree: u32| match round {
            0 => plain_score(v, fill, degree),
            _ => fill * 64 + degree * per_degree + random(v) % noise,
        };
        let swept = sweep(self.graph, size, Some(start), limit, self.control)?;
        Ok([swept, min_fill(self.graph, size, score, limit, self.control)?])
    }

    /// Whether min-fill fails on a ball around a vertex. No subgraph is wider than the graph, and it is far quicker.
    fn holds_wide_ball(&self) -> Result<bool> {
        let count = self.graph.vertex_count();
        let (mut places, mut ball) = (vec![0u32; count], vec![count as u32 / 2]);
        places[count / 2] = 1;
        let (mut wanted, mut next, mut pairs) = (2 * SMALL, 0, Vec::new());
        while 2 * wanted < count && next < ball.len() {
            while next < ball.len().min(wanted) {
                for &u in self.graph.neighbors(ball[next] as usize) {
                    if places[u as usize] == 0 {
                        ball.push(u);
                        places[u as usize] = ball.len() as u32;
                    } else if places[u as usize] as usize <= next {
                        pairs.push((places[u as usize] - 1, next as u32));
                    }
                }
                next += 1;
            }
            let (part, limit) =
                (Graph::from_pairs(next, pairs.iter().copied()), Limit { width: WIDEST_SCOPE, cells: 1e300 });
            if min_fill(&part, |_| 2.0, plain_score, limit, self.control)?.order.is_none() {
                return Ok(true);
            }
            wanted *= if 64 * wanted < count { 2 } else { count };
        }
        Ok(false)
    }

    fn conclude(&self, best: Best) -> Outcome {
        match best.candidate {
            Some(candidate) if self.fits(&candidate) => Outcome::Found(candidate),
            _ => {
                let usable =
                    best.candidate.as_ref().filter(|best| best.shape.largest_bucket <= LARGEST_BUCKET);
                Outcome::Refused(self.reason(&best), usable.map(|candidate| candidate.price.bytes))
            }
        }
    }

    fn reason(&self, best: &Best) -> String {
        let (width, bytes) = match (&best.candidate, best.extent) {
            (Some(Candidate { shape, price, .. }), _) => (shape.width.to_string(), amount(price.bytes)),
            (None, Some((width, cells))) => (width.to_string(), format!("over {}", amount(2.0 * cells))),
            (None, None) => {
                let bytes = least_bytes(WIDEST_SCOPE + 1, self.least_values());
                (format!("above {WIDEST_SCOPE}"), format!("over {bytes}"))
            }
        };
        let hindrance = match &best.candidate {
            Some(candidate) if self.fits(candidate) => "and too long to make".into(),
            Some(candidate) if candidate.price.bytes <= self.memory => "with over 2^32 entries in one".into(),
            _ => format!("where {} is allowed", amount(self.memory)),
        };
        format!("the best order found has width {width}, and its tables would take {bytes}, {hindrance}")
    }
}

impl Best {
    fn keep(&mut self, candidate: Candidate) {
        self.extent = Some((candidate.shape.width, candidate.shape.cells));
        self.candidate = Some(candidate);
    }
}
