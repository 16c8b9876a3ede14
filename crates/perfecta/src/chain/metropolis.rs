//! The Metropolis chain: propose a uniform value at a uniform variable, and accept by the ratio of the weights.
//!
//! Only the terms that hold the variable are compared, so the chain is defined on infeasible states too: a value of
//! weight zero is always refused, and any other always replaces one of weight zero. On colourings this is Jerrum's
//! chain, which recolours a vertex if no neighbour has the colour. The proposal may be the current value, which
//! keeps the chain aperiodic even when every move is accepted.

use std::sync::Arc;

use super::{Chain, ChainKind, Move, Transitions, conditional};
use crate::error::Result;
use crate::model::{Site, System};
use crate::random::Coins;
use crate::real::{Bounds, Interval, Weight};

pub(super) const KIND: ChainKind = ChainKind {
    name: "metropolis",
    build: |system| Ok(Box::new(Metropolis { is_coloring: system.is_coloring(), system: system.clone() })),
};

/// Bounds the error of a sum of logarithms, relative to its magnitude, with room to spare for [`Weight::ln`] and
/// for the additions at a vertex of any degree.
const LOG_ERROR: f64 = 1.0 / (1 << 24) as f64;

struct Metropolis {
    system: Arc<System>,
    is_coloring: bool,
}

impl System {
    /// The logarithm of the terms that hold `v`, were it to take `value`, and the magnitude that its error scales with.
    pub(crate) fn local_ln(&self, state: &[u16], v: usize, value: u16) -> (f64, f64) {
        let bonds = self.links(v).map(|link| link.ln(value, state[link.neighbor]));
        let held = |u: usize| if u == v { value } else { state[u] };
        let factors = self.factors_holding(v).map(|factor| factor.weight(|u| self.size(u), held).ln());
        let terms = std::iter::once(self.sites()[v].ln(value)).chain(bonds).chain(factors);
        terms.fold((0.0, 0.0), |(sum, magnitude), term| (sum + term, magnitude + 1.0 + term.abs()))
    }

    /// In a colouring, whether `color` is on the list of `v` and on none of its neighbours.
    #[inline]
    pub(crate) fn is_available(&self, state: &[u16], v: usize, color: u16) -> bool {
        let is_listed = match &self.sites()[v] {
            Site::List { allowed, .. } => allowed.binary_search(&color).is_ok(),
            _ => true,
        };
        is_listed
            & self.graph().neighbors(v).iter().fold(true, |free, &u| free & (state[u as usize] != color))
    }
}

/// The chance of accepting a value of positive weight `new` in place of one of weight `old`, or `None` if it is 1.
fn acceptance<N: Bounds>(new: &Weight, old: &Weight, precision: usize) -> Option<N> {
    // Dividing out the exponent first keeps strong couplings within the range of f64.
    let ratio = || N::weight(&new.shifted(&-old.exponent()), precision).div(&N::of(old.factor(), precision));
    new.compare(old).is_lt().then(ratio)
}

impl<N: Bounds> Transitions<N> for Metropolis {
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        for v in 0..state.len() {
            let weights = conditional(&self.system, v, |u| Some(state[u]));
            let pick = N::whole(1, precision).div(&N::whole((state.len() * weights.len()) as u64, precision));
            for (new, value) in weights.iter().zip(0..) {
                if new.is_zero() || value == state[v] {
                    emit(&[], pick.clone());
                } else if let Some(chance) = acceptance::<N>(new, &weights[state[v] as usize], precision) {
                    emit(&[(v, value)], pick.mul(&chance));
                    emit(&[], pick.mul(&chance.complement()));
                } else {
                    emit(&[(v, value)], pick.clone());
                }
            }
        }
    }
}

impl Metropolis {
    fn accepts(&self, state: &[u16], v: usize, value: u16, coins: &mut Coins) -> Result<bool> {
        let [(new, new_size), (old, old_size)] =
            [value, state[v]].map(|value| self.system.local_ln(state, v, value));
        if new == f64::NEG_INFINITY || old == f64::NEG_INFINITY {
            return Ok(new > old);
        }
        let margin = LOG_ERROR * (new_size + old_size);
        if new - old > margin {
            return Ok(true);
        }
        coins.flip(Interval::exp_between(new - old - margin, new - old + margin), |precision| {
            let weights = conditional(&self.system, v, |u| Some(state[u]));
            acceptance(&weights[value as usize], &weights[state[v] as usize], precision)
                .unwrap_or_else(|| Bounds::whole(1, precision))
        })
    }
}

impl Chain for Metropolis {
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()> {
        for _ in 0..steps {
            let v = coins.bits.below(state.len() as u32) as usize;
            let value = coins.bits.below(self.system.size(v) as u32) as u16;
            let accepted = if self.is_coloring {
                self.system.is_available(state, v, value)
            } else {
                value != state[v] && self.accepts(state, v, value, coins)?
            };
            state[v] = if accepted { value } else { state[v] };
        }
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        let degree = self.system.mean_degree();
        if self.is_coloring { 6.0 + degree } else { 30.0 + 8.0 * degree }
    }
}
