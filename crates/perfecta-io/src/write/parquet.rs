//! Parquet, a column per variable.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int32Type};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use perfecta::with_values;

use super::{Batch, Content, Encoder};
use crate::error::{Error, Result};

/// Every column costs about a kilobyte in each row group, so wider tables belong in `.npy`.
const MAX_COLUMNS: usize = 100_000;
const GROUP_CELLS: usize = 1 << 26;
const GROUP_ROWS: usize = 1 << 20;
/// Columns that are gathered together, so that each cache line of the rows is read once.
const BAND: usize = 16;

pub(super) fn check(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(Error::invalid(format!(
            "{columns} columns are past the limit of {MAX_COLUMNS} for Parquet; write .npy"
        )));
    }
    Ok(())
}

/// Keeps the system's error, by which a closed pipe is known.
fn failure(error: ParquetError) -> Error {
    Error::Write(match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    })
}

/// Collects batches into row groups.
pub(super) struct Groups<W: Write + Send> {
    file: SerializedFileWriter<W>,
    width: usize,
    /// The names of each column's states, where it has any.
    names: Vec<Option<Vec<ByteArray>>>,
    waiting: Vec<Content>,
    rows: usize,
    /// Room for one band, which is kept so that its pages are mapped once.
    integers: [Vec<i32>; BAND],
    numbers: [Vec<f64>; BAND],
}

impl<W: Write + Send> Groups<W> {
    pub fn new(encoder: &Encoder, out: W) -> Result<Self> {
        let columns = &encoder.columns;
        let integer_size = encoder.integer_size();
        let names_of = |column| {
            let names = integer_size.and_then(|_| encoder.states.names(column))?;
            Some(names.iter().map(|name| ByteArray::from(&*name)).collect())
        };
        let names: Vec<Option<Vec<ByteArray>>> = (0..columns.len()).map(names_of).collect();
        let physical = if integer_size.is_some() { Physical::INT32 } else { Physical::DOUBLE };
        let field = |(label, names): (std::borrow::Cow<str>, &Option<_>)| {
            let (physical, logical) = match names {
                Some(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
                None => (physical, integer_size.map(|size| LogicalType::integer(8 * size as i8, true))),
            };
            let field = Type::primitive_type_builder(&label, physical).with_logical_type(logical);
            field.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
        };
        let fields = columns.iter().zip(&names).map(field).collect::<Result<_, _>>().map_err(failure)?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build().map_err(failure)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(true);
        let file =
            SerializedFileWriter::new(out, schema.into(), properties.build().into()).map_err(failure)?;
        let (waiting, integers, numbers) = Default::default();
        Ok(Self { file, width: columns.len(), names, waiting, rows: 0, integers, numbers })
    }

    pub fn push(&mut self, batch: Batch) -> Result<()> {
        self.rows += batch.rows;
        self.waiting.push(batch.content);
        if self.rows >= GROUP_ROWS.min(GROUP_CELLS / self.width) {
            self.flush().map_err(failure)
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<(), ParquetError> {
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let (mut group, waiting) = (self.file.next_row_group()?, std::mem::take(&mut self.waiting));
        for left in (0..self.width).step_by(BAND) {
            let count = BAND.min(self.width - left);
            let (integers, numbers) = (&mut self.integers[..count], &mut self.numbers[..count]);
            integers.iter_mut().for_each(Vec::clear);
            numbers.iter_mut().for_each(Vec::clear);
            for content in &waiting {
                match content {
                    Content::States(rows) => {
                        with_values!(rows.values(), cells => gather(cells, self.width, left, integers))
                    }
                    Content::Numbers(cells) => gather(cells, self.width, left, numbers),
                    Content::Text(_) => {
                        return Err(ParquetError::General("the batch comes from another encoder".into()));
                    }
                }
            }
            for ((integers, numbers), names) in integers.iter().zip(&*numbers).zip(&self.names[left..]) {
                let mut column = group.next_column()?.expect("the schema has a field per column");
                if let Some(names) = names {
                    let cells: Vec<ByteArray> =
                        integers.iter().map(|&value| names[value as usize].clone()).collect();
                    column.typed::<ByteArrayType>().write_batch(&cells, None, None)?;
                } else if numbers.is_empty() {
                    column.typed::<Int32Type>().write_batch(integers, None, None)?;
                } else {
                    column.typed::<DoubleType>().write_batch(numbers, None, None)?;
                }
                column.close()?;
            }
        }
        group.close().map(drop)
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush().and_then(|()| self.file.close()).map(drop).map_err(failure)
    }
}

/// Appends the columns from `left` on.
fn gather<T: Copy + Into<U>, U>(cells: &[T], width: usize, left: usize, columns: &mut [Vec<U>]) {
    for rows in cells.chunks(256 * width) {
        for (offset, column) in columns.iter_mut().enumerate() {
            column.extend(rows.chunks_exact(width).map(|row| row[left + offset].into()));
        }
    }
}
