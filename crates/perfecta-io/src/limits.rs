//! The limits that files have beside those of models, and what happens when memory runs out below them.

use perfecta::limits::MAX_TABLE_ENTRIES;

use crate::error::{Error, Result};

/// Any beginning of a gzip file may unpack to this many bytes, plus [`GZIP_RATIO`] times its size. So a bomb is
/// stopped early, however long it is.
pub(crate) const GZIP_ALLOWANCE: u64 = 32 << 20;
/// The allowance for dense tables, which may well be mostly zeros, and whose size is bounded by other means.
pub(crate) const GZIP_TABLE_ALLOWANCE: u64 = 256 << 20;
pub(crate) const GZIP_RATIO: u64 = 100;
/// The bytes of a line. It is room for a header that names the most variables that a model can have.
pub(crate) const MAX_LINE: usize = 512 << 20;
/// The bytes of one item: a word or string of GML, a tag or text of GraphML, or a label of dimod.
pub(crate) const MAX_ITEM: usize = 16 << 20;
/// How deep the elements of GraphML may be nested.
pub(crate) const MAX_DEPTH: usize = 1000;

/// The bytes of a table's row, where a row may hold a value for each of some variables.
pub(crate) fn max_row_bytes(variables: usize) -> usize {
    variables.saturating_mul(256).saturating_add(4 << 20).min(MAX_LINE)
}

/// The cells of such a row.
pub(crate) fn max_row_cells(variables: usize) -> usize {
    variables.saturating_add(100_000)
}

/// Refuses a dense table of too many numbers.
pub(crate) fn check_dense(numbers: u128) -> Result<()> {
    if numbers > MAX_TABLE_ENTRIES as u128 {
        return Err(Error::invalid(format!("{numbers} numbers are past the limit of {MAX_TABLE_ENTRIES}")));
    }
    Ok(())
}

pub(crate) const NO_ROOM: &str = "the file's content does not fit in memory";
