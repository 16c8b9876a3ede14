//! States as Parquet, with a column per variable.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::Compression::{GZIP, SNAPPY, UNCOMPRESSED, ZSTD};
use parquet::basic::ConvertedType;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result as Decoded};
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::{BATCH_CELLS, Batches, Columns};
use crate::error::{Error, Origin, Result, ensure, quote};
use crate::label::Finder;
use crate::limits::NO_ROOM;
use crate::reader::Input;

/// The fewest rows that are read together. A group of no more needs only one column open at a time.
const SLAB_ROWS: usize = 1024;

impl Batches<'_> {
    pub(super) fn read_parquet(&mut self, mut input: Input) -> Result<()> {
        let file = seekable(&mut input)?;
        let file = decode(&self.origin, || SerializedFileReader::new(file))?;
        let columns = self.find_columns(file.metadata().file_metadata().schema_descr())?;
        for group in 0..file.num_row_groups() {
            let group = decode(&self.origin, || file.get_row_group(group))?;
            self.read_group(&*group, &columns, &input)?;
        }
        Ok(())
    }

    fn find_columns(&self, schema: &SchemaDescriptor) -> Result<Columns> {
        use ConvertedType::{INT_8, INT_16, INT_32, INT_64, NONE, UINT_8, UINT_16, UINT_32, UINT_64, UTF8};
        let names =
            schema.columns().iter().map(|column| column.path().parts().first().map_or("", |name| name));
        let columns = Finder::unguarded(self.model.labels()).columns(names.clone());
        let columns = columns.map_err(|error| self.origin.error(0, format!("among the columns, {error}")))?;
        let columns = self.find_annotations(columns, names, 0)?;
        for (variable, column) in columns.all().map(|column| schema.column(column)).enumerate() {
            let holds_names = self.has_names(variable) && column.converted_type() == UTF8;
            // A decimal or a date is stored as an integer that is not its value.
            let is_number = [NONE, INT_8, INT_16, INT_32, INT_64, UINT_8, UINT_16, UINT_32, UINT_64]
                .contains(&column.converted_type());
            ensure!(
                (is_number || holds_names) && column.max_rep_level() == 0 && column.path().parts().len() == 1,
                self.origin => 0,
                "the column {} does not hold plain numbers",
                quote(&column.path().string())
            );
        }
        Ok(columns)
    }

    /// Whether the column at this place among those that are read is a variable whose states have names.
    fn has_names(&self, place: usize) -> bool {
        place < self.model.labels().len() && self.model.columns().names(place).is_some()
    }

    fn read_group(&mut self, group: &dyn RowGroupReader, columns: &Columns, input: &Input) -> Result<()> {
        let variables = columns.variables.len();
        let annotations = columns.annotations;
        let columns: Vec<usize> = columns.all().collect();
        let (origin, width) = (&input.origin, columns.len());
        for chunk in columns.iter().filter_map(|&column| group.metadata().columns().get(column)) {
            let is_read = matches!(chunk.compression(), UNCOMPRESSED | SNAPPY | GZIP(_) | ZSTD(_));
            ensure!(is_read, origin => 0, "only Snappy, zstd and gzip are read; save it with compression=\"snappy\"");
        }
        let mut left =
            usize::try_from(group.metadata().num_rows()).map_err(|error| damaged(origin, error))?;
        let mut open: Vec<Option<Box<ColumnReader>>> = columns.iter().map(|_| None).collect();
        let (mut slab, mut values, mut row) = (Vec::new(), Vec::new(), vec![0; variables]);
        let mut names = Vec::new();
        let mut annotated = Vec::new();
        while left > 0 {
            let height = left.min(SLAB_ROWS.max(BATCH_CELLS / width));
            left -= height;
            slab.clear();
            annotated.clear();
            for (variable, &column) in columns.iter().enumerate() {
                input.control.check()?;
                decode(origin, || {
                    let mut reader = match open[variable].take() {
                        Some(reader) => reader,
                        None => group.get_column_reader(column)?.into(),
                    };
                    if self.has_names(variable) {
                        read_names(&mut reader, height, &mut names)?;
                    } else {
                        read_column(&mut reader, height, &mut values)?;
                    }
                    open[variable] = (left > 0).then_some(reader);
                    Ok(())
                })?;
                if variable >= variables {
                    annotated.extend_from_slice(&values);
                    continue;
                }
                if self.has_names(variable) {
                    let value = |(name, row): (&String, u64)| self.named_value(variable, name, (0, row));
                    values = names.iter().zip(self.rows..).map(value).collect::<Result<_>>()?;
                }
                if let Some(bad) = values.iter().position(|&value| f64::from(value as i32) != value) {
                    let place = (0, self.rows + bad as u64);
                    return Err(self.not_whole(place, variable, values[bad]));
                }
                ensure!(slab.try_reserve(height).is_ok(), origin => 0, "{NO_ROOM}");
                slab.extend(values.iter().map(|&value| value as i32));
            }
            for top in 0..height {
                row.iter_mut()
                    .zip(slab[top..].iter().step_by(height))
                    .for_each(|(cell, &value)| *cell = value);
                let mut numbers = annotated.iter().copied().skip(top).step_by(height);
                self.push_annotated(&row, annotations.map(|column| column.and_then(|_| numbers.next())), 0)?;
            }
        }
        Ok(())
    }
}

