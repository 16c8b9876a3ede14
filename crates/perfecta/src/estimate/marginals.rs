//! The law of each variable, and of pairs: exact by elimination, or else from a stream of exact rows.

use std::fmt;

use serde::Serialize;

use super::{Accuracy, Estimator, after_exact_methods, percent};
use crate::error::{Error, Result, require};
use crate::limits::{MAX_TABLE_ENTRIES, check_memory};
use crate::model::{Model, Rows};

/// The probability of each value of each variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marginals {
    /// The variables, in column order.
    pub labels: Vec<String>,
    /// The values of each variable.
    pub values: Vec<Vec<i32>>,
    /// Their probabilities.
    pub probabilities: Vec<Vec<f64>>,
    /// Whether only rounding separates them from the truth.
    pub exact: bool,
    /// For an estimate, how far each probability can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<Vec<f64>>>,
    /// The least chance that all error bars hold at once, those of the pairs included.
    pub confidence: f64,
    /// The exact rows of an estimate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// The seed of those rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The pairs that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pairs: Vec<Pair>,
}

/// The joint law of two variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pair {
    /// Their labels.
    pub labels: [String; 2],
    /// A row for each value of the first, and a column for each value of the second.
    pub probabilities: Vec<Vec<f64>>,
    /// For an estimate, how far each probability can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<Vec<f64>>>,
    /// The chance that the two have the same value.
    pub agreement: f64,
    /// The mean of the product of their values.
    pub moment: f64,
    /// Pearson's correlation of their values, unless one is constant.
    pub correlation: Option<f64>,
}

/// The memory of a report, with its text, for each law and for each probability in it.
const LAW_BYTES: usize = 300;
const PROBABILITY_BYTES: usize = 48;

/// The laws of all variables, and then those of the pairs.
type Laws = Vec<Vec<f64>>;

impl Estimator {
    /// The marginals of a model, its clamps applied, and the joint laws of some pairs of columns.
    ///
    /// [`Marginals::edges`] gives the usual pairs. Others make elimination wider, as an edge between them would.
    pub fn marginals(
        &self,
        model: &Model,
        pairs: &[[usize; 2]],
        accuracy: Accuracy,
        mut progress: impl FnMut(f64),
    ) -> Result<Marginals> {
        accuracy.check()?;
        let (count, size) = (model.labels().len(), |v: usize| model.values(v).len());
        for &[u, v] in pairs {
            require!(u.max(v) < count, "there is no variable {} among {count}", u.max(v));
            require!(u != v, "variable {} is paired with itself", model.labels().get(u));
        }
        let cells: usize = (0..count).map(size).chain(pairs.iter().map(|&[u, v]| size(u) * size(v))).sum();
        require!(
            cells <= MAX_TABLE_ENTRIES,
            "{cells} probabilities are past the limit of {MAX_TABLE_ENTRIES}"
        );
        check_memory(LAW_BYTES * (count + pairs.len()) + PROBABILITY_BYTES * cells, || {
            format!("a report of {cells} probabilities")
        })?;
        let reason = match self.exact_laws(model, pairs, &mut progress)? {
            Ok(laws) => return Ok(Marginals::new(model, pairs, laws, None)),
            Err(reason) => reason,
        };
        // Each side of each probability fails with chance at most e^-surprise.
        let surprise = crate::real::ln(2.0 * cells as f64 / (1.0 - accuracy.confidence));
        let rows = (surprise / (2.0 * accuracy.error * accuracy.error)).ceil().max(1.0) as u64;
        let laws = self.sampled_laws(model, pairs, rows, &mut progress);
        let laws = laws.map_err(|error| after_exact_methods(error, &reason))?;
        let bars =
            |law: &Vec<f64>| law.iter().map(|&share| error_bar(share, surprise / rows as f64)).collect();
        let mut errors: Laws = laws.iter().map(bars).collect();
        model.clamps().into_iter().for_each(|(v, _)| errors[v].fill(0.0));
        Ok(Marginals {
            confidence: accuracy.confidence,
            rows: Some(rows),
            seed: Some(self.seed),
            ..Marginals::new(model, pairs, laws, Some(errors))
        })
    }

