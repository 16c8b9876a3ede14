//! Results on their way to R.
//!
//! R may collect any object that nothing holds, so a result stays on the Rust side until a list is there to hold it.

use std::fmt::Display;

use perfecta::Labels;
use perfecta_io::escaped_lines;
use savvy::{
    NullSexp, OwnedIntegerSexp, OwnedListSexp, OwnedLogicalSexp, OwnedRealSexp, OwnedStringSexp, Sexp,
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Content, Handle};

/// R's numbers hold every whole number up to this.
const LARGEST_WHOLE: u64 = 1 << f64::MANTISSA_DIGITS;

pub(crate) enum Output {
    /// An array of one type becomes a vector, with `NA` for null.
    Json(Value),
    Integers(OwnedIntegerSexp),
    Numbers(Vec<f64>),
    Texts(Vec<String>),
    Handle(Content),
    List(Vec<Output>),
    Named(Vec<(String, Output)>),
    /// A value with attributes.
    With(Box<Output>, Vec<(&'static str, Output)>),
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self::Json(value)
    }
}

impl Output {
    pub fn named<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Named(entries.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    pub fn with(self, attributes: impl Into<Vec<(&'static str, Self)>>) -> Self {
        Self::With(self.into(), attributes.into())
    }

    /// The fields of a report, with its words as the attribute `text`.
    pub fn report(words: &impl Display, fields: &impl Serialize) -> Self {
        Self::Json(json!(fields)).with([("text", json!(escaped_lines(&words.to_string())).into())])
    }

    /// Labels that count stay numbers, which R turns into text only when it is asked for one.
    pub fn labels(labels: &Labels) -> savvy::Result<Self> {
        let numbers = labels
            .first_number()
            .and_then(|first| Some(i32::try_from(first).ok()?..i32::try_from(first + labels.len()).ok()?));
        Ok(match numbers {
            Some(numbers) => Self::Integers(OwnedIntegerSexp::try_from_slice(numbers.collect::<Vec<_>>())?),
            None => Self::Texts(labels.iter().map(String::from).collect()),
        })
    }

    /// Places, counted from 1.
    pub fn places(places: impl IntoIterator<Item = usize>) -> savvy::Result<Self> {
        let places: Vec<i32> = places.into_iter().map(|place| place as i32 + 1).collect();
        OwnedIntegerSexp::try_from_slice(places).map(Self::Integers)
    }

    /// An object that nothing holds, so the caller must store or return it before R allocates again.
    pub fn into_sexp(self) -> savvy::Result<Sexp> {
        match self {
            Self::Json(value) => of_json(value),
            Self::Integers(integers) => integers.into(),
            Self::Numbers(numbers) => OwnedRealSexp::try_from_slice(numbers)?.into(),
            Self::Texts(texts) => OwnedStringSexp::try_from_slice(texts)?.into(),
            Self::Handle(content) => Handle { content }.try_into(),
            Self::List(items) => list_of(items, false)?.into(),
            Self::Named(entries) => {
                let (names, items): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
                let mut list = list_of(items, true)?;
                names.iter().enumerate().try_for_each(|(place, name)| list.set_name(place, name))?;
                list.into()
            }
            Self::With(value, attributes) => {
                let (names, mut items): (Vec<_>, Vec<_>) = attributes.into_iter().unzip();
                items.push(*value);
                let holder = list_of(items, false)?;
                let mut value = holder.get_by_index(names.len()).expect("the value is last");
                for (name, attribute) in names.iter().zip(holder.values_iter()) {
                    value.set_attrib(name, attribute)?;
                }
                Ok(value)
            }
        }
    }
}

fn list_of(items: Vec<Output>, has_names: bool) -> savvy::Result<OwnedListSexp> {
    let mut list = OwnedListSexp::new(items.len(), has_names)?;
    for (place, item) in items.into_iter().enumerate() {
        list.set_value(place, item.into_sexp()?)?;
    }
    Ok(list)
}

fn of_json(value: Value) -> savvy::Result<Sexp> {
    match value {
        Value::Null => NullSexp.into(),
        Value::Bool(flag) => OwnedLogicalSexp::try_from_scalar(flag)?.into(),
        // A seed must not be rounded.
        Value::Number(number) if number.as_u64().is_some_and(|whole| whole > LARGEST_WHOLE) => {
            of_json(number.to_string().into())
        }
        Value::Number(_) | Value::String(_) => of_array(vec![value]),
        Value::Array(items) => of_array(items),
        Value::Object(map) => {
            Output::Named(map.into_iter().map(|(name, value)| (name, value.into())).collect()).into_sexp()
        }
    }
}

fn of_array(items: Vec<Value>) -> savvy::Result<Sexp> {
    let missing = <f64 as savvy::NotAvailableValue>::na();
    let number = |item: &Value| if item.is_null() { Some(missing) } else { item.as_f64() };
    let text = |item: &Value| item.as_str().map(String::from);
    let vector = match items.is_empty() {
        true => None,
        false => (items.iter().map(number).collect::<Option<_>>().map(Output::Numbers))
            .or_else(|| items.iter().map(text).collect::<Option<_>>().map(Output::Texts)),
    };
    vector.unwrap_or_else(|| Output::List(items.into_iter().map(Output::Json).collect())).into_sexp()
}
