//! Tables of numbers, and what is read from them.
//!
//! Names can be numbers too, so a table cannot always tell its labels from its data. It keeps the text of its first
//! row and column, and each use, which knows the shape that it needs, takes them as labels or not.

mod answers;
mod fields;
mod header;
mod isolated;
mod lists;
mod npy;
mod rectangular;
mod samples;
mod square;

pub use answers::{Answers, answer, answer_columns};
pub use samples::AuditColumns;

use perfecta::Labels;

use crate::error::{Error, Origin, Result, ensure, quote};
use crate::limits::{NO_ROOM, check_dense};
use crate::reader::{Input, Kind};
use crate::text::{Decimals, Records, Text, is_number, number};

/// The numbers that a use of a table needs. One that holds far more is refused before it takes their memory.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    Square,
    Count(usize),
}

impl Need {
    /// Checks the part of a table that is known so far. Smaller misfits are left to the use, which words them better.
    fn check(self, height: usize, width: usize) -> Result<()> {
        // A row and a column may be labels.
        let [rows, columns] = [height, width].map(|side| side.saturating_sub(1) as u128);
        let is_past = |needed: u128| height as u128 * width as u128 > 4 * needed + 100_000;
        match self {
            Self::Square if is_past(columns * columns) => Err(Error::invalid(format!(
                "the matrix has {width} columns and far more rows, but it must be square"
            ))),
            Self::Square => Ok(()),
            Self::Count(count) if is_past(count as u128) => {
                Err(Error::invalid(format!("there are far more numbers than the {count} that are needed")))
            }
            Self::Count(_) => Ok(()),
        }?;
        check_dense(rows * columns)
    }
}

#[derive(Default)]
pub(crate) struct Table {
    origin: Origin,
    /// The names of the columns of `values`.
    header: Option<Vec<String>>,
    /// The names of the rows of `values`.
    names: Option<Vec<String>>,
    width: usize,
    values: Vec<f64>,
    /// The line of each row of a text file.
    lines: Vec<u32>,
    /// The shape of a NumPy array, which has no labels.
    shape: Option<Vec<usize>>,
    first_row: Vec<String>,
    /// The first cell of each row, each followed by a NUL, which no text holds.
    first_column: String,
    /// The line and the text of the first cell in the first column that is not a number.
    first_word: Option<(u32, String)>,
    separator: u8,
    /// Whether the rows' names stand under no name of their own, as those that R and pandas make up do.
    has_unnamed_index: bool,
}

impl Table {
    /// Reads a table that should hold `count` numbers, at most `width` of them in a row.
    fn read(input: Input, count: usize, width: usize) -> Result<Self> {
        if input.kind == Kind::Npy {
            Self::from_npy(input, Need::Count(count))
        } else {
            Self::from_records(Records::new(Text::new(input)?, width)?, Need::Count(count))
        }
    }

    pub fn from_npy(input: Input, need: Need) -> Result<Self> {
        let mut array = npy::Array::open(input)?;
        let (origin, len) = (array.input.origin.clone(), array.len);
        ensure!(len > 0, origin => 0, "the array is empty");
        let (shape, width) = (array.shape.clone(), array.shape.last().copied().unwrap_or(1));
        check_dense(len as u128)
            .and_then(|()| need.check(len / width, width))
            .map_err(|error| origin.error(0, error))?;
        if let Need::Square = need {
            ensure!(shape == [width, width], origin => 0, "the array has the shape {shape:?}, but the matrix must be square");
        }
        Ok(Self { origin, width, values: array.read(len)?, shape: Some(shape), ..Self::default() })
    }

    pub fn from_records(mut records: Records, need: Need) -> Result<Self> {
        let (origin, separator) = (records.origin().clone(), records.separator);
        let (header, width) = header::take_header(&mut records);
        ensure!(!records.ahead.is_empty(), origin => 0, "the file holds no numbers");
        if let Need::Square = need {
            need.check(width, width).map_err(|error| origin.error(records.ahead[0].line, error))?;
        }
        records.text.allowance.expect_table();
        let first_row = records.ahead[0].iter().map(String::from).collect();
        let mut table = Self { origin, width, first_row, separator, ..Self::default() };
        let mut decimals = Decimals::new(separator);
        while records.advance()? {
            let cells = &records.cells;
            // A label without its value is left for the caller to name.
            let is_padded =
                cells.len() < width && separator != b' ' && width == 2 && !is_number(cells.get(0));
            ensure!(
                cells.len() == width || is_padded,
                records,
                "there are {} cells, but {width} in other rows{}",
                cells.len(),
                table.comma_advice(width.max(cells.len()) == 2)
            );
            need.check(table.lines.len() + 1, width).map_err(|error| records.error(error))?;
            let first = cells.get(0);
            let room = table.values.try_reserve(width).and(table.first_column.try_reserve(first.len() + 1));
            ensure!(room.and(table.lines.try_reserve(1)).is_ok(), records, "{NO_ROOM}");
            table.first_column.extend([first, "\0"]);
            if number(first).is_some() {
                table.values.push(decimals.read(first, &table.origin, cells.line)?);
            } else {
                table.first_word.get_or_insert_with(|| (cells.line, first.into()));
                table.values.push(f64::NAN);
            }
            for column in 1..width {
                table.values.push(decimals.read(cells.get(column), &table.origin, cells.line)?);
            }
            table.lines.push(cells.line);
        }
        decimals.finish(&table.origin)?;
        if let Some(header) = header {
            let has_corner = header.len() == width && header[0].is_empty();
            let is_short = header.len() < width;
            // The line above two columns is as likely to be a title as to be R's header.
            if is_short && width > 2 || has_corner && width > 1 {
                table.take_first_column();
                table.has_unnamed_index = true;
                table.header = Some(header[usize::from(has_corner)..].to_vec());
            } else if !is_short {
                table.header = Some(header);
            }
        }
        Ok(table)
    }

    fn height(&self) -> usize {
        self.values.len() / self.width.max(1)
    }

    /// For a fault that could come from one column of numbers with decimal commas.
    fn comma_advice(&self, is_plausible: bool) -> &'static str {
        if self.separator == b',' && is_plausible {
            "; if the commas are decimal marks, write points"
        } else {
            ""
        }
    }

    fn take_first_row(&mut self) {
        self.header = Some(std::mem::take(&mut self.first_row));
        self.values.drain(..self.width);
        let line = self.lines.remove(0);
        self.first_word.take_if(|(first, _)| *first == line);
        self.first_column.drain(..self.first_column.find('\0').map_or(0, |end| end + 1));
    }

    fn take_first_column(&mut self) {
        self.names = Some(self.first_column.split_terminator('\0').map(String::from).collect());
        let mut columns = (0..self.width).cycle();
        self.values.retain(|_| columns.next() != Some(0));
        self.header.iter_mut().for_each(|header| drop(header.remove(0)));
        (self.width, self.first_word) = (self.width - 1, None);
    }

    /// Whether the first row holds distinct whole numbers, as a header of numbered columns does.
    fn may_have_numbered_header(&self) -> bool {
        let names = &self.first_row[usize::from(self.first_word.is_some()).min(self.first_row.len())..];
        self.header.is_none()
            && !names.is_empty()
            && names.iter().all(|name| name.parse::<i64>().is_ok())
            && Labels::named(names.to_vec()).is_ok()
    }

    /// Fails if a word is left among the numbers.
    fn check_numbers(&self) -> Result<()> {
        match &self.first_word {
            Some((line, word)) => Err(self.origin.error(*line, format!("{} is not a number", quote(word)))),
            None => Ok(()),
        }
    }
}
