//! Failures, and the places in files that they point to.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use perfecta::Spelling;

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The library's failures, and malformed content as [`perfecta::Error::Invalid`].
    #[error(transparent)]
    Library(#[from] perfecta::Error),
    /// A file could not be opened, read or put in place.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A [`crate::Writer`] could not write.
    #[error("cannot write the output: {0}")]
    Write(#[source] std::io::Error),
}

/// A result whose error is [`Error`] unless stated otherwise.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Bad input.
    pub fn invalid(message: impl Display) -> Self {
        perfecta::Error::Invalid(message.to_string()).into()
    }

    /// A fault in reading or writing a file.
    pub fn file(path: &Path, source: std::io::Error) -> Self {
        Self::File { path: path.into(), source }
    }
}

/// The file that data came from. The default stands for an array in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub path: PathBuf,
    /// How messages about it name options.
    pub spelling: Spelling,
}

impl Origin {
    /// A message with its place. Line 0 is the file as a whole.
    pub fn say(&self, line: u32, message: impl Display) -> String {
        match line {
            _ if self.path.as_os_str().is_empty() => message.to_string(),
            0 => format!("{}: {message}", self.path.display()),
            _ => format!("{}, line {line}: {message}", self.path.display()),
        }
    }

    #[cold]
    pub fn error(&self, line: u32, message: impl Display) -> Error {
        Error::invalid(self.say(line, message))
    }

    /// The error for a first row that could be a header, or `data` such as "an edge".
    pub fn header_in_doubt(&self, line: u32, data: &str) -> Error {
        let [yes, no] = [true, false].map(|is_header| self.spelling.answer("header", is_header));
        self.error(line, format!("this line could be a header or {data}; give {yes} or {no}"))
    }

    /// The extension in lower case, under any `.gz`.
    pub fn extension(&self) -> String {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).into()
    }
}

/// A piece of a file in quotes, short enough for a one-line message.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Unless the condition holds, returns `$place.error(message)`, or `$origin.error($line, message)`.
macro_rules! ensure {
    ($condition:expr, $origin:expr => $line:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($origin.error($line, format_args!($($message)+)));
        }
    };
    ($condition:expr, $place:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($place.error(format_args!($($message)+)));
        }
    };
}
pub(crate) use ensure;
