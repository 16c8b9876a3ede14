//! Tables with missing cells, which are written back with those filled in.

use std::borrow::Cow;
use std::io::{BufWriter, Write};
use std::path::Path;

use perfecta::limits::MAX_TABLE_ENTRIES;
use perfecta::{Columns, Imputation, Labels, Model, Rows};

use super::npy::Array;
use crate::error::{Error, Origin, Result, ensure, quote};
use crate::label::{Finder, stand_for_positions, to_cell, to_kept_cell};
use crate::limits::NO_ROOM;
use crate::reader::{Kind, Reader};
use crate::state::{find_state, state_value};
use crate::text::{Cells, Records, Text, number};

/// What SAS, Stata, Weka and Python write for a missing answer, beside the marks that any table may have.
const NO_ANSWER: [&str; 3] = [".", "?", "None"];

/// The value of a variable's cell, which is NaN if the cell is empty or marked as missing.
pub fn answer(columns: &Columns, variable: usize, cell: &str) -> Result<f64> {
    let cell = cell.trim();
    if let Some(names) = columns.names(variable) {
        // A state may be called `None`.
        let is_missing = NO_ANSWER.contains(&cell) || number(cell).is_some_and(f64::is_nan);
        let is_missing = is_missing && find_state(names, cell).is_none();
        return if is_missing { Ok(f64::NAN) } else { state_value(columns, variable, cell).map(f64::from) };
    }
    let value = cell.parse::<i32>().ok().map(f64::from).or_else(|| number(cell));
    value.or_else(|| NO_ANSWER.contains(&cell).then_some(f64::NAN)).ok_or_else(|| {
        Error::invalid(format!("variable {} has no value {}", columns.labels().get(variable), quote(cell)))
    })
}

/// For each variable, the place of its column among a table's. The others, such as an id, are none of the model's.
///
/// Names that only count, such as `V1`, `V2`, ..., stand for the variables in order.
pub fn answer_columns<S: AsRef<str>>(labels: &Labels, names: &[S]) -> Result<Vec<usize>> {
    Finder::new(labels).columns(names.iter().map(AsRef::as_ref)).or_else(|error| {
        let index = usize::from(names.first().is_some_and(|name| name.as_ref().is_empty()));
        let count = names.len() == index + labels.len() && stand_for_positions(&names[index..], labels, true);
        if count { Ok((index..names.len()).collect()) } else { Err(error) }
    })
}

/// A table of answers to a model's variables, with its other columns.
pub struct Answers {
    origin: Origin,
    variables: Columns,
    /// The name of each column, and its variable if it has one.
    columns: Vec<(String, Option<usize>)>,
    /// The answers row by row, in the model's order.
    cells: Vec<f64>,
    /// The line of each row. An array has none.
    lines: Vec<u32>,
    /// The cells of the other columns as they are to be written, end to end, and where each ends.
    kept: String,
    ends: Vec<usize>,
}

impl Reader {
    /// Reads a delimited table or a `.npy` file in which some of a model's variables are missing.
    pub fn answers(&mut self, path: impl AsRef<Path>, model: &Model) -> Result<Answers> {
        let input = self.open(path.as_ref())?;
        let mut answers = Answers {
            origin: input.origin.clone(),
            variables: model.columns().clone(),
            columns: Vec::new(),
            cells: Vec::new(),
            lines: Vec::new(),
            kept: String::new(),
            ends: Vec::new(),
        };
        if input.kind == Kind::Npy {
            answers.read_array(Array::open(input)?, model)?;
            return Ok(answers);
        }
        let text = Text::new(input)?;
        let is_json = text.origin.extension().starts_with("json");
        ensure!(!is_json, text.origin => 0, "only samples are read from JSON; export this table as CSV");
        let skipped = answers.read_records(Records::with_gaps(text, model.labels().len())?, model)?;
        if skipped > 0 {
            self.notes.push(
                answers.origin.say(0, format!("rows in which every cell is empty are left out: {skipped}")),
            );
        }
        Ok(answers)
    }
}

