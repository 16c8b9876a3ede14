//! The exact methods, and the registry through which the planner and the front ends know them.

mod bayes_filter;
mod bhandari_chakraborty;
mod biases;
mod cftp;
mod cluster;
mod depth_first;
pub(crate) mod elimination;
#[cfg(test)]
mod example;
mod fill;
pub(crate) mod lazy;
mod method;
pub(crate) mod odds;
mod options;
mod prs;
mod read_once;
mod recycler;
mod routine;

pub use method::Tally;
pub(crate) use method::{Job, Method, Offer, Sampler, Verdict};
pub use options::{Epsilon, Options};

/// Every method, in the order in which the planner asks them.
pub(crate) const METHODS: &[Method] = &[
    elimination::METHOD,
    cluster::METHOD,
    cftp::METHOD,
    lazy::METHOD,
    routine::method::<prs::PartialRejection>(),
    routine::method::<recycler::Recycler>(),
    routine::method::<depth_first::DepthFirst>(),
    routine::method::<bayes_filter::BayesFilter>(),
    routine::method::<fill::Fill>(),
    routine::method::<bhandari_chakraborty::BhandariChakraborty>(),
];

/// The names that [`Options::method`] accepts, beside `auto`.
pub fn method_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name)
}
