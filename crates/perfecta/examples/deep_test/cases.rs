//! The kinds of model that lead to each method, chain and kernel.

use perfecta::{Epsilon, Model, Result};

use crate::graphs::Graph::{self, Bipartite, Cliques, Named, Small};
use crate::own_chain;
use crate::pairwise::Kind::TwoSpin;
use crate::pairwise::Pairwise;
use crate::roll::Roll;
use crate::roll::Terms::{Alike, Distinct, Fields, Positive, Signed};
use crate::setup::Setup;
use crate::trial::{MOST_ROWS, Trial};

type Make = fn(&mut Roll, Setup) -> Result<Trial>;

pub struct Case {
    /// The words that the plan and the receipts must show: a method, kernel, chain or certificate, `corrections`,
    /// `handoffs`, or the rows of a block. A block of one row means that the lanes of a tiled kernel are sites.
    pub aim: &'static str,
    /// The model, and the path within the kernel that it is built to take.
    pub what: &'static str,
    /// The rows that its first model gets in a full run, however long that takes.
    pub rows: Option<u64>,
    /// Whether it also runs with coarse comparisons.
    pub has_coarse: bool,
    pub make: Make,
}

impl Case {
    pub fn name(&self) -> String {
        format!("{}: {}", self.aim, self.what)
    }
}

const fn case(aim: &'static str, what: &'static str, make: Make) -> Case {
    Case { aim, what, rows: None, has_coarse: true, make }
}

const fn long(rows: u64, aim: &'static str, what: &'static str, make: Make) -> Case {
    Case { rows: Some(rows), ..case(aim, what, make) }
}

/// A case on which coarse comparisons would take minutes, or keep the bound from coalescing.
const fn fine(aim: &'static str, what: &'static str, make: Make) -> Case {
    Case { has_coarse: false, ..case(aim, what, make) }
}

pub fn all() -> impl Iterator<Item = &'static Case> {
    [ELIMINATION, ENVELOPE, COMPILE, CLUSTER, CFTP, SWEEPS, CHAINS, PLANAR, OTHERS, PIECES]
        .into_iter()
        .flatten()
}

#[rustfmt::skip]
const ELIMINATION: &[Case] = &[
    long(MOST_ROWS, "elimination", "Ising", |r, s| s.small(r.ising(Small(7, 5), 0.8, Distinct))),
    long(MOST_ROWS, "elimination", "factor graph", |r, s| s.whole(r.factor_graph(5))),
    case("elimination", "formula", |r, s| s.whole(r.formula(10))),
    case("elimination", "Blume-Capel", |r, s| s.whole(r.blume_capel(5, 0.5))),
    fine("elimination", "200 values", |r, s| s.small(r.potts(Small(2, 0), 200, 3.0, Distinct))),
    case("elimination", "lists", |r, s| s.small(r.list_coloring(Named("complete:4"), 7, 2))),
    case("elimination", "slices", |r, s| s.memory(3000).small(r.ising(Named("complete:9"), 0.5, Distinct))),
    case("elimination", "leaves", |r, s| s.memory(3000).small(r.ising(Bipartite(6, 7), 0.6, Distinct))),
    fine("elimination", "wide tables", |r, s| s.large(r.ising(Named("grid:14x15"), 0.8, Distinct))),
    fine("elimination", "long strip", |r, s| s.large(r.hard_core(Named("grid:3x2000"), 3.0, Distinct))),
    fine("elimination", "one row a run", |r, s| s.rows(1).large(r.potts(Named("grid:3x100"), 3, 1.0, Distinct))),
];

