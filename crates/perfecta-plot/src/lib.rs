//! Charts as SVG or PNG bytes. The font, DejaVu Sans, is built in, so no system font is needed.
//!
//! A [`Chart`] is a grid of [`Panel`]s, each with some [`Series`]. [`Chart::mixing`] and
//! [`Chart::coupling`] make those of the reports on chains, and [`Chart::audit`] that of an audit.

mod audit;
mod chains;
mod chart;
mod draw;

pub use chart::{Chart, Format, Mark, Panel, Series};
