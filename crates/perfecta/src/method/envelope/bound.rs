//! The tables of a weighted mini-bucket bound, and the passes over all of them.

use super::bucket::{Bucket, Conditional, Input, PIECE};
use super::layout::Layout;
use super::summands::ln_sum_error;
use super::terms::Terms;
use crate::control::{Control, share};
use crate::error::Result;
use crate::inference::tiling::held;
use crate::simd::*;

/// What a backward pass finds of one mini-bucket.
#[derive(Default)]
pub(super) struct Belief {
    /// The law of the variables of each input.
    pub inputs: Vec<Vec<f32>>,
    /// The law of the variable.
    pub own: Vec<f32>,
    /// The entropy of the variable given the scope.
    pub entropy: f64,
}

/// Where the table of a shift is, and its place among the inputs of each of its two ends.
pub(super) struct ShiftPlaces {
    pub table: usize,
    pub inputs: [usize; 2],
}

pub(super) struct Bound<'a> {
    pub layout: &'a Layout,
    pub buckets: Vec<Bucket>,
    /// The logarithms of the terms, then of the messages, then of the shifts.
    pub tables: Vec<Vec<f64>>,
    /// For each step, its shifts.
    pub shifts: Vec<Vec<ShiftPlaces>>,
    pub conditionals: Vec<Conditional>,
    pub beliefs: Vec<Belief>,
    first_message: usize,
    /// The input on each mini-bucket's variable alone.
    singles: Vec<Input>,
    /// The mini-bucket that takes each message, and its place among the inputs there.
    parents: Vec<Option<(usize, usize)>>,
    /// Sets of mini-buckets that depend only on those of earlier sets.
    levels: Vec<Vec<usize>>,
}

impl<'a> Bound<'a> {
    /// The bound without shifts or offsets. Its weights are still to be set.
    pub fn new(terms: &Terms, layout: &'a Layout) -> Self {
        let count = layout.buckets.len();
        let first_message = terms.terms.len();
        let size = |v: &u32| usize::from(terms.sizes[*v as usize]);
        let mut bound = Self {
            layout,
            buckets: Vec::new(),
            tables: vec![Vec::new(); first_message],
            shifts: Vec::new(),
            conditionals: Vec::new(),
            beliefs: (0..count).map(|_| Belief::default()).collect(),
            first_message,
            singles: Vec::new(),
            parents: vec![None; count],
            levels: Vec::new(),
        };
        let mut heights = vec![0; count];
        for (step, index) in
            layout.steps.iter().flat_map(|step| step.buckets.clone().map(move |index| (step, index)))
        {
            let scope = &layout.buckets[index].scope;
            let mut bucket = Bucket::new(terms.sizes[step.variable].into(), scope.iter().map(size));
            for &member in &layout.buckets[index].members {
                if let Some(child) = member.checked_sub(first_message) {
                    bound.parents[child] = Some((index, bucket.inputs.len()));
                    heights[index] = heights[index].max(heights[child] + 1);
                    let input = bucket.input(member, held(scope, &layout.buckets[child].scope[1..]));
                    bucket.inputs.push(input);
                } else {
                    let mut order = terms.terms[member].scope.clone();
                    order.sort_unstable_by_key(|&v| layout.places[v as usize]);
                    bound.tables[member] = terms.arranged(member, &order);
                    let input = bucket.input(member, held(scope, &order[1..]));
                    bucket.add_term(input, &bound.tables);
                }
            }
            bound.levels.resize(bound.levels.len().max(heights[index] + 1), Vec::new());
            bound.levels[heights[index]].push(index);
            let entries = bucket.tiling.entries;
            let chances = vec![0.0; bucket.tiling.values * entries];
            bound.conditionals.push(Conditional { chances, entropies: vec![0.0; entries] });
            bound.tables.push(vec![0.0; entries]);
            bound.singles.push(bucket.input(0, 0));
            bound.buckets.push(bucket);
        }
        bound.add_shifts();
        bound
    }

    fn add_shifts(&mut self) {
        for step in &self.layout.steps {
            let mut places = Vec::new();
            for shift in &step.shifts {
                let table = self.tables.len();
                self.tables.push(vec![0.0; shift.cells]);
                let inputs = shift.ends.map(|end| {
                    let bucket = &mut self.buckets[end];
                    let mut input = bucket.input(table, held(&self.layout.buckets[end].scope, &shift.shared));
                    input.is_subtracted = end == shift.ends[1];
                    bucket.inputs.push(input);
                    bucket.inputs.len() - 1
                });
                places.push(ShiftPlaces { table, inputs });
            }
            self.shifts.push(places);
        }
    }

