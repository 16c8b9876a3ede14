//! What an audit keeps of a stream of rows: a few numbers for each, and counts of values.

use crate::error::Result;
use crate::estimate::tally::Counts;
use crate::model::{Block, Model, Observer, Rows};

/// What is worked out from one batch of rows, on any thread.
pub(super) struct Batch {
    pub block: Block,
    /// The energy and the magnetisation of each row in turn.
    observed: Vec<f64>,
    hashes: Vec<u64>,
}

impl Batch {
    pub fn new(model: &Model, observer: &Observer, rows: &Rows) -> Result<Self> {
        let block = model.columns().encode(rows, 0..rows.len())?;
        let mut hashes = vec![0u64; rows.len()];
        for v in 0..block.variables() {
            for (hash, &value) in hashes.iter_mut().zip(block.column(v)) {
                *hash = (*hash ^ *hash >> 29 ^ u64::from(value))
                    .wrapping_add(1)
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        Ok(Self { observed: observer.observe(rows)?, block, hashes })
    }
}

/// One sample, the audited or the exact.
pub(super) struct Summary<'a> {
    /// Infinite for an infeasible row.
    pub energy: Vec<f64>,
    pub magnetization: Vec<f64>,
    /// The share of the edges whose ends have values of the same index.
    pub agreement: Vec<f64>,
    /// A name for each row's state. Two states that share one only cost the audit a little power.
    pub hashes: Vec<u64>,
    /// The rows in which each edge's ends agree.
    pub edge_hits: Vec<u64>,
    pub counts: Counts<'a>,
    edges: &'a [[usize; 2]],
}

impl<'a> Summary<'a> {
    /// Counts agreement on the `edges`, and every pair of values on the `tabled` ones.
    pub fn new(model: &'a Model, edges: &'a [[usize; 2]], tabled: &'a [[usize; 2]]) -> Self {
        Self {
            energy: Vec::new(),
            magnetization: Vec::new(),
            agreement: Vec::new(),
            hashes: Vec::new(),
            edge_hits: vec![0; edges.len()],
            counts: Counts::new(model, tabled),
            edges,
        }
    }

    pub fn rows(&self) -> u64 {
        self.hashes.len() as u64
    }

    pub fn add(&mut self, Batch { block, observed, hashes }: Batch) {
        self.energy.extend(observed.iter().step_by(2));
        self.magnetization.extend(observed.iter().skip(1).step_by(2));
        self.hashes.extend(hashes);
        self.counts.add(&block);
        let mut agreeing = vec![0; block.rows()];
        for (&[u, v], hits) in self.edges.iter().zip(&mut self.edge_hits) {
            *hits += u64::from(add_matches(&mut agreeing, block.column(u), block.column(v)));
        }
        self.agreement
            .extend(agreeing.iter().map(|&count| f64::from(count) / self.edges.len().max(1) as f64));
    }
}

/// Counts, for each row and in all, where two columns match.
fn add_matches(counts: &mut [u32], first: &[u16], second: &[u16]) -> u32 {
    let mut total = 0;
    for (count, (a, b)) in counts.iter_mut().zip(first.iter().zip(second)) {
        *count += u32::from(a == b);
        total += u32::from(a == b);
    }
    total
}
