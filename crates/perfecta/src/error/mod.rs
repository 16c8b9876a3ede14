//! The ways in which a request can fail.

mod refusal;
mod spelling;

pub use refusal::{Advice, Assessment, Refusal, Standing};
pub use spelling::Spelling;

/// Why a request failed. Every message is a sentence for the user, shared by all front ends.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The input is malformed, or past a stated limit.
    #[error("{0}")]
    Invalid(String),
    /// Every state of the model has weight zero.
    #[error("no state is feasible: {0}")]
    Infeasible(String),
    /// The model is well formed, but no exact method can serve it within the allowed effort and memory.
    #[error("{0}")]
    OutOfReach(Refusal),
    /// The caller asked the work to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// A refusal that lists no methods and has no advice.
    pub(crate) fn out_of_reach(summary: impl Into<String>) -> Self {
        Self::OutOfReach(summary.into().into())
    }

    /// The same failure, as that of one row or one item among many.
    pub(crate) fn about(self, place: &str) -> Self {
        match self {
            Self::Invalid(fault) => Self::Invalid(format!("{place}: {fault}")),
            Self::Infeasible(reason) => Self::Infeasible(format!("{place}: {reason}")),
            Self::OutOfReach(refusal) => {
                Self::OutOfReach(Refusal { summary: format!("{place}: {}", refusal.summary), ..refusal })
            }
            Self::Cancelled => Self::Cancelled,
        }
    }
}

/// A result whose error is [`Error`] unless stated otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)).into());
        }
    };
}
pub(crate) use require;

/// Fails unless there are as many `things` as `owners`.
pub(crate) fn check_count(given: usize, things: &str, needed: usize, owners: &str) -> Result<()> {
    require!(given == needed, "{given} {things} were given for {needed} {owners}");
    Ok(())
}

/// Fails unless the number is finite and not negative.
pub(crate) fn check_weight(what: &str, number: f64) -> Result<()> {
    require!(number.is_finite() && number >= 0.0, "{what} must be finite and not negative, not {number}");
    Ok(())
}

/// Fails unless the number lies strictly between 0 and 1.
pub(crate) fn check_fraction(what: &str, number: f64) -> Result<()> {
    require!(number > 0.0 && number < 1.0, "{what} must lie between 0 and 1, not {number}");
    Ok(())
}
