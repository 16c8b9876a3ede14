//! What was read, in the words of a closing line.

use perfecta::{LabelledGraph, Model};

use crate::reader::Reader;

/// The content of the file that gave a model its structure.
pub(crate) enum Content {
    Graph(LabelledGraph),
    /// A whole model, in the format of this name.
    Model(&'static str),
}

impl Reader {
    /// Words what was read for the model, for [`Reader::summary`]. A generated graph needs no words.
    pub fn summarize(&mut self, model: &Model, uses_weights: bool) {
        let mut parts = Vec::new();
        match self.content.take() {
            None => return,
            Some(Content::Model(format)) => {
                parts.push(format!("{format} with {}", count(model.labels().len(), "variable", "variables")));
            }
            Some(Content::Graph(graph)) => {
                parts.push(count(graph.labels().len(), "vertex", "vertices"));
                parts.push(count(graph.graph().edge_count(), "edge", "edges"));
                parts.push(match &graph.provenance().weights {
                    Some(source) if uses_weights => format!("weights from {source}"),
                    Some(_) => "weights not used".into(),
                    None => "no weights".into(),
                });
            }
        }
        parts.extend(coding(model));
        self.summary = Some(parts.join(", "));
    }

    /// The vertices, the edges, where the weights came from and the values, if a file gave the model.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }
}

fn count(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

/// The values of the variables in words, if all have the same.
pub fn coding(model: &Model) -> Option<String> {
    let variables = 0..model.labels().len();
    let values = model.values(variables.clone().next()?);
    let is_same = |own: &[i32]| std::ptr::eq(own, values) || own == values;
    match values {
        _ if model.columns().has_names() => None,
        _ if !variables.map(|variable| model.values(variable)).all(is_same) => None,
        [low, high] => Some(format!("values {low} and {high}")),
        _ => Some(format!("values {} to {}", values.iter().min()?, values.iter().max()?)),
    }
}
