use super::doubling::{Doubling, HandOff};
use super::horizon::Times;
use super::*;
use crate::kernel::{Lanes, Start, Sweep};
use crate::method::{Sampler, Tally};
use crate::model::Block;
use crate::random::Key;
use crate::testing::{Dice, Law, assert_exact, assert_exact_across_sites, assert_reproducible, rows_of};
use crate::*;

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn doubling(model: &Model, kernel: &Arc<dyn Kernel>, first: f64, hand_off: Option<HandOff>) -> Doubling {
    Doubling::new(model.system().clone(), kernel.clone(), Times::new(first, usize::MAX), hand_off)
}

fn draw(sampler: &Doubling, key: Key, rows: usize, control: &Control) -> Block {
    sampler.draw(key, rows, &mut Tally::default(), control).unwrap()
}

/// Every kernel, each on models that exercise its branches.
fn cases() -> Vec<(Model, Arc<dyn Kernel>, &'static str)> {
    let mut dice = Dice::new(40);
    let signs = LabelledGraph::from_weighted_edges(
        5,
        [(0, 1, 1.0), (1, 2, -1.0), (2, 3, 0.5), (3, 4, -0.5), (0, 4, 1.0), (1, 3, 1.0), (1, 4, 1.0)],
    )
    .unwrap();
    let mut formula = FactorGraph::new(Labels::numbered(0, 6), &[2; 6]).unwrap();
    for clause in [
        [(0, true), (1, false), (2, true)],
        [(2, false), (3, true), (4, true)],
        [(4, false), (5, true), (0, true)],
    ] {
        formula.add_clause(&clause).unwrap();
    }
    let lists = [Some(vec![0, 1, 2, 3]), None, Some(vec![1, 2, 4, 5]), None];
    let models = [
        (
            Model::ising(
                &signs,
                &Ising { coupling: 0.4, field: vec![0.2, 0.0, -0.3, 0.2, 0.0].into(), ..Ising::default() },
            ),
            "bit-sliced",
        ),
        (Model::ising(&graph("complete:5"), &Ising { coupling: 0.2, ..Ising::default() }), "bit-sliced"),
        (Model::hard_core(&dice.graph(6, 3, 1.0, 1.0), vec![1.0, 0.7, 3.0, 1.0, 0.7, 0.7]), "bit-sliced"),
        (Model::two_spin(&graph("cycle:5"), 0.4, 1.5, 1.3), "bit-sliced"),
        (Ok(dice.ising(6, 0.7)), "logit"),
        (Model::two_spin(&graph("complete:4"), 0.9, 0.0, 2.4), "logit"),
        (Model::two_spin(&graph("path:5"), 0.8, 0.0, 1.5), "logit"),
        (Ok(dice.potts(4, 3, 0.9)), "race"),
        (Ok(dice.factor_graph(5, 3, 3, 0.2, 0.0)), "race"),
        (Ok(dice.factor_graph(5, 3, 3, 0.5, 0.03)), "race"),
        (formula.build(), "race"),
        (Model::coloring(&graph("cycle:4"), 5), "permutation"),
        (Model::list_coloring(&dice.graph(4, 1, 1.0, 1.0), 6, &lists), "permutation"),
        (
            Model::hard_core(
                &LabelledGraph::from_edges(6, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (2, 4), (4, 5)])
                    .unwrap(),
                2.5,
            ),
            "cliques",
        ),
        (
            Model::ising(&dice.graph(6, 30, -0.5, 0.3), &Ising { field: 0.2.into(), ..Ising::default() }),
            "cliques",
        ),
        (Model::matching(&graph("complete:4"), vec![0.5, 2.0, 1.0, 0.3, 1.5, 0.8]), "stars"),
        (Model::matching(&graph("grid:2x3"), 1.7), "stars"),
        (
            Model::matching(
                &LabelledGraph::from_edges(
                    9,
                    [(0, 3), (0, 4), (0, 5), (0, 6), (0, 7), (7, 8), (6, 7), (5, 6)],
                )
                .unwrap(),
                3.0,
            ),
            "stars",
        ),
    ];
    let case = |(model, name): (Result<Model>, &'static str)| {
        let model = model.unwrap();
        let kernel: Arc<dyn Kernel> = match name {
            "permutation" => Arc::new(Permutation::new(model.system())),
            "cliques" => Arc::new(Cliques::new(model.system()).unwrap()),
            "stars" => Arc::new(Stars::new(model.system()).unwrap()),
            _ => kernel::bounding(
                model.system(),
                if name == "logit" && model.name() == "ising" { 32 } else { 512 },
            ),
        };
        assert_eq!(kernel.name(), name, "{model}");
        (model, kernel, name)
    };
    models.map(case).into()
}

