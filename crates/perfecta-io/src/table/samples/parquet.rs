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
        use ConvertedType::{INT_8, INT_16, INT_32, INT_64, NONE, UINT_8, UINT_16, UINT_32, UINT_64};
        let names =
            schema.columns().iter().map(|column| column.path().parts().first().map_or("", |name| name));
        let columns = Finder::unguarded(self.model.labels()).columns(names.clone());
        let columns = columns.map_err(|error| self.origin.error(0, format!("among the columns, {error}")))?;
        let columns = self.find_count(columns, names, 0)?;
        for column in columns.variables.iter().chain(&columns.count).map(|&column| schema.column(column)) {
            // A decimal or a date is stored as an integer that is not its value.
            let is_number = [NONE, INT_8, INT_16, INT_32, INT_64, UINT_8, UINT_16, UINT_32, UINT_64]
                .contains(&column.converted_type());
            ensure!(
                is_number && column.max_rep_level() == 0 && column.path().parts().len() == 1,
                self.origin => 0,
                "the column {} does not hold plain numbers",
                quote(&column.path().string())
            );
        }
        Ok(columns)
    }

    fn read_group(&mut self, group: &dyn RowGroupReader, columns: &Columns, input: &Input) -> Result<()> {
        let variables = columns.variables.len();
        let columns: Vec<usize> = columns.variables.iter().chain(&columns.count).copied().collect();
        let (origin, width) = (&input.origin, columns.len());
        for chunk in columns.iter().filter_map(|&column| group.metadata().columns().get(column)) {
            let is_read = matches!(chunk.compression(), UNCOMPRESSED | SNAPPY | GZIP(_) | ZSTD(_));
            ensure!(is_read, origin => 0, "only Snappy, zstd and gzip are read; save it with compression=\"snappy\"");
        }
        let mut left =
            usize::try_from(group.metadata().num_rows()).map_err(|error| damaged(origin, error))?;
        let mut open: Vec<Option<Box<ColumnReader>>> = columns.iter().map(|_| None).collect();
        let (mut slab, mut values, mut row) = (Vec::new(), Vec::new(), vec![0; width]);
        while left > 0 {
            let height = left.min(SLAB_ROWS.max(BATCH_CELLS / width));
            left -= height;
            slab.clear();
            for (variable, &column) in columns.iter().enumerate() {
                input.control.check()?;
                decode(origin, || {
                    let mut reader = match open[variable].take() {
                        Some(reader) => reader,
                        None => group.get_column_reader(column)?.into(),
                    };
                    read_column(&mut reader, height, &mut values)?;
                    open[variable] = (left > 0).then_some(reader);
                    Ok(())
                })?;
                if let Some(bad) = values.iter().position(|&value| f64::from(value as i32) != value) {
                    let place = (0, self.rows + bad as u64);
                    ensure!(variable < variables, origin => 0, "in row {}, the count is not a whole number", place.1);
                    return Err(self.not_whole(place, variable, values[bad]));
                }
                ensure!(slab.try_reserve(height).is_ok(), origin => 0, "{NO_ROOM}");
                slab.extend(values.iter().map(|&value| value as i32));
            }
            for top in 0..height {
                row.iter_mut()
                    .zip(slab[top..].iter().step_by(height))
                    .for_each(|(cell, &value)| *cell = value);
                self.push(&row[..variables], row.get(variables).map(|&count| count.into()), 0)?;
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

/// Replaces `values` by the next `count` of a column. A null is NaN.
fn read_column(reader: &mut ColumnReader, count: usize, values: &mut Vec<f64>) -> Decoded<()> {
    fn read<T: DataType<T: Copy>>(
        reader: &mut ColumnReaderImpl<T>,
        count: usize,
        values: &mut Vec<f64>,
        widen: impl Fn(T::T) -> f64,
    ) -> Decoded<()> {
        let (mut levels, mut present) = (Vec::new(), Vec::with_capacity(count));
        let (rows, ..) = reader.read_records(count, Some(&mut levels), None, &mut present)?;
        if rows != count {
            return Err(ParquetError::EOF("a column ends before its last row".into()));
        }
        values.clear();
        values.extend(present.into_iter().map(widen));
        // The first null ends the reading, so the values after it do not matter.
        values.truncate(levels.iter().position(|&level| level == 0).unwrap_or(count));
        values.resize(count, f64::NAN);
        Ok(())
    }
    match reader {
        ColumnReader::BoolColumnReader(reader) => read(reader, count, values, f64::from),
        ColumnReader::Int32ColumnReader(reader) => read(reader, count, values, f64::from),
        ColumnReader::Int64ColumnReader(reader) => read(reader, count, values, |value| value as f64),
        ColumnReader::FloatColumnReader(reader) => read(reader, count, values, f64::from),
        ColumnReader::DoubleColumnReader(reader) => read(reader, count, values, f64::from),
        _ => Err(ParquetError::General("a variable's column does not hold numbers".into())),
    }
}
