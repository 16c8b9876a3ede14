//! `perfecta impute`, on tables as users save them.

use crate::{Desk, assert_share};

/// Two colours on a path, so that one answer settles a row.
const MODEL: &str = "impute coloring --graph path.csv -q 2 --seed 1";
const PATH: (&str, &str) = ("path.csv", "source,target\na,b\nb,c\n");

fn completed(table: &str, options: &str) -> String {
    Desk::with(&[PATH, ("data.csv", table)]).output(&format!("{MODEL} --data data.csv {options}"))
}

#[test]
fn every_spelling_of_a_table_is_completed_alike() {
    for table in [
        "a,b,c\n,1,\nNA,NaN,1\n",
        "a;b;c\r\n;1,0;\r\n.;?;TRUE\r\n",
        "\u{feff}a\tb\tc\n\t1.0\t\n<NA>\t#N/A\t1\n",
        "# wave 2\nSurvey\na b c\nNA 1 NA\nNA NA 1\n",
        "a\tb\tc\n0\t\t\n1\t\t\n",
        "NA,1,NA\n,,1\n",
    ] {
        assert_eq!(completed(table, ""), "a,b,c\n0,1,0\n1,0,1\n", "{table:?}");
    }
}

#[test]
fn other_columns_are_kept_in_place_and_stay_text() {
    let table = "c,id,a,note,b,z\n,#7,,\"x, \"\"y\"\"\",1,-1.5\n1,007,,=1+1,,\n,,,,,\n";
    let first = "0,\"#7\",0,\"x, \"\"y\"\"\",1,-1.5\n";
    let second = "1,007,1,\"'=1+1\",0,\n";
    let expected = format!("c,id,a,note,b,z\n{first}{first}{second}{second}");
    assert_eq!(completed(table, "-n 2"), expected);
    assert_eq!(completed(&expected, ""), expected);
    // R's write.csv and write.table.
    for table in ["\"\",\"a\",\"b\",\"c\"\n\"1\",NA,1,NA\n", "\"a\" \"b\" \"c\"\n\"1\" NA 1 NA\n"] {
        assert_eq!(completed(table, ""), ",a,b,c\n1,0,1,0\n");
    }
}

#[test]
fn a_row_without_any_answer_is_a_row() {
    let output = completed(&format!("a,b,c\n{}", ",,\n".repeat(500)), "-n 2");
    let cells = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = output.lines().skip(1).map(cells).collect();
    assert_eq!(rows.len(), 1000);
    assert_share(&rows, |row| row == [0.0, 1.0, 0.0], 0.5);
}

#[test]
fn a_bad_row_is_named_and_nothing_is_written() {
    for (table, options, status, words) in [
        ("a,b,c\n0,,\n\n0,,1\n", "", 2, "data.csv, line 4: "),
        ("a,b,c\n0,1,0\n,,\n", "--method cluster", 3, "data.csv, line 3: no exact method"),
        ("a,b,c\n0,,\n-99,,\n", "", 2, "line 3: variable a has no value -99"),
        ("a,b,c\n0,yes,\n", "", 2, "line 2: variable b has no value \"yes\""),
        ("a,b,c\n0,1\n", "", 2, "line 2: there are 2 cells, but 3 are needed"),
        ("id,a,b,see\n1,0,,\n", "", 2, "line 1: in the header, the label \"c\" is missing"),
        ("id,a,b,c\n1,0,,\n", "--format jsonl", 2, "only CSV can keep the column \"id\""),
    ] {
        let desk = Desk::with(&[PATH, ("data.csv", table), ("out.csv", "earlier")]);
        desk.assert_refused(&format!("{MODEL} --data data.csv {options}"), status, words);
        desk.assert_refused(&format!("{MODEL} --data data.csv {options} -o out.csv"), status, words);
        assert_eq!(desk.read("out.csv"), "earlier");
    }
    let desk = Desk::with(&[PATH, ("data.csv", "a,b,c\n0,,\n")]);
    desk.assert_refused(&format!("{MODEL} --data data.csv -o data.csv"), 2, "is an input");
}
