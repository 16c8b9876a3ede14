//! The heat-bath update: a variable is drawn from its law given the others.

use crate::error::Result;
use crate::model::System;
use crate::random::Coins;
use crate::real::{Weight, exp};

/// The terms per value that are multiplied in turn. An exact product grows with each, so longer ones are split.
const RUN: usize = 64;

/// The weights of `v`'s values given the other variables. A term is left out if `value` gives `None` for any other
/// of its variables, which are then *absent*.
pub(crate) fn conditional(system: &System, v: usize, value: impl Fn(usize) -> Option<u16>) -> Vec<Weight> {
    let mut weights: Vec<Weight> =
        (0..system.size(v) as u16).map(|own| system.sites()[v].weight(own)).collect();
    let size = weights.len();
    let mut runs = Vec::new();
    let mut terms = 0;
    each_term(system, v, value, |own, term| {
        (weights[own], terms) = (&weights[own] * &term, terms + 1);
        if terms == RUN * size {
            runs.push(std::mem::replace(&mut weights, vec![Weight::ONE; size]));
            terms = 0;
        }
    });
    if runs.is_empty() {
        return weights;
    }
    runs.push(weights);
    (0..size).map(|own| product(&runs, own)).collect()
}

/// The logarithms of the weights of `v`'s values given the rest of `state`. They are rounded, so they decide no row.
pub(crate) fn conditional_logs(system: &System, state: &[u16], v: usize) -> Vec<f64> {
    (0..system.size(v) as u16).map(|own| system.local_ln(state, v, own).0).collect()
}

/// The product of one value's weights in all runs, by halves, so that long numbers meet long numbers.
fn product(runs: &[Vec<Weight>], own: usize) -> Weight {
    match runs.split_at(runs.len() / 2) {
        ([], only) => only[0][own].clone(),
        (first, second) => &product(first, own) * &product(second, own),
    }
}

fn each_term(
    system: &System,
    v: usize,
    value: impl Fn(usize) -> Option<u16>,
    mut apply: impl FnMut(usize, Weight),
) {
    let size = system.size(v) as u16;
    for link in system.links(v) {
        match (value(link.neighbor), link.bond) {
            (None, _) => {}
            (Some(other), crate::model::Bond::Equal(_)) => apply(other.into(), link.weight(other, other)),
            (Some(other), _) => (0..size).for_each(|own| apply(own.into(), link.weight(own, other))),
        }
    }
    for factor in system.factors_holding(v) {
        if factor.scope.iter().all(|&u| u as usize == v || value(u as usize).is_some()) {
            for own in 0..size {
                let held = |u: usize| if u == v { own } else { value(u).unwrap_or(0) };
                apply(own.into(), factor.weight(|u| system.size(u), held));
            }
        }
    }
}

/// Draws `v` exactly from its law given the rest of `state`. If no value has positive weight, as can happen in an
/// infeasible state, `v` keeps its own. `scratch` only saves an allocation.
pub(crate) fn heat_bath(
    system: &System,
    state: &[u16],
    v: usize,
    coins: &mut Coins,
    scratch: &mut Vec<f64>,
) -> Result<u16> {
    scratch.clear();
    scratch.extend((0..system.size(v) as u16).map(|own| system.sites()[v].ln(own)));
    let finite = |log: f64| if log.is_finite() { 1.0 + log.abs() } else { 0.0 };
    let mut magnitude = scratch.iter().map(|&log| finite(log)).sum::<f64>();
    let mut terms = 256.0;
    let held = |u: usize| Some(state[u]);
    each_term(system, v, held, |own, term| {
        let log = term.ln();
        scratch[own] += log;
        magnitude += finite(log);
        terms += 1.0;
    });
    let top = scratch.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if top == f64::NEG_INFINITY {
        return Ok(state[v]);
    }
    let mut total = 0.0;
    for entry in scratch.iter_mut() {
        total += if *entry == top {
            1.0
        } else if entry.is_finite() {
            exp(*entry - top)
        } else {
            0.0
        };
        *entry = total;
    }
    // Each log-weight is off by at most magnitude * terms * 2^-53, and the sums by one rounding per value.
    let margin = 8.0 * f64::EPSILON * (magnitude * terms + scratch.len() as f64);
    let u = coins.prefix();
    let [first, last] =
        [u.low - margin, u.high + margin].map(|end| scratch.partition_point(|&sum| sum < end * total));
    if first == last && margin < 1e-3 {
        return Ok(first as u16);
    }
    Ok(coins.refine(u).choose(&conditional(system, v, held))? as u16)
}
