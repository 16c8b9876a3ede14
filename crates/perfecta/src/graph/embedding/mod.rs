//! Graphs drawn on a surface without crossings, given by the cyclic order of the edges at each vertex.
//!
//! Edge `e` has the two *darts* `2 e` and `2 e + 1`, which leave its first and its second end. Loops and parallel
//! edges are allowed, since duals have them.

mod planarity;
#[cfg(test)]
mod tests;
mod torus;

/// A connected graph with at least one edge, on an orientable surface in which every face is a disc.
#[derive(Clone, Debug)]
pub(crate) struct Embedding {
    /// The darts that leave each vertex, in cyclic order.
    pub rotations: Vec<Vec<u32>>,
}

/// The darts that leave each vertex, ascending.
pub(crate) fn darts_by_vertex(vertices: usize, edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let mut darts = vec![Vec::new(); vertices];
    edges.as_flattened().iter().zip(0..).for_each(|(&vertex, dart)| darts[vertex as usize].push(dart));
    darts
}

impl Embedding {
    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.rotations.iter().map(Vec::len).sum::<usize>() / 2
    }

    /// The vertex that each dart leaves.
    pub fn tails(&self) -> Vec<u32> {
        let mut tails = vec![0; 2 * self.edge_count()];
        for (rotation, vertex) in self.rotations.iter().zip(0..) {
            rotation.iter().for_each(|&dart| tails[dart as usize] = vertex);
        }
        tails
    }

    /// The graph of the faces, on the same darts. A walk round a face leaves each vertex by the dart that follows the
    /// one through which it came.
    pub fn dual(&self) -> Self {
        let mut following = vec![None; 2 * self.edge_count()];
        for rotation in &self.rotations {
            for (&dart, &next) in rotation.iter().zip(rotation.iter().cycle().skip(1)) {
                following[dart as usize ^ 1] = Some(next);
            }
        }
        let mut faces = Vec::new();
        for first in 0..following.len() as u32 {
            let mut face = Vec::new();
            let mut dart = first;
            while let Some(next) = following[dart as usize].take() {
                face.push(dart);
                dart = next;
            }
            faces.extend((!face.is_empty()).then_some(face));
        }
        Self { rotations: faces }
    }

    /// The number of handles of the surface, by Euler's formula.
    pub fn genus(&self) -> usize {
        (2 + self.edge_count() - self.rotations.len() - self.dual().rotations.len()) / 2
    }

    /// The darts by which a breadth-first search from `root` reaches the other vertices, in order.
    pub fn spanning_tree(&self, root: usize) -> Vec<u32> {
        let tails = self.tails();
        let mut is_reached = vec![false; self.rotations.len()];
        is_reached[root] = true;
        let mut tree = Vec::new();
        let mut vertex = root;
        for visited in 0.. {
            for &dart in &self.rotations[vertex] {
                if !std::mem::replace(&mut is_reached[tails[dart as usize ^ 1] as usize], true) {
                    tree.push(dart);
                }
            }
            let Some(&dart) = tree.get(visited) else { break };
            vertex = tails[dart as usize ^ 1] as usize;
        }
        tree
    }

    /// The edges of short cycles, two for each handle, that generate the surface's homology.
    ///
    /// They close a breadth-first tree with the edges that neither it nor a spanning tree of the faces uses. That second
    /// tree takes the edges of the longest cycles first (Erickson and Whittlesey, "Greedy optimal homotopy and homology
    /// generators").
    pub fn generating_cycles(&self) -> Vec<Vec<u32>> {
        let tails = self.tails();
        let mut depths = vec![0u32; self.rotations.len()];
        let mut entries = vec![0; self.rotations.len()];
        let mut is_spare = vec![true; self.edge_count()];
        for dart in self.spanning_tree(0).into_iter().map(|dart| dart as usize) {
            let head = tails[dart ^ 1] as usize;
            depths[head] = depths[tails[dart] as usize] + 1;
            entries[head] = dart;
            is_spare[dart / 2] = false;
        }
        let ends = |edge: usize| [tails[2 * edge] as usize, tails[2 * edge + 1] as usize];
        let mut spare: Vec<usize> = (0..is_spare.len()).filter(|&edge| is_spare[edge]).collect();
        spare.sort_by_key(|&edge| std::cmp::Reverse(ends(edge).map(|end| depths[end]).iter().sum::<u32>()));
        let faces = self.dual().tails();
        let mut parents: Vec<u32> = (0..faces.len() as u32).collect();
        spare.retain(|&edge| {
            let sides = [2 * edge, 2 * edge + 1].map(|dart| faces[dart] as usize);
            !super::components::join(&mut parents, sides)
        });
        let cycle = |edge: usize| {
            let mut cycle = vec![edge as u32];
            let mut ends = ends(edge);
            while ends[0] != ends[1] {
                let deeper = usize::from(depths[ends[0]] < depths[ends[1]]);
                let dart = entries[ends[deeper]];
                cycle.push(dart as u32 / 2);
                ends[deeper] = tails[dart] as usize;
            }
            cycle
        };
        spare.into_iter().map(cycle).collect()
    }

    /// The embedding with one more vertex inside a face, if some face holds all of these distinct `neighbors`. Each
    /// gets a new edge, in order, whose second end is the new vertex.
    pub fn with_apex(mut self, neighbors: &[u32]) -> Option<Self> {
        let tails = self.tails();
        let mut new_darts = vec![None; self.rotations.len()];
        for (&vertex, edge) in neighbors.iter().zip(self.edge_count() as u32..) {
            new_darts[vertex as usize] = Some(2 * edge);
        }
        let mut last_face = vec![usize::MAX; self.rotations.len()];
        let corners = self.dual().rotations.into_iter().enumerate().find_map(|(index, mut face)| {
            face.retain(|&dart| {
                let vertex = tails[dart as usize] as usize;
                new_darts[vertex].is_some() && std::mem::replace(&mut last_face[vertex], index) != index
            });
            (face.len() == neighbors.len()).then_some(face)
        })?;
        let mut apex = Vec::new();
        for dart in corners.into_iter().rev() {
            let vertex = tails[dart as usize] as usize;
            let place = self.rotations[vertex].iter().position(|&own| own == dart)?;
            self.rotations[vertex].insert(place, new_darts[vertex]?);
            apex.push(new_darts[vertex]? ^ 1);
        }
        self.rotations.push(apex);
        Some(self)
    }
}
