//! Exact choices for a user's step.

use dashu_base::BitTest;

use super::{Integer, Natural, Rational};
use crate::random::{Bits, Key, Purpose};
use crate::simd::SimdLevel;

/// The randomness of one sample. No rounding decides any of its choices.
pub struct Random(Bits);

impl std::fmt::Debug for Random {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Random").finish_non_exhaustive()
    }
}

impl Random {
    /// A source of its own, for trying out a step.
    pub fn new(seed: u64) -> Self {
        Self::at(Key::new(seed, 0), 0, SimdLevel::best())
    }

    pub(super) fn at(key: Key, row: usize, level: SimdLevel) -> Self {
        Self(Bits::new(key.address(Purpose::Update, 0, row as u64), level))
    }

    /// A uniform whole number below `count`.
    ///
    /// # Panics
    /// If `count` is zero.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        match u32::try_from(count) {
            Ok(count @ 1..) => self.0.below(count) as usize,
            _ => self.below_natural(&count.into()).try_into().expect("less than a usize"),
        }
    }

    /// [`Random::below`] for a count of any size.
    pub fn below_natural(&mut self, count: &Natural) -> Natural {
        assert!(!count.is_zero(), "there is no whole number below zero to choose");
        if let Ok(count) = u32::try_from(count) {
            return self.0.below(count).into();
        }
        let (length, words) = (count.bit_len(), count.bit_len().div_ceil(32));
        loop {
            let bits = (0..words).fold(Natural::ZERO, |bits, _| (bits << 32) + self.0.u32());
            let candidate = bits >> (32 * words - length);
            if candidate < *count {
                return candidate;
            }
        }
    }

    /// True with this probability. One of 1 or more always gives true, as the Metropolis rule needs.
    pub fn chance(&mut self, probability: &Rational) -> bool {
        Integer::from(self.below_natural(probability.denominator())) < *probability.numerator()
    }
}
