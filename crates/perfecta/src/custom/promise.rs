//! What the user vouches for, and the number of steps that follows from it.

use dashu_base::BitTest;

use super::{Natural, Rational};
use crate::error::{Error, Result, require};
use crate::method::Epsilon;
use crate::real::{Exact, ln};

/// The most steps for one sample.
const MAX_STEPS: f64 = 1e15;

/// A bound on how fast a chain forgets its start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mixing {
    /// From every state, `steps` steps bring the chain within total variation `distance` of its stationary law.
    Time {
        /// At least 1.
        steps: u64,
        /// Less than 1/2. Textbooks use 1/4, and Göbel and Pappik 1/(2e).
        distance: f64,
    },
    /// The chain is reversible, and every eigenvalue but the first has *modulus* at most 1 minus this.
    Gap(f64),
}

impl Mixing {
    /// A mixing time at the usual distance of 1/4.
    pub fn time(steps: u64) -> Self {
        Self::Time { steps, distance: 0.25 }
    }
}

/// The two bounds on which exactness rests.
#[derive(Clone, Debug, PartialEq)]
pub struct Promise {
    /// How fast the chain mixes.
    pub mixing: Mixing,
    /// No state that the chain can reach has a smaller stationary probability.
    pub least_probability: Rational,
}

impl Promise {
    pub(super) fn check(&self) -> Result<()> {
        let least = &self.least_probability;
        require!(
            *least > Rational::ZERO && *least <= Rational::ONE,
            "the least probability must be above 0 and at most 1, not {least}"
        );
        match self.mixing {
            Mixing::Time { steps, distance } => {
                require!(steps > 0, "the mixing time must be at least 1");
                require!(
                    distance > 0.0 && distance < 0.5,
                    "the distance of a mixing time must lie between 0 and 1/2, not {distance}"
                );
            }
            Mixing::Gap(gap) => {
                require!(
                    gap > 0.0 && gap <= 1.0,
                    "the spectral gap must be above 0 and at most 1, not {gap}"
                );
            }
        }
        Ok(())
    }

    /// An upper bound on the number of states.
    pub(super) fn most_states(&self) -> Natural {
        let (numerator, denominator) = self.least_probability.clone().into_parts();
        denominator / numerator.into_parts().1
    }

    /// An upper bound on `-ln` of the least probability.
    pub(super) fn ln_rarest(&self) -> f64 {
        let (numerator, denominator) = self.least_probability.clone().into_parts();
        let [above, below] = [numerator, denominator.into()].map(|whole| Exact::dyadic(whole, 0).ln());
        below - above + 1e-13 * (1.0 + above + below)
    }

    pub(super) fn epsilon(&self, epsilon: Epsilon) -> Result<Exact> {
        Ok(match epsilon.checked()? {
            Epsilon::Fixed(epsilon) => epsilon.into(),
            // Brute force visits each move of each state, and no state has more moves than there are states.
            Epsilon::Polynomial => {
                Exact::dyadic(1.into(), -(2 * self.most_states().bit_len() as isize + 10).max(64))
            }
        })
    }

    /// The steps after which every state's probability is within a factor `1 +- epsilon` of its target.
    pub(super) fn steps(&self, epsilon: &Exact) -> Result<u64> {
        let e_folds = (self.ln_rarest() - epsilon.ln()) * (1.0 + 1e-12);
        let steps = match self.mixing {
            // The distance between two starts is at most twice that to the target, and is submultiplicative.
            Mixing::Time { steps, distance } => steps as f64 * (e_folds / -ln(2.0 * distance)).ceil(),
            Mixing::Gap(gap) => (e_folds / gap).ceil(),
        };
        if steps > MAX_STEPS {
            let reason = format!("the bounds call for {steps:.1e} steps a sample, which is out of reach");
            return Err(Error::out_of_reach(reason));
        }
        Ok(steps as u64)
    }
}
