//! Simple undirected graphs: adjacency arrays, labels, generators, components and scan orders.

mod adjacency;
mod components;
mod edge_list;
mod generators;
mod labelled;
mod labels;
mod lattice;
mod scan;

pub use adjacency::Graph;
pub use components::Components;
pub use edge_list::{EdgeList, WeightConflict};
pub use labelled::{LabelledGraph, Provenance};
pub use labels::Labels;
pub use lattice::Lattice;
pub(crate) use lattice::MAX_DIMENSION;
pub(crate) use scan::Scan;
