//! States as SAT samplers write them: signed literals that end in 0.

use std::num::NonZeroU32;

use super::Batches;
use crate::error::{Result, ensure};
use crate::text::Text;

/// The words of a line that holds literals, without the `v` that solvers put in front.
fn words(line: &str) -> Option<std::str::SplitAsciiWhitespace<'_>> {
    let line = line.trim_start();
    let is_remark =
        line.starts_with('#') || matches!(line.split_ascii_whitespace().next(), Some("c" | "s" | "SAT"));
    (!is_remark).then(|| line.trim_start_matches(['v', 'p']).split_ascii_whitespace())
}

/// The end of a row is `0`, or `0:N` if the row occurred N times. Returns what follows the colon.
fn as_end(word: &str) -> Option<&str> {
    if word == "0" { Some("1") } else { word.strip_prefix("0:") }
}

impl Batches<'_> {
    /// Whether the text begins with such a row. No row of 0s and 1s, and no header of this model, looks like one.
    pub(super) fn holds_literals(&self, text: &Text) -> bool {
        let labels = self.model.labels();
        let is_of_formula =
            |v: usize| self.model.values(v) == [0, 1] && labels.get(v).parse::<NonZeroU32>().is_ok();
        let mut lines = text.head().filter(|line| words(line).is_some());
        let Some(first) = lines.next().filter(|_| (0..labels.len()).all(is_of_formula)) else { return false };
        // A solver's rows may run over several lines.
        let further = lines.take_while(|_| first.starts_with('v'));
        let mut variables = rustc_hash::FxHashSet::default();
        for word in [first].into_iter().chain(further).filter_map(words).flatten() {
            if as_end(word).is_some() {
                return variables.len() >= labels.len() || variables.iter().any(|&variable| variable > 1);
            }
            if !word.parse::<i32>().is_ok_and(|literal| variables.insert(literal.unsigned_abs())) {
                return false;
            }
        }
        false
    }

    /// Literals of variables that the model lacks, such as those outside a sampling set, are passed over.
    pub(super) fn read_literals(&mut self, mut text: Text) -> Result<()> {
        const MISSING: i8 = -1;
        let labels = self.model.labels();
        let mut row = vec![MISSING; labels.len()];
        let mut is_open = false;
        text.allowance.expect_table();
        while text.advance()? {
            for word in words(text.line()).into_iter().flatten() {
                if let Some(count) = as_end(word) {
                    if let Some(column) = row.iter().position(|&value| value == MISSING) {
                        return Err(
                            text.error(format!("the row has no literal of variable {}", labels.get(column)))
                        );
                    }
                    self.push(&row, Some(text.parse(Some(count), "a count")?), text.number)?;
                    row.fill(MISSING);
                    is_open = false;
                    continue;
                }
                let literal: i32 = text.parse(Some(word), "a literal")?;
                is_open = true;
                if let Some(column) = labels.position(word.trim_start_matches(['-', '+'])) {
                    let earlier = std::mem::replace(&mut row[column], i8::from(literal > 0));
                    ensure!(
                        earlier == MISSING,
                        text,
                        "variable {} comes twice in one row",
                        labels.get(column)
                    );
                }
            }
        }
        ensure!(!is_open, text, "the last row does not end in 0");
        Ok(())
    }
}
