//! Flip dynamics (Vigoda, "Improved bounds for sampling colorings"): swap two colours on a small cluster.
//!
//! A step picks a vertex and a place in the longest list, and stays put if the vertex's own list ends before it. The
//! cluster is all that the vertex reaches along edges between its own colour and the listed one. If every member has
//! both on its list, a cluster of `k` is swapped with chance `p_k / k`. Each member proposes the swap and its reverse
//! alike, so the chain is symmetric.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::{BATCH, Chain, ChainKind, Choices, Move, OverNeighbors, Transitions, batches, over_neighbors};
use crate::error::{Result, require};
use crate::model::{Site, System};
use crate::random::{Bits, Coins};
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
/// No colour has this number.
const MARK: u16 = u16::MAX;

struct Flip {
    system: Arc<System>,
    /// `p_k / k` for each size from 1 on, as falling multiples of one over the first.
    tickets: [u64; LARGEST],
    longest_list: usize,
    has_lists: bool,
}

impl Flip {
    fn build(system: &Arc<System>, tickets: [u64; LARGEST]) -> Result<Box<dyn Chain>> {
        require!(system.is_coloring(), "flip dynamics is a chain on colourings only");
        Ok(Box::new(Self::new(system, tickets)))
    }

    fn new(system: &Arc<System>, tickets: [u64; LARGEST]) -> Self {
        Self {
            system: system.clone(),
            tickets,
            longest_list: system.sites().items().iter().map(Site::support_size).max().unwrap_or(1),
            has_lists: !matches!(system.sites().items(), [Site::Flat(_)]),
        }
    }

    /// The colour at a place in the list of `v`.
    #[inline]
    fn listed(&self, v: usize, place: usize) -> Option<u16> {
        match &self.system.sites()[v] {
            Site::List { allowed, .. } => allowed.get(place).copied(),
            site => (place < site.size()).then_some(place as u16),
        }
    }

