//! Running a coupling until its two copies meet.

use super::rule::CouplingRule;
use crate::control::Control;
use crate::error::Result;
use crate::random::Bits;

/// The most times at which the Hamming distance is kept.
const POINTS: usize = 512;

/// Hamming distances at the multiples of a stride, which doubles as time goes on. Later ones are 0 or unknown.
pub(super) struct Trace {
    pub stride: u64,
    pub distances: Vec<u64>,
}

impl Trace {
    fn thin(&mut self) {
        self.distances = self.distances.iter().copied().step_by(2).collect();
        self.stride *= 2;
    }

    /// Adds the distances of another run, at the times that both have.
    pub fn add(&mut self, mut other: Self) {
        while self.stride != other.stride {
            if self.stride < other.stride { self.thin() } else { other.thin() }
        }
        self.distances.resize(self.distances.len().max(other.distances.len()), 0);
        self.distances.iter_mut().zip(other.distances).for_each(|(sum, distance)| *sum += distance);
    }
}

/// Runs up to `steps` steps, each an update at a random variable or else a whole `scan`. Returns the trace, and the
/// time at which the copies met.
pub(super) fn run(
    rule: &CouplingRule,
    scan: Option<&[u32]>,
    [mut x, mut y]: [Vec<u16>; 2],
    steps: u64,
    mut bits: Bits,
    control: &Control,
) -> Result<(Trace, Option<u64>)> {
    let mut distance = x.iter().zip(&y).filter(|(a, b)| a != b).count() as u64;
    let mut trace = Trace { stride: 1, distances: vec![distance] };
    let mut time = 0;
    let mut updates = 0u64;
    let mut outcomes = Vec::new();
    while distance > 0 && time < steps {
        for turn in 0..scan.map_or(1, <[u32]>::len) {
            let v = scan.map_or_else(|| bits.below(x.len() as u32), |scan| scan[turn]) as usize;
            rule.outcomes([&x, &y], v, bits.below(rule.proposals(v).into()) as u16, &mut outcomes);
            let mut u = if outcomes.len() > 1 { bits.unit() } else { 0.0 };
            let is_drawn = |outcome: &&([u16; 2], f64)| {
                u -= outcome.1;
                u < 0.0
            };
            let [a, b] =
                outcomes.iter().find(is_drawn).or(outcomes.last()).expect("an update has an outcome").0;
            distance = distance + u64::from(a != b) - u64::from(x[v] != y[v]);
            (x[v], y[v]) = (a, b);
            updates += 1;
            if updates.is_multiple_of(1024) {
                control.check()?;
            }
        }
        time += 1;
        if time & (trace.stride - 1) == 0 {
            trace.distances.push(distance);
            if trace.distances.len() > POINTS {
                trace.thin();
            }
        }
    }
    Ok((trace, (distance == 0).then_some(time)))
}