#[rustfmt::skip]
const ENVELOPE: &[Case] = &[
    long(MOST_ROWS, "envelope", "no gap", |r, s| s.small(r.ising(Small(7, 5), 0.8, Distinct))),
    long(20_000_000, "envelope", "a gap of about 1", |r, s| s.memory(4096).small(r.ising(Named("complete:7"), 0.4, Distinct))),
    case("envelope", "a gap of about 4", |r, s| s.memory(1).small(r.ising(Named("complete:7"), 0.5, Signed))),
    case("envelope", "a gap of about 8", |r, s| s.memory(1).rows(1 << 12).small(r.ising(Named("complete:8"), 0.7, Signed))),
    case("envelope", "factor graph", |r, s| s.memory(1).whole(r.factor_graph(5))),
    case("envelope", "formula", |r, s| s.memory(1).whole(r.formula(10))),
    case("envelope", "12 values", |r, s| s.memory(1).small(r.potts(Named("complete:3"), 12, 2.0, Distinct))),
    case("envelope", "lists", |r, s| s.memory(1).small(r.list_coloring(Named("complete:4"), 7, 2))),
    fine("envelope", "dense", |r, s| s.rows(1 << 16).large(r.ising(Named("complete:30"), 0.15, Distinct))),
    fine("envelope", "wide torus", |r, s| s.rows(1 << 16).large(r.ising(Named("torus:16x17"), 0.6, Distinct))),
];

#[rustfmt::skip]
const COMPILE: &[Case] = &[
    long(MOST_ROWS, "compile", "weighted formula", |r, s| s.whole(r.formula(10))),
    case("compile", "gates and XOR clauses", |r, s| s.whole(r.circuit(12, 1.0))),
    case("compile", "sampling set", |r, s| s.whole(r.circuit(16, 0.5))),
    case("compile", "factor graph", |r, s| s.whole(r.factor_graph(5))),
    case("compile", "lists", |r, s| s.small(r.list_coloring(Named("complete:4"), 7, 2))),
];

#[rustfmt::skip]
const CLUSTER: &[Case] = &[
    long(10_000_000, "cluster random-cluster", "Ising", |r, s| s.small(r.ising(Small(6, 5), 0.6, Positive))),
    case("cluster random-cluster", "Potts", |r, s| s.small(r.potts(Small(4, 3), 5, 1.2, Positive))),
    case("cluster random-cluster", "two-spin, flipped", |r, s| s.small(r.antiferromagnet(Named("grid:2x4"), 0.7))),
    case("cluster random-cluster", "no pilot", |r, s| s.rows(8).large(r.ising(Named("torus:24x25"), 0.5, Positive))),
    long(10_000_000, "cluster random-cluster", "winding loops", |r, s| s.small(r.critical(Named("torus:3x3"), 3))),
    case("cluster random-cluster", "planar loops", |r, s| s.small(r.critical(Named("aztec:2"), 2))),
    case("cluster random-cluster", "critical torus", |r, s| s.large(r.critical(Named("torus:32x32"), 3))),
];

