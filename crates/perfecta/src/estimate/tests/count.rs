use std::f64::consts::PI;

use super::{graph, ising, table};
use crate::Method;
use crate::estimate::{Accuracy, Count, Estimator};
use crate::testing::{Dice, Law};
use crate::{Error, FactorGraph, Ising, LabelledGraph, Labels, Model, Options, Spins};

fn count(model: &Model) -> Count {
    Estimator::new(1).count(model, Accuracy::COUNT, |_| {}).unwrap()
}

/// Takes the rows of an estimate from one method, so that a test of the intervals is about them alone.
fn by_elimination(seed: u64) -> Estimator {
    Estimator { options: Options::method(Method::ELIMINATION), ..Estimator::new(seed) }
}

fn digits(model: crate::Result<Model>) -> String {
    count(&model.unwrap()).count.unwrap()
}

/// Kaufman's ln Z of the Ising ferromagnet on a square torus.
fn kaufman(side: usize, coupling: f64) -> f64 {
    let (n, twice) = (side as f64, 2.0 * coupling);
    let angle = |k: usize| match k {
        0 => twice + coupling.tanh().ln(),
        _ => (twice.cosh() / twice.tanh() - (PI * k as f64 / n).cos()).acosh(),
    };
    let product = |parity: usize, of: fn(f64) -> f64| {
        (0..side).map(|k| 2.0 * of(n * angle(2 * k + parity) / 2.0)).product::<f64>()
    };
    let sum: f64 = [0, 1].map(|parity| product(parity, f64::cosh) + product(parity, f64::sinh)).iter().sum();
    (sum / 2.0).ln() + n * n / 2.0 * (2.0 * twice.sinh()).ln()
}

#[test]
fn independent_sets_match_the_published_counts() {
    // OEIS A006506 and A027683.
    let grids = ["7", "63", "1234", "55447", "5598861", "1280128950", "660647962955", "770548397261707"];
    for (side, expected) in (2..).zip(grids.into_iter().chain(["2030049051145980050"])) {
        assert_eq!(digits(Model::hard_core(&graph(&format!("grid:{side}x{side}")), 1.0)), expected);
    }
    let tori = ["34", "743", "25531", "2406862", "464483559", "213256442503", "215560806324388"];
    for (side, expected) in (3..).zip(tori.into_iter().chain(["498819827260367617"])) {
        assert_eq!(digits(Model::hard_core(&graph(&format!("torus:{side}x{side}")), 1.0)), expected);
    }
    // The Petersen graph has 1, 10, 30, 30 and 5 independent sets of sizes 0 to 4.
    assert_eq!(digits(Model::hard_core(&graph("petersen"), 1.0)), "76");
    assert_eq!(digits(Model::hard_core(&graph("petersen"), 1e6)), "5000030000030000010000001");
    assert_eq!(count(&Model::hard_core(&graph("petersen"), 0.5).unwrap()).count, None);
}

#[test]
fn colorings_matchings_and_formulas_are_counted_to_the_last_digit() {
    // OEIS A182406, up to six colours.
    for (q, expected) in [
        (3, ["18", "246", "7812", "580986"]),
        (4, ["84", "9612", "6000732", "20442892764"]),
        (5, ["260", "142820", "828850160", "50820390410180"]),
        (6, ["630", "1166910", "38128724910", "21977869327169310"]),
        (9, ["4104", "95004072", "111647093496192", "6660747304179593671944"]),
        (13, ["20748", "4067709516", "97963534144477872", "289814278376886365788686156"]),
    ] {
        let found =
            [2, 3, 4, 5].map(|side| digits(Model::coloring(&graph(&format!("grid:{side}x{side}")), q)));
        assert_eq!(found, expected);
    }
    for q in 1..=10i64 {
        let rest = [1, -12, 67, -230, 529, -814, 775, -352].iter().fold(0, |sum, term| sum * q + term);
        assert_eq!(
            digits(Model::coloring(&graph("petersen"), q as usize)),
            (q * (q - 1) * (q - 2) * rest).to_string()
        );
    }
    // The matchings of a path are counted by a Fibonacci number.
    assert_eq!(digits(Model::matching(&graph("path:99"), 1.0)), "354224848179261915075");
    let mut formula = FactorGraph::new(Labels::numbered(1, 80), &[2; 80]).unwrap();
    formula.add_clause(&(0..14).map(|v| (v, v % 3 == 0)).collect::<Vec<_>>()).unwrap();
    assert_eq!(digits(formula.build()), (((1u128 << 14) - 1) << 66).to_string());
}

