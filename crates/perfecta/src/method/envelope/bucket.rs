//! The passes over one mini-bucket: summing its variable out, handing its belief down, and the ratios for sampling.

use std::ops::Range;

use super::summands::Summands;
use crate::control::share;
use crate::inference::tiling::{Cursor, Pattern, Tiling};
use crate::simd::*;

/// So many entries of a mini-bucket are worth a thread.
pub(super) const PIECE: usize = 1 << 12;
/// A smaller belief counts as zero, so that its products stay normal numbers, which are quick.
const LEAST_BELIEF: f32 = 1e-18;

/// A table of logarithms that a mini-bucket adds, or subtracts.
pub(super) struct Input {
    pub table: usize,
    pub is_subtracted: bool,
    cursor: Cursor,
    /// Where each tile starts to read it.
    starts: Vec<u32>,
}

/// What a mini-bucket reads.
pub(super) struct Bucket {
    pub tiling: Tiling,
    /// The messages and the shifts.
    pub inputs: Vec<Input>,
    /// The terms that differ from tile to tile, and the sum of the others, value by value.
    terms: Vec<Input>,
    base: Vec<f64>,
    /// What it adds at each value. Those of one variable's mini-buckets sum to zero.
    pub offsets: Vec<f64>,
    /// Its weight in Hölder's inequality.
    pub weight: f64,
}

/// What summing out leaves, beside the message.
#[derive(Default)]
pub(super) struct Conditional {
    /// The law of the variable at each entry of the message: tile by tile, and in a tile value by value.
    pub chances: Vec<f32>,
    /// Its entropy at each entry.
    pub entropies: Vec<f32>,
}

impl Bucket {
    pub fn new(values: usize, radices: impl Iterator<Item = usize>) -> Self {
        let mut tiling = Tiling::default();
        tiling.reset(values, radices);
        let base = vec![0.0; values * tiling.tile];
        Self { tiling, inputs: Vec::new(), terms: Vec::new(), base, offsets: vec![0.0; values], weight: 1.0 }
    }

    /// The input for a table on the variable and on those of the scope that are `held`.
    pub fn input(&mut self, table: usize, held: u64) -> Input {
        let cursor = self.tiling.cursor(0, held);
        let mut moving = cursor;
        let mut starts = Vec::new();
        for _ in 0..self.tiling.entries / self.tiling.tile {
            starts.push(moving.start as u32);
            self.tiling.advance([&mut moving].into_iter());
        }
        Input { table, is_subtracted: false, cursor, starts }
    }

    /// Adds a table that never changes.
    pub fn add_term(&mut self, input: Input, tables: &[Vec<f64>]) {
        if input.cursor.moves() {
            return self.terms.push(input);
        }
        let mut base = std::mem::take(&mut self.base);
        self.add(&mut base, &input, 0, tables);
        self.base = base;
    }

    #[inline(always)]
    fn add(&self, sums: &mut [f64], input: &Input, tile: usize, tables: &[Vec<f64>]) {
        let table = &tables[input.table][input.starts[tile] as usize..];
        for (value, sums) in sums.chunks_exact_mut(self.tiling.tile).enumerate() {
            let window = &table[input.cursor.window(value)];
            if input.is_subtracted {
                self.tiling.gather(sums, input.cursor.pattern, window, |sum, log| *sum -= log);
            } else {
                self.tiling.gather(sums, input.cursor.pattern, window, |sum, log| *sum += log);
            }
        }
    }

