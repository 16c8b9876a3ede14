//! Improving an order by simulated annealing on its tree.
//!
//! A *rotation* lets a step trade places with its parent. The two still eliminate the same set of variables, so only
//! the lower one's scope is new, and a move takes time in proportion to the width. Kalachev, Panteleev and Yung
//! ("Multi-tensor contraction for XEB verification of quantum circuits") anneal trees of tensor contractions alike.

use super::fill::{NO_PARENT, measure, places, walk_scopes};
use super::trial::{Limit, Order, Trial, capped, noise};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// The base-2 logarithm of the inverse temperature in each stage of a run.
const STAGES: [i32; 12] = [-2, -2, -1, -1, -1, 0, 0, 0, 1, 1, 2, 4];

/// The tree of an order. Steps are named by their vertices.
struct Rotations<'a> {
    graph: &'a Graph,
    sizes: &'a [u16],
    parents: Vec<u32>,
    children: Vec<Vec<u32>>,
    /// In no particular order.
    scopes: Vec<Vec<u32>>,
    /// The entries of each step's message.
    entries: Vec<f64>,
    /// The move that last reached each vertex.
    marks: Vec<u64>,
    moves: u64,
    operations: usize,
}

impl<'a> Rotations<'a> {
    fn new(graph: &'a Graph, sizes: &'a [u16], order: &[u32], control: &Control) -> Result<Self> {
        let count = order.len();
        let places = places(order);
        let mut scopes = vec![Vec::new(); count];
        let note = |step: usize, later: usize| {
            scopes[order[step] as usize].push(order[later]);
            true
        };
        walk_scopes(graph, |place| order[place] as usize, |v| places[v] as usize, note, control)?;
        let parents: Vec<u32> =
            scopes.iter().map(|scope| scope.first().copied().unwrap_or(NO_PARENT)).collect();
        let mut children = vec![Vec::new(); count];
        for v in (0..count).filter(|&v| parents[v] != NO_PARENT) {
            children[parents[v] as usize].push(v as u32);
        }
        let product =
            |scope: &Vec<u32>| capped(scope.iter().map(|&u| f64::from(sizes[u as usize])).product());
        let entries = scopes.iter().map(product).collect();
        Ok(Self {
            graph,
            sizes,
            parents,
            children,
            scopes,
            entries,
            marks: vec![0; count],
            moves: 0,
            operations: 0,
        })
    }

    fn size(&self, v: usize) -> f64 {
        f64::from(self.sizes[v])
    }

    /// Marks what the parent of `v` would be joined to if it went first, and returns the entries of its message then.
    fn propose(&mut self, v: usize, parent: usize) -> f64 {
        self.moves += 1;
        let siblings = self.children[parent].iter().filter(|&&child| child as usize != v);
        let adopted =
            self.children[v].iter().filter(|&&child| self.scopes[child as usize].contains(&(parent as u32)));
        let scopes = siblings.chain(adopted).map(|&child| self.scopes[child as usize].as_slice());
        for joined in scopes.chain([self.graph.neighbors(parent)]) {
            joined.iter().for_each(|&u| self.marks[u as usize] = self.moves);
            self.operations += joined.len();
        }
        self.operations += self.scopes[parent].len() + 4 * self.children[v].len();
        let factor =
            |&u: &u32| if self.marks[u as usize] == self.moves { self.size(u as usize) } else { 1.0 };
        capped(self.size(v) * self.scopes[parent].iter().map(factor).product::<f64>())
    }

    /// Carries out the last proposal.
    fn rotate(&mut self, v: usize, parent: usize, entries: f64) {
        self.scopes.swap(v, parent);
        let mut scope = std::mem::take(&mut self.scopes[parent]);
        scope.clear();
        scope.extend(self.scopes[v].iter().filter(|&&u| self.marks[u as usize] == self.moves));
        scope.push(v as u32);
        self.operations += scope.len() + self.children[parent].len();
        self.scopes[parent] = scope;
        self.entries[v] = std::mem::replace(&mut self.entries[parent], entries);

        self.children[parent].retain(|&child| child as usize != v);
        let mut own = std::mem::take(&mut self.children[v]);
        for child in own.extract_if(.., |child| self.scopes[*child as usize].contains(&(parent as u32))) {
            self.parents[child as usize] = parent as u32;
            self.children[parent].push(child);
        }
        own.push(parent as u32);
        self.children[v] = own;

        let grandparent = std::mem::replace(&mut self.parents[parent], v as u32);
        self.parents[v] = grandparent;
        if let Some(siblings) = self.children.get_mut(grandparent as usize) {
            siblings
                .iter_mut()
                .filter(|child| **child as usize == parent)
                .for_each(|child| *child = v as u32);
        }
    }

    /// An order with this tree: each step comes after its children.
    fn order(&self) -> Vec<u32> {
        let mut pending: Vec<u32> =
            (0..self.parents.len() as u32).filter(|&v| self.parents[v as usize] == NO_PARENT).collect();
        let mut order = Vec::with_capacity(self.parents.len());
        while let Some(v) = pending.pop() {
            order.push(v);
            pending.extend(&self.children[v as usize]);
        }
        order.reverse();
        order
    }
}

/// `ratio` to the power 2^`log_power`, by operations that give the same bits on every processor.
fn power(ratio: f64, log_power: i32) -> f64 {
    (0..log_power.abs()).fold(ratio, |ratio, _| if log_power < 0 { ratio.sqrt() } else { ratio * ratio })
}

/// About the cost of [`anneal`].
pub(super) fn annealing_cost(start: &Order, passes: u32) -> f64 {
    f64::from(passes) * (STAGES.len() * start.vertices.len()) as f64 * (60.0 + 1.6 * start.width as f64)
}

/// Tries a rotation at every step, `passes` times in each stage, and returns the order that is left.
///
/// A move is judged by the ratio of the cells of its two buckets after and before, so that all parts of the tree
/// shrink, and make room for moves of the largest buckets.
pub(super) fn anneal(
    graph: &Graph,
    sizes: &[u16],
    start: &Order,
    passes: u32,
    seed: u32,
    limit: Limit,
    control: &Control,
) -> Result<Trial> {
    let mut tree = Rotations::new(graph, sizes, &start.vertices, control)?;
    for coldness in STAGES.into_iter().flat_map(|stage| std::iter::repeat_n(stage, passes as usize)) {
        for v in 0..sizes.len() {
            if tree.parents[v] == NO_PARENT {
                continue;
            }
            if tree.moves % 4096 == 4095 {
                control.check()?;
            }
            let parent = tree.parents[v] as usize;
            let entries = tree.propose(v, parent);
            let before = tree.entries[v] * tree.size(v) + tree.entries[parent] * tree.size(parent);
            let after = tree.entries[parent] * tree.size(v) + entries * tree.size(parent);
            let odds_against = power(after / before, coldness);
            if f64::from(noise(tree.moves, seed)) * (1.0 + odds_against) < f64::from(u32::MAX) {
                tree.rotate(v, parent, entries);
            }
        }
    }
    let Trial { order, spent } = measure(graph, |v| tree.size(v), Some(&tree.order()), limit, control)?;
    Ok(Trial { order, spent: spent + 45.0 * tree.moves as f64 + 1.6 * tree.operations as f64 })
}
