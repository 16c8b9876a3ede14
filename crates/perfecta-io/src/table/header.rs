//! What stands above and beside the numbers of a table.

use crate::text::{Cells, Records, is_number, is_spreadsheet_error, number};

/// Takes the titles and the header off the records. Returns the header, if it is plainly one, and the width.
pub(super) fn take_header(records: &mut Records) -> (Option<Vec<String>>, usize) {
    put_labels_first(records);
    // In a short file, titles can outnumber the rows.
    let width =
        if records.ahead.len() > 6 { records.width() } else { records.ahead.back().map_or(0, Cells::len) };
    // With no row of numbers, the last row is the one to complain about.
    let last = records.ahead.len().saturating_sub(1);
    let first =
        records.ahead.iter().position(|cells| is_data(cells, width, records.separator)).unwrap_or(last);
    // Under a header of two columns, a label with a bad value is no second header.
    let is_bad_row = |row: usize| {
        let cells = &records.ahead[row];
        width == 2
            && records.ahead[row - 1].len() == 2
            && (cells.len() == 1 || is_spreadsheet_error(cells.get(1)))
    };
    let first = (1..first).find(|&row| is_bad_row(row)).unwrap_or(first);
    let header = records.ahead.drain(..first).next_back();
    let header = header.filter(|header| header.len() == width || header.len() + 1 == width);
    (header.map(|header| header.iter().map(String::from).collect()), width)
}

/// Whether a row is meant as data. One that has gone wrong must not pass for a title or a header.
fn is_data(cells: &Cells, width: usize, separator: u8) -> bool {
    let mut values = cells.iter().skip(usize::from(width > 1));
    let is_fraction =
        |cell: &str| number(cell).is_some_and(|value| value.is_finite() && value.fract() != 0.0);
    if width > 1 && cells.get(0).is_empty() {
        // An empty corner marks a header, whose labels may be whole numbers.
        values.clone().all(is_number) && values.any(is_fraction)
    } else if cells.len() != width {
        // R's header is in quotes, and has no cell above the row names.
        cells.iter().all(is_number) && !(cells.starts_quoted && cells.len() + 1 == width)
    } else {
        // Between blanks, the words of a title can hold a year, and still be as many as the columns.
        let is_telling =
            |cell: &str| is_fraction(cell) || is_number(cell) && separator != b' ' && !cells.starts_quoted;
        values.clone().all(|cell| number(cell).is_some()) || values.any(is_telling)
    }
}

/// Where the labels are not in the first column, moves them there, and drops remarks and an index before them.
fn put_labels_first(records: &mut Records) {
    let (width, later) = (records.width(), records.ahead.iter().skip(records.ahead.len() / 2));
    let is_text = |column: &usize| later.clone().all(|cells| number(cells.get(*column)).is_none());
    let (text, mut numeric): (Vec<usize>, Vec<usize>) = (0..width).partition(is_text);
    if later.len() < 2 || numeric.is_empty() || text.last().is_none_or(|&last| last == 0) {
        return;
    }
    let has_index = records.ahead.iter().any(|cells| cells.len() == width && cells.get(0).is_empty());
    numeric.retain(|&column| column > 0 || !has_index);
    records.select([&text[..1], &numeric].concat());
}
