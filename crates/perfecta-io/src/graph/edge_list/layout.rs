//! What stands above the edges of an edge list, and which columns hold what.

use crate::error::{Error, Result, ensure};
use crate::label::are_counters;
use crate::text::{Cells, Records, is_number, number};

/// Column names that no one gives to a pair of vertices.
const ENDS: [[&str; 2]; 9] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["source", "destination"],
    ["origin", "destination"],
    ["fromnode", "tonode"],
    ["fromnodeid", "tonodeid"],
];
const WEIGHTS: [&str; 6] = ["weight", "weights", "w", "coupling", "j", "value"];

/// The columns of an edge list.
pub(super) struct Layout {
    pub ends: [usize; 2],
    pub weight: Weight,
    /// The most cells of a row.
    pub width: usize,
    pub has_header: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight {
    Absent,
    Column(usize),
    /// NetworkX's `{'weight': 2}` after the two ends.
    Dictionary,
}

fn column_named(header: &Cells, wanted: &str) -> Option<usize> {
    let letters = |cell: &str| cell.replace(|symbol: char| !symbol.is_alphanumeric(), "");
    header.iter().take(100).position(|cell| letters(cell).eq_ignore_ascii_case(wanted))
}

fn named_ends(header: &Cells) -> Option<[usize; 2]> {
    ENDS.iter()
        .find_map(|[source, target]| Some([column_named(header, source)?, column_named(header, target)?]))
}

fn has_dictionaries(records: &Records) -> bool {
    records.ahead.back().is_some_and(|cells| cells.get(2).starts_with('{'))
}

/// Whether the first column only counts the rows under a header that does not name it, as R and pandas write.
fn has_row_names(header: &Cells, body: &[&Cells], width: usize) -> bool {
    let is_short = header.len() + 1 == width && body.iter().all(|cells| cells.starts_quoted);
    width > 2
        && (header.get(0).is_empty() || is_short && header.starts_quoted)
        && body.iter().all(|cells| is_number(cells.get(0)))
}

/// Whether the rows are too wide for an edge list, and so those of an adjacency matrix.
pub(in crate::graph) fn is_matrix(records: &Records) -> bool {
    let (width, rows) = (records.width(), records.ahead.iter().collect::<Vec<_>>());
    if has_dictionaries(records) || rows.iter().any(|cells| named_ends(cells).is_some()) || rows.is_empty() {
        return false;
    }
    let (header, body) = (rows[0], &rows[1..]);
    let is_numeric = body.iter().all(|cells| cells.iter().skip(1).all(is_number));
    // A row of a matrix has a zero on the diagonal, or the matrix has its labels on both sides.
    let is_hollow =
        rows.len() == 3 && width == 3 && (0..3).all(|row| number(rows[row].get(row)) == Some(0.0));
    let is_labelled = body.len() + 1 == width
        && is_numeric
        && header
            .iter()
            .skip(header.len().saturating_sub(body.len()))
            .eq(body.iter().map(|cells| cells.get(0)));
    let is_labelled =
        is_labelled && (header.get(0).is_empty() || header.len() < width && !is_number(header.get(0)));
    is_hollow || is_labelled || width > 3 + usize::from(has_row_names(header, body, width))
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

impl Layout {
    /// Takes the titles and the header off the records, as far as the first rows show them.
    pub fn take(records: &mut Records, notes: &mut Vec<String>) -> Result<Self> {
        let is_dictionary = has_dictionaries(records);
        let width = if is_dictionary { usize::MAX } else { records.width() };
        let rows: Vec<&Cells> = records.ahead.iter().collect();
        let later = &rows[rows.len() / 2..];
        let is_numeric = |column: usize| later.iter().all(|cells| is_number(cells.get(column)));
        let numeric: Vec<bool> = (0..records.width().min(100)).map(is_numeric).collect();
        let is_edge = |cells: &&Cells| {
            let fits = if is_dictionary { cells.get(2).starts_with('{') } else { cells.len() == width };
            let is_text = |column: usize| numeric[column] && number(cells.get(column)).is_none();
            // One odd name among numbers does not make a header, but a word in place of a weight does.
            let is_header = numeric.len() > 1 && is_text(0) && is_text(1) || (2..numeric.len()).any(is_text);
            cells.iter().all(is_number) || fits && !is_header && !cells.get(0).is_empty()
        };
        let named = rows.iter().position(|cells| named_ends(cells).is_some()).filter(|&row| row < 10);
        let first = named.map(|row| row + 1).or_else(|| rows.iter().position(is_edge)).unwrap_or(0);
        let weight = match width {
            _ if is_dictionary => Weight::Dictionary,
            3 => Weight::Column(2),
            _ => Weight::Absent,
        };
        let mut layout = Self { ends: [0, 1], weight, width: width.max(2), has_header: false };
        let header = first.checked_sub(1).map(|row| rows[row]);
        if let Some(header) = header.filter(|header| named.is_some() || header.len().abs_diff(width) <= 1) {
            let row_names = usize::from(has_row_names(header, &rows[first..], width));
            let shift = if header.get(0).is_empty() { 0 } else { row_names };
            layout.ends =
                named_ends(header).map_or([row_names, row_names + 1], |ends| ends.map(|end| end + shift));
            layout.width = width.max(header.len() + shift);
            layout.has_header = named.is_some() || header.len() + shift == width;
            let is_free = |column: &usize| !layout.ends.contains(column);
            let spare: Vec<usize> = (row_names..numeric.len()).filter(is_free).collect();
            let by_name =
                WEIGHTS.iter().find_map(|name| Some(column_named(header, name)? + shift).filter(is_free));
            layout.weight = match (by_name, &spare[..]) {
                _ if is_dictionary => Weight::Dictionary,
                (Some(column), _) => Weight::Column(column),
                (None, &[column])
                    if column > layout.ends[0] && later.iter().any(|cells| is_number(cells.get(column))) =>
                {
                    let name = header.get(column - shift);
                    if layout.has_header
                        && !name.is_empty()
                        && !are_counters(&header.iter().skip(row_names - shift).collect::<Vec<_>>())
                    {
                        let message =
                            format!("the column {} is taken as the weight", crate::error::quote(name));
                        notes.push(records.origin().say(header.line, message));
                    }
                    Weight::Column(column)
                }
                _ => Weight::Absent,
            };
        }
        // A row with a number in it could be an edge gone wrong, which must not pass for a title.
        for cells in
            rows[..first].iter().filter(|cells| named_ends(cells).is_none() && !cells.get(0).is_empty())
        {
            let is_broken = cells.len() > 1 && is_number(cells.get(0)) && is_number(cells.get(1))
                || named.is_none()
                    && cells.len() == 2
                    && width == 3
                    && rows[first..].iter().any(|edge| {
                        edge.iter().take(2).any(|end| cells.iter().any(|cell| cell == end && !is_number(end)))
                    });
            ensure!(!is_broken, records.origin() => cells.line, "expected two vertices and a weight that is a number");
        }
        records.ahead.drain(..first);
        Ok(layout)
    }
}
