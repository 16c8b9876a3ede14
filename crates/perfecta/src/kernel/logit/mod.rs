//! Heat-bath for binary pairwise systems with any weights.
//!
//! A lane becomes 1 when `logit U` is below the sum of its log-odds. Both sides are computed in `f32` with a margin
//! that covers every rounding. Inside the margin a lane whose neighbours are all known is settled exactly, and any
//! other stays undecided, which only widens a bound.

mod lookup;

use std::sync::Arc;

use lookup::{Lookup, MOST_LINKS};

use super::layout::{LANES, Layout};
use super::tiled::{Rule, Scratch, Tile, Tiled};
use super::{Kernel, Sweep, lanes_of};
use crate::chain::conditional;
use crate::error::Result;
use crate::model::{LogOdds, System};
use crate::random::Stream;
use crate::simd::*;

const TILE_COST: f64 = 12.0;
const SLOT_COST: f64 = 2.0;
/// What a [`Lookup`] saves of those costs.
const LOOKUP_SAVING: f64 = 0.6;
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
    let (mut table, mut lookups, mut sources) = (Vec::new(), Vec::new(), Vec::with_capacity(layout.tiles()));
    let mut sweep_cost = layout.cost(TILE_COST, SLOT_COST);
    for tile in 0..layout.tiles() {
        let (first, links) = (&terms[layout.sites(tile)[0] as usize], layout.slots(tile).len());
        let is_uniform = || layout.sites(tile).iter().all(|&v| terms[v as usize] == *first);
        sources.push(if layout.repeats(tile, &terms) {
            sources[tile - 1]
        } else if BOUND && links <= MOST_LINKS && (layout.across || rows >= 128) && is_uniform() {
            lookups.push(Lookup::new(first[0], &first[1..]));
            Source::Lookup(lookups.len() - 1)
        } else {
            Source::Lines(layout.spread(tile, 2 + 2 * links, |v| terms[v].as_flattened(), &mut table))
        });
        if let Source::Lookup(_) = sources[tile] {
            sweep_cost -= LOOKUP_SAVING * (TILE_COST + SLOT_COST * links as f64);
        }
    }
    let system = system.clone();
    Some(if layout.across {
        Arc::new(Tiled {
            rule: Logit::<BOUND, LANES> { system, table, lookups, sources },
            layout,
            sweep_cost,
        })
    } else {
        Arc::new(Tiled { rule: Logit::<BOUND, 1> { system, table, lookups, sources }, layout, sweep_cost })
    })
}

/// Where a tile's numbers are.
#[derive(Clone, Copy)]
enum Source {
    /// From this place in the table on: two lines for the variables' own log-odds, and two per slot.
    Lines(usize),
    Lookup(usize),
}

/// `WIDTH` is the number of distinct values in a line of the table: one per lane, or one for all.
struct Logit<const BOUND: bool, const WIDTH: usize> {
    system: Arc<System>,
    table: Vec<f32>,
    lookups: Vec<Lookup>,
    sources: Vec<Source>,
}

impl<const BOUND: bool, const WIDTH: usize> Rule for Logit<BOUND, WIDTH> {
    type Cell = u8;
    const ACROSS: bool = WIDTH > 1;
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
    fn update<S: Simd>(
        &self,
        simd: S,
        tile: Tile<u8>,
        stream: &mut Stream,
        scratch: &mut Scratch<u8>,
    ) -> Result<([u8; LANES], u32)> {
        let length = tile.sweep.trusted_bits(16);
        let prefixes = stream.word(simd).bitcast::<u16x32<S>>() >> (16 - length);
        let (mut is, vague) = match self.sources[tile.index] {
            Source::Lookup(index) => {
                by_lookup(simd, Self::ACROSS, tile, &self.lookups[index], prefixes, length, &mut scratch[0])
            }
            Source::Lines(start) => self.by_sums(simd, tile, start, prefixes, length, &mut scratch[0]),
        };
        let unsettled = u64::from(tile.used) & !(is[0] | is[1] | vague);
        if unsettled != 0 {
            let ones = self.settle(
                tile.index,
                (tile.layout, tile.cells, tile.sweep),
                unsettled,
                prefixes.to_array(),
                length,
            )?;
            is = [is[0] | unsettled & !ones, is[1] | ones];
        }
        let cells = mask8x32::from_bitmask(simd, is[0])
            .select(u8x32::splat(simd, MAY_BE[0]), u8x32::splat(simd, Self::UNKNOWN));
        let cells = mask8x32::from_bitmask(simd, is[1]).select(u8x32::splat(simd, MAY_BE[1]), cells);
        Ok((cells.to_array(), (tile.used & !(is[0] | is[1]) as u32).count_ones()))
    }
}

/// The lanes that become 0 and those that become 1, then those with a neighbour that is not known.
type Decision = ([u64; 2], u64);

#[inline(always)]
fn by_lookup<S: Simd>(
    simd: S,
    across: bool,
    tile: Tile<u8>,
    lookup: &Lookup,
    prefixes: u16x32<S>,
    length: u32,
    scratch: &mut [u8; LANES],
) -> Decision {
    let (mut sets, mut seen) = ([Lookup::empty_set(simd); 2], u8x32::splat(simd, 0));
    for (link, (&slot, &favored)) in tile.slots.iter().zip(&lookup.favored).enumerate() {
        let (cells, favoring) = (
            u8x32::simd_from(simd, *tile.layout.read(across, slot, tile.cells, scratch)),
            MAY_BE[0] + favored,
        );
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
        start: usize,
        prefixes: u16x32<S>,
        length: u32,
        scratch: &mut [u8; LANES],
    ) -> Decision {
        let lines = self.table[start..][..2 * WIDTH * (1 + tile.slots.len())].as_chunks::<WIDTH>().0;
        let (own, links) = lines.as_chunks::<2>().0.split_first().expect("a tile has its own lines");
        let mut low = [half_line(simd, &own[0], 0), half_line(simd, &own[0], 1)];
        let mut high = [half_line(simd, &own[1], 0), half_line(simd, &own[1], 1)];
        let mut seen = u8x32::splat(simd, 0);
        for (&slot, given) in tile.slots.iter().zip(links) {
            let cells = u8x32::simd_from(simd, *tile.layout.read(Self::ACROSS, slot, tile.cells, scratch));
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
    ) -> Result<u64> {
        lanes_of(lanes).try_fold(0, |ones, lane| {
            let (v, row) = layout.place(tile, lane);
            let value =
                |u| Some(cells[layout.cell(u, row)]).filter(|&cell| cell != Self::ABSENT).map(Self::value);
            let mut weights = conditional(&self.system, v, value);
            weights.reverse();
            let is_one =
                sweep.uniform(prefixes[lane].into(), length, [v, row, 0]).is_below_share(&weights, 1)?;
            Ok(ones | u64::from(is_one) << lane)
        })
    }
}

#[inline(always)]
fn half_line<S: Simd, const WIDTH: usize>(simd: S, line: &[f32; WIDTH], half: usize) -> f32x16<S> {
    if WIDTH == 1 { f32x16::splat(simd, line[0]) } else { f32x16::from_slice(simd, &line[16 * half..][..16]) }
}
