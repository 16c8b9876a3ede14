//! Messages, the progress bar and signals.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use perfecta_io::{Error, Reader, Result};

use crate::status;

/// Writes one line to standard error. Control characters, which a file's labels could bring, are shown as escapes.
pub(crate) fn say(message: &str) {
    let shown =
        |symbol: char| if symbol.is_control() { symbol.escape_debug().collect() } else { symbol.to_string() };
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(std::io::stderr(), "{}", message.chars().map(shown).collect::<String>());
}

pub(crate) fn say_notes(reader: &mut Reader) {
    reader.take_notes().iter().for_each(|note| say(&format!("note: {note}")));
}

/// Writes a result to standard output.
pub(crate) fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut out = std::io::stdout().lock();
    write!(out, "{text}").and_then(|()| out.flush()).map_err(Error::Write)
}

/// Prints help as it is, and a mistake in the arguments on one line.
pub(crate) fn report_usage(error: &clap::Error) -> u8 {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        let _ = error.print();
    } else {
        let text = error.render().to_string();
        let lines = text
            .lines()
            .map(str::trim)
            .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        say(&lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ").replace(" tip:", ";"));
    }
    if error.use_stderr() { status::BAD_INPUT } else { status::DONE }
}

/// A bar that shows only on a terminal, and is cleared when it is dropped.
pub(crate) fn progress(rows: u64, is_wanted: bool) -> ProgressBar {
    if !is_wanted || !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len} rows, {elapsed}, {eta} left");
    let bar = ProgressBar::new(rows)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// Makes Ctrl-C and `kill` remove unfinished files before they end the process. That happens on a thread of its
/// own, so it is prompt even while the work waits for a pipe.
pub(crate) fn handle_signals() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            // Catching SIGXFSZ turns a limit on file size into an ordinary write error.
            let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ]) else {
                return;
            };
            let _ = std::thread::Builder::new().spawn(move || {
                for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                    perfecta_io::OutputFile::abandon_all(|| {
                        drop(signal_hook::low_level::emulate_default_handler(signal))
                    });
                }
            });
        });
    }
}
