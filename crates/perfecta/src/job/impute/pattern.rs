//! The plan that all rows with the same missing cells share: an order in which to sum those out.

use std::ops::Range;

use super::MISSING;
use super::tables::{Axis, Tables};

/// The most missing variables: a set of them is one word.
const MOST_MISSING: usize = u64::BITS as usize;
/// The most entries of all buckets. Beyond it the planner's methods, which work in lanes, repay their setting up.
const MOST_ENTRIES: usize = 1 << 14;

/// The product of all that holds one variable and none that was summed out before it.
pub(super) struct Bucket {
    /// Its variables in [`Pattern::axes`]: its own, with stride 1, and then the later ones, by ascending stride.
    pub axes: Range<usize>,
    /// The places of its entries, and of those of its message, which is its sum over its own variable.
    pub entries: Range<usize>,
    pub message: Range<usize>,
    /// Its terms whose other variables are all answered, in [`Pattern::fields`].
    pub fields: Range<usize>,
    /// Its other terms and the messages that it receives, in [`Pattern::operands`], by ascending number of strides.
    pub operands: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Term(u32),
    /// The message of this bucket.
    Message(usize),
}

/// A table that is multiplied into a bucket.
pub(super) struct Operand {
    pub source: Source,
    /// In [`Pattern::strides`], its stride along each of the bucket's axes, up to the last that it has.
    pub strides: Range<usize>,
}

/// Bucket elimination of the variables that a row lacks.
#[derive(Default)]
pub(super) struct Pattern {
    pub buckets: Vec<Bucket>,
    pub axes: Vec<Axis>,
    /// Terms, each with the stride of its one missing variable.
    pub fields: Vec<(u32, u32)>,
    pub operands: Vec<Operand>,
    pub strides: Vec<u32>,
    /// The entries of all buckets and messages.
    pub cells: usize,
    /// The missing variables, ascending, and each variable's bit in a set of them, which is 0 if it is answered.
    missing: Vec<u32>,
    bits: Vec<u64>,
}

/// The members of a set, ascending.
fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

impl Pattern {
    /// Makes this the plan for the missing cells of a row, in the memory of the last. False if it would be large.
    pub fn plan(&mut self, tables: &Tables, row: &[u16]) -> bool {
        self.missing.clear();
        self.missing.extend((0..row.len() as u32).filter(|&v| row[v as usize] == MISSING));
        if self.missing.len() > MOST_MISSING {
            return false;
        }
        self.buckets.clear();
        self.axes.clear();
        self.fields.clear();
        self.operands.clear();
        self.strides.clear();
        self.cells = 0;
        self.bits.clear();
        self.bits.resize(row.len(), 0);
        let mut left = 0;
        for (member, &v) in self.missing.iter().enumerate() {
            self.bits[v as usize] = 1 << member;
            left |= 1 << member;
        }
        // Each member's neighbours, itself among them, and the scope of each bucket's message until it is received.
        let mut neighbors = [0; MOST_MISSING];
        let mut scopes = [0; MOST_MISSING];
        for (own, &v) in neighbors.iter_mut().zip(&self.missing) {
            let terms = tables.terms_at[v as usize].iter();
            *own = terms.fold(0, |set, &(term, _)| set | self.missing_in(tables, term));
        }
        while let Some(member) = members(left).min_by_key(|&member| (neighbors[member] & left).count_ones()) {
            left &= !(1 << member);
            let scope = neighbors[member] & left;
            members(scope).for_each(|other| neighbors[other] |= scope);
            let step = self.buckets.len();
            if !self.add_bucket(tables, member, scope, left, &mut scopes[..step]) {
                return false;
            }
            scopes[step] = scope;
        }
        true
    }

    /// The missing variables, ascending.
    pub fn missing(&self) -> &[u32] {
        &self.missing
    }

    fn missing_in(&self, tables: &Tables, term: u32) -> u64 {
        tables.terms[term as usize].axes.iter().fold(0, |set, axis| set | self.bits[axis.variable as usize])
    }

    /// Adds the bucket of a member, given its `scope` among the members that are `left` after it.
    fn add_bucket(
        &mut self,
        tables: &Tables,
        member: usize,
        scope: u64,
        left: u64,
        scopes: &mut [u64],
    ) -> bool {
        let own = 1 << member;
        let variable = self.missing[member] as usize;
        let first_axis = self.axes.len();
        let mut entries = 1;
        for variable in [member].into_iter().chain(members(scope)).map(|member| self.missing[member]) {
            self.axes.push(Axis { variable, stride: entries as u32 });
            entries *= tables.sizes[variable as usize];
            if self.cells + entries > MOST_ENTRIES {
                return false;
            }
        }
        let first_field = self.fields.len();
        let first_operand = self.operands.len();
        for &(term, stride) in &tables.terms_at[variable] {
            let missing = self.missing_in(tables, term);
            if missing == own {
                self.fields.push((term, stride));
            } else if missing & !left == own {
                let axes = tables.terms[term as usize].axes.iter().copied();
                let strides = align(&mut self.strides, &self.bits, own, scope, axes);
                self.operands.push(Operand { source: Source::Term(term), strides });
            }
        }
        for (step, pending) in scopes.iter_mut().enumerate().filter(|(_, pending)| **pending & own != 0) {
            *pending = 0;
            let (summed, kept) = self.axes[self.buckets[step].axes.clone()].split_at(1);
            let size = tables.sizes[summed[0].variable as usize] as u32;
            let axes = kept.iter().map(|&axis| Axis { stride: axis.stride / size, ..axis });
            let strides = align(&mut self.strides, &self.bits, own, scope, axes);
            self.operands.push(Operand { source: Source::Message(step), strides });
        }
        self.operands[first_operand..].sort_by_key(|operand| operand.strides.len());
        let middle = self.cells + entries;
        let end = middle + entries / tables.sizes[variable];
        self.buckets.push(Bucket {
            axes: first_axis..self.axes.len(),
            entries: self.cells..middle,
            message: middle..end,
            fields: first_field..self.fields.len(),
            operands: first_operand..self.operands.len(),
        });
        self.cells = end;
        true
    }
}

/// Adds a table's strides along the axes of the bucket of `own`, which are `own` and then its `scope`.
fn align(
    strides: &mut Vec<u32>,
    bits: &[u64],
    own: u64,
    scope: u64,
    axes: impl Iterator<Item = Axis>,
) -> Range<usize> {
    let start = strides.len();
    for Axis { variable, stride } in axes {
        let place = match bits[variable as usize] {
            0 => continue,
            bit if bit == own => start,
            bit => start + 1 + (scope & (bit - 1)).count_ones() as usize,
        };
        strides.resize(strides.len().max(place + 1), 0);
        strides[place] = stride;
    }
    start..strides.len()
}
