//! Heat-bath sweeps of a dense bipartite system, such as a restricted Boltzmann machine.
//!
//! The log-odds of one side are a matrix times the other side, which is the sum of the rows at its ones.

use std::sync::{Arc, OnceLock};

use super::couplings::{CELLS, Couplings, LOGITS, TABLE_ERROR, decide};
use super::dense::{Dense, LANES, MOST_INPUTS};
use super::{Kernel, Lanes, Start, Sweep};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Scan;
use crate::model::{Block, LogOdds, System};
use crate::random::{Bits, Key, Purpose};
use crate::real::Interval;
use crate::simd::*;

/// The words that are summed at once, in registers.
const STRIP: usize = 4;

/// The kernel, if the system is positive and binary, its scan has two classes, and a fair share of the pairs between
/// them are bonds. It takes no ramp of more than one stage. Its tables are made when it first runs.
pub(crate) fn kernel(system: &Arc<System>) -> Option<Arc<dyn Kernel>> {
    let scan = system.graph().scan();
    let [first, second] = <&[_; 2]>::try_from(&scan.classes[..]).ok()?.each_ref().map(|class| class.len());
    (first.max(second) <= MOST_INPUTS
        && first * second <= 16 * system.graph().edge_count()
        && Couplings::are_finite(system) == Some(true))
    .then(|| Arc::new(TwoBlock { system: system.clone(), scan, tables: OnceLock::new() }) as _)
}

struct TwoBlock {
    system: Arc<System>,
    scan: Arc<Scan>,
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
        1
    }

    fn sweep_cost(&self) -> f64 {
        let half = |side: usize| {
            let (outputs, inputs) = (self.side(side).len(), self.side(1 - side).len() as f64);
            let degree = self.system.graph().edge_count() as f64 / outputs as f64;
            0.005 * inputs * outputs.next_multiple_of(STRIP * LANES) as f64
                + outputs as f64 * (2.5 + Dense::doubt(degree) * (60.0 + 0.5 * degree))
        };
        200.0 + half(0) + half(1)
    }

    fn begin(&self, start: Start) -> Box<dyn Lanes + '_> {
        let (couplings, dense) = self.tables.get_or_init(|| {
            let couplings = Couplings::new(&self.system);
            let dense =
                [0, 1].map(|side| Dense::new(&couplings, self.side(1 - side), self.side(side), STRIP));
            (couplings, dense)
        });
        let state: Vec<u16> = (0..self.system.len()).map(|v| start.value(v, 0).unwrap_or(0)).collect();
        let ones = (0..)
            .zip(self.side(1))
            .filter(|&(_, &v)| state[v as usize] == 1)
            .map(|(place, _)| place)
            .collect();
        let sums = vec![Word::default(); dense[0].words.max(dense[1].words)];
        Box::new(Row {
            kernel: self,
            couplings,
            dense,
            state,
            ones,
            sums,
            is_absent: matches!(start, Start::Absent),
        })
    }
}

struct Row<'a> {
    kernel: &'a TwoBlock,
    couplings: &'a Couplings,
    dense: &'a [Dense; 2],
    state: Vec<u16>,
    /// The places of the ones in the side that was drawn last.
    ones: Vec<u16>,
    sums: Vec<Word>,
    is_absent: bool,
}

