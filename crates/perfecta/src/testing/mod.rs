//! The harness that tests a law, and the random models that it is run on.

mod dice;
mod law;

pub use dice::Dice;
pub use law::{Law, assert_exact, assert_reproducible};
