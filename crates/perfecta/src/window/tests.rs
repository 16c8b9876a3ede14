use super::*;
use crate::random::Key;
use crate::testing::{Dice, Law};
use crate::{Draws, Ising, LabelledGraph, Plan, Request, Rows, Run, SimdLevel, Spins};

fn edge() -> LabelledGraph {
    "infinite:1".parse::<Lattice>().unwrap().edge()
}

fn ising(coupling: f64) -> Model {
    Model::ising(&edge(), &Ising { coupling, ..Ising::default() }).unwrap()
}

fn hard_core(fugacity: f64) -> Model {
    Model::hard_core(&edge(), fugacity).unwrap()
}

fn on_lattice(lattice: &str, model: &Model) -> Result<Model> {
    Ok(model.clone().on_lattice(format!("infinite:{lattice}").parse()?))
}

fn planned(request: Request) -> Result<Plan> {
    let plan = request.plan(&Control::default())?;
    plan.check_reach().map(|()| plan)
}

fn window(lattice: &str, model: &Model, sides: &[usize], offset: &[i64], rows: u64) -> Result<Plan> {
    let request = Request::new(&on_lattice(lattice, model)?).rows(rows).window(sides);
    planned(if offset.is_empty() { request } else { request.offset(offset) })
}

fn only(model: &Model, columns: &[usize], rows: u64, options: &Options) -> Result<Plan> {
    planned(Request::new(model).rows(rows).options(options.clone()).only(columns))
}

/// Backward evaluation, whether or not it is the cheapest.
fn forced_backward(model: &Model, columns: &[usize], rows: u64, options: &Options) -> Option<Plan> {
    let finite = Arc::new(Finite::new(model, columns, options).unwrap()?);
    let piece = super::backward(model, columns, finite, 1e3 * rows as f64);
    Some(Plan::of_piece(Request::new(model).rows(rows).only(columns), piece))
}

impl Plan {
    fn sample(&self, seed: u64, control: &Control) -> Result<Draws> {
        let run = Run::new(self.clone(), seed, control)?;
        let (rows, tally) = run.collect(0..self.rows(), control, |_| {})?;
        Ok(Draws { rows, receipt: run.receipt(tally) })
    }
}

fn rows(plan: &Plan) -> Rows {
    plan.sample(5, &Control::default()).unwrap().rows
}

/// Asserts that the mean of a statistic of independent rows is within five standard errors, which are small.
#[track_caller]
fn assert_mean(rows: &Rows, expected: f64, statistic: impl Fn(&[i32]) -> f64) {
    let values: Vec<f64> = (0..rows.len()).map(|row| statistic(&rows.row(row).collect::<Vec<_>>())).collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let error =
        (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count / (count - 1.0)).sqrt();
    assert!((mean - expected).abs() < 5.0 * error && error < 1e-3, "{mean} +- {error}, not {expected}");
}

#[test]
fn windows_have_the_known_energy_and_densities() {
    let draw = |lattice, model| rows(&window(lattice, &model, &[128, 128], &[-70, 1 << 33], 300).unwrap());
    let density = |row: &[i32]| f64::from(row.iter().sum::<i32>()) / row.len() as f64;
    let inner = || (0..127 * 128).filter(|site| site % 128 < 127);
    // Onsager's energy, and Baxter's hard squares.
    assert_mean(&draw("2", ising(0.28)), -0.6429330218, |row| {
        -f64::from(inner().map(|site| row[site] * (row[site + 1] + row[site + 128])).sum::<i32>())
            / (127.0 * 127.0)
    });
    assert_mean(&draw("2", hard_core(1.0)), 0.2265708, density);
    // The high-temperature series of the triangular lattice, along the diagonal. It is good to five places here.
    let v = 0.1_f64.tanh();
    let series = v + (1.0 - v * v) * v * v * (2.0 + v * (4.0 + v * (10.0 + v * (22.0 + 56.0 * v))));
    assert_mean(&draw("triangular", ising(0.1)), series, |row| {
        f64::from(inner().map(|site| row[site] * row[site + 129]).sum::<i32>()) / (127.0 * 127.0)
    });
}

