//! The trail of assignments, and unit propagation with two watched literals.

use std::collections::BinaryHeap;

use super::{Clauses, Literal};

/// The states of a literal, as bits, so that one pass over a clause finds which of them occur. Unassigned is 0.
pub(crate) const TRUE: u8 = 1;
pub(crate) const FALSE: u8 = 2;

/// The reason of a decision, and of a literal that holds in every solution.
pub(super) const NO_REASON: u32 = u32::MAX;
/// The words before a clause's literals in the arena: its length, and its rank for [`Solver::forget`].
pub(super) const HEADER: usize = 2;
/// Marks the watch of a clause of two literals, which need not be read.
const BINARY: u32 = 1 << 31;

/// Nominal nanoseconds for taking a literal from the trail, for looking at a watch, and for opening its clause.
const LITERAL_COST: u64 = 20;
const WATCH_COST: u64 = 3;
const CLAUSE_COST: u64 = 14;

#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// Another literal of the clause. While it is true, the clause can be skipped.
    blocker: Literal,
    clause: u32,
}

/// A solver whose caller may keep decisions of its own on the trail, and search below them.
#[derive(Default)]
pub(crate) struct Solver {
    pub(super) states: Vec<u8>,
    pub(super) levels: Vec<u32>,
    pub(super) reasons: Vec<u32>,
    pub(super) trail: Vec<Literal>,
    level_starts: Vec<u32>,
    propagated: usize,
    /// The given clauses, and from `first_learnt` on the learnt ones. The first two literals of each are watched.
    pub(super) arena: Vec<u32>,
    pub(super) first_learnt: usize,
    pub(super) watches: Vec<Vec<Watch>>,
    /// Literals that hold in every solution, but were learnt below a decision that could not be undone.
    pub(super) units: Vec<Literal>,
    pub(super) is_refuted: bool,
    pub(super) activities: Vec<f32>,
    pub(super) bump: f32,
    /// The value that each variable had last.
    pub(super) phases: Vec<bool>,
    /// Variables to decide, by the bits of their activities. `queued` holds the activity of each one's live entry:
    /// negative if it has none, and infinite if the variable is not to be decided.
    pub(super) queue: BinaryHeap<(u32, u32)>,
    pub(super) queued: Vec<f32>,
    pub(super) seen: Vec<bool>,
    pub(super) conflicts: u64,
    pub(super) restarts: u64,
    pub(super) next_forgetting: u64,
    /// Nominal nanoseconds so far. Callers add their own.
    pub work: u64,
}

impl Solver {
    pub fn new(variables: usize, clauses: &Clauses) -> Self {
        let mut solver = Self {
            states: vec![0; 2 * variables],
            levels: vec![0; variables],
            reasons: vec![NO_REASON; variables],
            watches: vec![Vec::new(); 2 * variables],
            activities: vec![0.0; variables],
            bump: 1.0,
            phases: vec![false; variables],
            queued: vec![f32::INFINITY; variables],
            seen: vec![false; variables],
            next_forgetting: super::learn::FORGETTING_INTERVAL,
            work: 60 * (variables + clauses.len()) as u64,
            ..Self::default()
        };
        for clause in clauses.iter() {
            match *clause {
                [] => solver.is_refuted = true,
                [unit] => solver.units.push(unit),
                _ => _ = solver.attach(clause, 0),
            }
        }
        solver.first_learnt = solver.arena.len();
        solver.settle(0);
        solver
    }

    /// [`TRUE`], [`FALSE`] or 0 for each literal.
    #[inline]
    pub fn states(&self) -> &[u8] {
        &self.states
    }

    #[inline]
    pub fn state(&self, literal: Literal) -> u8 {
        self.states[literal.index()]
    }

    /// The literal of an assigned variable that is on the trail.
    #[inline]
    pub fn true_literal(&self, variable: usize) -> Literal {
        Literal::new(variable, self.state(Literal::new(variable, true)) == TRUE)
    }

    /// The number of decisions on the trail.
    #[inline]
    pub fn level(&self) -> usize {
        self.level_starts.len()
    }

    /// The literals assigned from a level on, in order.
    pub fn trail_from(&self, level: usize) -> &[Literal] {
        &self.trail[level.checked_sub(1).map_or(0, |below| self.level_starts[below] as usize)..]
    }

    pub fn conflicts(&self) -> u64 {
        self.conflicts
    }

    /// About the number of recent conflicts that a variable had a part in.
    #[inline]
    pub fn activity(&self, variable: usize) -> f32 {
        self.activities[variable] / self.bump
    }

