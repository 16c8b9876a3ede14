use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Compile, Question, Walks};
use crate::estimate::{Accuracy, Estimator};
use crate::method::Method;
use crate::real::Bounds;
use crate::testing::{Dice, Law, assert_exact, assert_reproducible};
use crate::{Cnf, Control, Error, LabelledGraph, Model, Options, Plan, sample_with};

fn options() -> Options {
    Options::method(Method::COMPILE)
}

/// A formula as plain lists, whose law is found without the library.
#[derive(Clone)]
struct Plain {
    variables: usize,
    clauses: Vec<Vec<i32>>,
    xors: Vec<Vec<i32>>,
    /// Of the first variables of the sampling set.
    weights: Vec<[f64; 2]>,
    shown: Vec<usize>,
}

impl Plain {
    /// Clauses of two to four literals, and a gate that defines the last variable.
    fn random(dice: &mut Dice, variables: usize, clauses: usize) -> Self {
        let mut clause = || {
            let length = 2 + dice.below(3) + dice.below(2);
            (0..length).map(|_| (1 + dice.below(variables - 1) as i32) * [-1, 1][dice.below(2)]).collect()
        };
        let last = variables as i32;
        let gate = [vec![-last, 1], vec![-last, -2], vec![last, -1, 2]];
        let clauses = (0..clauses).map(|_| clause()).chain(gate).collect();
        Self { variables, clauses, xors: Vec::new(), weights: Vec::new(), shown: (1..=variables).collect() }
    }

    fn weighted(self, dice: &mut Dice, count: usize) -> Self {
        Self {
            weights: (0..count).map(|_| [dice.between(0.1, 2.0), dice.between(0.1, 2.0)]).collect(),
            ..self
        }
    }

    fn model(&self) -> Model {
        let mut formula = Cnf::new(self.variables).unwrap();
        self.clauses.iter().for_each(|clause| formula.add_clause(clause).unwrap());
        self.xors.iter().for_each(|xor| formula.add_xor(xor).unwrap());
        self.shown.iter().for_each(|&v| formula.add_to_sampling_set(v).unwrap());
        for (&v, &[when_false, when_true]) in self.shown.iter().zip(&self.weights) {
            formula.add_weights(v, when_false, when_true).unwrap();
        }
        formula.build().unwrap()
    }

    /// The rows that the solutions give, each with its weight and its number of solutions.
    fn rows(&self) -> BTreeMap<Vec<i32>, (f64, f64)> {
        let mut rows = BTreeMap::new();
        for state in 0..1 << self.variables {
            let holding = |literals: &Vec<i32>| {
                literals
                    .iter()
                    .filter(|&&literal| (state >> (literal.abs() - 1) & 1 == 1) == (literal > 0))
                    .count()
            };
            if self.clauses.iter().all(|clause| holding(clause) > 0)
                && self.xors.iter().all(|xor| holding(xor) % 2 == 1)
            {
                let row: Vec<i32> = self.shown.iter().map(|v| state >> (v - 1) & 1).collect();
                let weight =
                    self.weights.iter().zip(&row).map(|(weights, &value)| weights[value as usize]).product();
                rows.entry(row).or_insert((weight, 0.0)).1 += 1.0;
            }
        }
        rows
    }

    fn law(&self) -> Law {
        Law::from_weights(self.rows().into_iter().map(|(row, (weight, _))| (row, weight)))
    }
}

#[test]
fn rows_have_the_law_of_plain_weighted_and_projected_formulas() {
    let mut dice = Dice::new(1);
    let projected = Plain { shown: vec![2, 3, 5, 8, 9, 11, 12], ..Plain::random(&mut dice, 13, 34) };
    for formula in [
        Plain::random(&mut dice, 11, 16),
        Plain::random(&mut dice, 10, 14).weighted(&mut dice, 7),
        Plain {
            xors: vec![vec![1, -2, 3, 4, 5, -6, 7, -8, 9], vec![2, 5, -9]],
            ..Plain::random(&mut dice, 10, 6)
        },
        projected.clone().weighted(&mut dice, 4),
        projected,
    ] {
        let draws = assert_exact(&formula.model(), &options(), 60_000);
        assert_eq!(formula.law().test(&draws.rows), Ok(()));
    }
}

