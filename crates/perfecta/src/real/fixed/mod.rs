//! Fixed-point numbers of any length, on SIMD lanes, and skew matrices of them.
//!
//! A number of `n` *limbs* is the sum of `digit[t] / R^(t + 1)` with `R = 2^22`. Each digit is a whole number held in an
//! `f64`, so products of digits and long sums of such products are exact, with or without fused multiplication. The only
//! error is that of the products which fall beyond the last limb and are left out. A number is *carried* if all its
//! digits but the first lie within `R / 2` of zero.

mod row;
mod skew;
#[cfg(test)]
mod tests;

use std::f64::consts::LN_2;

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Exact, Weight, ln, shifted};
pub(crate) use skew::{Overflow, Skew};

/// The bits of a limb.
pub(crate) const LIMB_BITS: usize = 22;
/// The fewest limbs for which [`ln_step_error`] holds.
pub(crate) const MIN_LIMBS: usize = 4;
/// The most limbs for which the sums of one step of elimination stay below 2^53.
pub(crate) const MAX_LIMBS: usize = 498;

const RADIX: f64 = (1 << LIMB_BITS) as f64;

/// The logarithm of `n / R^(n - 1)`. A step of elimination on `n` limbs is exact for a matrix whose entries differ from
/// the true ones by at most this.
///
/// Two carried factors of size at most 1 lose the products of the digits `i + j >= n - 1`, which come to
/// `(n + 2) / 4 R^(n - 1)` and a little more. An entry takes two such products, and long division loses as much as one.
pub(crate) fn ln_step_error(limbs: usize) -> f64 {
    ln(limbs as f64) - ((limbs - 1) * LIMB_BITS) as f64 * LN_2
}

/// The carried digits of `units / R^limbs`, which must be less than 1/4.
pub(crate) fn digits(units: &UBig, limbs: usize) -> impl Iterator<Item = i32> + use<> {
    let mut bytes = units.to_le_bytes().into_vec();
    bytes.resize(limbs * LIMB_BITS / 8 + 4, 0);
    let bit = |place: usize| i32::from(bytes[place / 8] >> (place % 8) & 1);
    let digit = |limb: usize| {
        let place = limb * LIMB_BITS;
        let window = i32::from_le_bytes(*bytes[place / 8..].first_chunk().expect("the bytes are padded"));
        let unsigned = window >> (place % 8) & ((1 << LIMB_BITS) - 1);
        // A digit whose top bit is set is made negative, and the one above it makes up for that.
        unsigned - (bit(place + LIMB_BITS - 1) << LIMB_BITS) + place.checked_sub(1).map_or(0, bit)
    };
    (0..limbs).rev().map(digit).collect::<Vec<_>>().into_iter()
}

/// A whole number within 2 of `2^bits numerator / denominator`, for a quotient of at most 2.
pub(crate) fn quotient([numerator, denominator]: &[Weight; 2], bits: usize) -> UBig {
    if numerator.ln() - denominator.ln() < -((bits + 2) as f64) * LN_2 {
        return UBig::ZERO;
    }
    let growth = exp(&(numerator.exponent() - denominator.exponent()), bits + 4);
    let (dividend, dividend_twos) = (numerator.factor() * &growth).parts();
    let (divisor, divisor_twos) = denominator.factor().parts();
    (shifted(dividend, dividend_twos - divisor_twos + bits as isize) / divisor).unsigned_abs()
}

/// `e^x` with a relative error below `2^-bits`, many times faster than a correctly rounded result.
///
/// The series for `x / 2^halvings` has fewer than 2^12 terms that are each off by three units or less, and every
/// squaring doubles the error so far and adds a unit.
fn exp(x: &Exact, bits: usize) -> Exact {
    if x.is_zero() {
        return Exact::ONE;
    }
    let (mantissa, twos) = x.parts();
    let halvings = 8 + (mantissa.bit_len() as isize + twos).max(0) as usize;
    let width = bits + halvings + 20;
    let small = shifted(mantissa, twos + (width - halvings) as isize);
    let mut term = IBig::ONE << width;
    let mut power = IBig::ZERO;
    for order in 1u32.. {
        power += &term;
        term = ((term * &small) >> width) / order;
        if term.is_zero() {
            break;
        }
    }
    let mut scale = -(width as isize);
    for _ in 0..halvings {
        let square = &power * &power;
        let dropped = square.bit_len() - width;
        power = square >> dropped;
        scale = 2 * scale + dropped as isize;
    }
    Exact::dyadic(power, scale)
}