#[test]
fn the_enclosure_holds_the_sum_over_all_states() {
    let mut dice = Dice::new(1);
    let quadratic =
        Model::quadratic(&dice.graph(6, 4, -1.0, 1.0), &[0.3; 6], 7.5, Spins::ZeroOne, 2.0).unwrap();
    let fixed = dice.ising(2, 1.0).given([(0, 1), (1, 1)]).unwrap();
    let clamped = dice.factor_graph(8, 3, 4, 0.01, 0.2).given([(1, 0), (5, 0)]).unwrap();
    for model in [dice.ising(10, 2.0), dice.ising(8, 4e3), dice.potts(6, 4, 3.0), quadratic, fixed, clamped] {
        let law = Law::of(&model);
        let (state, chance) = law.states().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        let truth = model.log_weight(&table(&[state.to_vec()])).unwrap()[0] - chance.ln();
        let found = count(&model);
        assert!(found.exact && found.ln_z_low <= truth && truth <= found.ln_z_high, "{found:?} {truth}");
        assert!(found.ln_z_high - found.ln_z_low < 1e-11 * (1.0 + truth.abs()));
    }
    let frozen = Model::ising(&graph("path:2"), &Ising { beta: 1000.0, ..Ising::default() }).unwrap();
    assert!((count(&frozen).ln_z - 1_000.693_147_180_56).abs() < 1e-9);
    for coupling in [0.28, 0.440_686_793_5, 0.6] {
        assert!((count(&ising("torus:8x8", coupling)).ln_z - kaufman(8, coupling)).abs() < 1e-9);
    }
}

#[test]
fn json_has_the_documented_keys() {
    let json = serde_json::to_value(count(&Model::coloring(&graph("cycle:3"), 2).unwrap())).unwrap();
    assert_eq!((&json["count"], &json["exact"], json["ln_z"].is_null()), (&"0".into(), &true.into(), true));
    let json = serde_json::to_value(count(&ising("path:3", 1.0))).unwrap();
    assert!(["ln_z", "ln_z_low", "ln_z_high", "confidence"].iter().all(|key| json[key].is_f64()));
    assert!(json.get("count").is_none());
}

#[test]
fn intervals_cover_the_truth_on_every_kind_of_path() {
    let mut dice = Dice::new(2);
    let lists: Vec<_> = (0..10).map(|v| (v % 3 == 0).then(|| vec![0, 2, 3, 4])).collect();
    let accuracy = Accuracy { error: 0.15, confidence: 0.8 };
    for (model, method) in [
        (dice.ising(12, 1.5), "cooling"),
        (dice.factor_graph(7, 3, 3, 0.02, 0.0), "cooling"),
        (Model::two_spin(&graph("petersen"), 0.3, 1.7, 2.0).unwrap(), "cooling"),
        (Model::hard_core(&graph("grid:4x4"), dice.numbers(16, 0.2, 3.0)).unwrap(), "fugacity"),
        (Model::matching(&graph("petersen"), 1.5).unwrap(), "fugacity"),
        (Model::list_coloring(&graph("petersen"), 5, &lists).unwrap(), "growth"),
        (Model::two_spin(&graph("grid:3x4"), 0.0, 0.6, 2.0).unwrap(), "growth"),
    ] {
        let (truth, seeds) = (count(&model).ln_z, 30);
        let estimate = |seed| by_elimination(seed).estimate(model.system(), accuracy, &mut |_| {}).unwrap();
        let counts: Vec<Count> = (0..seeds).map(estimate).collect();
        let misses = counts.iter().filter(|count| truth < count.ln_z_low || count.ln_z_high < truth).count();
        let bias = counts.iter().map(|count| count.ln_z - truth).sum::<f64>() / seeds as f64;
        assert!(misses <= 6 && bias.abs() < 0.05, "{model}: {misses} misses, bias {bias}");
        for count in counts {
            assert!(count.method == method && count.ln_z_high - count.ln_z_low <= 0.3, "{model}: {count:?}");
        }
    }
}

