//! Rows as lines of CSV or JSON.

use std::io::Write;

use perfecta::{Labels, Rows, Values, with_values};

use super::Format;
use crate::label::to_cell;

pub(super) fn csv_header(columns: &Labels) -> Vec<u8> {
    let mut header = Vec::new();
    for (column, label) in columns.iter().enumerate() {
        header.extend(to_cell(&label).bytes());
        header.push(if column + 1 < columns.len() { b',' } else { b'\n' });
    }
    header
}

/// The text of a value and its comma, padded so that it is copied as one word. The last byte is the length.
type Spelling = [u8; 8];

pub(super) struct Lines {
    width: usize,
    /// For JSON, the text before each value.
    keys: Option<Vec<String>>,
    /// By the bits of an `i8`.
    spellings: Box<[Spelling; 256]>,
}

impl Lines {
    pub fn new(columns: &Labels, format: Format) -> Self {
        let key = |(column, label): (usize, std::borrow::Cow<str>)| {
            format!("{}{}:", if column == 0 { "{" } else { "" }, serde_json::Value::from(label))
        };
        let spell = |bits: usize| {
            let (text, mut spelling) = (format!("{},", bits as i8), [0; 8]);
            spelling[..text.len()].copy_from_slice(text.as_bytes());
            spelling[7] = text.len() as u8;
            spelling
        };
        Self {
            width: columns.len(),
            keys: (format == Format::Jsonl).then(|| columns.iter().enumerate().map(key).collect()),
            spellings: Box::new(std::array::from_fn(spell)),
        }
    }

    pub fn of_states(&self, rows: &Rows) -> Vec<u8> {
        if let (Values::I8(cells), None) = (rows.values(), &self.keys) {
            return self.csv_of_bytes(cells);
        }
        let mut digits = itoa::Buffer::new();
        with_values!(rows.values(), cells => self.of_cells(cells, |text, cell| {
            text.extend_from_slice(digits.format(cell).as_bytes())
        }))
    }

    pub fn of_numbers(&self, numbers: &[f64]) -> Vec<u8> {
        self.of_cells(numbers, |text, number| match self.keys {
            Some(_) if !number.is_finite() => text.extend_from_slice(b"null"),
            _ => write!(text, "{number:?}").expect("a vector takes any text"),
        })
    }

    fn of_cells<T: Copy>(&self, cells: &[T], mut spell: impl FnMut(&mut Vec<u8>, T)) -> Vec<u8> {
        let mut text = Vec::with_capacity(4 * cells.len());
        for row in cells.chunks(self.width) {
            for (column, &cell) in row.iter().enumerate() {
                if let Some(keys) = &self.keys {
                    text.extend_from_slice(keys[column].as_bytes());
                }
                spell(&mut text, cell);
                text.push(b',');
            }
            text.pop();
            text.extend_from_slice(if self.keys.is_some() { b"}\n" } else { b"\n" });
        }
        text
    }

    /// The common case, without a branch on the length of a value.
    fn csv_of_bytes(&self, cells: &[i8]) -> Vec<u8> {
        const PIECE: usize = 512;
        let (mut text, mut scratch) = (Vec::with_capacity(3 * cells.len()), [0; 5 * PIECE + 8]);
        for row in cells.chunks(self.width) {
            for piece in row.chunks(PIECE) {
                let mut end = 0;
                for &cell in piece {
                    let spelling = &self.spellings[usize::from(cell as u8)];
                    scratch[end..end + 8].copy_from_slice(spelling);
                    end += usize::from(spelling[7]);
                }
                text.extend_from_slice(&scratch[..end]);
            }
            text.pop();
            text.push(b'\n');
        }
        text
    }
}
