//! Clauses, and a solver that learns from its conflicts.

mod clauses;
mod learn;
mod redundant;
mod solve;
mod solver;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use clauses::{Clauses, Literal};
pub(crate) use solve::Answer;
pub(crate) use solver::{FALSE, Solver, TRUE};
