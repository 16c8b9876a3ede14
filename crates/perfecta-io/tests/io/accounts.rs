//! Everything in a file is used, cannot matter, or is an error that names the option that settles it.

use perfecta::Diagonal;
use perfecta::{LabelledGraph, Model, PerVertex, Spins};
use perfecta_io::{ReadOptions, Weight};

use crate::tables::{abc, samples};
use crate::{assert_refused, describe, gzip, read, read_under};

fn graph_under(options: ReadOptions, content: &str) -> Result<String, String> {
    read_under(options, "g", content, |reader, path| describe(&reader.graph(path)?))
}

fn graph(content: &str) -> Result<String, String> {
    graph_under(ReadOptions::default(), content)
}

fn weight(name: &str) -> ReadOptions {
    ReadOptions { weight: Weight::from(name), ..ReadOptions::default() }
}

fn header(has_header: bool) -> ReadOptions {
    ReadOptions { header: Some(has_header), ..ReadOptions::default() }
}

/// The path a - b - c, with what each of its edges holds.
fn gml(first: &str, second: &str) -> String {
    let nodes = "node [ id 0 label \"a\" ] node [ id 1 label \"b\" ] node [ id 2 label \"c\" ]";
    format!("graph [ {nodes}\nedge [ source 0 target 1 {first} ]\nedge [ source 1 target 2 {second} ] ]")
}

#[test]
fn weights_are_found_among_other_things() {
    for content in [
        "a,b,{'weight': 0.5}\nb,c,{'weight': -2}\n",
        "a b {'tags': ['x, y', 'z'], 'weight': np.float32(0.5)}\nb c {'weight': np.int64(-2), 'year': 7}\n",
        "a;b;{'J': 0.5}\nb;c;{'J': -2}\n",
        "source,target,weight,tags\na,b,0.5,x;y\nb,c,-2,y;z\n",
        "source|target|weight|tags\na|b|0.5|x,y\nb|c|-2|y,z\n",
        "source target weight tags\na b 0.5 x,y\nb c -2 y,z\n",
        "from\tto\tweight\n1\ta\tb\t0.5\n2\tb\tc\t-2\n",
        "id,source,target,strength\n7,a,b,0.5\n8,b,c,-2\n",
        "0,1,2\na,b,0.5\nb,c,-2\n",
        &gml("J 0.5 value 3", "J -2 value 4"),
    ] {
        assert_eq!(graph(content).as_deref(), Ok("a b c: a-b=0.5 b-c=-2"), "{content}");
    }
    assert_eq!(graph(",,0\n1,2,5\n2,3,7\n").as_deref(), Ok("1 2 3: 1-2=5 2-3=7"));
    let tuples = "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n";
    assert_eq!(graph(tuples).as_deref(), Ok("(0, 0) (0, 1) (1, 1): (0, 0)-(0, 1) (0, 1)-(1, 1)"));
}

#[test]
fn weights_in_doubt_stop_only_the_models_that_use_them() {
    for (content, words) in [
        (
            "from,to,size,year\na,b,2,1990\nb,c,3,1991\n",
            "\"size\" and \"year\", which could hold their weights",
        ),
        ("from,to,weight,J\na,b,2,1\nb,c,3,1\n", "give --weight NAME"),
        ("size,from,to\n2,a,b\n3,b,c\n", "give --weight NAME"),
        ("from,to,weight\na,b,\nb,c,3\n", "line 2: this edge has no weight"),
        ("a b {'size': 2}\nb c {'size': 3}\n", "give --weight NAME"),
        ("a b {}\nb c {'weight': 3}\n", "line 1: this edge has no \"weight\""),
        ("a b 2\nb c 3\na b 2\n", "line 3: the edge a - b is listed twice in one direction"),
        (&gml("weight 2", ""), "line 3: this edge has no \"weight\""),
        (&gml("weight 2", "value 3"), "line 3: this edge has no \"weight\""),
        (&gml("value \"kin\"", "value \"foe\""), "line 2: the weight \"kin\" is not a number"),
    ] {
        assert_refused(graph(content), words);
        assert_eq!(read("g", content, |reader, path| Ok(reader.graph(path)?.graph().edge_count())), Ok(2));
        assert_eq!(graph_under(weight("none"), content).as_deref(), Ok("a b c: a-b b-c"), "{content}");
    }
    for content in ["u,v,year,size\na,b,1990,2\nb,c,1991,3\n", &gml("weight 9 size 2", "size 3")] {
        assert_eq!(graph_under(weight("size"), content).as_deref(), Ok("a b c: a-b=2 b-c=3"), "{content}");
    }
    assert_refused(
        graph_under(weight("size"), "a b 2\nb c 3\n"),
        "no edge has a column or an attribute \"size\"",
    );
    assert_refused(graph("p edge 3 2\ne 1 2 5\ne 2 3\n"), "line 3: some edges have a weight");
    assert_refused(graph("# vartype=BINARY\n0 1 0.5\n"), "read it as a model file");
}

