//! What an elimination will take, known from its tree before any table is made.

use std::ops::Range;

use super::leaf::Leaf;
use super::schedule::Schedule;
use super::slices::Slicing;
use crate::inference::tiling::{Pattern, Tiling, held, split};
use crate::inference::wide::Wide;
use crate::model::{Bond, Factor, Site, System, Table};
use crate::real::Weight;

/// The most entries of one bucket, so that 32 bits index its thresholds.
pub(crate) const LARGEST_BUCKET: f64 = 4_294_967_296.0;

/// The logarithm of the largest ratio of products that `f64` is expected to hold.
const RANGE: f64 = 900.0;

/// The runs of sixteen variables whose records stay in the cache.
const CACHE_LINES: usize = 4093;

/// The time and the memory of a task.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Price {
    /// Nominal nanoseconds.
    pub cost: f64,
    /// The share of the cost that a better order could save.
    pub avoidable: f64,
    pub bytes: f64,
}

/// Operation counts of one pass. The steps below sliced ones count only where it is said.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shape {
    pub steps: f64,
    /// The largest scope of any step.
    pub width: usize,
    /// The variables of all scopes.
    pub scopes: f64,
    /// The entries of all messages.
    pub entries: f64,
    /// The entries of all buckets.
    pub cells: f64,
    pub largest_bucket: f64,
    /// The most entries that the stacks, the tiles and the terms hold at once, those of a slice included.
    pub peak: f64,
    /// The most entries that the children of one step save by sharing a message.
    merged: f64,
    /// The entries that are multiplied by a message.
    products: f64,
    /// Those among them whose factors are picked one by one.
    gathers: f64,
    /// The steps whose variable a simple model of the cache does not hold.
    leaps: f64,
    /// The times that a tile of one value meets a table.
    meetings: f64,
    /// The terms, and the weights that are converted.
    terms: f64,
    weights: f64,
    /// The thresholds that one row reads, and those among them that lie in tables too large for the cache.
    probes: f64,
    far_probes: f64,
    /// The cost of all slices, and that of one row's draws below sliced steps.
    pub slices_cost: f64,
    untabled_cost: f64,
    /// Whether `f64` is likely to lack the range.
    pub wide: bool,
}

/// Whether `f64` is likely to lack the range for a tree.
pub(crate) fn needs_wide(schedule: Schedule) -> bool {
    let tree = schedule.tree;
    let width = (0..tree.len()).map(|step| tree.scope(step).len()).max().unwrap_or(0);
    let most_children = (0..tree.len()).map(|step| tree.children(step).count()).max().unwrap_or(0);
    // Many messages seldom all peak at one entry.
    strongest(schedule.system) * (width as f64 + (most_children as f64 * width as f64).sqrt()) > RANGE
}

fn table_size(factor: &Factor) -> f64 {
    if let Table::Dense(entries) = &factor.table { entries.len() as f64 } else { 0.0 }
}

impl Shape {
    /// The shape of a whole pass.
    pub fn of(schedule: Schedule, wide: bool) -> Self {
        let system = schedule.system;
        let mut shape = Self::of_steps(schedule, 0..schedule.tree.len(), wide);
        let tables: f64 = system.factors().iter().map(table_size).sum();
        let edges = system.bonds().len() as f64;
        let values = schedule.sizes.iter().map(|&size| f64::from(size)).sum::<f64>() / shape.steps.max(1.0);
        let per_bond = if matches!(system.bonds().items(), [Bond::Equal(_), ..]) { 0.1 } else { 1.0 };
        let is_remembered = system.bonds().items().len() <= 32 && values <= 8.0;
        let converted = if is_remembered { edges.min(64.0) } else { edges };
        shape.weights = values * shape.steps + per_bond * values * values * converted + tables;
        shape.terms = shape.steps + edges + system.factors().len() as f64;
        shape.peak += system.factors().iter().map(table_size).fold(0.0, f64::max);
        shape
    }

