//! Limited-memory BFGS (Nocedal, "Updating quasi-Newton matrices with limited storage").
//!
//! Its first guess at the inverse Hessian is known only through what it makes of each gradient. That is enough, since
//! the recursion applies it to sums of gradients alone.

use std::collections::VecDeque;

/// The steps that are remembered.
const MEMORY: usize = 3;
/// The share of the first guess that the first step takes, and the most that any does.
const FIRST_SCALE: f64 = 0.5;
const LARGEST_SCALE: f64 = 4.0;

/// The sum of products, added in the same order at every level.
#[inline(always)]
pub(super) fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [0.0; 16];
    for (a, b) in a.chunks(16).zip(b.chunks(16)) {
        for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
            *sum += f64::from(a * b);
        }
    }
    sums.iter().sum()
}

/// Adds a multiple of `other`.
pub(super) fn add(vector: &mut [f32], multiple: f64, other: &[f32]) {
    vector.iter_mut().zip(other).for_each(|(entry, other)| *entry += multiple as f32 * other);
}

/// The gradient at a point, and a first guess at Newton's step.
#[derive(Clone, Default)]
pub(super) struct Slope {
    pub gradient: Vec<f32>,
    pub guess: Vec<f32>,
}

impl Slope {
    fn add(&mut self, multiple: f64, other: &Self) {
        add(&mut self.gradient, multiple, &other.gradient);
        add(&mut self.guess, multiple, &other.guess);
    }
}

/// A step that was taken, and how it changed the slope.
struct Secant {
    step: Vec<f32>,
    change: Slope,
    curvature: f64,
}

pub(super) struct Descent {
    pub slope: Slope,
    secants: VecDeque<Secant>,
    scale: f64,
}

impl Descent {
    pub fn new(slope: Slope) -> Self {
        Self { slope, secants: VecDeque::new(), scale: FIRST_SCALE }
    }

    /// The step to try next.
    pub fn step(&mut self) -> Vec<f32> {
        let mut rest = self.slope.clone();
        let mut multiples = Vec::new();
        for secant in self.secants.iter().rev() {
            multiples.push(dot(&secant.step, &rest.gradient) / secant.curvature);
            rest.add(-multiples[multiples.len() - 1], &secant.change);
        }
        let mut step: Vec<f32> = rest.guess.iter().map(|entry| -self.scale as f32 * entry).collect();
        for (secant, multiple) in self.secants.iter().zip(multiples.iter().rev()) {
            let excess = multiple + dot(&secant.change.gradient, &step) / secant.curvature;
            add(&mut step, -excess, &secant.step);
        }
        if dot(&step, &self.slope.gradient) < 0.0 || self.secants.is_empty() {
            return step;
        }
        self.secants.clear();
        self.step()
    }

    /// Learns the slope at the end of a step.
    pub fn advance(&mut self, step: Vec<f32>, slope: Slope) {
        let mut change = slope.clone();
        change.add(-1.0, &self.slope);
        self.slope = slope;
        let curvature = dot(&step, &change.gradient);
        let guessed = dot(&change.gradient, &change.guess);
        if curvature > 0.0 && guessed > 0.0 {
            self.scale = (curvature / guessed).min(LARGEST_SCALE);
            self.secants.drain(..self.secants.len().saturating_sub(MEMORY - 1));
            self.secants.push_back(Secant { step, change, curvature });
        }
    }
}
