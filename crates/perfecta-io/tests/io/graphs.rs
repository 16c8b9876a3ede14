use perfecta::Control;
use perfecta_io::Reader;

use crate::{assert_refused, data, describe, gzip, npy, read};

pub const GML: &str = "Creator \"x\"\ngraph [ # note\n edge [ source 7 target 3 value 2 ]\n node [ id 7 label \"b &amp; [c]\" \
                       graphics [ id 9 ] ]\n node [ id 3 label \"a\" ] ]";
pub const GRAPHML: &str = "<?xml version='1.0'?>\n<graphml><key id='d0' for='edge' attr.name='weight'><default>3</default>\
    </key><graph>\n<node id='b'/><node id='a&amp;'/><node id='c'/>\n<edge source='b' target='c'/>\n\
    <edge source='a&amp;' target='b'><data key='d0'>0.5</data></edge></graph></graphml>";

fn graph(content: impl AsRef<[u8]>) -> Result<String, String> {
    read("g", content, |reader, path| describe(&reader.graph(path)?))
}

#[test]
fn published_graphs_have_their_known_sizes() {
    let Some(data) = data() else { return };
    for (name, sizes) in [
        ("col/myciel3.col", [11, 20, 5]),
        ("col/queen5_5.col", [25, 160, 16]),
        ("col/jean.col", [80, 254, 36]),
        ("col/miles250.col", [128, 387, 16]),
        ("col/mug88_1.col", [88, 146, 4]),
        ("col/le450_5a.col", [450, 5714, 42]),
        ("col/2-Insertions_3.col", [37, 72, 9]),
        ("edgelist/CA-GrQc.txt", [5242, 14484, 81]),
        ("edgelist/contiguous-usa.dat", [49, 107, 8]),
        ("gml/karate.gml", [34, 78, 17]),
        ("gml/football.gml", [115, 613, 12]),
        ("gml/power.gml", [4941, 6594, 19]),
        ("graphml/karate.graphml", [34, 78, 17]),
        ("gset/G11.txt", [800, 1600, 4]),
        ("gset/G14.txt", [800, 4694, 132]),
        ("gset/G48.txt", [3000, 6000, 4]),
        ("gset/G55.txt", [5000, 12498, 15]),
        ("ising/EmpiricalWeightParameters.txt", [14, 73, 13]),
        ("mtx/karate.mtx", [34, 78, 17]),
        ("mtx/jagmesh7.mtx", [1138, 3156, 6]),
        ("mtx/wmat.mtx", [49, 116, 10]),
        ("transition/JLT.csv", [8, 23, 7]),
        ("transition/soccer_events.csv", [22, 102, 17]),
    ] {
        let labelled = Reader::new(&Control::default()).graph(data.join(name)).unwrap();
        let graph = labelled.graph();
        assert_eq!([graph.vertex_count(), graph.edge_count(), graph.max_degree()], sizes, "{name}");
    }
}

#[test]
fn weighted_edge_lists_agree_however_they_are_saved() {
    let clean = "b,a,0.5\na,c,-2\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [
        clean.as_bytes(),
        &utf16,
        &[gzip(b"b,a,0.5\n"), gzip(b"a,c,-2\n")].concat(),
        b"\xef\xbb\xbfb a 0.5\r\n\r\na  c\t-2\r\n",
        b"# caf\xe9\rb\ta\t0.5\ra\tc\t-2",
        b"b a 0,5\na c -2\n",
        b"My network;;\n;;\nSource;Target;Weight\nb;a;0,5\na;c;-2\n",
        b"sep=|\nb|a|0.5\na|c|-2\n",
        b"weight,target,kind,source\n0.5,a,x,b\n-2,c,,a\n",
        b",source,target,weight\n0,b,a,0.5\n1,a,c,-2\n",
        b"\"p\" \"q\" \"r\"\n\"1\" \"b\" \"a\" 0.5\n\"2\" \"a\" \"c\" -2\n",
        b",,one,other,strength\n,,b,a,0.5\n,,a,c,-2\n",
        b"b a {'color': 'red', 'weight': 0.5}\na c {'weight': -2}\n",
        b"b, a, 0.5\na, b, 0.5\n\"a\", \"c\", -2\nc, c, 9\n",
    ] {
        assert_eq!(graph(content).as_deref(), Ok("b a c: b-a=0.5 a-c=-2"), "{}", content.escape_ascii());
    }
}

