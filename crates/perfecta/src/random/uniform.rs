//! A uniform real whose bits are revealed only as far as a comparison needs them.

use dashu_int::IBig;

use super::{Address, Bits};
use crate::control::Control;
use crate::error::Result;
use crate::real::{Bounds, Enclosure, Exact, Interval};

/// A uniform number in (0, 1): some leading bits that a kernel has drawn, then the stream at an address.
///
/// It is a function of those two alone, so whoever asks again sees the same number.
pub struct Uniform<'a> {
    head: u64,
    tail: Address,
    control: &'a Control,
}

impl<'a> Uniform<'a> {
    /// The number whose first `length` bits, at most 32, are `prefix`.
    pub fn new(prefix: u32, length: u32, tail: Address, control: &'a Control) -> Self {
        let next = Bits::new(tail, control.simd).u64();
        Self { head: u64::from(prefix) << 32 << (32 - length) | next >> length, tail, control }
    }

    /// The number to about 53 bits.
    pub fn interval(&self) -> Interval {
        let dropped = if self.control.coarse { 54 } else { 11 };
        let (units, unit) = ((self.head >> dropped) as f64, 1.0 / (1u64 << (64 - dropped)) as f64);
        Interval { low: units * unit, high: (units + 1.0) * unit }
    }

    /// The number to at least `precision` bits after the point.
    pub fn enclosure(&self, precision: usize) -> Enclosure {
        let mut bits = Bits::new(self.tail, self.control.simd);
        bits.u64();
        let words = precision.div_ceil(64);
        let known = (1..words).fold(IBig::from(self.head), |known, _| (known << 64) + IBig::from(bits.u64()));
        let [low, high] =
            [known.clone(), known + IBig::ONE].map(|end| Exact::dyadic(end, -64 * words as isize));
        Enclosure::between(&low, &high, precision)
    }

    /// The precisions to try, in order, once `f64` has not settled a comparison.
    pub fn precisions(&self) -> impl Iterator<Item = usize> + use<> {
        std::iter::successors(Some(if self.control.coarse { 8 } else { 128 }), |precision| {
            Some(2 * precision)
        })
    }

    /// Whether the number is less than a probability `p`, which makes this a coin of chance exactly `p`.
    ///
    /// `rough` encloses `p`, and `refined` encloses it to a given precision.
    pub fn is_below(
        &self,
        rough: Interval,
        mut refined: impl FnMut(usize) -> Result<Enclosure>,
    ) -> Result<bool> {
        fn settle<N: Bounds>(u: &N, p: &N) -> Option<bool> {
            if p.is_zero() || p.is_below(u) { Some(false) } else { u.is_below(p).then_some(true) }
        }
        let mut verdict = settle(&self.interval(), &rough);
        let mut precisions = self.precisions();
        loop {
            if let Some(below) = verdict {
                return Ok(below);
            }
            self.control.check()?;
            let precision = precisions.next().expect("the precisions never end");
            verdict = settle(&self.enclosure(precision), &refined(precision)?);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn a_probability_that_shares_hundreds_of_bits_with_the_number_is_still_decided() {
        let control = Control::default();
        let u = Uniform::new(0b101, 3, Key::new(4, 0).address(Purpose::Refine, 0, 0), &control);
        assert!(u.interval().low >= 0.625 && u.interval().high <= 0.75);
        let [below, above] = u.enclosure(700).bounds();
        for (p, expected) in [(below, false), (above, true)] {
            assert_eq!(
                u.is_below(Interval::of(&p, 0), |precision| Ok(Enclosure::of(&p, precision))),
                Ok(expected)
            );
        }
    }
}
