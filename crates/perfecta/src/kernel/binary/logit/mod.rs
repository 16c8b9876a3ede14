//! Heat-bath for binary pairwise systems with any weights.
//!
//! A lane becomes 1 when `logit U` is below the sum of its log-odds. Both sides are computed in `f32` with a margin
//! that covers every rounding. Inside the margin a lane whose neighbours are all known is settled exactly, and any
//! other stays undecided, which only widens a bound.

mod lookup;
mod table;

use std::sync::Arc;

use lookup::MOST_LINKS;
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
        let Decision { is_zero, is_one, widest } = match self.table.sources[tile.index] {
            TilePlace::Lookup(index) if BOUND && D <= MOST_LINKS => {
                self.table.lookups[index as usize].decide(simd, tile, prefixes, length)
            }
            TilePlace::Lines(own, links) => self.by_sums(simd, tile, [own, links], prefixes, length),
            TilePlace::Lookup(_) => unreachable!("only bounds with few links are looked up"),
        };
        let cells = is_zero.select(u8x32::splat(simd, MAY_BE[0]), u8x32::splat(simd, Self::UNKNOWN));
        let mut cells = is_one.select(u8x32::splat(simd, MAY_BE[1]), cells);
        let open = tile.used & !(is_zero | is_one).to_bitmask() as u32;
        let vague = widest.simd_eq(Self::UNKNOWN).to_bitmask() as u32;
        if open & !vague != 0 {
            let around = (tile.layout, tile.cells, tile.sweep);
            let settled =
                self.settle(tile.index, around, open & !vague, cells.to_array(), prefixes.to_array(), length);
            cells = u8x32::simd_from(simd, settled);
        }
        (cells.to_array(), (open & vague).count_ones())
    }
}

/// What the first bits of the lanes' numbers tell.
struct Decision<S: Simd> {
    is_zero: mask8x32<S>,
    is_one: mask8x32<S>,
    /// The largest cell among each lane's neighbours, which is unknown if any is.
    widest: u8x32<S>,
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
    ) -> Decision<S> {
        let own = &self.table.own.as_chunks::<WIDTH>().0[own as usize..][..2];
        let links = &self.table.links.as_chunks::<WIDTH>().0[links as usize..][..2 * tile.slots.len()];
        let mut low = [half_line(simd, &own[0], 0), half_line(simd, &own[0], 1)];
        let mut high = [half_line(simd, &own[1], 0), half_line(simd, &own[1], 1)];
        let mut widest = u8x32::splat(simd, 0);
        for (&slot, given) in tile.slots.iter().zip(links.as_chunks::<2>().0) {
            let cells = tile.read(slot);
            widest = widest.max(u8x32::simd_from(simd, *cells));
            for half in 0..2 {
                let (zero, one) = (half_line(simd, &given[0], half), half_line(simd, &given[1], half));
                let cells = widen_bytes(simd, &cells.as_chunks().0[half]);
                let may_be_zero = (cells & u32::from(MAY_BE[0])).simd_ne(0);
                let may_be_one = (cells & u32::from(MAY_BE[1])).simd_ne(0);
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
        Decision {
            is_zero: mask8x32::from_bitmask(simd, is[0]),
            is_one: mask8x32::from_bitmask(simd, is[1]),
            widest,
        }
    }

    /// The new cells of a tile, with these lanes set by the exact update.
    #[cold]
    fn settle(
        &self,
        tile: usize,
        (layout, cells, sweep): (&Layout, &[u8], &Sweep),
        lanes: u32,
        mut new: [u8; LANES],
        prefixes: [u16; LANES],
        length: u32,
    ) -> [u8; LANES] {
        for lane in lanes_of(lanes.into()) {
            let (v, row) = layout.place(tile, lane);
            let value =
                |u| Some(cells[layout.cell(u, row)]).filter(|&cell| cell != Self::ABSENT).map(Self::value);
            let mut weights = conditional(&self.system, v, value);
            weights.reverse();
            let is_one =
                sweep.uniform(prefixes[lane].into(), length, [v, row, 0]).is_below_share(&weights, 1);
            // Only cancellation stops a comparison.
            new[lane] = MAY_BE[usize::from(is_one == Ok(true))];
        }
        new
    }
}

#[inline(always)]
fn half_line<S: Simd, const WIDTH: usize>(simd: S, line: &[f32; WIDTH], half: usize) -> f32x16<S> {
    if WIDTH == 1 { f32x16::splat(simd, line[0]) } else { f32x16::from_slice(simd, &line[16 * half..][..16]) }
}
