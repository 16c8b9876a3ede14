//! Which method for which part, at what cost, and why not the others.

mod choose;
mod report;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use choose::{LONGEST_ROW, allowed_budget};
pub use report::PartReport;

use crate::control::{Control, share};
use crate::error::{Error, Result, Spelling, require};
use crate::limits::check_rows;
use crate::method::{Epsilon, Method, Offer, Options, Problem};
use crate::model::{Model, Reduced, System};

/// How a model will be sampled. It depends on the model, the number of rows and the options, and on nothing else.
#[derive(Clone)]
pub struct Plan {
    pub(crate) model: Model,
    pub(crate) rows: u64,
    pub(crate) fixed: Vec<(u32, u16)>,
    pub(crate) parts: Vec<Part>,
    /// The first part that no method can serve. Planning stops there.
    refused: Option<PartReport>,
    spelling: Spelling,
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

impl Plan {
    /// Plans a run of `rows` rows, or fails with [`Error::OutOfReach`] and each method's reason.
    pub fn new(model: &Model, rows: u64, options: &Options, control: &Control) -> Result<Self> {
        let plan = Self::survey(model, rows, options, control)?;
        plan.check_reach()?;
        Ok(plan)
    }

    /// Like [`Plan::new`], but a model that is out of reach gives a plan that says so and cannot be run.
    pub fn survey(model: &Model, rows: u64, options: &Options, control: &Control) -> Result<Self> {
        check_rows(rows)?;
        let methods = options.methods()?;
        let graph = model.system().graph();
        let least_cost = 20.0 * (graph.vertex_count() + graph.edge_count()) as f64;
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
        let mut plan = Self {
            model: model.clone(),
            rows,
            fixed: reduced.fixed,
            parts: Vec::new(),
            refused: None,
            spelling: control.spelling(),
        };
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
                plan.parts.push(Part { columns, offer, report: choice.report });
            } else if group.len() > 1 {
                // The components may each be within reach of a different method.
                pending.extend([group.split_off(group.len() / 2), group]);
            } else {
                plan.refused = Some(choice.into_refusal(&problem, model.has_parameters()));
                break;
            }
        }
        plan.shrink_blocks();
        Ok(plan)
    }

    /// Rows are drawn in multiples of the largest block of any part. A minor part gives up the efficiency of its large
    /// blocks, rather than making the whole model's too large for memory or for sharing among threads.
    fn shrink_blocks(&mut self) {
        let (columns, total) = (self.model.labels().len(), self.cost());
        let minor = |part: &&mut Part| 2 * part.report.variables < columns;
        for Part { offer, report, .. } in self.parts.iter_mut().filter(minor) {
            // At worst a halving doubles the cost, which may grow to the part's share of the whole.
            let (mut cost, most) =
                (offer.cost, total * (4.0 * report.variables as f64 / columns as f64).min(0.25));
            while offer.block_rows > 1 && offer.block_rows * columns > 1 << 22 {
                let is_free = offer.block_rows > offer.least_rows || offer.block_rows as u64 >= 2 * self.rows;
                cost *= if is_free { 1.0 } else { 2.0 };
                if !is_free && cost > most && offer.block_rows * columns <= 1 << 28 {
                    break;
                }
                offer.block_rows /= 2;
            }
        }
    }

    /// The plan that hands all free variables, if there are any, to one named sampler.
    pub(crate) fn of_one_part(
        model: &Model,
        rows: u64,
        reduced: Reduced,
        offer: Option<(&'static str, Offer)>,
    ) -> Result<Self> {
        check_rows(rows)?;
        let Reduced { fixed, system, variables } = reduced;
        let part = offer.map(|(method, offer)| {
            let report = PartReport {
                variables: system.len(),
                method: Some(method),
                methods: Vec::new(),
                advice: Vec::new(),
            };
            Part { columns: variables, offer, report }
        });
        Ok(Self {
            model: model.clone(),
            rows,
            fixed,
            parts: part.into_iter().collect(),
            refused: None,
            spelling: Spelling::default(),
        })
    }

    /// Fails with each method's reason, and with what would work, if some part has no method.
    pub fn check_reach(&self) -> Result<()> {
        self.refused.as_ref().map_or(Ok(()), |report| Err(Error::OutOfReach(report.refusal(self.spelling))))
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// What each method said of each part.
    pub fn parts(&self) -> impl Iterator<Item = &PartReport> {
        self.parts.iter().map(|part| &part.report).chain(&self.refused)
    }

    /// A rough time for the whole run on one core, from operation counts.
    pub fn seconds(&self) -> f64 {
        self.cost() / 1e9
    }

    pub(crate) fn cost(&self) -> f64 {
        self.parts.iter().fold(0.0, |cost, part| cost + part.offer.cost)
    }

    /// The rows of a block. A range of rows wastes no work if it starts and ends at multiples of this.
    pub fn block_rows(&self) -> u64 {
        self.parts.iter().map(|part| part.offer.block_rows).max().unwrap_or(1) as u64
    }

    /// The rows of shard `index` of `count`, counted from 0. In order, the shards make up the whole run.
    pub fn shard(&self, index: u64, count: u64) -> Result<Range<u64>> {
        require!(index < count, "there is no shard {index} among {count}, which count from 0");
        let blocks = u128::from(self.rows.div_ceil(self.block_rows()));
        let edge = |index: u64| {
            (((blocks * u128::from(index)).div_ceil(count.into())) as u64 * self.block_rows()).min(self.rows)
        };
        Ok(edge(index)..edge(index + 1))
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
