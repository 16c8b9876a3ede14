//! Total variation distance, and the coupling that attains it.

use super::matrix::ROUNDING;
use crate::error::{Result, require};

/// The largest difference between the chances that two laws give to one event.
pub fn total_variation(first: &[f64], second: &[f64]) -> Result<f64> {
    let [first, second] = checked([first, second])?;
    Ok(first.iter().zip(&second).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0)
}

/// A joint law with the two given marginals under which the two sides differ as seldom as they can, which is with
/// chance [`total_variation`]. It comes as `(x, y, probability)` in ascending order, at most two per state.
pub fn optimal_coupling(first: &[f64], second: &[f64]) -> Result<Vec<(usize, usize, f64)>> {
    let [first, second] = checked([first, second])?;
    let mut joint = Vec::new();
    optimal_pairs(&first, &second, |x, y, chance| joint.push((x, y, chance)));
    joint.sort_by_key(|entry| (entry.0, entry.1));
    Ok(joint)
}

/// Keeps the common mass in place, and moves each surplus to the earliest deficits.
pub(super) fn optimal_pairs(first: &[f64], second: &[f64], mut emit: impl FnMut(usize, usize, f64)) {
    let mut deficits = (0..first.len()).map(|y| (y, second[y] - first[y])).filter(|deficit| deficit.1 > 0.0);
    let mut open = deficits.next();
    for x in 0..first.len() {
        if first[x].min(second[x]) > 0.0 {
            emit(x, x, first[x].min(second[x]));
        }
        let mut surplus = first[x] - second[x];
        while let Some((y, deficit)) = open.filter(|_| surplus > 0.0) {
            emit(x, y, surplus.min(deficit));
            open = if deficit > surplus { Some((y, deficit - surplus)) } else { deficits.next() };
            surplus -= deficit;
        }
    }
}

/// The laws, rescaled if rounding has moved their sums.
fn checked(laws: [&[f64]; 2]) -> Result<[Vec<f64>; 2]> {
    let [first, second] = laws.map(<[f64]>::len);
    require!(
        first == second,
        "the two laws must be on the same states, but they have {first} and {second} entries"
    );
    let sums = laws.map(|law| law.iter().sum::<f64>());
    for (which, name) in ["first", "second"].into_iter().enumerate() {
        for (x, &p) in laws[which].iter().enumerate() {
            require!(p >= 0.0, "the {name} law has {p} at position {x}, which is not a probability");
        }
        let sum = sums[which];
        require!((sum - 1.0).abs() <= ROUNDING, "the {name} law sums to {sum}, not 1");
    }
    Ok([0, 1].map(|which| laws[which].iter().map(|p| p / sums[which]).collect()))
}
