//! Simple undirected graphs: adjacency arrays, labels, generators, components and scan orders.

mod adjacency;
mod components;
mod generators;
mod labelled;
mod labels;
mod scan;

pub use adjacency::Graph;
pub use components::Components;
pub use labelled::{EdgeList, LabelledGraph, WeightConflict};
pub use labels::Labels;
pub(crate) use scan::Scan;
