//! Turning columns into rows.

use super::*;

/// Transposes four 16 x 16 byte matrices that lie side by side: byte `16 b + r` of `lines[c]` becomes
/// byte `c` of `result[b][r]`.
#[inline(always)]
pub(crate) fn transpose_bytes<S: Simd>(simd: S, lines: &[[u8; 64]; 16]) -> [[[u8; 16]; 16]; 4] {
    let mut result = [[[0; 16]; 16]; 4];
    for (block, matrix) in result.iter_mut().enumerate() {
        let mut words = [u8x16::splat(simd, 0); 16];
        for line in 0..16 {
            words[line] = u8x16::from_slice(simd, &lines[line][16 * block..][..16]);
        }
        // A perfect shuffle rotates the eight bits of (line, byte) by one place; four swap the halves.
        for _ in 0..4 {
            let before = words;
            for pair in 0..8 {
                words[2 * pair] = before[pair].zip_low(before[pair + 8]);
                words[2 * pair + 1] = before[pair].zip_high(before[pair + 8]);
            }
        }
        for line in 0..16 {
            matrix[line] = words[line].to_array();
        }
    }
    result
}
