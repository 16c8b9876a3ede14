//! Orders, tables and search: what both sampling and counting use.

mod sums;

pub(crate) use sums::{Beliefs, Sums};
