//! Whether a graph has a perfect matching, by the blossoms of Edmonds, "Paths, Trees, and Flowers".

use super::components::root;
use super::embedding::darts_by_vertex;

const NONE: usize = usize::MAX;

/// Whether some of the edges cover exactly once each vertex that any of them touches.
pub(crate) fn has_perfect_matching(edges: &[[u32; 2]]) -> bool {
    let vertices = edges.as_flattened().iter().max().map_or(0, |&last| last as usize + 1);
    let mut neighbors = darts_by_vertex(vertices, edges);
    neighbors.iter_mut().flatten().for_each(|dart| *dart = edges.as_flattened()[*dart as usize ^ 1]);
    let mut tree = AlternatingTree {
        mates: vec![NONE; vertices],
        parents: vec![NONE; vertices],
        bases: (0..vertices as u32).collect(),
        is_outer: vec![false; vertices],
        outer: Vec::new(),
        visits: vec![0; vertices],
        clock: 0,
    };
    // A vertex from which no path augments is left out of some maximum matching, which is then not perfect.
    let mut touched = (0..vertices).filter(|&v| !neighbors[v].is_empty());
    touched.clone().count().is_multiple_of(2)
        && touched.all(|v| tree.mates[v] != NONE || tree.augment(v, &neighbors))
}

/// A matching, and the alternating tree that is grown from one unmatched vertex.
struct AlternatingTree {
    mates: Vec<usize>,
    /// The unmatched edge by which a path goes on toward the root.
    parents: Vec<usize>,
    /// A forest whose roots are the bases of the blossoms.
    bases: Vec<u32>,
    /// Whether a path of even length reaches the vertex.
    is_outer: Vec<bool>,
    outer: Vec<usize>,
    visits: Vec<usize>,
    clock: usize,
}

impl AlternatingTree {
    fn augment(&mut self, start: usize, neighbors: &[Vec<u32>]) -> bool {
        self.reach(start);
        let Some(mut end) = self.grow(neighbors) else { return false };
        let mut rematched = Vec::new();
        while end != NONE {
            let parent = self.parents[end];
            rematched.push([end, parent]);
            end = self.mates[parent];
        }
        let inner: Vec<usize> = self.outer[1..].iter().map(|&vertex| self.mates[vertex]).collect();
        for vertex in self.outer.drain(..).chain(inner).chain([rematched[0][0]]) {
            self.parents[vertex] = NONE;
            self.bases[vertex] = vertex as u32;
            self.is_outer[vertex] = false;
        }
        for [u, v] in rematched {
            self.mates[u] = v;
            self.mates[v] = u;
        }
        true
    }

    fn reach(&mut self, vertex: usize) {
        if !std::mem::replace(&mut self.is_outer[vertex], true) {
            self.outer.push(vertex);
        }
    }

    /// The unmatched vertex at the far end of an augmenting path.
    fn grow(&mut self, neighbors: &[Vec<u32>]) -> Option<usize> {
        for visited in 0.. {
            let u = *self.outer.get(visited)?;
            for v in neighbors[u].iter().map(|&v| v as usize) {
                if self.is_outer[v] {
                    self.shrink_blossom(u, v);
                } else if self.parents[v] == NONE {
                    self.parents[v] = u;
                    match self.mates[v] {
                        NONE => return Some(v),
                        mate => self.reach(mate),
                    }
                }
            }
        }
        None
    }

    /// Makes one outer vertex of the odd cycle that an edge between two outer vertices closes.
    fn shrink_blossom(&mut self, u: usize, v: usize) {
        let base = self.meeting_point([u, v]);
        let mut members = Vec::new();
        for [mut vertex, mut across] in [[u, v], [v, u]] {
            while root(&mut self.bases, vertex) != base {
                self.parents[vertex] = across;
                across = self.mates[vertex];
                self.reach(across);
                members.extend([vertex, across]);
                vertex = self.parents[across];
            }
        }
        for member in members {
            let own = root(&mut self.bases, member);
            self.bases[own] = base as u32;
        }
    }

    /// The first base that the paths from two outer vertices to the root have in common.
    fn meeting_point(&mut self, mut ends: [usize; 2]) -> usize {
        self.clock += 1;
        loop {
            if ends[0] != NONE {
                let base = root(&mut self.bases, ends[0]);
                if std::mem::replace(&mut self.visits[base], self.clock) == self.clock {
                    return base;
                }
                ends[0] = self.parents.get(self.mates[base]).copied().unwrap_or(NONE);
            }
            ends.swap(0, 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::LabelledGraph;

    fn by_search(uncovered: u32, edges: &[[u32; 2]]) -> bool {
        let covers_first =
            |pair: &u32| pair & uncovered == *pair && pair >> uncovered.trailing_zeros() & 1 == 1;
        let pairs = edges.iter().map(|&[u, v]| 1 << u | 1 << v);
        uncovered == 0 || pairs.filter(covers_first).any(|pair| by_search(uncovered ^ pair, edges))
    }

    #[test]
    fn blossoms_agree_with_a_search_of_all_matchings() {
        let mut perfect = 0;
        for seed in 0..3000 {
            let graph = LabelledGraph::generate(&format!("gnp:16,0.2,{seed}")).unwrap().graph().clone();
            let edges: Vec<[u32; 2]> = graph.edges().map(|(u, v)| [u as u32, v as u32]).collect();
            let expected = by_search(edges.as_flattened().iter().fold(0, |all, end| all | 1 << end), &edges);
            assert_eq!(has_perfect_matching(&edges), expected, "seed {seed}");
            perfect += usize::from(expected);
        }
        assert!((600..2400).contains(&perfect));
    }
}
