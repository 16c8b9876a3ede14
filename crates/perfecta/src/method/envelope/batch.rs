//! Many attempts side by side, one variable at a time.
//!
//! Each attempt is a lane, and each draw of each lane takes bits that nothing else does. Rejected lanes are dropped
//! now and then, and the others stay in the order of their attempts.

use super::proposal::{Draw, Proposal, WIDEST_READ, settle};
use crate::control::Control;
use crate::error::Result;
use crate::inference::locate::Locator;
use crate::random::{Key, Purpose, Stream, Uniform};
use crate::simd::*;

/// The most attempts of a batch.
pub(super) const MOST_LANES: usize = 1 << 12;
/// The lanes that are worked on at once, so that their workspace stays in the cache.
const STRETCH: usize = 512;
/// The bits that a first comparison reads: all that an `f32` holds, or few if comparisons are coarse.
const PREFIX_LENGTH: u32 = 24;
const COARSE_PREFIX_LENGTH: u32 = 4;

pub(super) struct Batch<'a> {
    proposal: &'a Proposal,
    control: &'a Control,
    key: Key,
    number: u64,
    prefix_length: u32,
    /// The rank of each variable in each lane, once it is drawn.
    pub columns: Vec<Vec<u16>>,
    /// Which attempt each lane holds, and whether it has been rejected.
    pub attempts: Vec<u16>,
    is_rejected: Vec<u16>,
    /// The lanes that have not been.
    pub survivors: usize,
    stream: Stream,
    locator: Locator,
    prefixes: Vec<[u32; 16]>,
    products: Vec<f32>,
    sums: Vec<f32>,
    /// The number of running sums that are surely below a lane's number, and of those that may be.
    least: Vec<u32>,
    most: Vec<u32>,
}

impl<'a> Batch<'a> {
    /// The batch with this `number`, below 2^48, among those of a key. A pilot ignores coarse comparisons.
    pub fn new(proposal: &'a Proposal, key: Key, number: u64, lanes: usize, control: &'a Control) -> Self {
        let stretch = lanes.min(STRETCH);
        Self {
            proposal,
            control,
            key,
            number,
            prefix_length: if control.coarse && key != Key::PILOT {
                COARSE_PREFIX_LENGTH
            } else {
                PREFIX_LENGTH
            },
            columns: vec![Vec::new(); proposal.draws.len()],
            attempts: (0..lanes as u16).collect(),
            is_rejected: vec![0; lanes],
            survivors: lanes,
            stream: Stream::new(key.address(Purpose::Update, 0, number)),
            locator: Locator::default(),
            prefixes: vec![[0; 16]; stretch.div_ceil(16)],
            products: vec![0.0; WIDEST_READ * stretch],
            sums: vec![0.0; stretch],
            least: vec![0; stretch],
            most: vec![0; stretch],
        }
    }

    /// Takes every attempt to its end, and leaves only the lanes that are accepted.
    pub fn run(&mut self) -> Result<()> {
        for draw in &self.proposal.draws {
            self.draw(draw)?;
            if self.survivors == 0 {
                break;
            }
            if 4 * self.survivors <= 3 * self.lanes() {
                self.keep_survivors(1);
            }
        }
        self.check_long_clauses();
        self.keep_survivors(1);
        Ok(())
    }

    pub fn lanes(&self) -> usize {
        self.attempts.len()
    }

    /// Drops the rejected lanes, and holds each of the others so many times.
    pub fn keep_survivors(&mut self, copies: usize) {
        let kept: Vec<u16> =
            (0..self.lanes() as u16).filter(|&lane| self.is_rejected[usize::from(lane)] == 0).collect();
        let kept = kept.repeat(copies);
        let mut spare = Vec::new();
        for column in self.columns.iter_mut().chain([&mut self.attempts]).filter(|column| !column.is_empty())
        {
            spare.clear();
            spare.extend(kept.iter().map(|&lane| column[usize::from(lane)]));
            std::mem::swap(column, &mut spare);
        }
        self.is_rejected = vec![0; kept.len()];
        self.survivors = kept.len();
    }

    /// Rejects the finished attempts that break a clause without a table.
    pub fn check_long_clauses(&mut self) {
        let terms = &self.proposal.terms;
        for clause in terms.long_clauses() {
            for (lane, is_rejected) in self.is_rejected.iter_mut().enumerate() {
                let value = |v: usize| terms.values[v][usize::from(self.columns[v][lane])];
                if *is_rejected == 0 && clause.weight(|v| terms.system.size(v), value).is_zero() {
                    *is_rejected = 1;
                    self.survivors -= 1;
                }
            }
        }
    }

