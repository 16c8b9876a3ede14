//! Heat-bath on stars (Bubley, Dyer, Greenhill and Jerrum): a uniform vertex and all its neighbours are recoloured,
//! uniformly among the proper choices.

use std::sync::Arc;

use super::{Chain, ChainKind, Choices, Move, Transitions};
use crate::error::{Result, require};
use crate::model::{Interned, System};
use crate::random::Coins;
use crate::real::Bounds;

pub(super) const KIND: ChainKind = ChainKind { name: "star", build };

/// The most vertices of a star, and the most colours. Past these, listing a step's outcomes is too slow.
const MEMBERS: usize = 5;
const COLORS: u16 = 8;
/// A multiple of every possible number of free colours.
const TICKETS: u64 = 840;

/// The set bits of each byte, ascending.
const BITS: [[u8; 8]; 256] = {
    let (mut table, mut index) = ([[0; 8]; 256], 0usize);
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
        index += 1;
    }
    table
};

struct Star {
    system: Arc<System>,
    lists: Interned<u8>,
}

fn build(system: &Arc<System>) -> Result<Box<dyn Chain>> {
    let graph = system.graph();
    require!(
        system.is_coloring() && graph.max_degree() < MEMBERS && system.max_size() <= COLORS.into(),
        "the star chain needs a colouring with degrees up to 4 and at most 8 colours"
    );
    require!(
        (0..system.len()).all(|v| system.sites()[v].support_size() > graph.degree(v)),
        "the star chain needs more colours than neighbours at every vertex"
    );
    let lists = system.sites().map(|site| site.support().map(|color| 1 << color).sum());
    Ok(Box::new(Star { system: system.clone(), lists }))
}

impl Star {
    #[inline]
    fn members(&self, v: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::once(v).chain(self.system.graph().neighbors(v).iter().map(|&u| u as usize))
    }

    /// Calls `visit` on every proper way to colour the members that `changes` has not reached yet.
    fn complete(
        &self,
        state: &mut [u16],
        v: usize,
        changes: &mut Vec<(usize, u16)>,
        visit: &mut dyn FnMut(Move),
    ) {
        let Some(u) = self.members(v).nth(changes.len()) else { return visit(changes) };
        for color in 0..self.system.size(u) as u16 {
            if self.system.is_available(state, u, color) {
                changes.push((u, color));
                state[u] = color;
                self.complete(state, v, changes, visit);
                state[u] = COLORS;
                changes.pop();
            }
        }
    }
}

impl<N: Bounds> Transitions<N> for Star {
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        for v in 0..state.len() {
            let (mut blank, mut count) = (state.to_vec(), 0);
            self.members(v).for_each(|u| blank[u] = COLORS);
            self.complete(&mut blank, v, &mut Vec::new(), &mut |_| count += 1);
            let chance = N::whole(1, precision).div(&N::whole(count * state.len() as u64, precision));
            self.complete(&mut blank, v, &mut Vec::new(), &mut |changes| emit(changes, chance.clone()));
        }
    }
}

impl Chain for Star {
    /// Each member takes a colour that no vertex outside the star rules out, all afresh until they do not clash.
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()> {
        let (graph, choices) = (&**self.system.graph(), Choices::new([TICKETS; MEMBERS]));
        for _ in 0..steps {
            let v = coins.bits.below(state.len() as u32) as usize;
            let leaves = graph.neighbors(v);
            let mut free = [self.lists[v]; MEMBERS];
            let mut inner = 0;
            // Leaves are blanked with a colour of their own, so that one which sees another can tell.
            state[v] = COLORS;
            leaves.iter().for_each(|&u| state[u as usize] = COLORS + 1);
            for (&u, free) in leaves.iter().zip(&mut free[1..]) {
                let taken =
                    graph.neighbors(u as usize).iter().fold(0u16, |taken, &w| taken | 1 << state[w as usize]);
                (*free, inner) = (self.lists[u as usize] & !taken as u8, inner | taken >> (COLORS + 1));
            }
            let counts = free.map(|free| u64::from(free.count_ones()));
            loop {
                let tickets = choices.draw(&mut coins.bits);
                let color = |member: usize| {
                    u16::from(
                        BITS[usize::from(free[member])]
                            [(u64::from(tickets[member]) * counts[member] / TICKETS) as usize % 8],
                    )
                };
                let (center, mut clashes) = (color(0), false);
                state[v] = center;
                for (&u, member) in leaves.iter().zip(1..MEMBERS) {
                    state[u as usize] = color(member);
                    clashes |= color(member) == center;
                }
                let is_proper = |&u: &u32| self.system.is_available(state, u as usize, state[u as usize]);
                if !clashes && (inner == 0 || leaves.iter().all(is_proper)) {
                    break;
                }
            }
        }
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        12.0 + 8.0 * self.system.mean_degree()
    }
}
