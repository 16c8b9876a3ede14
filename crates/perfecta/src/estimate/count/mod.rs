//! The partition function: exact, or else estimated from the envelope's acceptances or along a path of models.

mod acceptance;
mod beside;
mod betting;
mod cooling;
mod growth;
mod path;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{Accuracy, Estimator, after_exact_methods, percent};
use crate::error::{Error, Result};
use crate::inference::Sums;
use crate::model::{Model, System};
use cooling::Cooling;
use growth::Growth;

/// The logarithm of Z, the sum of the weights of all states that agree with the clamps.
///
/// If no state is feasible, `count` is `0` and the logarithms are minus infinity, which JSON shows as `null`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Count {
    /// The middle of the interval.
    pub ln_z: f64,
    /// The lower end of an interval that holds ln Z.
    pub ln_z_low: f64,
    /// Its upper end.
    pub ln_z_high: f64,
    /// The least chance that the interval holds, which is 1 if the result is exact.
    pub confidence: f64,
    /// Whether the interval accounts for nothing but rounding.
    pub exact: bool,
    /// Z in decimal digits, if it is a whole number that is known exactly.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<String>,
    /// The method of an exact count, or what an estimate comes from: `envelope`, `cooling`, `fugacity` or `growth`.
    pub method: &'static str,
    /// The width of the order of elimination.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<usize>,
    /// The exact rows that an estimate took, its pilot rows included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// The seed of those rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

impl Count {
    fn exact([low, high]: [f64; 2]) -> Self {
        Self {
            ln_z: (low + high) / 2.0,
            ln_z_low: low,
            ln_z_high: high,
            confidence: 1.0,
            exact: true,
            count: None,
            method: "elimination",
            width: None,
            rows: None,
            seed: None,
        }
    }

    /// What a method has summed exactly.
    fn of_sums(method: &'static str, sums: &Sums) -> Self {
        Self { method, width: sums.width, ..Self::exact(sums.ln_z) }
    }

    /// An interval for ln Z from so many rows of a seed.
    fn estimated(method: &'static str, ln_z: [f64; 2], confidence: f64, rows: u64, seed: u64) -> Self {
        Self { confidence, exact: false, method, rows: Some(rows), seed: Some(seed), ..Self::exact(ln_z) }
    }

    /// The count times a factor whose logarithm lies between two bounds, each of which has been rounded.
    fn times_rounded(self, [low, high]: [f64; 2]) -> Self {
        self.times([low - rounding(low, 1), high + rounding(high, 1)])
    }

    /// The count times a number whose logarithm lies between two bounds.
    fn times(self, [low, high]: [f64; 2]) -> Self {
        let (ln_z_low, ln_z_high) = ((self.ln_z_low + low).next_down(), (self.ln_z_high + high).next_up());
        Self { ln_z: (ln_z_low + ln_z_high) / 2.0, ln_z_low, ln_z_high, count: None, ..self }
    }
}

impl Estimator {
    /// The partition function of a model, its clamps applied.
    pub fn count(&self, model: &Model, accuracy: Accuracy, mut progress: impl FnMut(f64)) -> Result<Count> {
        accuracy.check()?;
        match model.reduced().and_then(|reduced| self.count_system(&reduced.system, accuracy, &mut progress))
        {
            Err(Error::Infeasible(_)) => {
                Ok(Count { count: Some("0".into()), ..Count::exact([f64::NEG_INFINITY; 2]) })
            }
            outcome => outcome,
        }
    }

    fn count_system(
        &self,
        system: &Arc<System>,
        accuracy: Accuracy,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Count> {
        let reason = match self.exactly(system, None, progress)? {
            Ok((method, sums)) => {
                let count = sums.count.as_ref().map(ToString::to_string);
                return Ok(Count { count, ..Count::of_sums(method, &sums) });
            }
            Err(reason) => reason,
        };
        // Components that elimination can do add neither work nor doubt to the estimate.
        let (components, mut hard) = (system.components(), Vec::new());
        let mut known = system.constants().iter().map(|constant| [constant.ln(); 2]).collect::<Vec<_>>();
        for members in (0..components.count()).map(|index| components.members(index).collect::<Vec<_>>()) {
            let part = (components.count() > 1).then(|| Arc::new(system.restrict(&members)));
            match part.map(|part| self.exactly(&part, None, progress)).transpose()? {
                Some(Ok((_, sums))) if sums.ln_z[1] == f64::NEG_INFINITY => {
                    return Err(Error::Infeasible(String::new()));
                }
                Some(Ok((_, sums))) => known.push(sums.ln_z),
                _ => hard.extend(members),
            }
        }
        hard.sort_unstable();
        let count = if hard.is_empty() {
            Count::exact([0.0; 2])
        } else {
            let estimate = self.estimate(&Arc::new(system.restrict(&hard)), accuracy, progress);
            estimate.map_err(|error| after_exact_methods(error, &reason))?
        };
        Ok(known.into_iter().fold(count, Count::times_rounded))
    }

    /// Estimates the partition function of a system without constants, by the envelope or along a path.
    pub(super) fn estimate(
        &self,
        system: &Arc<System>,
        accuracy: Accuracy,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Count> {
        if system.has_hidden() {
            return Err(Error::out_of_reach("no estimate can leave variables out"));
        }
        let count = if let Some(count) = self.by_acceptance(system, accuracy, progress)? {
            count
        } else if let Some(cooling) = Cooling::new(system, accuracy.error)? {
            self.follow(&cooling, accuracy, progress)?
        } else {
            self.follow(&Growth::new(system)?, accuracy, progress)?
        };
        let slack = rounding(count.ln_z, system.len() + system.bonds().len() + system.factors().len());
        Ok(count.times([-slack, slack]))
    }
}

/// An allowance for the rounding of a log-weight of about this size that is a sum of this many terms.
fn rounding(ln: f64, terms: usize) -> f64 {
    let terms = terms as f64;
    (256.0 + terms) * f64::EPSILON * (ln.abs() + terms)
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.ln_z == f64::NEG_INFINITY {
            return writeln!(out, "count = 0: no state is feasible");
        }
        if let Some(count) = &self.count {
            writeln!(out, "count = {count}")?;
        }
        let doubt = self.error();
        let digits = (f64::from(u8::from(!self.exact)) * 2.0 - doubt.log10()).clamp(1.0, 12.0) as usize;
        let log10 = self.ln_z / std::f64::consts::LN_10;
        writeln!(out, "ln Z = {:.digits$} (log10 Z = {log10:.digits$})", self.ln_z)?;
        let Some(rows) = self.rows else {
            let most = 1.5 * doubt;
            return writeln!(out, "Exact, by {}: rounding moves ln Z by less than {most:.0e}.", self.method);
        };
        let scale = 10f64.powi(digits as i32);
        writeln!(
            out,
            "Estimated from {rows} exact rows: ln Z lies between {:.digits$} and {:.digits$} with confidence {}.",
            (self.ln_z_low * scale).floor() / scale,
            (self.ln_z_high * scale).ceil() / scale,
            percent(self.confidence)
        )
    }
}
