//! Some hundreds of tiles, and how they read their neighbours.

use std::ops::Range;

use super::{LANES, Layout, widest};
use crate::control::share;
use crate::graph::Graph;

/// Marks a slot whose lanes are scattered. Any other is the first of 32 adjacent cells, or with rows as lanes a tile.
const GATHERED: u32 = 1 << 31;
/// So many bytes of cells mostly stay in the processor's last cache.
const CACHED_BYTES: usize = 12 << 20;
/// The most tiles of a [`Segment`].
pub(super) const SEGMENT: usize = 512;

/// Tiles that share a random stream, and so the unit of work for threads within one row.
pub(crate) struct Segment {
    pub tiles: Range<usize>,
    /// The places of its variables in the scan.
    places: Range<usize>,
    pub(super) runs: Vec<TileRun>,
    slots: Vec<u32>,
    gathers: Vec<[u32; LANES]>,
    /// Whether most slots lie far from those of the tile before, which on a lattice they do not.
    is_scattered: bool,
}

/// Consecutive tiles of one shape. The scan sorts by degree, so runs are long.
pub(crate) struct TileRun {
    pub tiles: Range<usize>,
    /// The slots of each tile.
    pub degree: usize,
    /// The lanes in use. The others compute nonsense, which nothing may depend on.
    pub used: u32,
}

impl Segment {
    pub(super) fn new(layout: &Layout, graph: &Graph, tiles: Range<usize>) -> Self {
        let (mut runs, mut slots, mut gathers) = (Vec::<TileRun>::new(), Vec::new(), Vec::new());
        let (spare, mut table) = (layout.variables() as u32, Vec::new());
        for tile in tiles.clone() {
            let sites = layout.sites(tile);
            let degree = widest(graph, sites);
            let used = if layout.across { u32::MAX >> (LANES - sites.len()) } else { u32::MAX };
            match runs.last_mut() {
                Some(run) if (run.degree, run.used) == (degree, used) => run.tiles.end += 1,
                _ => runs.push(TileRun { tiles: tile..tile + 1, degree, used }),
            }
            let homes_around =
                |v: u32| graph.neighbors(v as usize).iter().map(|&u| layout.scan.places[u as usize]);
            if !layout.across {
                slots.extend(homes_around(sites[0]));
                continue;
            }
            // A lane with fewer neighbours reads an absent cell.
            table.clear();
            table.resize(degree, [spare; LANES]);
            for (lane, &v) in sites.iter().enumerate().take(LANES) {
                table.iter_mut().zip(homes_around(v)).for_each(|(cells, home)| cells[lane] = home);
            }
            for cells in &table {
                let apart = (0..sites.len().min(LANES)).map(|lane| cells[lane] ^ (cells[0] + lane as u32));
                let adjacent = apart.fold(0, |any, bits| any | bits) == 0;
                slots.push(if adjacent { cells[0] } else { GATHERED | gathers.len() as u32 });
                gathers.extend((!adjacent).then_some(*cells));
            }
        }
        let stride = runs[0].degree;
        let leaps =
            slots.iter().zip(&slots[stride..]).filter(|(before, slot)| before.abs_diff(**slot) > 64).count();
        Self {
            is_scattered: 2 * leaps > slots.len(),
            places: layout.first_place(tiles.start)..layout.first_place(tiles.end),
            tiles,
            runs,
            slots,
            gathers,
        }
    }

    /// The cost of reading all slots. Gathering one takes a load per lane.
    pub(super) fn cost(&self, slot_cost: f64) -> f64 {
        self.slots.len() as f64 * slot_cost + 14.0 * self.gathers.len() as f64
    }

    /// Each run, with the slots of its tiles end to end.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = (&TileRun, &[u32])> {
        let mut slots = &self.slots[..];
        self.runs.iter().map(move |run| {
            (run, slots.split_off(..run.tiles.len() * run.degree).expect("each tile has its slots"))
        })
    }

    /// Each tile with its slots.
    #[inline(always)]
    pub fn tiles_with_slots(&self) -> impl Iterator<Item = (usize, &[u32])> {
        self.runs().flat_map(|(run, slots)| {
            run.tiles
                .clone()
                .map(move |tile| (tile, &slots[(tile - run.tiles.start) * run.degree..][..run.degree]))
        })
    }

    /// With rows as lanes, brings the slots' tiles into the cache if they are far apart in a large block. A loop that
    /// does nothing else has many more misses under way than the updates would.
    pub fn fetch<C: Copy>(&self, cells: &[C]) {
        if self.is_scattered && size_of_val(cells) > CACHED_BYTES {
            self.slots.iter().for_each(|&slot| _ = std::hint::black_box(cells[slot as usize * LANES]));
        }
    }

    /// Fetches the lanes of all scattered slots. Doing so ahead of their use lets the cache misses overlap.
    #[inline(never)]
    pub fn gather<C: Copy>(&self, cells: &[C]) -> Vec<[C; LANES]> {
        let mut gathered = vec![[cells[0]; LANES]; self.gathers.len()];
        for (lanes, homes) in gathered.iter_mut().zip(&self.gathers) {
            (0..LANES).for_each(|lane| lanes[lane] = cells[homes[lane] as usize]);
        }
        gathered
    }
}

/// The neighbours in a slot of a layout whose lanes are variables, given what [`Segment::gather`] has fetched.
#[inline(always)]
pub(crate) fn read<'a, C>(slot: u32, cells: &'a [C], gathered: &'a [[C; LANES]]) -> &'a [C; LANES] {
    if slot & GATHERED == 0 {
        cells[slot as usize..slot as usize + LANES].try_into().expect("a tile's worth")
    } else {
        &gathered[(slot ^ GATHERED) as usize]
    }
}

/// Replaces the cells of a stage whose lanes are variables. `update` fills a segment's tiles, given all the old cells.
/// `fresh` only saves an allocation.
pub(crate) fn update_stage<C: Copy + Send + Sync, R: Send>(
    stage: &[Segment],
    cells: &mut [C],
    fresh: &mut Vec<[C; LANES]>,
    update: impl Fn(&Segment, &[C], &mut [[C; LANES]]) -> R + Send + Sync,
) -> Vec<R> {
    let mut results = Vec::with_capacity(stage.len());
    // Threads cannot write while others read. One thread writes each segment back while it is in the cache.
    for segments in stage.chunks(if share::has_help() { stage.len() } else { 1 }) {
        let places = segments[0].places.start..segments[segments.len() - 1].places.end;
        let tiles = places.len().div_ceil(LANES);
        fresh.resize(fresh.len().max(tiles), [cells[0]; LANES]);
        let pieces = segments.iter().zip(fresh[..tiles].chunks_mut(SEGMENT));
        results.extend(share::each(pieces, |(segment, fresh)| update(segment, cells, fresh)));
        let pieces = cells[places].chunks_mut(SEGMENT * LANES).zip(fresh.chunks(SEGMENT));
        share::each(pieces, |(homes, fresh)| homes.copy_from_slice(&fresh.as_flattened()[..homes.len()]));
    }
    results
}
