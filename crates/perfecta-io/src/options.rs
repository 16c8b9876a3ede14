//! What a user can say about files that could be read in two ways.

use std::str::FromStr;

use perfecta::Diagonal;

use crate::error::{Error, Result, quote};
use crate::weight::Weight;

/// Settles what a [`crate::Reader`] would otherwise work out, or refuse as ambiguous.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// What separates the cells of every table in which it occurs.
    pub delimiter: Option<Delimiter>,
    /// Whether the first row of an edge list or of samples names the columns. The size of a matrix or a field
    /// shows that.
    pub header: Option<bool>,
    /// Where the edges' weights are.
    pub weight: Weight,
    /// What a weighted self-loop or a diagonal cell means.
    pub diagonal: Option<Diagonal>,
    /// Whether a formula's sampling set is ignored.
    pub all_variables: bool,
}

/// A character that separates cells. A space stands for any run of blanks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(crate) u8);

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self(b'\t')),
            b"space" | b" " => Ok(Self(b' ')),
            &[mark] if mark.is_ascii_punctuation() && mark != b'"' => Ok(Self(mark)),
            _ => Err(Error::invalid(format!(
                "a delimiter is one punctuation mark, `tab` or `space`, not {}",
                quote(text)
            ))),
        }
    }
}
