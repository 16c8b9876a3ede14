//! Restricted Boltzmann machines.

use super::energy::BETA;
use super::ising::{Ising, SPINS, needs_spins};
use super::{Kind, Variables};
use crate::error::{Result, require};
use crate::graph::{LabelledGraph, Labels};
use crate::model::{Argument, Fallback, Form, Model, PerVertex, Spec};

const WEIGHTS: Argument =
    Argument::new("weights", Form::Table, "FILE", "A row per visible unit and a column per hidden unit");
const VISIBLE_BIAS: Argument =
    Argument::new("visible-bias", Form::PerRow, "A", "A number, or one per visible unit")
        .or(Fallback::Number(0.0));
const HIDDEN_BIAS: Argument =
    Argument::new("hidden-bias", Form::PerColumn, "C", "A number, or one per hidden unit")
        .or(Fallback::Number(0.0));

pub(super) const RBM: Kind = Kind::new(
    "rbm",
    "Visible units v0, v1, ... and hidden units h0, h1, ... of weight \
     exp(beta (v W h + visible bias . v + hidden bias . h)).",
    &[WEIGHTS, VISIBLE_BIAS, HIDDEN_BIAS, SPINS.or(Fallback::Absent), BETA],
    build,
)
.with_variables(Variables::Own);

fn build(spec: &Spec) -> Result<Model> {
    let spins = spec.word("spins")?.ok_or_else(|| needs_spins(spec, "for its units, since machines"))?;
    let weights = spec.table("weights")?.expect("it is required");
    let hidden = weights.columns;
    let visible = weights.cells.len() / hidden;
    if let Some(cell) = weights.cells.iter().position(|weight| !weight.is_finite()) {
        let what = format!("finite, which that of v{} and h{} is not", cell / hidden, cell % hidden);
        return Err(spec.misfit("weights", &what));
    }
    let bonds = weights.cells.iter().enumerate().filter(|&(_, &weight)| weight != 0.0);
    let edges = bonds.map(|(cell, &weight)| (cell / hidden, visible + cell % hidden, weight));
    let units = |letter: char, count: usize| (0..count).map(move |unit| format!("{letter}{unit}"));
    let labels = Labels::named(units('v', visible).chain(units('h', hidden)).collect())?;
    let graph = LabelledGraph::from_weighted_edges(visible + hidden, edges)?.with_labels(labels)?;
    let field = [bias(spec, "visible-bias", visible)?, bias(spec, "hidden-bias", hidden)?].concat().into();
    Model::ising(&graph, &Ising { coupling: 1.0, field, beta: spec.real("beta")?, spins })
}

fn bias(spec: &Spec, name: &str, units: usize) -> Result<Vec<f64>> {
    match spec.numbers(name)? {
        PerVertex::Uniform(bias) => Ok(vec![bias; units]),
        PerVertex::Each(biases) => {
            let given = biases.len();
            require!(
                given == units,
                "the {name} has {given} values, but the weights have {units} such units"
            );
            Ok(biases)
        }
    }
}
