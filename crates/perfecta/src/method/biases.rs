//! Binary variables drawn from their own weights, as if they had no neighbours.

use crate::error::Result;
use crate::model::{Interned, System};
use crate::random::{Coins, shares};
use crate::real::{Enclosure, Interval, Weight};

/// For each variable, the weights of 0 and of 1, and the chance of 1.
pub(super) struct Biases(Interned<([Weight; 2], Interval)>);

impl Biases {
    /// The cost of preparing them.
    pub fn cost(system: &System) -> f64 {
        200.0 * system.sites().items().len() as f64
    }

    pub fn new(system: &System) -> Self {
        Self(system.sites().map(|site| {
            let weights = [0, 1].map(|value| site.weight(value));
            let chance = shares(&weights, 0)[1];
            (weights, chance)
        }))
    }

    /// About the chance that a draw of `v` is 1.
    #[inline]
    pub fn chance(&self, v: usize) -> f64 {
        self.0[v].1.high
    }

    /// Whether a fresh draw of `v` is 1.
    #[inline]
    pub fn flip(&self, v: usize, coins: &mut Coins) -> Result<bool> {
        let (weights, chance) = &self.0[v];
        coins.flip(*chance, |precision| shares::<Enclosure>(weights, precision).swap_remove(1))
    }
}
