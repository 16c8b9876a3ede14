//! Approximate samples from running a chain. No exact method ever falls back on this.

mod reach;
mod walk;

use std::sync::Arc;

use walk::{Independent, Trajectory, Walker};

use crate::certificate::{Allowance, Influences, dobrushin, ln_rarest, steps_for_distance};
use crate::chain::{SWEEP, chain_name, feasible_state};
use crate::choice::Answer;
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::method::planning_budget;
use crate::method::{Offer, Tally};
use crate::model::{Model, Reduced, Rows, System};
use crate::plan::{LONGEST_ROW, Plan};
use crate::real::ln;
use crate::run::{Draws, Receipt, Run};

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
}

/// Chains that are ready to run.
pub struct Approximation {
    run: Run,
    is_trajectory: bool,
    notes: Vec<String>,
}

impl Approximation {
    /// Checks the request, and finds the certified length if that is what it asks for.
    pub fn new(model: &Model, rows: u64, mcmc: &Mcmc, seed: u64, control: &Control) -> Result<Self> {
        let by_steps = matches!(mcmc.length, Length::Steps(_));
        let chain = chain_name(mcmc.chain.as_deref().unwrap_or(if by_steps { "glauber" } else { SWEEP }))?;
        require!(!by_steps || chain != SWEEP, "the sweep chain runs in whole sweeps, not in steps");
        require!(mcmc.thin != Some(0), "the thinning must be at least 1");
        if let Length::Distance(distance) = mcmc.length {
            require!(
                distance > 0.0 && distance < 1.0,
                "the total variation distance must lie between 0 and 1, not {distance}"
            );
        }
        let reduced = model.reduced()?;
        let (system, is_trajectory) = (&reduced.system, mcmc.thin.is_some());
        let start = start_state(model, &reduced, mcmc, chain, control)?;
        if system.is_empty() {
            return Ok(Self {
                run: Run::new(Plan::of_one_part(model, rows, reduced, None)?, seed, control)?,
                is_trajectory,
                notes: Vec::new(),
            });
        }
        let walker = Arc::new(Walker::new(system, chain, if is_trajectory { 1 } else { rows })?);
        let per_sweep = if chain == SWEEP { 1 } else { system.len() as u64 };
        let (moves, certificate) = match mcmc.length {
            Length::Steps(steps) => (steps, None),
            Length::Sweeps(sweeps) => (sweeps.saturating_mul(per_sweep), None),
            Length::Distance(distance) => certified(system, chain, distance, &walker, control)
                .map(|(moves, name)| (moves, Some(name)))?,
        };
        let gap = mcmc.thin.map(|thin| thin.saturating_mul(if by_steps { 1 } else { per_sweep }));
        let most = if chain == SWEEP { 1 << 31 } else { 1 << 62 };
        require!(
            moves < most && gap.is_none_or(|gap| gap < most),
            "a chain can run for fewer than {most} sweeps or steps at a time"
        );
        let notes = reach::notes(system, chain, &start, control)?;
        let cost = walker.cost(gap.unwrap_or(moves), rows);
        let (own, summary) = (walker.clone(), format!("the {chain} chain"));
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
        offer = offer
            .detail("chain", chain)
            .detail(if chain == SWEEP { "sweeps" } else { "steps" }, moves)
            .detail("thin", mcmc.thin);
        if let (Length::Distance(distance), Some(certificate)) = (mcmc.length, certificate) {
            offer = offer.detail("tv", distance).detail("certificate", certificate);
        }
        let plan =
            Plan::of_one_part(model, rows, reduced, Some(("mcmc", offer.detail("notes", notes.clone()))))?;
        Ok(Self { run: Run::new(plan, seed, control)?, is_trajectory, notes })
    }

    /// What the user should be told, such as that the chain cannot reach every state.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A trajectory's blocks follow from each other.
    fn control(&self, control: &Control) -> Control {
        if self.is_trajectory { control.clone().with_threads(1) } else { control.clone() }
    }

    /// Draws all rows in batches, as [`Run::stream`] does.
    pub fn stream<T: Send, E: From<Error>>(
        &self,
        control: &Control,
        map: impl Fn(Rows) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        self.run.stream(0..self.run.plan().rows(), &self.control(control), map, sink).map(drop)
    }

    /// Draws all rows into one table. `progress` is told the size of each batch as it arrives.
    pub fn collect(&self, control: &Control, progress: impl FnMut(usize)) -> Result<Draws> {
        let (rows, _) = self.run.collect(0..self.run.plan().rows(), &self.control(control), progress)?;
        Ok(Draws { rows, receipt: self.receipt() })
    }

    /// The receipt, which says that the rows are not exact.
    pub fn receipt(&self) -> Receipt {
        Receipt { exact: false, ..self.run.receipt(Tally::default()) }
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
        let missing = || {
            Error::OutOfReach(
                "a short search found no feasible state to start from; give a start state".into(),
            )
        };
        return feasible_state(&reduced.system, control)?.ok_or_else(missing);
    };
    require!(start.len() == 1, "the start must be one row, not {}", start.len());
    let all: Vec<u16> = model.encode(start, 0..1)?.row(0).collect();
    for &(v, value) in &reduced.fixed {
        let (label, only) = (model.labels().get(v as usize), model.values(v as usize)[value as usize]);
        require!(
            all[v as usize] == value,
            "variable {label} can only be {only}, but the start gives it another value"
        );
    }
    let state = reduced
        .variables
        .as_ref()
        .map_or_else(|| all.clone(), |free| free.iter().map(|&v| all[v as usize]).collect());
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
    let by_sweeps = || {
        let influences = match Influences::new(system) {
            Ok(influences) if influences.totals().0 < 1.0 => influences,
            Ok(_) => return Ok(Err("the influences do not contract".into())),
            Err(reason) => return Ok(Err(reason.into())),
        };
        let budget = planning_budget(system);
        let mut allowance =
            Allowance { budget, sweep_cost: 100.0 * walker.cost(1, 1), most_sweeps: f64::INFINITY, control };
        // The bound is stated for the relative error, after a first sweep that a given start does not need.
        Ok(
            match dobrushin(
                &influences,
                &system.graph().scan(),
                ln(distance) + ln_rarest(system),
                &mut allowance,
            )? {
                Answer::Yes(sweeps) => Ok((sweeps - 1.0, "dobrushin")),
                _ => Err("the influences do not contract".to_string()),
            },
        )
    };
    let refusal = |reason| {
        Error::OutOfReach(format!(
            "no certificate gives the {chain} chain a distance of {distance}: {reason}; run it for a given number of sweeps, or draw exact samples"
        ).into())
    };
    let (moves, name) =
        if chain == SWEEP { by_sweeps() } else { steps_for_distance(chain, system, distance, control) }?
            .map_err(refusal)?;
    if moves * walker.cost(1, 1) > LONGEST_ROW {
        return Err(refusal(format!("the certified {moves:.1e} steps are out of reach")));
    }
    Ok((moves.ceil() as u64, name))
}

#[cfg(test)]
mod tests;
