//! Drawing the variables from the roots of the tree to its leaves, each given its scope.

use std::sync::Arc;

use super::refine::{Depth, Refiner};
use super::schedule::Schedule;
use super::thresholds::{Thresholds, chance};
use super::tree::Tree;
use crate::control::Control;
use crate::error::Result;
use crate::method::{Sampler, Tally};
use crate::model::{Block, System};
use crate::random::{Key, Purpose, Stream, Uniform};
use crate::simd::*;

/// Backward sampling from finished tables.
pub(super) struct Backward {
    pub system: Arc<System>,
    pub tree: Arc<Tree>,
    pub sizes: Arc<[u16]>,
    pub thresholds: Thresholds,
    pub refiner: Refiner,
}

/// The first 16 bits of each draw's uniform number, in the order of the draws.
struct Prefixes {
    stream: Stream,
    pool: Vec<[u16; 32]>,
    used: usize,
}

impl Prefixes {
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, count: usize) -> &[u16] {
        if self.used + count > 32 * self.pool.len() {
            for halves in &mut self.pool {
                let word = self.stream.word(simd).to_array();
                for lane in 0..16 {
                    (halves[2 * lane], halves[2 * lane + 1]) = (word[lane] as u16, (word[lane] >> 16) as u16);
                }
            }
            self.used = 0;
        }
        self.used += count;
        &self.pool.as_flattened()[self.used - count..self.used]
    }
}

/// The number of bits that a first comparison reads.
fn prefix_length(control: &Control) -> u32 {
    if control.coarse { 3 } else { 16 }
}

impl Sampler for Backward {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let mut block = Block::new(self.tree.len(), rows);
        dispatch!(control.simd, simd => self.draw_ranks(simd, key, &mut block, control))?;
        if self.system.sites().items().iter().any(|site| site.support_size() < site.size()) {
            let mut allowed = Vec::new();
            for step in 0..self.tree.len() {
                self.schedule().allowed(step, &mut allowed);
                let column = block.column_mut(self.tree.variable(step));
                column.iter_mut().for_each(|rank| *rank = allowed[*rank as usize]);
            }
        }
        Ok(block)
    }
}

