//! The named attributes of edges, among which the weights are found.
//!
//! Which attribute holds the weights is known only at the end of the file. So each edge takes the one that fits
//! best among its own, and the end checks that this was the same on all.

use crate::edges::Edges;
use crate::error::quote;
use crate::weight::Weight;

const MAX_NAMES: usize = 256;

struct Attribute {
    name: String,
    rank: Option<usize>,
    holds_numbers: bool,
    /// Whether the open edge has it.
    is_present: bool,
    /// The line of the first edge that lacks it.
    first_absent: Option<u32>,
    /// The line and the text of its first value that is not a number.
    first_word: Option<(u32, String)>,
}

#[derive(Default)]
pub(super) struct Attributes {
    /// Whether the format says that an edge without a `weight` has the weight 1.
    pub has_default_weight: bool,
    known: Vec<Attribute>,
    first_edge: Option<u32>,
    /// The rank and the value of the open edge's weight.
    best: Option<(usize, f64)>,
}

impl Attributes {
    /// Gives the open edge an attribute, unless it has that one already.
    pub fn add(&mut self, name: &str, value: &str, line: u32, edges: &mut Edges) {
        let place = self.known.iter().position(|known| known.name == name).unwrap_or(self.known.len());
        if place == MAX_NAMES {
            return edges
                .refuse_weights(line, format_args!("the edges have more than {MAX_NAMES} attributes"));
        }
        if place == self.known.len() {
            self.known.push(Attribute {
                name: name.into(),
                rank: edges.options.weight.rank(name),
                holds_numbers: false,
                is_present: false,
                first_absent: self.first_edge,
                first_word: None,
            });
        }
        let attribute = &mut self.known[place];
        if std::mem::replace(&mut attribute.is_present, true) {
            return;
        }
        let Some(number) = value.trim().parse::<f64>().ok().filter(|number| number.is_finite()) else {
            attribute.first_word.get_or_insert_with(|| (line, quote(value)));
            return;
        };
        attribute.holds_numbers = true;
        if let Some(rank) = attribute.rank.filter(|&rank| self.best.is_none_or(|(best, _)| rank < best)) {
            self.best = Some((rank, number));
        }
    }

    /// Gives the open edge the entries of a Python dictionary, such as `{'weight': np.int64(2), 'color': 'red'}`.
    pub fn add_dictionary(&mut self, text: &str, line: u32, edges: &mut Edges) {
        let mut depth = 0;
        let mut open_quote = None;
        let ends_entry = |symbol: char| {
            match (open_quote, symbol) {
                (Some(quote), _) => open_quote = open_quote.filter(|_| symbol != quote),
                (None, '\'' | '"') => open_quote = Some(symbol),
                (None, '(' | '[' | '{') => depth += 1,
                (None, ')' | ']' | '}') => depth -= 1,
                (None, _) => return symbol == ',' && depth == 0,
            }
            false
        };
        let Some(entries) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) else {
            return edges
                .refuse_weights(line, format_args!("expected a dictionary, but found {}", quote(text)));
        };
        for (name, value) in entries.split(ends_entry).filter_map(|entry| entry.split_once(':')) {
            let value = value.trim();
            let scalar = value.strip_prefix("np.").and_then(|call| call.strip_suffix(')')?.split_once('('));
            self.add(
                name.trim().trim_matches(['\'', '"']),
                scalar.map_or(value, |(_, inner)| inner),
                line,
                edges,
            );
        }
    }

    /// Ends the open edge, and returns its weight.
    pub fn end_edge(&mut self, line: u32) -> f64 {
        self.first_edge.get_or_insert(line);
        for attribute in &mut self.known {
            if !std::mem::take(&mut attribute.is_present) {
                attribute.first_absent.get_or_insert(line);
            }
        }
        self.best.take().map_or(1.0, |(_, weight)| weight)
    }

    /// Records where the weights came from, or why they cannot be used.
    pub fn finish(self, edges: &mut Edges) {
        let names: Vec<_> =
            self.known.iter().map(|known| (known.name.as_str(), known.holds_numbers)).collect();
        let spelling = edges.origin.spelling;
        let attribute = match edges.options.weight.choose(&names, spelling) {
            Ok(Some(place)) => &self.known[place],
            Ok(None) => return,
            Err(fault) => return edges.refuse_weights(0, fault),
        };
        let name = quote(&attribute.name);
        let is_alone = self.known.iter().filter(|known| known.rank.is_some()).count() == 1;
        let may_be_absent = self.has_default_weight && attribute.name == "weight" && is_alone;
        if let Some((line, word)) = &attribute.first_word {
            let fault = format!("the weight {word} is not a number; {}", Weight::advice(spelling));
            edges.refuse_weights(*line, fault);
        } else if let Some(line) = attribute.first_absent.filter(|_| !may_be_absent) {
            let fault = format!(
                "this edge has no {name}, but others have; give it one, or give {}",
                spelling.none("weight")
            );
            edges.refuse_weights(line, fault);
        }
        edges.list.provenance.weights = Some(format!("the attribute {name}"));
    }
}
