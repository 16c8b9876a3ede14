//! Text files as lines, words and records.

mod cells;
mod number;
mod records;
mod separator;

use std::fmt::Display;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::str::FromStr;

pub(crate) use cells::{BLANKS, Cells};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memrchr2};
pub(crate) use number::{Decimals, is_number, number};
use perfecta::Control;
pub(crate) use records::{Records, is_spreadsheet_error};

use crate::error::{Error, Origin, Result, ensure, quote};
use crate::limits::MAX_LINE;
use crate::options::ReadOptions;
use crate::reader::{Allowance, Input, Kind};

const CHUNK: usize = 1 << 18;

/// A cursor over the lines of a file, which end in LF, CRLF or CR.
pub(crate) struct Text {
    pub origin: Origin,
    /// The number of the current line, from 1.
    pub number: u32,
    pub allowance: Allowance,
    pub options: ReadOptions,
    /// As in [`Input`].
    pub shares_header: bool,
    /// A word that begins a comment, as `#` does.
    pub comment_word: Option<&'static str>,
    bytes: Box<dyn Read>,
    control: Control,
    /// Whole lines. The start of the line after them waits in `tail`.
    buffer: String,
    tail: Vec<u8>,
    /// The part of the current line that has not been taken as words.
    line: Range<usize>,
    next: usize,
    failure: Option<Error>,
}

impl Text {
    pub fn new(
        Input { origin, bytes, allowance, control, options, shares_header, kind, .. }: Input,
    ) -> Result<Self> {
        ensure!(kind != Kind::Parquet, origin => 0, "only samples are read from Parquet; export this table as CSV");
        let bytes =
            Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes));
        let mut text = Self {
            origin,
            number: 0,
            allowance,
            options,
            shares_header,
            comment_word: None,
            bytes,
            control,
            buffer: String::new(),
            tail: Vec::new(),
            line: 0..0,
            next: 0,
            failure: None,
        };
        text.refill()?;
        Ok(text)
    }

    /// The first lines, for telling the format before any is taken.
    pub fn head(&self) -> impl Iterator<Item = &str> + Clone {
        self.buffer.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
    }

    fn refill(&mut self) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.tail);
        (self.buffer, self.line, self.next) = (String::new(), 0..0, 0);
        loop {
            self.control.check()?;
            let start = bytes.len();
            let fits = bytes.try_reserve(CHUNK).is_ok();
            ensure!(fits, self.origin => self.number.saturating_add(1), "the line does not fit in memory");
            let count = self.bytes.by_ref().take(CHUNK as u64).read_to_end(&mut bytes);
            let count = count.map_err(|error| Error::file(&self.origin.path, error))?;
            ensure!(memchr(0, &bytes[start..]).is_none(), self.origin => 0, "this is not a text file");
            if count < CHUNK {
                break;
            }
            // The last byte could be the first half of a CRLF.
            if let Some(end) = memrchr2(b'\n', b'\r', &bytes[start..bytes.len() - 1]) {
                self.tail = bytes.split_off(after_line_end(&bytes, start + end));
                break;
            }
            ensure!(
                bytes.len() < MAX_LINE,
                self.origin => self.number.saturating_add(1),
                "the line is past the limit of {} MiB",
                MAX_LINE >> 20
            );
        }
        self.buffer = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(())
    }

    /// Moves to the next line, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.next == self.buffer.len() {
            self.refill()?;
            if self.buffer.is_empty() {
                return Ok(false);
            }
        }
        let bytes = self.buffer.as_bytes();
        let end = memchr2(b'\n', b'\r', &bytes[self.next..]).map_or(bytes.len(), |end| self.next + end);
        (self.line, self.next) = (self.next..end, after_line_end(bytes, end));
        self.number = self.number.saturating_add(1);
        Ok(true)
    }

    /// What is left of the current line.
    #[inline]
    pub fn line(&self) -> &str {
        &self.buffer[self.line.clone()]
    }

    /// Takes the first bytes of what is left of the line.
    #[inline]
    pub fn take_bytes(&mut self, count: usize) -> &str {
        self.line.start += count;
        &self.buffer[self.line.start - count..self.line.start]
    }

    /// Moves to the start of the next word, if there is one, past comments that begin with `#`.
    pub fn find_word(&mut self) -> Result<bool> {
        loop {
            self.line.start = self.line.end - self.line().trim_start().len();
            let after_word = self.comment_word.and_then(|word| self.line().strip_prefix(word));
            let is_comment = self.line().starts_with('#')
                || after_word.is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
            if !self.line.is_empty() && !is_comment {
                return Ok(true);
            }
            if !self.advance()? {
                return Ok(false);
            }
        }
    }

    /// Takes the next word, on this line or a later one, as `what` it should be.
    pub fn word<T: FromStr>(&mut self, what: &str) -> Result<T> {
        ensure!(self.find_word()?, self, "the file ends where {what} should be");
        let length = self.line().find(char::is_whitespace).unwrap_or(self.line.len());
        let value = self.parse(Some(&self.line()[..length]), what);
        self.take_bytes(length);
        value
    }

    /// Reads a word of the current line as `what` it should be.
    #[inline]
    pub fn parse<T: FromStr>(&self, word: Option<&str>, what: &str) -> Result<T> {
        let word = word.ok_or_else(|| self.error(format_args!("the line ends where {what} should be")))?;
        word.parse().map_err(|_| self.error(format_args!("expected {what}, but found {}", quote(word))))
    }

    /// Fails if the stream did, which a parser that takes a stream would report as an error of its own.
    pub fn check_stream(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// An error at the current line.
    pub fn error(&self, message: impl Display) -> Error {
        self.origin.error(self.number, message)
    }
}

fn after_line_end(bytes: &[u8], end: usize) -> usize {
    if bytes[end..].starts_with(b"\r\n") { end + 2 } else { bytes.len().min(end + 1) }
}

/// For parsers that take a stream. `number` counts the line feeds that they have consumed.
impl BufRead for Text {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.next == self.buffer.len()
            && let Err(failure) = self.refill()
        {
            return Err(io::Error::other(self.failure.insert(failure).to_string()));
        }
        Ok(&self.buffer.as_bytes()[self.next..])
    }

    fn consume(&mut self, count: usize) {
        let feeds =
            self.buffer.as_bytes()[self.next..][..count].iter().filter(|&&byte| byte == b'\n').count();
        self.number = self.number.saturating_add(feeds as u32);
        self.next += count;
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
