//! Non-negative numbers with an extended exponent. Stationary weights along a drift span thousands of decades.

use std::ops::{Add, Div, Mul};

/// `mantissa * 2^(STEP * exponent)`, with a mantissa that is zero or between `2^-STEP` and `2^STEP`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extended {
    mantissa: f64,
    exponent: i32,
}

const STEP: u64 = 256;
const UP: f64 = f64::from_bits((1023 + STEP) << 52);
const DOWN: f64 = 1.0 / UP;

impl Extended {
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: i32::MIN / 4 };
    pub const ONE: Self = Self { mantissa: 1.0, exponent: 0 };

    #[inline]
    fn new(mut mantissa: f64, mut exponent: i32) -> Self {
        if mantissa == 0.0 {
            return Self::ZERO;
        }
        while mantissa < DOWN {
            (mantissa, exponent) = (mantissa * UP, exponent - 1);
        }
        while mantissa > UP && mantissa.is_finite() {
            (mantissa, exponent) = (mantissa * DOWN, exponent + 1);
        }
        Self { mantissa, exponent }
    }

    /// The nearest `f64`, which may be zero or infinite.
    #[inline]
    pub fn to_f64(self) -> f64 {
        let factor = if self.exponent < 0 { DOWN } else { UP };
        (0..self.exponent.unsigned_abs().min(6)).fold(self.mantissa, |value, _| value * factor)
    }

    pub fn sqrt(self) -> Self {
        let odd = if self.exponent.rem_euclid(2) == 1 { UP } else { 1.0 };
        Self::new((self.mantissa * odd).sqrt(), self.exponent.div_euclid(2))
    }
}

impl From<f64> for Extended {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl Add for Extended {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (high, low) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        let aligned = Self { exponent: low.exponent - high.exponent, ..low }.to_f64();
        Self::new(high.mantissa + aligned, high.exponent)
    }
}

impl Mul for Extended {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Div for Extended {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}