impl Row<'_> {
    /// Draws one side. If `ALONE`, the other is still absent, and only the sites count.
    fn half_sweep<const ALONE: bool>(&mut self, side: usize, sweep: Sweep, bits: &mut Bits) -> Result<()> {
        let (dense, members, logits) = (&self.dense[side], self.kernel.side(side), &*LOGITS);
        let (sums, length) = (&mut self.sums[..dense.words], sweep.trusted_bits(32));
        dispatch!(sweep.control.simd, simd => dense.sum::<_, STRIP>(simd, &self.ones, sums));
        self.ones.resize(members.len(), 0);
        let (ones, state, mut count) = (&mut self.ones[..], &mut self.state[..], 0);
        let unknown = (u64::from(u32::MAX) >> length) as u32;
        for (place, v) in members.iter().map(|&v| v as usize).enumerate() {
            let (log_odds, margin) = if ALONE {
                let own = LogOdds::of_site(&self.kernel.system.sites()[v]);
                (own.given[0], 1e-13 * own.scale + TABLE_ERROR)
            } else {
                dense.log_odds(sums, place)
            };
            let (word, cell) = (bits.u32(), |word: u32| (word >> (32 - CELLS.ilog2())) as usize);
            let value = match decide(
                log_odds,
                margin,
                [logits[cell(word & !unknown)], logits[cell(word | unknown) + 1]],
            ) {
                (value, true) => value,
                _ => {
                    let (prefix, unit) = (word >> (32 - length), 1.0 / (1u64 << length) as f64);
                    let u =
                        Interval { low: f64::from(prefix) * unit, high: (f64::from(prefix) + 1.0) * unit };
                    let whole = || sweep.uniform(prefix, length, [v, 0, 0]);
                    if ALONE {
                        self.couplings.draw(v, |_| None, &whole())
                    } else {
                        self.couplings.settle(v, state, u, whole)
                    }?
                }
            };
            (state[v], ones[count]) = (value, place as u16);
            count += usize::from(value);
        }
        self.ones.truncate(count);
        Ok(())
    }
}

impl Lanes for Row<'_> {
    fn sweep(&mut self, sweep: Sweep) -> Result<u64> {
        assert!(sweep.ramp.is_none());
        sweep.control.check()?;
        let mut bits = Bits::new(sweep.key.address(Purpose::Update, sweep.index, 0), sweep.control.simd);
        if std::mem::take(&mut self.is_absent) {
            self.half_sweep::<true>(0, sweep, &mut bits)?;
        } else {
            self.half_sweep::<false>(0, sweep, &mut bits)?;
        }
        self.half_sweep::<false>(1, sweep, &mut bits).map(|()| 0)
    }

    fn rows(&self, _rows: usize, _key: Key, _control: &Control) -> Block {
        let mut block = Block::new(self.state.len(), 1);
        block.set_row(0, self.state.iter().copied());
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
            let kernel = kernel(system).unwrap();
            let rows = rows_of(&model, 30_000, |key| {
                let mut lanes = kernel.begin(Start::Absent);
                (0..sweeps)
                    .for_each(|index| assert_eq!(lanes.sweep(Sweep::new(key, index, &control)), Ok(0)));
                lanes.rows(1, key, &control)
            });
            assert_eq!(law.test(&rows), Ok(()));
        }
    }

    #[test]
    fn wide_sums_stay_within_their_margins() {
        let mut dice = Dice::new(6);
        let (couplings, all) =
            (Couplings::new(machine(&mut dice, 150, 300, Spins::PlusMinus).system()), Vec::from_iter(0..450));
        let dense = Dense::new(&couplings, &all[..150], &all[150..], STRIP);
        for (output, (_, level)) in (0..300).zip(SimdLevel::supported().into_iter().cycle()) {
            // These inputs drive one output to its top or its bottom, or else its rounding error to either.
            let (gains, unit) = (couplings.row(150 + output).1, dense.scales[output].unit);
            let pull = |gain: f64| {
                [gain, -gain, gain / unit - (gain / unit).round(), (gain / unit).round() - gain / unit]
                    [output / 4 % 4]
            };
            let state: Vec<u16> = gains.iter().map(|&gain| u16::from(pull(gain) > 0.0)).collect();
            let (ones, mut sums) = (
                Vec::from_iter((0..150).filter(|&u| state[usize::from(u)] == 1)),
                vec![Word::default(); dense.words],
            );
            dispatch!(level, simd => dense.sum::<_, STRIP>(simd, &ones, &mut sums));
            for other in 0..300 {
                let (log_odds, margin) = dense.log_odds(&sums, other);
                assert!((log_odds - couplings.log_odds(150 + other, &state)).abs() <= margin && margin < 0.2);
            }
        }
    }
}
