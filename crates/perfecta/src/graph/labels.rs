//! The names that users give to vertices and variables.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

/// One distinct label per column. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Labels {
    store: Store,
    /// Other names by which columns can be found.
    aliases: Option<Arc<Positions>>,
}

#[derive(Clone, Debug)]
enum Store {
    Numbered {
        first: usize,
        count: usize,
    },
    Named(Arc<(Vec<String>, OnceLock<Positions>)>),
    /// The first coordinate and the side of each axis.
    Coordinates(Arc<[(i64, usize)]>),
}

/// The column of each name, made when a label is first looked up.
type Positions = FxHashMap<String, u32>;

impl Labels {
    /// The labels `first`, `first + 1`, and so on.
    pub fn numbered(first: usize, count: usize) -> Self {
        Self { store: Store::Numbered { first, count }, aliases: None }
    }

    /// The given names, which must be distinct.
    pub fn named(names: Vec<String>) -> Result<Self> {
        let mut seen = rustc_hash::FxHashSet::with_capacity_and_hasher(names.len(), Default::default());
        if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::Invalid(format!("the label {name:?} appears twice")));
        }
        Ok(Self { store: Store::Named(Arc::new((names, OnceLock::new()))), aliases: None })
    }

    /// The labels with further names for their columns. A name that is a number, that stands for no column, or that
    /// stands for several, is left out.
    pub(crate) fn with_aliases(self, aliases: impl Iterator<Item = (String, Option<usize>)>) -> Self {
        let mut columns = FxHashMap::<String, Option<usize>>::default();
        for (name, column) in aliases.filter(|(name, _)| name.parse::<i64>().is_err()) {
            let known = columns.entry(name).or_insert(column);
            *known = known.filter(|&known| Some(known) == column);
        }
        let aliases: Positions =
            columns.into_iter().filter_map(|(name, column)| Some((name, column? as u32))).collect();
        Self { aliases: (!aliases.is_empty()).then(|| Arc::new(aliases)), ..self }
    }

    /// The sites of a box in row-major order, such as `-4_101`, given the first coordinate and the side of each axis.
    pub(crate) fn coordinates(axes: Arc<[(i64, usize)]>) -> Self {
        Self { store: Store::Coordinates(axes), aliases: None }
    }

    /// The number of labels.
    pub fn len(&self) -> usize {
        match &self.store {
            Store::Numbered { count, .. } => *count,
            Store::Named(named) => named.0.len(),
            Store::Coordinates(axes) => axes.iter().map(|&(_, side)| side).product(),
        }
    }

    /// Whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The first label, if the labels were made by [`Labels::numbered`].
    pub fn first_number(&self) -> Option<usize> {
        match self.store {
            Store::Numbered { first, .. } => Some(first),
            _ => None,
        }
    }

    /// The label of a column.
    pub fn get(&self, column: usize) -> Cow<'_, str> {
        match &self.store {
            Store::Numbered { first, .. } => (first + column).to_string().into(),
            Store::Named(named) => named.0[column].as_str().into(),
            Store::Coordinates(axes) => {
                let mut stride = self.len();
                let coordinate = |&(first, side): &(i64, usize)| {
                    stride /= side;
                    (first + (column / stride % side) as i64).to_string()
                };
                axes.iter().map(coordinate).collect::<Vec<_>>().join("_").into()
            }
        }
    }

    /// A label for a message: in quotes, unless the labels count.
    pub(crate) fn quoted(&self, column: usize) -> String {
        let label = self.get(column);
        if self.first_number().is_some() { label.into() } else { format!("{label:?}") }
    }

    /// The labels in column order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.len()).map(|column| self.get(column))
    }

    /// The column that has this label, or else this alias, such as the name of a formula's variable.
    pub fn position(&self, label: &str) -> Option<usize> {
        self.own_position(label).or_else(|| Some(*self.aliases.as_ref()?.get(label)? as usize))
    }

    fn own_position(&self, label: &str) -> Option<usize> {
        match &self.store {
            Store::Numbered { first, count } => {
                label.parse::<usize>().ok()?.checked_sub(*first).filter(|column| column < count)
            }
            Store::Named(named) => {
                let columns = named.1.get_or_init(|| named.0.iter().cloned().zip(0..).collect());
                columns.get(label).map(|&column| column as usize)
            }
            Store::Coordinates(_) => self.iter().position(|own| own == label),
        }
    }
}
