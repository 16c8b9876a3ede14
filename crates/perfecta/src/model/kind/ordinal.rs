//! The ordinal Markov random field of network psychometrics.

use super::diagonal::{DIAGONAL, Diagonal};
use super::energy::{BETA, COUPLING, Scale, field_site, network};
use super::{Kind, NETWORK};
use crate::error::{Error, Result, require};
use crate::model::{
    Argument, Bond, Form, Interned, Model, NumberTable, Site, Spec, check_terms, numbered_values,
};

pub(super) const ORDINAL: Kind = Kind::new(
    "ordinal",
    "Categories 0, 1, ... of weight exp(beta (coupling * sum of w x x' over edges + sum of threshold(v, x))).",
    &[
        NETWORK,
        Argument::new(
            "thresholds",
            Form::RowPerVertex,
            "FILE",
            "A row per item and a column per category from 1; NA or -Inf is a category that the item lacks",
        ),
        COUPLING,
        BETA,
        DIAGONAL,
    ],
    build,
);

/// The most categories of an item.
const MOST_CATEGORIES: usize = 256;

fn build(spec: &Spec) -> Result<Model> {
    let (graph, coupling) = network(spec)?;
    let beta = spec.real("beta")?;
    let table = spec.table("thresholds")?.expect("it is required");
    let items = graph.labels();
    let rows = table.cells.len() / table.columns;
    require!(
        rows == items.len(),
        "there are thresholds for {rows} items, but the network has {}",
        items.len()
    );
    let categories = categories(table)?;
    let count = 1 + categories.iter().max().expect("a table has a column");
    require!(count <= MOST_CATEGORIES, "an item can have at most {MOST_CATEGORIES} categories, not {count}");
    check_terms(rows * count)?;

    let diagonal = Diagonal::of_spec(spec, &graph, None)?;
    let linear = diagonal.add_to(0.0.into(), &graph, coupling)?;
    let linear = linear.checked("the diagonal", items, "finite", f64::is_finite)?;
    let scale = Scale::new(beta)?;
    let site = |(item, row): (usize, &[f64])| {
        let fault = |fault: String| Error::Invalid(format!("the thresholds of {}: {fault}", items.get(item)));
        item_site(&categories, row, count, linear[item], &scale).map_err(fault)
    };
    let sites = table.cells.chunks(table.columns).enumerate().map(site).collect::<Result<_>>()?;
    let values = numbered_values(count)?;
    let largest_product = ((count - 1) * (count - 1)).max(1) as f64;
    let bond = |coupling| Bond::Product { coupling, spins: values.clone() };
    let bonds = Scale::new(beta * largest_product)?.bonds(&graph, coupling, bond)?;
    Ok(Model::on_graph("ordinal", &graph, values, Interned::distinct(sites), bonds)?.tempered(beta))
}

/// The category of each column: the number in its name, or else its place counted from 1.
fn categories(table: &NumberTable) -> Result<Vec<usize>> {
    let number_in = |name: &String| {
        name.split(|c: char| !c.is_ascii_digit()).rfind(|digits| !digits.is_empty())?.parse().ok()
    };
    let Some(named) =
        table.header.as_ref().and_then(|header| header.iter().map(number_in).collect::<Option<Vec<usize>>>())
    else {
        return Ok((1..=table.columns).collect());
    };
    let mut sorted = named.clone();
    sorted.sort_unstable();
    require!(
        (0..2).any(|first| sorted.iter().copied().eq(first..first + table.columns)),
        "the columns of the thresholds are numbered {named:?}, but they must be the categories from 0 or from 1"
    );
    Ok(named)
}

/// The weights of one item's `count` categories, or what is wrong with its row.
fn item_site(
    categories: &[usize],
    row: &[f64],
    count: usize,
    linear: f64,
    scale: &Scale,
) -> Result<Site, String> {
    let mut field = vec![0.0; count];
    for (&category, &threshold) in categories.iter().zip(row) {
        let is_lacking = threshold.is_nan() || threshold == f64::NEG_INFINITY;
        if category == 0 && threshold != 0.0 {
            return Err(format!("the column of category 0 must hold 0, not {threshold}"));
        }
        if !is_lacking && !scale.is_finite(threshold) {
            return Err(format!(
                "category {category} has {threshold}, but needs a log-weight within 1e9, NA or -Inf"
            ));
        }
        field[category] = if is_lacking { f64::NEG_INFINITY } else { threshold + linear * category as f64 };
    }
    if row.iter().all(|threshold| threshold.is_nan()) {
        return Err("all are missing; write -Inf if the item has only category 0".into());
    }
    Ok(field_site(&field))
}
