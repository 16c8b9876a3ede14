//! Exact samples from discrete models: colourings, hard-core, Ising, Potts, two-spin systems and factor graphs.
//!
//! ```
//! use perfecta::{LabelledGraph, Model};
//!
//! let graph = LabelledGraph::generate("petersen")?;
//! let draws = perfecta::sample(&Model::coloring(&graph, 7)?, 1000, 1)?;
//! assert!(draws.receipt.exact);
//! assert_ne!(draws.rows.get(0, 0), draws.rows.get(0, 1));
//! # Ok::<(), perfecta::Error>(())
//! ```
//!
//! A sample flows one way: a [`LabelledGraph`] and parameters make a [`Model`], a [`Plan`] picks a method for each
//! of its parts, and a [`Run`] draws [`Rows`] and writes a [`Receipt`].

// Each layer uses only those above it.
mod error;
pub mod limits;

mod simd;

mod control;

pub mod real;

pub mod random;

pub mod graph;

pub mod model;

mod chain;

pub mod finite;

mod kernel;

mod bound;

mod sampler;

pub mod plan;

mod run;

pub mod custom;

pub mod window;

pub mod mcmc;

pub mod estimate;

#[doc(hidden)]
pub mod testing;

pub use chain::chain_names;
pub use control::Control;
pub use error::{Error, Result};
pub use graph::{LabelledGraph, Labels};
pub use model::{BlumeCapel, FactorGraph, Ising, Model, Observable, PerVertex, Potts, Rows, Spins, Values};
pub use plan::Plan;
pub use random::fresh_seed;
pub use run::{Comparison, Draws, Receipt, Run, Timing, compare, sample, sample_with};
pub use sampler::{Epsilon, Options, Tally, method_names};
pub use simd::SimdLevel;

/// The version that receipts record. Within one version, a seed gives the same rows everywhere.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
