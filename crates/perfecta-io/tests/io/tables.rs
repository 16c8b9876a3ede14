use perfecta::Diagonal;
use perfecta::{LabelledGraph, Labels, Model, PerVertex, Spins};
use perfecta_io::Matrix;

use crate::{assert_refused, describe, npy, read};

fn names(names: &str) -> Vec<String> {
    names.split(' ').map(String::from).collect()
}

pub fn abc() -> LabelledGraph {
    LabelledGraph::generate("path:3").unwrap().with_labels(Labels::named(names("a b c")).unwrap()).unwrap()
}

fn couplings(content: impl AsRef<[u8]>) -> Result<String, String> {
    read("m", content, |reader, path| describe_bonds(&reader.couplings(path)?, Spins::ZeroOne))
}

fn describe_bonds(graph: &LabelledGraph, spins: Spins) -> perfecta_io::Result<String> {
    Diagonal::settle(None, graph, Some(spins), perfecta::Spelling::Flags)
        .map_err(Into::into)
        .and_then(|_| describe(graph))
}

fn field(graph: &LabelledGraph, content: impl AsRef<[u8]>) -> Result<PerVertex, String> {
    read("f", content, |reader, path| reader.per_vertex(path, graph.labels(), graph.shape()))
}

#[test]
fn labelled_matrices_agree_however_they_are_saved() {
    for content in [
        "a,b,c\n0,0.5,0\n0.5,0,-2\n0,-2,0\n",
        ",a,b,c\na,0,0.5,0\nb,0,0,-2\nc,0,0,0\n",
        "\"a\" \"b\" \"c\"\n\"a\" 0 0 0\n\"b\" 0.5 0 0\n\"c\" 0 -2 0\n",
        "\"\";\"a\";\"b\";\"c\"\r\n\"1\";0;0,5;0\r\n\"2\";0,5;0;-2\r\n\"3\";0;-2;0\r\n",
        "Weights, wave 2\n\nnode\ta\tb\tc\nC\t0\t\u{2212}2\t0\nA\t0\t0.5\t0\nB\t0.5\t0\t-2\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"a\",0,0.5,0\n\"b\",0.5,0,-2\n\"c\",0,-2,0\n",
        "a 0 0.5 0\nb 0.5 0 -2\nc 0 -2 0\n",
    ] {
        assert_eq!(couplings(content).as_deref(), Ok("a b c: a-b=0.5 b-c=-2"), "{content}");
    }
}

#[test]
fn numbered_matrices_agree_however_they_are_saved() {
    for content in [
        &b"0 3\n3 0\n"[..],
        b"0,1\n0,3\n3,0\n",
        b",0,1\n0,0,3\n1,3,0\n",
        b"id,0,1\n0,0,3\n1,3,0\n",
        &npy(">i2", true, "(2, 2)", &[0, 0, 0, 3, 0, 0, 0, 0]),
    ] {
        assert_eq!(couplings(content).as_deref(), Ok("0 1: 0-1=3"), "{}", content.escape_ascii());
    }
    let market = "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n";
    assert_eq!(couplings(market).as_deref(), Ok("1 2: 1-2=3"));
}

#[test]
fn bad_matrices_name_the_cell() {
    for (content, words) in [
        ("0,1\n0.5,0\n", "line 1: the cell (0, 1) is 1, but the cell (1, 0) is 0.5"),
        ("0 1 0\n0 0 0\n1 0 0\n", "symmetric or triangular"),
        ("a,b\n0,1\n1,2\n", "the cell (\"b\", \"b\") is 2, but the diagonal"),
        ("a,b\n0,NA\n1,0\n", "the cell (\"a\", \"b\") is missing"),
        ("0,0.5,(1.25)\n0.5,0,2\n1.25,2,0\n", "line 1: \"(1.25)\" is not a number"),
        (",0.5,1\n0.5,0,2\n1,2,0\n", "the cell (0, 0) is missing"),
        ("0,1,0\n1,0,1\n", "2 x 3, but it must be square"),
        ("0,1,0\n1,0\n0,1,0\n", "line 2: there are 2 cells"),
        (",a,b\na,0,1\nx,1,0\n", "labels differ"),
    ] {
        assert_refused(couplings(content), words);
    }
}

