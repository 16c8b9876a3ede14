//! What the models that are given by an energy share.
//!
//! A field of plus infinity forces its value, and one of minus infinity forbids it.

use crate::error::{Result, require};
use crate::graph::LabelledGraph;
use crate::limits::{MAX_LOG_WEIGHT, check_memory};
use crate::model::{Argument, Bond, Fallback, Form, Interned, Model, PerVertex, Site, Spec, check_terms};
use crate::real::{Exact, Weight};
use std::sync::Arc;

pub(super) const COUPLING: Argument = Argument::new(
    "coupling",
    Form::PerEdge,
    "J",
    "Multiplies every edge weight, and is ferromagnetic if positive; or one per edge, in place of the \
     weights",
)
.or(Fallback::Number(1.0));
pub(super) const FIELD: Argument =
    Argument::new("field", Form::PerVertex, "H", "The field: a number, or one per vertex")
        .or(Fallback::Number(0.0));
pub(super) const BETA: Argument =
    Argument::new("beta", Form::Real, "B", "The inverse temperature").or(Fallback::Number(1.0));

/// The spec's weighted graph, and the number that multiplies its weights.
pub(super) fn network(spec: &Spec) -> Result<(LabelledGraph, f64)> {
    let graph = spec.graph()?.clone();
    let lacks_field = spec.argument("field").is_ok() && spec.get("field").is_none();
    if let Some(name) = graph.provenance().field_attribute.as_ref().filter(|_| lacks_field) {
        let option = spec.spelling().option("field");
        return Err(graph.provenance().fault(format!(
            "the attribute {name:?} of the vertices is not read as a field; give its values, or zeros, as {option}"
        )));
    }
    match spec.numbers("coupling")? {
        PerVertex::Uniform(coupling) => Ok((graph, coupling)),
        PerVertex::Each(couplings) => Ok((graph.with_weights(couplings)?, 1.0)),
    }
}

impl Model {
    pub(super) fn tempered(self, beta: f64) -> Self {
        if beta == 1.0 { self } else { Self { system: Arc::new(self.system.tempered(beta)), ..self } }
    }
}

pub(super) const FINITE: &str = "a finite number that keeps the log-weight within 1e9";

/// The factor that multiplies every term of an energy, for checking the terms against the limit.
pub(super) struct Scale(f64);

impl Scale {
    pub(super) fn new(beta: f64) -> Result<Self> {
        require!(beta.is_finite(), "beta must be a finite number, not {beta}");
        Ok(Self(beta))
    }

    pub(super) fn is_finite(&self, term: f64) -> bool {
        (self.0 * term).abs() <= MAX_LOG_WEIGHT
    }

    pub(super) fn is_field(&self, field: f64) -> bool {
        self.is_finite(field) || field.is_infinite() && self.0 > 0.0
    }

    pub(super) fn fields(&self) -> &'static str {
        if self.0 > 0.0 { "infinite, or a number that keeps the log-weight within 1e9" } else { FINITE }
    }

    pub(super) fn bonds(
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
                Interned::of_numbers(weights)
            }
        };
        for term in weights.items().iter().map(|weight| coupling * weight) {
            require!(self.is_finite(term), "every coupling must be {FINITE}, not {term:e}");
        }
        check_terms(weights.items().len())?;
        Ok(weights.map(|&weight| bond(&Exact::from(coupling) * &weight.into())))
    }
}

/// The weights `exp(field * x + quadratic * x^2)` of ascending spins.
pub(super) fn polynomial_site(spins: &[i32], field: f64, quadratic: f64) -> Site {
    if field.is_infinite() {
        return Site::list(spins.len(), [if field > 0.0 { spins.len() as u16 - 1 } else { 0 }].into());
    }
    let term = |coefficient: f64, power: i32| &Exact::from(coefficient) * &f64::from(power).into();
    let exponent =
        |x: i32| if quadratic == 0.0 { term(field, x) } else { &term(field, x) + &term(quadratic, x * x) };
    Site::new(spins.iter().map(|&x| Weight::exp(exponent(x))))
}

pub(super) fn field_site(field: &[f64]) -> Site {
    let forced = field.contains(&f64::INFINITY);
    Site::new(field.iter().map(|&value| match value {
        f64::INFINITY => Weight::ONE,
        _ if forced || value.is_infinite() => Weight::ZERO,
        _ => Weight::exp(value.into()),
    }))
}
