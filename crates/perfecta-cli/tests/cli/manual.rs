//! Runs the `console` blocks of `README.md` and of every page under `docs/`.
//!
//! The commands of a page run in order in one empty folder, and a line that ends in `\` goes on in the next.
//!
//! - `$ perfecta ...` is run by `sh`. If no output is shown, it must succeed. Otherwise what is shown must be its
//!   standard output, with or without its standard error.
//! - `$ cat FILE` checks the file, or creates it with what is shown if it does not exist yet.
//! - Other commands are not run, and nor are blocks in other languages, such as `sh`.
//!
//! A line of `...` stands for any lines, and `...` within a line for any text. A time such as `0.02 s` matches any
//! other time. The variable `PERFECTA_PAGE` selects the pages whose path contains it.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Desk;

struct Example {
    line: usize,
    command: String,
    shown: Vec<String>,
}

fn examples(page: &str) -> Vec<Example> {
    let (mut examples, mut indent) = (Vec::<Example>::new(), None);
    // The examples from this one on are in the current block.
    let mut first = 0;
    for (line, text) in (1..).zip(page.lines()) {
        if let Some(language) = text.trim().strip_prefix("```") {
            (indent, first) = (text.find('`').filter(|_| language == "console"), examples.len());
        }
        let Some(text) = indent.map(|indent| text.get(indent..).unwrap_or_default()) else { continue };
        match (text.strip_prefix("$ "), examples[first..].last_mut()) {
            (Some(command), _) => examples.push(Example { line, command: command.into(), shown: Vec::new() }),
            (None, Some(last)) if last.command.ends_with('\\') => last.command += &format!("\n{text}"),
            (None, Some(last)) => last.shown.push(text.into()),
            (None, None) => {}
        }
    }
    for Example { shown, .. } in &mut examples {
        while shown.pop_if(|line| line.trim().is_empty()).is_some() {}
    }
    examples
}

/// Whether `found` is the pieces in order, with anything between each two.
fn fits<T>(pieces: &[&[T]], found: &[T], is_same: &impl Fn(&T, &T) -> bool) -> bool {
    let starts = |piece: &[T], at: usize| {
        found
            .get(at..at + piece.len())
            .is_some_and(|found| piece.iter().zip(found).all(|(a, b)| is_same(a, b)))
    };
    match pieces {
        [first, middle @ .., last] => {
            let after = |at: usize, piece: &&[T]| {
                Some((at..=found.len()).find(|&at| starts(piece, at))? + piece.len())
            };
            let end =
                middle.iter().try_fold(first.len(), after).filter(|end| end + last.len() <= found.len());
            starts(first, 0) && end.is_some() && starts(last, found.len() - last.len())
        }
        _ => pieces[0].len() == found.len() && starts(pieces[0], 0),
    }
}

/// The line with single blanks, and with every time the same.
fn timeless(line: &str) -> String {
    let mut words: Vec<&str> = line.split_whitespace().collect();
    for index in 1..words.len() {
        if ["s", "ms"].contains(&words[index].trim_end_matches([',', '.', ')']))
            && words[index - 1].parse::<f64>().is_ok()
        {
            words[index - 1..=index].fill("TIME");
        }
    }
    words.join(" ")
}

fn matches<S: AsRef<str>>(shown: &[S], found: &str) -> bool {
    let shown: Vec<String> = shown.iter().map(|line| timeless(line.as_ref())).collect();
    let found: Vec<String> = found.trim_end().lines().map(timeless).collect();
    let is_same = |shown: &String, found: &String| {
        fits(&shown.split("...").map(str::as_bytes).collect::<Vec<_>>(), found.as_bytes(), &u8::eq)
    };
    fits(&shown.split(|line| line == "...").collect::<Vec<_>>(), &found, &is_same)
}

/// Returns whether the example ran the program, or what it printed if that is not what is shown.
fn check(desk: &Desk, Example { command, shown, .. }: &Example) -> Result<bool, String> {
    let is_program = command.starts_with("perfecta ");
    match command.strip_prefix("cat ").map(|name| desk.path(name.trim())) {
        Some(path) if !path.exists() && !shown.is_empty() => {
            return std::fs::write(path, shown.join("\n") + "\n")
                .map(|()| false)
                .map_err(|error| error.to_string());
        }
        None if !is_program => return Ok(false),
        _ => {}
    }
    let folder = Path::new(env!("CARGO_BIN_EXE_perfecta")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let output = Command::new("sh")
        .args(["-c", command])
        .env("PATH", path)
        .current_dir(desk.0.path())
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    // Notes come before the output, and the closing line or an error after it.
    let (notes, closing): (Vec<_>, Vec<_>) =
        err.split_inclusive('\n').partition(|line| line.starts_with("note: "));
    let screen = [notes.concat(), out.to_string(), closing.concat()].concat();
    let has_failed = err.lines().any(|line| line.starts_with("error: "));
    let is_right = match output.status.code() {
        Some(0) if shown.is_empty() => !has_failed,
        Some(0..=3) if has_failed => {
            shown.iter().any(|line| line.starts_with("error: ")) && matches(shown, &screen)
        }
        Some(0..=3) => !shown.is_empty() && (matches(shown, &out) || matches(shown, &screen)),
        _ => false,
    };
    if is_right { Ok(is_program) } else { Err(format!("{screen}({})", output.status)) }
}

fn pages(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| pages(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((path.is_file() && path.extension() == Some("md".as_ref())).then_some(path)),
    }
}

#[test]
fn the_manual_shows_what_the_program_prints() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let wanted = std::env::var("PERFECTA_PAGE").unwrap_or_default();
    let (mut runs, mut faults) = (0, Vec::new());
    for page in ["README.md", "docs"].into_iter().flat_map(|name| pages(root.join(name))) {
        let (name, desk) = (page.strip_prefix(&root).unwrap().to_string_lossy(), Desk::with(&[]));
        for example in
            examples(&std::fs::read_to_string(&page).unwrap()).iter().filter(|_| name.contains(&wanted))
        {
            match check(&desk, example) {
                Ok(has_run) => runs += usize::from(has_run),
                Err(found) => faults.push(format!("{name}:{}\n$ {}\n{found}", example.line, example.command)),
            }
        }
    }
    assert!(faults.is_empty(), "these print something else:\n\n{}", faults.join("\n\n"));
    assert!(runs > 0, "no page has an example");
}

#[test]
fn a_wrong_example_is_caught() {
    let passes = |lines: &str| {
        let desk = Desk::with(&[]);
        examples(&format!("```console\n{lines}\n```\ntext"))
            .iter()
            .all(|example| check(&desk, example).is_ok())
    };
    let count = "$ cat g\na b\n$ perfecta count hardcore \\\n  --graph g --fugacity 1\n";
    assert!(passes(&format!("{count}count = 3\n...\nexact count by ..., 99.00 s (read ...)")));
    for wrong in ["count = 4\n...", "count = 3", "count = 3\n...\ncount = 3\n...", "count = ...2\n..."] {
        assert!(!passes(&format!("{count}{wrong}")), "{wrong}");
    }
    assert!(!passes("$ perfecta count hardcore") && !passes("$ perfecta count hardcore\n..."));
    assert!(passes("$ perfecta count hardcore\nerror: hardcore needs ..."));
}
