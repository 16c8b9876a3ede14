use std::sync::Arc;

use super::bound::Bound;
use super::layout::Layout;
use super::proposal::Proposal;
use super::rejection::Rejection;
use super::terms::Terms;
use crate::estimate::{Accuracy, Estimator};
use crate::method::{Sampler, Tally};
use crate::model::Block;
use crate::random::Key;
use crate::real::{Bounds, Enclosure, Exact};
use crate::testing::{Dice, Law, assert_exact, assert_reproducible};
use crate::{
    Control, Draws, Error, FactorGraph, Ising, LabelledGraph, Labels, Method, Model, Options, Plan, Potts,
    Rows, sample_with,
};

fn options(memory: u64) -> Options {
    Options { memory, ..Options::method(Method::ENVELOPE) }
}

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn gap(draws: &Draws) -> f64 {
    draws.receipt.parts[0]["gap"].as_f64().unwrap()
}

/// All pairs of spins, with couplings between two numbers and with fields.
fn dense(spins: usize, low: f64, high: f64, dice: &mut Dice) -> Model {
    let pairs = (0..spins).flat_map(|u| (0..u).map(move |v| (u, v)));
    let edges: Vec<_> = pairs.map(|(u, v)| (u, v, dice.between(low, high))).collect();
    let field = dice.numbers(spins, -0.4, 0.4).into();
    let graph = LabelledGraph::from_weighted_edges(spins, edges).unwrap();
    Model::ising(&graph, &Ising { field, ..Ising::default() }).unwrap()
}

/// The proposal with mini-buckets of at most `largest` entries, which is tuned for some passes and then finished.
fn proposal(model: &Model, largest: f64, finish: impl Fn(&mut Bound)) -> Proposal {
    let control = &Control::default();
    let terms = Arc::new(Terms::new(model.system(), control).unwrap());
    let laws: Vec<_> = terms.sizes.iter().map(|&size| vec![f32::from(size).recip(); size.into()]).collect();
    let layout = Layout::new(&terms, &laws, largest, 0.0, control).unwrap();
    let mut bound = Bound::new(&terms, &layout);
    bound.tune(|history| history.len() < 8, control).unwrap();
    finish(&mut bound);
    Proposal::new(&terms, bound)
}

fn finish(bound: &mut Bound) {
    bound.finish(&Control::default()).unwrap();
}

#[test]
fn rows_have_the_law_of_random_models_with_any_memory() {
    let mut dice = Dice::new(1);
    let lists = [Some(vec![0, 2]), None, Some(vec![1, 2, 4]), Some(vec![0, 4]), None];
    let models = [
        dense(8, -0.4, 0.4, &mut dice),
        dice.potts(5, 3, 1.5),
        dice.potts(3, 11, 1.5),
        dice.factor_graph(6, 4, 4, 0.05, 0.3),
        dice.factor_graph(7, 3, 3, 0.05, 0.45).given([(2, 0)]).unwrap(),
        Model::list_coloring(&graph("complete:5"), 5, &lists).unwrap(),
        Model::hard_core(&graph("petersen"), 1.7).unwrap(),
    ];
    for model in &models {
        assert_exact(model, &options(1), 20_000);
    }
    for (model, memory) in models.iter().zip([6 << 10, 1 << 30]) {
        assert_exact(model, &options(memory), 20_000);
    }
}

#[test]
fn the_law_holds_at_gaps_from_0_to_8() {
    let mut dice = Dice::new(2);
    for (strength, memory, rows, gaps) in [
        (0.5, 1 << 30, 20_000, 0.0..0.01),
        (0.3, 1, 10_000, 1.0..3.0),
        (0.6, 1, 2000, 4.0..6.0),
        (0.88, 1, 600, 7.5..9.0),
    ] {
        let model = dense(6, -1.1 * strength, -0.9 * strength, &mut dice);
        let gap = gap(&assert_exact(&model, &options(memory), rows));
        assert!(gaps.contains(&gap), "{gap}");
    }
}

#[test]
fn a_clause_without_a_table_is_kept() {
    let mut formula = FactorGraph::new(Labels::numbered(0, 13), &[2; 13]).unwrap();
    formula.add_clause(&(0..13).map(|v| (v, true)).collect::<Vec<_>>()).unwrap();
    formula.add_clause(&[(0, false), (1, true), (2, false)]).unwrap();
    (0..13).for_each(|v| formula.add_table(&[v], &[1.0, 0.04 + 0.002 * v as f64]).unwrap());
    assert!(gap(&assert_exact(&formula.build().unwrap(), &options(1 << 20), 8000)) > 0.5);
}