    /// The logarithm of the bound, as the last pass has left it.
    pub fn ln(&self) -> f64 {
        let roots = (0..self.buckets.len()).filter(|&index| self.parents[index].is_none());
        roots.map(|index| self.tables[self.first_message + index][0]).sum()
    }

    /// Finds all messages, without regard to rounding, and the laws that a backward pass needs.
    pub fn forward(&mut self, control: &Control) -> Result<()> {
        self.sum_out(false, |_, _| 0.0, control)
    }

    /// Finds messages that are surely large enough, and the ratios that they give.
    pub fn finish(&mut self, control: &Control) -> Result<()> {
        self.sum_out(true, Self::margin, control)
    }

    /// Finds all messages, each raised by the `margin` of its mini-bucket.
    pub fn sum_out(
        &mut self,
        is_final: bool,
        margin: impl Fn(&Self, usize) -> f64 + Sync,
        control: &Control,
    ) -> Result<()> {
        for level in 0..self.levels.len() {
            let take = |&index: &usize| {
                let message = std::mem::take(&mut self.tables[self.first_message + index]);
                (index, message, std::mem::take(&mut self.conditionals[index]))
            };
            let taken: Vec<_> = self.levels[level].iter().map(take).collect();
            let done = share::each(taken, |(index, mut message, mut conditional)| {
                control.check()?;
                let margin = margin(self, index);
                self.buckets[index].sum_out(
                    &self.tables,
                    margin,
                    is_final,
                    &mut message,
                    &mut conditional,
                    control.simd,
                );
                Ok((index, message, conditional))
            });
            for outcome in done {
                let (index, message, conditional) = outcome?;
                self.tables[self.first_message + index] = message;
                self.conditionals[index] = conditional;
            }
        }
        Ok(())
    }

    /// A bound on the error of the sum of a mini-bucket's tables, and of the few operations in `f64` that follow it.
    pub fn rounding(&self, index: usize) -> f64 {
        /// The error of a term's logarithm, in units of `f64::EPSILON`.
        const LOG_ERROR: f64 = 256.0;
        let magnitude = |table: &[f64]| {
            let finite = table.iter().filter(|&&log| log != f64::NEG_INFINITY);
            1.0 + finite.fold(0.0, |most: f64, log| most.max(log.abs()))
        };
        let bucket = &self.buckets[index];
        let terms =
            self.layout.buckets[index].members.iter().copied().filter(|&member| member < self.first_message);
        let tables = terms.chain(bucket.inputs.iter().map(|input| input.table));
        let total: f64 = tables.clone().map(|table| magnitude(&self.tables[table])).sum();
        (2.0 * LOG_ERROR + tables.count() as f64) * f64::EPSILON * (total + magnitude(&bucket.offsets))
    }

    /// What a message must be raised by to make up for all rounding.
    fn margin(&self, index: usize) -> f64 {
        let bucket = &self.buckets[index];
        self.rounding(index) + bucket.weight * ln_sum_error(bucket.tiling.values)
    }

    /// Finds the beliefs, which are the derivatives of the bound's logarithm by those of the tables.
    pub fn backward(&mut self, control: &Control) -> Result<()> {
        for level in self.levels.iter().rev() {
            let taken: Vec<_> =
                level.iter().map(|&index| (index, std::mem::take(&mut self.beliefs[index]))).collect();
            let done = share::each(taken, |(index, mut belief)| {
                control.check()?;
                self.find_belief(index, &mut belief, control.simd);
                Ok((index, belief))
            });
            for outcome in done {
                let (index, belief) = outcome?;
                self.beliefs[index] = belief;
            }
        }
        Ok(())
    }

    fn find_belief(&self, index: usize, belief: &mut Belief, level: SimdLevel) {
        let bucket = &self.buckets[index];
        let conditional = &self.conditionals[index];
        let scope: &[f32] =
            self.parents[index].map_or(&[1.0], |(parent, place)| &self.beliefs[parent].inputs[place]);
        belief.inputs.resize(bucket.inputs.len(), Vec::new());
        let inputs =
            bucket.inputs.iter().zip(&mut belief.inputs).chain([(&self.singles[index], &mut belief.own)]);
        let marginal = |(input, law)| dispatch!(level, _ => bucket.marginal(input, scope, conditional, law));
        if conditional.chances.len() > PIECE {
            share::each(inputs, marginal);
        } else {
            inputs.for_each(marginal);
        }
        belief.entropy = dispatch!(level, _ => super::descent::dot(scope, &conditional.entropies));
    }

    /// Takes out the message of a mini-bucket.
    pub fn take_message(&mut self, index: usize) -> Vec<f64> {
        std::mem::take(&mut self.tables[self.first_message + index])
    }
}
