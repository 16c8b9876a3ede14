use std::sync::Arc;

use super::pointwise::Recursion;
use super::*;
use crate::chain::{Ramp, Schedule};
use crate::choice::Answer;
use crate::graph::Scan;
use crate::real::{Bounds, Interval};
use crate::testing::Dice;
use crate::{BlumeCapel, Control, LabelledGraph, Model};

fn unlimited(control: &Control) -> Allowance<'_> {
    Allowance { budget: f64::INFINITY, sweep_cost: 1e12, most_sweeps: 1e9, control }
}

fn coloring(graph: &str, q: usize) -> Influences {
    Influences::new(Model::coloring(&LabelledGraph::generate(graph).unwrap(), q).unwrap().system()).unwrap()
}

/// The largest `|ln(Q / mu)|` at the end of a schedule, from its exact law.
fn true_error(system: &System, schedule: &Schedule) -> f64 {
    let (states, control) = (States::new(system, 1 << 20).unwrap(), Control::default());
    let law: Vec<Interval> = schedule.law(system, &states, 0, &control).unwrap();
    let weights: Vec<Interval> = states.weights(system, 0, &control).unwrap();
    let total = Interval::sum(&weights, 0);
    let errors = law.iter().zip(&weights).filter(|(q, weight)| !q.is_zero() || !weight.is_zero());
    errors.map(|(q, weight)| (q.low * total.low / weight.low).ln().abs()).fold(0.0, f64::max)
}

/// The pointwise bound after each of the first sweeps.
fn bounds(influences: &Influences, scan: &Arc<Scan>, ramp: Ramp, sweeps: u32) -> Vec<f64> {
    let (recursion, mut entries) = Recursion::new(influences, scan, ramp, crate::SimdLevel::best());
    let bound = |sweep| {
        recursion.sweep(sweep, &mut entries, &mut Vec::new());
        entries.iter().enumerate().map(|(index, entry)| entry * recursion.weight(index)).sum()
    };
    (0..sweeps).map(bound).collect()
}

fn random_system(dice: &mut Dice, kind: usize) -> Arc<System> {
    let graph = dice.graph(5, 2, -1.0, 1.0);
    let model = match kind {
        0 => Ok(dice.ising(5, 0.6)),
        1 => Ok(dice.potts(5, 3, 1.2)),
        2 => Model::hard_core(&graph, dice.numbers(5, 0.05, 1.5)),
        3 => Model::two_spin(&graph, dice.between(0.0, 2.0), dice.between(0.3, 2.0), dice.between(0.2, 3.0)),
        4 => Model::two_spin(&graph, dice.between(0.5, 2.0), 0.0, dice.between(1.0, 6.0)),
        5 => Ok(dice.factor_graph(5, 3, 2, 0.3, 0.0)),
        6 => Model::blume_capel(
            &graph,
            &BlumeCapel {
                values: vec![-1, 0, 2],
                coupling: 0.2,
                field: 0.3.into(),
                quadratic: (-0.4).into(),
            },
        ),
        _ => {
            let list = |v| {
                Some((0..7).filter(|_| dice.below(4) > 0).chain(0..graph.graph().degree(v) + 2).collect())
            };
            Model::list_coloring(&graph, 7, &(0..5).map(list).collect::<Vec<_>>())
        }
    };
    model.unwrap().system().clone()
}

#[test]
fn the_six_cycle_gives_the_worked_numbers() {
    let (influences, scan, ramp) = (coloring("cycle:6", 5), Arc::new(Scan::ascending(6)), Ramp { stages: 1 });
    for (sum, expected) in
        bounds(&influences, &scan, ramp, 4).into_iter().zip([1.467938, 0.882203, 0.480852, 0.245971])
    {
        assert!((-1e-6..1e-5).contains(&(sum - expected)), "{sum}");
    }
    let tolerance = ln_tolerance(&Exact::dyadic(1.into(), -64));
    assert_eq!(
        pointwise(&influences, &scan, ramp, tolerance, &mut unlimited(&Control::default())).unwrap().yes(),
        Some(&62.0)
    );
}

