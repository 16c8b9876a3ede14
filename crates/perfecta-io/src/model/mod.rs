//! Files that hold a whole model.

mod bif;
mod cnf;
pub(crate) mod coo;
pub(crate) mod dimod;
mod uai;

use std::path::Path;

use perfecta::Model;

use crate::error::{Error, Result, ensure};
use crate::label::canonical;
use crate::reader::Reader;
use crate::state::state_value;
use crate::summary::Content;
use crate::text::Text;

impl Reader {
    /// Reads a UAI or BIF network, a DIMACS formula, or dimod's JSON or COO text, whichever the file holds.
    ///
    /// `beta` is the inverse temperature of a dimod model, 1 by default. The others have none.
    pub fn model(&mut self, path: impl AsRef<Path>, beta: Option<f64>) -> Result<Model> {
        let text = Text::new(self.open(path.as_ref())?)?;
        let extension = text.origin.extension();
        if extension == "json" || text.head().next().is_some_and(|line| line.starts_with('{')) {
            self.content = Some(Content::Model("a model of dimod"));
            return dimod::read(text, beta.unwrap_or(1.0));
        }
        if extension == "coo" || text.head().any(|line| coo::vartype(line).is_some()) {
            self.content = Some(Content::Model("a model of dimod"));
            return coo::read(text, beta.unwrap_or(1.0));
        }
        ensure!(beta.is_none(), text.origin => 0, "only a dimod model has a beta");
        if extension == "bif" || text.head().any(bif::is_declaration) {
            self.content = Some(Content::Model("a Bayesian network"));
            bif::read(text)
        } else if extension == "uai" || text.head().take(10).any(uai::is_preamble) {
            self.content = Some(Content::Model("a UAI network"));
            uai::read(text)
        } else if extension == "cnf" || cnf::is_formula(&text) {
            self.content = Some(Content::Model("a formula"));
            cnf::read(text, self.options.all_variables)
        } else {
            Err(text
                .origin
                .error(0, "expected a UAI or BIF network, a DIMACS formula, or dimod's JSON or COO text"))
        }
    }

    /// The model conditioned on a file of UAI evidence, which gives variables and values by their positions.
    pub fn evidence(&mut self, path: impl AsRef<Path>, model: &Model) -> Result<Model> {
        uai::condition(Text::new(self.open(path.as_ref())?)?, model)
    }

    /// The column and the value that a text such as `dep=1` or `smoke=yes` names.
    pub fn clamp(model: &Model, text: &str) -> Result<(usize, i64)> {
        let invalid = || Error::invalid(format!("expected LABEL=VALUE with a whole number, not {text:?}"));
        let variable = |label: &str| -> Result<usize> {
            Ok(match model.variable(label) {
                Ok(variable) => variable,
                Err(_) => model.variable(&canonical(label.trim())?)?,
            })
        };
        // The name of a state may hold an equals sign too, as `>=7.5` does.
        for (place, _) in text.match_indices('=') {
            if let Some(variable) =
                variable(&text[..place]).ok().filter(|&v| model.columns().names(v).is_some())
            {
                return Ok((variable, state_value(model.columns(), variable, &text[place + 1..])?.into()));
            }
        }
        let (label, value) = text.rsplit_once('=').ok_or_else(invalid)?;
        Ok((variable(label)?, value.trim().parse().map_err(|_| invalid())?))
    }
}

/// How far the published, rounded probabilities of so many values may sum from 1.
fn rounding_tolerance(values: usize) -> f64 {
    (0.005 * values as f64).min(0.05)
}
