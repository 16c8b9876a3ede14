//! The Blume-Capel model.

use super::diagonal::{DIAGONAL, field_with_diagonal};
use super::energy::{COUPLING, FIELD, FINITE, Scale, network, polynomial_site};
use super::{Kind, NETWORK};
use crate::error::{Result, require};
use crate::graph::LabelledGraph;
use crate::model::{Argument, Bond, Fallback, Form, Interned, Model, PerVertex, Spec, check_values};
use std::sync::Arc;

const VALUES: Argument = Argument::new(
    "values",
    Form::Integers,
    "-1,0,1",
    "The values of every variable, which are whole numbers",
);
const QUADRATIC: Argument = Argument::new(
    "quadratic",
    Form::PerVertex,
    "A",
    "Multiplies a value's square: a number, or one per vertex",
)
.or(Fallback::Number(0.0));

pub(super) const BLUME_CAPEL: Kind = Kind::new(
    "blume-capel",
    "Whole numbers of weight exp(coupling * sum of w x x' over edges + sum of field * x + sum of quadratic * x^2).",
    &[NETWORK, VALUES, FIELD, QUADRATIC, COUPLING, DIAGONAL],
    build,
);

fn build(spec: &Spec) -> Result<Model> {
    let numbers = spec.list("values")?.unwrap_or_default();
    let values: Vec<i32> = numbers.iter().map(|&number| number as i32).collect();
    if !values.iter().map(|&value| f64::from(value)).eq(numbers.iter().copied()) {
        return Err(spec.misfit("values", "whole numbers, such as -1,0,1"));
    }
    let (graph, coupling) = network(spec)?;
    let field = field_with_diagonal(spec, &graph, coupling, None)?;
    Model::blume_capel(&graph, &BlumeCapel { values, coupling, field, quadratic: spec.numbers("quadratic")? })
}

/// The weight `exp(coupling * sum of w x x' over edges + sum of field * x + sum of quadratic * x^2)`.
#[derive(Clone, Debug, PartialEq)]
pub struct BlumeCapel {
    /// The values of every variable, in any order.
    pub values: Vec<i32>,
    /// Multiplies every edge weight.
    pub coupling: f64,
    /// The linear term of each vertex.
    pub field: PerVertex,
    /// The quadratic term of each vertex.
    pub quadratic: PerVertex,
}

impl Model {
    /// A Blume-Capel model, for networks of ordinal variables.
    pub fn blume_capel(graph: &LabelledGraph, model: &BlumeCapel) -> Result<Self> {
        check_values(&model.values)?;
        let mut spins = model.values.clone();
        spins.sort_unstable();
        let largest = spins.iter().map(|spin| spin.unsigned_abs()).max().unwrap_or(0);
        require!(
            spins.len() <= 256 && largest <= 10_000,
            "there can be at most 256 values, none beyond 10000"
        );
        let (spins, scale): (Arc<[i32]>, _) = (spins.into(), Scale::new(f64::from(largest.max(1).pow(2)))?);
        let labels = graph.labels();
        let fields = model.field.checked("field", labels, scale.fields(), |field| scale.is_field(field))?;
        let squares =
            model.quadratic.checked("quadratic term", labels, FINITE, |term| scale.is_finite(term))?;
        let sites =
            Interned::keyed((0..labels.len()).map(|v| (fields.id(v), squares.id(v))), |&(field, square)| {
                polynomial_site(&spins, fields.items()[field], squares.items()[square])
            });
        let bonds = scale
            .bonds(graph, model.coupling, |coupling| Bond::Product { coupling, spins: spins.clone() })?;
        Self::on_graph("blume-capel", graph, spins, sites, bonds)
    }
}
