//! The partition function as a by-product, which must not take much longer than the answer that it goes with.

use std::sync::Arc;

use super::Count;
use super::cooling::Cooling;
use crate::error::{Error, Result};
use crate::estimate::{Accuracy, Estimator};
use crate::model::Model;

/// The share of its usual effort that an exact method gets.
const EXACT_EFFORT: f64 = 0.01;
/// The errors in ln Z that are aimed at, in turn.
const ERRORS: [f64; 2] = [0.1, 0.3];
/// The rows of a path are about this many, times the squares of its length and of 1 / error.
const ROWS_PER_SQUARED_LENGTH: f64 = 15.0;
/// The usual length of a path: this times the variables for growth, and times their root for cooling.
const LENGTH_PER_VARIABLE: f64 = 0.3;

impl Estimator {
    /// The partition function of a feasible model, unless that is foreseen to take more than `most_rows` rows.
    pub(in crate::estimate) fn count_within(
        &self,
        model: &Model,
        most_rows: f64,
        confidence: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Count>> {
        let system = model.reduced()?.system;
        let mut hasty = self.clone();
        hasty.options.effort *= EXACT_EFFORT;
        if let Ok((method, sums)) = hasty.exactly(&system, None, progress)? {
            return Ok(Some(Count::of_sums(method, &sums)));
        }
        let bare = Arc::new(system.restrict(&Vec::from_iter(0..system.len() as u32)));
        let variables = bare.len() as f64;
        let is_cooled = Cooling::new(&bare, ERRORS[0])?.is_some();
        let length = LENGTH_PER_VARIABLE * if is_cooled { variables.sqrt() } else { variables };
        let is_affordable = |error: &f64| ROWS_PER_SQUARED_LENGTH * (length / error).powi(2) <= most_rows;
        let Some(error) = ERRORS.into_iter().find(is_affordable) else { return Ok(None) };
        let count = match self.estimate(&bare, Accuracy { error, confidence }, progress) {
            Err(Error::OutOfReach(_)) => return Ok(None),
            outcome => outcome?,
        };
        let constants = system.constants().iter().map(|constant| [constant.ln(); 2]);
        Ok(Some(constants.fold(count, Count::times_rounded)))
    }
}
