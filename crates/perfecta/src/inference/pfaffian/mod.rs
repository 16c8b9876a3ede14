//! Sums over the states of a network on the plane or the torus, as Pfaffians by nested dissection.
//!
//! `docs/methods/planar.md` has the argument. A [`Network`] says what is summed, and a [`Dissection`] in which order. The
//! upward `Pass` encloses the sum. The [`Descent`] gives the chance of each link in turn, and `beliefs` those of all.

mod beliefs;
mod cut;
mod descent;
mod dissection;
mod error_bound;
mod front;
mod network;
mod pass;

pub(crate) use cut::CERTAIN;
pub(crate) use descent::{Descent, SPARE_FACTOR};
pub(crate) use dissection::Dissection;
pub(crate) use network::Network;
