//! The enclosures of exp and ln on which exactness rests, laid open so that tests can compare them with an
//! independent implementation.

use perfecta::real::{Bounds, Enclosure, Exact, Interval};
use pyo3::prelude::*;

/// Bounds in `f64`, and bounds of any precision, each as a mantissa in decimal digits and a power of two.
type Both = ((f64, f64), Option<[(String, isize); 2]>);

fn digits(enclosure: Enclosure) -> [(String, isize); 2] {
    enclosure.bounds().map(|bound| bound.parts()).map(|(mantissa, power)| (mantissa.to_string(), power))
}

/// Encloses `e^(x y)`. The exponent is a product so that it need not be an `f64`.
#[pyfunction]
pub(crate) fn exp_bounds(x: f64, y: f64, precision: usize) -> Both {
    let exponent = &Exact::from(x) * &y.into();
    let Interval { low, high } = Interval::exp(&exponent, 0);
    ((low, high), Some(digits(Enclosure::exp(&exponent, precision))))
}

/// Encloses `ln x` in `f64`, and `-ln x` to any precision if `x` is at most 1.
#[pyfunction]
pub(crate) fn ln_bounds(x: f64, precision: usize) -> Both {
    let fine = (x <= 1.0).then(|| Enclosure::of(&x.into(), precision).minus_ln()).flatten();
    (Interval::point(x).ln(), fine.map(digits))
}
