//! The three kinds of term in a weight: on one variable, on two, and on more.
//!
//! Values here are indices, counted from 0. The model maps them to the user's values at the very end.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::Hidden;
use crate::real::{Exact, Weight};

/// The values of one variable and their weights.
#[derive(Clone, Debug, PartialEq)]
pub enum Site {
    /// This many values, each of weight 1.
    Flat(usize),
    /// Weight 1 for the listed values and 0 for the others.
    List {
        /// The number of values, listed or not.
        size: usize,
        /// The listed values, ascending.
        allowed: Box<[u16]>,
    },
    /// A weight for each value.
    Weighted(Box<[Weight]>),
}

impl Site {
    /// The site with these weights, in its simplest form.
    pub fn new(weights: impl IntoIterator<Item = Weight>) -> Self {
        let site = Self::Weighted(weights.into_iter().collect());
        if site.support().all(|value| site.weight(value).is_one()) {
            Self::list(site.size(), site.support().collect())
        } else {
            site
        }
    }

    /// The site that allows these distinct, ascending values.
    pub fn list(size: usize, allowed: Box<[u16]>) -> Self {
        if allowed.len() == size { Self::Flat(size) } else { Self::List { size, allowed } }
    }

    /// The number of values, forbidden ones included.
    #[inline]
    pub fn size(&self) -> usize {
        match self {
            Self::Flat(size) | Self::List { size, .. } => *size,
            Self::Weighted(weights) => weights.len(),
        }
    }

    /// The weight of a value.
    pub fn weight(&self, value: u16) -> Weight {
        match self {
            Self::List { allowed, .. } if allowed.binary_search(&value).is_err() => Weight::ZERO,
            Self::Flat(_) | Self::List { .. } => Weight::ONE,
            Self::Weighted(weights) => weights[value as usize].clone(),
        }
    }

    /// The logarithm of [`Site::weight`].
    #[inline]
    pub fn ln(&self, value: u16) -> f64 {
        if let Self::Weighted(weights) = self {
            weights[value as usize].ln()
        } else {
            self.weight(value).ln()
        }
    }

    /// The weights that it stores, which are none if each is 0 or 1.
    pub(crate) fn entries(&self) -> &[Weight] {
        if let Self::Weighted(weights) = self { weights } else { &[] }
    }

    /// The values of positive weight, ascending.
    pub fn support(&self) -> impl Iterator<Item = u16> + Clone {
        let (listed, unlisted): (&[u16], _) = match self {
            Self::List { allowed, .. } => (allowed, 0),
            _ => (&[], self.size() as u16),
        };
        let positive =
            move |&value: &u16| !matches!(self, Self::Weighted(weights) if weights[value as usize].is_zero());
        listed.iter().copied().chain((0..unlisted).filter(positive))
    }

    /// The number of values of positive weight.
    pub fn support_size(&self) -> usize {
        match self {
            Self::Flat(size) => *size,
            Self::List { allowed, .. } => allowed.len(),
            Self::Weighted(_) => self.support().count(),
        }
    }

    /// The site with each value's weight multiplied by `other`.
    pub fn times(&self, other: impl Fn(u16) -> Weight) -> Self {
        Self::new((0..self.size() as u16).map(|value| &self.weight(value) * &other(value)))
    }

    pub(super) fn tempered(&self, beta: &Exact) -> Self {
        if let Self::Weighted(weights) = self { Self::new(tempered(weights, beta)) } else { self.clone() }
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3) {
        hasher.update(&(self.size() as u32).to_le_bytes());
        match self {
            Self::Flat(_) => {}
            Self::List { allowed, .. } => {
                allowed.iter().for_each(|value| hasher.update(&value.to_le_bytes()))
            }
            Self::Weighted(weights) => weights.iter().for_each(|weight| weight.hash_into(hasher)),
        }
    }
}

