//! Removing variables by resolution (Eén and Biere, "Effective preprocessing in SAT through variable and clause
//! elimination").
//!
//! The resolvents on a variable say that some value of it satisfies its clauses. That loses nothing if the variable is
//! hidden, or if variables that count define it: each solution of the rest then extends in exactly one way.

use super::formula::{Formula, Role};
use super::gate::defining_clauses;
use super::subsume::ClauseSet;
use crate::sat::{Clauses, Literal};

/// A variable with more pairs of a positive and a negative clause than this is left alone.
const MOST_PAIRS: usize = 4000;

/// No resolvent may be longer than both this and the clauses that it replaces. Long clauses propagate late.
const SHORT_RESOLVENT: usize = 6;

/// A variable that has been removed. It is true exactly if one of the clauses is false.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub variable: usize,
    pub clauses: Clauses,
}

/// Removes variables that add at most `growth` clauses each until the work reaches `limit`, and returns the work.
/// A variable that has been removed is hidden from then on, and gets a definition if it counted.
pub(super) fn remove_variables(
    formula: &mut Formula,
    definitions: &mut Vec<Definition>,
    growth: usize,
    limit: u64,
) -> u64 {
    let mut set = ClauseSet::new(formula.variables(), &formula.clauses);
    set.reduce(limit);
    while set.work < limit {
        let mut candidates: Vec<usize> = (0..formula.variables())
            .filter(|&v| std::mem::take(&mut set.touched[v]) && formula.roles[v] != Role::Kept)
            .collect();
        if candidates.is_empty() {
            break;
        }
        set.work += (formula.variables() + 40 * candidates.len()) as u64;
        let pairs = |v: usize| set.frequency(Literal::new(v, false)) * set.frequency(Literal::new(v, true));
        candidates.sort_by_cached_key(|&v| (formula.counts(v), pairs(v)));
        for v in candidates {
            if set.work < limit {
                try_to_remove(v, &mut set, &mut formula.roles, definitions, growth);
                set.reduce(limit);
            }
        }
    }
    formula.clauses = set.to_clauses();
    set.work
}

fn try_to_remove(
    v: usize,
    set: &mut ClauseSet,
    roles: &mut [Role],
    definitions: &mut Vec<Definition>,
    growth: usize,
) {
    set.touched[v] = false;
    let [negative, positive] = [false, true].map(|value| set.holding(Literal::new(v, value)).to_vec());
    let mut all = [&negative[..], &positive[..]].concat();
    if all.is_empty() || negative.len() * positive.len() > MOST_PAIRS {
        return;
    }
    all.sort_by_key(|&number| set.get(number).len());
    let counts = roles[v] != Role::Hidden;
    let is_usable = |clause: &[Literal]| {
        !counts || clause.iter().all(|literal| roles[literal.variable()] != Role::Hidden)
    };
    let usable = all.iter().map(|&number| (number, set.get(number))).filter(|(_, clause)| is_usable(clause));
    let mut work = 500 + 40 * all.len() as u64;
    let gate = defining_clauses(v, usable, &mut work);
    set.work += work;
    if counts && gate.is_none() {
        return;
    }
    // The resolvents of two clauses outside a definition follow from the others.
    let is_in_gate = |number: u32| gate.as_ref().is_none_or(|gate| gate.contains(&number));
    let mut resolvents = Vec::new();
    let longest = all.iter().map(|&number| set.get(number).len()).max().unwrap_or(0).max(SHORT_RESOLVENT);
    for &a in &negative {
        for &b in positive.iter().filter(|&&b| is_in_gate(a) || is_in_gate(b)) {
            set.work += 60 + 8 * (set.get(a).len() + set.get(b).len()) as u64;
            resolvents.extend(resolvent(set.get(a), set.get(b), v));
            if resolvents.len() > all.len() + growth
                || resolvents.last().is_some_and(|last| last.len() > longest)
            {
                return;
            }
        }
    }
    if counts {
        let forcing = positive.iter().filter(|&&number| is_in_gate(number));
        let others =
            |number: &u32| set.get(*number).iter().copied().filter(|literal| literal.variable() != v);
        definitions.push(Definition { variable: v, clauses: forcing.map(others).collect() });
        roles[v] = Role::Hidden;
    }
    all.into_iter().for_each(|number| drop(set.remove(number)));
    resolvents.into_iter().for_each(|clause| set.add(clause));
}

/// The ascending literals of both clauses apart from those of `pivot`, unless that clause always holds.
fn resolvent(a: &[Literal], b: &[Literal], pivot: usize) -> Option<Vec<Literal>> {
    let mut clause: Vec<Literal> =
        a.iter().chain(b).copied().filter(|literal| literal.variable() != pivot).collect();
    clause.sort();
    clause.dedup();
    clause.windows(2).all(|pair| pair[0] != !pair[1]).then_some(clause)
}
