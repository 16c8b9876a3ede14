//! Listing the states of a small system, and finding one of a large system.

use super::conditional;
use crate::control::Control;
use crate::error::Result;
use crate::model::System;
use crate::real::{Bounds, ln};

/// The states in which every variable has a value that its site allows, numbered with the last variable fastest.
pub(crate) struct States {
    supports: Vec<Vec<u16>>,
    strides: Vec<usize>,
    count: usize,
}

impl States {
    /// The natural logarithm of the number of states.
    pub fn ln_count(system: &System) -> f64 {
        system.sites().map(|site| ln(site.support_size() as f64)).iter().sum()
    }

    /// Numbers the states, unless there are more than `most`.
    pub fn new(system: &System, most: usize) -> Option<Self> {
        let (mut strides, mut count) = (Vec::new(), 1usize);
        for v in (0..system.len()).rev() {
            strides.push(count);
            count = count.checked_mul(system.sites()[v].support_size()).filter(|&count| count <= most)?;
        }
        strides.reverse();
        let supports = system.sites().iter().map(|site| site.support().collect()).collect();
        Some(Self { supports, strides, count })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The values that `v` takes.
    pub fn support(&self, v: usize) -> &[u16] {
        &self.supports[v]
    }

    /// How far the number of a state moves when `v` takes its next value.
    pub fn stride(&self, v: usize) -> usize {
        self.strides[v]
    }

    /// The value of `v` in a numbered state.
    pub fn value(&self, index: usize, v: usize) -> u16 {
        self.supports[v][index / self.strides[v] % self.supports[v].len()]
    }

    /// A numbered state.
    pub fn state(&self, index: usize) -> Vec<u16> {
        (0..self.strides.len()).map(|v| self.value(index, v)).collect()
    }

    /// The number of a state.
    pub fn index(&self, state: impl IntoIterator<Item = u16>) -> usize {
        let digits = state
            .into_iter()
            .zip(&self.supports)
            .map(|(value, support)| support.partition_point(|&own| own < value));
        digits.zip(&self.strides).map(|(digit, stride)| digit * stride).sum()
    }

    /// The weight of every state.
    pub fn weights<N: Bounds>(&self, system: &System, precision: usize, control: &Control) -> Result<Vec<N>> {
        let weights = (0..self.count).map(|index| system.weight(&self.state(index)));
        // Relative to the heaviest state, strong couplings stay within the range of f64.
        let heaviest = weights.clone().max_by(|a, b| a.ln().total_cmp(&b.ln()));
        let shift = -heaviest.expect("every site allows a value").exponent();
        weights
            .map(|weight| control.check().map(|()| N::weight(&weight.shifted(&shift), precision)))
            .collect()
    }
}

/// Calls `visit` on states of positive weight in lexicographic order, until it returns false or `patience` values
/// have been tried. Returns whether the search got through all states.
fn search(
    system: &System,
    mut patience: u64,
    control: &Control,
    mut visit: impl FnMut(&[u16]) -> bool,
) -> Result<bool> {
    let mut state: Vec<u16> = Vec::new();
    let mut least = 0;
    loop {
        let next = if state.len() == system.len() {
            if !visit(&state) {
                return Ok(false);
            }
            None
        } else {
            let weights = conditional(system, state.len(), |u| state.get(u).copied());
            (least..weights.len()).find(|&value| !weights[value].is_zero())
        };
        if let Some(value) = next {
            state.push(value as u16);
            least = 0;
        } else if let Some(value) = state.pop() {
            least = value as usize + 1;
        } else {
            return Ok(true);
        }
        patience = match patience.checked_sub(1) {
            Some(left) if left % 1024 == 0 => control.check().map(|()| left)?,
            Some(left) => left,
            None => return Ok(false),
        };
    }
}

/// All states of positive weight in lexicographic order, unless there are more than `most`, or the search for them
/// keeps running into dead ends.
pub(crate) fn feasible_states(
    system: &System,
    most: usize,
    control: &Control,
) -> Result<Option<Vec<Vec<u16>>>> {
    let mut states = Vec::new();
    let patience = (1 << 22) + 4 * most as u64 * system.len().min(64) as u64;
    let complete = search(system, patience, control, |state| {
        states.push(state.to_vec());
        states.len() <= most && states.len() * state.len() <= 1 << 27
    })?;
    Ok(complete.then_some(states))
}

/// The first state of positive weight, if a short search finds one.
pub(crate) fn feasible_state(system: &System, control: &Control) -> Result<Option<Vec<u16>>> {
    let mut found = None;
    search(system, (1 << 20) + 2 * system.len() as u64, control, |state| {
        found.replace(state.to_vec()).is_some()
    })?;
    Ok(found)
}
