//! Exact sums by bucket elimination.
//!
//! A [`search`] for an order gives a [`tree`] of steps, and a [`scheme`] says which of them go in [`slices`]. A [`pass`]
//! sums the variables out, one [`bucket`] at a time. That gives the [`partition`] function and the marginal [`beliefs`].

mod beliefs;
mod bucket;
pub(crate) mod convert;
pub(crate) mod cost;
pub(crate) mod leaf;
mod partition;
pub(crate) mod pass;
pub(crate) mod schedule;
pub(crate) mod scheme;
pub(crate) mod search;
pub(crate) mod slices;
pub(crate) mod tree;
mod watch;
