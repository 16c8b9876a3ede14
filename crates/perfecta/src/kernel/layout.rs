//! How variables and rows are dealt to the lanes of a word.
//!
//! Some functions are told again whether the lanes run `across` variables, so that it is a constant in their kernel.
//!
//! A *tile* is 32 cells that are updated at once: one variable in 32 rows, or 32 variables of one scan class in a
//! single row. Its *slots* say where the first, second, ... neighbour of each lane lives.

use std::ops::Range;
use std::sync::Arc;

use crate::graph::{Graph, Scan};
use crate::model::Palette;

pub(super) const LANES: usize = 32;
/// Marks a slot whose lanes are scattered. Any other is the first of 32 adjacent cells, or with rows as lanes a tile.
const GATHERED: u32 = 1 << 31;
/// Tiles that share a random stream, and so the unit of work for threads within one row.
const SEGMENT: usize = 512;

pub(super) struct Layout {
    /// Whether the lanes are variables rather than rows.
    pub across: bool,
    scan: Arc<Scan>,
    /// For each tile and one more: its first place in the scan, and its first slot.
    starts: Vec<[u32; 2]>,
    slots: Vec<u32>,
    gathers: Vec<[u32; LANES]>,
    /// Each variable's cell if the lanes are variables, else its tile.
    homes: Vec<u32>,
    /// Runs of tiles. If the lanes are variables, the runs of one stage do not read each other.
    pub stages: Vec<Vec<Range<usize>>>,
}

struct AcrossRows(Arc<Layout>);
struct AcrossSites(Option<Arc<Layout>>);

impl Layout {
    /// The cheaper layout for a run, given the cost of a tile and of a slot.
    pub fn choose(graph: &Graph, rows: u64, tile_cost: f64, slot_cost: f64) -> Arc<Self> {
        let (tiles, arcs) = (graph.vertex_count() as f64, 2.0 * graph.edge_count() as f64);
        let by_rows = rows.div_ceil(LANES as u64) as f64 * (tiles * tile_cost + arcs * slot_cost);
        // Thirty-two copies of a huge graph would take too much memory, however many rows there are.
        let huge = graph.vertex_count() > 1 << 21;
        let across = (rows < LANES as u64 || huge)
            .then(|| graph.analysis(|| AcrossSites(Self::across_sites(graph))).0.clone());
        let across = across
            .flatten()
            .filter(|across| huge || rows as f64 * across.cost(tile_cost, slot_cost) < by_rows);
        across.unwrap_or_else(|| graph.analysis(|| AcrossRows(Self::across_rows(graph))).0.clone())
    }

    fn across_rows(graph: &Graph) -> Arc<Self> {
        let scan = graph.scan();
        let mut homes = vec![0; scan.order.len()];
        scan.order.iter().zip(0..).for_each(|(&v, tile)| homes[v as usize] = tile);
        let (mut starts, mut slots) = (vec![[0, 0]], Vec::new());
        for (&v, next) in scan.order.iter().zip(1..) {
            slots.extend(graph.neighbors(v as usize).iter().map(|&u| homes[u as usize]));
            starts.push([next, slots.len() as u32]);
        }
        let stages = vec![segments(0..homes.len())];
        Arc::new(Self { across: false, scan, starts, slots, gathers: Vec::new(), homes, stages })
    }

    /// Gives up if most lanes would be padding, as on a dense graph.
    fn across_sites(graph: &Graph) -> Option<Arc<Self>> {
        let scan = graph.scan();
        let groups = || scan.classes.iter().flat_map(|class| scan.order[class.clone()].chunks(LANES));
        let width = |group: &[u32]| graph.degree(group[group.len() - 1] as usize);
        if groups().map(|group| 1 + width(group)).sum::<usize>() * 4
            > graph.vertex_count() + 2 * graph.edge_count()
        {
            return None;
        }
        let mut homes = vec![0; scan.order.len()];
        for (tile, group) in groups().enumerate() {
            group.iter().zip(tile * LANES..).for_each(|(&v, cell)| homes[v as usize] = cell as u32);
        }
        let spare = (groups().count() * LANES) as u32;
        let (mut starts, mut slots, mut gathers) = (vec![[0, 0]], Vec::new(), Vec::new());
        let mut table = Vec::new();
        for group in groups() {
            table.clear();
            table.resize(width(group), [spare; LANES]);
            for (lane, &v) in group.iter().enumerate() {
                table
                    .iter_mut()
                    .zip(graph.neighbors(v as usize))
                    .for_each(|(cells, &u)| cells[lane] = homes[u as usize]);
            }
            for cells in &table {
                let adjacent = cells[..group.len()].iter().zip(cells[0]..).all(|(&cell, next)| cell == next);
                slots.push(if adjacent { cells[0] } else { GATHERED | gathers.len() as u32 });
                gathers.extend((!adjacent).then_some(*cells));
            }
            starts.push([starts[starts.len() - 1][0] + group.len() as u32, slots.len() as u32]);
        }
        let mut next = 0;
        let tiles_of = |class: &Range<usize>| {
            next += class.len().div_ceil(LANES);
            segments(next - class.len().div_ceil(LANES)..next)
        };
        let stages = scan.classes.iter().map(tiles_of).collect();
        Some(Arc::new(Self { across: true, scan, starts, slots, gathers, homes, stages }))
    }

