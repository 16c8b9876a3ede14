use super::cost::Shape;
use super::refine::{Depth, Refiner};
use super::schedule::{Schedule, sizes};
use super::thresholds::{Thresholds, chance};
use super::tree::Tree;
use crate::choice::Answer;
use crate::inference::order::OrderSearch;
use crate::method::{Method, Problem};
use crate::real::Bounds;
use crate::testing::{Dice, Law, assert_exact, assert_reproducible};
use crate::{
    Control, Error, FactorGraph, Ising, LabelledGraph, Labels, Model, Options, Plan, Potts, sample_with,
};

fn options() -> Options {
    Options::method(Method::ELIMINATION)
}

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn ising(text: &str, coupling: f64) -> Model {
    Model::ising(&graph(text), &Ising { coupling, ..Ising::default() }).unwrap()
}

fn plan(model: &Model, options: &Options) -> Result<Plan, Error> {
    Plan::new(model, 1, options, &Control::default())
}

fn width(model: &Model) -> u64 {
    plan(model, &options()).unwrap().to_json()["parts"][0]["width"].as_u64().unwrap()
}

fn random_cnf(dice: &mut Dice, variables: usize, clauses: usize, longest: usize) -> Model {
    let mut formula = FactorGraph::new(Labels::numbered(0, variables), &vec![2; variables]).unwrap();
    for _ in 0..clauses {
        let literals: Vec<_> =
            (0..3 + dice.below(longest - 2)).map(|_| (dice.below(variables), dice.below(2) == 1)).collect();
        formula.add_clause(&literals).unwrap();
    }
    formula.build().unwrap()
}

#[test]
fn rows_have_the_law_of_random_models() {
    let mut dice = Dice::new(1);
    let lists = [Some(vec![0, 2]), None, Some(vec![1, 2, 4]), Some(vec![0, 4]), None];
    for model in [
        dice.ising(8, 1.2),
        dice.potts(5, 3, 1.5),
        dice.potts(3, 7, 1.5),
        dice.factor_graph(6, 4, 4, 0.05, 0.3),
        dice.factor_graph(7, 3, 3, 0.05, 0.2).given([(2, 0)]).unwrap(),
        random_cnf(&mut dice, 9, 22, 7),
        Model::list_coloring(&graph("cycle:5"), 5, &lists).unwrap(),
        Model::hard_core(&graph("petersen"), 1.7).unwrap(),
    ] {
        assert_exact(&model, &options(), 60_000);
    }
}

#[test]
fn tables_of_many_tiles_give_the_law() {
    let mut dice = Dice::new(2);
    let dense = dice.graph(11, 70, -0.6, 0.6);
    let field = dice.numbers(11, -0.5, 0.5).into();
    let model = Model::ising(&dense, &Ising { field, ..Ising::default() }).unwrap();
    assert!(width(&model) >= 7);
    assert_exact(&model, &options(), 100_000);
}

#[test]
fn entries_past_sixteen_bits_are_found() {
    let mut dice = Dice::new(4);
    let edges =
        (0..18).flat_map(|u| (0..u).map(move |v| (u, v))).map(|(u, v)| (u, v, dice.between(-0.7, 0.7)));
    let graph = LabelledGraph::from_weighted_edges(18, edges).unwrap();
    let model = Model::ising(&graph, &Ising { field: 0.3.into(), ..Ising::default() }).unwrap();
    let draws = sample_with(&model, 100_000, 1, &options(), &Control::default()).unwrap();
    assert_eq!((&draws.receipt.parts[0]["width"], Law::of(&model).test(&draws.rows)), (&17.into(), Ok(())));
}

#[test]
fn each_level_of_precision_encloses_the_next() {
    let (mut dice, control) = (Dice::new(5), Control::default());
    let lattice = Model::potts(&graph("grid:4x12"), &Potts::new(3, -1.3)).unwrap();
    for model in
        [dice.ising(40, 3.0), dice.ising(30, 1e9 / 2.0), dice.factor_graph(14, 5, 3, 1e-9, 0.0), lattice]
    {
        let (system, sizes) = (model.system(), sizes(model.system()));
        let graph = system.interactions().unwrap();
        let orders = OrderSearch::new(graph.clone(), sizes.clone().into(), 31, &control).unwrap();
        let tree = Tree::new(graph, &orders.best().unwrap().vertices, &control).unwrap();
        let schedule = Schedule { system, tree: &tree, sizes: &sizes, given: &[] };
        let thresholds =
            Thresholds::new(schedule, Shape::of(schedule).thresholds() as usize, false, &control).unwrap();
        for step in (0..tree.len()).rev().step_by(3) {
            let (table, cells) = thresholds.at(step);
            let entry = dice.below(table.entries);
            let [wide, fine] = [Depth::Wide, Depth::Enclosed(120)]
                .map(|depth| Refiner::default().chances(schedule, step, entry, depth, &control).unwrap());
            for (value, (wide, fine)) in wide.iter().zip(&*fine).enumerate() {
                let (rough, truth) =
                    (chance(cells[value * table.entries + entry], table.error), fine.interval());
                assert!(!rough.is_below(&truth) && !truth.is_below(&rough) && rough.high - rough.low < 3e-10);
                assert!(!wide.is_below(fine) && !fine.is_below(wide));
                assert!(wide.interval().high - wide.interval().low < 1e-14);
            }
        }
    }
}

