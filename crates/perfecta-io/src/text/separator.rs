//! Telling what separates the cells of a table.

use super::cells::{BLANKS, literal_length};
use super::is_number;

/// The line with one letter in place of each quoted text and Python literal.
fn outline(line: &str) -> String {
    let unquoted = line.split('"').step_by(2).collect::<Vec<_>>().join("_");
    let mut rest = unquoted.as_str();
    let mut outline = String::new();
    while let Some(start) = rest.find(['{', '(']) {
        outline.extend([&rest[..start], "_"]);
        rest = &rest[start + literal_length(&rest.as_bytes()[start..]).max(1)..];
    }
    outline + rest
}

/// The separator of a file that starts with these lines, or two that fit it equally well.
pub(super) fn detect(lines: &[&str]) -> Result<u8, [u8; 2]> {
    let lines: Vec<String> = lines.iter().map(|line| outline(line)).collect();
    // The later lines decide, since titles come first.
    let body = &lines[lines.len() / 2..];
    let is_padded =
        |line: &String| line.contains(",\t") || line.contains(";\t") || !line.trim_end().contains('\t');
    if is_common(body, b'\t') && !holding(body, b'\t').all(is_padded) {
        return Ok(if mixes_blanks(&lines, body) { BLANKS } else { b'\t' });
    }
    let mut marks: Vec<u8> = b";,|".iter().copied().filter(|&mark| is_common(body, mark)).collect();
    let are_decimal = |mark: u8| {
        let mut cells = body.iter().flat_map(|line| line.split(mark as char));
        cells.all(|cell| !cell.contains(',') || is_number(cell.trim()))
    };
    if holding(body, b',').all(|line| has_decimal_commas(line))
        || marks.iter().any(|&m| m != b',' && are_decimal(m))
    {
        marks.retain(|&mark| mark != b',');
    }
    // A mark inside cells is missing from the header, or comes in varying numbers.
    let fit =
        |mark: u8| (holding(&lines, mark).count(), is_even(body, |line| line.split(mark as char).count()));
    marks.sort_by_key(|&mark| std::cmp::Reverse(fit(mark)));
    match marks[..] {
        [] => Ok(BLANKS),
        [best, ..] if is_inside_words(&lines, best) => Ok(BLANKS),
        [best, second, ..] if fit(best) == fit(second) => Err([best, second]),
        [best, ..] => Ok(best),
    }
}

fn holding(lines: &[String], mark: u8) -> impl Iterator<Item = &String> {
    lines.iter().filter(move |line| line.contains(mark as char))
}

fn is_common(lines: &[String], mark: u8) -> bool {
    2 * holding(lines, mark).count() >= lines.len().max(1)
}

fn is_even(lines: &[String], count: impl Fn(&str) -> usize) -> bool {
    lines.iter().all(|line| count(line) == count(&lines[0]))
}

fn words(line: &str) -> usize {
    line.split_whitespace().count()
}

/// Whether blanks split every line evenly, while the mark is missing from some and never stands beside a blank.
fn is_inside_words(lines: &[String], mark: u8) -> bool {
    let is_padded = |word: &str| word.starts_with(mark as char) || word.ends_with(mark as char);
    words(&lines[0]) > 2
        && is_even(lines, words)
        && holding(lines, mark).count() < lines.len()
        && !lines.iter().flat_map(|line| line.split_whitespace()).any(is_padded)
}

/// Whether columns are aligned with both tabs and spaces.
fn mixes_blanks(lines: &[String], body: &[String]) -> bool {
    let is_aligned = |line: &String| {
        line.split('\t').any(|cell| cell.trim().contains(' ')) && line.split_whitespace().all(is_number)
    };
    body.iter().any(|line| is_aligned(line) || !line.contains('\t') && line.contains(' '))
        || is_even(lines, words) && !is_even(lines, |line| line.trim().split('\t').count())
}

/// Whether there are blanks between the cells and commas inside them, as in `1 2 0,5`.
fn has_decimal_commas(line: &str) -> bool {
    let mut cells = line.split_whitespace();
    cells.clone().all(|cell| !cell.contains(',') || is_number(cell))
        && (words(line) > 2 || words(line) == 2 && cells.all(is_number))
}
