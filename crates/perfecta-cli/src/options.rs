//! Options that several subcommands share.

use perfecta::{Control, Method, Options, SimdLevel, Spelling};
use perfecta_io::{Error, Result};

/// The options that determine a plan.
#[derive(clap::Args)]
#[command(next_help_heading = "Method", about = None, long_about = None)]
pub struct PlanArgs {
    #[arg(long, value_name = "M", help = method_help())]
    method: Option<String>,
    /// The lazy sampler's chain [default: the cheapest]
    #[arg(long, value_name = "C")]
    chain: Option<String>,
    /// The lazy sampler's eps: a number between 0 and 1/3, or `polynomial` [default: 2^-64]
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    epsilon: Option<String>,
    /// The memory that tables may take [default: 4G]
    #[arg(long, value_name = "SIZE")]
    memory: Option<String>,
    /// Try this many times as long before refusing a model [default: 1]
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    effort: Option<String>,
}

fn method_help() -> String {
    format!("The exact method: {} [default: auto, the cheapest]", Method::names())
}

/// The help of a `--chain` that takes every chain.
pub(crate) fn chain_help(default: &str) -> String {
    format!("The chain: {} [default: {default}]", perfecta::chain_names().collect::<Vec<_>>().join(", "))
}

impl PlanArgs {
    /// The library's options.
    pub fn options(&self) -> Result<Options> {
        let Self { method, chain, epsilon, memory, effort } = self;
        let mut options = Options::default();
        for (name, text) in [
            ("method", method),
            ("chain", chain),
            ("epsilon", epsilon),
            ("memory", memory),
            ("effort", effort),
        ] {
            text.iter().try_for_each(|text| options.set(name, text))?;
        }
        Ok(options)
    }
}

/// The options that cannot change a result.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ControlArgs {
    /// The most threads to use [default: one per core]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    threads: Option<usize>,
}

impl ControlArgs {
    /// The library's control, at the SIMD level that the environment variable `PERFECTA_SIMD` names, if any.
    pub fn control(&self) -> Result<Control> {
        let control =
            Control::default().with_spelling(Spelling::Flags).with_threads(self.threads.unwrap_or(0));
        let Some(wanted) = std::env::var_os("PERFECTA_SIMD").filter(|name| !name.is_empty()) else {
            return Ok(control);
        };
        let levels = SimdLevel::supported();
        let level = levels.iter().find(|(name, _)| wanted.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = levels.iter().map(|(name, _)| *name).collect();
            Error::invalid(format!(
                "PERFECTA_SIMD is {wanted:?}, but this processor has {}",
                names.join(", ")
            ))
        })?;
        Ok(control.with_simd(level.1))
    }
}

/// Reads a count such as `10000`, `10_000` or `1e4`.
pub(crate) fn count(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().replace('_', "");
    let from_float =
        |count: &f64| text.contains(['e', 'E']) && (0.0..1e18).contains(count) && count.fract() == 0.0;
    let count = text.parse().ok().or_else(|| text.parse().ok().filter(from_float).map(|count| count as u64));
    count.ok_or("expected a whole number that is not negative")
}