#[test]
fn each_format_gives_its_columns() {
    for (content, expected) in [
        ("10 2\n2 -7\n", "-7 2 10: -7-2 2-10"),
        ("id1,id2\n3,1\n1,2\n", "1 2 3: 1-2 1-3"),
        ("1.000e+00 2.000e+00\n2 30000000\n", "1 2 30000000: 1-2 2-30000000"),
        (
            "state1,state2\nNew York,Ohio\nOhio,\"Utah, US\"\n",
            "New York Ohio Utah, US: New York-Ohio Ohio-Utah, US",
        ),
        ("n1 n2\nn3 n4\n", "n1 n2 n3 n4: n1-n2 n3-n4"),
        ("4 2 \n1 2 1\n3 2 -1\n", "1 2 3 4: 1-2=1 2-3=-1"),
        ("3 1\n0 1 2\n", "0 1 2: 0-1=2"),
        ("3 4\n1 2\n2 1\n2 3\n3 2\n", "1 2 3: 1-2 2-3"),
        ("c hello\np edge 3 2\nn 1 5\ne 2 1\ne 1 2\n", "1 2 3: 1-2"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n", "1 2 3: 1-2"),
        ("%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n3\n0\n", "1 2 3: 1-2=2 2-3=3"),
        ("0 1 0\n1 0 1\n0 1 0\n", "0 1 2: 0-1 1-2"),
        (",a,b\na,0,2\nb,2,0\n", "a b: a-b=2"),
        ("a,b,c\n0,1,0\n1,0,1\n0,1,0\n", "a b c: a-b b-c"),
        (GML, "b & [c] a: b & [c]-a=2"),
        ("graph [ node [ id 4 label \"x\" ] node [ id 2 label \"x\" ] ]", "4 2:"),
        (GRAPHML, "b a& c: b-a&=0.5 b-c=3"),
    ] {
        assert_eq!(graph(content).as_deref(), Ok(expected), "{content}");
    }
    assert_eq!(graph(npy("|b1", false, "(2, 2)", &[0, 1, 1, 0])).as_deref(), Ok("0 1: 0-1"));
}

#[test]
fn weights_that_disagree_matter_only_when_used() {
    let (graph, notes) =
        read("g", "a b 1\nb b 1\n\nb a 2\n", |reader, path| Ok((reader.graph(path)?, reader.take_notes())))
            .unwrap();
    assert_eq!(graph.graph().edge_count(), 1);
    assert!(notes.len() == 1 && notes[0].ends_with("dropped 1 self-loop"), "{notes:?}");
    assert_refused(graph.weights().map_err(|error| error.to_string()), "line 4: the edge a - b has both");
}

#[test]
fn line_numbers_survive_the_edges_of_chunks() {
    for padding in 0..5 {
        let content = format!("#{}\r\n{}3\r\n", " ".repeat(padding), "1 2\r\n".repeat(60_000));
        assert_refused(graph(content), "line 60002: an edge needs two vertices");
    }
}

#[test]
fn bad_graphs_are_refused_with_their_cause() {
    for (content, words) in [
        ("", "no vertices"),
        ("a\0b", "not a text file"),
        ("1 2 1\n2 3 nan\n", "line 2: an edge weight must be a finite number"),
        ("a b x\nb c 1\nc d 1\n", "line 1: expected two vertices and a weight"),
        ("a b\nb c 1\nc d 1\n", "line 1: expected two vertices and a weight"),
        ("1 2 1\n2 3\n3 4 1\n", "line 2: this edge has no weight"),
        ("a\tb\t1,234\nb\tc\t2\n", "could mark decimals or thousands"),
        ("1,2\n2,NA\n", "line 2: a vertex is missing"),
        ("1,2\n2,3\n#N/A,3\n3,nan\n", "line 3: a vertex is missing"),
        ("1;2\n2;1.000\n", "line 2: the point in the vertex \"1.000\" could mark decimals or thousands"),
        ("a,\"b\nb,c\n", "line 1: a quote is not closed"),
        ("3 2\n1 2\n1 3\n", "could be an edge, or the numbers"),
        ("4 3\n1 2 1\n2 3 1\n", "3 edges, but 2 edges follow"),
        ("1000000000000 1\n1 2 1\n", "past the limit"),
        ("p edge 1000000000000 1\n", "past the limit"),
        ("p edge 2 1\ne 1 3\n", "line 2: vertex 3 is not among"),
        ("p edge 3 3\ne 1 3\n", "ends after 1 of its 3 edges"),
        ("%%MatrixMarket matrix coordinate real general\n9 9 1000000000000\n", "past the limit"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 0\n", "must be square"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "ends after 1 of its 2"),
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: an edge ends at \"2\""),
        ("graph [ node [ id 1 ] node [ id 1 ] ]", "declared twice"),
        ("graph [ node [ id 1 ]", "ends before"),
        ("<graphml><graph><node id='a'/>", "ends before"),
        ("graph G {\n a -- b\n}", "DOT"),
    ] {
        assert_refused(graph(content), words);
    }
    assert_refused(graph(b"M\xfcller M\xf6ller\n"), "not UTF-8");
    assert_refused(graph(&gzip(b"1 2\n2 3\n")[..15]), "g: ");
    assert_refused(graph(npy("<f8", false, "(1000000, 1000000)", &[])), "past the limit");
    assert_refused(
        graph(npy("<f8", false, &format!("{}1{}", "(".repeat(99), ")".repeat(99)), &[])),
        "not a plain",
    );
}

#[test]
fn a_label_is_one_vertex_in_any_normal_form() {
    let long = "a name too long for a key ";
    for content in [
        "source,target\ne\u{301},b\nc,\u{e9}\n",
        "graph [ node [ id 1 label \"e&#769;\" ] node [ id 2 label \"b\" ] node [ id 3 label \"c\" ]
            edge [ source 1 target 2 ] edge [ source 3 target 1 ] ]",
        "<graphml><graph><node id='e\u{301}'/><node id='b'/><node id='c'/>
            <edge source='\u{e9}' target='b'/><edge source='c' target='e\u{301}'/></graph></graphml>",
        ",e\u{301},b,c\n\u{e9},0,1,1\nb,1,0,0\nc,1,0,0\n",
        &format!("source,target\n{long}e\u{301},b\nc,{long}\u{e9}\n"),
    ] {
        assert_eq!(graph(content).unwrap().replace(long, ""), "é b c: é-b é-c", "{content}");
    }
}

