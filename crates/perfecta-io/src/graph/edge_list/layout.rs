//! What stands above the edges of an edge list, and which columns hold what.

use crate::edges::Edges;
use crate::error::{Result, ensure, quote};
use crate::label::is_spelling_of;
use crate::text::{BLANKS, Cells, Records, is_number, number};
use crate::weight::{Weight, could_be_weight};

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

/// The columns of an edge list.
pub(super) struct Layout {
    pub ends: [usize; 2],
    pub weights: Weights,
    /// The most cells of a row.
    pub width: usize,
    pub has_header: bool,
    /// Whether the first column is taken for R's row names only because it counts from 1, as it then must go on to.
    pub counts_rows: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weights {
    Absent,
    Column(usize),
    /// NetworkX's `{'weight': 2}` after the two ends.
    Dictionary,
}

fn column_named(header: &Cells, wanted: &str) -> Option<usize> {
    header.iter().take(100).position(|cell| is_spelling_of(cell, wanted))
}

pub(super) fn named_ends(header: &Cells) -> Option<[usize; 2]> {
    ENDS.iter()
        .find_map(|[source, target]| Some([column_named(header, source)?, column_named(header, target)?]))
}

pub(super) fn has_dictionaries(records: &Records) -> bool {
    records.ahead.back().is_some_and(|cells| cells.len() == 3 && cells.get(2).starts_with('{'))
}

fn is_whole(cell: &str) -> bool {
    cell.parse::<i64>().is_ok()
}

/// Whether the first column only names the rows, under an empty corner or, as R writes it, under none.
pub(super) fn has_row_names(header: &Cells, body: &[&Cells], width: usize) -> bool {
    let are_quoted = header.starts_quoted && body.iter().all(|cells| cells.starts_quoted);
    // Under two names, a third column of fractions is a weight that has none.
    let count = !header.iter().any(is_number)
        && body.iter().zip(1usize..).all(|(cells, row)| cells.get(0).parse() == Ok(row))
        && (width > 3 || named_ends(header).is_some() && body.iter().all(|cells| is_whole(cells.get(2))));
    // Two empty cells stand above an index of pairs, which are the edges.
    let has_corner = header.get(0).is_empty() && !header.get(1).is_empty();
    width > 2
        && (has_corner || header.len() + 1 == width && (are_quoted || count))
        && body.iter().all(|cells| is_number(cells.get(0)))
}

impl Layout {
    /// Takes the titles and the header off the records, as far as the first rows show them.
    pub fn take(records: &mut Records, edges: &mut Edges, notes: &mut Vec<String>) -> Result<Self> {
        let (width, weights) = match records.width() {
            _ if has_dictionaries(records) => (3, Weights::Dictionary),
            3 => (3, Weights::Column(2)),
            width => (width.max(2), Weights::Absent),
        };
        let mut layout = Self { ends: [0, 1], weights, width, has_header: false, counts_rows: false };
        let rows: Vec<&Cells> = records.ahead.iter().collect();
        let (header, first) = layout.find_header(&rows, records)?;
        if let Some(title) = rows[..header.unwrap_or(first)].last() {
            notes.push(records.origin().say(title.line, "skipped as a title"));
        }
        match header {
            Some(row) => layout.follow(rows[row], &rows[first..], records.separator, edges, notes)?,
            None if weights == Weights::Dictionary => {}
            None => {
                if let Some(cells) = rows.get(first).filter(|_| width == 2) {
                    let is_misnamed = column_named(cells, "weight").is_some();
                    ensure!(!is_misnamed, edges.origin => cells.line, "the header names a weight, but only one vertex");
                }
                edges.take_unnamed_weights((width == 3).then_some("the third column"));
            }
        }
        records.ahead.drain(..first);
        Ok(layout)
    }

    /// The row of the header, if these rows show one, and the first row below it and below any titles.
    fn find_header(&self, rows: &[&Cells], records: &Records) -> Result<(Option<usize>, usize)> {
        let header_at = |row: usize| Ok((Some(row), row + 1));
        let stated = records.stated_header();
        if let Some(row) = rows.iter().take(10).position(|cells| named_ends(cells).is_some())
            && stated != Some(false)
        {
            return header_at(row);
        }
        if let Some(has_header) = stated {
            let Some(row) = rows.iter().position(|cells| cells.len() >= 2) else { return Ok((None, 0)) };
            // Two integers may declare the sizes, which only the rest of the file can show.
            let may_be_sizes =
                rows[row].len() == 2 && rows[row].iter().all(is_whole) && !rows[row].is_numbering();
            return if has_header && !may_be_sizes { header_at(row) } else { Ok((None, row)) };
        }
        let first = self.first_edge(rows);
        let (above, body) = rows.split_at(first);
        check_titles(above, body, records)?;
        if let Some(header) = above.last()
            && (header.len() == self.width
                || header.len() == self.width + 1
                || has_row_names(header, body, self.width))
        {
            return header_at(first - 1);
        }
        match body {
            [header, rest @ ..] if self.is_numbered_header(header, rest, records)? => header_at(first),
            _ => Ok((None, first)),
        }
    }

