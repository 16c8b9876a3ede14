//! Log-probabilities: log-weights less ln Z.

use super::{Accuracy, Count, Estimator, percent};
use crate::error::{Error, Result};
use crate::model::{Model, Observable, Rows};

impl Estimator {
    /// The partition function of a model that has probabilities. Unlike [`Estimator::count`], it fails if no state is
    /// feasible. Its `ln_z` is what [`Observer::normalize`](crate::Observer::normalize) takes.
    pub fn normalizer(&self, model: &Model, accuracy: Accuracy, progress: impl FnMut(f64)) -> Result<Count> {
        let count = self.count(model, accuracy, progress)?;
        if count.ln_z == f64::NEG_INFINITY {
            return Err(Error::Infeasible("every state has weight zero, so none has a probability".into()));
        }
        Ok(count)
    }

    /// The logarithm of each row's probability given the clamps, and the partition function that went into them.
    /// If that is an estimate, they all share its error: see [`Count::caveat`].
    pub fn log_probabilities(
        &self,
        model: &Model,
        rows: &Rows,
        accuracy: Accuracy,
        progress: impl FnMut(f64),
    ) -> Result<(Vec<f64>, Count)> {
        let count = self.normalizer(model, accuracy, progress)?;
        let mut observer = model.observer(&[Observable::LogProbability]);
        observer.normalize(count.ln_z);
        Ok((observer.observe(rows)?, count))
    }
}

impl Count {
    /// How far ln Z can be from `ln_z`.
    pub fn error(&self) -> f64 {
        (self.ln_z_high - self.ln_z_low) / 2.0
    }

    /// What the user of log-probabilities must be told, if ln Z is only estimated.
    pub fn caveat(&self) -> Option<String> {
        let seed = self.seed.map_or(String::new(), |seed| format!(" (seed {seed})"));
        (!self.exact).then(|| {
            format!(
                "ln Z = {:.4} is an estimate{seed}, so all log-probabilities are off by one amount, which is at \
                 most {:.4} with confidence {}",
                self.ln_z,
                (self.error() * 1e4).ceil() / 1e4,
                percent(self.confidence)
            )
        })
    }
}
