//! Observables that wait to be written.

use std::io::{Read, Seek, Write};

use perfecta::Rows;
use tempfile::SpooledTempFile;

use super::{Batch, Encoder};
use crate::error::{Error, Result};

/// Beyond this many bytes, the numbers wait in a temporary file.
const IN_MEMORY: usize = 16 << 20;
const BATCH_ROWS: u64 = 1 << 16;

/// Holds the observables of rows until the last row has been seen, in memory that does not grow with them.
pub struct Scores {
    numbers: SpooledTempFile,
    rows: u64,
}

impl Default for Scores {
    fn default() -> Self {
        Self { numbers: SpooledTempFile::new(IN_MEMORY), rows: 0 }
    }
}

impl Scores {
    /// Adds the encoder's observables of some rows.
    pub fn push(&mut self, encoder: &Encoder, rows: &Rows) -> Result<()> {
        let observer = encoder.observer.as_ref().ok_or_else(|| Error::invalid("no observable is named"))?;
        self.numbers.write_all(bytemuck::cast_slice(&observer.observe(rows)?)).map_err(failure)?;
        self.rows += rows.len() as u64;
        Ok(())
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Encodes all rows with the encoder that they were added with, and hands them to `sink` in order.
    pub fn drain(mut self, encoder: &Encoder, mut sink: impl FnMut(Batch) -> Result<()>) -> Result<()> {
        self.numbers.rewind().map_err(failure)?;
        (0..self.rows).step_by(BATCH_ROWS as usize).try_for_each(|start| {
            let mut numbers = vec![0.0; BATCH_ROWS.min(self.rows - start) as usize * encoder.columns.len()];
            self.numbers.read_exact(bytemuck::cast_slice_mut(&mut numbers)).map_err(failure)?;
            sink(encoder.encode_numbers(numbers))
        })
    }
}

fn failure(error: std::io::Error) -> Error {
    Error::file(&std::env::temp_dir(), error)
}
