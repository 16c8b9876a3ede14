use super::*;
use crate::testing::{Dice, Law};
use crate::{Ising, LabelledGraph, Method, Rows, Values, sample, sample_many};

const NA: f64 = f64::NAN;

fn imputation(model: &Model, cells: &[f64]) -> Imputation<'static> {
    Imputation::new(model, cells, |row| format!("row {row}")).unwrap()
}

fn given(model: &Model, row: &[f64]) -> Model {
    let answers = row.iter().enumerate().filter(|(_, cell)| !cell.is_nan());
    model.given(answers.map(|(v, &cell)| (v, cell as i64))).unwrap()
}

fn table(rows: impl Iterator<Item = Vec<i32>>, width: usize) -> Rows {
    Rows::new(width, Values::I32(rows.flatten().collect())).unwrap()
}

/// Feasible rows, each of whose cells is missing with this chance.
fn masked(model: &Model, rows: u64, chance: f64, dice: &mut Dice) -> Vec<f64> {
    let states = sample(model, rows, 5).unwrap().rows;
    states
        .iter()
        .flatten()
        .map(|value| if dice.between(0.0, 1.0) < chance { NA } else { value.into() })
        .collect()
}

#[test]
fn each_row_is_completed_from_its_conditional_law() {
    let mut dice = Dice::new(1);
    let coloring = Model::coloring(&dice.graph(6, 3, 1.0, 1.0), 4).unwrap();
    let models = [dice.ising(9, 1.5), dice.potts(6, 3, 1.0), dice.factor_graph(7, 3, 4, 0.1, 0.2), coloring];
    for model in models {
        let width = model.labels().len();
        let cells = masked(&model, 4, 0.65, &mut dice);
        let fine = Control::default();
        let coarse = Control::default().with_coarse_comparisons();
        for (control, completions, options) in [
            (&fine, 3000, Options::default()),
            (&coarse, 600, Options::default()),
            (&fine, 3000, Options::method(Method::ELIMINATION)),
        ] {
            let imputation = imputation(&model, &cells).completions(completions as u64).options(options);
            let rows = imputation.sample_with(1, control, |_| {}).unwrap().rows;
            for (row, answers) in cells.chunks(width).enumerate() {
                let own = table(rows.iter().skip(row * completions).take(completions), width);
                assert_eq!(Law::of(&given(&model, answers)).test(&own), Ok(()), "{model}: {answers:?}");
            }
        }
    }
}

/// Hiding cells of exact rows at random and completing them gives exact rows again, over hundreds of patterns.
#[test]
fn completing_exact_rows_keeps_their_law() {
    let mut dice = Dice::new(2);
    let dense = Model::ising(&dice.graph(8, 30, -0.6, 0.6), &Ising::default()).unwrap();
    for model in [dense, dice.factor_graph(6, 3, 4, 0.1, 0.1)] {
        let cells = masked(&model, 12_000, 0.7, &mut dice);
        let draw = |threads| {
            imputation(&model, &cells)
                .sample_with(1, &Control::default().with_threads(threads), |_| {})
                .unwrap()
        };
        let draws = draw(1);
        assert_eq!(Law::of(&model).test(&draws.rows), Ok(()), "{model}");
        assert!(
            draws
                .rows
                .iter()
                .flatten()
                .zip(&cells)
                .all(|(value, cell)| cell.is_nan() || *cell == f64::from(value))
        );
        assert_eq!(draw(3).rows, draws.rows);
    }
}

#[test]
fn equal_rows_get_independent_completions() {
    let model = Dice::new(3).potts(4, 3, 1.0);
    let row = [NA, 1.0, NA, NA];
    for options in [Options::default(), Options::method(Method::CFTP)] {
        let imputation = imputation(&model, &row.repeat(4000)).completions(2).options(options);
        let draws = imputation.sample_with(1, &Control::default(), |_| {}).unwrap();
        assert_eq!(Law::of(&given(&model, &row)).test(&draws.rows), Ok(()));
        assert_eq!(draws.receipt.parts[0]["rows"], 4000);
    }
}