#[test]
fn a_first_line_in_doubt_needs_the_option() {
    for (content, as_header, as_edge) in [
        ("0,1,2\n1,2,0.5\n", "1 2: 1-2=0.5", "0 1 2: 0-1=2 1-2=0.5"),
        ("0,1\n1,2\n2,3\n", "1 2 3: 1-2 2-3", "0 1 2 3: 0-1 1-2 2-3"),
        (
            "who,whom\nann,bob\nbob,eve\n",
            "ann bob eve: ann-bob bob-eve",
            "who whom ann bob eve: who-whom ann-bob bob-eve",
        ),
        ("3 2\n1 2\n1 3\n", "1 2 3: 1-2 1-3", "1 2 3: 1-2 1-3 2-3"),
    ] {
        assert_refused(graph(content), "--header yes");
        assert_eq!(graph_under(header(true), content).as_deref(), Ok(as_header));
        assert_eq!(graph_under(header(false), content).as_deref(), Ok(as_edge));
    }
    for (content, expected) in [
        ("0,1\nann,bob\nbob,eve\n", "ann bob eve: ann-bob bob-eve"),
        ("0,1\n1,2\n2,0\n", "0 1 2: 0-1 0-2 1-2"),
        ("0 1\n1 2\n", "0 1 2: 0-1 1-2"),
        ("a b\nc d\nd e\n", "a b c d e: a-b c-d d-e"),
    ] {
        assert_eq!(graph(content).as_deref(), Ok(expected));
    }
}

#[test]
fn a_guess_needs_the_whole_file() {
    assert_refused(graph("from,to,weight\n7,8,0,5\n8,9,1,25\n"), "line 2: there are 4 cells under 3 names");
    assert_refused(graph("from,to,weight\n1,2,0,5\n2,3,1,25\n"), "could be a row name");
    let rows: String = (1..60).map(|row| format!("{} {row} {} 0.5\n", row.min(50), row + 1)).collect();
    assert_refused(graph(&format!("from to weight\n{rows}")), "line 52: there are 4 cells under 3 names");
    assert_refused(graph("1 2 3\n2 3 1\n3 1 2\n"), "could be three weighted edges or a matrix");
    assert_refused(
        graph("<svg><node id='a'/></svg>".replace("<svg>", "<?xml version='1.0'?><svg>").as_str()),
        "root element",
    );
    let mixed = "a,b;c\nd,e;f\n";
    assert_refused(graph(mixed), "give --delimiter");
    let options = ReadOptions { delimiter: ";".parse().ok(), header: Some(false), ..ReadOptions::default() };
    assert_eq!(graph_under(options, mixed).as_deref(), Ok("a,b c d,e f: a,b-c d,e-f"));
}

#[test]
fn small_matrices_are_not_taken_for_edges() {
    for (content, expected) in [
        ("0,1,2\n0,1,0\n1,0,1\n0,1,0\n", "0 1 2: 0-1 1-2"),
        ("\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0,1,0\n\"2\",1,0,1\n\"3\",0,1,0\n", "V1 V2 V3: V1-V2 V2-V3"),
        ("1 0.5 0\n0.5 1 2\n0 2 1\n", "0 1 2: 0-1=0.5 1-2=2"),
        ("node,a,b\nb,2,0\na,0,2\n", "a b: a-b=2"),
        ("0,0.3\n0.30000000000000004,0\n", "0 1: 0-1=0.30000000000000004"),
    ] {
        assert_eq!(graph(content).as_deref(), Ok(expected), "{content}");
    }
}

#[test]
fn dialects_of_graph_formats_are_read() {
    let market = "%%MatrixMarket matrix coordinate";
    for (content, expected) in [
        ("p edge 2 1\nd 2 L2\nv 0 0.5\nv 1 0.5\nx MAXLENGTH 2\ne 1 2\n", "1 2: 1-2"),
        (&format!("{market} unsigned-integer general\n2 2 1\n1 2 3\n"), "1 2: 1-2=3"),
        (&format!("{market} real general\n2 2 2\n1 2 0.25\n1 2 0.25\n"), "1 2: 1-2=0.5"),
    ] {
        assert_eq!(graph(content).as_deref(), Ok(expected), "{content}");
    }
    assert_refused(graph(&format!("{market} real symmetric\n2 2 2\n1 2 3\n2 1 3\n")), "both triangles");
}

#[test]
fn a_diagonal_is_a_field_only_if_the_user_says_so() {
    let field = |content: &str, chosen, spins| {
        read("g", content, |reader, path| {
            let graph = reader.graph(path)?;
            Ok(Diagonal::settle(chosen, &graph, Some(spins), perfecta::Spelling::Flags)?.add_to(
                1.0.into(),
                &graph,
                2.0,
            )?)
        })
    };
    let terms = "a b 2\nb b -3\n";
    let matrix = ",a,b\na,0,2\nb,2,-3\n";
    for content in [terms, matrix] {
        assert_refused(field(content, None, Spins::ZeroOne), "give --diagonal field");
        assert_eq!(field(content, Some(Diagonal::Field), Spins::ZeroOne), Ok(vec![1.0, -5.0].into()));
        assert_eq!(field(content, Some(Diagonal::Ignore), Spins::ZeroOne), Ok(1.0.into()));
    }
    assert_refused(field(terms, None, Spins::PlusMinus), "the self-loop at \"b\"");
    assert_eq!(field(matrix, None, Spins::PlusMinus), Ok(1.0.into()));
    assert_eq!(field("a b\nb b\n", None, Spins::ZeroOne), Ok(1.0.into()));
}

