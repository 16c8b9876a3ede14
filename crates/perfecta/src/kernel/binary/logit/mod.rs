//! Heat-bath for binary pairwise systems with any weights.
//!
//! A lane becomes 1 when `logit U` is below the sum of its log-odds. Both sides are computed in `f32` with a margin
//! that covers every rounding. Inside the margin a lane whose neighbours are all known is settled exactly, and any
//! other stays undecided, which only widens a bound.

mod lookup;
mod table;

use std::sync::Arc;

use lookup::{Lookup, MOST_LINKS};
use table::{LogitTable, TilePlace};

use crate::chain::conditional;
use crate::kernel::layout::{LANES, Layout};
use crate::kernel::tiled::{Tile, TileRule, Tiled};
use crate::kernel::{Kernel, Sweep, lanes_of};
use crate::model::System;
use crate::random::Stream;
use crate::simd::*;

const TILE_COST: f64 = 12.0;
const SLOT_COST: f64 = 2.0;
/// What a [`Lookup`] saves of those costs.
const LOOKUP_SAVING: f64 = 0.6;
/// The bits of a cell: which values it may hold.
const MAY_BE: [u8; 2] = [1, 2];

/// The kernel for bounds or for real chains, if the system has [`System::log_odds`].
pub(in crate::kernel) fn kernel<const BOUND: bool>(
    system: &Arc<System>,
    rows: u64,
) -> Option<Arc<dyn Kernel>> {
    let views = system.log_odds()?;
    let layout = Layout::choose(system.graph(), rows, TILE_COST, SLOT_COST);
    let table = LogitTable::new(system, &views, &layout, BOUND && (layout.across || rows >= 128));
    let looked_up = layout.degrees().filter(|&(tile, _)| matches!(table.sources[tile], TilePlace::Lookup(_)));
    let saved: f64 = looked_up.map(|(_, links)| LOOKUP_SAVING * (TILE_COST + SLOT_COST * links as f64)).sum();
    let (system, sweep_cost) = (system.clone(), layout.cost(TILE_COST, SLOT_COST) - saved);
    Some(if layout.across {
        Arc::new(Tiled { rule: Logit::<BOUND, LANES> { system, table }, layout, sweep_cost })
    } else {
        Arc::new(Tiled { rule: Logit::<BOUND, 1> { system, table }, layout, sweep_cost })
    })
}

/// `WIDTH` is the number of distinct values in a line of the table: one per lane, or one for all.
struct Logit<const BOUND: bool, const WIDTH: usize> {
    system: Arc<System>,
    table: LogitTable,
}

impl<const BOUND: bool, const WIDTH: usize> TileRule for Logit<BOUND, WIDTH> {
    type Cell = u8;
    const ACROSS: bool = WIDTH > 1;
    const UNROLLS: bool = BOUND;
    const NAME: &'static str = "logit";
    const ABSENT: u8 = 0;
    const UNKNOWN: u8 = MAY_BE[0] | MAY_BE[1];

    fn cell(value: u16) -> u8 {
        MAY_BE[value as usize]
    }

    fn value(cell: u8) -> u16 {
        u16::from(cell >> 1)
    }

    #[inline(always)]
    fn update<S: Simd, const D: usize>(
        &self,
        simd: S,
        tile: Tile<u8>,
        stream: &mut Stream,
    ) -> ([u8; LANES], u32) {
        let length = tile.sweep.trusted_bits(16);
        let prefixes = stream.word(simd).bitcast::<u16x32<S>>() >> (16 - length);
        let (mut is, vague) = match self.table.sources[tile.index] {
            TilePlace::Lookup(index) if BOUND && D <= MOST_LINKS => {
                by_lookup(simd, tile, &self.table.lookups[index as usize], prefixes, length)
            }
            TilePlace::Lines(own, links) => self.by_sums(simd, tile, [own, links], prefixes, length),
            TilePlace::Lookup(_) => unreachable!("only bounds with few links are looked up"),
        };
        let unsettled = u64::from(tile.used) & !(is[0] | is[1] | vague);
        if unsettled != 0 {
            let around = (tile.layout, tile.cells, tile.sweep);
            let ones = self.settle(tile.index, around, unsettled, prefixes.to_array(), length);
            is = [is[0] | unsettled & !ones, is[1] | ones];
        }
        let cells = mask8x32::from_bitmask(simd, is[0])
            .select(u8x32::splat(simd, MAY_BE[0]), u8x32::splat(simd, Self::UNKNOWN));
        let cells = mask8x32::from_bitmask(simd, is[1]).select(u8x32::splat(simd, MAY_BE[1]), cells);
        (cells.to_array(), (tile.used & !(is[0] | is[1]) as u32).count_ones())
    }
}

/// The lanes that become 0 and those that become 1, then those with a neighbour that is not known.
type Decision = ([u64; 2], u64);

