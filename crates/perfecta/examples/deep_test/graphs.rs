//! The graphs that cases are built on.

use perfecta::LabelledGraph;
use perfecta::testing::Dice;

#[derive(Clone, Copy)]
pub enum Graph<'a> {
    /// A random tree on so many vertices, and up to so many more edges.
    Small(usize, usize),
    /// A generator. One that ends in a comma gets a random seed.
    Named(&'a str),
    /// All edges between two sides of these sizes.
    Bipartite(usize, usize),
    /// A chain of so many cliques of four vertices, each sharing one with the next.
    Cliques(usize),
}

impl Graph<'_> {
    /// The number of vertices, and the edges.
    pub fn edges(self, dice: &mut Dice) -> (usize, Vec<(usize, usize)>) {
        let of = |graph: LabelledGraph| (graph.labels().len(), graph.graph().edges().collect());
        match self {
            Self::Small(vertices, extra) => of(dice.graph(vertices, extra, 1.0, 1.0)),
            Self::Named(name) => {
                let seed = if name.ends_with(',') { dice.below(1 << 30).to_string() } else { String::new() };
                of(LabelledGraph::generate(&format!("{name}{seed}")).expect("a valid generator"))
            }
            Self::Bipartite(a, b) => (a + b, (0..a).flat_map(|u| (a..a + b).map(move |v| (u, v))).collect()),
            Self::Cliques(count) => {
                let earlier = |v: usize| ((v - 1) / 3 * 3..v).map(move |u| (u, v));
                (3 * count + 1, (1..=3 * count).flat_map(earlier).collect())
            }
        }
    }

    pub fn labelled(self, dice: &mut Dice) -> LabelledGraph {
        let (vertices, edges) = self.edges(dice);
        LabelledGraph::from_edges(vertices, edges).expect("a valid graph")
    }
}
