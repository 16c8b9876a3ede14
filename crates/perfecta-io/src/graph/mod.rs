//! Graph files.

mod attributes;
mod declared;
mod dimacs;
pub(crate) mod edge_list;
mod gml;
mod names;
mod xml;

use std::path::Path;

use perfecta::{LabelledGraph, Labels};

use crate::edges::Edges;
use crate::error::{Result, ensure};
use crate::market;
use crate::reader::{Kind, Reader};
use crate::summary::Content;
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
                return Ok(LabelledGraph::generate_under(text, &self.control)?);
            }
        }
        self.graph_file(path)
    }

    /// Reads DIMACS, Matrix Market, GML, GraphML, GEXF, an edge list or an adjacency matrix, whichever the file holds.
    pub fn graph_file(&mut self, path: impl AsRef<Path>) -> Result<LabelledGraph> {
        let input = self.open(path.as_ref())?;
        let mut edges = Edges::new(&input.origin, &self.options);
        let labels = if input.kind == Kind::Npy {
            Table::from_npy(input, Need::Square)?.square()?.list_edges(&mut edges)?
        } else {
            self.list_edges(Text::new(input)?, &mut edges)?
        };
        ensure!(!labels.is_empty(), edges.origin => 0, "the file holds no vertices");
        self.control.check()?;

        let graph = edges.finish(labels, &mut self.notes)?;
        self.content = Some(Content::Graph(graph.clone()));
        Ok(graph)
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
        } else if extension == "graphml" || ["<?xml", "<graphml", "<gexf", "<!"].into_iter().any(starts) {
            xml::list_edges(text, edges)
        } else if extension == "gml" || gml::is_gml(&text) {
            gml::list_edges(text, edges)
        } else if extension == "col" || text.head().any(dimacs::is_problem_line) {
            dimacs::list_edges(text, edges)
        } else {
            if text.head().any(|line| crate::model::coo::vartype(line).is_some()) {
                let fault =
                    "this is a model of dimod, with linear terms and a coding; read it as a model file";
                edges.refuse_weights(0, fault);
            }
            let is_terms = extension == "coo" || edges.list.refusal().is_some();
            let records = Records::new(text, 0)?;
            if !is_terms && edge_list::is_matrix(&records)? {
                let matrix = Table::from_records(records, Need::Square).and_then(Table::square);
                matrix.map_err(edge_list::explain_matrix)?.list_edges(edges)
            } else {
                edge_list::list_edges(records, edges, &mut self.notes)
            }
        }
    }
}