    /// Shows `visit` the sum of all tables at each of some tiles, which it numbers from 0.
    #[inline(always)]
    fn each_tile(&self, tiles: Range<usize>, tables: &[Vec<f64>], mut visit: impl FnMut(usize, &[f64])) {
        let length = self.tiling.tile;
        let mut fixed = self.base.clone();
        for (sums, offset) in fixed.chunks_exact_mut(length).zip(&self.offsets) {
            sums.iter_mut().for_each(|sum| *sum += offset);
        }
        for input in self.inputs.iter().filter(|input| !input.cursor.moves()) {
            self.add(&mut fixed, input, 0, tables);
        }
        let moving = self.inputs.iter().chain(&self.terms).filter(|input| input.cursor.moves());
        let (scalars, others): (Vec<_>, Vec<_>) =
            moving.partition(|input| input.cursor.pattern == Pattern::Constant);
        let mut sums = fixed.clone();
        for tile in tiles.clone() {
            for (value, (sums, fixed)) in
                sums.chunks_exact_mut(length).zip(fixed.chunks_exact(length)).enumerate()
            {
                let mut scalar = 0.0;
                for input in &scalars {
                    let log = tables[input.table][input.starts[tile] as usize + value * input.cursor.stride];
                    scalar += if input.is_subtracted { -log } else { log };
                }
                for (sum, fixed) in sums.iter_mut().zip(fixed) {
                    *sum = fixed + scalar;
                }
            }
            for input in &others {
                self.add(&mut sums, input, tile, tables);
            }
            visit(tile - tiles.start, &sums);
        }
    }

    /// Finds the message `w ln sum exp(sums / w) + margin`. It leaves the law that is in proportion to those summands,
    /// or, if the bound `is_final`, the ratios `exp(sums - message)` in its place, entry by entry.
    pub fn sum_out(
        &self,
        tables: &[Vec<f64>],
        margin: f64,
        is_final: bool,
        message: &mut [f64],
        conditional: &mut Conditional,
        level: SimdLevel,
    ) {
        let Tiling { values, tile: length, .. } = self.tiling;
        let tiles = PIECE.div_ceil(values * length);
        let pieces = message.chunks_mut(tiles * length).zip(conditional.entropies.chunks_mut(tiles * length));
        let pieces = pieces.zip(conditional.chances.chunks_mut(tiles * length * values)).enumerate();
        share::each(pieces, |(piece, ((message, entropies), chances))| {
            let mut summands = Summands::new(values, length);
            dispatch!(level, simd => self.each_tile(
                piece * tiles..piece * tiles + message.len() / length,
                tables,
                #[inline(always)]
                |tile, sums| {
                    let message = &mut message[tile * length..][..length];
                    let chances = &mut chances[tile * sums.len()..][..sums.len()];
                    summands.sum(simd, sums, self.weight, margin, message);
                    if is_final {
                        summands.write_ratios(simd, sums, message, chances);
                    } else {
                        summands.write_law(chances, &mut entropies[tile * length..][..length]);
                    }
                },
            ))
        });
    }

    /// The law of the variables of one input, or of the variable alone, when the scope has the law `belief`.
    #[inline(always)]
    pub fn marginal(&self, input: &Input, belief: &[f32], conditional: &Conditional, law: &mut Vec<f32>) {
        let Tiling { values, tile: length, .. } = self.tiling;
        law.clear();
        law.resize(values * input.cursor.stride, 0.0);
        // Tiles that meet the same entries are added as vectors first.
        let mut tiles: Vec<usize> = (0..input.starts.len()).collect();
        tiles.sort_by_key(|&tile| input.starts[tile]);
        let mut joint = vec![0.0; values * length];
        for alike in tiles.chunk_by(|&a, &b| input.starts[a] == input.starts[b]) {
            joint.fill(0.0);
            for &tile in alike {
                let belief = &belief[tile * length..][..length];
                let chances = conditional.chances[tile * joint.len()..].chunks_exact(length);
                for (joint, chances) in joint.chunks_exact_mut(length).zip(chances) {
                    for entry in 0..length {
                        joint[entry] += belief[entry] * chances[entry];
                    }
                }
            }
            let law = &mut law[input.starts[alike[0]] as usize..];
            for (value, joint) in joint.chunks_exact(length).enumerate() {
                self.tiling.scatter(input.cursor.pattern, joint, &mut law[input.cursor.window(value)]);
            }
        }
        for chance in law {
            *chance = if *chance < LEAST_BELIEF { 0.0 } else { *chance };
        }
    }
}
