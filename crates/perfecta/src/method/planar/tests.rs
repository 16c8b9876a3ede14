use super::*;
use crate::estimate::{Accuracy, Count, Estimator, Marginals};
use crate::method::Method;
use crate::real::Exact;
use crate::testing::{Dice, Law, assert_exact, assert_reproducible};
use crate::{Error, Ising, LabelledGraph, Model, Options, Plan, Potts, Rows, Spins, Values};

const CRITICAL: f64 = 0.440_686_793_509_771_5;

fn planar() -> Options {
    Options::method(Method::PLANAR)
}

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

/// A generated graph as an edge list, with these weights.
fn weighted(text: &str, mut weight: impl FnMut() -> f64) -> LabelledGraph {
    let bare = graph(text).graph().clone();
    let edges: Vec<_> = bare.edges().map(|(u, v)| (u, v, weight())).collect();
    LabelledGraph::from_weighted_edges(bare.vertex_count(), edges).unwrap()
}

fn ising(graph: &LabelledGraph, beta: f64) -> Model {
    Model::ising(graph, &Ising { beta, ..Ising::default() }).unwrap()
}

fn glass(text: &str, beta: f64, dice: &mut Dice) -> Model {
    ising(&weighted(text, || dice.between(-1.5, 1.5)), beta)
}

fn signed_glass(text: &str, beta: f64, dice: &mut Dice) -> Model {
    ising(&weighted(text, || [-1.0, 1.0][dice.below(2)]), beta)
}

fn dimers(text: &str, spread: f64, dice: &mut Dice) -> Model {
    Model::dimers(&weighted(text, || dice.between(-spread, spread).exp())).unwrap()
}

fn with_fields(text: &str, fielded: &[usize], dice: &mut Dice) -> Model {
    let graph = weighted(text, || dice.between(-1.0, 1.0));
    let mut field = vec![0.0; graph.labels().len()];
    fielded.iter().for_each(|&v| field[v] = dice.between(-1.0, 1.0));
    Model::ising(&graph, &Ising { field: field.into(), ..Ising::default() }).unwrap()
}

/// A wheel of eight spokes with a tail of two bridges, a triangle apart from it, and a lone vertex.
fn oddities(dice: &mut Dice) -> LabelledGraph {
    let wheel = (1..=8).flat_map(|v| [(0, v), (v, v % 8 + 1)]);
    let edges = wheel.chain([(3, 9), (9, 10), (11, 12), (12, 13), (11, 13)]);
    LabelledGraph::from_weighted_edges(
        15,
        edges.map(|(u, v)| (u, v, dice.between(-1.0, 1.0))).collect::<Vec<_>>(),
    )
    .unwrap()
}

fn estimator(method: Method) -> Estimator {
    Estimator { options: Options::method(method), ..Estimator::new(0) }
}

fn count(model: &Model, method: Method) -> Count {
    let count = estimator(method)
        .count(model, Accuracy::COUNT, |_| {})
        .unwrap_or_else(|error| panic!("{model}: {error}"));
    assert!(count.exact && count.ln_z_high - count.ln_z_low < 1e-9 * (1.0 + count.ln_z.abs()), "{count:?}");
    count
}

/// Models of every shape that the method takes, narrow enough for elimination.
fn narrow_models(dice: &mut Dice) -> Vec<Model> {
    let mut models = vec![ising(&oddities(dice), 1.0), ising(&graph("triangular:4x5"), -2.0)];
    for beta in [1e-9, 1.0, 20.0] {
        for text in ["grid:5x17", "torus:5x6", "triangular:3x7", "aztec:3", "complete:4", "path:2"] {
            models.extend([glass(text, beta, dice), signed_glass(text, beta, dice)]);
        }
    }
    for text in ["torus:6x5", "triangular:4x4", "grid:6x6"] {
        let diluted = weighted(text, || [0.0, -0.7, 0.7, 1.3][dice.below(4)]);
        models.extend([ising(&diluted, 1.0), Model::potts(&diluted, &Potts::new(2, 1.0)).unwrap()]);
    }
    for text in ["grid:4x9", "torus:4x4", "torus:3x4", "triangular:3x4", "aztec:4", "cycle:8", "complete:4"] {
        models.extend([0.0, 1.0, 30.0].map(|spread| dimers(text, spread, dice)));
    }
    let wheel = LabelledGraph::from_edges(12, (1..=11).flat_map(|v| [(0, v), (v, v % 11 + 1)])).unwrap();
    models.extend([
        Model::dimers(&wheel).unwrap(),
        dimers("torus:4x4", 1.0, dice).given([(9, 1), (20, 0)]).unwrap(),
    ]);
    models
}