/// The file itself, or a temporary copy of any other input, since Parquet is read from its end.
fn seekable(input: &mut Input) -> Result<File> {
    let path = &input.origin.path;
    let failure = |error| Error::file(path, error);
    if input.is_on_disk {
        return File::open(path).map_err(failure);
    }
    let mut copy = tempfile::tempfile().map_err(failure)?;
    while io::copy(&mut input.bytes.by_ref().take(1 << 20), &mut copy).map_err(failure)? > 0 {
        input.control.check()?;
    }
    Ok(copy)
}

/// Calls the Parquet library, which meets some kinds of damage with a panic.
fn decode<T>(origin: &Origin, work: impl FnOnce() -> Decoded<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged(origin, "the file is damaged"))?;
    outcome.map_err(|error| damaged(origin, error))
}

fn damaged(origin: &Origin, cause: impl Display) -> Error {
    origin.error(0, format!("cannot be read as Parquet: {cause}"))
}

/// Replaces `values` by the next `count` of a column.
fn read<T: DataType, U: Clone>(
    reader: &mut ColumnReaderImpl<T>,
    count: usize,
    values: &mut Vec<U>,
    null: U,
    convert: impl Fn(T::T) -> U,
) -> Decoded<()> {
    let (mut levels, mut present) = (Vec::new(), Vec::with_capacity(count));
    let (rows, ..) = reader.read_records(count, Some(&mut levels), None, &mut present)?;
    if rows != count {
        return Err(ParquetError::EOF("a column ends before its last row".into()));
    }
    values.clear();
    values.extend(present.into_iter().map(convert));
    // The first null ends the reading, so the values after it do not matter.
    values.truncate(levels.iter().position(|&level| level == 0).unwrap_or(count));
    values.resize(count, null);
    Ok(())
}

/// Reads cells as text. A null is empty.
fn read_names(reader: &mut ColumnReader, count: usize, names: &mut Vec<String>) -> Decoded<()> {
    match reader {
        ColumnReader::ByteArrayColumnReader(reader) => {
            read(reader, count, names, String::new(), |name| String::from_utf8_lossy(name.data()).into())
        }
        ColumnReader::BoolColumnReader(reader) => {
            read(reader, count, names, String::new(), |truth| truth.to_string())
        }
        reader => {
            let mut numbers = Vec::new();
            read_column(reader, count, &mut numbers)?;
            *names = numbers
                .iter()
                .map(|number| if number.is_nan() { String::new() } else { number.to_string() })
                .collect();
            Ok(())
        }
    }
}

/// Reads cells as numbers. A null is NaN.
fn read_column(reader: &mut ColumnReader, count: usize, values: &mut Vec<f64>) -> Decoded<()> {
    match reader {
        ColumnReader::BoolColumnReader(reader) => read(reader, count, values, f64::NAN, f64::from),
        ColumnReader::Int32ColumnReader(reader) => read(reader, count, values, f64::NAN, f64::from),
        ColumnReader::Int64ColumnReader(reader) => {
            read(reader, count, values, f64::NAN, |value| value as f64)
        }
        ColumnReader::FloatColumnReader(reader) => read(reader, count, values, f64::NAN, f64::from),
        ColumnReader::DoubleColumnReader(reader) => read(reader, count, values, f64::NAN, f64::from),
        _ => Err(ParquetError::General("a variable's column does not hold numbers".into())),
    }
}
