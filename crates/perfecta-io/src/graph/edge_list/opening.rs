//! A first line of two cells, which may be an edge, a header or the sizes of the graph.

use perfecta::Labels;

use super::layout::{Layout, Weights};
use crate::edges::{Edges, check_declared};
use crate::error::{Result, ensure};
use crate::graph::names::Names;
use crate::text::Records;

/// A first line that may turn out not to be an edge, which only the rest of the file can show.
pub(super) struct Opening {
    pub cells: [String; 2],
    pub line: u32,
    /// The numbers of vertices and edges, if it can be read as those.
    pub sizes: Option<[u128; 2]>,
}

pub(super) fn take_opening(records: &mut Records, layout: &Layout) -> Result<Option<Opening>> {
    let Some(first) = records.ahead.front().filter(|first| first.len() == 2 && !layout.has_header) else {
        return Ok(None);
    };
    let sizes = first.get(0).parse().and_then(|vertices| Ok([vertices, first.get(1).parse()?])).ok();
    if layout.weights == Weights::Dictionary {
        return Ok(None);
    }
    if layout.weights != Weights::Absent {
        let Some([vertices, edges]) = sizes else { return Ok(None) };
        check_declared(vertices, edges).map_err(|error| records.origin().error(first.line, error))?;
    }
    let opening = Opening { cells: [0, 1].map(|column| first.get(column).into()), line: first.line, sizes };
    records.ahead.pop_front();
    Ok(Some(opening))
}

impl Opening {
    /// The declared vertices, if this is the line `n m` of the Gset format.
    pub fn as_sizes(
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
        if layout.weights == Weights::Absent {
            if listed != expected || !holds_all || listed == 0 {
                return Ok(None);
            }
            if expected < vertices + u128::from(first) {
                let [no, yes] =
                    [false, true].map(|is_header| edges.origin.spelling.answer("header", is_header));
                let fault = format!(
                    "this line could be an edge, or the numbers of vertices and edges; give {no} or {yes}"
                );
                if !edges.options.header.ok_or_else(|| edges.origin.error(self.line, fault))? {
                    return Ok(None);
                }
            }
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

    /// Whether two names that no edge uses are those of columns, as `node1 node2` are, or vertices like the
    /// `others`. `None` if they could be either.
    pub fn names_columns(&self, others: &[String]) -> Option<bool> {
        let [a, b] = self.cells.each_ref().map(|cell| cell.to_lowercase());
        let stem = [("1", "2"), ("0", "1"), ("a", "b"), ("u", "v"), ("i", "j"), ("x", "y")]
            .iter()
            .find_map(|(one, two)| a.strip_suffix(one).filter(|&stem| b.strip_suffix(two) == Some(stem)));
        let is_letter = |name: &str| name.chars().count() == 1;
        let has_letters = others.iter().any(|other| is_letter(other));
        // The name without its digits, if it has any.
        let pattern = |name: &str| {
            let rest = name.to_lowercase().replace(|symbol: char| symbol.is_ascii_digit(), "");
            (rest.len() < name.len()).then_some(rest)
        };
        let is_like_others = |name: &String| {
            is_letter(name) && has_letters
                || pattern(name)
                    .is_some_and(|own| others.iter().any(|other| pattern(other).as_ref() == Some(&own)))
        };
        match stem {
            Some("") if !has_letters => Some(true),
            Some("") if ["u", "i", "x"].contains(&a.as_str()) => None,
            Some(stem) if !others.iter().any(|other| other.to_lowercase().starts_with(stem)) => Some(true),
            _ => self.cells.iter().all(is_like_others).then_some(false),
        }
    }
}
