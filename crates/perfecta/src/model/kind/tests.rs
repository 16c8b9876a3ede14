use crate::testing::assert_exact;
use crate::*;

fn path(vertices: usize) -> LabelledGraph {
    LabelledGraph::generate(&format!("path:{vertices}")).unwrap()
}

fn table(columns: usize, cells: &[f64], header: &[&str]) -> NumberTable {
    let header = (!header.is_empty()).then(|| header.iter().map(|&name| name.into()).collect());
    NumberTable { columns, cells: cells.into(), header }
}

fn ln_weight(model: &Model, state: &[i8]) -> f64 {
    model.log_weight(&Rows::new(state.len(), Values::I8(state.into())).unwrap()).unwrap()[0]
}

#[test]
fn required_arguments_come_first_and_names_are_distinct() {
    for kind in Kind::all() {
        assert!(
            kind.arguments.is_sorted_by_key(|argument| argument.default != Fallback::Required),
            "{}",
            kind.name
        );
        assert!(std::ptr::eq(Kind::named(&kind.name.to_uppercase()).unwrap(), kind));
    }
}

#[test]
fn new_couplings_keep_the_graph_and_its_analysis() -> Result<()> {
    let spec = Spec::new("ising")?.with("graph", path(3))?.with("field", 0.25)?;
    let first = spec.build()?;
    let second = spec.with("coupling", vec![2.0, -0.5])?.build()?;
    assert!(std::sync::Arc::ptr_eq(first.system().graph(), second.system().graph()));
    assert_eq!(ln_weight(&second, &[1, 1, -1]), 2.75);
    Ok(())
}

#[test]
fn mistakes_are_named_in_the_front_ends_spelling() -> Result<()> {
    let potts = Spec::new("potts")?.with("graph", path(3))?.with("q", 3)?;
    assert_eq!(potts.build().unwrap_err().to_string(), "potts needs coupling=");
    let flags = potts.with_spelling(Spelling::Flags);
    assert_eq!(flags.build().unwrap_err().to_string(), "potts needs --coupling");
    assert!(
        flags
            .with("gamma", 1)
            .unwrap_err()
            .to_string()
            .starts_with("potts has no --gamma; it takes (--graph G |")
    );
    Ok(())
}

#[test]
fn ordinal_items_have_their_own_categories() -> Result<()> {
    let ordinal = |thresholds| {
        Spec::new("ordinal")?
            .with("graph", path(2))?
            .with("coupling", 0.25)?
            .with("thresholds", thresholds)?
            .build()
    };
    let model = ordinal(table(2, &[-0.5, -1.0, 0.75, f64::NAN], &[]))?;
    assert_eq!(ln_weight(&model, &[2, 1]), 0.5 - 1.0 + 0.75);
    assert_eq!(ln_weight(&model, &[0, 2]), f64::NEG_INFINITY);
    assert_exact(&model, &Options::default(), 20_000);
    let named =
        table(3, &[-1.0, 0.0, -0.5, f64::NEG_INFINITY, 0.0, 0.75], &["cat (2)", "cat (0)", "cat (1)"]);
    assert_eq!(ordinal(named)?.fingerprint(), model.fingerprint());
    for (thresholds, fault) in [
        (table(2, &[0.0, 1.0, 0.5, 1.0], &["0", "1"]), "of 1: the column of category 0"),
        (table(1, &[f64::INFINITY, 1.0], &[]), "of 0: category 1 has inf"),
        (table(1, &[1.0, f64::NAN], &[]), "of 1: all are missing"),
        (table(2, &[1.0; 4], &["1", "3"]), "numbered [1, 3]"),
        (table(1, &[1.0], &[]), "for 1 items"),
    ] {
        let error = ordinal(thresholds).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
    Ok(())
}

#[test]
fn a_self_loop_of_an_ordinal_network_is_listed_once() -> Result<()> {
    let mut edges = EdgeList::default();
    edges.provenance.weights = Some("the third column".into());
    for (u, v, weight) in [(0, 0, 0.5), (0, 1, 1.0), (0, 0, 0.25)] {
        edges.push(u, v, weight, 0)?;
    }
    let network = edges.finish(Labels::numbered(0, 2), |conflict| conflict.to_string())?;
    let spec = Spec::new("ordinal")?.with("graph", network)?.with("diagonal", "field")?;
    let error = spec.with("thresholds", table(1, &[0.0, 1.0], &[]))?.build().unwrap_err();
    assert!(error.to_string().contains("listed twice"), "{error}");
    Ok(())
}

#[test]
fn an_interaction_takes_the_place_of_equality() -> Result<()> {
    let clock =
        Spec::new("potts")?.with("graph", path(3))?.with("q", 3)?.with("coupling", 2)?.with("beta", 0.5)?;
    let cosines = table(3, &[1.0, -0.5, -0.25, -0.5, 1.0, 0.0, -0.25, 0.0, 0.5], &[]);
    let model = clock.clone().with("interaction", cosines)?.build()?;
    assert_eq!(ln_weight(&model, &[1, 0, 2]), -0.75);
    assert_exact(&model, &Options::default(), 20_000);
    let lopsided = table(3, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], &[]);
    assert!(clock.with("interaction", lopsided)?.build().unwrap_err().to_string().contains("symmetric"));
    Ok(())
}
