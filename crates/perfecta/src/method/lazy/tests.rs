use super::accept::Proposal;
use super::sweep::SweepProposal;
use super::*;
use crate::chain::{Ramp, Schedule};
use crate::testing::{Dice, Law, assert_exact, assert_reproducible, rows_of};
use crate::{
    BlumeCapel, Epsilon, Error, Ising, LabelledGraph, Model, Options, Plan, Potts, kernel, sample_with,
};

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn by_sweeps() -> Options {
    Options { chain: Some("sweep".into()), ..Options::default() }
}

fn with_epsilon(epsilon: Epsilon) -> Options {
    Options { epsilon, ..by_sweeps() }
}

fn models() -> Vec<Model> {
    let mut dice = Dice::new(20);
    let lists = [Some(vec![0, 2, 3, 5]), None, Some(vec![1, 2, 3, 4, 5]), None];
    let blume_capel =
        BlumeCapel { values: vec![0, 1, 2], coupling: 0.15, field: (-0.3).into(), quadratic: 0.1.into() };
    let models = [
        Model::coloring(&graph("cycle:4"), 5),
        Model::list_coloring(&graph("path:4"), 6, &lists),
        Model::hard_core(&dice.graph(6, 2, 1.0, 1.0), dice.numbers(6, 0.1, 0.6)),
        Ok(dice.ising(5, 0.35)),
        dice.ising(6, 0.35).given([(2, 1)]),
        Ok(dice.potts(4, 3, 0.7)),
        Model::two_spin(&dice.graph(5, 2, 1.0, 1.0), 0.6, 1.2, 1.4),
        Model::blume_capel(&graph("cycle:4"), &blume_capel),
    ];
    models.map(Result::unwrap).into()
}

/// Sweeps that follow a given schedule, whether or not any certificate holds for it.
fn sweeps(model: &Model, stages: u32, sweeps: u32, rows: u64) -> SweepProposal {
    let (system, options, control) =
        (model.system(), &with_epsilon(Epsilon::Fixed(0.3)), &Control::default());
    let problem =
        Problem { system, rows, options, parts: 1, memory: options.memory, budget: 0.0, best: None, control };
    let schedule = Schedule { scan: system.graph().scan(), ramp: Ramp { stages }, sweeps };
    let (kernel, brute_force) = (kernel::heat_bath(system, rows), BruteForce::new(&problem).unwrap());
    SweepProposal { system: system.clone(), kernel, schedule, brute_force }
}

#[test]
fn every_model_has_its_law() {
    for model in models() {
        assert_eq!(assert_exact(&model, &by_sweeps(), 24_000).receipt.corrections, 0);
    }
}

#[test]
fn the_law_is_exact_when_the_correction_fires_often() {
    for model in models() {
        assert!(assert_exact(&model, &with_epsilon(Epsilon::Fixed(0.3)), 40_000).receipt.corrections > 5_000);
    }
    let polynomial = assert_exact(&models()[0], &with_epsilon(Epsilon::Polynomial), 20_000);
    assert_eq!(polynomial.receipt.parts[0]["log2_epsilon"], -19.0);
}

#[test]
fn the_proposal_alone_is_biased_and_the_correction_mends_it() {
    let model =
        Model::ising(&graph("path:2"), &Ising { coupling: 0.1, field: 0.5.into(), ..Ising::default() })
            .unwrap();
    let draws = assert_exact(&model, &with_epsilon(Epsilon::Fixed(0.3)), 400_000);
    let certified = |name: &str| draws.receipt.parts[0][name].as_u64().unwrap() as u32;
    let proposal = sweeps(&model, certified("stages"), certified("sweeps"), 400_000);
    let proposed = rows_of(&model, 400_000, |key| proposal.propose(key, 32, &Control::default()).unwrap());
    assert!(Law::of(&model).test(&proposed).is_err());
}

#[test]
fn kernels_follow_the_schedule_that_the_correction_assumes() {
    // After a ramp and no more, the law is still far from the target, so any difference would show.
    for model in models().into_iter().filter(|model| model.clamps().is_empty()) {
        let (proposal, control) = (sweeps(&model, 3, 3, 60_000), Control::default());
        let laws: accept::Laws<crate::real::Interval> =
            accept::Enumerate::laws(&proposal, 0, &control).unwrap();
        let states = crate::chain::States::new(model.system(), usize::MAX).unwrap();
        let state = |index| {
            states
                .state(index)
                .iter()
                .enumerate()
                .map(|(v, &value)| model.values(v)[value as usize])
                .collect()
        };
        let law = Law::from_weights(
            laws.proposed
                .iter()
                .enumerate()
                .filter(|(_, q)| q.high > 0.0)
                .map(|(index, q)| (state(index), q.low)),
        );
        let rows =
            rows_of(&model, 60_000, |key| proposal.propose(key, proposal.kernel.lanes(), &control).unwrap());
        assert_eq!(law.test(&rows), Ok(()), "{model}");
    }
}

#[test]
fn free_variables_of_mixed_sizes_are_no_coloring() {
    let model = crate::FactorGraph::new(crate::Labels::numbered(0, 3), &[2, 3, 3]).unwrap().build().unwrap();
    for method in ["lazy", "cftp"] {
        assert_exact(&model, &Options::method(method.parse().unwrap()), 20_000);
    }
}

