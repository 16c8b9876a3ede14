//! How variables and rows are dealt to the lanes of a word.
//!
//! A *tile* is 32 cells that are updated at once: one variable in 32 rows, or 32 variables of one scan class in a
//! single row. Its *slots* say where the first, second, ... neighbour of each lane lives. Cells lie in the order of
//! the scan, and are followed by a tile of absent ones.

mod segment;

use std::ops::Range;
use std::sync::Arc;

use segment::SEGMENT;
pub(crate) use segment::{Segment, TileRun, read, update_stage};

use crate::control::share;
use crate::graph::{Graph, Scan};
use crate::model::Interned;

pub(crate) const LANES: usize = 32;

pub(crate) struct Layout {
    /// Whether the lanes are variables rather than rows.
    pub across: bool,
    pub scan: Arc<Scan>,
    /// For each tile and one more, its first place in the scan.
    starts: Vec<u32>,
    /// If the lanes are variables, the tiles of one stage do not read each other.
    pub stages: Vec<Vec<Segment>>,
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
            share::each(firsts, |first| Segment::new(&layout, graph, first..tiles.end.min(first + SEGMENT)))
        };
        layout.stages = spans.into_iter().map(stage).collect();
        Arc::new(layout)
    }

    /// The cost of a sweep.
    pub fn cost(&self, tile_cost: f64, slot_cost: f64) -> f64 {
        60.0 * self.stages.len() as f64
            + self.tiles() as f64 * tile_cost
            + self.stages.iter().flatten().map(|segment| segment.cost(slot_cost)).sum::<f64>()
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

    /// Whether a tile's lanes have the same items as those of the tile before, as most tiles of a lattice do.
    pub fn repeats<T>(&self, tile: usize, terms: &Interned<T>) -> bool {
        let alike = |(&u, &v): (&u32, &u32)| terms.id(u as usize) == terms.id(v as usize);
        tile > 0
            && self.sites(tile).len() == self.sites(tile - 1).len()
            && (terms.items().len() == 1 || self.sites(tile).iter().zip(self.sites(tile - 1)).all(alike))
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
