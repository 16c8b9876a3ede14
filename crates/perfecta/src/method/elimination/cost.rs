//! What an elimination will take, known from its tree before any table is made.

use super::schedule::Schedule;
use crate::inference::number::{Float, TERM_ROUNDINGS};
use crate::inference::tiling::{Pattern, Tiling, held, split};
use crate::inference::wide::Wide;
use crate::model::{Bond, Site, System, Table};
use crate::real::{Enclosure, Weight};

/// The most entries of one bucket, so that 32 bits index its thresholds.
pub(super) const LARGEST_BUCKET: f64 = 4_294_967_296.0;
/// The most variables in a scope, given that each has two values or more.
pub(super) const WIDEST_SCOPE: usize = 31;

/// The runs of sixteen variables whose records stay in the cache.
const CACHE_LINES: usize = 4093;

/// The time and the memory of a task.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Price {
    /// Nominal nanoseconds.
    pub cost: f64,
    /// The share of the cost that a better order could save.
    pub avoidable: f64,
    pub bytes: f64,
}

/// Operation counts of one pass.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    pub steps: f64,
    pub width: usize,
    /// The variables of all scopes.
    pub scopes: f64,
    /// The entries of all messages.
    pub entries: f64,
    /// The entries of all buckets.
    pub cells: f64,
    pub largest_bucket: f64,
    /// The most entries that the stacks, the tiles and the terms hold at once.
    pub peak: f64,
    /// The entries that are multiplied by a message.
    products: f64,
    /// Those among them whose factors are picked one by one.
    gathers: f64,
    /// The steps whose variable a simple model of the cache does not hold.
    leaps: f64,
    /// The times that a tile of one value meets a table.
    meetings: f64,
    /// The weights that are converted.
    weights: f64,
    /// The thresholds that one row reads, and those among them that lie in tables too large for the cache.
    probes: f64,
    far_probes: f64,
    /// The sum over the draws of the thresholds of a draw, times the steps of its subtree.
    exposure: f64,
    /// The terms of the system.
    terms: f64,
    /// Whether `f64` is likely to lack the range.
    pub wide: bool,
}

impl Shape {
    pub fn of(schedule: Schedule) -> Self {
        let Schedule { system, tree, .. } = schedule;
        let mut shape = Self { steps: tree.len() as f64, ..Self::default() };
        let (mut heights, mut peaks, mut workspace) = ([0.0f64; 2], [0.0f64; 2], 0.0f64);
        let (mut radices, mut pending, mut most_children) = (Vec::new(), Vec::new(), 0);
        let (mut tiling, mut cache) =
            (Tiling::default(), vec![0; if tree.len() > 8 * CACHE_LINES { CACHE_LINES } else { 0 }]);
        for step in 0..tree.len() {
            let (values, side) = (schedule.size(step), tree.side(step));
            radices.clear();
            radices.extend(tree.scope(step).iter().map(|&later| schedule.size(later as usize)));
            let count = radices.iter().fold(1usize, |count, &radix| count.saturating_mul(radix));
            let (entries, tile) = (count as f64, split(values, &radices, count).1 as f64);
            let cells = entries * values as f64;
            heights[side] += entries;
            peaks[side] = peaks[side].max(heights[side]);
            let children = tree.children(step).count();
            heights[1 - side] -= pending.drain(pending.len() - children..).sum::<f64>();
            if (4096.0..=LARGEST_BUCKET).contains(&cells) {
                tiling.reset(values, radices.iter().copied());
                for child in tree.children(step) {
                    let cursor = tiling.cursor(0, held(tree.scope(step), &tree.scope(child)[1..]));
                    let met = if cursor.moves() { cells } else { tile * values as f64 };
                    shape.products += if cursor.pattern == Pattern::Constant { 0.0 } else { met };
                    shape.gathers += if matches!(cursor.pattern, Pattern::Listed(_)) { met } else { 0.0 };
                }
            } else {
                shape.products += cells * children as f64;
            }
            if !cache.is_empty() {
                let line = tree.variable(step) / 16;
                shape.leaps += f64::from(std::mem::replace(&mut cache[line % CACHE_LINES], line) != line);
            }
            pending.push(entries);
            most_children = most_children.max(children);
            workspace = workspace.max(values as f64 * (2.0 * tile + radices.iter().sum::<usize>() as f64));
            let probes = f64::from((2 * values - 1).ilog2());
            shape.width = shape.width.max(radices.len());
            shape.scopes += radices.len() as f64;
            shape.entries += entries;
            shape.cells += cells;
            shape.largest_bucket = shape.largest_bucket.max(cells);
            shape.meetings += cells / tile * (1 + children) as f64;
            shape.probes += probes;
            shape.far_probes += if cells > 16384.0 { probes } else { 0.0 };
            shape.exposure += (values - 1) as f64 * tree.subtree(step).len() as f64;
        }
        let table = |factor: &crate::model::Factor| match &factor.table {
            Table::Dense(entries) => entries.len() as f64,
            Table::Clause(_) | Table::Hidden(_) => 0.0,
        };
        let (tables, edges) = (system.factors().iter().map(table).sum::<f64>(), system.bonds().len() as f64);
        let values =
            shape.steps.max(1.0).recip() * schedule.sizes.iter().map(|&size| f64::from(size)).sum::<f64>();
        let per_bond = if matches!(system.bonds().items(), [Bond::Equal(_), ..]) { 0.1 } else { 1.0 };
        let converted =
            edges.min(if system.bonds().items().len() <= 32 && values <= 8.0 { 64.0 } else { edges });
        shape.weights = values * shape.steps + per_bond * values * values * converted + tables;
        shape.terms = shape.steps + edges + system.factors().len() as f64;
        shape.peak = peaks[0] + peaks[1] + workspace + tables;
        shape.wide = strongest(system) * (shape.width + most_children) as f64 > 900.0;
        shape
    }

