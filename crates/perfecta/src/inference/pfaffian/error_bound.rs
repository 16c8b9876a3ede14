//! A rigorous bound on the error of a computed Pfaffian.
//!
//! Elimination is exact for some matrix `K + E` whose error `E` has tiny entries: `T (K + E) T' = D`, where `T` is the
//! product of the row operations and `D` holds the pivots. So the Pfaffian of `K` is that of `D - T E T'`, and all that
//! is needed of `T` is a bound on the sum of the sizes in each of its rows. Ball arithmetic would bound these sums one
//! step at a time and lose bits in proportion to the width of the graph. [`Growth`] multiplies out the steps of a whole
//! region first, so that they can cancel.

use std::f64::consts::LN_2;

use dashu_base::{Abs, Signed};
use dashu_int::IBig;

use crate::real::fixed::{LIMB_BITS, ln_step_error};
use crate::real::{Bounds, Enclosure, Exact, exp, ln};

/// Steps are multiplied out in `f64` until there are this many pivot rows, or one has sizes whose sum is this large.
const MAX_SOURCES: usize = 1 << 10;
const MAX_SUM: f64 = 65536.0;
/// Within those limits, and with multipliers of at most 8 that are known to 2^-46, the computed product `T` and the true
/// inverse `L` of the steps have `L T = I + R` with row sums of `|R|` below 2^-12. So the true product applied to a vector
/// is at most `|T|` applied to that vector plus this share of its largest entry.
const RESIDUAL: f64 = 1.0 / 1024.0;
/// Covers the rounding of a sum of as many positive products as there can be sources.
const ROUNDING: f64 = 1.0 + 1e-12;

/// For each slot of a matrix under elimination, a bound on the sum of the sizes in its row of `T`.
pub(super) struct Growth {
    /// The bounds before the steps that are being multiplied out, and the largest of them.
    before: Vec<f64>,
    largest: f64,
    /// Those of the pivot rows of these steps.
    sources: Vec<f64>,
    /// The multiple of each source that has been added to each slot's row.
    multiples: Vec<Vec<f64>>,
}

impl Growth {
    /// Starts from these bounds.
    pub fn new(before: Vec<f64>) -> Self {
        let largest = before.iter().copied().fold(0.0, f64::max);
        Self { multiples: vec![Vec::new(); before.len()], before, largest, sources: Vec::new() }
    }

    fn bound(&self, slot: usize) -> f64 {
        let terms = self.multiples[slot].iter().zip(&self.sources).chain([(&1.0, &self.before[slot])]);
        ROUNDING
            * terms.map(|(multiple, bound)| multiple.abs() * (bound + RESIDUAL * self.largest)).sum::<f64>()
    }

    /// The bounds of all slots.
    pub fn bounds(&self) -> Vec<f64> {
        (0..self.before.len()).map(|slot| self.bound(slot)).collect()
    }

    /// Records that each other row gains multiples of a pair's rows. Returns the final bounds of the pair.
    pub fn step(&mut self, pair: [usize; 2], multipliers: impl Fn(usize) -> [f64; 2]) -> [f64; 2] {
        let is_large =
            |&slot: &usize| self.multiples[slot].iter().map(|multiple| multiple.abs()).sum::<f64>() > MAX_SUM;
        if self.sources.len() >= MAX_SOURCES || pair.iter().any(is_large) {
            *self = Self::new(self.bounds());
        }
        let bounds = pair.map(|slot| self.bound(slot));
        let [first, second] = pair.map(|slot| std::mem::take(&mut self.multiples[slot]));
        for (slot, multiples) in
            self.multiples.iter_mut().enumerate().filter(|(slot, _)| !pair.contains(slot))
        {
            let [a, b] = multipliers(slot);
            multiples
                .iter_mut()
                .zip(first.iter().zip(&second))
                .for_each(|(own, (x, y))| *own += a * x + b * y);
            multiples.extend([a, b]);
        }
        self.sources.extend(pair.map(|slot| self.before[slot]));
        bounds
    }

    /// Removes a slot. The last one takes its place.
    pub fn swap_remove(&mut self, slot: usize) {
        self.before.swap_remove(slot);
        self.multiples.swap_remove(slot);
    }
}

