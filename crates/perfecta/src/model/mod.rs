//! Models as users name them, and the normal form that they lower to.

mod argument;
mod block;
mod cnf;
mod columns;
mod convert;
mod factor_graph;
mod hidden;
mod interned;
mod kind;
mod mean_energy;
mod neighborhood;
mod observe;
mod odds;
mod parity;
mod reduce;
mod rows;
mod spec;
mod system;
mod terms;

use std::sync::Arc;

pub use argument::{Argument, Domain, Fallback, Form, NumberTable, Value};
pub use block::Block;
pub use cnf::Cnf;
pub use columns::Columns;
pub use factor_graph::FactorGraph;
pub use hidden::Hidden;
pub use interned::Interned;
pub use kind::{BlumeCapel, Diagonal, Ising, Kind, Potts, Spins, Tiling, Variables};
pub(crate) use mean_energy::EnergyTerms;
pub use observe::{Observable, Observer};
pub(crate) use odds::LogOdds;
pub use reduce::Reduced;
pub use rows::{Rows, Values};
pub use spec::Spec;
pub use system::{Link, System};
pub use terms::{Bond, Factor, Site, Table};

use crate::error::{Error, Result, Spelling, require};
use crate::graph::{LabelledGraph, Labels, Lattice};
use crate::limits::check_memory;
use crate::real::Weight;

/// A law on the states of labelled variables. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Model {
    name: &'static str,
    columns: Columns,
    /// If the model is on an infinite lattice, the columns and the system hold what each site and edge weighs.
    lattice: Option<Lattice>,
    system: Arc<System>,
    /// The system at beta = 1, whose log-weight is minus the energy.
    untempered: Arc<System>,
    /// The clamped variables with the indices of their values, ascending.
    clamps: Vec<(u32, u16)>,
}

/// A parameter with one value for all vertices, or one for each.
#[derive(Clone, Debug, PartialEq)]
pub enum PerVertex {
    /// The same everywhere.
    Uniform(f64),
    /// One per vertex, in column order.
    Each(Vec<f64>),
}

impl From<f64> for PerVertex {
    fn from(value: f64) -> Self {
        Self::Uniform(value)
    }
}

impl From<Vec<f64>> for PerVertex {
    fn from(values: Vec<f64>) -> Self {
        Self::Each(values)
    }
}

impl PerVertex {
    /// The values, after checking their number and that each is `what` it must be.
    fn checked(
        &self,
        name: &str,
        labels: &Labels,
        what: &str,
        is_valid: impl Fn(f64) -> bool,
    ) -> Result<Interned<f64>> {
        match self {
            Self::Uniform(value) => {
                require!(is_valid(*value), "the {name} must be {what}, not {value}");
                Ok(Interned::uniform(*value, labels.len()))
            }
            Self::Each(values) => {
                let (given, needed) = (values.len(), labels.len());
                require!(given == needed, "the {name} has {given} values, but {needed} are needed");
                for (v, &value) in values.iter().enumerate() {
                    require!(is_valid(value), "the {name} of {} must be {what}, not {value}", labels.get(v));
                }
                let numbers = Interned::of_numbers(values);
                check_terms(2 * numbers.items().len())?;
                Ok(numbers)
            }
        }
    }
}

/// Refuses this many distinct terms if there is no memory for them, both as they are and at beta = 1.
fn check_terms(count: usize) -> Result<()> {
    check_memory(2 * size_of::<Bond>() * count, || format!("a model with {count} distinct weights"))
}

impl Model {
    fn new(name: &'static str, labels: Labels, values: Interned<Arc<[i32]>>, system: System) -> Result<Self> {
        require!(!labels.is_empty(), "a model needs at least one variable");
        let values = Arc::new(values);
        let columns = Columns { labels, shape: None, tiling: None, values, names: None, is_nominal: false };
        let system = Arc::new(system);
        Ok(Self { name, columns, lattice: None, untempered: system.clone(), system, clamps: Vec::new() })
    }

    /// A model whose variables are the vertices of a graph and all have the same values.
    fn on_graph(
        name: &'static str,
        graph: &LabelledGraph,
        values: Arc<[i32]>,
        sites: Interned<Site>,
        bonds: Interned<Bond>,
    ) -> Result<Self> {
        let values = Interned::uniform(values, sites.len());
        let system = System::pairwise(graph.graph().clone(), sites, bonds);
        let mut model = Self::new(name, graph.labels().clone(), values, system)?;
        model.columns.shape = graph.shape().map(<[usize]>::to_vec);
        Ok(model)
    }

    fn nominal(mut self) -> Self {
        self.columns.is_nominal = true;
        self
    }

    /// The model on an infinite lattice whose every edge is like this model's one.
    pub(crate) fn on_lattice(self, lattice: Lattice) -> Self {
        Self { lattice: Some(lattice), ..self }
    }