    /// The bytes of the clauses and their watches.
    pub fn bytes(&self) -> usize {
        8 * self.arena.len() + 80 * self.levels.len()
    }

    /// Opens a level with an unassigned literal, without propagating.
    #[inline]
    pub fn decide(&mut self, literal: Literal) {
        self.level_starts.push(self.trail.len() as u32);
        self.assign(literal, NO_REASON);
    }

    /// Opens a level on which the literal holds, and propagates. Returns false if that shows that no solution agrees
    /// with the trail. Either way, the level stays open.
    pub fn assume(&mut self, literal: Literal) -> bool {
        if self.state(literal) == 0 {
            self.decide(literal);
        } else {
            self.level_starts.push(self.trail.len() as u32);
        }
        self.state(literal) == TRUE && self.settle(self.level())
    }

    /// Undoes the levels above this one.
    pub fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.level_starts.get(level) else { return };
        for literal in self.trail.drain(start as usize..) {
            let v = literal.variable();
            self.states[literal.index()] = 0;
            self.states[(!literal).index()] = 0;
            self.phases[v] = literal.value();
            if self.queued[v] < self.activities[v] {
                self.queued[v] = self.activities[v];
                self.queue.push((self.activities[v].to_bits(), v as u32));
            }
        }
        self.level_starts.truncate(level);
        self.propagated = self.trail.len();
    }

    #[inline]
    pub(super) fn assign(&mut self, literal: Literal, reason: u32) {
        self.states[literal.index()] = TRUE;
        self.states[(!literal).index()] = FALSE;
        self.levels[literal.variable()] = self.level() as u32;
        self.reasons[literal.variable()] = reason;
        self.trail.push(literal);
    }

    /// Stores a clause of two literals or more, and returns its place.
    pub(super) fn attach(&mut self, clause: &[Literal], rank: u32) -> u32 {
        let place = self.arena.len() as u32;
        self.arena.extend([clause.len() as u32, rank]);
        self.arena.extend(clause.iter().map(|literal| literal.0));
        self.watch(place);
        place
    }

    pub(super) fn watch(&mut self, place: u32) {
        let at = place as usize;
        let clause = if self.arena[at] == 2 { place | BINARY } else { place };
        let [first, second] = [0, 1].map(|slot| Literal(self.arena[at + HEADER + slot]));
        self.watches[first.index()].push(Watch { blocker: second, clause });
        self.watches[second.index()].push(Watch { blocker: first, clause });
    }

    pub(super) fn unwatch(&mut self, place: u32) {
        for slot in 0..2 {
            let watches = &mut self.watches[self.arena[place as usize + HEADER + slot] as usize];
            self.work += 100 + watches.len() as u64;
            watches.retain(|watch| watch.clause & !BINARY != place);
        }
    }

    /// Assigns what the clauses force, and returns a clause that has become false, if any.
    pub(super) fn propagate(&mut self) -> Option<u32> {
        let mut conflict = None;
        while conflict.is_none() && self.propagated < self.trail.len() {
            let falsified = !self.trail[self.propagated];
            self.propagated += 1;
            let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
            self.work += LITERAL_COST + WATCH_COST * watches.len() as u64;
            watches.retain_mut(|watch| {
                if self.state(watch.blocker) == TRUE || conflict.is_some() {
                    return true;
                }
                if watch.clause & BINARY == 0 && self.move_watch(falsified, watch) {
                    return false;
                }
                match self.state(watch.blocker) {
                    0 => self.assign(watch.blocker, watch.clause & !BINARY),
                    FALSE => conflict = Some(watch.clause & !BINARY),
                    _ => {}
                }
                true
            });
            self.watches[falsified.index()] = watches;
        }
        conflict
    }

    /// Makes the clause's other watched literal the blocker, and moves the watch to a literal that is not false if the
    /// clause needs that and has one.
    #[inline]
    fn move_watch(&mut self, falsified: Literal, watch: &mut Watch) -> bool {
        let at = watch.clause as usize;
        let length = self.arena[at] as usize;
        let clause = &mut self.arena[at + HEADER..][..length];
        watch.blocker = Literal(clause[0] ^ clause[1] ^ falsified.0);
        self.work += CLAUSE_COST;
        if self.states[watch.blocker.index()] == TRUE {
            return false;
        }
        let found = (2..length).find(|&slot| self.states[clause[slot] as usize] != FALSE);
        self.work += found.unwrap_or(length) as u64;
        let Some(slot) = found else { return false };
        clause[0] = watch.blocker.0;
        clause[1] = std::mem::replace(&mut clause[slot], falsified.0);
        self.watches[clause[1] as usize].push(*watch);
        true
    }
}
