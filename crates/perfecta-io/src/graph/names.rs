//! Numbering the vertices of files that name them.

use perfecta::Labels;
use perfecta::limits::check_graph_size;
use rustc_hash::FxHashMap;

use crate::edges::Edges;
use crate::error::{Origin, Result, ensure};
use crate::label::canonical;
use crate::limits::NO_ROOM;

/// Numbers below this are looked up in a table, whose pages cost nothing until they are touched.
const SMALL: usize = 1 << 24;
/// Edges wait in groups of this size. Looked up together, their cache misses overlap.
const GROUP: usize = 1024;

/// A name that lies in the hash table itself, padded with zeros. The last byte is its length.
type Short = [u8; 20];

/// A name that needs no memory of its own.
#[derive(Clone, Copy)]
enum Key {
    Number(u32),
    Short(Short),
}

impl Key {
    #[inline]
    fn new(name: &str) -> Option<Self> {
        let is_plain = name.len() == 1 || !name.starts_with(['0', '+']);
        if let Some(number) = name.parse().ok().filter(|&number| is_plain && (number as usize) < SMALL) {
            return Some(Self::Number(number));
        }
        let mut short = Short::default();
        let (length, bytes) = short.split_last_mut()?;
        bytes.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
        *length = name.len() as u8;
        Some(Self::Short(short))
    }
}

/// Gives each name an index, in the order first seen.
pub(super) struct Names {
    /// By index, the line on which the name is first seen.
    pub lines: Vec<u32>,
    origin: Origin,
    /// One more than the index of each small number, or 0.
    small: Vec<u32>,
    /// By index, the small number, or `u32::MAX` for another name.
    numbers: Vec<u32>,
    short: FxHashMap<Short, u32>,
    long: FxHashMap<Box<str>, u32>,
    waiting: Vec<([Key; 2], f64, u32)>,
}

impl Names {
    pub fn new(origin: &Origin) -> Self {
        let (lines, numbers, short, long, waiting) = Default::default();
        Self { lines, origin: origin.clone(), small: vec![0; SMALL], numbers, short, long, waiting }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Lists an edge between two names, by the time that [`Names::flush`] returns.
    #[inline]
    pub fn join(&mut self, [u, v]: [&str; 2], weight: f64, line: u32, edges: &mut Edges) -> Result<()> {
        let canonical = |name| canonical(name).map_err(|error| edges.origin.error(line, error));
        let (u, v) = (canonical(u)?, canonical(v)?);
        if let Some(keys) = Key::new(&u).zip(Key::new(&v)) {
            self.waiting.push((keys.into(), weight, line));
            return if self.waiting.len() == GROUP { self.flush(edges) } else { Ok(()) };
        }
        self.flush(edges)?;
        edges.push([self.index(&u, line)?, self.index(&v, line)?], weight, line)
    }

    pub fn flush(&mut self, edges: &mut Edges) -> Result<()> {
        let mut waiting = std::mem::take(&mut self.waiting);
        let known: Vec<_> = waiting.iter().map(|([u, v], ..)| [self.known(u), self.known(v)]).collect();
        for ((keys, weight, line), known) in waiting.drain(..).zip(known) {
            let mut end = |side: usize| known[side].map_or_else(|| self.index_of(keys[side], line), Ok);
            edges.push([end(0)?, end(1)?], weight, line)?;
        }
        self.waiting = waiting;
        Ok(())
    }

    pub fn index(&mut self, name: &str, line: u32) -> Result<u32> {
        let name = canonical(name).map_err(|error| self.origin.error(line, error))?;
        if let Some(key) = Key::new(&name) {
            return self.index_of(key, line);
        }
        if let Some(&index) = self.long.get(&*name) {
            return Ok(index);
        }
        ensure!(self.long.try_reserve(1).is_ok(), self.origin => line, "{NO_ROOM}");
        let index = self.add(u32::MAX, line)?;
        self.long.insert(name.into(), index);
        Ok(index)
    }

    #[inline]
    fn known(&self, key: &Key) -> Option<u32> {
        match key {
            Key::Number(number) => self.small[*number as usize].checked_sub(1),
            Key::Short(short) => self.short.get(short).copied(),
        }
    }

    fn index_of(&mut self, key: Key, line: u32) -> Result<u32> {
        if let Some(index) = self.known(&key) {
            return Ok(index);
        }
        let index = self.len() as u32;
        match key {
            Key::Number(number) => self.small[number as usize] = self.add(number, line)? + 1,
            Key::Short(short) => {
                ensure!(self.short.try_reserve(1).is_ok(), self.origin => line, "{NO_ROOM}");
                self.add(u32::MAX, line)?;
                self.short.insert(short, index);
            }
        }
        Ok(index)
    }

    fn add(&mut self, number: u32, line: u32) -> Result<u32> {
        let index = self.len() as u32;
        check_graph_size(u128::from(index) + 1, 0).map_err(|error| self.origin.error(line, error))?;
        let fits = self.numbers.try_reserve(1).and(self.lines.try_reserve(1)).is_ok();
        ensure!(fits, self.origin => line, "{NO_ROOM}");
        self.numbers.push(number);
        self.lines.push(line);
        Ok(index)
    }

    /// The names by index, if all are small numbers.
    pub fn numbers(&self) -> Option<&[u32]> {
        (self.short.is_empty() && self.long.is_empty()).then_some(&self.numbers)
    }

    /// The names by index, and their lines.
    pub fn into_strings(self) -> Result<(Vec<String>, Vec<u32>)> {
        // The strings are made in the order in which they will be used, so that they lie in that order.
        let mut shorts = vec![None; if self.short.is_empty() { 0 } else { self.len() }];
        self.short.into_iter().for_each(|(short, index)| shorts[index as usize] = Some(short));
        let spell = |(index, &number): (usize, &u32)| match shorts.get(index) {
            Some(Some([bytes @ .., length])) => {
                String::from_utf8_lossy(&bytes[..usize::from(*length)]).into()
            }
            _ if number == u32::MAX => String::new(),
            _ => number.to_string(),
        };
        let mut names: Vec<String> = self.numbers.iter().enumerate().map(spell).collect();
        self.long.into_iter().for_each(|(name, index)| names[index as usize] = name.into());
        Ok((names, self.lines))
    }
}

/// Labels that take no memory if the names count upward.
pub(super) fn compact(names: Vec<String>) -> perfecta::Result<Labels> {
    let mut digits = itoa::Buffer::new();
    let counts_from =
        |first: &u32| names.iter().zip(u64::from(*first)..).all(|(name, n)| name == digits.format(n));
    match names.first().and_then(|name| name.parse().ok()).filter(counts_from) {
        Some(first) => Ok(Labels::numbered(first as usize, names.len())),
        None => Labels::named(names),
    }
}

/// Puts the vertex with index `order[c]` in column `c`.
pub(super) fn arrange(edges: &mut Edges, order: &[u32], indices: usize) {
    if order.iter().copied().ne(0..indices as u32) {
        let mut columns = vec![0; indices];
        order.iter().zip(0..).for_each(|(&index, column)| columns[index as usize] = column);
        edges.list.renumber(|index| columns[index as usize]);
    }
}
