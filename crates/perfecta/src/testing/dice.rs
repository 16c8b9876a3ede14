//! Seeded random inputs for tests.

use crate::graph::{LabelledGraph, Labels};
use crate::model::{FactorGraph, Ising, Model, Potts, Spins};
use crate::random::{Bits, Key, Purpose};
use crate::simd::SimdLevel;

/// A source of random parameters and small asymmetric models.
pub struct Dice(Bits);

impl Dice {
    /// Dice that always roll the same for one seed.
    pub fn new(seed: u64) -> Self {
        Self(Bits::new(Key::new(seed, 1).address(Purpose::Graph, 0, 0), SimdLevel::best()))
    }

    /// A whole number below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.below(count as u32) as usize
    }

    /// A number between two others.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.unit()
    }

    /// `count` numbers between two others.
    pub fn numbers(&mut self, count: usize, low: f64, high: f64) -> Vec<f64> {
        (0..count).map(|_| self.between(low, high)).collect()
    }

    /// A random tree plus up to `extra` more edges, with weights between `low` and `high`.
    pub fn graph(&mut self, vertices: usize, extra: usize, low: f64, high: f64) -> LabelledGraph {
        let mut pairs: std::collections::BTreeSet<_> = (1..vertices).map(|v| (self.below(v), v)).collect();
        for v in (0..extra).map(|index| 1 + (index + vertices / 2) % (vertices - 1)) {
            pairs.insert((self.below(v), v));
        }
        let edges = pairs.into_iter().map(|(u, v)| (u, v, self.between(low, high)));
        LabelledGraph::from_weighted_edges(vertices, edges).expect("a valid graph")
    }

    /// An Ising model with random fields and couplings of both signs up to `strength`, in either coding.
    pub fn ising(&mut self, vertices: usize, strength: f64) -> Model {
        let graph = self.graph(vertices, vertices / 2, -strength, strength);
        let spins = [Spins::PlusMinus, Spins::ZeroOne][self.below(2)];
        let field = self.numbers(vertices, -0.8, 0.8).into();
        Model::ising(&graph, &Ising { field, spins, beta: 0.9, coupling: 1.1 }).expect("a valid model")
    }

    /// A Potts model with random fields and couplings of both signs up to `strength`.
    pub fn potts(&mut self, vertices: usize, q: usize, strength: f64) -> Model {
        let graph = self.graph(vertices, vertices / 2, -strength, strength);
        let field = Some(self.numbers(vertices * q, -0.8, 0.8));
        Model::potts(&graph, &Potts { field, ..Potts::new(q, 1.0) }).expect("a valid model")
    }

    /// A connected factor graph with tables on up to `arity` variables of 2 to `q` values. Entries lie between
    /// `least` and 1, or are 0 with chance `zeros`. The state of all zeros is feasible.
    pub fn factor_graph(
        &mut self,
        variables: usize,
        q: usize,
        arity: usize,
        least: f64,
        zeros: f64,
    ) -> Model {
        let sizes: Vec<usize> = (0..variables).map(|_| 2 + self.below(q - 1)).collect();
        let mut factors = FactorGraph::new(Labels::numbered(0, variables), &sizes).expect("valid sizes");
        for v in 0..variables {
            let mut scope: Vec<usize> = (0..v).collect();
            self.0.shuffle(&mut scope);
            scope.truncate(1 + self.below(arity - 1));
            scope.insert(self.below(scope.len() + 1), v);
            let mut entries = self.numbers(scope.iter().map(|&v| sizes[v]).product(), least, 1.0);
            entries[1..].iter_mut().filter(|_| self.between(0.0, 1.0) < zeros).for_each(|entry| *entry = 0.0);
            factors.add_table(&scope, &entries).expect("a valid table");
        }
        factors.build().expect("a valid model")
    }
}
