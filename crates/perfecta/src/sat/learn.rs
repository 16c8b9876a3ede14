//! Learning a clause from a conflict, and forgetting clauses again.
//!
//! Every learnt clause follows from the given ones by resolution, whatever decisions the caller holds.

use super::Literal;
use super::solver::{FALSE, HEADER, NO_REASON, Solver};

/// The conflicts before learnt clauses are first thinned out. Later intervals grow slowly.
pub(super) const FORGETTING_INTERVAL: u64 = 2000;
/// Learnt clauses whose literals lie on at most this many levels are kept for good.
const LASTING_GLUE: u32 = 2;
/// Set in a clause's rank while it has had a part in a conflict since the last thinning.
const USED: u32 = 1 << 31;
const ACTIVITY_DECAY: f32 = 0.95;
const LARGEST_BUMP: f32 = 1e20;

impl Solver {
    /// Propagates, and learns from each conflict, without undoing level `base`. Returns false if no solution agrees
    /// with the trail up to that level.
    pub fn settle(&mut self, base: usize) -> bool {
        let is_open = !self.is_refuted && self.settle_above(base);
        self.is_refuted |= !is_open && base == 0;
        is_open
    }

    fn settle_above(&mut self, base: usize) -> bool {
        loop {
            if self.level() == base && !self.assign_units() {
                return false;
            }
            let Some(conflict) = self.propagate() else { return true };
            self.conflicts += 1;
            let is_final = self.level() == base;
            let Some(mut clause) = self.analyze(conflict) else { return false };
            let level_of = |literal: &Literal| self.levels[literal.variable()];
            clause[1..].sort_by_key(|literal| std::cmp::Reverse(level_of(literal)));
            let glue = clause.chunk_by(|a, b| level_of(a) == level_of(b)).count() as u32;
            self.backtrack(clause.get(1).map_or(0, level_of).max(base as u32) as usize);
            if let [unit] = *clause {
                self.units.push(unit);
            } else {
                let reason = self.attach(&clause, glue | USED);
                if !is_final {
                    self.assign(clause[0], reason);
                }
            }
            if self.conflicts >= self.next_forgetting {
                self.forget();
            }
            if is_final {
                return false;
            }
        }
    }

    /// Puts the learnt units on the trail. They count as being of level 0, so that no learnt clause holds them.
    fn assign_units(&mut self) -> bool {
        self.work += self.units.len() as u64;
        for index in 0..self.units.len() {
            let unit = self.units[index];
            match self.state(unit) {
                0 => self.assign(unit, NO_REASON),
                FALSE => return false,
                _ => continue,
            }
            self.levels[unit.variable()] = 0;
        }
        if self.level() == 0 {
            self.units.clear();
        }
        true
    }

    pub(super) fn literals(&self, clause: u32) -> impl Iterator<Item = Literal> {
        let at = clause as usize;
        self.arena[at + HEADER..][..self.arena[at] as usize].iter().map(|&code| Literal(code))
    }

    /// Resolves a conflict until one literal of the last level is left, which comes first. There is no such clause if
    /// the conflict owes nothing to a decision on that level.
    fn analyze(&mut self, conflict: u32) -> Option<Vec<Literal>> {
        let level = self.level() as u32;
        let mut clause = vec![Literal(0)];
        let mut marked = Vec::new();
        let mut unresolved = 0;
        let mut reason = conflict as usize;
        let mut place = self.trail.len();
        let asserted = loop {
            self.arena[reason + 1] |= USED;
            self.work += 20 + 6 * u64::from(self.arena[reason]);
            for slot in 0..self.arena[reason] as usize {
                let literal = Literal(self.arena[reason + HEADER + slot]);
                let v = literal.variable();
                if self.levels[v] > 0 && !std::mem::replace(&mut self.seen[v], true) {
                    marked.push(v);
                    self.activities[v] += self.bump;
                    if self.levels[v] == level { unresolved += 1 } else { clause.push(literal) }
                }
            }
            if unresolved == 0 {
                break None;
            }
            place = self.trail[..place].iter().rposition(|literal| self.seen[literal.variable()])?;
            unresolved -= 1;
            if unresolved == 0 {
                break Some(!self.trail[place]);
            }
            reason = self.reasons[self.trail[place].variable()] as usize;
        };
        let needed = clause[1..].iter().copied().filter(|literal| !self.is_implied(literal.variable(), 3));
        let clause = asserted.map(|asserted| std::iter::once(asserted).chain(needed).collect::<Vec<_>>());
        self.work += 200 + 30 * marked.len() as u64;
        marked.into_iter().for_each(|v| self.seen[v] = false);
        self.decay();
        clause
    }

    /// Whether the variables that the analysis has seen force this one, through at most `depth` reasons.
    fn is_implied(&self, variable: usize, depth: usize) -> bool {
        let follows =
            |v: usize| v == variable || self.seen[v] || self.levels[v] == 0 || self.is_implied(v, depth - 1);
        let reason = self.reasons[variable];
        depth > 0 && reason != NO_REASON && self.literals(reason).all(|literal| follows(literal.variable()))
    }

    fn decay(&mut self) {
        self.bump /= ACTIVITY_DECAY;
        if self.bump > LARGEST_BUMP {
            self.activities.iter_mut().for_each(|activity| *activity /= LARGEST_BUMP);
            self.bump /= LARGEST_BUMP;
            self.work += self.activities.len() as u64;
            self.refill_queue();
        }
    }

    /// Drops the learnt clauses that have been of no use since the last time, other than the best and the reasons.
    fn forget(&mut self) {
        self.next_forgetting = self.conflicts + FORGETTING_INTERVAL + 10 * self.conflicts.isqrt();
        let first_learnt = self.first_learnt;
        let is_learnt = |reason: u32| reason != NO_REASON && reason as usize >= first_learnt;
        let mut locked: Vec<usize> = self.trail.iter().map(|literal| literal.variable()).collect();
        locked.retain(|&v| is_learnt(self.reasons[v]));
        locked.sort_unstable_by_key(|&v| std::cmp::Reverse(self.reasons[v]));
        self.watches.iter_mut().for_each(Vec::clear);
        self.work += 8 * self.arena.len() as u64;
        let mut kept = 0;
        let mut at = 0;
        while at < self.arena.len() {
            let words = HEADER + self.arena[at] as usize;
            let rank = self.arena[at + 1];
            let forced = locked.pop_if(|v| self.reasons[*v] as usize == at);
            if forced.is_some() || rank <= LASTING_GLUE || rank & USED != 0 {
                self.arena.copy_within(at..at + words, kept);
                self.arena[kept + 1] = rank & !USED;
                self.watch(kept as u32);
                forced.into_iter().for_each(|v| self.reasons[v] = kept as u32);
                kept += words;
            }
            at += words;
        }
        self.arena.truncate(kept);
    }
}
