//! Greedy orders: next goes the vertex whose neighbours lack the fewest edges among them, its *fill*.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::trial::{Limit, Order, Trial};
use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

/// Up to this many vertices, the edges are a matrix of bits.
const LARGEST_MATRIX: usize = 4096;

/// The graph that the eliminations so far have left.
struct Remainder<'a> {
    graph: &'a Graph,
    matrix: Vec<u64>,
    /// The edges beyond the graph's own, when there is no matrix.
    added: FxHashSet<(u32, u32)>,
    /// Eliminated vertices leave these lists only when a list is next read, which keeps hubs cheap.
    lists: Vec<Vec<u32>>,
    degrees: Vec<u32>,
    fills: Vec<i64>,
    done: Vec<bool>,
    /// Edge tests so far.
    tests: usize,
}

impl<'a> Remainder<'a> {
    fn new(graph: &'a Graph, control: &Control) -> Result<Self> {
        let count = graph.vertex_count();
        let degrees: Vec<u32> = (0..count).map(|v| graph.degree(v) as u32).collect();
        let roomy = |v: usize| {
            let mut list = Vec::with_capacity(graph.degree(v) + if count <= LARGEST_MATRIX { 12 } else { 0 });
            list.extend_from_slice(graph.neighbors(v));
            list
        };
        let mut rest = Self {
            graph,
            matrix: vec![0; if count <= LARGEST_MATRIX { (count * count).div_ceil(64) } else { 0 }],
            added: FxHashSet::default(),
            lists: (0..count).map(roomy).collect(),
            fills: degrees.iter().map(|&degree| i64::from(degree) * (i64::from(degree) - 1) / 2).collect(),
            degrees,
            done: vec![false; count],
            tests: 0,
        };
        if !rest.matrix.is_empty() {
            graph.edges().for_each(|(u, v)| rest.mark(u, v));
        }
        for (index, (u, v)) in graph.edges().enumerate() {
            if index % 4096 == 4095 {
                control.check()?;
            }
            rest.credit_common(u, v, |_| {});
        }
        Ok(rest)
    }

    fn mark(&mut self, u: usize, v: usize) {
        if self.matrix.is_empty() {
            self.added.insert((u.min(v) as u32, u.max(v) as u32));
        } else {
            for bit in [u * self.done.len() + v, v * self.done.len() + u] {
                self.matrix[bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    #[inline]
    fn joined(&self, u: usize, v: usize) -> bool {
        if self.matrix.is_empty() {
            return self.graph.has_edge(u, v) || self.added.contains(&(u.min(v) as u32, u.max(v) as u32));
        }
        let bit = u * self.done.len() + v;
        self.matrix[bit / 64] >> (bit % 64) & 1 == 1
    }

    fn take_list(&mut self, v: usize) -> Vec<u32> {
        let mut list = std::mem::take(&mut self.lists[v]);
        if list.len() > self.degrees[v] as usize {
            list.retain(|&u| !self.done[u as usize]);
        }
        list
    }

    /// Lowers the fill of each common neighbour of two vertices, and returns their number.
    fn credit_common(&mut self, u: usize, v: usize, mut touch: impl FnMut(u32)) -> i64 {
        let (few, many) = if self.degrees[u] <= self.degrees[v] { (u, v) } else { (v, u) };
        let (list, mut common) = (self.take_list(few), 0);
        for &w in &list {
            if self.joined(many, w as usize) {
                self.fills[w as usize] -= 1;
                common += 1;
                touch(w);
            }
        }
        self.tests += list.len();
        self.lists[few] = list;
        common
    }

    /// Joins the neighbours of `v` and removes it. Returns them, and shows `touch` the others whose fill changed.
    fn eliminate(&mut self, v: usize, mut touch: impl FnMut(u32)) -> Vec<u32> {
        let scope = self.take_list(v);
        for (index, &a) in scope.iter().enumerate() {
            for &b in &scope[..index] {
                let (a, b) = (a as usize, b as usize);
                if self.fills[v] > 0 && !self.joined(a, b) {
                    let common = self.credit_common(a, b, &mut touch);
                    for (end, other) in [(a, b), (b, a)] {
                        self.fills[end] += i64::from(self.degrees[end]) - common;
                        self.degrees[end] += 1;
                        self.lists[end].push(other as u32);
                    }
                    self.mark(a, b);
                }
            }
            self.tests += index;
        }
        self.done[v] = true;
        for &u in &scope {
            self.fills[u as usize] -= i64::from(self.degrees[u as usize]) - scope.len() as i64;
            self.degrees[u as usize] -= 1;
        }
        scope
    }
}

/// The least fill, and among equals the least degree.
pub(super) fn by_fill_and_degree(_: usize, fill: u64, degree: u64) -> u64 {
    fill * 64 + degree
}

/// About the cost of one run of min-fill.
pub(super) fn greedy_cost(graph: &Graph) -> f64 {
    400.0 * (graph.vertex_count() + graph.edge_count()) as f64
}

/// Eliminates by least `score(vertex, fill, degree)`.
pub(super) fn min_fill(
    graph: &Graph,
    size: impl Fn(usize) -> f64,
    score: impl Fn(usize, u64, u64) -> u64,
    limit: Limit,
    control: &Control,
) -> Result<Trial> {
    let count = graph.vertex_count();
    let (mut rest, mut order) = (Remainder::new(graph, control)?, Order::default());
    let key = |rest: &Remainder, v: usize| {
        let usable = !rest.done[v] && rest.degrees[v] as usize <= limit.width;
        let score = || score(v, rest.fills[v] as u64, rest.degrees[v].into()).min(u64::from(u32::MAX - 1));
        usable.then(|| score() << 32 | v as u64)
    };
    // A key in the queue may be too low. It is put right when it comes up, so most changes cost nothing.
    let mut queued: Vec<u64> = (0..count).map(|v| key(&rest, v).unwrap_or(u64::MAX)).collect();
    let mut queue: BinaryHeap<_> =
        queued.iter().filter(|&&key| key < u64::MAX).map(|&key| Reverse(key)).collect();
    let (mut touched, mut pops) = (Vec::new(), 0);
    let per_test = if rest.matrix.is_empty() { 20.0 } else { 6.0 };
    let spent = |pops: usize, tests: usize| {
        500.0 + 60.0 * count as f64 + 70.0 * pops as f64 + per_test * tests as f64
    };
    while order.score() < limit.score
        && spent(pops, rest.tests) < limit.cost
        && let Some(Reverse(popped)) = queue.pop()
    {
        let v = popped as u32 as usize;
        pops += 1;
        if popped != queued[v] {
            continue;
        }
        queued[v] = u64::MAX;
        if key(&rest, v) == Some(popped) {
            let scope = rest.eliminate(v, |w| touched.push(w));
            let cells = scope.iter().fold(size(v), |cells, &u| cells * size(u as usize));
            order.push(v, scope.len(), cells, control)?;
            touched.extend(scope);
        } else {
            touched.push(v as u32);
        }
        for w in touched.drain(..).map(|w| w as usize) {
            if let Some(key) = key(&rest, w).filter(|&key| key < queued[w]) {
                queued[w] = key;
                queue.push(Reverse(key));
            }
        }
    }
    let complete = order.vertices.len() == count && order.score() < limit.score;
    Ok(Trial { order: complete.then_some(order), spent: spent(pops, rest.tests) })
}
