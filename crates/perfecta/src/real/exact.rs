//! Sums and products of `f64` values, without rounding.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_base::{Approximation, BitTest, FloatEncoding, Signed};
use dashu_int::IBig;

use super::elementary::{ln, power_of_two};

/// A dyadic rational. It costs no allocation while it fits an `f64`.
#[derive(Clone, Debug, PartialEq)]
pub struct Exact(Form);

/// Each number has one form, so equality is structural.
#[derive(Clone, Debug, PartialEq)]
enum Form {
    Float(f64),
    /// An odd mantissa and a power of two.
    Long(Box<(IBig, isize)>),
}

impl Exact {
    /// Zero.
    pub const ZERO: Self = Self(Form::Float(0.0));
    /// One.
    pub const ONE: Self = Self(Form::Float(1.0));

    /// The number `mantissa * 2^exponent`.
    pub fn dyadic(mantissa: IBig, exponent: isize) -> Self {
        let Some(zeros) = mantissa.trailing_zeros() else { return Self::ZERO };
        let (mantissa, exponent) = (mantissa >> zeros, exponent + zeros as isize);
        if let (Ok(short), Ok(exponent @ -1074..1024)) = (i64::try_from(&mantissa), i16::try_from(exponent))
            && let Approximation::Exact(float) = f64::encode(short, exponent)
            && float.is_finite()
        {
            return Self(Form::Float(float));
        }
        Self(Form::Long(Box::new((mantissa, exponent))))
    }

    /// A mantissa and a power of two whose product is this number.
    pub fn parts(&self) -> (IBig, isize) {
        match &self.0 {
            Form::Float(float) => {
                let (mantissa, exponent) = float.decode().expect("an exact number is finite");
                (mantissa.into(), exponent.into())
            }
            Form::Long(parts) => (**parts).clone(),
        }
    }

    /// The greatest whole number that is not above this one.
    pub(crate) fn floor(&self) -> IBig {
        let (mantissa, exponent) = self.parts();
        shifted(mantissa, exponent)
    }

    /// The number as an `f64`, if it is one.
    pub fn as_f64(&self) -> Option<f64> {
        if let Form::Float(float) = self.0 { Some(float) } else { None }
    }

    /// An `f64` within one unit in the last place.
    #[inline]
    pub fn to_f64(&self) -> f64 {
        self.as_f64().unwrap_or_else(|| {
            let (leading, twos) = self.leading();
            let twos = twos.clamp(-2000, 2000);
            leading * power_of_two(twos / 2) * power_of_two(twos - twos / 2)
        })
    }

    /// The logarithm of a non-negative number of any size, with an error below `2^-46 (1 + |ln|)`.
    pub fn ln(&self) -> f64 {
        if let Some(float) = self.as_f64() {
            return ln(float);
        }
        let (leading, twos) = self.leading();
        ln(leading) + twos as f64 * std::f64::consts::LN_2
    }

    /// A long number as a value of magnitude at most 1, rounded, times a power of two.
    fn leading(&self) -> (f64, i64) {
        let Form::Long(parts) = &self.0 else { unreachable!("a float needs no scaling") };
        let (mantissa, exponent) = (&parts.0, parts.1);
        let length = mantissa.bit_len();
        let dropped = length.saturating_sub(62);
        // The product of two floats is the usual case, and is far quicker in a machine integer.
        let top = i128::try_from(mantissa).map_or_else(
            |_| i64::try_from(mantissa >> dropped).expect("62 bits and a sign fit"),
            |short| (short >> dropped) as i64,
        );
        (top as f64 * power_of_two(dropped as i64 - length as i64), exponent as i64 + length as i64)
    }

    /// Whether the number is zero.
    pub fn is_zero(&self) -> bool {
        self.as_f64() == Some(0.0)
    }

    /// How the number compares with zero.
    pub fn sign(&self) -> Ordering {
        match &self.0 {
            Form::Float(float) => float.partial_cmp(&0.0).expect("an exact number is finite"),
            Form::Long(parts) if parts.0.is_negative() => Ordering::Less,
            Form::Long(_) => Ordering::Greater,
        }
    }

    /// Feeds the number to a hash, in a form that is the same on every machine.
    pub(crate) fn hash_into(&self, hasher: &mut xxhash_rust::xxh3::Xxh3) {
        match &self.0 {
            Form::Float(float) => hasher.update(&(float + 0.0).to_le_bytes()),
            Form::Long(parts) => {
                match i128::try_from(&parts.0) {
                    Ok(short) => hasher.update(&short.to_le_bytes()),
                    Err(_) => hasher.update(&parts.0.to_le_bytes()),
                }
                hasher.update(&(parts.1 as i64).to_le_bytes());
            }
        }
    }
}

/// The floor of `number * 2^twos`.
pub(crate) fn shifted(number: IBig, twos: isize) -> IBig {
    if twos < 0 { number >> twos.unsigned_abs() } else { number << twos.unsigned_abs() }
}

impl From<f64> for Exact {
    /// # Panics
    /// If the value is not finite. Models check their parameters first.
    fn from(float: f64) -> Self {
        assert!(float.is_finite());
        Self(Form::Float(float))
    }
}

impl Add for &Exact {
    type Output = Exact;

    fn add(self, other: Self) -> Exact {
        if let (Some(a), Some(b)) = (self.as_f64(), other.as_f64()) {
            // Taking the larger term from the rounded sum is exact, so one of the two tests sees any rounding.
            let sum = a + b;
            if sum - a == b && sum - b == a {
                return Exact(Form::Float(sum));
            }
        }
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self }.clone();
        }
        let ((a, i), (b, j)) = (self.parts(), other.parts());
        let least = i.min(j);
        Exact::dyadic((a << (i - least) as usize) + (b << (j - least) as usize), least)
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: Self) -> Exact {
        if let (Some(a), Some(b)) = (self.as_f64(), other.as_f64()) {
            let significant = |x: f64| 53 - (x.to_bits() | 1 << 52).trailing_zeros();
            let (m, n) = (significant(a), significant(b));
            let fits = m + n <= 53 || m.min(n) == 1;
            if a == 0.0 || b == 0.0 || fits && (1e-300..1e300).contains(&(a * b).abs()) {
                return Exact(Form::Float(a * b));
            }
        }
        let ((a, i), (b, j)) = (self.parts(), other.parts());
        Exact::dyadic(a * b, i + j)
    }
}

impl Neg for &Exact {
    type Output = Exact;

    fn neg(self) -> Exact {
        Exact(match &self.0 {
            Form::Float(float) => Form::Float(-float),
            Form::Long(parts) => Form::Long(Box::new((-&parts.0, parts.1))),
        })
    }
}

impl Sub for &Exact {
    type Output = Exact;

    fn sub(self, other: Self) -> Exact {
        self + &-other
    }
}
