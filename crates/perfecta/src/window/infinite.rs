//! A window of an infinite lattice.
//!
//! Its values are a function of the key and the coordinates. They are worked out forward on boxes or, where a box has
//! too many dimensions, backward from each site.

use super::backward::{Backward, Sweeps, UPDATE_BYTES};
use super::forward::Patch;
use super::lattice::{LAST, Point, Region};
use super::lattice_pilot::{Limits, backward_updates, forward_sweeps, probe};
use super::noise::{Noise, NoiseTile, RUN};
use crate::control::Control;
use crate::error::{Advice, Error, Refusal, Result};
use crate::method::Options;
use crate::random::Key;
use crate::real::ln;
use crate::simd::dispatch;

/// What the forward pilot may cost at effort 1.
const PATIENCE: f64 = 6e8;
/// How many of the pilot's horizons must fit in memory around one site. Each divides the share of undecided sites by
/// about the thousand sites of the probe, so that fewer than 2^-64 of them need more.
const HORIZONS: u32 = 8;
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
    /// Settles reach and the way of evaluation.
    pub fn new(
        noise: Noise,
        region: Region,
        rows: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        // A sweep looks at most three sites further, and none may lie past the addresses.
        let most_sweeps = (noise.lattice.extent() / 3).min(1 << 30) as u32;
        let updates = backward_updates(&noise, most_sweeps).filter(|_| noise.lattice.dimension() > 3);
        let cost = updates.map_or(f64::INFINITY, |updates| updates * BACKWARD_UPDATE * region.volume());
        let mut own = Self { noise, region, horizon: None, most_sweeps, memory: options.memory, cost };
        match own.consider_forward((PATIENCE * options.effort).min(cost * rows as f64), control) {
            Err(Error::OutOfReach(_)) if updates.is_some() => Ok(own),
            outcome => outcome.map(|()| own),
        }
    }

    /// Takes forward evaluation if it is the cheaper way, and fails if it is out of reach.
    fn consider_forward(&mut self, budget: f64, control: &Control) -> Result<()> {
        let limits = Limits { budget, memory: self.memory, sweeps: self.most_sweeps / HORIZONS };
        let sweeps = forward_sweeps(&self.noise, limits, control)?.map_err(|sweeps| {
            let summary = format!(
                "no exact window of {} is in reach: the bounding chain needs {sweeps} sweeps or more, if it \
                 coalesces at all. Where several phases coexist it never does",
                self.noise.lattice
            );
            let advice = vec![
                Advice::Parameters("weaker couplings".into()),
                Advice::raise("effort", "in case the bound is only slow"),
            ];
            Error::OutOfReach(Refusal::with_advice(summary, advice, control.spelling()))
        })?;
        // The last of many sites is decided after a time that grows with the logarithm of their number.
        let chunk = self.chunks().next().expect("a window has a site");
        let growth = ln(8.0 * chunk.volume()) / ln(8.0 * probe(&self.noise).volume());
        let horizon = ((f64::from(sweeps) * growth) as u32).clamp(2, self.most_sweeps);
        let site = Region::at(Point::default());
        let mut last_horizon = HORIZONS * sweeps;
        let bytes = self.bytes(chunk, horizon).max(self.bytes(site, last_horizon));
        if bytes > self.memory as f64 {
            let mebibytes = (bytes / 1_048_576.0).ceil();
            let reason =
                format!("the window needs {mebibytes:.0} MiB of memory, which is more than is allowed");
            return Err(Error::out_of_reach(reason));
        }
        while last_horizon <= self.most_sweeps / 2 && self.bytes(site, 2 * last_horizon) <= self.memory as f64
        {
            last_horizon *= 2;
        }
        let cost = self.chunks().map(|chunk| Patch::demands(&self.noise, chunk, horizon).1).sum();
        if cost < self.cost {
            self.horizon = Some(horizon);
            self.most_sweeps = last_horizon;
            self.cost = cost;
        }
        Ok(())
    }

    /// The memory that it takes to run a horizon around a region.
    fn bytes(&self, region: Region, horizon: u32) -> f64 {
        Patch::demands(&self.noise, region, horizon).0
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
            let start = self.region.index(&line) as usize;
            let mut point = line;
            for place in start..start + self.region.side(LAST) {
                let mut horizon = first;
                while values[place].is_none() {
                    if horizon >= self.most_sweeps {
                        return Err(unfinished());
                    }
                    horizon = horizon.saturating_mul(2).min(self.most_sweeps);
                    let nearby = Region::at(point)
                        .padded(&self.noise.lattice, horizon.isqrt().into())
                        .within(&self.region);
                    let fits = self.bytes(nearby, horizon) <= self.memory as f64;
                    let part = if fits { nearby } else { Region::at(point) };
                    self.fill(&mut values, part, horizon, key, control)?;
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
        let patch = Patch::run(&self.noise, part, horizon, key, control)?;
        for line in part.runs(part.side(LAST)) {
            let known = &mut values[self.region.index(&line) as usize..][..part.side(LAST)];
            known.iter_mut().zip(patch.values(&line)).for_each(|(known, value)| *known = value.or(*known));
        }
        Ok(())
    }

    pub fn draw_backward(&self, key: Key, control: &Control) -> Result<Vec<Option<bool>>> {
        let sites = || Sites { noise: &self.noise, moves: self.noise.lattice.moves(), key, control };
        let fresh = || Backward::new(sites(), self.most_sweeps, u64::MAX, control);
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

/// The end of a run in which a site outlasts the last horizon. Planning leaves that a negligible chance.
fn unfinished() -> Error {
    Error::out_of_reach(
        "a site was still undecided at the last horizon that memory and addresses allow; keep the seed and allow more \
         memory, since keeping only the seeds that succeed would bias the rows",
    )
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
        let number = self.noise.number(&site);
        let mut tile = NoiseTile::default();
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
