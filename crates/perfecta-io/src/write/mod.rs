//! Writing rows, or their observables, as a stream.

mod file;
#[cfg(feature = "parquet")]
mod parquet;
mod picture;
mod scores;
mod screen;
mod text;
mod tiling;

use std::io::Write;
use std::path::Path;

pub use file::OutputFile;

use perfecta::{Columns, Labels, Observer, Rows, with_values};
pub use picture::picture;
pub use scores::Scores;
pub use screen::{escaped, escaped_lines};

use crate::error::{Error, Result};

/// A format of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated values under a header of labels.
    Csv,
    /// A NumPy array of rows x columns.
    Npy,
    /// One JSON object a line, keyed by label.
    Jsonl,
    /// Apache Parquet.
    Parquet,
    /// A picture of each row of a lattice model.
    Png,
}

impl Format {
    /// The format that a file's extension names. Without an extension it is CSV.
    pub fn of(path: &Path) -> Result<Self> {
        path.extension().map_or(Ok(Self::Csv), |extension| extension.to_string_lossy().parse())
    }
}

impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "csv" | "txt" => Ok(Self::Csv),
            "npy" => Ok(Self::Npy),
            "jsonl" | "ndjson" => Ok(Self::Jsonl),
            "parquet" => Ok(Self::Parquet),
            "png" => Ok(Self::Png),
            _ => Err(Error::invalid(format!(
                "{name:?} is not one of the formats csv, npy, jsonl, parquet, png"
            ))),
        }
    }
}

/// The part of writing that can be done for each batch apart, on any thread.
pub struct Encoder<'a> {
    format: Format,
    states: Columns,
    observer: Option<Observer<'a>>,
    /// The labels of what is written.
    columns: Labels,
    lines: Option<text::Lines>,
}

/// Encoded rows, for the [`Writer`] of the same [`Encoder`].
pub struct Batch {
    rows: usize,
    content: Content,
}

enum Content {
    Text(Vec<u8>),
    States(Rows),
    Numbers(Vec<f64>),
}

impl Batch {
    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows as u64
    }
}

impl<'a> Encoder<'a> {
    /// Encodes states that have these columns.
    pub fn new(format: Format, columns: &Columns) -> Self {
        Self::with_labels(format, columns.clone(), None, columns.labels().clone())
    }

    /// Encodes the observables of each row in place of its state.
    pub fn observing(format: Format, observer: Observer<'a>) -> Self {
        let names = observer.observables().map(|observable| observable.name().into()).collect();
        let labels = Labels::named(names).expect("they are distinct");
        Self::with_labels(format, observer.columns().clone(), Some(observer), labels)
    }

    fn with_labels(format: Format, states: Columns, observer: Option<Observer<'a>>, columns: Labels) -> Self {
        let lines = matches!(format, Format::Csv | Format::Jsonl).then(|| text::Lines::new(&columns, format));
        let lines = lines.map(|lines| if observer.is_none() { lines.with_names(&states) } else { lines });
        Self { format, states, observer, columns, lines }
    }

    /// The format, unless observables take the place of the states.
    pub fn format_of_states(&self) -> Option<Format> {
        self.observer.is_none().then_some(self.format)
    }

    /// The observer, if observables take the place of the states.
    pub fn observer_mut(&mut self) -> Option<&mut Observer<'a>> {
        self.observer.as_mut()
    }

    /// Encodes some rows of the model. It is meant for the `map` of [`perfecta::Run::stream`].
    pub fn encode(&self, rows: Rows) -> perfecta::Result<Batch> {
        if let Some(observer) = &self.observer {
            return Ok(self.encode_numbers(observer.observe(&rows)?));
        }
        for column in (0..rows.columns()).filter(|&column| self.states.names(column).is_some()) {
            for row in 0..rows.len() {
                self.states.index_of(column, rows.get(row, column).into())?;
            }
        }
        let count = rows.len();
        let content = match &self.lines {
            Some(lines) => Content::Text(lines.of_states(&rows)),
            None => Content::States(self.in_own_type(rows)?),
        };
        Ok(Batch { rows: count, content })
    }

    /// The rows in the model's type, which is the one that the header of a binary file announces.
    fn in_own_type(&self, rows: Rows) -> perfecta::Result<Rows> {
        fn converted<T: TryFrom<i32>>(rows: &Rows) -> perfecta::Result<Vec<T>> {
            let unknown = |value| perfecta::Error::Invalid(format!("the model has no value {value}"));
            let cells = (0..rows.len()).flat_map(|row| rows.row(row));
            cells.map(|value| T::try_from(value).map_err(|_| unknown(value))).collect()
        }
        let mut values = self.states.blank_rows(0).into_values();
        if std::mem::discriminant(&values) == std::mem::discriminant(rows.values()) {
            return Ok(rows);
        }
        with_values!(&mut values, cells => *cells = converted(&rows)?);
        Rows::new(rows.columns(), values)
    }

    fn encode_numbers(&self, numbers: Vec<f64>) -> Batch {
        let rows = numbers.len() / self.columns.len();
        match &self.lines {
            Some(lines) => Batch { rows, content: Content::Text(lines.of_numbers(&numbers)) },
            None => Batch { rows, content: Content::Numbers(numbers) },
        }
    }

    /// Fails if this many rows cannot be written in the format, so that no work is spent on them.
    pub fn check(&self, rows: u64) -> Result<()> {
        self.observer.as_ref().map_or(Ok(()), Observer::check)?;
        match self.format {
            Format::Png if self.observer.is_some() => {
                Err(Error::invalid("a picture shows states, not observables"))
            }
            Format::Png => picture::Sheet::new(&self.states, rows).map(drop),
            #[cfg(feature = "parquet")]
            Format::Parquet => parquet::check(self.columns.len()),
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => Err(Error::invalid("this build does not write Parquet")),
            _ => Ok(()),
        }
    }

    /// The bytes of a state's value, or `None` for observables.
    fn integer_size(&self) -> Option<usize> {
        fn size<T>(_: &[T]) -> usize {
            size_of::<T>()
        }
        self.observer
            .is_none()
            .then(|| with_values!(self.states.blank_rows(0).values(), cells => size(cells)))
    }
}

