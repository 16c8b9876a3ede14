//! Exact weights and their enclosures: `f64` intervals first, any precision on demand.

mod elementary;
mod enclosure;
mod exact;
pub(crate) mod fixed;
mod interval;
pub(crate) mod lanczos;
mod weight;

pub use elementary::{ELEMENTARY_ERROR, exp, ln};
pub use enclosure::Enclosure;
pub use exact::Exact;
pub(crate) use exact::shifted;
pub use interval::Interval;
pub use weight::Weight;

/// A lower and an upper bound on a non-negative real. Every operation rounds outward.
///
/// Code that computes a probability is written once over this trait. It runs on [`Interval`], and again on
/// ever finer [`Enclosure`]s in the rare case that the interval does not settle a comparison.
pub trait Bounds: Clone + Send + Sync + Sized + 'static {
    /// Encloses a non-negative number, to `precision` bits where the type has a choice.
    fn of(number: &Exact, precision: usize) -> Self;
    /// Encloses `e^exponent`.
    fn exp(exponent: &Exact, precision: usize) -> Self;
    /// Encloses the sum.
    fn add(&self, other: &Self) -> Self;
    /// Encloses the product.
    fn mul(&self, other: &Self) -> Self;
    /// Encloses the quotient by a number that is not zero.
    fn div(&self, other: &Self) -> Self;
    /// Encloses `1 - x` for an `x` of at most 1.
    fn complement(&self) -> Self;
    /// Whether the number is certainly zero. Zero is always enclosed exactly.
    fn is_zero(&self) -> bool;
    /// Whether the number is certainly less than the other.
    fn is_below(&self, other: &Self) -> bool;

    /// Encloses a whole number.
    fn whole(number: u64, precision: usize) -> Self {
        Self::of(&Exact::dyadic(number.into(), 0), precision)
    }

    /// Encloses a weight.
    fn weight(weight: &Weight, precision: usize) -> Self {
        match (weight.factor(), weight.exponent()) {
            (factor, exponent) if exponent.is_zero() => Self::of(factor, precision),
            (factor, exponent) if *factor == Exact::ONE => Self::exp(exponent, precision),
            (factor, exponent) => Self::of(factor, precision).mul(&Self::exp(exponent, precision)),
        }
    }

    /// Encloses the sum of any number of terms.
    fn sum<'a>(terms: impl IntoIterator<Item = &'a Self>, precision: usize) -> Self {
        terms.into_iter().fold(Self::of(&Exact::ZERO, precision), |sum, term| sum.add(term))
    }
}

/// Narrows a bracket around the point where a monotone test changes. It holds at the first end and not at the second.
pub(crate) fn bisect(mut ends: [f64; 2], halvings: usize, holds: impl Fn(f64) -> bool) -> [f64; 2] {
    for _ in 0..halvings {
        let middle = (ends[0] + ends[1]) / 2.0;
        ends[usize::from(!holds(middle))] = middle;
    }
    ends
}

#[cfg(test)]
mod tests;
