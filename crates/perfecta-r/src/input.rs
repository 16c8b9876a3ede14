//! The lists that R hands in.
//!
//! The package has checked and converted every field, so one of another type is a bug, and panics.

use perfecta::{Domain, Labels, Model, Options, Rows, Values};
use savvy::{IntegerSexp, ListSexp, LogicalSexp, RawSexp, RealSexp, Sexp, StringSexp};

use crate::failure::{Failure, Result};
use crate::{Content, Handle};

/// A list with names, in which `NULL` is the same as no entry.
pub(crate) struct Fields(ListSexp);

fn cast<T: TryFrom<Sexp, Error = savvy::Error>>(name: &str, value: Sexp) -> T {
    value.try_into().unwrap_or_else(|error| panic!("the field {name}: {error}"))
}

/// The place of each label among names that must be those of the labels and no more, or only count.
pub(crate) fn places_of(labels: &Labels, names: &[String]) -> perfecta_io::Result<Vec<usize>> {
    match perfecta_io::answer_columns(labels, names) {
        Ok(places) if places.len() == names.len() => Ok(places),
        // This names a stray name, which is the likelier mistake, before a missing label.
        found => perfecta_io::match_labels(labels, names).and(found),
    }
}

impl Fields {
    pub fn new(list: ListSexp) -> Self {
        Self(list)
    }

    fn optional<T: TryFrom<Sexp, Error = savvy::Error>>(&self, name: &str) -> Option<T> {
        self.0.get(name).filter(|value| !value.is_null()).map(|value| cast(name, value))
    }

    fn required<T: TryFrom<Sexp, Error = savvy::Error>>(&self, name: &str) -> T {
        self.optional(name).unwrap_or_else(|| panic!("the field {name} is missing"))
    }

    pub fn list(&self, name: &str) -> Option<Self> {
        self.optional(name).map(Self)
    }

    /// The entries of a list of lists, with their names.
    pub fn lists(&self, name: &str) -> Vec<(&'static str, Self)> {
        let list: ListSexp = self.required(name);
        list.iter().map(|(name, value)| (name, Self(cast(name, value)))).collect()
    }

    /// Numbers that must be there, without a copy.
    pub fn reals(&self, name: &str) -> RealSexp {
        self.required(name)
    }

    pub fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        self.optional(name).map(|numbers: RealSexp| numbers.to_vec())
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).map(|numbers| numbers[0])
    }

    /// A whole number that is not negative.
    pub fn whole(&self, name: &str) -> Option<u64> {
        self.number(name).map(|number| number as u64)
    }

    /// Sizes, or other whole numbers that are not negative.
    pub fn sizes(&self, name: &str) -> Option<Vec<usize>> {
        self.optional(name).map(|sizes: IntegerSexp| sizes.iter().map(|&size| size as usize).collect())
    }

    /// Places, which R counts from 1 and the library from 0.
    pub fn places(&self, name: &str) -> Option<Vec<usize>> {
        self.sizes(name).map(|places| places.into_iter().map(|place| place - 1).collect())
    }

    pub fn integers(&self, name: &str) -> Option<Vec<i32>> {
        self.optional(name).map(|integers: IntegerSexp| integers.to_vec())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.optional(name).and_then(|flags: LogicalSexp| flags.iter().next())
    }

    pub fn texts(&self, name: &str) -> Option<Vec<String>> {
        self.optional(name).map(|texts: StringSexp| texts.iter().map(String::from).collect())
    }

    pub fn text(&self, name: &str) -> Option<&'static str> {
        self.optional(name).and_then(|texts: StringSexp| texts.iter().next())
    }

    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        self.optional(name).map(|bytes: RawSexp| bytes.to_vec())
    }

    /// The names in a field, or else the numbers from 1, as R counts.
    pub fn labels(&self, name: &str, count: usize) -> Result<Labels> {
        Ok(self.texts(name).map_or(Ok(Labels::numbered(1, count)), Labels::named)?)
    }

    /// The graph that the field `graph` points to, if there is that field.
    pub fn graph(&self) -> Option<&Domain> {
        self.optional("graph").map(|handle: &Handle| match &handle.content {
            Content::Graph(domain) => domain,
            Content::Model(_) => panic!("the field graph holds a model"),
        })
    }

    pub fn model(&self) -> &Model {
        match &self.required::<&Handle>("model").content {
            Content::Model(model) => model,
            Content::Graph(_) => panic!("the field model holds a graph"),
        }
    }

    /// The model's states in a field, which holds them row by row.
    pub fn states(&self, name: &str) -> Result<Option<Rows>> {
        let rows = |cells| Rows::new(self.model().labels().len(), Values::I32(cells));
        Ok(self.integers(name).map(rows).transpose()?)
    }

    /// The seed comes as text, since R's numbers do not hold 64 bits.
    pub fn seed(&self) -> Result<u64> {
        let text = self.text("seed").expect("R gives a seed");
        text.parse().map_err(|_| {
            Failure::invalid(format!("a seed is a whole number from 0 to 2^64 - 1, not {text:?}"))
        })
    }

    /// The options that determine a plan.
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        let given: ListSexp = self.required("options");
        let texts = Self(ListSexp(given.inner()));
        for name in given.names_iter() {
            options.set(name, texts.text(name).expect("an option has a text"))?;
        }
        Ok(options)
    }
}