/// Writes batches in the order given.
pub struct Writer<'a, W: Write + Send> {
    target: Target<'a, W>,
    rows_left: u64,
}

enum Target<'a, W: Write + Send> {
    Plain(W),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Groups<W>>),
    Picture(picture::Sheet<'a>, W),
}

impl<'a, W: Write + Send> Writer<'a, W> {
    /// Starts a file of exactly this many rows.
    pub fn new(encoder: &'a Encoder, rows: u64, mut out: W) -> Result<Self> {
        encoder.check(rows)?;
        let header = match encoder.format {
            Format::Csv => text::csv_header(&encoder.columns),
            Format::Npy => npy_header(encoder.integer_size(), rows, encoder.columns.len()),
            _ => Vec::new(),
        };
        out.write_all(&header).map_err(Error::Write)?;
        let target = match encoder.format {
            #[cfg(feature = "parquet")]
            Format::Parquet => Target::Parquet(parquet::Groups::new(encoder, out)?.into()),
            Format::Png => Target::Picture(picture::Sheet::new(&encoder.states, rows)?, out),
            _ => Target::Plain(out),
        };
        Ok(Self { target, rows_left: rows })
    }

    /// Writes the next rows.
    pub fn write(&mut self, batch: Batch) -> Result<()> {
        let left = self.rows_left.checked_sub(batch.rows());
        self.rows_left = left.ok_or_else(|| Error::invalid("more rows were written than announced"))?;
        match (&mut self.target, &batch.content) {
            (Target::Plain(out), content) => {
                let bytes = match content {
                    Content::Text(bytes) => bytes,
                    Content::States(rows) => {
                        with_values!(rows.values(), cells => bytemuck::cast_slice(cells))
                    }
                    Content::Numbers(numbers) => bytemuck::cast_slice::<_, u8>(numbers),
                };
                out.write_all(bytes).map_err(Error::Write)
            }
            #[cfg(feature = "parquet")]
            (Target::Parquet(groups), _) => groups.push(batch),
            (Target::Picture(sheet, _), Content::States(rows)) => sheet.push(rows),
            (Target::Picture(..), _) => Err(Error::invalid("the batch comes from another encoder")),
        }
    }

    /// Ends the file.
    pub fn finish(self) -> Result<()> {
        if self.rows_left > 0 {
            return Err(Error::invalid("fewer rows were written than announced"));
        }
        match self.target {
            Target::Plain(mut out) => out.flush().map_err(Error::Write),
            #[cfg(feature = "parquet")]
            Target::Parquet(groups) => groups.finish(),
            Target::Picture(sheet, mut out) => {
                out.write_all(&sheet.png()?).and_then(|()| out.flush()).map_err(Error::Write)
            }
        }
    }
}

/// The header of version 1.0, padded to 64 bytes. The cells follow it as they lie in memory.
fn npy_header(integer_size: Option<usize>, rows: u64, columns: usize) -> Vec<u8> {
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let kind = match integer_size {
        Some(1) => "|i1".into(),
        Some(size) => format!("{order}i{size}"),
        None => format!("{order}f8"),
    };
    let fields = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    let width = (fields.len() + 11).next_multiple_of(64) - 11;
    [b"\x93NUMPY\x01\x00", &(width as u16 + 1).to_le_bytes()[..], format!("{fields:width$}\n").as_bytes()]
        .concat()
}
