//! The partition function, with an enclosure, and as an integer where the weights are integers.

use dashu_int::UBig;

use super::cost::{Price, Shape};
use super::pass::Pass;
use super::schedule::Schedule;
use super::task::{Task, Watch};
use crate::error::Result;
use crate::inference::number::{Float, Number, TERM_ROUNDINGS, whole};
use crate::inference::wide::Wide;
use crate::model::{Bond, Site, System, Table};
use crate::real::{Exact, Weight};

/// The most that the digits of an integer may cost at effort 1.
const LONGEST_INTEGER: f64 = 1.2e11;

/// The sum of the weights of all states, the constants included.
pub(crate) struct Partition {
    /// Bounds on its logarithm.
    pub ln: [f64; 2],
    /// Its value, if all weights are whole numbers and the digits are within reach.
    pub count: Option<UBig>,
    pub width: usize,
}

impl Task<'_> {
    /// The partition function, or the reason that it is out of reach.
    pub fn partition(&self, progress: &mut dyn FnMut(f64)) -> Result<Result<Partition, String>> {
        let price = |shape: &Shape| {
            let (fixed, tables) = shape.pass(shape.wide);
            let bytes = shape.records() + size_of::<Wide>() as f64 * shape.peak;
            Price { cost: fixed + tables, avoidable: tables, bytes }
        };
        let found = match self.order(&[], &price)? {
            Ok(found) => found,
            Err(reason) => return Ok(Err(reason)),
        };
        let (schedule, shape) = (found.schedule(self.system), &found.shape);
        let bounds = match self.enclose::<f64>(schedule, shape, progress)? {
            Some(bounds) => bounds,
            None => self.enclose::<Wide>(schedule, shape, progress)?.expect("wide numbers stay in range"),
        };
        let [low, high] = bounds.each_ref().map(Exact::ln);
        let slack = |ln: f64| if ln.is_finite() { 80.0 * f64::EPSILON * (1.0 + ln.abs()) } else { 0.0 };
        let count = match bounds.each_ref().map(Exact::as_f64) {
            [_, Some(0.0)] => Some(UBig::ZERO),
            _ if !is_whole(self.system) => None,
            _ if high < 35.0 && (&bounds[1] - &bounds[0]).to_f64() < 0.25 => {
                Some((bounds[0].to_f64().round() as u64).into())
            }
            _ => self.integer(schedule, shape, high, progress)?,
        };
        Ok(Ok(Partition { ln: [low - slack(low), high + slack(high)], count, width: shape.width }))
    }

    /// Bounds on the partition function, unless the numbers run out of range.
    fn enclose<N: Float>(
        &self,
        schedule: Schedule,
        shape: &Shape,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<[Exact; 2]>> {
        let (mut pass, mut watch) = (Pass::<N>::new(schedule, 0), Watch::new(shape.entries, progress));
        if !pass.run(0..schedule.tree.len(), self.control, |tile| watch.add(tile.totals.len()))? {
            return Ok(None);
        }
        let constants = self.system.constants();
        let factors = pass.roots.iter().map(|root| root.wide()).chain(constants.iter().map(Wide::of));
        let product = factors.fold(Wide::ONE, Wide::times).scaled(pass.twos).to_exact();
        let error = N::error(pass.roundings + TERM_ROUNDINGS * constants.len() as f64);
        Ok(Some([-error, error].map(|error| &product * &(&Exact::ONE + &error.into()))))
    }

    /// Counts in integers of any length, if that fits.
    fn integer(
        &self,
        schedule: Schedule,
        shape: &Shape,
        ln: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<UBig>> {
        let tree = schedule.tree;
        let free: f64 = schedule.sizes.iter().map(|&size| f64::from(size.next_power_of_two().ilog2())).sum();
        let words = free.max(ln * std::f64::consts::LOG2_E) / 64.0;
        // An entry is about as long as its subtree's share of the whole.
        let work = |step: usize| {
            let share = tree.subtree(step).len() as f64 / shape.steps;
            (schedule.entries(step) * schedule.size(step)) as f64 * (40.0 + 2.0 * words * share)
        };
        if (0..tree.len()).map(work).sum::<f64>() > self.options.effort * LONGEST_INTEGER
            || shape.records() + shape.peak * (48.0 + 9.0 * words) > self.options.memory as f64
        {
            return Ok(None);
        }
        let (mut pass, mut watch) = (Pass::<UBig>::new(schedule, 0), Watch::new(shape.entries, progress));
        pass.run(0..tree.len(), self.control, |tile| watch.add(tile.totals.len()))?;
        pass.roots.extend(self.system.constants().iter().map(|constant| UBig::of(constant, 0)));
        Ok(Some(product(&pass.roots)))
    }
}

/// Halving keeps the product of many numbers from taking quadratic time.
fn product(numbers: &[UBig]) -> UBig {
    match numbers {
        [] => UBig::ONE,
        [number] => number.clone(),
        _ => product(&numbers[..numbers.len() / 2]) * product(&numbers[numbers.len() / 2..]),
    }
}

/// Whether every weight is a whole number.
fn is_whole(system: &System) -> bool {
    let all = |weights: &[Weight]| weights.iter().all(|weight| whole(weight).is_some());
    let site = |site: &Site| if let Site::Weighted(weights) = site { all(weights) } else { true };
    let bond = |bond: &Bond| match bond {
        Bond::Equal(weight) => whole(weight).is_some(),
        Bond::Product { .. } => bond.is_trivial(),
        Bond::Table { entries, .. } => all(entries),
    };
    let table = |table: &Table| if let Table::Dense(entries) = table { all(entries) } else { true };
    system.sites().items().iter().all(site)
        && system.bonds().items().iter().all(bond)
        && system.factors().iter().all(|factor| table(&factor.table))
        && all(system.constants())
}
