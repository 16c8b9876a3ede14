//! The randomness recycler for the hard-core model (Fill and Huber, "The randomness recycler").
//!
//! Given the history of the *active* set, the state is an exact sample on that set and 0 elsewhere. A site that fails
//! to join sends back exactly the sites whose values its failure revealed.

use std::sync::Arc;

use crate::error::Result;
use crate::graph::Graph;
use crate::method::Problem;
use crate::method::biases::Biases;
use crate::method::row_by_row::{RowByRow, Work};
use crate::model::{Block, Bond, System};

const STEP_COST: f64 = 5.5;
/// The cost of looking at the neighbours, and that of each of them.
const SCAN_COST: (f64, f64) = (8.0, 0.8);

pub(in crate::method) struct Recycler {
    graph: Arc<Graph>,
    biases: Biases,
}

impl RowByRow for Recycler {
    const SUMMARY: &'static str = "grows an exact sample site by site, and undoes only what a clash reveals";
    const IS_INTERRUPTIBLE: bool = true;

    fn least_cost(system: &System) -> Result<f64, &'static str> {
        let excludes = |bond: &Bond| {
            matches!(bond, Bond::Table { entries, .. }
                if matches!(&entries[..], [rest @ .., both] if both.is_zero() && rest.iter().all(|weight| weight.is_one())))
        };
        let is_hard_core = system.bonds().items().iter().all(excludes) && system.is_binary_pairwise();
        is_hard_core.then_some(STEP_COST * system.len() as f64).ok_or("needs a hard-core model")
    }

    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self> {
        work.spend(Biases::cost(problem.system))?;
        Ok(Self { graph: problem.system.graph().clone(), biases: Biases::new(problem.system) })
    }

    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()> {
        let sites = self.graph.vertex_count();
        let mut occupied = vec![false; sites];
        let mut active = vec![false; sites];
        let mut waiting = Vec::new();
        for row in 0..block.rows() {
            occupied.fill(false);
            active.fill(false);
            waiting.extend((0..sites as u32).rev());
            while let Some(v) = waiting.pop().map(|v| v as usize) {
                let neighbors = self.graph.neighbors(v);
                // Only a 1 scans its neighbours. Counting the mean keeps the work from revealing the value.
                let scan_cost = SCAN_COST.0 + SCAN_COST.1 * neighbors.len() as f64;
                work.spend(STEP_COST + self.biases.chance(v) * scan_cost)?;
                active[v] = true;
                if !self.biases.flip(v, &mut work.coins)? {
                    continue;
                }
                if !neighbors.iter().fold(false, |any, &u| any | occupied[u as usize]) {
                    occupied[v] = true;
                    continue;
                }
                let (before, after) =
                    neighbors.split_at(work.coins.bits.below(neighbors.len() as u32) as usize);
                let scan = after.iter().chain(before);
                let empty = scan.clone().take_while(|&&u| !occupied[u as usize]).count();
                let clash = *scan.clone().nth(empty).expect("a neighbour is occupied") as usize;
                occupied[clash] = false;
                // The neighbours of the clash include v.
                for &u in scan.take(empty + 1).chain(self.graph.neighbors(clash)) {
                    if std::mem::take(&mut active[u as usize]) {
                        waiting.push(u);
                    }
                }
                work.spend(4.0 * SCAN_COST.0 + 3.0 * SCAN_COST.1 * self.graph.degree(clash) as f64)?;
            }
            block.set_row(row, occupied.iter().map(|&value| value.into()));
        }
        Ok(())
    }
}
