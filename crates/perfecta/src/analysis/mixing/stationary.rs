//! The stationary law of one class, and detailed balance.

use crate::analysis::linalg::{Extended, Factorization, Halt, Sparse, probe};
use crate::control::Control;
use crate::error::{Error, Result};

/// The most matrix entries that an iteration visits before it gives up.
pub(crate) const ITERATION_BUDGET: usize = 10_000_000_000;
/// The relative mismatch of two opposite flows that still counts as detailed balance.
const BALANCED: f64 = 1e-9;
/// A mismatch that the rounding of the entries explains.
const ROUNDED: f64 = 1e-12;

/// Positive weights on the states of a class, which sum to 1.
pub(crate) struct Weights {
    pub shares: Vec<Extended>,
    /// Whether they are in detailed balance.
    pub balanced: bool,
}

impl Weights {
    fn new(weights: Vec<Extended>, balanced: bool) -> Self {
        let total = weights.iter().fold(Extended::ZERO, |sum, &weight| sum + weight);
        Self { shares: weights.into_iter().map(|weight| weight / total).collect(), balanced }
    }

    /// The stationary law of a closed class.
    pub fn stationary(moves: &Sparse, control: &Control) -> Result<Self> {
        let balanced = match detailed_balance(moves) {
            Some((weights, mismatch)) if mismatch <= ROUNDED => return Ok(Self::new(weights, true)),
            nearly => nearly.is_some(),
        };
        let mut root = 0;
        // A state that traps the chain carries much of the law, so it is the better root.
        for _ in 0..3 {
            match Factorization::new(moves, Some(root), control) {
                Ok(Some(factors)) => {
                    let mut start = vec![0.0; moves.len()];
                    moves.row(root).for_each(|(y, p)| start[y] = p);
                    let mut visits = factors.expected_visits(&start);
                    visits[root] = Extended::ONE;
                    return Ok(Self::new(visits, balanced));
                }
                Ok(None) => return Ok(Self::new(iterated(moves, control)?, balanced)),
                Err(Halt::Trapped(state)) => root = state,
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Err(Error::out_of_reach(
            "the stationary law is out of reach: the chain passes between its regions with chances below 1e-300",
        ))
    }

    /// For a transient class, weights in detailed balance with its inner moves, or else equal ones.
    pub fn balancing(moves: &Sparse) -> Self {
        match detailed_balance(moves) {
            Some((weights, _)) => Self::new(weights, true),
            None => Self::new(vec![Extended::ONE; moves.len()], false),
        }
    }
}

/// The weights that detailed balance forces along a spanning tree, if the other moves nearly agree with them, and
/// the largest relative mismatch beyond the rounding of those products.
fn detailed_balance(moves: &Sparse) -> Option<(Vec<Extended>, f64)> {
    let (mut weights, mut depth) = (vec![Extended::ONE; moves.len()], vec![0u32; moves.len()]);
    let (mut queue, mut mismatch) = (std::collections::VecDeque::from([0]), 0.0f64);
    depth[0] = 1;
    while let Some(x) = queue.pop_front() {
        for (y, forth) in moves.row(x) {
            let back = Some(moves.get(y, x)).filter(|&back| back > 0.0)?;
            let forced = weights[x] * forth.into() / back.into();
            if depth[y] == 0 {
                (weights[y], depth[y]) = (forced, depth[x] + 1);
                queue.push_back(y);
            }
            let rounding = 2.0 * f64::EPSILON * f64::from(depth[x] + depth[y]);
            mismatch = mismatch.max(((forced / weights[y]).to_f64() - 1.0).abs() - rounding);
            if mismatch > BALANCED {
                return None;
            }
        }
    }
    Some((weights, mismatch))
}

/// Runs a lazy copy of the chain until it has forgotten its start.
///
/// A law that has stopped changing proves nothing, since mass may still be seeping through a bottleneck. So a
/// random function of the state is averaged alongside, and its expectation must become the same from all starts.
fn iterated(moves: &Sparse, control: &Control) -> Result<Vec<Extended>> {
    let n = moves.len();
    let mut law = vec![1.0 / n as f64; n];
    let mut function = probe(n);
    let mut image = vec![0.0; n];
    let blend = |old: f64, new: f64| 0.25 * old + 0.75 * new;
    let steps = ITERATION_BUDGET / (2 * moves.entry_count());
    for _ in 0..steps {
        control.check()?;
        moves.times(&function, &mut image);
        let level = blend(function[0], image[0]);
        function.iter_mut().zip(&image).for_each(|(old, &new)| *old = blend(*old, new) - level);
        moves.push_forward(&law, &mut image);
        // Each state is held to its own scale, so that tiny probabilities are right too.
        let steady = law.iter().zip(&image).all(|(old, new)| (old - new).abs() <= 1e-11 * old + 1e-300);
        law.iter_mut().zip(&image).for_each(|(old, &new)| *old = blend(*old, new));
        if steady && function.iter().all(|value| value.abs() < 1e-16) {
            return Ok(law.into_iter().map(Extended::from).collect());
        }
    }
    Err(Error::out_of_reach(format!(
        "the stationary law is out of reach: a class of {n} states is not reversible, is too interconnected to \
         eliminate, and has not mixed after {steps} steps"
    )))
}
