use std::collections::BTreeMap;
use std::f64::consts::{LN_2, LN_10};
use std::sync::Arc;

use faer::{Mat, Side};

use super::*;
use crate::chain::tests::row;
use crate::chain::{Ramp, Schedule, chain, feasible_states};
use crate::choice::Answer;
use crate::model::Factor;
use crate::real::{Bounds, Interval};
use crate::testing::Dice;
use crate::{Control, Ising, LabelledGraph, Model, Spins};

const LN_EPSILON: f64 = -64.0 * LN_2;

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn prove(name: &str, system: &Arc<System>) -> Option<Gap> {
    let certificate = CERTIFICATES.iter().find(|certificate| certificate.name == name).unwrap();
    match (certificate.prove)(&CertificateRequest::new(system, f64::INFINITY, 1 << 30, &Control::default()))
        .unwrap()
    {
        Answer::Yes(gap) => Some(gap),
        _ => None,
    }
}

fn ln_steps(name: &str, model: crate::Result<Model>) -> f64 {
    let system = model.unwrap().system().clone();
    prove(name, &system).unwrap().ln_steps(Rarity::of(&system), LN_EPSILON)
}

/// A chain's matrix on the feasible states, by its eigenvalues and eigenvectors.
struct Spectrum {
    /// The square roots of the stationary probabilities.
    roots: Vec<f64>,
    /// Ascending, without the last, which is 1.
    values: Vec<f64>,
    vectors: Mat<f64>,
}

impl Spectrum {
    fn of(name: &str, system: &Arc<System>, most: usize) -> Option<Self> {
        let (chain, states) =
            (chain(name, system).unwrap()?, feasible_states(system, most, &Control::default()).unwrap()?);
        let weights: Vec<f64> = states.iter().map(|state| system.weight(state).ln().exp()).collect();
        let roots: Vec<f64> =
            weights.iter().map(|weight| (weight / weights.iter().sum::<f64>()).sqrt()).collect();
        let rows: Vec<_> = states.iter().map(|state| row(&*chain, state)).collect();
        let entry =
            |x: usize, y: usize| rows[x].get(&states[y]).map_or(0.0, |chance| chance * roots[x] / roots[y]);
        let matrix = Mat::from_fn(states.len(), states.len(), entry);
        assert!((&matrix - matrix.transpose()).norm_max() < 1e-10, "{name} is not in detailed balance");
        let eigen = matrix.self_adjoint_eigen(Side::Lower).unwrap();
        let values = eigen.S().column_vector().iter().copied().take(states.len() - 1).collect();
        Some(Self { roots, values, vectors: eigen.U().to_owned() })
    }

    fn gap(&self) -> f64 {
        1.0 - self.values.iter().fold(0.0, |most, value| value.abs().max(most))
    }

    /// Each state's probability after some steps from the start, over its target, less 1.
    fn errors(&self, start: usize, steps: f64) -> impl Iterator<Item = f64> {
        let terms: Vec<f64> = self
            .values
            .iter()
            .enumerate()
            .map(|(i, value)| value.powf(steps) * self.vectors[(start, i)])
            .collect();
        (0..self.roots.len()).map(move |y| {
            terms.iter().enumerate().map(|(i, term)| term * self.vectors[(y, i)]).sum::<f64>()
                / (self.roots[start] * self.roots[y])
        })
    }
}

