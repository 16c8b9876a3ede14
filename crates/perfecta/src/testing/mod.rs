//! The harness that tests a law, and the random models that it is run on.

mod dice;
#[cfg(test)]
mod kernels;
mod law;

pub use dice::Dice;
#[cfg(test)]
pub(crate) use kernels::{assert_exact_across_sites, rows_of};
pub use law::{Law, assert_exact, assert_reproducible, pearson};

/// The certificates of the chains that update at random places.
pub fn certificate_names() -> impl Iterator<Item = &'static str> {
    crate::certificate::CERTIFICATES.iter().map(|certificate| certificate.name)
}

/// The model on an infinite lattice whose every edge is like the one edge of this model.
pub fn on_lattice(model: crate::Model, lattice: crate::Lattice) -> crate::Model {
    model.on_lattice(lattice)
}
