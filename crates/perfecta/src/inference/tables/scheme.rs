//! A tree of steps, with the choice of which subtrees are sliced, and its price.

use std::sync::Arc;

use super::cost::{LARGEST_BUCKET, Price, Shape, needs_wide};
use super::schedule::Schedule;
use super::slices::Slicing;
use super::tree::Tree;
use crate::model::System;

/// Tables that fit and cost less than this are never sliced.
const WORTH_SLICING: f64 = 2e7;
/// The entries that a slice is meant to hold at once: enough to repay its terms, and few enough for the cache.
const SLICE_PEAK: f64 = (1 << 18) as f64;
/// The most bytes of an entry, and the share of the memory that a slice may take.
const ENTRY_BYTES: f64 = 16.0;
const SLICE_SHARE: f64 = 0.25;
/// The most that slices may cost at effort 1.
const LONGEST_SLICES: f64 = 1.5e11;
/// Only trees of at most so many steps are sliced where that repeats large steps, which lack the given variables.
const SMALL_TREE: usize = 64;
/// Each try at slicing keeps messages so many times smaller than the one before, down to this size.
const STRIDE: f64 = 4.0;
const SMALLEST_KEPT: f64 = 16.0;

/// What an elimination is wanted for.
pub(crate) struct Goal<'a> {
    pub price: &'a dyn Fn(&Shape) -> Price,
    /// Whether subtrees may be sliced.
    pub may_slice: bool,
    pub memory: f64,
    /// The cost to beat.
    pub ceiling: f64,
    pub effort: f64,
}

pub(crate) struct Scheme {
    pub system: Arc<System>,
    pub tree: Arc<Tree>,
    /// The number of allowed values of each variable.
    pub sizes: Arc<[u16]>,
    slicings: Vec<Slicing>,
    pub shape: Shape,
    pub price: Price,
}

impl Scheme {
    /// The cheapest scheme for a tree that fits the memory, or else the one that takes least memory.
    pub fn new(system: &Arc<System>, tree: Arc<Tree>, sizes: &Arc<[u16]>, goal: &Goal) -> Self {
        let whole = Schedule { system, tree: &tree, sizes, given: &[], slicings: &[] };
        let wide = needs_wide(whole);
        let with = |slicings: Vec<Slicing>| {
            let shape = Shape::of(Schedule { slicings: &slicings, ..whole }, wide);
            let price = (goal.price)(&shape);
            Self { system: system.clone(), tree: tree.clone(), sizes: sizes.clone(), slicings, shape, price }
        };
        let mut best = with(Vec::new());
        let longest = goal.ceiling.min(goal.effort * LONGEST_SLICES);
        // No entry of a bucket costs less than this, however it is sliced.
        let least_cost = 0.15 * best.shape.cells;
        if !goal.may_slice || least_cost > longest || best.fits(goal) && best.price.avoidable < WORTH_SLICING
        {
            return best;
        }
        let entries: Vec<f64> = (0..tree.len()).map(|step| whole.entries(step) as f64).collect();
        let mut largest = entries.iter().copied().fold(0.0, f64::max) / 2.0;
        while largest >= SMALLEST_KEPT
            && let Some(slicings) = slicings(whole, &entries, largest, wide, goal)
        {
            let sliced = with(slicings);
            let is_better = match (sliced.fits(goal), best.fits(goal)) {
                (true, true) => sliced.price.cost < best.price.cost,
                (false, false) => sliced.price.bytes < best.price.bytes,
                (fits, _) => fits,
            };
            if is_better && sliced.shape.slices_cost <= goal.effort * LONGEST_SLICES {
                best = sliced;
            } else if best.fits(goal) && !best.slicings.is_empty() {
                break;
            }
            largest /= STRIDE;
        }
        best
    }

    pub fn schedule(&self) -> Schedule<'_> {
        Schedule {
            system: &self.system,
            tree: &self.tree,
            sizes: &self.sizes,
            given: &[],
            slicings: &self.slicings,
        }
    }

    pub fn fits(&self, goal: &Goal) -> bool {
        self.price.bytes <= goal.memory && self.shape.largest_bucket <= LARGEST_BUCKET
    }
}

/// Slices the subtree of each last step that takes a message of more than `largest` entries, unless that is hopeless.
fn slicings(whole: Schedule, entries: &[f64], largest: f64, wide: bool, goal: &Goal) -> Option<Vec<Slicing>> {
    let tree = whole.tree;
    let wanted = SLICE_PEAK.min(SLICE_SHARE * goal.memory / ENTRY_BYTES);
    let mut slicings = Vec::new();
    let mut end = tree.len();
    while let Some(root) = (0..end).rfind(|&step| tree.children(step).any(|child| entries[child] > largest)) {
        let scope = tree.scope(root);
        let mut large = tree.subtree(root).filter(|&step| entries[step] > largest);
        if tree.len() > SMALL_TREE
            && !large.all(|step| scope.first().is_some_and(|first| tree.scope(step).contains(first)))
        {
            return None;
        }
        let is_too_large =
            |given: &usize| Shape::of_slice(whole, Slicing { root, given: *given }, wide).peak > wanted;
        let given = (0..scope.len()).collect::<Vec<_>>().partition_point(is_too_large);
        slicings.push(Slicing { root, given });
        end = tree.subtree(root).start;
    }
    slicings.reverse();
    Some(slicings)
}