fn random_system(dice: &mut Dice, kind: usize) -> Arc<System> {
    let (extra, spins) = (dice.below(6), [Spins::PlusMinus, Spins::ZeroOne][dice.below(2)]);
    let (small, graph) = (dice.graph(4, extra % 3, 1.0, 1.0), dice.graph(6, extra, -1.0, 1.0));
    // Lists that leave each vertex `spare` colours more than `sixths / 6` of its degree.
    let mut listed = |q: usize, sixths: usize, spare: usize| {
        let list = |v| {
            let (first, length) = (dice.below(q), sixths * small.graph().degree(v) / 6 + spare);
            Some((first..first + length).map(|color| color % q).collect())
        };
        Model::list_coloring(&small, q, &(0..4).map(list).collect::<Vec<_>>())
    };
    let model = match kind {
        0 => listed(6, 11, 1),
        1 => listed(7, 12, 1),
        2 => listed(5, 6, 2),
        3 => listed(7, 6, 3),
        4 => Model::hard_core(&graph, dice.between(0.1, 2.0)),
        5 => Model::hard_core(&graph, dice.numbers(6, 0.05, 1.2)),
        6 => Model::matching(&graph, dice.between(0.1, 3.0)),
        7 => Model::two_spin(&graph, dice.between(0.0, 1.0), dice.between(0.4, 1.0), dice.between(0.2, 3.0)),
        8 => Model::ising(&graph, &Ising { coupling: dice.between(0.05, 0.45), spins, ..Ising::default() }),
        9 => Ok(dice.ising(5, 0.4)),
        10 => Model::two_spin(&graph, dice.between(0.8, 2.0), 0.0, dice.between(1.0, 4.0)),
        _ => Ok(dice.potts(4, 3, 0.8)),
    };
    model.unwrap().system().clone()
}

#[test]
fn certificates_hold_against_exact_matrices() {
    let (mut dice, mut counts) = (Dice::new(30), BTreeMap::<&str, usize>::new());
    for round in 0..180 {
        let system = random_system(&mut dice, round % 12);
        for Certificate { chain, name, .. } in CERTIFICATES {
            let Some(gap) = prove(name, &system) else { continue };
            let Some(truth) = Spectrum::of(chain, &system, 260) else { continue };
            assert!(
                gap.ln_gap.exp() <= truth.gap() + 1e-10,
                "{name}, round {round}: {gap:?}, {}",
                truth.gap()
            );
            let rarity = Rarity::of(&system);
            let rarest = rarity.rarest.min(gap.ln_rarest.unwrap_or(f64::MAX));
            assert!(
                truth.roots.iter().all(|root| -2.0 * root.ln() <= rarest + 1e-12),
                "{name}, round {round}"
            );
            assert!(-2.0 * truth.roots[0].ln() <= rarity.start + 1e-12, "{name}, round {round}");
            let steps = gap.ln_steps(rarity, 0.01f64.ln()).exp().ceil();
            assert!(truth.errors(0, steps).all(|error| error.abs() <= 0.01), "{name}, round {round}");
            let errors = truth.errors(dice.below(truth.roots.len()), gap.steps_for_distance(rarity, 0.1));
            let distance: f64 =
                errors.zip(&truth.roots).map(|(error, root)| error.abs() * root * root / 2.0).sum();
            assert!(distance <= 0.1, "{name}, round {round}");
            *counts.entry(name).or_default() += 1;
        }
    }
    // No graph of degree 6 with 11 colours is small enough for the one that is missing.
    assert!(counts.len() == CERTIFICATES.len() - 1 && counts.values().all(|&count| count >= 8), "{counts:?}");
}

/// Further exclusions make any graph of a line graph, here a complete bipartite one with a narrow bottleneck.
#[test]
fn matchings_with_further_exclusions_are_not_taken_for_matchings() {
    let edges = LabelledGraph::from_edges(20, (0..10).map(|edge| (2 * edge, 2 * edge + 1))).unwrap();
    let exclusion =
        |pair: u32| Factor { scope: [pair / 5, 5 + pair % 5].into(), table: Table::Clause([1, 1].into()) };
    let system = |fugacity: f64| {
        let matchings = Model::matching(&edges, fugacity).unwrap();
        Arc::new(System::clone(matchings.system()).with_factors((0..25).map(exclusion)))
    };
    let truth = Spectrum::of("jerrum-sinclair", &system(100.0), 64).unwrap().gap();
    assert!(prove("jerrum-sinclair", &system(100.0)).is_none_or(|gap| gap.ln_gap.exp() <= truth));
    assert!(prove("least-eigenvalue", &system(0.9)).is_none());
}

