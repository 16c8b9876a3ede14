//! Messages, the progress bar and signals.

use std::fmt::Display;
use std::io::{BufWriter, IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::error::{ContextKind, ErrorKind};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use perfecta_io::{Error, OutputFile, Reader, Result, escaped};
use serde::Serialize;

use crate::status;

/// Writes one line to standard error.
pub(crate) fn say(message: &str) {
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(std::io::stderr(), "{}", escaped(message));
}

pub(crate) fn say_notes(notes: impl IntoIterator<Item = impl Display>) {
    notes.into_iter().for_each(|note| say(&format!("note: {note}")));
}

/// Writes the closing line: what was done, with which seed if it took one, how long it took, and what
/// was read.
pub(crate) fn say_done(what: impl Display, seed: Option<u64>, start: Instant, reader: &Reader) {
    let seed = seed.map_or(String::new(), |seed| format!(", seed {seed}"));
    let read = reader.summary().map_or(String::new(), |summary| format!(" (read {summary})"));
    say(&format!("{what}{seed}, {:.2} s{read}", start.elapsed().as_secs_f64()));
}

/// A number of rows in words, such as `3 exact rows`.
pub(crate) fn rows(count: u64, kind: &str) -> String {
    format!("{count} {kind} row{}", if count == 1 { "" } else { "s" })
}

/// Writes a result to standard output, in words or as JSON.
pub(crate) fn print(text: &impl Display, json: Option<&impl Serialize>) -> Result<()> {
    let mut out = BufWriter::new(OutputFile::stdout());
    let written = match json {
        Some(json) => {
            serde_json::to_writer_pretty(&mut out, json).map_err(Into::into).and_then(|()| writeln!(out))
        }
        None => text.to_string().lines().try_for_each(|line| writeln!(out, "{}", escaped(line))),
    };
    written.and_then(|()| out.flush()).map_err(Error::Write)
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
        // Clap's tip to pass an unknown option as a value would make it the name of a model or a file.
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("tip: to pass"));
        say(&(lines.collect::<Vec<_>>().join(" ").replace(" tip:", ";") + tip(error)));
    }
    if error.use_stderr() { status::BAD_INPUT } else { status::DONE }
}

/// What to type in place of an option that users expect and that does not exist.
fn tip(error: &clap::Error) -> &'static str {
    let option = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument);
    match option.map(ToString::to_string).as_deref() {
        Some("--temperature" | "-T") => "; give its inverse as --beta",
        Some("--json") => "; rows are written as JSON by --format jsonl",
        _ => "",
    }
}

/// A bar for rows.
pub(crate) fn progress(rows: u64, is_wanted: bool) -> ProgressBar {
    if !is_wanted {
        return ProgressBar::hidden();
    }
    bar(rows, "{msg} {wide_bar} {human_pos}/{human_len} rows, {elapsed}, {eta} left")
}

/// A function that shows the share of some work that is done, until it is dropped.
pub(crate) fn share_progress(activity: &'static str) -> impl FnMut(f64) {
    const TICKS: u64 = 1000;
    let bar = bar(TICKS, "{msg} {wide_bar} {percent}%, {elapsed}").with_message(activity);
    move |share| bar.set_position((share * TICKS as f64) as u64)
}

/// Shows a spinner during work of unknown length.
pub(crate) fn while_busy<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    let _spinner = bar(0, "{msg} {spinner} {elapsed}").with_message(activity);
    work()
}

/// A bar that shows only on a terminal, and is cleared when it is dropped.
fn bar(length: u64, template: &str) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// Makes Ctrl-C, `kill` and a hangup remove unfinished files before they end the process. That happens on a thread of its
/// own, so it is prompt even while the work waits for a pipe.
pub(crate) fn handle_signals() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            // Catching SIGXFSZ turns a limit on file size into an ordinary write error.
            let mut caught = vec![SIGINT, SIGTERM, SIGXFSZ];
            // A handler would undo `nohup`.
            caught.extend((is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP));
            let Ok(mut signals) = signal_hook::iterator::Signals::new(caught) else {
                return;
            };
            let _ = std::thread::Builder::new().spawn(move || {
                for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                    OutputFile::abandon_all(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
                }
            });
        });
    }
}

/// Whether the process ignores a signal, on a system that tells it as Linux does.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}
