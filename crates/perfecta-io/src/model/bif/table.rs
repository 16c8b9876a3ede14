//! The conditional laws of one variable.

use std::collections::BTreeMap;

use perfecta::Labels;

use super::super::rounding_tolerance;
use super::scanner::Scanner;
use crate::error::{Result, ensure, quote};

/// A law whose sum is this close to 1 is kept as it is written.
const CLOSE_TO_ONE: f64 = 1e-12;

/// The body of a `probability` block.
pub(super) struct Table<'a> {
    pub label: &'a str,
    pub values: usize,
    /// The label and the states of each parent.
    pub parents: Vec<(&'a str, &'a Labels)>,
}

impl Table<'_> {
    fn rows(&self) -> usize {
        self.parents.iter().map(|(_, states)| states.len()).product()
    }

    /// The entries, with the variable itself changing fastest and then its last parent.
    pub fn read(&self, scanner: &mut Scanner) -> Result<Vec<f64>> {
        let line = scanner.text.number;
        let mut laws = BTreeMap::new();
        let mut default = None;
        scanner.expect('{')?;
        while !scanner.accept('}')? {
            let given = if scanner.accept('(')? {
                vec![(self.row(scanner)?, numbers(scanner, self.values)?)]
            } else if scanner.keyword("table")? {
                // Here the variable itself changes slowest.
                let entries = numbers(scanner, self.values * self.rows())?;
                let law = |row: usize| entries[row..].iter().copied().step_by(self.rows()).collect();
                (0..self.rows()).map(|row| (row, law(row))).collect()
            } else if scanner.keyword("default")? {
                let law = numbers(scanner, self.values)?;
                let is_first = default.replace(self.normalized(law, scanner)?).is_none();
                ensure!(is_first, scanner, "{} has two defaults", quote(self.label));
                continue;
            } else if scanner.keyword("property")? {
                scanner.skip_property()?;
                continue;
            } else {
                return Err(scanner.unexpected("a row in parentheses, `table`, `default` or `}`"));
            };
            for (row, law) in given {
                let is_first = laws.insert(row, self.normalized(law, scanner)?).is_none();
                ensure!(is_first, scanner, "the law of {} comes twice", self.describe(row));
            }
        }
        let mut entries = Vec::new();
        for row in 0..self.rows() {
            let missing =
                || scanner.text.origin.error(line, format!("the law of {} is missing", self.describe(row)));
            let law = laws.get(&row).or(default.as_ref()).ok_or_else(missing)?;
            ensure!(entries.try_reserve(law.len()).is_ok(), scanner, "{}", crate::limits::NO_ROOM);
            entries.extend(law);
        }
        Ok(entries)
    }

    /// Reads the parents' states after an opening parenthesis, and gives the number of their row.
    fn row(&self, scanner: &mut Scanner) -> Result<usize> {
        let mut row = 0;
        for &(parent, states) in &self.parents {
            scanner.peek()?;
            // A name such as `[0_ 5)` holds the mark that would end it.
            let rest = scanner.text.line();
            let plain = rest[..rest.find([',', ')']).unwrap_or(rest.len())].trim_end();
            let is_next = |name: &str| {
                rest.strip_prefix(name).is_some_and(|after| after.trim_start().starts_with([',', ')']))
            };
            let odd = states.position(plain).is_none().then(|| states.iter().position(|name| is_next(&name)));
            let index = if let Some(index) = odd.flatten() {
                scanner.text.take_bytes(states.get(index).len());
                index
            } else {
                let name = scanner.name(&format!("a state of {}", quote(parent)), &[',', ')'])?;
                let unknown = || scanner.error(format!("{} has no state {}", quote(parent), quote(&name)));
                states.position(&name).ok_or_else(unknown)?
            };
            row = row * states.len() + index;
            scanner.accept(',')?;
        }
        scanner.expect(')')?;
        Ok(row)
    }

    /// A law whose entries were rounded is divided by its sum, or it would favour some states of the parents.
    fn normalized(&self, law: Vec<f64>, scanner: &Scanner) -> Result<Vec<f64>> {
        let sum: f64 = law.iter().sum();
        ensure!(
            (sum - 1.0).abs() <= rounding_tolerance(self.values),
            scanner,
            "a law of {} sums to {}, not to 1",
            quote(self.label),
            (sum * 1e6).round() / 1e6
        );
        Ok(if (sum - 1.0).abs() <= CLOSE_TO_ONE {
            law
        } else {
            law.iter().map(|entry| entry / sum).collect()
        })
    }

    fn describe(&self, row: usize) -> String {
        let mut stride = self.rows();
        let mut words = quote(self.label);
        for (place, (parent, states)) in self.parents.iter().enumerate() {
            stride /= states.len();
            let state = states.get(row / stride % states.len());
            words +=
                &format!("{} {} = {}", if place == 0 { " given" } else { "," }, quote(parent), quote(&state));
        }
        words
    }
}

/// Reads so many probabilities, with commas or blanks between them, and the semicolon.
fn numbers(scanner: &mut Scanner, count: usize) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    while !scanner.accept(';')? {
        let (number, is_nonzero): (f64, bool) = scanner.number("a probability or `;`")?;
        ensure!(
            numbers.len() < count,
            scanner,
            "there are more probabilities than the {count} that are needed"
        );
        ensure!(number.is_finite() && number >= 0.0, scanner, "{number} is not a probability");
        // Rounding to zero would turn an unlikely state into an impossible one.
        ensure!(number > 0.0 || !is_nonzero, scanner, "a probability is too small for a 64-bit float");
        numbers.push(number);
        scanner.accept(',')?;
    }
    ensure!(
        numbers.len() == count,
        scanner,
        "there are {} probabilities, but {count} are needed",
        numbers.len()
    );
    Ok(numbers)
}
