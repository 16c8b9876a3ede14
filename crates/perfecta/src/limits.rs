//! The largest inputs that are accepted. Each is checked before memory is taken.

use crate::error::{Result, require};

/// The most vertices or variables of one model.
pub const MAX_VARIABLES: usize = 50_000_000;
/// The most edges of one graph.
pub const MAX_EDGES: usize = 200_000_000;
/// The most values of one variable.
pub const MAX_VALUES: usize = 32_768;
/// The most entries in the tables of one model.
pub const MAX_TABLE_ENTRIES: usize = 100_000_000;
/// The most rows of one run.
pub const MAX_ROWS: u64 = 1 << 47;
/// The largest magnitude of the logarithm of one weight, such as a coupling times beta.
pub const MAX_LOG_WEIGHT: f64 = 1e9;

/// Refuses a graph of more than [`MAX_VARIABLES`] vertices or [`MAX_EDGES`] edges.
pub fn check_graph_size(vertices: u128, edges: u128) -> Result<()> {
    require!(vertices <= MAX_VARIABLES as u128, "{vertices} vertices are past the limit of {MAX_VARIABLES}");
    require!(edges <= MAX_EDGES as u128, "{edges} edges are past the limit of {MAX_EDGES}");
    Ok(())
}

/// Refuses a run of more than [`MAX_ROWS`] rows.
pub(crate) fn check_rows(rows: u64) -> Result<()> {
    require!(rows <= MAX_ROWS, "{rows} rows are past the limit of {MAX_ROWS}");
    Ok(())
}

/// Makes room for more rows of a table, or fails where an allocation would end the process.
pub fn reserve_rows<T>(cells: &mut Vec<T>, rows: u64, columns: usize) -> Result<()> {
    let more = usize::try_from(rows).unwrap_or(usize::MAX).saturating_mul(columns);
    require!(
        cells.try_reserve_exact(more).is_ok(),
        "{rows} rows of {columns} values do not fit in memory; take them in batches"
    );
    Ok(())
}
