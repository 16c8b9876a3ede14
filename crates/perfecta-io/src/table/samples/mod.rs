//! Files of states, read in batches.

mod annotations;
mod delimited;
mod dimod;
mod json;
mod literals;
#[cfg(feature = "parquet")]
mod parquet;

use std::path::Path;

pub use annotations::AuditColumns;
use annotations::Columns;
use perfecta::estimate::{Annotations, Audit, AuditSettings, Estimator};
use perfecta::limits::MAX_TABLE_ENTRIES;
use perfecta::{Model, Rows, Values};

use super::npy::Array;
use crate::error::{Error, Origin, Result, ensure};
use crate::limits::NO_ROOM;
use crate::reader::{Kind, Reader};
use crate::state::state_value;
use crate::text::{Records, Text};

const BATCH_CELLS: usize = 1 << 20;

impl Reader {
    /// Reads states of a model from a table, `.npy`, JSON Lines, Parquet, dimod's JSON or lines of literals, and
    /// hands them to `sink` in batches.
    ///
    /// Columns that have labels are matched by them. Every value is one that its variable has. Each row of
    /// the file is handed over once, whatever count it has.
    pub fn samples(
        &mut self,
        path: impl AsRef<Path>,
        model: &Model,
        mut sink: impl FnMut(Rows) -> Result<()>,
    ) -> Result<()> {
        self.read_samples(path.as_ref(), model, Purpose::Samples, &mut |rows, _| sink(rows))
    }

    /// All the states of a file of [samples](Reader::samples), such as the starts of chains.
    pub fn states(&mut self, path: impl AsRef<Path>, model: &Model) -> Result<Rows> {
        let (origin, mut cells) = (self.origin(path.as_ref()), Vec::new());
        self.read_samples(path.as_ref(), model, Purpose::Starts, &mut |rows, _| {
            ensure!(cells.try_reserve(rows.len() * rows.columns()).is_ok(), origin => 0, "{NO_ROOM}");
            cells.extend((0..rows.len()).flat_map(|row| rows.row(row)));
            ensure!(cells.len() <= MAX_TABLE_ENTRIES, origin => 0, "the states are past the limit of {MAX_TABLE_ENTRIES} values");
            Ok(())
        })?;
        ensure!(!cells.is_empty(), origin => 0, "the file holds no states");
        Ok(Rows::new(model.labels().len(), Values::I32(cells))?)
    }

    /// Audits a file of [samples](Reader::samples) as it is read, with the counts of its rows. Values in another
    /// coding are named as such.
    pub fn audit(
        &mut self,
        path: impl AsRef<Path>,
        model: &Model,
        columns: &AuditColumns,
        estimator: &Estimator,
        settings: AuditSettings,
        progress: impl FnMut(f64),
    ) -> Result<Audit> {
        let feed = |take: &mut perfecta::estimate::Take| {
            self.read_samples(path.as_ref(), model, Purpose::Audit(columns), &mut |rows, annotations| {
                Ok(take(&rows, annotations)?)
            })
        };
        estimator.audit_batches(model, feed, settings, progress)
    }

    fn read_samples(&mut self, path: &Path, model: &Model, purpose: Purpose, sink: Sink) -> Result<()> {
        let input = self.open(path)?;
        let origin = input.origin.clone();
        let mut batches = Batches {
            model,
            origin,
            cells: Vec::new(),
            counts: Vec::new(),
            weights: Vec::new(),
            log_q: Vec::new(),
            rows: 0,
            purpose,
            first_unknown: None,
            sink,
        };
        if input.kind == Kind::Npy {
            batches.read_array(Array::open(input)?)?;
        } else if input.kind == Kind::Parquet {
            #[cfg(not(feature = "parquet"))]
            return Err(input.origin.error(0, "this build does not read Parquet"));
            #[cfg(feature = "parquet")]
            batches.read_parquet(input)?;
        } else {
            let text = Text::new(input)?;
            if dimod::is_sample_set(&text) {
                batches.read_sample_set(text)?;
            } else if text.origin.extension() == "jsonl"
                || text.head().next().is_some_and(|line| line.starts_with(['{', '[']))
            {
                batches.read_json(text)?;
            } else if batches.holds_literals(&text) {
                batches.read_literals(text)?;
            } else {
                batches.read_records(Records::new(text, model.labels().len())?)?;
            }
        }
        batches.flush()
    }
}

