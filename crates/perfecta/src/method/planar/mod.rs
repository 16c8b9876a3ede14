//! Spins without a field, and dimers, on planar graphs and tori, by Pfaffians: see `docs/methods/planar.md`.

mod coupling;
mod lowering;
mod sums;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Candidate, Offer, Problem, Sampler, SumOffer, SumProblem, Tally};
use crate::choice::Answer;
use crate::control::Control;
use crate::error::Result;
use crate::inference::amount;
use crate::inference::pfaffian::{Dissection, SPARE_FACTOR};
use crate::model::{Block, System};
use crate::random::{Coins, Key};
use crate::real::Weight;
use crate::real::fixed::{LIMB_BITS, MAX_LIMBS};
use coupling::Coupling;
use lowering::{Lowered, NO_EMBEDDING, Reading};

/// The least that a link costs in a row, and once for all rows.
const LEAST_ROW_COST: f64 = 1500.0;
const LEAST_PASS_COST: f64 = 8000.0;
/// The least bytes that a link takes.
const LEAST_BYTES: f64 = 2500.0;
/// What embedding and dissecting cost for each link: a fixed amount, and some more for each root of their number.
const LAYOUT_COST: [f64; 2] = [3000.0, 2.0];

const GUARANTEE: &str = "exact if the run finishes: a row that needs the correction for rounding fails the run, \
                         unless the model is small";

/// The method. It keeps nothing, since it does all its planning in one turn.
#[derive(Default)]
pub(super) struct Planar;

/// A [`Lowered`] system whose networks have been dissected.
struct Dissected {
    pieces: Vec<Piece>,
    scale: Vec<Weight>,
    pairs: Vec<[usize; 2]>,
    bytes: f64,
}

struct Piece {
    dissection: Arc<Dissection>,
    reading: Reading,
}

/// What rows and sums ask alike.
struct Request<'a> {
    system: &'a System,
    marginals: Option<&'a [[usize; 2]]>,
    rows: u64,
    memory: u64,
    budget: f64,
    ceiling: f64,
    control: &'a Control,
}

impl Request<'_> {
    fn dissect(&self) -> Result<Answer<Arc<Dissected>>> {
        let Self { system, control, .. } = self;
        let not_applicable = |reason: &str| Ok(Answer::NotApplicable(reason.into()));
        let pairs = self.marginals.unwrap_or_default();
        let links = match system.dimers() {
            Some(_) if pairs.iter().any(|&[u, v]| !system.graph().has_edge(u, v)) => {
                return not_applicable("it gives the joint law only of dimers that share a vertex");
            }
            Some(_) => system.len() as f64,
            None if !system.is_binary_pairwise() => {
                return not_applicable("it is for Ising spins and for dimers");
            }
            // Euler's formula allows no more edges than this on a torus.
            None if system.graph().edge_count() > 3 * system.len() => return not_applicable(NO_EMBEDDING),
            None => system.graph().edge_count() as f64,
        };
        if links * (LEAST_PASS_COST + LEAST_ROW_COST * self.rows as f64) >= self.ceiling {
            return Ok(Answer::slower());
        }
        if links * LEAST_BYTES > self.memory as f64 {
            return Ok(too_large(links * LEAST_BYTES));
        }
        let budget = (links + system.len() as f64 / 2.0) * (LAYOUT_COST[0] + LAYOUT_COST[1] * links.sqrt());
        if self.budget < budget {
            return Ok(Answer::needs(budget));
        }
        let Lowered { pieces, scale, pairs, .. } = match Lowered::new(system, pairs) {
            Ok(lowered) if lowered.has_fields && self.marginals.is_some() => {
                return not_applicable("it gives marginals only without fields and given values");
            }
            Ok(lowered) => lowered,
            Err(reason) => return not_applicable(reason),
        };
        let dissect = |(network, reading)| {
            Ok(Piece { dissection: Arc::new(Dissection::new(network, control)?), reading })
        };
        let pieces: Vec<Piece> = pieces.into_iter().map(dissect).collect::<Result<_>>()?;
        let spare = if self.rows > 0 || self.marginals.is_some() { SPARE_FACTOR } else { 1 };
        let limbs = |piece: &Piece| spare * piece.dissection.sampling_limbs()[0];
        if pieces.iter().any(|piece| limbs(piece) > MAX_LIMBS) {
            let bits = MAX_LIMBS * LIMB_BITS;
            return Ok(Answer::No(format!("it is so cold that numbers of {bits} bits might not do")));
        }
        let bytes = pieces.iter().map(|piece| piece.dissection.bytes(limbs(piece))).sum();
        if bytes > self.memory as f64 {
            return Ok(too_large(bytes));
        }
        Ok(Answer::Yes(Arc::new(Dissected { pieces, scale, pairs, bytes })))
    }
}

