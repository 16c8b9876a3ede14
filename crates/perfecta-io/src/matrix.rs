//! Square matrices, from files or from memory, and the rules that make them graphs or chains.

use perfecta::limits::check_graph_size;
use perfecta::{LabelledGraph, Labels};

use crate::edges::Edges;
use crate::error::{Error, Origin, Result, ensure};
use crate::label::{match_labels, show, stand_for_positions};
use crate::limits::NO_ROOM;
use crate::options::ReadOptions;
use crate::reader::Reader;

/// Mirrored cells that differ by no more than this share of their size, or by [`CANCELLATION`] times the largest
/// cell, differ only by the order in which floats were added.
const ROUNDING: f64 = 1e-12;
const CANCELLATION: f64 = 4.0 * f64::EPSILON;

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
        let entries = triplets.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
        Self::summed(Origin::default(), labels, entries)
    }

    /// The matrix in which the entries of one cell are added.
    pub(crate) fn summed(origin: Origin, labels: Labels, mut entries: Vec<Entry>) -> Result<Self> {
        entries.sort_by_key(|entry| entry.cell);
        entries.dedup_by(|later, first| {
            first.value += if later.cell == first.cell { later.value } else { 0.0 };
            later.cell == first.cell
        });
        entries.retain(|entry| entry.value != 0.0);
        Self::listed(origin, labels, entries)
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
            Err(_) if stand_for_positions(rows, &labels, false) => Ok((labels, None)),
            Err(_)
                if rows.iter().zip(columns).all(is_rewritten)
                    || named(rows).is_ok_and(|rows| stand_for_positions(columns, &rows, false)) =>
            {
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

    /// The matrix of entries that are not zero, one for each cell.
    pub(crate) fn listed(origin: Origin, labels: Labels, mut entries: Vec<Entry>) -> Result<Self> {
        ensure!(!labels.is_empty(), origin => 0, "the matrix is empty");
        entries.sort_unstable_by_key(|entry| (entry.cell, entry.line));
        let matrix = Self { origin, labels, entries };
        if let Some(entry) = matrix.entries.iter().find(|entry| !entry.value.is_finite()) {
            let what = if entry.value.is_nan() { "missing (NA or NaN)" } else { "infinite" };
            return Err(matrix.error(entry, format!("is {what}")));
        }
        if let Some([first, later]) = matrix.entries.array_windows().find(|[a, b]| a.cell == b.cell) {
            return Err(
                matrix.error(later, format!("is listed twice, as {} and {}", first.value, later.value))
            );
        }
        Ok(matrix)
    }

    fn name(&self, cell: [u32; 2]) -> String {
        let [row, column] = cell.map(|index| show(&self.labels, index as usize));
        format!("the cell ({row}, {column})")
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
    #[cfg(feature = "analysis")]
    pub fn transitions(&self) -> Result<perfecta::analysis::TransitionMatrix> {
        perfecta::analysis::TransitionMatrix::from_triplets(
            self.labels.len(),
            self.entries(),
            Some(self.labels.clone()),
        )
        .map_err(|error| self.origin.error(0, error))
    }

    /// The graph with one bond per pair, which keeps the [diagonal](perfecta::Diagonal) apart. The matrix must be
    /// symmetric up to the rounding of floats, or have one triangle empty.
    pub fn couplings(&self) -> Result<LabelledGraph> {
        self.couplings_under(&ReadOptions::default())
    }

    pub(crate) fn couplings_under(&self, options: &ReadOptions) -> Result<LabelledGraph> {
        let has_upper = self.entries.iter().any(|entry| entry.cell[0] < entry.cell[1]);
        let is_full = has_upper && self.entries.iter().any(|entry| entry.cell[0] > entry.cell[1]);
        let mut edges = Edges::new(&self.origin, options);
        mark_as_matrix(&mut edges);
        edges.list.provenance.is_couplings = true;
        for (entry, mirror) in self.evened() {
            let [row, column] = entry.cell;
            if is_full && mirror != entry.value {
                let (value, other) = (entry.value, self.name([column, row]));
                // Single precision leaves differences of about 1e-7.
                let is_close = (mirror - value).abs() <= 1e-6 * value.abs();
                let hint = if is_close { ", so average it with its transpose" } else { "" };
                let fault = format!(
                    "is {value}, but {other} is {mirror}; the matrix must be symmetric or triangular{hint}"
                );
                return Err(self.error(&entry, fault));
            }
            if (row <= column || !is_full) && entry.value != 0.0 {
                edges.push(entry.cell, entry.value, entry.line)?;
            }
        }
        edges.finish(self.labels.clone(), &mut Vec::new())
    }

    /// Each entry with the value of its mirrored cell. Two that differ only by rounding both become their mean.
    fn evened(&self) -> impl Iterator<Item = (Entry, f64)> {
        let bonds = self.entries.iter().filter(|entry| entry.cell[0] != entry.cell[1]);
        let largest = bonds.fold(0.0, |largest: f64, entry| largest.max(entry.value.abs()));
        // The mirrors that are sought in one row come in ascending order, so a cursor per row finds them all.
        let mut cursors = vec![self.entries.len() as u32; self.labels.len()];
        for (index, entry) in self.entries.iter().enumerate().rev() {
            cursors[entry.cell[0] as usize] = index as u32;
        }
        self.entries.iter().map(move |&entry| {
            let [row, column] = entry.cell;
            let cursor = &mut cursors[column as usize];
            let passed = self.entries[*cursor as usize..].iter().take_while(|own| own.cell < [column, row]);
            *cursor += passed.count() as u32;
            match self.entries.get(*cursor as usize).filter(|own| own.cell == [column, row]) {
                Some(mirror) if differ_by_rounding([entry.value, mirror.value], largest) => {
                    let mean = entry.value.midpoint(mirror.value);
                    (Entry { value: mean, ..entry }, mean)
                }
                mirror => (entry, mirror.map_or(0.0, |mirror| mirror.value)),
            }
        })
    }

    /// The graph with an edge wherever either of two mirrored cells is not zero, under the rules of graph files.
    /// A dropped diagonal is added to the reader's notes.
    pub fn adjacency(&self, reader: &mut Reader) -> Result<LabelledGraph> {
        let mut edges = Edges::new(&self.origin, &reader.options);
        let labels = self.list_edges(&mut edges)?;
        edges.finish(labels, &mut reader.notes)
    }

    pub(crate) fn list_edges(&self, edges: &mut Edges) -> Result<Labels> {
        mark_as_matrix(edges);
        self.evened().try_for_each(|(entry, _)| edges.push(entry.cell, entry.value, entry.line))?;
        Ok(self.labels.clone())
    }
}

fn mark_as_matrix(edges: &mut Edges) {
    edges.list.provenance.is_matrix = true;
    edges.take_unnamed_weights(Some("the cells of a matrix"));
}

fn differ_by_rounding(pair: [f64; 2], largest: f64) -> bool {
    let size = pair[0].abs().max(pair[1].abs());
    let is_single = pair.iter().all(|&value| f64::from(value as f32) == value && value.fract() != 0.0);
    let share = if is_single { 2.0 * f64::from(f32::EPSILON) } else { ROUNDING };
    (pair[0] - pair[1]).abs() <= share * size + CANCELLATION * largest
}
