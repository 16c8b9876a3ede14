//! R's vectors, arrays and lists as the values of a kind's arguments.

use std::path::Path;

use perfecta::{Argument, Form, Labels, NumberTable, Spec, Value};
use perfecta_io::match_labels;

use crate::failure::{Failure, Result};
use crate::input::{Fields, places_of};
use crate::transpose;
use crate::work::Work;

/// Numbers with any number of axes, the last of which changes fastest.
struct Array {
    /// The argument, as messages name it.
    name: String,
    cells: Vec<f64>,
    shape: Vec<usize>,
    /// The names along the first axis.
    rows: Option<Vec<String>>,
    /// The names along the last axis, if there are several axes.
    columns: Option<Vec<String>>,
}

/// Gives a spec its arguments, in the kind's order.
pub(crate) struct Builder {
    pub spec: Spec,
    /// The names of the rows and of the columns of the kind's [`Form::Table`].
    axes: [Option<Vec<String>>; 2],
}

impl Builder {
    pub fn new(spec: Spec) -> Self {
        Self { spec, axes: [None, None] }
    }

    pub fn give(&mut self, argument: &Argument, given: &Fields, work: &mut Work) -> Result<()> {
        let name = argument.name.replace('-', "_");
        let value = match (argument.form, given.text("type")) {
            (Form::Graph | Form::Network, _) => {
                Value::Domain(given.graph().expect("R gives a graph").clone())
            }
            (_, Some("word")) => given.text("word").expect("a word has its text").into(),
            (_, Some("text")) => {
                let path = Path::new(work.open(given)?);
                self.spec = work.reader.arguments(self.spec.clone(), &[(argument.name, path)])?;
                return Ok(());
            }
            (Form::Lists, _) => self.lists(&name, given)?,
            (form, _) => self.numbers(form, Array::of(name, given), work)?,
        };
        self.spec = self.spec.clone().with(argument.name, value)?;
        Ok(())
    }

    fn numbers(&mut self, form: Form, array: Array, work: &mut Work) -> Result<Value> {
        Ok(match form {
            Form::Integers => array.cells.into(),
            Form::PerVertex | Form::PerEdge | Form::PerRow | Form::PerColumn => {
                self.one_each(form, array.flattened(), work)?
            }
            Form::PerValue => {
                let q = self.spec.whole("q")?;
                self.per_vertex(array.in_order_of_values(), &[q], work)?.into()
            }
            Form::RowPerVertex => {
                let array = array.into_table()?;
                let columns = array.shape[1];
                let header = array.columns.clone();
                NumberTable { columns, cells: self.per_vertex(array, &[columns], work)?, header }.into()
            }
            Form::Table => {
                let table =
                    array.into_table()?.in_order_of_values().transposed().in_order_of_values().transposed();
                self.axes = [table.rows, table.columns];
                NumberTable { columns: table.shape[1], cells: table.cells, header: None }.into()
            }
            _ if array.cells.len() == 1 => array.cells[0].into(),
            _ => array.cells.into(),
        })
    }

    /// One number for all, or one for each of the things that the form names.
    fn one_each(&mut self, form: Form, array: Array, work: &mut Work) -> Result<Value> {
        if array.cells.len() == 1 && array.rows.is_none() {
            return Ok(array.cells[0].into());
        }
        let labels = match form {
            Form::PerVertex => self.spec.graph().ok().map(|graph| graph.labels().clone()),
            Form::PerEdge => self.spec.graph().ok().map(|graph| graph.edge_labels()).transpose()?,
            _ => self.axes[usize::from(form == Form::PerColumn)].clone().map(Labels::named).transpose()?,
        };
        // R keeps the name of a number that is taken out of a vector, as in `theta["h"]`.
        if let (&[number], Some([name])) = (&array.cells[..], array.rows.as_deref())
            && labels.as_ref().is_none_or(|labels| labels.position(name).is_none())
        {
            return Ok(number.into());
        }
        Ok(match labels {
            _ if form == Form::PerVertex => self.per_vertex(array, &[], work)?,
            _ if array.shape.len() > 1 => return Err(array.fault("must be a number or a vector")),
            Some(labels) if form == Form::PerEdge && array.rows.is_none() => {
                let example = labels.iter().next().unwrap_or("a-b".into());
                return Err(array.fault(&format!(
                    "needs names such as {example:?}, since edges have no order of their own; pf_edges() lists them"
                )));
            }
            Some(labels) => array.by_label(&labels)?,
            None => array.cells,
        }
        .into())
    }

