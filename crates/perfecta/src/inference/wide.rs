//! A floating-point number that neither overflows nor underflows.

use dashu_base::{BitTest, DivRemEuclid};
use dashu_int::IBig;

use crate::real::{Exact, Weight, shifted};

/// The non-negative number `mantissa * 2^exponent`. The mantissa has its top bit set, unless it is zero.
///
/// Each operation truncates, and so loses a share of less than [`Wide::ROUNDING`] of its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide {
    mantissa: u64,
    exponent: i64,
}

/// The first 128 bits of ln 2.
const LN_2: u128 = 0xb172_17f7_d1cf_79ab_c9e3_b398_03f2_f6af;

impl Wide {
    pub const ROUNDING: f64 = 1.0 / (1u64 << 63) as f64;
    /// Its exponent is below every other, so a sum needs no case for it.
    pub const ZERO: Self = Self { mantissa: 0, exponent: i64::MIN / 4 };
    pub const ONE: Self = Self { mantissa: 1 << 63, exponent: -63 };

    /// A weight, within ten roundings.
    pub fn of(weight: &Weight) -> Self {
        let factor = Self::exact(weight.factor());
        if weight.exponent().is_zero() { factor } else { factor.times(Self::exp(weight.exponent())) }
    }

    /// A non-negative number, within one rounding.
    pub fn exact(number: &Exact) -> Self {
        if number.is_zero() {
            return Self::ZERO;
        }
        let (mantissa, exponent) = number.parts();
        let excess = mantissa.bit_len() as isize - 64;
        let mantissa = u64::try_from(shifted(mantissa, -excess)).expect("64 bits without a sign");
        Self { mantissa, exponent: (exponent + excess) as i64 }
    }

    /// `e^x` within eight roundings, for `x` below 2^60.
    fn exp(x: &Exact) -> Self {
        let (mantissa, exponent) = x.parts();
        let (twos, rest) = shifted(mantissa, exponent + 128).div_rem_euclid(IBig::from(LN_2));
        // In units of 2^-64, `rest` is off by at most 1.1 and is below 0.7. Horner's rule for e^rest - 1 loses at
        // most 2 units a term and shrinks what it has lost before, and the terms left out come to less than 1.
        let rest = (u128::try_from(rest).expect("a remainder is below the divisor") >> 64) as u64;
        let term = |sum: u64, order: u64| {
            rest.saturating_add(((u128::from(rest) * u128::from(sum)) >> 64) as u64) / order
        };
        let twos = i64::try_from(twos).expect("log-weights are limited");
        Self { mantissa: 1 << 63 | (1..=19).rev().fold(0, term) >> 1, exponent: twos - 63 }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let product = u128::from(self.mantissa) * u128::from(other.mantissa);
        let (high, low) = ((product >> 64) as u64, product as u64);
        let short = high >> 63 == 0;
        let mantissa = if short { high << 1 | low >> 63 } else { high };
        let exponent = self.exponent + other.exponent + 64 - i64::from(short);
        Self { mantissa, exponent: if high == 0 { Self::ZERO.exponent } else { exponent } }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let aligned = |number: Self| {
            let gap = exponent - number.exponent;
            if gap < 64 { number.mantissa >> (gap & 63) } else { 0 }
        };
        let (sum, carry) = aligned(self).overflowing_add(aligned(other));
        Self { mantissa: if carry { 1 << 63 | sum >> 1 } else { sum }, exponent: exponent + i64::from(carry) }
    }

    /// The number times `2^twos`.
    pub fn scaled(self, twos: i64) -> Self {
        if self.mantissa == 0 { self } else { Self { exponent: self.exponent + twos, ..self } }
    }

    /// The quotient within three roundings of `f64`. One beyond 2^±1000 is only known to be about that far out.
    #[inline(always)]
    pub fn over(self, divisor: Self) -> f64 {
        let twos = (self.exponent - divisor.exponent).clamp(-1010, 1010);
        self.mantissa as f64 / divisor.mantissa.max(1) as f64 * f64::from_bits(((twos + 1023) as u64) << 52)
    }

    pub fn to_exact(self) -> Exact {
        Exact::dyadic(self.mantissa.into(), self.exponent as isize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::real::{Bounds, Enclosure};
    use crate::testing::Dice;

    #[track_caller]
    fn assert_within(roundings: f64, number: Wide, truth: &Enclosure) {
        let error = Enclosure::of(&number.to_exact(), 200).div(truth).bounds().map(|end| &end - &Exact::ONE);
        assert!(error.iter().all(|error| error.to_f64().abs() <= roundings * Wide::ROUNDING), "{number:?}");
    }

    #[test]
    fn every_operation_keeps_its_error_bound() {
        let mut dice = Dice::new(1);
        for round in 0..600 {
            let scale = Exact::from([1e-9, 0.7, 40.0, 1e3, 1e9, 1e17][round % 6]);
            let weights = [0, 1].map(|_| {
                &Weight::plain(dice.between(0.0, 9.0))
                    * &Weight::exp(&scale * &dice.between(-1.0, 1.0).into())
            });
            let [a, b] = weights.each_ref().map(Wide::of);
            assert_within(10.0, a, &Enclosure::weight(&weights[0], 200));
            let [x, y] = [a, b].map(|number| Enclosure::of(&number.to_exact(), 200));
            assert_within(1.0, a.times(b), &x.mul(&y));
            assert_within(1.0, a.plus(b), &x.add(&y));
            assert_eq!((a.plus(Wide::ZERO), a.times(Wide::ZERO), a.times(Wide::ONE)), (a, Wide::ZERO, a));
        }
    }
}
