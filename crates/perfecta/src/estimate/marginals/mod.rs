//! The law of each variable, and of pairs: exact by elimination, or else from a stream of exact rows.

mod bars;
mod pair;
mod report;

pub use pair::Pair;
use serde::Serialize;

use super::tally::{Counts, Moments, cell_count};
use super::{Accuracy, Estimator, after_exact_methods};
use crate::error::{Error, Result, require};
use crate::limits::check_memory;
use crate::model::{EnergyTerms, Model, Observable, Rows};

/// The probability of each value of each variable.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marginals {
    /// The variables, in column order.
    pub labels: Vec<String>,
    /// The values of each variable.
    pub values: Vec<Vec<i32>>,
    /// If any variable has named states, the names of each variable's values, where it has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<Option<Vec<String>>>>,
    /// The probability of each value.
    pub probabilities: Vec<Vec<f64>>,
    /// Whether only rounding separates them from the truth.
    pub exact: bool,
    /// For an estimate, how far each probability can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<Vec<f64>>>,
    /// The logarithm of the partition function, unless it would take much longer than estimated marginals did.
    pub ln_z: Option<f64>,
    /// For an estimate, how far that can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ln_z_error: Option<f64>,
    /// The mean [energy](Observable::Energy), unless the joint laws of the edges are too large for an exact one.
    pub energy: Option<f64>,
    /// For an estimate, how far that can be from the truth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub energy_error: Option<f64>,
    /// The least chance that all error bars hold at once, those of the pairs, ln Z and the energy included.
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

/// The memory of a report, with its text, for each law and for each probability in it.
const LAW_BYTES: usize = 300;
const PROBABILITY_BYTES: usize = 48;

/// The most entries of the joint laws that are worked out only for an exact mean energy.
const MOST_ENERGY_CELLS: usize = 1 << 24;
/// The shares of the chance of failure that an estimate gives to the mean energy and to ln Z.
const ENERGY_RISK: f64 = 0.25;
const LN_Z_RISK: f64 = 0.25;
/// An estimate of ln Z may take this many times the rows of the marginals, or else this many seconds on one core.
const LN_Z_ROWS: f64 = 3.0;
const LN_Z_SECONDS: f64 = 2.0;

/// The laws of all variables, and then those of the pairs.
type Laws = Vec<Vec<f64>>;

