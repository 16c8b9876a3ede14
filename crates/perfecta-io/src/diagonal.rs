//! What the diagonal of a network of spins means.

use std::str::FromStr;

use perfecta::{LabelledGraph, PerVertex, Spins};

use crate::error::{Error, Result, quote};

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
            _ => Err(Error::invalid(format!("the diagonal is `field` or `ignore`, not {}", quote(text)))),
        }
    }
}

impl Diagonal {
    /// The meaning that was chosen, or the only one that fits. `spins` is `None` for variables of other values.
    ///
    /// The diagonal of a matrix multiplies squares, which are constant for spins of -1 and 1. In a list of terms,
    /// a self-loop is the usual way to write a linear one.
    pub fn settle(chosen: Option<Self>, graph: &LabelledGraph, spins: Option<Spins>) -> Result<Self> {
        graph.weights()?;
        let is_matrix = graph.provenance().is_matrix;
        let is_constant = is_matrix && spins == Some(Spins::PlusMinus);
        let (None, Some(&(vertex, weight)), false) = (chosen, graph.diagonal().first(), is_constant) else {
            return Ok(chosen.unwrap_or(Self::Ignore));
        };
        let label = crate::label::show(graph.labels(), vertex);
        let term = match is_matrix {
            true => format!("the cell ({label}, {label}) is {weight}, but the diagonal"),
            false => format!("the self-loop at {label} has the weight {weight}, which"),
        };
        Err(Error::invalid(format!(
            "{term} could be a linear term or mean nothing; give --diagonal field or --diagonal ignore"
        )))
    }

    /// The field of a model on the graph, with what its diagonal adds.
    pub fn add_to(self, field: PerVertex, graph: &LabelledGraph, coupling: f64) -> Result<PerVertex> {
        if self == Self::Ignore || graph.diagonal().is_empty() {
            return Ok(field);
        }
        if let Some([(vertex, _), _]) = graph.diagonal().array_windows().find(|[a, b]| a.0 == b.0) {
            let label = crate::label::show(graph.labels(), *vertex);
            return Err(Error::invalid(format!(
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
