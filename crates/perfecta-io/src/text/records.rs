//! The rows of a delimited text file.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fmt::Display;

use super::Text;
use super::cells::{BLANKS, Cells, ends_in_quotes};
use super::{is_number, separator};
use crate::error::{Error, Origin, Result, ensure};
use crate::limits::{max_row_bytes, max_row_cells};

/// The records that are read ahead to tell the layout, and the bytes after which fewer will do.
const SAMPLE: usize = 40;
const SAMPLE_BYTES: usize = 1 << 22;
/// The most lines that one quoted cell may span.
const MAX_SPAN: u32 = 1000;

/// A cursor over records. It skips empty rows, empty columns at either side, and lines that begin with `#` or `%`.
pub(crate) struct Records {
    /// The current record.
    pub cells: Cells,
    /// The next records. At first, enough to tell the layout.
    pub ahead: VecDeque<Cells>,
    pub separator: u8,
    /// The line of the last comment so far.
    pub last_comment: u32,
    pub text: Text,
    /// The variables that a row may hold a value for, which sets its limits.
    variables: usize,
    /// Whether empty cells are data. Then only blank lines are skipped, and comments above the first record.
    has_gaps: bool,
    has_begun: bool,
    margin: usize,
    /// Rows with fewer cells get empty ones.
    least_width: usize,
    /// The columns to keep, in their new order. Empty keeps all.
    selection: Vec<usize>,
    raw: String,
}

impl Records {
    pub fn new(text: Text, variables: usize) -> Result<Self> {
        Self::open(text, variables, false)
    }

    /// The records of a table with missing cells, in which a whole row or column may be empty.
    pub fn with_gaps(text: Text, variables: usize) -> Result<Self> {
        Self::open(text, variables, true)
    }

    fn open(text: Text, variables: usize, has_gaps: bool) -> Result<Self> {
        let (cells, ahead, selection, raw) = Default::default();
        let mut records = Self {
            cells,
            ahead,
            separator: BLANKS,
            last_comment: 0,
            text,
            variables,
            has_gaps,
            has_begun: false,
            margin: 0,
            least_width: 0,
            selection,
            raw,
        };
        let (mut sample, mut bytes, mut declared) = (Vec::new(), 0, None);
        while sample.len() < SAMPLE && (bytes < SAMPLE_BYTES || sample.len() < 4) {
            let Some(line) = records.read_raw()? else { break };
            match records.raw.as_bytes() {
                // Spreadsheets name their separator in this way.
                [b's', b'e', b'p', b'=', separator @ 0..128] if sample.is_empty() => {
                    declared = Some(*separator)
                }
                _ => sample.push((line, records.raw.clone())),
            }
            bytes += records.raw.len();
        }
        let filled: Vec<Cow<str>> =
            sample.iter().map(|(_, raw)| if has_gaps { fill_gaps(raw) } else { raw.into() }).collect();
        let lines: Vec<&str> = filled.iter().map(AsRef::as_ref).collect();
        let chosen = records.text.options.delimiter.map(|delimiter| delimiter.0);
        let chosen = chosen.filter(|&mark| lines.iter().any(|line| line.contains(mark as char)));
        records.separator =
            chosen.or(declared).map_or_else(|| separator::detect(&lines), Ok).map_err(|marks| {
                let [one, other] = marks.map(char::from);
                let option = records.origin().spelling.option("delimiter");
                let fault = format!("the cells could be separated by `{one}` or by `{other}`; give {option}");
                records.origin().error(0, fault)
            })?;
        for (line, raw) in sample {
            let mut cells = Cells::default();
            cells.split(&raw, records.separator);
            cells.line = line;
            records.check_width(&cells)?;
            records.ahead.push_back(cells);
        }
        if has_gaps {
            return Ok(records);
        }
        records.margin =
            records.ahead.iter().skip(records.ahead.len() / 2).map(Cells::margin).min().unwrap_or(0);
        records.ahead.iter_mut().for_each(|cells| cells.drop_margin(records.margin));
        Ok(records)
    }

    #[inline]
    fn check_width(&self, cells: &Cells) -> Result<()> {
        let most = max_row_cells(self.variables);
        ensure!(cells.len() <= most, self.origin() => cells.line, "the row is past the limit of {most} cells");
        Ok(())
    }

