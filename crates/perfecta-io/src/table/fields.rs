//! Numbers that belong to vertices: fields, fugacities, and the fields of Potts models.

use std::path::Path;

use perfecta::limits::{MAX_VALUES, MAX_VARIABLES};
use perfecta::{LabelledGraph, Labels, PerVertex};

use super::Table;
use crate::error::{Result, ensure, quote};
use crate::label::{are_counters, match_labels, stand_for_positions};
use crate::reader::Reader;

impl Reader {
    /// One number for all variables, or the path of a file with one for each: a column or a row, with labels or in
    /// column order, or a table in the `shape` of a lattice.
    pub fn per_vertex(
        &mut self,
        number_or_path: impl AsRef<Path>,
        labels: &Labels,
        shape: Option<&[usize]>,
    ) -> Result<PerVertex> {
        let path = number_or_path.as_ref();
        if let Some(value) = as_number(path) {
            return Ok(PerVertex::Uniform(value));
        }
        let table = Table::read(self.open(path)?, labels.len(), labels.len())?;
        self.one_each(table, labels, shape)
    }

    /// Like [`Reader::per_vertex`] for the vertices of a graph, to which the labels of a file may
    /// [add isolated ones](Reader::declare_vertices).
    pub fn field(
        &mut self,
        number_or_path: impl AsRef<Path>,
        graph: &mut LabelledGraph,
    ) -> Result<PerVertex> {
        let path = number_or_path.as_ref();
        if let Some(value) = as_number(path) {
            return Ok(PerVertex::Uniform(value));
        }
        let most = most_vertices(graph);
        let mut table = Table::read(self.open(path)?, most, most)?;
        self.declare_from(&mut table, graph, 1)?;
        self.one_each(table, graph.labels(), graph.shape())
    }

    fn one_each(&mut self, mut table: Table, labels: &Labels, shape: Option<&[usize]>) -> Result<PerVertex> {
        let count = labels.len();
        if let Some(own) = &table.shape {
            let fits = table.values.len() == count
                && (own.contains(&count) || shape.is_none_or(|shape| shape == own));
            ensure!(fits, table.origin => 0, "the array has the shape {own:?}, but {count} values are needed{}", or_lattice(shape, &[]));
            table.width = 1;
        } else if let Some(&[height @ (2..), width @ (2..)]) =
            shape.filter(|_| table.height() < count && table.width < count)
        {
            table.strip_to(height, width, &mut self.notes);
            let found = (table.height(), table.width);
            ensure!(found == (height, width), table.origin => 0, "the table is {} x {}, but the lattice is {height} x {width}", found.0, found.1);
            (table.width, table.names, table.lines) = (1, None, Vec::new());
        } else if table.height() < count
            && table.height() <= 2
            && table.width > 1
            && (table.width > 2 || count == 2)
        {
            table.strip_to(1, count, &mut self.notes);
            ensure!(table.height() == 1, table.origin => 0, "expected one row or one column of {count} values");
            table.lines = vec![table.lines[0]; table.width];
            (table.width, table.names) = (1, table.header.take());
            table.has_unnamed_index = false;
        } else {
            table.strip_to(count, 1, &mut self.notes);
        }
        table.by_vertex(labels, 1, false).map(PerVertex::Each)
    }

