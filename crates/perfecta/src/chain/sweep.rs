//! Systematic heat-bath sweeps with a ramped start.
//!
//! Every variable starts *absent*. Sweep `s` visits, in the order of the scan, the variables whose stage is at most
//! `s`, and draws each given its present neighbours. The first visit inserts the variable.

use std::sync::Arc;

use super::{States, conditional};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::model::System;
use crate::random::shares;
use crate::real::Bounds;

/// The spreading of the variables' insertions over a number of sweeps. One stage is a greedy start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ramp {
    pub stages: u32,
}

impl Ramp {
    /// The sweep that inserts `v`. A hash keeps the neighbours of a variable from sharing a stage.
    #[inline]
    pub fn stage(self, v: usize) -> u32 {
        let mixed = (v as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        (((mixed >> 32) * u64::from(self.stages)) >> 32) as u32
    }
}

/// Which variable is drawn when. The kernel, the certificate and the correction all follow it.
#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub scan: Arc<Scan>,
    pub ramp: Ramp,
    /// All sweeps, those of the ramp included.
    pub sweeps: u32,
}

impl Schedule {
    /// The probability of each state at the end of the schedule.
    pub fn law<N: Bounds>(
        &self,
        system: &System,
        states: &States,
        precision: usize,
        control: &Control,
    ) -> Result<Vec<N>> {
        // An absent variable is parked at its first value.
        let mut law = vec![N::whole(0, precision); states.count()];
        law[0] = N::whole(1, precision);
        let mut present = vec![false; system.len()];
        for sweep in 0..self.sweeps {
            for v in self.scan.order.iter().map(|&v| v as usize).filter(|&v| self.ramp.stage(v) <= sweep) {
                update(system, states, &mut law, v, &present, precision, control)?;
                present[v] = true;
            }
        }
        Ok(law)
    }
}

/// Pushes a law through one heat-bath update.
fn update<N: Bounds>(
    system: &System,
    states: &States,
    law: &mut [N],
    v: usize,
    present: &[bool],
    precision: usize,
    control: &Control,
) -> Result<()> {
    let (support, stride) = (states.support(v), states.stride(v));
    let neighbors = system.interactions()?.neighbors(v);
    // The update's law depends on the neighbours alone, which take far fewer values than the state.
    let mut known = rustc_hash::FxHashMap::<usize, Vec<N>>::default();
    let firsts = (0..law.len()).step_by(stride * support.len()).flat_map(|outer| outer..outer + stride);
    for (first, visited) in firsts.zip(0u64..) {
        if visited % 4096 == 0 {
            control.check()?;
            known.retain(|_, _| visited % (1 << 18) != 0);
        }
        let mass = N::sum(law[first..].iter().step_by(stride).take(support.len()), precision);
        if mass.is_zero() {
            continue;
        }
        let around = neighbors.iter().fold(0, |around, &u| {
            around * states.support(u as usize).len()
                + first / states.stride(u as usize) % states.support(u as usize).len()
        });
        let given = |u: usize| present[u].then(|| states.value(first, u));
        let chances =
            known.entry(around).or_insert_with(|| shares(&conditional(system, v, given), precision));
        for (digit, &value) in support.iter().enumerate() {
            law[first + digit * stride] = mass.mul(&chances[value as usize]);
        }
    }
    Ok(())
}
