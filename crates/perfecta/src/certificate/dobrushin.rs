//! Dobrushin's certificate for sweeps (Dyer, Goldberg and Jerrum; Hayes).
//!
//! Under the best coupling of each update, the chance `p(v)` that two chains differ at `v` becomes at most the sum of
//! the neighbours' chances times their influences. The sum of all `p` bounds the total variation distance, and dividing
//! by the least probability turns that into a bound on every state's relative error.

use super::decay::{Goal, decay};
use super::{Allowance, Influences, ln_rarest};
use crate::choice::Answer;
use crate::error::Result;
use crate::graph::Scan;

/// The sweeps, a greedy first one included, that bring the relative error below `e^ln_tolerance`.
pub(crate) fn dobrushin(
    influences: &Influences,
    scan: &Scan,
    ln_tolerance: f64,
    allowance: &mut Allowance,
) -> Result<Answer<f64>> {
    let graph = influences.system.graph();
    let rounding = 1.0 + (graph.max_degree() + 4) as f64 * f64::EPSILON;
    let sweep = |chances: &mut [f64]| {
        for v in scan.order.iter().map(|&v| v as usize) {
            chances[v] = influences.weighted_sum(v, |u| chances[u]) * rounding;
        }
    };
    let cost = 4.0 * graph.vertex_count() as f64 + 1.5 * graph.edge_count() as f64;
    let goal =
        Goal { done: 1.0, runaway: 1e7, ln_target: ln_tolerance - ln_rarest(&influences.system), cost };
    decay(&mut vec![1.0; graph.vertex_count()], |_| 1.0, goal, allowance, sweep)
}