    /// Writes the swap of `v`'s cluster into `changes` and gives its size, unless it is too large or a list forbids it.
    fn swap(
        &self,
        state: &[u16],
        v: usize,
        color: u16,
        changes: &mut [(usize, u16); LARGEST],
    ) -> Option<usize> {
        changes[0] = (v, color);
        let (mut size, mut done) = (1, 0);
        while done < size {
            let (u, new) = changes[done];
            if !self.lists(u, new) {
                return None;
            }
            for w in self.system.graph().neighbors(u).iter().map(|&w| w as usize) {
                if state[w] == new && changes[..size].iter().all(|change| change.0 != w) {
                    if size == LARGEST {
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

    #[inline]
    fn lists(&self, v: usize, color: u16) -> bool {
        !matches!(&self.system.sites()[v], Site::List { allowed, .. } if allowed.binary_search(&color).is_err())
    }

    /// [`Flip::swap`] carried out in place, if the ticket allows, with few branches. Members are marked as they join.
    #[inline(never)]
    fn try_swap<'a>(
        &self,
        state: &mut [u16],
        v: u32,
        color: u16,
        ticket: u32,
        neighbors: impl Fn(usize) -> &'a [u32],
    ) {
        let most = self.tickets.iter().map(|&own| usize::from(u64::from(ticket) < own)).sum::<usize>();
        // Each member with its new colour. The two colours differ by this mask.
        let mut members = [(v, color); LARGEST + 2];
        let mask = color ^ std::mem::replace(&mut state[v as usize], MARK);
        let (mut size, mut done) = (1, 0);
        while done < size && size <= most {
            let (u, new) = members[done];
            for &w in neighbors(u as usize) {
                let held = &mut state[w as usize];
                let joins = (*held == new) & (size <= LARGEST);
                (members[size % members.len()], *held) =
                    ((w, new ^ mask), select_unpredictable(joins, MARK, *held));
                size += usize::from(joins);
            }
            done += 1;
        }
        let is_listed =
            !self.has_lists || members[..size].iter().all(|&(u, new)| self.lists(u as usize, new));
        let undo = select_unpredictable((size <= most) & is_listed, 0, mask);
        for place in 0..=LARGEST {
            let (u, new) = members[select_unpredictable(place < size, place, 0)];
            state[u as usize] = new ^ undo;
        }
    }
}

/// Some steps from a state.
struct FlipSteps<'a>(&'a Flip, &'a mut [u16], u64, &'a mut Bits);

impl OverNeighbors for FlipSteps<'_> {
    type Output = ();

    /// The ticket is drawn before the cluster is grown. Most allow one vertex only, and need neither search nor branch.
    #[inline(never)]
    fn run<'a>(self, neighbors: impl Fn(usize) -> &'a [u32]) {
        let Self(flip, state, steps, bits) = self;
        let choices = Choices::new([state.len() as u64, flip.longest_list as u64, flip.tickets[0]]);
        let has_lists = flip.has_lists;
        let for_two = flip.tickets[1] as u32;
        let mut batch = [[0; 3]; BATCH];
        for count in batches(steps) {
            choices.fill(&mut batch[..count], bits);
            for &[vertex, place, ticket] in &batch[..count] {
                let (v, own) = (vertex as usize, state[vertex as usize]);
                let color =
                    if has_lists { flip.listed(v, place as usize).unwrap_or(own) } else { place as u16 };
                let is_taken =
                    neighbors(v).iter().fold(false, |taken, &u| taken | (state[u as usize] == color));
                if select_unpredictable(is_taken & (color != own), ticket, u32::MAX) >= for_two {
                    state[v] = select_unpredictable(is_taken, own, color);
                } else {
                    flip.try_swap(state, vertex, color, ticket, &neighbors);
                }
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
            if let Some(size) = color.and_then(|color| self.swap(state, v, color, &mut changes)) {
                emit(&changes[..size], N::whole(self.tickets[size - 1], precision).div(&total));
                staying -= self.tickets[size - 1];
            }
        }
        emit(&[], N::whole(staying, precision).div(&total));
    }
}

impl Chain for Flip {
    fn run(&self, state: &mut [u16], steps: u64, coins: &mut Coins) -> Result<()> {
        over_neighbors(self.system.graph(), FlipSteps(self, state, steps, &mut coins.bits));
        Ok(())
    }

    fn step_cost(&self) -> f64 {
        3.0 + 0.8 * self.system.mean_degree()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;
    use crate::{LabelledGraph, Model};

    /// Tries the last ticket of each size and the first after it, and counts the swaps of each size.
    struct Compare<'a>(&'a Flip, Vec<u16>, &'a mut [usize; LARGEST]);

    impl OverNeighbors for Compare<'_> {
        type Output = ();

        fn run<'a>(self, neighbors: impl Fn(usize) -> &'a [u32]) {
            let Self(flip, state, counts) = self;
            let tickets = flip.tickets[1..].iter().flat_map(|&end| [end - 1, end]);
            let tickets = tickets.filter(|&ticket| ticket < flip.tickets[1]);
            for (v, ticket) in tickets.flat_map(|ticket| (0..state.len()).map(move |v| (v, ticket))) {
                for color in flip.system.sites()[v].support().filter(|&color| color != state[v]) {
                    let (mut fast, mut slow, mut changes) = (state.clone(), state.clone(), [(0, 0); LARGEST]);
                    flip.try_swap(&mut fast, v as u32, color, ticket as u32, &neighbors);
                    let size = flip.swap(&state, v, color, &mut changes);
                    if let Some(size) = size.filter(|size| ticket < flip.tickets[size - 1]) {
                        changes[..size].iter().for_each(|&(u, new)| slow[u] = new);
                        counts[size - 1] += 1;
                    }
                    assert_eq!(fast, slow);
                }
            }
        }
    }

    /// The swaps of large clusters are too rare for a test of the law to see.
    #[test]
    fn swaps_in_place_are_those_of_the_transitions() {
        let mut dice = Dice::new(9);
        for (degree, has_lists) in
            [4, 5, 9, 12].into_iter().flat_map(|degree| [(degree, false), (degree, true)])
        {
            let (graph, q) = (LabelledGraph::generate(&format!("regular:800,{degree}")).unwrap(), degree + 2);
            let list = |v: usize| {
                (has_lists && v.is_multiple_of(2)).then(|| (0..q).filter(|&c| c != v % q).collect())
            };
            let model = Model::list_coloring(&graph, q, &Vec::from_iter((0..800).map(list))).unwrap();
            let (flip, mut state) = (Flip::new(model.system(), [7, 6, 5, 4, 3, 2]), vec![MARK - 1; 800]);
            for v in 0..800 {
                let free = Vec::from_iter((0..q as u16).filter(|&c| flip.system.is_available(&state, v, c)));
                state[v] = free[dice.below(free.len())];
            }
            let mut counts = [0; LARGEST];
            over_neighbors(graph.graph(), Compare(&flip, state, &mut counts));
            assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
        }
    }
}
