//! Where the transient states lead, and how soon.

use serde::Serialize;

use super::classes::Classes;
use super::stationary::ITERATION_BUDGET;
use crate::analysis::linalg::{Factorization, Halt, Sparse, add_multiple};
use crate::control::Control;
use crate::error::Result;

/// The fate of the chain from one transient state.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Absorption {
    /// The transient state, counted from 0.
    pub state: usize,
    /// The chance of ending in each closed class, in the order of the classes.
    pub probabilities: Vec<f64>,
    /// The expected number of steps until the chain enters a closed class.
    pub expected_steps: f64,
}

/// The fate of each transient state, or `None` if it is out of reach.
pub(crate) fn absorption(
    moves: &Sparse,
    classes: &Classes,
    control: &Control,
) -> Result<Option<Vec<Absorption>>> {
    let (mut transient, mut place) = (Vec::new(), vec![None; moves.len()]);
    for x in (0..moves.len()).filter(|&x| !classes.list[classes.class_of[x] as usize].closed) {
        place[x] = Some(transient.len());
        transient.push(x as u32);
    }
    if transient.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let inner = moves.among(&transient, |y| place[y]);
    // One reward counts steps. That of a closed class is the chance of entering it at once.
    let mut rewards = vec![vec![1.0; transient.len()]];
    let mut reward_of = vec![0; moves.len()];
    for class in classes.closed() {
        class.states.iter().for_each(|&y| reward_of[y as usize] = rewards.len());
        rewards.push(vec![0.0; transient.len()]);
    }
    for (i, &x) in transient.iter().enumerate() {
        for (y, p) in moves.row(x as usize).filter(|&(y, _)| place[y].is_none()) {
            rewards[reward_of[y]][i] += p;
        }
    }
    let totals = match Factorization::new(&inner, None, control) {
        Ok(Some(factors)) => {
            let total = |reward: &Vec<f64>| control.check().map(|()| factors.expected_total(reward));
            Some(rewards.iter().map(total).collect::<Result<Vec<_>>>()?)
        }
        Ok(None) => summed(&inner, rewards, control)?,
        Err(Halt::Trapped(_)) => None,
        Err(Halt::Failed(error)) => return Err(error),
    };
    let fate = |totals: &[Vec<f64>], i: usize| {
        let sum: f64 = totals[1..].iter().map(|total| total[i]).sum();
        let probabilities = totals[1..].iter().map(|total| total[i] / sum).collect();
        Absorption { state: transient[i] as usize, probabilities, expected_steps: totals[0][i] }
    };
    Ok(totals.map(|totals| (0..transient.len()).map(|i| fate(&totals, i)).collect()))
}

/// Adds up the expected rewards step by step. The first term is the chance of still being transient, which bounds
/// what is missing.
fn summed(inner: &Sparse, mut terms: Vec<Vec<f64>>, control: &Control) -> Result<Option<Vec<Vec<f64>>>> {
    let (mut totals, mut image) = (terms.clone(), vec![0.0; inner.len()]);
    for _ in 0..ITERATION_BUDGET / (terms.len() * inner.entry_count()) {
        for (term, total) in terms.iter_mut().zip(&mut totals) {
            control.check()?;
            inner.times(term, &mut image);
            std::mem::swap(term, &mut image);
            add_multiple(total, 1.0, term);
        }
        if terms[0].iter().all(|&surviving| surviving < 1e-16) {
            return Ok(Some(totals));
        }
    }
    Ok(None)
}
