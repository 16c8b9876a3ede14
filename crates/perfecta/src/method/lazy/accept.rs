//! Lazy brute-force rejection sampling: Algorithm 1 and Procedure 2 of Göbel and Pappik, "Lazy Brute-Force Sampling:
//! A Universal Perfect Sampling Scheme from Markov Chains".
//!
//! A proposal `X` has a law `Q` within a factor `1 +- eps` of the target `mu`. Accepting it when a uniform `U` is
//! below `(1 - eps) mu(X) / Q(X)` gives exactly `mu`. That threshold is never below `(1 - eps) / (1 + eps)`, so the two
//! laws are needed only when `U` is above that. One `U` stands for the paper's two coins.

use std::sync::{Arc, Mutex};

use crate::control::Control;
use crate::error::{Error, Result};
use crate::method::Tally;
use crate::random::{Coins, Key, Purpose, Uniform};
use crate::real::{Bounds, Enclosure, Exact, Interval};

/// The target and the proposal's law on the same numbered states.
pub(crate) struct Laws<N> {
    /// The target's weights, in any scale.
    pub weights: Vec<N>,
    /// The proposal's probabilities.
    pub proposed: Vec<N>,
}

/// The brute force: both laws, enclosed to a precision.
pub(crate) trait Enumerate<N> {
    fn laws(&self, precision: usize, control: &Control) -> Result<Laws<N>>;
}

/// An approximate sampler with a proven error.
pub(crate) trait Proposal: Enumerate<Interval> + Enumerate<Enclosure> + Send + Sync {
    /// Some states.
    type Batch;

    /// `rows` independent proposals, each of positive weight. It must leave [`Purpose::Accept`] alone.
    fn propose(&self, key: Key, rows: usize, control: &Control) -> Result<Self::Batch>;
    /// Puts one row of `fresh` in the same row of `batch`.
    fn replace(batch: &mut Self::Batch, fresh: &Self::Batch, row: usize);
    /// The number of a row's state in [`Laws`]. It is asked only after the laws have been computed.
    fn locate(&self, batch: &Self::Batch, row: usize) -> Result<usize>;
}

/// The exact sampler that a [`Proposal`] gives.
pub(crate) struct Lazy<P> {
    pub proposal: P,
    epsilon: Exact,
    /// The thresholds of all states, computed at most once a run for each precision.
    rough: Mutex<Option<Arc<Vec<Interval>>>>,
    refined: Mutex<Vec<(usize, Arc<Vec<Enclosure>>)>>,
}

impl<P: Proposal> Lazy<P> {
    pub fn new(proposal: P, epsilon: Exact) -> Self {
        Self { proposal, epsilon, rough: Mutex::default(), refined: Mutex::default() }
    }

    /// `rows` exact, independent states. A rejected row takes the same lane of the next attempt.
    pub fn draw(&self, mut key: Key, rows: usize, tally: &mut Tally, control: &Control) -> Result<P::Batch> {
        let mut batch = self.proposal.propose(key, rows, control)?;
        let mut pending: Vec<usize> = (0..rows).collect();
        loop {
            let (mut coins, mut rejected) = (Coins::for_purpose(Purpose::Accept, key, control), Vec::new());
            let surely = self.surely::<Interval>(0);
            for row in pending {
                let prefix = coins.prefix();
                let accepted = prefix.high <= surely.low
                    || self.decide(&coins.refine(prefix), &batch, row, tally, control)?;
                rejected.extend((!accepted).then_some(row));
            }
            if rejected.is_empty() {
                return Ok(batch);
            }
            (key, pending) = (key.next_attempt(), rejected);
            let fresh = self.proposal.propose(key, pending[pending.len() - 1] + 1, control)?;
            pending.iter().for_each(|&row| P::replace(&mut batch, &fresh, row));
        }
    }

    /// `1 - eps` and `1 + eps`.
    fn slack<N: Bounds>(&self, precision: usize) -> [N; 2] {
        let epsilon = N::of(&self.epsilon, precision);
        [epsilon.complement(), epsilon.add(&N::whole(1, precision))]
    }

    /// The number below which every proposal is accepted.
    fn surely<N: Bounds>(&self, precision: usize) -> N {
        let [less, more] = self.slack::<N>(precision);
        less.div(&more)
    }

    fn decide(
        &self,
        u: &Uniform,
        batch: &P::Batch,
        row: usize,
        tally: &mut Tally,
        control: &Control,
    ) -> Result<bool> {
        if u.is_below(self.surely(0), |precision| Ok(self.surely(precision)))? {
            return Ok(true);
        }
        tally.corrections += 1;
        let rough = self.rough_thresholds(control)?;
        let state = self.proposal.locate(batch, row)?;
        u.is_below(rough[state], |precision| {
            let mut known = self.refined.lock().expect("no code panics under this lock");
            if let Some((_, thresholds)) = known.iter().find(|(own, _)| *own == precision) {
                return Ok(thresholds[state].clone());
            }
            // Even the first try should see past eps, and past the roundings of a long chain.
            let bits = if control.coarse {
                precision
            } else {
                precision + (-self.epsilon.ln() * std::f64::consts::LOG2_E) as usize
            };
            known.push((precision, self.thresholds(bits, control)?));
            Ok(known[known.len() - 1].1[state].clone())
        })
    }

    /// [`Lazy::thresholds`] in `f64`, which is enough to expose a bound that is plainly false.
    pub fn rough_thresholds(&self, control: &Control) -> Result<Arc<Vec<Interval>>> {
        let mut known = self.rough.lock().expect("no code panics under this lock");
        known.clone().map_or_else(|| Ok(known.insert(self.thresholds(0, control)?).clone()), Ok)
    }

    /// The chance of accepting each state. Fails if the laws prove the proposal's error bound false.
    fn thresholds<N: Bounds>(&self, precision: usize, control: &Control) -> Result<Arc<Vec<N>>>
    where
        P: Enumerate<N>,
    {
        let Laws { weights, proposed } = Enumerate::<N>::laws(&self.proposal, precision, control)?;
        let total = N::sum(&weights, precision);
        let [less, more] = self.slack::<N>(precision);
        let threshold = |(weight, proposed): (N, N)| {
            let target = weight.div(&total);
            if !target.is_zero()
                && (proposed.is_below(&target.mul(&less)) || target.mul(&more).is_below(&proposed))
            {
                return Err(Error::Invalid(
                    "the mixing bound is false: after the certified steps, some state's probability is not within a factor \
                     1 +- epsilon of its target"
                        .into(),
                ));
            }
            Ok(if proposed.is_zero() { proposed } else { target.mul(&less).div(&proposed) })
        };
        weights.into_iter().zip(proposed).map(threshold).collect::<Result<_>>().map(Arc::new)
    }
}
