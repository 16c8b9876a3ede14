//! Models given by an energy: Ising, Potts and Blume-Capel.
//!
//! A field of plus infinity forces its value, and one of minus infinity forbids it.

use std::sync::Arc;

use super::{Bond, Interned, Model, PerVertex, Site, check_terms, check_values, numbered_values};
use crate::error::{Error, Result, require};
use crate::graph::LabelledGraph;
use crate::limits::{MAX_LOG_WEIGHT, MAX_TABLE_ENTRIES, check_memory};
use crate::real::{Exact, Weight};

/// The two values of an Ising spin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spins {
    /// -1 and 1.
    #[default]
    PlusMinus,
    /// 0 and 1.
    ZeroOne,
}

impl std::str::FromStr for Spins {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "pm1" => Ok(Self::PlusMinus),
            "01" => Ok(Self::ZeroOne),
            _ => Err(Error::Invalid(format!("spins must be pm1 or 01, not {text:?}"))),
        }
    }
}

/// The weight `exp(beta (coupling * sum of w x x' over edges + sum of field * x))`, with `w` from the graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Ising {
    /// Multiplies every edge weight. Positive is ferromagnetic.
    pub coupling: f64,
    /// The field, or threshold, of each vertex.
    pub field: PerVertex,
    /// The inverse temperature.
    pub beta: f64,
    /// The values of a spin.
    pub spins: Spins,
}

impl Default for Ising {
    fn default() -> Self {
        Self { coupling: 1.0, field: 0.0.into(), beta: 1.0, spins: Spins::PlusMinus }
    }
}

/// The weight `exp(beta (coupling * sum of w [x = x'] over edges + sum of field(v, x)))` on the values `0..q`.
#[derive(Clone, Debug, PartialEq)]
pub struct Potts {
    /// The number of values.
    pub q: usize,
    /// Multiplies every edge weight. Positive is ferromagnetic.
    pub coupling: f64,
    /// `q` numbers per vertex, vertex by vertex.
    pub field: Option<Vec<f64>>,
    /// The inverse temperature.
    pub beta: f64,
}

impl Potts {
    /// The model without a field, at beta = 1.
    pub fn new(q: usize, coupling: f64) -> Self {
        Self { q, coupling, field: None, beta: 1.0 }
    }
}

/// The weight `exp(coupling * sum of w x x' over edges + sum of field * x + sum of quadratic * x^2)`.
#[derive(Clone, Debug, PartialEq)]
pub struct BlumeCapel {
    /// The values of every variable, in any order.
    pub values: Vec<i32>,
    /// Multiplies every edge weight.
    pub coupling: f64,
    /// The linear term of each vertex.
    pub field: PerVertex,
    /// The quadratic term of each vertex.
    pub quadratic: PerVertex,
}

impl Model {
    /// An Ising model.
    pub fn ising(graph: &LabelledGraph, ising: &Ising) -> Result<Self> {
        let spins: Arc<[i32]> = [if ising.spins == Spins::ZeroOne { 0 } else { -1 }, 1].into();
        let scale = Scale::new(ising.beta)?;
        let fields =
            ising.field.checked("field", graph.labels(), scale.fields(), |field| scale.is_field(field))?;
        let sites = fields.map(|&field| polynomial_site(&spins, field, 0.0));
        let bonds = scale
            .bonds(graph, ising.coupling, |coupling| Bond::Product { coupling, spins: spins.clone() })?;
        Ok(Self::on_graph("ising", graph, spins, sites, bonds)?.tempered(ising.beta))
    }

    /// A Potts model.
    pub fn potts(graph: &LabelledGraph, potts: &Potts) -> Result<Self> {
        let (q, labels, scale) = (potts.q, graph.labels(), Scale::new(potts.beta)?);
        let values = numbered_values(q)?;
        let sites = match &potts.field {
            None => Interned::uniform(Site::Flat(q), labels.len()),
            Some(field) => {
                require!(
                    field.len() <= MAX_TABLE_ENTRIES,
                    "the field is past the limit of {MAX_TABLE_ENTRIES} numbers"
                );
                require!(
                    field.len() == labels.len() * q,
                    "the field has {} numbers, but {} x {q} are needed",
                    field.len(),
                    labels.len()
                );
                for (index, &value) in field.iter().enumerate() {
                    require!(
                        scale.is_field(value),
                        "the field of {} must be {}, not {value}",
                        labels.get(index / q),
                        scale.fields()
                    );
                }
                check_terms(field.len())?;
                let rows = field.chunks(q).map(bytemuck::cast_slice::<f64, u64>);
                Interned::keyed(rows, |row| field_site(bytemuck::cast_slice(row)))
            }
        };
        let bonds = scale.bonds(graph, potts.coupling, |coupling| Bond::Equal(Weight::exp(coupling)))?;
        Ok(Self::on_graph("potts", graph, values, sites, bonds)?.nominal().tempered(potts.beta))
    }

