//! Bayesian networks in BIF, and the names of their states.

use perfecta::{Model, Rows, Values};
use perfecta_io::{Encoder, Format, Reader, Writer};

use crate::{assert_refused, read};

/// As bnlearn writes it: the first parent changes fastest, and names are not quoted.
pub const BIF: &str = r#"network unknown {
}
variable rain {
  type discrete [ 2 ] { yes, no };
}
variable hose {
  type discrete [ 2 ] { 5, -1 };
}
variable wet grass {
  type discrete [ 3 ] { not at all, >=7.5, =A1 };
}
probability ( rain ) {
  table 0.25, 0.75;
}
probability ( hose ) {
  table 0.5, 0.5;
}
probability ( wet grass | rain, hose ) {
  (yes, 5) 0.0, 0.25, 0.75;
  (no, 5) 0.5, 0.25, 0.25;
  (yes, -1) 0.125, 0.375, 0.5;
  (no, -1) 1.0, 0.0, 0.0;
}
"#;

fn network(text: &str) -> Result<Model, String> {
    read("net.txt", text, |reader, path| reader.model(path, None))
}

fn all_states() -> Rows {
    let state = |index: i32| [index / 6, [5, -1][index as usize / 3 % 2], index % 3];
    Rows::new(3, Values::I32((0..12).flat_map(state).collect())).unwrap()
}

#[test]
fn every_dialect_gives_the_same_law() {
    let variables = BIF.split_once("probability").unwrap().0;
    let roots = "probability (rain) {\n default 0.25 0.75;\n}\nprobability(hose){table .5,5e-1 ;}\n";
    let head = "probability ( wet grass | rain, hose ) {";
    let dialects = [
        BIF.to_string(),
        BIF.replace("unknown {", "\"a { b\" {\n// written by aGrUM\nproperty \"x; y\" ;")
            .replace('\n', "\r\n"),
        BIF.replace("yes, no };", "\"yes\" \"no\" }; /* a\nb */ property position = (1, 2) ;"),
        BIF.replace("yes, no", "yes no"),
        format!("{variables}{roots}{head} table 0 .125 .5 1  .25 .375 .25 0  .75 .5 .25 0; }}"),
        format!(
            "{variables}{roots}{head} default 1 0 0; ( yes, -1 ) .125 .375 .5; (yes,5) 0 .25 .75; (no,5) .5 .25 .25; }}"
        ),
        // Rounded entries are scaled to sum to 1.
        BIF.replace("0.5, 0.25, 0.25", "0.498, 0.249, 0.249"),
        BIF.replace("yes", "[0_ 1)"),
    ];
    let expected = [0.0, 2.0, 6.0, 1.0, 3.0, 4.0, 12.0, 6.0, 6.0, 24.0, 0.0, 0.0];
    for text in dialects {
        let logs = network(&text).unwrap().log_weight(&all_states()).unwrap();
        assert!(
            logs.iter().zip(expected).all(|(log, share)| (log.exp() - share / 64.0).abs() < 1e-14),
            "{text}"
        );
    }
}

#[test]
fn a_network_that_defines_no_law_is_refused_at_its_line() {
    for (old, new, words) in [
        (
            "  (no, 5) 0.5, 0.25, 0.25;\n",
            "",
            "line 18: the law of \"wet grass\" given \"rain\" = \"no\", \"hose\" = \"5\" is missing",
        ),
        (
            "(no, 5)",
            "(yes, 5)",
            "line 20: the law of \"wet grass\" given \"rain\" = \"yes\", \"hose\" = \"5\" comes twice",
        ),
        ("(no, 5)", "(maybe, 5)", "line 20: \"rain\" has no state \"maybe\""),
        ("0.25, 0.75;", "0.25, 0.5;", "line 13: a law of \"rain\" sums to 0.75"),
        ("0.25, 0.75;", "0,25, 0,75;", "line 13: there are more probabilities than the 2"),
        ("0.25, 0.75;", "1e-999, 1;", "too small"),
        ("0.25, 0.75;", "NaN, 1;", "NaN is not a probability"),
        ("[ 3 ]", "[ 4 ]", "line 10: 4 states are announced, but 3 are named"),
        ("yes, no", "yes, yes", "appears twice"),
        ("( hose )", "( rain )", "line 15: \"rain\" has two tables"),
        ("( hose )", "( pump )", "no variable \"pump\" has been declared"),
        ("probability ( hose ) {\n  table 0.5, 0.5;\n}", "", "line 6: \"hose\" has no `probability` block"),
        ("( hose ) {\n  table", "( hose | wet grass ) { default", "is its own ancestor"),
        ("1.0, 0.0, 0.0;\n}", "1.0, 0.0", "the file ends"),
    ] {
        assert_refused(network(&BIF.replacen(old, new, 1)), words);
    }
}

#[test]
fn names_are_written_as_text_and_read_back() {
    let model = network(BIF).unwrap();
    let formats = [Format::Csv, Format::Jsonl, Format::Npy];
    for format in formats.into_iter().chain(cfg!(feature = "parquet").then_some(Format::Parquet)) {
        let encoder = Encoder::new(format, model.columns());
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&encoder, 12, &mut bytes).unwrap();
        writer.write(encoder.encode(all_states()).unwrap()).unwrap();
        writer.finish().unwrap();
        if format == Format::Csv {
            assert!(bytes.starts_with(
                b"rain,hose,\"wet grass\"\nyes,5,\"not at all\"\nyes,5,\">=7.5\"\nyes,5,\"'=A1\"\n"
            ));
        }
        assert_eq!(read("rows", &bytes, |reader, path| reader.states(path, &model)), Ok(all_states()));
    }
}

#[test]
fn a_named_state_is_known_by_its_name_alone() {
    let model =
        network(&BIF.replace("yes", "True").replace("(no", "(False").replace("no }", "False }")).unwrap();
    let states = |text: &str| read("rows.csv", text, |reader, path| reader.states(path, &model));
    let expected = Rows::new(3, Values::I32(vec![0, 5, 1, 1, -1, 0])).unwrap();
    assert_eq!(states("wet grass,rain,hose\n>=7.5,TRUE,5\nnot at all,FALSE,-1\n"), Ok(expected.clone()));
    assert_eq!(states("True,5,>=7.5\nFalse,-1,not at all\n"), Ok(expected));
    assert_refused(
        states("rain,hose,wet grass\n1,5,=A1\n"),
        "line 2: variable rain has no state \"1\"; its states are \"True\", \"False\"",
    );
    assert_eq!(Reader::clamp(&model, "wet grass=>=7.5").unwrap(), (2, 1));
    assert_eq!(Reader::clamp(&model, "hose=-1").unwrap(), (1, -1));
    assert!(Reader::clamp(&model, "rain=1").is_err());
}
