//! The term that a sampling set makes of the clauses on the other variables.

use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::Xxh3;

use super::{Factor, Reduced, System, Table};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::sat::{Answer, Clauses, Literal, Solver};

/// The most work, in nominal nanoseconds, of checking one assignment of a scope that a user has given.
const LONGEST_CHECK: u64 = 2_000_000_000;

/// Clauses whose first variables are those of a factor's scope. The others are *hidden*: they have no column, and it
/// matters only whether some values of theirs satisfy the clauses.
pub struct Hidden {
    variables: usize,
    clauses: Clauses,
    /// Made when first needed. It keeps what it learns, which changes no answer.
    solver: Mutex<Option<Solver>>,
}

impl Hidden {
    pub(super) fn new(variables: usize, clauses: Clauses) -> Self {
        Self { variables, clauses, solver: Mutex::default() }
    }

    /// The number of variables, those of the scope included.
    pub(crate) fn variables(&self) -> usize {
        self.variables
    }

    pub(crate) fn clauses(&self) -> &Clauses {
        &self.clauses
    }

    /// Whether these values of the scope extend to a solution.
    pub(super) fn extends(&self, values: impl Iterator<Item = u16>) -> bool {
        self.solve(values, u64::MAX) == Answer::Satisfiable
    }

    /// The same, or a refusal if that is hard to tell.
    pub(super) fn extends_soon(&self, values: impl Iterator<Item = u16>) -> Result<bool> {
        match self.solve(values, LONGEST_CHECK) {
            Answer::Unknown => Err(Error::out_of_reach(
                "it is too hard to tell whether these values of the sampling set extend to a solution",
            )),
            answer => Ok(answer == Answer::Satisfiable),
        }
    }

    fn solve(&self, values: impl Iterator<Item = u16>, work: u64) -> Answer {
        let assumptions: Vec<Literal> =
            values.enumerate().map(|(v, value)| Literal::new(v, value == 1)).collect();
        let mut solver = self.solver.lock().expect("no code panics under this lock");
        let solver = solver.get_or_insert_with(|| Solver::new(self.variables, &self.clauses));
        let answer = solver.solve_assuming(&assumptions, 0..self.variables, work);
        solver.backtrack(0);
        answer
    }

    /// The term on the variables of the scope that are not fixed. Each fixed one becomes hidden, with a unit clause.
    pub(super) fn given(&self, fixed: impl Iterator<Item = Option<u16>>) -> Self {
        let fixed: Vec<Option<u16>> = fixed.collect();
        let mut free_first: Vec<usize> = (0..fixed.len()).collect();
        free_first.sort_by_key(|&v| fixed[v].is_some());
        let mut places: Vec<usize> = (0..self.variables).collect();
        free_first.iter().enumerate().for_each(|(place, &v)| places[v] = place);
        let mut clauses = self.clauses.renamed(|v| places[v]);
        for (v, value) in fixed.iter().enumerate() {
            value.iter().for_each(|&value| clauses.push([Literal::new(places[v], value == 1)]));
        }
        Self::new(self.variables, clauses)
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3) {
        for clause in self.clauses.iter() {
            hasher.update(&(clause.len() as u32).to_le_bytes());
            clause.iter().for_each(|literal| hasher.update(&literal.0.to_le_bytes()));
        }
    }
}

impl PartialEq for Hidden {
    fn eq(&self, other: &Self) -> bool {
        self.variables == other.variables && self.clauses == other.clauses
    }
}

impl std::fmt::Debug for Hidden {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} clauses on {} variables", self.clauses.len(), self.variables)
    }
}

impl System {
    /// Like [`System::interactions`], but a term with hidden variables joins only runs of its scope, which can be huge.
    pub(crate) fn near_pairs(&self) -> Result<Arc<Graph>> {
        const RUN: usize = 256;
        if !self.has_hidden() {
            return self.interactions().cloned();
        }
        let pieces = self.factors().iter().flat_map(|factor| {
            let runs = factor.scope.chunks(if factor.has_hidden() { RUN } else { usize::MAX });
            runs.map(|run| Factor { scope: run.into(), table: Table::Clause(vec![0; run.len()].into()) })
        });
        let pairwise = Self::pairwise(self.graph().clone(), self.sites().clone(), self.bonds().clone());
        pairwise.with_factors(pieces).interactions().cloned()
    }
}

impl Reduced {
    /// Checks the terms with hidden variables that have dropped out of `whole`, since all their scope is fixed.
    pub(super) fn check_hidden(&self, whole: &System) -> Result<()> {
        let fixed = |v: &u32| {
            self.fixed.binary_search_by_key(v, |entry| entry.0).ok().map(|place| self.fixed[place].1)
        };
        for factor in whole.factors() {
            let Table::Hidden(hidden) = &factor.table else { continue };
            let Some(values) = factor.scope.iter().map(fixed).collect::<Option<Vec<u16>>>() else { continue };
            // A solver of its own, so that the answer does not depend on what earlier calls have learnt.
            if !hidden.given(values.into_iter().map(Some)).extends_soon(std::iter::empty())? {
                return Err(Error::Infeasible(
                    "the fixed values of the sampling set extend to no solution".into(),
                ));
            }
        }
        Ok(())
    }
}
