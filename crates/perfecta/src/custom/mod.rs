//! Exact samples from a Markov chain of your own, given a bound on its mixing.
//!
//! This is Theorem 4 of Göbel and Pappik, "Lazy Brute-Force Sampling: A Universal Perfect Sampling Scheme from
//! Markov Chains". The chain runs for as long as a [`Promise`] calls for, and the rare correction removes what bias
//! is left. **The samples are exact only if the promise is true.**
//!
//! ```
//! use perfecta::custom::{self, Chain, Mixing, Promise, Rational, ratio};
//!
//! /// A coin that is tossed afresh at each step, and shows heads twice as often as tails.
//! struct Coin;
//!
//! impl Chain for Coin {
//!     type State = bool;
//!     type Error = perfecta::Error;
//!
//!     fn start(&self) -> perfecta::Result<bool> {
//!         Ok(false)
//!     }
//!     fn transitions(&self, _: &bool) -> perfecta::Result<Vec<(bool, Rational)>> {
//!         Ok(vec![(false, ratio(1, 3)), (true, ratio(2, 3))])
//!     }
//!     fn weight(&self, &heads: &bool) -> perfecta::Result<Rational> {
//!         Ok(if heads { 2 } else { 1 }.into())
//!     }
//! }
//!
//! let promise = Promise { mixing: Mixing::time(1), least_probability: ratio(1, 3) };
//! assert_eq!(custom::sample(&Coin, &promise, 100, 1)?.states.len(), 100);
//! # Ok::<(), perfecta::Error>(())
//! ```

mod promise;
mod random;
mod run;
mod table;
#[cfg(test)]
mod tests;

use std::hash::Hash;

pub use dashu_int::{IBig as Integer, UBig as Natural};
pub use dashu_ratio::RBig as Rational;
pub use promise::{Mixing, Promise};
pub use random::Random;
pub use run::{Draws, sample, sample_with};

/// A Markov chain whose stationary law is proportional to its weights.
///
/// The target is that law on the states which the chain can reach from its start. The start, the transitions and the
/// weights must be the same whenever they are asked for.
pub trait Chain: Sync {
    /// A state.
    type State: Clone + Eq + Hash + Send + Sync;
    /// What the methods can fail with. The first failure ends the run and is returned as it is.
    type Error: From<crate::Error> + Send;

    /// A state of positive weight.
    fn start(&self) -> Result<Self::State, Self::Error>;

    /// Where one step can lead, staying put included. A state may be listed more than once.
    ///
    /// The numbers are either probabilities that sum to exactly 1, or whole numbers in proportion to them.
    fn transitions(&self, state: &Self::State) -> Result<Vec<(Self::State, Rational)>, Self::Error>;

    /// The weight of a state, in any scale.
    fn weight(&self, state: &Self::State) -> Result<Rational, Self::Error>;

    /// A faster way to take one step, with exactly the law of [`Chain::transitions`] and no randomness but `random`.
    ///
    /// Returns whether it took the step. The default takes none, which leaves the step to the transitions.
    fn step(&self, _state: &mut Self::State, _random: &mut Random) -> Result<bool, Self::Error> {
        Ok(false)
    }
}

/// The quotient of two whole numbers.
///
/// # Panics
/// If the denominator is zero.
pub fn ratio(numerator: u64, denominator: u64) -> Rational {
    Rational::from_parts(numerator.into(), denominator.into())
}
