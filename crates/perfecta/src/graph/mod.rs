//! Simple undirected graphs: adjacency arrays, labels, generators, components, scan orders and embeddings.

mod adjacency;
pub(crate) mod aztec;
mod bisection;
mod components;
mod edge_list;
mod embedding;
mod generators;
mod labelled;
mod labels;
mod lattice;
mod perfect;
mod scan;

pub use adjacency::Graph;
pub(crate) use bisection::bisect;
pub use components::Components;
pub(crate) use components::{join, root};
pub use edge_list::{EdgeList, WeightConflict};
pub(crate) use embedding::Embedding;
pub(crate) use generators::generator_forms;
pub use labelled::{LabelledGraph, Provenance};
pub use labels::Labels;
pub use lattice::Lattice;
pub(crate) use lattice::MAX_DIMENSION;
pub(crate) use perfect::has_perfect_matching;
pub(crate) use scan::Scan;
