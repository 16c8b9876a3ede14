//! The exact methods, and the registry through which the planner and the front ends know them.

mod biases;
mod cftp;
mod cluster;
pub(crate) mod elimination;
#[cfg(test)]
mod example;
pub(crate) mod lazy;
pub(crate) mod odds;
mod offer;
mod options;
mod prs;
mod reference;
mod row_by_row;

pub use offer::Tally;
pub(crate) use offer::{Method, Offer, Problem, Sampler, Verdict};
pub use options::{Epsilon, Options};

/// Every method, in the order in which the planner asks them.
pub(crate) const METHODS: &[Method] = &[
    elimination::METHOD,
    cluster::METHOD,
    cftp::METHOD,
    lazy::METHOD,
    row_by_row::method::<prs::PartialRejection>(),
    row_by_row::method::<reference::Recycler>(),
    row_by_row::method::<reference::DepthFirst>(),
    row_by_row::method::<reference::BayesFilter>(),
    row_by_row::method::<reference::Fill>(),
    row_by_row::method::<reference::BhandariChakraborty>(),
];

/// The names that [`Options::method`] accepts, beside `auto`.
pub fn method_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name)
}
