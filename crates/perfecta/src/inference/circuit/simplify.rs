//! Making a formula smaller before the search, without changing its solutions.

use super::equivalence::add_equivalences;
use super::formula::Formula;
use super::probe::{probe, reveal_defined};
use super::resolve::{Definition, remove_variables};

/// The most work of one pass for each variable and literal: on a small formula, and on one that would otherwise take
/// more than [`LONG_PASS`].
const PASS_WORK: [u64; 2] = [3000, 200];
const LONG_PASS: u64 = 150_000_000;
const MOST_ROUNDS: usize = 6;
/// Another round follows if this one has left less than this share of the formula.
const WORTHWHILE_SHRINKING: f64 = 0.97;
/// The clauses that removing a variable may add, once the first round has taken the variables that add none.
const LATER_GROWTH: usize = 8;

#[derive(Clone, Copy)]
enum Pass {
    Resolve,
    Probe,
    DropRedundant,
    Equate,
    Reveal,
}

/// The passes of a round. Resolution reaps what the others find.
const ROUND: [Pass; 8] = {
    use Pass::*;
    [Resolve, Probe, DropRedundant, Resolve, Equate, Resolve, Reveal, Resolve]
};

/// A formula, each of whose solutions the definitions extend to exactly one of the original's.
pub(super) struct Simplifier {
    pub formula: Formula,
    /// The original number of each variable.
    pub names: Vec<u32>,
    /// On original numbers. Each rests on the formula's variables and on those of later definitions.
    pub definitions: Vec<Definition>,
    pub work: u64,
    passes: usize,
    size_before_round: u64,
    /// The size and the number of hidden variables that the last resolution left.
    resolved: Option<(u64, usize)>,
}

impl Simplifier {
    pub fn new(formula: Formula) -> Self {
        let names = (0..formula.variables() as u32).collect();
        Self {
            size_before_round: formula.size(),
            formula,
            names,
            definitions: Vec::new(),
            work: 0,
            passes: 0,
            resolved: None,
        }
    }

    /// Runs one pass, and says whether another should follow.
    pub fn step(&mut self) -> bool {
        let size = self.formula.size();
        let limit = (PASS_WORK[0] * size).min(LONG_PASS.max(PASS_WORK[1] * size));
        self.work += match ROUND[self.passes % ROUND.len()] {
            Pass::Resolve => self.resolve(limit),
            Pass::Probe => probe(&mut self.formula, limit),
            Pass::DropRedundant => self.formula.clauses.drop_redundant(self.formula.roles.len(), limit),
            Pass::Equate => add_equivalences(&mut self.formula, limit),
            Pass::Reveal => reveal_defined(&mut self.formula, limit),
        };
        self.passes += 1;
        if !self.passes.is_multiple_of(ROUND.len()) {
            return true;
        }
        let before = std::mem::replace(&mut self.size_before_round, self.formula.size());
        let has_shrunk = (self.formula.size() as f64) < WORTHWHILE_SHRINKING * before as f64;
        has_shrunk && self.passes < MOST_ROUNDS * ROUND.len()
    }

    fn resolve(&mut self, limit: u64) -> u64 {
        let growth = if self.passes < ROUND.len() { 0 } else { LATER_GROWTH };
        if self.resolved == Some(self.extent()) && !self.passes.is_multiple_of(ROUND.len()) {
            return 0;
        }
        let mut definitions = Vec::new();
        let work = remove_variables(&mut self.formula, &mut definitions, growth, limit);
        let name = |v: usize| self.names[v] as usize;
        self.definitions.extend(definitions.into_iter().map(|Definition { variable, clauses }| Definition {
            variable: name(variable),
            clauses: clauses.renamed(name),
        }));
        self.drop_unused();
        self.resolved = Some(self.extent());
        work
    }

    /// What changes when a pass has found something.
    fn extent(&self) -> (u64, usize) {
        let hidden = (0..self.formula.variables()).filter(|&v| !self.formula.counts(v));
        (self.formula.size(), hidden.count())
    }

    /// Drops the hidden variables that no clause holds.
    fn drop_unused(&mut self) {
        let Formula { roles, clauses } = &self.formula;
        let mut is_used: Vec<bool> = (0..roles.len()).map(|v| self.formula.counts(v)).collect();
        clauses.literals().iter().for_each(|literal| is_used[literal.variable()] = true);
        let used: Vec<usize> = (0..roles.len()).filter(|&v| is_used[v]).collect();
        let mut places = vec![0; roles.len()];
        used.iter().enumerate().for_each(|(place, &v)| places[v] = place);
        self.names = used.iter().map(|&v| self.names[v]).collect();
        self.formula = Formula {
            roles: used.iter().map(|&v| roles[v]).collect(),
            clauses: clauses.renamed(|v| places[v]),
        };
    }
}
