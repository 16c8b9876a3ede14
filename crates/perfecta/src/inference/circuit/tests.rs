use std::collections::BTreeSet;

use dashu_int::UBig;

use super::nodes::Nodes;
use super::{Circuit, Compiler, Formula, Progress, Role, Room, Weights};
use crate::real::Weight;
use crate::sat::tests::{pigeons, random_clause, solutions};
use crate::sat::{Clauses, Literal};
use crate::testing::Dice;
use crate::{Control, Error};

const AMPLE: Room = Room { all: 1 << 30, cache: 1 << 30 };
/// Room for two or three entries.
const CRAMPED: Room = Room { cache: 300, ..AMPLE };

/// Compiles in steps of this budget.
fn finish(mut compiler: Compiler, step: u64, room: Room) -> Option<Circuit> {
    loop {
        match compiler.advance(compiler.spent().saturating_add(step), room, &Control::default()).unwrap() {
            Progress::Done(circuit) => return Some(circuit),
            Progress::Unsatisfiable => return None,
            Progress::Unfinished => {}
            Progress::OutOfMemory => panic!("the room is ample"),
        }
    }
}

fn count(circuit: Option<Circuit>) -> UBig {
    circuit.map_or(UBig::ZERO, |Circuit { nodes, names, .. }| {
        let weights = Weights::<UBig>::new(&vec![Weight::ONE; 2 * names.len()], 0);
        weights.totals(&nodes, &Control::default()).unwrap().pop().unwrap()
    })
}

/// Every solution of a node, as bits, as often as the circuit holds it.
fn unfold(nodes: &Nodes, names: &[u32], node: usize) -> Vec<u32> {
    let of_branch = |branch: super::nodes::Branch| {
        let own =
            branch.literals().map(|literal| u32::from(literal.value()) << names[literal.variable()]).sum();
        branch.children.iter().fold(vec![own], |states: Vec<u32>, &child| {
            let more = unfold(nodes, names, child as usize);
            states.iter().flat_map(|state| more.iter().map(move |other| state + other)).collect()
        })
    };
    nodes.branches(node).flat_map(of_branch).collect()
}

fn listed(circuit: &Circuit, shown: u32) -> Vec<u32> {
    let mut states = unfold(&circuit.nodes, &circuit.names, circuit.nodes.len() - 1);
    for state in &mut states {
        for definition in circuit.definitions.iter().rev() {
            let holds = |literal: &Literal| (*state >> literal.variable() & 1 == 1) == literal.value();
            let is_forced = definition.clauses.iter().any(|clause| !clause.iter().any(holds));
            *state |= u32::from(is_forced) << definition.variable;
        }
        *state &= shown;
    }
    states.sort_unstable();
    states
}

/// Random clauses among gates that define some variables by others, with random roles.
fn random_formula(dice: &mut Dice, variables: usize) -> Formula {
    let mut clauses = Clauses::default();
    let gate_share = dice.below(4);
    for v in 3..variables {
        if dice.below(4) >= gate_share {
            continue;
        }
        let output = Literal::new(v, dice.below(2) == 1);
        let arity = 1 + dice.below(3);
        match *random_clause(dice, v, arity) {
            [a, b] if dice.below(2) == 0 => {
                [[a, b, !output], [!a, !b, !output], [a, !b, output], [!a, b, output]]
                    .into_iter()
                    .for_each(|clause| clauses.push(clause));
            }
            ref inputs => {
                clauses.push(inputs.iter().copied().chain([!output]));
                inputs.iter().for_each(|&input| clauses.push([!input, output]));
            }
        }
    }
    let shortest = 2 + dice.below(3);
    for _ in 0..dice.below(variables * (shortest * shortest) / (2 + 2 * gate_share) + 2) {
        let length = shortest + dice.below(2);
        clauses.push(random_clause(dice, variables, length));
    }
    let choices = [
        [Role::Plain; 3],
        [Role::Plain, Role::Plain, Role::Kept],
        [Role::Hidden, Role::Plain, Role::Kept],
        [Role::Hidden, Role::Hidden, Role::Plain],
    ];
    let choice = choices[dice.below(4)];
    Formula { roles: (0..variables).map(|_| choice[dice.below(3)]).collect(), clauses }
}

