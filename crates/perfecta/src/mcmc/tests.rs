use super::*;
use crate::testing::{Dice, Law};
use crate::{Draws, Ising, LabelledGraph, Potts, Request, Values};

fn run(model: &Model, rows: u64, mcmc: &Mcmc) -> Result<Draws> {
    Request::new(model).rows(rows).mcmc(mcmc.clone()).sample(1)
}

fn with_chain(length: Length, chain: &str) -> Mcmc {
    Mcmc { chain: Some(chain.into()), ..Mcmc::new(length) }
}

fn coloring(graph: &str, q: usize) -> Model {
    Model::coloring(&LabelledGraph::generate(graph).unwrap(), q).unwrap()
}

fn row(values: &[i8]) -> Option<Rows> {
    Rows::new(values.len(), Values::I8(values.into())).ok()
}

#[test]
fn certified_chains_are_close_and_short_ones_are_not() {
    let (ising, colors) = (Dice::new(50).ising(5, 0.3).given([(1, 1)]).unwrap(), coloring("path:3", 5));
    for (model, chain) in [
        (&ising, "sweep"),
        (&ising, "glauber"),
        (&colors, "sweep"),
        (&colors, "metropolis"),
        (&colors, "flip"),
    ] {
        let draws = run(model, 20_000, &with_chain(Length::Distance(1e-4), chain)).unwrap();
        assert!(!draws.receipt.exact && draws.receipt.parts[0]["certificate"].is_string());
        assert_eq!(Law::of(model).test(&draws.rows), Ok(()), "{chain} on {model}");
    }
    assert!(
        Law::of(&colors).test(&run(&colors, 20_000, &Mcmc::new(Length::Steps(3))).unwrap().rows).is_err()
    );
    assert!(matches!(
        run(&coloring("complete:5", 6), 1, &Mcmc::new(Length::Distance(0.1))),
        Err(Error::OutOfReach(_))
    ));
}

#[test]
fn chains_are_aperiodic_at_infinite_temperature() {
    let model =
        Model::ising(&LabelledGraph::generate("cycle:4").unwrap(), &Ising { beta: 0.0, ..Ising::default() })
            .unwrap();
    for chain in ["sweep", "glauber", "metropolis"] {
        let mcmc = Mcmc { start: row(&[1; 4]), thin: Some(16), ..with_chain(Length::Sweeps(16), chain) };
        assert_eq!(Law::of(&model).test(&run(&model, 8_000, &mcmc).unwrap().rows), Ok(()), "{chain}");
    }
}

#[test]
fn a_trajectory_moves_one_step_at_a_time_from_its_start() {
    let mcmc =
        Mcmc { start: row(&[0, 0, 0, 0]), thin: Some(1), ..with_chain(Length::Steps(0), "metropolis") };
    let model = coloring("cycle:4", 5);
    let rows = run(&model, 2_000, &mcmc).unwrap().rows;
    assert!(rows.row(0).eq([0; 4]) && model.log_weight(&rows).unwrap()[1999] == 0.0);
    assert!(
        (1..2_000).all(|time| rows.row(time).zip(rows.row(time - 1)).filter(|(a, b)| a != b).count() <= 1)
    );
    assert!(matches!(
        run(&model, 1, &Mcmc { start: mcmc.start, ..Mcmc::new(Length::Sweeps(1)) }),
        Err(Error::Invalid(_))
    ));
}

#[test]
fn a_frozen_chain_says_so() {
    let notes = |q, chain| {
        let request = Request::new(&coloring("cycle:3", q)).mcmc(with_chain(Length::Sweeps(90), chain));
        request.plan(&Control::default()).unwrap().notes().map(String::from).collect::<Vec<_>>()
    };
    assert!(notes(3, "sweep")[0].contains("not irreducible: it is frozen"));
    assert!(notes(4, "sweep").is_empty() && notes(3, "flip").is_empty());
}

/// The estimate in the receipt, and whether a note warns of it.
fn estimate(model: &Model, mcmc: Mcmc) -> (f64, bool) {
    let plan = Request::new(model).rows(100).mcmc(mcmc).plan(&Control::default()).unwrap();
    let is_warned = plan.notes().any(|note| note.contains("may not have mixed"));
    (plan.to_json()["parts"][0]["tv_estimate"].as_f64().unwrap(), is_warned)
}

#[test]
fn coupled_chains_tell_a_stuck_chain_from_a_mixed_one() {
    let graph = LabelledGraph::generate("complete:12").unwrap();
    let ising = |coupling| Model::ising(&graph, &Ising { coupling, ..Ising::default() }).unwrap();
    let potts = |coupling| Model::potts(&graph, &Potts::new(3, coupling)).unwrap();
    for chain in ["sweep", "glauber", "metropolis"] {
        let mcmc = with_chain(Length::Sweeps(60), chain);
        for cold in [ising(0.6), potts(1.2)] {
            // It stays in the phase of its start, which holds half of the mass or less.
            let (distance, is_warned) = estimate(&cold, mcmc.clone());
            assert!(distance >= 0.5 && is_warned, "{chain} on {cold}");
        }
        for hot in [ising(0.02), potts(0.04), coloring("petersen", 12)] {
            // The budget can end before the last lagged pairs have met, which leaves a share of a pair or two.
            let (distance, is_warned) = estimate(&hot, mcmc.clone());
            assert!(distance < 0.05 && !is_warned, "{chain} on {hot}");
        }
    }
}

#[test]
fn the_estimate_is_no_less_than_the_distance_of_a_short_run() {
    let ising = Ising { coupling: 0.5, ..Ising::default() };
    let model = Model::ising(&LabelledGraph::generate("cycle:5").unwrap(), &ising).unwrap();
    let law = Law::of(&model);
    for steps in [5, 20, 40] {
        let mcmc = Mcmc::new(Length::Steps(steps));
        let rows: Vec<_> = run(&model, 20_000, &mcmc).unwrap().rows.iter().collect();
        let share = |state: &[i32]| rows.iter().filter(|row| *row == state).count() as f64 / 20_000.0;
        let distance: f64 = law.states().map(|(state, chance)| (share(state) - chance).abs() / 2.0).sum();
        assert!(estimate(&model, mcmc).0 >= distance, "{steps}");
    }
}