#[test]
fn numbers_in_scientific_notation_are_the_vertices_that_they_spell() {
    assert_eq!(graph("1e+05,7\n3,100000\n").as_deref(), Ok("3 7 100000: 3-100000 7-100000"));
    assert_eq!(graph("1.000 2.000\n2.000 3.000\n").as_deref(), Ok("1 2 3: 1-2 2-3"));
    assert_eq!(graph("from,to\n1e5,+7\n").as_deref(), Ok("1e5 +7: 1e5-+7"));
}

#[test]
fn labels_that_may_be_slips_get_a_note() {
    let notes = |content: &str| {
        let content = format!("source,target\n{content}");
        read("g", content, |reader, path| reader.graph(path).map(|_| reader.take_notes().join("\n"))).unwrap()
    };
    for slip in ["BOB", "Bob.", "Ｂｏｂ", "Bob\u{200b}"] {
        let expected = format!("line 3: \"Bob\" and {slip:?} are different vertices");
        assert!(notes(&format!("Ann,Bob\nEve,{slip}\n")).ends_with(&expected), "{slip}");
    }
    assert!(notes("1,2\n3,about 2\n").contains("line 3: \"about 2\" is read as a name"));
    assert_eq!(notes("Ann,Bob\nBob,7\n"), "");
}

#[test]
fn names_of_every_length_keep_their_order_across_groups() {
    let name = |index: usize| match index % 700 {
        0 => format!("a rather long name, number {index}").replace(',', ""),
        rest if rest % 3 == 0 => index.to_string(),
        _ => format!("v{index:018}"),
    };
    let edges: String = (0..5000).map(|index| format!("{},{}\n", name(index), name(index + 1))).collect();
    let graph = read("g", format!("from,to\n{edges}"), |reader, path| reader.graph(path)).unwrap();
    assert!(graph.labels().iter().eq((0..=5000).map(name)));
    assert!(graph.graph().edges().eq((0..5000).map(|index| (index, index + 1))));
}
