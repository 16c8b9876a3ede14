//! Graph files.

mod declared;
mod dimacs;
mod edge_list;
mod gml;
mod graphml;
pub(crate) mod market;
mod names;

use std::path::Path;

use perfecta::EdgeList;
use perfecta::{LabelledGraph, Labels};

use crate::error::{Origin, Result, ensure};
use crate::reader::{Kind, Reader};
use crate::table::{Need, Table};
use crate::text::{Records, Text};

impl Reader {
    /// The graph that a generator such as `torus:64x64` makes, or that a file holds.
    ///
    /// A generator's name wins over a file of the same name, which can be given as `./petersen`.
    pub fn graph(&mut self, name: impl AsRef<Path>) -> Result<LabelledGraph> {
        let path = name.as_ref();
        if let Some(text) = path.to_str() {
            let is_misspelt =
                text.find(':').is_some_and(|colon| colon > 1) && !text.contains(['/', '\\', '.']);
            let is_file = || path.exists() || self.provided(path).is_some();
            if LabelledGraph::is_generator(text) || is_misspelt && !is_file() {
                return Ok(LabelledGraph::generate(text)?);
            }
        }
        self.graph_file(path)
    }

    /// Reads DIMACS, Matrix Market, GML, GraphML, an edge list or an adjacency matrix, whichever the file holds.
    pub fn graph_file(&mut self, path: impl AsRef<Path>) -> Result<LabelledGraph> {
        let input = self.open(path.as_ref())?;
        let mut edges = Edges::new(&input.origin);
        let labels = if input.kind == Kind::Npy {
            Table::from_npy(input, Need::Square)?.square()?.list_edges(&mut edges)?
        } else {
            self.list_edges(Text::new(input)?, &mut edges)?
        };
        ensure!(!labels.is_empty(), edges.origin => 0, "the file holds no vertices");
        self.control.check()?;
        edges.finish(labels, &mut self.notes)
    }

    fn list_edges(&mut self, text: Text, edges: &mut Edges) -> Result<Labels> {
        let extension = text.origin.extension();
        let first = text.head().find(|line| !line.starts_with('#')).unwrap_or_default();
        let starts =
            |prefix: &str| first.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        ensure!(
            !starts("*vertices") && !starts("*network") && !starts("{") && !first.ends_with('{'),
            text.origin => 0,
            "Pajek, DOT and JSON graphs are not read; save an edge list, GML or GraphML"
        );
        if market::is_market(&text) {
            market::list_edges(text, edges)
        } else if extension == "graphml" || ["<?xml", "<graphml", "<!"].into_iter().any(starts) {
            graphml::list_edges(text, edges)
        } else if extension == "gml" || gml::is_gml(&text) {
            gml::list_edges(text, edges)
        } else if extension == "col" || text.head().any(dimacs::is_problem_line) {
            dimacs::list_edges(text, edges)
        } else {
            let records = Records::new(text, 0)?;
            if edge_list::is_matrix(&records) {
                let matrix = Table::from_records(records, Need::Square).and_then(Table::square);
                matrix.map_err(edge_list::explain_matrix)?.list_edges(edges)
            } else {
                edge_list::list_edges(records, edges, &mut self.notes)
            }
        }
    }
}

/// The edges of a file, with messages that name their lines.
pub(crate) struct Edges {
    origin: Origin,
    list: EdgeList,
}

impl Edges {
    pub fn new(origin: &Origin) -> Self {
        Self { origin: origin.clone(), list: EdgeList::default() }
    }

    #[inline]
    pub fn push(&mut self, [u, v]: [u32; 2], weight: f64, line: u32) -> Result<()> {
        self.list.push(u as usize, v as usize, weight, line).map_err(|error| self.origin.error(line, error))
    }

    pub fn mark_as_matrix(&mut self) {
        self.list.mark_as_matrix();
    }

    pub fn finish(self, labels: Labels, notes: &mut Vec<String>) -> Result<LabelledGraph> {
        let Self { origin, list } = self;
        notes.extend(list.note().map(|note| origin.say(0, note)));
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
fn numbered_vertex(text: &Text, word: Option<&str>, count: usize) -> Result<u32> {
    let vertex: usize = text.parse(word, "a vertex number")?;
    ensure!((1..=count).contains(&vertex), text, "vertex {vertex} is not among the declared 1 to {count}");
    Ok(vertex as u32 - 1)
}

/// Checks the sizes that a header claims. Many files list each edge in both directions.
fn check_declared(vertices: u128, listings: u128) -> perfecta::Result<()> {
    let most = perfecta::limits::MAX_EDGES as u128;
    perfecta::limits::check_graph_size(vertices, if listings <= 2 * most { 0 } else { listings })
}
