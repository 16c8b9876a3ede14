//! The exact methods, and the registry through which the planner and the front ends know them.

mod cftp;
mod cluster;
pub(crate) mod elimination;
pub(crate) mod lazy;
mod method;
pub(crate) mod odds;
mod options;

pub use method::Tally;
pub(crate) use method::{Job, Method, Offer, Sampler, Verdict};
pub use options::{Epsilon, Options};

/// Every method, in the order in which the planner asks them.
pub(crate) const METHODS: &[Method] = &[elimination::METHOD, cluster::METHOD, cftp::METHOD, lazy::METHOD];

/// The names that [`Options::method`] accepts, beside `auto`.
pub fn method_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name)
}
