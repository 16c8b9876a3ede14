//! The contraction that Carlson and Vigoda's certificate claims, measured on the chain's own transitions.
//!
//! Two colourings differ at vertex 0, which holds colour 0 in one and 1 in the other. They need not be proper, since
//! paths between proper colourings are not.

use std::collections::BTreeMap;

use super::coloring::CARLSON_VIGODA_RATE;
use super::transport::least_cost;
use crate::chain::{Chain, Transitions, chain};
use crate::graph::Graph;
use crate::real::Interval;
use crate::testing::Dice;
use crate::{LabelledGraph, Model};

/// Every move's chance is a whole multiple of one over this, the vertices and the colours.
const TICKETS: f64 = 30_000.0;
/// An edge of the metric is shorter by `DISCOUNT / (WHOLE q)` for each unblocked neighbour.
const DISCOUNT: i64 = 17;
const WHOLE: i64 = 200;

type Move = Vec<(usize, u16)>;

struct Coupling {
    model: Model,
    chain: Box<dyn Chain>,
    colors: usize,
    discount: i64,
}

impl Coupling {
    fn new(graph: &LabelledGraph, colors: usize) -> Self {
        let model = Model::coloring(graph, colors).unwrap();
        let chain = chain("carlson-vigoda", model.system()).unwrap().unwrap();
        Self { model, chain, colors, discount: DISCOUNT }
    }

    fn graph(&self) -> &Graph {
        self.model.system().graph()
    }

    /// The length of the edge that recolours `v`. A neighbour is unblocked if neither it nor any other neighbour of
    /// its own holds one of the two colours.
    fn edge_length(&self, state: &[u16], v: usize, color: u16) -> i64 {
        let blocks = |u: u32| u as usize != v && [state[v], color].contains(&state[u as usize]);
        let is_unblocked =
            |&&u: &&u32| !blocks(u) && !self.graph().neighbors(u as usize).iter().any(|&w| blocks(w));
        let unblocked = self.graph().neighbors(v).iter().filter(is_unblocked).count();
        WHOLE * self.colors as i64 - self.discount * unblocked as i64
    }

    /// An upper bound on the distance after a move on each side: the shorter of two paths.
    fn distance(&self, states: &[Vec<u16>; 2], moves: [&Move; 2]) -> i64 {
        let [from, to] = [0, 1].map(|side| {
            let mut state = states[side].clone();
            moves[side].iter().for_each(|&(v, color)| state[v] = color);
            state
        });
        let mut differing: Vec<usize> =
            moves.into_iter().flatten().map(|change| change.0).chain([0]).collect();
        differing.sort_unstable();
        differing.dedup();
        differing.retain(|&v| from[v] != to[v]);
        let path = |mut state: Vec<u16>, end: &[u16]| {
            let mut length = 0;
            for &v in &differing {
                length += self.edge_length(&state, v, end[v]);
                state[v] = end[v];
            }
            length
        };
        path(from.clone(), &to).min(path(to, &from))
    }

    fn moves(&self, state: &[u16]) -> BTreeMap<Move, i64> {
        let total = TICKETS * (state.len() * self.colors) as f64;
        let mut tickets = BTreeMap::new();
        Transitions::<Interval>::transitions(&*self.chain, state, 0, &mut |changes, chance| {
            let mut changes = changes.to_vec();
            changes.sort_unstable();
            *tickets.entry(changes).or_default() += (chance.low * total).round() as i64;
        });
        tickets
    }

    /// The share by which one step shrinks the distance, times the vertices and the colours. Moves that both sides
    /// have are made together, and the rest are paired by optimal transport.
    fn contraction(&self, state: &[u16]) -> f64 {
        let states = [0, 1].map(|color| [&[color], &state[1..]].concat());
        let [mut first, mut second] = states.each_ref().map(|state| self.moves(state));
        let mut expected = 0;
        for (changes, own) in first.iter_mut().filter(|(changes, _)| !changes.is_empty()) {
            if let Some(other) = second.get_mut(changes) {
                let shared = (*own).min(*other);
                expected += shared * self.distance(&states, [changes; 2]);
                *own -= shared;
                *other -= shared;
            }
        }
        let rest = first.into_iter().chain(second.into_iter().map(|(changes, tickets)| (changes, -tickets)));
        let (moves, surplus): (Vec<Move>, Vec<i64>) = rest.filter(|entry| entry.1 != 0).unzip();
        expected += least_cost(surplus, |a, b| self.distance(&states, [&moves[a], &moves[b]]));
        let before = self.edge_length(&states[0], 0, 1) as f64;
        (state.len() * self.colors) as f64 - expected as f64 / TICKETS / before
    }

