//! The subcommands, one to a file.

mod audit;
mod count;
mod couple;
mod impute;
mod marginals;
mod mcmc;
mod merge;
mod mixing;
mod plan;
mod sample;
mod score;

use perfecta_io::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Draw exact, independent rows from a model
    Sample(sample::Sample),
    /// Complete each row of a table with missing cells, by exact draws given its answers
    Impute(impute::Impute),
    /// Draw approximate rows by running a chain
    Mcmc(mcmc::Mcmc),
    /// Show which method would draw the rows, at what cost, and why not the others
    Plan(plan::Survey),
    /// Check that the receipts of shards make up a whole run, and print its receipt
    Merge(merge::Merge),
    /// Compute the log-weight of each row of a file
    Score(score::Score),
    /// Compute the partition function, or the number of solutions
    Count(count::Count),
    /// Compute the law of each variable, and of pairs
    Marginals(marginals::Marginals),
    /// Test whether a file of samples holds independent draws from a model
    Audit(audit::Audit),
    /// Find the stationary law, gap and mixing time of a small model's chain, or of `matrix FILE`
    Mixing(mixing::Mixing),
    /// Run two coupled copies of a model's chain until they meet
    Couple(couple::Couple),
}

impl Command {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8> {
        match self {
            Self::Sample(command) => command.run(),
            Self::Impute(command) => command.run(),
            Self::Mcmc(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Count(command) => command.run(),
            Self::Marginals(command) => command.run(),
            Self::Audit(command) => command.run(),
            Self::Mixing(command) => command.run(),
            Self::Couple(command) => command.run(),
        }
    }
}
