//! Completing the rows of a table, each by exact draws given its answers.
//!
//! Conditioning a model and planning it costs far more than drawing a few variables. So a row whose missing variables
//! are cheap to sum out is [`complete`]d from the model's own [`tables`], by the plan of its [`pattern`]. Any other
//! row goes to the planner, which also explains every failure.

mod complete;
mod output;
mod pattern;
mod tables;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use complete::{Respondent, Sums};
use output::Output;
use pattern::Pattern;
use tables::Tables;

use super::many::List;
use super::{Draws, Request, Run};
use crate::control::Control;
use crate::error::{Error, Result, require};
use crate::limits::{check_memory, check_rows};
use crate::method::Options;
use crate::model::Model;
use crate::random::{Coins, Key};

/// The index of a cell without an answer.
const MISSING: u16 = u16::MAX;
/// The most draws of variables for equal rows. Beyond it the planner's methods, which draw in lanes, are quicker.
const MOST_DRAWS: usize = 1 << 15;
/// The distinct rows of one task, and a rough cost of each.
const TASK_ROWS: usize = 128;
const ROW_COST: f64 = 2e4;
/// The bytes that grouping takes for each row.
const GROUPING_BYTES: usize = 128;

/// A table with missing cells, to be completed from a model.
///
/// ```
/// use perfecta::{Control, Imputation, LabelledGraph, Model};
///
/// let model = Model::hard_core(&LabelledGraph::generate("path:3")?, 1.0)?;
/// let cells = [f64::NAN, 1.0, f64::NAN];
/// let imputation = Imputation::new(&model, &cells, |row| format!("row {row}"))?.completions(2);
/// let draws = imputation.sample_with(1, &Control::default(), |_| {})?;
/// assert!(draws.rows.iter().eq([[0, 1, 0], [0, 1, 0]]));
/// # Ok::<(), perfecta::Error>(())
/// ```
#[must_use]
pub struct Imputation<'a> {
    model: Model,
    /// The indices of the answers, row by row.
    cells: Vec<u16>,
    name: Box<dyn Fn(usize) -> String + Sync + 'a>,
    completions: u64,
    options: Options,
}

/// Rows with the same answers, ascending. They are drawn in one run, as the item of the first.
struct Group {
    pattern: usize,
    rows: Vec<usize>,
}

impl<'a> Imputation<'a> {
    /// One completion of each row. The cells are the variables' values row by row, in the model's column order, with
    /// NaN where one is missing. A failure begins with the `name` of its row, which counts from 0.
    pub fn new(model: &Model, cells: &[f64], name: impl Fn(usize) -> String + Sync + 'a) -> Result<Self> {
        model.reduced()?;
        let width = model.labels().len();
        require!(cells.len().is_multiple_of(width), "{} values do not make rows of {width}", cells.len());
        let bytes = size_of::<u16>() * cells.len() + GROUPING_BYTES * (cells.len() / width);
        check_memory(bytes, || format!("a table of {} values", cells.len()))?;
        let mut given = vec![MISSING; width];
        for (v, value) in model.clamps() {
            given[v] = model.columns().index_of(v, value)?;
        }
        let mut indices = Vec::with_capacity(cells.len());
        for (row, cells) in cells.chunks(width).enumerate() {
            for (v, &cell) in cells.iter().enumerate() {
                indices.push(index_of(model, v, cell, given[v]).map_err(|error| error.about(&name(row)))?);
            }
        }
        let name = Box::new(name);
        Ok(Self { model: model.clone(), cells: indices, name, completions: 1, options: Options::default() })
    }

    /// This many independent completions of each row.
    pub fn completions(self, completions: u64) -> Self {
        Self { completions, ..self }
    }

    /// Plans with these options.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The completions of the first row, then those of the second, and so on. All are independent, also where rows are
    /// equal. `progress` is told the share that is done.
    ///
    /// The receipt has a part for each method, with the number of the table's `rows` in which it drew some variable.
    pub fn sample_with(&self, seed: u64, control: &Control, mut progress: impl FnMut(f64)) -> Result<Draws> {
        let is_automatic = self.options.forced_method()?.is_none();
        let count = (self.len() as u64).saturating_mul(self.completions);
        check_rows(count)?;
        let mut output = Output::new(self, count)?;
        let mut done = 0;
        let mut advance = |group: &Group| {
            done += group.rows.len();
            progress(done as f64 / self.len() as f64);
        };
        let groups = self.groups();
        let mut planned: Vec<&Group> = Vec::new();
        match is_automatic.then(|| Tables::new(self.model.system())).flatten() {
            None => planned.extend(&groups),
            Some(tables) => {
                let tasks: Vec<&[Group]> = groups.chunks(TASK_ROWS).collect();
                let task =
                    |index, control: &Control| self.complete(tasks[index as usize], &tables, seed, control);
                let mut next = groups.iter();
                let cost = ROW_COST * groups.len() as f64;
                control.in_order(0..tasks.len() as u64, cost, usize::MAX, task, |drawn| {
                    for (drawn, group) in drawn.into_iter().zip(&mut next) {
                        let Some(drawn) = drawn else {
                            planned.push(group);
                            continue;
                        };
                        output.put_drawn(group, &drawn);
                        advance(group);
                    }
                    Ok::<(), Error>(())
                })?;
            }
        }
        planned.sort_unstable_by_key(|group| group.rows[0]);
        let request = |place: usize| self.request(planned[place]);
        let name = |place: usize| (self.name)(planned[place].rows[0]);
        let list = List { len: planned.len(), request: &request, name: &name, seed };
        list.run(control, Run::draws, |place, draws| {
            output.put_run(planned[place], draws);
            advance(planned[place]);
        })?;
        Ok(output.finish(seed))
    }

