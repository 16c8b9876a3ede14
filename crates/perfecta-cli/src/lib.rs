//! The `perfecta` program as a function, so that the binary and the Python package share it.

mod command;
mod draw;
mod job;
mod model;
mod options;
mod output;
mod parameters;
mod plot;
mod reading;
mod terminal;
mod window;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::Parser;
pub use model::ModelArgs;
pub use options::{ControlArgs, PlanArgs};
use perfecta_io::Error;

/// Exact samples from colourings, hard-core, Ising, Potts, two-spin systems and factor graphs
#[derive(Parser)]
#[command(name = "perfecta", bin_name = "perfecta", version, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: command::Command,
}

/// The exit statuses.
mod status {
    pub const DONE: u8 = 0;
    pub const BIAS: u8 = 1;
    pub const BAD_INPUT: u8 = 2;
    pub const OUT_OF_REACH: u8 = 3;
    pub const INTERRUPTED: u8 = 130;
}

/// Runs the program and returns its exit status. The first argument is the program's name.
///
/// From the first call on, Ctrl-C removes unfinished output files and ends the process.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(error) => return terminal::report_usage(&error),
    };
    terminal::handle_signals();
    match command.run() {
        Ok(status) => status,
        // The reader has all that it wants, as with `| head`.
        Err(Error::Write(error)) if error.kind() == ErrorKind::BrokenPipe => status::DONE,
        Err(Error::Library(perfecta::Error::Cancelled)) => status::INTERRUPTED,
        Err(Error::Library(perfecta::Error::OutOfReach(reasons))) => {
            format!("error: {reasons}").lines().for_each(terminal::say);
            status::OUT_OF_REACH
        }
        Err(error) => {
            terminal::say(&format!("error: {error}"));
            status::BAD_INPUT
        }
    }
}
