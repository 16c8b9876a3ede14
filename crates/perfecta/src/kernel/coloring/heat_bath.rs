//! Heat-bath for proper colourings: each lane takes a uniform colour that its neighbours do not hold.
//!
//! A cell is a colour's number, so the cost does not depend on how many colours there are.

use std::sync::Arc;

use super::lanewise::{below, sort};

use crate::kernel::layout::{LANES, Layout};
use crate::kernel::tiled::{ANY_DEGREE, Tile, TileRule, Tiled};
use crate::kernel::{Kernel, lanes_of};
use crate::model::{Site, System};
use crate::random::Stream;
use crate::simd::*;

const TILE_COST: f64 = 3.0;
const SLOT_COST: f64 = 0.6;
/// Sorting costs the square of the degree. Past this, trial and error is cheaper.
const MOST_SORTED: usize = 16;
const UNSORTABLE: u8 = u8::MAX;

pub(in crate::kernel) fn kernel(system: &Arc<System>, rows: u64) -> Arc<dyn Kernel> {
    let (layout, q) = (Layout::choose(system.graph(), rows, TILE_COST, SLOT_COST), system.max_size());
    let mut sweep_cost = layout.cost(TILE_COST, SLOT_COST);
    let missing = system.sites().map(|site| q - site.support_size());
    let has_lists = missing.items().iter().any(|&count| count > 0);
    let extras = |(tile, links): (usize, usize)| {
        let sites = if has_lists { layout.sites(tile) } else { &[] };
        let degree = links + sites.iter().map(|&v| missing[v as usize]).max().unwrap_or(0);
        let sortable = degree < q && (degree <= MOST_SORTED / 2 || degree <= MOST_SORTED && q < 8 * degree);
        sweep_cost += if sortable {
            0.2 * (degree * degree.saturating_sub(4)) as f64
        } else {
            30.0 + 2.0 * links as f64
        };
        if sortable { (degree - links) as u8 } else { UNSORTABLE }
    };
    let extras = layout.degrees().map(extras).collect();
    // With a byte for each colour, twice as many lanes fit in a register and in the cache.
    match (layout.across, q < u8::MAX.into()) {
        (false, false) => Coloring::<u16, false>::kernel(system, layout, extras, sweep_cost),
        (false, true) => Coloring::<u8, false>::kernel(system, layout, extras, sweep_cost),
        (true, false) => Coloring::<u16, true>::kernel(system, layout, extras, sweep_cost),
        (true, true) => Coloring::<u8, true>::kernel(system, layout, extras, sweep_cost),
    }
}

/// A colour in memory. The largest number stands for an absent variable.
trait Color: SimdIntElement + bytemuck::Pod + Into<u16> + Send + Sync {
    /// The colours of a tile.
    type Lanes<S: Simd>: SimdInt<S, Element = Self, Array = [Self; LANES]>;
    const MAX: Self;

    fn narrow(color: u16) -> Self;
}

impl Color for u8 {
    type Lanes<S: Simd> = u8x32<S>;
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn narrow(color: u16) -> Self {
        color as Self
    }
}

impl Color for u16 {
    type Lanes<S: Simd> = u16x32<S>;
    const MAX: Self = Self::MAX;

    #[inline(always)]
    fn narrow(color: u16) -> Self {
        color
    }
}

struct Coloring<C, const ACROSS: bool> {
    system: Arc<System>,
    q: u16,
    /// The number 1. Were it a constant, the compiler would turn each minimum with it into a slower mask.
    one: u16,
    /// A colour that a list lacks counts as one more neighbour. This is each tile's number of them, or [`UNSORTABLE`].
    extras: Vec<u8>,
    /// Those colours, and where each tile's begin.
    lacking: Vec<[C; LANES]>,
    starts: Vec<u32>,
}

impl<C: Color, const ACROSS: bool> TileRule for Coloring<C, ACROSS> {
    type Cell = C;
    const ACROSS: bool = ACROSS;
    const UNROLLS: bool = true;
    const NAME: &'static str = "coloring";
    const ABSENT: C = C::MAX;
    const UNKNOWN: C = C::MAX;

    fn cell(value: u16) -> C {
        C::narrow(value)
    }

    fn value(cell: C) -> u16 {
        cell.into()
    }

    #[inline(always)]
    fn update<S: Simd, const D: usize>(
        &self,
        simd: S,
        tile: Tile<C>,
        stream: &mut Stream,
    ) -> ([C; LANES], u32) {
        let blank = Self::splat(simd, 0);
        // A constant degree keeps the colours in registers.
        let extras = self.extras[tile.index];
        if D != ANY_DEGREE && extras != 0 {
            std::hint::cold_path();
        }
        let colors = match (tile.slots.len(), extras) {
            (_, 0) if D != ANY_DEGREE => self.by_rank(simd, tile, &[], stream, &mut [blank; D]),
            (1, 0) => self.by_rank(simd, tile, &[], stream, &mut [blank; 1]),
            (2, 0) => self.by_rank(simd, tile, &[], stream, &mut [blank; 2]),
            (5, 0) => self.by_rank(simd, tile, &[], stream, &mut [blank; 5]),
            (_, UNSORTABLE) => Self::narrow(simd, self.by_trial(simd, tile, stream)),
            (links, extras) => {
                let lacking = &self.lacking[self.starts[tile.index] as usize..][..extras.into()];
                match links + lacking.len() {
                    4 => self.by_rank(simd, tile, lacking, stream, &mut [blank; 4]),
                    degree => self.by_rank(simd, tile, lacking, stream, &mut [blank; MOST_SORTED][..degree]),
                }
            }
        };
        (colors.to_array(), 0)
    }
}

