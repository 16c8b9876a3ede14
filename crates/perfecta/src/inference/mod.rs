//! Orders, tables and search: what both sampling and counting use.

pub(crate) mod circuit;
pub(crate) mod locate;
mod memory;
pub(crate) mod number;
pub(crate) mod order;
pub(crate) mod pfaffian;
mod sums;
pub(crate) mod tables;
pub(crate) mod tiling;
pub(crate) mod wide;

pub(crate) use memory::amount;
pub(crate) use sums::{Beliefs, Sums};
