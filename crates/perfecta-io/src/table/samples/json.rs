//! States as JSON Lines: an object or a list on each line.

use std::borrow::Cow;
use std::fmt;

use perfecta::Columns;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Batches;
use crate::error::{Result, ensure, quote};
use crate::label::Finder;
use crate::limits::max_row_bytes;
use crate::state::state_value;
use crate::text::Text;

impl Batches<'_> {
    pub(super) fn read_json(&mut self, mut text: Text) -> Result<()> {
        let labels = self.model.labels();
        let (finder, most) = (Finder::unguarded(labels), max_row_bytes(labels.len()));
        let mut row = Row {
            columns: self.model.columns(),
            finder,
            values: vec![0.0; labels.len()],
            others: Vec::new(),
            fault: None,
        };
        while text.advance()? {
            if text.line().trim().is_empty() {
                continue;
            }
            ensure!(text.line().len() <= most, text, "the row is past the limit of {most} bytes");
            let mut json = serde_json::Deserializer::from_str(text.line());
            if json.deserialize_any(&mut row).and_then(|()| json.end()).is_err() {
                let expected = || format!("expected a JSON object, or a list of {} values", labels.len());
                return Err(text.error(row.fault.unwrap_or_else(expected)));
            }
            let others = row.others.iter().map(|(name, _)| name.as_str());
            let places = self.find_annotations(Vec::new(), others, text.number)?.annotations;
            let annotations = places.map(|place| place.map(|place| row.others[place].1));
            row.others.clear();
            self.push_annotated(&row.values, annotations, text.number)?;
            text.allowance.expect_table();
        }
        Ok(())
    }
}

/// Takes the values of a line as the parser meets them.
struct Row<'a> {
    columns: &'a Columns,
    finder: Finder<'a>,
    /// NaN stands for a variable that the line has not named yet.
    values: Vec<f64>,
    /// The numbers of the line that belong to no variable.
    others: Vec<(String, f64)>,
    /// What is wrong with a line that is valid JSON.
    fault: Option<String>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Row<'_> {
    fn fail<E: de::Error>(&mut self, variable: usize, fault: &str) -> E {
        E::custom(
            self.fault.insert(format!("the label {} {fault}", quote(&self.columns.labels().get(variable)))),
        )
    }

    #[inline]
    fn set<E: de::Error>(&mut self, variable: usize, cell: &Value) -> Result<(), E> {
        if self.columns.names(variable).is_some() {
            let name = cell.as_str().map_or_else(|| cell.to_string().into(), Cow::from);
            let value = state_value(self.columns, variable, &name);
            self.values[variable] =
                value.map_err(|error| E::custom(self.fault.insert(error.to_string())))?.into();
            return Ok(());
        }
        let Some(value) = cell.as_f64().or_else(|| cell.as_bool().map(f64::from)) else {
            return Err(self.fail(variable, "has a value that is not a number"));
        };
        self.values[variable] = value;
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Row<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a state")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        (0..self.values.len()).try_for_each(|variable| match cells.next_element()? {
            Some(cell) => self.set(variable, &cell),
            None => Err(de::Error::invalid_length(variable, &self)),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        self.values.fill(f64::NAN);
        let mut following = 0;
        while let Some(Key(key)) = cells.next_key()? {
            match self.finder.find_expecting(&key, following) {
                Some(variable) if self.values[variable].is_nan() => {
                    self.set(variable, &cells.next_value()?)?;
                    following = variable + 1;
                }
                Some(variable) => return Err(self.fail(variable, "appears twice")),
                None => self
                    .others
                    .extend(cells.next_value::<Value>()?.as_f64().map(|number| (key.into(), number))),
            }
        }
        let missing = self.values.iter().position(|value| value.is_nan());
        missing.map_or(Ok(()), |variable| Err(self.fail(variable, "is missing")))
    }
}
