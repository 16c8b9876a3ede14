use super::cells::{Cells, UNITS};
use crate::choice::Answer;
use crate::estimate::{Accuracy, Estimator};
use crate::method::{Method, Problem};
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
    let model = complete(18, 0.7, &mut Dice::new(4));
    let draws = sample_with(&model, 100_000, 1, &options(), &Control::default()).unwrap();
    assert_eq!((&draws.receipt.parts[0]["width"], Law::of(&model).test(&draws.rows)), (&17.into(), Ok(())));
}

#[test]
fn a_cell_holds_its_chance_with_its_margins_and_no_more_without() {
    let mut dice = Dice::new(5);
    for error in [0.0, 1e-15, 3e-10, 1e-5] {
        for _ in 0..500 {
            // Chances of all sizes, zero among them, whose running sums are as far off as they may be.
            let weights: Vec<f64> = (0..5)
                .map(|_| (-(dice.below(60) as f64)).exp2() * dice.below(3) as f64)
                .chain([0.5])
                .collect();
            let total: f64 = weights.iter().sum();
            let cells = Cells::new(weights.len(), error + 1e-15, 0);
            let rough = |value: usize| {
                let sum = weights[..=value].iter().sum::<f64>() / total;
                cells.threshold(value, (sum + [-error, error][dice.below(2)]).clamp(0.0, 1.0))
            };
            let thresholds: Vec<u32> = (0..5).map(rough).collect();
            for (value, weight) in weights.iter().enumerate() {
                let [whole, inner] =
                    cells.cell(value, &thresholds).map(|cell| (cell.end - cell.start) as f64);
                assert!((inner..=whole).contains(&(weight / total * cells.scale())) && whole <= UNITS);
            }
        }
    }
}

/// An Ising model on some pairs, with random couplings up to a strength and random fields.
fn glass(spins: usize, pairs: impl Iterator<Item = (usize, usize)>, strength: f64, dice: &mut Dice) -> Model {
    let edges: Vec<_> = pairs.map(|(u, v)| (u, v, dice.between(-strength, strength))).collect();
    let field = dice.numbers(spins, -0.5, 0.5).into();
    let graph = LabelledGraph::from_weighted_edges(spins, edges).unwrap();
    Model::ising(&graph, &Ising { field, ..Ising::default() }).unwrap()
}

fn complete(spins: usize, strength: f64, dice: &mut Dice) -> Model {
    glass(spins, (0..spins).flat_map(|u| (0..u).map(move |v| (u, v))), strength, dice)
}

fn machine(visible: usize, hidden: usize, strength: f64, dice: &mut Dice) -> Model {
    let pairs = (0..visible).flat_map(|u| (0..hidden).map(move |v| (u, visible + v)));
    glass(visible + hidden, pairs, strength, dice)
}

#[test]
fn variables_without_tables_have_the_law() {
    let mut dice = Dice::new(7);
    for (model, rows) in [(complete(9, 0.6, &mut dice), 12_000), (machine(7, 6, 0.8, &mut dice), 60_000)] {
        assert_exact(&model, &Options { memory: 3000, ..options() }, rows);
    }
}

#[test]
fn slices_give_the_sum_of_whole_tables_at_any_strength() {
    let mut dice = Dice::new(8);
    let colors = Model::coloring(&graph("complete:6"), 7).unwrap();
    let glasses = [0.3, 20.0, 1e6].map(|strength| complete(15, strength, &mut dice));
    let machines = [0.3, 50.0].map(|strength| machine(40, 13, strength, &mut dice));
    for model in glasses.iter().chain(&machines).chain([&colors]) {
        let [sliced, whole] = [40 << 10, 1 << 30].map(|memory| {
            let estimator = Estimator { options: Options { memory, ..options() }, ..Estimator::new(1) };
            estimator.count(model, Accuracy::COUNT, |_| {}).unwrap()
        });
        assert!(
            sliced.ln_z_low <= whole.ln_z_high && whole.ln_z_low <= sliced.ln_z_high,
            "{sliced:?} {whole:?}"
        );
        assert!(sliced.ln_z_high - sliced.ln_z_low < 1e-10 * (1.0 + sliced.ln_z.abs()));
        assert_eq!(sliced.count, whole.count);
    }
}

#[test]
fn a_wide_machine_and_30_coupled_spins_fit_in_little_memory() {
    let mut dice = Dice::new(9);
    for model in [machine(784, 20, 1.0, &mut dice), complete(30, 100.0, &mut dice)] {
        plan(&model, &Options { memory: 64 << 20, ..options() }).unwrap();
    }
    assert_reproducible(&machine(100, 14, 0.5, &mut dice), &Options { memory: 1 << 20, ..options() }, 300);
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
