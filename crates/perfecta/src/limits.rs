//! The largest inputs that are accepted, and whether memory allows them. Each is checked before memory is taken.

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

/// Like [`check_graph_size`], and refuses a graph for which there is no memory, given the bytes that building it takes
/// for each edge beside the adjacency arrays.
pub(crate) fn check_graph_fits(vertices: u128, edges: u128, scratch_per_edge: usize) -> Result<()> {
    check_graph_size(vertices, edges)?;
    let bytes = size_of::<u32>() * (vertices + 2 * edges) as usize + scratch_per_edge * edges as usize;
    check_memory(bytes, || format!("a graph of {vertices} vertices and {edges} edges"))
}

/// Refuses a step of the work unless the system would grant this many more bytes. `what` names the step.
///
/// An allocation that fails ends the process, and with it the interpreter that called. So every step whose memory grows
/// with the model calls this first, with its peak. The bytes are given back untouched, which takes no time.
pub fn check_memory(bytes: usize, what: impl FnOnce() -> String) -> Result<()> {
    const NEGLIGIBLE: usize = 1 << 20;
    let is_granted = || {
        let mut probe = Vec::<u8>::new();
        let outcome = probe.try_reserve_exact(bytes);
        // An allocation that is never used may be optimised away.
        std::hint::black_box(&probe);
        outcome.is_ok()
    };
    require!(
        bytes <= NEGLIGIBLE || is_granted(),
        "{} does not fit in memory: it needs about {} MB more",
        what(),
        bytes.div_ceil(1_000_000)
    );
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
