//! Approximate samples from running a chain. No exact method ever falls back on this.

mod coupled;
mod distance;
mod reach;
mod starts;
mod walk;

use std::sync::Arc;

use walk::{Independent, Trajectory, Walker};

use crate::certificate::{Allowance, Influences, dobrushin, ln_rarest, steps_for_distance};
use crate::chain::{SWEEP, chain_name, feasible_state};
use crate::control::Control;
use crate::error::{Error, Result, check_fraction, require};
use crate::method::{Offer, planning_budget};
use crate::model::{Model, Reduced, Rows, System};
use crate::plan::{LONGEST_ROW, Partition};
use crate::real::ln;

/// How long a chain runs before its first row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// Until it is provably within this total variation distance of the target.
    Distance(f64),
    /// This many sweeps. For a chain that picks its sites at random, a sweep is one step per free variable.
    Sweeps(u64),
    /// This many steps of a chain that picks its sites at random.
    Steps(u64),
}

impl Length {
    /// The length that exactly one of a front end's three options gives.
    pub fn one_of(distance: Option<f64>, sweeps: Option<u64>, steps: Option<u64>) -> Result<Self> {
        match (distance, sweeps, steps) {
            (Some(distance), None, None) => Ok(Self::Distance(distance)),
            (None, Some(sweeps), None) => Ok(Self::Sweeps(sweeps)),
            (None, None, Some(steps)) => Ok(Self::Steps(steps)),
            _ => Err(Error::Invalid("mcmc needs exactly one of tv, sweeps and steps".into())),
        }
    }
}

/// What to run.
#[derive(Clone, Debug, PartialEq)]
pub struct Mcmc {
    /// The length of each chain, or the burn-in of a trajectory.
    pub length: Length,
    /// One of [`crate::chain_names`]. The default is `glauber` for [`Length::Steps`] and `sweep` otherwise.
    pub chain: Option<String>,
    /// One row to start from. The default is the first feasible state in lexicographic order.
    pub start: Option<Rows>,
    /// Makes the rows a single trajectory, this many steps apart for [`Length::Steps`] and sweeps apart otherwise.
    /// Without it, each row ends a chain of its own.
    pub thin: Option<u64>,
}

impl Mcmc {
    /// Independent chains of this length.
    pub fn new(length: Length) -> Self {
        Self { length, chain: None, start: None, thin: None }
    }

    /// Checks the request, and finds the certified length if that is what it asks for.
    pub(crate) fn partition(&self, model: &Model, rows: u64, control: &Control) -> Result<Partition> {
        let by_steps = matches!(self.length, Length::Steps(_));
        let chain = chain_name(self.chain.as_deref().unwrap_or(if by_steps { "glauber" } else { SWEEP }))?;
        require!(!by_steps || chain != SWEEP, "the sweep chain runs in whole sweeps, not in steps");
        require!(self.thin != Some(0), "the thinning must be at least 1");
        if let Length::Distance(distance) = self.length {
            check_fraction("the total variation distance", distance)?;
        }
        require!(
            !model.system().has_hidden(),
            "a chain cannot leave variables out, as a sampling set or a long XOR clause needs"
        );
        let reduced = model.reduced()?;
        let system = &reduced.system;
        let start = start_state(model, &reduced, self, chain, control)?;
        if system.is_empty() {
            return Ok(Partition { fixed: reduced.fixed, ..Partition::default() });
        }
        let walker = Arc::new(Walker::new(system, chain, if self.thin.is_some() { 1 } else { rows })?);
        let per_sweep = if chain == SWEEP { 1 } else { system.len() as u64 };
        let (moves, certificate) = match self.length {
            Length::Steps(steps) => (steps, None),
            Length::Sweeps(sweeps) => (sweeps.saturating_mul(per_sweep), None),
            Length::Distance(distance) => certified(system, chain, distance, &walker, control)
                .map(|(moves, name)| (moves, Some(name)))?,
        };
        let gap = self.thin.map(|thin| thin.saturating_mul(if by_steps { 1 } else { per_sweep }));
        let most = if chain == SWEEP { 1 << 31 } else { 1 << 62 };
        require!(
            moves < most && gap.is_none_or(|gap| gap < most),
            "a chain can run for fewer than {most} sweeps or steps at a time"
        );
        let mut notes = Vec::from_iter(reach::warning(system, chain, &start, control)?);
        let cost = walker.cost(gap.unwrap_or(moves), rows);
        let unit = if chain == SWEEP { "sweep" } else { "step" };
        let mut estimate = None;
        let guarantee = if let Length::Distance(distance) = self.length {
            format!("within total variation {distance:?}")
        } else {
            let cost = cost + gap.map_or(0.0, |_| walker.cost(moves, 1));
            let subject = distance::Subject {
                system,
                chain,
                walker: &walker,
                start: &start,
                moves,
                moves_per_sweep: per_sweep,
                unit,
                cost,
            };
            let outcome = subject.distance(control)?;
            estimate = outcome.as_ref().ok().copied();
            match outcome {
                Ok(found) => format!("with no guarantee ({})", found.describe(unit)),
                Err(reason) => format!("with no guarantee (no estimate of the distance: {reason})"),
            }
        };
        // A chain that cannot reach every state has been warned of, and more moves would not help it. One that
        // makes no move was meant to show its start.
        if notes.is_empty() && moves > 0 {
            notes.extend(estimate.and_then(|found| found.note(unit)));
        }
        let plural = if moves == 1 { "" } else { "s" };
        let summary = format!("after {moves} {unit}{plural} of the {chain} chain, {guarantee}");
        let own = walker.clone();
        let mut offer = match gap {
            None => Offer::new(cost, walker.lanes(), summary, move |_| {
                Ok(Independent { walker: own.clone(), start: start.clone(), moves })
            }),
            Some(gap) => {
                let rows = Trajectory::block_rows(system.len(), walker.cost(gap, 1), gap);
                Offer::new(cost, rows, summary, move |_| {
                    Ok(Trajectory::new(own.clone(), start.clone(), moves, gap))
                })
            }
        };
        offer = offer.detail("chain", chain).detail(&format!("{unit}s"), moves).detail("thin", self.thin);
        if let (Length::Distance(distance), Some(certificate)) = (self.length, certificate) {
            offer = offer.detail("tv", distance).detail("certificate", certificate);
        } else {
            offer = offer
                .detail("tv_estimate", estimate.map(|found| found.estimate))
                .detail("coupled_pairs", estimate.map(|found| found.pairs));
        }
        offer = Offer { notes: notes.clone(), ..offer }.detail("notes", notes);
        let partition = Partition::of_one_part("mcmc", offer, system.len(), reduced.variables);
        Ok(Partition { fixed: reduced.fixed, ..partition })
    }
}

