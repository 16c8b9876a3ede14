//! Heat-bath bounds for binary systems with few kinds of bond, one bit per row and 512 rows per word.
//!
//! A visit first compares the rows' uniform numbers with *all* of the variable's thresholds. How many bits that takes
//! does not depend on the state, so a replay sees the same numbers. The neighbours then select, row by row, the
//! comparison that counts.

mod compare;
mod rules;

use std::sync::Arc;

use compare::compare;
use rules::{Chance, SlicedRule};

use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::kernel::{Kernel, Lanes, Start, Sweep};
use crate::model::{Block, Interned, System};
use crate::random::{Key, Purpose, Stream};
use crate::simd::*;

const LANES: usize = 512;
/// The cost of working out the thresholds of one neighbourhood exactly.
const RULE_COST: f64 = 1e4;

/// The kernel, if it applies, the run is of a size that could gain from it, and it costs less than `budget` to build.
pub(in crate::kernel) fn kernel(system: &Arc<System>, rows: u64, budget: f64) -> Option<Arc<dyn Kernel>> {
    if rows < 64 || system.len() > 1 << 19 {
        return None;
    }
    let effects = rules::effects(system)?;
    (RULE_COST * system.by_neighborhood(|_| ()).items().len() as f64 <= budget.max(1e6)).then_some(())?;
    let rules = system.by_neighborhood(|v| SlicedRule::new(system, &effects, v));
    let rules = rules.transpose()?;
    let scan = system.graph().scan();
    let (mut arcs, mut sweep_cost) = (Vec::new(), 100.0);
    for v in scan.order.iter().map(|&v| v as usize) {
        let links = rules::sorted_links(system, &effects, v);
        arcs.extend(
            links.iter().map(|link| 2 * scan.places[link.neighbor] + effects[link.view].favored as u32),
        );
        let SlicedRule { groups, thresholds, chances, .. } = &rules[v];
        let counting: usize = groups.iter().map(|links| links * links).sum();
        sweep_cost += chances.len() as f64
            + if thresholds.is_empty() { 8.0 } else { 24.0 + 3.0 * thresholds.len() as f64 };
        sweep_cost += links.len() as f64 + 0.2 * counting as f64;
    }
    Some(Arc::new(Sliced { scan, rules, arcs, sweep_cost }))
}

struct Sliced {
    scan: Arc<Scan>,
    rules: Interned<SlicedRule>,
    /// For each link in turn, the word that says where it is certainly favourable. Its twin says the opposite.
    arcs: Vec<u32>,
    sweep_cost: f64,
}

impl Kernel for Sliced {
    fn name(&self) -> &'static str {
        "bit-sliced"
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn sweep_cost(&self) -> f64 {
        self.sweep_cost
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let mut certain = vec![Word::default(); 2 * self.scan.order.len()];
        if let Start::Rows(block) = start {
            for (words, &v) in certain.chunks_exact_mut(2).zip(&self.scan.order) {
                let column = block.column(v as usize);
                words[1].0.fill(u32::MAX * u32::from(column[column.len() - 1]));
                for (lane, &value) in column.iter().enumerate() {
                    words[1].0[lane / 32] ^= u32::from(value ^ column[column.len() - 1]) << (lane % 32);
                }
                words[0].0 = words[1].0.map(|ones| !ones);
            }
        }
        Box::new(Planes { kernel: self, certain, is_real: matches!(start, Start::Rows(_)) })
    }
}

struct Planes<'a> {
    kernel: &'a Sliced,
    /// For each place in the scan, the rows that certainly hold 0, then those that certainly hold 1.
    certain: Vec<Word>,
    /// Whether every lane holds one state, so that the rows of 0 follow from those of 1.
    is_real: bool,
}

/// What a variable would become in each row, for each of its chances.
struct Outcomes<'a, S: Simd> {
    chances: &'a [Chance],
    compared: &'a [[u32x16<S>; 2]],
    lower_half: u32x16<S>,
}

impl<S: Simd> Outcomes<'_, S> {
    /// Writes the rows that would become 0 and those that would become 1.
    #[inline(always)]
    fn fill<'t>(&self, tables: &'t mut [[u32x16<S>; 2]]) -> &'t mut [[u32x16<S>; 2]] {
        let chances = &self.chances[..tables.len()];
        for (table, chance) in tables.iter_mut().zip(chances) {
            let ones =
                ((self.lower_half ^ chance.mirrored) & self.compared[chance.threshold][1]) ^ chance.mirrored;
            *table = [!ones, ones];
        }
        tables
    }
}

