//! A window of an infinite lattice.
//!
//! Its values are a function of the key and the coordinates. They are worked out forward on boxes or, where a box has
//! too many dimensions, backward from each site.

use super::backward::{Backward, Sweeps, UPDATE_BYTES};
use super::forward::Patch;
use super::lattice::{LAST, Point, Region};
use super::noise::{Noise, RUN, Tile};
use super::unfinished;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::method::Options;
use crate::random::Key;
use crate::real::ln;
use crate::simd::dispatch;

/// What the forward pilot may cost at effort 1.
const PATIENCE: f64 = 6e8;
/// How many of the pilot's horizons a site gets before the run fails. The chance falls geometrically with each.
const BUDGET: f64 = 256.0;
/// The cost of one update in backward evaluation, which starts a stream for each.
const BACKWARD_UPDATE: f64 = 900.0;

pub(super) struct Infinite {
    pub noise: Noise,
    pub region: Region,
    /// The first horizon of forward evaluation, or `None` to evaluate backward.
    pub horizon: Option<u32>,
    most_sweeps: u32,
    memory: u64,
    /// The cost of a row.
    pub cost: f64,
}

impl Infinite {
    /// Settles reach and the way of evaluation by pilots on a fixed key, so a refusal says nothing of any row.
    pub fn new(
        noise: Noise,
        region: Region,
        rows: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        // A sweep looks at most three sites further, and none may lie past the addresses.
        let most_sweeps = (noise.lattice.extent() / 3).min(1 << 30) as u32;
        let mut own =
            Self { noise, region, horizon: None, most_sweeps, memory: options.memory, cost: f64::INFINITY };
        if own.noise.lattice.dimension() > 3 {
            own.cost = own.backward_pilot(options.effort, control)? * BACKWARD_UPDATE * region.volume();
        }
        let probe = Region::cube(&own.noise.lattice, 1 << (10 / own.noise.lattice.dimension()));
        let (mut sweeps, mut budget) = (4, (PATIENCE * options.effort).min(own.cost * rows as f64));
        loop {
            let (bytes, cost) = Patch::demands(&own.noise, probe, sweeps);
            budget -= cost;
            if budget < 0.0 || bytes > own.memory as f64 || sweeps > most_sweeps {
                let refusal = format!(
                    "no exact window of {} is in reach: the bounding chain needs {sweeps} sweeps or more, if it \
                     coalesces at all. Where several phases coexist it never does\n\
                     What would work: weaker couplings, or a larger effort in case the bound is only slow",
                    own.noise.lattice
                );
                return if own.cost.is_finite() { Ok(own) } else { Err(Error::OutOfReach(refusal.into())) };
            }
            let patch = Patch::run(&own.noise, probe, sweeps, Key::PILOT, control)?;
            if probe.runs(1).all(|point| patch.values(&point).next().flatten().is_some()) {
                break;
            }
            sweeps += sweeps / 4;
        }
        // The last of many sites is decided after a time that grows with the logarithm of their number.
        let growth =
            ln(8.0 * own.chunks().next().map_or(1.0, |chunk| chunk.volume())) / ln(8.0 * probe.volume());
        let horizon = ((f64::from(sweeps) * growth) as u32).clamp(2, most_sweeps);
        let bytes = own.chunks().next().map_or(0.0, |chunk| Patch::demands(&own.noise, chunk, 2 * horizon).0);
        if bytes > own.memory as f64 {
            let refusal = format!(
                "the window needs {:.0} MiB of memory, which is more than is allowed",
                (bytes / 1_048_576.0).ceil()
            );
            return if own.cost.is_finite() { Ok(own) } else { Err(Error::OutOfReach(refusal.into())) };
        }
        let cost = own.chunks().map(|chunk| Patch::demands(&own.noise, chunk, horizon).1).sum();
        if cost < own.cost {
            let limit = (BUDGET * options.effort.max(1.0) * f64::from(sweeps)) as u32;
            (own.horizon, own.cost, own.most_sweeps) = (Some(horizon), cost, limit.min(most_sweeps));
        }
        Ok(own)
    }

    /// The mean number of updates that one site takes, or infinity if that is large.
    fn backward_pilot(&self, effort: f64, control: &Control) -> Result<f64> {
        const TRIALS: u64 = 256;
        let (allowed, mut updates) = (((1e5 * effort) as u64).min(self.memory / UPDATE_BYTES), 0);
        for trial in 0..TRIALS {
            let mut sample = self.backward(Key::PILOT.block(trial), allowed - updates, control);
            if sample.value(Point::default())?.is_none() {
                return Ok(f64::INFINITY);
            }
            updates += sample.updates;
        }
        Ok(updates as f64 / TRIALS as f64)
    }

