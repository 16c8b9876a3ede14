//! Within one version, a command gives the same plan and the same rows.
//!
//! `pinned.txt` has two lines for each command: its arguments, and what it gave. A change that moves one needs a new
//! version and a line in the changelog. Then `PERFECTA_REPIN=1 cargo test -p perfecta-cli pinned` rewrites the file.

use crate::{Desk, data};

const PINS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/pinned.txt");
/// The entries of a receipt's part that say how its rows were drawn.
const PLAN_KEYS: [&str; 7] = ["method", "kernel", "chain", "certificate", "sweeps", "steps", "width"];
/// The cells of the last row that a pin shows beside the hash of all rows.
const CELLS_SHOWN: usize = 6;

const FILES: [(&str, &str); 3] = [
    ("uneven.txt", "a b 0.3\nb c -0.21\nc d 0.17\nd a 0.11\na c -0.05\nd e 0.4\n"),
    ("clauses.cnf", "p cnf 7 3\n1 -2 3 0\n3 4 -5 0\n-1 6 7 0\n"),
    ("tables.uai", "MARKOV 3 2 3 2 2 2 0 1 3 0 1 2 6 1 2 3 4 5 6 12 3 1 4 1 5 9 2 6 5 3 5 8"),
];

/// The hash of Fowler, Noll and Vo.
fn hash(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn outcome(desk: &Desk, arguments: &str) -> String {
    let rows = desk.output(&format!("{arguments} --seed 1 --receipt receipt.json"));
    let receipt: serde_json::Value = serde_json::from_str(&desk.read("receipt.json")).unwrap();
    let describe = |part: &serde_json::Value| {
        let entries = PLAN_KEYS.iter().filter_map(|key| part.get(key));
        entries.map(|entry| entry.to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
    };
    let parts: Vec<String> = receipt["parts"].as_array().unwrap().iter().map(describe).collect();
    let cells: Vec<&str> = rows.lines().last().unwrap().split(',').take(CELLS_SHOWN).collect();
    format!("    {} | {} | {:016x}", parts.join(", "), cells.join(","), hash(&rows))
}

#[test]
fn seeded_rows_and_plans_are_as_pinned() {
    let desk = Desk::with(&FILES);
    let pins = std::fs::read_to_string(PINS).unwrap();
    let commands = pins.lines().filter(|line| !line.starts_with(' '));
    let found: String = commands.map(|line| format!("{line}\n{}\n", outcome(&desk, line))).collect();
    if std::env::var_os("PERFECTA_REPIN").is_some() {
        std::fs::write(PINS, &found).unwrap();
    }
    let moved: Vec<_> = pins.lines().zip(found.lines()).filter(|(pinned, found)| pinned != found).collect();
    assert!(pins == found, "these pins have moved: {moved:#?}");
}

#[test]
fn rows_of_the_first_format_open_and_receipts_keep_their_keys() {
    let Some(folder) = data() else { return };
    let stored = |name: &str| std::fs::read_to_string(folder.join("released").join(name)).unwrap();
    let desk = Desk::with(&[]);
    let model = "ising --matrix @released/weights.csv --spins 01 --field -0.75";
    for format in ["csv", "npy", "jsonl", "parquet"] {
        let scores = desk.output(&format!("score {model} --samples @released/rows.{format}"));
        assert_eq!(scores, stored("scores.csv"), "{format}");
    }

    let old: serde_json::Value = serde_json::from_str(&stored("receipt.json")).unwrap();
    let method = old["parts"][0]["method"].as_str().unwrap();
    desk.output(&format!("sample {model} -n 40 --seed {} --method {method} --receipt new.json", old["seed"]));
    let new: serde_json::Value = serde_json::from_str(&desk.read("new.json")).unwrap();
    for (key, value) in old.as_object().unwrap() {
        match key.as_str() {
            "version" => assert!(new[key].is_string()),
            "parts" => value[0].as_object().unwrap().iter().for_each(|(key, value)| {
                assert_eq!(&new["parts"][0][key], value, "{key}");
            }),
            _ => assert_eq!(&new[key], value, "{key}"),
        }
    }
}
