//! Flip dynamics (Vigoda, "Improved bounds for sampling colorings"): swap two colours on a small cluster.
//!
//! A step picks a vertex and a place in the longest list, and stays put if the vertex's own list ends before it. The
//! cluster is all that the vertex reaches along edges between its own colour and the listed one. If every member has
//! both on its list, a cluster of `k` is swapped with chance `p_k / k`. Each member proposes the swap and its reverse
//! alike, so the chain is symmetric.

use std::sync::Arc;

use super::{Chain, ChainKind, Move, Transitions};
use crate::error::{Result, require};
use crate::model::{Site, System};
use crate::random::Coins;
use crate::real::Bounds;

/// Vigoda's `p_k` are 1, 13/42, 1/6, 2/21, 1/21 and 1/84.
pub(super) const VIGODA: ChainKind =
    ChainKind { name: "flip", build: |system| Flip::build(system, [2520, 390, 140, 60, 24, 5]) };

/// Carlson and Vigoda's `p_k` are 1, 0.324, 0.154, 0.088, 0.044 and 0.011.
pub(super) const CARLSON_VIGODA: ChainKind = ChainKind {
    name: "carlson-vigoda",
    build: |system| Flip::build(system, [30_000, 4860, 1540, 660, 264, 55]),
};

/// No larger cluster is ever swapped.
const LARGEST: usize = 6;

struct Flip {
    system: Arc<System>,
    /// `p_k / k` for each size from 1 on, as falling multiples of one over the first.
    tickets: [u64; LARGEST],
    longest_list: usize,
}

impl Flip {
    fn build(system: &Arc<System>, tickets: [u64; LARGEST]) -> Result<Box<dyn Chain>> {
        require!(system.is_coloring(), "flip dynamics is a chain on colourings only");
        let longest_list = system.sites().shades().iter().map(Site::support_size).max().unwrap_or(1);
        Ok(Box::new(Self { system: system.clone(), tickets, longest_list }))
    }

    /// The colour at a place in the list of `v`.
    #[inline]
    fn listed(&self, v: usize, place: usize) -> Option<u16> {
        match &self.system.sites()[v] {
            Site::List { allowed, .. } => allowed.get(place).copied(),
            site => (place < site.size()).then_some(place as u16),
        }
    }

    /// Writes the swap of `v`'s cluster into `changes` and gives its size, unless it passes `most` or a list forbids it.
    #[inline]
    fn swap(
        &self,
        state: &[u16],
        v: usize,
        color: u16,
        most: usize,
        changes: &mut [(usize, u16); LARGEST],
    ) -> Option<usize> {
        changes[0] = (v, color);
        let (mut size, mut done) = (1, 0);
        while done < size {
            let (u, new) = changes[done];
            if matches!(&self.system.sites()[u], Site::List { allowed, .. } if allowed.binary_search(&new).is_err())
            {
                return None;
            }
            for w in self.system.graph().neighbors(u).iter().map(|&w| w as usize) {
                if state[w] == new && changes[..size].iter().all(|change| change.0 != w) {
                    if size == most {
                        return None;
                    }
                    changes[size] = (w, state[u]);
                    size += 1;
                }
            }
            done += 1;
        }
        Some(size)
    }

    #[inline(never)]
    fn try_swap(&self, state: &mut [u16], v: usize, color: u16, ticket: u64) {
        let (most, mut changes) =
            (self.tickets.iter().filter(|&&own| ticket < own).count(), [(0, 0); LARGEST]);
        if let Some(size) = self.swap(state, v, color, most, &mut changes) {
            changes[..size].iter().for_each(|&(u, new)| state[u] = new);
        }
    }

    /// The ticket is drawn before the cluster is grown. Most allow one vertex only, and need neither search nor branch.
    fn walk(
        &self,
        state: &mut [u16],
        steps: u64,
        coins: &mut Coins,
        listed: impl Fn(usize, usize) -> Option<u16>,
    ) {
        let choices = super::Choices::new([state.len() as u64, self.longest_list as u64, self.tickets[0]]);
        let graph = &**self.system.graph();
        for _ in 0..steps {
            let [v, place, ticket] = choices.draw(&mut coins.bits);
            let (v, own) = (v as usize, state[v as usize]);
            let color = listed(v, place as usize).unwrap_or(own);
            let is_taken =
                graph.neighbors(v).iter().fold(false, |taken, &u| taken | (state[u as usize] == color));
            if std::hint::select_unpredictable(is_taken, ticket, u64::MAX) >= self.tickets[1] {
                state[v] = std::hint::select_unpredictable(is_taken, own, color);
            } else if color != own {
                self.try_swap(state, v, color, ticket);
            }
        }
    }
}

impl<N: Bounds> Transitions<N> for Flip {
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        let total = N::whole((state.len() * self.longest_list) as u64 * self.tickets[0], precision);
        let (mut changes, mut staying) = ([(0, 0); LARGEST], 0);
        for (v, place) in (0..state.len()).flat_map(|v| (0..self.longest_list).map(move |place| (v, place))) {
            staying += self.tickets[0];
            let color = self.listed(v, place).filter(|&color| color != state[v]);
            if let Some(size) = color.and_then(|color| self.swap(state, v, color, LARGEST, &mut changes)) {
                emit(&changes[..size], N::whole(self.tickets[size - 1], precision).div(&total));
                staying -= self.tickets[size - 1];
            }
        }
        emit(&[], N::whole(staying, precision).div(&total));
    }
}

impl Chain for Flip {
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()> {
        match self.system.sites().shades() {
            [Site::Flat(_)] => self.walk(state, steps, coins, |_, place| Some(place as u16)),
            _ => self.walk(state, steps, coins, |v, place| self.listed(v, place)),
        }
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        3.0 + 0.8 * self.system.mean_degree()
    }
}
