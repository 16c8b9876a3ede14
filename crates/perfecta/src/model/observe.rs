//! Numbers that summarise a row.

use super::{Block, Bond, Columns, Interned, Model, Rows, Site, System, Table};
use crate::error::{Error, Result, require};
use crate::real::Weight;

/// A function of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observable {
    /// The logarithm of the weight, or minus infinity for a state that is infeasible or contradicts a clamp.
    LogWeight,
    /// The log-weight less ln Z, which [`Observer::normalize`] must supply.
    LogProbability,
    /// Minus the log-weight at beta = 1.
    Energy,
    /// The mean value of the variables. For Potts models and colourings, whose values are only names, it is
    /// `(q m - 1) / (q - 1)`, where `m` is the share of the commonest value.
    Magnetization,
}

impl Observable {
    /// The name that the command line and Python use.
    pub fn name(self) -> &'static str {
        match self {
            Self::LogWeight => "log-weight",
            Self::LogProbability => "log-probability",
            Self::Energy => "energy",
            Self::Magnetization => "magnetization",
        }
    }
}

impl std::str::FromStr for Observable {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-").replace("isation", "ization");
        let all = [Self::LogWeight, Self::LogProbability, Self::Energy, Self::Magnetization];
        let unknown = || Error::Invalid(format!("{text:?} is not one of {}", all.map(Self::name).join(", ")));
        all.into_iter().find(|known| known.name() == name).ok_or_else(unknown)
    }
}

/// Evaluates some observables, each once, on rows of one model.
pub struct Observer<'a> {
    columns: Columns,
    clamps: &'a [(u32, u16)],
    observables: Vec<(Observable, Option<LogTables<'a>>)>,
    ln_z: Option<f64>,
}

impl std::fmt::Debug for Observer<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.observables()).finish()
    }
}

impl Columns {
    /// Prepares to evaluate observables on a piece of a state, which has only a magnetization.
    pub(crate) fn observer(self, observables: &[Observable]) -> Result<Observer<'static>> {
        require!(
            observables.iter().all(|observable| *observable == Observable::Magnetization),
            "a part of a state has no energy or log-weight; observe its magnetization"
        );
        let observables = observables.first().map(|&observable| (observable, None)).into_iter().collect();
        Ok(Observer { columns: self, clamps: &[], observables, ln_z: None })
    }
}

impl Model {
    /// Prepares to evaluate these observables.
    pub fn observer(&self, observables: &[Observable]) -> Observer<'_> {
        let tables = |observable| match observable {
            Observable::LogWeight | Observable::LogProbability => Some(LogTables::new(&self.system)),
            Observable::Energy => Some(LogTables::new(&self.untempered)),
            Observable::Magnetization => None,
        };
        let mut distinct = Vec::new();
        for &observable in observables {
            if distinct.iter().all(|&(earlier, _)| earlier != observable) {
                distinct.push((observable, tables(observable)));
            }
        }
        Observer { columns: self.columns.clone(), clamps: &self.clamps, observables: distinct, ln_z: None }
    }

    /// The logarithm of each row's weight.
    pub fn log_weight(&self, rows: &Rows) -> Result<Vec<f64>> {
        self.observer(&[Observable::LogWeight]).observe(rows)
    }
}

impl Observer<'_> {
    /// The observables, in the order of their columns.
    pub fn observables(&self) -> impl ExactSizeIterator<Item = Observable> {
        self.observables.iter().map(|(observable, _)| *observable)
    }

    /// The columns of the states that it takes.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Whether it has a log-probability to evaluate, and no ln Z yet.
    pub fn needs_ln_z(&self) -> bool {
        self.ln_z.is_none() && self.observables().any(|observable| observable == Observable::LogProbability)
    }

    /// Supplies ln Z, from [`Estimator::normalizer`](crate::estimate::Estimator::normalizer).
    pub fn normalize(&mut self, ln_z: f64) {
        self.ln_z = Some(ln_z);
    }

    /// Fails if it cannot evaluate its observables.
    pub fn check(&self) -> Result<()> {
        require!(
            !self.needs_ln_z(),
            "a log-probability needs ln Z, which drawing does not give; draw the states, and then score them"
        );
        Ok(())
    }

    /// The observables of each row, row by row.
    pub fn observe(&self, rows: &Rows) -> Result<Vec<f64>> {
        self.check()?;
        let mut table = Vec::with_capacity(rows.len() * self.observables.len());
        let height = ((1 << 22) / rows.columns()).clamp(1, 256);
        for top in (0..rows.len()).step_by(height) {
            let block = self.columns.encode(rows, top..rows.len().min(top + height))?;
            let column = |(what, tables): &(Observable, Option<LogTables>)| {
                self.column(*what, tables.as_ref(), &block)
            };
            let columns = self.observables.iter().map(column).collect::<Result<Vec<_>>>()?;
            table.extend((0..block.rows()).flat_map(|row| columns.iter().map(move |column| column[row])));
        }
        Ok(table)
    }

    fn column(&self, observable: Observable, tables: Option<&LogTables>, block: &Block) -> Result<Vec<f64>> {
        let Some(tables) = tables else { return Ok(self.magnetization(block)) };
        let mut sums = tables.sums(block)?;
        for &(v, clamp) in self.clamps {
            sums.constrain(block.column(v as usize).iter().map(|&value| value == clamp));
        }
        let convert = |sum: f64| match (observable, self.ln_z) {
            (Observable::Energy, _) => 0.0 - sum,
            (Observable::LogProbability, Some(ln_z)) => sum - ln_z,
            _ => sum,
        };
        Ok(sums.finish().map(convert).collect())
    }

    fn magnetization(&self, block: &Block) -> Vec<f64> {
        let (variables, q) = (block.variables() as f64, self.columns.values(0).len());
        if self.columns.is_nominal && q > 1 {
            let order = |row| {
                let mut counts = vec![0u32; q];
                block.row(row).for_each(|value| counts[value as usize] += 1);
                (q as f64 * f64::from(counts.into_iter().max().unwrap_or(0)) / variables - 1.0)
                    / (q as f64 - 1.0)
            };
            return (0..block.rows()).map(order).collect();
        }
        let mut sums = RowSums::new(0.0, block.rows());
        for v in 0..block.variables() {
            let values = self.columns.values(v);
            sums.add(block.column(v).iter().map(|&index| f64::from(values[index as usize])));
        }
        sums.finish().map(|sum| sum / variables).collect()
    }
}

