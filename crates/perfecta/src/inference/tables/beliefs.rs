//! Exact marginals, by a second pass from the roots to the leaves.
//!
//! The law of a step's scope, times the step's conditional law, is the law of its whole bucket. Summing that gives
//! the law of each child's scope. These are probabilities, so `f64` holds them whatever the weights are.

use super::partition::bounds;
use super::pass::{Pass, infeasible};
use super::schedule::Schedule;
use super::scheme::Scheme;
use super::watch::Watch;
use crate::control::Control;
use crate::error::Result;
use crate::inference::number::Float;
use crate::inference::tiling::{Tiling, held};
use crate::inference::wide::Wide;
use crate::inference::{Beliefs, Sums};
use crate::simd::dispatch;

impl Scheme {
    /// The laws of all variables and of some pairs of distinct ones that share a bucket. No subtree may be sliced.
    pub fn beliefs(
        &self,
        pairs: &[[usize; 2]],
        control: &Control,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Sums> {
        match self.both_passes::<f64>(pairs, control, progress)? {
            Some(sums) => Ok(sums),
            None => {
                Ok(self.both_passes::<Wide>(pairs, control, progress)?.expect("wide numbers stay in range"))
            }
        }
    }

    /// The beliefs, unless the numbers run out of range.
    fn both_passes<N: Float>(
        &self,
        pairs: &[[usize; 2]],
        control: &Control,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Sums>> {
        let watch = &mut Watch::new(2.0 * self.shape.entries, progress);
        let mut pass = Pass::<N>::keeping(self.schedule())?;
        if !pass.run(0..self.tree.len(), control, |tile| watch.add(tile.totals.len()))? {
            return Ok(None);
        }
        if pass.roots.iter().any(|root| root.wide() == Wide::ZERO) {
            return Err(infeasible());
        }
        let ln_z = Sums::ln_between(&bounds(&pass));
        let beliefs = dispatch!(control.simd, _ => descend(&mut pass, pairs, watch, control))?;
        Ok(Some(Sums { ln_z, count: None, width: Some(self.shape.width), beliefs: Some(beliefs) }))
    }
}

#[inline(always)]
fn descend<N: Float>(
    pass: &mut Pass<N>,
    pairs: &[[usize; 2]],
    watch: &mut Watch,
    control: &Control,
) -> Result<Beliefs> {
    let schedule = pass.schedule;
    let Schedule { system, tree, .. } = schedule;
    let mut beliefs = Beliefs { singles: vec![Vec::new(); tree.len()], pairs: vec![Vec::new(); pairs.len()] };
    let steps_of = |[u, v]: [usize; 2]| [tree.step(u).min(tree.step(v)), tree.step(u).max(tree.step(v))];
    let mut waiting: Vec<([usize; 2], usize)> = pairs.iter().copied().map(steps_of).zip(0..).collect();
    waiting.sort_unstable();
    // The laws of the scopes of the steps to come, on two stacks as the messages were.
    let mut laws = [Vec::<f64>::new(), Vec::new()];
    let (mut cursors, mut children, mut own, mut other) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut totals, mut joint) = (Vec::<N>::new(), Vec::new());
    for step in (0..tree.len()).rev() {
        pass.open(step);
        let (scope, side) = (tree.scope(step), tree.side(step));
        let [law, below] = laws.get_disjoint_mut([side, 1 - side]).expect("the two sides");
        law.extend(scope.is_empty().then_some(1.0));
        let asked = waiting.split_off(waiting.partition_point(|pair| pair.0[0] < step));
        children.clear();
        children.extend(tree.children(step));
        // The children's laws stay on the stack. Above them go the pairs' and the variable's own.
        let parts = children.iter().rev().map(|&child| held(scope, &tree.scope(child)[1..]));
        let parts = parts.chain(asked.iter().map(|pair| held(scope, &[pair.0[1] as u32]))).chain([0]);
        let Tiling { values, tile, entries, .. } = pass.bucket.tiling;
        cursors.clear();
        for held in parts {
            let cursor = pass.bucket.tiling.cursor(below.len(), held);
            below.resize(below.len() + values * cursor.stride, 0.0);
            cursors.push(cursor);
        }
        joint.resize(tile, 0.0);
        let top = law.len() - entries;
        for chances in law[top..].chunks_exact(tile) {
            pass.count(control)?;
            watch.add(tile);
            pass.bucket.multiply(&pass.stacks[1 - side]);
            let weights = &pass.bucket.weights;
            totals.clear();
            totals.extend_from_slice(&weights[..tile]);
            for weights in weights[tile..].chunks_exact(tile) {
                for (total, weight) in totals.iter_mut().zip(weights) {
                    *total = total.plus(weight);
                }
            }
            for (value, weights) in weights.chunks_exact(tile).enumerate() {
                let (joint, totals) = (&mut joint[..tile], &totals[..tile]);
                for entry in 0..tile {
                    joint[entry] = chances[entry] * weights[entry].share(totals[entry]);
                }
                for cursor in &cursors {
                    pass.bucket.tiling.scatter(cursor.pattern, joint, &mut below[cursor.window(value)]);
                }
            }
            pass.bucket.advance(&mut cursors);
        }
        law.truncate(top);
        let v = tree.variable(step);
        schedule.allowed(step, &mut own);
        beliefs.singles[v] = vec![0.0; system.size(v)];
        pop_law(below, own.iter().map(|&a| a.into()), own.len(), &mut beliefs.singles[v]);
        for &([_, later], index) in asked.iter().rev() {
            schedule.allowed(later, &mut other);
            let [first, second] = pairs[index].map(|u| system.size(u));
            let [across, down] = if pairs[index][0] == v { [second, 1] } else { [1, second] };
            let places =
                own.iter().flat_map(|&a| other.iter().map(move |&b| a as usize * across + b as usize * down));
            beliefs.pairs[index] = vec![0.0; first * second];
            pop_law(below, places, own.len() * other.len(), &mut beliefs.pairs[index]);
        }
    }
    Ok(beliefs)
}

/// Moves the top of a stack to some places of a law. Rounding has left its sum a little off 1.
fn pop_law(stack: &mut Vec<f64>, places: impl Iterator<Item = usize>, count: usize, law: &mut [f64]) {
    let top = stack.len() - count;
    let total: f64 = stack[top..].iter().sum();
    places.zip(stack.drain(top..)).for_each(|(place, chance)| law[place] = chance / total);
}
