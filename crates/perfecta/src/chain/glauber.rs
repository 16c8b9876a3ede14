//! Glauber dynamics: a heat-bath update at a uniformly random variable.

use std::sync::Arc;

use super::{Chain, ChainKind, Move, Transitions, conditional, heat_bath};
use crate::error::Result;
use crate::model::System;
use crate::random::{Coins, shares};
use crate::real::{Bounds, Weight};

pub(super) const KIND: ChainKind =
    ChainKind { name: "glauber", build: |system| Ok(Box::new(Glauber(system.clone()))) };

struct Glauber(Arc<System>);

impl<N: Bounds> Transitions<N> for Glauber {
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        let pick = N::whole(1, precision).div(&N::whole(state.len() as u64, precision));
        for v in 0..state.len() {
            let weights = conditional(&self.0, v, |u| Some(state[u]));
            if weights.iter().all(Weight::is_zero) {
                emit(&[], pick.clone());
                continue;
            }
            for (share, value) in
                shares::<N>(&weights, precision).iter().zip(0..).filter(|(share, _)| !share.is_zero())
            {
                emit(&[(v, value)], pick.mul(share));
            }
        }
    }
}

impl Chain for Glauber {
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()> {
        let mut scratch = Vec::new();
        for _ in 0..steps {
            let v = coins.bits.below(state.len() as u32) as usize;
            state[v] = heat_bath(&self.0, state, v, coins, &mut scratch)?;
        }
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        30.0 + 15.0 * self.0.mean_degree() + 8.0 * self.0.max_size() as f64
    }
}
