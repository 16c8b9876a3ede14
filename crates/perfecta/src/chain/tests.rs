use std::collections::BTreeMap;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::*;
use crate::random::Key;
use crate::real::Weight;
use crate::testing::Dice;
use crate::{Control, Ising, LabelledGraph, Model};

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

/// Where one step leads, and how likely that is.
pub(crate) fn row(chain: &dyn Chain, state: &[u16]) -> BTreeMap<Vec<u16>, f64> {
    let mut row = BTreeMap::<Vec<u16>, f64>::new();
    chain.transitions(state, 0, &mut |changes: Move, chance: Interval| {
        let mut next = state.to_vec();
        changes.iter().for_each(|&(v, value)| next[v] = value);
        *row.entry(next).or_default() += chance.high;
    });
    assert!((row.values().sum::<f64>() - 1.0).abs() < 1e-10);
    row
}

/// Compares runs of some steps with the stated probabilities, by chi-square with a false-alarm rate of 1e-6.
#[track_caller]
pub(crate) fn assert_follows_transitions(chain: &dyn Chain, start: &[u16], steps: u64, coins: &mut Coins) {
    let (draws, mut law) = (20_000, BTreeMap::from([(start.to_vec(), 1.0)]));
    for _ in 0..steps {
        for (state, mass) in std::mem::take(&mut law) {
            row(chain, &state)
                .into_iter()
                .for_each(|(next, chance)| *law.entry(next).or_default() += mass * chance);
        }
    }
    let mut counts: BTreeMap<_, f64> =
        law.iter().filter(|cell| *cell.1 > 0.0).map(|cell| (cell.0, 0.0)).collect();
    for _ in 0..draws {
        let mut next = start.to_vec();
        chain.run(&mut next, steps, coins).unwrap();
        *counts.get_mut(&next).expect("a move of positive probability") += 1.0;
    }
    let statistic = counts.iter().map(|(&state, seen)| {
        let expected = law[state] * f64::from(draws);
        (seen - expected).powi(2) / expected
    });
    let tail = ChiSquared::new((counts.len() - 1).max(1) as f64).unwrap().sf(statistic.sum());
    assert!(tail > 1e-6, "from {start:?}: {counts:?} against {law:?}");
}

/// Every chain of the registry on each of some small models that it applies to.
fn cases() -> Vec<(&'static str, Model, Box<dyn Chain>)> {
    let mut dice = Dice::new(1);
    let lists = [None, Some(vec![0, 1, 3]), None, Some(vec![1, 2, 3])];
    let models = [
        Model::list_coloring(&graph("path:4"), 4, &lists).unwrap(),
        Model::coloring(&graph("path:7"), 2).unwrap(),
        Model::coloring(&graph("path:6"), 2).unwrap(),
        Model::coloring(&graph("cycle:6"), 3).unwrap(),
        Model::coloring(&graph("complete:3"), 4).unwrap(),
        Model::hard_core(&graph("path:3"), 0.7).unwrap(),
        Model::hard_core(&dice.graph(6, 3, 1.0, 1.0), 1.7).unwrap(),
        Model::matching(&dice.graph(6, 2, 1.0, 1.0), 0.6).unwrap(),
        Model::ising(&graph("path:3"), &Ising { beta: 1000.0, ..Ising::default() }).unwrap(),
        dice.ising(4, 1.0),
        dice.potts(3, 3, 1.0),
        dice.factor_graph(4, 3, 3, 0.1, 0.3),
    ];
    let on_models = |kind: &ChainKind| {
        let built = |model: &Model| Some((kind.name, model.clone(), (kind.build)(model.system()).ok()?));
        let cases: Vec<_> = models.iter().filter_map(built).collect();
        assert!(cases.len() >= 3, "{}", kind.name);
        cases
    };
    CHAINS.iter().flat_map(on_models).collect()
}

#[test]
fn steps_follow_the_transition_probabilities_from_any_state() {
    let mut dice = Dice::new(2);
    for (name, model, chain) in cases() {
        println!("{name} on {model}");
        let (states, plain) = (States::new(model.system(), 999).unwrap(), Control::default());
        let feasible = feasible_states(model.system(), 999, &plain).unwrap().unwrap();
        let mut pick = || feasible[dice.below(feasible.len())].clone();
        let starts =
            [pick(), pick(), states.state(states.count() - 1), states.state(dice.below(states.count()))];
        for (start, round) in starts.iter().zip(0..) {
            let control = if round == 0 { plain.clone().with_coarse_comparisons() } else { plain.clone() };
            let mut coins = Coins::new(Key::new(round, model.fingerprint()), 0, &control);
            assert_follows_transitions(&*chain, start, 1, &mut coins);
        }
    }
}

#[test]
fn every_chain_is_in_detailed_balance() {
    for (name, model, chain) in cases() {
        let states = feasible_states(model.system(), 999, &Control::default()).unwrap().unwrap();
        let rows: BTreeMap<_, _> = states.iter().map(|state| (state, row(&*chain, state))).collect();
        let ln_flow = |from: &Vec<u16>, to| model.system().weight(from).ln() + rows[from][to].ln();
        for (from, row) in &rows {
            for to in row.keys().filter(|&to| row[to] > 0.0 && rows[to][*from].min(row[to]) > 1e-200) {
                assert!((ln_flow(from, to) - ln_flow(to, from)).abs() < 1e-9, "{name} on {model}");
            }
        }
    }
}

/// The models above have small degrees, and so reach only the narrowest neighbour lists and stars.
#[test]
fn steps_follow_the_transition_probabilities_at_larger_degrees() {
    let (mut dice, control) = (Dice::new(8), Control::default());
    let wheel = LabelledGraph::from_edges(5, (1..5).flat_map(|v| [(0, v), (v, v % 4 + 1)])).unwrap();
    let mut cases =
        vec![("star", Model::coloring(&wheel, 5)), ("star", Model::coloring(&graph("petersen"), 5))];
    for degree in [5, 9, 12] {
        let regular = graph(&format!("regular:26,{degree}"));
        cases.extend(["drag", "jerrum-sinclair"].map(|name| (name, Model::hard_core(&regular, 1.3))));
    }
    for (name, model) in cases {
        let system = model.unwrap().system().clone();
        let (chain, mut state) =
            (chain(name, &system).unwrap().unwrap(), feasible_state(&system, &control).unwrap().unwrap());
        let mut coins = Coins::new(Key::new(dice.below(1 << 30) as u64, 0), 0, &control);
        chain.run(&mut state, 1000, &mut coins).unwrap();
        assert!(system.is_feasible(&state));
        assert_follows_transitions(&*chain, &state, 1, &mut coins);
    }
}

#[test]
fn the_law_at_a_hub_is_the_product_of_its_terms() {
    let star = LabelledGraph::from_edges(700, (1..700).map(|leaf| (0, leaf))).unwrap();
    let system = Model::two_spin(&star, 0.7, 1.1, 0.3).unwrap().system().clone();
    let state = |hub: u16| Vec::from_iter((0..700).map(|v| if v == 0 { hub } else { u16::from(v % 3 == 0) }));
    let (weights, wholes) =
        (conditional(&system, 0, |u| Some(state(0)[u])), [0, 1].map(|hub| system.weight(&state(hub))));
    let leaves = (0..233).fold(Weight::ONE, |product, _| &product * &Weight::plain(0.3));
    assert!((0..2).all(|hub| &weights[hub] * &leaves == wholes[hub]));
}