#[test]
fn sweeps_certified_by_the_width_keep_their_tolerance() {
    let (mut dice, control, mut counts) = (Dice::new(31), Control::default(), BTreeMap::<&str, usize>::new());
    for round in 0..60 {
        let (system, epsilon) = (random_system(&mut dice, 8 + round % 2), [0.3, 1e-3, 1e-8][round % 3]);
        let Ok(Answer::Yes(width)) =
            CertificateRequest::new(&system, f64::INFINITY, 1 << 30, &control).width()
        else {
            continue;
        };
        let (scan, states) = (system.graph().scan(), States::new(&system, 64).unwrap());
        let (sweeps, name) = width.sweeps(scan.classes.len(), f64::ln(epsilon));
        let schedule = Schedule { scan, ramp: Ramp { stages: 1 }, sweeps: sweeps as u32 };
        let law: Vec<Interval> = schedule.law(&system, &states, 0, &control).unwrap();
        let weights: Vec<Interval> = states.weights(&system, 0, &control).unwrap();
        let total = Interval::sum(&weights, 0).low;
        assert!(
            law.iter().zip(&weights).all(|(q, weight)| (q.low * total / weight.low - 1.0).abs() <= epsilon)
        );
        *counts.entry(name).or_default() += 1;
    }
    assert!(counts.len() == 2 && counts.values().all(|&count| count >= 8), "{counts:?}");
}

#[test]
fn widths_are_enclosed_from_above_and_closely() {
    let (mut dice, control) = (Dice::new(32), Control::default());
    for (round, target) in [0.1, 0.5, 0.8, 0.99, 1.001, 1.5].into_iter().cycle().take(18).enumerate() {
        let variables = [3, 40, 150][round / 6];
        let graph = dice.graph(variables, variables * (round % 4) * 3, -1.0, 1.0);
        let mut matrix = Mat::<f64>::zeros(variables, variables);
        graph
            .graph()
            .edges()
            .zip(graph.weights().unwrap().unwrap())
            .for_each(|((u, v), &weight)| matrix[(v, u)] = weight);
        let values = matrix.self_adjoint_eigenvalues(Side::Lower).unwrap();
        let beta = target / (values[variables - 1] - values[0]);
        let model = Model::ising(&graph, &Ising { beta, ..Ising::default() }).unwrap();
        match CertificateRequest::new(model.system(), f64::INFINITY, 1 << 30, &control).width().unwrap() {
            Answer::Yes(Width { width, .. }) => {
                assert!((0.0..0.07 * (1.0 - target)).contains(&(width - target)))
            }
            _ => assert!(target > 1.0),
        }
    }
}

#[test]
fn the_worked_step_counts_come_out() {
    let cubic = graph("regular:100,3");
    // The Cayley graph of the integers modulo 100 with odd steps has no triangle.
    let quartic =
        LabelledGraph::from_edges(100, (0..200).map(|v| (v / 2, (v / 2 + 1 + v % 2 * 2) % 100))).unwrap();
    let cases = [
        ("vigoda", Model::coloring(&cubic, 6), 246_586.0),
        ("star", Model::coloring(&cubic, 5), 20_921.0),
        ("star", Model::coloring(&quartic, 7), 51_863.0),
        ("carlson-vigoda", Model::coloring(&graph("regular:100,6"), 11), 193_028_198.0),
        ("jerrum", Model::coloring(&cubic, 7), 156_585.0),
        ("dobrushin", Model::coloring(&cubic, 7), 89_477.0),
        ("dyer-greenhill", Model::hard_core(&cubic, 1.0), 45_471.0),
        ("jerrum-sinclair", Model::matching(&cubic, 1.0), 4_450_005.0),
    ];
    for (name, model, steps) in cases {
        assert_eq!(ln_steps(name, model).exp().ceil(), steps, "{name}");
    }
    for (variables, strongest, by_gap, by_entropy, halves) in
        [(100, 1.2, 27_736.0, 14_531.0, 81.0), (1000, 3.5, 1_975_018.0, 291_133.0, 87.0)]
    {
        let width = Width { width: 0.5, strongest, ln_rarest: variables as f64 * (0.25 + LN_2) };
        let steps = |gap: Gap| gap.ln_steps(Rarity { rarest: 1e9, start: 1e9 }, LN_EPSILON).exp().ceil();
        assert_eq!(steps(Gap { log_sobolev: None, ..width.glauber(variables) }), by_gap);
        // At this width 2^-64 is reached dead on a whole number, which the padding would round up.
        assert_eq!(width.half_sweeps(LN_EPSILON + 1e-4), halves);
        let gap = width.glauber(variables);
        assert_eq!(
            gap.steps_by_entropy(gap.log_sobolev.unwrap(), width.ln_rarest, LN_2, LN_EPSILON).ceil(),
            by_entropy
        );
        assert!((0.7..1.0).contains(&(steps(gap) / by_entropy)));
    }
}

