//! Copies of a chain that share their random numbers. Each has the chain's law, and two that meet stay together.

use std::ops::Range;
use std::sync::Arc;

use crate::chain::{Chain, conditional_logs};
use crate::control::Control;
use crate::error::Result;
use crate::kernel::{Kernel, Start, Sweep};
use crate::model::{Block, System};
use crate::random::{Coins, Key};
use crate::real::ln;

/// The cost of opening a stream of random numbers, and of a logarithm or a term of a conditional law.
const STREAM_COST: f64 = 400.0;
const TERM_COST: f64 = 10.0;
/// The steps between two looks at the cancellation flag.
const SLICE: u64 = 1 << 12;

/// How the copies share their random numbers. Any way is valid, and a good one makes them meet early.
pub(super) enum Coupling<'a> {
    /// A kernel that ties each number to its sweep and variable.
    Sweeps(Arc<dyn Kernel>),
    /// A chain whose every step takes as many numbers, whatever the state.
    OneStream(&'a dyn Chain),
    /// Any chain, with a fresh stream for each step.
    StreamPerStep(&'a dyn Chain),
    /// Glauber dynamics by an exponential race, since one uniform number would often give two similar laws
    /// different values. Its rounding decides no row.
    Race(&'a System),
}

impl<'a> Coupling<'a> {
    pub fn of_steps(system: &'a System, name: &str, chain: &'a dyn Chain) -> Self {
        match name {
            "glauber" if system.max_size() == 2 => Self::OneStream(chain),
            "glauber" => Self::Race(system),
            "metropolis" if system.is_coloring() => Self::OneStream(chain),
            _ => Self::StreamPerStep(chain),
        }
    }

    /// The most rows of a block.
    pub fn lanes(&self) -> usize {
        if let Self::Sweeps(kernel) = self { kernel.lanes() } else { usize::MAX }
    }

    /// The cost of one move of a block.
    pub fn cost(&self, rows: usize) -> f64 {
        let per_row = match self {
            Self::Sweeps(kernel) => return kernel.sweep_cost(),
            Self::OneStream(chain) => chain.step_cost(),
            Self::StreamPerStep(chain) => chain.step_cost() + STREAM_COST,
            Self::Race(system) => TERM_COST * system.max_size() as f64 * (3.0 + system.mean_degree()),
        };
        per_row * rows as f64
    }

    /// Takes each row through these moves. The numbers depend on the `stream`, the moves and the row alone.
    pub fn advance(
        &self,
        block: &mut Block,
        stream: u32,
        moves: Range<u64>,
        control: &Control,
    ) -> Result<()> {
        let key = |time: u64, row: usize| Key::new(time, stream.into()).part(u32::MAX).block(row as u64);
        if let Self::Sweeps(kernel) = self {
            let mut lanes = kernel.begin(Start::Rows(block));
            for index in moves {
                lanes.sweep(Sweep::new(key(0, 0), index as u32, control))?;
            }
            *block = lanes.rows(block.rows(), key(0, 0), control);
            return Ok(());
        }
        for row in 0..block.rows() {
            let mut state: Vec<u16> = block.row(row).collect();
            let coins = |time| Coins::new(key(time, row), 0, control);
            let slice = SLICE + state.len() as u64;
            for first in moves.clone().step_by(slice as usize) {
                control.check()?;
                let mut times = first..moves.end.min(first + slice);
                match self {
                    Self::OneStream(chain) => chain.run(&mut state, times.end - first, &mut coins(first))?,
                    Self::StreamPerStep(chain) => {
                        times.try_for_each(|time| chain.run(&mut state, 1, &mut coins(time)))?
                    }
                    Self::Race(system) => {
                        let mut coins = coins(first);
                        times.for_each(|_| race(system, &mut state, &mut coins));
                    }
                    Self::Sweeps(_) => unreachable!("a kernel has returned"),
                }
            }
            block.set_row(row, state);
        }
        Ok(())
    }
}

/// A heat-bath update of a random variable, by Gumbel's maximum.
fn race(system: &System, state: &mut [u16], coins: &mut Coins) {
    let v = coins.bits.below(state.len() as u32) as usize;
    let mut best = f64::NEG_INFINITY;
    for (log, value) in conditional_logs(system, state, v).into_iter().zip(0..) {
        let score = log - ln(f64::MIN_POSITIVE - ln(coins.bits.unit()));
        if score > best {
            best = score;
            state[v] = value;
        }
    }
}
