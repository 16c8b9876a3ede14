use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Order, OrderSearch};
use crate::graph::Graph;
use crate::testing::Dice;
use crate::{Control, LabelledGraph};

/// Eliminates the vertices that `next` picks by adding every edge, and shares no code with the heuristics.
fn eliminate(
    graph: &Graph,
    sizes: &[u16],
    next: impl Fn(usize, &[Option<BTreeSet<usize>>]) -> usize,
) -> Order {
    let neighbors = |v: usize| Some(graph.neighbors(v).iter().map(|&u| u as usize).collect());
    let mut rest: Vec<Option<BTreeSet<usize>>> = (0..sizes.len()).map(neighbors).collect();
    let mut order = Order::default();
    for step in 0..sizes.len() {
        let v = next(step, &rest);
        let scope = rest[v].take().expect("no vertex comes twice");
        for &u in &scope {
            let joined = rest[u].as_mut().unwrap();
            joined.extend(&scope);
            joined.retain(|&w| w != u && w != v);
        }
        let cells = scope.iter().chain([&v]).map(|&u| f64::from(sizes[u])).product();
        order.push(v, scope.len(), cells, &Control::default()).unwrap();
    }
    order
}

fn least_fill(_: usize, rest: &[Option<BTreeSet<usize>>]) -> usize {
    let fill = |scope: &BTreeSet<usize>| -> usize {
        scope.iter().map(|&u| scope.difference(rest[u].as_ref().unwrap()).count() - 1).sum()
    };
    rest.iter().enumerate().filter_map(|(v, scope)| Some((fill(scope.as_ref()?), v))).min().unwrap().1
}

fn search(graph: &Arc<Graph>, sizes: &[u16], rounds: u32) -> OrderSearch {
    let mut search = OrderSearch::new(graph.clone(), sizes.into(), 60, &Control::default()).unwrap();
    for _ in 0..rounds {
        search.step(&Control::default()).unwrap();
    }
    search
}

fn binary_width(graph: &Arc<Graph>, rounds: u32) -> usize {
    search(graph, &vec![2; graph.vertex_count()], rounds).best().unwrap().width
}

/// A graph whose edges join vertices up to a random distance apart, so that the given order is often the best.
fn random_graph(dice: &mut Dice) -> (Arc<Graph>, Vec<u16>) {
    let count = 2 + dice.below(40);
    let reach = 1 + dice.below(count);
    let mut pairs = BTreeSet::new();
    for _ in 0..dice.below(4 * count) {
        let u = dice.below(count - 1);
        pairs.insert((u as u32, (u + 1 + dice.below(reach)).min(count - 1) as u32));
    }
    let spread = 1 + dice.below(4);
    let sizes = (0..count).map(|_| 2 + dice.below(spread) as u16).collect();
    (Arc::new(Graph::from_pairs(count, pairs.iter().copied())), sizes)
}

fn chimera(side: usize, name: impl Fn(usize) -> usize) -> Arc<Graph> {
    let mut pairs = Vec::new();
    for cell in 0..side * side {
        for k in 0..4 {
            let vertical = 8 * cell + k;
            pairs.extend((4..8).map(|horizontal| (vertical, 8 * cell + horizontal)));
            pairs.extend((cell >= side).then(|| (vertical - 8 * side, vertical)));
            pairs.extend((cell % side > 0).then(|| (vertical - 4, vertical + 4)));
        }
    }
    Arc::new(Graph::from_pairs(8 * side * side, pairs.iter().map(|&(u, v)| (name(u) as u32, name(v) as u32))))
}

#[test]
fn the_first_round_is_never_worse_than_the_given_order_or_min_fill() {
    let mut dice = Dice::new(1);
    for case in 0..400 {
        let (graph, sizes) = random_graph(&mut dice);
        let found = search(&graph, &sizes, 1).best().unwrap().score();
        for plain in [eliminate(&graph, &sizes, |step, _| step), eliminate(&graph, &sizes, least_fill)] {
            assert!(found <= plain.score() * (1.0 + 1e-12), "case {case}: {found} against {plain:?}");
        }
    }
}

#[test]
fn every_round_keeps_an_order_that_is_as_stated_and_no_worse() {
    let mut dice = Dice::new(2);
    let mut gains_from_annealing = 0;
    for _ in 0..60 {
        let (graph, sizes) = random_graph(&mut dice);
        let mut search = search(&graph, &sizes, 0);
        for round in 0..6 {
            let before = search.best().unwrap().score();
            let gained = search.step(&Control::default()).unwrap();
            let best = search.best().unwrap();
            let truth = eliminate(&graph, &sizes, |step, _| best.vertices[step] as usize);
            assert_eq!(best.width, truth.width);
            assert!((best.score() / truth.score() - 1.0).abs() < 1e-12);
            assert!(if gained { best.score() < before } else { best.score() == before });
            gains_from_annealing += usize::from(gained && round == 4);
        }
    }
    assert!(gains_from_annealing >= 10, "{gains_from_annealing}");
}

#[test]
fn a_triangular_torus_gets_the_width_of_its_rows_at_once() {
    let lattice = LabelledGraph::generate("triangular:9x9").unwrap();
    let graph = Graph::from_pairs(81, lattice.graph().edges().map(|(u, v)| (u as u32, v as u32)));
    assert_eq!(binary_width(&Arc::new(graph), 0), 19);
}

#[test]
fn chimera_gets_its_treewidth_in_any_numbering() {
    for (side, stride) in [(5, 1), (5, 77), (8, 101)] {
        assert_eq!(binary_width(&chimera(side, |v| v * stride % (8 * side * side)), 1), 4 * side);
    }
}
