//! Long times, by repeated squaring and bisection.

use super::curve::{Curve, CurveLength, STEP_BUDGET};
use crate::analysis::linalg::{RowBatch, largest};
use crate::control::Control;
use crate::error::Result;

/// The most bytes of stored powers. Beyond it, some are dropped and computed again when needed, which tests
/// make happen on small matrices.
const MEMORY: usize = if cfg!(test) { 8 << 10 } else { 1 << 30 };
/// The highest power is 2 to this.
const TOP_LEVEL: usize = 62;

/// The matrices of `2^level` steps.
///
/// They start as laws, whose products have no subtraction, so that rare moves keep their digits. Once all starts
/// are near the target they become deviations from it, so that tiny distances keep theirs. A deviation times
/// either kind gives the same.
struct Powers<'a> {
    levels: Vec<Option<RowBatch>>,
    centered_from: usize,
    target: &'a [f64],
    control: &'a Control,
}

impl Powers<'_> {
    fn get(&mut self, level: usize) -> Result<&RowBatch> {
        self.levels.resize(self.levels.len().max(level + 1), None);
        if self.levels[level].is_none() {
            let (control, target) = (self.control, self.target);
            let half = self.get(level - 1)?;
            let mut power = half.times(half, control)?;
            if level < self.centered_from {
                power.rescale();
            } else {
                power.center(target);
            }
            self.make_room(size_of_val(&power.entries[..]));
            self.levels[level] = Some(power);
        }
        Ok(self.levels[level].as_ref().expect("just computed"))
    }

    /// Drops the stored level whose neighbours are closest together, as it is the cheapest to do without.
    fn make_room(&mut self, bytes: usize) {
        let stored: Vec<usize> =
            (0..self.levels.len()).filter(|&level| self.levels[level].is_some()).collect();
        if (stored.len() + 1) * bytes > MEMORY
            && let Some(crowded) = stored.windows(3).min_by_key(|levels| levels[2] - levels[0])
        {
            self.levels[crowded[1]] = None;
        }
    }

    /// The deviations of the starts after `2^level` steps, and their distances.
    fn deviations(&mut self, level: usize, starts: &[usize]) -> Result<(RowBatch, Vec<f64>)> {
        let mut rows = self.get(level)?.clone();
        let distances = rows.center(self.target);
        if largest(&distances) < 0.125 {
            self.centered_from = self.centered_from.min(level + 1);
        }
        let rows = if starts.len() == rows.height { rows } else { rows.select(starts) };
        Ok((rows, starts.iter().map(|&x| distances[x]).collect()))
    }

    /// Moves deviations on by `2^level` steps.
    fn advance(&mut self, rows: &RowBatch, level: usize) -> Result<(RowBatch, Vec<f64>)> {
        let control = self.control;
        let mut rows = rows.times(self.get(level)?, control)?;
        let distances = rows.center(self.target);
        Ok((rows, distances))
    }

    /// The most steps, below `2^level`, after which some of the unmixed `rows` is still not mixed, and the largest
    /// distance then.
    fn bisect(
        &mut self,
        unmixed: (RowBatch, Vec<f64>),
        level: usize,
        extent: CurveLength,
    ) -> Result<(u64, f64)> {
        let (mut rows, mut distances) = unmixed;
        let mut steps = 0;
        for level in (0..level).rev() {
            // A start that has mixed stays mixed.
            let left: Vec<usize> = (0..rows.height).filter(|&i| !extent.is_mixed(distances[i])).collect();
            (rows, distances) = (rows.select(&left), left.iter().map(|&i| distances[i]).collect());
            let next = self.advance(&rows, level)?;
            if !extent.is_mixed(largest(&next.1)) {
                ((rows, distances), steps) = (next, steps + (1 << level));
            }
        }
        Ok((steps, largest(&distances)))
    }
}

/// Adds the later points of a curve, and its mixing time if that is below 2^62.
pub(crate) fn extend(
    curve: &mut Curve,
    matrix: RowBatch,
    starts: &[usize],
    target: &[f64],
    extent: CurveLength,
    control: &Control,
) -> Result<()> {
    let product_cost = 2.0 * (starts.len() * matrix.entries.len()) as f64;
    let mut powers = Powers { levels: vec![Some(matrix)], centered_from: usize::MAX, target, control };
    let mut points = std::collections::BTreeMap::new();
    let mut top = 0;
    loop {
        let distance = largest(&powers.deviations(top, starts)?.1);
        points.insert(1 << top, distance);
        if top == TOP_LEVEL || extent.is_done(1 << top, distance) {
            break;
        }
        top += 1;
    }
    // Evenly spaced points draw a better curve than powers of two: up to 128, as the budget allows.
    let level = top.saturating_sub(((STEP_BUDGET / product_cost).log2() as usize).clamp(1, 7));
    let mut time = 1u64 << level;
    let mut current = powers.deviations(level, starts)?;
    let mut unmixed = None;
    while time < 1 << top && !extent.is_done(time, largest(&current.1)) {
        let next = powers.advance(&current.0, level)?;
        let earlier = std::mem::replace(&mut current, next);
        if !extent.is_mixed(largest(&earlier.1)) {
            unmixed = Some((time, level, earlier));
        }
        time += 1 << level;
        points.insert(time, largest(&current.1));
    }
    if curve.mixing_time.is_none() && extent.is_mixed(largest(&current.1)) {
        if unmixed.is_none() {
            // The curve had crossed the tolerance before the first of the even points.
            let level = (0..level).rev().find(|level| !extent.is_mixed(points[&(1 << level)])).unwrap_or(0);
            unmixed = Some((1 << level, level, powers.deviations(level, starts)?));
        }
        let (before, level, rows) = unmixed.expect("just filled");
        let (steps, distance) = powers.bisect(rows, level, extent)?;
        points.insert(before + steps, distance);
        curve.mixing_time = Some(before + steps + 1);
    }
    curve.later =
        points.into_iter().filter(|&(t, _)| (curve.distance.len() as u64..=time).contains(&t)).collect();
    Ok(())
}