    /// Draws one variable in every lane, or rejects the lane.
    pub fn draw(&mut self, draw: &Draw) -> Result<()> {
        self.control.check()?;
        let mut column = Vec::with_capacity(self.lanes());
        for first in (0..self.lanes()).step_by(self.sums.len()) {
            let count = self.sums.len().min(self.lanes() - first);
            dispatch!(self.control.simd, simd => self.draw_stretch(simd, draw, first, count, &mut column))?;
        }
        self.columns[draw.variable] = column;
        Ok(())
    }

    #[inline(always)]
    fn draw_stretch<S: Simd>(
        &mut self,
        simd: S,
        draw: &Draw,
        first: usize,
        count: usize,
        column: &mut Vec<u16>,
    ) -> Result<()> {
        for lanes in &mut self.prefixes[..count.div_ceil(16)] {
            *lanes = (self.stream.word(simd) >> (32 - self.prefix_length)).to_array();
        }
        self.sums[..count].fill(0.0);
        self.least[..count].fill(0);
        self.most[..count].fill(0);
        let values = u32::from(self.proposal.terms.sizes[draw.variable]);
        match values {
            ..=2 => self.compare::<2>(draw, first, count),
            3..=4 => self.compare::<4>(draw, first, count),
            _ => self.compare::<WIDEST_READ>(draw, first, count),
        }
        if self.least[..count] != self.most[..count] {
            self.settle_doubts(draw, first, count)?;
        }
        let mut rejections = 0u16;
        for (is_rejected, &rank) in self.is_rejected[first..].iter_mut().zip(&self.least[..count]) {
            let is_new = u16::from(rank == values) & !*is_rejected;
            *is_rejected |= is_new;
            rejections = rejections.wrapping_add(is_new);
        }
        self.survivors -= usize::from(rejections);
        column.extend(self.least[..count].iter().map(|&rank| rank.min(values - 1) as u16));
        Ok(())
    }

    /// Compares each lane's number with the running sums of its chances, `WIDTH` values at a time.
    #[inline(always)]
    fn compare<const WIDTH: usize>(&mut self, draw: &Draw, first: usize, count: usize) {
        let sizes = &self.proposal.terms.sizes;
        let values = usize::from(sizes[draw.variable]);
        let products = &mut self.products.as_chunks_mut::<WIDTH>().0[..count];
        let prefixes = &self.prefixes.as_flattened()[..count];
        let (sums, least, most) =
            (&mut self.sums[..count], &mut self.least[..count], &mut self.most[..count]);
        let unit = 1.0 / (1 << self.prefix_length) as f32;
        for start in (0..values).step_by(WIDTH) {
            products.fill([1.0; WIDTH]);
            for bucket in &self.proposal.buckets[draw.buckets.clone()] {
                let scope =
                    bucket.scope.iter().map(|&v| (sizes[v as usize], &self.columns[v as usize][first..]));
                let ratios = &bucket.ratios[start..];
                for (product, &entry) in products.iter_mut().zip(self.locator.entries(scope, count)) {
                    let ratios: [f32; WIDTH] =
                        *ratios[entry as usize * values..].first_chunk().expect("zeros follow");
                    for value in 0..WIDTH {
                        product[value] *= ratios[value];
                    }
                }
            }
            for value in 0..WIDTH.min(values - start) {
                for lane in 0..count {
                    sums[lane] += products[lane][value];
                }
                for lane in 0..count {
                    let u = prefixes[lane] as i32 as f32 * unit;
                    least[lane] = least[lane].wrapping_add(u32::from(sums[lane] + draw.error < u));
                    most[lane] = most[lane].wrapping_add(u32::from(sums[lane] - draw.error < u + unit));
                }
            }
        }
    }

    #[cold]
    fn settle_doubts(&mut self, draw: &Draw, first: usize, count: usize) -> Result<()> {
        for (place, lane) in (first..first + count).enumerate() {
            if self.least[place] != self.most[place] && self.is_rejected[lane] == 0 {
                let tail = self.key.refinement(
                    self.number as u32,
                    draw.variable,
                    lane,
                    (self.number >> 32) as usize,
                );
                let u =
                    Uniform::new(self.prefixes.as_flattened()[place], self.prefix_length, tail, self.control);
                let chances = self.proposal.chances(draw, |v| self.columns[v][lane].into());
                self.least[place] = settle(&chances, &u, self.control)? as u32;
            }
        }
        Ok(())
    }
}
