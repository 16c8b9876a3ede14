//! `exp` and `ln` from the four IEEE operations alone.
//!
//! The platform's versions promise no error bound and differ between machines in their last bits, so neither
//! a certificate nor a plan may rest on them.

use std::f64::consts::{LOG2_E, SQRT_2};

/// A bound on the relative error of [`ln`], and of [`exp`] where its result is a normal number.
///
/// Each function reduces its argument with at most two roundings, truncates a series below 2^-56, and evaluates
/// it by Horner's rule, where every earlier error shrinks by 0.35 or less per step. That comes to under eight
/// roundings of 2^-53; the bound allows thirty-two.
pub const ELEMENTARY_ERROR: f64 = 16.0 * f64::EPSILON;

/// The first 32 bits of ln 2, so that multiples by an exponent are exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);

/// `2^exponent` for an exponent of a normal number.
pub(super) const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `e^x`, within [`ELEMENTARY_ERROR`].
pub fn exp(x: f64) -> f64 {
    const TAYLOR: [f64; 14] = {
        let (mut terms, mut order, mut factorial) = ([1.0; 14], 1, 1.0);
        while order < 14 {
            factorial *= order as f64;
            terms[order] = 1.0 / factorial;
            order += 1;
        }
        terms
    };
    let x = x.clamp(-800.0, 800.0);
    let twos = (x * LOG2_E + 0.5f64.copysign(x)) as i64;
    let rest = (x - twos as f64 * LN_2_HIGH) - twos as f64 * LN_2_LOW;
    let series = TAYLOR.iter().rev().fold(0.0, |sum, term| sum * rest + term);
    series * power_of_two(twos / 2) * power_of_two(twos - twos / 2)
}

/// The natural logarithm of a non-negative number, within [`ELEMENTARY_ERROR`].
pub fn ln(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return if x == 0.0 { f64::NEG_INFINITY } else { x };
    }
    let (x, shift) = if x < f64::MIN_POSITIVE { (x * power_of_two(64), 64) } else { (x, 0) };
    let twos = (x.to_bits() >> 52) as i64 - 1023 - shift;
    let mantissa = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1f64.to_bits());
    let (mantissa, twos) = if mantissa > SQRT_2 { (mantissa / 2.0, twos + 1) } else { (mantissa, twos) };
    // ln m = 2 atanh z, and |z| < 0.172.
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = (0..11).rev().fold(0.0, |sum, term| sum * (z * z) + 2.0 / f64::from(2 * term + 1));
    twos as f64 * LN_2_HIGH + (z * series + twos as f64 * LN_2_LOW)
}
