//! Arguments, outputs and exit statuses.

use serde_json::Value;

use crate::Desk;

const MODEL: &str = "ising --graph torus:4x4 --coupling -3e-1";

#[test]
fn rows_depend_on_the_seed_alone() {
    let desk = Desk::with(&[("g", "ann bob\nbob cy\ncy dee\n")]);
    let rows = desk.output("sample ising --graph g -n 200000 --seed 0 --threads 1");
    assert!(rows == desk.output("sample --threads 8 --seed 0 --graph g -n 2e5 ising"));
    assert!(rows != desk.output("sample ising --graph g -n 200000 --seed 1"));
    for (level, _) in perfecta::SimdLevel::supported() {
        let output =
            desk.command("sample ising --graph g -n 200000 --seed 0").env("PERFECTA_SIMD", level).output();
        assert!(output.unwrap().stdout == rows.as_bytes(), "{level}");
    }
    assert_eq!(
        desk.command("plan ising --graph g").env("PERFECTA_SIMD", "mmx").output().unwrap().status.code(),
        Some(2)
    );
}

#[test]
fn the_receipt_and_the_closing_line_give_the_fresh_seed() {
    let desk = Desk::with(&[]);
    let first = desk.run(&format!("sample {MODEL} -n 50 --receipt r.json"));
    let receipt: Value = serde_json::from_str(&desk.read("r.json")).unwrap();
    let (seed, method) = (&receipt["seed"], receipt["parts"][0]["method"].as_str().unwrap());
    assert_eq!((&receipt["exact"], &receipt["count"]), (&true.into(), &50.into()));
    assert!(first.err.starts_with(&format!("50 exact rows by {method}, seed {seed}, ")), "{}", first.err);
    assert_eq!(first.out, desk.output(&format!("sample {MODEL} -n 50 --seed {seed}")));
}

#[test]
fn shards_make_up_the_whole_run() {
    let desk = Desk::with(&[]);
    let shard = |index| desk.sample_text(&format!("--shard {index}/3"));
    let shards = [0, 1, 2].map(shard);
    assert!(shards.iter().all(|rows| !rows.is_empty()) && shards.concat() == desk.sample_text(""));
    desk.assert_refused(&format!("sample {MODEL} --shard 0/3"), 2, "--seed");
    desk.assert_refused(&format!("sample {MODEL} --seed 1 --shard 3/3"), 2, "from 0 to K - 1");
}

impl Desk {
    fn sample_text(&self, options: &str) -> String {
        self.output(&format!("sample {MODEL} -n 50001 --seed 1 --format jsonl {options}"))
    }
}

#[test]
fn scores_equal_observed_log_weights() {
    let desk = Desk::with(&[("bad.csv", "0,1\n1,1\n1,0\n")]);
    let observed = desk.output(&format!("sample {MODEL} -n 99 --seed 1 --observe log-weight"));
    for name in ["rows.csv", "rows.npy", "rows.jsonl"] {
        desk.output(&format!("sample {MODEL} -n 99 --seed 1 -o {name}"));
        assert_eq!(desk.output(&format!("score {MODEL} --samples {name}")), observed);
    }
    assert_eq!(
        desk.output("score hardcore --graph path:2 --fugacity 1 --samples bad.csv"),
        "log-weight\n-inf\n0.0\n"
    );
    desk.assert_refused(&format!("score {MODEL} --samples rows.csv -o rows.csv"), 2, "would be overwritten");
}

#[test]
fn a_plan_is_shown_even_when_out_of_reach() {
    let desk = Desk::with(&[]);
    let plan: Value = serde_json::from_str(&desk.output(&format!("plan {MODEL} --json"))).unwrap();
    assert_eq!(plan["in_reach"], true);
    let outcome = desk.run("plan ising --graph complete:60 --method elimination");
    assert!(outcome.status == Some(3) && outcome.out.contains("out of reach"), "{}", outcome.out);
}

#[test]
fn bad_input_gets_one_line_and_spares_the_output() {
    let desk =
        Desk::with(&[("huge.col", "p edge 1000000000000 1\n"), ("g", "1 2\n2 3\n3\n"), ("old.csv", "old")]);
    for (arguments, words) in [
        ("coloring --graph g -q 5", "g, line 3"),
        ("coloring --graph absent.txt -q 5", "absent.txt"),
        ("coloring --graph huge.col -q 5", "past the limit"),
        ("coloring --graph torus:1000000x1000000 -q 5", "past the limit"),
        ("coloring --graph tours:4x4 -q 5", "expected one of torus"),
        ("coloring --graph petersen -q 0", "between 1 and"),
        ("coloring --graph petersen -q -1", "a whole number, not -1"),
        ("coloring --graph petersen", "coloring needs -q"),
        ("coloring --graph petersen -q 5 --beta 2", "coloring has no --beta"),
        ("ising --graph petersen --coupling nan", "not NaN"),
        ("ising --graph petersen --field nan", "not NaN"),
        ("ising --graph petersen --given 10=1", "no variable has the label"),
        ("ising --graph petersen --given 1=0", "has no value 0"),
        ("ising --graph petersen --epsilon 0.5", "between 0 and 1/3"),
        ("ising --graph petersen --method gibbs", "no method"),
        ("ising --graph petersen --format png", "needs a lattice"),
        ("ising --graph petersen --receipt old.csv", "the same file"),
        ("ising --graph petersen --receipt absent/r.json", "absent/r.json"),
        ("ising --graph petersen -o rows.xlsx", "not one of the formats"),
        ("ising --graph path:3 --field -1,2,0", "a number per variable goes in a file"),
        ("matching --graph path:3 --fugacity 1,2", "a number per variable goes in a file"),
        ("potts --graph path:3 -q 3 --coupling 1 --field 0.1", "a file. The field: q numbers per vertex"),
        ("blume-capel --graph path:3 --values -0.5,0.5", "whole numbers"),
        ("ising --graph path:3 --temperature 2", "found; give its inverse as --beta"),
        ("ising --graph path:3 -T 2", "found; give its inverse as --beta"),
        ("ising --graph path:3 --json", "--format jsonl"),
        ("ising --grpah petersen", "'--graph'"),
        ("isnig --graph petersen", "no model"),
        ("hardcore --graph petersen --fugacity -1", "not negative"),
    ] {
        desk.assert_refused(&format!("sample -o old.csv {arguments}"), 2, words);
    }
    assert_eq!((desk.read("old.csv").as_str(), desk.file_count()), ("old", 3));
}

