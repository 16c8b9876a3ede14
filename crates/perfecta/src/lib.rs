//! Exact samples from discrete models: colourings, hard-core, Ising, Potts, two-spin systems and factor graphs.
//!
//! ```
//! use perfecta::{LabelledGraph, Request, Spec};
//!
//! let model = Spec::new("coloring")?.with("graph", LabelledGraph::generate("petersen")?)?.with("q", 7)?.build()?;
//! let draws = Request::new(&model).rows(1000).sample(1)?;
//! assert!(draws.receipt.exact);
//! assert!(draws.rows.iter().all(|row| row[0] != row[1]));
//! # Ok::<(), perfecta::Error>(())
//! ```
//!
//! A [`Spec`] names a [`Model`], a [`Request`] asks for rows of it, its [`Plan`] picks a method for each part, and a
//! [`Run`] draws [`Rows`] and writes a [`Receipt`]. Taken one by one, they show the plan first, and stream any number
//! of rows in constant memory:
//!
//! ```
//! use perfecta::{Control, Error, LabelledGraph, Request, Run, Spec};
//!
//! let graph = LabelledGraph::from_edges(4, [(0, 1), (1, 2), (2, 3)])?;
//! let model = Spec::new("ising")?.with("graph", graph)?.with("coupling", 0.5)?.build()?.given([(0, 1)])?;
//!
//! let control = Control::default();
//! let plan = Request::new(&model).rows(100_000).plan(&control)?;
//! println!("{plan}");
//!
//! // The first closure runs on the threads that draw. The second gets its results here, in order.
//! let mut sum = 0;
//! Run::new(plan, perfecta::fresh_seed()?, &control)?.stream(
//!     0..100_000,
//!     &control,
//!     |batch| Ok(batch.slices::<i8>().unwrap().map(|row| i32::from(row[1])).sum::<i32>()),
//!     |part| {
//!         sum += part;
//!         Ok::<(), Error>(())
//!     },
//! )?;
//! assert!((f64::from(sum) / 1e5 - 0.5f64.tanh()).abs() < 0.02);
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Options`] can change the plan, and so the rows. A [`Control`] sets threads and cancellation, and cannot. The
//! modules hold the rest. Files are read and written by the crate `perfecta-io`.

// A type that a public signature mentions must be exported below, so none leaks by accident.
#![warn(unnameable_types)]
#![warn(missing_debug_implementations)]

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

mod sat;

mod model;

mod chain;

mod kernel;

mod certificate;

mod inference;

mod method;

mod plan;

mod window;

pub mod mcmc;

mod job;

pub mod custom;

pub mod estimate;

#[cfg(feature = "analysis")]
pub mod analysis;

#[doc(hidden)]
#[allow(missing_debug_implementations)]
pub mod testing;

#[cfg(test)]
mod layers;

pub use chain::chain_names;
pub use control::Control;
pub use error::{Advice, Assessment, Error, Refusal, Result, Spelling, Standing};
pub use graph::{EdgeList, Graph, LabelledGraph, Labels, Lattice, Provenance, WeightConflict};
pub use job::{
    Comparison, Draws, Imputation, PartReceipt, Plan, Receipt, Request, Run, Shard, Timing, compare,
    run_many, sample, sample_many, sample_with,
};
pub use method::{Epsilon, Method, Options, Tally};
pub use model::{
    Argument, BlumeCapel, Cnf, Columns, Diagonal, Domain, FactorGraph, Fallback, Form, Ising, Kind, Model,
    NumberTable, Observable, Observer, PerVertex, Potts, Rows, Spec, Spins, Tiling, Value, Values, Variables,
};
pub use plan::PartReport;
pub use random::fresh_seed;
pub use simd::SimdLevel;

/// The version that receipts record. Within one version, a seed gives the same rows everywhere.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
