//! The kinds of number that tables can hold.
//!
//! Elimination only adds and multiplies non-negative numbers. So a result that has been through `k` roundings is
//! within a factor `(1 ± rounding)^k` of the truth, and it is zero exactly if the truth is.

use dashu_int::UBig;

use super::wide::Wide;
use crate::real::{self, Bounds, Enclosure, Exact, Weight};

/// The most roundings in [`Number::of`] and one multiplication by its result.
pub(crate) const TERM_ROUNDINGS: f64 = real::ELEMENTARY_ERROR / f64::ROUNDING + 2.0;

/// What elimination needs of a number.
pub(crate) trait Number: Clone + Send {
    /// A weight, to `precision` bits where the type has a choice.
    fn of(weight: &Weight, precision: usize) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;

    /// How far multiplying by an entry of the table can move a number toward underflow or overflow.
    fn span(_table: &[Self]) -> Span {
        Span::ONE
    }

    /// Divides a table by a power of two, if the type needs that. Returns the exponent and the new span.
    fn rescale(_table: &mut [Self]) -> (i64, Span) {
        (0, Span::ONE)
    }
}

/// A number whose error is bounded by counting roundings.
pub(crate) trait Float: Number + Copy {
    /// The largest relative error of one operation.
    const ROUNDING: f64;

    /// The quotient of a part by the whole, within three roundings of `f64`, and 0 if both are.
    fn share(self, total: Self) -> f64;
    fn wide(self) -> Wide;

    /// A bound on the relative error after this many roundings. The limits on a model keep it below 2^-10.
    fn error(roundings: f64) -> f64 {
        1.01 * roundings * Self::ROUNDING
    }
}

/// Bounds on the positive entries of a table, or on every partial product of entries of several. They include 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    least: f64,
    most: f64,
}

impl Span {
    pub const ONE: Self = Self { least: 1.0, most: 1.0 };

    pub fn times(self, other: Self) -> Self {
        Self { least: self.least * other.least, most: self.most * other.most }
    }

    /// Whether such products, and sums of a variable's worth of them, are normal `f64` numbers.
    pub fn is_safe(self) -> bool {
        self.least > 1e-290 && self.most < 1e290
    }
}

/// The least positive entry and the largest, or two zeros. Non-negative floats are ordered as their bits are.
#[inline(always)]
fn extremes(table: &[f64]) -> [f64; 2] {
    let (mut least, mut most) = (u64::MAX, 0);
    for entry in table {
        least = least.min(entry.to_bits().wrapping_sub(1));
        most = most.max(entry.to_bits());
    }
    [least.wrapping_add(1), most].map(f64::from_bits)
}

fn span_between(least: f64, most: f64) -> Span {
    if most == 0.0 { Span::ONE } else { Span { least: least.min(1.0), most: most.max(1.0) } }
}

impl Number for f64 {
    /// A weight that is out of range becomes a number whose span is not safe.
    fn of(weight: &Weight, _: usize) -> Self {
        match (weight.factor().as_f64(), weight.exponent().as_f64()) {
            (Some(factor), Some(0.0)) => factor.abs(),
            (Some(1.0), Some(exponent @ -700.0..700.0)) => real::exp(exponent),
            _ => Wide::of(weight).over(Wide::ONE),
        }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn span(table: &[Self]) -> Span {
        let [least, most] = extremes(table);
        span_between(least, most)
    }

    #[inline(always)]
    fn rescale(table: &mut [Self]) -> (i64, Span) {
        let [least, most] = extremes(table);
        if most == 0.0 || (1e-6..1e6).contains(&most) {
            return (0, span_between(least, most));
        }
        let twos = (most.to_bits() >> 52) as i64 - 1023;
        let scale = f64::from_bits(((1023 - twos) as u64) << 52);
        table.iter_mut().for_each(|entry| *entry *= scale);
        (twos, span_between(least * scale, most * scale))
    }
}

impl Float for f64 {
    const ROUNDING: f64 = f64::EPSILON / 2.0;

    #[inline(always)]
    fn share(self, total: Self) -> f64 {
        self / if total > 0.0 { total } else { 1.0 }
    }

    fn wide(self) -> Wide {
        Wide::exact(&Exact::from(self))
    }
}

impl Number for Wide {
    fn of(weight: &Weight, _: usize) -> Self {
        Self::of(weight)
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self::plus(*self, *other)
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Self::times(*self, *other)
    }
}

impl Float for Wide {
    const ROUNDING: f64 = Self::ROUNDING;

    #[inline(always)]
    fn share(self, total: Self) -> f64 {
        // `over` stops short of underflow, so a tiny share is taken in two steps, of which the second can underflow.
        const LIFT: i32 = 512;
        let share = self.over(total);
        if share > 1e-290 { share } else { self.scaled(LIFT.into()).over(total) * 0.5f64.powi(LIFT) }
    }

    fn wide(self) -> Wide {
        self
    }
}

impl Number for Enclosure {
    fn of(weight: &Weight, precision: usize) -> Self {
        Self::weight(weight, precision)
    }

    fn plus(&self, other: &Self) -> Self {
        self.add(other)
    }

    fn times(&self, other: &Self) -> Self {
        self.mul(other)
    }
}

/// For counting problems, whose weights are all whole numbers.
impl Number for UBig {
    fn of(weight: &Weight, _: usize) -> Self {
        weight.as_whole().expect("the weights have been checked")
    }

    #[inline]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        if other.is_one() {
            self.clone()
        } else if self.is_one() {
            other.clone()
        } else {
            self * other
        }
    }
}
