//! Attempts until enough are accepted, and the pilot that foretells how many that takes.

use std::sync::Arc;

use super::batch::{Batch, MOST_LANES};
use super::proposal::Proposal;
use crate::control::{Control, share};
use crate::error::Result;
use crate::method::{Sampler, Tally};
use crate::model::Block;
use crate::random::Key;
use crate::real;

/// The draws that a pilot makes, unless that takes it outside these numbers of lanes.
const PILOT_DRAWS: usize = 1 << 22;
const PILOT_LANES: [usize; 2] = [256, 1024];
/// A pilot stops at this gap, far out of reach, and takes the rest of the variables to lose as much as those so far.
const HOPELESS_GAP: f64 = 160.0;
/// The most ranks that a batch holds.
const MOST_RANKS: usize = 1 << 24;
/// A block takes this many batches or more, since the end of its last one is wasted.
const LEAST_BATCHES: f64 = 8.0;
/// The batches that each thread gets at a time, when threads share a block.
const BATCHES_PER_THREAD: usize = 2;
/// The cost of a draw in one lane: its own, that of each value, and that of each mini-bucket.
const DRAW_COST: f64 = 2.0;
const VALUE_COST: f64 = 0.3;
const BUCKET_COST: f64 = 1.2;
/// What a mini-bucket costs beyond that if the tables of its draw hold more entries than a core's cache.
const MISS_COST: f64 = 2.5;
const CACHED_RATIOS: usize = 1 << 16;

/// The exact sampler of a proposal.
pub(crate) struct Rejection {
    pub(super) proposal: Proposal,
    /// An estimate of ln(Z+ / Z). It is infinite if no attempt of the pilot came through.
    pub gap: f64,
    /// The mean cost of an attempt.
    attempt_cost: f64,
    /// The cost of the pilot.
    pub(super) spent: f64,
}

impl Rejection {
    /// Measures the gap. Whenever half of the lanes have been rejected, the others are copied, so that a rare
    /// acceptance is measured as easily as a common one.
    pub(super) fn new(proposal: Proposal, control: &Control) -> Result<Self> {
        let mut last_uses: Vec<Vec<usize>> = vec![Vec::new(); proposal.draws.len()];
        let mut is_needed = vec![false; proposal.draws.len()];
        proposal
            .terms
            .long_clauses()
            .flat_map(|clause| &clause.scope)
            .for_each(|&v| is_needed[v as usize] = true);
        for (draw, last_uses) in proposal.draws.iter().zip(&mut last_uses).rev() {
            let scopes = proposal.buckets[draw.buckets.clone()].iter().flat_map(|bucket| &bucket.scope);
            let used = scopes.map(|&v| v as usize).chain([draw.variable]);
            last_uses.extend(used.filter(|&v| !std::mem::replace(&mut is_needed[v], true)));
        }
        let lanes = (PILOT_DRAWS / proposal.draws.len()).clamp(PILOT_LANES[0], PILOT_LANES[1]);
        let mut batch = Batch::new(&proposal, Key::PILOT, 0, lanes, control);
        let mut ln_attempts = real::ln(lanes as f64);
        let mut attempt_cost = 0.0;
        let mut spent = 0.0;
        for (done, (draw, last_uses)) in proposal.draws.iter().zip(last_uses).enumerate() {
            if ln_attempts > HOPELESS_GAP {
                let gap = ln_attempts * proposal.draws.len() as f64 / done as f64;
                return Ok(Self { proposal, gap, attempt_cost, spent });
            }
            let buckets = &proposal.buckets[draw.buckets.clone()];
            let is_cached = buckets.iter().map(|bucket| bucket.ratios.len()).sum::<usize>() <= CACHED_RATIOS;
            let cost = DRAW_COST
                + VALUE_COST * f64::from(proposal.terms.sizes[draw.variable])
                + (BUCKET_COST + if is_cached { 0.0 } else { MISS_COST }) * buckets.len() as f64;
            attempt_cost += cost * batch.survivors as f64 * real::exp(-ln_attempts);
            spent += cost * batch.lanes() as f64;
            batch.draw(draw)?;
            last_uses.into_iter().for_each(|v| batch.columns[v] = Vec::new());
            if batch.survivors == 0 {
                break;
            }
            if 2 * batch.survivors <= lanes {
                let copies = lanes / batch.survivors;
                batch.keep_survivors(copies);
                ln_attempts += real::ln(copies as f64);
            }
        }
        batch.check_long_clauses();
        let gap = (ln_attempts - real::ln(batch.survivors as f64)).max(0.0);
        Ok(Self { proposal, gap, attempt_cost, spent })
    }

    /// The chance that an attempt is accepted, as the pilot found it.
    pub fn acceptance(&self) -> f64 {
        real::exp(-self.gap)
    }

    /// The cost of a row.
    pub fn row_cost(&self) -> f64 {
        self.attempt_cost / self.acceptance()
    }

    /// The logarithm of the bound on Z, without the system's constants.
    pub fn ln_bound(&self) -> f64 {
        self.proposal.ln_bound
    }

    fn most_lanes(&self) -> usize {
        (MOST_RANKS / self.proposal.draws.len()).clamp(16, MOST_LANES)
    }

    /// The rows of a block, a power of two.
    pub fn block_rows(&self) -> usize {
        let rows = 2.0 * LEAST_BATCHES * self.most_lanes() as f64 * self.acceptance();
        1 << (rows as usize).min(MOST_RANKS / self.proposal.draws.len()).max(1).ilog2()
    }

    /// Shows `take` the first `rows` accepted attempts, in their order: some of the first lanes of one batch after
    /// another. Returns the number of attempts up to the last of them.
    fn accept(
        &self,
        key: Key,
        rows: usize,
        control: &Control,
        mut take: impl FnMut(&Batch, usize),
    ) -> Result<u64> {
        let batches = |rows: usize, lanes: usize| rows as f64 / self.acceptance() / lanes as f64;
        let lanes =
            ((batches(rows, 16) / LEAST_BATCHES) as usize + 1).saturating_mul(16).min(self.most_lanes());
        let mut next = 0;
        let mut left = rows;
        loop {
            // How many batches run at once changes neither what is in them nor their order.
            let most_at_once = if share::has_help() { BATCHES_PER_THREAD * share::threads() } else { 1 };
            let at_once = (batches(left, lanes).ceil() as usize).clamp(1, most_at_once) as u64;
            let run = |number| {
                let mut batch = Batch::new(&self.proposal, key, number, lanes, control);
                batch.run().map(|()| batch)
            };
            for batch in share::each(next..next + at_once, run) {
                let batch = batch?;
                take(&batch, left.min(batch.lanes()));
                if left <= batch.lanes() {
                    return Ok(next * lanes as u64 + u64::from(batch.attempts[left - 1]) + 1);
                }
                left -= batch.lanes();
                next += 1;
            }
        }
    }

    /// The number of attempts that it takes until so many, at least one, have been accepted.
    pub fn attempts(&self, key: Key, rows: usize, control: &Control) -> Result<u64> {
        self.accept(key, rows, control, |_, _| {})
    }
}

impl Sampler for Arc<Rejection> {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let values = &self.proposal.terms.values;
        let mut block = Block::new(values.len(), rows);
        let mut filled = 0;
        self.accept(key, rows, control, |batch, count| {
            for (v, ranks) in batch.columns.iter().enumerate().filter(|_| count > 0) {
                for (value, &rank) in block.column_mut(v)[filled..filled + count].iter_mut().zip(ranks) {
                    *value = values[v][usize::from(rank)];
                }
            }
            filled += count;
        })?;
        Ok(block)
    }
}
