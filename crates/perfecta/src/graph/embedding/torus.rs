//! Recognising the subgraphs of a periodic square or triangular lattice by their row-major numbers.

use std::collections::BTreeMap;

use super::{Embedding, darts_by_vertex};

/// The steps to the eight nearest sites, once round.
const DIRECTIONS: [[i64; 2]; 8] = [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1]];

impl Embedding {
    /// Draws a connected graph on the torus, if each vertex's entry in `sites` is its row-major number in a periodic
    /// lattice. A square may have either of its diagonals.
    pub fn toroidal(sites: &[u32], edges: &[[u32; 2]]) -> Option<Self> {
        let mut strides = BTreeMap::new();
        for &[u, v] in edges {
            *strides.entry(sites[u as usize].abs_diff(sites[v as usize])).or_insert(0usize) += 1;
        }
        // Apart from the steps along a row, the commonest step goes down a column or a diagonal.
        let (&stride, _) = strides.range(2..).rev().max_by_key(|(_, count)| **count)?;
        let widths = [0, -1, 1].map(|offset| i64::from(stride) + offset);
        widths.into_iter().find_map(|width| Self::on_lattice(sites, edges, width))
    }

    fn on_lattice(sites: &[u32], edges: &[[u32; 2]], width: i64) -> Option<Self> {
        let height = i64::from(*sites.iter().max()?) / width + 1;
        let places: Vec<[i64; 2]> =
            sites.iter().map(|&site| [i64::from(site) / width, i64::from(site) % width]).collect();
        let direction = |dart: usize| {
            let [from, to] = [dart, dart ^ 1].map(|end| places[edges.as_flattened()[end] as usize]);
            let is_step = |axis: usize, step: i64| {
                let excess = (to[axis] - from[axis] - step).abs();
                excess == 0 || excess == [height, width][axis]
            };
            DIRECTIONS.iter().position(|&[down, across]| is_step(0, down) && is_step(1, across))
        };
        let directions: Vec<usize> = (0..2 * edges.len()).map(direction).collect::<Option<_>>()?;
        let mut rotations = darts_by_vertex(sites.len(), edges);
        rotations.iter_mut().for_each(|darts| darts.sort_by_key(|&dart| directions[dart as usize]));
        // Any order of the darts is an embedding in some surface, so this test is all that correctness rests on.
        Some(Self { rotations }).filter(|embedding| embedding.genus() <= 1)
    }
}