    fn exact_laws(
        &self,
        model: &Model,
        pairs: &[[usize; 2]],
        progress: &mut dyn FnMut(f64),
    ) -> Result<Result<Laws, String>> {
        let reduced = model.reduced()?;
        let place = |v: usize| {
            reduced.variables.as_ref().map_or(Some(v), |free| free.binary_search(&(v as u32)).ok())
        };
        let both_free = |&[u, v]: &[usize; 2]| Some([place(u)?, place(v)?]);
        let free_pairs: Vec<_> = pairs.iter().filter_map(both_free).collect();
        let beliefs = self
            .exactly(&reduced.system, Some(&free_pairs), progress)?
            .map(|(_, sums)| sums.beliefs.expect("they were wanted"));
        Ok(beliefs.map(|beliefs| {
            let mut laws = vec![Vec::new(); model.labels().len()];
            for &(v, fixed) in &reduced.fixed {
                let indices = 0..model.values(v as usize).len() as u16;
                laws[v as usize] = indices.map(|index| f64::from(index == fixed)).collect();
            }
            laws.iter_mut()
                .filter(|law| law.is_empty())
                .zip(beliefs.singles)
                .for_each(|(law, found)| *law = found);
            let mut joint = beliefs.pairs.into_iter();
            for pair @ &[u, v] in pairs {
                let product = || laws[u].iter().flat_map(|a| laws[v].iter().map(move |b| a * b)).collect();
                laws.push(both_free(pair).and_then(|_| joint.next()).unwrap_or_else(product));
            }
            laws
        }))
    }

    fn sampled_laws(
        &self,
        model: &Model,
        pairs: &[[usize; 2]],
        rows: u64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Laws> {
        let plan = self.plan(model, rows)?;
        self.afford(rows as f64, plan.seconds(), Some("error"))?;
        let (mut counts, mut done) = (super::tally::Counts::new(model, pairs), 0);
        let encode = |rows: Rows| model.columns().encode(&rows, 0..rows.len());
        self.run(plan, [0, 0])?.stream(0..rows, &self.control, encode, |block| {
            counts.add(&block);
            done += block.rows();
            progress(done as f64 / rows as f64);
            Ok::<(), Error>(())
        })?;
        Ok(counts
            .tables()
            .map(|table| table.iter().map(|&count| count as f64 / rows as f64).collect())
            .collect())
    }
}

/// The furthest that a probability can be from a share when their relative entropy is at most `entropy`.
///
/// That entropy is at least Hoeffding's `2 d^2`, and at least Bernstein's `d^2 / (2 p (1 - p) + 2 d / 3)`.
fn error_bar(share: f64, entropy: f64) -> f64 {
    let (a, b) = (1.0 + 2.0 * entropy, entropy * ((1.0 - 2.0 * share).abs() + 1.0 / 3.0));
    let bernstein = (b + (b * b + 2.0 * a * entropy * share * (1.0 - share)).sqrt()) / a;
    bernstein.min((entropy / 2.0).sqrt())
}

impl Marginals {
    /// The pairs of columns that share a term of the model.
    pub fn edges(model: &Model) -> Result<Vec<[usize; 2]>> {
        Ok(model.system().near_pairs()?.edges().map(Into::into).collect())
    }