    /// The part of a pass that is the same for every order, and the rest, in numbers of the given kind.
    pub fn pass(&self, wide: bool) -> (f64, f64) {
        let [per_weight, per_cell, per_product] = if wide { [25.0, 3.0, 1.5] } else { [10.0, 0.15, 0.2] };
        let fixed = 50.0 * self.terms + per_weight * self.weights + 300.0 * self.leaps;
        let apart = 0.35 * self.gathers + fresh(8.0 * self.peak);
        (
            fixed,
            per_cell * self.cells
                + per_product * self.products
                + 10.0 * self.meetings
                + 8.0 * self.scopes
                + apart,
        )
    }

    /// The bytes of the tree and of the records of each step.
    pub fn records(&self) -> f64 {
        64.0 * self.steps + 4.0 * self.scopes
    }

    /// The number of thresholds.
    pub fn thresholds(&self) -> f64 {
        self.cells - self.entries
    }

    /// The price of `rows` rows from thresholds computed in numbers of the given kind.
    pub fn sampling(&self, rows: f64, block_rows: f64, wide: bool) -> Price {
        let (fixed, tables) = self.pass(wide);
        let tables =
            tables + (if wide { 2.0 } else { 0.3 }) * self.thresholds() + fresh(4.0 * self.thresholds());
        // Each line of a large table comes from main memory about once a block.
        let lines = if self.thresholds() > 4e6 {
            (self.thresholds() / 16.0).min(block_rows * self.probes)
        } else {
            0.0
        };
        let block = 300.0 + 15.0 * self.steps + 3.0 * self.scopes + 2.0 * lines;
        let row = 0.3 * self.steps + 0.03 * self.scopes + 0.45 * self.probes + 0.5 * self.far_probes;
        // A draw is within the error of a threshold with about this chance, and then its subtree is done again.
        let rounding = if wide { Wide::ROUNDING } else { f64::ROUNDING };
        let doubt = 1.0 / LARGEST_BUCKET + 3.0 * rounding * TERM_ROUNDINGS * self.terms;
        let (again_fixed, again_tables) = self.pass(true);
        let refinement = doubt * self.exposure / self.steps * (again_fixed + again_tables);
        Price {
            cost: 1500.0 + fixed + tables + (rows / block_rows).ceil() * block + rows * (row + refinement),
            avoidable: tables,
            bytes: self.records() + 4.0 * self.thresholds() + size_of::<Enclosure>() as f64 * self.peak,
        }
    }
}

/// The cost of the page faults of a new table. The allocator has a few megabytes at hand.
pub(super) fn fresh(bytes: f64) -> f64 {
    0.3 * (bytes - 4e6).max(0.0)
}

/// About the largest logarithm of a ratio of two positive weights of one term, judged from a few terms.
fn strongest(system: &System) -> f64 {
    fn few<T>(items: &[T]) -> impl Iterator<Item = &T> {
        items.iter().step_by(items.len() / 8 + 1)
    }
    let spread = |weights: &[Weight]| {
        let logs = few(weights).filter(|weight| !weight.is_zero()).map(Weight::ln);
        let (least, most) = logs.fold((0.0, 0.0), |(least, most), log| (log.min(least), log.max(most)));
        most - least
    };
    let sites = few(system.sites().items())
        .map(|site| if let Site::Weighted(all) = site { spread(all) } else { 0.0 });
    let bonds = few(system.bonds().items()).map(|bond| match bond {
        Bond::Equal(weight) => spread(std::slice::from_ref(weight)),
        Bond::Product { coupling, spins } => {
            let (first, last) = (f64::from(spins[0]), f64::from(spins[spins.len() - 1]));
            (coupling.to_f64() * (last - first) * first.abs().max(last.abs())).abs()
        }
        Bond::Table { entries, .. } => spread(entries),
    });
    let factors = few(system.factors())
        .map(|factor| if let Table::Dense(all) = &factor.table { spread(all) } else { 0.0 });
    sites.chain(bonds).chain(factors).fold(0.0, f64::max)
}