/// A sum per row that keeps its rounding errors, so that the order of the terms hardly ever shows. States of one
/// energy then get the same number.
struct RowSums {
    rounded: Vec<f64>,
    errors: Vec<f64>,
}

impl RowSums {
    fn new(start: f64, rows: usize) -> Self {
        Self { rounded: vec![start; rows], errors: vec![0.0; rows] }
    }

    /// Knuth's two-sum.
    fn add(&mut self, terms: impl Iterator<Item = f64>) {
        for ((sum, error), term) in self.rounded.iter_mut().zip(&mut self.errors).zip(terms) {
            let after = *sum + term;
            let taken = after - *sum;
            *error += (*sum - (after - taken)) + (term - taken);
            *sum = after;
        }
    }

    /// Takes each row that is not allowed to minus infinity.
    fn constrain(&mut self, allowed: impl Iterator<Item = bool>) {
        self.add(allowed.map(|is_allowed| if is_allowed { 0.0 } else { f64::NEG_INFINITY }));
    }

    fn finish(self) -> impl Iterator<Item = f64> {
        let sums = self.rounded.into_iter().zip(self.errors);
        sums.map(|(sum, error)| if sum.is_finite() { sum + error } else { sum })
    }
}

/// The logarithms of a system's stored weights, each taken once.
struct LogTables<'a> {
    system: &'a System,
    sites: Interned<Vec<f64>>,
    bonds: Interned<Vec<f64>>,
}

impl<'a> LogTables<'a> {
    fn new(system: &'a System) -> Self {
        let logs = |weights: &[Weight]| weights.iter().map(Weight::ln).collect();
        let sites = system.sites().map(|site| logs(site.entries()));
        let bonds = system.bonds().map(|bond| match bond {
            Bond::Equal(weight) => vec![weight.ln()],
            Bond::Product { coupling, .. } => vec![coupling.to_f64()],
            Bond::Table { entries, .. } => logs(entries),
        });
        Self { system, sites, bonds }
    }

    fn sums(&self, block: &Block) -> Result<RowSums> {
        let system = self.system;
        let constant = system.constants().iter().fold(0.0, |sum, constant| sum + constant.ln());
        let mut sums = RowSums::new(constant, block.rows());
        for (v, (site, logs)) in system.sites().iter().zip(self.sites.iter()).enumerate() {
            let values = block.column(v).iter();
            match site {
                Site::Flat(_) => {}
                Site::List { .. } => sums.add(values.map(|&value| site.ln(value))),
                Site::Weighted(_) => sums.add(values.map(|&value| logs[value as usize])),
            }
        }
        for ((u, v), (bond, logs)) in system.graph().edges().zip(system.bonds().iter().zip(self.bonds.iter()))
        {
            let pairs = block.column(u).iter().zip(block.column(v)).map(|(&a, &b)| (a as usize, b as usize));
            match bond {
                Bond::Equal(_) => sums.add(pairs.map(|(a, b)| if a == b { logs[0] } else { 0.0 })),
                Bond::Product { spins, .. } => {
                    sums.add(pairs.map(|(a, b)| logs[0] * f64::from(spins[a] * spins[b])))
                }
                Bond::Table { columns, .. } => sums.add(pairs.map(|(a, b)| logs[a * columns + b])),
            }
        }
        for factor in system.factors() {
            if let Table::Hidden(hidden) = &factor.table {
                let extends =
                    |row| hidden.extends_soon(factor.scope.iter().map(|&v| block.column(v as usize)[row]));
                let extends = (0..block.rows()).map(extends).collect::<Result<Vec<bool>>>()?;
                sums.constrain(extends.into_iter());
            } else {
                let weight = |row| factor.weight(|v| system.size(v), |v| block.column(v)[row]);
                sums.add((0..block.rows()).map(|row| weight(row).ln()));
            }
        }
        Ok(sums)
    }
}
