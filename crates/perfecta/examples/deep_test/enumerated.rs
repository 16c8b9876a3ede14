//! The oracle for rows that are made of small pieces with a known law.

use std::ops::Range;

use perfecta::testing::{Dice, Law, pearson};
use perfecta::{Rows, Values};

use crate::evidence::{Binomial, Finding};
use crate::judge::{Ledger, Oracle};

/// Pearson's law is a limit. It is accurate in the far tail if cells expect many draws, or some and are many.
const MANY_DRAWS: f64 = 2000.0;
const SOME_DRAWS: f64 = 40.0;
const MANY_CELLS: f64 = 1000.0;

/// Each row is `copies` independent pieces of equal width, and the first columns of each piece have the law.
pub struct Enumerated {
    copies: usize,
    states: Vec<Vec<i32>>,
    probabilities: Vec<f64>,
    /// Each column's least value and its number of values, which number all states, feasible or not.
    digits: Vec<(i32, u32)>,
    /// The place in `states` of each such number, or `u32::MAX`.
    places: Vec<u32>,
    /// The states by probability, at random, and by each variable's value.
    orders: Vec<Vec<usize>>,
    /// For each order and state, the share of its probability that lies in the upper half.
    heads: Vec<Vec<f64>>,
}

impl Enumerated {
    pub fn new(law: &Law, copies: usize) -> Self {
        let mut listed: Vec<(Vec<i32>, f64)> = law.states().map(|(state, p)| (state.into(), p)).collect();
        listed.sort_by(|a, b| a.0.cmp(&b.0));
        let (states, probabilities): (Vec<_>, Vec<_>) = listed.into_iter().unzip();
        let digit = |v: usize| {
            let ends = |(least, most), state: &Vec<i32>| (state[v].min(least), state[v].max(most));
            let (least, most) = states.iter().fold((i32::MAX, i32::MIN), ends);
            (least, (most - least + 1) as u32)
        };
        let digits: Vec<_> = (0..states[0].len()).map(digit).collect();
        let mut places = vec![u32::MAX; digits.iter().map(|digit| digit.1 as usize).product()];
        for (state, place) in states.iter().zip(0..) {
            places[number(&digits, state).expect("the digits cover the states")] = place;
        }
        let shuffled = Dice::new(0).numbers(states.len(), 0.0, 1.0);
        let by_value = (0..digits.len()).map(|v| states.iter().map(|state| state[v].into()).collect());
        let order = |keys: Vec<f64>| {
            let mut order: Vec<usize> = (0..keys.len()).collect();
            order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
            order
        };
        let orders: Vec<_> =
            [probabilities.clone(), shuffled].into_iter().chain(by_value).map(order).collect();
        let heads = |order: &Vec<usize>| {
            let (mut heads, mut up_to) = (vec![0.0; order.len()], 0.0);
            for &state in order {
                up_to += probabilities[state];
                heads[state] = ((up_to - 0.5) / probabilities[state].max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            }
            heads
        };
        Self {
            heads: orders.iter().map(heads).collect(),
            copies,
            states,
            probabilities,
            digits,
            places,
            orders,
        }
    }

    fn enter<T: Copy + Into<i32>>(
        &self,
        cells: &[T],
        width: usize,
        ledger: &mut Ledger,
    ) -> Result<(), String> {
        let heads = &self.heads[ledger.turn % self.heads.len()];
        for piece in cells.chunks_exact(width) {
            let place = number(&self.digits, piece).map_or(u32::MAX, |number| self.places[number]) as usize;
            let Some(&share) = heads.get(place) else {
                return Err(format!(
                    "{:?} is infeasible",
                    Vec::<i32>::from_iter(piece.iter().map(|&x| x.into()))
                ));
            };
            ledger.counts[place] += 1;
            let straddles = share * (1.0 - share) > 0.0;
            ledger.coins.push(share > if straddles { ledger.noise.between(0.0, 1.0) } else { 0.5 });
        }
        Ok(())
    }
}

fn number<T: Copy + Into<i32>>(digits: &[(i32, u32)], state: &[T]) -> Option<usize> {
    digits.iter().zip(state).try_fold(0, |number, (&(least, base), &value)| {
        let digit = value.into().wrapping_sub(least) as u32;
        (digit < base).then(|| number * base as usize + digit as usize)
    })
}

impl Oracle for Enumerated {
    fn draws_per_row(&self) -> usize {
        self.copies
    }

    fn views(&self) -> usize {
        self.orders.len()
    }

    fn cells(&self) -> usize {
        self.states.len()
    }

    fn read(&self, rows: &Rows, range: Range<usize>, ledger: &mut Ledger) -> Result<(), String> {
        let (span, width) =
            (range.start * rows.columns()..range.end * rows.columns(), rows.columns() / self.copies);
        match rows.values() {
            Values::I8(cells) => self.enter(&cells[span], width, ledger),
            Values::I16(cells) => self.enter(&cells[span], width, ledger),
            Values::I32(cells) => self.enter(&cells[span], width, ledger),
        }
    }

    /// Single states show a bias on a rare one, the starts of the orders a smooth bias, and Pearson's test any other.
    fn weigh(&self, counts: &[u64]) -> Finding {
        let trials = counts.iter().sum();
        let single =
            |state: usize| Binomial { hits: counts[state], trials, chance: self.probabilities[state] };
        let starts = self.orders.iter().enumerate().flat_map(|(view, order)| {
            order.iter().scan(Binomial { hits: 0, trials, chance: 0.0 }, move |sum, &state| {
                (sum.hits, sum.chance) = (sum.hits + counts[state], sum.chance + self.probabilities[state]);
                Some(((view, state), *sum))
            })
        });
        let cells: f64 = self.probabilities.iter().map(|p| (p * trials as f64 / SOME_DRAWS).min(1.0)).sum();
        let least_expected = if cells < MANY_CELLS { MANY_DRAWS } else { SOME_DRAWS };
        let (p, what) = pearson(&self.probabilities, counts, least_expected);
        Finding::worst([
            Finding::among((0..counts.len()).map(|state| (state, single(state))), |state| {
                format!("the state {:?}", self.states[state])
            }),
            Finding::among(starts, |(view, state)| {
                format!("states up to {:?} in order {view}", self.states[state])
            }),
            Finding { p, what },
        ])
    }
}