#[test]
fn the_pointwise_bound_holds_after_every_sweep() {
    let mut dice = Dice::new(10);
    for round in 0..160 {
        let (system, ramp) = (random_system(&mut dice, round % 8), Ramp { stages: 1 + dice.below(4) as u32 });
        let (influences, scan) = (Influences::new(&system).unwrap(), system.graph().scan());
        for (bound, sweeps) in bounds(&influences, &scan, ramp, ramp.stages + 2).into_iter().zip(1..) {
            if sweeps >= ramp.stages {
                let truth = true_error(&system, &Schedule { scan: scan.clone(), ramp, sweeps });
                assert!(truth <= bound + 1e-12, "round {round}: {truth} against {bound}");
            }
        }
    }
}

#[test]
fn the_colouring_recursion_over_lanes_equals_the_definition() {
    // With q = 6 some entries leave the range of the rational bounds.
    for (graph, q, stages) in [("regular:40000,4", 9, 4), ("gnp:3000,0.001", 16, 1), ("grid:50x31", 6, 3)] {
        let (influences, ramp) = (coloring(graph, q), Ramp { stages });
        let (graph, scan) = (influences.system.graph(), influences.system.graph().scan());
        assert!(crate::kernel::layout::Layout::of_one_row(graph, &scan).across);
        let (mut d, mut present) = (vec![0f64; scan.order.len()], vec![false; scan.order.len()]);
        for (bound, sweep) in bounds(&influences, &scan, ramp, stages + 2).into_iter().zip(0..) {
            for v in scan.order.iter().map(|&v| v as usize).filter(|&v| ramp.stage(v) <= sweep) {
                let around: Vec<_> = graph.neighbors(v).iter().filter(|&&u| present[u as usize]).collect();
                let (own, spare) = (std::mem::take(&mut d[v]), (q - around.len()) as f64);
                let growth = if present[v] { own.exp_m1() } else { 1.0 };
                let passed = if growth.is_finite() { (growth / spare).ln_1p() } else { own - spare.ln() };
                around.iter().for_each(|&&u| d[u as usize] += passed);
                present[v] = true;
            }
            let ratio = bound / d.iter().sum::<f64>();
            assert!(sweep + 1 < stages || (1.0..1.01).contains(&ratio), "q = {q}, sweep {sweep}: {ratio}");
        }
    }
}

#[test]
fn certified_schedules_keep_their_tolerance() {
    let (mut dice, control, mut certified) = (Dice::new(11), Control::default(), [0, 0]);
    for round in 0..64 {
        let (system, ramp, epsilon) =
            (random_system(&mut dice, round % 8), Ramp { stages: 1 }, [0.3, 1e-3, 1e-8][round % 3]);
        let (influences, scan, tolerance) =
            (Influences::new(&system).unwrap(), system.graph().scan(), ln_tolerance(&epsilon.into()));
        let outcomes = [
            pointwise(&influences, &scan, ramp, tolerance, &mut unlimited(&control)),
            dobrushin(&influences, &scan, tolerance, &mut unlimited(&control)),
        ];
        for (outcome, count) in outcomes.into_iter().zip(&mut certified) {
            if let Ok(Answer::Yes(sweeps @ ..100.0)) = outcome {
                assert!(
                    true_error(&system, &Schedule { scan: scan.clone(), ramp, sweeps: sweeps as u32 })
                        <= epsilon,
                    "round {round}"
                );
                *count += 1;
            }
        }
    }
    assert!(certified.iter().all(|&count| count >= 40), "{certified:?}");
}

#[test]
fn dobrushin_reaches_twice_the_degree_plus_one_and_no_further() {
    let (control, tolerance) = (Control::default(), ln_tolerance(&Exact::dyadic(1.into(), -64)));
    let outcome = |q| {
        dobrushin(&coloring("complete:201", q), &Scan::ascending(201), tolerance, &mut unlimited(&control))
            .unwrap()
    };
    assert!(matches!(outcome(401), Answer::Yes(120_000.0..130_000.0)), "{:?}", outcome(401));
    assert!(matches!(outcome(400), Answer::No(_)));
}
