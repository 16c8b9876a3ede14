//! Heat-bath for proper colourings: each lane takes a uniform colour that its neighbours do not hold.
//!
//! A cell is a colour's number, so the cost does not depend on how many colours there are.

use std::sync::Arc;

use super::layout::{LANES, Layout};
use super::tiled::{Rule, Tile, Tiled};
use super::{Kernel, lanes_of};
use crate::error::Result;
use crate::model::{Site, System};
use crate::random::Stream;
use crate::simd::*;

const TILE_COST: f64 = 3.0;
const SLOT_COST: f64 = 0.6;
/// Sorting costs the square of the degree. Past this, trial and error is cheaper.
const MOST_SORTED: usize = 16;

pub(super) fn kernel(system: &Arc<System>, rows: u64) -> Arc<dyn Kernel> {
    let (layout, q) = (Layout::choose(system.graph(), rows, TILE_COST, SLOT_COST), system.max_size());
    let mut sweep_cost = layout.cost(TILE_COST, SLOT_COST);
    let sortable = |tile| {
        let degree = layout.slots(tile).len();
        let unlisted = layout.sites(tile).iter().all(|&v| system.sites()[v as usize] == Site::Flat(q));
        let sortable =
            unlisted && degree < q && (degree <= MOST_SORTED / 2 || degree <= MOST_SORTED && q < 8 * degree);
        sweep_cost += if sortable {
            0.2 * (degree * degree.saturating_sub(4)) as f64
        } else {
            30.0 + 2.0 * degree as f64
        };
        sortable
    };
    let rule = Coloring {
        system: system.clone(),
        q: q as u16,
        sortable: (0..layout.tiles()).map(sortable).collect(),
    };
    Arc::new(Tiled { rule, layout, sweep_cost })
}

struct Coloring {
    system: Arc<System>,
    q: u16,
    sortable: Vec<bool>,
}

impl Rule for Coloring {
    type Cell = u16;
    const NAME: &'static str = "coloring";
    const ABSENT: u16 = u16::MAX;
    const UNKNOWN: u16 = u16::MAX;

    fn cell(value: u16) -> u16 {
        value
    }

    fn value(cell: u16) -> u16 {
        cell
    }

    #[inline(always)]
    fn update<S: Simd>(&self, simd: S, tile: Tile<u16>, stream: &mut Stream) -> Result<([u16; LANES], u32)> {
        let blank = u16x32::splat(simd, 0);
        // A constant degree keeps the colours in registers.
        let colors = match tile.layout.slots(tile.index).len() {
            _ if !self.sortable[tile.index] => self.by_trial(simd, tile, stream),
            1 => self.by_rank(simd, tile, stream, &mut [blank; 1]),
            2 => self.by_rank(simd, tile, stream, &mut [blank; 2]),
            3 => self.by_rank(simd, tile, stream, &mut [blank; 3]),
            4 => self.by_rank(simd, tile, stream, &mut [blank; 4]),
            5 => self.by_rank(simd, tile, stream, &mut [blank; 5]),
            6 => self.by_rank(simd, tile, stream, &mut [blank; 6]),
            degree => self.by_rank(simd, tile, stream, &mut [blank; MOST_SORTED][..degree]),
        };
        Ok((colors.to_array(), 0))
    }
}

impl Coloring {
    /// Draws a rank among the free colours, then steps it over the taken ones in ascending order.
    #[inline(always)]
    fn by_rank<S: Simd>(
        &self,
        simd: S,
        tile: Tile<u16>,
        stream: &mut Stream,
        taken: &mut [u16x32<S>],
    ) -> u16x32<S> {
        let first = tile.layout.slots(tile.index).start;
        for slot in 0..taken.len() {
            let mut color = u16x32::simd_from(simd, tile.layout.read(first + slot, tile.cells));
            for earlier in &mut taken[..slot] {
                (*earlier, color) = (color.min(*earlier), color.max(*earlier));
            }
            taken[slot] = color;
        }
        let absent = u16x32::splat(simd, Self::ABSENT);
        let (mut free, mut previous) = (u16x32::splat(simd, self.q), absent);
        for color in taken.iter_mut() {
            (*color, previous) = (color.simd_eq(previous).select(absent, *color), *color);
            free = color.simd_eq(absent).select(free, free - 1);
        }
        let mut color = below(simd, free, tile.layout.used(tile.index), stream);
        for &taken in taken.iter() {
            color = color.simd_ge(taken).select(color + 1, color);
        }
        color
    }

