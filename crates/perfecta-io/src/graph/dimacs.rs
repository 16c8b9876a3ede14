//! DIMACS colouring files: `p edge n m`, then `e u v` with an optional weight.

use perfecta::Labels;

use crate::edges::{Edges, check_declared, numbered_vertex};
use crate::error::{Result, ensure, quote};
use crate::text::{Decimals, Text};

pub(super) fn is_problem_line(line: &str) -> bool {
    let words: Vec<&str> = line.split_ascii_whitespace().take(5).collect();
    matches!(words[..], ["p" | "P", kind, _, _] if kind.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

pub(super) fn list_edges(mut text: Text, edges: &mut Edges) -> Result<Labels> {
    let (mut declared, mut listed, mut decimals) = (None, 0u128, Decimals::default());
    let mut is_weighted = None;
    while text.advance()? {
        let mut words = text.line().split_ascii_whitespace();
        match (words.next(), declared) {
            (Some("e" | "E" | "a"), Some((vertices, _))) => {
                let mut end = || numbered_vertex(&text, words.next(), vertices as usize);
                let ends = [end()?, end()?];
                let word = words.next();
                let weight = word.map_or(Ok(1.0), |word| decimals.read(word, &text.origin, text.number))?;
                if *is_weighted.get_or_insert(word.is_some()) != word.is_some() {
                    edges.refuse_weights(text.number, "some edges have a weight and others have none");
                }
                ensure!(words.next().is_none(), text, "an edge has two vertices and at most a weight");
                edges.push(ends, weight, text.number)?;
                listed += 1;
            }
            (Some("e" | "E"), None) => return Err(text.error("an edge comes before the line `p edge N M`")),
            (Some("p" | "P"), _) => {
                let is_formula = words.next().is_some_and(|kind| kind.eq_ignore_ascii_case("cnf"));
                ensure!(!is_formula, text, "this is a formula, not a graph; read it as a model file");
                let sizes: (u128, u128) = (
                    text.parse(words.next(), "the number of vertices")?,
                    text.parse(words.next(), "the number of edges")?,
                );
                check_declared(sizes.0, sizes.1).map_err(|error| text.error(error))?;
                ensure!(
                    declared.is_none_or(|known| known == sizes),
                    text,
                    "a second `p` line gives other sizes"
                );
                declared = Some(sizes);
            }
            // Titles, the weights of vertices, and the points and parameters that a geometric graph was made from.
            (None, _) | (_, None) | (Some("n" | "N" | "d" | "v" | "x"), _) => {}
            (Some(word), _) => {
                let is_comment = word.starts_with(['c', 'C', '#', '%']);
                ensure!(is_comment, text, "expected `e U V`, but found {}", quote(text.line()));
            }
        }
    }
    decimals.finish(&text.origin)?;
    edges.take_unnamed_weights((is_weighted == Some(true)).then_some("the `e` lines"));
    let (vertices, expected) =
        declared.ok_or_else(|| text.origin.error(0, "there is no line `p edge N M`"))?;
    // Some published files count both directions of an edge that they list once.
    let is_whole = listed >= expected || 2 * listed == expected;
    ensure!(is_whole, text, "the file ends after {listed} of its {expected} edges");
    Ok(Labels::numbered(1, vertices as usize))
}
