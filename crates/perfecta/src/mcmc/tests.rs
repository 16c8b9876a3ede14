use super::*;
use crate::testing::{Dice, Law};
use crate::{Draws, Ising, LabelledGraph, Request, Values};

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
        let request = Request::new(&coloring("cycle:3", q)).mcmc(with_chain(Length::Sweeps(9), chain));
        request.plan(&Control::default()).unwrap().notes().map(String::from).collect::<Vec<_>>()
    };
    assert!(notes(3, "sweep")[0].contains("not irreducible: it is frozen"));
    assert!(notes(4, "sweep").is_empty() && notes(3, "flip").is_empty());
}
