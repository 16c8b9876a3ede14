//! States as the rows of a delimited table.

use super::{Batches, Columns, Purpose};
use crate::error::{Error, Result, ensure, quote};
use crate::label::{Finder, are_counters, stand_for_positions};
use crate::state::state_value;
use crate::text::{Cells, Records, is_number, number};

impl Batches<'_> {
    pub(super) fn read_records(&mut self, mut records: Records) -> Result<()> {
        let (columns, width) = self.take_header(&mut records)?;
        records.text.allowance.expect_table();
        let last = columns.all().max().unwrap_or(0);
        let mut row = vec![0.0; columns.variables.len()];
        while records.advance()? {
            let cells = &records.cells;
            let fits = last < cells.len() && cells.len() <= width;
            ensure!(fits, records, "there are {} cells, but {width} are needed", cells.len());
            let read = |column: usize| {
                let cell = cells.get(column);
                let parsed = cell.parse::<i32>().ok().map(f64::from).or_else(|| number(cell));
                parsed.ok_or_else(|| records.error(format!("{} is not a number", quote(cell))))
            };
            for (variable, (value, &column)) in row.iter_mut().zip(&columns.variables).enumerate() {
                *value = match self.model.columns().names(variable) {
                    Some(_) => self.named_value(variable, cells.get(column), (cells.line, 0))?,
                    None => read(column)?,
                };
            }
            let [count, weight, log_q] = columns.annotations.map(|column| column.map(read).transpose());
            self.push_annotated(&row, [count?, weight?, log_q?], cells.line)?;
        }
        Ok(())
    }

    /// Takes the titles and the header off the records. Returns the columns, and the most cells of a row.
    fn take_header(&self, records: &mut Records) -> Result<(Columns, usize)> {
        let labels = self.model.labels();
        let width = records.width();
        let stated = records.text.options.header;
        let in_order =
            (Columns { variables: (0..labels.len()).collect(), annotations: [None; 3] }, labels.len());
        let is_lone_start = matches!(self.purpose, Purpose::Starts)
            && records.ahead.len() == 1
            && self.is_state(&records.ahead[0]);
        if is_lone_start {
            return Ok(in_order);
        }
        let finder = Finder::new(labels);
        let mut complaint = None::<Error>;
        while let Some(cells) = records.ahead.front() {
            let looks_like_state =
                cells.iter().all(is_number) || self.model.columns().has_names() && self.is_state(cells);
            if looks_like_state && stated == Some(false) {
                break;
            }
            // A header in the model's own order is what Perfecta writes, so it is never in doubt.
            let named = finder.columns(cells.iter()).map(|columns| (columns.is_sorted(), columns));
            match named
                .or_else(|error| self.counted_columns(cells).map(|columns| (false, columns)).ok_or(error))
            {
                Ok((is_own, variables)) => {
                    let is_in_doubt = !is_own && !cells.starts_quoted && self.is_state(cells);
                    if is_in_doubt && !records.settle_header(cells.line, "a state")? {
                        break;
                    }
                    let mut columns = self.find_annotations(variables, cells.iter(), cells.line)?;
                    // R leaves the column of row names out of the header.
                    let shift = usize::from(cells.len() + 1 == width);
                    columns
                        .variables
                        .iter_mut()
                        .chain(columns.annotations.iter_mut().flatten())
                        .for_each(|column| *column += shift);
                    let width = cells.len() + shift;
                    records.ahead.pop_front();
                    return Ok((columns, width));
                }
                Err(_) if looks_like_state && stated.is_none() => break,
                Err(error) => {
                    let fits =
                        cells.len() + 1 >= width && cells.len() <= width && (cells.len() > 1 || width == 1);
                    // A line of words replaces a title, unless states are words too.
                    let is_likelier = !looks_like_state && !self.model.columns().has_names();
                    if fits && (complaint.is_none() || is_likelier) {
                        complaint = Some(self.origin.error(cells.line, format!("in the header, {error}")));
                    }
                    if looks_like_state {
                        complaint.get_or_insert_with(|| self.origin.error(cells.line, "expected a header"));
                        break;
                    }
                }
            }
            records.ahead.pop_front();
        }
        ensure!(complaint.is_some() || !records.ahead.is_empty(), self.origin => 0, "the file holds no states");
        complaint.map_or(Ok(in_order), Err)
    }

    fn is_state(&self, cells: &Cells) -> bool {
        let holds = |(v, cell): (usize, &str)| {
            let columns = self.model.columns();
            state_value(columns, v, cell).is_ok_and(|value| columns.index_of(v, value.into()).is_ok())
        };
        cells.len() == self.model.labels().len() && cells.iter().enumerate().all(holds)
    }

    /// The variables' columns under a header that pandas or R has made up, such as `0,1,2` or `V1,V2,V3`.
    fn counted_columns(&self, cells: &Cells) -> Option<Vec<usize>> {
        let labels = self.model.labels();
        let margin = usize::from(cells.get(0).is_empty());
        let names: Vec<&str> = cells.iter().skip(margin).take(labels.len() + 1).collect();
        let own = names.get(..labels.len())?;
        let goes_on = names.len() > own.len() && (are_counters(&names) || is_number(names[own.len()]));
        // No program writes a header of bare numbers from 1, so that is a state.
        let is_state = own.first() == Some(&"1") && !cells.starts_quoted && margin == 0;
        let columns = margin..margin + labels.len();
        (!goes_on && !is_state && stand_for_positions(own, labels, true)).then(|| columns.collect())
    }
}