    /// The least contraction that a search finds, which recolours one vertex at a time and keeps what is no better.
    fn least_contraction(&self, mut state: Vec<u16>, steps: usize, dice: &mut Dice) -> f64 {
        let mut least = self.contraction(&state);
        for _ in 0..steps {
            // A short walk from vertex 0 ends where a colour matters most.
            let step = |v: usize, dice: &mut Dice| {
                self.graph().neighbors(v)[dice.below(self.graph().degree(v))] as usize
            };
            let v = (0..=dice.below(3)).fold(0, |v, _| step(v, dice));
            let color = dice.below(self.colors) as u16;
            let old = std::mem::replace(&mut state[v], color);
            match self.contraction(&state) {
                contraction if contraction <= least => least = contraction,
                _ => state[v] = old,
            }
        }
        least
    }
}

/// A regular tree of depth 3 and a colouring of it. The root's neighbours hold each colour `sharing` times, and each has
/// `blockers` children of colour 0. All other vertices take as many colours from the vertex above as they can.
fn tree(degree: usize, colors: usize, sharing: usize, blockers: usize) -> (LabelledGraph, Vec<u16>) {
    let mut edges: Vec<(usize, usize)> = (1..=degree).map(|v| (0, v)).collect();
    let mut state: Vec<u16> = [0].into_iter().chain((0..degree).map(|v| (2 + v / sharing) as u16)).collect();
    for parent in 1..=degree * degree {
        let above = [state[parent], state[edges[parent - 1].0]];
        let blocking = std::iter::repeat_n(0, if parent <= degree { blockers } else { 0 });
        for color in
            blocking.chain((2..colors as u16).filter(|color| !above.contains(color))).take(degree - 1)
        {
            edges.push((parent, state.len()));
            state.push(color);
        }
    }
    (LabelledGraph::from_edges(state.len(), edges).unwrap(), state)
}

/// The neighbourhoods on which the bounds for flip dynamics are tight, as `(sharing, blockers)`.
const EXTREMAL: [(usize, usize); 4] = [(1, 0), (1, 1), (2, 1), (2, 2)];

#[test]
fn the_extremal_trees_contract_and_need_the_discount() {
    for degree in [6, 12, 18] {
        let colors = 11 * degree / 6;
        let mut least_by_hamming = f64::INFINITY;
        for (sharing, blockers) in EXTREMAL {
            let (graph, state) = tree(degree, colors, sharing, blockers);
            let coupling = Coupling::new(&graph, colors);
            let contraction = coupling.contraction(&state);
            assert!(contraction >= CARLSON_VIGODA_RATE * degree as f64, "{degree}, {sharing}, {blockers}");
            if degree == 6 {
                least_by_hamming =
                    least_by_hamming.min(Coupling { discount: 0, ..coupling }.contraction(&state));
            }
        }
        // With one blocker each, a neighbour costs 2 - p_3 in the Hamming metric, which is more than 11/6.
        assert!(
            degree > 6 || (least_by_hamming - (11.0 - 6.0 * (2.0 - 0.154))).abs() < 1e-9,
            "{least_by_hamming}"
        );
    }
}

#[test]
fn a_search_finds_no_neighborhood_of_degree_six_that_contracts_too_little() {
    let mut dice = Dice::new(12);
    let mut starts: Vec<_> = EXTREMAL.map(|(sharing, blockers)| tree(6, 11, sharing, blockers)).into();
    for name in ["complete:7", "regular:14,6", "triangular:6x6", "torus:4x4x4"] {
        let graph = LabelledGraph::generate(name).unwrap();
        let state = (0..graph.graph().vertex_count()).map(|_| dice.below(11) as u16).collect();
        starts.push((graph, state));
    }
    for (index, (graph, state)) in starts.into_iter().enumerate() {
        let least = Coupling::new(&graph, 11).least_contraction(state, 300, &mut dice);
        assert!(least >= CARLSON_VIGODA_RATE * 6.0, "start {index}: {least}");
    }
}
