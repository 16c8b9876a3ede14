//! What the columns of a table of states are called, and which values they can show.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Interned, Tiling};
use crate::error::{Error, Result};
use crate::graph::Labels;

/// The variables of a model, or of a piece of it, as writers and readers of rows need them. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Columns {
    pub(super) labels: Labels,
    pub(super) shape: Option<Vec<usize>>,
    pub(super) tiling: Option<Arc<Tiling>>,
    pub(super) values: Arc<Interned<Arc<[i32]>>>,
    /// The names of each column's states, if any column has them.
    pub(super) names: Option<Arc<[Option<Labels>]>>,
    /// Whether the values are only names, as colours are, so that their mean says nothing.
    pub(super) is_nominal: bool,
}

impl Columns {
    /// The label of each column.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The side lengths, if the columns form a lattice in row-major order.
    pub fn shape(&self) -> Option<&[usize]> {
        self.shape.as_deref()
    }

    /// Where each column lies, if they are the dimers of a lattice or of an Aztec diamond.
    pub fn tiling(&self) -> Option<&Tiling> {
        self.tiling.as_deref()
    }

    /// The values that a column can show, in the order of the normal form's indices.
    pub fn values(&self, column: usize) -> &[i32] {
        &self.values[column]
    }

    /// The names of a column's states, if it has any. Its values then count them from 0.
    pub fn names(&self, column: usize) -> Option<&Labels> {
        self.names.as_ref()?[column].as_ref()
    }

    /// Whether the states of any column have names.
    pub fn has_names(&self) -> bool {
        self.names.is_some()
    }

    /// One of a column's values as users write it: the name of its state, or else its digits.
    pub fn spell(&self, column: usize, value: i32) -> Cow<'_, str> {
        match self.names(column).zip(usize::try_from(value).ok()) {
            Some((names, index)) if index < names.len() => names.get(index),
            _ => value.to_string().into(),
        }
    }

    /// The column of the variable that has this label.
    pub fn position(&self, label: &str) -> Result<usize> {
        self.labels
            .position(label)
            .ok_or_else(|| Error::Invalid(format!("no variable has the label {label:?}")))
    }

    /// The index of one of a variable's values.
    pub fn index_of(&self, variable: usize, value: i64) -> Result<u16> {
        let values = self.values(variable);
        // Most variables count from 0, and some have hundreds of values.
        let holds = |index: &usize| values.get(*index).is_some_and(|&own| i64::from(own) == value);
        let index = usize::try_from(value).ok().filter(holds).or_else(|| (0..values.len()).find(holds));
        index.map(|index| index as u16).ok_or_else(|| {
            let known = match values {
                [first, _, _, _, _, .., last] => format!("{first} to {last}"),
                _ => values.iter().map(i32::to_string).collect::<Vec<_>>().join(", "),
            };
            let label = self.labels.get(variable);
            Error::Invalid(format!("variable {label} has no value {value}; its values are {known}"))
        })
    }

    /// Some of the columns, in this order.
    pub(crate) fn select(&self, columns: &[usize]) -> Result<Self> {
        let names = || columns.iter().map(|&column| self.names(column).cloned()).collect();
        Ok(Self {
            labels: Labels::named(columns.iter().map(|&column| self.labels.get(column).into()).collect())?,
            shape: None,
            tiling: None,
            values: Arc::new(self.values.select(columns.iter().copied())),
            names: self.has_names().then(names),
            is_nominal: self.is_nominal,
        })
    }

    /// A box of sites that are all like the first column, given the first coordinate and the side of each axis.
    pub(crate) fn of_box(&self, axes: &[(i64, usize)]) -> Self {
        let labels = Labels::coordinates(axes.into());
        Self {
            shape: Some(axes.iter().map(|&(_, side)| side).collect()),
            tiling: None,
            values: Arc::new(Interned::uniform(self.values[0].clone(), labels.len())),
            labels,
            names: None,
            is_nominal: self.is_nominal,
        }
    }
}
