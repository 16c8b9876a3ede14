use super::walk::Walk;
use super::*;
use crate::Method;
use crate::testing::{Dice, Law, assert_exact, assert_reproducible, rows_of};
use crate::{Epsilon, Error, Ising, LabelledGraph, Model, Options, Plan, kernel};

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn by_chain(chain: &str, epsilon: f64) -> Options {
    Options { chain: Some(chain.into()), epsilon: Epsilon::Fixed(epsilon), ..Options::default() }
}

/// Couplings of about equal size and random signs, on the pairs that `is_joined` picks.
fn glass(variables: usize, size: f64, is_joined: impl Fn(usize, usize) -> bool) -> Model {
    let mut dice = Dice::new(7);
    let pairs = (0..variables).flat_map(|v| (0..v).map(move |u| (u, v))).filter(|&(u, v)| is_joined(u, v));
    let edges = pairs.map(|(u, v)| (u, v, size * dice.between(0.9, 1.1) * [-1.0, 1.0][dice.below(2)]));
    Model::ising(&LabelledGraph::from_weighted_edges(variables, edges).unwrap(), &Ising::default()).unwrap()
}

#[test]
fn every_chain_is_exact_when_the_correction_fires_often() {
    let mut dice = Dice::new(40);
    let lists = [Some(vec![0, 3]), None, Some(vec![1, 2, 3])];
    let cases = [
        ("flip", Model::list_coloring(&graph("path:3"), 4, &lists)),
        ("metropolis", Model::list_coloring(&graph("path:2"), 4, &lists[1..])),
        ("star", Model::coloring(&graph("complete:4"), 5).and_then(|model| model.given([(1, 2)]))),
        ("drag", Model::hard_core(&graph("cycle:5"), 1.3)),
        ("jerrum-sinclair", Model::matching(&graph("cycle:4"), 1.2)),
        ("jerrum-sinclair", Model::matching(&graph("path:4"), 0.6)),
        ("glauber", Model::hard_core(&graph("complete:4"), dice.numbers(4, 0.5, 1.5))),
        ("glauber", Ok(glass(5, 0.12, |_, _| true))),
        ("glauber", Ok(dice.potts(2, 3, 0.7))),
    ];
    for (chain, model) in cases {
        let receipt = assert_exact(&model.unwrap(), &by_chain(chain, 0.3), 10_000).receipt;
        assert!(receipt.corrections > 3000 && receipt.parts[0]["chain"] == chain, "{receipt:?}");
    }
}

/// Certificates are loose, so this takes the fewest steps that the exact law allows, where the bias is plain to see.
#[test]
fn the_correction_mends_each_chain_when_it_is_stopped_early() {
    let (control, options) = (&Control::default(), &by_chain("glauber", 0.3));
    let (coloring, hard_core) =
        (Model::coloring(&graph("path:3"), 3).unwrap(), Model::hard_core(&graph("cycle:5"), 1.5).unwrap());
    let on_colorings = ["flip", "carlson-vigoda", "star", "metropolis"].map(|chain| (chain, &coloring));
    for (chain, model) in on_colorings
        .into_iter()
        .chain(["drag", "jerrum-sinclair", "glauber"].map(|chain| (chain, &hard_core)))
    {
        let system = model.system();
        let problem =
            Problem { system, rows: 1, options, parts: 1, memory: 1 << 30, budget: 0.0, best: None, control };
        let lazy = |steps| {
            let (chain, brute_force) =
                (kernel::chain(chain, system).unwrap().unwrap().into(), BruteForce::new(&problem).unwrap());
            let start = crate::chain::feasible_state(system, control).unwrap().unwrap();
            Lazy::new(Walk { system: system.clone(), chain, start, steps, brute_force }, 0.3.into())
        };
        let (lazy, law) =
            ((1..).map(lazy).find(|lazy| lazy.rough_thresholds(control).is_ok()).unwrap(), Law::of(model));
        let mended = rows_of(model, 40_000, |key| lazy.draw(key, 2, &mut Tally::default(), control).unwrap());
        assert_eq!(law.test(&mended), Ok(()), "{chain}");
        assert!(
            law.test(&rows_of(model, 40_000, |key| lazy.proposal.propose(key, 2, control).unwrap())).is_err(),
            "{chain}"
        );
    }
}

#[test]
fn the_planner_finds_each_chain_where_nothing_else_reaches() {
    let cases = [
        (Model::coloring(&graph("regular:1000,4"), 8), "vigoda"),
        (Model::coloring(&graph("regular:1000,3"), 5), "star"),
        (Model::coloring(&graph("regular:300,6"), 12), "vigoda"),
        (Model::coloring(&graph("regular:300,6"), 11), "carlson-vigoda"),
        (Ok(glass(200, 0.014, |_, _| true)), "spectral-width"),
        (Ok(glass(300, 0.015, |u, v| u < 150 && v >= 150)), "two-block"),
        (Model::matching(&graph("torus:20x20"), 1.0), "jerrum-sinclair"),
        (Model::hard_core(&graph("regular:60,3"), 2.0), "uniqueness"),
    ];
    for (model, certificate) in cases {
        let plan =
            Plan::new(&model.unwrap(), 4, &Options::method(Method::LAZY), &Control::default()).unwrap();
        assert_eq!(plan.to_json()["parts"][0]["certificate"], certificate);
    }
}

