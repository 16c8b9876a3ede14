//! The dense kernel of state elimination (Grassmann, Taksar and Heyman), blocked by recursion.
//!
//! A front holds *negated* rates between its states, and in one more column the negated rate of leaving them for
//! good. Every update adds numbers of one sign, and a pivot is the sum of its row instead of one minus the
//! diagonal, so nothing cancels. What lands on the diagonal before it becomes a pivot is never read.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_unit_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use crate::control::Control;
use crate::error::{Error, Result};

/// A smaller pivot may have lost terms to underflow.
const LEAST_PIVOT: f64 = 1e-300;

/// Why an elimination stopped.
pub(crate) enum Halt {
    /// The chance of escape from this state is too small for `f64`.
    Trapped(usize),
    Failed(Error),
}

/// Eliminates the first `pivots` states of a row-major front with `width` columns. They become a lower factor with
/// the pivots on its diagonal and a unit upper factor; the rest becomes the chain as seen on the other states.
pub(crate) fn eliminate(
    front: &mut [f64],
    width: usize,
    pivots: usize,
    control: &Control,
) -> Result<(), Halt> {
    let (own, rest) = front.split_at_mut(pivots * width);
    factor(own, width, 0, control)?;
    bypass(own, rest, width, 0, control)
}

/// Factors consecutive rows, from row `first` on, from which all earlier states are gone.
fn factor(rows: &mut [f64], width: usize, first: usize, control: &Control) -> Result<(), Halt> {
    let count = rows.len() / width;
    if count == 1 {
        let pivot = -rows[first + 1..].iter().sum::<f64>();
        if pivot < LEAST_PIVOT {
            return Err(Halt::Trapped(first));
        }
        rows[first] = pivot;
        rows[first + 1..].iter_mut().for_each(|rate| *rate /= pivot);
        return Ok(());
    }
    let (upper, lower) = rows.split_at_mut(count / 2 * width);
    factor(upper, width, first, control)?;
    bypass(upper, lower, width, first, control)?;
    factor(lower, width, first + count / 2, control)
}

/// Reroutes the moves of `rows` into the `factored` states to wherever those states lead.
fn bypass(
    factored: &[f64],
    rows: &mut [f64],
    width: usize,
    first: usize,
    control: &Control,
) -> Result<(), Halt> {
    let count = factored.len() / width;
    let (square, onward) = MatRef::from_row_major_slice(factored, count, width)
        .subcols(first, width - first)
        .split_at_col(count);
    for rows in rows.chunks_mut(512 * width) {
        if count >= 32 {
            control.check().map_err(Halt::Failed)?;
        }
        let height = rows.len() / width;
        let rows = MatMut::from_row_major_slice_mut(rows, height, width).subcols_mut(first, width - first);
        let (mut inward, others) = rows.split_at_col_mut(count);
        solve_unit_lower_triangular_in_place(square.transpose(), inward.rb_mut().transpose_mut(), Par::Seq);
        matmul(others, Accum::Add, inward.rb(), onward, -1.0, Par::Seq);
    }
    Ok(())
}
