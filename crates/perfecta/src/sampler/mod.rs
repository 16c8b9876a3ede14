//! The exact methods, and the registry through which the planner and the front ends know them.

pub(crate) mod elimination;
mod method;
mod options;

pub use method::Tally;
pub(crate) use method::{Build, Job, Method, Offer, Sampler, Verdict};
pub use options::{Epsilon, Options};

/// Every method, in the order in which the planner asks them.
pub(crate) const METHODS: &[Method] = &[elimination::METHOD];

/// The names that [`Options::method`] accepts, beside `auto`.
pub fn method_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name)
}
