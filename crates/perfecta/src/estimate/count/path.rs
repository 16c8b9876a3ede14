//! Estimating a partition function as a product of ratios between neighbouring models.
//!
//! Each row of a model gives an unbiased estimate of the next model's Z over its own, and one of the previous
//! model's that is not too high on average. A *group* takes some rows of every model and multiplies the means. The
//! groups' forward products bound Z from below, and their backward products bound 1 / Z from below.

use super::Count;
use super::betting::{ln_sum, lower_bound};
use crate::error::{Error, Result};
use crate::estimate::{Accuracy, Estimator};
use crate::model::{Model, Rows};

/// The pilot rows of each model, unless they would have more than so many cells.
const PILOT_ROWS: usize = 256;
const PILOT_CELLS: usize = 1 << 25;
/// A bound is aimed at no more than this distance, past which a group's product would be too skewed to bet on.
const WIDEST_GAP: f64 = 0.3;
/// The times that more groups are drawn when the interval is still too wide.
const TOP_UPS: u64 = 12;
/// A path of more models is refused at effort 1.
const MOST_STAGES: f64 = 20_000.0;

/// Models that lead from one whose partition function is known to the one that is wanted.
pub(super) trait Path: Sync {
    fn name(&self) -> &'static str;
    /// The place of the first model, and bounds on its ln Z.
    fn start(&self) -> (f64, [f64; 2]);
    /// The place of the last model.
    fn end(&self) -> f64;
    fn model(&self, place: f64) -> Result<Model>;
    /// The place of the next model, chosen from pilot rows of the one at `place`.
    fn next(&self, before: f64, place: f64, rows: &Rows) -> Result<f64>;
    /// For rows of the middle model, the logarithms of the backward and the forward estimates.
    fn ratios(&self, places: [f64; 3], rows: &Rows) -> Result<[Vec<f64>; 2]>;
}

/// One model of the path.
struct Stage {
    /// The places of the previous model, this one and the next. At an end, one of them repeats.
    places: [f64; 3],
    /// The larger relative variance of a row's two estimates.
    variance: f64,
    seconds_per_row: f64,
}

/// How many rows to draw, and how to bet on them.
struct Design {
    /// The rows that a group takes of each model.
    rows: Vec<u64>,
    groups: usize,
    stake: f64,
}

impl Design {
    /// The design that is expected to put each bound within `gap` of the truth.
    fn new(stages: &[Stage], gap: f64, risk: f64) -> Self {
        // A group's relative variance is aimed at twice the gap, which makes the best stake one half.
        let length: f64 = stages.iter().map(|stage| stage.variance.sqrt()).sum();
        let share = |stage: &Stage| (stage.variance.sqrt() * length / (2.0 * gap)).ceil().max(1.0) as u64;
        let rows: Vec<u64> = stages.iter().map(share).collect();
        let variance: f64 = stages.iter().zip(&rows).map(|(stage, &rows)| stage.variance / rows as f64).sum();
        let stake = (gap / variance).min(0.9);
        let growth = stake * gap - stake * stake * variance / 2.0;
        Self { rows, groups: (-risk.ln() / growth).ceil() as usize, stake }
    }
}

