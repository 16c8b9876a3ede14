//! The arguments of a model, from the text that a user typed: a number, a word, or the name of a file.

use std::path::Path;

use perfecta::{Argument, Domain, Form, Kind, Labels, Lattice, Spec, Value};

use crate::error::{Error, Result};
use crate::reader::Reader;

impl Reader {
    /// The graph of [`Reader::graph`], or the infinite lattice that the text names.
    pub fn domain(&mut self, name: impl AsRef<Path>) -> Result<Domain> {
        match name.as_ref().to_str().filter(|name| Lattice::is_named_by(name)) {
            Some(lattice) => Ok(Domain::Lattice(lattice.parse()?)),
            None => self.graph(name).map(Domain::Graph),
        }
    }

    /// Like [`Reader::arguments`], but a missing argument is named before any file is read.
    pub fn all_arguments(&mut self, spec: Spec, texts: &[(&str, &Path)]) -> Result<Spec> {
        let kind = spec.kind();
        texts.iter().try_for_each(|(name, _)| spec.argument(argument_name(kind, name)).map(drop))?;
        spec.check_complete(|name| texts.iter().any(|(own, _)| argument_name(kind, own) == name))?;
        self.arguments(spec, texts)
    }

    /// Gives a spec the arguments that these texts name. `matrix` stands for a `graph` that is a matrix of couplings.
    pub fn arguments(&mut self, mut spec: Spec, texts: &[(&str, &Path)]) -> Result<Spec> {
        let kind = spec.kind();

        let text_of = |name: &str| texts.iter().find(|(own, _)| argument_name(kind, own) == name);

        if let Some((_, word)) = text_of("diagonal") {
            self.options.diagonal = Some(word.to_string_lossy().parse()?);
        }
        let mut axes = TableAxes::default();
        for argument in kind.arguments {
            spec = match text_of(argument.name) {
                Some(("matrix", path)) => spec.with("graph", self.couplings(path)?)?,
                Some((_, text)) => self.argument(spec, argument, text, &mut axes)?,
                None => spec,
            };
        }
        Ok(spec)
    }

    fn argument(
        &mut self,
        mut spec: Spec,
        argument: &Argument,
        text: &Path,
        axes: &mut TableAxes,
    ) -> Result<Spec> {
        let option = self.control.spelling().option(argument.name);
        let typed = typed_numbers(text);
        let invalid =
            |what: &str| Error::invalid(format!("{option} cannot be {}: it takes {what}", text.display()));
        let value = match (argument.form, typed.as_deref()) {
            (Form::Graph | Form::Network, _) => Value::Domain(self.domain(text)?),
            (Form::Word, _) => text.to_string_lossy().as_ref().into(),
            (Form::Integers, Some(numbers)) => numbers.to_vec().into(),
            (Form::Integers, None) => return Err(invalid("whole numbers, such as -1,0,1")),
            (
                Form::Whole | Form::Real | Form::PerVertex | Form::PerEdge | Form::PerRow | Form::PerColumn,
                Some(&[number]),
            ) => number.into(),
            (Form::Whole | Form::Real, _) => return Err(invalid("one number")),
            (Form::PerVertex | Form::PerEdge | Form::PerRow | Form::PerColumn, Some(_)) if !text.exists() => {
                return Err(invalid("one number, such as 0.5; a number per variable goes in a file"));
            }
            (_, Some(_)) if !text.exists() => return Err(invalid(&format!("a file. {}", argument.help))),
            (Form::PerEdge, _) => self.per_vertex(text, &spec.graph()?.edge_labels()?, None)?.into(),
            (Form::Lists, _) => Value::Lists(self.color_lists(text, spec.graph()?.labels())?),
            (Form::PerRow, _) => self.per_vertex(text, &axes.rows, None)?.into(),
            (Form::PerColumn, _) => self.per_vertex(text, &axes.columns, None)?.into(),
            (Form::Table, _) => {
                let table;
                (table, *axes) = self.number_table(text)?;
                table.into()
            }
            (form @ (Form::PerVertex | Form::PerValue | Form::RowPerVertex), _) => {
                // The file's labels may add isolated vertices.
                let mut graph = spec.graph()?.clone();
                let value = match form {
                    Form::PerVertex => self.field(text, &mut graph)?.into(),
                    Form::PerValue => self.potts_field(text, &mut graph, spec.whole("q")?)?.into(),
                    _ => self.row_per_vertex(text, &mut graph)?.into(),
                };
                spec = spec.with("graph", graph)?;
                value
            }
        };
        Ok(spec.with(argument.name, value)?)
    }
}

fn argument_name<'a>(kind: &Kind, option: &'a str) -> &'a str {
    if option == "matrix" && kind.uses_weights() { "graph" } else { option }
}

/// The labels of a table's rows and columns, which count from 0 if it has none.
pub(crate) struct TableAxes {
    pub rows: Labels,
    pub columns: Labels,
}

impl Default for TableAxes {
    fn default() -> Self {
        Self { rows: Labels::numbered(0, 0), columns: Labels::numbered(0, 0) }
    }
}

/// The numbers of a text such as `-1,0,1`.
fn typed_numbers(text: &Path) -> Option<Vec<f64>> {
    text.to_str()?.split(',').map(|word| word.trim().parse().ok()).collect()
}
