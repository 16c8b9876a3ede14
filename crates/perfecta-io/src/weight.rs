//! Which of the columns or attributes of edges holds their weights.

use perfecta::Spelling;

use crate::error::{Error, Result, quote};
use crate::label::is_spelling_of;

/// The usual names of a weight. `value`, which Newman's collection uses, gives way to the others.
const NAMES: [&[&str]; 2] = [&["weight", "weights", "w", "coupling", "j"], &["value"]];
/// The names of numbers that only tell edges apart.
const IDENTIFIERS: [&str; 9] =
    ["", "id", "edgeid", "key", "networkxkey", "index", "unnamed0", "label", "name"];

/// Where the weights of edges are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Weight {
    /// Under a usual name for them, such as `weight`.
    #[default]
    Usual,
    /// Under this name.
    Named(String),
    /// Nowhere: every weight is 1.
    None,
}

impl From<&str> for Weight {
    /// A name, or `none`.
    fn from(text: &str) -> Self {
        if text == "none" { Self::None } else { Self::Named(text.into()) }
    }
}

impl Weight {
    /// What the keyword `weight` of Python and R means. Its default, `"weight"`, stands for all the usual names.
    pub fn of_keyword(name: Option<&str>) -> Self {
        match name {
            Some("weight") => Self::Usual,
            Some(name) => Self::Named(name.into()),
            None => Self::None,
        }
    }

    /// How a user settles where the weights are.
    pub(crate) fn advice(spelling: Spelling) -> String {
        format!("give {}, or {}", spelling.literal("weight", "NAME"), spelling.none("weight"))
    }

    /// How well a name fits, if it does. The best is 0.
    pub(crate) fn rank(&self, name: &str) -> Option<usize> {
        match self {
            Self::Usual => {
                NAMES.iter().position(|names| names.iter().any(|usual| is_spelling_of(name, usual)))
            }
            Self::Named(wanted) if wanted == name => Some(0),
            Self::Named(wanted) => is_spelling_of(name, wanted).then_some(1),
            Self::None => None,
        }
    }

    /// The place of the weights among the edges' attributes, each given with whether it holds numbers.
    ///
    /// It fails if two fit, and rather than leave numbers aside that could be weights.
    pub fn choose(&self, attributes: &[(&str, bool)], spelling: Spelling) -> Result<Option<usize>> {
        let places = || 0..attributes.len();
        let best = attributes.iter().filter_map(|(name, _)| self.rank(name)).min();
        let rivals: Vec<usize> = match (self, best) {
            (Self::None, _) => return Ok(None),
            (_, Some(_)) => places().filter(|&place| self.rank(attributes[place].0) == best).collect(),
            (Self::Usual, None) => places().filter(|&place| could_be_weight(attributes[place])).collect(),
            (Self::Named(name), None) => {
                return Err(Error::invalid(format!("no edge has a column or an attribute {}", quote(name))));
            }
        };
        match rivals[..] {
            [] => Ok(None),
            [place] if best.is_some() => Ok(Some(place)),
            _ => {
                let names: Vec<String> =
                    rivals.iter().take(5).map(|&place| quote(attributes[place].0)).collect();
                Err(Error::invalid(format!(
                    "the edges have {}, which could hold their weights; {}",
                    names.join(" and "),
                    Self::advice(spelling)
                )))
            }
        }
    }
}

pub(crate) fn could_be_weight((name, holds_numbers): (&str, bool)) -> bool {
    holds_numbers && !IDENTIFIERS.iter().any(|identifier| is_spelling_of(name, identifier))
}
