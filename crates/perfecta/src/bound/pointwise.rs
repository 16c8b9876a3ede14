//! The pointwise bound, which needs only a logarithmic number of sweeps.
//!
//! Let `h` be the chain's law divided by the target's on the present variables, and let `d(u)` bound how much `ln h`
//! changes when `u` alone does. Inserting `v` divides `h` by the sum of `v`'s weights. Updating `v` averages `h` over
//! `v`, which clears `d(v)` and passes a fraction of it to each neighbour. Since `h` has mean 1, the sum of all `d`
//! bounds `|ln h|`.

use super::decay::decay;
use super::influence::Table;
use super::{Allowance, Influences, Outcome};
use crate::chain::Ramp;
use crate::error::Result;
use crate::graph::Scan;
use crate::real::{exp, ln};

/// Past this an entry has run away.
const RUNAWAY: f64 = 600.0;

/// The sweeps, those of the ramp included, that bring `|ln h|` below `e^ln_tolerance`.
pub(crate) fn pointwise(
    influences: &Influences,
    scan: &Scan,
    ramp: Ramp,
    ln_tolerance: f64,
    allowance: &mut Allowance,
) -> Result<Outcome> {
    let graph = influences.system.graph();
    let cost = 7.0 * graph.vertex_count() as f64 + 2.0 * graph.edge_count() as f64;
    let mut recursion = Recursion::new(influences, scan, ramp);
    let mut changes = vec![0.0; graph.vertex_count()];
    for stage in 0..ramp.stages {
        allowance.control.check()?;
        allowance.budget -= cost * f64::from(stage + 1) / f64::from(ramp.stages);
        recursion.sweep(&mut changes);
        if !changes.iter().zip(&recursion.present).all(|(&change, present)| !present | (change <= RUNAWAY)) {
            return Ok(Outcome::Fails);
        } else if allowance.budget < 0.0 {
            return Ok(Outcome::Exhausted);
        }
    }
    let runaway = 4.0 * changes.iter().fold(2.0, |most, &change| change.max(most));
    decay(&mut changes, ramp.stages.into(), runaway, ln_tolerance, cost, allowance, |changes| {
        recursion.sweep(changes)
    })
}

/// The schedule, run over the numbers `d`.
pub(super) struct Recursion<'a> {
    influences: &'a Influences,
    scan: &'a Scan,
    ramp: Ramp,
    sweeps: u32,
    present: Vec<bool>,
    /// Covers the rounding of a sum over two sweeps' worth of neighbours, and of the formulas.
    rounding: f64,
}

impl<'a> Recursion<'a> {
    pub fn new(influences: &'a Influences, scan: &'a Scan, ramp: Ramp) -> Self {
        let rounding = 1.0 + (2 * influences.system.graph().max_degree() + 256) as f64 * f64::EPSILON;
        Self { influences, scan, ramp, sweeps: 0, present: vec![false; scan.order.len()], rounding }
    }

    pub fn sweep(&mut self, changes: &mut [f64]) {
        if self.sweeps < self.ramp.stages {
            self.visit_all::<true>(changes)
        } else {
            self.visit_all::<false>(changes)
        }
        self.sweeps += 1;
    }

    /// The variables of a class do not pass anything to each other, so a batch of them is read first, then computed,
    /// then passed on. That lets the cache misses of a huge graph overlap.
    fn visit_all<const RAMP: bool>(&mut self, changes: &mut [f64]) {
        let (graph, scan, mut batch) = (self.influences.system.graph(), self.scan, Vec::new());
        for vertices in scan.classes.iter().flat_map(|class| scan.order[class.clone()].chunks(256)) {
            let visited =
                vertices.iter().map(|&v| v as usize).filter(|&v| !RAMP || self.ramp.stage(v) <= self.sweeps);
            batch.clear();
            batch.extend(
                visited.map(|v| (v, graph.neighbors(v), std::mem::take(&mut changes[v]) * self.rounding)),
            );
            let is_present = |u: u32| !RAMP || self.present[u as usize];
            match &self.influences.table {
                Table::Coloring(colors) => {
                    for (v, neighbors, own) in &mut batch {
                        let spare =
                            (colors[*v] - neighbors.iter().filter(|&&u| is_present(u)).count()) as f64;
                        let growth = if is_present(*v as u32) { exp_m1(*own) } else { 1.0 };
                        *own = ln_1p(growth / spare) * self.rounding;
                    }
                    // What an absent neighbour collects is dropped when it is inserted.
                    for &(_, neighbors, passed) in &batch {
                        neighbors.iter().for_each(|&u| changes[u as usize] += passed);
                    }
                }
                Table::General(table) => {
                    for &(v, neighbors, own) in &batch {
                        let growth = exp_m1(own);
                        for (&u, influence) in
                            neighbors.iter().zip(&table[v]).filter(|&(&u, _)| is_present(u))
                        {
                            let influence = influence[usize::from(!RAMP)];
                            let passed = ln_1p(influence.variation * growth).min(influence.birkhoff * own);
                            changes[u as usize] +=
                                if is_present(v as u32) { passed } else { influence.insertion }
                                    * self.rounding;
                        }
                    }
                }
            }
            if RAMP {
                batch.iter().for_each(|&(v, ..)| self.present[v] = true);
            }
        }
    }
}

/// At least `e^x - 1`, up to rounding: the Padé approximant of order (3, 3) errs upward.
#[inline]
pub(super) fn exp_m1(x: f64) -> f64 {
    if x < 2.0 { x * (120.0 + 2.0 * x * x) / (120.0 - x * (60.0 - x * (12.0 - x))) } else { exp(x) - 1.0 }
}

/// At least `ln(1 + x)`, up to rounding: the Padé approximant of order (3, 2) errs upward.
#[inline]
pub(super) fn ln_1p(x: f64) -> f64 {
    if x < 1.0 { x * (30.0 + x * (21.0 + x)) / (30.0 + x * (36.0 + 9.0 * x)) } else { ln(1.0 + x) }
}
