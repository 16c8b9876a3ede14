//! Graphs and square matrices.

use perfecta::{Domain, EdgeList, LabelledGraph, Labels, Spelling};
use perfecta_io::{Matrix, Weight};

use crate::Content;
use crate::failure::{Failure, Result};
use crate::input::{Fields, places_of};
use crate::output::Output;
use crate::work::Work;

/// A pointer to the graph of a source, and its size in words.
pub(crate) fn build(source: &Fields, work: &mut Work) -> Result<Output> {
    let domain = domain(source, work)?;
    let words = match &domain {
        Domain::Lattice(lattice) => lattice.to_string(),
        Domain::Graph(graph) => {
            format!("{} vertices, {} edges", graph.labels().len(), graph.graph().edge_count())
        }
    };
    Ok(Content::Graph(domain).with_words(&words))
}

/// The graph of a source, whose `type` is `text`, `edges`, `dense` or `sparse`. The cells of a matrix are couplings if
/// it `is_network`.
fn domain(source: &Fields, work: &mut Work) -> Result<Domain> {
    let name = work.open(source)?;
    let weight = Weight::of_keyword(source.text("weight"));
    let graph = match source.text("type") {
        Some("text") => return Ok(work.reader.domain(name)?),
        Some("edges") => listed(source, &weight, work)?,
        _ => {
            // A matrix has no attribute that a name could choose.
            weight.choose(&[], Spelling::R)?;
            let matrix = matrix(source)?;
            let is_network = source.flag("is_network") == Some(true) && weight != Weight::None;
            if is_network { matrix.couplings()? } else { matrix.adjacency(&mut work.reader)? }
        }
    };
    Ok(Domain::Graph(graph))
}

fn listed(source: &Fields, weight: &Weight, work: &mut Work) -> Result<LabelledGraph> {
    let mut list = EdgeList::default();
    for name in source.texts("vertex_attributes").iter().flatten() {
        list.provenance.watch_vertex_attribute(name);
    }
    let attributes = source.lists("attributes");
    let columns: Vec<_> = attributes.iter().map(|(_, attribute)| attribute.numbers("numbers")).collect();
    let kinds: Vec<_> =
        attributes.iter().zip(&columns).map(|((name, _), numbers)| (*name, numbers.is_some())).collect();
    let from = source.places("from").expect("edges have ends");
    let to = source.places("to").expect("edges have ends");

    // Only a model that uses weights meets a fault in them.
    let mut weights = &[][..];
    match weight.choose(&kinds, Spelling::R) {
        Ok(None) => {}
        Ok(Some(place)) => {
            let attribute = format!("the attribute {:?}", kinds[place].0);
            match &columns[place] {
                Some(numbers) if numbers.iter().all(|number| number.is_finite()) => weights = numbers,
                _ => list.refuse_weights(format!("{attribute} must be a finite number on every edge")),
            }
            list.provenance.weights = Some(attribute);
        }
        Err(fault) => list.refuse_weights(fault.to_string()),
    }
    for (edge, (&u, &v)) in from.iter().zip(&to).enumerate() {
        list.push(u, v, weights.get(edge).copied().unwrap_or(1.0), 0)?;
    }
    if source.text("diagonal").is_none() || list.provenance.weights.is_none() {
        work.note(list.note());
    }
    Ok(list.finish(source.labels("labels", size(source))?, |conflict| conflict.to_string())?)
}

fn size(source: &Fields) -> usize {
    source.whole("size").expect("a source has a size") as usize
}

/// A square matrix, with the names of its `rows` and `columns` if it has any.
pub(crate) fn matrix(source: &Fields) -> Result<Matrix> {
    let cells = source.reals("cells");
    let rows = source.texts("rows");
    let columns = source.texts("columns");
    let labels = || source.labels(if columns.is_some() { "columns" } else { "rows" }, size(source));
    let (Some(from), Some(to)) = (source.places("from"), source.places("to")) else {
        return Ok(match (&rows, &columns) {
            (Some(rows), Some(columns)) => Matrix::framed(rows, columns, cells.as_slice())?,
            _ => Matrix::dense(labels()?, cells.as_slice())?,
        });
    };
    let labels = labels()?;
    let places = match (rows, columns) {
        (Some(rows), Some(columns)) if rows != columns => places_of(&Labels::named(rows)?, &columns)
            .map_err(|fault| {
                Failure::invalid(format!("the rows' labels differ from the columns': {fault}"))
            })?,
        _ => (0..labels.len()).collect(),
    };
    let triplets =
        from.iter().zip(to).zip(cells.iter()).map(|((&row, column), &cell)| (places[row], column, cell));
    Ok(Matrix::sparse(labels, triplets)?)
}

/// The vertices' labels, and the label, the ends and the weight of each edge.
pub(crate) fn edges(fields: &Fields) -> Result<Output> {
    let graph = fields.graph().expect("R gives a graph").graph()?;
    let (from, to): (Vec<_>, Vec<_>) = graph.graph().edges().unzip();
    let weights = graph.weights()?.map_or_else(|| vec![1.0; from.len()], <[f64]>::to_vec);
    Ok(Output::named([
        ("vertices", Output::labels(graph.labels())?),
        ("labels", Output::labels(&graph.edge_labels()?)?),
        ("from", Output::places(from)?),
        ("to", Output::places(to)?),
        ("weight", Output::Numbers(weights)),
    ]))
}
