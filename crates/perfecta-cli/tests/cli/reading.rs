//! The options that settle how files are read, and what the program says that it read.

use crate::{Desk, assert_near};

#[test]
fn a_diagonal_as_a_field_gives_the_qubo_its_law() {
    let desk = Desk::with(&[("q.txt", "x x -1\nx y 3\ny y 0.5\n")]);
    let model = "count ising --graph q.txt --spins 01 --coupling -2";
    desk.assert_refused(model, 2, "q.txt: the self-loop at \"x\" has the weight -1");
    let ln_z = |energies: [f64; 4]| energies.iter().map(|energy| (-2.0 * energy).exp()).sum::<f64>().ln();
    assert_near(&desk.json(&format!("{model} --diagonal field"))["ln_z"], ln_z([0.0, -1.0, 0.5, 2.5]), 1e-12);
    assert_near(&desk.json(&format!("{model} --diagonal ignore"))["ln_z"], ln_z([0.0, 0.0, 0.0, 3.0]), 1e-12);
    desk.assert_refused("count coloring -q 2 --graph q.txt --diagonal field", 2, "has no --diagonal");
}

#[test]
fn the_header_option_describes_the_samples_and_spares_the_graph() {
    let desk = Desk::with(&[("g.txt", "x y\ny z\n"), ("s.csv", "0,1,2\n2,1,0\n")]);
    let score = "score coloring --graph g.txt -q 3 --samples s.csv";
    desk.assert_refused(score, 2, "s.csv, line 1: this line could be a header or a state");
    assert_eq!(desk.output(&format!("{score} --header yes")), "log-weight\n0.0\n");
    assert_eq!(desk.output(&format!("{score} --header no")), "log-weight\n0.0\n0.0\n");
}

#[test]
fn the_closing_line_and_the_plan_say_what_was_read() {
    let desk = Desk::with(&[("g.csv", "from,to,J\na,b,0.5\n"), ("h.csv", "a,1\nb,2\nc,3\n")]);
    let model = "ising --graph g.csv --field h.csv --spins 01";
    let read = "3 vertices, 1 edge, weights from the column \"J\", values 0 and 1";
    for command in ["sample", "count", "marginals", "mcmc --sweeps 1"] {
        let closing = desk.run(&format!("{command} {model}")).err;
        assert!(closing.ends_with(&format!("(read {read})\n")), "{closing}");
    }
    assert!(desk.output(&format!("plan {model}")).ends_with(&format!("Read {read}.\n")));
    assert_eq!(
        desk.json("plan coloring -q 3 --graph g.csv")["read"],
        "2 vertices, 1 edge, weights not used, values 0 to 2"
    );
}

#[test]
fn a_field_on_the_vertices_is_not_dropped_unasked() {
    let graphml = "<graphml><key id='d0' for='node' attr.name='h'/><graph><node id='a'/></graph></graphml>";
    let desk = Desk::with(&[("g.gml", "graph [ node [ id 1 bias 0.5 ] ]"), ("g.graphml", graphml)]);
    for file in ["g.gml", "g.graphml"] {
        desk.assert_refused(
            &format!("count ising --graph {file}"),
            2,
            "give its values, or zeros, as --field",
        );
        assert_near(&desk.json(&format!("count ising --graph {file} --field 0"))["ln_z"], 2f64.ln(), 1e-12);
    }
}
