//! The columns that say something of a row beside its state: its count, its weight and its sampler's log-probability.

use super::Batches;
use crate::error::{Result, ensure, quote};
use crate::label::is_spelling_of;

/// The names of a column that says how often each row occurred.
const COUNTS: [&str; 7] =
    ["num_occurrences", "occurrences", "count", "counts", "freq", "frequency", "multiplicity"];
/// The names of a column that may do so, or may weight the rows in another way.
const WEIGHTS: [&str; 3] = ["n", "weight", "weights"];

/// The columns of a file of samples that the user names for an audit.
#[derive(Clone, Debug, Default)]
pub struct AuditColumns {
    /// The importance weights.
    pub weights: Option<String>,
    /// The sampler's own log-probabilities.
    pub log_q: Option<String>,
}

impl AuditColumns {
    pub(super) fn names(&self) -> [Option<&str>; 2] {
        [self.weights.as_deref(), self.log_q.as_deref()]
    }
}

/// The places of what is read among a file's columns.
pub(super) struct Columns {
    pub variables: Vec<usize>,
    /// The count, and then the [named](AuditColumns::names) columns.
    pub annotations: [Option<usize>; 3],
}

impl Columns {
    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.variables.iter().chain(self.annotations.iter().flatten()).copied()
    }
}

impl Batches<'_> {
    /// Looks for annotations among the columns that the variables leave. Only an audit has a use for them.
    pub(super) fn find_annotations<'b>(
        &self,
        variables: Vec<usize>,
        names: impl Iterator<Item = &'b str>,
        line: u32,
    ) -> Result<Columns> {
        let mut annotations = [None; 3];
        let super::Purpose::Audit(named) = self.purpose else {
            return Ok(Columns { variables, annotations });
        };
        let mut taken = variables.clone();
        taken.sort_unstable();
        for (column, name) in names.enumerate().filter(|(column, _)| taken.binary_search(column).is_err()) {
            let is_among = |names: &[&str]| names.iter().any(|own| is_spelling_of(name, own));
            if let Some(kind) =
                named.names().iter().position(|own| own.is_some_and(|own| is_spelling_of(name, own)))
            {
                let is_first = annotations[1 + kind].replace(column).is_none();
                ensure!(is_first, self.origin => line, "two columns are called {}", quote(name));
            } else if is_among(&COUNTS) {
                let is_first = annotations[0].replace(column).is_none();
                ensure!(is_first, self.origin => line, "two columns count the rows; keep one");
            } else {
                ensure!(
                    !is_among(&WEIGHTS) || named.weights.is_some(),
                    self.origin => line,
                    "the column {} could weight the rows; name it num_occurrences if it counts them, give it as {} if it \
                     holds importance weights, or remove it",
                    quote(name),
                    self.origin.spelling.option("row-weights")
                );
            }
        }
        Ok(Columns { variables, annotations })
    }

    /// Adds a row with its count and the numbers of the named columns.
    pub(super) fn push_annotated<T: Copy + Into<f64>>(
        &mut self,
        row: &[T],
        [count, weight, log_q]: [Option<f64>; 3],
        line: u32,
    ) -> Result<()> {
        let place = (line, self.rows);
        if let Some(weight) = weight.filter(|weight| !(weight.is_finite() && *weight >= 0.0)) {
            return Err(self.error(place, format!("the weight {weight} is not a finite number from 0 up")));
        }
        if let Some(log_q) = log_q.filter(|log_q| !log_q.is_finite()) {
            return Err(self.error(place, format!("the log-probability {log_q} is not a finite number")));
        }
        self.weights.extend(weight);
        self.log_q.extend(log_q);
        self.push(row, count, line)
    }

    /// Fails unless every row so far has a number in each named column.
    pub(super) fn check_annotated(&self, line: u32) -> Result<()> {
        let super::Purpose::Audit(named) = self.purpose else { return Ok(()) };
        for (name, numbers) in named.names().into_iter().zip([&self.weights, &self.log_q]) {
            if let Some(name) = name.filter(|_| numbers.len() != self.counts.len()) {
                return Err(self.origin.error(
                    line,
                    format!("no column of numbers beside the variables is called {}", quote(name)),
                ));
            }
        }
        Ok(())
    }
}
