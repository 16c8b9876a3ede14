//! Colourings by the bounding chain of Bhandari and Chakraborty, "Improved bounds for perfect sampling of k-colorings
//! in graphs".
//!
//! The bound is a list of colours per vertex. Whatever the lists are, an update gives the real chain each colour that
//! its neighbours leave free with equal chance. The lists choose only the coupling, which calls for the read-once driver.

use std::sync::Arc;

use super::read_once::read_once;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::method::Problem;
use crate::method::row_by_row::{RowByRow, Work};
use crate::model::{Block, Site, System};
use crate::random::Bits;

/// The cost of an update, and of each neighbour in it.
const UPDATE_COST: (f64, f64) = (13.0, 2.7);

pub(in crate::method) struct BhandariChakraborty {
    graph: Arc<Graph>,
    q: u32,
    /// The largest degree.
    degree: u32,
    /// The sweeps of a block, after its collapse.
    sweeps: usize,
}

/// A set of colours that is emptied in constant time.
struct Colors {
    stamps: Vec<u64>,
    now: u64,
    len: u32,
}

impl Colors {
    fn new(q: u32) -> Self {
        Self { stamps: vec![0; q as usize], now: 1, len: 0 }
    }

    #[inline]
    fn clear(&mut self) {
        (self.now, self.len) = (self.now + 1, 0);
    }

    #[inline]
    fn contains(&self, color: u16) -> bool {
        self.stamps[color as usize] == self.now
    }

    /// Returns whether the colour is new.
    #[inline]
    fn insert(&mut self, color: u16) -> bool {
        let is_new = std::mem::replace(&mut self.stamps[color as usize], self.now) != self.now;
        self.len += u32::from(is_new);
        is_new
    }

    /// A uniform colour that is not in the set.
    #[inline]
    fn outsider(&self, bits: &mut Bits) -> u16 {
        loop {
            let color = bits.below(self.stamps.len() as u32) as u16;
            if !self.contains(color) {
                return color;
            }
        }
    }
}

/// The lists of one block, and scratch space.
struct ColorLists<'a> {
    chain: &'a BhandariChakraborty,
    lists: Vec<Vec<u16>>,
    /// Colours from the neighbours' lists, as a set and in order.
    listed: Colors,
    chosen: Vec<u16>,
    /// The colours of the neighbours in the real chain.
    held: Colors,
}

impl<'a> ColorLists<'a> {
    fn new(chain: &'a BhandariChakraborty) -> Self {
        let lists =
            (0..chain.graph.vertex_count()).map(|_| Vec::with_capacity(chain.degree as usize + 1)).collect();
        Self { chain, lists, listed: Colors::new(chain.q), chosen: Vec::new(), held: Colors::new(chain.q) }
    }

    /// Whether the real chain takes a colour that was offered with chance `1 / (q - degree)`. It then has the same
    /// chance as every free colour.
    #[inline]
    fn accepts(&mut self, v: usize, color: u16, state: &[u16], bits: &mut Bits) -> bool {
        let BhandariChakraborty { graph, q, degree, .. } = self.chain;
        self.held.clear();
        graph.neighbors(v).iter().for_each(|&u| _ = self.held.insert(state[u as usize]));
        !self.held.contains(color) && bits.below(q - self.held.len) < q - degree
    }

    /// Chooses `degree` colours that meet the list of each of these vertices, and cover as much of them as they can.
    fn choose(&mut self, vertices: &[u32]) {
        self.listed.clear();
        self.chosen.clear();
        let lists = vertices.iter().map(|&u| &self.lists[u as usize]);
        for list in lists.clone() {
            if !list.iter().any(|&color| self.listed.contains(color)) {
                self.listed.insert(list[0]);
                self.chosen.push(list[0]);
            }
        }
        let room = self.chain.degree as usize - self.chosen.len();
        let padding = lists.flatten().copied().chain(0..self.chain.q as u16);
        self.chosen.extend(padding.filter(|&color| self.listed.insert(color)).take(room));
    }

    /// An update after which the list is the chosen colours and one more.
    fn compress(&mut self, v: usize, state: &mut [u16], bits: &mut Bits) {
        let extra = self.listed.outsider(bits);
        state[v] = extra;
        if !self.accepts(v, extra, state, bits) {
            let mut free = self.chosen.iter().filter(|&&color| !self.held.contains(color));
            let rank = bits.below(free.clone().count() as u32);
            state[v] = *free.nth(rank as usize).expect("the rank is below the count");
        }
        self.lists[v].clone_from(&self.chosen);
        self.lists[v].push(extra);
    }

    /// An update after which the list has at most two colours, unless the neighbours' lists are too long for that.
    /// Returns whether they were.
    #[inline]
    fn contract(&mut self, v: usize, state: &mut [u16], bits: &mut Bits) -> bool {
        let BhandariChakraborty { graph, q, degree, .. } = self.chain;
        self.listed.clear();
        self.chosen.clear();
        let lists = graph.neighbors(v).iter().map(|&u| &self.lists[u as usize]);
        lists.clone().filter(|list| list.len() == 1).for_each(|list| _ = self.listed.insert(list[0]));
        for list in lists.filter(|list| list.len() > 1) {
            self.chosen.extend(list.iter().filter(|&&color| self.listed.insert(color)));
        }
        if self.listed.len == *q || self.chosen.len() as u32 > q - degree {
            self.choose(&[]);
            self.compress(v, state, bits);
            return true;
        }
        state[v] = self.listed.outsider(bits);
        self.lists[v].clear();
        self.lists[v].push(state[v]);
        if !self.chosen.is_empty()
            && let Some(&doubtful) = self.chosen.get(bits.below(q - degree) as usize)
        {
            self.lists[v].push(doubtful);
            if self.accepts(v, doubtful, state, bits) {
                state[v] = doubtful;
            }
        }
        false
    }

