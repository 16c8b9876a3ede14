//! Bounds of any precision and any magnitude.

use dashu_float::FBig;
use dashu_float::round::Round;
use dashu_float::round::mode::{Down, Up};

use super::{Bounds, Exact, Interval, Weight};

/// A non-negative real between two binary floating-point numbers of a chosen precision.
///
/// The lower bound of a positive number is positive, since the exponent cannot underflow.
#[derive(Clone, Debug)]
pub struct Enclosure {
    low: FBig<Down>,
    high: FBig<Up>,
}

/// The number rounded in the direction of `R`.
fn rounded<R: Round>(number: &Exact, precision: usize) -> FBig<R> {
    let (mantissa, exponent) = number.parts();
    FBig::from_parts(mantissa, exponent).with_precision(precision).value()
}

impl Enclosure {
    /// Encloses every number between two non-negative ones.
    pub fn between(low: &Exact, high: &Exact, precision: usize) -> Self {
        Self { low: rounded(low, precision), high: rounded(high, precision) }
    }

    /// Encloses the product of any number of weights, with one exponential.
    pub(crate) fn product<'a>(weights: impl IntoIterator<Item = &'a Weight>, precision: usize) -> Self {
        let mut product = Self::whole(1, precision);
        let mut exponent = Exact::ZERO;
        for weight in weights {
            exponent = &exponent + weight.exponent();
            if *weight.factor() != Exact::ONE {
                product = product.mul(&Self::of(weight.factor(), precision));
            }
        }
        product.mul(&Self::weight(&Weight::exp(exponent), precision))
    }

    /// The two bounds.
    pub fn bounds(&self) -> [Exact; 2] {
        [self.low.repr(), self.high.repr()]
            .map(|end| Exact::dyadic(end.significand().clone(), end.exponent()))
    }

    /// The same bounds, widened to `f64`.
    pub fn interval(&self) -> Interval {
        let [low, high] = self.bounds().map(|end| Interval::of(&end, 0));
        Interval { low: low.low, high: high.high }
    }

    /// Encloses the square root.
    pub fn sqrt(&self) -> Self {
        Self { low: self.low.sqrt(), high: self.high.sqrt() }
    }

    /// Encloses `-ln x` for an `x` of at most 1, or gives `None` while the lower bound is zero.
    pub fn minus_ln(&self) -> Option<Self> {
        let positive = !self.low.repr().significand().is_zero();
        positive.then(|| Self {
            low: (-self.high.ln()).with_rounding().max(rounded(&Exact::ZERO, self.low.precision())),
            high: (-self.low.ln()).with_rounding(),
        })
    }
}

impl Bounds for Enclosure {
    fn of(number: &Exact, precision: usize) -> Self {
        Self::between(number, number, precision)
    }

    fn exp(exponent: &Exact, precision: usize) -> Self {
        // Rounding the exponent costs as many bits as it has before the point.
        let guarded = precision + 64;
        Self {
            low: rounded::<Down>(exponent, guarded).exp().with_precision(precision).value(),
            high: rounded::<Up>(exponent, guarded).exp().with_precision(precision).value(),
        }
    }

    fn add(&self, other: &Self) -> Self {
        Self { low: &self.low + &other.low, high: &self.high + &other.high }
    }

    fn mul(&self, other: &Self) -> Self {
        Self { low: &self.low * &other.low, high: &self.high * &other.high }
    }

    fn div(&self, other: &Self) -> Self {
        Self {
            low: &self.low / other.high.clone().with_rounding(),
            high: &self.high / other.low.clone().with_rounding(),
        }
    }

    fn complement(&self) -> Self {
        let [zero, one] = [Exact::ZERO, Exact::ONE].map(|number| Self::of(&number, self.low.precision()));
        Self {
            low: (one.low - self.high.clone().with_rounding()).max(zero.low),
            high: one.high - self.low.clone().with_rounding(),
        }
    }

    fn is_zero(&self) -> bool {
        self.high.repr().significand().is_zero()
    }

    fn is_below(&self, other: &Self) -> bool {
        self.high < other.low
    }
}
