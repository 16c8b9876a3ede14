//! How strongly each term ties its variables together. It guides the layout, and never affects exactness.

use super::terms::{Term, Terms};

/// A zero counts as so much below the least positive weight of its term, on the scale of logarithms.
const DEPTH_OF_ZERO: f64 = 2.0;
/// Stronger terms count as this strong, which keeps products of links within `f32`.
const STRONGEST: f64 = 1e6;

/// For each term, the squared link between each two of its variables, given a rough law of each variable.
pub(super) fn links(terms: &Terms, laws: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let of_term = |term: &Term| {
        let width = term.scope.len();
        let pulls: Vec<f32> =
            (0..width).map(|slot| interaction(term, slot, laws).sqrt().min(STRONGEST) as f32).collect();
        let others = width.max(2) as f32 - 1.0;
        pulls.iter().flat_map(|a| pulls.iter().map(move |b| a * b / others)).collect()
    };
    terms.terms.iter().map(of_term).collect()
}

/// The variance of the part of a term's logarithm that is not a sum of a function of one variable and one of the rest.
fn interaction(term: &Term, slot: usize, laws: &[Vec<f32>]) -> f64 {
    let law = |v: &u32| laws[*v as usize].iter().map(|&chance| f64::from(chance));
    let joint = |scope: &[u32]| {
        scope
            .iter()
            .fold(vec![1.0], |joint, v| joint.iter().flat_map(|a| law(v).map(move |b| a * b)).collect())
    };
    let (before, after) = (joint(&term.scope[..slot]), joint(&term.scope[slot + 1..]));
    let own: Vec<f64> = law(&term.scope[slot]).collect();
    let least =
        term.logs.iter().copied().filter(|log| log.is_finite()).fold(f64::INFINITY, f64::min) - DEPTH_OF_ZERO;
    let (mut means, mut variance) = (vec![0.0; own.len()], 0.0);
    for (high, a) in before.iter().enumerate() {
        for (low, b) in after.iter().enumerate() {
            let log = |value: usize| term.logs[(high * own.len() + value) * after.len() + low].max(least);
            let mean: f64 = (0..own.len()).map(|value| own[value] * log(value)).sum();
            for value in 0..own.len() {
                let centred = log(value) - mean;
                means[value] += a * b * centred;
                variance += a * b * own[value] * centred * centred;
            }
        }
    }
    (variance - own.iter().zip(means).map(|(chance, mean)| chance * mean * mean).sum::<f64>()).max(0.0)
}