#[test]
fn an_interval_holds_where_some_rows_do_not_extend() {
    let mut dice = Dice::new(3);
    for model in [Model::coloring(&graph("petersen"), 3).unwrap(), dice.factor_graph(9, 3, 3, 0.1, 0.3)] {
        let (reduced, truth) = (model.reduced().unwrap().system, count(&model).ln_z);
        let truth = truth - reduced.constants().iter().map(|constant| constant.ln()).sum::<f64>();
        let found = by_elimination(1).estimate(&reduced, Accuracy::COUNT, &mut |_| {}).unwrap();
        assert!(
            truth - 0.25 < found.ln_z_low && found.ln_z_low <= truth && truth <= found.ln_z_high,
            "{found:?}"
        );
    }
}

#[test]
fn components_that_fit_one_at_a_time_are_exact_and_a_named_method_is_kept_to() {
    let pairs = LabelledGraph::from_edges(4000, (0..2000).map(|pair| (2 * pair, 2 * pair + 1))).unwrap();
    let small = Estimator { options: Options { memory: 4096, ..Options::default() }, ..Estimator::new(1) };
    let found = small.count(&Model::hard_core(&pairs, 1.0).unwrap(), Accuracy::COUNT, |_| {}).unwrap();
    assert!(found.exact && (found.ln_z - 2000.0 * 3f64.ln()).abs() < 1e-8);
    let forced = Estimator { options: Options::method(Method::ELIMINATION), ..Estimator::new(1) };
    let refusal = forced.count(&ising("torus:40x40", 0.2), Accuracy::COUNT, |_| {});
    assert!(matches!(refusal, Err(Error::OutOfReach(reason)) if reason.to_string().contains("width")));
}

#[test]
fn wide_models_with_few_states_are_counted() {
    let attacks = |&(u, v): &(usize, usize)| {
        let (down, across) = ((u / 5).abs_diff(v / 5), (u % 5).abs_diff(v % 5));
        down == 0 || across == 0 || down == across
    };
    let queens =
        LabelledGraph::from_edges(25, (0..25).flat_map(|u| (0..u).map(move |v| (u, v))).filter(attacks))
            .unwrap();
    assert_eq!([4, 5].map(|q| digits(Model::coloring(&queens, q))), ["0", "240"]);
}

#[test]
fn wide_tori_have_kaufmans_value() {
    for (side, coupling) in [(16, 0.28), (16, 0.440_686_793_509_771_5), (16, 0.6), (23, 0.440_686_8)] {
        let found = count(&ising(&format!("torus:{side}x{side}"), coupling));
        assert!(found.exact && (found.ln_z - kaufman(side, coupling)).abs() < 1e-10, "{found:?}");
    }
}

#[test]
fn estimates_cover_kaufmans_value() {
    let by_clusters = Estimator { options: Options::method(Method::CLUSTER), ..Estimator::new(1) };
    for (coupling, error) in [(0.28, 0.1), (0.440_686_793_5, 0.3), (0.6, 0.3)] {
        let accuracy = Accuracy { error, ..Accuracy::COUNT };
        let found = by_clusters.count(&ising("torus:16x16", coupling), accuracy, |_| {}).unwrap();
        assert!((found.ln_z_low..found.ln_z_high).contains(&kaufman(16, coupling)), "{found:?}");
        assert!(!found.exact && found.ln_z_high - found.ln_z_low <= 2.0 * error, "{found:?}");
    }
}

#[test]
fn a_named_method_gives_an_estimate_and_a_hopeless_one_is_refused() {
    let (model, mut shares) = (Model::coloring(&graph("grid:5x5"), 13).unwrap(), Vec::new());
    let lazy = Estimator { options: Options::method(Method::LAZY), ..Estimator::new(1) };
    let found = lazy.count(&model, Accuracy::COUNT, |share| shares.push(share)).unwrap();
    assert!(!found.exact && (found.ln_z_low..found.ln_z_high).contains(&count(&model).ln_z));
    assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)) && shares.last() == Some(&1.0));
    let outcome = Estimator::new(1).count(
        &ising("torus:12x12x12", 0.1),
        Accuracy { error: 1e-4, ..Accuracy::COUNT },
        |_| {},
    );
    assert!(
        matches!(&outcome, Err(Error::OutOfReach(text)) if text.to_string().contains("a larger error=")),
        "{outcome:?}"
    );
}