/// The rows differ only in answers that the missing variables do not depend on.
#[test]
fn different_rows_with_one_conditional_law_get_independent_completions() {
    let ising = Ising { coupling: 0.4, field: 0.2.into(), ..Ising::default() };
    let model = Model::ising(&LabelledGraph::generate("path:17").unwrap(), &ising).unwrap();
    let far = |row: usize| (0..13).map(move |bit| if row >> bit & 1 == 1 { 1.0 } else { -1.0 });
    let cells: Vec<f64> = (0..8192).flat_map(|row| [NA, NA, NA, 1.0].into_iter().chain(far(row))).collect();
    let draws = imputation(&model, &cells).sample_with(1, &Control::default(), |_| {}).unwrap();
    let near = table(draws.rows.iter().map(|row| row[..4].to_vec()), 4);
    let short = Model::ising(&LabelledGraph::generate("path:4").unwrap(), &ising).unwrap();
    assert_eq!(Law::of(&short.given([(3, 1)]).unwrap()).test(&near), Ok(()));
}

#[test]
fn weights_past_the_range_of_floats_keep_their_law() {
    let ising = Ising { coupling: 900.0, field: 0.3.into(), ..Ising::default() };
    let model = Model::ising(&LabelledGraph::generate("path:4").unwrap(), &ising).unwrap();
    let row = [1.0, NA, NA, -1.0];
    let draws =
        imputation(&model, &row).completions(4000).sample_with(1, &Control::default(), |_| {}).unwrap();
    assert_eq!(Law::of(&given(&model, &row)).test(&draws.rows), Ok(()));
}

#[test]
fn the_first_row_that_fails_is_named() {
    let model = Model::coloring(&LabelledGraph::generate("path:3").unwrap(), 2).unwrap();
    let failure = |model: &Model, rows: &[[f64; 3]], options: Options| {
        let imputation = Imputation::new(model, rows.as_flattened(), |row| format!("row {row}"));
        imputation
            .and_then(|own| own.options(options).sample_with(1, &Control::default(), |_| {}))
            .unwrap_err()
    };
    for wrong in [[0.0, NA, 1.0], [1.0, 1.0, NA], [0.0, 0.0, 1.0]] {
        let error = failure(&model, &[[NA, 1.0, NA], wrong, [NA, 0.0, 0.0]], Options::default());
        assert!(matches!(&error, Error::Infeasible(reason) if reason.starts_with("row 1: ")), "{error}");
    }
    let error = failure(&model, &[[NA; 3], [NA, 0.5, NA]], Options::default());
    assert_eq!(error.to_string(), "row 1: variable 1 has no value 0.5");
    let error = failure(&model.given([(0, 1)]).unwrap(), &[[0.0, NA, NA]], Options::default());
    assert_eq!(error, Error::Infeasible("row 0: variable 0 is 0, but it is given as 1".into()));
    let error = failure(&model, &[[0.0, 1.0, 0.0], [NA; 3]], Options::method(Method::CLUSTER));
    assert!(
        matches!(&error, Error::OutOfReach(refusal) if refusal.summary.starts_with("row 1: ")),
        "{error}"
    );
}

#[test]
fn equal_items_of_a_list_get_independent_rows_on_any_threads() {
    let model = Dice::new(4).ising(3, 1.0);
    let requests = vec![Request::new(&model).rows(2); 2000];
    let draw = |threads| sample_many(&requests, 1, &Control::default().with_threads(threads)).unwrap();
    let all = draw(3);
    // Each item's first row, and then each one's second.
    let rows = (0..2).flat_map(|row| all.iter().map(move |draws| draws.rows.row(row).collect()));
    assert_eq!(Law::of(&model).test(&table(rows, 3)), Ok(()));
    assert!(draw(1).iter().zip(&all).all(|(a, b)| a.rows == b.rows && a.receipt == b.receipt));
    assert_eq!(all[7].receipt.item, Some(7));
    let request = Request::new(&model).rows(500);
    let pair = sample_many(&[request.clone(), request.clone()], 1, &Control::default()).unwrap();
    assert_eq!(request.clone().item(1).sample(1).unwrap().rows, pair[1].rows);
    assert_ne!(request.sample(1).unwrap().rows, pair[0].rows);
}
