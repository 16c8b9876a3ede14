//! The temperature that the audited rows seem to have, by Besag's pseudo-likelihood.
//!
//! It fits each variable's law given the others. So it needs no exact row at that temperature, and holds however far
//! from the model's it is.

use super::Check;
use super::two_sample::Means;
use crate::chain::conditional_logs;
use crate::model::{Block, System};
use crate::real::bisect;

/// The most values whose conditional weights are fitted.
const MOST_VALUES: usize = 1 << 22;
/// The halvings of the search, which leave four digits of a factor near 1.
const HALVINGS: usize = 16;
/// Past this factor the rows are as good as frozen, and any larger one fits them too.
const LARGEST_FACTOR: f64 = 100.0;
/// The logarithm of the p-value below which the mean energy is taken to differ.
const LN_P_OF_SHIFT: f64 = -7.0;

/// Keeps some rows from all over the samples, in case the check of their energy fails.
pub(super) struct Thermometer<'a> {
    system: &'a System,
    most_rows: usize,
    /// Every `stride`-th of the rows so far.
    states: Vec<u16>,
    stride: usize,
    rows: usize,
}

impl<'a> Thermometer<'a> {
    /// `values` is the number of values of all variables together.
    pub fn new(system: &'a System, values: usize) -> Self {
        Self { system, most_rows: (MOST_VALUES / values).max(1), states: Vec::new(), stride: 1, rows: 0 }
    }

    pub fn add(&mut self, block: &Block) {
        let width = self.system.len();
        for row in 0..block.rows() {
            if self.rows.is_multiple_of(self.stride) {
                self.states.extend(block.row(row));
            }
            if self.states.len() > self.most_rows * width {
                self.states = self.states.chunks(width).step_by(2).flatten().copied().collect();
                self.stride *= 2;
            }
            self.rows += 1;
        }
    }

    /// Adds to a failed check of the energy whether the rows are too hot or too cold, and by what factor of beta.
    pub fn explain(&self, check: &mut Check, energy: &Means) {
        if check.passed || energy.ln_p >= LN_P_OF_SHIFT {
            return;
        }
        let is_hot = energy.means[0] > energy.means[1];
        check.finding += if is_hot { "; the rows look too hot" } else { "; the rows look too cold" };
        // Rows that are wrong in another way than by their temperature can fit a factor on the other side of 1.
        if let Some(factor) = self.factor().filter(|&factor| is_hot == (factor < 1.0)) {
            check.finding += &format!(", as if beta were {factor:.3} times the model's");
        }
    }

    /// The factor of all log-weights, from 0 up, under which the rows are most likely.
    fn factor(&self) -> Option<f64> {
        // Each conditional weight of a term with hidden variables would take a search.
        if self.system.has_hidden() {
            return None;
        }
        let choices = Alternatives::of(self.system, &self.states);
        // The search is on a scale that takes 0 to 0 and infinity to 1.
        let factor = |point: f64| point / (1.0 - point);
        let [_, below] = bisect([1.0, 0.0], HALVINGS, |point| choices.slope(factor(point)) < 0.0);
        Some(factor(below)).filter(|&factor| factor < LARGEST_FACTOR)
    }
}

/// For each variable of each row, the log-weights of the values that it could have had, less that of its own.
struct Alternatives {
    gaps: Vec<f32>,
    ends: Vec<u32>,
}

impl Alternatives {
    fn of(system: &System, states: &[u16]) -> Self {
        let mut choices = Self { gaps: Vec::new(), ends: vec![0] };
        for state in states.chunks(system.len()) {
            for (v, &value) in state.iter().enumerate() {
                let mut logs = conditional_logs(system, state, v);
                let own = logs.swap_remove(value.into());
                choices.gaps.extend(logs.iter().map(|log| (log - own) as f32).filter(|gap| gap.is_finite()));
                choices.ends.push(choices.gaps.len() as u32);
            }
        }
        choices
    }

    /// The derivative of the logarithm of the pseudo-likelihood, which falls as the factor grows.
    fn slope(&self, factor: f64) -> f64 {
        let factor = factor as f32;
        let mean_gap = |&[start, end]: &[u32; 2]| {
            let gaps = &self.gaps[start as usize..end as usize];
            let top = gaps.iter().copied().fold(0.0, f32::max);
            let mut total = (-factor * top).exp();
            let mut sum = 0.0;
            for gap in gaps {
                let weight = (factor * (gap - top)).exp();
                total += weight;
                sum += weight * gap;
            }
            f64::from(sum / total)
        };
        -self.ends.array_windows().map(mean_gap).sum::<f64>()
    }
}