#[test]
fn ln_z_agrees_with_elimination() {
    let dice = &mut Dice::new(1);
    let mut models = narrow_models(dice);
    models.extend((0..30).step_by(7).map(|v| glass("torus:5x6", 1.0, dice).given([(v, -1)]).unwrap()));
    models.push(glass("triangular:4x5", 20.0, dice).given([(7, 1)]).unwrap());
    models.push(glass("grid:6x7", 1.0, dice).given([(0, 1), (41, -1), (3, 1)]).unwrap());
    models.extend([
        with_fields("grid:5x5", &[0, 2, 9, 22, 24], dice),
        with_fields("torus:4x5", &[0, 4, 15], dice),
    ]);
    models.extend([signed_glass("grid:5x5", 300.0, dice), ising(&graph("torus:5x5"), 1e6)]);
    // These are spins of -1 and 1 without a field, in other words.
    let recoded = Ising { spins: Spins::ZeroOne, coupling: 0.75, field: (-1.5).into(), beta: 0.9 };
    models.push(Model::ising(&graph("torus:4x5"), &recoded).unwrap());
    models.push(Model::two_spin(&graph("torus:4x5"), 3.0, 3.0, 1.0).unwrap());
    for model in models {
        let [own, other] = [Method::PLANAR, Method::ELIMINATION].map(|method| count(&model, method));
        assert!(
            own.ln_z_low <= other.ln_z_high && other.ln_z_low <= own.ln_z_high,
            "{model}: {own:?}, {other:?}"
        );
        assert_eq!((own.method, own.count), ("planar", other.count), "{model}");
    }
}

#[test]
fn known_counts_come_out() {
    let tilings = |text| count(&Model::dimers(&graph(text)).unwrap(), Method::PLANAR).count.unwrap();
    assert_eq!([tilings("grid:8x8"), tilings("torus:8x8")], ["12988816", "311853312"]);
    assert_eq!(tilings("aztec:15"), (1u128 << 120).to_string());
}

#[test]
fn a_graph_without_a_perfect_matching_is_infeasible() {
    // Two opposite corners of a chessboard have one colour.
    let board = graph("grid:30x30").graph().clone();
    let inner = board.edges().filter(|&(u, v)| u > 0 && v < 899).map(|(u, v)| (u - 1, v - 1));
    let graphs =
        [LabelledGraph::from_edges(898, inner), LabelledGraph::from_edges(4, [(0, 1)])].map(Result::unwrap);
    let others = ["torus:31x31", "regular:1001,4"].map(graph);
    let mut models: Vec<Model> =
        graphs.iter().chain(&others).map(|graph| Model::dimers(graph).unwrap()).collect();
    models.push(Model::dimers(&graph("grid:4x4")).unwrap().given([(0, 0), (1, 0)]).unwrap());
    for model in models {
        assert_eq!(
            Estimator::new(0).count(&model, Accuracy::COUNT, |_| {}).unwrap().count.as_deref(),
            Some("0")
        );
        let refusal = Plan::new(&model, 1, &Options::default(), &Control::default()).err();
        assert!(matches!(refusal, Some(Error::Infeasible(reason)) if reason.contains("no perfect matching")));
    }
}

#[test]
fn marginals_agree_with_elimination() {
    for model in narrow_models(&mut Dice::new(2)) {
        let pairs = Marginals::edges(&model).unwrap();
        let [own, other] = [Method::PLANAR, Method::ELIMINATION].map(|method| {
            let found = estimator(method).marginals(&model, &pairs, Accuracy::MARGINALS, |_| {}).unwrap();
            assert!(found.exact, "{model}");
            found.pairs.into_iter().flat_map(|pair| pair.probabilities).chain(found.probabilities).flatten()
        });
        own.zip(other)
            .for_each(|(own, other)| assert!((own - other).abs() < 1e-10, "{model}: {own}, {other}"));
    }
}

#[test]
fn rows_are_exact_with_and_without_crippled_chances() {
    let dice = &mut Dice::new(3);
    let diluted = weighted("grid:3x3", || [0.0, -0.7, 0.4, 1.1][dice.below(4)]);
    let bridged = [(0, 1, 0.8), (1, 2, -0.5), (0, 2, 0.3), (2, 3, -1.0), (4, 5, 0.6)];
    let models = [
        glass("torus:3x3", 0.7, dice).given([(4, 1)]).unwrap(),
        signed_glass("grid:3x3", 20.0, dice),
        with_fields("grid:2x4", &[0, 3, 5], dice),
        ising(&diluted, 1.0),
        ising(&LabelledGraph::from_weighted_edges(7, bridged).unwrap(), 1.0),
        dimers("grid:3x4", 1.0, dice),
    ];
    for model in models {
        assert_eq!(assert_exact(&model, &planar(), 12_000).receipt.corrections, 0);
    }
}

fn coupling(model: &Model, control: &Control) -> (Coupling, Reading) {
    let Lowered { mut pieces, .. } = Lowered::new(model.system(), &[]).unwrap();
    let (network, reading) = pieces.pop().unwrap();
    (Coupling::new(Arc::new(Dissection::new(network, control).unwrap()), u64::MAX, control).unwrap(), reading)
}