/// What the states are read for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Samples,
    /// There must be a state, so a lone line that could also be the header is one.
    Starts,
    /// Values that the model lacks go to the sink, which sees the whole batch and so can give a better reason.
    Audit(&'a AuditColumns),
}

/// Takes rows, with their annotations if an audit needs them. Counts are left out if all are 1.
type Sink<'a> = &'a mut dyn FnMut(Rows, Annotations) -> Result<()>;

struct Batches<'a> {
    model: &'a Model,
    origin: Origin,
    cells: Vec<i32>,
    /// How often each row of `cells` occurred.
    counts: Vec<u64>,
    /// The numbers of each row of `cells` in the columns that an audit names.
    weights: Vec<f64>,
    log_q: Vec<f64>,
    rows: u64,
    purpose: Purpose<'a>,
    /// The line and the row of the first value that was left to the sink.
    first_unknown: Option<(u32, u64)>,
    sink: Sink<'a>,
}

impl Batches<'_> {
    fn is_audit(&self) -> bool {
        matches!(self.purpose, Purpose::Audit(_))
    }

    /// The value of a state's name.
    fn named_value(&self, variable: usize, name: &str, place: (u32, u64)) -> Result<f64> {
        if name.is_empty() {
            return Ok(f64::NAN);
        }
        let value = state_value(self.model.columns(), variable, name);
        value.map(f64::from).map_err(|error| self.error(place, error))
    }

    fn push<T: Copy + Into<f64>>(&mut self, row: &[T], count: Option<f64>, line: u32) -> Result<()> {
        let place = (line, self.rows);
        self.rows += 1;
        let count = count.filter(|_| self.is_audit()).unwrap_or(1.0);
        if count as u64 as f64 != count {
            return Err(self.error(place, format!("the count {count} is not a whole number from 0 up")));
        }
        self.counts.push(count as u64);
        self.check_annotated(line)?;
        for (variable, &cell) in row.iter().enumerate() {
            let (value, known) = (cell.into() as i32, self.model.values(variable));
            if f64::from(value) != cell.into() {
                return Err(self.not_whole(place, variable, cell.into()));
            }
            // A search that stopped at the value would branch on random data.
            let is_early = known.iter().take(4).fold(false, |found, &own| found | (own == value));
            if !is_early
                && self.first_unknown.is_none()
                && let Err(fault) = self.model.columns().index_of(variable, value.into())
            {
                if !self.is_audit() {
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
        let counts = std::mem::take(&mut self.counts);
        let counts = counts.iter().any(|&count| count != 1).then_some(&counts[..]);
        let [weights, log_q] = [&mut self.weights, &mut self.log_q].map(std::mem::take);
        let [weights, log_q] = [&weights[..], &log_q].map(|numbers| (!numbers.is_empty()).then_some(numbers));
        match ((self.sink)(rows, Annotations { counts, weights, log_q }), self.first_unknown) {
            (Err(Error::Library(perfecta::Error::Invalid(fault))), Some(place)) => {
                Err(self.error(place, fault))
            }
            (outcome, _) => outcome,
        }
    }

    fn read_array(&mut self, mut array: Array) -> Result<()> {
        array.check_states(self.model)?;
        let width = self.model.labels().len();
        let batch = (1usize << 16).next_multiple_of(width);
        for start in (0..array.len).step_by(batch) {
            array
                .read(batch.min(array.len - start))?
                .chunks(width)
                .try_for_each(|row| self.push(row, None, 0))?;
        }
        Ok(())
    }
}
