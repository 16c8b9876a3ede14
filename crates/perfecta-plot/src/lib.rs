//! Charts as SVG or PNG bytes. The font, DejaVu Sans, is built in, so no system font is needed.
//!
//! [`Chart::mixing`], [`Chart::coupling`] and [`Chart::audit`] each make the chart of one of the library's reports.
//!
//! ```
//! use perfecta::{LabelledGraph, Model};
//! use perfecta_plot::{Chart, Format};
//!
//! let model = Model::coloring(&LabelledGraph::generate("path:3")?, 5)?;
//! let report = model.mixing(None, &Default::default(), &Default::default())?;
//! assert!(Chart::mixing(&report, None)?.render(Format::Png)?.starts_with(b"\x89PNG"));
//! # Ok::<(), perfecta::Error>(())
//! ```

mod audit;
mod chains;
mod chart;
mod draw;

pub use chart::{Chart, Format};

/// The Rust examples of the manual. They are tested here, since one of them draws a chart.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/chains.md")]
#[doc = include_str!("../../../docs/ground-truth.md")]
#[doc = include_str!("../../../docs/own-chain.md")]
struct Manual;
