//! Which method for which part, at what cost, and why not the others.

mod choose;
mod report;

use std::sync::Arc;

pub(crate) use choose::{LONGEST_ROW, allowed_budget};
pub use report::PartReport;
pub(crate) use report::duration;

use crate::choice::Costed;
use crate::control::{Control, share};
use crate::error::{Assessment, Result, Standing};

use crate::method::{Epsilon, Method, Offer, Options, Problem};
use crate::model::{Model, System};

/// The variables of a row, divided among methods.
#[derive(Clone, Default)]
pub(crate) struct Partition {
    /// The variables that have one possible value, with its index.
    pub fixed: Vec<(u32, u16)>,
    pub parts: Vec<Part>,
    /// The first part that no method can serve. Planning stops there.
    pub refused: Option<PartReport>,
}

/// Variables that are independent of all others, with the method that draws them.
#[derive(Clone)]
pub(crate) struct Part {
    /// The model's column of each variable, ascending, or `None` if the part is the whole model.
    pub columns: Option<Vec<u32>>,
    pub offer: Offer,
    pub report: PartReport,
}

/// Components up to this size form a group with others of their size, which is tried as one part.
const SMALL_COMPONENT: usize = 64;
/// The most variables in such a group.
const LARGEST_GROUP: usize = 4096;

/// The cost of finding the components and the scan, for each vertex and edge.
const SPLITTING_COST: f64 = 20.0;
/// The cells of a block of the whole model beyond which minor parts shrink theirs: if that is cheap, and at any cost.
const CELLS_OF_A_BLOCK: usize = 1 << 22;
const MOST_CELLS_OF_A_BLOCK: usize = 1 << 28;

impl Partition {
    /// Chooses a method for each part of a model.
    pub fn new(model: &Model, rows: u64, options: &Options, control: &Control) -> Result<Self> {
        let methods = options.methods()?;
        let graph = model.system().graph();
        let least_cost = SPLITTING_COST * (graph.vertex_count() + graph.edge_count()) as f64;
        control.alone(least_cost, |control| {
            share::meanwhile(
                || _ = model.fingerprint(),
                || Self::by_parts(model, rows, &methods, options, control),
            )
        })
    }

    fn by_parts(
        model: &Model,
        rows: u64,
        methods: &[Method],
        options: &Options,
        control: &Control,
    ) -> Result<Self> {
        let reduced = model.reduced()?;
        let components =
            share::meanwhile(|| drop(reduced.system.graph().scan()), || reduced.system.components());
        let mut partition = Self { fixed: reduced.fixed, ..Self::default() };
        // Brute force multiplies over the components of a part, so it is cheap only if they stay apart.
        let grouping = !matches!(options.epsilon, Epsilon::Fixed(epsilon) if epsilon > Epsilon::NEGLIGIBLE);
        let mut pending =
            groups((0..components.count()).map(|index| components.members(index).len()), grouping);
        let mut memory = options.memory;
        while let Some(mut group) = pending.pop() {
            let members = (group.len() < components.count()).then(|| {
                let mut members: Vec<u32> =
                    group.iter().flat_map(|&index| components.members(index)).collect();
                members.sort_unstable();
                members
            });
            let system: Arc<System> = members
                .as_ref()
                .map_or_else(|| reduced.system.clone(), |members| Arc::new(reduced.system.restrict(members)));
            let parts = components.count();
            let problem = Problem {
                system: &system,
                rows: rows.max(1),
                options,
                parts,
                memory,
                budget: 0.0,
                best: None,
                control,
            };
            let mut choice = choose::choose_method(methods, &problem)?;
            if let Some(offer) = choice.offer.take() {
                memory = memory.saturating_sub(offer.memory);
                let columns = match (members, &reduced.variables) {
                    (Some(members), Some(free)) => {
                        Some(members.into_iter().map(|v| free[v as usize]).collect())
                    }
                    (members, free) => members.or_else(|| free.clone()),
                };
                partition.parts.push(Part { columns, offer, report: choice.report });
            } else if group.len() > 1 {
                // The components may each be within reach of a different method.
                pending.extend([group.split_off(group.len() / 2), group]);
            } else {
                partition.refused = Some(choice.into_refusal(&problem, model.has_parameters()));
                break;
            }
        }
        partition.shrink_blocks(model.labels().len(), rows);
        Ok(partition)
    }

    /// Rows are drawn in multiples of the largest block of any part. A minor part gives up the efficiency of its large
    /// blocks, rather than making the whole model's too large for memory or for sharing among threads.
    fn shrink_blocks(&mut self, columns: usize, rows: u64) {
        let total = self.cost();
        let minor = |part: &&mut Part| 2 * part.report.variables < columns;
        for Part { offer, report, .. } in self.parts.iter_mut().filter(minor) {
            // At worst a halving doubles the cost, which may grow to the part's share of the whole.
            let most = total * (4.0 * report.variables as f64 / columns as f64).min(0.25);
            let mut cost = offer.cost;
            while offer.block_rows > 1 && offer.block_rows * columns > CELLS_OF_A_BLOCK {
                let is_free = offer.block_rows > offer.least_rows || offer.block_rows as u64 >= 2 * rows;
                cost *= if is_free { 1.0 } else { 2.0 };
                if !is_free && cost > most && offer.block_rows * columns <= MOST_CELLS_OF_A_BLOCK {
                    break;
                }
                offer.block_rows /= 2;
            }
        }
    }

    /// Hands so many variables, in these columns or else in all, to one sampler.
    pub fn of_one_part(
        method: &'static str,
        offer: Offer,
        variables: usize,
        columns: Option<Vec<u32>>,
    ) -> Self {
        let assessment = Assessment {
            method,
            standing: Standing::Offered,
            seconds: Some(offer.cost / 1e9),
            note: offer.summary.clone(),
        };
        let report =
            PartReport { variables, method: Some(method), methods: vec![assessment], advice: Vec::new() };
        Self { parts: vec![Part { columns, offer, report }], ..Self::default() }
    }

    /// The rows of a block of the whole model.
    pub fn block_rows(&self) -> u64 {
        self.parts.iter().map(|part| part.offer.block_rows).max().unwrap_or(1) as u64
    }
}

impl Costed for Partition {
    fn cost(&self) -> f64 {
        self.parts.iter().fold(0.0, |cost, part| cost + part.offer.cost)
    }
}

/// Groups components, given their sizes. The largest comes last.
fn groups(sizes: impl Iterator<Item = usize>, grouping: bool) -> Vec<Vec<usize>> {
    let mut components: Vec<(usize, usize)> = sizes.zip(0..).collect();
    components.sort_unstable();
    let alike = |a: &(usize, usize), b: &(usize, usize)| {
        grouping && b.0 <= SMALL_COMPONENT && a.0.ilog2() == b.0.ilog2()
    };
    let chunks =
        components.chunk_by(alike).flat_map(|run| run.chunks((LARGEST_GROUP / run[run.len() - 1].0).max(1)));
    chunks.map(|group| group.iter().map(|&(_, index)| index).collect()).collect()
}
