//! The program, run as users run it.

mod chains;
mod counts;
mod impute;
mod kinds;
mod laws;
#[cfg(unix)]
mod manual;
mod pinned;
mod published;
mod reading;
mod stress;
mod truth;
mod usage;
mod windows;

use std::path::PathBuf;
use std::process::Command;

/// A folder to run the program in.
struct Desk(tempfile::TempDir);

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| std::fs::write(desk.path(name), content).unwrap());
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }

    /// A word that begins with `@` is a path in the folder of published data.
    fn command(&self, line: &str) -> Command {
        let word = |word: &str| word.strip_prefix('@').map_or(word.into(), |name| data().unwrap().join(name));
        let mut command = Command::new(env!("CARGO_BIN_EXE_perfecta"));
        command.args(line.split_whitespace().map(word)).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), out, err }
    }

    #[track_caller]
    fn output(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.err);
        outcome.out
    }

    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(&format!("{line} --json"))).unwrap()
    }

    /// The rows of `perfecta sample`, with a fixed seed.
    #[track_caller]
    fn sample(&self, rows: usize, model: &str) -> Vec<Vec<f64>> {
        self.rows(rows, &format!("sample {model}"))
    }

    /// The rows that a command draws, with a fixed seed.
    #[track_caller]
    fn rows(&self, rows: usize, line: &str) -> Vec<Vec<f64>> {
        let csv = self.output(&format!("{line} -n {rows} --seed 1"));
        let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let table: Vec<Vec<f64>> = csv.lines().skip(1).map(cells).collect();
        assert_eq!(table.len(), rows);
        table
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, status: i32, words: &str) {
        let Outcome { status: found, out, err } = self.run(line);
        assert!(found == Some(status) && out.is_empty() && err.contains(words), "{line}: {found:?} {err}");
        assert!(err.starts_with("error: ") && (status != 2 || err.lines().count() == 1), "{line}: {err}");
    }
}

/// Checks the share of the rows in which an event holds. By Chernoff's bound, right rows fail with a chance below
/// 2e-9, which leaves room for the thousands of shares that these tests check.
#[track_caller]
fn assert_share(rows: &[Vec<f64>], event: impl Fn(&[f64]) -> bool, chance: f64) {
    let share = rows.iter().filter(|row| event(row)).count() as f64 / rows.len() as f64;
    let term = |share: f64, chance: f64| if share == 0.0 { 0.0 } else { share * (share / chance).ln() };
    // A published chance is rounded, perhaps to 0 or 1.
    let nearest = share.clamp(chance - 1e-6, chance + 1e-6);
    let surprise = rows.len() as f64 * (term(share, nearest) + term(1.0 - share, 1.0 - nearest));
    assert!(surprise < 21.0, "the share is {share}, but the chance is {chance}");
}

/// Checks a mean to six standard errors.
#[track_caller]
fn assert_mean(values: impl Iterator<Item = f64> + Clone, expected: f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let error = values.map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / count;
    assert!((mean - expected).abs() < 6.0 * error, "the mean is {mean} +- {error}, not {expected}");
}

#[track_caller]
fn assert_near(found: &serde_json::Value, expected: f64, tolerance: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance),
        "{found} is not {expected}"
    );
}

/// The folder of published data sets, which are not part of the repository.
fn data() -> Option<PathBuf> {
    let folder = std::env::var_os("PERFECTA_DATA").and_then(|folder| std::fs::canonicalize(folder).ok());
    if folder.is_none() {
        eprintln!("skipped: PERFECTA_DATA does not name a folder");
    }
    folder
}