    /// The shape of one slice.
    pub fn of_slice(schedule: Schedule, slicing: Slicing, wide: bool) -> Self {
        let Schedule { system, tree, .. } = schedule;
        let given = &slicing.ranks(schedule, 0);
        let steps = tree.subtree(slicing.root);
        let mut shape = Self::of_steps(Schedule { given, slicings: &[], ..schedule }, steps.clone(), wide);
        for step in steps {
            let v = tree.variable(step);
            let terms = (1 + system.graph().degree(v) + system.factors_at(v).len()) as f64;
            shape.terms += terms;
            // Few of them are remembered from one step to the next.
            shape.weights += terms * schedule.size(step) as f64 * if wide { 8.0 } else { 3.0 };
        }
        shape
    }

    fn of_steps(schedule: Schedule, steps: Range<usize>, wide: bool) -> Self {
        let tree = schedule.tree;
        let mut shape = Self { steps: steps.len() as f64, wide, ..Self::default() };
        let mut heights = [0.0f64; 2];
        let mut peaks = [0.0f64; 2];
        let mut workspace = 0.0f64;
        let mut radices = Vec::new();
        let mut pending = Vec::new();
        let mut tiling = Tiling::default();
        let mut cache = vec![0; if steps.len() > 8 * CACHE_LINES { CACHE_LINES } else { 0 }];
        let mut slicings = schedule.slicings;
        for step in steps.clone() {
            shape.width = shape.width.max(tree.scope(step).len());
            let slicing = slicings.first().filter(|slicing| tree.subtree(slicing.root).contains(&step));
            if slicing.is_some_and(|slicing| step < slicing.root) {
                continue;
            }
            let values = schedule.size(step);
            let side = tree.side(step);
            radices.clear();
            radices.extend(tree.scope(step).iter().map(|&later| schedule.size(later as usize)));
            let count = radices.iter().fold(1usize, |count, &radix| count.saturating_mul(radix));
            let entries = count as f64;
            let tile = split(values, &radices, count).1 as f64;
            let cells = entries * values as f64;
            peaks[side] = peaks[side].max(heights[side] + entries);
            let children =
                tree.children(step).filter(|&child| slicing.is_none() && !tree.repeats_scope(child));
            let taken = children.clone().count();
            let merged = tree.children(step).filter(|&child| tree.repeats_scope(child));
            shape.merged = shape.merged.max(merged.map(|child| schedule.entries(child) as f64).sum());
            heights[1 - side] -= pending.drain(pending.len() - taken..).sum::<f64>();
            if tree.repeats_scope(step) && tree.subtree(step).start > steps.start {
                shape.products += 2.0 * entries;
            } else {
                heights[side] += entries;
                pending.push(entries);
            }
            if (4096.0..=LARGEST_BUCKET).contains(&cells) {
                tiling.reset(values, radices.iter().copied());
                for child in children {
                    let cursor = tiling.cursor(0, held(tree.scope(step), &tree.scope(child)[1..]));
                    let met = if cursor.moves() { cells } else { tile * values as f64 };
                    shape.products += if cursor.pattern == Pattern::Constant { 0.0 } else { met };
                    shape.gathers += if matches!(cursor.pattern, Pattern::Listed(_)) { met } else { 0.0 };
                }
            } else {
                shape.products += cells * taken as f64;
            }
            if let Some(&slicing) = slicing {
                workspace = workspace.max(shape.add_slices(schedule, slicing));
                slicings = &slicings[1..];
            }
            if !cache.is_empty() {
                let line = tree.variable(step) / 16;
                shape.leaps += f64::from(std::mem::replace(&mut cache[line % CACHE_LINES], line) != line);
            }
            workspace = workspace.max(values as f64 * (2.0 * tile + radices.iter().sum::<usize>() as f64));
            let probes = f64::from((2 * values - 1).ilog2());
            shape.scopes += radices.len() as f64;
            shape.entries += entries;
            shape.cells += cells;
            shape.largest_bucket = shape.largest_bucket.max(cells);
            shape.meetings += cells / tile * (1 + taken) as f64;
            shape.probes += probes;
            shape.far_probes += if cells > 16384.0 { probes } else { 0.0 };
        }
        shape.peak = peaks[0] + peaks[1] + workspace;
        shape
    }

