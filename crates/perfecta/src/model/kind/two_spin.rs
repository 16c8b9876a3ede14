//! Two-spin systems, of which the hard-core model is one.

use super::{GRAPH, Kind};
use crate::error::{Result, require};
use crate::graph::LabelledGraph;
use crate::model::{Argument, Bond, Form, Interned, Model, PerVertex, Site};
use crate::real::Weight;

const FUGACITY: Argument = Argument::new(
    "fugacity",
    Form::PerVertex,
    "L",
    "The weight of an occupied vertex: a number, or one for each",
);

pub(super) const HARD_CORE: Kind = Kind::new(
    "hardcore",
    "Independent sets, weighted by the product of their members' fugacities.",
    &[GRAPH, FUGACITY],
    |spec| Model::hard_core(spec.graph()?, spec.numbers("fugacity")?),
)
.taking_lattices();

const BETA: Argument = Argument::new("beta", Form::Real, "B", "The weight of a 1-1 edge");
const GAMMA: Argument = Argument::new("gamma", Form::Real, "C", "The weight of a 0-0 edge");
const LAMBDA: Argument =
    Argument::new("lambda", Form::PerVertex, "L", "The weight of a 1: a number, or one per vertex");

pub(super) const TWO_SPIN: Kind = Kind::new(
    "two-spin",
    "Values 0 and 1, with weight beta per 1-1 edge, gamma per 0-0 edge and lambda per 1.",
    &[GRAPH, BETA, GAMMA, LAMBDA],
    |spec| Model::two_spin(spec.graph()?, spec.real("beta")?, spec.real("gamma")?, spec.numbers("lambda")?),
)
.taking_lattices();

const NON_NEGATIVE: &str = "a finite number that is not negative";

fn is_weight(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

impl Model {
    /// Independent sets, weighted by the product of the fugacities of their members.
    pub fn hard_core(graph: &LabelledGraph, fugacity: impl Into<PerVertex>) -> Result<Self> {
        two_spin("hardcore", graph, [0.0, 1.0], "fugacity", &fugacity.into())
    }

    /// Values 0 and 1, with weight `beta` per 1-1 edge, `gamma` per 0-0 edge and `lambda` per 1.
    pub fn two_spin(
        graph: &LabelledGraph,
        beta: f64,
        gamma: f64,
        lambda: impl Into<PerVertex>,
    ) -> Result<Self> {
        require!(is_weight(beta), "beta must be {NON_NEGATIVE}, not {beta}");
        require!(is_weight(gamma), "gamma must be {NON_NEGATIVE}, not {gamma}");
        two_spin("two-spin", graph, [beta, gamma], "lambda", &lambda.into())
    }
}

fn two_spin(
    name: &'static str,
    graph: &LabelledGraph,
    [beta, gamma]: [f64; 2],
    field: &str,
    odds: &PerVertex,
) -> Result<Model> {
    let odds = odds.checked(field, graph.labels(), NON_NEGATIVE, is_weight)?;
    let sites = odds.map(|&odds| Site::new([Weight::ONE, Weight::plain(odds)]));
    let bond = Bond::Table { columns: 2, entries: [gamma, 1.0, 1.0, beta].map(Weight::plain).into() };
    Model::on_graph(name, graph, [0, 1].into(), sites, Interned::uniform(bond, graph.graph().edge_count()))
}
