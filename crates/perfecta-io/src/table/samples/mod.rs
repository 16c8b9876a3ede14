//! Files of states, read in batches.

mod json;
mod parquet;

use std::path::Path;

use perfecta::estimate::{Audit, AuditSettings, Estimator};
use perfecta::limits::MAX_TABLE_ENTRIES;
use perfecta::{Model, Rows, Values};

use super::npy::Array;
use crate::error::{Error, Origin, Result, ensure, quote};
use crate::label::Finder;
use crate::limits::NO_ROOM;
use crate::reader::{Kind, Reader};
use crate::text::{Cells, Records, Text, is_number, number};

const BATCH_CELLS: usize = 1 << 20;

impl Reader {
    /// Reads states of a model from a table, `.npy`, JSON Lines or Parquet, and hands them to `sink` in batches.
    ///
    /// Columns that have labels are matched by them. Every value is one that its variable has.
    pub fn samples(
        &mut self,
        path: impl AsRef<Path>,
        model: &Model,
        sink: impl FnMut(Rows) -> Result<()>,
    ) -> Result<()> {
        self.read_samples(path.as_ref(), model, Purpose::Samples, sink)
    }

    /// All the states of a file of [samples](Reader::samples), such as the starts of chains.
    pub fn states(&mut self, path: impl AsRef<Path>, model: &Model) -> Result<Rows> {
        let (origin, mut cells) = (Origin(path.as_ref().into()), Vec::new());
        self.read_samples(path.as_ref(), model, Purpose::Starts, |rows| {
            ensure!(cells.try_reserve(rows.len() * rows.columns()).is_ok(), origin => 0, "{NO_ROOM}");
            cells.extend((0..rows.len()).flat_map(|row| rows.row(row)));
            ensure!(cells.len() <= MAX_TABLE_ENTRIES, origin => 0, "the states are past the limit of {MAX_TABLE_ENTRIES} values");
            Ok(())
        })?;
        ensure!(!cells.is_empty(), origin => 0, "the file holds no states");
        Ok(Rows::new(model.labels().len(), Values::I32(cells))?)
    }

    /// Audits a file of [samples](Reader::samples) as it is read. Values in another coding are named as such.
    pub fn audit(
        &mut self,
        path: impl AsRef<Path>,
        model: &Model,
        estimator: &Estimator,
        settings: AuditSettings,
        progress: impl FnMut(f64),
    ) -> Result<Audit> {
        let feed = |take: &mut dyn FnMut(&Rows) -> perfecta::Result<()>| {
            self.read_samples(path.as_ref(), model, Purpose::Audit, |rows| Ok(take(&rows)?))
        };
        estimator.audit_batches(model, feed, settings, progress)
    }

    fn read_samples(
        &mut self,
        path: &Path,
        model: &Model,
        purpose: Purpose,
        sink: impl FnMut(Rows) -> Result<()>,
    ) -> Result<()> {
        let input = self.open(path)?;
        let origin = input.origin.clone();
        let mut batches =
            Batches { model, origin, cells: Vec::new(), rows: 0, purpose, first_unknown: None, sink };
        if input.kind == Kind::Npy {
            batches.read_array(Array::open(input)?)?;
        } else if input.kind == Kind::Parquet {
            batches.read_parquet(input)?;
        } else {
            let text = Text::new(input)?;
            if text.origin.extension() == "jsonl"
                || text.head().next().is_some_and(|line| line.starts_with(['{', '[']))
            {
                batches.read_json(text)?;
            } else {
                batches.read_records(Records::new(text, model.labels().len())?)?;
            }
        }
        batches.flush()
    }
}

/// What the states are read for.
#[derive(PartialEq)]
enum Purpose {
    Samples,
    /// There must be a state, so a lone line that could also be the header is one.
    Starts,
    /// Values that the model lacks go to the sink, which sees the whole batch and so can give a better reason.
    Audit,
}

struct Batches<'a, F> {
    model: &'a Model,
    origin: Origin,
    cells: Vec<i32>,
    rows: u64,
    purpose: Purpose,
    /// The line and the row of the first value that was left to the sink.
    first_unknown: Option<(u32, u64)>,
    sink: F,
}