#[test]
fn every_kernel_has_its_law() {
    for (model, kernel, name) in cases() {
        for (control, rows) in [
            (Control::default(), 6_000 * kernel.lanes().clamp(8, 64)),
            (Control::default().with_coarse_comparisons(), 12_000),
        ] {
            let sampler = doubling(&model, &kernel, 4.0, None);
            let rows = rows_of(&model, rows, |key| draw(&sampler, key, kernel.lanes(), &control));
            assert_eq!(Law::of(&model).test(&rows), Ok(()), "{name} on {model}, coarse: {}", control.coarse);
        }
    }
}

#[test]
fn rows_do_not_depend_on_the_first_horizon() {
    for (model, kernel, name) in cases() {
        for (block, control) in
            (0..6).zip([Control::default(), Control::default().with_coarse_comparisons()].iter().cycle())
        {
            let rows = |first| {
                draw(
                    &doubling(&model, &kernel, first, None),
                    Key::new(7, 0).block(block),
                    kernel.lanes(),
                    control,
                )
            };
            assert!(rows(1.0) == rows(3.0) && rows(1.0) == rows(50.0), "{name} on {model}");
        }
    }
}

#[test]
fn the_notes_of_failed_horizons_change_no_row() {
    let with_fields = Ising { coupling: 0.4, field: 0.02.into(), ..Ising::default() };
    let models = [
        Model::potts(&graph("torus:9x8"), &Potts::new(3, 1.0)),
        Model::potts(&graph("torus:4x4x5"), &Potts::new(3, 0.55)),
        Model::ising(&graph("grid:20x17"), &with_fields),
    ];
    for model in models.map(Result::unwrap) {
        let magnet = Arc::new(kernel::Ferromagnet::new(model.system()).unwrap());
        let kernel: Arc<dyn Kernel> = Arc::new(kernel::RandomCluster::new(magnet, 1000));
        for key in (0..50).map(|block| Key::new(7, 0).block(block)) {
            let row = |first| draw(&doubling(&model, &kernel, first, None), key, 1, &Control::default());
            assert_eq!(row(1.0), row(200.0), "{model}");
        }
    }
}

#[test]
fn a_pilot_that_levels_off_is_ended_early_and_one_that_is_only_slow_is_not() {
    let plan = |name, coupling| {
        let model = Model::ising(&graph(name), &Ising { coupling, ..Ising::default() }).unwrap();
        Plan::new(&model, 1000, &Options::method(Method::CFTP), &Control::default())
    };
    assert!(plan("path:2", 4.0).is_ok());
    let refusal = plan("torus:8x8", 1.0).unwrap_err().to_string();
    assert!(refusal.contains("had not coalesced after 16384 sweeps"), "{refusal}");
}

#[test]
fn a_row_that_takes_thousands_of_times_the_forecast_is_finished() {
    // The two chains of this pair meet once in some 10,000 sweeps, and the forecast is one sweep.
    let model = Model::ising(&graph("path:2"), &Ising { coupling: 5.0, ..Ising::default() }).unwrap();
    let options = &Options::default();
    let control = &Control::default();
    let system = model.system();
    let problem = Problem { system, rows: 1, options, parts: 1, memory: 0, budget: 0.0, best: None, control };
    let offer = super::pilot::offer(&problem, kernel::bounding(system, 1), 1.0, 1.0, None);
    let block =
        (offer.build)(control).unwrap().draw(Key::new(1, 0), 1, &mut Tally::default(), control).unwrap();
    assert_eq!(block.column(0), block.column(1));
}

#[test]
fn a_hand_off_is_exact() {
    for (model, kernel, name) in cases() {
        let plan =
            Plan::new(&model, 512, &Options::method(Method::ELIMINATION), &Control::default()).unwrap();
        let (sampler, mut tally) = (
            doubling(&model, &kernel, 1.0, Some(HandOff::new(2, plan.partition().parts[0].offer.clone()))),
            Tally::default(),
        );
        let rows = rows_of(&model, 40_000, |key| {
            sampler.draw(key, kernel.lanes(), &mut tally, &Control::default()).unwrap()
        });
        assert!(tally.handoffs > 4_000, "{name} on {model}");
        assert_eq!(Law::of(&model).test(&rows), Ok(()), "{name} on {model}");
    }
}

