//! The words and lists of BIF. Its writers do not quote names, so a name is whatever stands between two marks.

use crate::error::{Error, Result, ensure, quote};
use crate::limits::MAX_ITEM;
use crate::text::Text;

/// The characters that end a word.
const MARKS: [char; 9] = ['{', '}', '(', ')', '[', ']', ',', ';', '|'];

pub(super) struct Scanner {
    pub text: Text,
}

impl Scanner {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.text.error(message)
    }

    /// The next character after blanks and comments, which is not taken.
    pub fn peek(&mut self) -> Result<Option<char>> {
        loop {
            let rest = self.text.line().trim_start();
            let blanks = self.text.line().len() - rest.len();
            if rest.starts_with("/*") {
                self.text.take_bytes(blanks + 2);
                self.skip_past("*/")?;
            } else if rest.is_empty() || rest.starts_with("//") {
                self.text.take_bytes(self.text.line().len());
                if !self.text.advance()? {
                    return Ok(None);
                }
            } else {
                let next = rest.chars().next();
                self.text.take_bytes(blanks);
                return Ok(next);
            }
        }
    }

    fn skip_past(&mut self, end: &str) -> Result<()> {
        let line = self.text.number;
        loop {
            if let Some(place) = self.text.line().find(end) {
                self.text.take_bytes(place + end.len());
                return Ok(());
            }
            ensure!(self.text.advance()?, self.text.origin => line, "no `{end}` ends what begins on this line");
        }
    }

    /// Passes over the text of a property, whose quotes may hold a semicolon.
    pub fn skip_property(&mut self) -> Result<()> {
        if self.peek()? == Some('"') {
            self.quoted();
        }
        self.skip_past(";")
    }

    /// Takes the mark if it comes next.
    pub fn accept(&mut self, mark: char) -> Result<bool> {
        let is_next = self.peek()? == Some(mark);
        if is_next {
            self.text.take_bytes(mark.len_utf8());
        }
        Ok(is_next)
    }

    pub fn expect(&mut self, mark: char) -> Result<()> {
        if self.accept(mark)? { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    /// The error for what comes next, in place of what is `wanted`.
    pub fn unexpected(&self, wanted: &str) -> Error {
        match self.text.line().trim() {
            "" => self.error(format!("the file ends where {wanted} should be")),
            rest => self.error(format!("expected {wanted}, but found {}", quote(rest))),
        }
    }

    /// Takes a keyword, in any case, if it comes next.
    pub fn keyword(&mut self, keyword: &str) -> Result<bool> {
        self.peek()?;
        let parts = self.text.line().split_at_checked(keyword.len());
        let is_next = parts.is_some_and(|(word, rest)| {
            word.eq_ignore_ascii_case(keyword) && !rest.starts_with(char::is_alphanumeric)
        });
        if is_next {
            self.text.take_bytes(keyword.len());
        }
        Ok(is_next)
    }

    /// Takes a number, and says whether any digit before its exponent is other than 0.
    pub fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<(T, bool)> {
        self.peek()?;
        let line = self.text.line();
        let end =
            line.find(|symbol: char| symbol.is_whitespace() || symbol == '/' || MARKS.contains(&symbol));
        let word = &line[..end.unwrap_or(line.len())];
        let number = word.parse().map_err(|_| self.unexpected(what))?;
        let mut digits = word.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
        let has_digit = digits.any(|digit| (b'1'..=b'9').contains(&digit));
        self.text.take_bytes(word.len());
        Ok((number, has_digit))
    }

    /// Takes a text in quotes, if one begins here and ends on this line.
    fn quoted(&mut self) -> Option<String> {
        let (inside, _) = self.text.line().strip_prefix('"')?.split_once('"')?;
        let inside = inside.to_string();
        self.text.take_bytes(inside.len() + 2);
        Some(inside)
    }

    /// Takes a name: a text in quotes, or all up to one of the `ends` or a comment on this line, blanks inside included.
    pub fn name(&mut self, what: &str, ends: &[char]) -> Result<String> {
        self.peek()?;
        let name = self.quoted().unwrap_or_else(|| {
            let line = self.text.line();
            let name = &line[..line.find(ends).unwrap_or(line.len())];
            let name = [" //", " /*", "\t//", "\t/*"]
                .iter()
                .fold(name, |name, comment| name.split_once(comment).map_or(name, |(before, _)| before));
            self.text.take_bytes(name.len()).trim_end().into()
        });
        if name.is_empty() {
            return Err(self.unexpected(what));
        }
        ensure!(name.len() <= MAX_ITEM, self, "a name is past the limit of {} MiB", MAX_ITEM >> 20);
        Ok(crate::label::canonical(&name).map_err(|error| self.error(error))?.into())
    }

    /// Takes the names of a list of at most `most`, and its closing mark.
    pub fn list(&mut self, what: &str, close: char, most: usize) -> Result<Vec<String>> {
        let mut names = Vec::new();
        while !self.accept(close)? {
            ensure!(names.len() < most, self, "the list has more than {most} names, or lacks its `{close}`");
            names.push(self.name(what, &[',', close])?);
            self.accept(',')?;
        }
        Ok(names)
    }
}
