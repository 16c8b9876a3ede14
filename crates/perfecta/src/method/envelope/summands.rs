//! The weighted sum over a variable's values, at the entries of one tile.

use crate::simd::*;

/// A smaller summand counts as this large, and a smaller ratio as zero.
const LEAST_EXPONENT: f32 = -40.0;

/// A bound on the error of `ln sum exp(t)` over so many values, for exponents `t` up to 0, of which one is 0.
///
/// Rounding an exponent changes its summand by under 2^-24, and each addition changes the sum by that share at most.
pub(super) fn ln_sum_error(values: usize) -> f64 {
    f64::from(LN_ERROR + 2.0 * EXP_ERROR) + values as f64 * f64::from(2.0 * f32::EPSILON)
}

/// One tile, in whole words.
pub(super) struct Summands {
    /// For each value its exponents, and then its chances.
    rows: Vec<[f32; 16]>,
    /// The logarithm of the sum, and the entropy, at each entry.
    lns: Vec<[f32; 16]>,
    entropies: Vec<[f32; 16]>,
}

impl Summands {
    pub fn new(values: usize, length: usize) -> Self {
        let row = vec![[0.0; 16]; length.div_ceil(16)];
        Self { rows: row.repeat(values), lns: row.clone(), entropies: row }
    }

    /// Finds `weight ln sum exp(sums / weight) + margin` at each entry. It is minus infinity if all its sums are.
    #[inline(always)]
    pub fn sum<S: Simd>(&mut self, simd: S, sums: &[f64], weight: f64, margin: f64, message: &mut [f64]) {
        let length = message.len();
        message.copy_from_slice(&sums[..length]);
        for sums in sums[length..].chunks_exact(length) {
            for (most, &sum) in message.iter_mut().zip(sums) {
                *most = if sum > *most { sum } else { *most };
            }
        }
        self.set_exponents(sums, message, weight.recip());
        let words = self.lns.len();
        for word in 0..words {
            let mut total = f32x16::splat(simd, 0.0);
            let mut energy = f32x16::splat(simd, 0.0);
            for lanes in self.rows[word..].iter_mut().step_by(words) {
                let exponent = f32x16::simd_from(simd, *lanes);
                let summand = exp(simd, exponent);
                total += summand;
                energy += summand * exponent;
                *lanes = summand.to_array();
            }
            let share = f32x16::splat(simd, 1.0) / total;
            for lanes in self.rows[word..].iter_mut().step_by(words) {
                *lanes = (f32x16::simd_from(simd, *lanes) * share).to_array();
            }
            let ln = ln(simd, total);
            self.lns[word] = ln.to_array();
            self.entropies[word] = (ln - energy * share).to_array();
        }
        for (entry, &ln) in message.iter_mut().zip(self.lns.as_flattened()) {
            *entry += weight * f64::from(ln) + margin;
        }
    }

    /// Sets each row to `scale (sums - origins)`. Where both are minus infinity, that is the least exponent.
    #[inline(always)]
    fn set_exponents(&mut self, sums: &[f64], origins: &[f64], scale: f64) {
        let rows = self.rows.chunks_exact_mut(self.lns.len());
        for (row, sums) in rows.zip(sums.chunks_exact(origins.len())) {
            for ((exponent, sum), origin) in row.as_flattened_mut().iter_mut().zip(sums).zip(origins) {
                let scaled = ((sum - origin) * scale) as f32;
                *exponent = if scaled > LEAST_EXPONENT { scaled } else { LEAST_EXPONENT };
            }
        }
    }

    /// Writes the law of the last sum, value by value, and its entropies.
    #[inline(always)]
    pub fn write_law(&self, chances: &mut [f32], entropies: &mut [f32]) {
        let length = entropies.len();
        entropies.copy_from_slice(&self.entropies.as_flattened()[..length]);
        for (chances, row) in chances.chunks_exact_mut(length).zip(self.rows.chunks_exact(self.lns.len())) {
            chances.copy_from_slice(&row.as_flattened()[..length]);
        }
    }

    /// Writes `exp(sums - message)`, entry by entry.
    #[inline(always)]
    pub fn write_ratios<S: Simd>(&mut self, simd: S, sums: &[f64], message: &[f64], ratios: &mut [f32]) {
        self.set_exponents(sums, message, 1.0);
        for lanes in &mut self.rows {
            let exponent = f32x16::simd_from(simd, *lanes);
            let is_kept = exponent.simd_gt(f32x16::splat(simd, LEAST_EXPONENT));
            *lanes = is_kept.select(exp(simd, exponent), f32x16::splat(simd, 0.0)).to_array();
        }
        let values = sums.len() / message.len();
        for (value, row) in self.rows.chunks_exact(self.lns.len()).enumerate() {
            for (ratios, &ratio) in ratios.chunks_exact_mut(values).zip(row.as_flattened()) {
                ratios[value] = ratio;
            }
        }
    }
}
