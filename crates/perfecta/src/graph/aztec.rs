//! The Aztec diamond of order `n`: the squares of a `2 n` by `2 n` board whose centres lie within `n` steps of its own.

use super::Graph;
use crate::error::Result;
use crate::limits::check_graph_fits;

/// The board's row-major number of each square, ascending.
pub(crate) fn squares(order: usize) -> Vec<usize> {
    let side = 2 * order;
    let row = |row: usize| {
        let half = (row + 1).min(side - row);
        row * side + order - half..row * side + order + half
    };
    (0..side).flat_map(row).collect()
}

/// The graph that joins the squares that share a side.
pub(crate) fn graph(order: usize) -> Result<Graph> {
    let size = order as u128;
    check_graph_fits((2 * size).saturating_mul(size + 1), (4 * size).saturating_mul(size), 12)?;
    let squares = squares(order);
    let side = 2 * order;
    let mut pairs = Vec::new();
    for (&square, vertex) in squares.iter().zip(0..) {
        let right = Some(square + 1).filter(|next| !next.is_multiple_of(side));
        let neighbors =
            right.into_iter().chain([square + side]).filter_map(|next| squares.binary_search(&next).ok());
        pairs.extend(neighbors.map(|neighbor| (vertex, neighbor as u32)));
    }
    Ok(Graph::from_pairs(squares.len(), pairs.iter().copied()))
}