impl<C: Color, const ACROSS: bool> Coloring<C, ACROSS> {
    fn kernel(
        system: &Arc<System>,
        layout: Arc<Layout>,
        extras: Vec<u8>,
        sweep_cost: f64,
    ) -> Arc<dyn Kernel> {
        let (q, mut lacking, mut starts) = (system.max_size() as u16, Vec::new(), Vec::new());
        for (tile, &count) in extras.iter().enumerate() {
            let start = lacking.len();
            starts.push(start as u32);
            if count == 0 || count == UNSORTABLE {
                continue;
            }
            lacking.resize(start + usize::from(count), [C::MAX; LANES]);
            for (lane, &v) in layout.sites(tile).iter().enumerate() {
                let Site::List { allowed, .. } = &system.sites()[v as usize] else { continue };
                let colors = (0..q).filter(|color| allowed.binary_search(color).is_err());
                for (line, color) in lacking[start..].iter_mut().zip(colors) {
                    line[if ACROSS { lane..lane + 1 } else { 0..LANES }].fill(C::narrow(color));
                }
            }
        }
        let rule = Self { system: system.clone(), q, one: 1, extras, lacking, starts };
        Arc::new(Tiled { rule, layout, sweep_cost })
    }

    #[inline(always)]
    fn splat<S: Simd>(simd: S, color: u16) -> C::Lanes<S> {
        C::Lanes::splat(simd, C::narrow(color))
    }

    #[inline(always)]
    fn widen<S: Simd>(simd: S, cells: &[C; LANES]) -> u16x32<S> {
        let mut colors = [0; LANES];
        (0..LANES).for_each(|lane| colors[lane] = cells[lane].into());
        u16x32::simd_from(simd, colors)
    }

    #[inline(always)]
    fn narrow<S: Simd>(simd: S, colors: u16x32<S>) -> C::Lanes<S> {
        let mut cells = [C::MAX; LANES];
        (0..LANES).for_each(|lane| cells[lane] = C::narrow(colors[lane]));
        C::Lanes::load_array(simd, cells)
    }

    /// Draws a rank among the free colours, and adds one for each taken colour that comes before it.
    #[inline(always)]
    fn by_rank<S: Simd>(
        &self,
        simd: S,
        tile: Tile<C>,
        lacking: &[[C; LANES]],
        stream: &mut Stream,
        taken: &mut [C::Lanes<S>],
    ) -> C::Lanes<S> {
        let (degree, bits) = (taken.len(), *stream.words::<S, 1>(simd));
        for slot in 0..degree {
            let is_listed = slot < lacking.len();
            let cells = if is_listed { &lacking[slot] } else { tile.read(tile.slots[slot - lacking.len()]) };
            taken[slot] = C::Lanes::load_array_ref(simd, cells);
        }
        sort::<S, _>(taken);
        // The last of each run of equal colours counts 1, and absent neighbours count 0.
        let (one, absent) = (Self::splat(simd, self.one), Self::splat(simd, C::MAX.into()));
        let (mut weights, mut distinct) = ([one; MOST_SORTED], Self::splat(simd, 0));
        for slot in 0..degree {
            weights[slot] = (if slot + 1 < degree { taken[slot + 1] } else { absent } - taken[slot]).min(one);
            // A taken colour becomes the number of free colours below it.
            (taken[slot], distinct) = (taken[slot] - distinct, distinct + weights[slot]);
        }
        let free = u16x32::splat(simd, self.q) - Self::widen(simd, distinct.as_array());
        let rank = Self::narrow(simd, below(simd, bits[0].load(simd).bitcast(), free, tile.used, stream));
        let mut color = rank;
        for slot in 0..degree {
            color += (rank + one).saturating_sub(taken[slot]).min(weights[slot]);
        }
        color
    }

    /// Draws from each lane's list until no neighbour holds the colour.
    #[inline(always)]
    fn by_trial<S: Simd>(&self, simd: S, tile: Tile<C>, stream: &mut Stream) -> u16x32<S> {
        let Tile { index, layout, .. } = tile;
        let list = |lane| match &self.system.sites()[layout.place(index, lane).0] {
            Site::List { allowed, .. } => Some(&**allowed),
            _ => None,
        };
        let (mut pending, mut listed, mut sizes) = (tile.used, 0, [self.q; LANES]);
        for lane in lanes_of(if ACROSS { pending.into() } else { 1 }) {
            if let Some(list) = list(lane) {
                let lanes = if ACROSS { lane..lane + 1 } else { 0..LANES };
                listed |= u32::MAX >> (LANES - lanes.len()) << lane;
                sizes[lanes].fill(list.len() as u16);
            }
        }
        let mut colors = u16x32::splat(simd, 0);
        while pending != 0 {
            let mut trial =
                below(simd, stream.word(simd).bitcast(), u16x32::simd_from(simd, sizes), pending, stream);
            for lane in lanes_of((pending & listed).into()) {
                trial[lane] = list(lane).map_or(0, |list| list[trial[lane] as usize]);
            }
            // The least difference from any neighbour is zero where the colour is taken.
            let mut nearest = u16x32::splat(simd, 1);
            for &slot in tile.slots {
                nearest = nearest.min(trial ^ Self::widen(simd, tile.read(slot)));
            }
            colors = mask16x32::from_bitmask(simd, pending.into()).select(trial, colors);
            pending &= nearest.simd_eq(0).to_bitmask() as u32;
        }
        colors
    }
}
