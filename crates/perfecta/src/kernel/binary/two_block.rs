//! Heat-bath sweeps of a dense bipartite system, such as a restricted Boltzmann machine.
//!
//! The log-odds of one side are a matrix times the other side, which is the sum of the rows at its ones.

use std::sync::{Arc, OnceLock};

use super::couplings::{Couplings, LOGITS, TABLE_ERROR, decide};
use super::dense::{Dense, LANES, MOST_INPUTS};
use crate::chain::{CELLS, cells_per_look};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::kernel::{Kernel, Lanes, Start, Sweep};
use crate::model::{Block, LogOdds, System};
use crate::random::{Bits, Key, Purpose};
use crate::real::Interval;
use crate::simd::*;

/// The words that are summed at once, in registers.
const STRIP: usize = 4;
/// The most rows of a block. They take each side in turn, which keeps its matrix in the cache.
const MOST_ROWS: u64 = 16;

/// The kernel, if the system is positive and binary, its scan has two classes, and a fair share of the pairs between
/// them are bonds. It takes no ramp of more than one stage. Its tables are made when it first runs.
pub(crate) fn kernel(system: &Arc<System>, rows: u64) -> Option<Arc<dyn Kernel>> {
    let scan = system.graph().scan();
    let [first, second] = <&[_; 2]>::try_from(&scan.classes[..]).ok()?.each_ref().map(|class| class.len());
    (first.max(second) <= MOST_INPUTS
        && first * second <= 16 * system.graph().edge_count()
        && Couplings::are_finite(system) == Some(true))
    .then(|| {
        Arc::new(TwoBlock {
            system: system.clone(),
            scan,
            rows: 1 << rows.clamp(1, MOST_ROWS).ilog2(),
            tables: OnceLock::new(),
        }) as _
    })
}

struct TwoBlock {
    system: Arc<System>,
    scan: Arc<Scan>,
    rows: usize,
    /// With the gains on each side from the other.
    tables: OnceLock<(Couplings, [Dense; 2])>,
}

impl TwoBlock {
    fn side(&self, side: usize) -> &[u32] {
        &self.scan.order[self.scan.classes[side].clone()]
    }
}

impl Kernel for TwoBlock {
    fn name(&self) -> &'static str {
        "two-block"
    }

    fn lanes(&self) -> usize {
        self.rows
    }

    fn sweep_cost(&self) -> f64 {
        let half = |side: usize| {
            let (outputs, inputs) = (self.side(side).len(), self.side(1 - side).len() as f64);
            let degree = self.system.graph().edge_count() as f64 / outputs as f64;
            0.005 * inputs * outputs.next_multiple_of(STRIP * LANES) as f64
                + outputs as f64 * (2.5 + Dense::doubt_cost(degree))
        };
        200.0 + self.rows as f64 * (half(0) + half(1))
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let (couplings, dense) = self.tables.get_or_init(|| {
            let couplings = Couplings::new(&self.system);
            let dense =
                [0, 1].map(|side| Dense::new(&couplings, self.side(1 - side), self.side(side), STRIP));
            (couplings, dense)
        });
        let row = |row| {
            let side = |side| {
                Vec::from_iter(self.side(side).iter().map(|&v| start.value(v as usize, row).unwrap_or(0)))
            };
            [side(0), side(1)]
        };
        let (rows, is_absent) = ((0..self.rows).map(row).collect(), matches!(start, Start::Absent));
        Box::new(TwoBlockLanes { kernel: self, couplings, dense, rows, is_absent })
    }
}

struct TwoBlockLanes<'a> {
    kernel: &'a TwoBlock,
    couplings: &'a Couplings,
    dense: &'a [Dense; 2],
    /// The values of each row, side by side.
    rows: Vec<[Vec<u16>; 2]>,
    is_absent: bool,
}

/// The borders of the cells that the leading bits of a word put a uniform number between.
#[inline(always)]
fn borders(word: u32, width: usize) -> [usize; 2] {
    let cell = (word >> (32 - CELLS.ilog2())) as usize;
    [cell & !(width - 1), (cell | (width - 1)) % CELLS + 1]
}