impl Answers {
    /// The table as the library completes it. A failure names the file and the line.
    pub fn imputation(&self, model: &Model) -> Result<Imputation<'_>> {
        let name = |row: usize| match self.lines.get(row) {
            Some(line) => format!("{}, line {line}", self.origin.path.display()),
            None => format!("{}, row {row}", self.origin.path.display()),
        };
        Ok(Imputation::new(model, &self.cells, name)?)
    }

    /// The names of the columns that are no variables.
    pub fn other_columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|(_, variable)| variable.is_none()).map(|(name, _)| name.as_str())
    }

    /// Writes the table as CSV in its own order of columns, each row once for each of its `completions` in `rows`.
    pub fn write_csv(&self, rows: &Rows, completions: u64, out: impl Write) -> Result<()> {
        let others = self.other_columns().count();
        let mut digits = itoa::Buffer::new();
        let mut out = BufWriter::new(out);
        let header: Vec<Cow<str>> = self.columns.iter().map(|(name, _)| to_kept_cell(name)).collect();
        writeln!(out, "{}", header.join(",")).map_err(Error::Write)?;
        let mut line = String::new();
        for row in 0..rows.len() {
            let mut next_kept = row / completions as usize * others;
            line.clear();
            for &(_, variable) in &self.columns {
                let name;
                line.push_str(match variable {
                    Some(variable) if self.variables.names(variable).is_some() => {
                        name = to_cell(&self.variables.spell(variable, rows.get(row, variable))).into_owned();
                        &name
                    }
                    Some(variable) => digits.format(rows.get(row, variable)),
                    None => {
                        next_kept += 1;
                        self.kept_cell(next_kept - 1)
                    }
                });
                line.push(',');
            }
            line.pop();
            line.push('\n');
            out.write_all(line.as_bytes()).map_err(Error::Write)?;
        }
        out.flush().map_err(Error::Write)
    }

    fn kept_cell(&self, index: usize) -> &str {
        &self.kept[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    fn name_in_order(&mut self, labels: &Labels) {
        self.columns = labels.iter().enumerate().map(|(v, label)| (label.into(), Some(v))).collect();
    }

    fn make_room(&mut self, cells: usize, line: u32) -> Result<()> {
        let fits = cells <= MAX_TABLE_ENTRIES - self.cells.len();
        ensure!(fits, self.origin => line, "the table is past the limit of {MAX_TABLE_ENTRIES} values");
        ensure!(self.cells.try_reserve(cells).is_ok(), self.origin => line, "{NO_ROOM}");
        Ok(())
    }

    fn read_array(&mut self, mut array: Array, model: &Model) -> Result<()> {
        const BATCH: usize = 1 << 16;
        array.check_states(model)?;
        self.name_in_order(model.labels());
        self.make_room(array.len, 0)?;
        while self.cells.len() < array.len {
            self.cells.extend_from_slice(&array.read(BATCH.min(array.len - self.cells.len()))?);
        }
        Ok(())
    }

    /// Returns the number of empty rows that it has left out.
    fn read_records(&mut self, mut records: Records, model: &Model) -> Result<usize> {
        self.take_header(&mut records, model)?;
        records.text.allowance.expect_table();
        let width = self.columns.len();
        let has_others = width > model.labels().len();
        let mut skipped = 0;
        while records.advance()? {
            let cells = &records.cells;
            // Without so much as an id, an empty row is a spreadsheet's padding. In a table of answers alone it is data.
            if has_others && cells.iter().all(str::is_empty) {
                skipped += 1;
            } else if cells.len() <= width && width <= cells.written {
                self.push(cells, model)?;
            } else {
                let count = cells.written;
                ensure!(
                    cells.get(0).starts_with(['#', '%']),
                    records,
                    "there are {count} cells, but {width} are needed"
                );
            }
        }
        Ok(skipped)
    }

    fn push(&mut self, cells: &Cells, model: &Model) -> Result<()> {
        let first = self.cells.len();
        self.make_room(model.labels().len(), cells.line)?;
        self.cells.resize(first + model.labels().len(), f64::NAN);
        self.lines.push(cells.line);
        for (column, &(_, variable)) in self.columns.iter().enumerate() {
            let cell = cells.get(column);
            if let Some(variable) = variable {
                let value = answer(model.columns(), variable, cell);
                self.cells[first + variable] = value.map_err(|error| self.origin.error(cells.line, error))?;
                continue;
            }
            check_kept(cell, &self.origin, cells.line)?;
            let cell = to_kept_cell(cell);
            let fits = self.kept.try_reserve(cell.len()).is_ok() && self.ends.try_reserve(1).is_ok();
            ensure!(fits, self.origin => cells.line, "{NO_ROOM}");
            self.kept.push_str(&cell);
            self.ends.push(self.kept.len());
        }
        Ok(())
    }

    /// Takes any titles and the header off the records, and names the columns.
    fn take_header(&mut self, records: &mut Records, model: &Model) -> Result<()> {
        let labels = model.labels();
        let stated = records.text.options.header;
        ensure!(!records.ahead.is_empty(), self.origin => 0, "the file holds no table");
        let mut complaint: Option<(usize, Error)> = None;
        while let Some(cells) = records.ahead.front().filter(|_| stated != Some(false)) {
            let mut names: Vec<&str> = (0..cells.written).map(|column| cells.get(column)).collect();
            let rows = records.ahead.iter().skip(1);
            // R leaves the column of row names out of the header.
            let lacks_first = rows.clone().all(|row| row.written > names.len())
                && rows.clone().any(|row| row.len() == names.len() + 1);
            if lacks_first {
                names.insert(0, "");
            }
            let is_row = !cells.starts_quoted && is_row(cells, model);
            match answer_columns(labels, &names) {
                Ok(places) => {
                    let is_in_doubt = is_row && !labels.iter().eq(cells.iter());
                    if is_in_doubt && !records.settle_header(cells.line, "a row of answers")? {
                        break;
                    }
                    names.iter().try_for_each(|name| check_kept(name, &self.origin, cells.line))?;
                    self.columns = names.into_iter().map(|name| (name.into(), None)).collect();
                    places.into_iter().enumerate().for_each(|(v, place)| self.columns[place].1 = Some(v));
                    records.ahead.pop_front();
                    return Ok(());
                }
                Err(_) if stated.is_none() && complaint.is_none() && is_numeric(cells, model) => break,
                // The first of the longest lines is the header, and those above it are titles.
                Err(error) if complaint.as_ref().is_none_or(|(longest, _)| names.len() > *longest) => {
                    complaint =
                        Some((names.len(), self.origin.error(cells.line, format!("in the header, {error}"))));
                }
                Err(_) => {}
            }
            records.ahead.pop_front();
        }
        self.name_in_order(labels);
        complaint.map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// Whether the line has a cell for each variable, which is missing or a number.
fn is_numeric(cells: &Cells, model: &Model) -> bool {
    let width = model.labels().len();
    cells.len() <= width
        && width <= cells.written
        && cells.iter().enumerate().all(|(v, cell)| answer(model.columns(), v, cell).is_ok())
}

/// Whether each of those numbers is also a value of its variable.
fn is_row(cells: &Cells, model: &Model) -> bool {
    let is_value = |v: usize, value: f64| value.is_nan() || model.columns().index_of(v, value as i64).is_ok();
    is_numeric(cells, model)
        && cells
            .iter()
            .enumerate()
            .all(|(v, cell)| answer(model.columns(), v, cell).is_ok_and(|own| is_value(v, own)))
}

/// Text is decoded leniently, but what is written back must be what was read.
fn check_kept(cell: &str, origin: &Origin, line: u32) -> Result<()> {
    let is_whole = !cell.contains(char::REPLACEMENT_CHARACTER);
    ensure!(is_whole, origin => line, "the cell {} is not UTF-8; save the file as UTF-8", quote(cell));
    Ok(())
}
