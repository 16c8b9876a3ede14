//! Sweeping a [`Layout`] tile by tile, for any rule that updates one tile.

use std::sync::Arc;

use super::layout::{LANES, Layout, Segment, TileRun, read, update_stage};
use super::{Kernel, Lanes, Start, Sweep};
use crate::control::{Control, share};
use crate::error::Result;
use crate::model::Block;
use crate::random::{GROUP, Key, Purpose, Stream};
use crate::simd::{Aligned, Simd, dispatch};

/// The update of one tile.
pub(super) trait TileRule: Send + Sync + 'static {
    type Cell: bytemuck::Pod + Send + Sync;
    /// Whether it is for a layout whose lanes are variables.
    const ACROSS: bool;
    /// Whether it gains from loops of their own for the usual degrees.
    const UNROLLS: bool;
    const NAME: &'static str;
    const ABSENT: Self::Cell;
    const UNKNOWN: Self::Cell;

    fn cell(value: u16) -> Self::Cell;
    fn value(cell: Self::Cell) -> u16;

    /// The tile's new cells, and how many of those in use are undecided. It must be `#[inline(always)]`.
    ///
    /// `D` is the number of slots, or [`ANY_DEGREE`]. Once the control has been cancelled the cells may be anything,
    /// since the sweep then fails.
    fn update<S: Simd, const D: usize>(
        &self,
        simd: S,
        tile: Tile<Self::Cell>,
        stream: &mut Stream,
    ) -> ([Self::Cell; LANES], u32);
}

/// Stands for the degrees that are too rare to get a loop of their own.
pub(super) const ANY_DEGREE: usize = 0;

/// What a rule sees.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, C> {
    pub index: usize,
    pub slots: &'a [u32],
    pub used: u32,
    pub layout: &'a Layout,
    pub cells: &'a [C],
    /// What has been gathered, if the lanes are variables.
    gathered: Option<&'a [[C; LANES]]>,
    pub sweep: &'a Sweep<'a>,
}

impl<'a, C> Tile<'a, C> {
    /// The neighbours in one of the slots.
    #[inline(always)]
    pub fn read(&self, slot: u32) -> &'a [C; LANES] {
        match self.gathered {
            Some(gathered) => read(slot, self.cells, gathered),
            None => &self.cells.as_chunks().0[slot as usize],
        }
    }
}

pub(super) struct Tiled<R> {
    pub rule: R,
    pub layout: Arc<Layout>,
    pub sweep_cost: f64,
}

impl<R: TileRule> Kernel for Tiled<R> {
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
        let mut cells = Aligned::new(layout.cells(), R::ABSENT);
        match start {
            Start::Absent => {}
            Start::Unknown => cells[..layout.cells() - LANES].fill(R::UNKNOWN),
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

struct Cells<'a, R: TileRule> {
    kernel: &'a Tiled<R>,
    cells: Aligned<R::Cell>,
    /// The new cells of a stage or a segment, while the old ones are still being read.
    fresh: Vec<[R::Cell; LANES]>,
}

/// Where a segment reads and writes.
enum Target<'a, C> {
    /// With rows as lanes, a tile reads those just before it.
    InPlace(&'a mut [C]),
    Apart {
        old: &'a [C],
        gathered: &'a [[C; LANES]],
        fresh: &'a mut [[C; LANES]],
    },
}

impl<R: TileRule> Tiled<R> {
    /// Updates a segment's tiles in order, from one random stream.
    fn segment(&self, segment: &Segment, mut target: Target<R::Cell>, sweep: &Sweep) -> Result<u64> {
        let address = sweep.key.address(Purpose::Update, sweep.index, segment.tiles.start as u64);
        let undecided = dispatch!(sweep.control.simd, simd => {
            let is_short = R::ACROSS && segment.tiles.len() <= GROUP / 2;
            let mut stream = if is_short { Stream::short(simd, address) } else { Stream::new(address) };
            let (mut undecided, target, stream) = (0, &mut target, &mut stream);
            for run in segment.runs() {
                undecided += match run.0.degree {
                    _ if !R::UNROLLS => self.run::<_, ANY_DEGREE>(simd, run, target, stream, sweep),
                    3 => self.run::<_, 3>(simd, run, target, stream, sweep),
                    4 => self.run::<_, 4>(simd, run, target, stream, sweep),
                    6 => self.run::<_, 6>(simd, run, target, stream, sweep),
                    _ => self.run::<_, ANY_DEGREE>(simd, run, target, stream, sweep),
                };
            }
            undecided
        });
        sweep.control.check().map(|()| undecided)
    }

