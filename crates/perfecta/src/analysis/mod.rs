//! Explicit chains: classes, stationary laws, gaps, mixing times and couplings.
//!
//! ```
//! use perfecta::analysis::TransitionMatrix;
//!
//! let chain = TransitionMatrix::from_dense(2, &[0.9, 0.1, 0.3, 0.7], None)?;
//! let mixing = chain.mixing(&Default::default(), &Default::default())?;
//! assert!((mixing.stationary[0][0] - 0.75).abs() < 1e-15);
//! assert_eq!(mixing.mixing_time, Some(3));
//! # Ok::<(), perfecta::Error>(())
//! ```
//!
//! Results here are computed in `f64`. They describe chains, and never decide a row of an exact sample.

mod coupling;
mod format;
mod linalg;
mod matrix;
mod mixing;
mod model_chain;
mod path_coupling;
mod variation;

pub use coupling::{Coupling, CouplingOptions, MAX_RUNS};
pub use matrix::{MAX_ENTRIES, MAX_STATES, TransitionMatrix};
pub use mixing::absorption::Absorption;
pub use mixing::classes::Class;
pub use mixing::curve::{MAX_CURVE_STEPS, MAX_WORST_START_STATES};
pub use mixing::{Mixing, MixingOptions};
pub use model_chain::MAX_MODEL_STATES;
pub use path_coupling::ProvedDistance;
pub use variation::{optimal_coupling, total_variation};

#[cfg(test)]
mod tests;
