//! A finished bound as a way to draw: the chance of each value given the later variables, roughly and exactly.

use std::sync::Arc;

use super::bound::Bound;
use super::terms::Terms;
use crate::control::Control;
use crate::error::Result;
use crate::random::Uniform;
use crate::real::{Bounds, Enclosure, Exact, Interval, Weight};
use crate::simd::EXP_ERROR;

/// The most ratios that are read at once. So many zeros follow each table.
pub(super) const WIDEST_READ: usize = 8;

/// One mini-bucket.
pub(super) struct Ratios {
    pub scope: Vec<u32>,
    /// The product of its tables over its message: entry by entry, and at an entry value by value.
    pub ratios: Vec<f32>,
    /// The logarithms of the message. These very numbers define the bound.
    message: Vec<f64>,
    members: Vec<usize>,
}

/// The draw of one variable.
pub(super) struct Draw {
    pub variable: usize,
    pub buckets: std::ops::Range<usize>,
    /// A bound on the error of any running sum of the products of the ratios.
    pub error: f32,
}

pub(super) struct Proposal {
    pub terms: Arc<Terms>,
    /// In the order of drawing.
    pub draws: Vec<Draw>,
    pub buckets: Vec<Ratios>,
    /// The logarithm of the bound on Z, without the system's constants.
    pub ln_bound: f64,
}

impl Proposal {
    /// The proposal of a bound that has been finished.
    pub fn new(terms: &Arc<Terms>, mut bound: Bound) -> Self {
        let layout = bound.layout;
        let mut draws = Vec::new();
        for step in layout.steps.iter().rev() {
            // A ratio is off by a share that comes from its exponent's rounding in `f64`, from `exp` and from one
            // product. Rounding the exponents to `f32` moves each chance by under 2^-25, and so does each addition.
            let share = |index| 2.0 * bound.rounding(index) + f64::from(EXP_ERROR + f32::EPSILON);
            let shares = step.buckets.clone().map(share).sum::<f64>() as f32;
            let error = 1.5 * shares + 2.0 * f32::EPSILON * (1.0 + f32::from(terms.sizes[step.variable]));
            draws.push(Draw { variable: step.variable, buckets: step.buckets.clone(), error });
        }
        let ln_bound = bound.ln();
        let mut buckets = Vec::new();
        for (index, shape) in layout.buckets.iter().enumerate() {
            let mut ratios = std::mem::take(&mut bound.conditionals[index]).chances;
            ratios.reserve_exact(WIDEST_READ);
            ratios.extend([0.0; WIDEST_READ]);
            let message = bound.take_message(index);
            buckets.push(Ratios {
                scope: shape.scope.clone(),
                ratios,
                message,
                members: shape.members.clone(),
            });
        }
        Self { terms: terms.clone(), draws, buckets, ln_bound }
    }

    /// The bytes of its tables.
    pub fn bytes(&self) -> usize {
        self.buckets
            .iter()
            .map(|bucket| size_of_val(&bucket.ratios[..]) + size_of_val(&bucket.message[..]))
            .sum()
    }

    /// The exact chance of each value of a draw, given the ranks of the variables that were drawn before it.
    ///
    /// The shifts and offsets cancel, so it takes one entry of each term and message and nothing else.
    pub fn chances(&self, draw: &Draw, earlier: impl Fn(usize) -> usize) -> Vec<Weight> {
        let sizes = &self.terms.sizes;
        let chance = |own: usize| {
            let rank = |v: usize| if v == draw.variable { own } else { earlier(v) };
            let message = |bucket: &Ratios| {
                let scope = bucket.scope.iter().map(|&v| v as usize);
                bucket.message[scope.fold(0, |entry, v| entry * usize::from(sizes[v]) + rank(v))]
            };
            let mut chance = Weight::ONE;
            for bucket in &self.buckets[draw.buckets.clone()] {
                for &member in &bucket.members {
                    let factor = match member.checked_sub(self.terms.terms.len()) {
                        None => self.terms.weight(member, rank),
                        Some(child) => match message(&self.buckets[child]) {
                            f64::NEG_INFINITY => Weight::ZERO,
                            log => Weight::exp(log.into()),
                        },
                    };
                    chance = &chance * &factor;
                }
                // This is finite, since it was a factor of the chance of an earlier draw.
                chance = chance.shifted(&Exact::from(-message(bucket)));
            }
            chance
        };
        (0..sizes[draw.variable].into()).map(chance).collect()
    }
}

/// The number of running sums of some chances that `u` is not below. It is all of them if the attempt is rejected.
pub(super) fn settle(chances: &[Weight], u: &Uniform, control: &Control) -> Result<usize> {
    control.check()?;
    let mut rough = Interval::point(0.0);
    for (rank, chance) in chances.iter().enumerate() {
        rough = rough.add(&Interval::weight(chance, 0));
        let refined = |precision| {
            let terms: Vec<_> =
                chances[..=rank].iter().map(|chance| Enclosure::weight(chance, precision)).collect();
            Ok(Enclosure::sum(&terms, precision))
        };
        if u.is_below(rough, refined)? {
            return Ok(rank);
        }
    }
    Ok(chances.len())
}
