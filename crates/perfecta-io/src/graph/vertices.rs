//! Numbering the vertices of files that name them.

use perfecta::Labels;
use rustc_hash::FxHashMap;

use super::Edges;
use crate::error::{Result, ensure, quote};
use crate::label::check_encoding;

/// Numbers below this are looked up in a table, whose pages cost nothing until they are touched.
const SMALL: usize = 1 << 24;

/// Gives each name an index, in the order first seen.
pub(super) struct Names {
    /// One more than the index of each small number, or 0.
    small: Vec<u32>,
    /// By index, the small number, or `u32::MAX` for a name in `others`.
    numbers: Vec<u32>,
    others: FxHashMap<Box<str>, u32>,
}

impl Names {
    pub fn new() -> Self {
        Self { small: vec![0; SMALL], numbers: Vec::new(), others: FxHashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// The number that a name spells, if it is small and spelt plainly.
    #[inline]
    pub fn small_number(name: &str) -> Option<u32> {
        let is_plain = name.len() == 1 || !name.starts_with(['0', '+']);
        name.parse().ok().filter(|&number| is_plain && (number as usize) < SMALL)
    }

    /// The index of a number from [`Names::small_number`].
    #[inline]
    pub fn small_index(&mut self, number: u32) -> u32 {
        let slot = &mut self.small[number as usize];
        if *slot == 0 {
            self.numbers.push(number);
            *slot = self.numbers.len() as u32;
        }
        *slot - 1
    }

    pub fn index(&mut self, name: &str) -> Result<u32> {
        if let Some(number) = Self::small_number(name) {
            return Ok(self.small_index(number));
        }
        let next = self.len() as u32;
        if let Some(&index) = self.others.get(name) {
            return Ok(index);
        }
        check_encoding(name)?;
        perfecta::limits::check_graph_size(u128::from(next) + 1, 0)?;
        self.others.insert(name.into(), next);
        self.numbers.push(u32::MAX);
        Ok(next)
    }

    /// The names by index, if all are small numbers.
    pub fn numbers(&self) -> Option<&[u32]> {
        self.others.is_empty().then_some(&self.numbers)
    }

    /// The names by index.
    pub fn into_strings(self) -> Vec<String> {
        let spell = |&number: &u32| if number == u32::MAX { String::new() } else { number.to_string() };
        let mut names: Vec<String> = self.numbers.iter().map(spell).collect();
        self.others.into_iter().for_each(|(name, index)| names[index as usize] = name.into());
        names
    }
}

/// Labels that take no memory if the names count upward.
pub(super) fn compact(names: Vec<String>) -> perfecta::Result<Labels> {
    let counts_from =
        |first: &u32| names.iter().zip(u64::from(*first)..).all(|(name, n)| *name == n.to_string());
    match names.first().and_then(|name| name.parse().ok()).filter(counts_from) {
        Some(first) => Ok(Labels::numbered(first as usize, names.len())),
        None => Labels::named(names),
    }
}

/// Puts the vertex with index `order[c]` in column `c`.
pub(super) fn arrange(edges: &mut Edges, order: &[u32], indices: usize) {
    let mut columns = vec![0; indices];
    order.iter().zip(0..).for_each(|(&index, column)| columns[index as usize] = column);
    edges.list.renumber(|index| columns[index as usize]);
}

/// The vertices of a format that declares them, before or after the edges that use them.
pub(super) struct Declared {
    ids: Names,
    /// By index, the line of the first mention, or `None` once declared.
    undeclared: Vec<Option<u32>>,
    order: Vec<u32>,
    labels: Vec<String>,
}

impl Declared {
    pub fn new() -> Self {
        Self { ids: Names::new(), undeclared: Vec::new(), order: Vec::new(), labels: Vec::new() }
    }

    pub fn mention(&mut self, id: &str, edges: &Edges, line: u32) -> Result<u32> {
        let index = self.ids.index(id).map_err(|error| edges.origin.error(line, error))?;
        self.undeclared.resize(self.ids.len(), Some(line));
        Ok(index)
    }

    pub fn declare(&mut self, id: &str, edges: &Edges, line: u32) -> Result<()> {
        let index = self.mention(id, edges, line)?;
        let is_new = self.undeclared[index as usize].take().is_some();
        ensure!(is_new, edges.origin => line, "the node {} is declared twice", quote(id));
        self.order.push(index);
        Ok(())
    }

    /// Labels the node that was declared last.
    pub fn label(&mut self, label: String) {
        if self.labels.len() + 1 == self.order.len() {
            self.labels.push(label);
        }
    }

    /// The nodes' labels if each has one of its own, and otherwise their ids.
    pub fn finish(self, edges: &mut Edges) -> Result<Labels> {
        let mut ids = self.ids.into_strings();
        if let Some((id, line)) = ids.iter().zip(&self.undeclared).find_map(|(id, line)| Some((id, (*line)?)))
        {
            return Err(edges
                .origin
                .error(line, format!("an edge ends at {}, which is no node's id", quote(id))));
        }
        arrange(edges, &self.order, ids.len());
        if self.labels.len() == ids.len() {
            self.labels
                .iter()
                .try_for_each(|label| check_encoding(label))
                .map_err(|error| edges.origin.error(0, error))?;
            if let Ok(labels) = compact(self.labels) {
                return Ok(labels);
            }
        }
        Ok(compact(self.order.iter().map(|&index| std::mem::take(&mut ids[index as usize])).collect())?)
    }
}
