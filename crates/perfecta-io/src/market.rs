//! Matrix Market files, in coordinate or array form.

use perfecta::Labels;
use rustc_hash::FxHashSet;

use crate::edges::{Edges, check_declared, numbered_vertex};
use crate::error::{Result, ensure, quote};
use crate::limits::{NO_ROOM, check_dense};
use crate::matrix::{Entry, Matrix};
use crate::text::{Decimals, Text};

fn is_banner(line: &str) -> bool {
    let start = line.trim_start().trim_start_matches('%').get(..12);
    line.contains('%') && start.is_some_and(|start| start.eq_ignore_ascii_case("matrixmarket"))
}

pub(crate) fn is_market(text: &Text) -> bool {
    text.origin.extension() == "mtx" || text.head().take(10).any(is_banner)
}

pub(crate) fn list_edges(text: Text, edges: &mut Edges) -> Result<Labels> {
    let is_pattern = text.head().find(|line| is_banner(line)).is_some_and(|banner| {
        banner.split_whitespace().any(|word| word.eq_ignore_ascii_case("pattern"))
            && !banner.to_ascii_lowercase().contains("skew")
    });
    if !is_pattern {
        return matrix(text)?.list_edges(edges);
    }
    // A pattern has no values to add up, so its entries go straight to the edges.
    edges.take_unnamed_weights(None);
    let size = read(text, false, |entry| edges.push(entry.cell, entry.value, entry.line))?;
    Ok(Labels::numbered(1, size))
}

/// As in SciPy, the entries of one cell are added.
pub(crate) fn matrix(text: Text) -> Result<Matrix> {
    let (origin, mut entries) = (text.origin.clone(), Vec::new());
    let size = read(text, true, |entry| {
        ensure!(entries.try_reserve(1).is_ok(), origin => entry.line, "{NO_ROOM}");
        entries.push(entry);
        Ok(())
    })?;
    Matrix::summed(origin, Labels::numbered(1, size), entries)
}

fn advance_to_data(text: &mut Text) -> Result<bool> {
    while text.advance()? {
        if text.line().trim_ascii_start().bytes().next().is_some_and(|first| !b"%#".contains(&first)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Visits the entries that are not zero, and returns the size. `mirror` asks for both halves of a symmetric matrix.
fn read(mut text: Text, mirror: bool, mut visit: impl FnMut(Entry) -> Result<()>) -> Result<usize> {
    while !is_banner(text.line()) {
        ensure!(text.advance()?, text.origin => 0, "there is no line `%%MatrixMarket matrix ...`");
    }
    let banner = text.line().trim_start().chars().take(1024).collect::<String>().to_ascii_lowercase();
    let words: Vec<&str> = banner.trim_start_matches(['%', ' ', '\t']).split_whitespace().collect();
    let [form, field, symmetry] = [2, 3, 4].map(|index| words.get(index).copied().unwrap_or_default());
    let is_known = ["coordinate", "array"].contains(&form)
        && ["real", "double", "integer", "unsigned-integer", "pattern"].contains(&field)
        && ["general", "symmetric", "skew-symmetric"].contains(&symmetry);
    ensure!(is_known, text, "expected a real, integer or pattern matrix, but found {}", quote(&banner));
    let (is_array, is_pattern) = (form == "array", field == "pattern");
    let (is_general, is_skew) = (symmetry == "general", symmetry == "skew-symmetric");
    ensure!(advance_to_data(&mut text)?, text, "the file ends where the sizes should be");
    let mut words = text.line().split_ascii_whitespace();
    let size: u128 = text.parse(words.next(), "the number of rows")?;
    let columns: u128 = text.parse(words.next(), "the number of columns")?;
    check_declared(size, 0).map_err(|error| text.error(error))?;
    ensure!(size == columns, text, "the matrix is {size} x {columns}, but it must be square");
    let expected = match (is_array, is_general) {
        (false, _) => text.parse(words.next(), "the number of entries")?,
        (true, true) => size * size,
        (true, false) => size * (size + 1) / 2 - size * u128::from(is_skew),
    };
    check_declared(size, expected).map_err(|error| text.error(error))?;
    if is_array {
        check_dense(size * size).map_err(|error| text.error(error))?;
        text.allowance.expect_table();
    }
    // An array runs down each column, from the diagonal if only one half is stored.
    let top = |column: u32| if is_general { 0 } else { column + u32::from(is_skew) };
    let (size, mut next, mut decimals) = (size as usize, [top(0), 0], Decimals::default());
    let mut stored = Vec::new();
    for listed in 0..expected {
        ensure!(advance_to_data(&mut text)?, text, "the file ends after {listed} of its {expected} entries");
        let (mut words, line, mut cell) = (text.line().split_ascii_whitespace(), text.number, next);
        if is_array {
            next = if cell[0] as usize + 1 < size {
                [cell[0] + 1, cell[1]]
            } else {
                [top(cell[1] + 1), cell[1] + 1]
            };
        } else {
            cell = [numbered_vertex(&text, words.next(), size)?, numbered_vertex(&text, words.next(), size)?];
        }
        let value = match words.next() {
            None if is_pattern => 1.0,
            None => return Err(text.error("the entry has no value")),
            Some(word) => decimals.read(word, &text.origin, line)?,
        };
        ensure!(words.next().is_none(), text, "the line holds more than one entry");
        ensure!(
            !is_pattern || value == 1.0,
            text,
            "the entry has a value, but the first line says `pattern`"
        );
        if !is_general && !is_pattern && cell[0] != cell[1] {
            stored.push(cell);
        }
        if value != 0.0 {
            visit(Entry { cell, value, line })?;
            if cell[0] != cell[1] && (is_skew || mirror && !is_general) {
                visit(Entry { cell: [cell[1], cell[0]], value: if is_skew { -value } else { value }, line })?;
            }
        }
    }
    ensure!(!advance_to_data(&mut text)?, text, "there are more entries than the declared {expected}");
    decimals.finish(&text.origin)?;
    if let Some([row, column]) = mirrored_cell(&stored) {
        return Err(text.origin.error(
            0,
            format!(
                "the matrix is symmetric, but the cell ({}, {}) is in both triangles, which could be a \
             repeat or add up; keep one",
                row + 1,
                column + 1
            ),
        ));
    }
    Ok(size)
}

/// A cell off the diagonal whose mirror is among the cells too.
fn mirrored_cell(cells: &[[u32; 2]]) -> Option<[u32; 2]> {
    let upper: FxHashSet<[u32; 2]> = cells.iter().copied().filter(|[row, column]| row < column).collect();
    cells.iter().copied().find(|&[row, column]| upper.contains(&[column, row]))
}
