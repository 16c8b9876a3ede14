//! Proved bounds on the distance, from a coupling that shrinks the Hamming distance.

use serde::Serialize;

use crate::analysis::format::{count, number};
use crate::model::System;

/// From any start, the distance after `t` steps is at most `variables * (1 - rate)^t`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ProvedDistance {
    /// What the bound rests on.
    pub source: &'static str,
    /// The number of free variables.
    pub variables: usize,
    /// The least share of the expected Hamming distance that a step removes.
    pub rate: f64,
    /// The tolerance of `mixing_time`.
    pub tv: f64,
    /// The mixing time is at most this: `ceil(ln(variables / tv) / rate)`.
    pub mixing_time: u64,
}

impl ProvedDistance {
    /// The bound of a positive rate.
    pub(super) fn new(source: &'static str, variables: usize, rate: f64, tv: f64) -> Option<Self> {
        let steps = ((variables as f64).ln() - tv.ln()) / rate * (1.0 + 1e-14);
        (rate > 1e-12).then(|| Self { source, variables, rate, tv, mixing_time: steps.ceil() as u64 })
    }

    /// The bound of Jerrum's theorem, if the system is a colouring with more than twice as many colours at each
    /// vertex as neighbours, and the chain is one that it covers.
    pub(super) fn for_coloring(system: &System, chain: &str, tv: f64) -> Option<Self> {
        if system.is_empty() || !system.is_coloring() {
            return None;
        }
        let (n, graph) = (system.len(), system.graph());
        let spare = |v: usize| system.sites()[v].support_size() as f64 - graph.degree(v) as f64;
        let least = |margin: &dyn Fn(usize) -> f64| (0..n).map(margin).fold(f64::INFINITY, f64::min);
        // A disagreement at v dies when v is updated, and spreads only when a neighbour is.
        let margin = match chain {
            "metropolis" => least(&|v| (spare(v) - graph.degree(v) as f64) / system.size(v) as f64),
            "glauber" if least(&spare) > 0.0 => {
                least(&|v| 1.0 - graph.neighbors(v).iter().map(|&u| 1.0 / spare(u as usize)).sum::<f64>())
                    - 1e-12
            }
            _ => return None,
        };
        Self::new("Jerrum's theorem", n, margin / n as f64, tv)
    }

    /// The bound on the distance at a time. It is above 1 at first.
    pub fn distance(&self, time: f64) -> f64 {
        self.variables as f64 * (1.0 - self.rate).powf(time)
    }
}

impl std::fmt::Display for ProvedDistance {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "bound, by {}: the distance is at most {} (1 - {})^t, so at most {} after {}",
            self.source,
            self.variables,
            number(self.rate),
            number(self.tv),
            count(self.mixing_time as usize, "step", "steps")
        )
    }
}
