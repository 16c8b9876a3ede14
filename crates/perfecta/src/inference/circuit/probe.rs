//! What a solver can find out about a formula before it is compiled. Each pass stops when its work reaches a limit.

use super::formula::{Formula, Role};
use crate::sat::{Answer, Clauses, FALSE, Literal, Solver, TRUE};

/// The work of the first try at telling whether a variable is defined.
const FIRST_ALLOWANCE: u64 = 20_000;

/// Adds the units and equivalences that propagation shows when a variable is tried both ways, and drops from each
/// clause the literals that propagation shows to be needless. Returns the work.
pub(super) fn probe(formula: &mut Formula, limit: u64) -> u64 {
    let mut solver = Solver::new(formula.variables(), &formula.clauses);
    let mut clauses = Clauses::default();
    let mut is_matched = vec![false; formula.variables()];
    for v in 0..formula.variables() {
        if solver.work < limit / 2 && !is_matched[v] && solver.state(Literal::new(v, true)) == 0 {
            for equal in try_both_values(&mut solver, Literal::new(v, true)) {
                is_matched[equal.variable()] = true;
                clauses.push([Literal::new(v, false), equal]);
                clauses.push([Literal::new(v, true), !equal]);
            }
        }
    }
    for clause in formula.clauses.iter() {
        if clause.len() > 2 && solver.work < limit {
            clauses.push(shortened(&mut solver, clause));
        } else {
            clauses.push(clause.iter().copied());
        }
    }
    if solver.settle(0) {
        solver.trail_from(0).iter().for_each(|&unit| clauses.push([unit]));
    } else {
        clauses.push([]);
    }
    formula.clauses = clauses;
    solver.work
}

/// Returns the other literals that are equivalent to this one. The solver keeps the units that it finds.
fn try_both_values(solver: &mut Solver, literal: Literal) -> Vec<Literal> {
    let implied = if solver.assume(literal) { solver.trail_from(1)[1..].to_vec() } else { Vec::new() };
    solver.backtrack(0);
    let mut equal = Vec::new();
    if solver.settle(0) && solver.state(literal) == 0 && solver.assume(!literal) {
        equal.extend(implied.iter().filter(|&&other| solver.state(other) == FALSE));
        let certain: Vec<Literal> =
            implied.into_iter().filter(|&other| solver.state(other) == TRUE).collect();
        certain.into_iter().for_each(|unit| solver.add_implied(&[unit]));
    }
    solver.backtrack(0);
    solver.settle(0);
    equal
}

/// A part of the clause that the formula implies.
fn shortened(solver: &mut Solver, clause: &[Literal]) -> Vec<Literal> {
    let mut kept = Vec::new();
    for &literal in clause {
        if solver.state(literal) != FALSE {
            kept.push(literal);
            if !solver.assume(!literal) {
                break;
            }
        }
    }
    solver.backtrack(0);
    solver.settle(0);
    kept
}

/// Lets each hidden variable count that has one value in all solutions that agree on those that count. That changes
/// no count, and the search may then branch on it. Returns the work.
///
/// The test is Padoa's: two copies of the formula that share the variables that count cannot differ in it.
pub(super) fn reveal_defined(formula: &mut Formula, limit: u64) -> u64 {
    let count = formula.variables();
    let mut undecided: Vec<usize> = (0..count).filter(|&v| !formula.counts(v)).collect();
    if undecided.is_empty() {
        return 0;
    }
    let twin = |v: usize| if formula.counts(v) { v } else { count + v };
    let mut clauses = formula.clauses.clone();
    for clause in formula
        .clauses
        .iter()
        .filter(|clause| clause.iter().any(|literal| !formula.counts(literal.variable())))
    {
        clauses.push(clause.iter().map(|literal| literal.renamed(twin)));
    }
    let variables: Vec<usize> = (0..count).chain(undecided.iter().map(|&v| count + v)).collect();
    let mut solver = Solver::new(2 * count, &clauses);
    let mut differs = vec![false; count];
    // A variable is easy to settle once those that it depends on are, so each pass gives the rest more work.
    let mut allowance = FIRST_ALLOWANCE;
    while !undecided.is_empty() && solver.work < limit {
        undecided.retain(|&v| {
            if differs[v] || solver.work >= limit {
                return !differs[v];
            }
            let [own, other] = [v, count + v].map(|v| Literal::new(v, true));
            let answer = solver.solve_assuming(&[own, !other], variables.iter().copied(), allowance);
            if answer == Answer::Satisfiable {
                let state = |v: usize| solver.state(Literal::new(v, true));
                variables[count..]
                    .iter()
                    .for_each(|&twin| differs[twin - count] |= state(twin) != state(twin - count));
            }
            solver.backtrack(0);
            if answer == Answer::Unsatisfiable {
                formula.roles[v] = Role::Plain;
                solver.add_implied(&[!own, other]);
                solver.add_implied(&[own, !other]);
            }
            answer == Answer::Unknown
        });
        allowance *= 4;
    }
    solver.work
}