impl Backward {
    fn schedule(&self) -> Schedule<'_> {
        Schedule { system: &self.system, tree: &self.tree, sizes: &self.sizes, given: &[] }
    }

    /// Fills a block with the rank of each value among its variable's allowed ones.
    #[inline(always)]
    fn draw_ranks<S: Simd>(&self, simd: S, key: Key, block: &mut Block, control: &Control) -> Result<()> {
        let rows = block.rows();
        let pool = vec![[0; 32]; rows.div_ceil(32)];
        let stream = Stream::new(key.address(Purpose::Update, 0, 0));
        let mut prefixes = Prefixes { stream, used: 32 * pool.len(), pool };
        let (mut entries, mut probed) = (vec![0u32; rows], vec![0u32; rows]);
        let (mut ranks, mut doubts) = (vec![0u16; rows], vec![0u16; rows]);
        // A number is within `half` of the middle of the range that its prefix allows.
        let half = 1u32 << (31 - prefix_length(control));
        let middle = |prefix: u16| (u32::from(prefix) << 16 & !(2 * half - 1)) + half;
        for step in (0..self.tree.len()).rev() {
            if step % 1024 == 1023 {
                control.check()?;
            }
            let (v, (table, thresholds)) = (self.tree.variable(step), self.thresholds.at(step));
            self.locate(step, table.entries, block, &mut entries, &mut ranks);
            self.thresholds.fetch(step, rows);
            let prefixes = prefixes.take(simd, rows);
            let reach = half + 2 + (table.error * 4_294_967_296.0) as u32;
            let (entries, probed) = (&mut entries[..rows], &mut probed[..rows]);
            let (ranks, doubts) = (&mut block.column_mut(v)[..rows], &mut doubts[..rows]);
            // Fresh memory is best written before it is read: see `share::filled`.
            ranks.fill(0);
            // A binary search in every row at once. The rank lies among the `left` values from `ranks` on.
            let (mut left, mut any_doubt) = (usize::from(self.sizes[v]), 0);
            while left > 1 {
                let jump = left / 2;
                let thresholds = &thresholds[(jump - 1) * table.entries..];
                if left == usize::from(self.sizes[v]) {
                    for row in 0..rows {
                        probed[row] = thresholds[entries[row] as usize];
                    }
                } else {
                    for row in 0..rows {
                        probed[row] = thresholds[ranks[row] as usize * table.entries + entries[row] as usize];
                    }
                }
                for row in 0..rows {
                    let (u, threshold) = (middle(prefixes[row]), probed[row]);
                    let doubt = u16::from(u.wrapping_sub(threshold).wrapping_add(reach) <= 2 * reach);
                    ranks[row] += if u >= threshold { jump as u16 } else { 0 };
                    doubts[row] |= doubt;
                    any_doubt |= doubt;
                }
                left -= jump;
            }
            if any_doubt != 0 {
                for row in (0..rows).filter(|&row| std::mem::take(&mut doubts[row]) != 0) {
                    let length = prefix_length(control);
                    let prefix = u32::from(prefixes[row]) >> (16 - length);
                    let u = Uniform::new(prefix, length, key.refinement(0, step, row, 0), control);
                    ranks[row] = self.settle(step, entries[row] as usize, &u, control)?;
                }
            }
        }
        Ok(())
    }

    /// Finds each row's entry in a step's message, which has `count` of them.
    #[inline(always)]
    fn locate(&self, step: usize, count: usize, block: &Block, entries: &mut [u32], short: &mut [u16]) {
        let scope = self.tree.scope(step).iter().map(|&later| self.tree.variable(later as usize));
        if let [entry] = entries {
            *entry =
                scope.fold(0, |entry, v| entry * u32::from(self.sizes[v]) + u32::from(block.column(v)[0]));
            return;
        }
        // Sixteen-bit lanes are twice as many, and they hold the entry of the first variables.
        let (mut rest, mut so_far) = (scope.peekable(), 1);
        short.fill(0);
        while let Some(v) =
            rest.next_if(|&v| count <= 1 << 16 || so_far * usize::from(self.sizes[v]) <= 1 << 16)
        {
            let size = self.sizes[v];
            for (entry, &rank) in short.iter_mut().zip(block.column(v)) {
                *entry = entry.wrapping_mul(size).wrapping_add(rank);
            }
            so_far *= usize::from(size);
        }
        for (entry, &short) in entries.iter_mut().zip(&*short) {
            *entry = short.into();
        }
        for v in rest {
            let size = u32::from(self.sizes[v]);
            for (entry, &rank) in entries.iter_mut().zip(block.column(v)) {
                *entry = entry.wrapping_mul(size).wrapping_add(rank.into());
            }
        }
    }

    /// The number of a step's true thresholds that `u` is not below.
    #[cold]
    fn settle(&self, step: usize, entry: usize, u: &Uniform, control: &Control) -> Result<u16> {
        let (table, thresholds) = self.thresholds.at(step);
        let error = if control.coarse { 0.04 } else { table.error };
        let (mut rank, mut left) = (0, self.schedule().size(step));
        while left > 1 {
            let probe = rank + left / 2 - 1;
            let mut is_first = true;
            let refined = |precision: usize| {
                // Enclosures of just under 128 bits take no memory beyond their own.
                let enclosed = Depth::Enclosed(precision / 2 - precision / 32);
                let depth = if std::mem::take(&mut is_first) { Depth::Wide } else { enclosed };
                Ok(self.refiner.chances(self.schedule(), step, entry, depth, control)?[probe].clone())
            };
            if !u.is_below(chance(thresholds[probe * table.entries + entry], error), refined)? {
                rank = probe + 1;
            }
            left -= left / 2;
        }
        Ok(rank as u16)
    }
}
