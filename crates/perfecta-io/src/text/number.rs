//! Numbers as R, pandas and spreadsheets write them.

use crate::error::{Origin, Result, ensure, quote};

/// The value of a cell, which is NaN if it is marked as missing. A comma is a decimal mark.
#[inline]
pub(crate) fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| match cell.to_ascii_lowercase().as_str() {
        "" | "na" | "n/a" | "#n/a" | "<na>" | "null" => Some(f64::NAN),
        "true" => Some(1.0),
        "false" => Some(0.0),
        cell if cell.ends_with(',') || cell.starts_with(',') => None,
        cell => cell.replace(',', ".").replace('\u{2212}', "-").parse().ok(),
    })
}

/// Whether a cell holds a number that is not missing.
pub(crate) fn is_number(cell: &str) -> bool {
    number(cell).is_some_and(|value| !value.is_nan())
}

/// Reads the numbers of one file, and checks that its commas can only be decimal marks.
#[derive(Default)]
pub(crate) struct Decimals {
    /// Whether the file has shown that it writes decimal commas.
    commas: bool,
    points: bool,
    /// The first cell such as `1,234`, with its line.
    doubt: Option<(u32, String)>,
}

impl Decimals {
    /// Semicolons separate cells where the comma is the decimal mark.
    pub fn new(separator: u8) -> Self {
        Self { commas: separator == b';', ..Self::default() }
    }

    #[inline]
    pub fn read(&mut self, cell: &str, origin: &Origin, line: u32) -> Result<f64> {
        if let Ok(value) = cell.parse() {
            self.points = self.points || cell.contains('.');
            return Ok(value);
        }
        let value =
            number(cell).ok_or_else(|| origin.error(line, format!("{} is not a number", quote(cell))))?;
        if let Some((whole, fraction)) = cell.trim_start_matches(['-', '+', '\u{2212}']).split_once(',') {
            if whole.len() > 3 || whole.starts_with('0') || fraction.len() != 3 {
                self.commas = true;
            } else if self.doubt.is_none() {
                self.doubt = Some((line, cell.into()));
            }
        }
        Ok(value)
    }

    pub fn finish(&self, origin: &Origin) -> Result<()> {
        if let Some((line, cell)) = &self.doubt {
            ensure!(
                self.commas && !self.points,
                origin => *line,
                "the comma in {} could mark decimals or thousands; write a decimal point or no mark",
                quote(cell)
            );
        }
        Ok(())
    }
}
