//! The library's failures as the data of R's conditions.

use std::any::Any;

use perfecta::Error;
use perfecta_io::escaped_lines;
use serde_json::json;

use crate::output::Output;

pub(crate) enum Failure {
    Library(perfecta_io::Error),
    /// R itself failed, such as for want of memory.
    R(savvy::Error),
    Panic(String),
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn invalid(message: impl std::fmt::Display) -> Self {
        perfecta_io::Error::invalid(message).into()
    }

    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let text =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::Panic(text.unwrap_or("a panic").into())
    }

    /// The condition's `class`, its `message` and any further fields. A failure of R's own goes back to R.
    pub fn into_output(self) -> savvy::Result<Output> {
        let error = match self {
            Self::Library(error) => error,
            Self::R(error) => return Err(error),
            Self::Panic(text) => {
                let message = format!("a bug in perfecta: {text}");
                return Ok(json!({ "class": "perfecta_internal_error", "message": message }).into());
            }
        };
        let mut condition = match &error {
            perfecta_io::Error::Library(Error::Infeasible(_)) => json!({ "class": "perfecta_infeasible" }),
            perfecta_io::Error::Library(Error::OutOfReach(refusal)) => {
                let advice: Vec<_> =
                    refusal.advice.iter().map(|advice| advice.describe(refusal.spelling)).collect();
                json!({ "class": "perfecta_out_of_reach", "methods": refusal.methods, "advice": advice })
            }
            _ => json!({ "class": "perfecta_input_error" }),
        };
        condition["message"] = escaped_lines(&error.to_string()).into();
        Ok(condition.into())
    }
}

impl From<perfecta_io::Error> for Failure {
    fn from(error: perfecta_io::Error) -> Self {
        Self::Library(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<savvy::Error> for Failure {
    fn from(error: savvy::Error) -> Self {
        Self::R(error)
    }
}
