//! Whether a chain can get from its start to every feasible state.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::chain::{Chain, SWEEP, chain, feasible_states};
use crate::control::Control;
use crate::error::Result;
use crate::model::System;
use crate::real::Interval;

/// The search visits states with at most this many values in all.
const MOST_CELLS: usize = 100_000;

/// Nothing if the chain is known to be irreducible, and otherwise what is known.
pub(super) fn warning(
    system: &Arc<System>,
    name: &str,
    start: &[u16],
    control: &Control,
) -> Result<Option<String>> {
    let unconstrained = system.bonds().items().iter().all(|bond| bond.is_positive())
        && system.factors().iter().all(|factor| factor.is_positive());
    let roomy = system.is_coloring()
        && (0..system.len()).all(|v| system.sites()[v].support_size() >= system.graph().degree(v) + 2);
    if unconstrained || roomy || system.log_odds().is_some() {
        return Ok(None);
    }
    let unknown = Some(format!("the constraints may keep the {name} chain from reaching every state"));
    // A sweep can make any one of Glauber's moves, and is made of them.
    let Some(chain) = chain(if name == SWEEP { "glauber" } else { name }, system)? else {
        return Ok(unknown);
    };
    let most = (MOST_CELLS / system.len()).max(1);
    let (mut reached, mut frontier) = (FxHashSet::from_iter([start.to_vec()]), vec![start.to_vec()]);
    while let Some(state) = frontier.pop() {
        control.check()?;
        <dyn Chain>::transitions(&*chain, &state, 0, &mut |changes, _: Interval| {
            if reached.len() <= most && changes.iter().any(|&(v, value)| state[v] != value) {
                let mut next = state.clone();
                changes.iter().for_each(|&(v, value)| next[v] = value);
                frontier.extend(reached.insert(next.clone()).then_some(next));
            }
        });
        if reached.len() > most {
            return Ok(unknown);
        }
    }
    let fault = if reached.len() == 1 {
        "is frozen at its start".into()
    } else {
        format!("reaches only {} states", reached.len())
    };
    let words = match feasible_states(system, most, control)? {
        Some(states) if states.iter().all(|state| reached.contains(state)) => return Ok(None),
        Some(_) => format!("is not irreducible: it {fault}, so its rows do not sample this model"),
        None => format!("{fault}, so its rows sample this model only if no other state is feasible"),
    };
    Ok(Some(format!("the {name} chain {words}")))
}
