//! The record of a run.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result, require};
use crate::method::Tally;
use crate::plan::Part;

/// How some rows were made. With the model and the options, it is enough to make them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Receipt {
    /// The version of Perfecta.
    pub version: String,
    /// The seed.
    pub seed: u64,
    /// The run's place in a list of runs that share the seed, if it is one of a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<u64>,
    /// The rows of the whole run.
    pub count: u64,
    /// Whether the rows are exact.
    pub exact: bool,
    /// Times that a method's rare correction ran, such as the lazy sampler's brute force.
    pub corrections: u64,
    /// Rows that coupling from the past started from another method's row.
    pub handoffs: u64,
    /// How each independent part of the model was drawn.
    pub parts: Vec<PartReceipt>,
    /// The rows that it covers, if it covers one shard of the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// How one part of a model was drawn. Indexing by a name gives one of its `details`, or null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartReceipt {
    /// The method's name.
    pub method: String,
    /// The number of variables, which a user's own chain does not have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variables: Option<usize>,
    /// What the method adds, such as its `kernel` or its `certificate`.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

/// One of the shares into which a run is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Its number, counted from 0.
    pub index: u64,
    /// The number of shards.
    pub of: u64,
    /// Its first row.
    pub start: u64,
    /// The row after its last.
    pub end: u64,
}

impl Receipt {
    /// The receipt of exact rows.
    pub(crate) fn new(seed: u64, count: u64, tally: Tally, parts: Vec<PartReceipt>) -> Self {
        let Tally { corrections, handoffs } = tally;
        let version = crate::VERSION.into();
        Self { version, seed, item: None, count, exact: true, corrections, handoffs, parts, shard: None }
    }

    /// The distinct methods, in the order of the parts.
    pub fn methods(&self) -> Vec<&str> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.parts.iter().map(|part| part.method.as_str()).filter(|&method| seen.insert(method)).collect()
    }

    /// The receipt of a whole run, from those of its shards in any order. Each row must be in exactly one.
    pub fn merge(mut shards: Vec<Self>) -> Result<Self> {
        let run_of = |shard: &Self| Self { corrections: 0, handoffs: 0, shard: None, ..shard.clone() };
        let rows_of =
            |receipt: &Self| receipt.shard.map_or((0, receipt.count), |shard| (shard.start, shard.end));
        shards.sort_by_key(rows_of);
        let run =
            run_of(shards.first().ok_or_else(|| Error::Invalid("there is no receipt to merge".into()))?);
        let mut merged = run.clone();
        let mut next_row = 0;
        for shard in &shards {
            require!(
                run_of(shard) == run,
                "the receipts differ in version, seed, count or plan, so they are not of one run"
            );
            let (start, end) = rows_of(shard);
            require!(start <= next_row, "no shard holds row {next_row}");
            require!(start == next_row, "two shards hold row {start}");
            next_row = end;
            merged.corrections = merged.corrections.saturating_add(shard.corrections);
            merged.handoffs = merged.handoffs.saturating_add(shard.handoffs);
        }
        require!(next_row == run.count, "no shard holds row {next_row}");
        Ok(merged)
    }
}

impl PartReceipt {
    pub(super) fn of(part: &Part) -> Self {
        Self {
            method: part.report.method.unwrap_or_default().into(),
            variables: Some(part.report.variables),
            details: part.offer.details.clone(),
        }
    }
}

impl std::ops::Index<&str> for PartReceipt {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        self.details.get(name).unwrap_or(&Value::Null)
    }
}

impl std::fmt::Display for PartReceipt {
    /// As JSON on one line.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde_json::json!(self).fmt(out)
    }
}
