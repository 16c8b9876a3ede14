//! Why a request is out of reach, and what would bring it within reach.

use std::fmt;

use serde::Serialize;

use super::Spelling;

/// The content of [`crate::Error::OutOfReach`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// What cannot be done.
    pub summary: String,
    /// What the methods that came near said.
    pub methods: Vec<Assessment>,
    /// What would work.
    pub advice: Vec<Advice>,
    /// How the advice names options when it is displayed.
    pub spelling: Spelling,
}

/// What one method said of one part of a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The method's name.
    pub method: &'static str,
    /// How far it got.
    pub standing: Standing,
    /// A rough time on one core, if it made an offer.
    pub seconds: Option<f64>,
    /// What it would do, or why it made no offer.
    pub note: String,
}

/// How far a method got with a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Standing {
    /// It can serve the model.
    Offered,
    /// It was left off, since it could not win or since finding out would cost too much.
    Skipped,
    /// It had not found out when its budget ended.
    Unfinished,
    /// It is made for such models, but cannot serve this one.
    Failed,
    /// It is made for another kind of model.
    NotApplicable,
}

/// A change to a request that would bring it within reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// A larger value of an option, such as `memory` or `effort`.
    Raise {
        /// The option's name.
        option: &'static str,
        /// A value that would do, if one is known.
        to: Option<String>,
        /// What it is for, such as `for elimination`.
        purpose: String,
    },
    /// This method, in place of the one that was named.
    Method(&'static str),
    /// Other parameters, as the text says.
    Parameters(String),
    /// Conditioning on some variables.
    Given,
    /// Approximate rows.
    Mcmc,
}

impl Advice {
    pub(crate) fn raise(option: &'static str, purpose: impl Into<String>) -> Self {
        Self::Raise { option, to: None, purpose: purpose.into() }
    }

    /// The advice in words.
    pub fn describe(&self, spelling: Spelling) -> String {
        match self {
            Self::Raise { option, to: Some(value), purpose } => {
                format!("{}, {purpose}", spelling.setting(option, value))
            }
            Self::Raise { option, to: None, purpose } => {
                format!("a larger {}, {purpose}", spelling.option(option))
            }
            Self::Method(method) => format!("the method {method} works, and auto would find it"),
            Self::Parameters(change) => change.clone(),
            Self::Given => format!(
                "fixing some variables with {}, if a conditional law will do",
                spelling.option("given")
            ),
            Self::Mcmc => "mcmc, if approximate rows will do".into(),
        }
    }
}

impl Refusal {
    pub(crate) fn with_advice(summary: impl Into<String>, advice: Vec<Advice>, spelling: Spelling) -> Self {
        Self { summary: summary.into(), methods: Vec::new(), advice, spelling }
    }
}

impl From<String> for Refusal {
    fn from(summary: String) -> Self {
        Self { summary, ..Self::default() }
    }
}

impl From<&str> for Refusal {
    fn from(summary: &str) -> Self {
        summary.to_string().into()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.summary)?;
        let width = self.methods.iter().map(|assessment| assessment.method.len()).max().unwrap_or(0);
        for Assessment { method, note, .. } in &self.methods {
            write!(out, "\n  {method:width$}  {note}")?;
        }
        for advice in &self.advice {
            write!(out, "\nWhat would work: {}", advice.describe(self.spelling))?;
        }
        Ok(())
    }
}