impl TwoBlockLanes<'_> {
    /// Draws the first side while the second is absent, so that only the sites count.
    fn insert(&mut self, sweep: Sweep, bits: &mut Bits) -> Result<()> {
        let (width, length) = (cells_per_look(sweep.control), sweep.trusted_bits(32));
        for (place, v) in self.kernel.side(0).iter().map(|&v| v as usize).enumerate() {
            let own = LogOdds::of_site(&self.kernel.system.sites()[v]);
            for (row, [values, _]) in self.rows.iter_mut().enumerate() {
                let word = bits.u32();
                let logits = borders(word, width).map(|border| LOGITS[border].into());
                values[place] = match decide(own.given[0], 1e-13 * own.scale + TABLE_ERROR, logits) {
                    (value, true) => value,
                    _ => self.couplings.draw(
                        v,
                        |_| None,
                        &sweep.uniform(word >> (32 - length), length, [v, row, 0]),
                    )?,
                };
            }
        }
        Ok(())
    }

    /// Draws one side given the other.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, side: usize, sweep: Sweep, bits: &mut Bits) -> Result<()> {
        let (dense, members, others) =
            (&self.dense[side], self.kernel.side(side), self.kernel.side(1 - side));
        let (width, length) = (cells_per_look(sweep.control), sweep.trusted_bits(32));
        let (mut sums, mut ones) = (vec![Word::default(); dense.words], vec![0; others.len()]);
        for (row, [first, second]) in self.rows.iter_mut().enumerate() {
            let (values, given) = if side == 0 { (first, &second[..]) } else { (second, &first[..]) };
            let mut count = 0;
            for (place, &value) in given.iter().enumerate() {
                ones[count] = place as u16;
                count += usize::from(value);
            }
            dense.sum::<S, STRIP>(simd, &ones[..count], &mut sums);
            for (place, (value, &sum)) in
                values.iter_mut().zip(bytemuck::cast_slice::<Word, u16>(&sums)).enumerate()
            {
                let word = bits.u32();
                *value = match dense.decide(place, sum, borders(word, width)) {
                    (value, true) => value,
                    _ => {
                        let (v, prefix, unit) =
                            (members[place] as usize, word >> (32 - length), 1.0 / (1u64 << length) as f64);
                        let u = Interval {
                            low: f64::from(prefix) * unit,
                            high: (f64::from(prefix) + 1.0) * unit,
                        };
                        let state = || {
                            let mut state = vec![0; self.kernel.system.len()];
                            others.iter().zip(given).for_each(|(&u, &value)| state[u as usize] = value);
                            state
                        };
                        let whole = || sweep.uniform(prefix, length, [v, row, 0]);
                        self.couplings.settle(
                            v,
                            state,
                            Some(dense.sharpen(sweep.control.simd, place, sum, given)),
                            u,
                            whole,
                        )?
                    }
                };
            }
        }
        Ok(())
    }
}

impl Lanes for TwoBlockLanes<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        assert!(sweep.ramp.is_none());
        let mut bits = Bits::new(sweep.key.address(Purpose::Update, sweep.index, 0), sweep.control.simd);
        for side in 0..2 {
            sweep.control.check()?;
            if std::mem::take(&mut self.is_absent) {
                self.insert(sweep, &mut bits)?;
            } else {
                dispatch!(sweep.control.simd, simd => self.update(simd, side, sweep, &mut bits))?;
            }
        }
        Ok(0)
    }

    fn rows(&self, rows: usize, _key: Key, _control: &Control) -> Block {
        let mut block = Block::new(self.kernel.system.len(), rows);
        for (row, sides) in self.rows[..rows].iter().enumerate() {
            let cells = self.kernel.scan.order.iter().zip(sides.iter().flatten());
            cells.for_each(|(&v, &value)| block.column_mut(v as usize)[row] = value);
        }
        block
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::{Ramp, Schedule, States};
    use crate::testing::{Dice, Law, rows_of};
    use crate::{Ising, LabelledGraph, Model, Spins};

    fn machine(dice: &mut Dice, visible: usize, hidden: usize, spins: Spins) -> Model {
        let pairs = (0..visible * hidden)
            .map(|pair| (pair / hidden, visible + pair % hidden, dice.between(-1.0, 1.0)));
        let graph = LabelledGraph::from_weighted_edges(visible + hidden, pairs).unwrap();
        let field = dice.numbers(visible + hidden, -1.0, 1.0).into();
        Model::ising(&graph, &Ising { field, spins, ..Ising::default() }).unwrap()
    }

    #[test]
    fn sweeps_follow_the_schedule_that_the_correction_assumes() {
        let mut dice = Dice::new(5);
        for (sweeps, spins, control) in [
            (1, Spins::PlusMinus, Control::default()),
            (1, Spins::ZeroOne, Control::default().with_coarse_comparisons()),
            (2, Spins::PlusMinus, Control::default().with_coarse_comparisons()),
        ] {
            let model = machine(&mut dice, 3, 2, spins);
            let (system, states) = (model.system(), States::new(model.system(), 32).unwrap());
            let schedule = Schedule { scan: system.graph().scan(), ramp: Ramp { stages: 1 }, sweeps };
            let chances: Vec<Interval> = schedule.law(system, &states, 0, &control).unwrap();
            let shown = |index| {
                states.state(index).iter().map(|&value| model.values(0)[usize::from(value)]).collect()
            };
            let law = Law::from_weights(
                chances.iter().enumerate().map(|(index, chance)| (shown(index), chance.low)),
            );
            let kernel = kernel(system, 16).unwrap();
            let rows = rows_of(&model, 30_000, |key| {
                let mut lanes = kernel.begin(Start::Absent);
                (0..sweeps)
                    .for_each(|index| assert_eq!(lanes.sweep(Sweep::new(key, index, &control)), Ok(0)));
                lanes.rows(16, key, &control)
            });
            assert_eq!(law.test(&rows), Ok(()));
        }
    }
}
