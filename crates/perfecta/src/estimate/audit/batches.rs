//! The audited rows as they arrive: what is known of each, and pieces of them that fit the cache.

use super::coding::name_coding;
use super::weighted::Rejection;
use crate::control::Control;
use crate::error::{Result, check_count, require};
use crate::limits::check_memory;
use crate::model::{Model, Observable, Observer, Rows, Values};
use crate::random::Bits;

const PIECE_CELLS: usize = 1 << 18;
const LEAST_PIECE_ROWS: usize = 16;
/// The most rows that counts may add up to. A short file could otherwise ask for any amount of work.
const MOST_COUNTED_ROWS: u64 = 100_000_000;
/// The memory of the numbers that are kept of a row, and of the copies that the checks sort and split.
const ROW_BYTES: usize = 100;

/// Refuses more rows than there is memory to compare.
pub(super) fn check_row_count(rows: u64) -> Result<()> {
    check_memory(ROW_BYTES.saturating_mul(rows as usize), || format!("an audit of {rows} rows"))
}

/// What is known of each row of a batch, beside its state. If one batch has weights or `log_q`, all must.
#[derive(Clone, Copy, Debug, Default)]
pub struct Annotations<'a> {
    /// How often it occurred. A count other than 1 shows that the rows are not [in order](super::AuditSettings::ordered).
    pub counts: Option<&'a [u64]>,
    /// Its importance weight, on any scale: the rows are meant to have the model's law once they are so weighted.
    pub weights: Option<&'a [f64]>,
    /// The natural logarithm of the probability with which its sampler draws that state.
    pub log_q: Option<&'a [f64]>,
}

/// What is kept of the annotations.
pub(super) struct Intake<'a> {
    model: &'a Model,
    /// Made when the first annotated row arrives.
    observer: Option<Observer<'a>>,
    /// Whether the batches have weights, and whether they have `log_q`.
    kinds: Option<[bool; 2]>,
    /// The rows so far, each as often as it occurred.
    pub rows: u64,
    pub has_counts: bool,
    pub rejection: Rejection,
    /// Each row's log-weight less its `log_q`.
    pub log_ratios: Vec<f64>,
}

impl<'a> Intake<'a> {
    pub fn new(model: &'a Model, bits: Bits) -> Self {
        let rejection = Rejection::new(model.labels().len(), bits);
        Self {
            model,
            observer: None,
            kinds: None,
            rows: 0,
            has_counts: false,
            rejection,
            log_ratios: Vec::new(),
        }
    }

    pub fn is_weighted(&self) -> bool {
        self.kinds.is_some_and(|[has_weights, _]| has_weights)
    }

    pub fn add(&mut self, rows: &Rows, annotations: Annotations, control: &Control) -> Result<()> {
        let Annotations { counts, weights, log_q } = annotations;
        let kinds = [weights.is_some(), log_q.is_some()];
        require!(*self.kinds.get_or_insert(kinds) == kinds, "only some of the rows have weights or log_q");
        let lengths = [counts.map(<[_]>::len), weights.map(<[_]>::len), log_q.map(<[_]>::len)];
        for (length, what) in lengths.into_iter().zip(["counts", "weights", "log-probabilities"]) {
            check_count(length.unwrap_or(rows.len()), what, rows.len(), "rows")?;
        }
        let count = |row: usize| counts.map_or(1, |counts| counts[row]);
        self.rows = (0..rows.len()).map(count).fold(self.rows, u64::saturating_add);
        if let Some(counts) = counts {
            require!(
                self.rows <= MOST_COUNTED_ROWS,
                "the counts add up to more than the limit of {MOST_COUNTED_ROWS} rows"
            );
            check_row_count(self.rows)?;
            self.has_counts |= counts.iter().any(|&count| count != 1);
        }
        if weights.is_none() && log_q.is_none() {
            return Ok(());
        }
        // This also finds a bad value in a row that its weight would drop.
        let observer = self.observer.get_or_insert_with(|| self.model.observer(&[Observable::LogWeight]));
        let log_weights = observer.observe(rows).map_err(|error| name_coding(self.model, rows, error))?;
        for (row, log_weight) in log_weights.into_iter().enumerate() {
            control.check()?;
            if let Some(log_q) = log_q.map(|logs| logs[row]) {
                require!(log_q.is_finite(), "a row that was drawn has a finite log-probability, not {log_q}");
                self.log_ratios.extend(std::iter::repeat_n(log_weight - log_q, count(row) as usize));
            }
            if let Some(weights) = weights {
                (0..count(row)).try_for_each(|_| self.rejection.add(rows.row(row), weights[row]))?;
            }
        }
        Ok(())
    }
}

/// The pieces of a batch, with each row as often as it occurred.
pub(super) fn repeated<'a>(
    rows: &'a Rows,
    counts: Option<&'a [u64]>,
) -> impl Iterator<Item = Result<Rows>> + 'a {
    let count = move |row: usize| counts.map_or(1, |counts| counts[row] as usize);
    let mut order = (0..rows.len()).flat_map(move |row| std::iter::repeat_n(row, count(row)));
    let height = (PIECE_CELLS / rows.columns()).max(LEAST_PIECE_ROWS);
    std::iter::from_fn(move || {
        let cells: Vec<i32> = order.by_ref().take(height).flat_map(|row| rows.row(row)).collect();
        (!cells.is_empty()).then(|| Rows::new(rows.columns(), Values::I32(cells)))
    })
}
