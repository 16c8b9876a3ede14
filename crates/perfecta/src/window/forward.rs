//! The bounding chain on a box of a lattice, whose surroundings stay unknown.
//!
//! The bound holds every chain of the whole lattice, so a site that it decides has the value that coupling from the
//! past gives it there. The box and the horizon change only how many sites are decided.

use super::lattice::{LAST, Point, Region};
use super::noise::{Noise, NoiseTile, RUN};
use crate::control::Control;
use crate::error::Result;
use crate::random::Key;
use crate::simd::*;

/// A cell's low byte says whether it certainly holds 1, and its high byte whether it may. Sums count both at once.
const CERTAIN: u16 = 1;
const POSSIBLE: u16 = 1 << 8;

/// A box and the cells of its bound.
pub(super) struct Patch<'a> {
    noise: &'a Noise,
    /// The box with a frame of cells that are never updated.
    framed: Region,
    cells: Vec<u16>,
    ranks: Vec<u16>,
    /// The number of each run's first site with its place in `cells`, tile by tile.
    tiles: Vec<(u128, usize)>,
    /// The place of each run with the class of its first site.
    runs: Vec<(usize, usize)>,
}

impl<'a> Patch<'a> {
    /// The box in which this many sweeps are run for the sake of a region. Doubt spreads about as heat does.
    pub fn around(noise: &Noise, region: Region, horizon: u32) -> Region {
        let mut padded = region.padded(&noise.lattice, (2.4 * f64::from(horizon).sqrt()) as i64);
        padded.start[LAST] = Noise::run_start(padded.start[LAST]);
        padded.end[LAST] = Noise::run_start(padded.end[LAST] + RUN as i64 - 1);
        padded
    }

    /// The bytes and the nominal nanoseconds that [`Patch::run`] takes.
    pub fn demands(noise: &Noise, region: Region, horizon: u32) -> (f64, f64) {
        let inner = Self::around(noise, region, horizon);
        let update = 0.1 * f64::from(noise.degree() + 3);
        let bytes = 6.0 * inner.padded(&noise.lattice, 1).volume();
        (bytes, f64::from(horizon) * (update * inner.volume() + 300.0))
    }

    /// Runs sweeps `horizon` down to 1 around a region.
    pub fn run(noise: &'a Noise, region: Region, horizon: u32, key: Key, control: &Control) -> Result<Self> {
        let inner = Self::around(noise, region, horizon);
        let framed = inner.padded(&noise.lattice, 1);
        let size = framed.volume() as usize;
        let place = |point: &Point| framed.index(point) as usize;
        let mut tiles: Vec<_> = inner.runs(RUN).map(|point| (noise.number(&point), place(&point))).collect();
        tiles.sort_unstable();
        let runs = inner.runs(RUN).map(|point| (place(&point), noise.lattice.class(&point))).collect();
        let mut patch =
            Self { noise, framed, cells: vec![POSSIBLE; size], ranks: vec![0; size], tiles, runs };
        let stride =
            |step: &Point| framed.index(&std::array::from_fn(|axis| framed.start[axis] + step[axis]));
        let moves: Vec<isize> = noise.lattice.moves().iter().map(stride).collect();
        let thresholds: Vec<_> = noise.thresholds(control).collect();
        for sweep in (1..=horizon).rev() {
            control.check()?;
            dispatch!(control.simd, simd => patch.draw_ranks(simd, &thresholds, key, sweep, control))?;
            dispatch!(control.simd, simd => patch.sweep(simd, &moves));
        }
        Ok(patch)
    }

    /// The values of consecutive sites from this one on, where they are decided.
    pub fn values(&self, first: &Point) -> impl Iterator<Item = Option<bool>> {
        let cells = &self.cells[self.framed.index(first) as usize..];
        cells.iter().map(|&cell| (cell != POSSIBLE).then_some(cell != 0))
    }

    /// Whether every site of a region is decided.
    pub fn decides(&self, region: Region) -> bool {
        let length = region.side(LAST);
        region.runs(length).all(|line| self.values(&line).take(length).all(|value| value.is_some()))
    }

    #[inline(always)]
    fn draw_ranks<S: Simd>(
        &mut self,
        simd: S,
        thresholds: &[[u16; 2]],
        key: Key,
        sweep: u32,
        control: &Control,
    ) -> Result<()> {
        let mut tile = NoiseTile::default();
        let dropped = 16 - Noise::length(control);
        for runs in self.tiles.chunk_by(|a, b| a.0 >> 10 == b.0 >> 10) {
            Noise::tile(simd, key, sweep, runs[0].0, &mut tile);
            for &(number, place) in runs {
                let bits = &tile[number as usize % 1024 / RUN];
                let prefixes = u16x32::from_slice(simd, bits) >> dropped;
                let mut least = u16x32::splat(simd, 0);
                let mut most = u16x32::splat(simd, 0);
                for &[under, over] in thresholds {
                    least = prefixes.simd_lt(under).select(least + 1, least);
                    most = prefixes.simd_lt(over).select(most + 1, most);
                }
                let ranks = &mut self.ranks[place..][..RUN];
                least.store_slice(ranks);
                let mut unsure = least.simd_lt(most).to_bitmask();
                while unsure != 0 {
                    let lane = unsure.trailing_zeros() as usize;
                    ranks[lane] = self.noise.rank(key, sweep, number + lane as u128, bits[lane], control)?;
                    unsure &= unsure - 1;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, moves: &[isize]) {
        let classes = self.noise.lattice.classes();
        let zero = u16x32::splat(simd, 0);
        let certain = u16x32::splat(simd, CERTAIN);
        let possible = u16x32::splat(simd, POSSIBLE);
        let degree = u16x32::splat(simd, self.noise.degree());
        let attractive = self.noise.attractive;
        let pattern: [u16; RUN + 2] = std::array::from_fn(|lane| (lane % classes) as u16);
        for class in 0..classes as u16 {
            for &(place, phase) in &self.runs {
                let mut sum = zero;
                for &step in moves {
                    sum += u16x32::from_slice(simd, &self.cells[place.wrapping_add_signed(step)..][..RUN]);
                }
                // A site becomes 1 if fewer neighbours than its rank stand against that.
                let ones = sum & 0xff;
                let maybe = sum >> 8;
                let (fewest, most) = if attractive { (degree - maybe, degree - ones) } else { (ones, maybe) };
                let rank = u16x32::from_slice(simd, &self.ranks[place..][..RUN]);
                let new =
                    most.simd_lt(rank).select(certain, zero) | fewest.simd_lt(rank).select(possible, zero);
                let visited = u16x32::from_slice(simd, &pattern[phase..][..RUN]).simd_eq(class);
                let cells = &mut self.cells[place..][..RUN];
                visited.select(new, u16x32::from_slice(simd, cells)).store_slice(cells);
            }
        }
    }
}