#[test]
fn the_harness_tells_a_projection_from_dropping_columns() {
    let formula = Plain { shown: vec![1, 2, 4, 7], ..Plain::random(&mut Dice::new(2), 10, 12) };
    let rows = sample_with(&formula.model(), 20_000, 1, &options(), &Control::default()).unwrap().rows;
    assert_eq!(formula.law().test(&rows), Ok(()));
    let dropped = Law::from_weights(formula.rows().into_iter().map(|(row, (_, solutions))| (row, solutions)));
    assert!(dropped.test(&rows).is_err());
}

#[test]
fn rows_have_the_law_of_other_models() {
    let mut dice = Dice::new(3);
    let graph = |text| LabelledGraph::generate(text).unwrap();
    let lists = [Some(vec![0, 2]), None, Some(vec![1, 2, 4]), Some(vec![0, 4]), None];
    for model in [
        dice.factor_graph(6, 4, 4, 0.05, 0.4),
        dice.factor_graph(8, 3, 3, 0.05, 0.3).given([(2, 0)]).unwrap(),
        dice.ising(7, 1.2),
        dice.potts(4, 3, 1.5),
        Model::list_coloring(&graph("cycle:5"), 5, &lists).unwrap(),
        Model::hard_core(&graph("petersen"), 1.7).unwrap(),
    ] {
        assert_exact(&model, &options(), 30_000);
    }
}

#[test]
fn counts_and_marginals_agree_with_enumeration_under_any_clamps() {
    let mut dice = Dice::new(4);
    let estimator = Estimator { options: options(), ..Estimator::new(1) };
    for case in 0..600 {
        let clauses = dice.below([40, 3][case / 6 % 2]);
        let mut formula = Plain::random(&mut dice, 10, clauses);
        formula.shown.retain(|&v| v <= 2 || case % 3 == 0 || dice.below(2) == 0);
        formula.xors = (0..dice.below(4))
            .map(|_| (0..dice.below(30)).map(|_| 1 + dice.below(10) as i32).collect())
            .collect();
        let formula = formula.weighted(&mut dice, 2 * (case % 2));
        let clamps: Vec<(usize, i64)> =
            (0..dice.below(4)).map(|_| (dice.below(formula.shown.len()), dice.below(2) as i64)).collect();
        let mut rows = formula.rows();
        rows.retain(|row, _| clamps.iter().all(|&(column, value)| i64::from(row[column]) == value));
        let total = |keep: &dyn Fn(&[i32]) -> bool| {
            rows.iter().filter(|(row, _)| keep(row)).map(|(_, entry)| entry.0).sum::<f64>()
        };
        let z = total(&|_| true);
        let model = formula.model().given(clamps).unwrap();
        let count = estimator.count(&model, Accuracy::COUNT, |_| {}).unwrap();
        let marginals = estimator.marginals(&model, &[[1, 0]], Accuracy::MARGINALS, |_| {});
        if formula.weights.is_empty() || rows.is_empty() {
            assert_eq!(count.count, Some(rows.len().to_string()), "case {case}");
        }
        if rows.is_empty() {
            assert!(matches!(marginals, Err(Error::Infeasible(_))), "case {case}");
            continue;
        }
        assert!(
            count.exact && (count.ln_z - z.ln()).abs() < 1e-12 && count.ln_z_high - count.ln_z_low < 1e-11
        );
        let marginals = marginals.unwrap();
        for (column, law) in marginals.probabilities.iter().enumerate() {
            assert!((law[1] - total(&|row| row[column] == 1) / z).abs() < 1e-12, "case {case}");
        }
        let joint = total(&|row| row[..2] == [1, 0]) / z;
        assert!((marginals.pairs[0].probabilities[0][1] - joint).abs() < 1e-12, "case {case}");
    }
}

#[test]
fn sums_of_factor_graphs_agree_with_elimination() {
    let mut dice = Dice::new(5);
    for case in 0..30 {
        let model =
            if case % 3 == 0 { dice.potts(6, 3, 400.0) } else { dice.factor_graph(9, 3, 4, 0.1, 0.3) };
        let [found, truth] = [Method::COMPILE, Method::ELIMINATION].map(|method| {
            let estimator = Estimator { options: Options::method(method), ..Estimator::new(1) };
            let laws = estimator.marginals(&model, &[[5, 2]], Accuracy::MARGINALS, |_| {}).unwrap();
            let count = estimator.count(&model, Accuracy::COUNT, |_| {}).unwrap();
            (count, [laws.probabilities.concat(), laws.pairs[0].probabilities.concat()].concat())
        });
        assert!(
            found.0.method == "compile"
                && found.0.ln_z_low <= truth.0.ln_z_high
                && truth.0.ln_z_low <= found.0.ln_z_high
        );
        assert!(
            found.1.iter().zip(truth.1).all(|(found, truth)| (found - truth).abs() < 1e-11),
            "case {case}"
        );
    }
}