#[test]
fn a_window_of_the_line_has_the_law_of_the_transfer_matrix() {
    for (beta, gamma, lambda) in [(0.3, 1.2, 1.7_f64), (2.0, 1.5, 0.8), (0.7, 0.0, 1.3)] {
        let transfer = [[gamma, lambda.sqrt()], [lambda.sqrt(), beta * lambda]];
        let step = |[a, b]: [f64; 2]| transfer.map(|line| (line[0] * a + line[1] * b) / (a + b));
        let leading = (0..500).fold([1.0, 1.0], |vector, _| step(vector));
        let weights = (0..16).map(|code: usize| {
            let x = [0, 1, 2, 3].map(|site| code >> site & 1);
            let inner: f64 = x.windows(2).map(|pair| transfer[pair[0]][pair[1]]).product();
            (x.map(|value| value as i32).to_vec(), leading[x[0]] * inner * leading[x[3]])
        });
        let law = Law::from_weights(weights.filter(|(_, weight)| *weight > 0.0));
        let model = Model::two_spin(&edge(), beta, gamma, lambda).unwrap();
        assert_eq!(law.test(&rows(&window("1", &model, &[4], &[-18], 30_000).unwrap())), Ok(()));
        let coarse = Control::default().with_coarse_comparisons();
        let few = window("1", &model, &[4], &[], 1000).unwrap().sample(1, &coarse).unwrap();
        assert_eq!(law.test(&few.rows), Ok(()));
    }
}

#[test]
fn overlapping_windows_agree_on_any_processor() {
    let whole = rows(&window("2", &ising(0.33), &[40, 600], &[-25, -300], 3).unwrap());
    for (_, level) in SimdLevel::supported() {
        let part = window("2", &ising(0.33), &[7, 50], &[-3, -31], 2).unwrap();
        let draws = part.sample(5, &Control::default().with_simd(level).with_threads(3)).unwrap();
        for (row, column) in (0..2).flat_map(|row| (0..350).map(move |column| (row, column))) {
            assert_eq!(
                draws.rows.get(row, column),
                whole.get(row, (22 + column / 50) * 600 + 269 + column % 50)
            );
        }
        assert_eq!(part.columns().labels().get(51), "-2_-30");
    }
}

#[test]
fn forward_and_backward_evaluation_agree() {
    let field = Ising { coupling: -0.4, field: 0.3.into(), spins: Spins::ZeroOne, beta: 1.0 };
    let cases: [(_, _, &[usize]); 5] = [
        ("1", ising(0.8), &[1100]),
        ("2", ising(0.25), &[9, 40]),
        ("triangular", hard_core(0.6), &[20, 20]),
        ("3", Model::ising(&edge(), &field).unwrap(), &[5, 9, 6]),
        ("4", ising(0.05), &[6, 6, 6, 6]),
    ];
    for (lattice, model, sides) in cases {
        let axes: Vec<_> = sides.iter().map(|&side| (-19, side)).collect();
        let model = on_lattice(lattice, &model).unwrap();
        let mut infinite = evaluation(&model, &axes, 100, &Options::default(), &Control::default()).unwrap();
        // A short first horizon leaves many sites to be finished one by one.
        infinite.horizon = Some(6);
        let (key, control) = (Key::new(3, 4), Control::default());
        assert_eq!(infinite.draw(key, &control), infinite.draw_backward(key, &control), "{lattice}");
    }
    let sparse = rows(&window("8", &hard_core(0.02), &[2; 8], &[], 200).unwrap());
    // The density on the tree of degree 16. The lattice's squares change it only in the fifth place.
    assert_mean(&sparse, 0.01532, |row| f64::from(row.iter().sum::<i32>()) / 256.0);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    for model in [ising(0.6), hard_core(5.0), Model::two_spin(&edge(), 0.0, 0.0, 1.0).unwrap()] {
        assert!(matches!(window("2", &model, &[1, 1], &[], 1), Err(Error::OutOfReach(_))));
    }
    let uneven = Model::hard_core(&edge(), vec![1.0, 2.0]).unwrap();
    let bad = [
        window("9", &ising(0.1), &[1; 9], &[], 1),
        window("2", &ising(0.1), &[4], &[], 1),
        window("2", &ising(0.1), &[4, 0], &[], 1),
        window("2", &ising(0.1), &[usize::MAX, 2], &[], 1),
        window("2", &ising(0.1), &[4, 4], &[i64::MAX, 0], 1),
        window("2", &uneven, &[4, 4], &[], 1),
        window("2", &Model::coloring(&edge(), 9).unwrap(), &[4, 4], &[], 1),
    ];
    assert!(bad.into_iter().all(|window| matches!(window, Err(Error::Invalid(_)))));
}