/// The values of the free variables at the start.
fn start_state(
    model: &Model,
    reduced: &Reduced,
    mcmc: &Mcmc,
    chain: &str,
    control: &Control,
) -> Result<Vec<u16>> {
    let Some(start) = &mcmc.start else {
        let refusal = "a short search found no feasible state to start from; give a start state";
        return feasible_state(&reduced.system, control)?.ok_or_else(|| Error::out_of_reach(refusal));
    };
    require!(start.len() == 1, "the start must be one row, not {}", start.len());
    let all: Vec<u16> = model.columns().encode(start, 0..1)?.row(0).collect();
    for &(v, value) in &reduced.fixed {
        let (label, only) = (model.labels().get(v as usize), model.values(v as usize)[value as usize]);
        require!(
            all[v as usize] == value,
            "variable {label} can only be {only}, but the start gives it another value"
        );
    }
    let state: Vec<u16> = (0..reduced.system.len()).map(|v| all[reduced.column(v)]).collect();
    let is_tolerated =
        matches!(chain, "metropolis" | "glauber") && !matches!(mcmc.length, Length::Distance(_));
    require!(
        is_tolerated || reduced.system.is_feasible(&state),
        "the start is infeasible, which only metropolis and glauber accept, and only for a given number of steps or sweeps"
    );
    Ok(state)
}

/// The sweeps or steps that bring the chain within a distance of the target from any feasible start.
fn certified(
    system: &Arc<System>,
    chain: &str,
    distance: f64,
    walker: &Walker,
    control: &Control,
) -> Result<(u64, &'static str)> {
    let refusal = |reason| {
        Error::out_of_reach(format!(
            "no certificate gives the {chain} chain a distance of {distance}: {reason}; run it for a given number of sweeps, or draw exact samples"
        ))
    };
    let found = match chain {
        SWEEP => sweeps_for_distance(system, distance, walker, control)?,
        _ => steps_for_distance(chain, system, distance, control)?,
    };
    let (moves, name) = found.map_err(refusal)?;
    if moves * walker.cost(1, 1) > LONGEST_ROW {
        return Err(refusal(format!("the certified {moves:.1e} steps are out of reach")));
    }
    Ok((moves.ceil() as u64, name))
}

/// Like [`steps_for_distance`], for sweeps.
fn sweeps_for_distance(
    system: &Arc<System>,
    distance: f64,
    walker: &Walker,
    control: &Control,
) -> Result<Result<(f64, &'static str), String>> {
    const NO_CONTRACTION: &str = "the influences do not contract";
    let influences = match Influences::new(system) {
        Ok(influences) if influences.totals().0 < 1.0 => influences,
        Ok(_) => return Ok(Err(NO_CONTRACTION.into())),
        Err(reason) => return Ok(Err(reason.into())),
    };
    let budget = planning_budget(system);
    let mut allowance =
        Allowance { budget, sweep_cost: 100.0 * walker.cost(1, 1), most_sweeps: f64::INFINITY, control };
    // The bound is stated for the relative error, after a first sweep that a given start does not need.
    let ln_tolerance = ln(distance) + ln_rarest(system);
    let sweeps = dobrushin(&influences, &system.graph().scan(), ln_tolerance, &mut allowance)?;
    Ok(sweeps.yes().map(|sweeps| (sweeps - 1.0, "dobrushin")).ok_or_else(|| NO_CONTRACTION.into()))
}

#[cfg(test)]
mod tests;