    /// Whether the first row is the `0,1` or `0,1,2` that pandas writes above columns without names.
    fn is_numbered_header(&self, first: &Cells, rest: &[&Cells], records: &Records) -> Result<bool> {
        if rest.is_empty() || first.len() != self.width || !first.is_numbering() {
            return Ok(false);
        }
        if !rest.iter().any(|cells| cells.iter().take(2).any(is_number)) {
            return Ok(true);
        }
        // Lists with blanks seldom come from pandas, unless the 2 is the only weight that is written as an integer.
        let stands_out = rest.len() > 1 && rest.iter().all(|cells| !is_whole(cells.get(2)));
        let is_in_doubt = self.width == 3 && (records.separator != BLANKS || stands_out);
        Ok(is_in_doubt && records.settle_header(first.line, "an edge")?)
    }

    /// The first row that looks like the later ones.
    fn first_edge(&self, rows: &[&Cells]) -> usize {
        let is_numeric =
            |column: usize| rows[rows.len() / 2..].iter().all(|cells| is_number(cells.get(column)));
        let numeric = [0, 1, 2, 3].map(is_numeric);
        let is_edge = |cells: &&Cells| {
            let fits = cells.len() == self.width;
            let is_text = |column: usize| numeric[column] && number(cells.get(column)).is_none();
            // One name among numbered vertices does not make a header, but a word in place of a weight does.
            let is_header = is_text(0) && is_text(1) || is_text(2) || is_text(3);
            !cells.get(0).is_empty() && (cells.iter().all(is_number) || fits && !is_header)
        };
        rows.iter().position(is_edge).unwrap_or(0)
    }

    /// Takes the columns from a header.
    fn follow(
        &mut self,
        header: &Cells,
        body: &[&Cells],
        separator: u8,
        edges: &mut Edges,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let margin = usize::from(has_row_names(header, body, self.width));
        let shift = if header.get(0).is_empty() { 0 } else { margin };
        self.counts_rows = shift == 1 && !header.starts_quoted;
        if self.counts_rows && separator == b',' && self.width > 3 {
            let is_split = |cells: &&Cells| cells.iter().skip(self.width - 2).all(is_whole);
            ensure!(
                !body.iter().all(is_split),
                edges.origin => body[0].line,
                "there are {} cells under {} names, so the first could be a row name or the last could follow a \
                 decimal comma; save the table without row names and with decimal points",
                self.width,
                header.len()
            );
        }
        self.ends = named_ends(header).map_or([margin, margin + 1], |ends| ends.map(|end| end + shift));
        self.has_header = true;
        self.width = header.len() + shift;
        if self.weights == Weights::Dictionary {
            self.width = self.width.max(3);
            return Ok(());
        }
        let others: Vec<usize> = (margin..self.width).filter(|column| !self.ends.contains(column)).collect();
        let describe = |&column: &usize| {
            let is_flag = |cell: &str| cell.starts_with(['t', 'T', 'f', 'F']);
            let mut cells = body.iter().map(|cells| cells.get(column));
            (header.get(column - shift), cells.any(|cell| is_number(cell) && !is_flag(cell)))
        };
        let names: Vec<(&str, bool)> = others.iter().map(describe).collect();
        let numeric: Vec<usize> = (0..names.len()).filter(|&place| could_be_weight(names[place])).collect();
        let chosen = match (edges.options.weight.choose(&names, edges.origin.spelling), &numeric[..]) {
            (Ok(place), _) => place,
            // The one column of numbers after the vertices stands where an edge list has its weights.
            (Err(_), &[place]) if edges.options.weight == Weight::Usual && others[place] > self.ends[1] => {
                if !is_number(names[place].0) {
                    let note = format!("the column {} is taken as the weight", quote(names[place].0));
                    notes.push(edges.origin.say(header.line, note));
                }
                Some(place)
            }
            (Err(fault), _) => {
                edges.refuse_weights(header.line, fault);
                None
            }
        };
        self.weights = chosen.map_or(Weights::Absent, |place| Weights::Column(others[place]));
        edges.list.provenance.weights = chosen.map(|place| format!("the column {}", quote(names[place].0)));
        Ok(())
    }
}

/// An edge that has gone wrong must not pass for a title or a header.
fn check_titles(above: &[&Cells], body: &[&Cells], records: &Records) -> Result<()> {
    let is_vertex =
        |cell: &str| is_number(cell) || body.iter().any(|edge| edge.iter().take(2).any(|end| end == cell));
    for cells in above.iter().filter(|cells| !cells.get(0).is_empty()) {
        let known = cells.iter().take(2).filter(|cell| is_vertex(cell)).count();
        let is_edge = known == 2 || known == 1 && cells.len() <= 3 && !cells.iter().any(is_number);
        ensure!(!is_edge, records.origin() => cells.line, "expected two vertices and a weight that is a number");
    }
    Ok(())
}