#[rustfmt::skip]
const CFTP: &[Case] = &[
    long(MOST_ROWS, "cftp bit-sliced", "one group", |r, s| s.small(r.ising(Small(7, 4), 0.35, Alike))),
    long(MOST_ROWS, "cftp bit-sliced", "gates", |r, s| s.small(r.hard_core(Named("cycle:7"), 1.0, Distinct))),
    case("cftp bit-sliced", "two-spin", |r, s| s.small(r.two_spin(Named("petersen"), 0.5, Distinct))),
    fine("cftp bit-sliced", "degree 4, signs", |r, s| s.large(r.ising(Named("torus:9x10"), 0.3, Signed))),
    fine("cftp bit-sliced", "degree 6", |r, s| s.large(r.ising(Named("torus:4x5x6"), 0.15, Alike))),
    case("cftp bit-sliced", "several groups", |r, s| s.small(r.ising(Named("cycle:6"), 0.5, Distinct))),
    fine("cftp bit-sliced", "hubs", |r, s| s.large(r.ising(Named("gnp:150,0.05,"), 0.08, Signed))),
    long(MOST_ROWS, "cftp logit", "lookup", |r, s| s.small(r.ising(Named("regular:8,5,"), 0.15, Distinct))),
    long(MOST_ROWS, "cftp logit", "sums", |r, s| s.small(r.ising(Named("complete:7"), 0.12, Distinct))),
    case("cftp logit", "sums, hard-core", |r, s| s.rows(48).small(r.hard_core(Named("petersen"), 1.0, Distinct))),
    case("cftp logit block-1", "sums, copies", |r, s| s.rows(2).copies(r.ising(Named("cycle:6"), 0.15, Distinct))),
    case("cftp logit block-1", "lookup, copies", |r, s| s.rows(2).copies(r.ising(Named("cycle:4"), 0.4, Alike))),
    fine("cftp logit block-1", "lookup, threads", |r, s| s.rows(4).large(r.ising(Named("torus:500x500"), 0.3, Alike))),
    fine("cftp logit block-1", "sums, shared links", |r, s| s.rows(1).large(r.ising(Named("torus:64x66"), 0.3, Fields))),
    fine("cftp logit block-1", "sums, gathered", |r, s| s.rows(1).large(r.ising(Named("gnp:3000,0.002,"), 0.12, Distinct))),
    long(50_000_000, "cftp cliques", "hard-core", |r, s| s.small(r.hard_core(Named("complete:4"), 30.0, Distinct))),
    case("cftp cliques", "two-spin", |r, s| s.small(Pairwise { kind: TwoSpin(1e-3, 1.1), ..r.hard_core(Cliques(2), 20.0, Distinct) })),
    case("cftp cliques", "hard-core, a chain of cliques", |r, s| s.large(r.hard_core(Cliques(30), 8.0, Distinct))),
    long(10_000_000, "cftp stars", "two hubs", |r, s| s.whole(Ok(r.matchings(Bipartite(2, 6), 2.0)?.0))),
    case("cftp stars", "odd cycles", |r, s| s.whole(Ok(r.matchings(Named("complete:5"), 2.0)?.0))),
    fine("cftp stars", "uneven degrees", |r, s| s.twins(r.matchings(Named("gnp:60,0.1,"), 0.5)?)),
    long(3_000_000, "cftp permutation", "colouring", |r, s| s.small(r.coloring(Small(5, 3), 6))),
    case("cftp permutation", "lists", |r, s| s.small(r.list_coloring(Small(4, 2), 8, 2))),
    case("cftp permutation", "regular graph", |r, s| s.large(r.coloring(Named("regular:100,4,"), 11))),
    long(20_000_000, "cftp race", "Potts", |r, s| s.small(r.potts(Small(5, 3), 3, 0.6, Distinct))),
    fine("cftp race", "40 values", |r, s| s.small(r.potts(Small(3, 1), 40, 1.5, Distinct))),
    case("cftp race", "factor graph", |r, s| s.whole(r.factor_graph(5))),
    case("cftp race", "formula", |r, s| s.whole(r.formula(10))),
    case("cftp race", "Blume-Capel", |r, s| s.whole(r.blume_capel(5, 0.2))),
    case("cftp race block-1", "copies", |r, s| s.rows(2).copies(r.potts(Small(4, 2), 3, 0.6, Distinct))),
    fine("cftp race block-1", "8 values", |r, s| s.rows(2).large(r.potts(Named("torus:40x41"), 8, 0.5, Signed))),
    fine("cftp race block-1", "threads", |r, s| s.rows(4).large(r.potts(Named("torus:200x200"), 3, 0.5, Alike))),
    case("handoffs", "a bound that stalls", |r, s| s.rows(1).small(r.ising(Named("complete:16"), 0.2, Signed))),
];

