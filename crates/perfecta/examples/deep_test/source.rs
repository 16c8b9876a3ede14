//! Plans and users' chains behind one face, and the orders in which their rows are taken.

use std::ops::Range;

use perfecta::{Control, Plan, Request, Result, Rows, Run, Tally};
use serde_json::Value;

pub type Sink<'a> = &'a mut dyn FnMut(Rows) -> Result<()>;
/// Draws a range of a seed's rows.
pub type Draw = Box<dyn FnMut(u64, Range<u64>, &Control, Sink) -> Result<Tally>>;

pub struct Source {
    /// The rows of one seed, and of a block.
    pub rows: u64,
    pub block: u64,
    /// What the plan expects a block to take.
    pub block_seconds: f64,
    /// The parts of the plan's report.
    pub parts: Value,
    pub draw: Draw,
}

impl Source {
    pub fn of_plan(plan: Plan) -> Self {
        let (rows, block, parts) = (plan.rows(), plan.block_rows(), plan.to_json()["parts"].take());
        let block_seconds = plan.seconds() / rows.div_ceil(block) as f64;
        let mut last: Option<(u64, Run)> = None;
        let draw = move |seed, range, control: &Control, sink: Sink| {
            let run = match last.take() {
                Some((own, run)) if own == seed => run,
                _ => Run::new(plan.clone(), seed, control)?,
            };
            last.insert((seed, run)).1.stream(range, control, Ok, sink)
        };
        Self { rows, block: block.min(rows), block_seconds, parts, draw: Box::new(draw) }
    }

    pub fn of_request(request: &Request, control: &Control) -> Result<Self> {
        let plan = request.plan(control)?;
        plan.check_reach().map(|()| Self::of_plan(plan))
    }

    /// What the plan says of itself, in the words that a case's aim uses.
    pub fn words(&self) -> Vec<String> {
        let parts = self.parts.as_array().into_iter().flatten();
        let keys = ["method", "kernel", "chain", "certificate"];
        let mut words = Vec::new();
        for word in parts.flat_map(|part| keys.iter().filter_map(|key| part[key].as_str())) {
            words.extend(Some(word.to_string()).filter(|word| !words.contains(word)));
        }
        words.push(format!("block-{}", self.block));
        words
    }

    /// The seed and the range of each piece in turn.
    pub fn pieces(&self, order: Order, seed: u64) -> Box<dyn Iterator<Item = (u64, Range<u64>)>> {
        let (rows, block, seeds) = (self.rows, self.block, (0..).map(move |step| seed.wrapping_add(step)));
        match order {
            Order::Straight { first } => Box::new(seeds.flat_map(move |seed| {
                let next = move |last: &Range<u64>| {
                    (last.end < rows).then(|| last.end..rows.min(last.end + last.end.min(1 << 20)))
                };
                std::iter::successors(Some(0..first.min(rows)), next).map(move |range| (seed, range))
            })),
            // With two blocks, a seed whose rows are another's but a block later is found out too.
            Order::Seeds => Box::new(
                seeds
                    .flat_map(|seed| [seed, seed ^ 1 << (32 + seed % 32)])
                    .map(move |seed| (seed, 0..rows.min(2 * block))),
            ),
            Order::Shards => {
                let shard = rows / block / SHARDS;
                let blocks =
                    (0..shard).flat_map(move |place| (0..SHARDS).map(move |index| index * shard + place));
                Box::new(blocks.map(move |index| (seed, index * block..(index + 1) * block)))
            }
        }
    }

    /// Whether a seed has so many rows that shards of them are far apart.
    pub fn has_shards(&self) -> bool {
        self.rows >= 1 << 20
    }
}

const SHARDS: u64 = 8;

/// Each order brings rows that could be dependent within a few blocks of each other.
#[derive(Clone, Copy)]
pub enum Order {
    /// All rows of a seed, in pieces that start at this length and double. Then those of the next seed.
    Straight { first: u64 },
    /// The first rows of adjacent seeds, and of seeds that differ in one high bit.
    Seeds,
    /// A block from each shard in turn.
    Shards,
}
