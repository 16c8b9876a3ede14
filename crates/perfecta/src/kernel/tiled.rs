//! Sweeping a [`Layout`] tile by tile, for any rule that updates one tile.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::layout::{LANES, Layout};
use super::{Kernel, Lanes, Start, Sweep, lanes_of};
use crate::control::Control;
use crate::error::Result;
use crate::model::Block;
use crate::random::{Key, Purpose, Stream};
use crate::simd::{Aligned, Simd, dispatch};

/// The update of one tile.
pub(super) trait Rule: Send + Sync + 'static {
    type Cell: bytemuck::Pod + Send + Sync;
    /// Whether it is for a layout whose lanes are variables.
    const ACROSS: bool;
    const NAME: &'static str;
    const ABSENT: Self::Cell;
    const UNKNOWN: Self::Cell;

    fn cell(value: u16) -> Self::Cell;
    fn value(cell: Self::Cell) -> u16;

    /// The tile's new cells, and how many of those in use are undecided. It must be `#[inline(always)]`.
    fn update<S: Simd>(
        &self,
        simd: S,
        tile: Tile<Self::Cell>,
        stream: &mut Stream,
        scratch: &mut Scratch<Self::Cell>,
    ) -> Result<([Self::Cell; LANES], u32)>;

    /// Does what [`Rule::update`] would for a run of tiles of real chains, if it has a quicker way, and says so.
    #[inline(always)]
    fn update_run<S: Simd>(
        &self,
        _: S,
        _first: Tile<Self::Cell>,
        _tiles: usize,
        _: &mut [Self::Cell],
        _: &mut Stream,
    ) -> bool {
        false
    }
}

/// Room for the slots that have to be gathered.
pub(super) type Scratch<C> = [[C; LANES]; 16];

/// What a rule sees.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, C> {
    pub index: usize,
    pub slots: &'a [u32],
    pub used: u32,
    pub layout: &'a Layout,
    pub cells: &'a [C],
    pub sweep: &'a Sweep<'a>,
}

pub(super) struct Tiled<R> {
    pub rule: R,
    pub layout: Arc<Layout>,
    pub sweep_cost: f64,
}

impl<R: Rule> Kernel for Tiled<R> {
    fn name(&self) -> &'static str {
        R::NAME
    }

    fn lanes(&self) -> usize {
        if self.layout.across { 1 } else { LANES }
    }

    fn sweep_cost(&self) -> f64 {
        self.sweep_cost
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let layout = &*self.layout;
        let mut cells = Aligned::new((layout.tiles() + 1) * LANES, R::ABSENT);
        match start {
            Start::Absent => {}
            Start::Unknown => cells[..layout.tiles() * LANES].fill(R::UNKNOWN),
            Start::Rows(block) => {
                for (v, row) in
                    (0..block.variables()).flat_map(|v| (0..self.lanes()).map(move |row| (v, row)))
                {
                    cells[layout.cell(v, row)] = start.value(v, row).map_or(R::ABSENT, R::cell);
                }
            }
        }
        Box::new(Cells { kernel: self, cells, fresh: Vec::new() })
    }
}

struct Cells<'a, R: Rule> {
    kernel: &'a Tiled<R>,
    cells: Aligned<R::Cell>,
    /// New cells of a class, while threads still read the old ones.
    fresh: Vec<R::Cell>,
}

impl<R: Rule> Tiled<R> {
    /// Updates some tiles in order, from one random stream.
    fn segment(&self, tiles: Range<usize>, mut cells: Target<R::Cell>, sweep: &Sweep) -> Result<u64> {
        sweep.control.check()?;
        let layout = &*self.layout;
        let mut stream = Stream::new(sweep.key.address(Purpose::Update, sweep.index, tiles.start as u64));
        dispatch!(sweep.control.simd, simd => {
            let (mut undecided, mut scratch) = (0, [[R::ABSENT; LANES]; 16]);
            if let (Target::InPlace(cells), None) = (&mut cells, sweep.ramp) {
                let first = Tile { index: tiles.start, slots: &[], used: u32::MAX, layout, cells: &[], sweep };
                if self.rule.update_run(simd, first, tiles.len(), cells, &mut stream) {
                    return Ok(0);
                }
            }
            for index in tiles.clone() {
                let mut absent = 0;
                if sweep.ramp.is_some() {
                    std::hint::cold_path();
                    absent = layout.sites(index).iter().rev().fold(0, |mask, &v| mask << 1 | u64::from(!sweep.visits(v as usize)));
                    if absent != 0 && !R::ACROSS {
                        continue;
                    }
                }
                let old = match &cells {
                    Target::InPlace(old) => &**old,
                    Target::Apart(old, _) => old,
                };
                let tile = Tile { index, slots: layout.slots(index), used: layout.used(R::ACROSS, index), layout, cells: old, sweep };
                let (new, open) = self.rule.update(simd, tile, &mut stream, &mut scratch)?;
                let home = match &mut cells {
                    Target::InPlace(cells) => &mut cells[index * LANES..][..LANES],
                    Target::Apart(_, fresh) => &mut fresh[(index - tiles.start) * LANES..][..LANES],
                };
                home.copy_from_slice(&new);
                lanes_of(absent).for_each(|lane| home[lane] = R::ABSENT);
                undecided += u64::from(open);
            }
            Ok(undecided)
        })
    }
}

enum Target<'a, C> {
    InPlace(&'a mut [C]),
    /// All the old cells, and room for the segment's new ones.
    Apart(&'a [C], &'a mut [C]),
}

impl<R: Rule> Lanes for Cells<'_, R> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        let (kernel, mut undecided) = (self.kernel, 0);
        for segments in &kernel.layout.stages {
            if kernel.layout.across && segments.len() > 1 && sweep.control.in_pool() {
                let span = segments[0].start * LANES..segments[segments.len() - 1].end * LANES;
                self.fresh.resize(self.fresh.len().max(span.len()), R::ABSENT);
                let (old, fresh) = (&self.cells[..], &mut self.fresh[..span.len()]);
                let tasks = fresh.par_chunks_mut(segments[0].len() * LANES).zip(segments);
                undecided += tasks
                    .map(|(fresh, tiles)| kernel.segment(tiles.clone(), Target::Apart(old, fresh), &sweep))
                    .sum::<Result<u64>>()?;
                self.cells[span].copy_from_slice(fresh);
            } else {
                for tiles in segments {
                    undecided += kernel.segment(tiles.clone(), Target::InPlace(&mut self.cells), &sweep)?;
                }
            }
        }
        Ok(undecided)
    }

    fn rows(&self, rows: usize, _: Key, _: &Control) -> Block {
        let layout = &self.kernel.layout;
        let mut block = Block::new(layout.variables(), rows);
        for v in 0..layout.variables() {
            let cells = &self.cells[layout.cell(v, 0)..];
            block.column_mut(v).iter_mut().zip(cells).for_each(|(value, &cell)| *value = R::value(cell));
        }
        block
    }
}