#[test]
fn rows_of_chains_are_the_same_everywhere() {
    assert_reproducible(&glass(150, 0.012, |_, _| true), &by_chain("glauber", Epsilon::NEGLIGIBLE), 8);
    assert_reproducible(&glass(300, 0.015, |u, v| u < 150 && v >= 150), &Options::method(Method::LAZY), 20);
    assert_reproducible(
        &Model::coloring(&graph("regular:60,4"), 8).unwrap(),
        &Options::method(Method::LAZY),
        6,
    );
}

#[test]
fn counts_out_of_reach_are_stated() {
    let refusal = |model: crate::Result<Model>, options: Options| match Plan::new(
        &model.unwrap(),
        1,
        &options,
        &Control::default(),
    ) {
        Err(Error::OutOfReach(refusal)) => refusal.to_string(),
        _ => panic!("the model was not refused"),
    };
    let (cubic, lazy) = (graph("regular:100,3"), Options::method(Method::LAZY));
    let bipartite =
        LabelledGraph::from_edges(100, (0..250).map(|edge| (edge / 5, 50 + (edge / 5 + edge % 5) % 50)))
            .unwrap();
    let cases = [
        (
            Model::hard_core(&cubic, 3.0),
            lazy.clone(),
            ["unique with gap 0.073", "steps of the glauber chain, which is out of reach"],
        ),
        (Model::hard_core(&cubic, 3.999_999), lazy.clone(), ["up-to-3 unique with gap", "out of reach"]),
        (Model::hard_core(&cubic, 5.0), lazy.clone(), ["is not up-to-3 unique", "slope 1.05"]),
        (
            Model::coloring(&bipartite, 9),
            lazy,
            ["the triangle-free certificate holds for 10^20.7 steps", "out of reach"],
        ),
        (
            Model::coloring(&cubic, 5),
            by_chain("flip", Epsilon::NEGLIGIBLE),
            ["flip chain needs more colours", "11/6"],
        ),
        (
            Model::hard_core(&cubic, 0.1),
            by_chain("star", Epsilon::NEGLIGIBLE),
            ["star chain has no certificate", "kind of model"],
        ),
    ];
    for (model, options, phrases) in cases {
        let message = refusal(model, options);
        assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{message}");
    }
}

fn advice(model: crate::Result<Model>, options: &Options) -> String {
    let plan = crate::Request::new(&model.unwrap())
        .rows(1)
        .options(options.clone())
        .plan(&Control::default())
        .unwrap();
    plan.parts()
        .last()
        .unwrap()
        .advice
        .iter()
        .map(|advice| advice.describe(Default::default()))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn advice_names_the_chains_that_reach_further_than_sweeps() {
    let (quartic, lazy) = (graph("regular:500,4"), Options::method(Method::LAZY));
    let colorings = || Model::coloring(&quartic, 6);
    assert!(advice(colorings(), &lazy).contains("from q = 9, and the flip chain at q = 8"));
    // One clamp is enough to bring the spectral radius of the influences below 1.
    let clamped = |q| Model::coloring(&quartic, q).and_then(|model| model.given([(0, 1)]));
    assert!(advice(clamped(6), &lazy).contains("sweeps are certified from q = 8"));
    assert_eq!(advice(clamped(8), &by_chain("sweep", Epsilon::NEGLIGIBLE)), "");
    assert!(!advice(colorings(), &by_chain("sweep", Epsilon::NEGLIGIBLE)).contains("flip"));

    let advice = advice(Ok(glass(60, 0.1, |_, _| true)), &lazy);
    let (_, rest) = advice.split_once("the glauber chain with ").expect(&advice);
    let factor: f64 = rest.split(' ').next().unwrap().parse().unwrap();
    let plan = |factor: f64| Plan::new(&glass(60, 0.1 * factor, |_, _| true), 1, &lazy, &Control::default());
    assert!(plan(factor).is_ok() && plan(1.15 * factor).is_err(), "{advice}");
}

#[test]
fn the_guarantee_is_exact_only_if_the_last_state_fits() {
    let model = Model::hard_core(&graph("cycle:31"), 0.1).unwrap();
    for (states, fits) in [(1 << 31, true), ((1 << 31) - 1, false)] {
        let options = Options { memory: 256 * states, ..Options::method(Method::LAZY) };
        let plan = Plan::new(&model, 1, &options, &Control::default()).unwrap().to_json();
        assert_eq!(plan["parts"][0]["guarantee"].as_str().unwrap().starts_with("exact"), fits);
    }
}