#[test]
fn matrices_in_memory_follow_the_same_rules() {
    let graph = |matrix: Matrix, spins| {
        matrix.couplings().and_then(|graph| describe_bonds(&graph, spins)).map_err(|error| error.to_string())
    };
    let dense = |cells: &[f64]| Matrix::dense(Labels::numbered(0, 2), cells).unwrap();
    assert_eq!(graph(dense(&[7.0, 2.0, 2.0, 0.0]), Spins::PlusMinus).unwrap(), "0 1: 0-1=2");
    assert_refused(graph(dense(&[7.0, 2.0, 2.0, 0.0]), Spins::ZeroOne), "the cell (0, 0) is 7");
    let sparse = Matrix::sparse(Labels::numbered(0, 2), [(0, 1, 1.5), (1, 0, 2.0), (0, 1, 0.5)]).unwrap();
    assert_eq!(graph(sparse, Spins::ZeroOne).unwrap(), "0 1: 0-1=2");
    let framed = Matrix::framed(&names("b a"), &names("a b"), &[2.0, 0.0, 0.0, 2.0]).unwrap();
    assert_eq!(graph(framed, Spins::ZeroOne).unwrap(), "a b: a-b=2");
    assert!(Matrix::sparse(Labels::numbered(0, 2), [(0, 2, 1.0)]).is_err());
    assert!(Matrix::dense(Labels::numbered(0, 2), &[0.0; 3]).is_err());
}

#[test]
fn fields_agree_however_they_are_saved() {
    let values = [0.5, f64::NEG_INFINITY, 2.0];
    for content in [
        &b"0.5\n-Inf\n2\n"[..],
        b"0.5, -inf, 2",
        b"Thresholds of wave 2\n\nthreshold\n0.5\n-Inf\n2\n",
        b"0\n0.5\n-inf\n2\n",
        b"c,2\na,0.5\nb,-Inf\n",
        b",0\nc,2\na,0.5\nb,-inf\n",
        b"\"x\"\n\"c\" 2\n\"a\" 0.5\n\"b\" -Inf\n",
        b"\"\";\"x\"\n\"1\";0,5\n\"2\";-Inf\n\"3\";2\n",
        b"C\tA\tB\n2\t0.5\t-Inf\n",
        b"\"\",\"c\",\"a\",\"b\"\n\"1\",2,0.5,-Inf\n",
        b"h,node\n2,c\n0.5,a\n-inf,b\n",
        b",node,h\n0,c,2\n1,a,0.5\n2,b,-inf\n",
        &npy("<f8", false, "(3,)", &values.map(f64::to_le_bytes).concat()),
    ] {
        assert_eq!(field(&abc(), content), Ok(values.to_vec().into()), "{}", content.escape_ascii());
    }
    let grid = LabelledGraph::generate("grid:2x3").unwrap();
    for content in [
        &b"1 2 3\n4 5 6\n"[..],
        b",0,1,2\n0,1,2,3\n1,4,5,6\n",
        &npy("|u1", true, "(2, 3)", &[1, 4, 2, 5, 3, 6]),
    ] {
        assert_eq!(field(&grid, content), Ok(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0].into()));
    }
    assert_refused(field(&grid, npy("|u1", false, "(3, 2)", &[0; 6])), "the shape [3, 2]");
}

#[test]
fn bad_fields_name_the_vertex() {
    for (content, words) in [
        ("1\nNA\n3\n", "line 2: the value of \"b\" is missing"),
        ("c,1\na,\nb,3\n", "line 2: the value of \"a\" is missing"),
        ("1\n#DIV/0!\n3\n", "line 2: \"#DIV/0!\" is not a number"),
        ("1\n2\n", "values for 2 variables, but the model has 3"),
        ("a,1\nb,2\nd,3\n", "no variable has the label \"d\""),
        ("a,1\nb,2\n", "the label \"c\" is missing"),
        ("-2,31\n-3,19\n-4,30\n", "if the commas are decimal marks"),
    ] {
        assert_refused(field(&abc(), content), words);
    }
}

