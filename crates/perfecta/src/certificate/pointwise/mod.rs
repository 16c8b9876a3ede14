//! The pointwise certificate, which needs only a logarithmic number of sweeps.
//!
//! Let `h` be the chain's law divided by the target's on the present variables, and let `d(u)` bound how much `ln h`
//! changes when `u` alone does. Inserting `v` divides `h` by the sum of `v`'s weights. Updating `v` averages `h` over
//! `v`, which clears `d(v)` and passes a fraction of it to each neighbour. Since `h` has mean 1, the sum of all `d`
//! bounds `|ln h|`.

mod coloring;
mod upward;

use std::sync::Arc;

use coloring::Recolorings;
use upward::{exp_m1, ln_1p, rounding};

use super::decay::{Goal, decay, no_contraction, out_of_budget};
use super::influence::{Influence, InfluenceTable};
use super::{Allowance, Influences};
use crate::chain::Ramp;
use crate::choice::Answer;
use crate::control::share;
use crate::error::Result;
use crate::graph::{Graph, Scan};
use crate::kernel::layout::{LANES, Layout};
use crate::model::Interned;
use crate::simd::SimdLevel;

/// Past this an entry has run away.
const RUNAWAY: f64 = 600.0;

/// The sweeps, those of the ramp included, that bring `|ln h|` below `e^ln_tolerance`.
pub(crate) fn pointwise(
    influences: &Influences,
    scan: &Arc<Scan>,
    ramp: Ramp,
    ln_tolerance: f64,
    allowance: &mut Allowance,
) -> Result<Answer<f64>> {
    let (recursion, mut entries) = Recursion::new(influences, scan, ramp, allowance.control.simd);
    let cost = cost(influences);
    let mut fresh = Vec::new();
    for stage in 0..ramp.stages {
        allowance.control.check()?;
        allowance.budget -= cost * f64::from(stage + 1) / f64::from(ramp.stages);
        recursion.sweep(stage, &mut entries, &mut fresh);
        if !entries.iter().fold(true, |is_tame, &entry| is_tame & (entry <= RUNAWAY)) {
            return Ok(no_contraction());
        } else if allowance.budget < 0.0 {
            return Ok(out_of_budget(cost));
        }
    }
    let runaway = 4.0 * entries.iter().fold(2.0, |most, &entry| entry.max(most));
    let goal = Goal { done: ramp.stages.into(), runaway, ln_target: ln_tolerance, cost };
    let sweep = |entries: &mut [f64]| recursion.sweep(ramp.stages, entries, &mut fresh);
    decay(&mut entries, |index| recursion.weight(index), goal, allowance, sweep)
}

/// The cost of one sweep of the recursion.
fn cost(influences: &Influences) -> f64 {
    let graph = influences.system.graph();
    let per_variable = if let InfluenceTable::Coloring(_) = influences.table { 2.0 } else { 7.0 };
    per_variable * graph.vertex_count() as f64 + 2.0 * graph.edge_count() as f64
}

/// The schedule, run over entries whose weighted sum is that of all `d` when a sweep ends.
pub(super) enum Recursion<'a> {
    Coloring(Recolorings),
    /// The entries are the `d` themselves.
    General {
        graph: &'a Graph,
        table: &'a Interned<Vec<[Influence; 2]>>,
        scan: &'a Scan,
        ramp: Ramp,
    },
}

impl<'a> Recursion<'a> {
    /// The recursion and its first entries.
    pub fn new(
        influences: &'a Influences,
        scan: &'a Arc<Scan>,
        ramp: Ramp,
        simd: SimdLevel,
    ) -> (Self, Vec<f64>) {
        let graph = influences.system.graph();
        let recursion = match &influences.table {
            InfluenceTable::Coloring(colors) => {
                Self::Coloring(Recolorings::new(graph, colors, Layout::of_one_row(graph, scan), ramp, simd))
            }
            InfluenceTable::General(table) => Self::General { graph, table, scan, ramp },
        };
        (recursion, share::filled(0.0, graph.vertex_count() + LANES))
    }

    #[inline]
    pub fn weight(&self, index: usize) -> f64 {
        if let Self::Coloring(recolorings) = self { recolorings.holders[index].into() } else { 1.0 }
    }

    /// Runs sweep number `index`. All those after the ramp are alike. `fresh` only saves an allocation.
    pub fn sweep(&self, index: u32, entries: &mut [f64], fresh: &mut Vec<[f64; LANES]>) {
        let (graph, table, scan, ramp) = match *self {
            Self::Coloring(ref recolorings) => return recolorings.sweep(index, entries, fresh),
            Self::General { graph, table, scan, ramp } => (graph, table, scan, ramp),
        };
        let rounding = rounding(graph);
        let is_over = index >= ramp.stages;
        let insertion = |v: usize| (ramp.stage(v), scan.places[v]);
        for (v, place) in scan.order.iter().map(|&v| v as usize).zip(0..) {
            if !is_over && ramp.stage(v) > index {
                continue;
            }
            let is_present = |u: usize| is_over || insertion(u) < (index, place);
            let own = std::mem::take(&mut entries[v]) * rounding;
            let growth = exp_m1(own);
            let is_update = is_present(v);
            for (&u, influence) in
                graph.neighbors(v).iter().zip(&table[v]).filter(|(u, _)| is_present(**u as usize))
            {
                let Influence { variation, birkhoff, insertion } = influence[usize::from(is_over)];
                let passed =
                    if is_update { ln_1p(variation * growth).min(birkhoff * own) } else { insertion };
                entries[u as usize] += passed * rounding;
            }
        }
    }
}
