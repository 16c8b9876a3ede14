//! The mean energy as a sum over the laws of variables and of pairs, which is all that exact methods give.

use std::sync::Arc;

use super::{Bond, Factor, Interned, Model, Site, System, Table};
use crate::error::Result;
use crate::graph::Graph;
use crate::real::Weight;

/// The least and the greatest finite log-weight of a term.
#[derive(Clone, Copy)]
struct Span {
    low: f64,
    high: f64,
}

impl Span {
    fn of(logs: impl IntoIterator<Item = f64>) -> Self {
        let finite = logs.into_iter().filter(|log| log.is_finite());
        let spans = finite.map(|log| Self { low: log, high: log });
        let joined = spans.reduce(|a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) });
        joined.unwrap_or(Self { low: 0.0, high: 0.0 })
    }

    fn of_weights(weights: &[Weight]) -> Self {
        Self::of(weights.iter().map(Weight::ln))
    }

    fn of_bond(bond: &Bond) -> Self {
        match bond {
            Bond::Equal(weight) => Self::of([0.0, weight.ln()]),
            Bond::Product { coupling, spins } => {
                let Self { low, high } = Self::of(spins.iter().copied().map(f64::from));
                Self::of([low * low, low * high, high * high].map(|product| coupling.to_f64() * product))
            }
            Bond::Table { entries, .. } => Self::of_weights(entries),
        }
    }

    fn width(self) -> f64 {
        self.high - self.low
    }
}

/// The terms of a model's energy, each with the range of its values on feasible states.
pub(crate) struct EnergyTerms<'a> {
    model: &'a Model,
    bonds: Interned<Span>,
    factors: Vec<Span>,
}

impl<'a> EnergyTerms<'a> {
    pub fn new(model: &'a Model) -> Self {
        let system = &model.untempered;
        let factors = system.factors().iter().map(|factor| Span::of_weights(factor.entries())).collect();
        Self { model, bonds: system.bonds().map(Span::of_bond), factors }
    }

    /// No two feasible states differ in energy by more.
    pub fn range(&self) -> f64 {
        let sites = self.model.untempered.sites().map(|site| Span::of_weights(site.entries()));
        sites.iter().chain(self.bonds.iter()).chain(&self.factors).map(|span| span.width()).sum()
    }

    fn varying_bonds(&self) -> impl Iterator<Item = ([usize; 2], &Bond)> {
        let system = &self.model.untempered;
        let bonds = system.graph().edges().map(Into::into).zip(system.bonds().iter());
        bonds.zip(self.bonds.iter()).filter(|(_, span)| span.width() > 0.0).map(|(bond, _)| bond)
    }

    fn varying_factors(&self) -> impl Iterator<Item = (&Factor, &Span)> {
        self.model.untempered.factors().iter().zip(&self.factors).filter(|(_, span)| span.width() > 0.0)
    }

    /// The pairs whose joint laws the mean needs.
    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.varying_bonds().map(|(ends, _)| ends)
    }

    /// The entries of those laws, and of the probes' tables.
    pub fn cells(&self) -> usize {
        let size = |v| self.model.untempered.size(v);
        let probes = self.varying_factors().map(|(factor, _)| 2 * factor.entries().len());
        self.edges().map(|[u, v]| size(u) * size(v)).chain(probes).sum()
    }

    /// The model with a *probe* for each larger factor: a further variable that is 1 with a chance that rises
    /// linearly over the range of the factor's log-weight, so that its marginal gives the mean of that.
    ///
    /// A probe's two weights sum to exactly 1, so it changes neither Z nor the law of the other variables.
    pub fn probed_model(&self) -> Result<Model> {
        let system = self.model.system();
        let probe = |((factor, span), variable): ((&Factor, &Span), u32)| {
            let weights = factor.entries().iter().flat_map(|entry| {
                let rest = 1.0 - ((entry.ln() - span.low) / span.width()).clamp(0.0, 1.0);
                [rest, 1.0 - rest].map(Weight::plain)
            });
            let scope = factor.scope.iter().copied().chain([variable]).collect();
            Factor { scope, table: Table::Dense(weights.collect()) }
        };
        let probes: Vec<Factor> = self.varying_factors().zip(system.len() as u32..).map(probe).collect();
        if probes.is_empty() {
            return Ok(self.model.clone());
        }
        // A contradiction is reported with the model's own labels.
        self.model.reduced()?;
        let sites: Vec<Site> =
            system.sites().iter().cloned().chain(probes.iter().map(|_| Site::Flat(2))).collect();
        let edges: Vec<_> = system.graph().edges().map(|(u, v)| (u as u32, v as u32)).collect();
        let graph = Arc::new(Graph::from_pairs(sites.len(), edges.iter().copied()));
        let mut probed = System::pairwise(graph, Interned::distinct(sites), system.bonds().clone())
            .with_factors(system.factors().iter().cloned().chain(probes));
        probed.constants = system.constants.clone();
        Ok(Model { clamps: self.model.clamps.clone(), ..Model::from_system(probed)? })
    }

    /// The mean, given the laws of the [probed model](Self::probed_model)'s variables and of the [edges](Self::edges).
    pub fn mean(&self, singles: &[Vec<f64>], joints: &[Vec<f64>]) -> f64 {
        fn expectation(law: &[f64], log: impl Fn(usize) -> f64) -> f64 {
            let terms = law.iter().enumerate().map(|(cell, chance)| chance * log(cell));
            // A forbidden value has no chance, and no finite log-weight.
            terms.filter(|term| term.is_finite()).sum()
        }
        let system = &self.model.untempered;
        let constants = system.constants().iter().map(Weight::ln);
        let sites =
            system.sites().iter().zip(singles).map(|(site, law)| expectation(law, |a| site.ln(a as u16)));
        let even_bonds = self.bonds.iter().filter(|span| span.width() == 0.0).map(|span| span.low);
        let bonds = self.varying_bonds().zip(joints).map(|(([_, v], bond), law)| {
            expectation(law, |cell| bond.ln((cell / system.size(v)) as u16, (cell % system.size(v)) as u16))
        });
        let lows = self.factors.iter().map(|span| span.low);
        let probes = self.varying_factors().zip(singles.iter().skip(system.len()));
        let rises = probes.map(|((_, span), law)| span.width() * law[1]);
        0.0 - constants.chain(sites).chain(even_bonds).chain(bonds).chain(lows).chain(rises).sum::<f64>()
    }
}