#[test]
fn potts_fields_are_matched_by_vertex_and_value() {
    let potts = |graph: &LabelledGraph, content: &[u8]| {
        read("f", content, |reader, path| reader.potts_field(path, &mut graph.clone(), 2))
    };
    let expected = Ok(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    for content in ["1 2\n3 4\n5 6\n", "0,1\n1,2\n3,4\n5,6\n", ",1,0\nc,6,5\na,2,1\nb,4,3\n"] {
        assert_eq!(potts(&abc(), content.as_bytes()), expected, "{content}");
    }
    let (grid, cells) = (LabelledGraph::generate("grid:1x3").unwrap(), [1, 2, 3, 4, 5, 6]);
    assert_eq!(potts(&grid, &npy("|i1", false, "(1, 3, 2)", &cells)), expected);
    assert_refused(potts(&grid, &npy("|i1", false, "(3, 1, 2)", &cells)), "or the shape [1, 3, 2]");
}

#[test]
fn colour_lists_start_with_a_label() {
    let lists = |content: &str| read("l", content, |reader, path| reader.color_lists(path, abc().labels()));
    for content in
        ["c 0 2\na 1\n", "c: 0, 2\na: 1\n", "node,colours\nc,\"[0, 2]\"\na,[1]\n", "c;0;2.0\na;1;NA\n"]
    {
        assert_eq!(lists(content), Ok(vec![Some(vec![1]), None, Some(vec![0, 2])]), "{content}");
    }
    assert_refused(lists("d 0 1\na 1\n"), "line 1: no vertex has the label \"d\"");
    assert_refused(lists("a 0\na 1\n"), "line 2: the vertex \"a\" has a list already");
    assert_refused(lists("a -1\n"), "not a colour");
}

pub fn samples(model: &Model, content: impl AsRef<[u8]>) -> Result<Vec<Vec<i32>>, String> {
    let mut all = Vec::new();
    read("s", content, |reader, path| {
        reader.samples(path, model, |rows| {
            all.extend((0..rows.len()).map(|row| rows.row(row).collect::<Vec<_>>()));
            Ok(())
        })
    })?;
    Ok(all)
}

#[test]
fn samples_are_matched_by_label() {
    let model = Model::hard_core(&abc(), 1.0).unwrap();
    for content in [
        &b"1,0,0\n0,1,1\n"[..],
        b"Wave 2\nC;A;B;note\n0;1;0;x\n1;0;1;\n",
        b",b,a,c\n0,0.0,1.0,0.0\n1,1.0,0.0,1.0\n",
        b"\"a\" \"b\" \"c\"\n\"1\" TRUE FALSE FALSE\n\"2\" FALSE TRUE TRUE\n",
        b"{\"c\":0,\"b\":0,\"a\":1}\n\n[0,1,1]\n",
        &npy("|i1", true, "(2, 3)", &[1, 0, 0, 1, 0, 1]),
    ] {
        assert_eq!(
            samples(&model, content),
            Ok(vec![vec![1, 0, 0], vec![0, 1, 1]]),
            "{}",
            content.escape_ascii()
        );
    }
    assert_refused(samples(&model, b"a,b,x\n0,0,0\n"), "the label \"c\" is missing");
    assert_refused(samples(&model, b"a,b,c\n0,2,0\n"), "line 2: variable b has no value 2");
    assert_refused(samples(&model, b"a,b,c\n#N/A,0,0\n"), "line 2: the value of variable a is missing");
    assert_refused(samples(&model, npy("|i1", false, "(2, 3)", &[0; 5])), "ends before");
    let triangle = Model::coloring(&LabelledGraph::generate("complete:3").unwrap(), 3).unwrap();
    assert_refused(samples(&triangle, b"1,0,2\n2,1,0\n"), "could be a header or a state");
}

#[test]
fn an_audit_sees_values_in_another_coding() {
    let model = Model::ising(&abc(), &Default::default()).unwrap();
    let audit = |content: &str| {
        let estimator = perfecta::estimate::Estimator::new(1);
        read("s", content, |reader, path| {
            reader.audit(path, &model, &Default::default(), &estimator, Default::default(), |_| {})
        })
    };
    assert_eq!(audit(&format!("c,a,b\n{}", "1,1,-1\n-1,1,1\n".repeat(7))).unwrap().rows, 14);
    assert_refused(audit("c,a,b\n1,1,1\n0,1,0\n"), "s, line 3: wrong spin coding");
    assert_refused(audit("c,a,b\n1,1,-1\n1,7,1\n"), "s, line 3: variable a has no value 7");
}

#[test]
fn labels_are_matched_in_any_normal_form() {
    for (own, saved) in [("\u{e9}", "e\u{301}"), ("e\u{301}", "\u{e9}")] {
        let graph = abc().with_labels(Labels::named(names(&format!("{own} b c"))).unwrap()).unwrap();
        assert_eq!(field(&graph, format!("b,2\n{saved},1\nc,3\n")), Ok(PerVertex::Each(vec![1.0, 2.0, 3.0])));
        let model = Model::hard_core(&graph, 1.0).unwrap();
        assert_eq!(samples(&model, format!("{{\"b\":0,\"{saved}\":1,\"c\":0}}")), Ok(vec![vec![1, 0, 0]]));
    }
}

#[test]
fn a_line_of_json_names_each_variable_once() {
    let model = Model::hard_core(&abc(), 1.0).unwrap();
    assert_eq!(samples(&model, r#"{"c":true,"x":[{}],"\u0061":0,"b":0.0}"#), Ok(vec![vec![0, 0, 1]]));
    for (line, words) in [
        (r#"{"a":0,"b":0,"c":0,"a":1}"#, "line 2: the label \"a\" appears twice"),
        (r#"{"a":0,"c":0}"#, "line 2: the label \"b\" is missing"),
        (r#"{"a":0,"b":null,"c":0}"#, "\"b\" has a value that is not a number"),
        ("[0,0]", "a list of 3 values"),
        ("[0,0,0,0]", "a list of 3 values"),
        ("[0,0,0] [0,0,0]", "a list of 3 values"),
    ] {
        assert_refused(samples(&model, format!("[0,0,0]\n{line}")), words);
    }
}