#[test]
fn chosen_variables_have_their_marginal_law() {
    let mut dice = Dice::new(80);
    let hard = Model::hard_core(&dice.graph(7, 3, 1.0, 1.0), dice.numbers(7, 0.4, 1.5)).unwrap();
    let covers = Model::two_spin(&dice.graph(7, 2, 1.0, 1.0), 0.8, 0.0, 1.5).unwrap();
    for model in [dice.ising(7, 0.6).given([(2, 1)]).unwrap(), hard, covers, dice.potts(6, 3, 0.8)] {
        let (columns, mut weights) = ([5, 2, 0, 3], std::collections::BTreeMap::new());
        for (state, chance) in Law::of(&model).states() {
            *weights.entry(columns.map(|v| state[v]).to_vec()).or_insert(0.0) += chance;
        }
        let (law, options, control) = (Law::from_weights(weights), Options::default(), Control::default());
        assert_eq!(law.test(&rows(&only(&model, &columns, 30_000, &options).unwrap())), Ok(()), "{model}");
        // With room for five updates, most rows are finished forward, and the quick ones are not.
        let cramped = Options { memory: 5 * backward::UPDATE_BYTES, ..Options::default() };
        let coarse = control.with_coarse_comparisons();
        for (options, coarse_rows) in [(options, 4000), (cramped, 500)] {
            let Some(plan) = forced_backward(&model, &columns, 30_000, &options) else { continue };
            assert_eq!(law.test(&rows(&plan)), Ok(()), "{model}");
            let few = forced_backward(&model, &columns, coarse_rows, &options).unwrap();
            assert_eq!(law.test(&few.sample(1, &coarse).unwrap().rows), Ok(()));
        }
    }
}

#[test]
fn a_huge_model_is_evaluated_only_near_the_chosen_variables() {
    let model = Model::hard_core(&LabelledGraph::generate("torus:500x500").unwrap(), 0.5).unwrap();
    let only = |columns: &[usize]| only(&model, columns, 100, &Options::default());
    let draws = only(&[777, 778]).unwrap().sample(1, &Control::default()).unwrap();
    assert_eq!(draws.receipt.parts[0]["kernel"], "backward");
    assert!((0..100).all(|row| draws.rows.row(row).sum::<i32>() < 2));
    assert!(only(&[]).is_err() && only(&[7, 7]).is_err() && only(&[250_000]).is_err());
}

/// An ordered strip, in which three given neighbours decide variable 0 in 99 rows of 100.
fn shielded_strip() -> Model {
    let cold = Ising { coupling: 1.2, field: (-0.05).into(), ..Ising::default() };
    let strip = Model::ising(&LabelledGraph::generate("torus:8x1000").unwrap(), &cold).unwrap();
    strip.given([(1, 1), (999, 1), (1000, 1)]).unwrap()
}

#[test]
fn a_region_that_few_rows_consult_and_that_never_coalesces_is_drawn_whole() {
    let (options, control) = (Options::default(), Control::default());
    let finite = Finite::new(&shielded_strip(), &[0], &options).unwrap().unwrap();
    assert!(finite.pilot(1e6, &control).unwrap().is_some(), "a pilot of rows misses the region");
    let window = only(&shielded_strip(), &[0], 4000, &options).unwrap();
    let draws = window.sample(1, &control).unwrap();
    assert_eq!(draws.receipt.methods(), ["elimination"]);
    let law = Law::from_weights([(vec![-1], 0.008775), (vec![1], 0.991225)]);
    assert_eq!(law.test(&draws.rows), Ok(()));
}

#[test]
fn a_row_that_is_finished_forward_keeps_the_numbers_that_it_has_seen() {
    // Whether a row is quick says much about its value here, so fresh numbers for the slow rows would show.
    let model = Model::hard_core(&LabelledGraph::generate("path:2").unwrap(), 1.0).unwrap();
    let cramped = Options { memory: backward::UPDATE_BYTES, ..Options::default() };
    let window = forced_backward(&model, &[0], 5000, &cramped).unwrap();
    assert_eq!(Law::from_weights([(vec![0], 2.0), (vec![1], 1.0)]).test(&rows(&window)), Ok(()));
}

#[test]
fn components_without_a_chosen_variable_need_not_be_in_reach() {
    let dense = LabelledGraph::generate("regular:300,8").unwrap();
    let edges = dense.graph().edges().chain([(300, 301)]);
    let model = Model::hard_core(&LabelledGraph::from_edges(302, edges).unwrap(), 3.0).unwrap();
    let model = model.given([(5, 0)]).unwrap();
    let options = Options { effort: 0.01, ..Options::default() };
    let only = |columns: &[usize]| only(&model, columns, 5000, &options);
    let law = Law::from_weights([(vec![0, 0, 0], 1.0), (vec![1, 0, 0], 3.0), (vec![0, 0, 1], 3.0)]);
    assert_eq!(law.test(&rows(&only(&[301, 5, 300]).unwrap())), Ok(()));
    assert_eq!(rows(&only(&[5]).unwrap()).get(0, 0), 0);
    assert!(matches!(only(&[301, 7]), Err(Error::OutOfReach(_))));
}

#[test]
fn a_lattice_on_which_rare_sites_would_not_finish_is_refused() {
    // Most sites are decided in a few updates, but the updates can branch without end.
    assert!(matches!(window("8", &hard_core(0.14), &[1; 8], &[], 1), Err(Error::OutOfReach(_))));
}