    /// Adds the current line to the record that starts on the line `first`.
    #[inline]
    fn append_line(&mut self, first: u32) -> Result<()> {
        let (line, most) = (self.text.line(), max_row_bytes(self.variables));
        ensure!(self.raw.len() + line.len() <= most, self.origin() => first, "the row is past the limit of {most} bytes");
        self.raw.push_str(line);
        Ok(())
    }

    /// Reads the text of the next record into `raw`, and returns its line.
    fn read_raw(&mut self) -> Result<Option<u32>> {
        while self.text.advance()? {
            let (line, first) = (self.text.line(), self.text.number);
            // Among data, an id such as #12 or a column named # begins like a comment.
            let is_data =
                self.has_gaps && (self.has_begun || line.starts_with("#,") || line.starts_with("#;"));
            let filling: &[u8] = if is_data { b" " } else { b",;|\t \"" };
            if !is_data && is_comment(line.trim_start()) {
                self.last_comment = first;
            } else if !line.bytes().all(|byte| filling.contains(&byte)) {
                self.has_begun = true;
                let mut open = memchr::memchr(b'"', line.as_bytes()).is_some() && ends_in_quotes(line, false);
                self.raw.clear();
                self.append_line(first)?;
                while open {
                    let more = self.text.number - first < MAX_SPAN && self.text.advance()?;
                    ensure!(more, self.text.origin => first, "a quote is not closed");
                    self.raw.push('\n');
                    self.append_line(first)?;
                    open = ends_in_quotes(self.text.line(), true);
                }
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    /// Moves to the next record, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if let Some(cells) = self.ahead.pop_front() {
            self.cells = cells;
        } else {
            let Some(line) = self.read_raw()? else { return Ok(false) };
            self.cells.split(&self.raw, self.separator);
            self.cells.line = line;
            self.check_width(&self.cells)?;
            self.cells.drop_margin(self.margin);
            self.cells.pad(self.least_width);
            self.cells.select(&self.selection);
        }
        Ok(true)
    }

    /// Gives the rows of numbers as many cells as the widest so far, for a table whose last cells may be empty.
    pub fn pad_rows(&mut self) {
        self.least_width = self.ahead.iter().map(Cells::len).max().unwrap_or(0);
        // R's header has no cell above the row names, and may hold numbers in quotes.
        let is_header = |cells: &Cells| cells.starts_quoted && cells.iter().all(is_number);
        for (row, cells) in self.ahead.iter_mut().enumerate() {
            if cells.iter().any(is_number) && !(row == 0 && is_header(cells)) {
                cells.pad(self.least_width);
            }
        }
    }

    /// Keeps only these columns, in this order, in all records to come.
    pub fn select(&mut self, columns: Vec<usize>) {
        self.ahead.iter_mut().for_each(|cells| cells.select(&columns));
        self.selection = columns;
    }

    /// The commonest number of cells among the later records that were read ahead, or the larger in a tie.
    pub fn width(&self) -> usize {
        let widths = self.ahead.iter().skip(self.ahead.len() / 2).map(Cells::len);
        let votes = |width: &usize| (widths.clone().filter(|other| other == width).count(), *width);
        widths.clone().max_by_key(votes).unwrap_or(0)
    }

    /// Whether the user has said that this table has a header.
    pub fn stated_header(&self) -> Option<bool> {
        self.text.options.header.filter(|_| !self.text.shares_header)
    }

    /// Whether a first row that could be a header or `data` is a header. Only the user can tell.
    pub fn settle_header(&self, line: u32, data: &str) -> Result<bool> {
        self.text.options.header.ok_or_else(|| self.origin().header_in_doubt(line, data))
    }

    pub fn origin(&self) -> &Origin {
        &self.text.origin
    }

    /// An error at the current record.
    pub fn error(&self, message: impl Display) -> Error {
        self.origin().error(self.cells.line, message)
    }
}

/// The line with a digit in each empty cell between tabs, which could otherwise pass for padding.
fn fill_gaps(line: &str) -> Cow<'_, str> {
    line.split('\t')
        .map(|cell| if cell.is_empty() { "0" } else { cell })
        .collect::<Vec<_>>()
        .join("\t")
        .into()
}

/// A spreadsheet's error values begin like comments, but stand where data should be.
fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) && !is_spreadsheet_error(line)
}

pub(crate) fn is_spreadsheet_error(text: &str) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
    ERRORS.iter().any(|error| text.starts_with(error))
}
