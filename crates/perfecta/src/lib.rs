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
//! A [`LabelledGraph`] and parameters make a [`Model`], a [`Plan`] picks a method for each of its parts, and a [`Run`]
//! draws [`Rows`] and writes a [`Receipt`]. [`sample`] does the last two at once. Taken one by one, they show the plan
//! first, and stream any number of rows in constant memory:
//!
//! ```
//! use perfecta::{Control, Error, Ising, LabelledGraph, Model, Options, Plan, Run};
//!
//! let graph = LabelledGraph::from_edges(4, [(0, 1), (1, 2), (2, 3)])?;
//! let model = Model::ising(&graph, &Ising { coupling: 0.5, ..Ising::default() })?.given([(0, 1)])?;
//!
//! let (rows, seed, control) = (100_000, 1, Control::default());
//! let plan = Plan::new(&model, rows, &Options::default(), &control)?;
//! println!("{plan}");
//!
//! // The first closure runs on the threads that draw. The second gets its results here, in order.
//! let mut sum = 0;
//! Run::new(plan, seed, &control)?.stream(
//!     0..rows,
//!     &control,
//!     |batch| Ok((0..batch.len()).map(|row| batch.get(row, 1)).sum::<i32>()),
//!     |part| {
//!         sum += part;
//!         Ok::<(), Error>(())
//!     },
//! )?;
//! assert!((f64::from(sum) / rows as f64 - 0.5f64.tanh()).abs() < 0.015);
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Options`] can change the plan, and so the rows. A [`Control`] sets threads and cancellation, and cannot. The
//! modules hold everything other than whole exact rows. Files are read and written by the crate `perfecta-io`.

// A type that a public signature mentions must be exported below, so none leaks by accident.
#![warn(unnameable_types)]

// Each layer uses only those above it.
mod error;
pub mod limits;

mod choice;

mod simd;

mod control;

// The Python tests compare its enclosures with mpmath's.
#[doc(hidden)]
pub mod real;

mod random;

mod graph;

mod model;

mod chain;

mod kernel;

mod certificate;

mod inference;

mod method;

mod plan;

mod run;

pub mod custom;

pub mod window;

pub mod mcmc;

pub mod estimate;

#[cfg(feature = "analysis")]
pub mod analysis;

#[doc(hidden)]
pub mod testing;

#[cfg(test)]
mod layers;

pub use chain::chain_names;
pub use control::Control;
pub use error::{Advice, Assessment, Error, Refusal, Result, Spelling, Standing};
pub use graph::{EdgeList, Graph, LabelledGraph, Labels, Provenance, WeightConflict};
pub use method::{Epsilon, Method, Options, Tally};
pub use model::{
    BlumeCapel, FactorGraph, Ising, Model, Observable, Observer, PerVertex, Potts, Rows, Spins, Values,
};
pub use plan::{PartReport, Plan};
pub use random::fresh_seed;
pub use run::{Comparison, Draws, Receipt, Run, Timing, compare, sample, sample_with};
pub use simd::SimdLevel;

/// The version that receipts record. Within one version, a seed gives the same rows everywhere.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