#[test]
fn a_matrix_of_couplings_needs_its_coding_however_it_comes() {
    let desk = Desk::with(&[
        ("fitted.csv", ",a,b,c\na,0,0.5,0\nb,0.5,0,1\nc,0,1,0\n"),
        ("signs.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n2 1 -1\n"),
        ("plain.csv", ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n"),
        ("edges.txt", "a b 0.5\nb c 1\n"),
    ]);
    desk.assert_refused("sample ising --graph fitted.csv", 2, "needs --spins");
    desk.assert_refused("sample ising --matrix signs.mtx", 2, "needs --spins");
    desk.assert_refused("sample ising --graph signs.mtx", 2, "needs --spins");
    let [graph, matrix] =
        ["graph", "matrix"].map(|option| desk.sample(50, &format!("ising --{option} fitted.csv --spins 01")));
    assert_eq!(graph, matrix);
    for file in ["plain.csv", "edges.txt"] {
        let [default, named] =
            ["", "--spins pm1"].map(|spins| desk.sample(50, &format!("ising --graph {file} {spins}")));
        assert_eq!(default, named);
    }
}

#[test]
fn a_fitted_network_gets_hints() {
    let desk = Desk::with(&[("w.csv", ",a,b\na,0,0.3\nb,0.3000001,0\n"), ("d.csv", "0,1\n1,NA\n")]);
    desk.assert_refused("sample ising --matrix w.csv --spins 01", 2, "average it with its transpose");
    desk.assert_refused("score ising --graph path:2 --samples d.csv", 2, "is missing");
}

#[test]
fn the_help_can_be_followed() {
    let desk = Desk::with(&[]);
    let plan = |options: &str| desk.output(&format!("plan ising --graph path:3 --coupling 0.1 {options}"));
    assert_eq!(plan("--epsilon 2^-64"), plan(""));
    assert_eq!(plan("--epsilon 2^-4"), plan("--epsilon 0.0625"));
    assert!(desk.output("sample --help").contains("infinite:D"));
    for help in ["mcmc --help", "mixing --help"].map(|line| desk.output(line)) {
        assert!(
            !help.contains("--window") && perfecta::chain_names().all(|name| help.contains(name)),
            "{help}"
        );
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::{Desk, MODEL};

    #[test]
    fn a_closed_pipe_ends_the_run_quietly() {
        let desk = Desk::with(&[]);
        for format in ["csv", "parquet"] {
            let mut command =
                desk.command(&format!("sample {MODEL} -n 1e12 --format {format} --receipt r.json"));
            let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
            let output = child.wait_with_output().unwrap();
            assert_eq!((output.status.code(), &output.stderr[..], desk.file_count()), (Some(0), &b""[..], 0));
        }
    }

    #[test]
    fn ctrl_c_leaves_the_old_file_alone() {
        let desk = Desk::with(&[("rows.csv", "old")]);
        let mut child =
            desk.command(&format!("sample {MODEL} -n 1e12 --observe energy -o rows.csv")).spawn().unwrap();
        while desk.file_count() < 2 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(2));
        assert_eq!((desk.read("rows.csv").as_str(), desk.file_count()), ("old", 1));
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_alone() {
        let desk = Desk::with(&[("rows.npy", "old")]);
        let script = format!("ulimit -f 8; exec \"$0\" sample {MODEL} -n 10000 -o rows.npy --receipt r.json");
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_perfecta")]).current_dir(desk.path("")).output();
        assert_eq!(output.unwrap().status.code(), Some(2));
        assert_eq!((desk.read("rows.npy").as_str(), desk.file_count()), ("old", 1));
    }

    #[test]
    fn standard_output_by_name_is_not_replaced() {
        let desk = Desk::with(&[("log", "before\n")]);
        let log = std::fs::File::options().append(true).open(desk.path("log")).unwrap();
        desk.command(&format!("sample {MODEL} --seed 1 -o /dev/stdout")).stdout(log).output().unwrap();
        assert_eq!(desk.read("log"), format!("before\n{}", desk.output(&format!("sample {MODEL} --seed 1"))));
        assert_eq!(desk.output(&format!("sample {MODEL} -o /dev/null")), "");
    }
}
