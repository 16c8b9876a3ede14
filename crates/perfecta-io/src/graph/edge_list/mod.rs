//! Edge lists: two vertices and perhaps a weight on each line.

mod doubts;
mod layout;

use std::borrow::Cow;

use doubts::Thousands;
use layout::{Layout, Weight};
pub(super) use layout::{explain_matrix, is_matrix};
use perfecta::Labels;

use super::names::{Names, arrange, compact};
use super::{Edges, check_declared};
use crate::error::{Result, ensure};
use crate::label::whole_float;
use crate::text::{Decimals, Records};

/// A first line that may turn out not to be an edge, which only the rest of the file can show.
struct Opening {
    cells: [String; 2],
    line: u32,
    /// The numbers of vertices and edges, if it can be read as those.
    sizes: Option<[u128; 2]>,
}

/// Lists the edges of all remaining records, and returns their vertices and their number.
fn list_body(
    records: &mut Records,
    layout: &Layout,
    opening: Option<&Opening>,
    edges: &mut Edges,
) -> Result<(Names, u128)> {
    let (mut names, mut listed) = (Names::new(records.origin()), 0);
    let (mut decimals, mut thousands) = (Decimals::new(records.separator), Thousands::default());
    if let Some(Opening { cells, line, .. }) = opening {
        cells.iter().for_each(|cell| thousands.watch(cell, *line));
    }
    while records.advance()? {
        let (cells, width) = (&records.cells, layout.width);
        let [u, v] = layout.ends.map(|column| cells.get(column));
        ensure!(!u.is_empty() && !v.is_empty(), records, "an edge needs two vertices");
        ensure!(cells.len() <= width, records, "there are {} cells, but {width} in other rows", cells.len());
        let weight = match layout.weight.cell(cells) {
            Some("") => return Err(records.error("this edge has no weight, but others have")),
            Some(cell) => decimals.read(cell, records.origin(), cells.line)?,
            None => 1.0,
        };
        thousands.watch(u, cells.line);
        thousands.watch(v, cells.line);
        names.join([&vertex(u), &vertex(v)], weight, cells.line, edges)?;
        listed += 1;
    }
    names.flush(edges)?;
    thousands.finish(records.origin())?;
    decimals.finish(records.origin())?;
    Ok((names, listed))
}

pub(super) fn list_edges(mut records: Records, edges: &mut Edges, notes: &mut Vec<String>) -> Result<Labels> {
    let layout = Layout::take(&mut records, notes)?;
    let opening = take_opening(&mut records, &layout)?;
    let first_line = records.ahead.front().map_or(u32::MAX, |cells| cells.line);
    let (mut names, listed) = list_body(&mut records, &layout, opening.as_ref(), edges)?;
    if records.last_comment > first_line {
        notes.push(records.origin().say(records.last_comment, "a line that begins with # or % is a comment"));
    }
    let Some(opening) = opening else { return label(names, &[], edges, notes) };
    if let Some(labels) = opening.as_sizes(&names, listed, &layout, edges)? {
        return Ok(labels);
    }
    let known = names.len();
    let [u, v] = opening.cells.each_ref().map(|cell| names.index(&vertex(cell), opening.line));
    let ends = [u?, v?];
    if opening.sizes.is_none() && names.len() == known + 2 && listed > 0 {
        let (mut others, lines) = names.into_strings()?;
        if opening.is_header(&others[..known]) {
            others.truncate(known);
            return label_strings(others, &lines, &[], edges, notes);
        }
        if 2 * listed > known as u128 {
            let message = "read as an edge; if it is a header, name the columns `source` and `target`";
            notes.push(edges.origin.say(opening.line, message));
        }
        edges.push(ends, 1.0, opening.line)?;
        return label_strings(others, &lines, &ends, edges, notes);
    }
    edges.push(ends, 1.0, opening.line)?;
    label(names, &ends, edges, notes)
}

#[inline]
fn vertex(cell: &str) -> Cow<'_, str> {
    whole_float(cell).map_or(cell.into(), |number| number.to_string().into())
}

fn take_opening(records: &mut Records, layout: &Layout) -> Result<Option<Opening>> {
    let Some(first) = records.ahead.front().filter(|first| first.len() == 2 && !layout.has_header) else {
        return Ok(None);
    };
    let sizes = first.get(0).parse().and_then(|vertices| Ok([vertices, first.get(1).parse()?])).ok();
    if layout.weight != Weight::Absent {
        let Some([vertices, edges]) = sizes else { return Ok(None) };
        check_declared(vertices, edges).map_err(|error| records.origin().error(first.line, error))?;
    }
    let opening = Opening { cells: [0, 1].map(|column| first.get(column).into()), line: first.line, sizes };
    records.ahead.pop_front();
    Ok(Some(opening))
}

impl Opening {
    /// The declared vertices, if this is the line `n m` of the Gset format.
    fn as_sizes(
        &self,
        names: &Names,
        listed: u128,
        layout: &Layout,
        edges: &mut Edges,
    ) -> Result<Option<Labels>> {
        let Some([vertices, expected]) = self.sizes else { return Ok(None) };
        let numbers = names.numbers().unwrap_or_default();
        let first = u32::from(!numbers.contains(&0));
        let holds_all =
            numbers.len() == names.len() && numbers.iter().all(|&n| u128::from(n - first) < vertices);
        if layout.weight == Weight::Absent {
            if listed != expected || !holds_all || listed == 0 {
                return Ok(None);
            }
            ensure!(
                expected >= vertices + u128::from(first),
                edges.origin => self.line,
                "this line could be an edge, or the numbers of vertices and edges; if it is an edge, put the header \
                 `source target` above it, and if not, give each edge the weight 1"
            );
        }
        check_declared(vertices, expected).map_err(|error| edges.origin.error(self.line, error))?;
        ensure!(
            listed == expected && holds_all,
            edges.origin => self.line,
            "this line has no weight, so it declares {vertices} vertices and {expected} edges, but {}",
            if holds_all { format!("{listed} edges follow") } else { "the edges use other vertices".into() }
        );
        edges.list.renumber(|index| numbers[index as usize] - first);
        Ok(Some(Labels::numbered(first as usize, vertices as usize)))
    }

    /// Whether two names that no edge uses are those of columns: `u v`, or `node1 node2` with no other `node`.
    fn is_header(&self, others: &[String]) -> bool {
        let [a, b] = self.cells.each_ref().map(|cell| cell.to_lowercase());
        let stem = [("1", "2"), ("0", "1"), ("a", "b"), ("u", "v"), ("i", "j"), ("x", "y")]
            .iter()
            .find_map(|(one, two)| a.strip_suffix(one).filter(|&stem| b.strip_suffix(two) == Some(stem)));
        stem.is_some_and(|stem| match stem {
            "" => others.iter().all(|other| other.len() > 1),
            stem => !others.iter().any(|other| other.to_lowercase().starts_with(stem)),
        })
    }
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
