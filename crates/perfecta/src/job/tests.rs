use crate::testing::{Dice, assert_exact};
use crate::*;

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

fn ising(text: &str, coupling: f64) -> Model {
    Model::ising(&graph(text), &Ising { coupling, ..Ising::default() }).unwrap()
}

fn methods(model: &Model, rows: u64) -> Vec<&'static str> {
    let plan = Plan::new(model, rows, &Options::default(), &Control::default()).unwrap();
    plan.parts().filter_map(|part| part.method).collect()
}

#[test]
fn mcmc_is_advised_only_where_it_finds_a_start() {
    let graph = LabelledGraph::generate("regular:1000,6").unwrap();
    for (q, is_advised) in [(4, false), (7, true)] {
        let options = Options { effort: 0.01, ..Options::default() };
        let plan = Plan::new(&Model::coloring(&graph, q).unwrap(), 1, &options, &Control::default());
        let Err(Error::OutOfReach(refusal)) = plan else { panic!("{q} colours are served") };
        assert_eq!(refusal.advice.contains(&Advice::Mcmc), is_advised, "{refusal}");
    }
}

#[test]
fn each_kind_of_model_gets_the_method_made_for_it() {
    assert_eq!(methods(&ising("torus:64x64", 0.3), 16_384), ["cftp"]);
    assert_eq!(methods(&ising("torus:64x64", 0.440_686_8), 256), ["cluster"]);
    assert_eq!(methods(&ising("triangular:4x100", -2.0), 5_000), ["elimination"]);
    assert_eq!(methods(&Model::coloring(&graph("regular:2000,4"), 9).unwrap(), 2_048), ["lazy"]);
}

#[test]
fn components_of_one_group_may_need_different_methods() {
    // A ferromagnet that is too dense for tables in this memory, beside a frozen, frustrated ring of the same size.
    let clique = (0..60).flat_map(|u| (0..u).map(move |v| (u, v, 0.02)));
    let ring = (0..61).map(|v| (60 + v, 60 + (v + 1) % 61, -9.0));
    let model = Model::ising(
        &LabelledGraph::from_weighted_edges(121, clique.chain(ring)).unwrap(),
        &Ising::default(),
    )
    .unwrap();
    let options = Options { memory: 8 << 10, ..Options::default() };
    let plan = Plan::new(&model, 1_000, &options, &Control::default()).unwrap();
    assert_eq!(plan.parts().filter_map(|part| part.method).collect::<Vec<_>>(), ["cftp", "elimination"]);
}

#[test]
fn parts_and_clamps_are_put_back_in_their_columns() {
    let mut dice = Dice::new(60);
    let edges = [(0, 4), (4, 7), (0, 7), (1, 5), (2, 6), (6, 8), (7, 8)]
        .map(|(u, v)| (u, v, dice.between(-0.6, 0.6)));
    let field = dice.numbers(9, -0.5, 0.5).into();
    let model = Model::ising(
        &LabelledGraph::from_weighted_edges(9, edges).unwrap(),
        &Ising { field, ..Ising::default() },
    )
    .unwrap();
    assert_exact(&model.given([(8, -1)]).unwrap(), &Options::default(), 200_000);
    assert_exact(&model, &Options { epsilon: Epsilon::Fixed(0.3), ..Options::default() }, 100_000);
}

#[test]
fn shards_and_ranges_are_pieces_of_the_whole_run() {
    let (model, control) = (Model::hard_core(&graph("gnp:300,0.006"), 0.7).unwrap(), Control::default());
    let run =
        Run::new(Plan::new(&model, 3_001, &Options::default(), &control).unwrap(), 5, &control).unwrap();
    let rows = |range| run.collect(range, &control, |_| {}).unwrap().0;
    let mut joined = model.columns().blank_rows(0);
    (0..7).for_each(|index| joined.append(&rows(run.plan().shard(index, 7).unwrap())));
    assert_eq!(joined, rows(0..3_001));
    joined.keep(777..1_300);
    assert_eq!(joined, rows(777..1_300));
}

