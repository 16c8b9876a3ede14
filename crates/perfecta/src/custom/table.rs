//! A user's chain written out, and checked against what was promised of it.

use std::collections::BTreeMap;
use std::hash::Hash;

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use rustc_hash::FxHashMap;

use super::{Mixing, Natural, Promise, Random, Rational};
use crate::control::Control;
use crate::error::{Result, require};
use crate::method::lazy::{Laws, push};
use crate::real::{Bounds, Exact};

/// The bytes that brute force takes for a state and for a move, beside their digits and what a state points to.
const STATE_BYTES: usize = 512;
const MOVE_BYTES: usize = 192;

/// The moves from one state, each with a positive whole number in proportion to its probability.
pub(super) struct Moves<S> {
    targets: Vec<S>,
    /// The running sums of those numbers.
    sums: Vec<Natural>,
}

impl<S> Moves<S> {
    pub fn new(mut transitions: Vec<(S, Rational)>) -> Result<Self> {
        transitions.retain(|(_, chance)| !chance.is_zero());
        require!(!transitions.is_empty(), "a state has no transitions; list staying put as one");
        let mut scale = Natural::ONE;
        for (_, chance) in &transitions {
            require!(*chance > Rational::ZERO, "a transition has the negative probability {chance}");
            if !(&scale % chance.denominator()).is_zero() {
                scale = &scale / (&scale).gcd(chance.denominator()) * chance.denominator();
            }
        }
        let mut total = Natural::ZERO;
        let accumulate = |(target, chance): (S, Rational)| {
            let (numerator, denominator) = chance.into_parts();
            total += numerator.unsigned_abs() * (&scale / denominator);
            (target, total.clone())
        };
        let (targets, sums) = transitions.into_iter().map(accumulate).unzip();
        // Scaling fractions to a sum of 1 would hide a forgotten chance of staying put.
        require!(
            scale.is_one() || total == scale,
            "the transitions from a state sum to {}; give probabilities that sum to 1, staying put included, or \
             whole numbers in proportion to them",
            Rational::from_parts(total.into(), scale)
        );
        Ok(Self { targets, sums })
    }

    fn total(&self) -> &Natural {
        self.sums.last().expect("there is a move")
    }

    pub fn choose(&self, random: &mut Random) -> &S {
        let point = random.below_natural(self.total());
        &self.targets[self.sums.partition_point(|sum| *sum <= point)]
    }

    fn chances(&self) -> impl Iterator<Item = (&S, Rational)> {
        let starts = std::iter::once(Natural::ZERO).chain(self.sums.iter().cloned());
        let counts = starts.zip(&self.sums).map(|(start, end)| end - start);
        self.targets.iter().zip(counts.map(|count| Rational::from_parts(count.into(), self.total().clone())))
    }
}

/// Every state that the chain can reach, numbered from its start, which is 0.
pub(super) struct StateTable<S> {
    pub states: Vec<S>,
    pub numbers: FxHashMap<S, usize>,
    pub moves: Vec<Moves<usize>>,
    weights: Vec<Rational>,
}

impl<S: Clone + Eq + Hash> StateTable<S> {
    /// Searches from the start, or gives `None` once the table would pass `memory` bytes.
    pub fn explore(
        start: &S,
        describe: impl Fn(&S) -> Result<(Rational, Moves<S>)>,
        memory: u64,
        control: &Control,
    ) -> Result<Option<Self>> {
        let (mut states, mut numbers) = (vec![start.clone()], FxHashMap::from_iter([(start.clone(), 0)]));
        let mut moves = Vec::new();
        let mut weights = Vec::new();
        let mut bytes = 0;
        while moves.len() < states.len() {
            control.check()?;
            let (weight, Moves { targets, sums }) = describe(&states[moves.len()])?;
            bytes += sums.iter().map(|sum| MOVE_BYTES + sum.bit_len() / 4).sum::<usize>();
            let number = |target: S| {
                *numbers.entry(target).or_insert_with_key(|target| {
                    states.push(target.clone());
                    states.len() - 1
                })
            };
            moves.push(Moves { targets: targets.into_iter().map(number).collect(), sums });
            weights.push(weight);
            if (bytes + states.len() * (STATE_BYTES + 2 * size_of::<S>())) as u64 > memory {
                return Ok(None);
            }
        }
        Ok(Some(Self { states, numbers, moves, weights }))
    }

    pub fn move_count(&self) -> usize {
        self.moves.iter().map(|moves| moves.targets.len()).sum()
    }

    fn row(&self, from: usize) -> BTreeMap<usize, Rational> {
        let mut row = BTreeMap::<usize, Rational>::new();
        self.moves[from].chances().for_each(|(&to, chance)| *row.entry(to).or_default() += chance);
        row
    }

    /// Tests, in exact arithmetic, all that the promise says apart from the speed of mixing.
    pub fn check(&self, promise: &Promise, control: &Control) -> Result<()> {
        let mut inflows = vec![Rational::ZERO; self.states.len()];
        let mut imbalances = FxHashMap::<[usize; 2], Rational>::default();
        for (from, weight) in self.weights.iter().enumerate() {
            control.check()?;
            for (to, chance) in self.row(from) {
                let flow = weight * chance;
                inflows[to] += &flow;
                if matches!(promise.mixing, Mixing::Gap(_)) && from != to {
                    let signed = if from < to { flow } else { -flow };
                    *imbalances.entry([from.min(to), from.max(to)]).or_default() += signed;
                }
            }
        }
        for (inflow, weight) in inflows.iter().zip(&self.weights) {
            require!(
                inflow == weight,
                "the chain is not stationary for the weights: one step turns some state's weight of {weight} into \
                 {inflow}"
            );
        }
        require!(
            imbalances.values().all(Rational::is_zero),
            "the chain is not reversible, so a spectral gap does not bound its mixing; give a mixing time"
        );
        let total = self.weights.iter().fold(Rational::ZERO, |total, weight| total + weight);
        let least = self.weights.iter().min().expect("the start is a state") / total;
        require!(
            least >= promise.least_probability,
            "the bound on the least probability is false: some state has probability {least}"
        );
        Ok(())
    }

    pub fn laws<N: Bounds>(&self, steps: u64, precision: usize, control: &Control) -> Result<Laws<N>> {
        let enclose = |number: Rational| {
            let (numerator, denominator) = number.into_parts();
            // A common power of two keeps long numerators and denominators within the range of f64.
            let shift = -(denominator.bit_len() as isize);
            let [above, below] =
                [numerator, denominator.into()].map(|whole| N::of(&Exact::dyadic(whole, shift), precision));
            above.div(&below)
        };
        let row = |from| self.row(from).into_iter().map(|(to, chance)| (to, enclose(chance))).collect();
        let heaviest = self.weights.iter().max().expect("the start is a state");
        Ok(Laws {
            weights: self.weights.iter().map(|weight| enclose(weight / heaviest)).collect(),
            proposed: push(self.states.len(), 0, steps, row, usize::MAX, precision, control)?,
        })
    }
}
