//! The search for one solution: decisions by activity, saved phases and restarts.

use super::{FALSE, Literal, Solver};

/// The conflicts between restarts are this many times a term of Luby's sequence.
const RESTART_UNIT: u64 = 100;

/// What a search has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Satisfiable,
    Unsatisfiable,
    /// The work ran out. What has been learnt stays, so asking again goes on from there.
    Unknown,
}

impl Solver {
    /// Looks for values of `variables` that leave no clause false, below the decisions on the trail, with about
    /// this much work beyond one conflict. They stay on the trail if it finds them; otherwise the level is as it was.
    pub fn solve(&mut self, variables: impl Iterator<Item = usize> + Clone, work: u64) -> Answer {
        let base = self.level();
        let entry = |v: usize| {
            self.queued[v] = self.activities[v];
            (self.activities[v].to_bits(), v as u32)
        };
        self.queue = variables.clone().filter(|&v| self.states[2 * v] == 0).map(entry).collect();
        self.work += 10 * self.queue.len() as u64;
        let answer = self.descend(base, self.work.saturating_add(work));
        self.queue.clear();
        variables.for_each(|v| self.queued[v] = f32::INFINITY);
        if answer == Answer::Unknown {
            self.backtrack(base);
        }
        answer
    }

    /// Like [`Solver::solve`], after assuming some literals. The caller undoes their levels.
    pub fn solve_assuming(
        &mut self,
        assumptions: &[Literal],
        variables: impl Iterator<Item = usize> + Clone,
        work: u64,
    ) -> Answer {
        if self.settle(self.level()) && assumptions.iter().all(|&literal| self.assume(literal)) {
            self.solve(variables, work)
        } else {
            Answer::Unsatisfiable
        }
    }

    /// Adds a clause that the others imply. It takes effect when the solver next settles. Unless it is a unit, the
    /// solver must be on level 0.
    pub fn add_implied(&mut self, clause: &[Literal]) {
        if let [unit] = *clause {
            return self.units.push(unit);
        }
        let open: Vec<Literal> =
            clause.iter().copied().filter(|&literal| self.state(literal) != FALSE).collect();
        match *open {
            [] => self.is_refuted = true,
            [unit] => self.units.push(unit),
            _ => _ = self.attach(&open, 0),
        }
    }

    /// Gives the variables arbitrary values to be tried first, which follow from the work so far.
    pub fn scatter_phases(&mut self) {
        self.work += 2 * self.phases.len() as u64;
        for (phases, word) in self.phases.chunks_mut(64).zip(0u64..) {
            let bits = xxhash_rust::xxh3::xxh3_64_with_seed(&word.to_le_bytes(), self.work);
            phases.iter_mut().enumerate().for_each(|(bit, phase)| *phase = bits >> bit & 1 == 1);
        }
    }

    fn descend(&mut self, base: usize, limit: u64) -> Answer {
        let first_conflict = self.conflicts;
        let mut next_restart = self.conflicts + RESTART_UNIT;
        while self.settle(base) {
            // Stopping only after a conflict makes sure that asking again gets further.
            if self.work >= limit && self.conflicts > first_conflict {
                return Answer::Unknown;
            }
            if self.conflicts >= next_restart {
                self.restarts += 1;
                next_restart = self.conflicts + RESTART_UNIT * luby(self.restarts);
                self.backtrack(base);
            }
            let Some(v) = self.most_active() else { return Answer::Satisfiable };
            self.decide(Literal::new(v, self.phases[v]));
        }
        Answer::Unsatisfiable
    }

    fn most_active(&mut self) -> Option<usize> {
        loop {
            let (bits, v) = self.queue.pop()?;
            let v = v as usize;
            self.work += 30;
            if self.queued[v].to_bits() == bits {
                self.queued[v] = -1.0;
                if self.states[2 * v] == 0 {
                    return Some(v);
                }
            }
        }
    }

    /// Gives the live entries of the queue their present activities.
    pub(super) fn refill_queue(&mut self) {
        let mut entries = std::mem::take(&mut self.queue).into_vec();
        entries.retain(|&(bits, v)| self.queued[v as usize].to_bits() == bits);
        for (bits, v) in &mut entries {
            self.queued[*v as usize] = self.activities[*v as usize];
            *bits = self.activities[*v as usize].to_bits();
        }
        self.queue = entries.into();
    }
}

/// Term `index`, from 1, of 1, 1, 2, 1, 1, 2, 4, ...
fn luby(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}