/// Multiplies out the exact chances along every path of draws.
fn check_paths(proposal: &Proposal, done: usize, ranks: &mut [usize], ln_chance: f64) {
    let terms = &proposal.terms;
    let Some(draw) = proposal.draws.get(done) else {
        let state: Vec<u16> = terms.values.iter().zip(&*ranks).map(|(values, &rank)| values[rank]).collect();
        let ln = terms.system.weight(&state).ln();
        return assert!(
            (ln - proposal.ln_bound - ln_chance).abs() < 1e-12 * (1.0 + ln.abs() + ln_chance.abs())
        );
    };
    let chances = proposal.chances(draw, |v| ranks[v]);
    let mut total = Enclosure::of(&Exact::ZERO, 80);
    let mut rough = 0.0;
    for (rank, chance) in chances.iter().enumerate() {
        let ratio = |bucket: &super::proposal::Ratios| {
            let scope = bucket.scope.iter().map(|&v| v as usize);
            let entry = scope.fold(0, |entry, v| entry * usize::from(terms.sizes[v]) + ranks[v]);
            bucket.ratios[entry * chances.len() + rank]
        };
        rough += proposal.buckets[draw.buckets.clone()].iter().map(ratio).product::<f32>();
        total = total.add(&Enclosure::weight(chance, 80));
        assert!((total.interval().high - f64::from(rough)).abs() < draw.error.into());
    }
    assert!(total.interval().high < 1.0);
    for (rank, chance) in chances.iter().enumerate().filter(|(_, chance)| !chance.is_zero()) {
        ranks[draw.variable] = rank;
        check_paths(proposal, done + 1, ranks, ln_chance + chance.ln());
    }
}

