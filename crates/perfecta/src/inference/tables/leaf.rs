//! A variable on which nothing later depends. It needs no table, since its terms alone give its law.

use super::schedule::Schedule;
use crate::real;

/// Larger sums of logarithms would make the margins too wide.
const LARGEST_SUM: f64 = 1e4;

/// The logarithms of the terms of a step that has only bonds, and no children.
pub(crate) struct Leaf {
    site: Vec<f64>,
    /// Each neighbour with its bond, a row for each of the neighbour's ranks.
    bonds: Vec<(usize, Vec<f64>)>,
    /// A bound on the error of a running sum of its chances.
    pub error: f64,
}

impl Leaf {
    /// Whether a step is of this kind.
    pub fn is_at(schedule: Schedule, step: usize) -> bool {
        schedule.tree.subtree(step).len() == 1
            && schedule.system.factors_at(schedule.tree.variable(step)).is_empty()
    }

    /// The leaf at a step, if it is one and its terms are not too strong.
    pub fn new(schedule: Schedule, step: usize) -> Option<Self> {
        if !Self::is_at(schedule, step) {
            return None;
        }
        let v = schedule.tree.variable(step);
        let sites = schedule.system.sites();
        let site: Vec<f64> = sites[v].support().map(|own| sites[v].ln(own)).collect();
        let mut bonds = Vec::new();
        for link in schedule.system.links(v) {
            let row = |other| sites[v].support().map(move |own| link.ln(own, other));
            bonds.push((link.neighbor, sites[link.neighbor].support().flat_map(row).collect::<Vec<_>>()));
        }
        let magnitude = |logs: &Vec<f64>| {
            1.0 + logs.iter().filter(|log| log.is_finite()).fold(0.0, |most, log| log.abs().max(most))
        };
        let largest: f64 = bonds.iter().map(|(_, logs)| logs).chain([&site]).map(magnitude).sum();
        // A logarithm is off by 256 roundings of its size, and that moves a share by twice as much.
        let error = 4.0 * f64::EPSILON * ((256 + bonds.len()) as f64 * largest + (16 + site.len()) as f64);
        (largest <= LARGEST_SUM).then_some(Self { site, bonds, error })
    }

    /// The running sums of the weights of its values, the largest of which is 1, given its neighbours' ranks.
    #[inline]
    pub fn sums(&self, rank: impl Fn(usize) -> u16, sums: &mut Vec<f64>) {
        sums.clone_from(&self.site);
        for (neighbor, logs) in &self.bonds {
            let row = &logs[usize::from(rank(*neighbor)) * sums.len()..];
            sums.iter_mut().zip(row).for_each(|(sum, log)| *sum += log);
        }
        let largest = sums.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mut total = 0.0;
        for sum in sums {
            total += if *sum < largest { real::exp(*sum - largest) } else { 1.0 };
            *sum = total;
        }
    }
}