    fn backward<'a>(&'a self, key: Key, most_updates: u64, control: &'a Control) -> Backward<'a, Sites<'a>> {
        let sites = Sites { noise: &self.noise, moves: self.noise.lattice.moves(), key, control };
        Backward::new(sites, self.most_sweeps, most_updates, control)
    }

    /// The window in pieces of equal size that fit the cache.
    fn chunks(&self) -> impl Iterator<Item = Region> {
        let longest = (1 << (18 / self.noise.lattice.dimension())).max(32);
        let sides: Point = std::array::from_fn(|axis| {
            self.region.side(axis).div_ceil(self.region.side(axis).div_ceil(longest)) as i64
        });
        self.region.grid(sides).map(move |start| {
            Region { start, end: std::array::from_fn(|axis| start[axis] + sides[axis]) }.within(&self.region)
        })
    }

    /// The window of the sample that has this key, in row-major order.
    pub fn draw(&self, key: Key, control: &Control) -> Result<Vec<Option<bool>>> {
        let Some(first) = self.horizon else { return self.draw_backward(key, control) };
        let mut values = vec![None; self.region.volume() as usize];
        for chunk in self.chunks() {
            self.fill(&mut values, chunk, first, key, control)?;
        }
        // The few sites that are left come in clusters, which get boxes of their own.
        for line in self.region.runs(self.region.side(LAST)) {
            let (start, mut point) = (self.region.index(&line) as usize, line);
            for place in start..start + self.region.side(LAST) {
                let mut horizon = first;
                while values[place].is_none() {
                    if horizon == self.most_sweeps {
                        return Err(unfinished());
                    }
                    horizon = horizon.saturating_mul(2).min(self.most_sweeps);
                    let nearby = Region::at(point)
                        .padded(&self.noise.lattice, horizon.isqrt().into())
                        .within(&self.region);
                    self.fill(&mut values, nearby, horizon, key, control)?;
                }
                point[LAST] += 1;
            }
        }
        Ok(values)
    }

    /// Adds the values of a part of the window that a horizon decides.
    fn fill(
        &self,
        values: &mut [Option<bool>],
        part: Region,
        horizon: u32,
        key: Key,
        control: &Control,
    ) -> Result<()> {
        if Patch::demands(&self.noise, part, horizon).0 > self.memory as f64 {
            return Err(unfinished());
        }
        let patch = Patch::run(&self.noise, part, horizon, key, control)?;
        for line in part.runs(part.side(LAST)) {
            let known = &mut values[self.region.index(&line) as usize..][..part.side(LAST)];
            known.iter_mut().zip(patch.values(&line)).for_each(|(known, value)| *known = value.or(*known));
        }
        Ok(())
    }

    pub fn draw_backward(&self, key: Key, control: &Control) -> Result<Vec<Option<bool>>> {
        let fresh = || self.backward(key, self.memory / UPDATE_BYTES, control);
        let mut sample = fresh();
        let value = |point| {
            // Forgetting costs only time, since every number can be found again at its address.
            if sample.updates > (self.memory / UPDATE_BYTES / 16).min(1 << 18) {
                sample = fresh();
            }
            sample.value(point)?.ok_or_else(unfinished).map(Some)
        };
        self.region.runs(1).map(value).collect()
    }
}

/// The sweeps of one sample, site by site.
struct Sites<'a> {
    noise: &'a Noise,
    moves: Vec<Point>,
    key: Key,
    control: &'a Control,
}

impl Sweeps for Sites<'_> {
    type Site = Point;
    /// The rank, and the fewest and the most neighbours that can stand against a 1.
    type Visit = [u16; 3];

    fn visit(&mut self, site: Point, sweep: u32) -> Result<[u16; 3]> {
        let (number, mut tile) = (self.noise.number(&site), Tile::default());
        dispatch!(self.control.simd, simd => Noise::tile(simd, self.key, sweep, number, &mut tile));
        let bits = tile[number as usize % 1024 / RUN][number as usize % RUN];
        Ok([self.noise.rank(self.key, sweep, number, bits, self.control)?, 0, self.noise.degree()])
    }

    fn neighbor(&self, site: Point, slot: usize) -> Option<(Point, bool)> {
        let step = self.moves.get(slot)?;
        let neighbor = std::array::from_fn(|axis| site[axis] + step[axis]);
        Some((neighbor, self.noise.lattice.class(&neighbor) < self.noise.lattice.class(&site)))
    }

    fn read(&self, [_, fewest, most]: &mut [u16; 3], _: Point, _: usize, value: bool) {
        if value == self.noise.attractive { *most -= 1 } else { *fewest += 1 }
    }

    fn verdict(&self, &[rank, fewest, most]: &[u16; 3]) -> Option<bool> {
        (most < rank || fewest >= rank).then_some(most < rank)
    }

    fn settle(
        &self,
        &[rank, against, _]: &[u16; 3],
        _: Point,
        _: u32,
        _: impl Fn(Point) -> bool,
    ) -> Result<bool> {
        Ok(against < rank)
    }
}
