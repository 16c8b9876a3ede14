//! Sums over a circuit's solutions, each weighted by the product of its literals' weights.

use rustc_hash::FxHashMap;

use super::nodes::{Branch, Nodes};
use crate::control::Control;
use crate::error::Result;
use crate::inference::number::{Float, Number};
use crate::inference::wide::Wide;
use crate::real::Weight;
use crate::sat::Literal;

/// The nodes between two looks at the control.
const NODES_PER_CHECK: usize = 4096;

/// The weights of a circuit's literals, in some kind of number.
#[derive(Clone)]
pub(crate) struct Weights<N> {
    /// `None` stands for 1.
    literals: Vec<Option<N>>,
    one: N,
}

impl<N: Number> Weights<N> {
    /// Converts a weight for each literal, to `precision` bits where the type has a choice.
    pub fn new(weights: &[Weight], precision: usize) -> Self {
        let convert = |weight: &Weight| (!weight.is_one()).then(|| N::of(weight, precision));
        Self { literals: weights.iter().map(convert).collect(), one: N::of(&Weight::ONE, precision) }
    }

    pub fn set(&mut self, literal: Literal, weight: Option<N>) -> Option<N> {
        std::mem::replace(&mut self.literals[literal.index()], weight)
    }

    /// The weight of a branch's solutions, given that of each child's.
    pub fn of_branch<'a>(&'a self, branch: Branch, total: impl Fn(u32) -> &'a N) -> N {
        let literals = branch.literals().filter_map(|literal| self.literals[literal.index()].as_ref());
        let mut factors = literals.chain(branch.children.iter().map(|&child| total(child)));
        let first = factors.next().unwrap_or(&self.one).clone();
        factors.fold(first, |product, factor| product.times(factor))
    }

    fn of_node<'a>(&'a self, nodes: &Nodes, node: usize, total: impl Fn(u32) -> &'a N + Copy) -> N {
        let branches = nodes.branches(node).map(|branch| self.of_branch(branch, total));
        branches.reduce(|first, second| first.plus(&second)).expect("a node has a branch")
    }

    /// The weight of each node's solutions. The last is the root's.
    pub fn totals(&self, nodes: &Nodes, control: &Control) -> Result<Vec<N>> {
        let mut totals: Vec<N> = Vec::with_capacity(nodes.len());
        for node in 0..nodes.len() {
            if node % NODES_PER_CHECK == 0 {
                control.check()?;
            }
            totals.push(self.of_node(nodes, node, |child| &totals[child as usize]));
        }
        Ok(totals)
    }

    /// The weights of one node's branches, from the nodes below it alone.
    pub fn of_branches(&self, nodes: &Nodes, top: usize, control: &Control) -> Result<Vec<N>> {
        let mut totals = FxHashMap::<u32, N>::default();
        let mut pending = vec![top as u32];
        while let Some(&node) = pending.last() {
            let children = nodes.branches(node as usize).flat_map(|branch| branch.children);
            let known = pending.len();
            pending.extend(children.filter(|child| !totals.contains_key(child)));
            if pending.len() == known {
                control.check()?;
                pending.pop();
                totals.insert(node, self.of_node(nodes, node as usize, |child| &totals[&child]));
            }
        }
        Ok(nodes.branches(top).map(|branch| self.of_branch(branch, |child| &totals[&child])).collect())
    }
}

impl Weights<Wide> {
    /// A bound on the relative error of any total or branch.
    ///
    /// A total is a sum of products, one for each solution, of non-negative numbers. A solution has a literal for each
    /// variable and at most one more node than that, so it meets this many roundings for each variable: ten in converting
    /// a weight, one in multiplying by it, one in multiplying by a node and one in adding that node's branches.
    pub fn error(&self) -> f64 {
        const ROUNDINGS: usize = 13;
        Wide::error((ROUNDINGS * (self.literals.len() / 2 + 1)) as f64)
    }

    /// The chance of each literal of a variable that counts. All are 0 if no solution has any weight.
    pub fn chances(&self, nodes: &Nodes, control: &Control) -> Result<Vec<f64>> {
        let totals = self.totals(nodes, control)?;
        let mut chances = vec![0.0; self.literals.len()];
        // The chance that a solution passes through each node.
        let mut visits = vec![0.0; nodes.len()];
        visits[nodes.len() - 1] = 1.0;
        for node in (0..nodes.len()).rev() {
            if node % NODES_PER_CHECK == 0 {
                control.check()?;
            }
            for branch in nodes.branches(node) {
                let chance = visits[node]
                    * self.of_branch(branch, |child| &totals[child as usize]).share(totals[node]);
                branch.literals().for_each(|literal| chances[literal.index()] += chance);
                branch.children.iter().for_each(|&child| visits[child as usize] += chance);
            }
        }
        Ok(chances)
    }
}
