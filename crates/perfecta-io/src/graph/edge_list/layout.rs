//! What stands above the edges of an edge list, and which columns hold what.

use crate::error::{Error, Result, ensure, quote};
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

impl Weight {
    /// The text of an edge's weight, if it has one.
    #[inline]
    pub fn cell(self, cells: &Cells) -> Option<&str> {
        match self {
            Self::Absent => None,
            Self::Column(column) => Some(cells.get(column)),
            Self::Dictionary => {
                let value = cells.iter().skip_while(|cell| !cell.ends_with("'weight':")).nth(1)?;
                Some(value.trim_start_matches("np.float64(").trim_end_matches([',', '}', ')']))
            }
        }
    }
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
    let square = if header.iter().any(is_number) { &rows[..] } else { body };
    let is_hollow =
        square.len() == 3 && width == 3 && (0..3).all(|row| number(square[row].get(row)) == Some(0.0));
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
        let (width, weight) = match records.width() {
            _ if has_dictionaries(records) => (usize::MAX, Weight::Dictionary),
            3 => (3, Weight::Column(2)),
            width => (width.max(2), Weight::Absent),
        };
        let mut layout = Self { ends: [0, 1], weight, width, has_header: false };
        let (rows, origin) = (records.ahead.iter().collect::<Vec<_>>(), records.origin());
        let named = rows.iter().take(10).position(|cells| named_ends(cells).is_some());
        let first = named.map_or_else(|| layout.first_edge(&rows), |row| row + 1);
        let (above, body) = rows.split_at(first);
        // An edge that has gone wrong must not pass for a title.
        let is_vertex = |cell: &str| {
            is_number(cell) || body.iter().any(|edge| edge.iter().take(2).any(|end| end == cell))
        };
        for cells in above.iter().filter(|cells| named.is_none() && !cells.get(0).is_empty()) {
            let known = cells.iter().take(2).filter(|cell| is_vertex(cell)).count();
            let is_edge = known == 2 || known == 1 && cells.len() <= 3 && !cells.iter().any(is_number);
            ensure!(!is_edge, origin => cells.line, "expected two vertices and a weight that is a number");
        }
        if let Some(header) =
            above.last().filter(|header| named.is_some() || header.len().abs_diff(width) <= 1)
        {
            if let Some(name) = layout.follow(header, body) {
                notes.push(
                    origin.say(header.line, format!("the column {} is taken as the weight", quote(name))),
                );
            }
        } else if let Some(cells) =
            body.first().filter(|cells| width == 2 && column_named(cells, "weight").is_some())
        {
            return Err(origin.error(cells.line, "the header names a weight, but only one vertex"));
        }
        if let Some(title) = above[..first.saturating_sub(usize::from(layout.has_header))].last() {
            notes.push(origin.say(title.line, "skipped as a title"));
        }
        records.ahead.drain(..first);
        Ok(layout)
    }

    /// The first row that looks like the later ones.
    fn first_edge(&self, rows: &[&Cells]) -> usize {
        let is_numeric =
            |column: usize| rows[rows.len() / 2..].iter().all(|cells| is_number(cells.get(column)));
        let numeric = [0, 1, 2, 3].map(is_numeric);
        let is_edge = |cells: &&Cells| {
            let fits = cells.len() == self.width
                || self.weight == Weight::Dictionary && cells.get(2).starts_with('{');
            let is_text = |column: usize| numeric[column] && number(cells.get(column)).is_none();
            // One name among numbered vertices does not make a header, but a word in place of a weight does.
            let is_header =
                is_text(0) && is_text(1) || self.weight != Weight::Dictionary && (is_text(2) || is_text(3));
            !cells.get(0).is_empty() && (cells.iter().all(is_number) || fits && !is_header)
        };
        rows.iter().position(is_edge).unwrap_or(0)
    }

    /// Takes the columns from a header. Returns the name of the weights' column, if that name does not show it.
    fn follow<'a>(&mut self, header: &'a Cells, body: &[&Cells]) -> Option<&'a str> {
        let row_names = usize::from(has_row_names(header, body, self.width));
        let shift = if header.get(0).is_empty() { 0 } else { row_names };
        let named = named_ends(header);
        self.ends = named.map_or([row_names, row_names + 1], |ends| ends.map(|end| end + shift));
        self.has_header = named.is_some() || header.len() + shift == self.width;
        self.width = self.width.max(header.len() + shift);
        if self.weight == Weight::Dictionary {
            return None;
        }
        let ends = self.ends;
        let is_free = |column: &usize| !ends.contains(column);
        if let Some(column) =
            WEIGHTS.iter().find_map(|name| Some(column_named(header, name)? + shift).filter(is_free))
        {
            self.weight = Weight::Column(column);
            return None;
        }
        let holds_numbers = |column: &usize| body.iter().any(|cells| is_number(cells.get(*column)));
        let mut spare = (ends[0]..self.width).filter(is_free).filter(holds_numbers);
        let column = spare.next().filter(|_| spare.next().is_none());
        self.weight = column.map_or(Weight::Absent, Weight::Column);
        Some(header.get(column? - shift)).filter(|name| self.has_header && !name.is_empty())
    }
}
