//! A chain given by its transition matrix.

use crate::analysis::linalg::Sparse;
use crate::error::{Result, require};
use crate::graph::Labels;

/// The most states of an explicit chain.
pub const MAX_STATES: usize = 2_000_000;
/// The most positive entries of a transition matrix.
pub const MAX_ENTRIES: usize = 100_000_000;
/// How far from 1 the sum of a row may be and still pass for rounding.
pub(super) const ROUNDING: f64 = 0.005;
/// A sum this close to 1 is not worth a note.
const UNREMARKABLE: f64 = 1e-9;

/// The transition probabilities of a finite chain: the entry `(x, y)` is the chance of a step from `x` to `y`.
#[derive(Clone, Debug)]
pub struct TransitionMatrix {
    pub(super) moves: Sparse,
    labels: Labels,
    notes: Vec<String>,
}

impl TransitionMatrix {
    /// The matrix with these entries, row by row. Without labels, the states are numbered from 0.
    pub fn from_dense(states: usize, entries: &[f64], labels: Option<Labels>) -> Result<Self> {
        let positive = entries.iter().filter(|&&entry| entry != 0.0).count();
        let labels = checked_labels(states, positive, labels)?;
        require!(
            entries.len() == states * states,
            "a transition matrix is square, so {states} rows need {} entries, not {}",
            states * states,
            entries.len()
        );
        let mut moves = Sparse::with_capacity(positive);
        entries.chunks(states).for_each(|row| moves.push_row(row.iter().copied().enumerate(), 0.0));
        Self::new(moves, labels)
    }

    /// The matrix with these `(row, column, probability)` entries, counted from 0. Repeated cells add up.
    pub fn from_triplets(
        states: usize,
        triplets: impl IntoIterator<Item = (usize, usize, f64)>,
        labels: Option<Labels>,
    ) -> Result<Self> {
        let labels = checked_labels(states, 0, labels)?;
        let (mut rows, mut count) = (vec![Vec::new(); states], 0);
        for (x, y, p) in triplets {
            require!(
                x < states && y < states,
                "the entry ({x}, {y}) lies outside a matrix of {states} states"
            );
            check_entry(&labels, x, y, p)?;
            count += 1;
            Self::check_size(states, count)?;
            rows[x].push((y, p));
        }
        let mut moves = Sparse::with_capacity(count);
        rows.into_iter().for_each(|mut row| moves.push_unsorted_row(&mut row));
        Self::new(moves, labels)
    }

    /// Refuses a matrix of more than [`MAX_STATES`] states or [`MAX_ENTRIES`] entries.
    pub(super) fn check_size(states: usize, entries: usize) -> Result<()> {
        require!(states <= MAX_STATES, "a chain of {states} states is past the limit of {MAX_STATES}");
        require!(entries <= MAX_ENTRIES, "the transition matrix is past the limit of {MAX_ENTRIES} entries");
        Ok(())
    }

    pub(super) fn new(mut moves: Sparse, labels: Labels) -> Result<Self> {
        let mut sums = Vec::with_capacity(moves.len());
        for x in 0..moves.len() {
            moves.row(x).try_for_each(|(y, p)| check_entry(&labels, x, y, p))?;
            sums.push(moves.values(x).iter().fold(0.0, |sum, p| sum + p));
        }
        let miss = |x: usize| (sums[x] - 1.0f64).abs();
        for x in 0..moves.len() {
            require!(
                miss(x) <= ROUNDING || is_rounding_error(miss(x), moves.values(x)),
                "row {} of the transition matrix sums to {}, not 1{}",
                name(&labels, x),
                crate::analysis::format::number(sums[x]),
                remedy(&moves, sums[x])
            );
        }
        let rounded: Vec<usize> = (0..moves.len()).filter(|&x| miss(x) > UNREMARKABLE).collect();
        let notes = rounded.iter().max_by(|&&x, &&y| miss(x).total_cmp(&miss(y))).map(|&worst| {
            format!(
                "rescaled {} to sum to 1; the furthest, row {}, summed to {}",
                crate::analysis::format::count(rounded.len(), "row", "rows"),
                name(&labels, worst),
                (sums[worst] * 1e10).round() / 1e10
            )
        });
        for (x, sum) in sums.iter().enumerate() {
            moves.values_mut(x).iter_mut().for_each(|p| *p /= sum);
        }
        Ok(Self { moves, labels, notes: notes.into_iter().collect() })
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.moves.len()
    }

    /// The label of each state.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The states that one step from `x` can reach, ascending, with their probabilities.
    pub fn row(&self, x: usize) -> impl Iterator<Item = (usize, f64)> {
        self.moves.row(x)
    }

    /// What was done to the input, for the user to read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

fn checked_labels(states: usize, entries: usize, labels: Option<Labels>) -> Result<Labels> {
    require!(states > 0, "a transition matrix needs at least one state");
    TransitionMatrix::check_size(states, entries)?;
    let labels = labels.unwrap_or_else(|| Labels::numbered(0, states));
    require!(labels.len() == states, "there are {} labels for {states} states", labels.len());
    Ok(labels)
}

#[inline]
fn check_entry(labels: &Labels, x: usize, y: usize, p: f64) -> Result<()> {
    require!(
        (0.0..f64::INFINITY).contains(&p),
        "row {} of the transition matrix has {p} in column {}, which is not a probability",
        name(labels, x),
        name(labels, y)
    );
    Ok(())
}

fn name(labels: &Labels, x: usize) -> String {
    match labels.first_number() {
        Some(first) => format!("{} (counting from {first})", first + x),
        None => format!("{:?}", labels.get(x)),
    }
}

/// The likely cause of a wrong sum.
fn remedy(moves: &Sparse, sum: f64) -> &'static str {
    let mut columns = vec![0.0; moves.len()];
    moves.push_forward(&vec![1.0; moves.len()], &mut columns);
    if columns.iter().all(|sum| (sum - 1.0).abs() <= ROUNDING) {
        "; its columns do sum to 1, so transpose it"
    } else if sum == 0.0 {
        "; a state that is never left needs a 1 on the diagonal"
    } else if sum > 1.5 {
        "; if these are counts or percentages, divide each row by its sum"
    } else {
        ""
    }
}

/// Whether rounding each entry of a row to two or three places could have moved its sum so far from 1.
fn is_rounding_error(miss: f64, row: &[f64]) -> bool {
    /// No row is rescaled by more, however long it is.
    const MOST: f64 = 0.05;
    /// Far below any place that is written, and far above the error of a float.
    const SLACK: f64 = 1e-9;
    [100.0, 1000.0].into_iter().any(|scale: f64| {
        let is_rounded = row.iter().all(|p| (p * scale - (p * scale).round()).abs() < SLACK);
        is_rounded && miss + SLACK < MOST.min(row.len() as f64 * 0.5 / scale)
    })
}
