//! Following the distance step by step, and by squaring once that is cheaper.

use super::curve::{Curve, CurveLength, MAX_CURVE_STEPS, MAX_WORST_START_STATES, STEP_BUDGET};
use super::squaring;
use super::worst_starts::{RANK, contenders};
use crate::analysis::linalg::{RowBatch, Sparse, largest};
use crate::control::Control;
use crate::error::Result;

impl Curve {
    /// The largest distance to the stationary law `target` over the `starts`.
    pub fn of(
        moves: &Sparse,
        starts: &[usize],
        target: &[f64],
        extent: CurveLength,
        control: &Control,
    ) -> Result<Self> {
        let (n, squarable) = (moves.len(), moves.len() <= MAX_WORST_START_STATES);
        let everywhere: Vec<usize> = (0..n).collect();
        let dense = (squarable && moves.is_dense()).then(|| RowBatch::after_one_step(moves, &everywhere));
        let arrivals = if dense.is_some() { Sparse::with_capacity(0) } else { moves.transposed() };
        let row_cost = (if dense.is_some() { 2 * n * n } else { 24 * moves.entry_count() } + 100 * n) as f64;
        // Stepping is worth as much as the dozen products that squaring would take instead.
        // Where squaring cannot take over, stepping gets longer.
        let mut budget =
            if squarable { STEP_BUDGET.max(24.0 * (n as f64).powi(3)) } else { 4.0 * STEP_BUDGET };
        let lightest = starts.iter().map(|&x| target[x]).fold(1.0, f64::min);
        let mut curve = Self { distance: vec![1.0 - lightest], ..Self::default() };
        let mut rows = RowBatch::default();
        let mut spare = RowBatch::default();
        let mut last = MAX_CURVE_STEPS;
        let mut time = 0;
        while time < last && !extent.is_done(time, curve.distance[time as usize]) {
            if let Some(matrix) = &dense
                && rows.height == n
                && n >= 16 * RANK
                && time % 3 == 0
                && (time / 3).is_power_of_two()
            {
                let most = ((budget / (4.0 * RANK as f64 * row_cost)) as usize).min((last - time) as usize);
                let is_done = |step, bound| extent.is_done(time + step as u64, bound);
                if let Some((chosen, steps)) = contenders(&rows, matrix, most, is_done, control)? {
                    (rows, last, budget) = (rows.select(&chosen), time + steps as u64, f64::INFINITY);
                }
            }
            match &dense {
                Some(matrix) if time == 0 && starts.len() == n => spare = matrix.clone(),
                _ if time == 0 => spare = RowBatch::after_one_step(moves, starts),
                Some(matrix) => rows.times_into(matrix, &mut spare, control)?,
                None => rows.times_sparse(&arrivals, &mut spare, control)?,
            }
            std::mem::swap(&mut rows, &mut spare);
            curve.distance.push(largest(&rows.center(target)).min(curve.distance[time as usize]));
            time += 1;
            // A lone row costs as much as several, since the matrix has to be read all the same.
            budget -= row_cost * rows.height.max(if squarable { 8 } else { 2 }) as f64;
            // Steps that were asked for by number are not cut short where squaring cannot take over.
            if budget < 0.0 && (squarable || time >= extent.steps) {
                break;
            }
        }
        curve.mixing_time =
            curve.distance.iter().position(|&distance| extent.is_mixed(distance)).map(|t| t as u64);
        if squarable && !extent.is_done(time, curve.distance[time as usize]) {
            drop((rows, spare));
            let matrix = dense.unwrap_or_else(|| RowBatch::after_one_step(moves, &everywhere));
            squaring::extend(&mut curve, matrix, starts, target, extent, control)?;
        }
        Ok(curve)
    }
}