#[test]
fn exact_chances_sum_to_less_than_1_lie_near_the_rough_ones_and_multiply_to_the_weight() {
    let mut dice = Dice::new(3);
    let strengths = [1e-9, 0.5, 30.0, 1e7];
    let glasses = strengths.map(|strength| dense(7, -strength, strength, &mut dice));
    let others = [dice.potts(4, 5, 4.0), dice.factor_graph(6, 3, 3, 1e-30, 0.2)];
    for model in glasses.iter().chain(&others) {
        for largest in [1.0, 16.0, 1024.0] {
            let proposal = proposal(model, largest, finish);
            check_paths(&proposal, 0, &mut vec![0; proposal.draws.len()], 0.0);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mistake {
    RedrawingTheStep,
    /// Each row comes from the quickest of four lanes, whose draws go through the values in turn.
    TakingTheFirstToFinish,
}

/// Rows by a plain loop in `f64`.
fn twin_rows(model: &Model, proposal: &Proposal, mistake: Option<Mistake>, rows: usize) -> Rows {
    let mut dice = Dice::new(4);
    let mut known = rustc_hash::FxHashMap::<Vec<u16>, Vec<f64>>::default();
    let mut lane = || {
        let mut path: Vec<u16> = Vec::new();
        let mut time = 0;
        while let Some(draw) = proposal.draws.get(path.len()) {
            let chances = known.entry(path.clone()).or_insert_with(|| {
                let rank =
                    |v| path[proposal.draws.iter().position(|draw| draw.variable == v).unwrap()].into();
                proposal.chances(draw, rank).iter().map(|chance| chance.ln().exp()).collect()
            });
            let mut u = dice.between(0.0, 1.0);
            let rank = chances.iter().position(|chance| {
                time += 1;
                u -= chance;
                u < 0.0
            });
            match rank {
                Some(rank) => path.push(rank as u16),
                None if mistake == Some(Mistake::RedrawingTheStep) => {}
                None => path.clear(),
            }
        }
        (time, path)
    };
    let lanes = if mistake == Some(Mistake::TakingTheFirstToFinish) { 4 } else { 1 };
    let mut block = Block::new(proposal.draws.len(), rows);
    for row in 0..rows {
        let (_, path) = (0..lanes).map(|_| lane()).min_by_key(|&(time, _)| time).unwrap();
        proposal.draws.iter().zip(path).for_each(|(draw, rank)| block.column_mut(draw.variable)[row] = rank);
    }
    decode(model, &block)
}

fn decode(model: &Model, block: &Block) -> Rows {
    let cells = (0..block.rows()).flat_map(|row| block.row(row).enumerate());
    let values = cells.map(|(v, index)| model.values(v)[usize::from(index)]).collect();
    Rows::new(block.variables(), crate::Values::I32(values)).unwrap()
}

#[test]
fn the_harness_catches_wrong_ways_to_reject() {
    let model = dense(6, -0.7, 0.7, &mut Dice::new(5));
    let proposal = proposal(&model, 8.0, finish);
    let passes = |mistake| Law::of(&model).test(&twin_rows(&model, &proposal, mistake, 30_000)).is_ok();
    assert_eq!(
        [None, Some(Mistake::RedrawingTheStep), Some(Mistake::TakingTheFirstToFinish)].map(passes),
        [true, false, false]
    );
}

#[test]
fn the_harness_catches_a_bound_that_is_too_low() {
    let model = dense(6, -0.7, 0.7, &mut Dice::new(5));
    let control = &Control::default();
    let passes = |finish: &dyn Fn(&mut Bound)| {
        let sampler = Arc::new(Rejection::new(proposal(&model, 8.0, finish), control).unwrap());
        let block = sampler.draw(Key::new(1, 1), 100_000, &mut Tally::default(), control).unwrap();
        Law::of(&model).test(&decode(&model, &block)).is_ok()
    };
    let rounded_down = |bound: &mut Bound| bound.sum_out(true, |_, _| -1.0 / 16.0, control).unwrap();
    let too_light = |bound: &mut Bound| {
        bound.buckets.iter_mut().for_each(|bucket| bucket.weight *= 0.85);
        finish(bound);
    };
    assert_eq!([passes(&finish), passes(&rounded_down), passes(&too_light)], [true, false, false]);
}

#[test]
fn rows_and_plans_are_the_same_at_every_level_and_thread_count() {
    let mut dice = Dice::new(6);
    let draws = assert_reproducible(&dense(24, -0.3, 0.3, &mut dice), &options(1 << 30), 3000);
    assert!(gap(&draws) > 0.5);
    let field = Some(dice.numbers(5 * 36, -1.0, 1.0));
    let potts = Model::potts(&graph("torus:6x6"), &Potts { field, ..Potts::new(5, 0.7) }).unwrap();
    assert_reproducible(&potts, &options(1 << 30), 3000);
}

#[test]
fn the_planner_chooses_it_for_a_wide_cold_model() {
    let model = Model::coloring(&graph("grid:16x16"), 3).unwrap();
    let plan = Plan::new(&model, 1000, &Options::default(), &Control::default()).unwrap();
    assert_eq!(plan.to_json()["parts"][0]["method"], "envelope");
    assert!(plan.to_string().contains("accepted with chance"), "{plan}");
}

#[test]
fn memory_caps_the_tables_however_small_it_is() {
    let model = dense(12, -0.2, 0.2, &mut Dice::new(9));
    let largest = |memory| {
        let plan = Plan::new(&model, 1000, &options(memory), &Control::default()).unwrap();
        plan.to_json()["parts"][0]["largest_table"].as_u64().unwrap()
    };
    assert!(largest(4096) < largest(1 << 30));
}

#[test]
fn a_refusal_gives_the_gap() {
    let model = dense(60, -1.0, 1.0, &mut Dice::new(7));
    let options = Options { effort: 0.1, ..options(1 << 30) };
    let refusal = Plan::new(&model, 1, &options, &Control::default()).err().unwrap().to_string();
    assert!(refusal.contains("gap"), "{refusal}");
}

#[test]
fn a_model_without_states_says_so() {
    let drawn = sample_with(
        &Model::coloring(&graph("complete:4"), 3).unwrap(),
        1,
        0,
        &options(1 << 30),
        &Control::default(),
    );
    assert!(matches!(drawn, Err(Error::Infeasible(_))));
}

#[test]
fn intervals_of_ln_z_hold_the_truth_and_are_as_narrow_as_asked() {
    let mut dice = Dice::new(8);
    for model in
        [dense(9, -0.5, 0.5, &mut dice).given([(3, 1)]).unwrap(), dice.factor_graph(9, 4, 3, 0.05, 0.2)]
    {
        let count = |estimator: Estimator| {
            estimator.count(&model, Accuracy { error: 0.03, confidence: 0.999 }, |_| {}).unwrap()
        };
        let truth = count(Estimator::new(0)).ln_z;
        for (seed, memory) in [(1, 1), (2, 1 << 30)] {
            let count = count(Estimator { options: options(memory), ..Estimator::new(seed) });
            assert_eq!((count.method, count.exact), ("envelope", false));
            assert!((count.ln_z_low..count.ln_z_high).contains(&truth), "{truth} {count:?}");
            assert!(count.ln_z_high - count.ln_z_low <= 0.06);
        }
    }
}
