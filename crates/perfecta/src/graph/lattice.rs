//! Infinite lattices, by name.

use std::fmt;

use super::LabelledGraph;
use crate::error::{Error, Result, require};

/// The most axes of a lattice. The coordinates of a site share the address of its random numbers.
pub(crate) const MAX_DIMENSION: usize = 8;

/// An infinite lattice, read from `infinite:D` (square, in `D` dimensions) or `infinite:triangular`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    dimension: usize,
    triangular: bool,
}

impl Lattice {
    /// Whether the text begins like the name of an infinite lattice, rather than of a file or a finite graph.
    pub fn is_named_by(text: &str) -> bool {
        text.split(':').next().is_some_and(|name| name.trim().eq_ignore_ascii_case("infinite"))
    }

    /// The number of coordinates of a site.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// One edge. A model on this graph says what every site and edge of the lattice weighs.
    pub(crate) fn edge(&self) -> LabelledGraph {
        LabelledGraph::from_edges(2, [(0, 1)]).expect("one edge is a graph")
    }

    pub(crate) fn is_triangular(&self) -> bool {
        self.triangular
    }
}

impl std::str::FromStr for Lattice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let kind =
            text.split_once(':').filter(|_| Self::is_named_by(text)).map_or("", |(_, kind)| kind.trim());
        let triangular = kind.eq_ignore_ascii_case("triangular");
        let dimension = if triangular { 2 } else { kind.parse().unwrap_or(0) };
        require!(
            (1..=MAX_DIMENSION).contains(&dimension),
            "graph {text}: expected infinite:D with a dimension D from 1 to {MAX_DIMENSION}, or infinite:triangular"
        );
        Ok(Self { dimension, triangular })
    }
}

impl fmt::Display for Lattice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.triangular {
            write!(out, "infinite:triangular")
        } else {
            write!(out, "infinite:{}", self.dimension)
        }
    }
}
