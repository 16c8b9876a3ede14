//! Kernels for proper colourings.

pub(super) mod heat_bath;
mod lanewise;
pub(super) mod permutation;
