//! One solution that agrees with the search's decisions, so that it never enters a branch without any.

use crate::sat::{Answer, Clauses, Literal, Solver, TRUE};

/// The conflicts after which a local repair gives way to a search of the whole component.
const REPAIR_CONFLICTS: u64 = 8;

/// Values of all variables that satisfy every clause.
pub(super) struct Witness {
    values: Vec<bool>,
    /// The clauses of three literals or more that hold each literal. Propagation looks after the shorter ones.
    occurrences: Vec<Vec<u32>>,
}

impl Witness {
    /// The solution on the solver's trail, which holds every variable.
    pub fn new(variables: usize, long: &Clauses, solver: &Solver) -> Self {
        let mut occurrences = vec![Vec::new(); 2 * variables];
        for (clause, index) in long.iter().zip(0..) {
            clause.iter().for_each(|literal| occurrences[literal.index()].push(index));
        }
        let values = (0..variables).map(|v| solver.true_literal(v).value()).collect();
        Self { values, occurrences }
    }

    /// The literal of a variable that the witness makes true.
    pub fn literal(&self, variable: usize) -> Literal {
        Literal::new(variable, self.values[variable])
    }

    fn holds(&self, literal: Literal) -> bool {
        self.values[literal.variable()] == literal.value()
    }

    /// Changes the witness to agree with the solver's last level, whose decision lies in the component with these
    /// variables. It stays as it is unless the answer is that such a solution exists.
    pub fn follow(&mut self, solver: &mut Solver, long: &Clauses, component: &[u32], work: u64) -> Answer {
        let base = solver.level();
        let mut answer = self.repair(solver, long);
        if answer == Answer::Unknown {
            solver.backtrack(base);
            answer = solver.solve(component.iter().map(|&v| v as usize), work);
        }
        if answer == Answer::Satisfiable {
            solver
                .trail_from(base)
                .iter()
                .for_each(|literal| self.values[literal.variable()] = literal.value());
            solver.backtrack(base);
        }
        answer
    }

    /// Decides literals until the trail, filled up from the witness, satisfies every clause. Only a clause that has
    /// lost one of the witness's literals can be false, so the time follows the size of the change.
    fn repair(&self, solver: &mut Solver, long: &Clauses) -> Answer {
        let base = solver.level();
        let last_conflict = solver.conflicts() + REPAIR_CONFLICTS;
        let mut checked = 0;
        'trail: while let Some(&changed) = solver.trail_from(base).get(checked) {
            checked += 1;
            if self.holds(changed) {
                continue;
            }
            for &index in &self.occurrences[(!changed).index()] {
                let clause = long.get(index as usize);
                solver.work += 6 + clause.len() as u64;
                let is_open = |literal: &Literal| solver.state(*literal) == 0;
                if clause
                    .iter()
                    .any(|literal| solver.state(*literal) == TRUE || is_open(literal) && self.holds(*literal))
                {
                    continue;
                }
                let activity = |literal: &Literal| solver.activity(literal.variable());
                let choice =
                    clause.iter().copied().filter(is_open).max_by(|a, b| activity(a).total_cmp(&activity(b)));
                let conflicts = solver.conflicts();
                solver.decide(choice.expect("propagation leaves no clause false"));
                if !solver.settle(base) {
                    return Answer::Unsatisfiable;
                } else if solver.conflicts() >= last_conflict {
                    return Answer::Unknown;
                } else if solver.conflicts() > conflicts {
                    checked = 0;
                    continue 'trail;
                }
            }
        }
        Answer::Satisfiable
    }
}