#[inline(always)]
fn by_lookup<S: Simd>(
    simd: S,
    tile: Tile<u8>,
    lookup: &Lookup,
    prefixes: u16x32<S>,
    length: u32,
) -> Decision {
    let (mut sets, mut seen) = ([Lookup::empty_set(simd); 2], u8x32::splat(simd, 0));
    for link in 0..tile.slots.len().min(MOST_LINKS) {
        let cells = u8x32::simd_from(simd, *tile.read(tile.slots[link]));
        let favoring: u8x32<S> = u32x8::splat(simd, lookup.favoring[link]).bitcast();
        sets[0] = Lookup::with_link(simd, sets[0], link, cells.simd_eq(favoring).to_bitmask());
        sets[1] = Lookup::with_link(simd, sets[1], link, (cells & favoring).simd_ne(0).to_bitmask());
        seen = seen.max(cells);
    }
    let least = prefixes << (16 - length);
    let is = lookup.decide(simd, sets, [least, least | (u32::from(u16::MAX) >> length) as u16]);
    (is, seen.simd_gt(MAY_BE[1]).to_bitmask())
}

impl<const BOUND: bool, const WIDTH: usize> Logit<BOUND, WIDTH> {
    #[inline(always)]
    fn by_sums<S: Simd>(
        &self,
        simd: S,
        tile: Tile<u8>,
        [own, links]: [u32; 2],
        prefixes: u16x32<S>,
        length: u32,
    ) -> Decision {
        let own = &self.table.own.as_chunks::<WIDTH>().0[own as usize..][..2];
        let links = &self.table.links.as_chunks::<WIDTH>().0[links as usize..][..2 * tile.slots.len()];
        let mut low = [half_line(simd, &own[0], 0), half_line(simd, &own[0], 1)];
        let mut high = [half_line(simd, &own[1], 0), half_line(simd, &own[1], 1)];
        let mut seen = u8x32::splat(simd, 0);
        for (&slot, given) in tile.slots.iter().zip(links.as_chunks::<2>().0) {
            let cells = u8x32::simd_from(simd, *tile.read(slot));
            let may =
                [(cells & MAY_BE[0]).simd_ne(0).to_bitmask(), (cells & MAY_BE[1]).simd_ne(0).to_bitmask()];
            seen = seen.max(cells);
            for half in 0..2 {
                let (zero, one) = (half_line(simd, &given[0], half), half_line(simd, &given[1], half));
                let may_be_zero = mask32x16::from_bitmask(simd, may[0] >> (16 * half));
                let may_be_one = mask32x16::from_bitmask(simd, may[1] >> (16 * half));
                let a = may_be_zero.select(zero, if BOUND { one } else { f32x16::splat(simd, 0.0) });
                let b = may_be_one.select(one, if BOUND { zero } else { a });
                low[half] += if BOUND { a.min(b) } else { b };
                high[half] += if BOUND { a.max(b) } else { b };
            }
        }
        let (mut is, halves) = ([0, 0], <[u32x16<S>; 2]>::from(prefixes.widen()));
        for half in 0..2 {
            // U lies between below / total and (below + 1) / total, where total = below + 1 + above.
            let (below, others): (f32x16<S>, _) =
                (halves[half].cast_signed().to_float(), ((1 << length) - 1) as f32);
            let above = f32x16::splat(simd, others) - below;
            let logit = ln(simd, (below + 0.5) / (above + 0.5));
            let margin = f32x16::splat(simd, 0.501 * others) / (below * above) + 2.0 * LN_ERROR;
            is[0] |= (logit - margin).simd_ge(high[half]).to_bitmask() << (16 * half);
            is[1] |= (logit + margin).simd_le(low[half]).to_bitmask() << (16 * half);
        }
        (is, seen.simd_gt(MAY_BE[1]).to_bitmask())
    }

    /// Which of these lanes of a tile become 1, by the exact update.
    #[cold]
    fn settle(
        &self,
        tile: usize,
        (layout, cells, sweep): (&Layout, &[u8], &Sweep),
        lanes: u64,
        prefixes: [u16; LANES],
        length: u32,
    ) -> u64 {
        lanes_of(lanes).fold(0, |ones, lane| {
            let (v, row) = layout.place(tile, lane);
            let value =
                |u| Some(cells[layout.cell(u, row)]).filter(|&cell| cell != Self::ABSENT).map(Self::value);
            let mut weights = conditional(&self.system, v, value);
            weights.reverse();
            let is_one =
                sweep.uniform(prefixes[lane].into(), length, [v, row, 0]).is_below_share(&weights, 1);
            // Only cancellation stops a comparison.
            ones | u64::from(is_one == Ok(true)) << lane
        })
    }
}

#[inline(always)]
fn half_line<S: Simd, const WIDTH: usize>(simd: S, line: &[f32; WIDTH], half: usize) -> f32x16<S> {
    if WIDTH == 1 { f32x16::splat(simd, line[0]) } else { f32x16::from_slice(simd, &line[16 * half..][..16]) }
}
