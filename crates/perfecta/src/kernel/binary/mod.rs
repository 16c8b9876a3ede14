//! Kernels for systems with two values and pair interactions.

pub(super) mod cliques;
pub(super) mod couplings;
mod dense;
pub(super) mod logit;
pub(super) mod random_site;
pub(super) mod sliced;
pub(super) mod two_block;
