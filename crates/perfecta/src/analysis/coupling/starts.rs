//! The two states that a coupling starts from.

use crate::chain::conditional;
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::model::{Model, Reduced, System};

/// Two states that are far apart: one greedily takes the first possible value, the other the last that differs.
/// Where no value is possible, a state becomes infeasible, which the chains allow.
pub(super) fn far_apart(system: &System, control: &Control) -> Result<[Vec<u16>; 2]> {
    let (mut x, mut y) = (Vec::new(), Vec::new());
    let possible = |state: &[u16]| {
        let weights = conditional(system, state.len(), |u| state.get(u).copied());
        let support = system.sites()[state.len()].support();
        let fitting: Vec<u16> = support.clone().filter(|&value| !weights[value as usize].is_zero()).collect();
        if fitting.is_empty() { support.collect() } else { fitting }
    };
    for v in 0..system.len() {
        if v % 256 == 0 {
            control.check()?;
        }
        let first = possible(&x)[0];
        x.push(first);
        y.push(possible(&y).into_iter().rfind(|&value| value != first).unwrap_or(first));
    }
    Ok([x, y])
}

/// The indices of the free variables, from the user's values of all.
pub(super) fn given(model: &Model, reduced: &Reduced, values: &[i64]) -> Result<Vec<u16>> {
    let count = model.labels().len();
    let given = values.len();
    require!(given == count, "a start has {given} values, but the model has {count} variables");
    let indices = (0..count).map(|v| model.columns().index_of(v, values[v])).collect::<Result<Vec<_>>>()?;
    let state: Vec<u16> = (0..reduced.system.len()).map(|v| indices[reduced.column(v)]).collect();
    let clamped = reduced.fixed.iter().filter(|&&(v, index)| indices[v as usize] != index);
    let barred = (0..state.len()).filter(|&v| reduced.system.sites()[v].weight(state[v]).is_zero());
    let mut faults = clamped.map(|&(v, _)| v as usize).chain(barred.map(|v| reduced.column(v)));
    let Some(v) = faults.next() else { return Ok(state) };
    let (label, value) = (model.labels().get(v), values[v]);
    Err(Error::Invalid(format!("a start gives variable {label} the value {value}, which it can never take")))
}
