//! Connected components.

use std::sync::Arc;

use super::Graph;

/// The connected components of a graph, in the order of their least vertices.
#[derive(Debug)]
pub struct Components {
    /// The vertices, component by component, ascending within each. Empty if the graph is connected.
    members: Vec<u32>,
    starts: Vec<u32>,
}

/// The root of a vertex in a forest, whose path it shortens on the way.
#[inline]
pub(crate) fn root(parent: &mut [u32], mut vertex: usize) -> usize {
    while parent[vertex] as usize != vertex {
        parent[vertex] = parent[parent[vertex] as usize];
        vertex = parent[vertex] as usize;
    }
    vertex
}

/// Joins the trees of two vertices under the lesser root, and tells whether they were apart.
#[inline]
pub(crate) fn join(parent: &mut [u32], ends: [usize; 2]) -> bool {
    let [a, b] = ends.map(|vertex| root(parent, vertex));
    parent[a.max(b)] = a.min(b) as u32;
    a != b
}

impl Components {
    fn connected(vertices: usize) -> Self {
        Self { members: Vec::new(), starts: vec![0, vertices as u32] }
    }

    /// The components of `0..vertices` under the given links.
    pub(crate) fn from_links(vertices: usize, links: impl Iterator<Item = (usize, usize)>) -> Self {
        // A parent never exceeds its child, so each root is the least vertex of its component.
        let mut parent: Vec<u32> = (0..vertices as u32).collect();
        let mut count = vertices;
        links.for_each(|(u, v)| count -= usize::from(join(&mut parent, [u, v])));
        if count == 1 {
            return Self::connected(vertices);
        }
        for vertex in 0..vertices {
            parent[vertex] = parent[parent[vertex] as usize];
        }
        let mut members: Vec<u32> = (0..vertices as u32).collect();
        members.sort_by_key(|&vertex| parent[vertex as usize]);
        let is_root = |&index: &u32| members.get(index as usize).is_none_or(|&v| parent[v as usize] == v);
        let starts = (0..=vertices as u32).filter(is_root).collect();
        Self { members, starts }
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The vertices of one component, ascending.
    pub fn members(&self, component: usize) -> impl ExactSizeIterator<Item = u32> {
        (self.starts[component]..self.starts[component + 1])
            .map(|index| self.members.get(index as usize).copied().unwrap_or(index))
    }
}

impl Graph {
    /// The connected components.
    pub(crate) fn components(&self) -> Arc<Components> {
        let compute = || {
            // On a lattice every vertex but the first has an earlier neighbour, which is proof enough.
            let vertices = self.vertex_count();
            if vertices > 0
                && (1..vertices).all(|v| self.neighbors(v).first().is_some_and(|&u| (u as usize) < v))
            {
                return Components::connected(vertices);
            }
            Components::from_links(vertices, self.edges())
        };
        self.analysis(compute)
    }
}
