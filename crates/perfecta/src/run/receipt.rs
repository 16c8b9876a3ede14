//! The record of a run.

use serde::Serialize;
use serde_json::Value;

use super::Run;
use crate::method::Tally;

/// How some rows were made. With the model and the options, it is enough to make them again.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Receipt {
    /// The version of Perfecta.
    pub version: &'static str,
    /// The seed.
    pub seed: u64,
    /// The rows of the whole run.
    pub count: u64,
    /// Whether the rows are exact.
    pub exact: bool,
    /// Times that the lazy sampler's brute-force branch ran.
    pub corrections: u64,
    /// Rows that coupling from the past started from another method's row.
    pub handoffs: u64,
    /// For each part, its `method`, its number of `variables`, and what the method adds.
    pub parts: Vec<Value>,
}

impl Receipt {
    /// The distinct methods, in the order of the parts.
    pub fn methods(&self) -> Vec<&str> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.parts
            .iter()
            .filter_map(|part| part["method"].as_str())
            .filter(|&method| seen.insert(method))
            .collect()
    }
}

impl Run {
    /// The receipt for rows whose drawing gave this tally.
    pub fn receipt(&self, Tally { corrections, handoffs }: Tally) -> Receipt {
        let parts = self.plan.parts.iter().map(|part| part.to_json()).collect();
        Receipt {
            version: crate::VERSION,
            seed: self.seed,
            count: self.plan.rows,
            exact: true,
            corrections,
            handoffs,
            parts,
        }
    }
}
