//! What is summed, and the skew matrix whose Pfaffian is that sum.
//!
//! The matrix has a variable for each *port*, which is one end of a link and has the number of its dart. The two ports of
//! a link are joined by an entry of 1 or -1, and a perfect matching uses that entry when the link is *off*. The ports of
//! the links that are *on* are matched within their nodes.

use crate::graph::Embedding;
use crate::real::Weight;

/// Nodes with more links are split, since a node's matrix is dense and a cut cannot pass through it.
const MAX_DEGREE: usize = 6;

/// Which sets of links may be on.
#[derive(Clone, Debug)]
pub(super) enum Rule {
    /// Those that differ from these marked links by the boundary of a set of faces.
    Walls(Vec<bool>),
    /// Those with exactly one link at each node.
    Dimers,
}

/// Nodes and links on the sphere or the torus. The weight of an allowed state is the product of the odds of the links
/// that are on.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub(super) embedding: Embedding,
    pub(super) rule: Rule,
    /// A numerator and a denominator for each link, whose quotient is at most about 1.
    pub odds: Vec<[Weight; 2]>,
    /// The entry from each link's first port to its second.
    signs: Vec<f64>,
    /// For each link, a bit for each seam that it crosses. The seams of a torus are two closed paths through its faces.
    pub(super) seams: Vec<u8>,
    /// The number of ways to give the seams signs: 1 or 4.
    pub(super) sectors: usize,
}

impl Network {
    /// The domain walls of spins on the vertices of a graph. The first links are its edges. One that is not `marked` is on
    /// when its ends differ, and one that is when they agree.
    pub fn walls(graph: &Embedding, odds: Vec<[Weight; 2]>, marked: Vec<bool>) -> Self {
        Self::new(graph.dual(), Rule::Walls(marked), odds)
    }

    /// The perfect matchings of a graph with an even number of vertices. The first links are its edges.
    pub fn dimers(graph: Embedding, odds: Vec<[Weight; 2]>) -> Self {
        Self::new(graph, Rule::Dimers, odds)
    }

    fn new(mut embedding: Embedding, mut rule: Rule, mut odds: Vec<[Weight; 2]>) -> Self {
        split_large_nodes(&mut embedding, &rule);
        let links = embedding.edge_count();
        odds.resize(links, [Weight::ONE; 2]);
        if let Rule::Walls(marked) = &mut rule {
            marked.resize(links, false);
        }
        let faces = embedding.dual();
        let cycles = faces.generating_cycles();
        assert!(cycles.len() <= 2, "the surface has at most one handle");
        let mut seams = vec![0; links];
        for (index, cycle) in cycles.iter().enumerate() {
            cycle.iter().for_each(|&link| seams[link as usize] |= 1 << index);
        }
        let mut network =
            Self { embedding, rule, odds, signs: vec![1.0; links], seams, sectors: 1 << cycles.len() };
        network.orient(&faces);
        network
    }

    /// The number of links.
    pub fn links(&self) -> usize {
        self.odds.len()
    }

    /// Whether the surface is a torus.
    pub fn is_toroidal(&self) -> bool {
        self.sectors > 1
    }

    /// The bits by which the median odds fall short of 1, or none if all links can be off at once.
    pub(super) fn frustration_bits(&self) -> f64 {
        if self.allows(&vec![false; self.links()]) {
            return 0.0;
        }
        let mut gaps: Vec<f64> = self.odds.iter().map(|[top, bottom]| bottom.ln() - top.ln()).collect();
        *gaps.select_nth_unstable_by(self.links() / 2, f64::total_cmp).1 * std::f64::consts::LOG2_E
    }

    /// Whether a node has an odd number of links on. It then has one more variable, which is always matched within it.
    pub(super) fn is_odd(&self, node: usize) -> bool {
        let Rule::Walls(marked) = &self.rule else { return true };
        self.embedding.rotations[node].iter().filter(|&&port| marked[port as usize / 2]).count() % 2 == 1
    }

    /// The entry from a link's first port to its second, with the seams of a sector negated.
    pub(super) fn sign(&self, link: usize, sector: usize) -> f64 {
        self.signs[link] * f64::from(character(sector, self.seams[link].into()))
    }

    /// The allowed *classes* of states. A class has a bit for each seam: the parity of its links that are off.
    pub(super) fn classes(&self) -> Vec<usize> {
        match &self.rule {
            Rule::Walls(marked) => vec![self.class_of(marked)],
            Rule::Dimers => (0..self.sectors).collect(),
        }
    }

    fn class_of(&self, is_on: &[bool]) -> usize {
        self.seams
            .iter()
            .zip(is_on)
            .fold(0, |class, (&seams, &on)| if on { class } else { class ^ seams })
            .into()
    }

    /// Whether the rule allows just these links to be on.
    pub fn allows(&self, is_on: &[bool]) -> bool {
        let is_content = |(node, ports): (usize, &Vec<u32>)| {
            let count = ports.iter().filter(|&&port| is_on[port as usize / 2]).count();
            match self.rule {
                Rule::Walls(_) => (count % 2 == 1) == self.is_odd(node),
                Rule::Dimers => count == 1,
            }
        };
        self.embedding.rotations.iter().enumerate().all(is_content)
            && self.classes().contains(&self.class_of(is_on))
    }

    /// Kasteleyn's orientation: a walk round any face follows an odd number of positive entries.
    ///
    /// Within a node all entries from an earlier to a later variable are positive. So the step from one port to the next
    /// counts one. That from the last port to the first counts none, or one if it passes the variable of an odd node.
    fn orient(&mut self, faces: &Embedding) {
        let face_of = faces.tails();
        let mut is_odd = vec![false; faces.rotations.len()];
        for (node, ports) in self.embedding.rotations.iter().enumerate() {
            for (place, &port) in ports.iter().enumerate() {
                is_odd[face_of[port as usize] as usize] ^= (place > 0 || self.is_odd(node)) ^ (port % 2 == 0);
            }
        }
        for dart in faces.spanning_tree(0).into_iter().rev().map(|dart| dart as usize) {
            if !is_odd[face_of[dart ^ 1] as usize] {
                self.signs[dart / 2] = -1.0;
                is_odd[face_of[dart] as usize] ^= true;
            }
        }
        assert!(is_odd[0], "the number of variables is even");
    }
}

/// The sign that the states of a class have in a sector, beside their sign in sector 0.
pub(super) fn character(sector: usize, class: usize) -> i8 {
    if (sector & class).count_ones().is_multiple_of(2) { 1 } else { -1 }
}

/// Replaces each large node by a path of nodes with three links. The old links determine the new ones.
fn split_large_nodes(embedding: &mut Embedding, rule: &Rule) {
    let mut next_port = 2 * embedding.edge_count() as u32;
    let mut nodes = Vec::new();
    for ports in std::mem::take(&mut embedding.rotations) {
        if ports.len() <= MAX_DEGREE {
            nodes.push(ports);
            continue;
        }
        let mut entry = ports[0];
        for &port in &ports[1..ports.len() - 2] {
            nodes.push(vec![entry, port, next_port]);
            if let Rule::Dimers = rule {
                // The link onward is on if no earlier port is. This node turns that into the opposite.
                nodes.push(vec![next_port + 1, next_port + 2]);
                next_port += 2;
            }
            entry = next_port + 1;
            next_port += 2;
        }
        nodes.push([&[entry], &ports[ports.len() - 2..]].concat());
    }
    embedding.rotations = nodes;
}
