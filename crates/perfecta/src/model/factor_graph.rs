//! Models given term by term: tables of weights, clauses, and quadratic energies.

use std::sync::Arc;

use super::{
    Factor, Interned, Ising, Model, Site, Spins, System, Table, check_terms, check_values, numbered_values,
};
use crate::error::{Result, check_count, check_weight, require};
use crate::graph::{Graph, LabelledGraph, Labels};
use crate::limits::{MAX_TABLE_ENTRIES, check_graph_size};
use crate::real::Weight;

/// Collects the factors of a model whose weight is their product.
#[derive(Clone, Debug)]
pub struct FactorGraph {
    labels: Labels,
    values: Interned<Arc<[i32]>>,
    pub(super) factors: Vec<Factor>,
    names: Option<Arc<[Option<Labels>]>>,
    entries: usize,
}

impl FactorGraph {
    /// Variables with these numbers of values, which count from 0.
    pub fn new(labels: Labels, sizes: &[usize]) -> Result<Self> {
        let sizes = Interned::keyed(sizes, |&&size| size);
        let values = sizes.items().iter().map(|&size| numbered_values(size)).collect::<Result<Vec<_>>>()?;
        let mut values = values.into_iter();
        Self::from_interned(labels, sizes.map(|_| values.next().expect("one per id")))
    }

    /// Variables with these values. Tables list their entries in the order given here.
    pub fn with_values(labels: Labels, values: &[Vec<i32>]) -> Result<Self> {
        let values = Interned::keyed(values, |&values| Arc::<[i32]>::from(values.as_slice()));
        values.items().iter().try_for_each(|values| check_values(values))?;
        Self::from_interned(labels, values)
    }

    /// Variables whose states have names, in the order in which tables list them. If all of a variable's names are
    /// whole numbers, those are its values. Otherwise its values count from 0, and its [columns](super::Columns::names)
    /// keep the names.
    pub fn with_states(labels: Labels, states: &[Labels]) -> Result<Self> {
        let as_number = |name: &str| name.parse().ok().filter(|value: &i32| value.to_string() == name);
        let as_numbers =
            |names: &Labels| -> Option<Vec<i32>> { names.iter().map(|name| as_number(&name)).collect() };
        let values =
            states.iter().map(|names| as_numbers(names).unwrap_or_else(|| (0..names.len() as i32).collect()));
        let names: Arc<[_]> =
            states.iter().map(|names| as_numbers(names).is_none().then(|| names.clone())).collect();
        let graph = Self::with_values(labels, &values.collect::<Vec<_>>())?;
        Ok(Self { names: names.iter().any(Option::is_some).then_some(names), ..graph })
    }

    fn from_interned(labels: Labels, values: Interned<Arc<[i32]>>) -> Result<Self> {
        check_graph_size(labels.len() as u128, 0)?;
        check_count(labels.len(), "labels", values.len(), "variables")?;
        Ok(Self { labels, values, names: None, factors: Vec::new(), entries: 0 })
    }

    /// The number of entries in a table on these variables, which must be distinct and within the limit.
    pub fn table_size(&self, scope: &[usize]) -> Result<usize> {
        let (mut size, mut seen) = (1usize, rustc_hash::FxHashSet::default());
        for &v in scope {
            self.check_variable(v)?;
            require!(seen.insert(v), "variable {} appears twice in one factor", self.labels.get(v));
            size = size.saturating_mul(self.values[v].len());
        }
        require!(
            size <= MAX_TABLE_ENTRIES - self.entries,
            "the tables are past the limit of {MAX_TABLE_ENTRIES} entries"
        );
        Ok(size)
    }

    fn check_variable(&self, v: usize) -> Result<()> {
        let declared = self.labels.len();
        require!(v < declared, "a factor holds a variable beyond the {declared} declared");
        Ok(())
    }

    /// Multiplies the weight by a table, in which the last variable of the scope changes fastest.
    pub fn add_table(&mut self, scope: &[usize], entries: &[f64]) -> Result<()> {
        let size = self.table_size(scope)?;
        let given = entries.len();
        require!(given == size, "a table has {given} entries, but its variables have {size} states");
        entries.iter().try_for_each(|&entry| check_weight("a table entry", entry))?;
        self.entries += size;
        check_terms(size)?;
        let table = Table::Dense(entries.iter().map(|&entry| Weight::plain(entry)).collect());
        self.factors.push(Factor { scope: scope.iter().map(|&v| v as u32).collect(), table });
        Ok(())
    }

    /// Requires at least one literal `(variable, value)` to hold, where `true` is the second of two values.
    pub fn add_clause(&mut self, literals: &[(usize, bool)]) -> Result<()> {
        let mut literals = literals.to_vec();
        literals.sort_unstable();
        literals.dedup();
        for &(v, _) in &literals {
            self.check_variable(v)?;
            let size = self.values[v].len();
            require!(size == 2, "variable {} of a clause must have two values", self.labels.get(v));
        }
        // A clause with a variable and its negation always holds.
        if literals.windows(2).all(|pair| pair[0].0 != pair[1].0) {
            let (scope, forbidden): (Vec<_>, Vec<_>) =
                literals.iter().map(|&(v, value)| (v as u32, u16::from(!value))).unzip();
            self.factors.push(Factor { scope: scope.into(), table: Table::Clause(forbidden.into()) });
        }
        Ok(())
    }

    /// The model.
    pub fn build(self) -> Result<Model> {
        check_terms(self.labels.len() + 2 * self.factors.len() + self.entries)?;
        let graph = Arc::new(Graph::from_pairs(self.labels.len(), std::iter::empty()));
        let sites = self.values.map(|values| Site::Flat(values.len()));
        let system =
            System::pairwise(graph, sites, Interned::distinct(Vec::new())).with_factors(self.factors);
        let mut model = Model::new("factor graph", self.labels, self.values, system)?;
        model.columns.names = self.names;
        Ok(model)
    }
}

impl Model {
    /// The weight `exp(-beta E)` for `E = offset + sum of linear * x + sum of w x x' over edges`.
    ///
    /// This is dimod's convention, in which a positive `w` is antiferromagnetic.
    pub fn quadratic(
        graph: &LabelledGraph,
        linear: &[f64],
        offset: f64,
        spins: Spins,
        beta: f64,
    ) -> Result<Self> {
        require!(offset.is_finite(), "the offset must be a finite number, not {offset}");
        let field = linear.iter().map(|bias| 0.0 - bias).collect::<Vec<_>>().into();
        let mut model = Self::ising(graph, &Ising { coupling: -1.0, field, beta, spins })?;
        if offset != 0.0 {
            let constant = Weight::exp((-offset).into());
            Arc::make_mut(&mut model.system).constants.push(constant.tempered(&beta.into()));
            Arc::make_mut(&mut model.untempered).constants.push(constant);
        }
        Ok(model)
    }
}
