//! The race for matchings, one vertex of the underlying graph at a time.
//!
//! A visit frees the vertex, and then races staying single against each edge whose other end is free. The bound knows
//! which edges may be present and which vertices may be single. So it can tell that a vertex is taken without knowing
//! by whom, which a bound on the edges alone cannot.

use std::sync::Arc;

use super::LANES;
use super::score::{Span, exact_race, exponential, gumbel, prefix_length, rounding_margin};
use crate::control::Control;
use crate::error::Result;
use crate::kernel::{Kernel, Lanes, Start, Sweep, lanes_of};
use crate::model::{Block, Interned, System};
use crate::random::{Key, Purpose, Stream};
use crate::real::Weight;
use crate::simd::*;

pub(crate) struct Stars {
    system: Arc<System>,
    /// The edges at each vertex, end to end, and where each vertex's begin.
    arms: Vec<Arm>,
    starts: Vec<usize>,
    /// The logarithm of each edge's fugacity.
    logs: Interned<f32>,
    margin: f32,
}

#[derive(Clone, Copy)]
struct Arm {
    /// The system's variable.
    edge: u32,
    other_end: u32,
}

impl Stars {
    /// The kernel for [`Start::Unknown`] and [`Start::Rows`], if the states are the matchings of a graph.
    pub fn new(system: &Arc<System>) -> Option<Self> {
        let ends = system.matching_ends()?;
        let logs = system.sites().try_map(|site| site.weight(0).is_one().then(|| site.ln(1) as f32))?;
        // A part of a large graph has only some of its vertices, so they are numbered afresh.
        let mut halves: Vec<[u32; 3]> =
            ends.iter().zip(0..).flat_map(|(&[u, v], edge)| [[u, edge, 0], [v, edge, 1]]).collect();
        halves.sort_unstable();
        let (mut starts, mut renamed) = (vec![0], vec![[0; 2]; ends.len()]);
        for (star, vertex) in halves.chunk_by(|a, b| a[0] == b[0]).zip(0..) {
            star.iter().for_each(|&[_, edge, side]| renamed[edge as usize][side as usize] = vertex);
            starts.push(starts[vertex as usize] + star.len());
        }
        let arm =
            |&[_, edge, side]: &[u32; 3]| Arm { edge, other_end: renamed[edge as usize][1 - side as usize] };
        let margin = rounding_margin(1, logs.items().iter().fold(0.0, |most, log| log.abs().max(most)));
        Some(Self { system: system.clone(), arms: halves.iter().map(arm).collect(), starts, logs, margin })
    }

    fn vertices(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn star(&self, vertex: usize) -> &[Arm] {
        &self.arms[self.starts[vertex]..self.starts[vertex + 1]]
    }
}

impl Kernel for Stars {
    fn name(&self) -> &'static str {
        "stars"
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn sweep_cost(&self) -> f64 {
        100.0 + 14.0 * (self.vertices() + self.arms.len()) as f64 + self.system.graph().edge_count() as f64
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let lanes =
            |edge| (0..LANES).fold(0, |lanes, lane| lanes | start.value(edge, lane).unwrap_or(1) << lane);
        let present: Vec<u16> = (0..self.system.len()).map(lanes).collect();
        let taken =
            |vertex| self.star(vertex).iter().fold(0, |taken, arm| taken | present[arm.edge as usize]);
        let single =
            (0..self.vertices()).map(|v| if let Start::Rows(_) = start { !taken(v) } else { u16::MAX });
        Box::new(Partners { kernel: self, single: single.collect(), present })
    }
}

struct Partners<'a> {
    kernel: &'a Stars,
    /// The lanes in which each edge may be present, and those in which each vertex may be single.
    present: Vec<u16>,
    single: Vec<u16>,
}

/// One choice of a visit: an edge, or at the end of the list, none.
#[derive(Clone, Copy)]
struct Runner<S: Simd> {
    prefix: Word,
    time: f32x16<S>,
    best_score: f32x16<S>,
    /// The lanes in which it may be open, and those in which it may win.
    open: u16,
    kept: u16,
}

