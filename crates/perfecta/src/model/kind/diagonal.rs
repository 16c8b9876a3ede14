//! What the diagonal of a network of spins means.

use std::str::FromStr;

use super::Spins;
use crate::error::{Error, Result, Spelling};
use crate::graph::LabelledGraph;
use crate::model::{Argument, Fallback, Form, PerVertex, Spec};

pub(super) const DIAGONAL: Argument = Argument::new(
    "diagonal",
    Form::Word,
    "field|ignore",
    "What a weighted self-loop or a diagonal cell means; field adds it to the field, times the coupling",
)
.or(Fallback::Absent);

/// The spec's field, with what the diagonal of its graph adds.
pub(super) fn field_with_diagonal(
    spec: &Spec,
    graph: &LabelledGraph,
    coupling: f64,
    spins: Option<Spins>,
) -> Result<PerVertex> {
    Diagonal::of_spec(spec, graph, spins)?.add_to(spec.numbers("field")?, graph, coupling)
}

/// The meaning of a weighted self-loop or a diagonal cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    /// A linear term, as in a QUBO. It is added to the field, times the coupling.
    Field,
    /// Nothing.
    Ignore,
}

impl FromStr for Diagonal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "field" => Ok(Self::Field),
            "ignore" => Ok(Self::Ignore),
            _ => Err(Error::Invalid(format!("the diagonal is `field` or `ignore`, not {text:?}"))),
        }
    }
}

impl Diagonal {
    pub(super) fn of_spec(spec: &Spec, graph: &LabelledGraph, spins: Option<Spins>) -> Result<Self> {
        Self::settle(spec.word("diagonal")?, graph, spins, spec.spelling())
    }

    /// The meaning that was chosen, or the only one that fits. `spins` is `None` for variables of other values.
    ///
    /// The diagonal of a matrix multiplies squares, which are constant for spins of -1 and 1. In a list of terms,
    /// a self-loop is the usual way to write a linear one.
    pub fn settle(
        chosen: Option<Self>,
        graph: &LabelledGraph,
        spins: Option<Spins>,
        spelling: Spelling,
    ) -> Result<Self> {
        graph.weights()?;
        let is_matrix = graph.provenance().is_matrix;
        let is_constant = is_matrix && spins == Some(Spins::PlusMinus);
        let (None, Some(&(vertex, weight)), false) = (chosen, graph.diagonal().first(), is_constant) else {
            return Ok(chosen.unwrap_or(Self::Ignore));
        };
        let label = graph.labels().quoted(vertex);
        let term = match is_matrix {
            true => format!("the cell ({label}, {label}) is {weight}, but the diagonal"),
            false => format!("the self-loop at {label} has the weight {weight}, which"),
        };
        let [field, ignore] = ["field", "ignore"].map(|word| spelling.setting("diagonal", word));
        Err(graph
            .provenance()
            .fault(format!("{term} could be a linear term or mean nothing; give {field} or {ignore}")))
    }

    /// The field of a model on the graph, with what its diagonal adds.
    pub fn add_to(self, field: PerVertex, graph: &LabelledGraph, coupling: f64) -> Result<PerVertex> {
        if self == Self::Ignore || graph.diagonal().is_empty() {
            return Ok(field);
        }
        if let Some([(vertex, _), _]) = graph.diagonal().array_windows().find(|[a, b]| a.0 == b.0) {
            let label = graph.labels().quoted(*vertex);
            return Err(graph.provenance().fault(format!(
                "the self-loop at {label} is listed twice; list it once, with its whole weight"
            )));
        }
        let mut field = match field {
            PerVertex::Uniform(value) => vec![value; graph.labels().len()],
            PerVertex::Each(values) => values,
        };
        // The model reports a field of the wrong length.
        if field.len() == graph.labels().len() {
            graph.diagonal().iter().for_each(|&(vertex, weight)| field[vertex] += coupling * weight);
        }
        Ok(field.into())
    }
}
