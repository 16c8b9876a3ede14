//! Chains on independent sets that insert, delete and drag one particle, all at one fugacity `L`.
//!
//! A step picks a uniform variable. If it is occupied, it may be emptied. If it and its neighbours are empty, it may be
//! filled. If it has exactly one occupied neighbour, that particle may be dragged to it. The chances are:
//!
//! | | delete | insert | drag |
//! | --- | --- | --- | --- |
//! | Dyer and Greenhill | `1 / (1 + L)` | `L / (1 + L)` | `L / (4 + 4L)` |
//! | Jerrum and Sinclair | `min(1, 1/L) / 2` | `min(1, L) / 2` | `1 / 2` |
//!
//! The second is their chain on matchings when the graph is a line graph.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::{
    BATCH, CELLS, Chain, ChainKind, Move, OverNeighbors, Picks, Transitions, batches, over_neighbors,
};
use crate::error::{Error, Result};
use crate::model::{Bond, System};
use crate::random::{Coins, shares};
use crate::real::{Bounds, Enclosure, Interval, Weight};

pub(super) const DRAG: ChainKind =
    ChainKind { name: "drag", build: |system| Particles::build(system, false) };
pub(super) const JERRUM_SINCLAIR: ChainKind =
    ChainKind { name: "jerrum-sinclair", build: |system| Particles::build(system, true) };

const DELETE: usize = 0;
const DRAGGING: usize = 2;
/// The move at a variable with two occupied neighbours or more.
const BLOCKED: usize = 3;

impl System {
    /// Whether the states are the independent sets of the graph, and every variable can be empty or occupied.
    pub(crate) fn is_hard_core(&self) -> bool {
        let excludes = |bond: &Bond| {
            bond.weight(1, 1).is_zero()
                && [(0, 0), (0, 1), (1, 0)].iter().all(|&(a, b)| bond.weight(a, b).is_one())
        };
        self.is_binary_pairwise()
            && self.bonds().items().iter().all(excludes)
            && self.sites().items().iter().all(|site| site.support_size() == 2)
    }

    /// The ends of each variable's edge, if the states are still all the matchings. Factors can have added exclusions.
    pub(crate) fn matching_ends(&self) -> Option<&[[u32; 2]]> {
        let meet = |a: [u32; 2], b: [u32; 2]| a.iter().any(|end| b.contains(end));
        let is_line_graph = |ends: &&[[u32; 2]]| self.graph().edges().all(|(u, v)| meet(ends[u], ends[v]));
        self.matching().filter(is_line_graph).filter(|_| self.is_hard_core())
    }

    /// The two weights of a binary variable, if all variables have the same.
    pub(crate) fn common_site(&self) -> Option<[Weight; 2]> {
        let (first, others) = self.sites().items().split_first()?;
        let is_common = first.size() == 2 && others.iter().all(|site| site == first);
        is_common.then(|| [0, 1].map(|value| first.weight(value)))
    }
}

struct Particles {
    system: Arc<System>,
    site: [Weight; 2],
    /// Whether this is Jerrum and Sinclair's chain, which sits out half of its steps.
    is_lazy: bool,
    rough: [Interval; 4],
}

impl Particles {
    fn build(system: &Arc<System>, is_lazy: bool) -> Result<Box<dyn Chain>> {
        let refusal = "dragging particles needs a hard-core or matching model with one fugacity throughout";
        let site =
            system.common_site().filter(|_| system.is_hard_core()).ok_or(Error::Invalid(refusal.into()))?;
        let chain = Self { system: system.clone(), site, is_lazy, rough: [Interval::point(0.0); 4] };
        Ok(Box::new(Self { rough: chain.chances(0), ..chain }))
    }

    /// The chance of each kind of move, in a step that is not sat out.
    fn chances<N: Bounds>(&self, precision: usize) -> [N; 4] {
        let shares = shares::<N>(&self.site, precision);
        let whole = |number| N::whole(number, precision);
        let (empty, full) = (&shares[0], &shares[1]);
        match self.is_lazy {
            false => [empty.clone(), full.clone(), full.div(&whole(4)), whole(0)],
            true if self.site[0].compare(&self.site[1]).is_lt() => {
                [empty.div(full), whole(1), whole(1), whole(0)]
            }
            true if self.site[0] == self.site[1] => [1, 1, 1, 0].map(whole),
            true => [whole(1), full.div(empty), whole(1), whole(0)],
        }
    }
}

