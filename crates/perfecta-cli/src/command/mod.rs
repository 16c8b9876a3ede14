//! The subcommands, one to a file.

mod plan;
mod sample;
mod score;

use perfecta_io::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Draw exact, independent rows from a model
    Sample(sample::Sample),
    /// Show which method would draw the rows, at what cost, and why not the others
    Plan(plan::Survey),
    /// Compute the log-weight of each row of a file
    Score(score::Score),
}

impl Command {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8> {
        match self {
            Self::Sample(command) => command.run(),
            Self::Plan(command) => command.run(),
            Self::Score(command) => command.run(),
        }
    }
}
