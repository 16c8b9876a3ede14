//! Dropping clauses that the others imply by propagation. They hold components together for nothing.

use super::solver::HEADER;
use super::{Clauses, FALSE, Literal, Solver};

impl Clauses {
    /// Drops such clauses, the longest first, until the work reaches `limit`. Returns the work.
    pub fn drop_redundant(&mut self, variables: usize, limit: u64) -> u64 {
        // This solver never learns: a clause learnt from the one in question must not vouch for it.
        let mut solver = Solver::new(variables, self);
        if solver.is_refuted {
            return solver.work;
        }
        let next = |&at: &usize| Some(at + HEADER + *solver.arena.get(at)? as usize);
        let mut places: Vec<usize> =
            std::iter::successors(Some(0), next).take_while(|&at| at < solver.first_learnt).collect();
        places.sort_by_key(|&at| std::cmp::Reverse(solver.arena[at]));
        let mut kept: Clauses = solver.trail.iter().map(|&unit| [unit]).collect();
        for at in places {
            let clause: Vec<Literal> = solver.literals(at as u32).collect();
            if solver.work < limit {
                solver.unwatch(at as u32);
                if solver.propagation_implies(&clause) {
                    continue;
                }
                solver.watch(at as u32);
            }
            kept.push(clause);
        }
        *self = kept;
        solver.work
    }
}

impl Solver {
    fn propagation_implies(&mut self, clause: &[Literal]) -> bool {
        let is_implied = clause.iter().any(|&literal| match self.state(literal) {
            0 => {
                self.decide(!literal);
                self.propagate().is_some()
            }
            state => state != FALSE,
        });
        self.backtrack(0);
        is_implied
    }
}