    /// The cells vertex by vertex, where `each` is the shape of one vertex's. Names may add isolated vertices.
    fn per_vertex(&mut self, array: Array, each: &[usize], work: &mut Work) -> Result<Vec<f64>> {
        let mut graph = self.spec.graph()?.clone();
        if graph.shape().is_some_and(|sides| sides.len() > 1 && array.shape == [sides, each].concat()) {
            return Ok(array.cells);
        }
        if let Some(names) = &array.rows {
            work.reader.declare_vertices(&mut graph, names)?;
            self.spec = self.spec.clone().with("graph", &graph)?;
        }
        if array.shape[1..] != *each {
            let needed = [&[graph.labels().len()], each].concat();
            let lattice =
                graph.shape().map(|sides| format!(" or {}", sides_in_words(&[sides, each].concat())));
            let shapes = sides_in_words(&needed) + &lattice.unwrap_or_default();
            return Err(array.fault(&format!("is {}, but must be {shapes}", sides_in_words(&array.shape))));
        }
        array.by_label(graph.labels())
    }

    fn lists(&self, name: &str, given: &Fields) -> Result<Value> {
        let labels = self.spec.graph()?.labels();
        let entries = given.lists("lists");
        if entries.iter().all(|(label, _)| label.is_empty()) {
            return Ok(Value::Lists(entries.iter().map(|(_, entry)| entry.sizes("values")).collect()));
        }
        let mut lists = vec![None; labels.len()];
        for (label, entry) in entries {
            let fault = |fault| Failure::invalid(format!("{name}: the label {label:?} {fault}"));
            let vertex = labels.position(label).ok_or_else(|| fault("is not that of a vertex"))?;
            if std::mem::replace(&mut lists[vertex], entry.sizes("values")).is_some() {
                return Err(fault("appears twice"));
            }
        }
        Ok(Value::Lists(lists))
    }
}

fn sides_in_words(sides: &[usize]) -> String {
    match sides {
        [length] => format!("of length {length}"),
        _ => sides.iter().map(usize::to_string).collect::<Vec<_>>().join(" x "),
    }
}

impl Array {
    fn of(name: String, given: &Fields) -> Self {
        Self {
            name,
            cells: given.reals("cells").to_vec(),
            shape: given.sizes("shape").expect("an array has a shape"),
            rows: given.texts("rows"),
            columns: given.texts("columns"),
        }
    }

    fn fault(&self, fault: &str) -> Failure {
        Failure::invalid(format!("{} {fault}", self.name))
    }

    /// A matrix of one column or one row as a vector.
    fn flattened(self) -> Self {
        match self.shape[..] {
            [length, 1] => Self { shape: vec![length], columns: None, ..self },
            [1, _] => self.transposed().flattened(),
            _ => self,
        }
    }

    /// A matrix, of which a vector is one column.
    fn into_table(self) -> Result<Self> {
        match self.shape[..] {
            [length] => Ok(Self { shape: vec![length, 1], ..self }),
            [_, _] => Ok(self),
            _ => Err(self.fault("must be a matrix")),
        }
    }

    fn transposed(self) -> Self {
        let [height, width] = self.shape[..] else { unreachable!("only a matrix is transposed") };
        let cells = transpose::of_any(&self.cells, width);
        Self { cells, shape: vec![width, height], rows: self.columns, columns: self.rows, ..self }
    }

    /// Sorts the last axis if its names are the values from 0. Other names, such as colours, go by position.
    fn in_order_of_values(mut self) -> Self {
        let Some(names) = &self.columns else { return self };
        let values = Labels::numbered(0, names.len());
        let Ok(places) = match_labels(&values, names) else { return self };
        for row in self.cells.chunks_mut(places.len().max(1)) {
            let given = row.to_vec();
            given.iter().zip(&places).for_each(|(&cell, &place)| row[place] = cell);
        }
        Self { columns: Some(values.iter().map(String::from).collect()), ..self }
    }

    /// The cells with the first axis in the order of the labels, if it has names.
    fn by_label(self, labels: &Labels) -> Result<Vec<f64>> {
        let Some(names) = &self.rows else { return Ok(self.cells) };
        let places = places_of(labels, names)
            .map_err(|fault| Failure::invalid(format!("the names of {}: {fault}", self.name)))?;
        let width: usize = self.shape[1..].iter().product();
        Ok(places.iter().flat_map(|place| &self.cells[place * width..][..width]).copied().collect())
    }
}