#[rustfmt::skip]
const SWEEPS: &[Case] = &[
    long(MOST_ROWS, "lazy sweep logit", "small", |r, s| s.small(r.ising(Small(5, 2), 0.15, Distinct))),
    case("lazy sweep logit", "strong", |r, s| s.small(r.ising(Small(6, 3), 0.3, Distinct))),
    case("lazy sweep logit corrections", "small", |r, s| s.small(r.ising(Small(3, 1), 0.5, Distinct))),
    case("lazy sweep logit", "polynomial eps", |r, s| s.epsilon(Epsilon::Polynomial).small(r.hard_core(Small(6, 3), 0.4, Distinct))),
    case("lazy sweep logit block-1", "copies", |r, s| s.rows(2).copies(r.two_spin(Small(5, 2), 0.4, Distinct))),
    long(MOST_ROWS, "lazy sweep coloring", "small", |r, s| s.small(r.coloring(Named("complete:3"), 20))),
    case("lazy sweep coloring corrections", "lists", |r, s| s.small(r.list_coloring(Small(4, 1), 8, 2))),
    case("lazy sweep coloring pointwise", "degree 4, ramp", |r, s| s.large(r.coloring(Named("regular:600,4,"), 9))),
    case("lazy sweep logit dobrushin", "no ramp", |r, s| s.effort(0.01).rows(32).small(r.near_threshold(Named("torus:3x3")))),
    case("lazy sweep coloring", "degree 3", |r, s| s.small(r.coloring(Named("complete:4"), 8))),
    case("lazy sweep coloring", "degree 6", |r, s| s.large(r.coloring(Named("triangular:9x10"), 15))),
    case("lazy sweep coloring", "degrees 1 to 20", |r, s| s.large(r.coloring(Named("gnp:300,0.03,"), 45))),
    case("lazy sweep coloring", "degree 17, by trial", |r, s| s.large(r.coloring(Named("regular:100,17,"), 40))),
    case("lazy sweep coloring", "20000 colours", |r, s| s.uniform(r.coloring(Small(3, 1), 20_000), 1)),
    case("lazy sweep coloring block-1", "copies", |r, s| s.rows(2).copies(r.list_coloring(Small(4, 2), 9, 2))),
    case("lazy sweep coloring block-1", "bytes", |r, s| s.rows(1).large(r.coloring(Named("gnp:6000,0.0015,"), 50))),
    case("lazy sweep coloring block-1", "254 colours", |r, s| s.rows(2).large(r.coloring(Named("torus:40x41"), 254))),
    case("lazy sweep coloring block-1", "5000 colours", |r, s| s.rows(2).uniform(r.coloring(Small(3, 1), 5000), 999)),
    case("lazy sweep coloring block-1", "threads", |r, s| s.rows(4).large(r.coloring(Named("torus:300x300"), 12))),
    case("lazy sweep race", "small", |r, s| s.small(r.potts(Small(4, 2), 3, 0.4, Distinct))),
    case("lazy sweep race corrections", "tables", |r, s| s.whole(r.blume_capel(3, 0.2))),
    case("lazy sweep race block-1", "copies", |r, s| s.rows(2).copies(r.potts(Small(4, 2), 3, 0.4, Distinct))),
    case("lazy sweep two-block block-16", "dense", |r, s| s.large(r.ising(Bipartite(33, 40), 0.03, Distinct))),
    case("lazy sweep two-block block-16", "dense, two strips", |r, s| s.large(r.ising(Bipartite(20, 150), 0.02, Distinct))),
];

#[rustfmt::skip]
const CHAINS: &[Case] = &[
    case("lazy glauber corrections", "random-site, sparse", |r, s| s.small(r.ising(Small(4, 0), 0.3, Distinct))),
    case("lazy glauber corrections", "random-site, dense", |r, s| s.small(r.ising(Named("complete:5"), 0.12, Distinct))),
    case("lazy glauber spectral-width", "random-site, dense, two words", |r, s| s.large(r.ising(Bipartite(15, 25), 0.04, Distinct))),
    case("lazy glauber least-eigenvalue", "random-site, hard-core", |r, s| s.small(r.hard_core(Named("complete:5"), 1.0, Distinct))),
    case("lazy glauber dobrushin", "Potts", |r, s| s.small(r.potts(Small(3, 1), 3, 0.4, Distinct))),
    case("lazy glauber uniqueness corrections", "hard-core", |r, s| s.small(r.hard_core(Named("cycle:4"), 1.5, Alike))),
    case("lazy glauber triangle-free corrections", "4 colours", |r, s| s.small(r.coloring(Named("cycle:4"), 4))),
    case("lazy metropolis jerrum corrections", "lists", |r, s| s.small(r.list_coloring(Named("path:3"), 7, 1))),
    case("lazy flip vigoda corrections", "lists", |r, s| s.small(r.list_coloring(Named("cycle:4"), 6, 1))),
    case("lazy flip", "few colours", |r, s| s.large(r.coloring(Named("petersen"), 6))),
    case("lazy carlson-vigoda", "a star", |r, s| s.large(r.coloring(Bipartite(1, 6), 11))),
    case("lazy star corrections", "5 colours", |r, s| s.small(r.coloring(Named("complete:4"), 5))),
    case("lazy star", "7 colours", |r, s| s.large(r.coloring(Bipartite(2, 4), 7))),
    case("lazy drag dyer-greenhill corrections", "hard-core", |r, s| s.small(r.hard_core(Named("regular:6,3,"), 1.0, Alike))),
    case("lazy jerrum-sinclair corrections", "matchings", |r, s| s.whole(matchings(r, 1.5))),
    case("custom corrections", "transitions", |r, s| own_chain::trial(r, s, false)),
    case("custom", "its own step", |r, s| own_chain::trial(r, s, true)),
];