    /// Opens a block. It writes every list before reading it, so the bound starts as everything.
    fn collapse(&mut self, state: &mut [u16], work: &mut Work) -> Result<()> {
        for v in 0..state.len() {
            let neighbors = self.chain.graph.neighbors(v);
            let (earlier, later) = neighbors.split_at(neighbors.partition_point(|&u| (u as usize) < v));
            work.spend(self.chain.update_cost() * (2.0 + 1.5 * later.len() as f64))?;
            self.choose(earlier);
            later.iter().for_each(|&u| self.compress(u as usize, state, &mut work.coins.bits));
            self.contract(v, state, &mut work.coins.bits);
        }
        Ok(())
    }

    fn sweep(&mut self, state: &mut [u16], work: &mut Work) -> Result<()> {
        let cost = self.chain.update_cost();
        (0..state.len()).try_for_each(|v| {
            let has_compressed = self.contract(v, state, &mut work.coins.bits);
            work.spend(if has_compressed { 4.0 * cost } else { cost })
        })
    }

    fn has_coalesced(&self) -> bool {
        self.lists.iter().all(|list| list.len() == 1)
    }
}

impl BhandariChakraborty {
    fn update_cost(&self) -> f64 {
        UPDATE_COST.0 + UPDATE_COST.1 * f64::from(self.degree)
    }
}

impl RowByRow for BhandariChakraborty {
    const SUMMARY: &'static str = "shrinks lists of colours to two and then to one, under read-once coupling";
    const WARM_UP: usize = 1;

    fn least_cost(system: &System) -> Result<f64, &'static str> {
        let applies = matches!(system.sites().items(), [Site::Flat(_)]) && system.is_coloring();
        let sweep =
            UPDATE_COST.0 * system.len() as f64 + UPDATE_COST.1 * 2.0 * system.graph().edge_count() as f64;
        applies.then_some(6.0 * sweep).ok_or("needs a colouring without lists or given colours")
    }

    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self> {
        let (graph, q) = (problem.system.graph().clone(), problem.system.max_size() as u32);
        let (degree, vertices) = (graph.max_degree() as u32, graph.vertex_count());
        if q < degree + 2 {
            let reason = format!("needs at least {} colours, and usually {}", degree + 2, 3 * degree);
            return Err(Error::out_of_reach(reason));
        }
        if vertices as u64 * (2 * u64::from(degree) + 64) > problem.memory {
            return Err(Error::out_of_reach("the lists do not fit in memory"));
        }
        let chain = Self { graph, q, degree, sweeps: 0 };
        let mut bound = ColorLists::new(&chain);
        let mut state = vec![0; vertices];
        let mut times = Vec::new();
        for _ in 0..(500 / vertices).clamp(if vertices < 20_000 { 3 } else { 1 }, 15) {
            bound.collapse(&mut state, work)?;
            let mut sweeps = 0;
            while !bound.has_coalesced() {
                bound.sweep(&mut state, work)?;
                sweeps += 1;
            }
            times.push(sweeps);
        }
        // A little past the median, most blocks coalesce.
        times.sort_unstable();
        let median: usize = times[times.len() / 2];
        Ok(Self { sweeps: median + 1 + median / 8, ..chain })
    }

    fn row_cost(&self) -> Option<f64> {
        let updates = (self.sweeps + 2) * self.graph.vertex_count() + 2 * self.graph.edge_count();
        Some(1.25 * self.update_cost() * updates as f64)
    }

    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()> {
        let mut bound = ColorLists::new(self);
        read_once(block, |state| {
            bound.collapse(state, work)?;
            (0..self.sweeps).try_for_each(|_| bound.sweep(state, work))?;
            Ok(bound.has_coalesced())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;
    use crate::testing::{Dice, Law};
    use crate::{Control, LabelledGraph, Rows, Values};

    /// This is a sharper test than that of whole rows, which the bound touches only through its flag.
    #[test]
    fn every_update_is_a_heat_bath_inside_its_list() {
        let (mut dice, control) = (Dice::new(86), Control::default());
        let star = LabelledGraph::from_edges(4, [(0, 1), (0, 2), (0, 3)]).unwrap();
        let mut work = Work::new(Key::new(1, 2), f64::INFINITY, &control);
        for case in 0..60 {
            let chain =
                BhandariChakraborty { graph: star.graph().clone(), q: 5 + case % 5, degree: 3, sweeps: 0 };
            let mut bound = ColorLists::new(&chain);
            for list in &mut bound.lists {
                list.extend((0..1 + dice.below(4)).map(|_| dice.below(chain.q as usize) as u16));
                list.sort_unstable();
                list.dedup();
            }
            let mut state: Vec<u16> = bound.lists.iter().map(|list| list[dice.below(list.len())]).collect();
            let free = (0..chain.q as u16).filter(|color| !state[1..].contains(color));
            let law = Law::from_weights(free.map(|color| (vec![color.into()], 1.0)));
            let update = |_| {
                if case % 3 == 0 {
                    bound.choose(&[1, 2]);
                    bound.compress(0, &mut state, &mut work.coins.bits);
                } else {
                    bound.contract(0, &mut state, &mut work.coins.bits);
                }
                assert!(bound.lists[0].contains(&state[0]));
                i32::from(state[0])
            };
            let colors = Rows::new(1, Values::I32((0..20_000).map(update).collect())).unwrap();
            assert_eq!(law.test(&colors), Ok(()), "case {case}");
        }
    }
}
