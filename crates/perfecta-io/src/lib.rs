//! Files for Perfecta: graphs, tables and models in, rows and pictures out.
//!
//! A [`Reader`] reads every kind of input, and a [`Matrix`] applies the same rules to arrays in memory. An
//! [`Encoder`] turns rows into a [`Format`] on the threads that drew them, and a [`Writer`] puts the result into
//! an [`OutputFile`].
//!
//! ```
//! use perfecta::{Control, Model};
//! use perfecta_io::{Encoder, Format, Reader, Writer};
//!
//! let graph = Reader::new(&Control::default()).graph("path:3")?;
//! let model = Model::hard_core(&graph, 1.0)?;
//! let encoder = Encoder::new(Format::Csv, model.columns());
//! let mut csv = Vec::new();
//! let mut writer = Writer::new(&encoder, 1, &mut csv)?;
//! writer.write(encoder.encode(model.columns().blank_rows(1))?)?;
//! writer.finish()?;
//! assert_eq!(csv, b"0,1,2\n0,0,0\n");
//! # Ok::<(), perfecta_io::Error>(())
//! ```

mod argument;
mod edges;
mod error;
mod foreign;
mod graph;
mod label;
mod limits;
mod market;
mod matrix;
mod model;
mod options;
mod reader;
mod state;
mod summary;
mod table;
mod text;
mod transitions;
mod weight;
mod write;

pub use error::{Error, Result};
pub use label::match_labels;
pub use matrix::Matrix;
pub use options::{Delimiter, ReadOptions};
pub use reader::Reader;
pub use state::state_value;
pub use summary::coding;
pub use table::AuditColumns;
pub use table::{Answers, answer, answer_columns};
pub use weight::Weight;
pub use write::{Batch, Encoder, Format, OutputFile, Scores, Writer, escaped, escaped_lines, picture};
