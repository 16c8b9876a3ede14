//! Splitting a line into cells.

use std::ops::Range;

/// The separator that stands for any run of spaces and tabs.
pub(crate) const BLANKS: u8 = b' ';

/// The cells of one record, without their quotes and padding.
#[derive(Clone, Default)]
pub(crate) struct Cells {
    text: String,
    /// The limit on a row's length keeps these within 32 bits.
    ranges: Vec<Range<u32>>,
    /// The line on which the record starts.
    pub line: u32,
    /// The number of cells in the line, with the empty ones at its end.
    pub written: usize,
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

    /// Whether the cells are `0`, `1`, ..., as the header that pandas makes up is.
    pub fn is_numbering(&self) -> bool {
        self.iter().enumerate().all(|(column, cell)| cell == itoa::Buffer::new().format(column))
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

    /// Adds empty cells up to this width.
    #[inline]
    pub(super) fn pad(&mut self, width: usize) {
        self.ranges.resize(width.max(self.len()), 0..0);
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
            let inside = quoted.unwrap_or_else(|| at + literal_length(&bytes[at..]));
            let end = skip(inside, &|byte| !is_separator(byte));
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
        let ends_open = separator != BLANKS && at == bytes.len();
        self.written = if separator == BLANKS { kept } else { self.ranges.len() + usize::from(ends_open) };
        self.ranges.truncate(kept);
    }
}

/// The length of the Python literal that `bytes` begins with, or 0. NetworkX writes a tuple as a vertex, and a
/// dictionary at the end of a line, without quotes around them.
#[inline]
pub(super) fn literal_length(bytes: &[u8]) -> usize {
    /// The search for the end of a tuple stops here, so that a line of open brackets is split in linear time.
    const MAX_TUPLE: usize = 256;
    match bytes {
        [b'{', b'\'', ..] if bytes.trim_ascii_end().ends_with(b"}") => bytes.trim_ascii_end().len(),
        [b'(', ..] => {
            let mut depth = 0;
            let closes = |&byte: &u8| {
                depth += i32::from(byte == b'(') - i32::from(byte == b')');
                depth == 0
            };
            bytes.iter().take(MAX_TUPLE).position(closes).map_or(0, |end| end + 1)
        }
        _ => 0,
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
