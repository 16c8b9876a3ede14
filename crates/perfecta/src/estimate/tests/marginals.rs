use super::{graph, ising, table};
use crate::estimate::{Accuracy, Estimator, Marginals};
use crate::testing::{Dice, Law};
use crate::{Error, Ising, Method, Model, Observable};

fn exact(model: &Model, pairs: &[[usize; 2]]) -> Marginals {
    let marginals = Estimator::new(1).marginals(model, pairs, Accuracy::MARGINALS, |_| {}).unwrap();
    assert!(marginals.exact);
    marginals
}

#[test]
fn marginals_and_pairs_match_enumeration() {
    let mut dice = Dice::new(1);
    let dense =
        Model::ising(&dice.graph(12, 90, -0.7, 0.7), &Ising { field: 0.2.into(), ..Ising::default() });
    let lists = [Some(vec![0, 2]), None, Some(vec![1, 2, 4]), Some(vec![0, 4]), None];
    for model in [
        dense.unwrap(),
        dice.ising(9, 900.0),
        dice.potts(6, 5, 2.0),
        dice.factor_graph(9, 4, 5, 0.01, 0.3),
        dice.factor_graph(8, 3, 3, 0.01, 0.2).given([(0, 0), (4, 0)]).unwrap(),
        Model::list_coloring(&graph("cycle:5"), 5, &lists).unwrap(),
    ] {
        let law = Law::of(&model);
        let chance =
            |event: &dyn Fn(&[i32]) -> bool| law.states().filter(|s| event(s.0)).map(|s| s.1).sum::<f64>();
        let pairs = [Marginals::edges(&model).unwrap(), vec![[4, 0], [3, 1], [2, 4]]].concat();
        let found = exact(&model, &pairs);
        for (v, probabilities) in found.probabilities.iter().enumerate() {
            for (&value, found) in model.values(v).iter().zip(probabilities) {
                assert!((found - chance(&|state| state[v] == value)).abs() < 1e-11, "{model}");
            }
        }
        for (&[u, v], pair) in pairs.iter().zip(&found.pairs) {
            for (&a, row) in model.values(u).iter().zip(&pair.probabilities) {
                for (&b, found) in model.values(v).iter().zip(row) {
                    assert!(
                        (found - chance(&|state| [state[u], state[v]] == [a, b])).abs() < 1e-11,
                        "{model}"
                    );
                }
            }
        }
    }
}

#[test]
fn known_densities_and_energies_come_out() {
    let occupied = exact(&Model::hard_core(&graph("grid:10x10"), 1.0).unwrap(), &[]);
    assert!((occupied.probabilities.iter().map(|law| law[1]).sum::<f64>() - 23.666_248_084_6).abs() < 1e-9);
    let torus = ising("torus:8x8", 0.28);
    for pair in exact(&torus, &Marginals::edges(&torus).unwrap()).pairs {
        assert!((2.0 * pair.moment - 0.646_810_928_7).abs() < 1e-9);
        assert!((pair.correlation.unwrap() - pair.moment).abs() < 1e-12);
    }
}

#[test]
fn evidence_shows_in_the_mar_text_and_impossible_evidence_is_an_error() {
    let edge = Model::hard_core(&graph("path:3"), 1.0).unwrap();
    let found = exact(&edge.given([(0, 1)]).unwrap(), &[[0, 2]]);
    assert_eq!(found.to_mar(), "MAR\n3 2 0.0 1.0 2 1.0 0.0 2 0.5 0.5\n");
    assert_eq!(found.pairs[0].correlation, None);
    for model in [edge.given([(0, 1), (1, 1)]).unwrap(), Model::coloring(&graph("cycle:3"), 2).unwrap()] {
        let outcome = Estimator::new(1).marginals(&model, &[], Accuracy::MARGINALS, |_| {});
        assert!(matches!(outcome, Err(Error::Infeasible(_))));
    }
}

