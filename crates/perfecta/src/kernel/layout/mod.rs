//! How variables and rows are dealt to the lanes of a word.
//!
//! A *tile* is 32 cells that are updated at once: one variable in 32 rows, or 32 variables of one scan class in a
//! single row. Its *slots* say where the first, second, ... neighbour of each lane lives. Cells lie in the order of
//! the scan, and are followed by a tile of absent ones.

use std::ops::Range;
use std::sync::Arc;

use crate::control::share;
use crate::graph::{Graph, Scan};
use crate::model::Palette;

pub(crate) const LANES: usize = 32;
/// Marks a slot whose lanes are scattered. Any other is the first of 32 adjacent cells, or with rows as lanes a tile.
const GATHERED: u32 = 1 << 31;
/// The most tiles of a [`Segment`].
const SEGMENT: usize = 512;

pub(crate) struct Layout {
    /// Whether the lanes are variables rather than rows.
    pub across: bool,
    pub scan: Arc<Scan>,
    /// For each tile and one more, its first place in the scan.
    starts: Vec<u32>,
    /// If the lanes are variables, the tiles of one stage do not read each other.
    pub stages: Vec<Vec<Segment>>,
}

/// Tiles that share a random stream, and so the unit of work for threads within one row.
pub(crate) struct Segment {
    pub tiles: Range<usize>,
    /// The places of its variables in the scan.
    places: Range<usize>,
    runs: Vec<Run>,
    slots: Vec<u32>,
    gathers: Vec<[u32; LANES]>,
}

/// Consecutive tiles of one shape. The scan sorts by degree, so runs are long.
pub(crate) struct Run {
    pub tiles: Range<usize>,
    /// The slots of each tile.
    pub degree: usize,
    /// The lanes in use. The others compute nonsense, which nothing may depend on.
    pub used: u32,
}

struct AcrossRows(Arc<Layout>);
struct AcrossSites(Option<Arc<Layout>>);

impl Layout {
    /// The cheaper layout for a run, given the cost of a tile and of a slot.
    pub fn choose(graph: &Graph, rows: u64, tile_cost: f64, slot_cost: f64) -> Arc<Self> {
        let (tiles, arcs) = (graph.vertex_count() as f64, 2.0 * graph.edge_count() as f64);
        let by_rows = rows.div_ceil(LANES as u64) as f64 * (tiles * tile_cost + arcs * slot_cost);
        let huge = is_huge(graph);
        let across = (rows < LANES as u64 || huge).then(|| Self::across_sites(graph)).flatten();
        across
            .filter(|across| huge || rows as f64 * across.cost(tile_cost, slot_cost) < by_rows)
            .unwrap_or_else(|| Self::across_rows(graph))
    }

    /// A layout for one number per variable. If its lanes are rows, it stands for a single one.
    pub fn of_one_row(graph: &Graph, scan: &Arc<Scan>) -> Arc<Self> {
        if !Arc::ptr_eq(scan, &graph.scan()) {
            return Self::new(graph, scan.clone(), false);
        }
        Self::across_sites(graph).unwrap_or_else(|| Self::across_rows(graph))
    }

    fn across_rows(graph: &Graph) -> Arc<Self> {
        graph.analysis(|| AcrossRows(Self::new(graph, graph.scan(), false))).0.clone()
    }

    /// Gives up if most lanes would be padding, as on a dense graph.
    fn across_sites(graph: &Graph) -> Option<Arc<Self>> {
        let compute = || {
            let scan = graph.scan();
            let groups = scan.classes.iter().flat_map(|class| scan.order[class.clone()].chunks(LANES));
            let words: usize = groups.map(|group| 1 + widest(graph, group)).sum();
            let is_full = 4 * words <= graph.vertex_count() + 2 * graph.edge_count();
            AcrossSites(is_full.then(|| Self::new(graph, scan, true)))
        };
        graph.analysis(compute).0.clone()
    }

    fn new(graph: &Graph, scan: Arc<Scan>, across: bool) -> Arc<Self> {
        let (whole, width) = (0..scan.order.len(), if across { LANES } else { 1 });
        let (mut starts, mut spans) = (Vec::new(), Vec::new());
        for class in if across { &scan.classes[..] } else { std::slice::from_ref(&whole) } {
            spans.push(starts.len()..starts.len() + class.len().div_ceil(width));
            starts.extend(class.clone().step_by(width).map(|place| place as u32));
        }
        starts.push(whole.end as u32);
        let mut layout = Self { across, scan, starts, stages: Vec::new() };
        let stage = |tiles: Range<usize>| {
            let firsts = tiles.clone().step_by(SEGMENT);
            share::each(firsts, |first| layout.segment(graph, first..tiles.end.min(first + SEGMENT)))
        };
        layout.stages = spans.into_iter().map(stage).collect();
        Arc::new(layout)
    }

