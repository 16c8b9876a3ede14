use std::collections::BTreeMap;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::*;
use crate::random::Key;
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
