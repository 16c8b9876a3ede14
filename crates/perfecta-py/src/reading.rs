//! The keywords that settle how a file is read.

use perfecta_io::{ReadOptions, Reader, Weight};
use pyo3::prelude::*;

use crate::work::read;

/// The keywords `delimiter`, `header`, `weight` and `diagonal`.
#[derive(FromPyObject)]
pub(crate) struct Keywords(Option<String>, Option<bool>, Option<String>, Option<String>);

impl Keywords {
    pub fn apply(&self, reader: &mut Reader) -> perfecta_io::Result<()> {
        let Self(delimiter, header, weight, diagonal) = self;
        reader.set_options(ReadOptions {
            delimiter: delimiter.as_deref().map(str::parse).transpose()?,
            header: *header,
            weight: Weight::of_keyword(weight.as_deref()),
            diagonal: diagonal.as_deref().map(str::parse).transpose()?,
            all_variables: false,
        });
        Ok(())
    }

    /// Runs a job that reads under these keywords.
    pub fn read<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Reader) -> perfecta_io::Result<T> + Send,
    ) -> crate::error::Result<T> {
        read(py, |reader| self.apply(reader).and_then(|()| job(reader)))
    }
}