    /// The field of a Potts model: a row of `q` numbers per vertex, or an array of height x width x `q`. Its labels may
    /// [add isolated vertices](Reader::declare_vertices).
    pub fn potts_field(
        &mut self,
        path: impl AsRef<Path>,
        graph: &mut LabelledGraph,
        q: usize,
    ) -> Result<Vec<f64>> {
        let mut table = Table::read(self.open(path.as_ref())?, most_vertices(graph).saturating_mul(q), q)?;
        ensure!((1..=MAX_VALUES).contains(&q), table.origin => 0, "a field needs q to be between 1 and {MAX_VALUES}");
        self.declare_from(&mut table, graph, q)?;
        let count = graph.labels().len();
        if let Some(own) = &table.shape {
            let sides = own.split_last().map_or(&[][..], |(_, sides)| sides);
            let fits = table.width == q
                && table.height() == count
                && (sides.len() == 1 || graph.shape().is_none_or(|shape| shape == sides));
            ensure!(fits, table.origin => 0, "the array has the shape {own:?}, but [{count}, {q}] is needed{}", or_lattice(graph.shape(), &[q]));
        } else {
            table.strip_to(count, q, &mut self.notes);
        }
        // Columns that are named by the values may come in any order.
        let header = table.header.as_ref().filter(|header| header.len() == q);
        if let Some(order) = header.and_then(|header| match_labels(&Labels::numbered(0, q), header).ok()) {
            table
                .values
                .chunks_mut(q)
                .for_each(|row| row.to_vec().iter().zip(&order).for_each(|(&value, &to)| row[to] = value));
        } else if let Some(header) =
            header.filter(|header| header.iter().all(|name| name.parse::<i64>().is_ok()))
        {
            ensure!(are_counters(header), table.origin => 0, "the columns are named by numbers other than the values 0 to {}", q - 1);
        }
        table.by_vertex(graph.labels(), q, false)
    }
}

fn as_number(text: &Path) -> Option<f64> {
    text.to_str()?.trim().parse().ok()
}

fn most_vertices(graph: &LabelledGraph) -> usize {
    if graph.provenance().has_implied_vertices { MAX_VARIABLES } else { graph.labels().len() }
}

fn or_lattice(shape: Option<&[usize]>, more: &[usize]) -> String {
    shape.map_or_else(String::new, |shape| format!(", or the shape {:?}", [shape, more].concat()))
}

impl Table {
    /// Takes the first row and the first column as labels, where that leaves the given size.
    fn strip_to(&mut self, height: usize, width: usize, notes: &mut Vec<String>) {
        let has_names = self.names.is_none() && self.width == width.saturating_add(1);
        if self.height() == height + 1 && self.header.is_none() {
            let names = &self.first_row[self.first_row.len().saturating_sub(width)..];
            if are_counters(names) || width > 1 && height == 1 && self.may_have_numbered_header() {
                if width == 1 && !has_names {
                    notes.push(
                        self.origin.say(
                            self.lines[0],
                            "there is one row too many, so this one is taken as a header",
                        ),
                    );
                }
                self.take_first_row();
            }
        }
        if has_names {
            self.take_first_column();
        }
    }

    /// The rows in the order of the labels, each of `width` numbers.
    pub(super) fn by_vertex(self, labels: &Labels, width: usize, may_be_missing: bool) -> Result<Vec<f64>> {
        self.check_numbers()?;
        let (origin, count) = (&self.origin, labels.len());
        ensure!(self.width == width, origin => 0, "a row has {} numbers, but it needs {width}", self.width);
        let order = match self.names.as_ref().map(|names| (names, match_labels(labels, names))) {
            Some((_, Ok(order))) => Some(order),
            Some((names, Err(error))) if !stand_for_positions(names, labels, self.has_unnamed_index) => {
                let are_numbers = names.iter().all(|name| name.parse::<i64>().is_ok());
                return Err(
                    origin.error(0, format!("{error}{}", self.comma_advice(width == 1 && are_numbers)))
                );
            }
            _ => None,
        };
        ensure!(self.height() == count, origin => 0, "there are values for {} variables, but the model has {count}", self.height());
        if let Some(row) =
            self.values.iter().position(|value| value.is_nan() && !may_be_missing).map(|index| index / width)
        {
            let label = quote(&labels.get(order.as_ref().map_or(row, |order| order[row])));
            let line = self.lines.get(row).copied().unwrap_or(0);
            return Err(origin.error(line, format!("the value of {label} is missing (NA or NaN)")));
        }
        let Some(order) = order else { return Ok(self.values) };
        let mut values = vec![0.0; self.values.len()];
        for (row, column) in self.values.chunks(width).zip(order) {
            values[column * width..][..width].copy_from_slice(row);
        }
        Ok(values)
    }
}
