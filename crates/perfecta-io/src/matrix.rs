//! Square matrices, from files or from memory, and the rules that make them graphs or chains.

use std::path::Path;

use perfecta::analysis::TransitionMatrix;
use perfecta::limits::check_graph_size;
use perfecta::{LabelledGraph, Labels, Spins};

use crate::error::{Error, Origin, Result, ensure, quote};
use crate::graph::{Edges, market};
use crate::label::{are_counters, match_labels};
use crate::limits::NO_ROOM;
use crate::reader::{Kind, Reader};
use crate::table::{Need, Table};
use crate::text::{Records, Text};

/// A square matrix of finite numbers whose rows and columns share their labels.
#[derive(Clone, Debug)]
pub struct Matrix {
    origin: Origin,
    labels: Labels,
    /// The cells that are not zero, row by row, each once.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub cell: [u32; 2],
    pub value: f64,
    pub line: u32,
}

/// What a coupling matrix may have on its diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    /// Anything, since the square of a spin is constant.
    Ignored,
    /// Only zeros, since anything else could be meant as a field or a quadratic term.
    Zero,
}

impl From<Spins> for Diagonal {
    fn from(spins: Spins) -> Self {
        if spins == Spins::PlusMinus { Self::Ignored } else { Self::Zero }
    }
}

impl Reader {
    /// Reads a square matrix from a table, `.npy` or Matrix Market. Unless it has labels, they count from 0, or
    /// from 1 in Matrix Market.
    pub fn matrix(&mut self, path: impl AsRef<Path>) -> Result<Matrix> {
        let input = self.open(path.as_ref())?;
        if input.kind == Kind::Npy {
            return Table::from_npy(input, Need::Square)?.square();
        }
        let text = Text::new(input)?;
        if market::is_market(&text) {
            market::matrix(text)
        } else {
            Table::from_records(Records::new(text, 0)?, Need::Square)?.square()
        }
    }
}

impl Matrix {
    /// The matrix with a row and a column per label, whose cells are given row by row.
    pub fn dense(labels: Labels, cells: &[f64]) -> Result<Self> {
        Self::from_cells(Origin::default(), labels, cells, |row| (row, 0))
    }

    /// The matrix with these `(row, column, value)` triplets. As in SciPy, those of one cell are added.
    pub fn sparse(labels: Labels, triplets: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        let size = labels.len();
        check_graph_size(size as u128, 0)?;
        let entry = |(row, column, value): (usize, usize, f64)| {
            ensure!(row.max(column) < size, Origin::default() => 0, "there is no cell ({row}, {column}) in {size} x {size}");
            Ok(Entry { cell: [row as u32, column as u32], value, line: 0 })
        };
        let mut entries = triplets.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
        entries.sort_by_key(|entry| entry.cell);
        entries.dedup_by(|later, first| {
            first.value += if later.cell == first.cell { later.value } else { 0.0 };
            later.cell == first.cell
        });
        entries.retain(|entry| entry.value != 0.0);
        Self::listed(Origin::default(), labels, entries)
    }

    /// The matrix of a data frame. Rows are matched to columns by name, unless one side's names only count.
    pub fn framed(rows: &[String], columns: &[String], cells: &[f64]) -> Result<Self> {
        Self::from_frame(Origin::default(), rows, columns, cells, &[])
    }

    pub(crate) fn from_frame(
        origin: Origin,
        rows: &[String],
        columns: &[String],
        cells: &[f64],
        lines: &[u32],
    ) -> Result<Self> {
        let (height, width) = (rows.len(), columns.len());
        ensure!(height == width, origin => 0, "the matrix is {height} x {width}, but it must be square");
        let named = |names: &[String]| Ok::<_, Error>(Labels::named(names.to_vec())?);
        // R rewrites column names into identifiers, and leaves row names as they are.
        let letters = |name: &str| name.replace(|symbol: char| !symbol.is_alphanumeric(), "");
        let is_rewritten = |(row, column): (&String, &String)| {
            [letters(row), format!("X{}", letters(row))].contains(&letters(column))
        };
        let arranged = named(columns).and_then(|labels| match match_labels(&labels, rows) {
            Ok(order) => Ok((labels, Some(order))),
            Err(_) if are_counters(rows) => Ok((labels, None)),
            Err(_) if are_counters(columns) || rows.iter().zip(columns).all(is_rewritten) => {
                Ok((named(rows)?, None))
            }
            Err(error) => Err(Error::invalid(format!("the rows' labels differ from the columns': {error}"))),
        });
        let (labels, order) = arranged.map_err(|error| origin.error(0, error))?;
        let place = |row: usize| {
            (order.as_ref().map_or(row, |order| order[row]), lines.get(row).copied().unwrap_or(0))
        };
        Self::from_cells(origin, labels, cells, place)
    }

    /// `place` gives the position and the line of each row of `cells`.
    pub(crate) fn from_cells(
        origin: Origin,
        labels: Labels,
        cells: &[f64],
        place: impl Fn(usize) -> (usize, u32),
    ) -> Result<Self> {
        let size = labels.len();
        let is_square = size.checked_mul(size) == Some(cells.len());
        ensure!(is_square, origin => 0, "{} cells do not make a matrix of {size} x {size}", cells.len());
        let mut entries = Vec::new();
        for (row, cells) in cells.chunks(size.max(1)).enumerate() {
            let (row, line) = place(row);
            ensure!(entries.try_reserve(size).is_ok(), origin => line, "{NO_ROOM}");
            let filled = (0..).zip(cells).filter(|(_, value)| **value != 0.0);
            entries.extend(filled.map(|(column, &value)| Entry { cell: [row as u32, column], value, line }));
        }
        Self::listed(origin, labels, entries)
    }