#[test]
fn a_circuit_holds_each_solution_once() {
    let mut dice = Dice::new(1);
    let mut unsatisfiable = 0;
    let mut defined = 0;
    for case in 0..3000 {
        let variables = 1 + dice.below(12);
        let formula = random_formula(&mut dice, variables);
        let shown: u32 = (0..variables).filter(|&v| formula.counts(v)).map(|v| 1 << v).sum();
        let truth: BTreeSet<u32> =
            solutions(variables, &formula.clauses).iter().map(|state| state & shown).collect();
        let kept: Vec<u32> =
            (0..variables as u32).filter(|&v| formula.roles[v as usize] == Role::Kept).collect();
        let room = [CRAMPED, CRAMPED, AMPLE][case % 3];
        for compiler in [Compiler::new(formula.clone()), Compiler::without_simplifying(formula.clone())] {
            let circuit = finish(compiler, [1, 1 << 40][case % 2], room);
            let found = circuit.as_ref().map_or(Vec::new(), |circuit| listed(circuit, shown));
            assert!(found.iter().eq(&truth), "case {case}: {formula:?}");
            assert!(circuit.iter().all(|circuit| kept.iter().all(|v| circuit.names.contains(v))));
            defined += circuit.as_ref().map_or(0, |circuit| circuit.definitions.len());
            assert_eq!(count(circuit), truth.len().into());
        }
        unsatisfiable += usize::from(truth.is_empty());
    }
    assert!((100..2000).contains(&unsatisfiable) && defined > 1500, "{unsatisfiable}, {defined}");
}

/// Counts by branching on the variables in order, without a cache, components or learning.
fn count_plainly(clauses: &[Vec<Literal>], open: usize) -> u64 {
    let Some(shortest) = clauses.iter().min_by_key(|clause| clause.len()) else { return 1 << open };
    let Some(&literal) = shortest.first() else { return 0 };
    let given = |literal: Literal| {
        let unsatisfied = clauses.iter().filter(|clause| !clause.contains(&literal));
        let rest: Vec<Vec<Literal>> = unsatisfied
            .map(|clause| clause.iter().copied().filter(|&other| other != !literal).collect())
            .collect();
        count_plainly(&rest, open - 1)
    };
    given(literal) + given(!literal)
}

#[test]
fn learnt_clauses_leave_the_cache_right() {
    let mut dice = Dice::new(2);
    for case in 0..20 {
        // Two formulas near the threshold that share a few variables: there are conflicts, and components.
        let mut clauses: Vec<Vec<Literal>> = Vec::new();
        for first in [0, 19] {
            let mut clause = || {
                random_clause(&mut dice, 22, 3).iter().map(|literal| literal.renamed(|v| first + v)).collect()
            };
            clauses.extend(
                std::iter::repeat_with(&mut clause).filter(|clause: &Vec<_>| clause.len() == 3).take(78),
            );
        }
        let formula = Formula { roles: vec![Role::Plain; 41], clauses: clauses.iter().cloned().collect() };
        let truth = UBig::from(count_plainly(&clauses, 41));
        assert_eq!(
            count(finish(Compiler::without_simplifying(formula.clone()), 500, [CRAMPED, AMPLE][case % 2])),
            truth
        );
        assert_eq!(count(finish(Compiler::new(formula), 1 << 40, AMPLE)), truth);
    }
}

/// No two neighbours in a row of variables are true.
fn path(variables: usize) -> Formula {
    let clauses = (1..variables).map(|v| [Literal::new(v - 1, false), Literal::new(v, false)]).collect();
    Formula { roles: vec![Role::Plain; variables], clauses }
}

#[test]
fn a_cache_that_is_too_small_costs_nodes() {
    let nodes = |room| finish(Compiler::without_simplifying(path(40)), 1 << 40, room).unwrap().nodes.len();
    assert!(nodes(CRAMPED) > nodes(AMPLE) && nodes(Room { cache: 0, ..AMPLE }) > 10 * nodes(AMPLE));
}

#[test]
fn a_deep_search_needs_no_stack() {
    let deep = || {
        let clauses = [(0..2500).map(|v| Literal::new(v, true))].into_iter().collect();
        let circuit =
            finish(Compiler::new(Formula { roles: vec![Role::Plain; 2500], clauses }), 1 << 40, AMPLE)
                .unwrap();
        let weights = Weights::<UBig>::new(&vec![Weight::ONE; 5000], 0);
        let root = weights.of_branches(&circuit.nodes, circuit.nodes.len() - 1, &Control::default()).unwrap();
        assert_eq!([root[0].clone(), count(Some(circuit))], [0, 1].map(|_| (UBig::ONE << 2500) - UBig::ONE));
    };
    std::thread::Builder::new().stack_size(1 << 17).spawn(deep).unwrap().join().unwrap();
}

#[test]
fn budget_memory_and_cancellation_each_stop_it() {
    let control = Control::default();
    let mut hard = Compiler::new(Formula { roles: vec![Role::Plain; 14 * 15], clauses: pigeons(14) });
    assert!(matches!(hard.advance(30_000_000, AMPLE, &control), Ok(Progress::Unfinished)));
    assert!(hard.spent() < 45_000_000, "{}", hard.spent());
    let tight = Room { all: 50_000, ..AMPLE };
    assert!(matches!(Compiler::new(path(300)).advance(u64::MAX, tight, &control), Ok(Progress::OutOfMemory)));
    let looks = std::sync::atomic::AtomicU32::new(0);
    let impatient = control.with_poll(move || looks.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 20);
    assert!(matches!(hard.advance(u64::MAX, AMPLE, &impatient), Err(Error::Cancelled)));
}