#[test]
fn the_planned_method_has_the_law_with_clamps_and_components() {
    let mut dice = Dice::new(41);
    assert_exact(
        &dice.ising(7, 0.6).given([(0, 1), (3, 1)]).unwrap(),
        &Options::method(Method::CFTP),
        60_000,
    );
    assert_exact(
        &dice.factor_graph(6, 3, 3, 0.2, 0.0).given([(1, 1)]).unwrap(),
        &Options::method(Method::CFTP),
        60_000,
    );
    assert_exact(
        &Model::coloring(&graph("path:5"), 4).unwrap().given([(2, 3)]).unwrap(),
        &Options::method(Method::CFTP),
        20_000,
    );
}

#[test]
fn one_large_row_is_made_of_exact_components() {
    let mut dice = Dice::new(42);
    let ring =
        Model::ising(&graph("cycle:6"), &Ising { coupling: -0.4, field: 0.3.into(), ..Ising::default() })
            .unwrap();
    for model in [
        ring,
        dice.potts(4, 3, 0.8),
        dice.ising(6, 0.5),
        Model::hard_core(&dice.graph(6, 2, 1.0, 1.0), 0.9).unwrap(),
    ] {
        for control in [Control::default(), Control::default().with_coarse_comparisons()] {
            assert_exact_across_sites(&model, |system| {
                let kernel = kernel::bounding(system, 1);
                assert_eq!(kernel.lanes(), 1);
                draw(
                    &Doubling::new(system.clone(), kernel, Times::new(8.0, 1), None),
                    Key::new(1, 0),
                    1,
                    &control,
                )
            });
        }
    }
}

#[test]
fn rows_are_the_same_everywhere() {
    let mut dice = Dice::new(43);
    let ising = Ising { coupling: 0.25, ..Ising::default() };
    let cases = [
        (Model::ising(&graph("torus:9x10"), &ising), 1500),
        (Model::ising(&graph("torus:190x191"), &ising), 1),
        (Ok(dice.ising(200, 0.4)), 100),
        (Ok(dice.potts(100, 4, 0.7)), 100),
        (Ok(dice.potts(3000, 3, 0.7)), 2),
        (Model::matching(&graph("regular:100,3"), 1.6), 20),
        (Model::hard_core(&graph("triangular:9x9"), 0.6), 20),
    ];
    for (model, rows) in cases {
        assert_reproducible(&model.unwrap(), &Options::method(Method::CFTP), rows);
    }
}

#[test]
fn contradictions_are_found_and_frozen_chains_refused() {
    let run = |model: Model| {
        sample_with(&model, 100, 0, &Options::method(Method::CFTP), &Control::default()).unwrap_err()
    };
    let frozen = run(Model::ising(&graph("complete:20"), &Ising::default()).unwrap());
    assert!(
        matches!(&frozen, Error::OutOfReach(message) if message.to_string().contains("works, and auto would find it")),
        "{frozen}"
    );
    let mut formula = FactorGraph::new(Labels::numbered(0, 3), &[2; 3]).unwrap();
    formula.add_table(&[0, 1, 2], &[0.0; 8]).unwrap();
    assert!(matches!(run(formula.build().unwrap()), Error::Infeasible(_)));
}

/// The harness must catch the ways of getting coupling from the past wrong.
mod mistakes {
    use super::*;

    /// One row at a time of a small model whose time to coalesce says much about its row.
    struct Bench {
        model: Model,
        kernel: Arc<dyn Kernel>,
        control: Control,
    }

    impl Bench {
        fn new() -> Self {
            let model =
                Model::list_coloring(&graph("path:3"), 4, &[Some(vec![0, 1, 3]), None, Some(vec![0, 1, 2])])
                    .unwrap();
            Self { kernel: Arc::new(Permutation::new(model.system())), model, control: Control::default() }
        }

        /// Applies the sweeps with these indices, and says whether the lanes are then decided.
        fn apply(&self, lanes: &mut dyn Lanes, key: Key, indices: impl Iterator<Item = u32>) -> bool {
            indices.map(|index| lanes.sweep(Sweep::new(key, index, &self.control)).unwrap()).last() == Some(0)
        }