#[test]
fn a_labelled_field_declares_isolated_vertices() {
    let both = |edges: &str, field: &str| {
        read("f", field, |reader, path| {
            reader.provide("g", edges.as_bytes());
            let mut graph = reader.graph("g")?;
            let field = reader.field(path, &mut graph)?;
            Ok((describe(&graph)?, field))
        })
    };
    let expected = |graph: &str| Ok((graph.into(), PerVertex::Each(vec![0.5, 2.0, -1.0])));
    assert_eq!(both("3 1 7\n", "3,-1\n2,2\n1,0.5\n"), expected("1 2 3: 1-3=7"));
    assert_eq!(both("a b\n", "node,h\nz,-1\nb,2\na,0.5\n"), expected("a b z: a-b"));
    assert_eq!(both("a b\n", "node,0\nz,-1\nb,2\na,0.5\n"), expected("a b z: a-b"));
    assert_eq!(both("a b\n", "a,b,z\n0.5,2,-1\n"), expected("a b z: a-b"));
    assert_refused(both("a b\n", "z,0\nb,2\na,0.5\n"), "could be a header or a vertex");
    assert_refused(both("a b\n", "a,1\nb,2\nTotal,3\n"), "no variable has the label \"Total\"");
    assert_refused(both("a b\n", "node,h\nz,\na,1\nb,2\n"), "line 2: the value of \"z\" is missing");
    assert_refused(both("a b\n", "a,1\ny,2\nz,3\n"), "no variable has the label \"y\"");
    assert_refused(both("p edge 2 1\ne 1 2\n", "1,5\n2,6\n7,7\n"), "no variable has the label \"7\"");
    assert_refused(both("1 2\n2 4\n", ",h\n1,5\n2,6\n3,7\n"), "no variable has the label \"3\"");
}

#[test]
fn samples_may_have_a_header_that_only_counts() {
    let model = Model::coloring(&abc(), 3).unwrap();
    for content in [
        "V1,V2,V3\n1,2,0\n",
        ",0,1,2\n0,1,2,0\n",
        "\"X1\" \"X2\" \"X3\"\n\"1\" 1 2 0\n",
        "0,1,2,energy\n1,2,0,9\n",
    ] {
        assert_eq!(samples(&model, content), Ok(vec![vec![1, 2, 0]]), "{content}");
    }
    let doubtful = "0,1,2\n1,2,0\n";
    assert_refused(samples(&model, doubtful), "--header yes");
    for (has_header, rows) in [(true, 1), (false, 2)] {
        let states =
            read_under(header(has_header), "s", doubtful, |reader, path| reader.states(path, &model));
        assert_eq!(states.unwrap().len(), rows);
    }
    let numbered = Model::coloring(&LabelledGraph::generate("path:3").unwrap(), 3).unwrap();
    let states = read_under(header(false), "s", doubtful, |reader, path| reader.states(path, &numbered));
    assert_eq!(states.unwrap().len(), 2);
}

#[test]
fn networks_whose_axes_are_in_doubt_are_refused() {
    let model = |content: &str| read("m", content, |reader, path| Ok(reader.model(path, None)?.to_string()));
    let pair = "2\n2 2\n2\n1 0\n2 0 1\n2 0.4 0.6\n4";
    assert!(model(&format!("BAYES\n{pair} 0.9 0.1\nc the second row\n0.2 0.8\n")).is_ok());
    assert_refused(model(&format!("BAYES\n{pair} 0.9 0.2 0.1 0.8\n")), "line 8: a BAYES table sums to 1.1");
    assert_refused(model("MARKOV\n2 # nbr Nodes\n2 2\n1 # nbr Factors\n2 0 1\n4 1 2 3 4\n"), "pyAgrum");
    let parents = "BAYES\n3\n2 2 2\n3\n1 0 # x\n1 1 # y\n3 0 1 2 # z\n2 1 0\n2 1 0\n8 1 0 0 1 1 0 1 0\n";
    assert_refused(model(parents), "pyAgrum");
    assert!(model(&parents.replace('#', "\nc")).is_ok());
}

#[test]
fn foreign_formats_are_named() {
    for (name, content, words) in [
        ("w.xlsx", &b"PK\x03\x04\x14\0"[..], "save the sheet as CSV"),
        ("w.npz", b"PK\x03\x04\x14\0", "numpy.save"),
        ("w", b"MATLAB 5.0 MAT-file", "writematrix"),
        ("w", &gzip(b"X\n\0\0\0\x03"), "write.csv"),
    ] {
        assert_refused(read(name, content, |reader, path| reader.matrix(path)), words);
    }
}
