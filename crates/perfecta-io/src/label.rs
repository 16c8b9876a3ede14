//! Labels as files spell them.

use std::borrow::Cow;
use std::cell::OnceCell;

use perfecta::Labels;
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{Error, Result, quote};
use crate::text::is_number;

/// Text is decoded leniently, since comments come in any encoding. In a label that could merge two names.
fn check_encoding(label: &str) -> Result<()> {
    if label.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::invalid(format!(
            "the label {} is not UTF-8; save the file as UTF-8",
            quote(label)
        )));
    }
    Ok(())
}

/// The label in Unicode's normal form C, so that `é` is one name whether it was saved as one character or two.
#[inline]
pub(crate) fn canonical(label: &str) -> Result<Cow<'_, str>> {
    if label.is_ascii() {
        return Ok(label.into());
    }
    check_encoding(label)?;
    Ok(if is_nfc(label) { label.into() } else { label.nfc().collect() })
}

pub(crate) fn canonical_all(mut labels: Vec<String>) -> Result<Vec<String>> {
    for label in &mut labels {
        if let Cow::Owned(composed) = canonical(label)? {
            *label = composed;
        }
    }
    Ok(labels)
}

/// The value of a whole number that was written as a float, such as `3.0`, `3.000e+00` or R's `1e+05`.
#[inline]
pub(crate) fn whole_float(text: &str) -> Option<i64> {
    let value: f64 = text.bytes().skip(1).any(|byte| b".+".contains(&byte)).then(|| text.parse().ok())??;
    (value.fract() == 0.0 && value.abs() < 1e15).then_some(value as i64)
}

/// Whether a spreadsheet would run the label as a formula, or it would pass for one that has been guarded.
fn needs_guard(label: &str) -> bool {
    label.trim_start_matches('\'').trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r'])
        && label.parse::<i64>().is_err()
}

/// The label as a CSV cell that stays text in a spreadsheet. A [`Finder`] undoes it.
pub(crate) fn to_cell(label: &str) -> Cow<'_, str> {
    quoted(if needs_guard(label) { "'" } else { "" }, label)
}

/// A user's cell as it is written back. A number stays a number, and text that has been guarded is not guarded again.
pub(crate) fn to_kept_cell(cell: &str) -> Cow<'_, str> {
    match cell {
        "" => cell.into(),
        _ if cell.starts_with('\'') || is_number(cell) => quoted("", cell),
        _ => to_cell(cell),
    }
}

fn quoted<'a>(guard: &str, label: &'a str) -> Cow<'a, str> {
    let is_plain = |symbol: char| symbol.is_alphanumeric() || "_-.".contains(symbol);
    if guard.is_empty() && !label.is_empty() && label.chars().all(is_plain) {
        return label.into();
    }
    format!("\"{guard}{}\"", label.replace('"', "\"\"")).into()
}

/// Finds the columns that cells name.
pub(crate) struct Finder<'a> {
    labels: &'a Labels,
    /// By the label in lower case, in normal form and without padding, its column, or `None` if several share that form.
    folded: OnceCell<FxHashMap<String, Option<usize>>>,
    /// Whether an apostrophe in front may be the guard of [`to_cell`].
    unguards: bool,
}

impl<'a> Finder<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        Self { labels, folded: OnceCell::new(), unguards: true }
    }

    /// For a format that no spreadsheet opens, and in which labels are therefore not guarded.
    pub fn unguarded(labels: &'a Labels) -> Self {
        Self { unguards: false, ..Self::new(labels) }
    }

    pub fn find(&self, cell: &str) -> Option<usize> {
        let unguarded = cell.strip_prefix('\'').filter(|label| self.unguards && needs_guard(label));
        unguarded
            .and_then(|label| self.labels.position(label))
            .or_else(|| self.labels.position(cell))
            .or_else(|| self.labels.position(&whole_float(cell)?.to_string()))
            .or_else(|| self.labels.position(&canonical(cell).ok()?))
            .or_else(|| self.find_folded(cell))
    }

    /// Like [`Finder::find`], and faster where the cell is the label of the column `expected`.
    #[inline]
    pub fn find_expecting(&self, cell: &str, expected: usize) -> Option<usize> {
        let is_expected = match self.labels.first_number() {
            Some(first) => expected < self.labels.len() && cell.parse() == Ok(first + expected),
            None => expected < self.labels.len() && self.labels.get(expected) == cell,
        };
        if is_expected { Some(expected) } else { self.find(cell) }
    }

    /// For each label, the place of the one name that stands for it. Other names, such as an index's, are left aside.
    pub fn columns<'b>(&self, names: impl Iterator<Item = &'b str>) -> Result<Vec<usize>> {
        let mut columns = vec![usize::MAX; self.labels.len()];
        for (column, name) in names.enumerate() {
            if let Some(label) = self.find(name)
                && std::mem::replace(&mut columns[label], column) != usize::MAX
            {
                return Err(repeated(name));
            }
        }
        let absent = columns.iter().position(|&column| column == usize::MAX);
        absent.map_or(Ok(columns), |label| Err(missing(&self.labels.get(label))))
    }

    fn find_folded(&self, cell: &str) -> Option<usize> {
        let fold = |label: &str| canonical(label).unwrap_or(label.into()).trim().to_lowercase();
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
            return Err(repeated(name));
        }
        Ok(column)
    };
    let columns = names.iter().map(column).collect::<Result<_>>()?;
    match named.iter().position(|named| !named) {
        Some(column) => Err(missing(&labels.get(column))),
        None => Ok(columns),
    }
}

fn repeated(label: &str) -> Error {
    Error::invalid(format!("the label {} appears twice", quote(label)))
}

fn missing(label: &str) -> Error {
    Error::invalid(format!("the label {} is missing", quote(label)))
}

/// A label for a message: in quotes, unless the labels count.
pub(crate) fn show(labels: &Labels, column: usize) -> String {
    let label = labels.get(column);
    if labels.first_number().is_some() { label.into() } else { quote(&label) }
}

/// Whether two names have the same letters and digits, in any case.
pub(crate) fn is_spelling_of(name: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|symbol| symbol.is_alphanumeric()).map(|symbol| symbol.to_ascii_lowercase())
    }
    letters(name).eq(letters(other))
}

/// Whether names that do not match the labels stand for them in order. They must only count, and must not name any
/// of the labels, unless they `may_be_shifted` and the labels count too, from another start.
pub(crate) fn stand_for_positions<S: AsRef<str>>(names: &[S], labels: &Labels, may_be_shifted: bool) -> bool {
    let finder = Finder::new(labels);
    // R puts an X before a name that is a number.
    let is_label = |name: &str| finder.find(name).or_else(|| finder.find(name.strip_prefix('X')?)).is_some();
    let labels_count = || labels.first_number().is_some() || are_counters(&labels.iter().collect::<Vec<_>>());
    are_counters(names)
        && (may_be_shifted && labels_count() || !names.iter().any(|name| is_label(name.as_ref())))
}
