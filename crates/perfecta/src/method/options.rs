//! The choices that, with the model and the number of rows, determine a plan.

use super::Method;
use crate::error::{Error, Result, require};

/// How to plan a run. Unlike a [`crate::Control`], these can change the rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The method, or `None` for the cheapest.
    pub method: Option<Method>,
    /// The lazy sampler's chain, or `None` for the cheapest. Naming one selects the lazy sampler.
    pub chain: Option<String>,
    /// The lazy sampler's eps. Anything but the default selects the lazy sampler.
    pub epsilon: Epsilon,
    /// The bytes that tables may take.
    pub memory: u64,
    /// Multiplies the work spent before a model is refused.
    pub effort: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { method: None, chain: None, epsilon: Epsilon::default(), memory: 4 << 30, effort: 1.0 }
    }
}

impl Options {
    /// The defaults with one method forced.
    pub fn method(method: Method) -> Self {
        Self { method: Some(method), ..Self::default() }
    }

    /// Sets `method`, `chain`, `epsilon`, `memory` or `effort` from text, as users write it.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        match name {
            "method" if text.eq_ignore_ascii_case("auto") => self.method = None,
            "method" => self.method = Some(text.parse()?),
            "chain" => self.chain = Some(text.into()),
            "epsilon" => self.epsilon = text.parse()?,
            "memory" => self.memory = Self::parse_memory(text)?,
            "effort" => self.effort = text.trim().parse().map_err(|_| bad_effort(text))?,
            _ => return Err(Error::Invalid(format!("there is no option {name:?}"))),
        }
        Ok(())
    }

    /// Checks the options, and gives the one method that they leave open, if they do not leave all.
    pub(crate) fn forced_method(&self) -> Result<Option<Method>> {
        if !(self.effort > 0.0 && self.effort.is_finite()) {
            return Err(bad_effort(self.effort));
        }
        if self.epsilon.checked()? == Epsilon::default() && self.chain.is_none() {
            return Ok(self.method);
        }
        let method = self.method.unwrap_or(Method::LAZY);
        require!(
            method == Method::LAZY,
            "epsilon and chain belong to the lazy sampler, not to {}",
            method.name()
        );
        Ok(Some(method))
    }

    /// The methods that the options leave open.
    pub(crate) fn methods(&self) -> Result<Vec<Method>> {
        Ok(self.forced_method()?.map_or_else(|| Method::automatic().collect(), |method| vec![method]))
    }

    /// Reads an amount of memory such as `4G`, `512MiB` or `1000000`. Prefixes are powers of 1024.
    pub fn parse_memory(text: &str) -> Result<u64> {
        let lower = text.trim().to_ascii_lowercase();
        let amount = lower.trim_end_matches('b').trim_end_matches('i');
        let power = ['k', 'm', 'g', 't'].iter().position(|&prefix| amount.ends_with(prefix));
        let number = amount[..amount.len() - usize::from(power.is_some())].trim().parse().unwrap_or(f64::NAN);
        require!(
            number > 0.0 && number.is_finite(),
            "{text:?} is not an amount of memory such as 4G or 512M"
        );
        Ok((number * power.map_or(1, |power| 1024u64 << (10 * power)) as f64) as u64)
    }
}

fn bad_effort(effort: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the effort must be a positive number, not {effort}"))
}

/// About half the chance that a row of the lazy sampler needs brute force.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Epsilon {
    /// A number between 0 and 1/3.
    Fixed(f64),
    /// One over the cost of brute force, which makes the expected time polynomial.
    Polynomial,
}

impl Epsilon {
    /// 2^-64. Up to here, a run may go ahead even though brute force would not fit in memory.
    pub const NEGLIGIBLE: f64 = 1.0 / (1u128 << 64) as f64;

    pub(crate) fn checked(self) -> Result<Self> {
        if let Self::Fixed(value) = self {
            require!(value > 0.0 && value < 1.0 / 3.0, "epsilon must lie between 0 and 1/3, not {value}");
        }
        Ok(self)
    }
}

impl Default for Epsilon {
    fn default() -> Self {
        Self::Fixed(Self::NEGLIGIBLE)
    }
}

impl std::str::FromStr for Epsilon {
    type Err = Error;

    /// Reads `polynomial`, a number, or a power of two such as `2^-64`.
    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("polynomial") {
            return Ok(Self::Polynomial);
        }
        let value = match text.trim().strip_prefix("2^") {
            Some(exponent) => exponent.parse().ok().map(|exponent| 2f64.powi(exponent)),
            None => text.trim().parse().ok(),
        };
        let invalid = || {
            Error::Invalid(format!(
                "epsilon must be a number, such as 0.01 or 2^-64, or \"polynomial\", not {text:?}"
            ))
        };
        Self::Fixed(value.ok_or_else(invalid)?).checked()
    }
}