/// The weight of an edge. Its *first* end is the one with the smaller number.
#[derive(Clone, Debug, PartialEq)]
pub enum Bond {
    /// This weight if the ends agree, else 1. Zero makes a colouring.
    Equal(Weight),
    /// `exp(coupling * spins[a] * spins[b])`.
    Product {
        /// The strength.
        coupling: Exact,
        /// The number that each value stands for.
        spins: Arc<[i32]>,
    },
    /// Any weights, row by row, a row for each value of the first end.
    Table {
        /// The number of values of the second end.
        columns: usize,
        /// The weights.
        entries: Box<[Weight]>,
    },
}

impl Bond {
    /// The weight when the first end holds `a` and the second `b`.
    pub fn weight(&self, a: u16, b: u16) -> Weight {
        match self {
            Self::Equal(weight) if a == b => weight.clone(),
            Self::Equal(_) => Weight::ONE,
            Self::Product { coupling, spins } => {
                Weight::exp(coupling * &(f64::from(spins[a as usize]) * f64::from(spins[b as usize])).into())
            }
            Self::Table { columns, entries } => entries[a as usize * columns + b as usize].clone(),
        }
    }

    /// The logarithm of [`Bond::weight`], as accurate as [`Weight::ln`].
    #[inline]
    pub fn ln(&self, a: u16, b: u16) -> f64 {
        match self {
            Self::Product { coupling, spins } => {
                coupling.to_f64() * (f64::from(spins[a as usize]) * f64::from(spins[b as usize]))
            }
            _ => self.weight(a, b).ln(),
        }
    }

    /// The numbers of values of the two ends. [`Bond::Equal`] fits any, and gives zeros.
    pub(crate) fn table_shape(&self) -> [usize; 2] {
        match self {
            Self::Equal(_) => [0, 0],
            Self::Product { spins, .. } => [spins.len(); 2],
            Self::Table { columns, entries } => [entries.len() / columns, *columns],
        }
    }

    /// Whether every weight is 1.
    pub fn is_trivial(&self) -> bool {
        match self {
            Self::Equal(weight) => weight.is_one(),
            Self::Product { coupling, .. } => coupling.is_zero(),
            Self::Table { entries, .. } => entries.iter().all(Weight::is_one),
        }
    }

    /// Whether the two ends may trade places.
    pub(crate) fn is_symmetric(&self) -> bool {
        let Self::Table { columns, entries } = self else { return true };
        let mirrors =
            |(index, entry): (usize, &Weight)| entry == &entries[index % columns * columns + index / columns];
        entries.len() == columns * columns && entries.iter().enumerate().all(mirrors)
    }

    /// Whether no weight is 0.
    pub fn is_positive(&self) -> bool {
        match self {
            Self::Equal(weight) => !weight.is_zero(),
            Self::Product { .. } => true,
            Self::Table { entries, .. } => !entries.iter().any(Weight::is_zero),
        }
    }

    pub(super) fn tempered(&self, beta: &Exact) -> Self {
        match self {
            Self::Equal(weight) => Self::Equal(weight.tempered(beta)),
            Self::Product { coupling, spins } => {
                Self::Product { coupling: coupling * beta, spins: spins.clone() }
            }
            Self::Table { columns, entries } => {
                Self::Table { columns: *columns, entries: tempered(entries, beta) }
            }
        }
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3) {
        match self {
            Self::Equal(weight) => weight.hash_into(hasher),
            Self::Product { coupling, spins } => {
                coupling.hash_into(hasher);
                spins.iter().for_each(|spin| hasher.update(&spin.to_le_bytes()));
            }
            Self::Table { entries, .. } => entries.iter().for_each(|weight| weight.hash_into(hasher)),
        }
    }
}

/// A term on any number of distinct variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    /// The variables.
    pub scope: Box<[u32]>,
    /// Their weights.
    pub table: Table,
}

/// The weights of a [`Factor`].
#[derive(Clone, Debug, PartialEq)]
pub enum Table {
    /// A weight for each assignment, the last variable of the scope changing fastest.
    Dense(Box<[Weight]>),
    /// Weight 0 for this one assignment and 1 for the others.
    Clause(Box<[u16]>),
    /// Weight 1 if the assignment extends to a solution of some clauses, and 0 if not.
    Hidden(Arc<Hidden>),
}

