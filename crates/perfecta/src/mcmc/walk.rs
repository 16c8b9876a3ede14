//! Moving states along a chain, as independent rows or as one trajectory.

use std::sync::{Arc, Mutex};

use crate::chain::Chain;
use crate::control::Control;
use crate::error::Result;
use crate::kernel::{self, Kernel, Start, Sweep};
use crate::method::{Sampler, Tally};
use crate::model::{Block, System};
use crate::random::{Coins, Key};

/// The nominal nanoseconds of steps between two looks at the cancellation flag.
const SLICE: f64 = 2e6;

/// A chain on a system. A *move* is a sweep of a kernel, or a step of a chain that picks its sites at random.
pub(super) enum Walker {
    Sweeps(Arc<dyn Kernel>),
    Steps(Box<dyn Chain>),
}

impl Walker {
    pub fn new(system: &Arc<System>, name: &str, rows: u64) -> Result<Self> {
        if let Some(chain) = kernel::chain(name, system)? {
            return Ok(Self::Steps(chain));
        }
        // A bound that starts from states is the real chain, and for binary systems it may be bit-sliced.
        let bounding = system.is_binary_pairwise().then(|| kernel::bounding(system, rows));
        let real = kernel::heat_bath(system, rows);
        Ok(Self::Sweeps(bounding.filter(|bounding| bounding.cost(rows) < real.cost(rows)).unwrap_or(real)))
    }

    pub fn lanes(&self) -> usize {
        if let Self::Sweeps(kernel) = self { kernel.lanes() } else { 1 }
    }

    pub fn cost(&self, moves: u64, rows: u64) -> f64 {
        match self {
            Self::Sweeps(kernel) => kernel.cost(rows) * moves as f64,
            Self::Steps(chain) => chain.step_cost() * moves as f64 * rows as f64,
        }
    }

    /// Runs one leg after another from `start`, and shows the first `rows` lanes at the end of each.
    fn walk(
        &self,
        start: &[u16],
        legs: impl Iterator<Item = u64>,
        rows: usize,
        key: Key,
        control: &Control,
        mut show: impl FnMut(Block),
    ) -> Result<()> {
        match self {
            Self::Sweeps(kernel) => {
                let start = Block::of_row(start.to_vec());
                let mut lanes = kernel.begin(Start::Rows(&start));
                let mut indices = 0..;
                for leg in legs {
                    for index in indices.by_ref().take(leg as usize) {
                        lanes.sweep(Sweep::new(key, index, control))?;
                    }
                    show(lanes.rows(rows, key, control));
                }
            }
            Self::Steps(chain) => {
                let (mut state, mut coins) = (start.to_vec(), Coins::new(key, 0, control));
                let slice = (SLICE / chain.step_cost()) as u64 + start.len() as u64;
                for leg in legs {
                    for done in (0..leg).step_by(slice as usize) {
                        control.check()?;
                        chain.run(&mut state, slice.min(leg - done), &mut coins)?;
                    }
                    show(Block::of_row(state.clone()));
                }
            }
        }
        Ok(())
    }
}

/// Each row ends a chain of its own.
pub(super) struct Independent {
    pub walker: Arc<Walker>,
    pub start: Vec<u16>,
    pub moves: u64,
}

impl Sampler for Independent {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let mut end = None;
        self.walker
            .walk(&self.start, std::iter::once(self.moves), rows, key, control, |block| end = Some(block))?;
        Ok(end.expect("the walk has one leg"))
    }
}

/// The rows are states of one chain. Blocks must be drawn in order, from the first.
pub(super) struct Trajectory {
    walker: Arc<Walker>,
    start: Vec<u16>,
    burn_in: u64,
    gap: u64,
    latest: Mutex<Vec<u16>>,
}

impl Trajectory {
    pub fn new(walker: Arc<Walker>, start: Vec<u16>, burn_in: u64, gap: u64) -> Self {
        Self { walker, latest: Mutex::new(start.clone()), start, burn_in, gap }
    }

    /// Enough rows to make starting a block negligible, and few enough that its sweeps can be numbered.
    pub fn block_rows(variables: usize, row_cost: f64, gap: u64) -> usize {
        let rows = ((1 << 20) / variables).min((1e7 / row_cost) as usize).min((1 << 30) / gap as usize);
        1 << rows.clamp(1, 256).ilog2()
    }
}

impl Sampler for Trajectory {
    fn draw(&self, key: Key, rows: usize, _: &mut Tally, control: &Control) -> Result<Block> {
        let mut latest = self.latest.lock().expect("no code panics under this lock");
        let (from, first) =
            if key == key.block(0) { (&self.start, self.burn_in) } else { (&*latest, self.gap) };
        let legs = std::iter::once(first).chain(std::iter::repeat(self.gap)).take(rows);
        let (mut block, mut row) = (Block::new(from.len(), rows), 0);
        self.walker.walk(from, legs, 1, key, control, |state| {
            block.set_row(row, state.row(0));
            row += 1;
        })?;
        *latest = block.row(rows - 1).collect();
        Ok(block)
    }
}
