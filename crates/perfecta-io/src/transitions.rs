//! Transition matrices, in square or in long form.

use std::path::Path;

use crate::edges::Edges;
use crate::error::{Result, ensure};
use crate::graph::edge_list;
use crate::label::is_spelling_of;
use crate::matrix::{Entry, Matrix};
use crate::reader::Reader;
use crate::table::{Need, Table};
use crate::text::Records;
use crate::weight::Weight;

/// The usual names of a column of chances.
const CHANCES: [&str; 4] = ["p", "prob", "probability", "chance"];

impl Reader {
    /// Reads a [matrix](Reader::matrix), or a table with a row for each step: from, to and its chance.
    pub fn transitions(&mut self, path: impl AsRef<Path>) -> Result<Matrix> {
        self.matrix_or(path.as_ref(), |records, notes| match edge_list::is_steps(&records) {
            true => read_steps(records, notes),
            false => Table::from_records(records, Need::Square)?.square(),
        })
    }
}

fn read_steps(records: Records, notes: &mut Vec<String>) -> Result<Matrix> {
    let mut edges = Edges::new(records.origin(), &records.text.options);
    // Without named ends, the first two cells may be states.
    let first_free = if edge_list::names_its_columns(&records) { 0 } else { 2 };
    if edges.options.weight == Weight::Usual
        && let Some(header) = records.ahead.front()
        && let Some(name) = header
            .iter()
            .skip(first_free)
            .find(|name| CHANCES.iter().any(|usual| is_spelling_of(name, usual)))
    {
        edges.options.weight = Weight::Named(name.into());
    }
    let labels = edge_list::list_edges(records, &mut edges, notes)?;
    if let Some(fault) = edges.list.refusal() {
        return Err(crate::Error::invalid(fault));
    }
    ensure!(edges.list.provenance.weights.is_some(), edges.origin => 0, "the steps have no column of chances");
    let steps = edges.list.listings().filter(|&(_, chance, _)| chance != 0.0);
    let entries = steps.map(|(cell, value, line)| Entry { cell, value, line }).collect();
    Matrix::listed(edges.origin, labels, entries)
}
