//! The columns of rows, which is all that writers need.

use std::io::Write;
use std::path::PathBuf;

use perfecta_io::{Encoder, Format, OutputFile, Writer};
use pyo3::prelude::*;

use crate::error::Result;
use crate::states::{Cells, Source};
use crate::work::{Work, read_with};

#[pyclass(frozen, module = "perfecta._perfecta")]
pub(crate) struct Columns(pub perfecta::Columns);

#[pymethods]
impl Columns {
    /// An empty array of the type that rows have.
    fn no_rows(&self) -> Cells {
        self.0.blank_rows(0).into()
    }

    fn picture(&self, py: Python<'_>, states: Source<'_>, rows: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(py, &states, rows, Format::Png, &mut bytes)?;
        Ok(bytes)
    }

    fn save(&self, py: Python<'_>, states: Source<'_>, rows: u64, path: PathBuf) -> Result<()> {
        let format = Format::of(&path)?;
        let mut file = OutputFile::create(&path)?;
        self.write(py, &states, rows, format, &mut file)?;
        Ok(file.commit()?)
    }
}

impl Columns {
    fn write(
        &self,
        py: Python<'_>,
        states: &Source<'_>,
        rows: u64,
        format: Format,
        out: impl Write + Send,
    ) -> Result<()> {
        let states = states.open()?;
        read_with(py, Work::default(), |_, control, _| {
            let encoder = Encoder::new(format, &self.0);
            let mut writer = Writer::new(&encoder, rows, out)?;
            states.feed_cells(self.0.labels().len(), control, |rows| writer.write(encoder.encode(rows)?))?;
            writer.finish()
        })
    }
}
