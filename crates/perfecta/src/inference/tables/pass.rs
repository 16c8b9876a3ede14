//! Summing out the variables, from the leaves of the tree to its roots.

use std::ops::Range;

use super::bucket::Bucket;
use super::schedule::Schedule;
use super::slices::{self, Slice, Slicing};
use crate::control::{Control, share};
use crate::error::{Error, Result};
use crate::inference::number::{Number, Span};
use crate::inference::tiling::{Tiling, held};
use crate::simd::dispatch;

/// So many slices for each thread are summed before their results are put together.
const SLICES_PER_THREAD: usize = 4;

/// What a pass knows of a message.
#[derive(Clone, Copy)]
struct Message {
    start: usize,
    span: Span,
    /// The most roundings that any of its entries has been through.
    roundings: f64,
}

/// The running sums of the weights of one step's values, at some consecutive entries of its message.
pub(crate) struct Tile<'a, N> {
    pub step: usize,
    /// The first of the entries.
    pub first: usize,
    /// The entries of the whole message.
    pub entries: usize,
    /// The sums up to each value but the last, value by value.
    pub partial: &'a [N],
    /// The sums of all values.
    pub totals: &'a [N],
    /// The most roundings between these and the messages of the step's children. Those of a sliced subtree count as exact.
    pub roundings: f64,
}

/// The state of an elimination.
pub(crate) struct Pass<'a, N> {
    pub schedule: Schedule<'a>,
    pub bucket: Bucket<N>,
    /// The two stacks of messages.
    pub stacks: [Vec<N>; 2],
    /// The messages of steps without a parent: the partition functions of the components, but for `twos`.
    pub roots: Vec<N>,
    /// The power of two that was divided out of all messages together.
    pub twos: i64,
    /// The roundings that the product of the roots has been through.
    pub roundings: f64,
    /// The messages that have not been used yet, or all of them if they are kept.
    messages: Vec<Message>,
    keep: bool,
    /// Entries since the control was last asked.
    unchecked: usize,
}

/// Makes room in a table, or says that the machine lacks the memory that the options allow.
pub(crate) fn reserve<T>(table: &mut Vec<T>, more: usize) -> Result<()> {
    table.try_reserve_exact(more).map_err(|_| {
        Error::OutOfReach("this machine lacks the memory for elimination's tables; allow them less".into())
    })
}

impl<'a, N: Number> Pass<'a, N> {
    /// A pass that drops each message once it is used.
    pub fn new(schedule: Schedule<'a>, precision: usize) -> Self {
        Self {
            schedule,
            bucket: Bucket::new(precision),
            stacks: [Vec::new(), Vec::new()],
            roots: Vec::new(),
            twos: 0,
            roundings: 0.0,
            messages: Vec::new(),
            keep: false,
            unchecked: 0,
        }
    }

    /// A pass in `f64` or wide numbers that goes on from where this one stands.
    pub fn fork(&self) -> Self {
        let (stacks, messages) = (self.stacks.clone(), self.messages.clone());
        Self { stacks, messages, roots: self.roots.clone(), ..Self::new(self.schedule, 0) }
    }

    /// A pass over all steps that keeps every message, so that a step can be opened again.
    pub fn keeping(schedule: Schedule<'a>) -> Result<Self> {
        let (mut pass, mut totals) = (Self { keep: true, ..Self::new(schedule, 0) }, [0; 2]);
        (0..schedule.tree.len()).for_each(|step| totals[schedule.tree.side(step)] += schedule.entries(step));
        pass.stacks.iter_mut().zip(totals).try_for_each(|(stack, total)| reserve(stack, total))?;
        Ok(pass)
    }

    /// Runs consecutive steps, whose children's messages must be on the stacks, and shows `visit` each tile of each step
    /// that is not below a sliced one. Returns false if the numbers ran out of range.
    pub fn run(
        &mut self,
        steps: Range<usize>,
        control: &Control,
        mut visit: impl FnMut(Tile<N>),
    ) -> Result<bool> {
        let mut next = steps.start;
        let slicings = self.schedule.slicings.iter().filter(|slicing| steps.contains(&slicing.root));
        for slicing in slicings.map(Some).chain([None]) {
            let end = slicing.map_or(steps.end, |slicing| self.schedule.tree.subtree(slicing.root).start);
            if !dispatch!(control.simd, _ => self.run_steps(next..end, control, &mut visit))? {
                return Ok(false);
            }
            let Some(&slicing) = slicing else { break };
            if !self.run_slices(slicing, control, &mut visit)? {
                return Ok(false);
            }
            next = slicing.root + 1;
        }
        Ok(true)
    }

