use super::{Answer, Clauses, Literal, Solver, TRUE};
use crate::testing::Dice;

/// A clause of up to `length` literals.
pub(crate) fn random_clause(dice: &mut Dice, variables: usize, length: usize) -> Vec<Literal> {
    let mut clause: Vec<Literal> =
        (0..length).map(|_| Literal::new(dice.below(variables), dice.below(2) == 1)).collect();
    clause.sort_unstable();
    clause.dedup_by_key(|literal| literal.variable());
    clause
}

/// The assignments that satisfy the clauses, as bits.
pub(crate) fn solutions(variables: usize, clauses: &Clauses) -> Vec<u32> {
    let mut states: Vec<u32> = (0..1 << variables).collect();
    for clause in clauses.iter() {
        let mask = |value: bool| {
            clause
                .iter()
                .filter(|literal| literal.value() == value)
                .fold(0, |mask, literal| mask | 1 << literal.variable())
        };
        let [negative, positive] = [false, true].map(mask);
        states.retain(|state| state & positive | !state & negative != 0);
    }
    states
}

/// No way to put one pigeon more than there are holes into a hole each. Resolution needs exponential time to see it.
pub(crate) fn pigeons(holes: usize) -> Clauses {
    let sits = |pigeon: usize, hole: usize| Literal::new(pigeon * holes + hole, true);
    let mut clauses: Clauses =
        (0..=holes).map(|pigeon| (0..holes).map(move |hole| sits(pigeon, hole))).collect();
    for hole in 0..holes {
        for pigeon in 0..=holes {
            (0..pigeon).for_each(|other| clauses.push([!sits(other, hole), !sits(pigeon, hole)]));
        }
    }
    clauses
}

#[test]
fn answers_under_assumptions_agree_with_enumeration() {
    let mut dice = Dice::new(1);
    let mut satisfiable = 0;
    for _ in 0..300 {
        let clauses: Clauses = (0..30 + dice.below(25)).map(|_| random_clause(&mut dice, 12, 4)).collect();
        let all = solutions(12, &clauses);
        let mut solver = Solver::new(12, &clauses);
        for _ in 0..10 {
            let assumed = random_clause(&mut dice, 12, 5);
            let agrees = |state: &u32| {
                assumed.iter().all(|literal| (state >> literal.variable() & 1 == 1) == literal.value())
            };
            if solver.solve_assuming(&assumed, 0..12, u64::MAX) == Answer::Satisfiable {
                let found =
                    (0..12).filter(|&v| solver.state(Literal::new(v, true)) == TRUE).map(|v| 1 << v).sum();
                assert!(all.contains(&found) && agrees(&found));
                satisfiable += 1;
            } else {
                assert!(!all.iter().any(agrees));
            }
            solver.backtrack(0);
        }
    }
    assert!((600..2700).contains(&satisfiable), "{satisfiable}");
}

#[test]
fn a_long_refutation_survives_pauses_and_forgetting() {
    let mut solver = Solver::new(56, &pigeons(7));
    let pauses = std::iter::repeat_with(|| solver.solve(0..56, 100_000))
        .take_while(|&answer| answer == Answer::Unknown);
    assert!(pauses.count() > 10);
    assert_eq!(solver.solve(0..56, 0), Answer::Unsatisfiable);
    assert!(solver.conflicts() > super::learn::FORGETTING_INTERVAL, "{}", solver.conflicts());
}
