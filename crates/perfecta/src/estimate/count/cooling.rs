//! Paths along which the weight of a state is multiplied by `exp(place * score)`.
//!
//! Their steps can be as long as one over the deviation of the score, so the rows needed grow as its variance does.

use super::betting::ln_sum;
use super::path::Path;
use crate::error::Result;
use crate::model::{Bond, Factor, Model, Rows, Site, System, Table};
use crate::real::{self, Weight};

/// A path of this kind.
pub(super) struct Cooling {
    /// The last model.
    target: Model,
    /// Whether the score is the number of occupied sites, rather than the log-weight.
    hard_core: bool,
    start: (f64, [f64; 2]),
}

impl Cooling {
    /// The path of a system whose only zeros are in its sites, or of a hard-core system. The first model's ln Z is
    /// known to well within `error`.
    pub fn new(system: &System, error: f64) -> Result<Option<Self>> {
        let exclusion = [Weight::ONE, Weight::ONE, Weight::ONE, Weight::ZERO];
        let excludes = |bond: &Bond| matches!(bond, Bond::Table { entries, .. } if **entries == exclusion);
        let (system, hard_core, start) = if let Some(soft) = as_exponents(system) {
            let ln = soft.sites().iter().map(|site| real::ln(site.support_size() as f64)).sum();
            (soft, false, (0.0, [ln; 2]))
        } else if system.is_binary_pairwise() && system.bonds().items().iter().all(excludes) {
            (system.clone(), true, dilute(system, (error / 50.0).min(0.01)))
        } else {
            return Ok(None);
        };
        Ok(Some(Self { target: Model::from_system(system)?, hard_core, start }))
    }

    fn scores(&self, rows: &Rows) -> Result<Vec<f64>> {
        if self.hard_core {
            return Ok((0..rows.len()).map(|row| rows.row(row).sum::<i32>().into()).collect());
        }
        self.target.log_weight(rows)
    }
}

impl Path for Cooling {
    fn name(&self) -> &'static str {
        if self.hard_core { "fugacity" } else { "cooling" }
    }

    fn start(&self) -> (f64, [f64; 2]) {
        self.start
    }

    fn end(&self) -> f64 {
        if self.hard_core { 0.0 } else { 1.0 }
    }

    fn model(&self, place: f64) -> Result<Model> {
        let system = self.target.system();
        if !self.hard_core {
            return Model::from_system(system.tempered(place));
        }
        let thinning = [Weight::ONE, Weight::exp(place.into())];
        Model::from_system(if system.matching().is_some() {
            // Multiplying by factors keeps the graph whose matchings the states are.
            let factor =
                |v: usize| Factor { scope: [v as u32].into(), table: Table::Dense(thinning.clone().into()) };
            System::clone(system).with_factors((0..system.len()).map(factor))
        } else {
            let sites = system.sites().map(|site| site.times(|value| thinning[value as usize].clone()));
            System::pairwise(system.graph().clone(), sites, system.bonds().clone())
        })
    }

    fn next(&self, before: f64, place: f64, rows: &Rows) -> Result<f64> {
        let scores = self.scores(rows)?;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let gaps = scores.iter().map(|score| (score - mean).abs());
        let deviation = (gaps.clone().map(|gap| gap * gap).sum::<f64>() / scores.len() as f64).sqrt();
        // Scores too rare for the pilot rows to show must not come to matter within one step.
        let cautious = if before < place { 2.0 * (place - before) } else { 0.5 };
        let step = (0.5 / deviation).min(2.0 / gaps.fold(0.0, f64::max)).min(cautious);
        // Places of few bits keep the products with the couplings short.
        let unit = 2f64.powi(((step.to_bits() >> 52) as i32 - 1023 - 3).max(-1000));
        Ok((((place + step) / unit).floor() * unit).max(place.next_up()).min(self.end()))
    }

    fn ratios(&self, [before, place, after]: [f64; 3], rows: &Rows) -> Result<[Vec<f64>; 2]> {
        let scores = self.scores(rows)?;
        Ok([before, after].map(|other| scores.iter().map(|score| (other - place) * score).collect()))
    }
}

/// The system with each positive weight written as an exponential, unless a bond or a factor has a zero.
fn as_exponents(system: &System) -> Option<System> {
    let one = |weight: &Weight| match weight.factor().as_f64() {
        Some(0.0 | 1.0) => weight.clone(),
        _ => Weight::exp(weight.ln().into()),
    };
    let all = |weights: &[Weight]| weights.iter().map(one).collect::<Box<[Weight]>>();
    let factor = |factor: &Factor| {
        let dense = || Table::Dense(all(factor.entries()));
        factor.is_positive().then(|| Factor { scope: factor.scope.clone(), table: dense() })
    };
    let factors: Vec<Factor> = system.factors().iter().map(factor).collect::<Option<_>>()?;
    system.bonds().items().iter().all(Bond::is_positive).then(|| {
        let site = |site: &Site| {
            if let Site::Weighted(weights) = site { Site::new(all(weights)) } else { site.clone() }
        };
        let bonds = system.bonds().map(|bond| match bond {
            Bond::Equal(weight) => Bond::Equal(one(weight)),
            Bond::Product { .. } => bond.clone(),
            Bond::Table { columns, entries } => Bond::Table { columns: *columns, entries: all(entries) },
        });
        System::pairwise(system.graph().clone(), system.sites().map(site), bonds).with_factors(factors)
    })
}

/// A place at which independent sites clash on some edge with chance at most `doubt`, and bounds on ln Z there.
fn dilute(system: &System, doubt: f64) -> (f64, [f64; 2]) {
    let logs = system.sites().map(|site| [0, 1].map(|value| site.ln(value)));
    let odds = |v: usize| logs[v][1] - logs[v][0];
    let clashes = system.graph().edges().map(|(u, v)| odds(u) + odds(v)).fold(f64::NEG_INFINITY, ln_sum);
    let place = ((doubt.ln() - clashes) / 2.0).floor().min(0.0);
    let high: f64 = logs.iter().map(|&[empty, occupied]| ln_sum(empty, occupied + place)).sum();
    (place, [high + (-(clashes + 2.0 * place).exp()).ln_1p(), high])
}
