//! Orders, tables and search: what both sampling and counting use.

pub(crate) mod order;
mod sums;

pub(crate) use sums::{Beliefs, Sums};
