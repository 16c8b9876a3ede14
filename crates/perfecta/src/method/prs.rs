//! Partial rejection sampling (Guo, Jerrum and Liu, "Uniform sampling through the Lovász local lemma").
//!
//! The law is that of independent variables, given that no clause is violated. A hard-core edge is a clause of two
//! literals. Each round redraws the variables of the violated clauses, and of every clause that those could still
//! violate. Given the history, all that is known of the other variables is that their own clauses hold.

use super::Problem;
use super::biases::Biases;
use super::row_by_row::{RowByRow, Work};
use crate::error::Result;
use crate::model::{Block, Bond, System, Table};

const DRAW_COST: f64 = 5.0;
/// The cost of testing a clause after a draw, and of examining it for the next.
const TEST_COST: f64 = 3.0;
const EXAMINE_COST: f64 = 12.0;

pub(super) struct PartialRejection {
    biases: Biases,
    /// For each clause, its variables with the values that violate it.
    clauses: PackedLists<(u32, bool)>,
    /// For each variable, its clauses.
    occurrences: PackedLists<u32>,
}

/// Lists that lie end to end.
struct PackedLists<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> PackedLists<T> {
    fn new() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }

    fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    fn len(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    #[inline]
    fn get(&self, index: u32) -> &[T] {
        &self.items[self.starts[index as usize]..self.starts[index as usize + 1]]
    }
}

/// A set of numbers that remembers the order in which they came.
struct Marks {
    is_marked: Vec<bool>,
    order: Vec<u32>,
}

impl Marks {
    fn new(count: u32) -> Self {
        Self { is_marked: vec![false; count as usize], order: Vec::new() }
    }

    /// Returns whether the number is new.
    #[inline]
    fn insert(&mut self, number: u32) -> bool {
        let is_new = !std::mem::replace(&mut self.is_marked[number as usize], true);
        self.order.extend(is_new.then_some(number));
        is_new
    }

    fn drain(&mut self) -> impl Iterator<Item = u32> {
        self.order.drain(..).inspect(|&number| self.is_marked[number as usize] = false)
    }
}

impl PartialRejection {
    #[inline]
    fn is_violated(&self, clause: u32, state: &[bool]) -> bool {
        self.clauses.get(clause).iter().fold(true, |all, &(v, bad)| all & (state[v as usize] == bad))
    }

    /// Marks the variables of those clauses that are violated.
    fn mark_violated(&self, clauses: impl Iterator<Item = u32>, state: &[bool], redrawn: &mut Marks) {
        for clause in clauses.filter(|&clause| self.is_violated(clause, state)) {
            self.clauses.get(clause).iter().for_each(|&(v, _)| _ = redrawn.insert(v));
        }
    }

    /// Adds the variables of every clause that the marked ones do not satisfy, and lists the clauses that it meets.
    fn close(&self, state: &[bool], redrawn: &mut Marks, examined: &mut Marks) {
        let mut next = 0;
        while let Some(&v) = redrawn.order.get(next) {
            for &clause in self.occurrences.get(v).iter().filter(|&&clause| examined.insert(clause)) {
                let literals = self.clauses.get(clause);
                if literals
                    .iter()
                    .all(|&(u, bad)| !redrawn.is_marked[u as usize] | (state[u as usize] == bad))
                {
                    literals.iter().for_each(|&(u, _)| _ = redrawn.insert(u));
                }
            }
            next += 1;
        }
    }
}

impl RowByRow for PartialRejection {
    const SUMMARY: &'static str = "draws all variables, and redraws those around each violated constraint";
    const IS_INTERRUPTIBLE: bool = true;

