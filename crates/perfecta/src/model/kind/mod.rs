//! The kinds of model, one to a file, and the table through which every front end knows them.

mod blume_capel;
mod coloring;
mod diagonal;
mod dimers;
mod edges;
mod energy;
mod ising;
mod ordinal;
mod potts;
mod rbm;
#[cfg(test)]
mod tests;
mod two_spin;

pub use blume_capel::BlumeCapel;
pub use diagonal::Diagonal;
pub use dimers::Tiling;
pub use ising::{Ising, Spins};
pub use potts::Potts;

use super::{Argument, Fallback, Form, Model, Spec};
use crate::error::{Error, Result, Spelling};
use crate::graph::generator_forms;

const KINDS: &[&Kind] = &[
    &coloring::COLORING,
    &two_spin::HARD_CORE,
    &ising::ISING,
    &potts::POTTS,
    &blume_capel::BLUME_CAPEL,
    &ordinal::ORDINAL,
    &rbm::RBM,
    &two_spin::TWO_SPIN,
    &edges::MATCHING,
    &dimers::DIMERS,
    &edges::SINK_FREE,
];

const GRAPH_HELP: &str = concat!("A graph file, or a generator such as ", generator_forms!(" or "));
const GRAPH: Argument = Argument::new("graph", Form::Graph, "G", GRAPH_HELP);
const NETWORK: Argument = Argument::new("graph", Form::Network, "G", GRAPH_HELP);
const Q: Argument = Argument::new("q", Form::Whole, "Q", "The number of colours or states");

/// A kind of model, such as `ising`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Kind {
    /// The name, with hyphens between words.
    pub name: &'static str,
    /// What a state is and what it weighs, in one sentence.
    pub about: &'static str,
    /// Its arguments, in the order in which a call takes them. Those that are required come first.
    pub arguments: &'static [Argument],
    /// What its variables stand for.
    pub variables: Variables,
    /// Whether its domain may be an infinite lattice.
    pub takes_lattice: bool,
    pub(super) build: fn(&Spec) -> Result<Model>,
}

/// What the variables of a kind of model stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variables {
    /// The vertices of its graph.
    Vertices,
    /// The edges of its graph, in the order of [`crate::Graph::edges`].
    Edges,
    /// Something else, with labels of the kind's own.
    Own,
}

impl Kind {
    /// A kind with a variable for each vertex of a finite graph.
    const fn new(
        name: &'static str,
        about: &'static str,
        arguments: &'static [Argument],
        build: fn(&Spec) -> Result<Model>,
    ) -> Self {
        Self { name, about, arguments, variables: Variables::Vertices, takes_lattice: false, build }
    }

    const fn with_variables(self, variables: Variables) -> Self {
        Self { variables, ..self }
    }

    const fn taking_lattices(self) -> Self {
        Self { takes_lattice: true, ..self }
    }

    /// Every kind.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        KINDS.iter().copied()
    }

    /// The kind of this name, in any case, with or without its hyphens, and with either spelling of `colour`.
    pub fn named(name: &str) -> Result<&'static Self> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "").replace("colour", "color");
        let kind = Self::all()
            .find(|kind| kind.name == name)
            .or_else(|| Self::all().find(|kind| plain(kind.name) == plain(name)));
        kind.ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|kind| kind.name).collect();
            Error::Invalid(format!("there is no model {name:?}; choose one of {}", names.join(", ")))
        })
    }

    /// Whether the weights of a graph's edges matter to it.
    pub fn uses_weights(&self) -> bool {
        self.arguments.iter().any(|argument| argument.form == Form::Network)
    }

    /// Its arguments on one line, the optional ones in brackets.
    pub fn usage(&self, spelling: Spelling) -> String {
        let usage = |argument: &Argument| {
            let words = spelling.literal(argument.name, argument.placeholder);
            match argument.default {
                _ if argument.form == Form::Network && spelling == Spelling::Flags => {
                    format!("({words} | --matrix FILE)")
                }
                Fallback::Required => words,
                _ => format!("[{words}]"),
            }
        };
        self.arguments.iter().map(usage).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn place(&self, name: &str) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.name == name)
    }
}