impl Estimator {
    /// Estimates the partition function at the end of a path.
    pub(super) fn follow(
        &self,
        path: &impl Path,
        accuracy: Accuracy,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Count> {
        let [low, high] = path.start().1;
        let risk = (1.0 - accuracy.confidence) / 2.0;
        let gap = (0.94 * accuracy.error - (high - low) / 2.0).min(WIDEST_GAP);
        let (stages, pilot_rows) = self.pilot(path, -2.0 * risk.ln() / (gap * gap), progress)?;
        let design = Design::new(&stages, gap, risk);
        let per_group: u64 = design.rows.iter().sum();
        let seconds: f64 =
            stages.iter().zip(&design.rows).map(|(stage, &n)| stage.seconds_per_row * n as f64).sum();
        let groups = design.groups as f64;
        self.afford(per_group as f64 * groups, seconds * groups, Some("error"))?;
        let (mut logs, mut ln) = ([Vec::new(), Vec::new()], [f64::NEG_INFINITY, f64::INFINITY]);
        for round in 1..=1 + TOP_UPS {
            let groups = if round == 1 { design.groups } else { logs[0].len().div_ceil(4) };
            let (mut products, mut done) = ([vec![0.0; groups], vec![0.0; groups]], 0);
            for ((stage, &rows), index) in stages.iter().zip(&design.rows).zip(0..) {
                self.multiply(path, stage, rows, [round, index], &mut products, &mut |rows| {
                    done += rows;
                    progress(done as f64 / (per_group as f64 * groups as f64));
                })?;
            }
            logs.iter_mut().zip(products).for_each(|(logs, more)| logs.extend(more));
            let [backward, forward] = logs.each_ref().map(|logs| lower_bound(logs, design.stake, risk));
            // Bounds that cross cannot both hold, so nothing is lost by putting them in order.
            ln = [(low + forward).min(high - backward), (low + forward).max(high - backward)];
            // An interval that stays far too wide is held open by rows that do not extend, and more will not help.
            let error = (ln[1] - ln[0]) / 2.0;
            if error <= 0.995 * accuracy.error || round > 3 && error > 3.0 * accuracy.error {
                break;
            }
        }
        if !(ln[1] - ln[0]).is_finite() {
            return Err(Error::out_of_reach("too few rows of one model extend to the next on the path"));
        }
        let rows = pilot_rows + per_group * logs[0].len() as u64;
        Ok(Count::estimated(path.name(), ln, accuracy.confidence, rows, self.seed))
    }

    /// Chooses the models of the path, from rows that play no other part. Also returns the number of those.
    ///
    /// A path of length `l`, in deviations, takes about `price * l^2` rows, so a hopeless one is given up early.
    fn pilot(
        &self,
        path: &impl Path,
        price: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(Vec<Stage>, u64)> {
        let (start, end) = (path.start().0, path.end());
        let last = path.model(end)?;
        let variables = last.labels().len();
        let count = (PILOT_CELLS / variables).clamp(16, PILOT_ROWS) as u64;
        // The last model is the likeliest to be out of reach.
        self.plan(&last, count)?;
        let mut stages = Vec::new();
        let mut before = start;
        let mut place = start;
        let (mut length, mut seconds) = (0f64, 0.0);
        loop {
            let plan = self.plan(&path.model(place)?, count)?;
            let seconds_per_row = plan.seconds() / count as f64;
            let run = self.run(plan, [0, stages.len() as u64])?;
            let rows = run.collect(0..count, &self.control, |_| {})?.0;
            let places = [before, place, if place < end { path.next(before, place, &rows)? } else { end }];
            let variance =
                path.ratios(places, &rows)?.iter().map(|logs| relative_variance(logs)).fold(0.0, f64::max);
            stages.push(Stage { places, variance, seconds_per_row });
            if place == end {
                let rows = count * stages.len() as u64;
                return Ok((stages, rows));
            }
            (before, place, length, seconds) =
                (place, places[2], length + variance.sqrt(), seconds + seconds_per_row);
            let share = (place - start) / (end - start);
            // The pace falls once a model freezes, which takes a length of about the root of its size.
            let foreseen = (length / share).min(0.3 * (variables as f64).sqrt()).max(length);
            let rows = price * foreseen * foreseen;
            self.afford(rows, rows * seconds / stages.len() as f64, Some("error"))?;
            if stages.len() as f64 > self.options.effort * MOST_STAGES {
                let reason =
                    format!("the path has over {} models; a larger effort allows more", stages.len());
                return Err(Error::out_of_reach(reason));
            }
            progress(share);
        }
    }

    /// Multiplies each group's two products, kept as logarithms, by the means of its rows of one model.
    fn multiply(
        &self,
        path: &impl Path,
        stage: &Stage,
        per_group: u64,
        purpose: [u64; 2],
        products: &mut [Vec<f64>; 2],
        progress: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let total = per_group * products[0].len() as u64;
        let run = self.run(self.plan(&path.model(stage.places[1])?, total)?, purpose)?;
        let (mut sums, mut seen) = ([f64::NEG_INFINITY; 2], 0);
        let ratios = |rows: Rows| path.ratios(stage.places, &rows);
        run.stream(0..total, &self.control, ratios, |[backward, forward]| {
            progress(forward.len());
            for (backward, forward) in backward.into_iter().zip(forward) {
                (sums, seen) = ([ln_sum(sums[0], backward), ln_sum(sums[1], forward)], seen + 1);
                if seen % per_group == 0 {
                    for (products, sum) in products.iter_mut().zip(&mut sums) {
                        let mean = std::mem::replace(sum, f64::NEG_INFINITY) - (per_group as f64).ln();
                        products[(seen / per_group - 1) as usize] += mean;
                    }
                }
            }
            Ok::<(), Error>(())
        })?;
        Ok(())
    }
}

/// The variance over the squared mean of numbers that are given by their logarithms.
pub(super) fn relative_variance(logs: &[f64]) -> f64 {
    let (top, count) = (logs.iter().copied().fold(f64::NEG_INFINITY, f64::max), logs.len() as f64);
    if top == f64::NEG_INFINITY {
        return count;
    }
    let numbers = logs.iter().map(|log| crate::real::exp(log - top));
    let (sum, squares) = numbers.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
    (count * squares / (sum * sum) - 1.0).max(0.0)
}
