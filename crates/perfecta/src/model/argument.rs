//! What a kind of model takes, and the values that its arguments can have.

use super::Spins;
use crate::graph::{LabelledGraph, Lattice};

/// One argument of a [kind](super::Kind) of model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Argument {
    /// The name, with hyphens between words.
    pub name: &'static str,
    /// What its value looks like.
    pub form: Form,
    /// What holds if it is not given.
    pub default: Fallback,
    /// What stands for the value in a line of usage.
    pub placeholder: &'static str,
    /// One line of help.
    pub help: &'static str,
}

/// The shape of an argument's value, which tells a front end how to read or convert it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// A [`Domain`] whose weights do not matter.
    Graph,
    /// A [`Domain`] whose weights are couplings, so that a matrix can give it.
    Network,
    /// A whole number that is not negative.
    Whole,
    /// A number.
    Real,
    /// One of a few words.
    Word,
    /// A list of whole numbers.
    Integers,
    /// A number, or one for each vertex.
    PerVertex,
    /// A number, or one for each edge in the order of [`crate::Graph::edges`].
    PerEdge,
    /// `q` numbers for each vertex, vertex by vertex.
    PerValue,
    /// For each vertex, a list of values or none.
    Lists,
    /// A [`NumberTable`] with a row for each vertex, in which NaN is a missing cell.
    RowPerVertex,
    /// A [`NumberTable`] of any size.
    Table,
    /// A number, or one for each row of the kind's [`Form::Table`].
    PerRow,
    /// A number, or one for each of its columns.
    PerColumn,
}

/// What holds if an argument is not given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fallback {
    /// It must be given.
    Required,
    /// The model does without it.
    Absent,
    /// This number.
    Number(f64),
    /// This word.
    Word(&'static str),
}

impl Argument {
    /// An argument that is required, unless [`Argument::or`] gives it a default.
    pub(super) const fn new(
        name: &'static str,
        form: Form,
        placeholder: &'static str,
        help: &'static str,
    ) -> Self {
        Self { name, form, default: Fallback::Required, placeholder, help }
    }

    pub(super) const fn or(self, default: Fallback) -> Self {
        Self { default, ..self }
    }
}

/// Where the variables of a model live.
#[derive(Clone, Debug)]
pub enum Domain {
    /// A finite graph.
    Graph(LabelledGraph),
    /// An infinite lattice, all of whose sites and edges are alike.
    Lattice(Lattice),
}

/// Numbers in rows and columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NumberTable {
    /// The number of columns.
    pub columns: usize,
    /// The numbers, row by row.
    pub cells: Vec<f64>,
    /// The names of the columns, if they have any.
    pub header: Option<Vec<String>>,
}

/// The value of an argument. `into()` makes one of a graph, a lattice, a number, numbers, a word or a table.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Value {
    Domain(Domain),
    Number(f64),
    Numbers(Vec<f64>),
    Word(String),
    Lists(Vec<Option<Vec<usize>>>),
    Table(NumberTable),
}

macro_rules! value_from {
    ($($name:ident: $source:ty => $value:expr;)*) => {$(
        impl From<$source> for Value {
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    graph: LabelledGraph => Self::Domain(Domain::Graph(graph));
    graph: &LabelledGraph => graph.clone().into();
    lattice: Lattice => Self::Domain(Domain::Lattice(lattice));
    number: f64 => Self::Number(number);
    number: i32 => Self::Number(number.into());
    numbers: Vec<f64> => Self::Numbers(numbers);
    word: &str => Self::Word(word.into());
    spins: Spins => spins.name().into();
    table: NumberTable => Self::Table(table);
    numbers: super::PerVertex => match numbers {
        super::PerVertex::Uniform(number) => Self::Number(number),
        super::PerVertex::Each(numbers) => Self::Numbers(numbers),
    };
}