impl Factor {
    /// The weight of an assignment, given each variable's number of values and its value.
    pub fn weight(&self, size: impl Fn(usize) -> usize, value: impl Fn(usize) -> u16) -> Weight {
        let scope = self.scope.iter().map(|&v| v as usize);
        match &self.table {
            Table::Dense(entries) => {
                entries[scope.fold(0, |index, v| index * size(v) + value(v) as usize)].clone()
            }
            Table::Clause(forbidden) => {
                if scope.map(value).eq(forbidden.iter().copied()) {
                    Weight::ZERO
                } else {
                    Weight::ONE
                }
            }
            Table::Hidden(hidden) => Weight::plain(f64::from(hidden.extends(scope.map(value)))),
        }
    }

    /// Whether no weight is 0.
    pub fn is_positive(&self) -> bool {
        matches!(&self.table, Table::Dense(entries) if !entries.iter().any(Weight::is_zero))
    }

    /// The weights that it stores, which are none unless it is [dense](Table::Dense).
    pub(crate) fn entries(&self) -> &[Weight] {
        if let Table::Dense(entries) = &self.table { entries } else { &[] }
    }

    /// Whether it has hidden variables. Each of its weights then takes a search, so it is never made into a table.
    pub fn has_hidden(&self) -> bool {
        matches!(self.table, Table::Hidden(_))
    }

    /// The factor on the variables that `fixed` leaves free, or `None` if all its weights are then 1.
    pub(super) fn given(
        &self,
        size: impl Fn(usize) -> usize,
        fixed: impl Fn(usize) -> Option<u16>,
    ) -> Option<Self> {
        let is_free = |v: &u32| fixed(*v as usize).is_none();
        let scope: Box<[u32]> = self.scope.iter().copied().filter(is_free).collect();
        let table = match &self.table {
            Table::Clause(forbidden) => {
                let literals = self.scope.iter().zip(forbidden.iter().copied());
                if literals.clone().any(|(&v, bad)| fixed(v as usize).is_some_and(|value| value != bad)) {
                    return None;
                }
                Table::Clause(literals.filter(|(v, _)| is_free(v)).map(|(_, bad)| bad).collect())
            }
            Table::Hidden(_) if scope.len() == self.scope.len() => self.table.clone(),
            Table::Hidden(hidden) => {
                Table::Hidden(Arc::new(hidden.given(self.scope.iter().map(|&v| fixed(v as usize)))))
            }
            Table::Dense(entries) => {
                let indices = self.scope.iter().fold(vec![0], |indices, &v| {
                    let size = size(v as usize);
                    let values =
                        fixed(v as usize).map_or(0..size, |value| value as usize..value as usize + 1);
                    let extended = |index: usize| values.clone().map(move |value| index * size + value);
                    indices.into_iter().flat_map(extended).collect()
                });
                if indices.iter().all(|&index| entries[index].is_one()) {
                    return None;
                }
                Table::Dense(indices.into_iter().map(|index| entries[index].clone()).collect())
            }
        };
        Some(Self { scope, table })
    }

    pub(super) fn tempered(&self, beta: &Exact) -> Self {
        let Table::Dense(entries) = &self.table else { return self.clone() };
        Self { scope: self.scope.clone(), table: Table::Dense(tempered(entries, beta)) }
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3) {
        self.scope.iter().for_each(|v| hasher.update(&v.to_le_bytes()));
        match &self.table {
            Table::Dense(entries) => entries.iter().for_each(|weight| weight.hash_into(hasher)),
            Table::Hidden(hidden) => hidden.hash_into(hasher),
            Table::Clause(forbidden) => {
                forbidden.iter().for_each(|value| hasher.update(&value.to_le_bytes()))
            }
        }
    }
}

fn tempered(weights: &[Weight], beta: &Exact) -> Box<[Weight]> {
    weights.iter().map(|weight| weight.tempered(beta)).collect()
}
