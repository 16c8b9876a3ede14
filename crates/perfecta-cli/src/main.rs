//! The `perfecta` program.

fn main() -> std::process::ExitCode {
    perfecta_cli::run(std::env::args_os()).into()
}