#[test]
fn energies_on_a_torus_are_kaufmans() {
    // Beta, then the energy and the specific heat per site of the 16 x 16 torus.
    let known = [
        (0.28, -0.642_940_142_2, 0.233_796),
        (0.440_686_793_5, -1.453_064_852_8, 1.498_705),
        (0.6, -1.909_086_174_9, 0.313_445),
    ];
    for ((beta, energy, heat), method) in known
        .into_iter()
        .map(|case| (case, Some(Method::CLUSTER)))
        .chain([(known[0], Some(Method::CFTP)), (known[0], None)])
    {
        let model = Model::ising(&graph("torus:16x16"), &Ising { beta, ..Ising::default() }).unwrap();
        let rows =
            sample_with(&model, 6_000, 1, &Options { method, ..Options::default() }, &Control::default())
                .unwrap()
                .rows;
        let mean = model.observer(&[Observable::Energy]).observe(&rows).unwrap().iter().sum::<f64>()
            / 6_000.0
            / 256.0;
        let standard_error = f64::sqrt(heat / 256.0 / 6_000.0) / beta;
        assert!((mean - energy).abs() < 4.9 * standard_error, "{method:?} at {beta}: {mean}");
    }
}

#[test]
fn hard_core_is_sampled_close_to_the_uniqueness_threshold() {
    let fugacity = 0.95 * 27.0 / 16.0;
    for model in [
        Model::hard_core(&graph("regular:10000,4"), fugacity),
        Model::matching(&graph("regular:6666,3"), fugacity),
    ] {
        let model = model.unwrap();
        let rows = sample(&model, 4, 1).unwrap().rows;
        assert!(model.log_weight(&rows).unwrap().iter().all(|log| log.is_finite()));
        // On the tree, a vertex is occupied with chance 0.2468 and an edge of the matching with chance 0.2236.
        let expected = if model.name() == "matching" { 0.2236 } else { 0.2468 };
        let density = (0..4).flat_map(|row| rows.row(row)).sum::<i32>() as f64 / 40_000.0;
        assert!((density - expected).abs() < 0.005, "{model}: {density}");
    }
}

#[test]
fn an_isolated_vertex_does_not_set_the_size_of_blocks() {
    let edges = graph("torus:200x200").graph().edges().collect::<Vec<_>>();
    let model = Model::coloring(&LabelledGraph::from_edges(40_001, edges).unwrap(), 13).unwrap();
    assert!(Plan::new(&model, 4_096, &Options::default(), &Control::default()).unwrap().block_rows() <= 256);
}

#[test]
fn a_refusal_lists_the_methods_that_came_near_and_advice_that_applies() {
    let refusal = |model: &Model, control: &Control| {
        let options = Options { effort: 0.02, memory: 1 << 10, ..Options::default() };
        match Plan::new(model, 1, &options, control) {
            Err(Error::OutOfReach(refusal)) => refusal,
            _ => panic!("{model} is served"),
        }
    };
    let crystal = refusal(&Model::hard_core(&graph("torus:64x64"), 9.0).unwrap(), &Control::default());
    let listed: Vec<_> = crystal.methods.iter().map(|assessment| assessment.method).collect();
    assert!(
        listed.contains(&"cftp") && !listed.contains(&"cluster") && !listed.contains(&"fill"),
        "{crystal}"
    );
    assert!(crystal.advice.iter().any(|advice| matches!(advice, Advice::Parameters(_))), "{crystal}");

    let mut dice = Dice::new(61);
    let mut formula = FactorGraph::new(Labels::numbered(0, 400), &[2; 400]).unwrap();
    for _ in 0..1000 {
        let literals = [(); 3].map(|()| (dice.between(0.0, 400.0) as usize, dice.between(0.0, 1.0) < 0.5));
        formula.add_clause(&literals).unwrap();
    }
    let formula = refusal(&formula.build().unwrap(), &Control::default().with_spelling(Spelling::Flags));
    assert!(
        !formula.advice.iter().any(|advice| matches!(advice, Advice::Parameters(_) | Advice::Mcmc)),
        "{formula}"
    );
    assert!(formula.to_string().contains("--given"), "{formula}");
}

#[test]
fn an_absurd_effort_still_ends() {
    let (model, options) =
        (ising("cycle:3", -1.0), Options { effort: 1e300, ..Options::method(Method::CLUSTER) });
    assert!(matches!(Plan::new(&model, 1, &options, &Control::default()), Err(Error::OutOfReach(_))));
}

#[test]
fn a_cancelled_run_stops() {
    let control = Control::default();
    let run = Run::new(
        Plan::new(&ising("torus:32x32", 0.2), 1 << 40, &Options::default(), &control).unwrap(),
        1,
        &control,
    )
    .unwrap();
    let outcome = run.stream(0..1 << 40, &control, Ok, |_| {
        control.cancel();
        Ok(())
    });
    assert_eq!(outcome, Err(Error::Cancelled));
}
