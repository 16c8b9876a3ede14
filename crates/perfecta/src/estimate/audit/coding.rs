//! Recognising samples whose values are coded in another way than the model's.

use crate::error::Error;
use crate::model::{Model, Rows};

/// Explains a failure to read the samples by another coding of the values, if one fits every cell.
pub(super) fn name_coding(model: &Model, samples: &Rows, error: Error) -> Error {
    let fits = |recode: fn(i64) -> i64| {
        let known = |(v, value): (usize, i32)| model.columns().index_of(v, recode(value.into())).is_ok();
        (0..samples.len()).all(|row| samples.row(row).enumerate().all(known))
    };
    let all_have = |values: [i32; 2]| (0..model.labels().len()).all(|v| model.values(v) == values);
    let cause = if !matches!(error, Error::Invalid(_)) || samples.columns() != model.labels().len() {
        return error;
    } else if all_have([-1, 1]) && fits(|x| 2 * x - 1) {
        "wrong spin coding: the samples hold 0 and 1, but the model's spins are -1 and 1; \
         recode them as 2 x - 1, or give the model the spins 01 if its parameters are meant for 0 and 1"
    } else if all_have([0, 1]) && fits(|x| if x.abs() == 1 { (x + 1) / 2 } else { -1 }) {
        "wrong spin coding: the samples hold -1 and 1, but the model's values are 0 and 1; \
         recode them as (x + 1) / 2, or give the model the spins pm1 if its parameters are meant for -1 and 1"
    } else if fits(|x| x - 1) {
        "wrong coding: the samples seem to count their values from 1, but the model counts from 0"
    } else {
        return error;
    };
    Error::Invalid(cause.into())
}