    /// The cost of a sweep. Gathering a slot takes a load per lane.
    pub fn cost(&self, tile_cost: f64, slot_cost: f64) -> f64 {
        60.0 * self.stages.len() as f64
            + self.tiles() as f64 * tile_cost
            + self.slots.len() as f64 * slot_cost
            + 14.0 * self.gathers.len() as f64
    }

    pub fn variables(&self) -> usize {
        self.homes.len()
    }

    pub fn tiles(&self) -> usize {
        self.starts.len() - 1
    }

    /// The variables of a tile: one, or one per lane in use.
    #[inline]
    pub fn sites(&self, tile: usize) -> &[u32] {
        &self.scan.order[self.starts[tile][0] as usize..self.starts[tile + 1][0] as usize]
    }

    /// The variable and the row of a lane in use.
    #[inline]
    pub fn place(&self, tile: usize, lane: usize) -> (usize, usize) {
        if self.across { (self.sites(tile)[lane] as usize, 0) } else { (self.sites(tile)[0] as usize, lane) }
    }

    /// The lanes of a tile that are in use. The others compute nonsense, which nothing may depend on.
    #[inline]
    pub fn used(&self, across: bool, tile: usize) -> u32 {
        if across {
            u32::MAX >> (LANES as u32 - (self.starts[tile + 1][0] - self.starts[tile][0]))
        } else {
            u32::MAX
        }
    }

    /// The cell of a variable in a row.
    #[inline]
    pub fn cell(&self, v: usize, row: usize) -> usize {
        if self.across { self.homes[v] as usize } else { self.homes[v] as usize * LANES + row }
    }

    /// Where each of a tile's slots finds its cells.
    #[inline]
    pub fn slots(&self, tile: usize) -> &[u32] {
        &self.slots[self.starts[tile][1] as usize..self.starts[tile + 1][1] as usize]
    }

    /// The slots of a run of tiles, end to end.
    pub fn slots_of_run(&self, tiles: Range<usize>) -> &[u32] {
        &self.slots[self.starts[tiles.start][1] as usize..self.starts[tiles.end][1] as usize]
    }

    /// Whether a tile's lanes have the same terms as those of the tile before, as most tiles of a lattice do.
    pub fn repeats<T: PartialEq>(&self, tile: usize, terms: &Palette<T>) -> bool {
        let alike = |(&u, &v): (&u32, &u32)| {
            terms.shade(u as usize) == terms.shade(v as usize) || terms[u as usize] == terms[v as usize]
        };
        tile > 0
            && self.sites(tile).len() == self.sites(tile - 1).len()
            && self.sites(tile).iter().zip(self.sites(tile - 1)).all(alike)
    }

    /// Adds a tile's `lines` to a table, and returns where they start. Line `i` holds number `i` of each of the
    /// tile's variables, or zero where a lane has no more.
    pub fn spread<'a>(
        &self,
        tile: usize,
        lines: usize,
        numbers: impl Fn(usize) -> &'a [f32],
        table: &mut Vec<f32>,
    ) -> usize {
        let (start, width) = (table.len(), if self.across { LANES } else { 1 });
        table.resize(start + lines * width, 0.0);
        for (lane, &v) in self.sites(tile).iter().enumerate() {
            table[start + lane..]
                .iter_mut()
                .step_by(width)
                .zip(numbers(v as usize))
                .for_each(|(entry, &number)| *entry = number);
        }
        start
    }

    /// The neighbours in a slot. A lane with fewer neighbours reads the spare tile after the last, which is absent.
    #[inline(always)]
    pub fn read<'a, C: Copy>(
        &self,
        across: bool,
        address: u32,
        cells: &'a [C],
        scratch: &'a mut [C; LANES],
    ) -> &'a [C; LANES] {
        if !across {
            return &cells.as_chunks().0[address as usize];
        } else if address & GATHERED == 0 {
            return cells[address as usize..][..LANES].try_into().expect("a tile's worth");
        }
        // Keeps the caller's registers from being saved on the common path.
        std::hint::cold_path();
        gather(&self.gathers[(address ^ GATHERED) as usize], cells, scratch);
        scratch
    }
}

#[inline(never)]
fn gather<C: Copy>(indices: &[u32; LANES], cells: &[C], lanes: &mut [C; LANES]) {
    lanes.iter_mut().zip(indices).for_each(|(lane, &cell)| *lane = cells[cell as usize]);
}

fn segments(tiles: Range<usize>) -> Vec<Range<usize>> {
    tiles.clone().step_by(SEGMENT).map(|first| first..tiles.end.min(first + SEGMENT)).collect()
}