    /// The matrix of entries that are not zero, among which a cell may be repeated with the same value.
    pub(crate) fn listed(origin: Origin, labels: Labels, mut entries: Vec<Entry>) -> Result<Self> {
        ensure!(!labels.is_empty(), origin => 0, "the matrix is empty");
        entries.sort_unstable_by_key(|entry| (entry.cell, entry.line));
        entries.dedup_by_key(|entry| (entry.cell, entry.value));
        let matrix = Self { origin, labels, entries };
        if let Some(entry) = matrix.entries.iter().find(|entry| !entry.value.is_finite()) {
            let what = if entry.value.is_nan() { "missing (NA or NaN)" } else { "infinite" };
            return Err(matrix.error(entry, format!("is {what}")));
        }
        if let Some([first, later]) = matrix.entries.array_windows().find(|[a, b]| a.cell == b.cell) {
            return Err(matrix.error(later, format!("is both {} and {}", first.value, later.value)));
        }
        Ok(matrix)
    }

    fn name(&self, cell: [u32; 2]) -> String {
        let [row, column] = cell.map(|index| self.labels.get(index as usize));
        match self.labels.first_number() {
            Some(_) => format!("the cell ({row}, {column})"),
            None => format!("the cell ({}, {})", quote(&row), quote(&column)),
        }
    }

    fn error(&self, entry: &Entry, fault: String) -> Error {
        self.origin.error(entry.line, format!("{} {fault}", self.name(entry.cell)))
    }

    /// The labels of the rows and of the columns.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The `(row, column, value)` of each cell that is not zero, row by row.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, usize, f64)> {
        self.entries.iter().map(|entry| (entry.cell[0] as usize, entry.cell[1] as usize, entry.value))
    }

    /// The chain whose chance of a step from one state to another is in the first one's row.
    pub fn transitions(&self) -> Result<TransitionMatrix> {
        TransitionMatrix::from_triplets(self.labels.len(), self.entries(), Some(self.labels.clone()))
            .map_err(|error| self.origin.error(0, error))
    }

    /// The graph with one bond per pair. The matrix must be symmetric, or have one triangle empty.
    pub fn couplings(&self, diagonal: Diagonal) -> Result<LabelledGraph> {
        let is_upper = |entry: &&Entry| entry.cell[0] < entry.cell[1];
        let is_lower = |entry: &&Entry| entry.cell[0] > entry.cell[1];
        let is_full = self.entries.iter().any(|entry| is_upper(&entry))
            && self.entries.iter().any(|entry| is_lower(&entry));
        let mut edges = Edges::new(&self.origin);
        edges.mark_as_matrix();
        // The mirrors that are sought in one row come in ascending order, so a cursor per row finds them all.
        let mut cursors = vec![0u32; if is_full { self.labels.len() } else { 0 }];
        for (index, entry) in self.entries.iter().enumerate().rev().filter(|_| is_full) {
            cursors[entry.cell[0] as usize] = index as u32;
        }
        for entry in &self.entries {
            let ([row, column], value) = (entry.cell, entry.value);
            if row == column && diagonal == Diagonal::Zero {
                let fault =
                    format!("is {value}, but the diagonal must be zero; give fields apart from the matrix");
                return Err(self.error(entry, fault));
            }
            if is_full {
                let cursor = &mut cursors[column as usize];
                let passed =
                    self.entries[*cursor as usize..].iter().take_while(|own| own.cell < [column, row]);
                *cursor += passed.count() as u32;
                let mirror = self.entries.get(*cursor as usize).filter(|own| own.cell == [column, row]);
                let mirror = mirror.map_or(0.0, |own| own.value);
                if mirror != value {
                    let other = self.name([column, row]);
                    // Single precision leaves differences of about 1e-7.
                    let is_rounding = (mirror - value).abs() <= 1e-6 * value.abs();
                    let hint = if is_rounding { ", so average it with its transpose" } else { "" };
                    let fault = format!(
                        "is {value}, but {other} is {mirror}; the matrix must be symmetric or triangular{hint}"
                    );
                    return Err(self.error(entry, fault));
                }
            }
            if is_upper(&entry) || is_lower(&entry) && !is_full {
                edges.push(entry.cell, value, entry.line)?;
            }
        }
        edges.finish(self.labels.clone(), &mut Vec::new())
    }

    /// The graph with an edge wherever either of two mirrored cells is not zero, under the rules of graph files.
    /// A dropped diagonal is added to the reader's notes.
    pub fn adjacency(&self, reader: &mut Reader) -> Result<LabelledGraph> {
        let mut edges = Edges::new(&self.origin);
        let labels = self.list_edges(&mut edges)?;
        edges.finish(labels, &mut reader.notes)
    }

    pub(crate) fn list_edges(&self, edges: &mut Edges) -> Result<Labels> {
        edges.mark_as_matrix();
        self.entries.iter().try_for_each(|entry| edges.push(entry.cell, entry.value, entry.line))?;
        Ok(self.labels.clone())
    }
}
