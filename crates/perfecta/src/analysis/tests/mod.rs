//! Chains whose answers are known, and slow twins of the quick methods.

mod known;
mod twins;

use super::{Mixing, MixingOptions, TransitionMatrix};
use crate::Control;

/// The chain with these moves from each state. Rows are divided by their sums.
fn chain(states: usize, mut moves: impl FnMut(usize) -> Vec<(usize, f64)>) -> TransitionMatrix {
    let triplets = (0..states).flat_map(|x| {
        let row = moves(x);
        let sum: f64 = row.iter().map(|entry| entry.1).sum();
        row.into_iter().map(move |(y, weight)| (x, y, weight / sum))
    });
    TransitionMatrix::from_triplets(states, triplets, None).unwrap()
}

fn study(matrix: &TransitionMatrix, tv: f64) -> Mixing {
    matrix.mixing(&MixingOptions { tv, ..Default::default() }, &Control::default()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!((found - expected).abs() <= relative * expected.abs(), "{found:e} is not {expected:e}");
}
