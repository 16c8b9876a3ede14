//! Tables whose width only the file tells: thresholds, interactions and the weights of a machine.

use std::path::Path;

use perfecta::limits::MAX_TABLE_ENTRIES;
use perfecta::{LabelledGraph, Labels, NumberTable};

use super::{Need, Table};
use crate::argument::TableAxes;
use crate::error::{Result, ensure};
use crate::label::{are_counters, match_labels};
use crate::reader::{Kind, Reader};
use crate::text::{Records, Text};

impl Reader {
    /// A row for each vertex, with labels or in column order, in which a missing cell is NaN. Its labels may
    /// [add isolated vertices](Reader::declare_vertices).
    pub fn row_per_vertex(
        &mut self,
        path: impl AsRef<Path>,
        graph: &mut LabelledGraph,
    ) -> Result<NumberTable> {
        let mut table = self.rectangle(path.as_ref())?;
        if table.header.is_none()
            && table.height() == graph.labels().len() + 1
            && table.may_have_numbered_header()
        {
            table.take_first_row();
        }
        let first_column: Vec<&str> = table.first_column.split_terminator('\0').collect();
        let is_named = table.first_word.is_some() || match_labels(graph.labels(), &first_column).is_ok();
        if table.names.is_none() && table.shape.is_none() && table.width > 1 && is_named {
            table.take_first_column();
        }
        let columns = table.width;
        self.declare_from(&mut table, graph, columns)?;
        let header = table.header.take();
        Ok(NumberTable { columns, cells: table.by_vertex(graph.labels(), columns, true)?, header })
    }

    /// A table without missing cells. Rows or columns whose names hold distinct numbers are put in their order.
    pub(crate) fn number_table(&mut self, path: &Path) -> Result<(NumberTable, TableAxes)> {
        let mut table = self.rectangle(path)?;
        if table.header.is_none()
            && table.shape.is_none()
            && table.width > 1
            && are_counters(&table.first_row)
        {
            // A square table shows by its size that it has none.
            let has_header = self.options.header.or((table.height() == table.width).then_some(false));
            if has_header.ok_or_else(|| table.origin.header_in_doubt(table.lines[0], "a row of numbers"))? {
                table.take_first_row();
            }
        }
        if table.names.is_none() && table.first_word.is_some() && table.width > 1 {
            table.take_first_column();
        }
        table.check_numbers()?;
        let width = table.width;
        if let Some(cell) = table.values.iter().position(|value| value.is_nan()) {
            return Err(table
                .origin
                .error(table.lines.get(cell / width).copied().unwrap_or(0), "a number is missing"));
        }
        let in_file = |error| table.origin.error(0, error);
        let (row_order, rows) = in_numbered_order(table.names.as_deref(), table.height()).map_err(in_file)?;
        let (column_order, columns) = in_numbered_order(table.header.as_deref(), width).map_err(in_file)?;
        let row = |&row: &usize| column_order.iter().map(move |column| row * width + column);
        let cells = row_order.iter().flat_map(row).map(|cell| table.values[cell]).collect();
        Ok((NumberTable { columns: width, cells, header: None }, TableAxes { rows, columns }))
    }

    fn rectangle(&mut self, path: &Path) -> Result<Table> {
        let input = self.open(path)?;
        let need = Need::Count(MAX_TABLE_ENTRIES);
        let mut table = if input.kind == Kind::Npy {
            Table::from_npy(input, need)?
        } else {
            let mut records = Records::new(Text::new(input)?, 0)?;
            records.pad_rows();
            Table::from_records(records, need)?
        };
        let axes = table.shape.as_ref().map_or(2, Vec::len);
        ensure!(axes == 2, table.origin => 0, "the array has {axes} axes, but a table has 2");
        if self.options.header == Some(true) && table.header.is_none() && table.shape.is_none() {
            table.take_first_row();
        }
        ensure!(table.height() > 0, table.origin => 0, "the file holds no numbers");
        Ok(table)
    }
}

/// The places along an axis in the order of the numbers that end their names, and the labels in that order.
fn in_numbered_order(names: Option<&[String]>, count: usize) -> perfecta::Result<(Vec<usize>, Labels)> {
    let mut order: Vec<usize> = (0..count).collect();
    let Some(names) = names else { return Ok((order, Labels::numbered(0, count))) };
    let number =
        |place: usize| names[place].trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().ok();
    if order.iter().all(|&place| number(place).is_some()) {
        order.sort_by_key(|&place| number(place));
    }
    let labels = Labels::named(order.iter().map(|&place| names[place].clone()).collect())?;
    Ok((order, labels))
}
