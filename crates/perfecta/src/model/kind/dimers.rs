//! Perfect matchings, and the board on which those of a lattice are tilings.

use std::sync::Arc;

use super::{Kind, NETWORK, Variables};
use crate::error::{Error, Result, require};
use crate::graph::{LabelledGraph, aztec, has_perfect_matching};
use crate::model::{Columns, Factor, Model, PerVertex, Reduced, Table, reduce};

pub(super) const DIMERS: Kind = Kind::new(
    "dimers",
    "Perfect matchings, weighted by the product of their edges' weights.",
    &[NETWORK],
    |spec| Model::dimers(spec.graph()?),
)
.with_variables(Variables::Edges);

/// The squares of a board that the variables of a dimer model cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// The height and the width of the board.
    pub shape: [usize; 2],
    /// For each variable, the row-major numbers of its two squares.
    pub dominoes: Vec<[usize; 2]>,
}

impl Tiling {
    /// The board of a lattice of one or two dimensions, or of an Aztec diamond.
    fn of(graph: &LabelledGraph) -> Option<Self> {
        let edges = graph.graph().edges();
        let vertices = graph.graph().vertex_count();
        let order = (vertices / 2).isqrt();
        let is_aztec = || aztec::graph(order).is_ok_and(|diamond| diamond.edges().eq(edges.clone()));
        let (shape, squares) = match graph.shape() {
            Some(&[height, width]) => ([height, width], (0..vertices).collect()),
            Some(&[width]) => ([1, width], (0..vertices).collect()),
            None if 2 * order * (order + 1) == vertices && is_aztec() => {
                ([2 * order; 2], aztec::squares(order))
            }
            _ => return None,
        };
        Some(Self { shape, dominoes: edges.map(|(u, v)| [squares[u], squares[v]]).collect() })
    }
}

impl Model {
    /// Perfect matchings, weighted by the product of the graph's weights on their edges. The variables are those of
    /// [`Model::matching`].
    pub fn dimers(graph: &LabelledGraph) -> Result<Self> {
        let base = graph.graph();
        if base.edge_count() == 0 && base.vertex_count() > 0 {
            return Err(no_matching(""));
        }
        let weights = graph.weights()?;
        for ((u, v), weight) in base.edges().zip(weights.unwrap_or_default()) {
            let [u, v] = [u, v].map(|end| graph.labels().get(end));
            require!(*weight >= 0.0, "the weight of a dimer cannot be negative, but {u} - {v} has {weight}");
        }
        let matchings =
            Self::matching(graph, weights.map_or(1.0.into(), |weights| PerVertex::Each(weights.into())))?;
        let mut system = Arc::unwrap_or_clone(matchings.untempered);
        let ends = system.matching.take();
        let is_covered = |v| Factor {
            scope: base.arc_edges()[base.arcs(v)].into(),
            table: Table::Clause(vec![0; base.degree(v)].into()),
        };
        let mut system = system.with_factors((0..base.vertex_count()).map(is_covered));
        system.dimers = ends;
        let system = Arc::new(system);
        let columns = Columns { tiling: Tiling::of(graph).map(Arc::new), ..matchings.columns };
        Ok(Self { name: "dimers", columns, untempered: system.clone(), system, ..matchings })
    }

    /// Clamps dimers, and fails unless a perfect matching is left. No method then has to search for one in vain.
    pub(in crate::model) fn reduced_dimers(&self) -> Result<Reduced> {
        // The clause of a vertex without edges is the only constant.
        let reduced =
            reduce::reduce(&self.system, &self.clamps).ok().filter(|_| self.system.constants().is_empty());
        let is_feasible =
            |reduced: &Reduced| has_perfect_matching(reduced.system.dimers().unwrap_or_default());
        let condition = if self.clamps.is_empty() { "" } else { " that agrees with the given values" };
        reduced.filter(is_feasible).ok_or_else(|| no_matching(condition))
    }
}

fn no_matching(condition: &str) -> Error {
    Error::Infeasible(format!("the graph has no perfect matching{condition}"))
}