impl Estimator {
    /// The marginals of a model, its clamps applied, the joint laws of some pairs of columns, ln Z and the mean energy.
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
        let count = model.labels().len();
        for &[u, v] in pairs {
            require!(u.max(v) < count, "there is no variable {} among {count}", u.max(v));
            require!(u != v, "variable {} is paired with itself", model.labels().get(u));
        }
        let cells = cell_count(model, pairs)?;
        check_memory(LAW_BYTES * (count + pairs.len()) + PROBABILITY_BYTES * cells, || {
            format!("a report of {cells} probabilities")
        })?;
        match self.exact_marginals(model, pairs, &mut progress)? {
            Ok(marginals) => Ok(marginals),
            Err(reason) => self
                .sampled_marginals(model, pairs, cells, accuracy, &mut progress)
                .map_err(|error| after_exact_methods(error, &reason)),
        }
    }

    /// One pass gives the laws that were asked for, those that the mean energy needs, and ln Z.
    fn exact_marginals(
        &self,
        model: &Model,
        pairs: &[[usize; 2]],
        progress: &mut dyn FnMut(f64),
    ) -> Result<Result<Marginals, String>> {
        let terms = Some(EnergyTerms::new(model)).filter(|terms| terms.cells() <= MOST_ENERGY_CELLS);
        let probed = terms.as_ref().map_or_else(|| Ok(model.clone()), EnergyTerms::probed_model)?;
        let all_pairs: Vec<_> =
            pairs.iter().copied().chain(terms.iter().flat_map(EnergyTerms::edges)).collect();
        Ok(self.exact_laws(&probed, &all_pairs, progress)?.map(|(mut laws, ln_z)| {
            let variables = probed.labels().len();
            let joints = laws.split_off(variables + pairs.len());
            let energy = terms.map(|terms| terms.mean(&laws[..variables], &joints));
            laws.drain(model.labels().len()..variables);
            Marginals { ln_z: Some(ln_z), energy, ..Marginals::new(model, pairs, laws, None) }
        }))
    }

    fn exact_laws(
        &self,
        model: &Model,
        pairs: &[[usize; 2]],
        progress: &mut dyn FnMut(f64),
    ) -> Result<Result<(Laws, f64), String>> {
        let reduced = model.reduced()?;
        let place = |v: usize| {
            reduced.variables.as_ref().map_or(Some(v), |free| free.binary_search(&(v as u32)).ok())
        };
        // A variable without neighbours, as all are at beta = 0, is independent of the others.
        let is_linked =
            |&v: &usize| reduced.system.graph().degree(v) + reduced.system.factors_at(v).len() > 0;
        let both_free =
            |&[u, v]: &[usize; 2]| Some([place(u).filter(is_linked)?, place(v).filter(is_linked)?]);
        let free_pairs: Vec<_> = pairs.iter().filter_map(both_free).collect();
        let beliefs = self
            .exactly(&reduced.system, Some(&free_pairs), progress)?
            .map(|(_, sums)| (sums.beliefs.expect("they were wanted"), (sums.ln_z[0] + sums.ln_z[1]) / 2.0));
        Ok(beliefs.map(|(beliefs, ln_z)| {
            let mut laws = vec![Vec::new(); model.labels().len()];
            for &(v, fixed) in &reduced.fixed {
                let indices = 0..model.values(v as usize).len() as u16;
                laws[v as usize] = indices.map(|index| f64::from(index == fixed)).collect();
            }
            for (law, found) in laws.iter_mut().filter(|law| law.is_empty()).zip(beliefs.singles) {
                *law = found;
            }
            let mut joint = beliefs.pairs.into_iter();
            for pair @ &[u, v] in pairs {
                let product = || laws[u].iter().flat_map(|a| laws[v].iter().map(move |b| a * b)).collect();
                laws.push(both_free(pair).and_then(|_| joint.next()).unwrap_or_else(product));
            }
            (laws, ln_z)
        }))
    }

    /// `cells` is the number of probabilities.
    fn sampled_marginals(
        &self,
        model: &Model,
        pairs: &[[usize; 2]],
        cells: usize,
        accuracy: Accuracy,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Marginals> {
        let risk = 1.0 - accuracy.confidence;
        let means = (cells + pair::BOUNDED_MEANS * pairs.len()) as f64;
        // Each side of each mean fails with chance at most e^-surprise.
        let surprise = crate::real::ln(2.0 * means / (risk * (1.0 - ENERGY_RISK - LN_Z_RISK)));
        let rows = (surprise / (2.0 * accuracy.error * accuracy.error)).ceil().max(1.0) as u64;
        let plan = self.plan(model, rows)?;
        let seconds = plan.seconds();
        self.afford(rows as f64, seconds, Some("error"))?;

        let observer = model.observer(&[Observable::Energy]);
        let mut counts = Counts::new(model, pairs);
        let mut energies = Moments::default();
        let measure =
            |rows: Rows| Ok((model.columns().encode(&rows, 0..rows.len())?, observer.observe(&rows)?));
        self.run(plan, [0, 0])?.stream(0..rows, &self.control, measure, |(block, numbers)| {
            counts.add(&block);
            numbers.into_iter().for_each(|energy| energies.add(energy));
            progress(energies.count / rows as f64);
            Ok::<(), Error>(())
        })?;
        let shares = |table: &[u64]| table.iter().map(|&count| count as f64 / rows as f64).collect();
        let laws = counts.tables().map(shares).collect();
        let range = EnergyTerms::new(model).range();
        let energy_error = bars::by_variance(energies.variance(), range, rows as f64, ENERGY_RISK * risk);

        let most_rows = rows as f64 * LN_Z_ROWS.max(LN_Z_SECONDS / seconds);
        let count = self.count_within(model, most_rows, 1.0 - LN_Z_RISK * risk, progress)?;
        Ok(Marginals {
            ln_z: count.as_ref().map(|count| count.ln_z),
            ln_z_error: count.as_ref().map(super::Count::error),
            energy: Some(energies.mean),
            energy_error: Some(energy_error),
            confidence: accuracy.confidence,
            rows: Some(rows),
            seed: Some(self.seed),
            ..Marginals::new(model, pairs, laws, Some(surprise / rows as f64))
        })
    }
}

impl Marginals {
    /// The pairs of columns that share a term of the model.
    pub fn edges(model: &Model) -> Result<Vec<[usize; 2]>> {
        Ok(model.system().near_pairs()?.edges().map(Into::into).collect())
    }

    /// For an estimate, `entropy` is as in [`bars::of_share`].
    fn new(model: &Model, pairs: &[[usize; 2]], mut laws: Laws, entropy: Option<f64>) -> Self {
        let columns = model.columns();
        let variables = 0..model.labels().len();
        let joints = laws.split_off(variables.len());
        let errors = |entropy: f64| {
            let bars = |law: &Vec<f64>| law.iter().map(|&share| bars::of_share(share, entropy)).collect();
            let mut errors: Laws = laws.iter().map(bars).collect();
            model.clamps().into_iter().for_each(|(v, _)| errors[v].fill(0.0));
            errors
        };
        let report = |(&pair, law): (&[usize; 2], Vec<f64>)| Pair::new(columns, pair, &law, entropy);
        let names_of = |v| columns.names(v).map(|names| names.iter().map(Into::into).collect());
        Self {
            labels: model.labels().iter().map(Into::into).collect(),
            values: variables.clone().map(|v| model.values(v).to_vec()).collect(),
            names: columns.has_names().then(|| variables.map(names_of).collect()),
            errors: entropy.map(errors),
            probabilities: laws,
            exact: entropy.is_none(),
            ln_z: None,
            ln_z_error: None,
            energy: None,
            energy_error: None,
            confidence: 1.0,
            rows: None,
            seed: None,
            pairs: pairs.iter().zip(joints).map(report).collect(),
        }
    }
}
