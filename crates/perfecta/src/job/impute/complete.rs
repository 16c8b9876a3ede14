//! Completing one row: its pattern's sums in intervals, and then each variable given the later ones.
//!
//! A coin that the intervals do not settle repeats the same sums in enclosures of growing precision.

use super::pattern::{Bucket, Pattern, Source};
use super::tables::Tables;
use crate::error::Result;
use crate::random::Coins;
use crate::real::{Bounds, Enclosure, Interval};

/// Underflow can leave a total less sure than this share of it. Too many coins would then need enclosures.
const WIDEST_TOTAL: f64 = 1e-6;
/// A message is scaled up once its largest entry is below this.
const LEAST_PEAK: f64 = 1e-30;

/// One row with the plan of its pattern.
#[derive(Clone, Copy)]
pub(super) struct Respondent<'a> {
    pub tables: &'a Tables,
    pub pattern: &'a Pattern,
    pub row: &'a [u16],
}

/// The buckets, each summed cumulatively along its own variable, and their messages.
pub(super) struct Sums<N> {
    cells: Vec<N>,
    /// For each entry of a bucket, that of an operand.
    places: Vec<usize>,
}

impl<N> Default for Sums<N> {
    fn default() -> Self {
        Self { cells: Vec::new(), places: Vec::new() }
    }
}

impl Respondent<'_> {
    /// Fills the sums. False if no completion is feasible, or if the weights pass the range of `f64`.
    pub fn prepare(&self, sums: &mut Sums<Interval>) -> bool {
        self.sum(sums, |entry| self.tables.intervals[entry], rescale);
        let mut roots = self.pattern.buckets.iter().filter(|bucket| bucket.axes.len() == 1);
        let is_sure = |total: Interval| total.high < total.low * (1.0 + WIDEST_TOTAL);
        roots.all(|root| is_sure(sums.cells[root.message.start])) && self.tables.allow(self.row)
    }

    /// Draws the missing variables of `state`.
    pub fn draw(&self, sums: &Sums<Interval>, state: &mut [u16], coins: &mut Coins) -> Result<()> {
        for bucket in self.pattern.buckets.iter().rev() {
            let (own, later) = self.pattern.axes[bucket.axes.clone()].split_at(1);
            let variable = own[0].variable as usize;
            let offsets =
                later.iter().map(|axis| usize::from(state[axis.variable as usize]) * axis.stride as usize);
            let first = bucket.entries.start + offsets.sum::<usize>();
            // From the last value down: given that it is this value or an earlier one, is it an earlier one?
            let mut entry = first + self.tables.sizes[variable] - 1;
            while entry > first
                && coins.flip(sums.earlier(entry), |precision| self.refine(entry, precision))?
            {
                entry -= 1;
            }
            state[variable] = (entry - first) as u16;
        }
        Ok(())
    }

    #[cold]
    fn refine(&self, entry: usize, precision: usize) -> Enclosure {
        let mut sums = Sums::default();
        self.sum(&mut sums, |entry| Enclosure::weight(&self.tables.weights[entry], precision), |_| {});
        sums.earlier(entry)
    }

    /// `weight` encloses an entry of the tables. `rescale` may multiply a message by any positive number.
    fn sum<N: Bounds>(&self, sums: &mut Sums<N>, weight: impl Fn(usize) -> N, rescale: impl Fn(&mut [N])) {
        sums.cells.clear();
        for bucket in &self.pattern.buckets {
            self.multiply(bucket, sums, &weight);
            let size = bucket.entries.len() / bucket.message.len();
            for first in bucket.entries.clone().step_by(size) {
                for entry in first + 1..first + size {
                    sums.cells[entry] = sums.cells[entry].add(&sums.cells[entry - 1]);
                }
                sums.cells.push(sums.cells[first + size - 1].clone());
            }
            rescale(&mut sums.cells[bucket.message.clone()]);
        }
    }

    /// Appends a bucket's product. It grows by an axis at a time, and takes each operand as soon as it has its axes.
    fn multiply<N: Bounds>(&self, bucket: &Bucket, sums: &mut Sums<N>, weight: &impl Fn(usize) -> N) {
        let Self { tables, pattern, row } = *self;
        let Sums { cells, places } = sums;
        let start = bucket.entries.start;
        let axes = &pattern.axes[bucket.axes.clone()];
        let size = |axis: usize| tables.sizes[axes[axis].variable as usize];
        // The variable's site is always among its fields.
        for &(term, stride) in &pattern.fields[bucket.fields.clone()] {
            let corner = tables.terms[term as usize].corner(row);
            let weights = (0..size(0)).map(|value| weight(corner + value * stride as usize));
            if cells.len() == start {
                cells.extend(weights);
            } else {
                cells[start..].iter_mut().zip(weights).for_each(|(cell, weight)| *cell = cell.mul(&weight));
            }
        }
        let mut grown = 1;
        for operand in &pattern.operands[bucket.operands.clone()] {
            let strides = &pattern.strides[operand.strides.clone()];
            while grown < strides.len() {
                let so_far = start..cells.len();
                (1..size(grown)).for_each(|_| cells.extend_from_within(so_far.clone()));
                grown += 1;
            }
            places.clear();
            places.push(match operand.source {
                Source::Term(term) => tables.terms[term as usize].corner(row),
                Source::Message(step) => pattern.buckets[step].message.start,
            });
            for (axis, &stride) in strides.iter().enumerate() {
                for earlier in 0..places.len() * (size(axis) - 1) {
                    places.push(places[earlier] + stride as usize);
                }
            }
            let (before, product) = cells.split_at_mut(start);
            for (cell, &place) in product.iter_mut().zip(places.iter()) {
                *cell = match operand.source {
                    Source::Term(_) => cell.mul(&weight(place)),
                    Source::Message(_) => cell.mul(&before[place]),
                };
            }
        }
        debug_assert_eq!(cells.len(), bucket.entries.end, "some operand holds each variable of the scope");
    }
}

impl<N: Bounds> Sums<N> {
    /// The share of the values before an entry's among those up to it, whose sum must be positive.
    fn earlier(&self, entry: usize) -> N {
        self.cells[entry - 1].div(&self.cells[entry])
    }
}

/// Keeps a long product of messages from underflowing.
fn rescale(message: &mut [Interval]) {
    let peak = message.iter().fold(0.0, |peak, entry| entry.high.max(peak));
    if peak < LEAST_PEAK && peak.is_normal() {
        let scale = Interval::point(1.0 / peak);
        message.iter_mut().for_each(|entry| *entry = entry.mul(&scale));
    }
}