        fn attempt(&self, key: Key, horizon: u32) -> Option<Block> {
            let mut lanes = self.kernel.begin(Start::Unknown);
            self.apply(&mut *lanes, key, (1..=horizon).rev()).then(|| lanes.rows(1, key, &self.control))
        }

        /// The least horizon that coalesces, with its row.
        fn timed(&self, key: Key) -> (u32, Block) {
            (1..).find_map(|horizon| Some((horizon, self.attempt(key, horizon)?))).unwrap()
        }

        fn passes(&self, draw: impl FnMut(Key) -> Block) -> bool {
            Law::of(&self.model).test(&rows_of(&self.model, 200_000, draw)).is_ok()
        }
    }

    fn attempts(key: Key) -> impl Iterator<Item = Key> {
        std::iter::successors(Some(key), |key| Some(key.next_attempt()))
    }

    #[test]
    fn the_harness_rejects_skipping_decided_sites() {
        let model = Dice::new(44).ising(5, 0.8);
        let (system, control) = (model.system(), Control::default());
        let (views, own) = (system.log_odds().unwrap(), system.sites().map(crate::model::LogOdds::of_site));
        let attempt = |key: Key, horizon: u32, skip: bool| {
            let mut state: [Option<u16>; 5] = [None; 5];
            for sweep in (1..=horizon).rev() {
                let mut bits =
                    random::Bits::new(key.address(random::Purpose::Update, sweep, 0), control.simd);
                for (v, u) in (0..5).map(|v| (v, bits.unit())) {
                    let end = |pick: fn(f64, f64) -> f64| {
                        let term = |given: [f64; 2], u: usize| {
                            state[u].map_or(pick(given[0], given[1]), |value| given[value as usize])
                        };
                        own[v].given[0]
                            + system
                                .links(v)
                                .map(|link| term(views[link.view].given, link.neighbor))
                                .sum::<f64>()
                    };
                    let [low, high] = [f64::min, f64::max].map(|pick| (u / (1.0 - u)).ln() < end(pick));
                    state[v] = state[v].filter(|_| skip).or((low == high).then_some(low.into()));
                }
            }
            let mut block = Block::new(5, 1);
            block.set_row(0, state.into_iter().collect::<Option<Vec<_>>>()?);
            Some(block)
        };
        for skip in [false, true] {
            let rows = rows_of(&model, 30_000, |key| {
                (0..).find_map(|doublings| attempt(key, 1 << doublings, skip)).unwrap()
            });
            assert_eq!(Law::of(&model).test(&rows).is_err(), skip);
        }
    }

    #[test]
    fn the_harness_rejects_each_and_passes_the_right_way() {
        let bench = Bench::new();
        assert!(bench.passes(|key| bench.timed(key).1));
        let fresh_numbers = |key| {
            attempts(key).zip(0..).find_map(|(key, doublings)| bench.attempt(key, 1 << doublings)).unwrap()
        };
        assert!(!bench.passes(fresh_numbers));
        let forward = |key| {
            let mut lanes = bench.kernel.begin(Start::Unknown);
            (0..).find(|&index| bench.apply(&mut *lanes, key, index..=index));
            lanes.rows(1, key, &bench.control)
        };
        assert!(!bench.passes(forward));
        let retry = |key| attempts(key).find_map(|key| bench.attempt(key, 2)).unwrap();
        assert!(!bench.passes(retry));
        let other_sampler_directly =
            |key: Key| bench.attempt(key, 2).unwrap_or_else(|| bench.timed(key.next_attempt()).1);
        assert!(!bench.passes(other_sampler_directly));
        let first_to_finish =
            |key| attempts(key).take(2).map(|key| bench.timed(key)).min_by_key(|run| run.0).unwrap().1;
        assert!(!bench.passes(first_to_finish));
        let mut kept = Vec::new();
        let slowest_lanes_dropped = |key| {
            if kept.is_empty() {
                let mut lanes: Vec<_> =
                    attempts(key).take(64).map(|key| bench.timed(key)).enumerate().collect();
                lanes.sort_by_key(|(_, run)| run.0);
                lanes.truncate(56);
                lanes.sort_by_key(|(lane, _)| *lane);
                kept = lanes;
            }
            kept.pop().unwrap().1.1
        };
        assert!(!bench.passes(slowest_lanes_dropped));
    }
}
