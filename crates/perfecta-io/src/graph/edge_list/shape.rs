//! Telling a list of edges from a square matrix.

use super::layout::{has_dictionaries, has_row_names, named_ends};
use crate::error::{Error, Result, ensure};
use crate::text::{Cells, Records, is_number, number};
use crate::weight::Weight;

/// The first rows of a table, from its header on.
struct Outline<'a> {
    rows: Vec<&'a Cells>,
    width: usize,
    /// The columns of row names: 0 or 1.
    margin: usize,
}

impl<'a> Outline<'a> {
    fn new(records: &'a Records) -> Self {
        let width = records.width();
        let rows: Vec<&Cells> = records.ahead.iter().skip_while(|cells| cells.len() + 1 < width).collect();
        let has_names =
            (0..rows.len().saturating_sub(1)).any(|row| has_row_names(rows[row], &rows[row + 1..], width));
        Self { rows, width, margin: usize::from(has_names) }
    }

    /// The last rows that are full and end in a number, without the header that pandas makes up.
    fn body(&self) -> &[&'a Cells] {
        let is_data = |cells: &Cells| {
            cells.len() == self.width && !cells.get(0).is_empty() && is_number(cells.get(self.width - 1))
        };
        let body = &self.rows[self.rows.iter().rposition(|cells| !is_data(cells)).map_or(0, |row| row + 1)..];
        if body.len() == self.width + 1 && body[0].is_numbering() { &body[1..] } else { body }
    }

    /// Whether the rows are as many as the columns beside the first, and named like them or under an empty corner.
    fn is_labelled_square(&self) -> bool {
        let Some(top) = self.rows.len().checked_sub(self.width) else { return false };
        let Some((header, body)) = self.rows[top..].split_first() else { return false };
        let is_column =
            |name: &str| header.iter().skip(header.len().saturating_sub(body.len())).any(|own| own == name);
        let has_corner = header.get(0).is_empty();
        !body.is_empty()
            && body.iter().all(|cells| cells.iter().skip(1).all(is_number))
            && (has_corner || header.starts_quoted || !is_number(header.get(0)))
            && !self.rows[..top]
                .iter()
                .any(|cells| cells.len() == self.width && is_number(cells.get(self.width - 1)))
            && body.iter().all(|cells| is_column(cells.get(0)) || has_corner && !is_number(cells.get(0)))
    }

    /// The numbers of the table, if they make a square under nothing but words.
    fn square(&self) -> Option<Vec<Vec<f64>>> {
        let body = self.body();
        let above = &self.rows[..self.rows.len() - body.len()];
        let is_words =
            |cells: &&Cells| cells.starts_quoted || cells.is_numbering() || !cells.iter().all(is_number);
        let row = |cells: &&Cells| cells.iter().skip(self.margin).map(number).collect();
        let fits = body.len() + self.margin == self.width && above.iter().all(is_words);
        body.iter().map(row).collect::<Option<_>>().filter(|_| fits)
    }
}

/// Whether a header, the options or NetworkX's dictionaries show the rows to be edges.
pub(crate) fn names_its_columns(records: &Records) -> bool {
    has_dictionaries(records)
        || matches!(records.text.options.weight, Weight::Named(_))
        || records.ahead.iter().any(|cells| named_ends(cells).is_some())
}

/// Whether a graph's table is an adjacency matrix.
pub(in crate::graph) fn is_matrix(records: &Records) -> Result<bool> {
    if records.ahead.is_empty() || names_its_columns(records) {
        return Ok(false);
    }
    let outline = Outline::new(records);
    if outline.width > 3 + outline.margin || outline.width > 2 && outline.is_labelled_square() {
        return Ok(true);
    }
    let Some(square) = outline.square() else { return Ok(false) };
    let has_fraction_as_vertex =
        square.iter().flat_map(|row| row.iter().take(2)).any(|cell| cell.fract() != 0.0);
    if has_fraction_as_vertex || square.len() < 3 {
        return Ok(has_fraction_as_vertex);
    }
    let is_hollow = (0..3).all(|row| square[row][row] == 0.0);
    let is_symmetric = (0..3).all(|row| (0..row).all(|column| square[row][column] == square[column][row]));
    ensure!(
        is_hollow || !is_symmetric,
        records.origin() => 0,
        "this could be three weighted edges or a matrix; put the header `source,target,weight` above edges, or \
         the same labels on both sides of a matrix"
    );
    Ok(is_hollow)
}

/// Whether a chain's table has a row for each step. Three columns are a matrix only with three rows of numbers.
pub(crate) fn is_steps(records: &Records) -> bool {
    let outline = Outline::new(records);
    let body = outline.body();
    let has_named_states = body.last().is_some_and(|cells| number(cells.get(outline.margin + 1)).is_none());
    names_its_columns(records) || outline.width == 3 + outline.margin && (body.len() > 3 || has_named_states)
}

pub(in crate::graph) fn explain_matrix(error: Error) -> Error {
    match error {
        Error::Library(perfecta::Error::Invalid(message)) => Error::invalid(format!(
            "{message} (read as an adjacency matrix; an edge list of more than three columns needs a header that \
             names `source` and `target`)"
        )),
        other => other,
    }
}
