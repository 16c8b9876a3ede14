//! The matrix of a region while it is worked on, and what is left of it afterwards.
//!
//! A variable's *label* is its port's number, or for that of an odd node a number beyond all ports.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::Network;
use super::error_bound::{Growth, Pfaffian};
use super::network::Rule;
use crate::control::Control;
use crate::error::Result;
use crate::real::fixed::{LIMB_BITS, Skew, digits};

/// The work between two checks for cancellation grows with the square of a matrix's size. Below this it is negligible.
pub(super) const WORTH_CHECKING: usize = 64;

/// A matrix in storage.
#[derive(Debug, Default)]
pub(super) struct Block {
    pub labels: Vec<u32>,
    /// For each variable, a bound on the sum of the sizes of the multiples of original rows that make up its row.
    growth: Vec<f64>,
    limbs: usize,
    /// The carried digits of the entries below the diagonal, row by row.
    digits: Vec<i32>,
}

impl Block {
    /// The matrix of a node, times `2^-headroom`. `weights` has that of each port, in units of the last limb.
    ///
    /// The entry between two variables is the product of their weights, so the Pfaffian on any even number of them is the
    /// product of all their weights. For dimers only the entries of the node's own variable are kept.
    pub fn of_node(network: &Network, node: usize, weights: &[UBig], limbs: usize, headroom: usize) -> Self {
        let own = network.is_odd(node).then_some((2 * network.links() + node) as u32);
        let labels: Vec<u32> =
            own.into_iter().chain(network.embedding.rotations[node].iter().copied()).collect();
        let one = UBig::ONE << (limbs * LIMB_BITS);
        let weight = |label: u32| weights.get(label as usize).unwrap_or(&one);
        let mut all = Vec::new();
        for (row, &later) in labels.iter().enumerate() {
            for (column, &earlier) in labels[..row].iter().enumerate() {
                let is_kept = column == 0 || matches!(network.rule, Rule::Walls(_));
                let product = if is_kept { weight(earlier) * weight(later) } else { UBig::ZERO };
                all.extend(digits(&(product >> (limbs * LIMB_BITS + headroom)), limbs).map(|digit| -digit));
            }
        }
        Self { growth: vec![1.0; labels.len()], labels, limbs, digits: all }
    }
}

/// A matrix with the label of each slot.
pub(super) struct Front {
    pub matrix: Skew,
    pub labels: Vec<u32>,
    growth: Vec<f64>,
    limbs: usize,
    slots: FxHashMap<u32, usize>,
}

impl Front {
    /// The sum of some blocks, on the variables `first` and then on those others of theirs that are kept.
    pub fn new(
        first: Vec<u32>,
        blocks: &[&Block],
        is_kept: impl Fn(u32) -> bool,
        limbs: usize,
        control: &Control,
    ) -> Self {
        let mut labels = first;
        let mut slots = FxHashMap::default();
        slots.reserve(blocks.iter().map(|block| block.labels.len()).sum());
        slots.extend(labels.iter().copied().zip(0..));
        for &label in blocks.iter().flat_map(|block| &block.labels).filter(|&&label| is_kept(label)) {
            slots.entry(label).or_insert_with(|| {
                labels.push(label);
                labels.len() - 1
            });
        }
        let mut matrix = Skew::new(labels.len(), limbs, control.simd);
        let mut growth = vec![1.0; labels.len()];
        let mut earlier: Vec<(usize, usize)> = Vec::new();
        for block in blocks {
            earlier.clear();
            for (row, label) in block.labels.iter().enumerate() {
                let Some(&slot) = slots.get(label) else { continue };
                for &(column, other) in &earlier {
                    let entry = &block.digits[(row * (row - 1) / 2 + column) * block.limbs..][..block.limbs];
                    matrix.add(slot, other, entry.iter().map(|&digit| digit.into()));
                }
                growth[slot] = block.growth[row];
                earlier.push((row, slot));
            }
        }
        Self { matrix, labels, growth, limbs, slots }
    }

    /// Adds `factor * 2^exponent` to the entry from a link's first port to its second, before any elimination.
    pub fn join(&mut self, link: u32, factor: f64, exponent: i64) {
        self.matrix.add_power(self.slots[&(2 * link)], self.slots[&(2 * link + 1)], factor, exponent);
    }

    /// Eliminates as many of the slots from `fixed` on as have a good pivot, and multiplies the pivots into `pfaffian`.
    /// The others are put off until the region joins its neighbour. It gives `None` if the entries outgrow their range.
    pub fn reduce(
        mut self,
        fixed: usize,
        pfaffian: &mut Pfaffian,
        control: &Control,
    ) -> Result<Option<Block>> {
        let mut growth = Growth::new(std::mem::take(&mut self.growth));
        let is_open: Vec<bool> = (0..self.labels.len()).map(|slot| slot >= fixed).collect();
        // The slots take turns, and the search ends when each has failed since the last success.
        let mut start = 0;
        let mut failures = 0;
        while failures < self.labels.len() - fixed {
            let size = self.labels.len();
            if size > WORTH_CHECKING {
                control.check()?;
            }
            start = if start > fixed { start.min(size) - 1 } else { size - 1 };
            let Some(pair @ [i, j]) = self.matrix.find_pivot(start, &is_open[..size], true) else {
                failures += 1;
                continue;
            };
            let pivot = self.matrix.units(i, j);
            if self.matrix.eliminate([None; 2], 0).is_err() {
                return Ok(None);
            }
            pfaffian.multiply(
                pair.map(|slot| self.labels[slot]),
                pivot,
                growth.step(pair, self.matrix.multipliers()),
            );
            for slot in [i.max(j), i.min(j)] {
                self.matrix.swap_remove(slot);
                self.labels.swap_remove(slot);
                growth.swap_remove(slot);
            }
            failures = 0;
        }
        self.matrix.carry();
        let size = self.labels.len();
        let mut digits = Vec::with_capacity(size * size.saturating_sub(1) / 2 * self.limbs);
        for row in 0..size {
            for column in 0..row {
                digits.extend(self.matrix.entry(row, column).map(|digit| digit as i32));
            }
        }
        let fits = digits.iter().step_by(self.limbs).all(|first| first.unsigned_abs() <= 1 << LIMB_BITS);
        Ok(fits.then(|| Block { labels: self.labels, growth: growth.bounds(), limbs: self.limbs, digits }))
    }
}

impl Block {
    /// Counts the rest of a matrix that has no pivot left, and so holds only zeros, into its Pfaffian.
    pub fn close(&self, pfaffian: &mut Pfaffian) {
        for (labels, growth) in self.labels.as_chunks().0.iter().zip(self.growth.as_chunks().0) {
            pfaffian.multiply(*labels, 0.into(), *growth);
        }
    }
}
