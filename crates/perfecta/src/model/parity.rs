//! Parity constraints, and the clauses that stand for them.

use crate::sat::{Clauses, Literal};

/// A constraint on up to this many variables is written out. A longer one is cut into a chain of links, each on
/// [`LINK`] variables, which new variables tie together.
const LONGEST_WRITTEN_OUT: usize = 6;
const LINK: usize = 4;
/// The most variables that row reduction looks at, and the most that it adds to the constraints.
const LONGEST_REDUCTION: usize = 1 << 24;
const MOST_GROWTH: usize = 1 << 16;

/// Requires an odd or an even number of some variables to be true.
#[derive(Clone, Debug)]
pub(super) struct Parity {
    /// Ascending.
    variables: Vec<usize>,
    is_odd: bool,
}

impl Parity {
    /// A variable that is listed twice cancels.
    pub fn new(mut listed: Vec<usize>, is_odd: bool) -> Self {
        listed.sort();
        let repeats = listed.chunk_by(|a, b| a == b);
        Self { variables: repeats.filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect(), is_odd }
    }

    pub fn len(&self) -> usize {
        self.variables.len()
    }

    pub fn is_long(&self) -> bool {
        self.len() > LONGEST_WRITTEN_OUT
    }

    /// Adds its clauses. The variables that tie a chain together take the numbers from `unused` on.
    pub fn write(mut self, clauses: &mut Clauses, unused: &mut usize) {
        while self.is_long() {
            let mut link = self.variables.split_off(self.len() - (LINK - 1));
            link.push(*unused);
            self.variables.push(*unused);
            *unused += 1;
            Self { variables: link, is_odd: false }.write(clauses, unused);
        }
        // Each clause forbids one assignment of the wrong parity.
        for ones in (0u32..1 << self.len()).filter(|ones| (ones.count_ones() % 2 == 1) != self.is_odd) {
            let literal = |(place, &v): (usize, &usize)| Literal::new(v, ones >> place & 1 == 0);
            clauses.push(self.variables.iter().enumerate().map(literal));
        }
    }
}

/// Adds constraints to each other, which keeps their solutions, so that as many as can have a `loose` variable to
/// themselves. If nothing else constrains that variable, its constraint only defines it, and costs a search nothing.
pub(super) fn reduce_rows(rows: &mut [Parity], is_loose: impl Fn(usize) -> bool) {
    let mut size: usize = rows.iter().map(Parity::len).sum();
    let largest = size + MOST_GROWTH;
    let mut work = 0;
    for own in 0..rows.len() {
        let Some(&pivot) = rows[own].variables.iter().find(|&&v| is_loose(v)) else { continue };
        work += rows.len();
        for other in (0..rows.len()).filter(|&other| other != own) {
            if work > LONGEST_REDUCTION || size > largest {
                return;
            }
            if rows[other].variables.binary_search(&pivot).is_ok() {
                let both = [&rows[own].variables[..], &rows[other].variables[..]].concat();
                work += both.len();
                let sum = Parity::new(both, rows[own].is_odd != rows[other].is_odd);
                size = size + sum.len() - rows[other].len();
                rows[other] = sum;
            }
        }
    }
}