    /// The model of a bare system: numbered variables, whose values are their indices.
    pub(crate) fn from_system(system: System) -> Result<Self> {
        for ((u, v), bond) in system.graph().edges().zip(system.bonds().iter()) {
            let sizes = [system.size(u), system.size(v)];
            let fits =
                if let Bond::Equal(_) = bond { sizes[0] == sizes[1] } else { sizes == bond.table_shape() };
            require!(fits, "the bond between variables {u} and {v} does not fit their numbers of values");
        }
        let values = system.sites().map(|site| (0..site.size() as i32).collect());
        Self::new("factor graph", Labels::numbered(0, system.len()), values, system)
    }

    /// The kind of model, such as `ising`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it has a coupling, a fugacity or the like that its user could change.
    pub(crate) fn has_parameters(&self) -> bool {
        Kind::named(self.name).is_ok_and(|kind| kind.arguments.len() > 1)
    }

    /// The labels, the values and the shape of the variables.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The label of each variable, in column order.
    pub fn labels(&self) -> &Labels {
        self.columns.labels()
    }

    /// The side lengths, if the variables form a lattice in row-major order.
    pub fn shape(&self) -> Option<&[usize]> {
        self.columns.shape()
    }

    /// The values that a variable can show, in the order of the normal form's indices.
    pub fn values(&self, variable: usize) -> &[i32] {
        self.columns.values(variable)
    }

    /// The infinite lattice that the model is on, if it is on one. Only a [window](crate::Request::window) of it can be drawn.
    pub fn lattice(&self) -> Option<Lattice> {
        self.lattice
    }

    /// Refuses a model on an infinite lattice.
    pub fn check_finite(&self, spelling: Spelling) -> Result<()> {
        let Some(lattice) = self.lattice else { return Ok(()) };
        let window = spelling.option("window");
        Err(Error::Invalid(format!(
            "{lattice} has no list of variables: it can only be sampled, by a {window}"
        )))
    }

    /// The normal form, before clamping.
    pub(crate) fn system(&self) -> &Arc<System> {
        &self.system
    }

    /// The `(column, value)` pairs that the model is [given](Model::given), by ascending column.
    pub fn clamps(&self) -> Vec<(usize, i64)> {
        let clamp =
            |&(v, index): &(u32, u16)| (v as usize, self.values(v as usize)[usize::from(index)].into());
        self.clamps.iter().map(clamp).collect()
    }

    /// The column of the variable that has this label.
    pub fn variable(&self, label: &str) -> Result<usize> {
        self.columns.position(label)
    }

    /// The model conditioned on `(column, value)` pairs.
    pub fn given(&self, clamps: impl IntoIterator<Item = (usize, i64)>) -> Result<Self> {
        let count = self.labels().len();
        let mut model = self.clone();
        for (variable, value) in clamps {
            require!(
                self.lattice.is_none(),
                "all sites of an infinite lattice are alike, so none can be given"
            );
            require!(variable < count, "there is no variable {variable} among {count}");
            model.clamps.push((variable as u32, self.columns.index_of(variable, value)?));
        }
        model.clamps.sort_unstable();
        model.clamps.dedup();
        Ok(model)
    }

    /// The normal form after clamping.
    pub(crate) fn reduced(&self) -> Result<Reduced> {
        self.check_finite(Spelling::default())?;
        self.system.check_working_memory()?;
        if self.system.dimers().is_some() {
            return self.reduced_dimers();
        }
        if self.system.constants().iter().any(Weight::is_zero) {
            return Err(Error::Infeasible("a factor without variables is zero".into()));
        }
        let reduced = reduce::reduce(&self.system, &self.clamps).map_err(|v| {
            Error::Infeasible(format!("variable {} is left with no possible value", self.labels().get(v)))
        })?;
        reduced.check_hidden(&self.system)?;
        Ok(reduced)
    }

    /// A hash of the law's definition, clamps included, that is the same on every machine.
    pub(crate) fn fingerprint(&self) -> u64 {
        let clamps =
            self.clamps.iter().flat_map(|&(v, value)| (u64::from(v) << 16 | u64::from(value)).to_le_bytes());
        xxhash_rust::xxh3::xxh3_64_with_seed(&clamps.collect::<Vec<u8>>(), self.system.fingerprint())
    }
}

impl std::fmt::Display for Model {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(lattice) = self.lattice {
            return write!(out, "{}: {lattice}", self.name);
        }
        let edges = self.system.graph().edge_count();
        write!(out, "{}: {} variables, {edges} edges", self.name, self.labels().len())?;
        for (count, what) in [(self.system.factors().len(), "larger factors"), (self.clamps.len(), "given")] {
            if count > 0 {
                write!(out, ", {count} {what}")?;
            }
        }
        Ok(())
    }
}

/// The values `0..q`.
fn numbered_values(q: usize) -> Result<Arc<[i32]>> {
    let most = crate::limits::MAX_VALUES;
    require!((1..=most).contains(&q), "the number of values must be between 1 and {most}, not {q}");
    Ok((0..q as i32).collect())
}

/// Checks a list of values that a user has chosen.
fn check_values(values: &[i32]) -> Result<()> {
    numbered_values(values.len())?;
    let mut seen = rustc_hash::FxHashSet::default();
    for value in values {
        require!(seen.insert(value), "the value {value} is listed twice");
    }
    Ok(())
}
