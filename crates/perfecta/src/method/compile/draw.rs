//! Rows as walks from the root of a circuit, 64 at a time.

use std::sync::Arc;

use super::Compiled;
use crate::control::Control;
use crate::error::Result;
use crate::inference::circuit::{Circuit, Weights};
use crate::inference::number::Float;
use crate::inference::wide::Wide;
use crate::method::{Sampler, Tally};
use crate::model::Block;
use crate::random::{Coins, Key};
use crate::real::{Bounds, Enclosure, Interval};
use crate::sat::Literal;

/// The rows that share a walk for as long as they make the same choices: a bit of a word each.
pub(super) const LANES: usize = 64;

pub(super) struct Walks {
    compiled: Arc<Compiled>,
    /// For each node, the share of its first branch, rounded.
    chances: Vec<f64>,
    /// A bound on the relative error of those.
    error: f64,
}

/// The lanes in which a literal holds, given those in which each variable is true.
fn lanes_of(literal: Literal, words: &[u64]) -> u64 {
    if literal.value() { words[literal.variable()] } else { !words[literal.variable()] }
}

/// The lanes of a word, lowest first.
fn each_lane(lanes: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(lanes), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

impl Walks {
    pub fn new(compiled: Arc<Compiled>, control: &Control) -> Result<Self> {
        let nodes = &compiled.circuit.nodes;
        let weights = Weights::<Wide>::new(&compiled.weights, 0);
        let totals = weights.totals(nodes, control)?;
        let chance = |node: usize| {
            let first = nodes.branches(node).next().expect("a node has a branch");
            weights.of_branch(first, |child| &totals[child as usize]).share(totals[node])
        };
        let chances = (0..nodes.len()).map(chance).collect();
        // That of the two weights, of the three roundings of their quotient, and of the two in widening it.
        let error = 2.1 * weights.error() + f64::error(6.0);
        Ok(Self { chances, error, compiled })
    }

    /// Encloses the chance of a node's first branch. The absolute term covers chances that are not normal numbers.
    pub fn chance(&self, node: usize) -> Interval {
        let chance = self.chances[node];
        let slack = chance * self.error + f64::MIN_POSITIVE;
        Interval { low: (chance - slack).max(0.0), high: chance + slack }
    }

    /// The same to any precision, from the exact weights.
    pub fn refined_chance(&self, node: usize, precision: usize, control: &Control) -> Result<Enclosure> {
        let weights = Weights::<Enclosure>::new(&self.compiled.weights, precision);
        let branches = weights.of_branches(&self.compiled.circuit.nodes, node, control)?;
        Ok(branches[0].div(&Enclosure::sum(&branches, precision)))
    }

    /// Those of the lanes that take a node's first branch. Each has a coin of its own.
    fn choose(&self, node: usize, lanes: u64, coins: &mut Coins) -> Result<u64> {
        // The first nodes are those of free variables.
        if let Some([when_false, when_true]) = self.compiled.weights.as_chunks().0.get(node)
            && when_false == when_true
        {
            return Ok(lanes & coins.bits.u64());
        }
        let chance = self.chance(node);
        let control = coins.control();
        each_lane(lanes).try_fold(0, |taken, lane| {
            let is_first =
                coins.try_flip(chance, |precision| self.refined_chance(node, precision, control))?;
            Ok(taken | u64::from(is_first) << lane)
        })
    }

    /// Draws a solution in each lane, and sets `words` to the lanes in which each variable that counts is true.
    fn walk(&self, lanes: u64, words: &mut [u64], coins: &mut Coins) -> Result<()> {
        let Circuit { nodes, names, definitions } = &self.compiled.circuit;
        words.fill(0);
        let mut pending = vec![(nodes.len() - 1, lanes)];
        while let Some((node, lanes)) = pending.pop() {
            let first =
                if nodes.branches(node).count() == 1 { lanes } else { self.choose(node, lanes, coins)? };
            for (branch, lanes) in
                nodes.branches(node).zip([first, lanes & !first]).filter(|(_, lanes)| *lanes != 0)
            {
                for literal in branch.literals() {
                    words[names[literal.variable()] as usize] |= lanes * u64::from(literal.value());
                }
                pending.extend(branch.children.iter().map(|&child| (child as usize, lanes)));
            }
        }
        for definition in definitions.iter().rev() {
            let satisfied = |clause: &[Literal]| {
                clause.iter().fold(0, |lanes, &literal| lanes | lanes_of(literal, words))
            };
            words[definition.variable] =
                definition.clauses.iter().fold(0, |lanes, clause| lanes | !satisfied(clause));
        }
        Ok(())
    }
}

impl Sampler for Walks {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let encoding = &self.compiled.encoding;
        let mut block = Block::new(encoding.values.len(), rows);
        let mut coins = Coins::new(key, 0, control);
        let mut words = vec![0; encoding.weights.len() / 2];
        for top in (0..rows).step_by(LANES) {
            control.check()?;
            let height = LANES.min(rows - top);
            let lanes = u64::MAX >> (LANES - height);
            self.walk(lanes, &mut words, &mut coins)?;
            for (v, values) in encoding.values.iter().enumerate() {
                let cells = &mut block.column_mut(v)[top..top + height];
                if let [(low, _), (high, literal)] = **values {
                    let word = lanes_of(literal, &words);
                    for (lane, cell) in cells.iter_mut().enumerate() {
                        *cell = low + (high - low) * (word >> lane & 1) as u16;
                    }
                } else {
                    for &(value, literal) in values {
                        each_lane(lanes & lanes_of(literal, &words)).for_each(|lane| cells[lane] = value);
                    }
                }
            }
        }
        Ok(block)
    }
}