    /// A Blume-Capel model, for networks of ordinal variables.
    pub fn blume_capel(graph: &LabelledGraph, model: &BlumeCapel) -> Result<Self> {
        check_values(&model.values)?;
        let mut spins = model.values.clone();
        spins.sort_unstable();
        let largest = spins.iter().map(|spin| spin.unsigned_abs()).max().unwrap_or(0);
        require!(
            spins.len() <= 256 && largest <= 10_000,
            "there can be at most 256 values, none beyond 10000"
        );
        let (spins, scale): (Arc<[i32]>, _) = (spins.into(), Scale::new(f64::from(largest.max(1).pow(2)))?);
        let labels = graph.labels();
        let fields = model.field.checked("field", labels, scale.fields(), |field| scale.is_field(field))?;
        let squares =
            model.quadratic.checked("quadratic term", labels, FINITE, |term| scale.is_finite(term))?;
        let sites =
            Interned::keyed((0..labels.len()).map(|v| (fields.id(v), squares.id(v))), |&(field, square)| {
                polynomial_site(&spins, fields.items()[field], squares.items()[square])
            });
        let bonds = scale
            .bonds(graph, model.coupling, |coupling| Bond::Product { coupling, spins: spins.clone() })?;
        Self::on_graph("blume-capel", graph, spins, sites, bonds)
    }

    fn tempered(self, beta: f64) -> Self {
        if beta == 1.0 { self } else { Self { system: Arc::new(self.system.tempered(beta)), ..self } }
    }
}

const FINITE: &str = "a finite number that keeps the log-weight within 1e9";

/// The factor that multiplies every term of an energy, for checking the terms against the limit.
struct Scale(f64);

impl Scale {
    fn new(beta: f64) -> Result<Self> {
        require!(beta.is_finite(), "beta must be a finite number, not {beta}");
        Ok(Self(beta))
    }

    fn is_finite(&self, term: f64) -> bool {
        (self.0 * term).abs() <= MAX_LOG_WEIGHT
    }

    fn is_field(&self, field: f64) -> bool {
        self.is_finite(field) || field.is_infinite() && self.0 > 0.0
    }

    fn fields(&self) -> &'static str {
        if self.0 > 0.0 { "infinite, or a number that keeps the log-weight within 1e9" } else { FINITE }
    }

    fn bonds(
        &self,
        graph: &LabelledGraph,
        coupling: f64,
        bond: impl Fn(Exact) -> Bond,
    ) -> Result<Interned<Bond>> {
        require!(coupling.is_finite(), "the coupling must be a finite number, not {coupling}");
        let weights = match graph.weights()? {
            None => Interned::uniform(1.0, graph.graph().edge_count()),
            Some(weights) => {
                check_memory(3 * size_of_val(weights), || format!("a model with {} weights", weights.len()))?;
                Interned::keyed(weights.iter().map(|weight| weight.to_bits()), |&bits| f64::from_bits(bits))
            }
        };
        for weight in weights.items() {
            require!(
                self.is_finite(coupling * weight),
                "every coupling must be {FINITE}, not {:e}",
                coupling * weight
            );
        }
        check_terms(weights.items().len())?;
        Ok(weights.map(|&weight| bond(&Exact::from(coupling) * &weight.into())))
    }
}

/// The weights `exp(field * x + quadratic * x^2)` of ascending spins.
fn polynomial_site(spins: &[i32], field: f64, quadratic: f64) -> Site {
    if field.is_infinite() {
        return Site::list(spins.len(), [if field > 0.0 { spins.len() as u16 - 1 } else { 0 }].into());
    }
    let term = |coefficient: f64, power: i32| &Exact::from(coefficient) * &f64::from(power).into();
    Site::new(spins.iter().map(|&x| Weight::exp(&term(field, x) + &term(quadratic, x * x))))
}

fn field_site(field: &[f64]) -> Site {
    let forced = field.contains(&f64::INFINITY);
    Site::new(field.iter().map(|&value| match value {
        f64::INFINITY => Weight::ONE,
        _ if forced || value.is_infinite() => Weight::ZERO,
        _ => Weight::exp(value.into()),
    }))
}
