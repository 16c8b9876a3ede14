//! The Ising model.

use super::diagonal::{DIAGONAL, field_with_diagonal};
use super::energy::{BETA, COUPLING, FIELD, Scale, network, polynomial_site};
use super::{Kind, NETWORK};
use crate::error::{Error, Result};
use crate::graph::LabelledGraph;
use crate::model::{Argument, Bond, Fallback, Form, Model, PerVertex, Spec};
use std::sync::Arc;

pub(super) const SPINS: Argument = Argument::new(
    "spins",
    Form::Word,
    "pm1|01",
    "The values of a spin, which a matrix of couplings must state",
);

pub(super) const ISING: Kind = Kind::new(
    "ising",
    "Spins of weight exp(beta (coupling * sum of w x x' over edges + sum of field * x)).",
    &[NETWORK, COUPLING, FIELD, BETA, SPINS.or(Fallback::Word("pm1")), DIAGONAL],
    build,
)
.taking_lattices();

fn build(spec: &Spec) -> Result<Model> {
    if spec.get("spins").is_none() && spec.graph()?.needs_coding() {
        return Err(needs_spins(spec, "with a matrix, since networks"));
    }
    let spins = spec.word("spins")?.unwrap_or_default();
    let (graph, coupling) = network(spec)?;
    let field = field_with_diagonal(spec, &graph, coupling, Some(spins))?;
    Model::ising(&graph, &Ising { coupling, field, beta: spec.real("beta")?, spins })
}

pub(super) fn needs_spins(spec: &Spec, because: &str) -> Error {
    let [plus_minus, zero_one] = ["pm1", "01"].map(|coding| spec.spelling().setting("spins", coding));
    spec.needs(&format!("{plus_minus} or {zero_one} {because} are fitted in both codings"))
}

/// The two values of an Ising spin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spins {
    /// -1 and 1.
    #[default]
    PlusMinus,
    /// 0 and 1.
    ZeroOne,
}

impl Spins {
    /// `pm1` or `01`.
    pub fn name(self) -> &'static str {
        if self == Self::ZeroOne { "01" } else { "pm1" }
    }
}

impl std::str::FromStr for Spins {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "pm1" => Ok(Self::PlusMinus),
            "01" => Ok(Self::ZeroOne),
            _ => Err(Error::Invalid(format!("spins must be pm1 or 01, not {text:?}"))),
        }
    }
}

/// The weight `exp(beta (coupling * sum of w x x' over edges + sum of field * x))`, with `w` from the graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Ising {
    /// Multiplies every edge weight. Positive is ferromagnetic.
    pub coupling: f64,
    /// The field, or threshold, of each vertex.
    pub field: PerVertex,
    /// The inverse temperature.
    pub beta: f64,
    /// The values of a spin.
    pub spins: Spins,
}

impl Default for Ising {
    fn default() -> Self {
        Self { coupling: 1.0, field: 0.0.into(), beta: 1.0, spins: Spins::PlusMinus }
    }
}

impl Model {
    /// An Ising model.
    pub fn ising(graph: &LabelledGraph, ising: &Ising) -> Result<Self> {
        let spins: Arc<[i32]> = [if ising.spins == Spins::ZeroOne { 0 } else { -1 }, 1].into();
        let scale = Scale::new(ising.beta)?;
        let fields =
            ising.field.checked("field", graph.labels(), scale.fields(), |field| scale.is_field(field))?;
        let sites = fields.map(|&field| polynomial_site(&spins, field, 0.0));
        let bonds = scale
            .bonds(graph, ising.coupling, |coupling| Bond::Product { coupling, spins: spins.clone() })?;
        Ok(Self::on_graph("ising", graph, spins, sites, bonds)?.tempered(ising.beta))
    }
}
