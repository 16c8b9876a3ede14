//! Models that only describe the columns of a table.

use std::sync::Arc;

use super::{Interned, Model, Site, System};
use crate::graph::{Graph, Labels};

impl Model {
    /// Independent uniform variables with these labels and this shape. Variable `v` has the values of `like(v)`.
    pub(crate) fn layout(
        &self,
        labels: Labels,
        shape: Option<Vec<usize>>,
        like: impl Fn(usize) -> usize,
    ) -> Self {
        let values = self.values.select((0..labels.len()).map(like));
        let graph = Arc::new(Graph::from_pairs(labels.len(), std::iter::empty()));
        let system =
            System::pairwise(graph, values.map(|own| Site::Flat(own.len())), Interned::distinct(Vec::new()));
        Self {
            shape,
            is_nominal: self.is_nominal,
            ..Self::new(self.name, labels, values, system).expect("a table has a column")
        }
    }
}
