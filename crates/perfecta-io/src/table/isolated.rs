//! Vertices without an edge, which an edge list cannot name and a labelled field can.

use perfecta::{LabelledGraph, Labels};

use super::Table;
use crate::error::{Error, Result, ensure, quote};
use crate::label::{Finder, are_counters, canonical, is_spelling_of, whole_float};
use crate::reader::Reader;
use crate::summary::Content;

/// What pandas users call an index, above a series whose own name is the made-up `0`.
const INDEX_NAMES: [&str; 7] = ["node", "vertex", "variable", "label", "name", "id", "index"];

/// What spreadsheet users call a row that sums up the others.
const SUMMARY_NAMES: [&str; 6] = ["total", "totals", "grandtotal", "sum", "mean", "average"];

impl Reader {
    /// Adds isolated vertices to the graph of an edge list, if the names are its labels and more.
    ///
    /// The columns stay in ascending order if all labels are integers. Otherwise the new ones come last.
    pub fn declare_vertices<S: AsRef<str>>(&mut self, graph: &mut LabelledGraph, names: &[S]) -> Result<()> {
        let names = names.iter().map(AsRef::as_ref);
        let finder = Finder::new(graph.labels());
        if !lacks_vertices(graph, names.len()) || finder.columns(names.clone()).is_err() {
            return Ok(());
        }
        let mut labels: Vec<String> = graph.labels().iter().map(String::from).collect();
        for name in names.filter(|name| finder.find(name).is_none()) {
            if name.is_empty() || SUMMARY_NAMES.iter().any(|summary| is_spelling_of(name, summary)) {
                return Err(Error::invalid(format!("no variable has the label {}", quote(name))));
            }
            labels.push(whole_float(name).map_or(canonical(name)?.into(), |number| number.to_string()));
        }
        let added = &labels[graph.labels().len()..];
        self.notes.push(match added {
            [only] => format!("{} has a value but no edge, and is an isolated vertex", quote(only)),
            _ => format!(
                "{} and {} more have values but no edge, and are isolated vertices",
                quote(&added[0]),
                added.len() - 1
            ),
        });
        if labels.iter().all(|label| label.parse::<i128>().is_ok()) {
            labels.sort_by_cached_key(|label| label.parse::<i128>().ok());
        }
        *graph = graph.among(Labels::named(labels)?)?;
        if let Some(Content::Graph(read)) = &mut self.content {
            read.clone_from(graph);
        }
        Ok(())
    }

    /// Declares the vertices that a table with `width` numbers for each names.
    pub(super) fn declare_from(
        &mut self,
        table: &mut Table,
        graph: &mut LabelledGraph,
        width: usize,
    ) -> Result<()> {
        if !lacks_vertices(graph, table.height().max(table.width)) {
            return Ok(());
        }
        let has_name_column = table.names.is_none() && table.shape.is_none() && table.width == width + 1;
        if has_name_column && table.header.is_none() && are_counters(&table.first_row[1..]) {
            let corner = &table.first_row[0];
            if Finder::new(graph.labels()).find(corner).is_none() {
                let is_index = INDEX_NAMES.iter().any(|name| is_spelling_of(corner, name));
                ensure!(
                    is_index,
                    table.origin => table.lines[0],
                    "this line could be a header or a vertex without an edge; begin with the header `node,value`"
                );
                table.take_first_row();
            }
        }
        let names: Vec<&str> = match (&table.names, &table.header) {
            _ if has_name_column => table.first_column.split_terminator('\0').collect(),
            (Some(names), _) if table.width == width => names.iter().map(String::as_str).collect(),
            (_, Some(header)) if width == 1 && table.height() == 1 => {
                header.iter().map(String::as_str).collect()
            }
            _ => return Ok(()),
        };
        self.declare_vertices(graph, &names).map_err(|error| table.origin.error(0, error))
    }
}

/// Whether so many names could declare more vertices than the graph has.
fn lacks_vertices(graph: &LabelledGraph, names: usize) -> bool {
    graph.provenance().has_implied_vertices && names > graph.labels().len()
}
