//! Chi-square tests of rows against enumeration.

use rustc_hash::FxHashMap;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::{Control, Draws, Model, Options, Rows, SimdLevel, Values, sample_with};

/// The chance that one chi-square test rejects exact rows. A suite of a thousand has a false alarm in about one
/// choice of seeds in a thousand.
const FALSE_ALARM: f64 = 1e-6;
/// Cells are pooled until they expect this many rows, so that the far tail of the chi-square law is accurate.
const LEAST_EXPECTED: f64 = 40.0;
/// Distances between rows that are tested for independence: neighbouring lanes, words and blocks.
const LAGS: [usize; 6] = [1, 16, 32, 64, 256, 512];

/// The law of a small model, by enumeration.
pub struct Law {
    index: FxHashMap<Vec<i32>, usize>,
    probabilities: Vec<f64>,
}

impl Law {
    /// Enumerates the states. It weighs them by [`Model::log_weight`], which shares no code with any sampler.
    pub fn of(model: &Model) -> Self {
        let variables = model.labels().len();
        let states = (0..variables).fold(vec![Vec::new()], |states, v| {
            let longer = |state: &Vec<i32>| {
                model.values(v).iter().map(|&x| [&state[..], &[x]].concat()).collect::<Vec<_>>()
            };
            states.iter().flat_map(longer).collect()
        });
        let rows = Rows::new(variables, Values::I32(states.concat())).expect("whole rows");
        let logs = model.log_weight(&rows).expect("the model's own values");
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let feasible = states.into_iter().zip(logs).filter(|(_, log)| log.is_finite());
        Self::from_weights(feasible.map(|(state, log)| (state, (log - top).exp())))
    }

    /// The law that is proportional to these weights.
    pub fn from_weights(weights: impl IntoIterator<Item = (Vec<i32>, f64)>) -> Self {
        let (states, weights): (Vec<_>, Vec<f64>) = weights.into_iter().unzip();
        let total: f64 = weights.iter().sum();
        Self {
            index: states.into_iter().zip(0..).collect(),
            probabilities: weights.iter().map(|weight| weight / total).collect(),
        }
    }

    /// The feasible states with their probabilities, in no particular order.
    pub fn states(&self) -> impl Iterator<Item = (&[i32], f64)> {
        self.index.iter().map(|(state, &index)| (state.as_slice(), self.probabilities[index]))
    }

    /// Tests that the rows have this law and that pairs of them are independent, and says what is wrong if not.
    pub fn test(&self, rows: &Rows) -> Result<(), String> {
        let mut state = Vec::new();
        let locate = |row| {
            state.clear();
            state.extend(rows.row(row));
            self.index.get(&state).copied().ok_or_else(|| format!("row {row} is infeasible: {state:?}"))
        };
        let states: Vec<usize> = (0..rows.len()).map(locate).collect::<Result<_, _>>()?;
        // Pooling would hide a state that is all but impossible in a cell with likely ones.
        let rarest = states.iter().map(|&state| self.probabilities[state]).fold(1.0, f64::min);
        if self.probabilities.iter().filter(|&&p| p <= rarest).sum::<f64>() * (states.len() as f64)
            < FALSE_ALARM
            && !states.is_empty()
        {
            return Err(format!("a state of probability {rarest:.1e} was drawn"));
        }
        chi_square("the law", &self.probabilities, states.iter().copied())?;
        // Few cells gather a bias that is spread thinly over many states, and keep the table of pairs small.
        let (cell_of, cells) = pool(&self.probabilities, 1.0 / 24.0);
        chi_square("the pooled law", &cells, states.iter().map(|&state| cell_of[state]))?;
        let products: Vec<f64> = cells.iter().flat_map(|a| cells.iter().map(move |b| a * b)).collect();
        LAGS.into_iter().filter(|lag| 200 * lag < states.len()).try_for_each(|lag| {
            let firsts = (0..states.len() - lag).filter(|row| (row / lag).is_multiple_of(2));
            let pairs = firsts.map(|row| cell_of[states[row]] * cells.len() + cell_of[states[row + lag]]);
            chi_square(&format!("pairs {lag} rows apart"), &products, pairs)
        })
    }
}

