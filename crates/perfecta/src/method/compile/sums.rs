//! The partition function and the marginals, from a circuit.

use dashu_int::UBig;

use super::Compiled;
use crate::control::Control;
use crate::error::Result;
use crate::inference::circuit::Weights;
use crate::inference::number::{Float, Number, TERM_ROUNDINGS};
use crate::inference::wide::Wide;
use crate::inference::{Beliefs, Sums};
use crate::model::System;
use crate::real::{Exact, Weight};
use crate::sat::Literal;

impl Compiled {
    /// The sums of the system that was compiled. For marginals, the circuit must have kept all its variables.
    pub fn sums(&self, system: &System, pairs: Option<&[[usize; 2]]>, control: &Control) -> Result<Sums> {
        let constants = || system.constants().iter().chain(&self.encoding.constants);
        let weights = Weights::<Wide>::new(&self.weights, 0);
        let total = constants().map(Wide::of).fold(self.total(&weights, control)?, Wide::times);
        let error = weights.error() + Wide::error(TERM_ROUNDINGS * constants().count() as f64);
        let count = if constants().chain(&self.weights).all(|weight| weight.as_whole().is_some()) {
            let total = self.total(&Weights::<UBig>::new(&self.weights, 0), control)?;
            Some(constants().fold(total, |count, constant| count * UBig::of(constant, 0)))
        } else {
            None
        };
        let beliefs = pairs.map(|pairs| self.beliefs(system, weights, pairs, control)).transpose()?;
        let bounds = [-error, error].map(|error| &total.to_exact() * &(&Exact::ONE + &error.into()));
        Ok(Sums { ln_z: Sums::ln_between(&bounds), count, width: None, beliefs })
    }

    fn total<N: Number>(&self, weights: &Weights<N>, control: &Control) -> Result<N> {
        Ok(weights.totals(&self.circuit.nodes, control)?.pop().expect("a circuit has a root"))
    }

    /// The circuit's literal for one of a kept variable of the formula.
    fn in_circuit(&self, literal: Literal) -> Literal {
        literal.renamed(|v| self.circuit.names.binary_search(&(v as u32)).expect("the variable was kept"))
    }

    fn beliefs(
        &self,
        system: &System,
        mut weights: Weights<Wide>,
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<Beliefs> {
        let law = |v: usize, chances: &[f64]| {
            let mut law = vec![0.0; system.size(v)];
            for &(value, literal) in &self.encoding.values[v] {
                law[usize::from(value)] = chances[self.in_circuit(literal).index()].min(1.0);
            }
            law
        };
        let chances = weights.chances(&self.circuit.nodes, control)?;
        let singles: Vec<Vec<f64>> = (0..system.len()).map(|v| law(v, &chances)).collect();
        // One pass for each value of a first variable gives a row of all its pairs.
        let mut joint: Vec<Vec<f64>> =
            pairs.iter().map(|&[u, v]| vec![0.0; system.size(u) * system.size(v)]).collect();
        let mut by_first: Vec<usize> = (0..pairs.len()).collect();
        by_first.sort_by_key(|&pair| pairs[pair][0]);
        for group in by_first.chunk_by(|&a, &b| pairs[a][0] == pairs[b][0]) {
            let u = pairs[group[0]][0];
            for &(value, literal) in &self.encoding.values[u] {
                let excluded = !self.in_circuit(literal);
                let weight = weights.set(excluded, Some(Wide::of(&Weight::ZERO)));
                let given = weights.chances(&self.circuit.nodes, control)?;
                weights.set(excluded, weight);
                let value = usize::from(value);
                for &pair in group {
                    let row = law(pairs[pair][1], &given);
                    let cells = &mut joint[pair][value * row.len()..];
                    cells.iter_mut().zip(row).for_each(|(cell, chance)| *cell = singles[u][value] * chance);
                }
            }
        }
        Ok(Beliefs { singles, pairs: joint })
    }
}