fn too_large<T>(bytes: f64) -> Answer<T> {
    Answer::No(format!("its matrices would take {} of memory or more", amount(bytes)))
}

impl Dissected {
    fn total(&self, of: impl Fn(&Dissection) -> f64) -> f64 {
        self.pieces.iter().map(|piece| of(&piece.dissection)).sum()
    }
}

impl Candidate for Planar {
    fn consider(&mut self, problem: &Problem) -> Result<Answer<Offer>> {
        let &Problem { system, rows, memory, budget, control, .. } = problem;
        let request =
            Request { system, marginals: None, rows, memory, budget, ceiling: problem.ceiling(), control };
        Ok(request.dissect()?.map(|dissected| {
            let row_cost = dissected.total(|own| own.descent_cost(own.sampling_limbs()[1]));
            let cost =
                dissected.total(|own| own.pass_cost(own.sampling_limbs()[0])) + row_cost * (rows + 2) as f64;
            let dissections = || dissected.pieces.iter().map(|piece| &piece.dissection);
            let is_toroidal = dissections().any(|dissection| dissection.network.is_toroidal());
            let surface = if is_toroidal { "torus" } else { "plane" };
            let cut = dissections().map(|dissection| dissection.widest_cut()).max().unwrap_or(0);
            let summary = format!("Pfaffians on the {surface}, with cuts of up to {cut} edges");
            let bytes = dissected.bytes as u64;
            let variables = system.len();
            let build = move |control: &Control| PlanarSampler::new(&dissected, variables, memory, control);
            let offer = Offer::new(cost, problem.scalar_block_rows(row_cost / 10.0), summary, build);
            Offer { memory: bytes, ..offer }
                .detail("surface", surface)
                .detail("cut", cut)
                .detail("guarantee", GUARANTEE)
        }))
    }

    fn consider_sums(&mut self, problem: &SumProblem) -> Result<Answer<SumOffer>> {
        let &SumProblem { system, marginals, options, budget, ceiling, control } = problem;
        let request =
            Request { system, marginals, rows: 0, memory: options.memory, budget, ceiling, control };
        let offer =
            |dissected| sums::offer(dissected, system.clone(), marginals.map(Into::into), options.clone());
        Ok(request.dissect()?.map(offer))
    }
}

struct PlanarSampler {
    variables: usize,
    pieces: Vec<(Coupling, Reading)>,
}

impl PlanarSampler {
    fn new(dissected: &Dissected, variables: usize, memory: u64, control: &Control) -> Result<Self> {
        let couple = |piece: &Piece| {
            Ok((Coupling::new(piece.dissection.clone(), memory, control)?, piece.reading.clone()))
        };
        Ok(Self { variables, pieces: dissected.pieces.iter().map(couple).collect::<Result<_>>()? })
    }
}

impl Sampler for PlanarSampler {
    fn draw(&self, key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<Block> {
        let mut block = Block::new(self.variables, rows);
        let mut values = vec![0; self.variables];
        let mut coins = Coins::new(key, 0, control);
        for row in 0..rows {
            for (coupling, reading) in &self.pieces {
                control.check()?;
                reading.write(&coupling.draw(&mut coins, tally)?, &mut values);
            }
            block.set_row(row, values.iter().copied());
        }
        Ok(block)
    }
}
