//! Two copies of a model's chain, run on shared randomness.

mod contraction;
mod report;
mod rule;
mod run;
mod starts;
#[cfg(test)]
mod tests;

pub use report::Coupling;

use crate::analysis::mixing::curve::MAX_WORST_START_STATES;
use crate::analysis::mixing::{MixingOptions, check_tolerance};
use crate::analysis::path_coupling::ProvedDistance;
use crate::chain::SWEEP;
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::model::Model;
use crate::random::{Bits, Key, Purpose};
use rule::CouplingRule;
use run::{Trace, run};

/// The most runs of one coupling.
pub const MAX_RUNS: usize = 1_000_000;
/// By default, runs that never meet read about this many terms in all.
const DEFAULT_WORK: f64 = 2e9;

/// Which coupling to run, and for how long.
#[derive(Clone, Debug, PartialEq)]
pub struct CouplingOptions {
    /// `metropolis`, `glauber` or `sweep`. The default is `metropolis` for colourings and `glauber` otherwise.
    pub chain: Option<String>,
    /// `swap`, `identity` or `optimal`. The default is `swap` for Metropolis on colourings, `identity` for
    /// Metropolis otherwise, and `optimal` for the heat-bath chains.
    pub coupling: Option<String>,
    /// The number of independent runs. The default is 1000, or as few as 4 on a large model.
    pub runs: Option<usize>,
    /// The steps after which a run gives up. The default is some fifty times `n ln n` updates.
    pub steps: Option<u64>,
    /// The values of every variable in the two starts, which may be infeasible. The default is two far-apart states.
    pub starts: Option<[Vec<i64>; 2]>,
    /// The tolerance of the reported times. The default is 0.25.
    pub tv: f64,
    /// Whether to add the true distance curve, if the model is small enough.
    pub true_distance: bool,
}

impl Default for CouplingOptions {
    fn default() -> Self {
        Self {
            chain: None,
            coupling: None,
            runs: None,
            steps: None,
            starts: None,
            tv: 0.25,
            true_distance: false,
        }
    }
}

impl Model {
    /// Runs a coupling, and finds its exact worst contraction if the neighbourhoods are small enough.
    pub fn couple(&self, options: &CouplingOptions, seed: u64, control: &Control) -> Result<Coupling> {
        check_tolerance(options.tv)?;
        let chain = self.chain_or_default(options.chain.as_deref())?;
        let reduced = self.reduced()?;
        let (system, n) = (&*reduced.system, reduced.system.len());
        let rule = CouplingRule::new(system, chain, options.coupling.as_deref())?;
        let scan = if chain == SWEEP { Some(system.interactions()?.scan()) } else { None };
        let starts = match &options.starts {
            Some([x, y]) => [starts::given(self, &reduced, x)?, starts::given(self, &reduced, y)?],
            None => starts::far_apart(system, control)?,
        };
        let theorem = ProvedDistance::for_coloring(system, chain, options.tv);
        let updates = if scan.is_some() { n.max(1) as f64 } else { 1.0 };
        let usual = (50.0 * n as f64 * ((n as f64).ln() + 3.0)).max(20_000.0) / updates;
        let steps = options.steps.unwrap_or(usual as u64);
        let work = steps as f64 * updates * (0..n).map(|v| rule.work(v)).sum::<f64>() / n.max(1) as f64;
        let runs = options.runs.unwrap_or(((DEFAULT_WORK / work.max(1.0)) as usize).clamp(4, 1000));
        require!(
            (1..=MAX_RUNS).contains(&runs),
            "the number of runs must be between 1 and {MAX_RUNS}, not {runs}"
        );

        let key = Key::new(seed, self.fingerprint());
        let one_run = |index: u64, control: &Control| {
            let bits = Bits::new(key.block(index).address(Purpose::Update, 0, 0), control.simd);
            run(&rule, scan.as_ref().map(|scan| &scan.order[..]), starts.clone(), steps, bits, control)
        };
        let (mut total, mut times) = (Trace { stride: 1, distances: Vec::new() }, Vec::new());
        // Most runs meet long before their limit, and short ones are not worth a hand-over between threads.
        let cost = if n < 100 { 0.0 } else { work * runs as f64 };
        control.in_order(0..runs as u64, cost, usize::MAX, one_run, |(trace, time)| {
            total.add(trace);
            times.push(time);
            Ok::<_, Error>(())
        })?;
        if times.iter().all(Option::is_some) && total.distances.last() != Some(&0) {
            total.distances.push(0);
        }

        let mut notes = Vec::new();
        let is_infeasible =
            |state: &Vec<u16>| (0..n).any(|v| system.local_ln(state, v, state[v]).0 == f64::NEG_INFINITY);
        if starts.iter().any(is_infeasible) {
            notes.push("a start is infeasible, so the chain runs in its extension to all states".into());
        }
        let worst = if scan.is_some() { None } else { contraction::worst_contraction(&rule, control)? };
        let computed = worst.and_then(|worst| {
            ProvedDistance::new("the exact contraction", n, 1.0 - worst.0 - 1e-13, options.tv)
        });
        let grid: Vec<u64> = (0..total.distances.len() as u64).map(|point| point * total.stride).collect();
        let mut sorted: Vec<u64> = times.iter().map(|time| time.unwrap_or(u64::MAX)).collect();
        sorted.sort_unstable();
        let apart = |&time: &u64| (runs - sorted.partition_point(|&met| met <= time)) as f64 / runs as f64;
        let distance = if options.true_distance {
            self.true_distance(chain, options.tv, &mut notes, control)?
        } else {
            Vec::new()
        };
        Ok(Coupling {
            chain,
            coupling: rule.name(),
            variables: n,
            seed,
            runs,
            steps,
            hamming: total.distances.iter().map(|&sum| sum as f64 / runs as f64).collect(),
            not_coalesced: grid.iter().map(apart).collect(),
            times: grid,
            coalescence_times: times,
            tv: options.tv,
            coupling_time: Some(sorted[runs - 1 - (options.tv * runs as f64) as usize])
                .filter(|&time| time < u64::MAX),
            contraction: worst.map(|worst| worst.0),
            contraction_at: worst.map(|worst| self.labels().get(reduced.column(worst.1)).into()),
            bound: theorem.or(computed),
            distance,
            notes,
        })
    }

    fn true_distance(
        &self,
        chain: &str,
        tv: f64,
        notes: &mut Vec<String>,
        control: &Control,
    ) -> Result<Vec<(u64, f64)>> {
        let options = MixingOptions { tv, floor: Some(0.005), ..MixingOptions::default() };
        let matrix = self.matrix_within(chain, MAX_WORST_START_STATES, control);
        match matrix.and_then(|matrix| matrix.mixing(&options, control)) {
            Ok(mixing) if mixing.irreducible => return Ok(mixing.curve().collect()),
            Ok(_) => notes.push("there is no true distance curve: the chain is not irreducible".into()),
            Err(Error::OutOfReach(_)) => {
                notes.push("the true distance curve is out of reach for this model".into())
            }
            Err(error) => return Err(error),
        }
        Ok(Vec::new())
    }
}
