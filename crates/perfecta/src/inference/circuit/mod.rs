//! Compiling a formula into a circuit whose nodes know their solutions.
//!
//! The [`Compiler`] makes the formula smaller ([`simplify`]), finds one solution, and then records a [`search`] as
//! [`nodes`]. A tree decomposition is its [`guide`]. Nothing here knows of weights: they come in when the circuit is
//! summed ([`weigh`]).

mod cache;
mod compiler;
mod components;
mod equivalence;
mod formula;
mod gate;
mod guide;
mod nodes;
mod probe;
mod resolve;
mod search;
mod simplify;
mod subsume;
#[cfg(test)]
mod tests;
mod weigh;
mod witness;

pub(crate) use compiler::{Circuit, Compiler, Progress, Room};
pub(crate) use formula::{Formula, Role};
pub(crate) use weigh::Weights;