/// The kind of move at a variable, and the neighbour that it empties if it drags.
#[inline(always)]
fn kind(state: &[u16], own: u16, neighbors: &[u32]) -> (usize, usize) {
    // The count is kept in the upper half and the sum of the occupied neighbours' numbers in the lower.
    let sum =
        neighbors.iter().fold(0, |sum, &u| sum + u64::from(state[u as usize]) * (1 << 32 | u64::from(u)));
    (select_unpredictable(own == 1, DELETE, BLOCKED.min(1 + (sum >> 32) as usize)), sum as u32 as usize)
}

/// Some steps from a state, none of them sat out.
struct ParticleSteps<'a, 'b>(&'a Particles, &'a mut [u16], u64, &'a mut Coins<'b>);

impl OverNeighbors for ParticleSteps<'_, '_> {
    type Output = Result<()>;

    #[inline(never)]
    fn run<'a>(self, neighbors: impl Fn(usize) -> &'a [u32]) -> Result<()> {
        let Self(chain, state, steps, coins) = self;
        let picks = Picks::new(state.len(), coins.control());
        let borders = chain.rough.map(|chance| {
            [(chance.low * CELLS as f64).floor(), (chance.high * CELLS as f64).ceil()].map(|end| end as usize)
        });
        let mut batch = [[0; 2]; BATCH];
        for count in batches(steps) {
            picks.fill(&mut batch[..count], &mut coins.bits);
            for &[v, cell] in &batch[..count] {
                let v = v as usize;
                let [below, above] = picks.borders(cell);
                let own = state[v];
                let (kind, holder) = kind(state, state[v], neighbors(v));
                let mut moves = above <= borders[kind][0];
                if select_unpredictable(moves, usize::MAX, below) < borders[kind][1] {
                    let prefix = picks.prefix(cell, coins);
                    let refined = |precision| Ok(chain.chances::<Enclosure>(precision)[kind].clone());
                    moves = coins.refine(prefix).is_below(chain.rough[kind], refined)?;
                }
                state[select_unpredictable(moves & (kind == DRAGGING), holder, v)] = 0;
                state[v] = own ^ u16::from(moves);
            }
        }
        Ok(())
    }
}

impl<N: Bounds> Transitions<N> for Particles {
    fn transitions(&self, state: &[u16], precision: usize, emit: &mut dyn FnMut(Move, N)) {
        let inverse = |count: usize| N::whole(1, precision).div(&N::whole(count as u64, precision));
        let (chances, pick) = (self.chances::<N>(precision), inverse(state.len() << u8::from(self.is_lazy)));
        if self.is_lazy {
            emit(&[], inverse(2));
        }
        for v in 0..state.len() {
            let (kind, holder) = kind(state, state[v], self.system.graph().neighbors(v));
            let changes = [(v, 1 - state[v]), (holder, 0)];
            if kind != BLOCKED {
                emit(&changes[..1 + usize::from(kind == DRAGGING)], pick.mul(&chances[kind]));
            }
            emit(&[], pick.mul(&chances[kind].complement()));
        }
    }
}

impl Chain for Particles {
    fn run(&self, state: &mut [u16], mut steps: u64, coins: &mut Coins) -> Result<()> {
        if self.is_lazy {
            // Only the number of steps that are not sat out matters, and that is a count of fair bits.
            let mut heads =
                |first: u64| (coins.bits.u32() >> 32u64.saturating_sub(steps - first)).count_ones();
            steps = (0..steps).step_by(32).map(|first| u64::from(heads(first))).sum();
        }
        over_neighbors(self.system.graph(), ParticleSteps(self, state, steps, coins))
    }

    fn step_cost(&self) -> f64 {
        (4.5 + 0.7 * self.system.mean_degree()) / if self.is_lazy { 2.0 } else { 1.0 }
    }
}
