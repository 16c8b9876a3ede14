//! A model as a user names it: a kind and its parameters.

use std::sync::Arc;

use super::{Argument, Domain, Fallback, Form, Kind, Model, NumberTable, PerVertex, Value};
use crate::error::{Error, Result, Spelling, require};
use crate::graph::LabelledGraph;

/// A kind of model with values for its arguments. Every model on a graph or a lattice can be built in this way.
///
/// ```
/// use perfecta::{LabelledGraph, Spec};
///
/// let spec = Spec::new("ising")?.with("graph", LabelledGraph::generate("path:3")?)?.with("beta", 0.5)?;
/// let uniform = spec.build()?;
/// let glass = spec.with("coupling", vec![1.0, -1.0])?.build()?;
/// # Ok::<(), perfecta::Error>(())
/// ```
///
/// Clones are cheap, and the models of one graph share whatever has been learnt about it.
#[derive(Clone, Debug)]
pub struct Spec {
    kind: &'static Kind,
    /// The value of each of the kind's arguments, if it is given.
    values: Vec<Option<Arc<Value>>>,
    spelling: Spelling,
}

impl Spec {
    /// The [kind](Kind::all) of this name, with no argument given yet.
    pub fn new(kind: &str) -> Result<Self> {
        let kind = Kind::named(kind)?;
        Ok(Self { kind, values: vec![None; kind.arguments.len()], spelling: Spelling::default() })
    }

    /// Makes messages name the arguments as a front end's users write them.
    #[must_use]
    pub fn with_spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// The kind.
    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    /// Gives an argument a value, in place of any that it had.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Result<Self> {
        let place = self.place(name)?;
        self.values[place] = Some(Arc::new(value.into()));
        Ok(self)
    }

    /// The argument of this name.
    pub fn argument(&self, name: &str) -> Result<&'static Argument> {
        Ok(&self.kind.arguments[self.place(name)?])
    }

    /// The value of an argument, if one is given.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values[self.kind.place(name)?].as_deref()
    }

    /// Fails unless the names include every argument that is required.
    pub fn check_complete(&self, is_given: impl Fn(&str) -> bool) -> Result<()> {
        let is_missing =
            |argument: &&Argument| argument.default == Fallback::Required && !is_given(argument.name);
        match self.kind.arguments.iter().find(is_missing) {
            Some(missing) if missing.form == Form::Network && self.spelling == Spelling::Flags => {
                Err(self.needs("--graph or --matrix"))
            }
            Some(missing) => Err(self.needs(&self.spelling.option(missing.name))),
            None => Ok(()),
        }
    }

    /// The model.
    pub fn build(&self) -> Result<Model> {
        self.check_complete(|name| self.get(name).is_some())?;
        let Some(&Value::Domain(Domain::Lattice(lattice))) = self.get("graph") else {
            return (self.kind.build)(self);
        };
        let names =
            || Kind::all().filter(|kind| kind.takes_lattice).map(|kind| kind.name).collect::<Vec<_>>();
        require!(self.kind.takes_lattice, "{lattice} takes only these models: {}", names().join(", "));
        if self.values.iter().flatten().any(|value| matches!(**value, Value::Numbers(_))) {
            self.graph()?;
        }
        Ok((self.kind.build)(&self.clone().with("graph", lattice.edge())?)?.on_lattice(lattice))
    }

    /// The graph, which must be finite.
    pub fn graph(&self) -> Result<&LabelledGraph> {
        match self.get("graph") {
            Some(Value::Domain(domain)) => domain.graph(),
            _ => Err(self.misfit("graph", "a graph")),
        }
    }

    /// The value of an argument that is a whole number.
    pub fn whole(&self, name: &str) -> Result<usize> {
        let number = self.real(name)?;
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        if is_whole {
            Ok(number as usize)
        } else {
            Err(self.misfit(name, &format!("a whole number, not {number}")))
        }
    }

    pub(super) fn real(&self, name: &str) -> Result<f64> {
        match self.numbers(name)? {
            PerVertex::Uniform(number) => Ok(number),
            PerVertex::Each(_) => Err(self.misfit(name, "one number")),
        }
    }

    /// One number, or several.
    pub(super) fn numbers(&self, name: &str) -> Result<PerVertex> {
        match (self.get(name), self.argument(name)?.default) {
            (Some(&Value::Number(number)), _) | (None, Fallback::Number(number)) => Ok(number.into()),
            (Some(Value::Numbers(numbers)), _) => Ok(numbers.clone().into()),
            _ => Err(self.misfit(name, "a number")),
        }
    }

    /// A list of numbers, if one is given.
    pub(super) fn list(&self, name: &str) -> Result<Option<&[f64]>> {
        match self.get(name) {
            None => Ok(None),
            Some(Value::Numbers(numbers)) => Ok(Some(numbers)),
            Some(_) => Err(self.misfit(name, "a list of numbers")),
        }
    }

    pub(super) fn word<T: std::str::FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        match (self.get(name), self.argument(name)?.default) {
            (Some(Value::Word(word)), _) => word.parse().map(Some),
            (Some(_), _) => Err(self.misfit(name, "a word")),
            (None, Fallback::Word(word)) => word.parse().map(Some),
            (None, _) => Ok(None),
        }
    }

    pub(super) fn table(&self, name: &str) -> Result<Option<&NumberTable>> {
        match self.get(name) {
            None => Ok(None),
            Some(Value::Table(table)) if table.columns > 0 && table.cells.len() % table.columns == 0 => {
                Ok(Some(table))
            }
            Some(_) => Err(self.misfit(name, "a table of numbers")),
        }
    }

    pub(super) fn spelling(&self) -> Spelling {
        self.spelling
    }

    pub(super) fn needs(&self, what: &str) -> Error {
        Error::Invalid(format!("{} needs {what}", self.kind.name))
    }

    pub(super) fn misfit(&self, name: &str, what: &str) -> Error {
        Error::Invalid(format!("the {name} of {} must be {what}", self.kind.name))
    }

    fn place(&self, name: &str) -> Result<usize> {
        self.kind.place(name).ok_or_else(|| {
            let option = self.spelling.option(name);
            let usage = self.kind.usage(self.spelling);
            Error::Invalid(format!("{} has no {option}; it takes {usage}", self.kind.name))
        })
    }
}

impl Domain {
    /// The graph, or an error for an infinite lattice.
    pub fn graph(&self) -> Result<&LabelledGraph> {
        match self {
            Self::Graph(graph) => Ok(graph),
            Self::Lattice(lattice) => Err(Error::Invalid(format!(
                "{lattice} has no list of vertices or edges: its sites are alike, so it takes one number for each \
                 parameter, and no file"
            ))),
        }
    }
}
