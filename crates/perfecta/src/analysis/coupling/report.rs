//! What a coupling showed.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;

use crate::analysis::ProvedDistance;
use crate::analysis::format::{count, number};

/// The outcome of independent runs of a coupling from one pair of starts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coupling {
    /// The chain. A step of `sweep` updates every variable.
    pub chain: &'static str,
    /// The coupling.
    pub coupling: &'static str,
    /// The number of free variables.
    pub variables: usize,
    /// The seed.
    pub seed: u64,
    /// The number of runs.
    pub runs: usize,
    /// The steps after which a run gave up.
    pub steps: u64,
    /// Evenly spaced times, from 0.
    pub times: Vec<u64>,
    /// The mean Hamming distance at each of those times.
    pub hamming: Vec<f64>,
    /// The share of the runs that had not met at each of those times. It estimates an upper bound on the total
    /// variation distance between the chains from these two starts.
    pub not_coalesced: Vec<f64>,
    /// When each run met, or `None` if it gave up.
    pub coalescence_times: Vec<Option<u64>>,
    /// The tolerance of `coupling_time`.
    pub tv: f64,
    /// The first time at which the share of the runs that had not met was at most `tv`.
    pub coupling_time: Option<u64>,
    /// The largest expected Hamming distance one step after a pair of states that differ at one variable, over all
    /// such pairs, feasible or not. `None` for sweeps, and where the pairs are too many.
    pub contraction: Option<f64>,
    /// The label of the variable of a worst pair.
    pub contraction_at: Option<String>,
    /// A bound on the chain's distance from any start.
    pub bound: Option<ProvedDistance>,
    /// The true worst-start `(time, distance)`, if it was asked for and is in reach.
    pub distance: Vec<(u64, f64)>,
    /// Remarks for the user.
    pub notes: Vec<String>,
}

impl Display for Coupling {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        writeln!(
            out,
            "{} coupling of the {} chain, from starts that differ at {} of {}",
            self.coupling,
            self.chain,
            self.hamming[0],
            count(self.variables, "variable", "variables")
        )?;
        let mut met: Vec<u64> = self.coalescence_times.iter().flatten().copied().collect();
        met.sort_unstable();
        let runs = count(self.runs, "run", "runs");
        write!(out, "{} of {runs} coalesced within {} steps (seed {})", met.len(), self.steps, self.seed)?;
        if let (Some(first), Some(last)) = (met.first(), met.last()) {
            let mean = met.iter().map(|&time| time as f64).sum::<f64>() / met.len() as f64;
            let median = met[met.len() / 2];
            write!(out, "\ntheir times: least {first}, median {median}, mean {mean:.1}, greatest {last}")?;
        }
        match (self.coupling_time, self.hamming.last()) {
            (Some(time), _) => {
                write!(out, "\nat most {} of the runs were still apart after {time} steps", number(self.tv))?
            }
            (None, Some(&last)) => write!(out, "\nthe mean Hamming distance ended at {}", number(last))?,
            (None, None) => {}
        }
        write!(out, "\nworst one-step contraction: ")?;
        if let (Some(contraction), Some(label)) = (self.contraction, &self.contraction_at) {
            let sign = if contraction > 1.0 { '+' } else { '-' };
            let change = (contraction - 1.0).abs();
            let change = number(if change < 1e-14 { 0.0 } else { change });
            let verdict = if contraction < 1.0 - 1e-12 { "applies" } else { "does not apply" };
            write!(out, "1 {sign} {change}, at variable {label:?}; path coupling {verdict}")?;
        } else {
            write!(out, "not computed (it needs a random-site chain and small neighbourhoods)")?;
        }
        self.bound.iter().try_for_each(|bound| write!(out, "\n{bound}"))?;
        self.notes.iter().try_for_each(|note| write!(out, "\nnote: {note}"))
    }
}
