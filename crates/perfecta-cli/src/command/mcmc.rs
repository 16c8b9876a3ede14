//! `perfecta mcmc`.

use std::path::PathBuf;

use perfecta::mcmc::{self, Length};
use perfecta_io::Result;

use crate::draw::DrawArgs;
use crate::options::{chain_help, count};

#[derive(clap::Args)]
pub(crate) struct Mcmc {
    #[command(flatten)]
    length: LengthArgs,
    #[arg(long, value_name = "C", help = chain_help("glauber with --steps, otherwise sweep"))]
    chain: Option<String>,
    /// A file with the state to start from [default: the first feasible one]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Write one trajectory, with rows K sweeps apart, or K steps with --steps [default: a chain per row]
    #[arg(long, value_name = "K", value_parser = count, allow_negative_numbers = true)]
    thin: Option<u64>,
    #[command(flatten)]
    draw: DrawArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct LengthArgs {
    /// Run until the chain is provably within this total variation distance of the model
    #[arg(long, value_name = "EPS", allow_hyphen_values = true)]
    tv: Option<f64>,
    /// Run this many sweeps, each of one update per free variable
    #[arg(long, value_name = "T", value_parser = count, allow_negative_numbers = true)]
    sweeps: Option<u64>,
    /// Run this many updates of random variables
    #[arg(long, value_name = "T", value_parser = count, allow_negative_numbers = true)]
    steps: Option<u64>,
}

impl Mcmc {
    pub fn run(self) -> Result<u8> {
        let LengthArgs { tv, sweeps, steps } = self.length;
        let length = Length::one_of(tv, sweeps, steps)?;
        let start = self.start.as_deref();
        self.draw.run(start, None, |request, reader| {
            request.model().check_finite(reader.control().spelling())?;
            let start = start.map(|path| reader.states(path, request.model())).transpose()?;
            Ok(request.mcmc(mcmc::Mcmc { length, chain: self.chain, start, thin: self.thin }))
        })
    }
}