/// Merges consecutive outcomes into cells of at least the given probability. Returns each one's cell, and the cells.
fn pool(probabilities: &[f64], least: f64) -> (Vec<usize>, Vec<f64>) {
    let (mut cells, mut left) = (vec![0.0], 1.0);
    let mut cell_of = Vec::new();
    for probability in probabilities {
        if cells[cells.len() - 1] >= least && left >= least {
            cells.push(0.0);
        }
        cell_of.push(cells.len() - 1);
        cells[cell_of[cell_of.len() - 1]] += probability;
        left -= probability;
    }
    (cell_of, cells)
}

fn chi_square(
    what: &str,
    probabilities: &[f64],
    outcomes: impl Iterator<Item = usize>,
) -> Result<(), String> {
    let mut counts = vec![0; probabilities.len()];
    outcomes.for_each(|outcome| counts[outcome] += 1);
    match pearson(probabilities, &counts, LEAST_EXPECTED) {
        (tail, summary) if tail < FALSE_ALARM => Err(format!("{what}: {summary}, p = {tail:.1e}")),
        _ => Ok(()),
    }
}

/// The p-value of Pearson's test, and the statistic in words. Consecutive outcomes are pooled until they expect
/// `least_expected` counts.
pub fn pearson(probabilities: &[f64], counts: &[u64], least_expected: f64) -> (f64, String) {
    let total = counts.iter().sum::<u64>() as f64;
    let (cell_of, cells) = pool(probabilities, least_expected / total);
    let mut pooled = vec![0.0; cells.len()];
    cell_of.iter().zip(counts).for_each(|(&cell, &count)| pooled[cell] += count as f64);
    let statistic: f64 =
        pooled.iter().zip(&cells).map(|(count, p)| (count - total * p).powi(2) / (total * p)).sum();
    let tail = ChiSquared::new(cells.len() as f64 - 1.0).map_or(1.0, |law| law.sf(statistic));
    (tail, format!("chi-square {statistic:.1} on {} cells", cells.len()))
}

/// Asserts that `rows` rows drawn with these options pass [`Law::test`], and that a quarter as many do with coarse
/// comparisons, which exercise every refinement path. Returns the first draws.
#[track_caller]
pub fn assert_exact(model: &Model, options: &Options, rows: u64) -> Draws {
    let law = Law::of(model);
    let passes = |rows, seed, control: Control| {
        let draws = sample_with(model, rows, seed, options, &control)
            .unwrap_or_else(|error| panic!("{model}: {error}"));
        assert_eq!(
            law.test(&draws.rows),
            Ok(()),
            "{model}, coarse: {}, {:?}",
            control.coarse,
            draws.receipt.parts
        );
        draws
    };
    passes(rows / 4, 2, Control::default().with_coarse_comparisons());
    passes(rows, 1, Control::default())
}

/// Asserts that every SIMD level and thread count gives the same rows. The model may be of any size.
#[track_caller]
pub fn assert_reproducible(model: &Model, options: &Options, rows: u64) -> Draws {
    let draw = |control: Control| {
        sample_with(model, rows, 3, options, &control).unwrap_or_else(|error| panic!("{model}: {error}"))
    };
    let expected = draw(Control::default().with_threads(1));
    for ((name, level), threads) in SimdLevel::supported().into_iter().zip([3, 2, 1, 8]) {
        let draws = draw(Control::default().with_simd(level).with_threads(threads));
        assert!(
            draws.rows == expected.rows && draws.receipt == expected.receipt,
            "{model}: {name}, {threads} threads"
        );
    }
    expected
}