#[test]
fn every_stored_chance_encloses_the_exact_one() {
    let mut dice = Dice::new(6);
    let control = &Control::default();
    for model in [dice.ising(12, 3.0), dice.ising(9, 1e8), dice.factor_graph(10, 3, 3, 1e-9, 0.2)] {
        let question = Question {
            system: model.system(),
            keeps_all: false,
            budget: 1e12,
            ceiling: f64::INFINITY,
            memory: 1 << 30,
            effort: 1.0,
            is_forced: true,
            control,
        };
        let compiled =
            Arc::new(Compile::default().compile(&question).unwrap().into_yes::<()>().ok().unwrap());
        let walks = Walks::new(compiled.clone(), control).unwrap();
        for node in 0..compiled.circuit.nodes.len() {
            let rough = walks.chance(node);
            let truth = walks.refined_chance(node, 120, control).unwrap().interval();
            assert!(!rough.is_below(&truth) && !truth.is_below(&rough) && rough.high - rough.low < 1e-14);
        }
    }
}

#[test]
fn rows_are_the_same_at_every_level_and_thread_count() {
    let mut dice = Dice::new(7);
    assert_reproducible(
        &Plain::random(&mut dice, 50, 45).weighted(&mut dice, 20).model(),
        &options(),
        20_001,
    );
}

#[test]
fn every_other_method_declines_a_sampling_set() {
    let model = Plain { shown: vec![1, 2, 4], ..Plain::random(&mut Dice::new(8), 8, 6) }.model();
    for method in Method::all().filter(|&method| method != Method::COMPILE) {
        let options = Options::method(method);
        let plan = Plan::new(&model, 10, &options, &Control::default());
        assert!(matches!(plan, Err(Error::OutOfReach(_))), "{method:?}");
        let count = Estimator { options, ..Estimator::new(1) }.count(&model, Accuracy::COUNT, |_| {});
        assert!(matches!(count, Err(Error::OutOfReach(_))), "{method:?}");
    }
}

#[test]
fn a_wide_choice_is_served_and_a_contradiction_is_infeasible() {
    let mut formula = Cnf::new(41).unwrap();
    formula.add_clause(&(1..=40).chain([-41]).collect::<Vec<_>>()).unwrap();
    for feature in 1..=40 {
        formula.add_clause(&[-feature, 41]).unwrap();
        (1..feature).for_each(|other| formula.add_clause(&[-feature, -other]).unwrap());
    }
    let model = formula.clone().build().unwrap();
    assert_eq!(crate::sample(&model, 10, 1).unwrap().receipt.parts[0].method, "compile");
    assert_eq!(Estimator::new(1).count(&model, Accuracy::COUNT, |_| {}).unwrap().count.unwrap(), "41");
    formula.add_xor(&(1..=41).collect::<Vec<_>>()).unwrap();
    assert!(matches!(crate::sample(&formula.build().unwrap(), 1, 1), Err(Error::Infeasible(_))));
}

#[test]
fn a_dense_system_of_parity_checks_is_solved() {
    let mut dice = Dice::new(10);
    let mut formula = Cnf::new(70).unwrap();
    // Each check has a last variable of its own, so they are independent.
    for last in 41..=70 {
        let check: Vec<i32> = (1..last).filter(|_| dice.below(2) == 0).chain([last]).collect();
        formula.add_xor(&check).unwrap();
    }
    let count = Estimator::new(1).count(&formula.build().unwrap(), Accuracy::COUNT, |_| {}).unwrap();
    assert_eq!(count.count, Some((1u64 << 40).to_string()));
}

#[test]
fn a_refusal_names_the_effort_that_lifts_it() {
    let model = Plain::random(&mut Dice::new(9), 45, 70).model();
    let plan = |effort| Plan::new(&model, 1, &Options { effort, ..options() }, &Control::default());
    let refusal = plan(2e-4).err().unwrap().to_string();
    assert!(refusal.contains("its search") && refusal.contains("effort"), "{refusal}");
    assert!(plan(1.0).is_ok());
}