    #[inline(always)]
    fn run_steps(
        &mut self,
        steps: Range<usize>,
        control: &Control,
        visit: &mut impl FnMut(Tile<N>),
    ) -> Result<bool> {
        for step in steps {
            let (children, inherited) = self.open(step);
            if !self.bucket.span.is_safe() {
                return Ok(false);
            }
            let side = self.schedule.tree.side(step);
            let Tiling { values, tile, entries, .. } = self.bucket.tiling;
            let start = self.make_room(side, entries)?;
            let roundings = self.bucket.roundings;
            for first in (0..entries).step_by(tile) {
                self.count(control)?;
                self.bucket.multiply(&self.stacks[1 - side]);
                let weights = &mut self.bucket.weights;
                for value in 1..values {
                    let (before, own) = weights[(value - 1) * tile..][..2 * tile].split_at_mut(tile);
                    for (sum, before) in own.iter_mut().zip(before) {
                        *sum = sum.plus(before);
                    }
                }
                let (partial, totals) = weights.split_at(weights.len() - tile);
                visit(Tile { step, first, entries, partial, totals, roundings });
                self.stacks[side].extend_from_slice(totals);
                self.bucket.advance(&mut []);
            }
            if !self.keep && children > 0 {
                let first = self.messages.len() - children;
                self.stacks[1 - side].truncate(self.messages[first].start);
                self.messages.truncate(first);
            }
            if !self.close(step, start, inherited + roundings) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Sums a sliced subtree, as many slices at once as there are threads.
    fn run_slices(
        &mut self,
        slicing: Slicing,
        control: &Control,
        visit: &mut dyn FnMut(Tile<N>),
    ) -> Result<bool> {
        let schedule = self.schedule;
        let step = slicing.root;
        let side = schedule.tree.side(step);
        let entries = schedule.entries(step);
        let start = self.make_room(side, entries)?;
        let count = slicing.count(schedule) as usize;
        let length = entries / count;
        let roundings = slices::roundings(schedule, step);
        let at_once = SLICES_PER_THREAD * share::threads();
        let mut twos = Vec::new();
        for first in (0..count).step_by(at_once) {
            let sum = |slice| Slice::<N>::of(schedule, step, &slicing.ranks(schedule, slice), control);
            for slice in share::each(first..count.min(first + at_once), sum) {
                let Some(slice) = slice? else { return Ok(false) };
                let (partial, totals) = slice.sums.split_at(slice.sums.len() - length);
                visit(Tile { step, first: twos.len() * length, entries, partial, totals, roundings });
                self.stacks[side].extend_from_slice(totals);
                twos.push(slice.twos);
            }
        }
        let Some(twos) = slices::align(&mut self.stacks[side][start..], &twos) else { return Ok(false) };
        self.twos += twos;
        Ok(self.close(step, start, roundings))
    }

    /// Makes room for a message on a stack, and returns where it starts.
    #[inline(always)]
    fn make_room(&mut self, side: usize, entries: usize) -> Result<usize> {
        let start = self.stacks[side].len();
        if self.stacks[side].capacity() < start + entries {
            reserve(&mut self.stacks[side], entries + (start / 8).min(1 << 16))?;
        }
        Ok(start)
    }

    /// Whether a step's message is multiplied into its elder sibling's, and so takes no room of its own.
    #[inline(always)]
    fn is_merged(&self, step: usize) -> bool {
        !self.keep && self.schedule.tree.repeats_scope(step)
    }

    /// Files the message of a step, which is on top of its stack from `start` on. Returns whether it is in range.
    #[inline(always)]
    fn close(&mut self, step: usize, start: usize, roundings: f64) -> bool {
        let is_merged = self.is_merged(step);
        let stack = &mut self.stacks[self.schedule.tree.side(step)];
        let (twos, span) = N::rescale(&mut stack[start..]);
        self.twos += twos;
        // The root of a slice has no elder sibling in its pass.
        if let Some(elder) = self.messages.last_mut().filter(|_| is_merged) {
            if !elder.span.times(span).is_safe() {
                return false;
            }
            let (product, own) = stack[elder.start..].split_at_mut(start - elder.start);
            for (product, own) in product.iter_mut().zip(own) {
                *product = product.times(own);
            }
            let (twos, span) = N::rescale(product);
            self.twos += twos;
            *elder = Message { start: elder.start, span, roundings: elder.roundings + roundings };
            stack.truncate(start);
            return true;
        }
        self.messages.push(Message { start, span, roundings });
        if self.schedule.tree.scope(step).is_empty() {
            self.roots.push(stack[start].clone());
            self.roundings += roundings + 1.0;
        }
        true
    }

    /// Fills the bucket of a step. Returns the number of messages that it takes, and the roundings in those.
    #[inline(always)]
    pub fn open(&mut self, step: usize) -> (usize, f64) {
        let tree = self.schedule.tree;
        self.bucket.open(&self.schedule, step);
        let mut taken = 0;
        let mut roundings = 0.0;
        for child in tree.children(step) {
            if self.is_merged(child) {
                self.bucket.roundings += 1.0;
                continue;
            }
            taken += 1;
            let message = self.messages[if self.keep { child } else { self.messages.len() - taken }];
            let held = held(tree.scope(step), &tree.scope(child)[1..]);
            self.bucket.add_message(&self.stacks[tree.side(child)], message.start, held, message.span);
            roundings += message.roundings;
        }
        (taken, roundings)
    }

    /// Counts a tile, and asks the control once in a while.
    #[inline(always)]
    pub fn count(&mut self, control: &Control) -> Result<()> {
        self.unchecked += self.bucket.weights.len() + 16;
        if self.unchecked > 1 << 15 {
            self.unchecked = 0;
            control.check()?;
        }
        Ok(())
    }
}

/// The error for a partition function of zero.
pub(crate) fn infeasible() -> Error {
    Error::Infeasible("elimination shows that the constraints contradict each other".into())
}