#[test]
fn a_false_bound_is_an_error() {
    let model =
        Model::ising(&graph("cycle:4"), &Ising { coupling: 1.0, field: 0.5.into(), ..Ising::default() })
            .unwrap();
    let lazy = Lazy::new(sweeps(&model, 1, 1, 32), 0.3.into());
    let error = lazy.draw(Key::new(0, 0), 32, &mut Tally::default(), &Control::default()).unwrap_err();
    assert!(error.to_string().contains("the mixing bound is false"));
}

#[test]
fn hubs_with_hundreds_of_colors_have_their_law() {
    // The centre's colour and one leaf's are uniform among distinct pairs.
    let star = LabelledGraph::from_edges(41, (1..41).map(|leaf| (0, leaf))).unwrap();
    for q in [44, 252, 300] {
        let draws =
            sample_with(&Model::coloring(&star, q).unwrap(), 60_000, 1, &by_sweeps(), &Control::default())
                .unwrap();
        let cells = (0..draws.rows.len()).flat_map(|row| {
            [
                draws.rows.get(row, 0) / 4,
                (draws.rows.get(row, 7) - draws.rows.get(row, 0)).rem_euclid(q as i32),
            ]
        });
        let law = Law::from_weights(
            (0..q as i32 / 4).flat_map(|centre| (1..q as i32).map(move |gap| (vec![centre, gap], 1.0))),
        );
        assert_eq!(law.test(&crate::Rows::new(2, crate::Values::I32(cells.collect())).unwrap()), Ok(()));
    }
}

#[test]
fn one_large_row_is_made_of_exact_components() {
    for model in models() {
        crate::testing::assert_exact_across_sites(&model, |system| {
            let (kernel, control) = (kernel::heat_bath(system, 1), Control::default());
            let mut lanes = kernel.begin(kernel::Start::Absent);
            for index in 0..40 {
                lanes
                    .sweep(kernel::Sweep::new(Key::new(5, 0), index, &control).ramped(Ramp { stages: 4 }))
                    .unwrap();
            }
            lanes.rows(1, Key::new(5, 0), &control)
        });
    }
}

#[test]
fn rows_are_the_same_everywhere() {
    let weak = Ising { coupling: 0.1, field: 0.2.into(), ..Ising::default() };
    let cases = [
        (Model::coloring(&graph("gnp:300,0.03"), 40), 200),
        (Model::coloring(&graph("regular:50,4"), 254), 200),
        (Model::coloring(&graph("regular:70000,3"), 9), 1),
        (Model::ising(&graph("torus:190x191"), &weak), 2),
        (Model::potts(&graph("grid:9x9"), &Potts::new(5, 0.3)), 100),
    ];
    for (model, rows) in cases {
        assert_reproducible(&model.unwrap(), &by_sweeps(), rows);
    }
}

#[test]
fn twice_the_degree_plus_one_colors_are_certified_in_the_worked_number_of_sweeps() {
    let plan = |text, q| {
        Plan::new(&Model::coloring(&graph(text), q).unwrap(), 1 << 20, &by_sweeps(), &Control::default())
    };
    // The published counts are for other draws of the graph and the stages.
    for (text, q, sweeps) in [
        ("regular:10000,3", 7, 96),
        ("regular:10000,4", 9, 126),
        ("regular:10000,4", 13, 35),
        ("regular:10000,6", 13, 188),
    ] {
        let part = &plan(text, q).unwrap().to_json()["parts"][0];
        assert!(
            part["certificate"] == "pointwise"
                && part["sweeps"].as_u64().unwrap().abs_diff(sweeps) <= sweeps / 10,
            "{part}"
        );
    }
    assert_eq!(plan("complete:201", 401).unwrap().to_json()["parts"][0]["certificate"], "dobrushin");
}

#[test]
fn an_influence_just_below_one_is_planned_within_the_budget() {
    let model = Model::potts(&graph("path:2"), &crate::Potts::new(3, 17.0)).unwrap();
    // The recursion looks at the control once a sweep, and its certified count is in the hundreds of millions.
    let looks = std::sync::atomic::AtomicU64::new(0);
    let control = Control::default()
        .with_poll(move || looks.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 20_000_000);
    assert!(crate::Request::new(&model).rows(1000).options(by_sweeps()).plan(&control).is_ok());
}

#[test]
fn refusals_say_what_would_work() {
    let refusal = |model: Model, options| match Plan::new(&model, 1, &options, &Control::default()) {
        Err(Error::OutOfReach(refusal)) => refusal.to_string(),
        _ => panic!("{model} was not refused"),
    };
    assert!(
        refusal(Model::coloring(&graph("regular:500,4"), 6).unwrap(), by_sweeps())
            .contains("certified from q = 9")
    );
    assert!(
        refusal(Model::coloring(&graph("cycle:100"), 9).unwrap(), with_epsilon(Epsilon::Fixed(0.3)))
            .contains("do not fit in memory")
    );
}

#[test]
fn dobrushins_certificate_is_used_when_the_ramps_outlast_the_planning() {
    // No ramp that this effort pays for tames the pointwise recursion so near the threshold.
    let options = Options { effort: 0.01, ..by_sweeps() };
    let model = Model::hard_core(&graph("torus:40x40"), 0.33).unwrap();
    let plan = Plan::new(&model, 1, &options, &Control::default()).unwrap();
    assert_eq!(plan.to_json()["parts"][0]["certificate"], "dobrushin");
}
