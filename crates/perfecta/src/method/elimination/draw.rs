//! Drawing the variables from the roots of the tree to its leaves, each given its scope.

use std::sync::Arc;

use super::correction::is_rejected;
use super::thresholds::{RowWork, Thresholds};
use crate::control::Control;
use crate::error::Result;
use crate::inference::locate::Locator;
use crate::inference::tables::scheme::Scheme;
use crate::method::{Sampler, Tally};
use crate::model::Block;
use crate::random::{Bits, Key, Purpose, Stream, Uniform};
use crate::simd::*;

/// Backward sampling from finished tables.
pub(super) struct Backward {
    pub scheme: Arc<Scheme>,
    pub thresholds: Thresholds,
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

/// One try at some rows.
struct Round<'a> {
    sampler: &'a Backward,
    key: Key,
    number: u32,
    control: &'a Control,
    /// The rank of each value among its variable's allowed ones.
    ranks: Block,
    /// The rows that have met a margin.
    marked: Vec<usize>,
    work: RowWork,
}

impl Sampler for Backward {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let mut block = self.draw_ranks(key, 0, rows, control)?;
        let schedule = self.scheme.schedule();
        if schedule.system.sites().items().iter().any(|site| site.support_size() < site.size()) {
            let mut allowed = Vec::new();
            for step in 0..schedule.tree.len() {
                schedule.allowed(step, &mut allowed);
                let column = block.column_mut(schedule.tree.variable(step));
                column.iter_mut().for_each(|rank| *rank = allowed[*rank as usize]);
            }
        }
        Ok(block)
    }
}

impl Backward {
    /// Draws rows of ranks. Those that are rejected are drawn anew in the next round.
    fn draw_ranks(&self, key: Key, number: u32, rows: usize, control: &Control) -> Result<Block> {
        let schedule = self.scheme.schedule();
        let ranks = Block::new(schedule.tree.len(), rows);
        let mut round = Round {
            sampler: self,
            key,
            number,
            control,
            ranks,
            marked: Vec::new(),
            work: RowWork::default(),
        };
        dispatch!(control.simd, simd => round.run(simd))?;
        let Round { mut ranks, mut marked, .. } = round;
        marked.sort_unstable();
        marked.dedup();
        let mut rejected = Vec::new();
        for row in marked {
            let u = Uniform::new(0, 0, key.refinement(number, 0, row, 1), control);
            if is_rejected(schedule, &self.thresholds, &ranks.row(row).collect::<Vec<_>>(), &u, control)? {
                rejected.push(row);
            }
        }
        if !rejected.is_empty() {
            let fresh = self.draw_ranks(key, number + 1, rejected.len(), control)?;
            rejected.into_iter().enumerate().for_each(|(place, row)| ranks.set_row(row, fresh.row(place)));
        }
        Ok(ranks)
    }
}

impl Round<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) -> Result<()> {
        /// A number is within this of the middle of the range that its prefix allows.
        const HALF: u32 = 1 << 15;
        let Backward { scheme, thresholds } = self.sampler;
        let Scheme { tree, sizes, .. } = &**scheme;
        let rows = self.ranks.rows();
        let pool = vec![[0; 32]; rows.div_ceil(32)];
        let stream = Stream::new(self.key.address(Purpose::Update, self.number, 0));
        let mut prefixes = Prefixes { stream, used: 32 * pool.len(), pool };
        let mut locator = Locator::default();
        let mut probed = vec![0u32; rows];
        let mut doubts = vec![0u16; rows];
        for step in (0..tree.len()).rev() {
            if step % 1024 == 1023 {
                self.control.check()?;
            }
            let prefixes = prefixes.take(simd, rows);
            let stored = thresholds.stored(step);
            if stored.is_empty() {
                self.control.check()?;
                (0..rows).try_for_each(|row| self.settle(step, row, prefixes[row]))?;
                continue;
            }
            let scope = tree.scope(step).iter().map(|&later| tree.variable(later as usize));
            let entries = &locator.entries(scope.map(|v| (sizes[v], self.ranks.column(v))), rows)[..rows];
            thresholds.fetch(step, rows);
            let v = tree.variable(step);
            let values = usize::from(sizes[v]);
            let stride = if values == 2 { stored.len() } else { stored.len() / (values - 1) };
            let reach = HALF + thresholds.cells(step).margin();
            let (probed, doubts) = (&mut probed[..rows], &mut doubts[..rows]);
            let ranks = &mut self.ranks.column_mut(v)[..rows];
            // Fresh memory is best written before it is read: see `share::filled`.
            ranks.fill(0);
            // A binary search in every row at once. The rank lies among the `left` values from `ranks` on.
            let mut left = values;
            let mut any_doubt = 0;
            while left > 1 {
                let jump = left / 2;
                let stored = &stored[(jump - 1) * stride..];
                if left == values {
                    for row in 0..rows {
                        probed[row] = stored[entries[row] as usize];
                    }
                } else {
                    for row in 0..rows {
                        probed[row] = stored[ranks[row] as usize * stride + entries[row] as usize];
                    }
                }
                for row in 0..rows {
                    let middle = u32::from(prefixes[row]) << 16 | HALF;
                    let doubt = u16::from(middle.wrapping_sub(probed[row]).wrapping_add(reach) <= 2 * reach);
                    ranks[row] += if middle >= probed[row] { jump as u16 } else { 0 };
                    doubts[row] |= doubt;
                    any_doubt |= doubt;
                }
                left -= jump;
            }
            if any_doubt != 0 {
                for row in (0..rows).filter(|&row| std::mem::take(&mut doubts[row]) != 0) {
                    self.settle(step, row, prefixes[row])?;
                }
            }
        }
        Ok(())
    }

    /// Draws one step of one row, with the other 16 bits of its number if they matter.
    #[inline(never)]
    fn settle(&mut self, step: usize, row: usize, prefix: u16) -> Result<()> {
        let Backward { scheme, thresholds } = self.sampler;
        let rank = |v: usize| self.ranks.column(v)[row];
        let own = thresholds.of_row(scheme.schedule(), step, rank, &mut self.work, self.control)?;
        let locate = |u: u32| {
            let rank = own.partition_point(|&threshold| threshold <= u);
            (rank, thresholds.cells(step).cell(rank, own)[1].contains(&u.into()))
        };
        let least = u32::from(prefix) << 16;
        let mut found = locate(least);
        if !found.1 || locate(least | u32::from(u16::MAX)) != found {
            let tail = self.key.refinement(self.number, step, row, 0);
            found = locate(least | Bits::new(tail, self.control.simd).u32() >> 16);
        }
        let (rank, is_inner) = found;
        self.ranks.column_mut(scheme.tree.variable(step))[row] = rank as u16;
        self.marked.extend((!is_inner).then_some(row));
        Ok(())
    }
}
