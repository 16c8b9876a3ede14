//! Numbers and lists as they appear in sentences.

/// A number to six significant digits.
pub(super) fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// A count with its noun.
pub(super) fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The first few items, and how many are left out.
pub(super) fn some(items: impl ExactSizeIterator<Item = String>, most: usize, separator: &str) -> String {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    items.take(most).chain(more).collect::<Vec<_>>().join(separator)
}
