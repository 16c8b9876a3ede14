//! Binary quadratic models in dimod's COO text: a line `# vartype=SPIN`, then `u v bias` for each term.

use perfecta::{Labels, Model, Spins};

use super::dimod::quadratic_model;
use crate::error::{Result, ensure, quote};
use crate::limits::NO_ROOM;
use crate::text::Text;

/// The word after `vartype=` or `vartype:`, if the line is such a comment.
pub(crate) fn vartype(line: &str) -> Option<&str> {
    let (_, rest) = line.trim_start().strip_prefix('#')?.split_once("vartype")?;
    rest.strip_prefix(['=', ':'])?.split_whitespace().next()
}

pub(super) fn read(mut text: Text, beta: f64) -> Result<Model> {
    let mut spins = None;
    let mut terms: Vec<([u64; 2], f64)> = Vec::new();
    while text.advance()? {
        let line = text.line().trim();
        if let Some(name) = vartype(line) {
            ensure!(
                ["SPIN", "BINARY"].contains(&name),
                text,
                "the vartype is SPIN or BINARY, not {}",
                quote(name)
            );
            let own = if name == "SPIN" { Spins::PlusMinus } else { Spins::ZeroOne };
            ensure!(*spins.get_or_insert(own) == own, text, "a second line gives another vartype");
        } else if !line.is_empty() && !line.starts_with('#') {
            let mut words = line.split_whitespace();
            let ends = [text.parse(words.next(), "a variable")?, text.parse(words.next(), "a variable")?];
            let bias: f64 = text.parse(words.next(), "a bias")?;
            ensure!(
                bias.is_finite() && words.next().is_none(),
                text,
                "a term is two variables and a finite bias"
            );
            ensure!(terms.try_reserve(1).is_ok(), text, "{NO_ROOM}");
            terms.push((ends, bias));
        }
    }
    let fault = "the coding is not stated; put the line `# vartype=SPIN` or `# vartype=BINARY` first";
    let spins = spins.ok_or_else(|| text.origin.error(0, fault))?;
    build(&terms, spins, beta).map_err(|error| text.origin.error(0, error))
}

/// The variables are those that occur, in ascending order. A term of a variable with itself is its linear bias.
fn build(terms: &[([u64; 2], f64)], spins: Spins, beta: f64) -> Result<Model> {
    let mut numbers: Vec<u64> = terms.iter().flat_map(|(ends, _)| *ends).collect();
    numbers.sort_unstable();
    numbers.dedup();
    let column = |number: u64| numbers.partition_point(|&own| own < number);
    let mut linear = vec![0.0; numbers.len()];
    terms.iter().filter(|([u, v], _)| u == v).for_each(|&([u, _], bias)| linear[column(u)] += bias);
    let pairs = terms.iter().filter(|([u, v], _)| u != v).map(|&([u, v], bias)| (column(u), column(v), bias));
    let labels = Labels::named(numbers.iter().map(u64::to_string).collect())?;
    quadratic_model(labels, &linear, pairs, 0.0, spins, beta)
}