#[test]
fn the_worked_gaps_come_out() {
    let frustrated = LabelledGraph::from_weighted_edges(3, [(0, 1, 0.2), (1, 2, 0.2), (0, 2, -0.2)]).unwrap();
    let cases = [
        ("vigoda", "flip", Model::coloring(&graph("complete:4"), 6), 1.0 / 48.0, 0.134_920_6),
        ("spectral-width", "glauber", Model::ising(&frustrated, &Ising::default()), 0.4 / 3.0, 0.270_009),
        ("least-eigenvalue", "glauber", Model::hard_core(&graph("petersen"), 0.5), 1.0 / 30.0, 0.053_234_9),
    ];
    for (name, chain, model, bound, truth) in cases {
        let system = model.unwrap().system().clone();
        assert!(
            (0.995..1.0 + 1e-12).contains(&(prove(name, &system).unwrap().ln_gap.exp() / bound)),
            "{name}"
        );
        assert!((Spectrum::of(chain, &system, 400).unwrap().gap() - truth).abs() < 1e-6, "{name}");
    }
}

#[test]
fn the_whole_regions_give_the_worked_numbers() {
    // A path with a few chords, which has every degree up to this one.
    let comb = |degree: usize| {
        let chords =
            (3..=degree).flat_map(|hub| (2..hub).map(move |chord| (10 * hub, 10 * hub + 2 * chord - 1)));
        LabelledGraph::from_edges(100, (1..100).map(|v| (v - 1, v)).chain(chords)).unwrap()
    };
    let gap = prove("uniqueness", Model::hard_core(&comb(3), 1.0).unwrap().system()).unwrap();
    assert!((100.0 * gap.ln_gap.exp() - 1.219_29e-3).abs() < 1e-8);
    for (degree, [beta, gamma, lambda], delta, digits) in [
        (3, [0.0, 1.0, 1.0], 0.365, 7.0),
        (3, [0.0, 1.0, 3.0], 0.073, 17.5),
        (3, [0.0, 1.0, 3.9], 0.006, 37.4),
        (5, [0.0, 1.0, 1.0], 0.020, 21.1),
        (3, [0.4, 0.4, 1.0], 0.143, 20.1),
    ] {
        let model = Model::two_spin(&comb(degree), beta, gamma, lambda).unwrap();
        assert!((Uniqueness::of(model.system(), 1e9).unwrap().gap - delta).abs() < 5e-4);
        let found = ln_steps("uniqueness", Ok(model)) / LN_10;
        assert!((found - digits).abs() < 0.1, "{found} against {digits}");
    }
    let outside = Model::hard_core(&comb(3), 4.0).unwrap();
    assert!(
        Uniqueness::of(outside.system(), 1e9).unwrap().gap <= 0.0
            && prove("uniqueness", outside.system()).is_none()
    );
    for (degree, q, digits) in [(3, 5, 29.0), (5, 9, 20.7), (10, 18, 27.6)] {
        let star = LabelledGraph::from_edges(100, (1..100).map(|v| (if v <= degree { 0 } else { v - 1 }, v)))
            .unwrap();
        assert!((ln_steps("triangle-free", Model::coloring(&star, q)) / LN_10 - digits).abs() < 0.1);
    }
    let least = |degree| (degree + 2..).find(|&q| triangle_free::influences(degree, q).is_some()).unwrap();
    assert_eq!(Vec::from_iter((3..=12).map(least)), [5, 7, 9, 11, 12, 14, 16, 18, 19, 21]);
    assert!(prove("triangle-free", Model::coloring(&graph("complete:6"), 9).unwrap().system()).is_none());
}
