//! Labels as files spell them.

use std::borrow::Cow;
use std::cell::OnceCell;

use perfecta::Labels;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result, quote};

/// Text is decoded leniently, since comments come in any encoding. In a label that could merge two names.
pub(crate) fn check_encoding(label: &str) -> Result<()> {
    if label.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::invalid(format!(
            "the label {} is not UTF-8; save the file as UTF-8",
            quote(label)
        )));
    }
    Ok(())
}

/// The value of a whole number that was written as a float, such as `3.0` or `3.000e+00`.
pub(crate) fn whole_float(text: &str) -> Option<i64> {
    let value: f64 = text.contains('.').then(|| text.parse().ok())??;
    (value.fract() == 0.0 && value.abs() < 1e15).then_some(value as i64)
}

/// Whether a spreadsheet would run the label as a formula, or it would pass for one that has been guarded.
fn needs_guard(label: &str) -> bool {
    label.trim_start_matches('\'').trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r'])
        && label.parse::<i64>().is_err()
}

/// The label as a CSV cell that stays text in a spreadsheet. A [`Finder`] undoes it.
pub(crate) fn to_cell(label: &str) -> Cow<'_, str> {
    let guard = if needs_guard(label) { "'" } else { "" };
    let is_plain = |symbol: char| symbol.is_alphanumeric() || "_-.".contains(symbol);
    if guard.is_empty() && !label.is_empty() && label.chars().all(is_plain) {
        return label.into();
    }
    format!("\"{guard}{}\"", label.replace('"', "\"\"")).into()
}

/// Finds the columns that cells name.
pub(crate) struct Finder<'a> {
    labels: &'a Labels,
    /// By the label in lower case and without padding, its column, or `None` if several share that form.
    folded: OnceCell<FxHashMap<String, Option<usize>>>,
}

impl<'a> Finder<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        Self { labels, folded: OnceCell::new() }
    }

    pub fn find(&self, cell: &str) -> Option<usize> {
        let unguarded = cell.strip_prefix('\'').filter(|label| needs_guard(label));
        unguarded
            .and_then(|label| self.labels.position(label))
            .or_else(|| self.labels.position(cell))
            .or_else(|| self.labels.position(&whole_float(cell)?.to_string()))
            .or_else(|| self.find_folded(cell))
    }

    fn find_folded(&self, cell: &str) -> Option<usize> {
        let fold = |label: &str| label.trim().to_lowercase();
        if self.labels.first_number().is_some() {
            return self.labels.position(cell.trim());
        }
        let folded = self.folded.get_or_init(|| {
            let mut folded = FxHashMap::default();
            for (column, label) in self.labels.iter().enumerate() {
                folded.entry(fold(&label)).and_modify(|known| *known = None).or_insert(Some(column));
            }
            folded
        });
        *folded.get(&fold(cell))?
    }
}

/// Whether the names only count from 0 or 1, as those that R and pandas make up do.
pub(crate) fn are_counters<S: AsRef<str>>(names: &[S]) -> bool {
    let number = |name: &S| name.as_ref().trim_start_matches(['V', 'X']).parse::<usize>().ok();
    (0..2).any(|first| names.iter().zip(first..).all(|(name, count)| number(name) == Some(count)))
}

/// The column of each name. Every label must be named exactly once.
pub fn match_labels<S: AsRef<str>>(labels: &Labels, names: &[S]) -> Result<Vec<usize>> {
    let (finder, mut named) = (Finder::new(labels), vec![false; labels.len()]);
    let column = |name: &S| {
        let name = name.as_ref();
        let Some(column) = finder.find(name) else {
            check_encoding(name)?;
            return Err(Error::invalid(format!("no variable has the label {}", quote(name))));
        };
        if std::mem::replace(&mut named[column], true) {
            return Err(Error::invalid(format!("the label {} appears twice", quote(name))));
        }
        Ok(column)
    };
    let columns = names.iter().map(column).collect::<Result<_>>()?;
    match named.iter().position(|named| !named) {
        Some(column) => Err(Error::invalid(format!("the label {} is missing", quote(&labels.get(column))))),
        None => Ok(columns),
    }
}
