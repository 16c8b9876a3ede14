//! Turning exact weights into the numbers of a pass.

use crate::inference::number::Number;
use crate::model::{Bond, Link};
use crate::real::{Exact, Weight};

/// The weights that are remembered, and the views of bonds whose small tables are.
const REMEMBERED: usize = 64;
const LARGEST_REMEMBERED_TABLE: usize = 64;

/// Converts weights, and remembers recent ones, since most models have few.
pub(crate) struct Converter<N> {
    precision: usize,
    recent: Vec<Option<(Weight, N)>>,
    /// Where the table of each of the first views lies in `tables`.
    views: [Option<u16>; REMEMBERED],
    tables: Vec<N>,
}

impl<N: Number> Converter<N> {
    pub fn new(precision: usize) -> Self {
        Self { precision, recent: vec![None; REMEMBERED], views: [None; REMEMBERED], tables: Vec::new() }
    }

    #[inline]
    pub fn weight(&mut self, weight: Weight) -> N {
        let bits = |number: &Exact| number.as_f64().unwrap_or_else(|| number.to_f64()).to_bits();
        let key = bits(weight.factor()).rotate_left(17) ^ bits(weight.exponent());
        let hash = (key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match &mut self.recent[(hash >> (64 - REMEMBERED.ilog2())) as usize] {
            Some((known, number)) if *known == weight => number.clone(),
            slot => {
                let number = N::of(&weight, self.precision);
                slot.insert((weight, number)).1.clone()
            }
        }
    }

    /// Appends the table of a bond on some values of its two ends. It is `complete` if they are all of them.
    #[inline]
    pub fn bond(&mut self, link: Link, [own, other]: [&[u16]; 2], complete: bool, table: &mut Vec<N>) {
        let (start, size) = (table.len(), own.len() * other.len());
        if let Bond::Equal(weight) = link.bond {
            let numbers = [Weight::ONE, weight.clone()].map(|weight| self.weight(weight));
            return own
                .iter()
                .for_each(|a| table.extend(other.iter().map(|b| numbers[usize::from(a == b)].clone())));
        }
        let worth_keeping = complete && size <= LARGEST_REMEMBERED_TABLE && link.view < REMEMBERED;
        if worth_keeping && let Some(known) = self.views[link.view] {
            return table.extend_from_slice(&self.tables[known.into()..][..size]);
        }
        own.iter().for_each(|&a| table.extend(other.iter().map(|&b| self.weight(link.weight(a, b)))));
        if worth_keeping {
            self.views[link.view] = Some(self.tables.len() as u16);
            self.tables.extend_from_slice(&table[start..]);
        }
    }
}
