//! Between blocks, which hold indices column by column, and rows, which hold the user's values.

use std::ops::Range;

use super::{Block, Columns, Rows, Values};
use crate::control::share::{self, PIECE};
use crate::error::{Result, require};
use crate::simd::*;
use crate::with_values;

impl Columns {
    /// Writes a block into `rows` from row `first` on. Its variable `v` is the table's `column(v)`, ascending.
    pub(crate) fn decode(
        &self,
        block: &Block,
        column: impl Fn(usize) -> usize + Sync,
        rows: &mut Rows,
        first: usize,
        level: SimdLevel,
    ) {
        let (width, mut done) = (rows.columns(), 0);
        if let (Values::I8(cells), 8..) = (&mut rows.values, block.rows()) {
            let cells = bytemuck::cast_slice_mut(&mut cells[first * width..]);
            done = dispatch!(level, simd => self.decode_bytes(simd, block, &column, cells));
        }
        if let (Some(indices), Some(values)) = (block.only_row(), self.values.common()) {
            return with_values!(&mut rows.values, cells => {
                let (mut rest, mut passed) = (&mut cells[first * width..], 0);
                let pieces = indices.chunks(PIECE).zip((0..).step_by(PIECE)).map(|(indices, start)| {
                    let left = std::mem::replace(&mut passed, column(start + indices.len() - 1) + 1);
                    (indices, start, left, rest.split_off_mut(..passed - left).expect("the columns ascend"))
                });
                share::each(pieces, |(indices, start, left, cells)| {
                    indices.iter().zip(start..).for_each(|(&index, v)| cells[column(v) - left] = values[index as usize] as _);
                });
            });
        }
        // Bands of columns keep the rows that they touch in the cache.
        for band in (done..block.variables()).step_by(64) {
            for top in (0..block.rows()).step_by(256) {
                for v in band..block.variables().min(band + 64) {
                    let (values, start) = (self.values(column(v)), (first + top) * width + column(v));
                    let indices = block.column(v)[top..].iter().take(256);
                    with_values!(&mut rows.values, cells => {
                        for (row, &index) in indices.enumerate() {
                            cells[start + row * width] = values[index as usize] as _;
                        }
                    });
                }
            }
        }
    }

    /// Transposes sixteen variables at a time, and returns how many it has done: all, unless they are too few.
    #[inline(always)]
    fn decode_bytes<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        column: &impl Fn(usize) -> usize,
        cells: &mut [u8],
    ) -> usize {
        let width = self.labels.len();
        let step_of = |values: &[i32]| {
            let step = values.get(1).map_or(0, |second| second - values[0]);
            values.windows(2).all(|pair| pair[1] - pair[0] == step).then_some(step as u16)
        };
        let common = self.values.common().map(|values| step_of(values));
        let Some(last_band) = block.variables().checked_sub(16) else { return 0 };
        let mut lines = [[0u8; 64]; 16];
        for top in (0..block.rows()).step_by(64) {
            let height = (block.rows() - top).min(64);
            // The last band moves back to fit, and so overlaps the one before it.
            for band in (0..block.variables()).step_by(16).map(|band| band.min(last_band)) {
                for (v, line) in (band..).zip(&mut lines) {
                    let (values, indices) = (self.values(column(v)), &block.column(v)[top..top + height]);
                    let Some(step) = common.unwrap_or_else(|| step_of(values)) else {
                        line.iter_mut()
                            .zip(indices)
                            .for_each(|(cell, &index)| *cell = values[index as usize] as u8);
                        continue;
                    };
                    let base = values[0] as u16;
                    let (words, rest) = indices.as_chunks::<32>();
                    for (cells, &indices) in line.as_chunks_mut::<32>().0.iter_mut().zip(words) {
                        let values = u16x32::simd_from(simd, indices) * step + base;
                        (0..32).for_each(|lane| cells[lane] = values[lane] as u8);
                    }
                    for (cell, &index) in line[32 * words.len()..].iter_mut().zip(rest) {
                        *cell = base.wrapping_add(index.wrapping_mul(step)) as u8;
                    }
                }
                let tile = transpose_bytes(simd, &lines);
                let (left, adjacent) = (column(band), column(band + 15) - column(band) == 15);
                for (row, line) in (top..top + height).zip(tile.as_flattened()) {
                    if adjacent {
                        cells[row * width + left..][..16].copy_from_slice(line);
                    } else {
                        (band..).zip(line).for_each(|(v, &cell)| cells[row * width + column(v)] = cell);
                    }
                }
            }
        }
        block.variables()
    }

    /// These columns of a wider table, in which they have these places.
    #[allow(clippy::unnecessary_cast)]
    pub(crate) fn pick(&self, rows: &Rows, places: &[usize]) -> Rows {
        let cells = (0..rows.len()).flat_map(|row| places.iter().map(move |&place| rows.get(row, place)));
        let mut picked = self.blank_rows(0);
        with_values!(&mut picked.values, own => cells.for_each(|value| own.push(value as _)));
        picked
    }

    /// The value indices of some of the rows. Fails on a value that its variable does not have.
    pub(crate) fn encode(&self, rows: &Rows, range: Range<usize>) -> Result<Block> {
        let variables = self.labels.len();
        let (count, width) = (rows.len(), rows.columns());
        require!(
            width == variables,
            "the rows have {width} columns, but the model has {variables} variables"
        );
        require!(!range.is_empty() && range.end <= count, "rows {range:?} are not some of the {count} given");
        let mut block = Block::new(variables, range.len());
        for v in 0..variables {
            for (cell, row) in block.column_mut(v).iter_mut().zip(range.clone()) {
                *cell = self.index_of(v, rows.get(row, v).into())?;
            }
        }
        Ok(block)
    }
}
