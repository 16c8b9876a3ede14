//! Labels that are probably not what the user meant. An edge list declares no vertices, so every slip makes one.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Origin, Result, ensure, quote};
use crate::text::{is_spreadsheet_error, number};

/// Fails on a missing vertex, and notes the labels that may be slips. `lines` tells where each is first seen.
pub(super) fn check(names: &[String], lines: &[u32], origin: &Origin, notes: &mut Vec<String>) -> Result<()> {
    let is_whole = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') && name != "-";
    let mut words = names.iter().zip(lines).filter(|(name, _)| !is_whole(name));
    let count = words.clone().count();
    let Some((word, &line)) = words.clone().next() else { return Ok(()) };
    let is_missing =
        |name: &str| number(name).is_some_and(|value| !value.is_finite()) || is_spreadsheet_error(name);
    ensure!(
        count == names.len() || !words.all(|(name, _)| is_missing(name)),
        origin => line,
        "a vertex is missing: {} stands among numbers",
        quote(word)
    );
    if let Some([first, later]) = lookalikes(names) {
        let (a, b) = (quote(&names[first]), quote(&names[later]));
        notes.push(origin.say(lines[later], format!("{a} and {b} are different vertices")));
    } else if 2 * count < names.len() {
        notes.push(
            origin.say(line, format!("{} is read as a name, among vertices that are numbers", quote(word))),
        );
    }
    Ok(())
}

/// Two names that differ only in case, the width of letters, padding, invisible marks or a final full stop.
fn lookalikes(names: &[String]) -> Option<[usize; 2]> {
    let mut folded = String::new();
    let mut hashes: Vec<(u64, usize)> =
        names.iter().map(|name| FxBuildHasher.hash_one(fold(name, &mut folded))).zip(0..).collect();
    hashes.sort_unstable();
    let mut other = String::new();
    let pairs = hashes.array_windows().filter(|[a, b]| a.0 == b.0).map(|[a, b]| [a.1, b.1]);
    let alike = pairs.filter(|&[a, b]| fold(&names[a], &mut folded) == fold(&names[b], &mut other));
    alike.min_by_key(|&[_, later]| later)
}

fn fold<'a>(name: &str, folded: &'a mut String) -> &'a str {
    folded.clear();
    if name.is_ascii() {
        folded.push_str(name);
        folded.make_ascii_lowercase();
    } else {
        let is_visible = |symbol: &char| !matches!(symbol, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}');
        folded.extend(name.nfkc().filter(is_visible).flat_map(char::to_lowercase));
    }
    folded.trim().trim_end_matches('.')
}

/// Watches for `1.000`, which is 1 among floats, but may be a thousand among whole numbers.
#[derive(Default)]
pub(super) struct Thousands {
    has_whole: bool,
    doubt: Option<(u32, String)>,
}

impl Thousands {
    #[inline]
    pub fn watch(&mut self, cell: &str, line: u32) {
        let is_whole = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        self.has_whole = self.has_whole || is_whole(cell);
        if let Some(whole) = cell.strip_suffix(".000")
            && self.doubt.is_none()
            && (1..=3).contains(&whole.len())
            && is_whole(whole)
        {
            self.doubt = Some((line, cell.into()));
        }
    }

    pub fn finish(&self, origin: &Origin) -> Result<()> {
        if let Some((line, cell)) = &self.doubt {
            let cell = quote(cell);
            ensure!(!self.has_whole, origin => *line, "the point in the vertex {cell} could mark decimals or thousands; write no mark");
        }
        Ok(())
    }
}