/// The product of the pivots of a matrix on so many limbs.
#[derive(Clone)]
pub(super) struct Pfaffian {
    limbs: usize,
    size: Enclosure,
    is_negative: bool,
    /// The labels in the order of their elimination.
    order: Vec<u32>,
    /// For each pivot, the logarithms of its size and of the product of the growths of its two rows.
    logarithms: Vec<[f64; 2]>,
}

impl Pfaffian {
    /// The product of no pivots.
    pub fn new(limbs: usize) -> Self {
        let size = Enclosure::whole(1, limbs * LIMB_BITS);
        Self { limbs, size, is_negative: false, order: Vec::new(), logarithms: Vec::new() }
    }

    /// Multiplies by the entry between two variables, in units of the last limb.
    pub fn multiply(&mut self, labels: [u32; 2], pivot: IBig, growth: [f64; 2]) {
        let bits = self.limbs * LIMB_BITS;
        self.is_negative ^= pivot.is_negative();
        let size = Exact::dyadic(pivot.abs(), -(bits as isize));
        self.size = self.size.mul(&Enclosure::of(&size, bits));
        self.order.extend(labels);
        self.logarithms.push([size.ln(), ln(growth[0]) + ln(growth[1])]);
    }

    /// Multiplies by the pivots of another region. Their sign is the same in every sector, and is dropped.
    pub fn absorb(&mut self, other: &Self) {
        self.size = self.size.mul(&other.size);
        self.logarithms.extend(&other.logarithms);
    }

    /// The middle and the radius of an interval that holds the Pfaffian of the exact matrix times `2^headroom`, unless
    /// the growth has overflowed.
    ///
    /// Let `e` bound the entries of `E`, and give each pivot `d` with growths `y`, `y'` a `c >= |d|`. A term of the
    /// Pfaffian of `D - T E T'` takes some `k` whole pairs from the error, so all terms with `k > 0` come to at most
    /// `prod c` times the sum of `(2 t)^k`, where `t` is the sum of `e y y' / c`. Each `c` is raised until `t <= 1/4`.
    pub fn ball(&self, headroom: usize) -> Option<[Exact; 2]> {
        let pivots = self.logarithms.len() as f64;
        // An entry is rounded when it is made, and then at most once by each step.
        let ln_error = ln_step_error(self.limbs) + ln(pivots + 1.0);
        let ln_ceiling = |&[size, growth]: &[f64; 2]| size.max(ln(4.0 * pivots) + ln_error + growth);
        let ln_terms = self.logarithms.iter().map(|pivot| ln_error + pivot[1] - ln_ceiling(pivot));
        let top = ln_terms.clone().fold(f64::NEG_INFINITY, f64::max);
        let ln_sum = top + ln(ln_terms.map(|term| exp(term - top)).sum());
        let twos = |logarithm: f64| logarithm / LN_2 + headroom as f64;
        // Two bits sum the series. A third covers the rounding of the logarithms, and so does the share of their sizes.
        let ceilings = self.logarithms.iter().map(|pivot| twos(ln_ceiling(pivot)));
        let rounding = ceilings.clone().map(f64::abs).sum::<f64>() * pivots * f64::EPSILON;
        let radius_twos = ceilings.sum::<f64>() + rounding + ln_sum / LN_2 + 3.0;
        if !radius_twos.is_finite() {
            return None;
        }
        let scale = Exact::dyadic(IBig::ONE, (headroom * self.logarithms.len()) as isize);
        let [low, high] = self.size.bounds().map(|end| &end * &scale);
        let radius = &Exact::dyadic(IBig::ONE, radius_twos.ceil() as isize) + &(&high - &low);
        Some([if self.is_negative == is_odd(&self.order) { low } else { -&low }, radius])
    }
}

/// Whether an odd number of swaps sorts these distinct labels.
pub(super) fn is_odd(order: &[u32]) -> bool {
    let inversions =
        |(place, label): (usize, &u32)| order[..place].iter().filter(|&earlier| earlier > label).count();
    order.iter().enumerate().map(inversions).sum::<usize>() % 2 == 1
}
