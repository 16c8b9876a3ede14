//! Whether the bound of an infinite lattice dies out, and how fast. Pilots use a fixed key, so a refusal says nothing
//! of any row.

use super::forward::Patch;
use super::lattice::Region;
use super::noise::Noise;
use crate::control::Control;
use crate::error::Result;
use crate::method::Epsilon;
use crate::random::Key;
use crate::real::{exp, ln};

/// The most neighbours that backward evaluation may read in an update, on average.
const MOST_READS: f64 = 0.95;
/// The sites of the first probe, as a power of two.
const PROBE_BITS: usize = 10;
/// Undecided sites come in clusters whose side is about the square root of the sweeps. The second probe has room for
/// this many.
const CLUSTERS: f64 = 32.0;
/// The budget of the second probe, as a multiple of the first one's.
const CONFIRMATION_SHARE: f64 = 4.0;

/// What a pilot may use.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub budget: f64,
    pub memory: u64,
    pub sweeps: u32,
}

/// A bound on the mean number of updates that backward evaluation makes for a site, if it is sure to end.
///
/// An update reads its neighbours only if its number lies between the least and the greatest chance of a 1. With `m`
/// reads on average, the updates are a subcritical branching process. Each read goes back half a sweep, so a site is
/// undecided after `T` sweeps with chance at most `m^(2T - 1)`.
pub(super) fn backward_updates(noise: &Noise, most_sweeps: u32) -> Option<f64> {
    let reads = f64::from(noise.degree()) * noise.range();
    let ln_undecided = (2.0 * f64::from(most_sweeps) - 1.0) * ln(reads);
    (reads <= MOST_READS && ln_undecided <= ln(Epsilon::NEGLIGIBLE)).then(|| 1.0 / (1.0 - reads))
}

/// The first probe.
pub(super) fn probe(noise: &Noise) -> Region {
    Region::cube(&noise.lattice, 1 << (PROBE_BITS / noise.lattice.dimension()))
}

/// The sweeps that decide the first probe if the bound dies out, or else the sweeps at which the pilot gave up.
pub(super) fn forward_sweeps(noise: &Noise, limits: Limits, control: &Control) -> Result<Result<u32, u32>> {
    let found = first_to_decide(noise, |_| probe(noise), 4, 4, Key::PILOT, limits, control)?;
    // The bound dies out under Dobrushin's condition, and on a line, which has one Gibbs measure.
    let is_proved = f64::from(noise.degree()) * noise.influence() < 1.0 || noise.lattice.dimension() == 1;
    // In the plane, two monotone chains that do not meet differ at a large share of the sites.
    let is_monotone = noise.attractive || noise.lattice.classes() == 2;
    let is_conclusive = is_proved || is_monotone && noise.lattice.dimension() == 2;
    let (Ok(sweeps), false) = (found, is_conclusive) else { return Ok(found) };
    // Elsewhere, just past the threshold the undecided sites last for ever, but are so sparse that a small
    // probe can miss them.
    let clusters_along = exp(ln(CLUSTERS) / noise.lattice.dimension() as f64);
    let wide =
        |horizon: u32| Region::cube(&noise.lattice, (clusters_along * f64::from(horizon).sqrt()) as i64);
    let limits = Limits { budget: CONFIRMATION_SHARE * limits.budget, ..limits };
    let confirmed = first_to_decide(noise, wide, 2 * sweeps, 2, Key::PILOT.block(1), limits, control)?;
    Ok(confirmed.map(|_| sweeps))
}

/// The first horizon that decides all of its region, or else the first past the limits. Each is longer than the one
/// before by one part in `parts`.
fn first_to_decide(
    noise: &Noise,
    region: impl Fn(u32) -> Region,
    mut horizon: u32,
    parts: u32,
    key: Key,
    mut limits: Limits,
    control: &Control,
) -> Result<Result<u32, u32>> {
    loop {
        let region = region(horizon);
        let (bytes, cost) = Patch::demands(noise, region, horizon);
        limits.budget -= cost;
        if limits.budget < 0.0 || bytes > limits.memory as f64 || horizon > limits.sweeps {
            return Ok(Err(horizon));
        }
        if Patch::run(noise, region, horizon, key, control)?.decides(region) {
            return Ok(Ok(horizon));
        }
        horizon += horizon / parts;
    }
}
