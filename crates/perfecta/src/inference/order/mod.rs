//! Orders of elimination.
//!
//! An [`OrderSearch`] starts from the [`quick`] heuristics and then improves on them one round at a time: first the
//! given order and [`min_fill`], then restarts of that and of the [`sweep`], with [`anneal`]ing in between. What an
//! order is worth depends on its use, so the caller decides when to stop.

mod anneal;
mod fill;
mod lines;
mod min_fill;
mod quick;
mod search;
mod sweep;
#[cfg(test)]
mod tests;
mod trial;

pub(crate) use fill::{NO_PARENT, places, walk_scopes};
pub(crate) use quick::{SMALL, holds_wide_ball};
pub(crate) use search::OrderSearch;
pub(crate) use trial::{Order, noise};
