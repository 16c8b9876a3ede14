//! Bounds in `f64`.

use super::{Bounds, ELEMENTARY_ERROR, Exact, exp, ln};

/// A non-negative real between two `f64` values. Overflow and underflow only widen it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower bound.
    pub low: f64,
    /// The upper bound, which may be infinite.
    pub high: f64,
}

impl Interval {
    /// Exactly this number.
    pub const fn point(number: f64) -> Self {
        Self { low: number, high: number }
    }

    /// Widens two results that were each rounded once.
    fn outward(low: f64, high: f64) -> Self {
        Self { low: low.next_down().max(0.0), high: high.next_up() }
    }

    /// Encloses `e^x` for every `x` between the two bounds.
    pub fn exp_between(low: f64, high: f64) -> Self {
        // The absolute term covers results that are not normal numbers.
        let low = exp(low).min(f64::MAX) * (1.0 - 2.0 * ELEMENTARY_ERROR) - f64::MIN_POSITIVE;
        Self::outward(low, exp(high) * (1.0 + 2.0 * ELEMENTARY_ERROR) + f64::MIN_POSITIVE)
    }

    /// Encloses the square root.
    pub fn sqrt(&self) -> Self {
        Self::outward(self.low.sqrt(), self.high.sqrt())
    }

    /// A lower and an upper bound on the logarithm.
    pub fn ln(&self) -> (f64, f64) {
        let widen = |x: f64, sign: f64| x * (1.0 + 2.0 * ELEMENTARY_ERROR * sign * x.signum());
        (widen(ln(self.low), -1.0), widen(ln(self.high), 1.0))
    }
}

impl Bounds for Interval {
    fn of(number: &Exact, _: usize) -> Self {
        number.as_f64().map_or_else(
            || Self::outward(number.to_f64().next_down(), number.to_f64().next_up()),
            Self::point,
        )
    }

    fn exp(exponent: &Exact, _: usize) -> Self {
        let x = exponent.to_f64();
        Self::exp_between(x.next_down().next_down(), x.next_up().next_up())
    }

    fn add(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self { low: self.low + other.low, high: self.high + other.high };
        }
        Self::outward(self.low + other.low, self.high + other.high)
    }

    fn mul(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::point(0.0);
        }
        Self::outward(self.low * other.low, self.high * other.high)
    }

    fn div(&self, other: &Self) -> Self {
        if self.is_zero() { *self } else { Self::outward(self.low / other.high, self.high / other.low) }
    }

    fn complement(&self) -> Self {
        Self::outward(1.0 - self.high, 1.0 - self.low)
    }

    fn is_zero(&self) -> bool {
        self.high == 0.0
    }

    fn is_below(&self, other: &Self) -> bool {
        self.high < other.low
    }

    fn whole(number: u64, _: usize) -> Self {
        if number <= 1 << 53 {
            Self::point(number as f64)
        } else {
            Self::outward(number as f64, number as f64)
        }
    }
}
