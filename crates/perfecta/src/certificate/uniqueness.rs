//! Antiferromagnetic two-spin systems in the uniqueness region (Corollary 9 of Göbel and Pappik).
//!
//! Influences multiply along the tree of self-avoiding walks (Chen, Liu and Vigoda), and each of its levels contracts
//! (Li, Lu and Yin). That bounds the total influence under every pinning and at every weaker field, and letting the
//! field fade away turns the bounds into a gap. All work is done on logarithms.

use std::collections::BTreeSet;

use super::influence::ln_sum;
use super::{CertificateRequest, Gap};
use crate::choice::Answer;
use crate::error::Result;
use crate::model::{Bond, System};
use crate::real::{exp, ln};

/// The pieces of the upper sum over the fading field.
const PIECES: usize = 1000;
/// The nominal nanoseconds of finding one fixed point.
const SLOPE_COST: f64 = 3e3;

/// The logarithms of the weights of a 1-1 edge, a 0-0 edge and a 1, where a mixed edge and a 0 have weight 1.
#[derive(Clone, Copy)]
struct TwoSpin {
    beta: f64,
    gamma: f64,
    lambda: f64,
    /// Covers the rounding of any sum of these that is formed.
    error: f64,
}

/// The logarithm of a power, with `0^0 = 1`.
fn power(log: f64, exponent: f64) -> f64 {
    if exponent == 0.0 { 0.0 } else { log * exponent }
}

impl TwoSpin {
    /// The parameters, if the system is antiferromagnetic and they are the same throughout.
    fn of(system: &System) -> Option<Self> {
        let (bond, others): (&Bond, _) = system.bonds().items().split_first()?;
        if !system.is_binary_pairwise()
            || others.iter().any(|other| other != bond)
            || bond.weight(0, 1) != bond.weight(1, 0)
        {
            return None;
        }
        let site = system.common_site()?.map(|weight| weight.ln());
        let mixed = bond.ln(0, 1);
        let beta = bond.ln(1, 1) - mixed;
        let gamma = bond.ln(0, 0) - mixed;
        let lambda = site[1] - site[0];
        // Exchanging the two values puts a zero in the place of beta.
        let (beta, gamma, lambda) =
            if gamma.is_finite() { (beta, gamma, lambda) } else { (gamma, beta, -lambda) };
        let logs = [beta, gamma, mixed, site[0], site[1]];
        let scale = 1.0 + logs.iter().filter(|log| log.is_finite()).map(|log| log.abs()).sum::<f64>();
        let error = 1e-12 * scale * (1 + system.graph().max_degree()) as f64;
        let applies = gamma.is_finite() && lambda.is_finite() && beta + gamma < 0.0;
        applies.then_some(Self { beta, gamma, lambda, error })
    }

    /// At least the influence along one edge from a child whose log-odds are within `doubt` of `y`. The logarithm of
    /// that influence has slope at most 1.
    fn influence(&self, y: f64, doubt: f64) -> f64 {
        let shape = y - ln_sum(self.beta + y, 0.0) - ln_sum(y, self.gamma);
        (1.0 - exp(self.beta + self.gamma) + self.error) * exp(shape + doubt + self.error)
    }

