//! The edges of a file, with messages that name their lines.

use std::fmt::Display;

use perfecta::{EdgeList, LabelledGraph, Labels};

use crate::error::{Origin, Result, ensure};
use crate::options::ReadOptions;
use crate::text::Text;
use crate::weight::Weight;

pub(crate) struct Edges {
    pub origin: Origin,
    pub list: EdgeList,
    pub options: ReadOptions,
}

impl Edges {
    pub fn new(origin: &Origin, options: &ReadOptions) -> Self {
        let mut list = EdgeList::default();
        list.provenance.file = Some(origin.path.display().to_string()).filter(|file| !file.is_empty());
        Self { origin: origin.clone(), list, options: options.clone() }
    }

    #[inline]
    pub fn push(&mut self, [u, v]: [u32; 2], mut weight: f64, line: u32) -> Result<()> {
        if !weight.is_finite() {
            self.refuse_weights(line, format_args!("an edge weight must be a finite number, not {weight}"));
            weight = 1.0;
        }
        self.list.push(u as usize, v as usize, weight, line).map_err(|error| self.origin.error(line, error))
    }

    /// Records a fault that only a model with weights will meet.
    #[cold]
    pub fn refuse_weights(&mut self, line: u32, fault: impl Display) {
        if self.list.refusal().is_none() {
            self.list.refuse_weights(self.origin.say(line, fault));
        }
    }

    /// Records where the weights are, if anywhere, in a format that does not name them.
    pub fn take_unnamed_weights(&mut self, source: Option<&str>) {
        if let Err(fault) = self.options.weight.choose(&[], self.origin.spelling) {
            self.refuse_weights(0, fault);
        }
        self.list.provenance.weights = source.map(String::from);
    }

    pub fn finish(self, labels: Labels, notes: &mut Vec<String>) -> Result<LabelledGraph> {
        let Self { origin, mut list, options } = self;
        if options.weight == Weight::None {
            list.forget_weights();
        }
        if options.diagonal.is_none() || list.provenance.weights.is_none() {
            notes.extend(list.note().map(|note| origin.say(0, note)));
        }
        let graph = list.finish(labels, |conflict| match conflict.lines {
            [first, line] if first != line => {
                origin.say(line, format!("{conflict} (first listed on line {first})"))
            }
            [_, line] => origin.say(line, conflict),
        });
        graph.map_err(|error| origin.error(0, error))
    }
}

/// The column of a vertex that is numbered from 1 among `count`.
#[inline]
pub(crate) fn numbered_vertex(text: &Text, word: Option<&str>, count: usize) -> Result<u32> {
    let vertex: usize = text.parse(word, "a vertex number")?;
    ensure!((1..=count).contains(&vertex), text, "vertex {vertex} is not among the declared 1 to {count}");
    Ok(vertex as u32 - 1)
}

/// Checks the sizes that a header claims. Many files list each edge in both directions.
pub(crate) fn check_declared(vertices: u128, listings: u128) -> perfecta::Result<()> {
    let most = perfecta::limits::MAX_EDGES as u128;
    perfecta::limits::check_graph_size(vertices, if listings <= 2 * most { 0 } else { listings })
}
