//! A variable's value as users write it: a number, or the name of a state.

use perfecta::{Columns, Labels};

use crate::error::{Error, Result, quote};
use crate::label::Finder;

/// The most names that a message lists.
const NAMES_SHOWN: usize = 12;

/// The value that a text stands for. A state that has a name is known by that alone, since the 1 of `yes, no` would
/// be taken for yes.
pub fn state_value(columns: &Columns, variable: usize, text: &str) -> Result<i32> {
    let Some(names) = columns.names(variable) else {
        let invalid = || Error::invalid(format!("{} is not a whole number", quote(text)));
        return text.trim().parse().map_err(|_| invalid());
    };
    find_state(names, text).ok_or_else(|| {
        let mut shown: Vec<String> = names.iter().take(NAMES_SHOWN).map(|name| quote(&name)).collect();
        shown.extend((names.len() > NAMES_SHOWN).then(|| "and more".into()));
        let label = columns.labels().get(variable);
        Error::invalid(format!(
            "variable {label} has no state {}; its states are {}",
            quote(text),
            shown.join(", ")
        ))
    })
}

/// The value of the state that a cell names. Programs that took the name for a truth value or a number may have
/// spelled it anew, as `TRUE` for `True` or `0.5` for `0.50`.
pub(crate) fn find_state(names: &Labels, cell: &str) -> Option<i32> {
    let as_number = || {
        let number: f64 = cell.trim().parse().ok()?;
        let mut equal = (0..names.len()).filter(|&index| names.get(index).parse() == Ok(number));
        equal.next().filter(|_| equal.next().is_none())
    };
    Finder::new(names).find(cell).or_else(as_number).map(|index| index as i32)
}