impl<F: FnMut(Rows) -> Result<()>> Batches<'_, F> {
    fn push<T: Copy + Into<f64>>(&mut self, row: &[T], line: u32) -> Result<()> {
        let place = (line, self.rows);
        self.rows += 1;
        for (variable, &cell) in row.iter().enumerate() {
            let (value, known) = (cell.into() as i32, self.model.values(variable));
            if f64::from(value) != cell.into() {
                return Err(self.not_whole(place, variable, cell.into()));
            }
            // A search that stopped at the value would branch on random data.
            let is_early = known.iter().take(4).fold(false, |found, &own| found | (own == value));
            if !is_early
                && self.first_unknown.is_none()
                && let Err(fault) = self.model.index_of(variable, value.into())
            {
                if self.purpose != Purpose::Audit {
                    return Err(self.error(place, fault));
                }
                self.first_unknown = Some(place);
            }
            self.cells.push(value);
        }
        if self.cells.len() >= BATCH_CELLS { self.flush() } else { Ok(()) }
    }

    fn not_whole(&self, place: (u32, u64), variable: usize, value: f64) -> Error {
        let label = self.model.labels().get(variable);
        if value.is_nan() {
            return self.error(place, format!("the value of variable {label} is missing"));
        }
        self.error(place, format!("variable {label} has no value {value}"))
    }

    /// An error at a line, or at a row of an array.
    fn error(&self, (line, row): (u32, u64), fault: impl std::fmt::Display) -> Error {
        match line {
            0 => self.origin.error(0, format!("in row {row}, {fault}")),
            line => self.origin.error(line, fault),
        }
    }

    fn flush(&mut self) -> Result<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        let rows = Rows::new(self.model.labels().len(), Values::I32(std::mem::take(&mut self.cells)))?;
        match ((self.sink)(rows), self.first_unknown) {
            (Err(Error::Library(perfecta::Error::Invalid(fault))), Some(place)) => {
                Err(self.error(place, fault))
            }
            (outcome, _) => outcome,
        }
    }

    fn read_array(&mut self, mut array: Array) -> Result<()> {
        let (width, shape) = (self.model.labels().len(), &array.shape[..]);
        let is_state = |sides: &[usize]| sides == [width] || Some(sides) == self.model.shape();
        let fits = is_state(shape) || shape.split_first().is_some_and(|(_, sides)| is_state(sides));
        ensure!(fits, self.origin => 0, "the array has the shape {shape:?}, but the model has {width} variables");
        let batch = (1usize << 16).next_multiple_of(width);
        for start in (0..array.len).step_by(batch) {
            array.read(batch.min(array.len - start))?.chunks(width).try_for_each(|row| self.push(row, 0))?;
        }
        Ok(())
    }

    fn read_records(&mut self, mut records: Records) -> Result<()> {
        let (columns, width) = self.take_header(&mut records)?;
        records.text.allowance.expect_table();
        let mut row = vec![0.0; columns.len()];
        while records.advance()? {
            let cells = &records.cells;
            let fits = cells.len() == width
                || cells.len() < width && columns.iter().all(|&column| column < cells.len());
            ensure!(fits, records, "there are {} cells, but {width} are needed", cells.len());
            for (value, &column) in row.iter_mut().zip(&columns) {
                let cell = cells.get(column);
                let parsed = cell.parse::<i32>().ok().map(f64::from).or_else(|| number(cell));
                *value = parsed.ok_or_else(|| records.error(format!("{} is not a number", quote(cell))))?;
            }
            self.push(&row, cells.line)?;
        }
        Ok(())
    }

    /// Takes the titles and the header off the records. Returns each variable's column, and the number of columns.
    fn take_header(&self, records: &mut Records) -> Result<(Vec<usize>, usize)> {
        let (labels, width) = (self.model.labels(), records.width());
        let in_order = ((0..labels.len()).collect(), labels.len());
        let is_state = |cells: &Cells| {
            let holds = |(v, cell): (usize, &str)| {
                cell.parse().is_ok_and(|value| self.model.index_of(v, value).is_ok())
            };
            cells.len() == labels.len() && cells.iter().enumerate().all(holds)
        };
        if self.purpose == Purpose::Starts && records.ahead.len() == 1 && is_state(&records.ahead[0]) {
            return Ok(in_order);
        }
        let (finder, mut complaint) = (Finder::new(labels), None::<Error>);
        while let Some(cells) = records.ahead.front() {
            match finder.columns(cells.iter()) {
                Ok(mut columns) => {
                    ensure!(
                        columns.is_sorted() || cells.starts_quoted || !is_state(cells),
                        self.origin => cells.line,
                        "this line could be a header or a state; put the labels first, in their order or in quotes"
                    );
                    // R leaves the column of row names out of the header.
                    let shift = usize::from(cells.len() + 1 == width);
                    columns.iter_mut().for_each(|column| *column += shift);
                    let width = cells.len() + shift;
                    records.ahead.pop_front();
                    return Ok((columns, width));
                }
                Err(_) if cells.iter().all(is_number) => break,
                Err(error)
                    if cells.len() + 1 >= width
                        && cells.len() <= width
                        && (cells.len() > 1 || width == 1) =>
                {
                    complaint = Some(self.origin.error(cells.line, format!("in the header, {error}")));
                }
                Err(_) => {}
            }
            records.ahead.pop_front();
        }
        ensure!(complaint.is_some() || !records.ahead.is_empty(), self.origin => 0, "the file holds no states");
        complaint.map_or(Ok(in_order), Err)
    }
}
