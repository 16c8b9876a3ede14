//! The left-right test of de Fraysseix and Rosenstiehl, as set out in Brandes, "The Left-Right Planarity Test".
//!
//! A depth-first search directs the edges of its tree away from the root and the others back toward it. The graph is
//! planar exactly if each back edge can be put on the left or the right of the tree so that no two cross.

use super::{Embedding, darts_by_vertex};

impl Embedding {
    /// Draws a connected simple graph in the plane, if that can be done. It takes nearly linear time.
    pub fn planar(vertices: usize, edges: &[[u32; 2]]) -> Option<Self> {
        let mut search = Orientation::new(vertices, edges);
        let sides = Sides::find(&search)?;
        search.sort_outgoing(|edge, nesting| if sides[edge] { -nesting } else { nesting });
        Some(search.embed(&sides))
    }
}

/// The graph, as a depth-first search from vertex 0 directs it.
struct Orientation<'a> {
    /// The vertex that each dart leaves.
    tails: &'a [u32],
    /// The dart along which each edge points.
    darts: Vec<usize>,
    outgoing: Vec<Vec<usize>>,
    /// The edge of the tree that enters each vertex.
    parents: Vec<Option<usize>>,
    heights: Vec<usize>,
    /// The least and the second least height to which a back edge returns from each edge or beyond it.
    lows: Vec<[usize; 2]>,
}

#[derive(Clone, Copy)]
enum Step {
    /// The search follows an edge.
    Enter(usize),
    /// It is back at that edge's source.
    Leave(usize),
}

impl<'a> Orientation<'a> {
    fn new(vertices: usize, edges: &'a [[u32; 2]]) -> Self {
        let mut search = Self {
            tails: edges.as_flattened(),
            darts: vec![usize::MAX; edges.len()],
            outgoing: vec![Vec::new(); vertices],
            parents: vec![None; vertices],
            heights: vec![usize::MAX; vertices],
            lows: vec![[0; 2]; edges.len()],
        };
        let mut unexplored = darts_by_vertex(vertices, edges);
        let mut vertex = 0;
        search.heights[0] = 0;
        loop {
            let Some(dart) = unexplored[vertex].pop() else {
                let Some(edge) = search.parents[vertex] else { break };
                search.pass_lows_up(edge);
                vertex = search.source(edge);
                continue;
            };
            let edge = dart as usize / 2;
            if search.darts[edge] != usize::MAX {
                continue;
            }
            search.darts[edge] = dart as usize;
            search.outgoing[vertex].push(edge);
            search.lows[edge] = [search.heights[vertex]; 2];
            let target = search.target(edge);
            if search.heights[target] == usize::MAX {
                search.parents[target] = Some(edge);
                search.heights[target] = search.heights[vertex] + 1;
                vertex = target;
            } else {
                search.lows[edge][0] = search.heights[target];
                search.pass_lows_up(edge);
            }
        }
        search.sort_outgoing(|_, nesting| nesting);
        search
    }

    fn source(&self, edge: usize) -> usize {
        self.tails[self.darts[edge]] as usize
    }

    fn target(&self, edge: usize) -> usize {
        self.tails[self.darts[edge] ^ 1] as usize
    }

    fn is_in_tree(&self, edge: usize) -> bool {
        self.parents[self.target(edge)] == Some(edge)
    }

    fn low(&self, edge: usize) -> usize {
        self.lows[edge][0]
    }

    fn pass_lows_up(&mut self, edge: usize) {
        let Some(parent) = self.parents[self.source(edge)] else { return };
        let least = self.low(edge).min(self.low(parent));
        let second = |[first, second]: [usize; 2]| if first > least { first } else { second };
        self.lows[parent] = [least, second(self.lows[edge]).min(second(self.lows[parent]))];
    }

    /// Orders the edges that leave each vertex by a function of the edge and of how deeply it must be nested.
    fn sort_outgoing(&mut self, key: impl Fn(usize, i64) -> i64) {
        for (edges, &height) in self.outgoing.iter_mut().zip(&self.heights) {
            edges.sort_by_key(|&edge| {
                let [least, second] = self.lows[edge];
                key(edge, 2 * least as i64 + i64::from(second < height))
            });
        }
    }

    /// The search again, with the outgoing edges in their present order.
    fn steps(&self) -> impl Iterator<Item = Step> {
        let mut pending: Vec<Step> = self.outgoing[0].iter().rev().map(|&edge| Step::Enter(edge)).collect();
        std::iter::from_fn(move || {
            let step = pending.pop()?;
            if let Step::Enter(edge) = step {
                pending.push(Step::Leave(edge));
                if self.is_in_tree(edge) {
                    pending
                        .extend(self.outgoing[self.target(edge)].iter().rev().map(|&next| Step::Enter(next)));
                }
            }
            Some(step)
        })
    }

    /// Each back edge arrives on its own side of the edge by which the search left its target.
    fn embed(&self, is_left: &[bool]) -> Embedding {
        let mut arrivals = vec![[Vec::new(), Vec::new()]; self.darts.len()];
        let mut left_by = vec![0; self.outgoing.len()];
        for step in self.steps() {
            match step {
                Step::Enter(edge) if self.is_in_tree(edge) => left_by[self.source(edge)] = edge,
                Step::Enter(edge) => {
                    arrivals[left_by[self.target(edge)]][usize::from(is_left[edge])]
                        .push(self.darts[edge] ^ 1);
                }
                Step::Leave(_) => {}
            }
        }
        let rotation = |(edges, parent): (&Vec<usize>, &Option<usize>)| {
            let mut darts: Vec<usize> = parent.iter().map(|&edge| self.darts[edge] ^ 1).collect();
            for &edge in edges {
                let [right, left] = &arrivals[edge];
                darts.extend(left.iter().rev().chain([&self.darts[edge]]).chain(right.iter().rev()));
            }
            darts.into_iter().map(|dart| dart as u32).collect()
        };
        Embedding { rotations: self.outgoing.iter().zip(&self.parents).map(rotation).collect() }
    }
}

