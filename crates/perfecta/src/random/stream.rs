//! ChaCha8, one cipher block per lane.
//!
//! The stream comes in groups of 16 blocks. Word `i` of a group holds word `i` of each of its blocks, which
//! spares the transposition and fixes the order at every SIMD level.

use super::Address;
use crate::simd::*;

/// The blocks of a group, and so its words.
pub(crate) const GROUP: usize = 16;
const GROUPS: usize = 2;
const WORDS: usize = GROUP * GROUPS;
/// Room in front of the buffer for the unused words of the one before.
const CARRY: usize = 16;
const END: usize = CARRY + WORDS;

/// Random 512-bit words.
pub(crate) struct Stream {
    buffer: [Word; END],
    used: usize,
    next: Address,
}

impl Stream {
    /// The most words that can be taken at once.
    pub const MOST_TAKEN: usize = CARRY;

    pub fn new(address: Address) -> Self {
        Self { buffer: [Word::default(); END], used: END, next: address }
    }

    /// The same words as [`Stream::new`], for a reader that is likely to stop within the first group, and that never
    /// comes near the end of the counter.
    #[inline(never)]
    pub fn short<S: Simd>(simd: S, address: Address) -> Self {
        let mut stream = Self::new(address);
        simd.vectorize(
            #[inline(always)]
            || {
                for first in (0..GROUP).step_by(S::u32s::LEN) {
                    blocks::<S, 1>(simd, &address, first, &mut stream.buffer);
                }
            },
        );
        stream.buffer.copy_within(CARRY..CARRY + GROUP, END - GROUP);
        stream.used = END - GROUP;
        stream.next.advance(GROUP as u32);
        stream
    }

    /// Continues from the start of another stream.
    pub fn seek(&mut self, address: Address) {
        (self.used, self.next) = (END, address);
    }

    #[inline(always)]
    pub fn word<S: Simd>(&mut self, simd: S) -> u32x16<S> {
        self.words::<S, 1>(simd)[0].load(simd)
    }

    /// Like [`Stream::take`], for a constant count.
    #[inline(always)]
    pub fn words<S: Simd, const N: usize>(&mut self, simd: S) -> &[Word; N] {
        self.take(simd, N).first_chunk().expect("that many have been taken")
    }

    /// The next `count` words. A refill evicts all vector registers, so kernels take their words first.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, count: usize) -> &[Word] {
        if self.used > END - count {
            std::hint::cold_path();
            let left = END - self.used;
            if count > 1 {
                let (carry, filled) = self.buffer.split_at_mut(CARRY);
                carry[CARRY - count..].copy_from_slice(&filled[WORDS - count..]);
            }
            self.refill(simd);
            self.used -= left;
        }
        self.used += count;
        &self.buffer[self.used - count..][..count]
    }

    /// All the next words at once, for scalar readers.
    pub(super) fn buffer(&self) -> &[u32; 16 * WORDS] {
        bytemuck::cast_ref::<[Word; WORDS], _>(self.buffer.last_chunk().expect("the carry comes first"))
    }

    #[inline(never)]
    pub(super) fn refill<S: Simd>(&mut self, simd: S) {
        simd.vectorize(
            #[inline(always)]
            || {
                // One block's rounds form a chain of dependent steps. With 32 registers, two hide each other's.
                if S::u32s::LEN == 16 {
                    blocks::<S, GROUPS>(simd, &self.next, 0, &mut self.buffer);
                } else {
                    for first in (0..WORDS).step_by(S::u32s::LEN) {
                        blocks::<S, 1>(simd, &self.next, first, &mut self.buffer);
                    }
                }
            },
        );
        self.next.advance(WORDS as u32);
        self.used = CARRY;
    }
}

/// Computes `N` registers' worth of blocks, from block `first` of the buffer on.
#[inline(always)]
fn blocks<S: Simd, const N: usize>(simd: S, address: &Address, first: usize, buffer: &mut [Word; END]) {
    let width = S::u32s::LEN;
    let mut input = [0; 16];
    input[..4].copy_from_slice(&[0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574]);
    input[4..].copy_from_slice(&address.0);
    let lanes = S::u32s::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15][..width]);
    let mut state = [[lanes; 16]; N];
    for (set, state) in state.iter_mut().enumerate() {
        for word in 0..16 {
            state[word] = S::u32s::splat(simd, input[word]);
        }
        state[12] += lanes + (first + set * width) as u32;
    }
    for _ in 0..4 {
        quarter::<S, N>(&mut state, [0, 4, 8, 12]);
        quarter::<S, N>(&mut state, [1, 5, 9, 13]);
        quarter::<S, N>(&mut state, [2, 6, 10, 14]);
        quarter::<S, N>(&mut state, [3, 7, 11, 15]);
        quarter::<S, N>(&mut state, [0, 5, 10, 15]);
        quarter::<S, N>(&mut state, [1, 6, 11, 12]);
        quarter::<S, N>(&mut state, [2, 7, 8, 13]);
        quarter::<S, N>(&mut state, [3, 4, 9, 14]);
    }
    for (set, state) in state.iter_mut().enumerate() {
        let block = first + set * width;
        state[12] += lanes + block as u32;
        for word in 0..16 {
            (state[word] + input[word])
                .store_slice(&mut buffer[CARRY + block / 16 * 16 + word].0[block % 16..][..width]);
        }
    }
}

#[inline(always)]
fn quarter<S: Simd, const N: usize>(states: &mut [[S::u32s; 16]; N], [a, b, c, d]: [usize; 4]) {
    for (sum, term, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
        for state in states.iter_mut() {
            state[sum] += state[term];
            let bits = state[mixed] ^ state[sum];
            state[mixed] = (bits << turn) | (bits >> (32 - turn));
        }
    }
}

#[cfg(test)]
mod tests {
    use chacha20::rand_core::{Rng, SeedableRng};

    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn every_level_gives_the_words_of_the_reference_cipher() {
        let address =
            Key::new(0x0123_4567_89ab_cdef, 77).part(3).block(1 << 40).address(Purpose::Accept, 5, 9);
        let wide = |low: usize| u64::from(address.0[low]) | u64::from(address.0[low + 1]) << 32;
        let key: Vec<u8> = address.0[..8].iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut reference = chacha20::ChaCha8Rng::from_seed(key.try_into().unwrap());
        reference.set_stream(wide(10));
        reference.set_word_pos(u128::from(wide(8)) * 16);
        let expected: Vec<u32> = (0..5 * 256).map(|_| reference.next_u32()).collect();
        for (name, level) in SimdLevel::supported() {
            // Most counts straddle the buffer's end.
            for count in 1..=Stream::MOST_TAKEN {
                for mut stream in
                    [Stream::new(address), dispatch!(level, simd => Stream::short(simd, address))]
                {
                    let take = |_| dispatch!(level, simd => stream.take(simd, count).to_vec());
                    for (word, lanes) in (0..5 * GROUP / count).flat_map(take).enumerate() {
                        assert_eq!(
                            lanes.0,
                            std::array::from_fn(|lane| expected[word / 16 * 256 + lane * 16 + word % 16]),
                            "{name}, {count} at a time"
                        );
                    }
                }
            }
        }
    }
}
