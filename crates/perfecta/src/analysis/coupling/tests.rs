//! Couplings against the chains that they couple, and the theorem against the truth.

use std::collections::BTreeMap;

use super::CouplingOptions;
use super::rule::CouplingRule;
use crate::analysis::MixingOptions;
use crate::chain::{Move, States, chain};
use crate::real::Interval;
use crate::testing::Dice;
use crate::{Control, Ising, LabelledGraph, Model};

const COUPLINGS: [(&str, &str); 4] =
    [("metropolis", "swap"), ("metropolis", "identity"), ("glauber", "identity"), ("glauber", "optimal")];

type Pair = [Vec<u16>; 2];

fn models(dice: &mut Dice) -> Vec<Model> {
    let (graph, path) = (dice.graph(4, 2, 1.0, 1.0), LabelledGraph::generate("path:4").unwrap());
    vec![
        Model::coloring(&path, 5).unwrap(),
        Model::coloring(&graph, 3).unwrap(),
        Model::list_coloring(&graph, 4, &[None, Some(vec![0, 1, 3]), None, Some(vec![1, 2])]).unwrap(),
        Model::hard_core(&graph, 0.7).unwrap(),
        dice.ising(5, 1.0),
        dice.potts(4, 3, 1.0),
        dice.factor_graph(4, 3, 3, 0.1, 0.3),
    ]
}

/// The joint law of one step, over all variables and proposals.
fn step(rule: &CouplingRule, pair: &Pair) -> Vec<(Pair, f64)> {
    let (mut joint, mut outcomes, n) = (Vec::new(), Vec::new(), pair[0].len());
    for (v, proposal) in (0..n).flat_map(|v| (0..rule.proposals(v)).map(move |proposal| (v, proposal))) {
        rule.outcomes([&pair[0], &pair[1]], v, proposal, &mut outcomes);
        for &(values, chance) in &outcomes {
            let mut next = pair.clone();
            [next[0][v], next[1][v]] = values;
            joint.push((next, chance / (n as f64 * f64::from(rule.proposals(v)))));
        }
    }
    joint
}

fn hamming([x, y]: &Pair) -> f64 {
    x.iter().zip(y).filter(|(a, b)| a != b).count() as f64
}

fn expected_hamming(rule: &CouplingRule, pair: &Pair) -> f64 {
    step(rule, pair).iter().map(|(next, chance)| chance * hamming(next)).sum()
}

#[test]
fn each_copy_moves_as_the_chain_does() {
    let mut dice = Dice::new(1);
    for model in models(&mut dice) {
        let (system, states) = (model.system(), States::new(model.system(), 9999).unwrap());
        for (name, coupling) in COUPLINGS.into_iter().skip(usize::from(!system.is_coloring())) {
            let (rule, chain) = (
                CouplingRule::new(system, name, Some(coupling)).unwrap(),
                chain(name, system).unwrap().unwrap(),
            );
            for copy in (0..100).map(|round| round % 2) {
                let pair = [(); 2].map(|()| states.state(dice.below(states.count())));
                let mut excess = BTreeMap::<Vec<u16>, f64>::new();
                step(&rule, &pair)
                    .into_iter()
                    .for_each(|(next, p)| *excess.entry(next[copy].clone()).or_default() += p);
                chain.transitions(&pair[copy], 0, &mut |changes: Move, chance: Interval| {
                    let mut next = pair[copy].clone();
                    changes.iter().for_each(|&(v, value)| next[v] = value);
                    *excess.entry(next).or_default() -= chance.low;
                });
                assert!(
                    excess.values().all(|excess| excess.abs() < 1e-12),
                    "{model} {name} {coupling} {pair:?}"
                );
            }
        }
    }
}

#[test]
fn the_petersen_graph_contracts_at_the_rate_of_the_theorem() {
    let model = Model::coloring(&LabelledGraph::generate("petersen").unwrap(), 7).unwrap();
    let found = model.couple(&CouplingOptions::default(), 1, &Control::default()).unwrap();
    assert!((found.contraction.unwrap() - (1.0 - 1.0 / 70.0)).abs() < 1e-14);
}