    fn len(&self) -> usize {
        self.cells.len() / self.model.labels().len()
    }

    fn row(&self, row: usize) -> &[u16] {
        let width = self.model.labels().len();
        &self.cells[row * width..][..width]
    }

    /// The groups, with those of one pattern side by side.
    fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut group_of = FxHashMap::default();
        let mut pattern_of = FxHashMap::default();
        for row in 0..self.len() {
            let place = *group_of.entry(self.row(row)).or_insert(groups.len());
            if place == groups.len() {
                let missing: Vec<u8> = self.row(row).iter().map(|&cell| u8::from(cell == MISSING)).collect();
                groups.push(Group { pattern: *pattern_of.entry(missing).or_insert(place), rows: Vec::new() });
            }
            groups[place].rows.push(row);
        }
        groups.sort_by_key(|group| group.pattern);
        groups
    }

    /// For each group, the indices of its missing cells in each completion, or `None` if it needs the planner.
    fn complete(
        &self,
        groups: &[Group],
        tables: &Tables,
        seed: u64,
        control: &Control,
    ) -> Result<Vec<Option<Vec<u16>>>> {
        let fingerprint = self.model.fingerprint();
        let mut pattern = Pattern::default();
        let mut sums = Sums::default();
        let mut all = Vec::with_capacity(groups.len());
        for alike in groups.chunk_by(|a, b| a.pattern == b.pattern) {
            let is_small = pattern.plan(tables, self.row(alike[0].rows[0]));
            for Group { rows, .. } in alike {
                let respondent = Respondent { tables, pattern: &pattern, row: self.row(rows[0]) };
                let count = rows.len() * self.completions as usize;
                let draws = count.saturating_mul(pattern.missing().len());
                if !(is_small && draws <= MOST_DRAWS && respondent.prepare(&mut sums)) {
                    all.push(None);
                    continue;
                }
                let answers: Vec<[u8; 2]> = respondent.row.iter().map(|cell| cell.to_le_bytes()).collect();
                let key = Key::new(seed, xxh3_64_with_seed(answers.as_flattened(), fingerprint));
                let mut coins = Coins::new(key.item(rows[0] as u64), 0, control);
                let mut state = respondent.row.to_vec();
                let mut drawn = Vec::with_capacity(draws);
                while drawn.len() < draws {
                    respondent.draw(&sums, &mut state, &mut coins)?;
                    drawn.extend(pattern.missing().iter().map(|&v| state[v as usize]));
                }
                all.push(Some(drawn));
            }
        }
        Ok(all)
    }

    /// All completions of a group, as rows of the model given its answers.
    fn request(&self, group: &Group) -> Result<Request> {
        let answers = self.row(group.rows[0]).iter().enumerate().filter(|&(_, &index)| index != MISSING);
        let model = self
            .model
            .given(answers.map(|(v, &index)| (v, self.model.values(v)[usize::from(index)].into())))?;
        let request = Request::new(&model).rows(group.rows.len() as u64 * self.completions);
        Ok(request.options(self.options.clone()).item(group.rows[0] as u64))
    }
}

impl std::fmt::Debug for Imputation<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = out.debug_struct("Imputation");
        fields.field("rows", &self.len()).field("completions", &self.completions).finish_non_exhaustive()
    }
}

/// The index of a cell's value, or that which the model is `given` if the cell is missing.
fn index_of(model: &Model, v: usize, cell: f64, given: u16) -> Result<u16> {
    if cell.is_nan() {
        return Ok(given);
    }
    let label = || model.labels().get(v);
    require!(f64::from(cell as i32) == cell, "variable {} has no value {cell}", label());
    let index = model.columns().index_of(v, cell as i64)?;
    if given != MISSING && index != given {
        let given = model.values(v)[usize::from(given)];
        return Err(Error::Infeasible(format!("variable {} is {cell}, but it is given as {given}", label())));
    }
    Ok(index)
}