#[test]
fn weights_far_beyond_f64_give_the_law() {
    // Strong frustrated bonds leave many ground states, which the weak terms tell apart.
    let edges =
        [(0, 1, -1e6), (1, 2, -1e6), (0, 2, -1e6), (2, 3, 1e-9), (3, 4, 7e-4), (4, 5, 2.0), (1, 5, -4e-4)];
    let graph = LabelledGraph::from_weighted_edges(6, edges).unwrap();
    let field = vec![3e-4, 0.0, -5e-4, 1e-12, 0.0, 2e-4].into();
    let model = Model::ising(&graph, &Ising { beta: 1000.0, field, ..Ising::default() }).unwrap();
    assert_exact(&model, &options(), 40_000);
    // No single term is out of range here, but their product is.
    let mut factors = FactorGraph::new(Labels::numbered(0, 3), &[2; 3]).unwrap();
    for table in [[1.0, 1e-200, 1e-200, 1.0], [1.0, 1e-200, 2e-200, 1.0], [1e-200, 1.0, 1.0, 3e-200]] {
        factors.add_table(&[0, 1, 2], &[table, table].concat()).unwrap();
    }
    factors.add_table(&[1, 2], &[1e-200, 1.0, 1.0, 1e-200]).unwrap();
    assert_exact(&factors.build().unwrap(), &options(), 20_000);
}

#[test]
fn single_rows_have_the_law() {
    let model = Dice::new(3).potts(4, 3, 1.0);
    let mut rows = model.columns().blank_rows(0);
    for seed in 0..6000 {
        rows.append(&sample_with(&model, 1, seed, &options(), &Control::default()).unwrap().rows);
    }
    assert_eq!(Law::of(&model).test(&rows), Ok(()));
}

#[test]
fn rows_are_the_same_at_every_level_and_thread_count() {
    assert_reproducible(&ising("grid:8x30", 0.7), &options(), 20_000);
    assert_reproducible(&Model::potts(&graph("grid:4x9"), &Potts::new(5, -900.0)).unwrap(), &options(), 3000);
}

#[test]
fn a_model_without_states_says_so() {
    for (text, q) in [("cycle:3", 2), ("complete:5", 4)] {
        let drawn =
            sample_with(&Model::coloring(&graph(text), q).unwrap(), 1, 0, &options(), &Control::default());
        assert!(matches!(drawn, Err(Error::Infeasible(_))));
    }
}

#[test]
fn orders_reach_the_known_widths() {
    let star = LabelledGraph::from_edges(50_000, (1..50_000).map(|v| (0, v))).unwrap();
    assert_eq!(width(&Model::hard_core(&star, 1.0).unwrap()), 1);
    for (text, expected) in [("grid:20x20", 20), ("grid:12x200", 12), ("grid:9000x3", 3), ("cycle:5000", 2)] {
        assert_eq!(width(&ising(text, 0.3)), expected, "{text}");
    }
}

#[test]
fn a_sweep_does_not_rely_on_the_numbering() {
    let (grid, mut dice) = (graph("grid:20x20"), Dice::new(6));
    for _ in 0..4 {
        let mut names: Vec<usize> = (0..400).collect();
        (1..400).for_each(|last| names.swap(last, dice.below(last + 1)));
        let shuffled =
            LabelledGraph::from_edges(400, grid.graph().edges().map(|(u, v)| (names[u], names[v])));
        assert_eq!(width(&Model::hard_core(&shuffled.unwrap(), 1.0).unwrap()), 20);
    }
}

#[test]
fn a_plan_does_not_depend_on_what_the_graph_remembers() {
    let shared = graph("regular:60,4");
    let describe =
        |graph: &LabelledGraph| plan(&Model::hard_core(graph, 1.0).unwrap(), &options()).unwrap().to_json();
    plan(&Model::coloring(&shared, 3).unwrap(), &options()).unwrap();
    assert_eq!(describe(&shared), describe(&graph("regular:60,4")));
}

#[test]
fn forbidden_values_take_no_room() {
    let lists: Vec<_> = (0..144).map(|v| Some(vec![v % 7, 7 + v % 5])).collect();
    let model = Model::list_coloring(&graph("grid:12x12"), 3000, &lists).unwrap();
    assert!(plan(&model, &Options { memory: 4 << 20, ..options() }).is_ok());
}

#[test]
fn a_refusal_names_the_width_and_memory_that_would_do() {
    let model = ising("grid:16x16", 0.3);
    let refusal = plan(&model, &Options { memory: 1 << 20, ..options() }).err().unwrap().to_string();
    assert!(refusal.contains("width 16"), "{refusal}");
    let advised = refusal.split("memory=\"").nth(1).unwrap().split('"').next().unwrap();
    assert!(plan(&model, &Options { memory: Options::parse_memory(advised).unwrap(), ..options() }).is_ok());
    let mut formula = FactorGraph::new(Labels::numbered(0, 90_000), &vec![2; 90_000]).unwrap();
    formula.add_clause(&(0..90_000).map(|v| (v, true)).collect::<Vec<_>>()).unwrap();
    for hopeless in [formula.build().unwrap(), ising("torus:128x128", 0.3), ising("regular:20000,4", 0.3)] {
        let (system, options, control) = (hopeless.system(), &options(), &Control::default());
        let problem =
            Problem { system, rows: 1, options, parts: 1, memory: 4 << 30, budget: 1e8, best: None, control };
        assert!(
            matches!(Method::ELIMINATION.start(system).consider(&problem), Ok(Answer::No(reason)) if reason.contains("width"))
        );
    }
}