#[test]
fn the_contraction_is_the_worst_over_all_adjacent_pairs() {
    // Two neighbours read one vertex on the square, and adjacent vertices on the pentagon.
    let cycles = ["cycle:4", "cycle:5"].map(|name| LabelledGraph::generate(name).unwrap());
    let rims = cycles.iter().flat_map(|cycle| [Model::coloring(cycle, 4), Model::hard_core(cycle, 2.0)]);
    for model in models(&mut Dice::new(2)).into_iter().chain(rims.map(Result::unwrap)) {
        let (system, states) = (model.system(), States::new(model.system(), 9999).unwrap());
        for (name, coupling) in COUPLINGS.into_iter().skip(usize::from(!system.is_coloring())) {
            let rule = CouplingRule::new(system, name, Some(coupling)).unwrap();
            let all: Vec<_> = (0..states.count()).map(|index| states.state(index)).collect();
            let pairs = all.iter().flat_map(|x| all.iter().map(|y| [x.clone(), y.clone()]));
            let worst = pairs
                .filter(|pair| hamming(pair) == 1.0)
                .map(|pair| expected_hamming(&rule, &pair))
                .fold(0.0, f64::max);
            let found = super::contraction::worst_contraction(&rule, &Control::default()).unwrap().unwrap().0;
            assert!((found - worst).abs() < 1e-12, "{model} {name} {coupling}: {found} is not {worst}");
        }
    }
}

#[test]
fn the_theorem_holds_on_random_graphs() {
    let (mut dice, control) = (Dice::new(3), Control::default());
    for round in 0..24 {
        // Small graphs have their matrices written out. Larger ones only their contraction.
        let n = if round % 2 == 0 { 2 + dice.below(3) } else { 5 + dice.below(3) };
        let graph = dice.graph(n, round % 3, 1.0, 1.0);
        let degree = graph.graph().max_degree();
        let q = 2 * degree + 1 + round % 4 / 3;
        let (model, rate) = (Model::coloring(&graph, q).unwrap(), (q - 2 * degree) as f64 / (n * q) as f64);
        let found =
            model.couple(&CouplingOptions { runs: Some(1), ..Default::default() }, 1, &control).unwrap();
        assert!(found.contraction.unwrap() <= 1.0 - rate + 1e-14);
        let (rule, states) = (
            CouplingRule::new(model.system(), "metropolis", None).unwrap(),
            States::new(model.system(), 1 << 30).unwrap(),
        );
        for _ in 0..200 {
            let pair = [(); 2].map(|()| states.state(dice.below(states.count())));
            assert!(expected_hamming(&rule, &pair) <= (1.0 - rate) * hamming(&pair) + 1e-12);
        }
        if states.count() <= 2401 && (states.count() < 700 || round < 10) {
            for name in ["metropolis", "glauber"] {
                let truth = model
                    .mixing(Some(name), &MixingOptions { tv: 0.1, ..Default::default() }, &control)
                    .unwrap();
                let bound = truth.bound.clone().unwrap();
                assert!(
                    name == "glauber" || bound.mixing_time == ((n as f64 / 0.1).ln() / rate).ceil() as u64
                );
                assert!(
                    truth.mixing_time.unwrap() <= bound.mixing_time
                        && truth.spectral_gap >= bound.rate - 1e-12
                );
                assert!(truth.curve().all(|(t, distance)| distance <= bound.distance(t as f64)));
            }
        }
    }
}

#[test]
fn runs_follow_the_joint_law() {
    let (path, runs) = (LabelledGraph::generate("path:3").unwrap(), 20_000);
    let models = [Model::coloring(&path, 4).unwrap(), Model::hard_core(&path, 1.5).unwrap()];
    for (model, (name, coupling)) in
        COUPLINGS.into_iter().enumerate().map(|(i, names)| (&models[i % 2], names))
    {
        let (chain, starts) = (Some(name.into()), Some([vec![0, 0, 1], vec![1, 1, 0]]));
        let options = CouplingOptions {
            chain,
            coupling: Some(coupling.into()),
            runs: Some(runs),
            starts,
            ..Default::default()
        };
        let found = model.couple(&options, 5, &Control::default()).unwrap();
        assert!(found.notes[0].contains("infeasible"));
        let rule = CouplingRule::new(model.system(), name, Some(coupling)).unwrap();
        let mut law = BTreeMap::from([([vec![0, 0, 1], vec![1, 1, 0]], 1.0)]);
        for time in 0..25 {
            let mean =
                |of: &dyn Fn(f64) -> f64| law.iter().map(|(pair, p)| p * of(hamming(pair))).sum::<f64>();
            // Five standard deviations of a quantity between 0 and 1.
            let slack = 2.5 / (runs as f64).sqrt();
            assert_eq!(found.times[time], time as u64);
            assert!((found.not_coalesced[time] - mean(&|distance| distance.min(1.0))).abs() < slack);
            assert!((found.hamming[time] - mean(&|distance| distance)).abs() < 3.0 * slack);
            for (pair, p) in std::mem::take(&mut law) {
                step(&rule, &pair)
                    .into_iter()
                    .for_each(|(next, chance)| *law.entry(next).or_default() += p * chance);
            }
        }
    }
}

