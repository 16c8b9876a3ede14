//! Summing out the variables, from the leaves of the tree to its roots.

use std::ops::Range;

use super::bucket::Bucket;
use super::schedule::Schedule;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::inference::number::{Number, Span};
use crate::inference::tiling::held;
use crate::simd::dispatch;

/// What a pass knows of a message.
#[derive(Clone, Copy)]
struct Message {
    start: usize,
    span: Span,
    /// The most roundings that any of its entries has been through.
    roundings: f64,
}

/// The running sums of the weights of one step's values, at some consecutive entries of its message.
pub(super) struct Tile<'a, N> {
    pub step: usize,
    /// The first of the entries.
    pub first: usize,
    /// The entries of the whole message.
    pub entries: usize,
    /// The sums up to each value but the last, value by value.
    pub partial: &'a [N],
    /// The sums of all values.
    pub totals: &'a [N],
    /// The most roundings that any of these has been through.
    pub roundings: f64,
}

/// The state of an elimination.
pub(super) struct Pass<'a, N> {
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
pub(super) fn reserve<T>(table: &mut Vec<T>, more: usize) -> Result<()> {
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

    /// Runs consecutive steps, whose children's messages must be on the stacks, and shows each tile to `visit`.
    /// Returns false if the numbers ran out of range.
    pub fn run(
        &mut self,
        steps: Range<usize>,
        control: &Control,
        mut visit: impl FnMut(Tile<N>),
    ) -> Result<bool> {
        dispatch!(control.simd, _ => self.run_steps(steps, control, &mut visit))
    }

    #[inline(always)]
    fn run_steps(
        &mut self,
        steps: Range<usize>,
        control: &Control,
        visit: &mut impl FnMut(Tile<N>),
    ) -> Result<bool> {
        let tree = self.schedule.tree;
        for step in steps {
            let (children, roundings) = self.open(step);
            if !self.bucket.span.is_safe() {
                return Ok(false);
            }
            let (side, tile, entries) =
                (tree.side(step), self.bucket.tiling.tile, self.bucket.tiling.entries);
            let start = self.stacks[side].len();
            if self.stacks[side].capacity() < start + entries {
                reserve(&mut self.stacks[side], entries + (start / 8).min(1 << 16))?;
            }
            for first in (0..entries).step_by(tile) {
                self.count(control)?;
                self.bucket.multiply(&self.stacks[1 - side]);
                let weights = &mut self.bucket.weights;
                for value in 1..self.bucket.tiling.values {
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
            let (twos, span) = N::rescale(&mut self.stacks[side][start..]);
            self.twos += twos;
            if !self.keep && children > 0 {
                let first = self.messages.len() - children;
                self.stacks[1 - side].truncate(self.messages[first].start);
                self.messages.truncate(first);
            }
            self.messages.push(Message { start, span, roundings });
            if tree.scope(step).is_empty() {
                self.roots.push(self.stacks[side][start].clone());
                self.roundings += roundings + 1.0;
            }
        }
        Ok(true)
    }

    /// Fills the bucket of a step. Returns the number of its children, and the roundings of its message.
    #[inline(always)]
    pub fn open(&mut self, step: usize) -> (usize, f64) {
        let tree = self.schedule.tree;
        self.bucket.open(&self.schedule, step);
        let (mut children, mut roundings) = (0, 0.0);
        for child in tree.children(step) {
            children += 1;
            let message = self.messages[if self.keep { child } else { self.messages.len() - children }];
            let held = held(tree.scope(step), &tree.scope(child)[1..]);
            self.bucket.add_message(&self.stacks[tree.side(child)], message.start, held, message.span);
            roundings += message.roundings;
        }
        (children, roundings + self.bucket.roundings)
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
