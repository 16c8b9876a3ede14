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
            weight: weight.as_deref().map_or(Weight::None, named_weight),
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

/// The keyword's default, `"weight"`, stands for all the usual names.
pub(crate) fn named_weight(name: &str) -> Weight {
    if name == "weight" { Weight::Usual } else { Weight::Named(name.into()) }
}

/// A reader's message, with keywords in place of the program's options.
pub(crate) fn in_keywords(message: String) -> String {
    const SPELLINGS: [(&str, &str); 8] = [
        ("--delimiter", "delimiter="),
        ("--header yes", "header=True"),
        ("--header no", "header=False"),
        ("--weight NAME", "weight=NAME"),
        ("--weight none", "weight=None"),
        ("--diagonal field", "diagonal=\"field\""),
        ("--diagonal ignore", "diagonal=\"ignore\""),
        ("--all-variables", "all_variables=True"),
    ];
    SPELLINGS.iter().fold(message, |message, (option, keyword)| message.replace(option, keyword))
}