#[test]
fn the_harness_catches_a_correction_that_is_left_out() {
    const ROWS: usize = 6000;
    let control = &Control::default().with_coarse_comparisons();
    let model = dimers("grid:3x4", 0.7, &mut Dice::new(4));
    let law = Law::of(&model);
    let (coupling, reading) = coupling(&model, control);
    let judge = |draw: &mut dyn FnMut(&mut Coins) -> Option<Vec<bool>>| {
        let mut coins = Coins::new(Key::new(1, 0), 0, control);
        let mut cells = vec![0; ROWS * model.labels().len()];
        let states = std::iter::repeat_with(|| draw(&mut coins)).flatten();
        cells
            .chunks_mut(model.labels().len())
            .zip(states)
            .for_each(|(row, is_on)| reading.write(&is_on, row));
        law.test(
            &Rows::new(model.labels().len(), Values::I32(cells.into_iter().map(i32::from).collect()))
                .unwrap(),
        )
    };
    let mut tally = Tally::default();
    assert_eq!(judge(&mut |coins| Some(coupling.draw(coins, &mut tally).unwrap())), Ok(()));
    assert!((ROWS / 5..4 * ROWS / 5).contains(&(tally.corrections as usize)), "{tally:?}");
    assert!(judge(&mut |coins| coupling.accepted_proposal(coins).unwrap()).is_err());
    assert!(judge(&mut |coins| coupling.propose(coins).unwrap().map(|path| path.is_on)).is_err());
}

#[test]
fn proposals_have_their_true_chance_to_64_bits() {
    let dice = &mut Dice::new(5);
    let control = &Control::default();
    let models = [
        glass("torus:14x14", 1.0, dice),
        glass("torus:9x10", 20.0, dice),
        signed_glass("torus:8x8", 20.0, dice),
        signed_glass("grid:14x14", 3.0, dice),
        ising(&graph("triangular:9x9"), -2.0),
        ising(&graph("torus:10x10"), CRITICAL),
        dimers("torus:8x10", 0.0, dice),
        dimers("triangular:6x7", 10.0, dice),
        dimers("aztec:12", 0.0, dice),
        ising(&graph("triangular:11x11"), -50.0),
    ];
    // On some of these the sectors nearly cancel, while their inverses are large too.
    let cold_tori = (1..12).map(|seed| signed_glass("torus:5x5", 60.0, &mut Dice::new(seed)));
    for model in models.into_iter().chain(cold_tori) {
        let (coupling, _) = coupling(&model, control);
        let mut coins = Coins::new(Key::new(2, 0), 0, control);
        for _ in 0..8 {
            let path = coupling.propose(&mut coins).unwrap().unwrap();
            for end in coupling.ratio(&path, 128, control).unwrap().bounds() {
                let deviation = (&end - &Exact::ONE).to_f64().abs();
                assert!(deviation < 0.5f64.powi(64), "{model}: {deviation:e}");
            }
        }
    }
}

#[test]
fn bounds_on_too_few_limbs_are_wide_but_true() {
    let dice = &mut Dice::new(6);
    let control = &Control::default();
    let mut accuracies = Vec::new();
    for beta in [0.5, 2.0, 4.0, 6.0, 10.0] {
        for model in [
            glass("torus:9x9", beta, dice),
            signed_glass("grid:9x9", beta, dice),
            dimers("torus:8x8", beta, dice),
        ] {
            let (network, _) = Lowered::new(model.system(), &[]).unwrap().pieces.remove(0);
            let dissection = Dissection::new(network, control).unwrap();
            let truth = dissection.accurate_pass(200, &[], u64::MAX, control).unwrap().sum;
            for pass in (4..8).filter_map(|limbs| dissection.pass(limbs, &[], control).unwrap()) {
                assert!(
                    (&truth[0] - &pass.sum[0]).sign().is_ge() && (&pass.sum[1] - &truth[1]).sign().is_ge(),
                    "{model}"
                );
                accuracies.push(pass.accuracy().unwrap_or(0.0));
            }
        }
    }
    assert!(accuracies.iter().filter(|&&bits| (1.0..40.0).contains(&bits)).count() >= 5, "{accuracies:?}");
}

#[test]
fn rows_do_not_depend_on_the_processor_or_the_threads() {
    let dice = &mut Dice::new(7);
    assert_reproducible(&glass("torus:9x11", 3.0, dice), &planar(), 12);
    assert_reproducible(&dimers("aztec:7", 1.0, dice), &planar(), 12);
}

#[test]
fn a_refusal_names_the_graph_or_the_fields() {
    let dice = &mut Dice::new(8);
    let cases = [
        (glass("petersen", 1.0, dice), "the graph is neither"),
        (glass("torus:4x4x4", 1.0, dice), "the graph is neither"),
        (dimers("complete:8", 1.0, dice), "the graph is neither"),
        (with_fields("grid:6x6", &[7, 28], dice), "the fields"),
        (glass("torus:6x6", 1.0, dice).given([(0, 1), (21, 1)]).unwrap(), "the fields"),
        (Model::hard_core(&graph("grid:4x4"), 1.0).unwrap(), "not of the Ising kind"),
    ];
    for (model, cause) in cases {
        let refusal = Plan::new(&model, 1, &planar(), &Control::default()).err().unwrap().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
