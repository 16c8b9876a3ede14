use super::*;
use crate::testing::{Dice, Law, assert_exact, assert_reproducible, rows_of};
use crate::*;

/// A method for a connected model without clamps.
pub(in crate::method) fn prepared<R: RowByRow>(model: &Model) -> R {
    let (options, control) = (&Options::default(), &Control::default());
    let (system, memory) = (model.system(), options.memory);
    let problem = Problem { system, rows: 1, options, parts: 1, memory, budget: 0.0, best: None, control };
    R::prepare(&problem, &mut Work::new(Key::PILOT, 1e9, control)).unwrap()
}

/// Whether the harness passes rows that are drawn one at a time.
pub(in crate::method) fn passes(model: &Model, mut draw: impl FnMut(&mut Block, &mut Work)) -> bool {
    let control = Control::default();
    let mut work = Work::new(Key::new(7, 0), f64::INFINITY, &control);
    let rows = rows_of(model, 30_000, |_| {
        let mut block = Block::new(model.labels().len(), 1);
        draw(&mut block, &mut work);
        block
    });
    Law::of(model).test(&rows).is_ok()
}

fn graph(text: &str) -> LabelledGraph {
    LabelledGraph::generate(text).unwrap()
}

/// A random formula with `width` literals in each clause.
fn formula(variables: usize, clauses: usize, width: usize, is_monotone: bool) -> Model {
    let mut dice = Dice::new(81);
    let mut formula = FactorGraph::new(Labels::numbered(0, variables), &vec![2; variables]).unwrap();
    for _ in 0..clauses {
        let mut literals = std::collections::BTreeMap::new();
        while literals.len() < width {
            literals.insert(dice.below(variables), is_monotone || dice.below(2) == 1);
        }
        formula.add_clause(&literals.into_iter().collect::<Vec<_>>()).unwrap();
    }
    formula.build().unwrap()
}

fn check(method: &str, model: &Model) {
    assert_eq!(
        assert_exact(model, &Options::method(method.parse().unwrap()), 40_000).receipt.methods(),
        [method]
    );
}

#[test]
fn methods_for_the_hard_core_model_have_its_law() {
    let mut dice = Dice::new(82);
    let uneven = Model::hard_core(&dice.graph(7, 3, 1.0, 1.0), dice.numbers(7, 0.2, 0.7)).unwrap();
    let clamped = Model::hard_core(&graph("petersen"), 0.5).unwrap().given([(3, 1)]).unwrap();
    for method in ["prs", "recycler", "bayes-filter", "fill"] {
        check(method, &uneven);
        check(method, &clamped);
    }
    check("depth-first", &Model::hard_core(&graph("cycle:7"), dice.numbers(7, 0.4, 0.9)).unwrap());
    check("depth-first", &Model::hard_core(&graph("petersen"), 0.45).unwrap().given([(3, 1)]).unwrap());
    check("recycler", &Model::matching(&graph("complete:4"), 1.5).unwrap());
}

#[test]
fn methods_for_binary_models_have_their_law() {
    let covers = Model::two_spin(&graph("path:5"), 1.2, 0.0, 1.5).unwrap();
    check("depth-first", &covers);
    let ring = Ising { coupling: -0.25, field: vec![0.3, -0.6, 0.0, 0.9, -0.1].into(), ..Ising::default() };
    check("depth-first", &Model::ising(&graph("cycle:5"), &ring).unwrap());
    for model in [Dice::new(83).ising(5, 0.3), covers] {
        ["bayes-filter", "fill"].into_iter().for_each(|method| check(method, &model));
    }
}

/// Asserts that the rows which take no more than the median work have the law, just if the method says so.
fn check_quick_rows<R: RowByRow>() {
    let model = Model::hard_core(&graph("path:5"), vec![0.9, 0.6, 0.8, 0.9, 1.5]).unwrap();
    let method: R = prepared(&model);
    let cost = |block: &mut Block, work: &mut Work| {
        work.spent = 0.0;
        method.draw(block, work).unwrap();
        work.spent
    };
    let control = Control::default();
    let mut work = Work::new(Key::PILOT, f64::INFINITY, &control);
    let mut costs: Vec<f64> = (0..101).map(|_| cost(&mut Block::new(5, 1), &mut work)).collect();
    costs.sort_by(f64::total_cmp);
    let is_exact = passes(&model, |block, work| while cost(block, work) > costs[50] {});
    assert_eq!(is_exact, R::IS_INTERRUPTIBLE, "{}", R::SUMMARY);
}

