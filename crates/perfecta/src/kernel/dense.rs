//! Dense couplings as a matrix of 16-bit whole numbers.
//!
//! Each output has a unit of its own, so that the sum of its gains stays within 16 bits whichever inputs are 1. Sums
//! are then exact, and what rounding the gains has lost is known in advance.

use super::couplings::{Couplings, TABLE_ERROR};
use crate::simd::*;

/// The outputs in a word.
pub(super) const LANES: usize = 32;
/// The most inputs. With more, too few draws are settled by 16 bits.
pub(super) const MOST_INPUTS: usize = 8192;

/// How to read one output's sum: its log-odds are within `margin` of `offset + unit * sum`.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub offset: f64,
    pub unit: f64,
    pub margin: f64,
}

pub(super) struct Dense {
    /// The words of one input's gains on all outputs.
    pub words: usize,
    matrix: Vec<Word>,
    /// The sums when every input is 0.
    start: Vec<Word>,
    pub scales: Vec<Scale>,
}

impl Dense {
    /// The finite gains of `inputs`, which must hold every neighbour of `outputs`. Rows are padded to `strip` words.
    pub fn new(couplings: &Couplings, inputs: &[u32], outputs: &[u32], strip: usize) -> Self {
        let words = outputs.len().div_ceil(LANES).next_multiple_of(strip);
        let (mut matrix, mut start) =
            (vec![Word::default(); inputs.len() * words], vec![Word::default(); words]);
        let mut places = vec![0; couplings.bases.len()];
        inputs.iter().enumerate().for_each(|(place, &u)| places[u as usize] = place);
        let (entries, starts): (&mut [u16], &mut [u16]) =
            (bytemuck::cast_slice_mut(&mut matrix), bytemuck::cast_slice_mut(&mut start));
        let scale = |(output, &v): (usize, &u32)| {
            let (neighbors, gains) = couplings.row(v as usize);
            let span = gains.iter().map(|gain| gain.abs()).sum::<f64>();
            let unit = span.max(1e-30) / (usize::from(u16::MAX) - 1 - gains.len()) as f64;
            let (mut least, mut lost, mut doubt) = (0.0, 0.0, 0.0);
            for (&u, gain) in neighbors.iter().zip(gains) {
                let whole = (gain / unit + 0.5f64.copysign(*gain)) as i32;
                entries[places[u as usize] * words * LANES + output] = whole as u16;
                let error = gain - f64::from(whole) * unit;
                (least, lost, doubt) = (least + f64::from(whole.min(0)), lost + error, doubt + error.abs());
            }
            starts[output] = -least as u16;
            let offset = couplings.bases[v as usize] + least * unit + lost / 2.0;
            Scale { offset, unit, margin: doubt / 2.0 + 2.0 * couplings.errors[v as usize] + TABLE_ERROR }
        };
        let scales = outputs.iter().enumerate().map(scale).collect();
        Self { words, matrix, start, scales }
    }

    /// The share of the draws that a sum of this many gains, whose magnitudes add up to about `sqrt(inputs)`, leaves open.
    pub fn doubt(inputs: f64) -> f64 {
        (1e-3 + 6e-7 * inputs * inputs.sqrt()).min(1.0)
    }

    /// The sums when these inputs are 1, `STRIP` words at a time.
    #[inline(always)]
    pub fn sum<S: Simd, const STRIP: usize>(&self, simd: S, ones: &[u16], sums: &mut [Word]) {
        for (strip, sums) in sums.as_chunks_mut::<STRIP>().0.iter_mut().enumerate() {
            let mut totals = [u16x32::splat(simd, 0); STRIP];
            for word in 0..STRIP {
                totals[word] = self.start[strip * STRIP + word].load(simd).bitcast();
            }
            for &input in ones {
                let gains = &self.matrix[usize::from(input) * self.words + strip * STRIP..][..STRIP];
                for word in 0..STRIP {
                    totals[word] += gains[word].load(simd).bitcast::<u16x32<S>>();
                }
            }
            for word in 0..STRIP {
                sums[word] = Word(totals[word].bitcast::<u32x16<S>>().to_array());
            }
        }
    }

    /// Moves the sums by a change of one input: 1, 0, or -1 wrapped around.
    #[inline(always)]
    pub fn change<S: Simd>(&self, simd: S, input: usize, change: u16, sums: &mut [Word]) {
        let change = u16x32::splat(simd, change);
        for (sum, gains) in sums.iter_mut().zip(&self.matrix[input * self.words..][..self.words]) {
            let moved =
                sum.load(simd).bitcast::<u16x32<S>>() + gains.load(simd).bitcast::<u16x32<S>>() * change;
            *sum = Word(moved.bitcast::<u32x16<S>>().to_array());
        }
    }

    /// One output's log-odds and their margin.
    #[inline(always)]
    pub fn log_odds(&self, sums: &[Word], output: usize) -> (f64, f64) {
        let Scale { offset, unit, margin } = self.scales[output];
        (offset + unit * f64::from(bytemuck::cast_slice::<Word, u16>(sums)[output]), margin)
    }
}
