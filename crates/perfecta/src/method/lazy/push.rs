//! The law of a chain after some steps, by pushing one row vector through its transitions.

use crate::control::Control;
use crate::error::Result;
use crate::real::Bounds;

/// The probability of each of `count` states, `steps` steps after `start`.
///
/// `row` gives the moves from a state. The first `room` moves are remembered, and the others asked for every time.
pub(crate) fn push<N: Bounds>(
    count: usize,
    start: usize,
    steps: u64,
    row: impl Fn(usize) -> Vec<(usize, N)>,
    mut room: usize,
    precision: usize,
    control: &Control,
) -> Result<Vec<N>> {
    let zero = N::whole(0, precision);
    let (mut law, mut next) = (vec![zero.clone(); count], vec![zero.clone(); count]);
    let mut known: Vec<Option<Vec<(usize, N)>>> = vec![None; count];
    law[start] = N::whole(1, precision);
    for _ in 0..steps {
        for (visited, (from, mass)) in law.iter().enumerate().filter(|(_, mass)| !mass.is_zero()).enumerate()
        {
            if visited % 64 == 0 || known[from].is_none() {
                control.check()?;
            }
            let (is_new, moves) = (known[from].is_none(), known[from].get_or_insert_with(|| row(from)));
            moves.iter().for_each(|(to, chance)| next[*to] = next[*to].add(&mass.mul(chance)));
            match room.checked_sub(if is_new { moves.len() } else { 0 }) {
                Some(left) => room = left,
                None => known[from] = None,
            }
        }
        std::mem::swap(&mut law, &mut next);
        next.fill(zero.clone());
    }
    Ok(law)
}