impl Partners<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, sweep: &Sweep) -> Result<u64> {
        let (kernel, length) = (self.kernel, prefix_length(sweep));
        let mut stream = Stream::new(sweep.key.address(Purpose::Update, sweep.index, 0));
        let (mut runners, mut undecided) = (Vec::new(), 0);
        for vertex in 0..kernel.vertices() {
            sweep.poll(vertex)?;
            let (star, mut to_beat, mut vague) = (kernel.star(vertex), f32x16::splat(simd, f32::MIN), 0);
            runners.clear();
            for _ in 0..=star.len() {
                let bits = stream.word(simd) >> (32 - length);
                let time = exponential(simd, bits, length);
                runners.push(Runner {
                    prefix: Word(bits.to_array()),
                    time,
                    best_score: to_beat,
                    open: 0,
                    kept: 0,
                });
            }
            for (arm, runner) in star.iter().map(Some).chain([None]).zip(&mut runners) {
                let (log, [certain, open]) = arm.map_or((0.0, [u16::MAX; 2]), |&arm| {
                    (kernel.logs[arm.edge as usize], self.openings(arm))
                });
                let Span(low, high) = gumbel(simd, runner.prefix.load(simd), length, runner.time);
                let raised = to_beat.max(low + log - kernel.margin);
                to_beat = mask32x16::from_bitmask(simd, certain.into()).select(raised, to_beat);
                vague |= open & !certain;
                runner.best_score = high + log;
                runner.open = open;
            }
            let (mut some, mut several) = (0, 0);
            for runner in &mut runners {
                runner.kept = runner.open & runner.best_score.simd_ge(to_beat).to_bitmask() as u16;
                (some, several) = (some | runner.kept, several | some & runner.kept);
            }
            for lane in lanes_of((several & !vague).into()) {
                self.settle(vertex, lane, &mut runners, sweep);
            }
            for (arm, runner) in star.iter().zip(&runners) {
                self.present[arm.edge as usize] = runner.kept;
                self.single[arm.other_end as usize] = runner.open & (!runner.kept | several & vague);
            }
            self.single[vertex] = runners[star.len()].kept;
            undecided += u64::from((several & vague).count_ones());
        }
        Ok(undecided)
    }

    /// The lanes in which an arm is open for certain, as no other edge holds its far end, and those in which it may be.
    #[inline(always)]
    fn openings(&self, Arm { edge, other_end }: Arm) -> [u16; 2] {
        let rivals = self.kernel.star(other_end as usize).iter().filter(|rival| rival.edge != edge);
        let contested = rivals.fold(0, |lanes, rival| lanes | self.present[rival.edge as usize]);
        [!contested, self.single[other_end as usize] | self.present[edge as usize]]
    }

    /// Runs the exact race in a lane where it is known which edges are open.
    #[cold]
    fn settle<S: Simd>(&self, vertex: usize, lane: usize, runners: &mut [Runner<S>], sweep: &Sweep) {
        let (star, sites) = (self.kernel.star(vertex), self.kernel.system.sites());
        let kept = runners.iter().enumerate().filter(|(_, runner)| runner.kept >> lane & 1 == 1);
        let entries: Vec<_> = kept.map(|(place, runner)| (place, runner.prefix.0[lane])).collect();
        let weight =
            |place: usize| star.get(place).map_or(Weight::ONE, |arm| sites[arm.edge as usize].weight(1));
        let winner = exact_race(weight, (vertex, lane), &entries, sweep);
        for (place, runner) in runners.iter_mut().enumerate() {
            runner.kept &= !(u16::from(place != winner) << lane);
        }
    }
}

impl Lanes for Partners<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        dispatch!(sweep.control.simd, simd => self.run(simd, &sweep))
    }

    fn rows(&self, rows: usize, _: Key, _: &Control) -> Block {
        let mut block = Block::new(self.present.len(), rows);
        for (edge, lanes) in self.present.iter().enumerate() {
            block.column_mut(edge).iter_mut().zip(0..).for_each(|(value, lane)| *value = lanes >> lane & 1);
        }
        block
    }
}