/// Back edges that lie on one side, each referring to the next lower one.
#[derive(Clone, Copy)]
struct BackEdges {
    lowest: usize,
    highest: usize,
}

/// A chain on the left and one on the right, which must stay on different sides.
type Conflict = [Option<BackEdges>; 2];

/// The side of each edge, relative to that of the edge that it refers to.
struct Sides<'a> {
    search: &'a Orientation<'a>,
    references: Vec<Option<usize>>,
    is_opposite: Vec<bool>,
    /// The conflicts among the back edges that the search has met and not yet passed the target of.
    stack: Vec<Conflict>,
    /// The size of the stack when each edge was entered.
    floors: Vec<usize>,
    /// The back edge that returns lowest from each edge.
    lowest_returns: Vec<usize>,
}

impl<'a> Sides<'a> {
    /// Whether each edge lies on the left, unless the graph is not planar.
    fn find(search: &'a Orientation) -> Option<Vec<bool>> {
        let edges = search.darts.len();
        let mut sides = Self {
            search,
            references: vec![None; edges],
            is_opposite: vec![false; edges],
            stack: Vec::new(),
            floors: vec![0; edges],
            lowest_returns: (0..edges).collect(),
        };
        for step in search.steps() {
            match step {
                Step::Enter(edge) => sides.floors[edge] = sides.stack.len(),
                Step::Leave(edge) => sides.leave(edge)?,
            }
        }
        let mut path = Vec::new();
        for mut edge in 0..edges {
            while let Some(next) = sides.references[edge].take() {
                path.push([edge, next]);
                edge = next;
            }
            path.drain(..).rev().for_each(|[edge, next]| sides.is_opposite[edge] ^= sides.is_opposite[next]);
        }
        Some(sides.is_opposite)
    }

    fn leave(&mut self, edge: usize) -> Option<()> {
        let search = self.search;
        let source = search.source(edge);
        if search.is_in_tree(edge) {
            self.drop_returns_to(source);
        } else {
            self.stack.push([None, Some(BackEdges { lowest: edge, highest: edge })]);
        }
        if search.low(edge) >= search.heights[source] {
            return Some(());
        }
        if search.is_in_tree(edge) {
            let tops = self.stack.last()?.iter().flatten().map(|chain| chain.highest);
            self.references[edge] = tops.max_by_key(|&top| search.low(top));
        }
        let parent = search.parents[source]?;
        if edge == search.outgoing[source][0] {
            self.lowest_returns[parent] = self.lowest_returns[edge];
            return Some(());
        }
        self.constrain(edge, parent)
    }

    /// Puts the returns of `edge` on one side, and those of its earlier siblings that end higher on the other.
    fn constrain(&mut self, edge: usize, parent: usize) -> Option<()> {
        let search = self.search;
        let [mut left, mut right]: Conflict = [None, None];
        while self.stack.len() > self.floors[edge] {
            let [first, second] = self.stack.pop()?;
            let chain = first.xor(second)?;
            if search.low(chain.lowest) > search.low(parent) {
                self.append(&mut right, Some(chain));
            } else {
                self.references[chain.lowest] = Some(self.lowest_returns[parent]);
            }
        }
        let ends_higher =
            |chain: &Option<BackEdges>| chain.is_some_and(|own| search.low(own.highest) > search.low(edge));
        while let Some(mut conflict) = self.stack.pop_if(|top| top.iter().any(ends_higher)) {
            if ends_higher(&conflict[1]) {
                conflict.swap(0, 1);
            }
            if ends_higher(&conflict[1]) {
                return None;
            }
            self.append(&mut left, conflict[0]);
            self.append(&mut right, conflict[1]);
        }
        self.stack.extend(left.or(right).map(|_| [left, right]));
        Some(())
    }

    fn append(&mut self, chain: &mut Option<BackEdges>, lower: Option<BackEdges>) {
        if let (Some(chain), Some(lower)) = (&mut *chain, lower) {
            self.references[chain.lowest] = Some(lower.highest);
            chain.lowest = lower.lowest;
        }
        *chain = chain.or(lower);
    }

    fn drop_returns_to(&mut self, vertex: usize) {
        let search = self.search;
        let is_spent =
            |top: &mut Conflict| top.iter().flatten().all(|chain| search.target(chain.lowest) == vertex);
        while let Some([left, _]) = self.stack.pop_if(is_spent) {
            left.into_iter().for_each(|chain| self.is_opposite[chain.lowest] = true);
        }
        let Some(top) = self.stack.last_mut() else { return };
        for side in 0..2 {
            let Some(BackEdges { lowest, highest }) = top[side] else { continue };
            let mut edges = std::iter::successors(Some(highest), |&edge| self.references[edge]);
            top[side] = edges
                .find(|&edge| search.target(edge) != vertex)
                .map(|highest| BackEdges { lowest, highest });
            if top[side].is_none() {
                self.references[lowest] = top[1 - side].map(|other| other.lowest);
                self.is_opposite[lowest] = true;
            }
        }
    }
}
