//! Splitting a sparse graph into two sides of similar size with few edges between them.
//!
//! Distances from four far-apart vertices stand in for coordinates. The best straight cut along one of four directions
//! is then improved by a maximum flow between the two ends of that direction.

use super::embedding::darts_by_vertex;

const UNREACHED: i64 = -1;

/// The side of each of two or more vertices. A connected graph has about a third of them on each side, or more.
pub(crate) fn bisect(vertices: usize, edges: &[[u32; 2]]) -> Vec<bool> {
    let graph = Incidence { darts: darts_by_vertex(vertices, edges), tails: edges.as_flattened() };
    let from_first = graph.distances(0);
    if from_first.contains(&UNREACHED) {
        return graph.split_components();
    }
    let sweeps = graph.directions(&from_first).map(|keys| graph.sweep(&keys));
    let best = sweeps.into_iter().min_by(|a, b| a.sparsity.total_cmp(&b.sparsity)).expect("four directions");
    graph.smaller_cut(&best).unwrap_or_else(|| graph.marked(&best.order[..best.size]))
}

struct Incidence<'a> {
    darts: Vec<Vec<u32>>,
    /// The vertex that each dart leaves.
    tails: &'a [u32],
}

/// The best cut between the first `size` vertices of an order and the rest.
struct StraightCut {
    order: Vec<usize>,
    size: usize,
    edges: usize,
    /// The edges cut, divided by the product of the two sizes.
    sparsity: f64,
}

impl Incidence<'_> {
    fn len(&self) -> usize {
        self.darts.len()
    }

    fn head(&self, dart: u32) -> usize {
        self.tails[dart as usize ^ 1] as usize
    }

    fn marked(&self, vertices: &[usize]) -> Vec<bool> {
        let mut marks = vec![false; self.len()];
        vertices.iter().for_each(|&vertex| marks[vertex] = true);
        marks
    }

    /// A breadth-first search from the `queue`, along the darts that `follows` accepts. Returns the vertices reached.
    fn search(&self, mut queue: Vec<usize>, mut follows: impl FnMut(usize, u32) -> bool) -> Vec<usize> {
        let mut visited = 0;
        while let Some(&vertex) = queue.get(visited) {
            queue.extend(
                self.darts[vertex].iter().filter(|&&dart| follows(vertex, dart)).map(|&dart| self.head(dart)),
            );
            visited += 1;
        }
        queue
    }

    fn distances(&self, source: usize) -> Vec<i64> {
        let mut distances = vec![UNREACHED; self.len()];
        distances[source] = 0;
        self.search(vec![source], |vertex, dart| {
            let is_new = distances[self.head(dart)] == UNREACHED;
            if is_new {
                distances[self.head(dart)] = distances[vertex] + 1;
            }
            is_new
        });
        distances
    }

    /// Deals whole components, largest first, to the smaller side.
    fn split_components(&self) -> Vec<bool> {
        let pairs = self.tails.chunks(2).map(|ends| (ends[0] as usize, ends[1] as usize));
        let components = super::Components::from_links(self.len(), pairs);
        let mut order: Vec<usize> = (0..components.count()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(components.members(index).len()));
        let mut sides = [Vec::new(), Vec::new()];
        for index in order {
            let smaller = usize::from(sides[1].len() < sides[0].len());
            sides[smaller].extend(components.members(index).map(|vertex| vertex as usize));
        }
        self.marked(&sides[0])
    }

    /// The position of each vertex along two diagonals, and along the two directions between them.
    fn directions(&self, from_first: &[i64]) -> [Vec<i64>; 4] {
        let diagonal = |start: &[i64], among: &[usize]| -> Vec<i64> {
            let from_farthest = |distances: &[i64]| {
                self.distances(among.iter().copied().max_by_key(|&vertex| distances[vertex]).unwrap_or(0))
            };
            let from_end = from_farthest(start);
            from_end.iter().zip(from_farthest(&from_end)).map(|(near, far)| near - far).collect()
        };
        let mut vertices: Vec<usize> = (0..self.len()).collect();
        let main = diagonal(from_first, &vertices);
        vertices.retain(|&vertex| (0..2).contains(&main[vertex]));
        let cross = diagonal(&self.distances(vertices.first().copied().unwrap_or(0)), &vertices);
        let between = |sign: i64| main.iter().zip(&cross).map(|(a, b)| a + sign * b).collect();
        [between(1), between(-1), main, cross]
    }

    fn sweep(&self, keys: &[i64]) -> StraightCut {
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by_key(|&vertex| keys[vertex]);
        let mut best = StraightCut { order: Vec::new(), size: 0, edges: 0, sparsity: f64::INFINITY };
        let mut is_cut = vec![false; self.tails.len() / 2];
        let mut edges = 0;
        let least = self.len().div_ceil(3);
        for (&vertex, size) in order[..self.len() - least].iter().zip(1..) {
            for edge in self.darts[vertex].iter().map(|&dart| dart as usize / 2) {
                is_cut[edge] = !is_cut[edge];
                edges = if is_cut[edge] { edges + 1 } else { edges - 1 };
            }
            let sparsity = edges as f64 / (size * (self.len() - size)) as f64;
            if size >= least && sparsity < best.sparsity {
                best = StraightCut { size, edges, sparsity, ..best };
            }
        }
        StraightCut { order, ..best }
    }

    /// The least cut between the first and the last third of a sweep's order, if it has fewer edges than the sweep's own.
    fn smaller_cut(&self, sweep: &StraightCut) -> Option<Vec<bool>> {
        let third = self.len().div_ceil(3);
        let sources = &sweep.order[..third];
        let is_source = self.marked(sources);
        let is_sink = self.marked(&sweep.order[self.len() - third..]);
        let is_on_rim = |&vertex: &usize| self.darts[vertex].iter().any(|&dart| !is_source[self.head(dart)]);
        let rim: Vec<usize> = sources.iter().copied().filter(is_on_rim).collect();
        let mut is_full = vec![false; self.tails.len()];
        let mut entries = vec![0; self.len()];
        for _ in 0..sweep.edges {
            let mut is_reached = is_source.clone();
            let mut sink = None;
            self.search(rim.clone(), |_, dart| {
                let head = self.head(dart);
                if sink.is_some() || is_full[dart as usize] || std::mem::replace(&mut is_reached[head], true)
                {
                    return false;
                }
                entries[head] = dart as usize;
                sink = is_sink[head].then_some(head);
                true
            });
            let Some(mut vertex) = sink else { return Some(is_reached) };
            while !is_source[vertex] {
                let dart = entries[vertex];
                is_full[dart] = !std::mem::take(&mut is_full[dart ^ 1]);
                vertex = self.tails[dart] as usize;
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::LabelledGraph;

    #[test]
    fn a_grid_is_cut_straight_across_its_shorter_side() {
        for (text, width) in [("grid:30x30", 30), ("grid:20x47", 20), ("grid:33x9", 9), ("path:2", 1)] {
            let graph = LabelledGraph::generate(text).unwrap().graph().clone();
            let edges: Vec<[u32; 2]> = graph.edges().map(|(u, v)| [u as u32, v as u32]).collect();
            let sides = bisect(graph.vertex_count(), &edges);
            assert_eq!(graph.edges().filter(|&(u, v)| sides[u] != sides[v]).count(), width, "{text}");
            let size = sides.iter().filter(|&&side| side).count();
            assert!(3 * size.min(sides.len() - size) >= sides.len(), "{text}");
        }
    }
}