#[test]
fn all_error_bars_hold_at_once() {
    // Asking for all pairs makes the graph complete, which is too wide, while rows of a path are cheap.
    let field = Dice::new(2).numbers(40, -2.5, 2.5).into();
    let model = Model::ising(&graph("path:40"), &Ising { field, ..Ising::default() }).unwrap();
    let pairs: Vec<[usize; 2]> = (0..40).flat_map(|u| (0..u).map(move |v| [u, v])).collect();
    let truth = exact(&model, &pairs[..30]);
    let holds = |seed| {
        let accuracy = Accuracy { error: 0.05, confidence: 0.9 };
        let found = Estimator::new(seed).marginals(&model, &pairs, accuracy, |_| {}).unwrap();
        let cells = |of: &Marginals| {
            let pairs = of.pairs.iter().flat_map(|pair| pair.probabilities.concat());
            of.probabilities.concat().into_iter().chain(pairs).collect::<Vec<_>>()
        };
        let pair_errors = found.pairs.iter().flat_map(|pair| pair.errors.as_ref().unwrap().concat());
        let errors: Vec<f64> =
            found.errors.as_ref().unwrap().concat().into_iter().chain(pair_errors).collect();
        assert!(
            !found.exact
                && errors.iter().all(|&error| error <= 0.05)
                && errors.iter().any(|&error| error < 0.02)
        );
        cells(&truth)
            .iter()
            .zip(cells(&found))
            .zip(errors)
            .all(|((truth, found), error)| (truth - found).abs() <= error)
    };
    assert!((0..30).filter(|&seed| holds(seed)).count() >= 27);
}

fn mean_energy(model: &Model) -> f64 {
    let law = Law::of(model);
    let (states, chances): (Vec<_>, Vec<_>) =
        law.states().map(|(state, chance)| (state.to_vec(), chance)).unzip();
    let energies = model.observer(&[Observable::Energy]).observe(&table(&states)).unwrap();
    energies
        .iter()
        .zip(chances)
        .filter(|(_, chance)| *chance > 0.0)
        .map(|(energy, chance)| energy * chance)
        .sum()
}

#[test]
fn the_same_pass_gives_ln_z_and_the_mean_energy() {
    let mut dice = Dice::new(3);
    let tempered = |beta| Ising { beta, field: 0.3.into(), ..Ising::default() };
    for model in [
        dice.ising(9, 2.0).given([(3, 1)]).unwrap(),
        dice.potts(5, 4, 2.0),
        dice.factor_graph(8, 3, 5, 0.01, 0.2),
        dice.factor_graph(8, 3, 4, 0.01, 0.0).given([(0, 0), (4, 0)]).unwrap(),
        Model::hard_core(&graph("king:3x3"), 3.0).unwrap(),
        Model::ising(&graph("grid:3x3"), &tempered(0.4)).unwrap(),
        Model::ising(&graph("grid:3x3"), &tempered(0.0)).unwrap(),
    ] {
        let found = exact(&model, &[[1, 2]]);
        let count = Estimator::new(1).count(&model, Accuracy::COUNT, |_| {}).unwrap();
        assert!((found.ln_z.unwrap() - count.ln_z).abs() < 1e-9, "{model}");
        assert!((found.energy.unwrap() - mean_energy(&model)).abs() < 1e-9, "{model}");
        assert_eq!((found.probabilities.len(), found.pairs.len()), (model.labels().len(), 1));
    }
}

#[test]
fn every_estimated_figure_has_a_bar_that_holds() {
    let model =
        Model::ising(&graph("grid:3x3"), &Ising { coupling: 0.3, field: 0.1.into(), ..Ising::default() });
    let model = model.unwrap().given([(8, -1)]).unwrap();
    let pairs = [[0, 1], [0, 7]];
    let truth = exact(&model, &pairs);
    let mut estimator = Estimator::new(1);
    estimator.options.method = Some(Method::CFTP);
    let found = estimator.marginals(&model, &pairs, Accuracy::MARGINALS, |_| {}).unwrap();
    let mut figures =
        vec![[truth.ln_z, found.ln_z, found.ln_z_error], [truth.energy, found.energy, found.energy_error]];
    for (truth, found) in truth.pairs.iter().zip(&found.pairs) {
        figures.push([Some(truth.agreement), Some(found.agreement), found.agreement_error]);
        figures.push([Some(truth.moment), Some(found.moment), found.moment_error]);
        figures.push([truth.correlation, found.correlation, found.correlation_error]);
    }
    for [truth, found, error] in figures.into_iter().map(|figure| figure.map(Option::unwrap)) {
        assert!(truth != found && (truth - found).abs() <= error && error <= 0.11, "{truth} {found} {error}");
    }
}
