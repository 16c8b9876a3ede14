//! Conditioning: subtrees whose messages are too large are summed for a few values of their scope at a time.
//!
//! Such a subtree keeps no tables. Its root's message is put together from the slices, and the law of any other of
//! its variables is found when it is wanted, by summing again with the whole scope given.

use super::pass::Pass;
use super::schedule::Schedule;
use crate::control::Control;
use crate::error::Result;
use crate::inference::number::{Number, TERM_ROUNDINGS};
use crate::real::Weight;

/// The subtree of `root` is summed once for each assignment to the first `given` variables of its scope.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slicing {
    pub root: usize,
    pub given: usize,
}

/// The bucket of a step, when some of its scope is given.
pub(crate) struct Slice<N> {
    /// The running sums of its values: value by value, and for each entry by entry.
    pub sums: Vec<N>,
    /// The power of two that they must be multiplied by.
    pub twos: i64,
}

impl Slicing {
    /// The number of slices.
    pub fn count(self, schedule: Schedule) -> f64 {
        schedule.tree.scope(self.root)[..self.given]
            .iter()
            .map(|&later| schedule.size(later as usize) as f64)
            .product()
    }

    /// The ranks that are given in one slice.
    pub fn ranks(self, schedule: Schedule, mut slice: usize) -> Vec<(u32, u16)> {
        let mut given: Vec<_> =
            schedule.tree.scope(self.root)[..self.given].iter().map(|&later| (later, 0)).collect();
        for (later, rank) in given.iter_mut().rev() {
            *rank = (slice % schedule.size(*later as usize)) as u16;
            slice /= schedule.size(*later as usize);
        }
        given
    }
}

impl<N: Number> Slice<N> {
    /// Sums the subtree of a step with some of its scope `given`, unless the numbers run out of range.
    pub fn of(
        schedule: Schedule,
        step: usize,
        given: &[(u32, u16)],
        control: &Control,
    ) -> Result<Option<Self>> {
        let schedule = Schedule { given, slicings: &[], ..schedule };
        let mut pass = Pass::<N>::new(schedule, 0);
        if !pass.run(schedule.tree.subtree(step).start..step, control, |_| {})? {
            return Ok(None);
        }
        let twos = pass.twos;
        let entries = schedule.entries(step);
        let mut sums = vec![N::of(&Weight::ZERO, 0); schedule.size(step) * entries];
        let is_in_range = pass.run(step..step + 1, control, |tile| {
            let rows = tile.partial.chunks_exact(tile.totals.len()).chain([tile.totals]);
            for (sums, row) in sums.chunks_exact_mut(entries).zip(rows) {
                sums[tile.first..][..row.len()].clone_from_slice(row);
            }
        })?;
        Ok(is_in_range.then_some(Self { sums, twos }))
    }
}

/// Brings the slices of a message, each with its power of two, to the largest of those, which it returns. That fails if
/// some entry would leave the range of the numbers.
pub(crate) fn align<N: Number>(message: &mut [N], twos: &[i64]) -> Option<i64> {
    const WIDEST_SHIFT: i64 = 900;
    let largest = *twos.iter().max()?;
    for (slice, &own) in
        message.chunks_exact_mut(message.len() / twos.len()).zip(twos).filter(|(_, own)| **own < largest)
    {
        let power = f64::from_bits(((1023 - (largest - own).min(WIDEST_SHIFT + 1)) as u64) << 52);
        let scale = N::of(&Weight::plain(power), 0);
        let span = N::span(slice).times(N::span(std::slice::from_ref(&scale)));
        if largest - own > WIDEST_SHIFT || !span.is_safe() {
            return None;
        }
        slice.iter_mut().for_each(|entry| *entry = entry.times(&scale));
    }
    Some(largest)
}

/// A bound on the roundings that the sums of a subtree go through, whatever is given.
pub(crate) fn roundings(schedule: Schedule, root: usize) -> f64 {
    let Schedule { system, tree, .. } = schedule;
    let of_step = |step: usize| {
        let v = tree.variable(step);
        let terms = 1 + system.graph().degree(v) + system.factors_at(v).len();
        TERM_ROUNDINGS * terms as f64 + (schedule.size(step) + 2) as f64
    };
    tree.subtree(root).map(of_step).sum()
}
