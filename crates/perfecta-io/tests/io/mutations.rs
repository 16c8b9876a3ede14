//! Damaged files give a result or an error that names the file, never a panic.

use perfecta::{Control, LabelledGraph, Model};
use perfecta_io::Reader;

use crate::{bif, formulas, graphs, gzip, models, npy, read, tables};

const ROUNDS: usize = 400;
const PIECES: [&str; 22] = [
    "\n",
    "\r",
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "#",
    "[",
    "]",
    "-",
    "0",
    "1",
    "a",
    "é",
    "NA",
    "inf",
    "1e999",
    "",
    ",,",
    "4294967296",
    "18446744073709551615",
];

/// SplitMix64.
fn below(state: &mut u64, bound: usize) -> usize {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((mixed ^ mixed >> 31) % bound as u64) as usize
}

fn damage(bytes: &mut Vec<u8>, state: &mut u64) {
    let start = below(state, bytes.len() + 1);
    let end = bytes.len().min(start + below(state, 4));
    match below(state, 8) {
        0 => bytes.truncate(start),
        1 => bytes.insert(start, below(state, 256) as u8),
        2 => drop(bytes.drain(..start)),
        _ => drop(bytes.splice(start..end, PIECES[below(state, PIECES.len())].bytes())),
    }
}

#[test]
fn no_reader_panics() {
    let originals = [
        &b"source,target,weight\na,b,0.5\nb,\"c\",2\n"[..],
        b"\"p\" \"q\"\n\"1\" a b\n\"2\" b c\n",
        b"3 2\n1 2 1\n2 3 -1\n",
        b"u v\na b\nb c\n",
        b"p edge 3 2\ne 1 2\ne 2 3 4\n",
        b"%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 1 1\n",
        b"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
        b",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
        b"0,1\n0,1\n1,0\n1,1\n",
        b",n,h\n0,a,1\n1,b,0\n2,c,1\n",
        b"a;b;c\n1;0;1\n",
        b"{\"a\":1,\"b\":0,\"c\":1}\n[0,1,0]\n",
        b"2 0 1 2 0",
        b"a,b,{'weight': np.int64(2), 'c': (1, 2)}\nb,c,{'weight': 1}\n",
        b"# vartype=SPIN\n0 0 1\n0 1 -2\n",
        b"from\tto\tp\n1\t5\t6\t1\n2\t6\t5\t1\n",
        graphs::GML.as_bytes(),
        graphs::GRAPHML.as_bytes(),
        models::UAI.as_bytes(),
        models::CNF.as_bytes(),
        models::DIMOD.as_bytes(),
        &npy("|i1", true, "(3, 3)", &[0, 1, 0, 1, 0, 1, 0, 1, 0]),
        &gzip(b"a b\nb c\n"),
        bif::BIF.as_bytes(),
    ];
    let mut state = 1;
    let graphs = [
        tables::abc(),
        LabelledGraph::generate("grid:2x2").unwrap(),
        LabelledGraph::generate("path:2").unwrap(),
    ];
    for (index, original) in originals.into_iter().enumerate() {
        for round in 0..ROUNDS {
            let (mut bytes, path) =
                (original.to_vec(), std::path::PathBuf::from(format!("{index}-{round}.in")));
            (0..=round % 4).for_each(|_| damage(&mut bytes, &mut state));
            let graph = &graphs[round % graphs.len()];
            let model = Model::hard_core(graph, 1.0).unwrap();
            let read_all = || {
                let mut reader = Reader::new(&Control::default());
                reader.provide(&path, &bytes[..]);
                [
                    reader.graph(&path).err(),
                    reader.matrix(&path).and_then(|matrix| matrix.couplings()).err(),
                    reader.per_vertex(&path, graph.labels(), graph.shape()).err(),
                    reader.potts_field(&path, &mut graph.clone(), round % 4).err(),
                    reader.color_lists(&path, graph.labels()).err(),
                    reader.samples(&path, &model, |rows| Ok(model.log_weight(&rows).map(drop)?)).err(),
                    reader.transitions(&path).err(),
                    reader.model(&path, None).err(),
                    reader.evidence(&path, &model).err(),
                ]
            };
            let errors = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read_all));
            for error in
                errors.unwrap_or_else(|_| panic!("on {}", bytes.escape_ascii())).into_iter().flatten()
            {
                let message = error.to_string();
                assert!(message.starts_with(path.to_str().unwrap()), "{message} on {}", bytes.escape_ascii());
            }
        }
    }
}

#[test]
fn a_damaged_formula_is_refused_or_gives_rows_that_it_accepts() {
    let originals = [
        formulas::EVERYTHING,
        "p cnf 3 1\nw 1 0.3\nw 2 -1\n1 2 0\n",
        "c weights 1 2 0 4\np cnf 2 1\nx1 2 0\n",
    ];
    let mut state = 2;
    let mut sampled = 0;
    for round in 0..3000 {
        let [formula, literals] =
            [originals[round % 3], "v 1 -2\nv 3 4 0\n-1 2 3 -4 0:2\n"].map(|original| {
                let mut bytes = original.as_bytes().to_vec();
                (0..=round % 2).for_each(|_| damage(&mut bytes, &mut state));
                bytes
            });
        let names_the_file = |message: String| assert!(message.starts_with("in"), "{message}");
        let Ok(model) = read("in", &formula, |reader, path| reader.model(path, None)).map_err(names_the_file)
        else {
            continue;
        };
        _ = read("in", &literals, |reader, path| reader.states(path, &model)).map_err(names_the_file);
        match perfecta::sample(&model, 8, 1) {
            Ok(draws) => assert!(model.log_weight(&draws.rows).unwrap().iter().all(|log| log.is_finite())),
            Err(error) => assert!(
                matches!(error, perfecta::Error::Infeasible(_)),
                "{error} on {}",
                formula.escape_ascii()
            ),
        }
        sampled += 1;
    }
    assert!(sampled > 300, "{sampled}");
}
