//! The exact methods.

mod biases;
mod cftp;
mod cluster;
mod compile;
pub(crate) mod elimination;
pub(crate) mod envelope;
#[cfg(test)]
mod example;
pub(crate) mod lazy;
pub(crate) mod odds;
mod offer;
mod options;
mod planar;
mod prs;
mod reference;
mod registry;
mod row_by_row;
mod sums;

pub use offer::Tally;
pub(crate) use offer::{Candidate, Offer, Problem, Sampler, planning_budget};
pub use options::{Epsilon, Options};
pub use registry::Method;
pub(crate) use sums::{SumOffer, SumProblem};