#[test]
fn a_large_coloring_coalesces_the_same_way_on_any_threads() {
    let model = Model::coloring(&LabelledGraph::generate("regular:2000,4").unwrap(), 9).unwrap();
    for chain in ["metropolis", "sweep"] {
        let options = CouplingOptions { chain: Some(chain.into()), runs: Some(8), ..Default::default() };
        let [one, two] = [1, 2]
            .map(|threads| model.couple(&options, 0, &Control::default().with_threads(threads)).unwrap());
        assert_eq!(one, two);
        assert_eq!(
            (one.hamming[0], one.hamming.last(), one.not_coalesced.last()),
            (2000.0, Some(&0.0), Some(&0.0))
        );
        assert!(one.times.len() <= 513 && one.contraction.is_none());
        assert!(one.bound.iter().all(|bound| one.coupling_time.unwrap() <= bound.mixing_time));
    }
}

#[test]
fn every_chain_keeps_the_law_of_a_clamped_model() {
    let control = Control::default();
    for model in models(&mut Dice::new(4))
        .into_iter()
        .filter(|model| model.name() != "coloring" || model.values(0).len() == 5)
    {
        let value = model.values(2)[0];
        let model = model.given([(2, value.into())]).unwrap();
        for name in ["metropolis", "glauber", "sweep"] {
            let matrix = model.transition_matrix(Some(name), &control).unwrap();
            let weight = |label: std::borrow::Cow<str>| {
                let values: Vec<i64> = label.split(',').map(|value| value.parse().unwrap()).collect();
                assert_eq!(values[2], i64::from(value));
                let state: Vec<u16> =
                    (0..values.len()).map(|v| model.columns().index_of(v, values[v]).unwrap()).collect();
                model.system().weight(&state).ln().exp()
            };
            let (law, mut next) =
                (matrix.labels().iter().map(weight).collect::<Vec<_>>(), vec![0.0; matrix.states()]);
            matrix.moves.push_forward(&law, &mut next);
            assert!(law.iter().zip(next).all(|(p, q)| (p - q).abs() < 1e-12 * p), "{model} {name}");
            assert!(name == "sweep" || matrix.mixing(&Default::default(), &control).unwrap().reversible);
        }
    }
}

#[test]
fn frozen_flat_and_extreme_models() {
    let graph = |text| LabelledGraph::generate(text).unwrap();
    let study = |model: &Model, name| model.mixing(Some(name), &Default::default(), &Control::default());
    let frozen = study(&Model::coloring(&graph("complete:3"), 3).unwrap(), "metropolis").unwrap();
    assert!(
        frozen.stationary.len() == 6
            && frozen.mixing_time.is_none()
            && frozen.to_string().contains("is frozen")
    );
    let ising = |beta| Model::ising(&graph("cycle:4"), &Ising { beta, ..Ising::default() }).unwrap();
    let flat = study(&ising(0.0), "metropolis").unwrap();
    assert!(
        flat.period == 1 && flat.stationary == [[1.0 / 16.0; 16]] && (flat.spectral_gap - 0.25).abs() < 1e-12
    );
    assert_eq!(study(&ising(0.0), "sweep").unwrap().mixing_time, Some(1));
    // Glauber's own solution for the ring: the gap is (1 - tanh(2 beta)) / n.
    for beta in [0.3f64, 40.0] {
        let gap = 2.0 / (1.0 + (4.0 * beta).exp()) / 4.0;
        assert!((study(&ising(beta), "glauber").unwrap().spectral_gap / gap - 1.0).abs() < 1e-9);
    }
    assert!(matches!(study(&ising(1000.0), "glauber"), Err(crate::Error::OutOfReach(_))));
    assert!(matches!(
        study(&Model::coloring(&graph("torus:9x9"), 9).unwrap(), "glauber"),
        Err(crate::Error::OutOfReach(_))
    ));
    assert!(matches!(
        study(&Model::coloring(&graph("complete:3"), 2).unwrap(), "glauber"),
        Err(crate::Error::Infeasible(_))
    ));
    let fixed = ising(1.0).given((0..4).map(|v| (v, 1))).unwrap();
    assert_eq!(study(&fixed, "glauber").unwrap().labels, ["1,1,1,1"]);
    assert_eq!(fixed.couple(&Default::default(), 0, &Control::default()).unwrap().coupling_time, Some(0));
}
