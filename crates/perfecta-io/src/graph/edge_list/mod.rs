//! Edge lists: two vertices and perhaps a weight on each line.

mod doubts;
mod layout;
mod opening;
mod shape;

use std::borrow::Cow;

use doubts::Thousands;
use layout::{Layout, Weights};
use opening::{Opening, take_opening};
use perfecta::Labels;
pub(super) use shape::{explain_matrix, is_matrix};
pub(crate) use shape::{is_steps, names_its_columns};

use super::attributes::Attributes;
use super::names::{Names, arrange, compact};
use crate::edges::Edges;
use crate::error::{Error, Result, ensure};
use crate::label::whole_float;
use crate::text::{BLANKS, Decimals, Records};

pub(crate) fn list_edges(mut records: Records, edges: &mut Edges, notes: &mut Vec<String>) -> Result<Labels> {
    let layout = Layout::take(&mut records, edges, notes)?;
    let opening = take_opening(&mut records, &layout)?;
    let first_line = records.ahead.front().map_or(u32::MAX, |cells| cells.line);
    let (mut names, listed) = list_body(&mut records, &layout, opening.as_ref(), edges)?;
    if records.last_comment > first_line {
        notes.push(records.origin().say(records.last_comment, "a line that begins with # or % is a comment"));
    }
    if let Some(opening) = &opening
        && let Some(labels) = opening.as_sizes(&names, listed, &layout, edges)?
    {
        return Ok(labels);
    }
    edges.list.provenance.has_implied_vertices = true;
    let Some(opening) = opening.filter(|_| records.stated_header() != Some(true)) else {
        return label(names, &[], edges, notes);
    };
    // The line's names are new vertices unless it is a header, which is known once they have been looked up.
    let known = names.len();
    let [u, v] = opening.cells.each_ref().map(|cell| names.index(&vertex(cell), opening.line));
    let ends = [u?, v?];
    let is_new = ends.map(|end| end as usize >= known);
    let may_be_numbering = opening.cells == ["0", "1"] && is_new[0] && records.separator != BLANKS;
    let may_be_names = opening.sizes.is_none() && is_new == [true; 2];
    if listed == 0 || records.stated_header().is_some() || !(may_be_numbering || may_be_names) {
        edges.push(ends, 1.0, opening.line)?;
        return label(names, &ends, edges, notes);
    }
    let (mut others, lines) = names.into_strings()?;
    // Where no vertex occurs twice, it is no sign that these two do not.
    let is_matching = 2 * listed == known as u128;
    let guess = opening.names_columns(&others[..known]).or(is_matching.then_some(false));
    if guess.filter(|_| may_be_names).map_or_else(|| records.settle_header(opening.line, "an edge"), Ok)? {
        others.truncate(known);
        return label_strings(others, &lines, &[], edges, notes);
    }
    edges.push(ends, 1.0, opening.line)?;
    label_strings(others, &lines, &ends, edges, notes)
}

