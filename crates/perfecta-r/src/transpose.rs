//! Rows in R's order, column by column.

use perfecta::{Rows, Values, with_values};

/// The side of a square of bytes that is transposed in 64-bit words.
const SIDE: usize = 8;
/// The columns that are done together, so that each line of the cache is read once.
const STRIP: usize = 64;

/// Some rows, with their cells column by column.
pub(crate) struct Transposed {
    pub height: usize,
    cells: Values,
}

impl Transposed {
    pub fn new(rows: Rows) -> Self {
        let height = rows.len();
        let width = rows.columns();
        let cells = match rows.into_values() {
            cells if height <= 1 => cells,
            Values::I8(cells) => Values::I8(of_bytes(&cells, height, width)),
            Values::I16(cells) => Values::I16(of_any(&cells, width)),
            Values::I32(cells) => Values::I32(of_any(&cells, width)),
        };
        Self { height, cells }
    }

    /// Writes the rows into a matrix of `total` rows, from its row `first` on.
    #[allow(clippy::useless_conversion)]
    pub fn write(&self, matrix: &mut [i32], total: usize, first: usize) {
        if self.height == 0 {
            return;
        }
        with_values!(&self.cells, cells => {
            for (column, target) in cells.chunks_exact(self.height).zip(matrix.chunks_exact_mut(total)) {
                target[first..].iter_mut().zip(column).for_each(|(target, &cell)| *target = cell.into());
            }
        });
    }
}

pub(crate) fn of_any<T: Copy>(cells: &[T], width: usize) -> Vec<T> {
    (0..width).flat_map(|column| cells.iter().skip(column).step_by(width)).copied().collect()
}

fn of_bytes(cells: &[i8], height: usize, width: usize) -> Vec<i8> {
    if height < SIDE || width < SIDE {
        return of_any(cells, width);
    }
    let mut result = vec![0; cells.len()];
    let source: &[u8] = bytemuck::cast_slice(cells);
    let target: &mut [u8] = bytemuck::cast_slice_mut(&mut result);
    // The last square along each side moves back to fit, and so overlaps the one before it.
    for strip in (0..width).step_by(STRIP) {
        for row in (0..height).step_by(SIDE).map(|row| row.min(height - SIDE)) {
            for column in
                (strip..width.min(strip + STRIP)).step_by(SIDE).map(|column| column.min(width - SIDE))
            {
                let word = |line: usize| {
                    u64::from_le_bytes(
                        *source[(row + line) * width + column..].first_chunk().expect("the square fits"),
                    )
                };
                for (line, word) in of_square(std::array::from_fn(word)).into_iter().enumerate() {
                    target[(column + line) * height + row..][..SIDE].copy_from_slice(&word.to_le_bytes());
                }
            }
        }
    }
    result
}

/// Swaps the corners off the diagonal of each square of 2 x 2 bytes, then of 4 x 4, then of the whole.
#[inline(always)]
fn of_square(mut lines: [u64; SIDE]) -> [u64; SIDE] {
    for (half, left) in
        [(1, 0x00ff_00ff_00ff_00ff_u64), (2, 0x0000_ffff_0000_ffff), (4, 0x0000_0000_ffff_ffff)]
    {
        for pair in 0..SIDE / 2 {
            let upper = pair / half * 2 * half + pair % half;
            let difference = ((lines[upper] >> (8 * half)) ^ lines[upper + half]) & left;
            lines[upper] ^= difference << (8 * half);
            lines[upper + half] ^= difference;
        }
    }
    lines
}