    fn least_cost(system: &System) -> Result<f64, &'static str> {
        let is_constraint = |bond: &Bond| match bond {
            Bond::Equal(weight) => weight.is_zero(),
            Bond::Product { .. } => false,
            Bond::Table { entries, .. } => entries.iter().all(|weight| weight.is_zero() || weight.is_one()),
        };
        let applies = system.bonds().items().iter().all(is_constraint)
            && system.factors().iter().all(|factor| matches!(factor.table, Table::Clause(_)))
            && system.max_size() == 2;
        let clauses = system.graph().edge_count() + system.factors().len();
        let cost = DRAW_COST * system.len() as f64 + TEST_COST * clauses as f64;
        applies.then_some(cost).ok_or("needs variables of two values that only constraints tie together")
    }

    fn prepare(problem: &Problem, work: &mut Work) -> Result<Self> {
        let system = problem.system;
        work.spend(
            Biases::cost(system) + 30.0 * (system.graph().edge_count() + system.factors().len()) as f64,
        )?;
        let forbidden = system.bonds().map(|bond| {
            let pairs = [[false, false], [false, true], [true, false], [true, true]].into_iter();
            pairs.filter(|&[a, b]| bond.weight(a.into(), b.into()).is_zero()).collect::<Vec<_>>()
        });
        let mut clauses = PackedLists::new();
        for ((u, v), pairs) in system.graph().edges().zip(forbidden.iter()) {
            pairs.iter().for_each(|&[a, b]| clauses.push([(u as u32, a), (v as u32, b)]));
        }
        for factor in system.factors() {
            let Table::Clause(values) = &factor.table else { unreachable!("other factors are refused") };
            clauses.push(factor.scope.iter().zip(values).map(|(&v, &bad)| (v, bad == 1)));
        }
        let mut pairs: Vec<(u32, u32)> = (0..clauses.len())
            .flat_map(|clause| clauses.get(clause).iter().map(move |&(v, _)| (v, clause)))
            .collect();
        pairs.sort_unstable();
        let (mut occurrences, mut pairs) = (PackedLists::new(), pairs.into_iter().peekable());
        for v in 0..system.len() as u32 {
            occurrences.push(std::iter::from_fn(|| Some(pairs.next_if(|pair| pair.0 == v)?.1)));
        }
        Ok(Self { biases: Biases::new(system), clauses, occurrences })
    }

    fn draw(&self, block: &mut Block, work: &mut Work) -> Result<()> {
        let (variables, clauses) = (self.occurrences.len(), self.clauses.len());
        let (mut redrawn, mut examined) = (Marks::new(variables), Marks::new(clauses));
        let mut state = vec![false; variables as usize];
        for row in 0..block.rows() {
            work.spend(DRAW_COST * f64::from(variables) + TEST_COST * f64::from(clauses))?;
            for (v, value) in state.iter_mut().enumerate() {
                *value = self.biases.flip(v, &mut work.coins)?;
            }
            self.mark_violated(0..clauses, &state, &mut redrawn);
            while !redrawn.order.is_empty() {
                self.close(&state, &mut redrawn, &mut examined);
                let (draws, tests) = (redrawn.order.len() as f64, examined.order.len() as f64);
                work.spend(20.0 + 2.0 * DRAW_COST * draws + (TEST_COST + EXAMINE_COST) * tests)?;
                for v in redrawn.drain() {
                    state[v as usize] = self.biases.flip(v as usize, &mut work.coins)?;
                }
                self.mark_violated(examined.drain(), &state, &mut redrawn);
            }
            block.set_row(row, state.iter().map(|&value| value.into()));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::row_by_row::tests::{passes, prepared};
    use crate::{LabelledGraph, Model};

    #[test]
    fn redrawing_only_the_violated_clauses_is_biased() {
        let model = Model::hard_core(&LabelledGraph::generate("path:5").unwrap(), 1.0).unwrap();
        let sampler: PartialRejection = prepared(&model);
        assert!(!passes(&model, |block, work| {
            let (mut state, mut redrawn) = (vec![false; 5], Marks::new(5));
            redrawn.order.extend(0..5);
            while !redrawn.order.is_empty() {
                for v in redrawn.drain() {
                    state[v as usize] = sampler.biases.flip(v as usize, &mut work.coins).unwrap();
                }
                sampler.mark_violated(0..4, &state, &mut redrawn);
            }
            block.set_row(0, state.into_iter().map(u16::from));
        }));
    }
}
