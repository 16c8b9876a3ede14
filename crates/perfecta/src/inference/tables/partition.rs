//! The partition function, with an enclosure, and as an integer where the weights are integers.

use dashu_int::UBig;

use super::pass::Pass;
use super::scheme::Scheme;
use super::watch::Watch;
use crate::control::Control;
use crate::error::Result;
use crate::inference::Sums;
use crate::inference::number::{Float, Number, TERM_ROUNDINGS};
use crate::inference::wide::Wide;
use crate::real::Exact;

/// The most that the digits of an integer may cost at effort 1.
const LONGEST_INTEGER: f64 = 1.2e11;

impl Scheme {
    /// The partition function. It is given as an integer too, if it is one and `memory` and `effort` allow.
    pub fn partition(
        &self,
        memory: u64,
        effort: f64,
        control: &Control,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Sums> {
        let bounds = match self.sum::<f64>(control, progress)? {
            Some(pass) => bounds(&pass),
            None => bounds(&self.sum::<Wide>(control, progress)?.expect("wide numbers stay in range")),
        };
        let ln_z = Sums::ln_between(&bounds);
        let count = match bounds.each_ref().map(Exact::as_f64) {
            [_, Some(0.0)] => Some(UBig::ZERO),
            _ if !self.system.has_whole_weights() => None,
            _ if ln_z[1] < 35.0 && (&bounds[1] - &bounds[0]).to_f64() < 0.25 => {
                Some((bounds[0].to_f64().round() as u64).into())
            }
            _ if !self.affords_integers(ln_z[1], memory, effort) => None,
            _ => {
                let mut factors = self.sum::<UBig>(control, progress)?.expect("integers stay in range").roots;
                factors.extend(self.system.constants().iter().map(|constant| UBig::of(constant, 0)));
                Some(product(&factors))
            }
        };
        Ok(Sums { ln_z, count, width: Some(self.shape.width), beliefs: None })
    }

    /// A finished pass, unless the numbers run out of range.
    fn sum<N: Number>(
        &self,
        control: &Control,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Pass<'_, N>>> {
        let sum = |control: &Control, progress: &mut dyn FnMut(f64)| {
            let mut pass = Pass::<N>::new(self.schedule(), 0);
            let mut watch = Watch::new(self.shape.entries, progress);
            Ok(pass.run(0..self.tree.len(), control, |tile| watch.add(tile.totals.len()))?.then_some(pass))
        };
        // Slices are shared among threads, and `progress` belongs to this one.
        if self.shape.slices_cost > 0.0 && control.thread_count() > 1 {
            control.alone(self.shape.slices_cost, |control| sum(control, &mut |_| {}))
        } else {
            sum(control, progress)
        }
    }

    /// Whether a count of about `e^ln` can be made in integers of any length.
    fn affords_integers(&self, ln: f64, memory: u64, effort: f64) -> bool {
        let Self { tree, shape, .. } = self;
        let schedule = self.schedule();
        let free: f64 = self.sizes.iter().map(|&size| f64::from(size.next_power_of_two().ilog2())).sum();
        let words = free.max(ln * std::f64::consts::LOG2_E) / 64.0;
        // An entry is about as long as its subtree's share of the whole.
        let work = |step: usize| {
            let share = tree.subtree(step).len() as f64 / shape.steps;
            schedule.entries(step) as f64 * schedule.size(step) as f64 * (40.0 + 2.0 * words * share)
        };
        (0..tree.len()).map(work).sum::<f64>() <= effort * LONGEST_INTEGER
            && shape.records() + shape.peak * (48.0 + 9.0 * words) <= memory as f64
    }
}

/// Bounds on the partition function, the constants included, from a finished pass.
pub(super) fn bounds<N: Float>(pass: &Pass<N>) -> [Exact; 2] {
    let constants = pass.schedule.system.constants();
    let factors = pass.roots.iter().map(|root| root.wide()).chain(constants.iter().map(Wide::of));
    let product = factors.fold(Wide::ONE, Wide::times).scaled(pass.twos).to_exact();
    let error = N::error(pass.roundings + TERM_ROUNDINGS * constants.len() as f64);
    [-error, error].map(|error| &product * &(&Exact::ONE + &error.into()))
}

/// Halving keeps the product of many numbers from taking quadratic time.
fn product(numbers: &[UBig]) -> UBig {
    match numbers {
        [] => UBig::ONE,
        [number] => number.clone(),
        _ => product(&numbers[..numbers.len() / 2]) * product(&numbers[numbers.len() / 2..]),
    }
}
