//! Feasible states that lie far from a chain's start.

use crate::control::Control;
use crate::error::Result;
use crate::model::System;
use crate::random::{Bits, Key, Purpose};

/// The most starts that are wanted.
const WANTED: usize = 4;
/// The order in which a variable tries its values, for each attempt.
const ATTEMPTS: [Preference; 8] = {
    use Preference::{Highest, Lowest, Random};
    [Lowest, Highest, Random, Random, Random, Random, Random, Random]
};

#[derive(Clone, Copy)]
enum Preference {
    Lowest,
    Highest,
    Random,
}

/// A few states other than `start`, the furthest first. They are built from nothing, and not by moves from
/// `start`, so they may lie where the chain cannot go.
pub(super) fn distant(system: &System, start: &[u16], control: &Control) -> Result<Vec<Vec<u16>>> {
    let mut bits = Bits::new(Key::PILOT.address(Purpose::Finish, 0, 0), control.simd);
    let mut starts: Vec<Vec<u16>> = Vec::new();
    for preference in ATTEMPTS {
        control.check()?;
        if starts.len() < WANTED {
            let state = greedy(system, preference, &mut bits);
            starts.extend(state.filter(|state| state != start && !starts.contains(state)));
        }
    }
    starts.sort_by_cached_key(|state| state.iter().zip(start).filter(|(a, b)| a == b).count());
    Ok(starts)
}

/// Gives each variable in turn the first value that those before it allow, unless it meets a dead end.
fn greedy(system: &System, preference: Preference, bits: &mut Bits) -> Option<Vec<u16>> {
    let are_bonds_positive = system.bonds().items().iter().all(|bond| bond.is_positive());
    let mut state: Vec<u16> = Vec::with_capacity(system.len());
    let mut values = Vec::new();
    for v in 0..system.len() {
        values.clear();
        values.extend(system.sites()[v].support());
        match preference {
            Preference::Lowest => {}
            Preference::Highest => values.reverse(),
            Preference::Random => bits.shuffle(&mut values),
        }
        let is_allowed = |own: &u16| {
            let mut links = system.links(v).filter(|link| link.neighbor < v);
            let factors = system.factors_holding(v);
            let mut complete = factors.filter(|factor| factor.scope.iter().all(|&u| u as usize <= v));
            let value = |u: usize| state.get(u).copied().unwrap_or(*own);
            (are_bonds_positive || links.all(|link| !link.weight(*own, state[link.neighbor]).is_zero()))
                && complete.all(|factor| !factor.weight(|u| system.size(u), value).is_zero())
        };
        let value = values.iter().copied().find(is_allowed)?;
        state.push(value);
    }
    Some(state)
}