#[test]
fn only_the_methods_that_have_a_budget_can_be_stopped_without_bias() {
    use crate::method::{prs, reference};
    check_quick_rows::<prs::PartialRejection>();
    check_quick_rows::<reference::Recycler>();
    check_quick_rows::<reference::BayesFilter>();
    check_quick_rows::<reference::Fill>();
    check_quick_rows::<reference::DepthFirst>();
}

#[test]
fn partial_rejection_has_the_law_of_formulas_and_orientations() {
    check("prs", &formula(7, 6, 3, false));
    check("prs", &formula(6, 5, 2, true));
    let kite = LabelledGraph::from_edges(6, [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4), (0, 4), (4, 5)])
        .unwrap();
    let model = Model::sink_free(&kite).unwrap();
    let edges: Vec<_> = kite.graph().edges().collect();
    let states = (0..256).map(|code| (0..8).map(|edge| code >> edge & 1).collect::<Vec<i32>>());
    let leaves = |state: &[i32], v| {
        edges.iter().zip(state).any(|(&(a, b), &forward)| v == if forward == 1 { a } else { b })
    };
    let law =
        Law::from_weights(states.filter(|state| (0..6).all(|v| leaves(state, v))).map(|state| (state, 1.0)));
    assert_eq!(law.test(&assert_exact(&model, &Options::method(Method::PRS), 40_000).rows), Ok(()));
    assert_eq!(model.labels().get(2), "0-4");
    for name in ["path:4", "gnp:3,0"] {
        assert!(matches!(
            Model::sink_free(&graph(name)).and_then(|model| sample(&model, 1, 0)),
            Err(Error::Infeasible(_))
        ));
    }
    let large = sample(&Model::sink_free(&graph("regular:3000,3")).unwrap(), 2, 0).unwrap();
    assert_eq!(large.receipt.methods(), ["prs"]);
}

#[test]
fn bhandari_chakraborty_has_the_law_of_colourings() {
    for (name, q) in [("cycle:4", 6), ("path:4", 5), ("complete:3", 7), ("path:2", 4)] {
        check("bhandari-chakraborty", &Model::coloring(&graph(name), q).unwrap());
    }
}

#[test]
fn rows_are_the_same_everywhere() {
    let lattice = graph("torus:12x12");
    for method in ["depth-first", "prs", "recycler", "bayes-filter", "fill"] {
        assert_reproducible(
            &Model::hard_core(&lattice, 0.3).unwrap(),
            &Options::method(method.parse().unwrap()),
            200,
        );
    }
    assert_reproducible(
        &Model::coloring(&lattice, 13).unwrap(),
        &Options::method(Method::BHANDARI_CHAKRABORTY),
        100,
    );
}

#[test]
fn a_named_method_refuses_what_it_cannot_reach() {
    let sparse = graph("regular:2000,4");
    let (dense, colors) = (Model::hard_core(&sparse, 6.0).unwrap(), Model::coloring(&sparse, 7).unwrap());
    let refusal = |method: &str, model: &Model| {
        let options = Options { effort: 0.1, ..Options::method(method.parse().unwrap()) };
        match sample_with(model, 1, 0, &options, &Control::default()) {
            Err(Error::OutOfReach(refusal)) => refusal.to_string(),
            other => panic!("{method}: {other:?}"),
        }
    };
    for method in ["prs", "recycler", "bayes-filter", "fill"] {
        assert!(
            refusal(method, &dense).contains("did not finish") && refusal(method, &colors).contains("needs")
        );
    }
    // A pilot would finish here, but nothing shows that every call returns.
    assert!(refusal("depth-first", &Model::hard_core(&sparse, 0.5).unwrap()).contains("too strong"));
    assert!(refusal("depth-first", &colors).contains("needs"));
    assert!(refusal("bhandari-chakraborty", &colors).contains("did not finish"));
    assert!(refusal("bhandari-chakraborty", &dense).contains("needs a colouring"));
}

#[test]
fn the_planner_prefers_lanes_where_they_apply() {
    let model = Model::hard_core(&graph("regular:1000,4"), 0.05).unwrap();
    assert_eq!(sample(&model, 512, 0).unwrap().receipt.methods(), ["cftp"]);
}

#[test]
fn the_bounding_chain_reaches_sparse_formulas() {
    for (width, clauses, is_monotone) in
        [(3, 1000, false), (5, 1400, false), (8, 1400, false), (5, 3000, true)]
    {
        let model = formula(2000, clauses, width, is_monotone);
        let draws = sample_with(&model, 4, 0, &Options::method(Method::CFTP), &Control::default())
            .unwrap_or_else(|error| panic!("{clauses} clauses of {width}: {error}"));
        assert!(model.log_weight(&draws.rows).unwrap().iter().all(|log| log.is_finite()));
    }
}
