//! Constants and equivalent literals that propagation does not show.
//!
//! Variables that have agreed in all solutions seen so far form a class. The solver is asked to tell each from the first
//! of its class, which either proves them equivalent or splits the classes further.

use super::formula::Formula;
use crate::sat::{Answer, Literal, Solver, TRUE};

/// The work that one question may take, for each variable and literal of the formula.
const QUESTION_WORK: u64 = 100;
/// Stands for the first of the class of variables that have never changed.
const CONSTANT: usize = usize::MAX;

struct Classes {
    /// The literal of each variable that holds in the first solution.
    literals: Vec<Literal>,
    /// The first variable of each variable's class.
    leaders: Vec<usize>,
}

impl Classes {
    /// Parts each class by the solution on the solver's trail.
    fn split(&mut self, solver: &Solver) {
        let count = self.literals.len();
        let holds = |v: usize| v == CONSTANT || solver.state(self.literals[v]) == TRUE;
        let mut new_leaders = vec![None; count + 1];
        for (v, leader) in self.leaders.iter_mut().enumerate() {
            if holds(v) != holds(*leader) {
                *leader = *new_leaders[count.min(*leader)].get_or_insert(v);
            }
        }
    }
}

/// Adds the units and equivalences that are found before the work reaches `limit`, and returns the work.
pub(super) fn add_equivalences(formula: &mut Formula, limit: u64) -> u64 {
    let count = formula.variables();
    let mut solver = Solver::new(count, &formula.clauses);
    if solver.solve(0..count, limit) != Answer::Satisfiable {
        return solver.work;
    }
    let literals = (0..count).map(|v| solver.true_literal(v)).collect();
    let mut classes = Classes { literals, leaders: vec![CONSTANT; count] };
    let allowance = QUESTION_WORK * formula.size();
    for v in 0..count {
        while classes.leaders[v] != v && solver.work < limit {
            let own = classes.literals[v];
            let claims = match classes.literals.get(classes.leaders[v]) {
                Some(&leader) => vec![vec![own, !leader], vec![!own, leader]],
                None => vec![vec![own]],
            };
            match claims
                .iter()
                .map(|claim| challenge(&mut solver, count, claim, allowance))
                .find(|&answer| answer != Answer::Unsatisfiable)
            {
                Some(Answer::Satisfiable) => classes.split(&solver),
                Some(_) => break,
                None => {
                    claims.into_iter().for_each(|claim| formula.clauses.push(claim));
                    break;
                }
            }
        }
    }
    solver.work
}

/// Looks for a solution in which a clause is false, and teaches the solver the clause if there is none. Scattered
/// phases make the solutions differ, so that each splits many classes.
fn challenge(solver: &mut Solver, count: usize, claim: &[Literal], allowance: u64) -> Answer {
    solver.backtrack(0);
    solver.scatter_phases();
    let negations: Vec<Literal> = claim.iter().map(|&literal| !literal).collect();
    let answer = solver.solve_assuming(&negations, 0..count, allowance);
    if answer == Answer::Unsatisfiable {
        solver.backtrack(0);
        solver.add_implied(claim);
    }
    answer
}