    /// Draws from each lane's list until no neighbour holds the colour.
    #[inline(always)]
    fn by_trial<S: Simd>(&self, simd: S, tile: Tile<u16>, stream: &mut Stream) -> u16x32<S> {
        let Tile { index, layout, cells, .. } = tile;
        let list = |lane| match &self.system.sites()[layout.place(index, lane).0] {
            Site::List { allowed, .. } => Some(&**allowed),
            _ => None,
        };
        let (mut pending, mut listed, mut sizes) = (layout.used(index), 0, [self.q; LANES]);
        for lane in lanes_of(if layout.across { pending.into() } else { 1 }) {
            if let Some(list) = list(lane) {
                let lanes = if layout.across { lane..lane + 1 } else { 0..LANES };
                listed |= u32::MAX >> (LANES - lanes.len()) << lane;
                sizes[lanes].fill(list.len() as u16);
            }
        }
        let mut colors = u16x32::splat(simd, 0);
        while pending != 0 {
            let mut trial = below(simd, u16x32::simd_from(simd, sizes), pending, stream);
            for lane in lanes_of((pending & listed).into()) {
                trial[lane] = list(lane).map_or(0, |list| list[trial[lane] as usize]);
            }
            // The least difference from any neighbour is zero where the colour is taken.
            let mut nearest = u16x32::splat(simd, 1);
            for slot in layout.slots(index) {
                nearest = nearest.min(trial ^ u16x32::simd_from(simd, layout.read(slot, cells)));
            }
            colors = mask16x32::from_bitmask(simd, pending.into()).select(trial, colors);
            pending &= nearest.simd_eq(0).to_bitmask() as u32;
        }
        colors
    }
}

/// An exactly uniform number below `count` in each of the `wanted` lanes, by Lemire's multiplication with rejection.
#[inline(always)]
fn below<S: Simd>(simd: S, count: u16x32<S>, wanted: u32, stream: &mut Stream) -> u16x32<S> {
    let mut bits: u16x32<S> = stream.word(simd).bitcast();
    loop {
        let low = bits * count;
        let suspect = low.simd_lt(count).to_bitmask() as u32 & wanted;
        let rejected = if suspect == 0 { 0 } else { rejected(suspect, low.to_array(), count.to_array()) };
        if rejected == 0 {
            return mul_high(simd, bits, count);
        }
        bits = mask16x32::from_bitmask(simd, rejected).select(stream.word(simd).bitcast(), bits);
    }
}

#[cold]
fn rejected(suspect: u32, low: [u16; LANES], count: [u16; LANES]) -> u64 {
    let surplus = |lane: &usize| low[*lane] < count[*lane].wrapping_neg() % count[*lane];
    lanes_of(suspect.into()).filter(surplus).fold(0, |mask, lane| mask | 1 << lane)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Key, Purpose};

    #[test]
    fn a_count_near_the_word_size_is_still_uniform() {
        // Without rejection, a third of these numbers would be half again as likely as the others.
        const COUNT: usize = 24_576;
        let mut stream = Stream::new(Key::new(1, 0).address(Purpose::Update, 0, 0));
        let mut residues = [0u32; 3];
        for _ in 0..30_000 {
            let draws = dispatch!(SimdLevel::best(), simd => below(simd, u16x32::splat(simd, COUNT as u16), u32::MAX, &mut stream).to_array());
            draws.iter().for_each(|&draw| residues[draw as usize % 3] += 1);
        }
        // The standard deviation is 462.
        assert!(residues.iter().all(|count| count.abs_diff(320_000) < 5 * 462), "{residues:?}");
    }
}
