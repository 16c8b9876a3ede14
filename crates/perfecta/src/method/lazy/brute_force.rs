//! The choice of eps, and what the brute-force branch would cost.

use std::f64::consts::LOG2_E;
use std::sync::Arc;

use crate::chain::States;
use crate::error::{Error, Result};
use crate::method::{Epsilon, Offer, Problem};
use crate::real::{Exact, exp};

/// The bytes per state of the two laws and the thresholds, in `f64` and in one higher precision.
const BYTES_PER_STATE: u64 = 256;
/// The cost of pushing one state's probability through one update.
const UPDATE_COST: f64 = 12.0;

/// The eps of one part, with the reach of its brute force.
#[derive(Clone)]
pub(super) struct BruteForce {
    pub epsilon: Exact,
    ln_states: f64,
    /// The numbered states, if the correction can be done.
    states: Option<Arc<States>>,
}

impl BruteForce {
    /// Fails with the reason if eps is so large that a correction which cannot be done is to be expected.
    pub fn new(problem: &Problem) -> Result<Self, String> {
        let ln_states = States::ln_count(problem.system);
        let states = States::new(problem.system, (problem.memory / BYTES_PER_STATE) as usize).map(Arc::new);
        let fits = states.is_some();
        let whole = match problem.options.epsilon {
            Epsilon::Fixed(epsilon) if epsilon > Epsilon::NEGLIGIBLE && !fits => {
                return Err(format!(
                    "an epsilon above 2^-64 needs brute force, and about 10^{:.0} states do not fit in memory; leave epsilon at its default",
                    ln_states / std::f64::consts::LN_10
                ));
            }
            Epsilon::Fixed(epsilon) => epsilon.into(),
            // Brute force costs a few hundred times more per state and step than the chain does per step.
            Epsilon::Polynomial => {
                Exact::dyadic(1.into(), -((ln_states * LOG2_E) as isize + 10).max(if fits { 0 } else { 64 }))
            }
        };
        let share = Exact::dyadic(1.into(), -(problem.parts.next_power_of_two().ilog2() as isize));
        Ok(Self { epsilon: &whole * &share, ln_states, states })
    }

    /// The numbered states, or the error that ends a run whose correction cannot be done.
    pub fn states(&self) -> Result<&States> {
        let refusal = "the lazy sampler needs its brute-force correction, which does not fit in memory";
        self.states.as_deref().ok_or_else(|| Error::out_of_reach(refusal))
    }

    /// Adds the corrections and the rejections to the offer of a chain that makes `updates` updates a row.
    pub fn complete(&self, mut offer: Offer, rows: u64, updates: f64) -> Offer {
        let epsilon = self.epsilon.to_f64();
        if self.states.is_some() {
            let retries = 1.0 + crate::real::ln(1.0 + epsilon * offer.block_rows as f64) / -self.epsilon.ln();
            offer.cost = offer.cost * retries
                + (2.0 * epsilon * rows as f64).min(1.0) * exp(self.ln_states) * updates * UPDATE_COST;
        }
        let guarantee = if self.states.is_some() {
            "exact: about 2 epsilon of the rows are decided by brute force"
        } else {
            "brute force is needed for about 2 epsilon of the rows and would not fit in memory, so the run would fail; \
             a run that finishes gives each state its probability to within a factor 1 +- epsilon"
        };
        offer
            .detail("epsilon", epsilon)
            .detail("log2_epsilon", (self.epsilon.ln() * LOG2_E * 1e6).round() / 1e6)
            .detail("guarantee", guarantee)
    }
}