    /// Adds the costs of a sliced subtree, and returns the peak of a slice.
    fn add_slices(&mut self, schedule: Schedule, slicing: Slicing) -> f64 {
        let tree = schedule.tree;
        let slice = Self::of_slice(schedule, slicing, self.wide);
        self.slices_cost += slicing.count(schedule) * slice.pass_cost();
        self.largest_bucket = self.largest_bucket.max(slice.largest_bucket);
        let all_given = Slicing { given: tree.scope(slicing.root).len(), ..slicing };
        let per_step = Self::of_slice(schedule, all_given, self.wide).pass_cost() / slice.steps;
        for step in tree.subtree(slicing.root).start..slicing.root {
            self.untabled_cost += if Leaf::is_at(schedule, step) {
                40.0 + (schedule.size(step) * (8 + tree.scope(step).len())) as f64
            } else {
                3000.0 + per_step * tree.subtree(step).len() as f64
            };
        }
        slice.peak
    }

    /// The part of a pass that is the same for every order, and the rest.
    pub fn pass(&self) -> (f64, f64) {
        let [per_weight, per_cell, per_product] =
            if self.wide { [25.0, 1.5, 1.0] } else { [10.0, 0.15, 0.2] };
        let fixed = 50.0 * self.terms + per_weight * self.weights + 300.0 * self.leaps;
        let arithmetic = per_cell * self.cells + per_product * self.products + 0.35 * self.gathers;
        let overhead = 10.0 * self.meetings + 8.0 * self.scopes + fresh(self.entry_bytes() * self.peak);
        (fixed, arithmetic + overhead + self.slices_cost)
    }

    fn pass_cost(&self) -> f64 {
        let (fixed, tables) = self.pass();
        fixed + tables
    }

    /// The bytes of an entry of a message.
    pub fn entry_bytes(&self) -> f64 {
        (if self.wide { size_of::<Wide>() } else { size_of::<f64>() }) as f64
    }

    /// The bytes of the tree and of the records of each step.
    pub fn records(&self) -> f64 {
        64.0 * self.steps + 4.0 * self.scopes
    }

    /// The number of thresholds.
    pub fn thresholds(&self) -> f64 {
        self.cells - self.entries
    }

    /// The price of the partition function.
    pub fn summing(&self) -> Price {
        let (fixed, tables) = self.pass();
        Price {
            cost: fixed + tables,
            avoidable: tables,
            bytes: self.records() + self.entry_bytes() * self.peak,
        }
    }

    /// The price of the marginals, for which every message is kept, and laws take the place of the stacks.
    pub fn marginals(&self) -> Price {
        let (fixed, tables) = self.pass();
        let bytes = self.records()
            + self.entry_bytes() * self.entries
            + size_of::<f64>() as f64 * (self.peak + self.merged);
        let avoidable = 3.0 * tables + fresh(bytes);
        Price { cost: 3.0 * fixed + avoidable, avoidable, bytes }
    }

    /// The price of `rows` rows.
    pub fn sampling(&self, rows: f64, block_rows: f64) -> Price {
        let pass = self.summing();
        let recording =
            (if self.wide { 2.0 } else { 0.3 }) * self.thresholds() + fresh(4.0 * self.thresholds());
        // Each line of a large table comes from main memory about once a block.
        let lines = if self.thresholds() > 4e6 {
            (self.thresholds() / 16.0).min(block_rows * self.probes)
        } else {
            0.0
        };
        let block = 300.0 + 15.0 * self.steps + 3.0 * self.scopes + 2.0 * lines;
        let row = 0.3 * self.steps + 0.03 * self.scopes + 0.45 * self.probes + 0.5 * self.far_probes;
        // A row meets a margin with about this chance, and then all its terms are multiplied.
        let correction = 8.0 * self.probes / LARGEST_BUCKET * 150.0 * self.terms;
        let drawing = (rows / block_rows).ceil() * block + rows * (row + self.untabled_cost + correction);
        Price {
            cost: 1500.0 + pass.cost + recording + drawing,
            avoidable: pass.avoidable + recording,
            bytes: pass.bytes + 4.0 * self.thresholds(),
        }
    }
}

/// The cost of the page faults of a new table. The allocator has a few megabytes at hand.
fn fresh(bytes: f64) -> f64 {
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
