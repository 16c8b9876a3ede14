//! The weights of a model, held exactly.

use std::cmp::Ordering;
use std::ops::Mul;

use dashu_int::UBig;

use super::{Bounds, Enclosure, Exact};

/// The non-negative number `factor * e^exponent`.
///
/// Fugacities and table entries are factors; couplings and fields are exponents. Products stay exact.
#[derive(Clone, Debug, PartialEq)]
pub struct Weight {
    factor: Exact,
    exponent: Exact,
}

impl Weight {
    /// The weight of what is forbidden.
    pub const ZERO: Self = Self { factor: Exact::ZERO, exponent: Exact::ZERO };
    /// The weight that changes nothing.
    pub const ONE: Self = Self { factor: Exact::ONE, exponent: Exact::ZERO };

    /// A finite, non-negative number.
    pub fn plain(factor: f64) -> Self {
        assert!(factor >= 0.0);
        Self { factor: factor.into(), exponent: Exact::ZERO }
    }

    /// `e^exponent`.
    pub fn exp(exponent: Exact) -> Self {
        Self { factor: Exact::ONE, exponent }
    }

    /// The factor.
    pub fn factor(&self) -> &Exact {
        &self.factor
    }

    /// The exponent, which is 0 if the factor is.
    pub fn exponent(&self) -> &Exact {
        &self.exponent
    }

    /// Whether the weight is zero.
    pub fn is_zero(&self) -> bool {
        self.factor.is_zero()
    }

    /// Whether the weight is one.
    pub fn is_one(&self) -> bool {
        *self == Self::ONE
    }

    /// The weight, if it is a whole number.
    pub(crate) fn as_whole(&self) -> Option<UBig> {
        let floor = self.exponent.is_zero().then(|| self.factor.floor())?;
        UBig::try_from(floor).ok().filter(|floor| Exact::dyadic(floor.clone().into(), 0) == self.factor)
    }

    /// The logarithm, or minus infinity. The error is below `2^-44 (1 + |ln|)`.
    #[inline]
    pub fn ln(&self) -> f64 {
        let exponent = self.exponent.to_f64();
        if self.factor.as_f64() == Some(1.0) { exponent } else { self.ln_with_factor(exponent) }
    }

    fn ln_with_factor(&self, exponent: f64) -> f64 {
        let sum = self.factor.ln() + exponent;
        // Where the two terms cancel, their rounding would be all that is left.
        if exponent.abs() <= 1.0 + sum.abs() { sum } else { Enclosure::weight(self, 64).bounds()[0].ln() }
    }

    /// The weight times `e^shift`.
    pub fn shifted(&self, shift: &Exact) -> Self {
        self * &Self::exp(shift.clone())
    }

    /// The weight with its exponent multiplied by `beta`.
    pub fn tempered(&self, beta: &Exact) -> Self {
        Self { factor: self.factor.clone(), exponent: &self.exponent * beta }
    }

    /// Compares two weights exactly.
    pub fn compare(&self, other: &Self) -> Ordering {
        if self.exponent == other.exponent || self.is_zero() || other.is_zero() {
            return (&self.factor - &other.factor).sign();
        }
        if self.factor == other.factor {
            return (&self.exponent - &other.exponent).sign();
        }
        // No non-zero rational power of e is rational, so the two differ and the loop ends.
        let mut precision = 64;
        loop {
            let [a, b] = [self, other].map(|weight| Enclosure::weight(weight, precision));
            if a.is_below(&b) || b.is_below(&a) {
                return if a.is_below(&b) { Ordering::Less } else { Ordering::Greater };
            }
            precision *= 2;
        }
    }

    pub(crate) fn hash_into(&self, hasher: &mut xxhash_rust::xxh3::Xxh3) {
        self.factor.hash_into(hasher);
        self.exponent.hash_into(hasher);
    }
}

impl Mul for &Weight {
    type Output = Weight;

    fn mul(self, other: Self) -> Weight {
        if self.is_zero() || other.is_zero() {
            return Weight::ZERO;
        }
        Weight { factor: &self.factor * &other.factor, exponent: &self.exponent + &other.exponent }
    }
}
