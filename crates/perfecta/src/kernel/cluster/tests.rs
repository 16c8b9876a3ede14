use super::*;
use crate::graph::Graph;
use crate::{LabelledGraph, SimdLevel};

/// Random verdicts, of which a third need the question, on graphs where winding loops are common.
#[test]
fn loops_answer_as_a_search_does() {
    let level = SimdLevel::best();
    let mut bits = Bits::new(Key::PILOT.address(Purpose::Update, 0, 0), level);
    let lattices = ["torus:3x3", "torus:3x11", "torus:6x5", "torus:24x25", "triangular:7x6", "grid:9x8"];
    let names = lattices.into_iter().chain(["path:5", "cycle:7", "complete:4", "aztec:4"]);
    let generated = |name| LabelledGraph::generate(name).unwrap().graph().clone();
    let whole = generated("triangular:8x9");
    let kept = whole
        .edges()
        .enumerate()
        .filter(|(edge, _)| edge % 5 != 2 && edge % 7 != 3)
        .map(|(_, (u, v))| (u as u32, v as u32));
    let diluted = Arc::new(Graph::from_pairs(whole.vertex_count(), kept));
    for (name, graph) in names.map(|name| (name, generated(name))).chain([("diluted", diluted)]) {
        let medial = Medial::new(&graph).expect(name);
        let wiring = Wiring::new(&graph);
        let mut search = Search::new(&wiring, &[]);
        let mut loops = Loops::new(&medial, &search.edges());
        for sweep in 0..2000 {
            if sweep % 20 == 0 {
                search = Search::new(&wiring, &[]);
                loops = Loops::new(&medial, &search.edges());
            }
            let mut by_loops: Vec<u8> = (0..graph.edge_count()).map(|_| bits.below(3) as u8).collect();
            let mut by_search = by_loops.clone();
            loops.update(0, &mut by_loops, level);
            search.update(0, &mut by_search, level);
            assert_eq!(by_loops, by_search, "{name}");
            assert!(loops.edges() == search.edges(), "{name}");
        }
    }
}

#[test]
fn graphs_with_more_handles_are_not_drawn() {
    for name in ["torus:3x3x3", "regular:40,4", "gnp:30,0.02"] {
        assert!(Medial::new(LabelledGraph::generate(name).unwrap().graph()).is_none(), "{name}");
    }
}