    fn new(model: &Model, pairs: &[[usize; 2]], mut laws: Laws, mut errors: Option<Laws>) -> Self {
        let labels: Vec<String> = model.labels().iter().map(Into::into).collect();
        let mut pair_errors = errors.as_mut().map(|errors| errors.split_off(labels.len()).into_iter());
        let pair = |(&[u, v], law): (&[usize; 2], Vec<f64>)| {
            let errors = pair_errors.as_mut().and_then(Iterator::next);
            Pair::new(
                [labels[u].clone(), labels[v].clone()],
                [model.values(u), model.values(v)],
                &law,
                errors,
            )
        };
        Self {
            pairs: pairs.iter().zip(laws.split_off(labels.len())).map(pair).collect(),
            values: (0..labels.len()).map(|v| model.values(v).to_vec()).collect(),
            labels,
            probabilities: laws,
            exact: errors.is_none(),
            errors,
            confidence: 1.0,
            rows: None,
            seed: None,
        }
    }

    /// The marginals in the `MAR` format of the UAI competitions.
    pub fn to_mar(&self) -> String {
        let law =
            |law: &Vec<f64>| law.iter().fold(format!(" {}", law.len()), |text, p| text + &format!(" {p:?}"));
        format!("MAR\n{}{}\n", self.labels.len(), self.probabilities.iter().map(law).collect::<String>())
    }
}

impl Pair {
    fn new(labels: [String; 2], [down, across]: [&[i32]; 2], law: &[f64], errors: Option<Vec<f64>>) -> Self {
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            let cells = down.iter().flat_map(|&x| across.iter().map(move |&y| (x.into(), y.into())));
            cells.zip(law).map(|((x, y), chance)| chance * of(x, y)).sum::<f64>()
        };
        // Measuring from the likeliest cell gives a constant a variance of exactly zero.
        let mode = (0..law.len()).max_by(|&a, &b| law[a].total_cmp(&law[b])).unwrap_or(0);
        let (x0, y0) = (f64::from(down[mode / across.len()]), f64::from(across[mode % across.len()]));
        let (dx, dy) = (mean(&|x, _| x - x0), mean(&|_, y| y - y0));
        let spreads =
            [mean(&|x, _| (x - x0 - dx).powi(2)), mean(&|_, y| (y - y0 - dy).powi(2))].map(f64::sqrt);
        let correlation = mean(&|x, y| (x - x0 - dx) * (y - y0 - dy)) / spreads[0] / spreads[1];
        let table = |cells: &[f64]| cells.chunks(across.len()).map(<[f64]>::to_vec).collect();
        Self {
            labels,
            probabilities: table(law),
            errors: errors.as_deref().map(table),
            agreement: mean(&|x, y| f64::from(x == y)),
            moment: mean(&|x, y| x * y),
            correlation: correlation.is_finite().then(|| correlation.clamp(-1.0, 1.0)),
        }
    }
}

impl fmt::Display for Marginals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows {
            None => writeln!(out, "Exact marginals.")?,
            Some(rows) => writeln!(
                out,
                "Marginals from {rows} exact rows. All error bars hold at once with confidence {}.",
                percent(self.confidence)
            )?,
        }
        let width = self.labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(40);
        for (v, label) in self.labels.iter().enumerate() {
            write!(out, "{label:width$}")?;
            for (index, (value, chance)) in self.values[v].iter().zip(&self.probabilities[v]).enumerate() {
                match &self.errors {
                    Some(errors) => write!(out, "  P({value}) = {chance:.5} ± {:.5}", errors[v][index])?,
                    None if (0.0..1e-4).contains(chance) && *chance > 0.0 => {
                        write!(out, "  P({value}) = {chance:.2e}")?
                    }
                    None => write!(out, "  P({value}) = {chance:.6}")?,
                }
            }
            writeln!(out)?;
        }
        self.pairs.iter().try_for_each(
            |Pair { labels: [first, second], agreement, moment, correlation, .. }| {
                let correlation =
                    correlation.map_or_else(|| "undefined".into(), |number| format!("{number:.6}"));
                writeln!(
                    out,
                    "{first:width$}  {second:width$}  P(equal) = {agreement:.6}  mean product = {moment:.6}  \
                 correlation = {correlation}"
                )
            },
        )
    }
}
