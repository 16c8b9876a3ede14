//! Finding the clauses that define a variable.
//!
//! The clauses of a variable define it if, with that variable struck out, they contradict each other: whatever the
//! others are, one of them then forces it. This covers gates of any kind (Fleury and Biere, "Mining definitions in
//! Kissat with Kittens").

use crate::sat::Literal;

/// The most partial assignments that one search looks at.
const LONGEST_SEARCH: u32 = 400;

/// Literals on up to 64 variables: the bits of the negative ones, and those of the positive ones.
type Bits = [u64; 2];

/// A contradiction under a partial assignment: the clauses that it takes, and the variables that they hold.
#[derive(Clone, Copy)]
struct Refutation {
    clauses: u128,
    variables: u64,
}

/// Some of the candidates, by their numbers, that define the variable. They should come shortest first.
pub(super) fn defining_clauses<'a>(
    variable: usize,
    candidates: impl Iterator<Item = (u32, &'a [Literal])>,
    work: &mut u64,
) -> Option<Vec<u32>> {
    let mut variables = Vec::new();
    let mut numbers = Vec::new();
    let mut clauses = Vec::new();
    for (number, clause) in candidates.take(u128::BITS as usize) {
        *work += (clause.len() * (4 + variables.len() / 4)) as u64;
        let mut add = |mut bits: Bits, literal: &Literal| {
            let known = variables.iter().position(|&v| v == literal.variable());
            let place = known.unwrap_or(variables.len());
            bits[usize::from(literal.value())] |= 1u64.checked_shl(place as u32)?;
            variables.extend(known.is_none().then_some(literal.variable()));
            Some(bits)
        };
        if let Some(bits) =
            clause.iter().filter(|literal| literal.variable() != variable).try_fold([0; 2], &mut add)
        {
            numbers.push(number);
            clauses.push(bits);
        }
    }
    let mut steps_left = LONGEST_SEARCH;
    let refutation = refute(&clauses, [0; 2], &mut steps_left);
    *work += 2 * u64::from(LONGEST_SEARCH - steps_left) * clauses.len() as u64;
    let used = refutation?.clauses;
    Some(
        numbers
            .into_iter()
            .enumerate()
            .filter(|(place, _)| used >> place & 1 == 1)
            .map(|(_, number)| number)
            .collect(),
    )
}

/// Branches on the shortest clause that the true literals leave unsatisfied.
fn refute(clauses: &[Bits], holding: Bits, steps_left: &mut u32) -> Option<Refutation> {
    *steps_left = steps_left.checked_sub(1)?;
    let open = |clause: &Bits| (clause[0] | clause[1]) & !(holding[0] | holding[1]);
    let unsatisfied =
        clauses.iter().enumerate().filter(|(_, clause)| clause[0] & holding[0] | clause[1] & holding[1] == 0);
    let (place, shortest) = unsatisfied.min_by_key(|(_, clause)| open(clause).count_ones())?;
    if open(shortest) == 0 {
        return Some(Refutation { clauses: 1 << place, variables: shortest[0] | shortest[1] });
    }
    let variable = 1 << open(shortest).trailing_zeros();
    let satisfying = usize::from(shortest[1] & variable != 0);
    let mut both = Refutation { clauses: 0, variables: 0 };
    for value in [satisfying, 1 - satisfying] {
        let mut holding = holding;
        holding[value] |= variable;
        let refutation = refute(clauses, holding, steps_left)?;
        if refutation.variables & variable == 0 {
            return Some(refutation);
        }
        both.clauses |= refutation.clauses;
        both.variables |= refutation.variables;
    }
    Some(both)
}
