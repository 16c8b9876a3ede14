//! GML: nested lists of keys and values.

use perfecta::Labels;

use super::attributes::Attributes;
use super::declared::Declared;
use crate::edges::Edges;
use crate::error::{Result, ensure, quote};
use crate::limits::MAX_ITEM;
use crate::text::Text;

pub(super) fn is_gml(text: &Text) -> bool {
    let words = text.head().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).take(100);
    let opens =
        |(word, next): (&str, &str)| word.starts_with("graph[") || word == "graph" && next.starts_with('[');
    words.clone().zip(words.skip(1)).any(opens)
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Open,
    Close,
    Word,
    End,
}

/// Reads the next token. A word or a string goes to `word`.
fn next(text: &mut Text, word: &mut String) -> Result<Token> {
    word.clear();
    if !text.find_word()? {
        return Ok(Token::End);
    }
    let length = text.line().find(|symbol: char| symbol.is_whitespace() || matches!(symbol, '[' | ']' | '"'));
    let length = length.unwrap_or(text.line().len()).max(1);
    ensure!(length <= MAX_ITEM, text, "a word is past the limit of {} MiB", MAX_ITEM >> 20);
    match text.take_bytes(length) {
        "[" => return Ok(Token::Open),
        "]" => return Ok(Token::Close),
        "\"" => {
            let first = text.number;
            loop {
                let close = text.line().find('"');
                let length = close.unwrap_or(text.line().len());
                let fits = word.len() + length <= MAX_ITEM;
                ensure!(fits, text.origin => first, "a quote is not closed within the limit of {} MiB", MAX_ITEM >> 20);
                word.push_str(text.take_bytes(length));
                if close.is_some() {
                    break;
                }
                word.push('\n');
                ensure!(text.advance()?, text.origin => first, "a quote is not closed");
            }
            text.take_bytes(1);
            // Writers that do not escape leave a bare `&`, which stands for itself.
            if let Ok(std::borrow::Cow::Owned(plain)) = quick_xml::escape::unescape(word) {
                *word = plain;
            }
        }
        plain => word.push_str(plain),
    }
    Ok(Token::Word)
}

/// The keys that identify a node or an edge.
const KEYS: [&str; 5] = ["id", "label", "name", "source", "target"];

pub(super) fn list_edges(mut text: Text, edges: &mut Edges) -> Result<Labels> {
    let (mut key, mut value, mut item) = (String::new(), String::new(), String::new());
    let (mut nodes, mut found) = (Declared::new(edges), <[String; KEYS.len()]>::default());
    let (mut depth, mut graphs, mut in_graph, mut line) = (0usize, 0, false, 0);
    let mut attributes = Attributes::default();
    loop {
        match next(&mut text, &mut key)? {
            Token::End => break,
            Token::Open => return Err(text.error("a `[` has no key before it")),
            Token::Close => {
                ensure!(depth > 0, text, "a `]` closes nothing");
                depth -= 1;
                if depth == 1 && in_graph {
                    add(&item, &found, line, &mut nodes, &mut attributes, edges)?;
                }
                continue;
            }
            Token::Word => {}
        }
        match next(&mut text, &mut value)? {
            // A title may stand above the graph.
            Token::Word
                if depth == 0
                    && value.eq_ignore_ascii_case("graph")
                    && text.find_word()?
                    && text.line().starts_with('[') =>
            {
                text.take_bytes(1);
                (depth, in_graph, graphs) = (1, true, graphs + 1);
            }
            Token::Word => {
                if let Some(slot) =
                    KEYS.iter().position(|known| depth == 2 && key.eq_ignore_ascii_case(known))
                {
                    found[slot].clone_from(&value);
                } else if depth == 2 && in_graph && item == "edge" {
                    attributes.add(&key, &value, line, edges);
                } else if depth == 2 && in_graph && item == "node" {
                    edges.list.provenance.watch_vertex_attribute(&key);
                }
            }
            Token::Open => {
                key.make_ascii_lowercase();
                if depth == 0 {
                    in_graph = key == "graph";
                    graphs += usize::from(in_graph);
                } else if depth == 1 {
                    item.clone_from(&key);
                    found.iter_mut().for_each(String::clear);
                    line = text.number;
                }
                depth += 1;
            }
            Token::Close | Token::End => {
                return Err(text.error(format!("the key {} has no value", quote(&key))));
            }
        }
        ensure!(graphs < 2, text, "the file holds more than one graph");
    }
    ensure!(depth == 0, text, "the file ends before its last `]`");
    attributes.finish(edges);
    nodes.finish(edges)
}

fn add(
    item: &str,
    found: &[String; KEYS.len()],
    line: u32,
    nodes: &mut Declared,
    attributes: &mut Attributes,
    edges: &mut Edges,
) -> Result<()> {
    let [id, label, name, source, target] = found;
    if item == "node" {
        ensure!(!id.is_empty(), edges.origin => line, "a node has no id");
        nodes.declare(id, edges, line)?;
        if let Some(label) = [label, name].into_iter().find(|label| !label.is_empty()) {
            nodes.label(label.clone());
        }
    } else if item == "edge" {
        ensure!(!source.is_empty() && !target.is_empty(), edges.origin => line, "an edge lacks its source or target");
        let weight = attributes.end_edge(line);
        nodes.ids.join([source, target], weight, line, edges)?;
    }
    Ok(())
}
