//! Literal weights, in the three ways that model counters write them.

use std::collections::BTreeMap;

use perfecta::Cnf;

use crate::error::{Origin, Result, ensure, quote};
use crate::text::Text;

/// How a file gives its weights. One file has one way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// `c p weight L W 0`. A literal without a weight has 1 minus that of its negation, or 1 if that has none either.
    Competition,
    /// `w V P`. The negation has 1 - P, a P of -1 means 1 for both, and a variable without a line has 1/2 for both.
    Cachet,
    /// `w L W 0`, or `w L W` for both literals. Tools disagree on a missing literal, so that is an error.
    BothLiterals,
    /// `c weights P1 N1 P2 N2 ...`, as miniC2D and PySDD read it.
    List,
}

/// The weights that a file has given so far.
#[derive(Default)]
pub(super) struct Weights {
    /// With the line that first showed it.
    dialect: Option<(Dialect, u32)>,
    /// For each variable, the weights of its negative and its positive literal, and the line that gave the last.
    variables: BTreeMap<usize, ([Option<f64>; 2], u32)>,
}

impl Weights {
    /// Reads the words after the beginning of a line. Lines that begin with `w` are passed as Cachet's.
    pub fn read<'a>(
        &mut self,
        text: &Text,
        mut dialect: Dialect,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        if dialect == Dialect::List {
            for (place, word) in words.enumerate() {
                self.set(text, 1 + place / 2, place % 2 == 0, weight(text, Some(word))?)?;
            }
        } else {
            let literal: i32 = text.parse(words.next(), "a literal")?;
            self.set(text, literal.unsigned_abs() as usize, literal > 0, weight(text, words.next())?)?;
            let end = words.next();
            ensure!(
                matches!(end, None | Some("0")) && words.next().is_none(),
                text,
                "expected one literal and its weight"
            );
            if dialect == Dialect::Cachet && (literal < 0 || end.is_some()) {
                dialect = Dialect::BothLiterals;
            }
        }
        let (known, line) = self.dialect.get_or_insert((dialect, text.number));
        match (*known, dialect) {
            (Dialect::Cachet, Dialect::BothLiterals) => *known = dialect,
            (Dialect::BothLiterals, Dialect::Cachet) => {}
            _ => {
                ensure!(*known == dialect, text, "line {line} gives weights in another format; keep one");
            }
        }
        Ok(())
    }

    fn set(&mut self, text: &Text, variable: usize, value: bool, weight: f64) -> Result<()> {
        let (weights, line) = self.variables.entry(variable).or_default();
        let earlier = weights[usize::from(value)].replace(weight);
        ensure!(
            earlier.is_none_or(|earlier| earlier == weight),
            text,
            "a literal of variable {variable} has two weights"
        );
        *line = text.number;
        Ok(())
    }

    /// Gives the weights to a formula of this many variables.
    pub fn add_to(self, formula: &mut Cnf, declared: usize, origin: &Origin) -> Result<()> {
        let Some((dialect, first_line)) = self.dialect else { return Ok(()) };
        if dialect == Dialect::List {
            let listed = self.variables.values().flat_map(|(weights, _)| weights).flatten().count();
            ensure!(listed == 2 * declared, origin => first_line, "there are {listed} weights, but each of the {declared} variables needs two");
        } else if dialect == Dialect::Cachet {
            for variable in (1..=declared).filter(|variable| !self.variables.contains_key(variable)) {
                formula.add_weights(variable, 0.5, 0.5).map_err(|error| origin.error(0, error))?;
            }
        }
        for (variable, (weights, line)) in self.variables {
            let [when_false, when_true] = match (dialect, weights) {
                (_, [Some(when_false), Some(when_true)]) => [when_false, when_true],
                (Dialect::Cachet, [None, Some(-1.0)]) => [1.0; 2],
                (Dialect::Cachet | Dialect::Competition, [None, Some(chance @ 0.0..=1.0)]) => {
                    [1.0 - chance, chance]
                }
                (Dialect::Competition, [Some(chance @ 0.0..=1.0), None]) => [chance, 1.0 - chance],
                (Dialect::BothLiterals, _) => {
                    return Err(origin.error(
                        line,
                        format!("only one literal of variable {variable} has a weight; give both"),
                    ));
                }
                _ => {
                    let fault = format!(
                        "only one literal of variable {variable} has a weight, so that must lie between 0 and 1"
                    );
                    return Err(origin.error(line, fault));
                }
            };
            formula
                .add_weights(variable, when_false, when_true)
                .map_err(|error| origin.error(line, error))?;
        }
        Ok(())
    }
}

/// A number, or a fraction such as `3/10`.
fn weight(text: &Text, word: Option<&str>) -> Result<f64> {
    let (above, below) =
        word.and_then(|word| word.split_once('/')).map_or((word, "1"), |(above, below)| (Some(above), below));
    let weight = text.parse::<f64>(above, "a weight")? / text.parse::<f64>(Some(below), "a weight")?;
    let mut digits = above.unwrap_or_default().bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    let is_zero = !digits.any(|byte| matches!(byte, b'1'..=b'9'));
    let is_held = weight.is_normal() || weight == 0.0 && is_zero;
    ensure!(
        is_held,
        text,
        "the weight {} is not a number that an f64 can hold",
        quote(word.unwrap_or_default())
    );
    Ok(weight)
}
