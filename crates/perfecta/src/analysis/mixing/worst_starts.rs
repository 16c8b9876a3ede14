//! Finds the few starts that can be the worst, so that only they need to be followed.
//!
//! Once the fast modes have died, the deviations from the stationary law lie close to a space of few dimensions:
//! `D = A B + E`. A step maps that to `A (B P) + E P`, and no row of `E P` has a larger absolute sum than that row
//! of `E`. So stepping `B` alone gives every start's distance at all later times, to within a known margin.

use crate::analysis::linalg::{RowBatch, add_multiple, largest, probe};
use crate::control::Control;
use crate::error::Result;

/// The dimensions kept.
pub(crate) const RANK: usize = 32;
/// Rows are evaluated in batches of this many.
const BATCH: usize = 96;

/// The rows of `deviations` among which the largest distance lies at each of the next steps, and the number of
/// those steps. They end after `most`, or once `is_done` accepts a step and a bound on its distance.
/// `None` if the margins leave too many rows.
pub(crate) fn contenders(
    deviations: &RowBatch,
    matrix: &RowBatch,
    most: usize,
    is_done: impl Fn(usize, f64) -> bool,
    control: &Control,
) -> Result<Option<(Vec<usize>, usize)>> {
    let height = deviations.height;
    let sketch = RowBatch { height: RANK, entries: probe(RANK * height) }.times(deviations, control)?;
    let directions = sketch.view().transpose().qr().compute_thin_Q();
    let coefficients = deviations.times(&RowBatch::from_matrix(directions.as_ref()), control)?;
    let mut basis = RowBatch::from_matrix(directions.transpose());
    let mut residual = coefficients.times(&basis, control)?;
    // No distance ever rises, so a start's last upper bound stays valid while it is passed over.
    let mut bounds = residual.half_norms();
    add_multiple(&mut residual.entries, -1.0, &deviations.entries);
    let margins: Vec<f64> = residual.half_norms().iter().map(|margin| margin + 1e-13).collect();
    drop(residual);
    add_multiple(&mut bounds, 1.0, &margins);
    let (mut order, mut contends): (Vec<usize>, _) = ((0..height).collect(), vec![false; height]);
    let mut rows = RowBatch::default();
    for step in 1..=most {
        basis = basis.times(matrix, control)?;
        order.sort_by(|&x, &y| bounds[y].total_cmp(&bounds[x]));
        let mut least = 0.0f64;
        for batch in order.chunks(BATCH) {
            if bounds[batch[0]] < least {
                break;
            }
            coefficients.select(batch).times_into(&basis, &mut rows, control)?;
            for (&x, distance) in batch.iter().zip(rows.half_norms()) {
                bounds[x] = distance + margins[x];
                least = least.max(distance - margins[x]);
            }
        }
        contends.iter_mut().zip(&bounds).for_each(|(contends, &bound)| *contends |= bound >= least);
        let chosen: Vec<usize> = (0..height).filter(|&x| contends[x]).collect();
        if chosen.len() > height / 8 {
            return Ok(None);
        }
        if step == most || is_done(step, largest(&bounds)) {
            return Ok(Some((chosen, step)));
        }
    }
    Ok(None)
}