/// Lists the edges of all remaining records, and returns their vertices and their number.
fn list_body(
    records: &mut Records,
    layout: &Layout,
    opening: Option<&Opening>,
    edges: &mut Edges,
) -> Result<(Names, u128)> {
    let mut names = Names::new(records.origin());
    let mut listed = 0;
    let mut decimals = Decimals::new(records.separator);
    let mut thousands = Thousands::default();
    let mut attributes = Attributes::default();
    if let Some(Opening { cells, line, .. }) = opening {
        cells.iter().for_each(|cell| thousands.watch(cell, *line));
    }
    while records.advance()? {
        let cells = &records.cells;
        let [u, v] = layout.ends.map(|column| cells.get(column));
        ensure!(!u.is_empty() && !v.is_empty(), records, "an edge needs two vertices");
        check_width(records, layout, listed)?;
        let weight = match layout.weights {
            Weights::Absent => 1.0,
            Weights::Dictionary => {
                attributes.add_dictionary(cells.get(2), cells.line, edges);
                attributes.end_edge(cells.line)
            }
            Weights::Column(column) => {
                let weight = match cells.get(column) {
                    "" => Err(records.error("this edge has no weight, but others have")),
                    cell => decimals.read(cell, records.origin(), cells.line),
                };
                match weight {
                    // Under a header and between marks, a bad weight cannot be a vertex that has slipped.
                    Err(fault)
                        if layout.has_header
                            && (records.separator != BLANKS || cells.len() == layout.width) =>
                    {
                        edges.list.refuse_weights(fault.to_string());
                        1.0
                    }
                    Err(fault) if listed == 0 && !layout.has_header => {
                        return Err(Error::invalid(format!(
                            "{fault}; if this line is a header, give {}",
                            edges.origin.spelling.answer("header", true)
                        )));
                    }
                    weight => weight?,
                }
            }
        };
        thousands.watch(u, cells.line);
        thousands.watch(v, cells.line);
        names.join([&vertex(u), &vertex(v)], weight, cells.line, edges)?;
        listed += 1;
    }
    names.flush(edges)?;
    thousands.finish(records.origin())?;
    if let Err(fault) = decimals.finish(records.origin()) {
        edges.list.refuse_weights(fault.to_string());
    }
    if layout.weights == Weights::Dictionary {
        attributes.finish(edges);
    }
    Ok((names, listed))
}

/// Checks that the current row, which has so many before it, fits the layout.
#[inline]
fn check_width(records: &Records, layout: &Layout, before: u128) -> Result<()> {
    let found = records.cells.len();
    if !layout.has_header {
        ensure!(
            found <= layout.width,
            records,
            "there are {found} cells, but {} in other rows",
            layout.width
        );
        return Ok(());
    }
    let is_row_name = !layout.counts_rows || records.cells.get(0).parse() == Ok(before + 1);
    ensure!(
        is_row_name && found <= layout.width,
        records,
        "there are {found} cells under {} names; name every column, and if commas mark decimals, write points",
        layout.width - usize::from(layout.counts_rows)
    );
    Ok(())
}

#[inline]
fn vertex(cell: &str) -> Cow<'_, str> {
    whole_float(cell).map_or(cell.into(), |number| number.to_string().into())
}

/// Orders the columns: ascending if all labels are integers, and otherwise as first seen, from `leading` on.
fn label(names: Names, leading: &[u32], edges: &mut Edges, notes: &mut Vec<String>) -> Result<Labels> {
    let Some(numbers) = names.numbers() else {
        let (names, lines) = names.into_strings()?;
        return label_strings(names, &lines, leading, edges, notes);
    };
    let first = numbers.iter().copied().min().unwrap_or(0);
    if numbers.iter().all(|&number| ((number - first) as usize) < numbers.len()) {
        edges.list.renumber(|index| numbers[index as usize] - first);
        return Ok(Labels::numbered(first as usize, numbers.len()));
    }
    let mut sorted: Vec<(u32, u32)> = numbers.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    arrange(edges, &sorted.iter().map(|&(_, index)| index).collect::<Vec<_>>(), sorted.len());
    Ok(Labels::named(sorted.iter().map(|(number, _)| number.to_string()).collect())?)
}

fn label_strings(
    mut names: Vec<String>,
    lines: &[u32],
    leading: &[u32],
    edges: &mut Edges,
    notes: &mut Vec<String>,
) -> Result<Labels> {
    doubts::check(&names, lines, &edges.origin, notes)?;
    let mut order: Vec<u32> = (0..names.len() as u32).collect();
    match names.iter().map(|name| name.parse()).collect::<Result<Vec<i128>, _>>() {
        Ok(numbers) => order.sort_by_key(|&index| numbers[index as usize]),
        Err(_) => order.sort_by_key(|index| leading.iter().position(|first| first == index).unwrap_or(2)),
    }
    arrange(edges, &order, names.len());
    Ok(compact(order.iter().map(|&index| std::mem::take(&mut names[index as usize])).collect())?)
}
