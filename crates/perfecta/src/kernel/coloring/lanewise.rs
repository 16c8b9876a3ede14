//! Sorting and drawing whole numbers, in each lane on its own.

use crate::kernel::lanes_of;
use crate::kernel::layout::LANES;
use crate::random::Stream;
use crate::simd::*;

/// Sorts each lane, by a network whose loops the compiler can unroll.
#[inline(always)]
pub(super) fn sort<S: Simd, W: SimdInt<S>>(words: &mut [W]) {
    #[inline(always)]
    fn order<S: Simd, W: SimdInt<S>>(words: &mut [W], low: usize, high: usize) {
        (words[low], words[high]) = (words[low].min(words[high]), words[low].max(words[high]));
    }
    if words.len() == 4 {
        for (low, high) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            order(words, low, high);
        }
        return;
    }
    for round in 0..words.len() {
        for pair in 0..words.len() / 2 {
            let low = 2 * pair + round % 2;
            if low + 1 < words.len() {
                order(words, low, low + 1);
            }
        }
    }
}

/// An exactly uniform number below `count` in each of the `wanted` lanes, by Lemire's multiplication of `bits`.
/// Lanes that it rejects get fresh bits from the stream.
#[inline(always)]
pub(super) fn below<S: Simd>(
    simd: S,
    mut bits: u16x32<S>,
    count: u16x32<S>,
    wanted: u32,
    stream: &mut Stream,
) -> u16x32<S> {
    loop {
        let low = bits * count;
        let suspect = low.simd_lt(count);
        if !suspect.any_true() {
            break;
        }
        std::hint::cold_path();
        let rejected = rejected(suspect.to_bitmask() as u32 & wanted, low.to_array(), count.to_array());
        if rejected == 0 {
            break;
        }
        bits = mask16x32::from_bitmask(simd, rejected).select(stream.word(simd).bitcast(), bits);
    }
    mul_high(simd, bits, count)
}

#[cold]
fn rejected(suspect: u32, low: [u16; LANES], count: [u16; LANES]) -> u64 {
    let surplus = |lane: &usize| low[*lane] < count[*lane].wrapping_neg() % count[*lane];
    lanes_of(suspect.into()).filter(surplus).fold(0, |mask, lane| mask | 1 << lane)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn a_count_near_the_word_size_is_still_uniform() {
        // Without rejection, a third of these numbers would be half again as likely as the others.
        const COUNT: usize = 24_576;
        let mut stream = Stream::new(Key::new(1, 0).address(Purpose::Update, 0, 0));
        let mut residues = [0u32; 3];
        for _ in 0..30_000 {
            let draws = dispatch!(SimdLevel::best(), simd => below(simd, stream.word(simd).bitcast(), u16x32::splat(simd, COUNT as u16), u32::MAX, &mut stream).to_array());
            draws.iter().for_each(|&draw| residues[draw as usize % 3] += 1);
        }
        // The standard deviation is 462.
        assert!(residues.iter().all(|count| count.abs_diff(320_000) < 5 * 462), "{residues:?}");
    }
}
