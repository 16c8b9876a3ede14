//! Binary quadratic models, as dimod's `to_serializable` writes them.

use std::fmt::{self, Write};
use std::io::BufReader;
use std::marker::PhantomData;

use perfecta::limits::{MAX_EDGES, MAX_VARIABLES};
use perfecta::{Labels, Model, Spins};
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Result, ensure};
use crate::label::canonical_all;
use crate::limits::{MAX_ITEM, NO_ROOM};
use crate::matrix::Matrix;
use crate::text::Text;

#[derive(Deserialize)]
struct Serialized {
    #[serde(deserialize_with = "list::<_, _, MAX_VARIABLES>")]
    variable_labels: Vec<Label>,
    variable_type: Vartype,
    #[serde(default)]
    offset: f64,
    #[serde(deserialize_with = "list::<_, _, MAX_VARIABLES>")]
    linear_biases: Vec<f64>,
    #[serde(deserialize_with = "list::<_, _, MAX_EDGES>")]
    quadratic_biases: Vec<f64>,
    #[serde(deserialize_with = "list::<_, _, MAX_EDGES>")]
    quadratic_head: Vec<u32>,
    #[serde(deserialize_with = "list::<_, _, MAX_EDGES>")]
    quadratic_tail: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Vartype {
    Spin,
    Binary,
}

pub(super) fn read(mut text: Text, beta: f64) -> Result<Model> {
    let parsed = serde_json::from_reader(BufReader::new(&mut text));
    text.check_stream()?;
    let origin = &text.origin;
    let model: Serialized =
        parsed.map_err(|error| origin.error(0, format!("not a binary quadratic model of dimod: {error}")))?;
    let (variables, terms) = (model.variable_labels.len(), model.quadratic_biases.len());
    ensure!(model.linear_biases.len() == variables, origin => 0, "there are {variables} labels, but {} linear biases", model.linear_biases.len());
    ensure!(
        model.quadratic_head.len() == terms && model.quadratic_tail.len() == terms,
        origin => 0,
        "the quadratic biases, heads and tails differ in number"
    );
    model.build(beta).map_err(|error| origin.error(0, error))
}

impl Serialized {
    fn build(self, beta: f64) -> Result<Model> {
        let names = canonical_all(self.variable_labels.into_iter().map(|label| label.name).collect())?;
        let pairs = self.quadratic_head.iter().zip(&self.quadratic_tail);
        if let Some((index, _)) = pairs.clone().find(|(head, tail)| head == tail) {
            return Err(Error::invalid(format!("variable {index} interacts with itself")));
        }
        let terms = pairs.zip(&self.quadratic_biases).map(|((&a, &b), &bias)| (a as usize, b as usize, bias));
        let spins = match self.variable_type {
            Vartype::Spin => Spins::PlusMinus,
            Vartype::Binary => Spins::ZeroOne,
        };
        quadratic_model(Labels::named(names)?, &self.linear_biases, terms, self.offset, spins, beta)
    }
}

/// The model of dimod's terms, in which the biases of (a, b) and (b, a) are added.
pub(super) fn quadratic_model(
    labels: Labels,
    linear: &[f64],
    pairs: impl Iterator<Item = (usize, usize, f64)>,
    offset: f64,
    spins: Spins,
    beta: f64,
) -> Result<Model> {
    let graph = Matrix::sparse(labels, pairs.map(|(a, b, bias)| (a.min(b), a.max(b), bias)))?.couplings()?;
    Ok(Model::quadratic(&graph, linear, offset, spins, beta)?)
}

/// Reads a list, and stops as soon as it has more than `MOST` items or outgrows memory.
fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>, const MOST: usize>(
    json: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(item) = items.next_element()? {
                if list.len() == self.0 {
                    return Err(de::Error::custom(format_args!(
                        "a list is past the limit of {} items",
                        self.0
                    )));
                }
                if list.try_reserve(1).is_err() {
                    return Err(de::Error::custom(NO_ROOM));
                }
                list.push(item);
            }
            Ok(list)
        }
    }
    json.deserialize_seq(List(MOST, PhantomData))
}

/// A label as Python prints it. dimod writes a tuple as a list.
pub(crate) struct Label {
    pub name: String,
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let mut name = String::new();
        Spelling { name: &mut name, is_nested: false }.deserialize(json)?;
        Ok(Self { name })
    }
}

/// Appends a label, or a part of a tuple.
struct Spelling<'a> {
    name: &'a mut String,
    is_nested: bool,
}

impl Spelling<'_> {
    fn add<E: de::Error>(self, part: impl fmt::Display) -> Result<(), E> {
        write!(self.name, "{part}").map_err(E::custom)?;
        if self.name.len() > MAX_ITEM {
            return Err(E::custom(format_args!("a label is past the limit of {} MiB", MAX_ITEM >> 20)));
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a label: a string, a number or a list of them")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if self.is_nested { self.add(format_args!("'{text}'")) } else { self.add(text) }
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.add(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.add(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.add(Value::from(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<(), A::Error> {
        self.name.push('(');
        let mut count = 0;
        while parts.next_element_seed(Spelling { name: self.name, is_nested: true })?.is_some() {
            self.name.push_str(", ");
            count += 1;
        }
        // A tuple of one part keeps its comma.
        self.name.truncate(self.name.len() - count.min(2));
        self.add(')')
    }
}