    /// At least the magnitude of the slope of the tree recursion with `children` children, at its fixed point.
    fn slope(&self, children: usize, lambda: f64) -> f64 {
        let children = children as f64;
        let image = |y: f64| lambda + children * (ln_sum(self.beta + y, 0.0) - ln_sum(y, self.gamma));
        // The image falls as y rises, so the fixed point lies between any number and its image.
        let mut high = lambda - children * self.gamma;
        let mut low = image(high);
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            let image = image(middle);
            (low, high) = if image > middle { (middle, high.min(image)) } else { (low.max(image), middle) };
        }
        children * self.influence(high, (high - low).abs() + self.error * (1.0 + children))
    }

    /// Whether the field at a vertex of this degree fades by falling, rather than by rising.
    fn falls(&self, degree: usize) -> bool {
        self.lambda <= degree as f64 / 2.0 * (self.gamma - self.beta)
    }

    /// The contraction of a level and the largest influence of an edge, once the fields have faded by a factor.
    fn faded(&self, degrees: &BTreeSet<usize>, factor: f64) -> (f64, f64) {
        degrees.iter().fold((0.0, 0.0), |(contraction, most), &degree| {
            let lambda = self.lambda + if self.falls(degree) { ln(factor) } else { -ln(factor) };
            let children = (degree - 1) as f64;
            let worst = ((self.gamma - self.beta) / 2.0)
                .max(lambda + power(self.beta, children))
                .min(lambda - children * self.gamma);
            let slope = self.slope(degree - 1, lambda);
            (slope.sqrt().max(contraction), self.influence(worst, self.error).max(most))
        })
    }
}

/// The outcome of the test for uniqueness on every tree whose degrees are at most the graph's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniqueness {
    degree: usize,
    /// 1 less the steepest slope, rounded down. It is positive inside the region.
    pub gap: f64,
}

impl Uniqueness {
    /// The test, if the system is an antiferromagnetic two-spin system with the same weights throughout, and the
    /// budget allows.
    pub fn of(system: &System, budget: f64) -> Option<Self> {
        let model = TwoSpin::of(system)?;
        let degree = system.graph().max_degree();
        // A vertex of a tree has one child fewer than its degree.
        let steepest = || (1..degree).map(|children| model.slope(children, model.lambda)).fold(0.0, f64::max);
        (degree as f64 * SLOPE_COST <= budget).then(|| Self { degree, gap: 1.0 - steepest() })
    }
}

impl std::fmt::Display for Uniqueness {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { degree, gap } = *self;
        let slope = 1.0 - gap;
        match gap {
            1e-3.. => write!(out, "the model is up-to-{degree} unique with gap {gap:.3}"),
            _ if gap > 0.0 => write!(out, "the model is up-to-{degree} unique with gap {gap:.1e}"),
            _ => {
                write!(out, "the model is not up-to-{degree} unique: its tree recursion has slope {slope:.3}")
            }
        }
    }
}

pub(super) fn glauber(
    &CertificateRequest { system, budget, control, .. }: &CertificateRequest,
) -> Result<Answer<Gap>> {
    let Some(model) = TwoSpin::of(system) else { return Ok(Answer::other_kind()) };
    let degrees: BTreeSet<usize> =
        (0..system.len()).map(|v| system.graph().degree(v)).filter(|&degree| degree > 0).collect();
    let needs = (PIECES * degrees.len()) as f64 * SLOPE_COST;
    if model.faded(&degrees, 1.0).0 >= 1.0 - 1e-9 {
        return Ok(Answer::No("the tree recursion does not contract".into()));
    } else if needs > budget {
        return Ok(Answer::needs(needs));
    }
    let ln_odds = |&degree: &usize| match model.falls(degree) {
        true => model.lambda - degree as f64 * model.gamma,
        false => -model.lambda - degree as f64 * model.beta,
    };
    let ln_odds = degrees.iter().map(ln_odds).fold(f64::MIN, f64::max) + model.error;
    let mut integral = 0.0;
    for piece in 1..=PIECES {
        control.check()?;
        let (contraction, most) = model.faded(&degrees, piece as f64 / PIECES as f64);
        let share = match piece {
            1 => exp(ln_odds) / PIECES as f64,
            _ => most * ln(piece as f64 / (piece - 1) as f64),
        };
        integral += system.graph().max_degree() as f64 * share / (1.0 - contraction).max(0.0);
    }
    let ln_gap = -(integral + ln_sum(ln_odds, 0.0)) * (1.0 + 1e-9) - ln(system.len() as f64);
    Ok(if ln_gap > -1e15 {
        Answer::Yes(Gap::from_ln(ln_gap))
    } else {
        Answer::No("the bound on the gap vanishes".into())
    })
}
