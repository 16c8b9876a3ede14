//! Putting kernels and samplers through the harness without a plan.

use std::sync::Arc;

use super::Law;
use crate::graph::Graph;
use crate::model::{Block, Interned, Model, Rows, System};
use crate::random::Key;
use crate::simd::SimdLevel;

/// At least `rows` rows of a model without clamps, from a function that draws the block of a key.
pub(crate) fn rows_of(model: &Model, rows: usize, mut draw: impl FnMut(Key) -> Block) -> Rows {
    let (mut all, mut key) = (model.columns().blank_rows(0), 0..);
    while all.len() < rows {
        let block = draw(Key::new(1, model.fingerprint()).block(key.next().unwrap()));
        let mut part = model.columns().blank_rows(block.rows());
        model.columns().decode(&block, |v| v, &mut part, 0, SimdLevel::best());
        all.append(&part);
    }
    all
}

/// Asserts that one row of many copies of a pairwise model, side by side, is made of exact and independent rows.
#[track_caller]
pub(crate) fn assert_exact_across_sites(model: &Model, draw: impl FnOnce(&Arc<System>) -> Block) {
    const COPIES: usize = 20_011;
    let (one, size) = (model.system(), model.system().len());
    let pairs = (0..COPIES).flat_map(|copy| {
        one.graph().edges().map(move |(u, v)| ((copy * size + u) as u32, (copy * size + v) as u32))
    });
    let repeated = |count: usize| (0..COPIES * count).map(move |position| position % count);
    let sites: Interned<_> = one.sites().select(repeated(size));
    let system = System::pairwise(
        Arc::new(Graph::from_pairs(COPIES * size, pairs)),
        sites,
        one.bonds().select(repeated(one.bonds().len())),
    );
    let (row, mut block) = (draw(&Arc::new(system)), Block::new(size, COPIES));
    row.row(0).enumerate().for_each(|(v, value)| block.column_mut(v % size)[v / size] = value);
    let unclamped = Model::from_system((**one).clone()).unwrap();
    assert_eq!(Law::of(&unclamped).test(&rows_of(&unclamped, 1, |_| block.clone())), Ok(()), "{model}");
}
