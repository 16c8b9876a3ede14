//! Marginals as text.

use std::fmt;

use super::{Marginals, Pair};
use crate::estimate::percent;

impl Marginals {
    /// The marginals in the `MAR` format of the UAI competitions.
    pub fn to_mar(&self) -> String {
        let law =
            |law: &Vec<f64>| law.iter().fold(format!(" {}", law.len()), |text, p| text + &format!(" {p:?}"));
        format!("MAR\n{}{}\n", self.labels.len(), self.probabilities.iter().map(law).collect::<String>())
    }
}

/// A number, with its error bar if it is an estimate.
fn figure(number: f64, error: Option<f64>) -> String {
    match error {
        Some(error) => format!("{number:.5} ± {error:.5}"),
        None if number > 0.0 && number < 1e-4 => format!("{number:.2e}"),
        None if number.abs() < 5e-7 => format!("{:.6}", 0.0),
        None => format!("{number:.6}"),
    }
}

/// A sum, whose last digits are rounding.
fn total(number: f64, error: Option<f64>) -> String {
    figure((number * 1e6).round() / 1e6, error)
}

impl fmt::Display for Marginals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows {
            None => writeln!(out, "Exact marginals.")?,
            Some(rows) => writeln!(
                out,
                "Marginals from {rows} exact rows. All error bars hold at once with confidence {}.",
                percent(self.confidence)
            )?,
        }
        let width = self.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(40);
        for (v, label) in self.labels.iter().enumerate() {
            write!(out, "{label:width$}")?;
            let names = self.names.as_ref().and_then(|names| names[v].as_ref());
            for (index, (value, &chance)) in self.values[v].iter().zip(&self.probabilities[v]).enumerate() {
                let state: &dyn fmt::Display = if let Some(names) = names { &names[index] } else { value };
                let error = self.errors.as_ref().map(|errors| errors[v][index]);
                write!(out, "  P({state}) = {}", figure(chance, error))?;
            }
            writeln!(out)?;
        }
        for pair @ Pair { labels: [first, second], .. } in &self.pairs {
            writeln!(
                out,
                "{first:width$}  {second:width$}  P(equal) = {}  mean product = {}  correlation = {}",
                figure(pair.agreement, pair.agreement_error),
                figure(pair.moment, pair.moment_error),
                pair.correlation
                    .map_or_else(|| "undefined".into(), |own| figure(own, pair.correlation_error))
            )?;
        }
        match self.ln_z {
            Some(ln_z) => write!(out, "ln Z = {}", total(ln_z, self.ln_z_error))?,
            None => write!(out, "ln Z is left to count, as it would take much longer")?,
        }
        match self.energy {
            Some(energy) => writeln!(out, "; mean energy = {}", total(energy, self.energy_error)),
            None => writeln!(out),
        }
    }
}