/// Coarse comparisons cripple the method's chances, so that its correction runs, which only a small model can afford.
#[rustfmt::skip]
const PLANAR: &[Case] = &[
    case("planar", "glass", |r, s| s.small(r.glass(Small(7, 3), 1.0, Distinct))),
    case("planar", "torus", |r, s| s.small(r.glass(Named("torus:3x3"), 0.5, Signed))),
    case("planar", "dimers", |r, s| s.whole(r.dimers(Named("aztec:2")))),
    fine("planar", "cold glass", |r, s| s.large(r.glass(Named("grid:12x13"), 3.0, Distinct))),
    fine("planar", "triangular glass", |r, s| s.large(r.glass(Named("triangular:8x9"), 1.0, Signed))),
];

#[rustfmt::skip]
const OTHERS: &[Case] = &[
    case("prs", "hard-core", |r, s| s.small(r.hard_core(Small(8, 4), 0.6, Distinct))),
    long(20_000_000, "prs", "formula", |r, s| s.whole(r.formula(10))),
    case("prs", "sink-free", |r, s| s.whole(Model::sink_free(&Named("regular:6,3,").labelled(&mut r.dice)))),
    long(MOST_ROWS, "recycler", "hard-core", |r, s| s.small(r.hard_core(Small(8, 4), 0.8, Distinct))),
    case("recycler", "matchings", |r, s| s.whole(matchings(r, 0.6))),
    case("depth-first", "Ising", |r, s| s.small(r.ising(Small(6, 1), 0.08, Distinct))),
    case("depth-first", "hard-core", |r, s| s.small(r.hard_core(Small(7, 1), 0.25, Distinct))),
    case("bayes-filter", "two-spin", |r, s| s.small(r.two_spin(Small(6, 3), 0.25, Distinct))),
    case("bayes-filter", "hard-core", |r, s| s.small(r.hard_core(Small(7, 3), 0.4, Distinct))),
    case("fill", "Ising", |r, s| s.small(r.ising(Small(6, 3), 0.35, Distinct))),
    case("fill", "hard-core", |r, s| s.small(r.hard_core(Small(7, 3), 1.0, Distinct))),
    case("bhandari-chakraborty", "colouring", |r, s| s.small(r.coloring(Small(4, 1), 10))),
    case("bhandari-chakraborty", "regular graph", |r, s| s.large(r.coloring(Named("regular:40,4,"), 13))),
];

#[rustfmt::skip]
const PIECES: &[Case] = &[
    fine("auto", "many components", |r, s| s.large(r.ising(Named("gnp:600,0.002,"), 0.6, Distinct))),
    case("window", "line", |r, s| s.window(r, "infinite:1", &[3000], |r| r.two_spin(EDGE, 1.0, Alike))),
    case("window", "square", |r, s| s.window(r, "infinite:2", &[50, 70], |r| r.ising(EDGE, 0.28, Alike))),
    case("window", "triangular", |r, s| s.window(r, "infinite:triangular", &[40, 50], |r| r.hard_core(EDGE, 0.4, Alike))),
    case("window", "six dimensions", |r, s| s.window(r, "infinite:6", &[3, 3, 3, 3, 4, 4], |r| r.hard_core(EDGE, 0.04, Alike))),
    case("backward", "a few variables", |r, s| s.only(r.ising(Small(5, 3), 0.3, Distinct))),
];

const EDGE: Graph = Named("path:2");

fn matchings(roll: &mut Roll, usual: f64) -> Result<Model> {
    Model::matching(&Small(5, 2).labelled(&mut roll.dice), roll.weight(usual))
}