    fn segment(&self, graph: &Graph, tiles: Range<usize>) -> Segment {
        let (mut runs, mut slots, mut gathers) = (Vec::<Run>::new(), Vec::new(), Vec::new());
        let (spare, mut table) = (self.variables() as u32, Vec::new());
        for tile in tiles.clone() {
            let sites = self.sites(tile);
            let degree = widest(graph, sites);
            let used = if self.across { u32::MAX >> (LANES - sites.len()) } else { u32::MAX };
            match runs.last_mut() {
                Some(run) if (run.degree, run.used) == (degree, used) => run.tiles.end += 1,
                _ => runs.push(Run { tiles: tile..tile + 1, degree, used }),
            }
            let homes_around =
                |v: u32| graph.neighbors(v as usize).iter().map(|&u| self.scan.places[u as usize]);
            if !self.across {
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
        Segment {
            places: self.first_place(tiles.start)..self.first_place(tiles.end),
            tiles,
            runs,
            slots,
            gathers,
        }
    }

    /// The cost of a sweep. Gathering a slot takes a load per lane.
    pub fn cost(&self, tile_cost: f64, slot_cost: f64) -> f64 {
        let reading =
            |segment: &Segment| segment.slots.len() as f64 * slot_cost + 14.0 * segment.gathers.len() as f64;
        60.0 * self.stages.len() as f64
            + self.tiles() as f64 * tile_cost
            + self.stages.iter().flatten().map(reading).sum::<f64>()
    }

    pub fn variables(&self) -> usize {
        self.scan.order.len()
    }

    pub fn tiles(&self) -> usize {
        self.starts.len() - 1
    }

    /// Each tile in turn, with the number of its slots.
    pub fn degrees(&self) -> impl Iterator<Item = (usize, usize)> {
        let runs = self.stages.iter().flatten().flat_map(|segment| &segment.runs);
        runs.flat_map(|run| run.tiles.clone().map(|tile| (tile, run.degree)))
    }

    /// The cells of a block.
    pub fn cells(&self) -> usize {
        self.variables() * if self.across { 1 } else { LANES } + LANES
    }

    #[inline]
    pub fn first_place(&self, tile: usize) -> usize {
        self.starts[tile] as usize
    }

    /// The variables of a tile: one, or one per lane in use.
    #[inline]
    pub fn sites(&self, tile: usize) -> &[u32] {
        &self.scan.order[self.first_place(tile)..self.first_place(tile + 1)]
    }

    /// The variable and the row of a lane in use.
    #[inline]
    pub fn place(&self, tile: usize, lane: usize) -> (usize, usize) {
        if self.across { (self.sites(tile)[lane] as usize, 0) } else { (self.sites(tile)[0] as usize, lane) }
    }

    /// The cell of a variable in a row.
    #[inline]
    pub fn cell(&self, v: usize, row: usize) -> usize {
        let place = self.scan.places[v] as usize;
        if self.across { place } else { place * LANES + row }
    }

    /// Whether a tile's lanes have the same shades as those of the tile before, as most tiles of a lattice do.
    pub fn repeats<T>(&self, tile: usize, terms: &Palette<T>) -> bool {
        let alike = |(&u, &v): (&u32, &u32)| terms.shade(u as usize) == terms.shade(v as usize);
        tile > 0
            && self.sites(tile).len() == self.sites(tile - 1).len()
            && (terms.shades().len() == 1 || self.sites(tile).iter().zip(self.sites(tile - 1)).all(alike))
    }

    /// Adds a tile's `lines` to a table, and returns where they start. Line `i` holds number `i` of each of the
    /// tile's variables, or zero where a lane has no more.
    pub fn spread<I: IntoIterator<Item = f32>>(
        &self,
        tile: usize,
        lines: usize,
        numbers: impl Fn(usize) -> I,
        table: &mut Vec<f32>,
    ) -> usize {
        let (start, width) = (table.len(), if self.across { LANES } else { 1 });
        table.resize(start + lines * width, 0.0);
        for (lane, &v) in self.sites(tile).iter().enumerate() {
            for (line, number) in table[start..].chunks_exact_mut(width).zip(numbers(v as usize)) {
                line[lane] = number;
            }
        }
        start
    }
}

/// Whether a copy of the graph's cells for each lane would take too much memory, however many rows there are.
pub(crate) fn is_huge(graph: &Graph) -> bool {
    graph.vertex_count() > 1 << 21
}

/// The largest degree among variables that follow each other in a class.
fn widest(graph: &Graph, sites: &[u32]) -> usize {
    graph.degree(sites[sites.len() - 1] as usize)
}

impl Segment {
    /// Each run, with the slots of its tiles end to end.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = (&Run, &[u32])> {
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
