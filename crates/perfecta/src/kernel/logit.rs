//! Heat-bath for binary pairwise systems with any weights.
//!
//! A lane becomes 1 when `logit U` is below the sum of its log-odds. Both sides are computed in `f32` with a margin
//! that covers every rounding. Inside the margin a lane whose neighbours are all known is settled exactly, and any
//! other stays undecided, which only widens a bound.

use std::sync::Arc;

use super::layout::{LANES, Layout};
use super::tiled::{Rule, Tile, Tiled};
use super::{Kernel, lanes_of};
use crate::chain::conditional;
use crate::error::Result;
use crate::model::{LogOdds, System};
use crate::random::Stream;
use crate::simd::*;

const TILE_COST: f64 = 9.0;
const SLOT_COST: f64 = 1.3;
/// The bits of a cell: which values it may hold.
const MAY_BE: [u8; 2] = [1, 2];

/// The kernel for bounds or for real chains, if the system has [`System::log_odds`].
pub(super) fn kernel<const BOUND: bool>(system: &Arc<System>, rows: u64) -> Option<Arc<dyn Kernel>> {
    let views = system.log_odds()?;
    let layout = Layout::choose(system.graph(), rows, TILE_COST, SLOT_COST);
    let sites = system.sites().map(LogOdds::of_site);
    // For each variable: the two ends of the margin around its own log-odds, then a pair per link.
    let terms = system.by_neighborhood(|v| {
        let links = || system.links(v).map(|link| views[link.view]);
        let all = || links().chain([sites[v]]);
        let roundings = (links().len() + 4) as f64 * f64::from(f32::EPSILON);
        let margin: f64 = all().map(|term| roundings * term.magnitude() + 1e-13 * term.scale).sum();
        let own = [sites[v].given[0] - margin, sites[v].given[0] + margin];
        std::iter::once(own)
            .chain(links().map(|term| term.given))
            .map(|pair| pair.map(|log| log as f32))
            .collect::<Vec<_>>()
    });
    let width = if layout.across { LANES } else { 1 };
    let (mut table, mut starts) = (Vec::new(), Vec::with_capacity(layout.tiles()));
    let shades = |tile| layout.sites(tile).iter().map(|&v| terms.shade(v as usize));
    for tile in 0..layout.tiles() {
        // Most tiles of a lattice are like the one before.
        if tile > 0 && shades(tile).eq(shades(tile - 1)) {
            starts.push(starts[tile - 1]);
            continue;
        }
        let start = table.len();
        starts.push(start);
        table.resize(start + 2 * width * (1 + layout.slots(tile).len()), 0.0);
        for (lane, shade) in shades(tile).enumerate() {
            let lines = table[start + lane..].iter_mut().step_by(width);
            lines.zip(terms.shades()[shade].as_flattened()).for_each(|(entry, &log)| *entry = log);
        }
    }
    let (system, sweep_cost) = (system.clone(), layout.cost(TILE_COST, SLOT_COST));
    Some(if layout.across {
        Arc::new(Tiled { rule: Logit::<BOUND, LANES> { system, table, starts }, layout, sweep_cost })
    } else {
        Arc::new(Tiled { rule: Logit::<BOUND, 1> { system, table, starts }, layout, sweep_cost })
    })
}

/// `WIDTH` is the number of distinct values in a line of the table: one per lane, or one for all.
struct Logit<const BOUND: bool, const WIDTH: usize> {
    system: Arc<System>,
    table: Vec<f32>,
    starts: Vec<usize>,
}

impl<const BOUND: bool, const WIDTH: usize> Rule for Logit<BOUND, WIDTH> {
    type Cell = u8;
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
    fn update<S: Simd>(&self, simd: S, tile: Tile<u8>, stream: &mut Stream) -> Result<([u8; LANES], u32)> {
        let slots = tile.layout.slots(tile.index);
        let lines =
            self.table[self.starts[tile.index]..][..2 * WIDTH * (1 + slots.len())].as_chunks::<WIDTH>().0;
        let (own, links) = lines.as_chunks::<2>().0.split_first().expect("a tile has its own line");
        let mut low = [half_line(simd, &own[0], 0), half_line(simd, &own[0], 1)];
        let mut high = [half_line(simd, &own[1], 0), half_line(simd, &own[1], 1)];
        let mut vague = 0;
        for (slot, given) in slots.zip(links) {
            let cells = u8x32::simd_from(simd, tile.layout.read(slot, tile.cells));
            let may =
                [(cells & MAY_BE[0]).simd_ne(0).to_bitmask(), (cells & MAY_BE[1]).simd_ne(0).to_bitmask()];
            vague |= may[0] & may[1];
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
        let length = tile.sweep.trusted_bits(16);
        let word = stream.word(simd);
        let prefixes = [(word << 16) >> (32 - length), word >> (32 - length)];
        let mut is = [0, 0];
        for half in 0..2 {
            // U lies between below / total and (below + 1) / total, where total = below + 1 + above.
            let below: f32x16<S> = prefixes[half].cast_signed().to_float();
            let above = f32x16::splat(simd, ((1 << length) - 1) as f32) - below;
            let logit = ln(simd, (below + 0.5) / (above + 0.5));
            let margin = (below + above) * 0.501 / (below * above) + 2.0 * LN_ERROR;
            is[0] |= (logit - margin).simd_ge(high[half]).to_bitmask() << (16 * half);
            is[1] |= (logit + margin).simd_le(low[half]).to_bitmask() << (16 * half);
        }
        let used = u64::from(tile.layout.used(tile.index));
        let unsettled = used & !(is[0] | is[1] | vague);
        if unsettled != 0 {
            let ones = self.settle(
                tile,
                unsettled,
                [prefixes[0].to_array(), prefixes[1].to_array()].as_flattened(),
                length,
            )?;
            is = [is[0] | unsettled & !ones, is[1] | ones];
        }
        let cells = mask8x32::from_bitmask(simd, is[0])
            .select(u8x32::splat(simd, MAY_BE[0]), u8x32::splat(simd, Self::UNKNOWN));
        let cells = mask8x32::from_bitmask(simd, is[1]).select(u8x32::splat(simd, MAY_BE[1]), cells);
        Ok((cells.to_array(), (used & !(is[0] | is[1])).count_ones()))
    }
}

impl<const BOUND: bool, const WIDTH: usize> Logit<BOUND, WIDTH> {
    /// Which of these lanes become 1, by the exact update.
    #[cold]
    fn settle(&self, tile: Tile<u8>, lanes: u64, prefixes: &[u32], length: u32) -> Result<u64> {
        lanes_of(lanes).try_fold(0, |ones, lane| {
            let (v, row) = tile.layout.place(tile.index, lane);
            let value = |u| {
                Some(tile.cells[tile.layout.cell(u, row)])
                    .filter(|&cell| cell != Self::ABSENT)
                    .map(Self::value)
            };
            let mut weights = conditional(&self.system, v, value);
            weights.reverse();
            let is_one =
                tile.sweep.uniform(prefixes[lane], length, [v, row, 0]).is_below_share(&weights, 1)?;
            Ok(ones | u64::from(is_one) << lane)
        })
    }
}

#[inline(always)]
fn half_line<S: Simd, const WIDTH: usize>(simd: S, line: &[f32; WIDTH], half: usize) -> f32x16<S> {
    if WIDTH == 1 { f32x16::splat(simd, line[0]) } else { f32x16::from_slice(simd, &line[16 * half..][..16]) }
}