impl Planes<'_> {
    /// Folds one group of links into the tables of rows that would certainly become 0 and certainly become 1, and
    /// returns the first of them.
    ///
    /// `at_least[j]` collects the rows where more than `j` links are certainly unfavourable, or certainly favourable.
    #[inline(always)]
    fn fold<S: Simd>(
        &self,
        simd: S,
        arcs: &[u32],
        at_least: &mut [[u32x16<S>; 2]],
        tables: &mut [[u32x16<S>; 2]],
    ) -> [u32x16<S>; 2] {
        let links = at_least.len();
        for (seen, &arc) in arcs[..links].iter().enumerate() {
            let words = &self.certain.as_chunks::<2>().0[arc as usize / 2];
            let sides = [words[!arc as usize & 1].load(simd), words[arc as usize & 1].load(simd)];
            at_least[seen] = [u32x16::splat(simd, 0); 2];
            let mut carried = sides;
            for counter in &mut at_least[..seen + 1] {
                let before = *counter;
                *counter = [before[0] | carried[0], before[1] | carried[1]];
                carried = [before[0] & sides[0], before[1] & sides[1]];
            }
        }
        // More favourable links only raise the threshold, so the outcomes are nested.
        for rest in 0..tables.len() / (links + 1) {
            let line = &tables[rest * (links + 1)..][..links + 1];
            let mut outcome = [line[links][0], line[0][1]];
            for count in 0..links {
                outcome[0] |= at_least[count][0] & line[links - 1 - count][0];
                outcome[1] |= at_least[count][1] & line[count + 1][1];
            }
            tables[rest] = outcome;
        }
        tables[0]
    }

    #[inline(always)]
    fn run<S: Simd, const REAL: bool>(&mut self, simd: S, sweep: &Sweep) -> Result<u64> {
        let (kernel, zero) = (self.kernel, u32x16::splat(simd, 0));
        let mut stream = Stream::new(sweep.key.address(Purpose::Update, sweep.index, 0));
        let most = kernel.rules.items().iter().map(|rule| rule.chances.len()).max().unwrap_or(0);
        let (mut tables, mut at_least) = (vec![[zero; 2]; most], vec![[zero; 2]; most]);
        // Every number is below the threshold of one half.
        let mut compared = vec![[!zero; 2]; most + 1];
        let (mut arcs, mut undecided) = (&kernel.arcs[..], zero);
        for (place, &v) in kernel.scan.order.iter().enumerate() {
            sweep.poll(place)?;
            let rule = &kernel.rules[v as usize];
            let (thresholds, site, below) = (&rule.thresholds[..], v as usize, &mut compared[1..]);
            // More thresholds tie more rows, so they get more planes.
            match thresholds.len() {
                0 => {}
                _ if sweep.control.coarse => {
                    compare::<S, 1, 3>(simd, thresholds, below, &mut stream, site, sweep)?
                }
                2 => compare::<S, 7, 9>(simd, &thresholds[..2], &mut below[..2], &mut stream, site, sweep)?,
                1 => compare::<S, 7, 9>(simd, thresholds, below, &mut stream, site, sweep)?,
                3..=8 => compare::<S, 9, 11>(simd, thresholds, below, &mut stream, site, sweep)?,
                _ => compare::<S, 11, 13>(simd, thresholds, below, &mut stream, site, sweep)?,
            }
            let lower_half = stream.word(simd);
            let links = arcs.split_off(..rule.links).expect("an arc per link");
            let (gates, soft) = links.split_at(rule.gates);
            let outcomes = Outcomes { chances: &rule.chances, compared: &compared, lower_half };
            // A constant count keeps the tables and the counters in registers.
            let [mut zeros, mut ones] = match rule.groups[..] {
                [] => outcomes.fill(&mut [[zero; 2]; 1])[0],
                [3] => self.fold(simd, soft, &mut [[zero; 2]; 3], outcomes.fill(&mut [[zero; 2]; 4])),
                [4] => self.fold(simd, soft, &mut [[zero; 2]; 4], outcomes.fill(&mut [[zero; 2]; 5])),
                [6] => self.fold(simd, soft, &mut [[zero; 2]; 6], outcomes.fill(&mut [[zero; 2]; 7])),
                _ => {
                    let (mut soft, mut tables) = (soft, outcomes.fill(&mut tables[..rule.chances.len()]));
                    for &links in &rule.groups {
                        self.fold(simd, soft, &mut at_least[..links], tables);
                        let left = tables.len() / (links + 1);
                        (soft, tables) = (&soft[links..], &mut tables[..left]);
                    }
                    tables[0]
                }
            };
            for &gate in gates {
                zeros |= self.certain[gate as usize ^ 1].load(simd);
                ones &= self.certain[gate as usize].load(simd);
            }
            // The compiler then drops all the work that went into the zeros.
            zeros = if REAL { !ones } else { zeros };
            (self.certain[2 * place], self.certain[2 * place + 1]) =
                (Word(zeros.to_array()), Word(ones.to_array()));
            undecided += (zeros | ones).count_zeros();
        }
        Ok(undecided.reduce_sum().into())
    }
}

impl Lanes for Planes<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        let undecided = dispatch!(sweep.control.simd, simd => {
            if self.is_real { self.run::<_, true>(simd, &sweep) } else { self.run::<_, false>(simd, &sweep) }
        })?;
        self.is_real = undecided == 0;
        Ok(undecided)
    }

    fn rows(&self, rows: usize, _: Key, control: &Control) -> Block {
        let mut block = Block::new(self.kernel.scan.order.len(), rows);
        dispatch!(control.simd, simd => {
            for (words, &v) in self.certain.chunks_exact(2).zip(&self.kernel.scan.order) {
                let mut values = [0; LANES];
                for (values, &ones) in values.chunks_exact_mut(32).zip(&words[1].0) {
                    mask16x32::from_bitmask(simd, ones.into()).select(u16x32::splat(simd, 1), u16x32::splat(simd, 0)).store_slice(values);
                }
                block.column_mut(v as usize).copy_from_slice(&values[..rows]);
            }
        });
        block
    }
}
