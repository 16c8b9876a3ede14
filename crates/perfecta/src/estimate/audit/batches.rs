//! The audited rows in pieces that fit the cache, each row as often as it occurred.

use crate::error::{Result, require};
use crate::limits::check_memory;
use crate::model::{Rows, Values};

const PIECE_CELLS: usize = 1 << 18;
const LEAST_PIECE_ROWS: usize = 16;
/// The most rows that counts may add up to. A short file could otherwise ask for any amount of work.
const MOST_COUNTED_ROWS: u64 = 100_000_000;
/// The memory of the numbers that are kept of a row, and of the copies that the checks sort and split.
const ROW_BYTES: usize = 100;

/// Refuses more rows than there is memory to compare.
pub(super) fn check_row_count(rows: u64) -> Result<()> {
    check_memory(ROW_BYTES.saturating_mul(rows as usize), || format!("an audit of {rows} rows"))
}

/// The pieces of a batch, which follows `earlier` rows.
pub(super) fn repeated<'a>(
    rows: &'a Rows,
    counts: Option<&'a [u64]>,
    earlier: u64,
) -> Result<impl Iterator<Item = Result<Rows>> + 'a> {
    if let Some(counts) = counts {
        require!(counts.len() == rows.len(), "{} counts were given for {} rows", counts.len(), rows.len());
        let total = counts.iter().fold(earlier, |total, &count| total.saturating_add(count));
        require!(
            total <= MOST_COUNTED_ROWS,
            "the counts add up to more than the limit of {MOST_COUNTED_ROWS} rows"
        );
        check_row_count(total)?;
    }
    let count = move |row: usize| counts.map_or(1, |counts| counts[row] as usize);
    let mut order = (0..rows.len()).flat_map(move |row| std::iter::repeat_n(row, count(row)));
    let height = (PIECE_CELLS / rows.columns()).max(LEAST_PIECE_ROWS);
    Ok(std::iter::from_fn(move || {
        let cells: Vec<i32> = order.by_ref().take(height).flat_map(|row| rows.row(row)).collect();
        (!cells.is_empty()).then(|| Rows::new(rows.columns(), Values::I32(cells)))
    }))
}