    #[inline(always)]
    fn run<S: Simd, const D: usize>(
        &self,
        simd: S,
        run: (&TileRun, &[u32]),
        target: &mut Target<R::Cell>,
        stream: &mut Stream,
        sweep: &Sweep,
    ) -> u64 {
        match target {
            Target::InPlace(cells) if !R::ACROSS => {
                self.run_in_place::<S, D>(simd, run, cells, stream, sweep)
            }
            Target::Apart { old, gathered, fresh } if R::ACROSS => {
                let homes = fresh.split_off_mut(..run.0.tiles.len()).expect("there is room for the segment");
                self.run_apart::<S, D>(simd, run, (old, gathered), homes, stream, sweep)
            }
            _ => unreachable!("the target follows from the layout"),
        }
    }

    #[inline(always)]
    fn run_in_place<S: Simd, const D: usize>(
        &self,
        simd: S,
        (run, all_slots): (&TileRun, &[u32]),
        cells: &mut [R::Cell],
        stream: &mut Stream,
        sweep: &Sweep,
    ) -> u64 {
        let (layout, degree) = (&*self.layout, if D == ANY_DEGREE { run.degree } else { D });
        let (mut all_slots, is_ramp, mut undecided) = (all_slots, sweep.ramp.is_some(), 0);
        for index in run.tiles.clone() {
            let slots = all_slots.split_off(..degree).expect("each tile has its slots");
            if is_ramp {
                std::hint::cold_path();
                if !sweep.visits(layout.sites(index)[0] as usize) {
                    continue;
                }
            }
            let tile = Tile { index, slots, used: u32::MAX, layout, cells, gathered: None, sweep };
            let (new, open) = self.rule.update::<S, D>(simd, tile, stream);
            cells.as_chunks_mut().0[index] = new;
            undecided += u64::from(open);
        }
        undecided
    }

    #[inline(always)]
    fn run_apart<S: Simd, const D: usize>(
        &self,
        simd: S,
        (run, all_slots): (&TileRun, &[u32]),
        (cells, gathered): (&[R::Cell], &[[R::Cell; LANES]]),
        homes: &mut [[R::Cell; LANES]],
        stream: &mut Stream,
        sweep: &Sweep,
    ) -> u64 {
        let (layout, degree) = (&*self.layout, if D == ANY_DEGREE { run.degree } else { D });
        let (mut all_slots, used, mut undecided) = (all_slots, run.used, 0);
        for (home, index) in homes.iter_mut().zip(run.tiles.start..) {
            let slots = all_slots.split_off(..degree).expect("each tile has its slots");
            let tile = Tile { index, slots, used, layout, cells, gathered: Some(gathered), sweep };
            let (new, open) = self.rule.update::<S, D>(simd, tile, stream);
            *home = new;
            undecided += u64::from(open);
        }
        undecided
    }

    /// Computes the new cells of a segment whose lanes are variables.
    fn apart(
        &self,
        segment: &Segment,
        old: &[R::Cell],
        fresh: &mut [[R::Cell; LANES]],
        sweep: &Sweep,
    ) -> Result<u64> {
        sweep.control.check()?;
        let gathered = &segment.gather(old);
        let undecided = self.segment(segment, Target::Apart { old, gathered, fresh }, sweep)?;
        for (tile, cells) in segment.tiles.clone().zip(fresh).filter(|_| sweep.ramp.is_some()) {
            for (&v, cell) in self.layout.sites(tile).iter().zip(cells) {
                *cell = std::hint::select_unpredictable(sweep.visits(v as usize), *cell, R::ABSENT);
            }
        }
        Ok(undecided)
    }
}

impl<R: TileRule> Lanes for Cells<'_, R> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        let (kernel, mut undecided) = (self.kernel, 0);
        for stage in &kernel.layout.stages {
            if R::ACROSS {
                let counts = update_stage(stage, &mut self.cells, &mut self.fresh, |segment, old, fresh| {
                    kernel.apart(segment, old, fresh, &sweep)
                });
                undecided += counts.into_iter().sum::<Result<u64>>()?;
                continue;
            }
            for segment in stage {
                segment.fetch(&self.cells);
                undecided += kernel.segment(segment, Target::InPlace(&mut self.cells), &sweep)?;
            }
        }
        Ok(undecided)
    }

    fn rows(&self, rows: usize, _: Key, _: &Control) -> Block {
        let (layout, cells) = (&self.kernel.layout, &self.cells[..]);
        let mut block = Block::new(layout.variables(), rows);
        share::each(block.bands_mut(), |(first, values)| {
            if R::ACROSS {
                values
                    .iter_mut()
                    .zip(first..)
                    .for_each(|(value, v)| *value = R::value(cells[layout.cell(v, 0)]));
                return;
            }
            for (column, v) in values.chunks_exact_mut(rows).zip(first..) {
                column
                    .iter_mut()
                    .zip(&cells[layout.cell(v, 0)..])
                    .for_each(|(value, &cell)| *value = R::value(cell));
            }
        });
        block
    }
}
