//! Splitting a line into cells, and telling what separates them.

use std::ops::Range;

use super::is_number;

/// The separator that stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

/// The cells of one record, without their quotes and padding.
#[derive(Clone, Default)]
pub(crate) struct Cells {
    text: String,
    /// The limit on a row's length keeps these within 32 bits.
    ranges: Vec<Range<u32>>,
    /// The line on which the record starts.
    pub line: u32,
    /// Whether the first cell was in quotes.
    pub starts_quoted: bool,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// A cell, which is empty past the last.
    #[inline]
    pub fn get(&self, column: usize) -> &str {
        self.ranges.get(column).map_or("", |range| &self.text[range.start as usize..range.end as usize])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.ranges.iter().map(|range| &self.text[range.start as usize..range.end as usize])
    }

    /// The number of empty cells at the start.
    pub(super) fn margin(&self) -> usize {
        self.ranges.iter().take_while(|range| range.start == range.end).count()
    }

    pub(super) fn drop_margin(&mut self, most: usize) {
        if most > 0 {
            self.ranges.drain(..self.margin().min(most));
        }
    }

    /// Keeps only these columns, if any are named and the record reaches them all.
    #[inline]
    pub(super) fn select(&mut self, columns: &[usize]) {
        if columns.iter().max().is_some_and(|&last| last < self.len()) {
            self.ranges = columns.iter().map(|&column| self.ranges[column].clone()).collect();
        }
    }

    /// Splits a line, and drops the empty cells at its end.
    pub(super) fn split(&mut self, line: &str, separator: u8) {
        self.text.clear();
        self.text.push_str(line);
        self.ranges.clear();
        self.starts_quoted = line.starts_with('"');
        let is_blank = |byte: u8| matches!(byte, b' ' | b'\t');
        let is_padding = |byte: u8| is_blank(byte) && (separator == BLANKS || byte != separator);
        let is_separator = |byte: u8| byte == separator || separator == BLANKS && byte == b'\t';
        let (bytes, mut at, mut kept) = (line.as_bytes(), 0, 0);
        let skip = |mut at: usize, skips: &dyn Fn(u8) -> bool| {
            while at < bytes.len() && skips(bytes[at]) {
                at += 1;
            }
            at
        };
        while at < bytes.len() {
            at = skip(at, &is_padding);
            if separator == BLANKS && bytes[at..].starts_with(b"# ") {
                break;
            }
            let quoted = closing_quote(&bytes[at..])
                .map(|end| at + end)
                .filter(|&end| bytes.get(end + 1).is_none_or(|&byte| is_blank(byte) || byte == separator));
            let end = skip(quoted.unwrap_or(at), &|byte| !is_separator(byte));
            let range = match quoted.filter(|&close| line[close + 1..end].trim().is_empty()) {
                Some(close) => {
                    let start = self.text.len();
                    self.text.push_str(&line[at + 1..close].replace("\"\"", "\""));
                    start..self.text.len()
                }
                None if separator == BLANKS => at..end,
                None => at..at + line[at..end].trim_end().len(),
            };
            if quoted.is_some() || !range.is_empty() {
                kept = self.ranges.len() + 1;
            }
            self.ranges.push(range.start as u32..range.end as u32);
            at = end + 1;
        }
        self.ranges.truncate(kept);
    }
}

/// Where the quoted text ends, if `bytes` begins with one. Inside it, two quotes stand for one.
#[inline]
fn closing_quote(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while bytes.first() == Some(&b'"') {
        at += bytes[at..].iter().position(|&byte| byte == b'"')?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
    None
}

/// Whether a line ends inside a quoted cell, given whether it starts inside one.
pub(super) fn ends_in_quotes(line: &str, mut inside: bool) -> bool {
    // A quote opens a cell only at its start, so that 5" is plain text.
    let mut may_open = true;
    for byte in line.bytes() {
        if byte == b'"' && (inside || may_open) {
            (inside, may_open) = (!inside, true);
        } else {
            may_open = b",;|\t ".contains(&byte);
        }
    }
    inside
}

/// The separator of a file that starts with these lines. The later ones decide, since titles come first.
pub(super) fn detect(lines: &[&str]) -> u8 {
    let unquoted = |line: &&str| line.split('"').step_by(2).collect::<Vec<_>>().join("_");
    let body: Vec<String> = lines[lines.len() / 2..].iter().map(unquoted).collect();
    let holding = |separator: u8| body.iter().filter(move |line| line.contains(separator as char));
    let is_common = |separator: u8| 2 * holding(separator).count() >= body.len().max(1);
    // Columns of numbers that are aligned with both tabs and spaces.
    let is_aligned = |line: &String| {
        line.split('\t').any(|cell| cell.trim().contains(' ')) && line.split_whitespace().all(is_number)
    };
    // Blanks between the cells and commas inside them, as in `1 2 0,5`.
    let has_decimal_commas = |line: &String| {
        let words = line.split_whitespace();
        words.clone().all(|word| !word.contains(',') || is_number(word))
            && (words.clone().count() > 2 || words.filter(|word| is_number(word)).count() == 2)
    };
    let is_padded =
        |line: &String| line.contains(",\t") || line.contains(";\t") || !line.trim_end().contains('\t');
    if is_common(b'\t') && !holding(b'\t').all(is_padded) {
        let is_even = |count: fn(&str) -> usize| lines.iter().all(|line| count(line) == count(lines[0]));
        let is_mixed = body.iter().any(|line| is_aligned(line) || !line.contains('\t') && line.contains(' '))
            || is_even(|line| line.split_whitespace().count())
                && !is_even(|line| line.trim().split('\t').count());
        if is_mixed { BLANKS } else { b'\t' }
    } else if is_common(b';') {
        b';'
    } else if is_common(b',') && !holding(b',').all(has_decimal_commas) {
        b','
    } else if is_common(b'|') {
        b'|'
    } else {
        BLANKS
    }
}
