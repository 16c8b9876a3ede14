//! Rows as lines of CSV or JSON.

use std::io::Write;

use perfecta::{Columns, Labels, Rows, Values, with_values};

use super::Format;
use crate::label::to_cell;

/// Calls `visit` on each label in turn, with no allocation for numbered ones.
fn each_label(columns: &Labels, mut visit: impl FnMut(&str)) {
    let mut digits = itoa::Buffer::new();
    match columns.first_number() {
        Some(first) => (first..first + columns.len()).for_each(|number| visit(digits.format(number))),
        None => columns.iter().for_each(|label| visit(&label)),
    }
}

pub(super) fn csv_header(columns: &Labels) -> Vec<u8> {
    let mut header = Vec::new();
    each_label(columns, |label| {
        header.extend_from_slice(to_cell(label).as_bytes());
        header.push(b',');
    });
    header.pop();
    header.push(b'\n');
    header
}

/// For JSON, the text before each value.
struct Keys {
    /// All keys end to end, and then [`Keys::WORD`] bytes of padding.
    text: Vec<u8>,
    starts: Vec<usize>,
}

impl Keys {
    const WORD: usize = 16;

    fn new(columns: &Labels) -> Self {
        let (mut text, mut starts) = (vec![b'{'], vec![0]);
        each_label(columns, |label| {
            serde_json::to_writer(&mut text, label).expect("a vector takes any text");
            text.push(b':');
            starts.push(text.len());
        });
        text.extend([0; Self::WORD]);
        Self { text, starts }
    }

    fn get(&self, column: usize) -> &[u8] {
        &self.text[self.starts[column]..self.starts[column + 1]]
    }
}

/// The text of a value and its comma, padded so that it is copied as one word. The last byte is the length.
type Spelling = [u8; 8];

pub(super) struct Lines {
    width: usize,
    keys: Option<Keys>,
    /// If any column has named states, the text of each of them. The other columns have none.
    names: Vec<Vec<String>>,
    /// By the bits of an `i8`.
    spellings: Box<[Spelling; 256]>,
}

impl Lines {
    pub fn new(columns: &Labels, format: Format) -> Self {
        let spell = |bits: usize| {
            let (text, mut spelling) = (format!("{},", bits as i8), [0; 8]);
            spelling[..text.len()].copy_from_slice(text.as_bytes());
            spelling[7] = text.len() as u8;
            spelling
        };
        Self {
            width: columns.len(),
            keys: (format == Format::Jsonl).then(|| Keys::new(columns)),
            names: Vec::new(),
            spellings: Box::new(std::array::from_fn(spell)),
        }
    }

    /// Writes the states that have names by those.
    pub fn with_names(mut self, states: &Columns) -> Self {
        let is_json = self.keys.is_some();
        let spell = |name: &str| {
            if is_json { serde_json::Value::from(name).to_string() } else { to_cell(name).into() }
        };
        let spell_all = |column| {
            states.names(column).into_iter().flat_map(Labels::iter).map(|name| spell(&name)).collect()
        };
        if states.has_names() {
            self.names = (0..self.width).map(spell_all).collect();
        }
        self
    }

    pub fn of_states(&self, rows: &Rows) -> Vec<u8> {
        if let (Values::I8(cells), true) = (rows.values(), self.names.is_empty()) {
            return self
                .keys
                .as_ref()
                .map_or_else(|| self.csv_of_bytes(cells), |keys| self.json_of_bytes(keys, cells));
        }
        let mut digits = itoa::Buffer::new();
        with_values!(rows.values(), cells => self.of_cells(cells, |text, column, cell| {
            let name = self.names.get(column).and_then(|names| names.get(cell as usize));
            text.extend_from_slice(name.map_or_else(|| digits.format(cell), String::as_str).as_bytes())
        }))
    }

    pub fn of_numbers(&self, numbers: &[f64]) -> Vec<u8> {
        self.of_cells(numbers, |text, _, number| match self.keys {
            None if !number.is_finite() => write!(text, "{number}").expect("a vector takes any text"),
            _ => serde_json::to_writer(text, &number).expect("a vector takes any text"),
        })
    }

    fn of_cells<T: Copy>(&self, cells: &[T], mut spell: impl FnMut(&mut Vec<u8>, usize, T)) -> Vec<u8> {
        let mut text = Vec::with_capacity(4 * cells.len());
        for row in cells.chunks(self.width) {
            for (column, &cell) in row.iter().enumerate() {
                if let Some(keys) = &self.keys {
                    text.extend_from_slice(keys.get(column));
                }
                spell(&mut text, column, cell);
                text.push(b',');
            }
            text.pop();
            text.extend_from_slice(if self.keys.is_some() { b"}\n" } else { b"\n" });
        }
        text
    }

    /// Copies whole words, each of which the next one overwrites in part.
    fn json_of_bytes(&self, keys: &Keys, cells: &[i8]) -> Vec<u8> {
        let longest = keys.starts[self.width] + "-128,".len() * self.width + 1;
        let (mut text, mut end) = (vec![0; cells.len() / self.width * longest + Keys::WORD], 0);
        for row in cells.chunks(self.width) {
            for (&cell, &[start, stop]) in row.iter().zip(keys.starts.array_windows()) {
                text[end..][..Keys::WORD].copy_from_slice(&keys.text[start..][..Keys::WORD]);
                if stop - start > Keys::WORD {
                    text[end..][..stop - start].copy_from_slice(&keys.text[start..stop]);
                }
                let spelling = &self.spellings[usize::from(cell as u8)];
                text[end + stop - start..][..8].copy_from_slice(spelling);
                end += stop - start + usize::from(spelling[7]);
            }
            text[end - 1..=end].copy_from_slice(b"}\n");
            end += 1;
        }
        text.truncate(end);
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
