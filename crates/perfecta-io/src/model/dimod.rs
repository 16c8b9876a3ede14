//! Binary quadratic models, as dimod's `to_serializable` writes them.

use std::io::BufReader;

use perfecta::{Labels, Model, Spins};
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result, ensure};
use crate::label::check_encoding;
use crate::matrix::{Diagonal, Matrix};
use crate::text::Text;

#[derive(Deserialize)]
struct Serialized {
    variable_labels: Vec<Value>,
    variable_type: Vartype,
    #[serde(default)]
    offset: f64,
    linear_biases: Vec<f64>,
    quadratic_biases: Vec<f64>,
    quadratic_head: Vec<usize>,
    quadratic_tail: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Vartype {
    Spin,
    Binary,
}

pub(super) fn read(mut text: Text, beta: f64) -> Result<Model> {
    let parsed = serde_json::from_reader(BufReader::new(&mut text));
    text.check_cancelled()?;
    let origin = &text.origin;
    let model: Serialized =
        parsed.map_err(|error| origin.error(0, format!("not a binary quadratic model of dimod: {error}")))?;
    let (variables, terms) = (model.variable_labels.len(), model.quadratic_biases.len());
    ensure!(model.linear_biases.len() == variables, origin => 0, "there are {variables} labels, but {} linear biases", model.linear_biases.len());
    ensure!(
        model.quadratic_head.len() == terms && model.quadratic_tail.len() == terms,
        origin => 0,
        "the quadratic biases, heads and tails differ in number"
    );
    model.build(beta).map_err(|error| origin.error(0, error))
}

impl Serialized {
    fn build(self, beta: f64) -> Result<Model> {
        let name = |label: &Value| label.as_str().map_or_else(|| python_repr(label), String::from);
        let names: Vec<String> = self.variable_labels.iter().map(name).collect();
        names.iter().try_for_each(|name| check_encoding(name))?;
        let pairs = self.quadratic_head.iter().zip(&self.quadratic_tail);
        if let Some((index, _)) = pairs.clone().find(|(head, tail)| head == tail) {
            return Err(Error::invalid(format!("variable {index} interacts with itself")));
        }
        // dimod adds the biases of (a, b) and (b, a).
        let terms = pairs.zip(&self.quadratic_biases).map(|((&a, &b), &bias)| (a.min(b), a.max(b), bias));
        let graph = Matrix::sparse(Labels::named(names)?, terms)?.couplings(Diagonal::Zero)?;
        let spins = match self.variable_type {
            Vartype::Spin => Spins::PlusMinus,
            Vartype::Binary => Spins::ZeroOne,
        };
        Ok(Model::quadratic(&graph, &self.linear_biases, self.offset, spins, beta)?)
    }
}

/// A label as Python prints it. dimod writes a tuple as a list.
fn python_repr(label: &Value) -> String {
    match label {
        Value::String(text) => format!("'{text}'"),
        Value::Array(items) => {
            let parts: Vec<String> = items.iter().map(python_repr).collect();
            format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
        }
        other => other.to_string(),
    }
}
