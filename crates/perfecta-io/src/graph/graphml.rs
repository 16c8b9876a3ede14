//! GraphML, read as a stream of XML events.

use perfecta::Labels;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::Edges;
use super::vertices::Declared;
use crate::error::{Result, ensure, quote};
use crate::text::Text;

/// What the text of the open element means.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Weight,
    DefaultWeight,
    Name,
}

struct Parser<'a> {
    edges: &'a mut Edges,
    nodes: Declared,
    line: u32,
    weight_keys: Vec<String>,
    name_key: Option<String>,
    default_weight: f64,
    in_weight_key: bool,
    /// Whether the open node has an id such as `n7`, which igraph makes up while it keeps the name as data.
    in_numbered_node: bool,
    edge: Option<([u32; 2], f64, u32)>,
    content: Option<Content>,
    text: String,
    graphs: usize,
    depth: usize,
}

pub(super) fn list_edges(text: Text, edges: &mut Edges) -> Result<Labels> {
    let mut reader = quick_xml::Reader::from_reader(text);
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser {
        edges,
        nodes: Declared::new(),
        line: 0,
        weight_keys: Vec::new(),
        name_key: None,
        default_weight: 1.0,
        in_weight_key: false,
        in_numbered_node: false,
        edge: None,
        content: None,
        text: String::new(),
        graphs: 0,
        depth: 0,
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        if event.is_err() {
            reader.get_ref().check_cancelled()?;
        }
        parser.line = reader.get_ref().number.saturating_add(1);
        match event.map_err(|error| parser.error(error))? {
            Event::Start(element) => parser.start(&element)?,
            Event::End(element) => parser.end(element.local_name().as_ref())?,
            Event::Text(text) if parser.content.is_some() => parser.text.push_str(&text),
            Event::CData(text) if parser.content.is_some() => parser.text.push_str(&text),
            Event::GeneralRef(name) if parser.content.is_some() => {
                let entity = format!("&{};", &*name);
                let plain = quick_xml::escape::unescape(&entity).map_err(|error| parser.error(error))?;
                parser.text.push_str(&plain);
            }
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(parser.depth == 0, parser, "the file ends before its closing tags");
    parser.nodes.finish(parser.edges)
}

impl Parser<'_> {
    fn error(&self, message: impl std::fmt::Display) -> crate::Error {
        self.edges.origin.error(self.line, message)
    }

    fn attribute(&self, element: &BytesStart, name: &str) -> Result<Option<String>> {
        let attribute = element.try_get_attribute(name).map_err(|error| self.error(error))?;
        let value =
            attribute.map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0).map(String::from));
        value.transpose().map_err(|error| self.error(error))
    }

    fn required(&self, element: &BytesStart, name: &str) -> Result<String> {
        self.attribute(element, name)?.ok_or_else(|| self.error(format!("the element has no `{name}`")))
    }

    fn start(&mut self, element: &BytesStart) -> Result<()> {
        self.depth += 1;
        match element.local_name().as_ref() {
            "graph" => {
                self.graphs += 1;
                ensure!(self.graphs == 1, self, "the file holds several graphs, or nested ones");
            }
            "hyperedge" => return Err(self.error("hyperedges are not read")),
            "key" => {
                let (id, owner) = (self.required(element, "id")?, self.attribute(element, "for")?);
                let name = self.attribute(element, "attr.name")?.unwrap_or_else(|| id.clone()).to_lowercase();
                self.in_weight_key =
                    name == "weight" && matches!(owner.as_deref(), None | Some("edge" | "all"));
                if self.in_weight_key {
                    ensure!(self.weight_keys.len() < 16, self, "too many keys are named `weight`");
                    self.weight_keys.push(id);
                } else if name == "name" && owner.as_deref() == Some("node") {
                    self.name_key = Some(id);
                }
            }
            "default" if self.in_weight_key => self.content = Some(Content::DefaultWeight),
            "node" => {
                let id = self.required(element, "id")?;
                self.in_numbered_node =
                    id.strip_prefix('n').is_some_and(|number| number.parse::<u32>().is_ok());
                self.nodes.declare(&id, self.edges, self.line)?;
            }
            "edge" => {
                ensure!(self.edge.is_none(), self, "an edge begins inside another");
                let mut ends = [0; 2];
                for (end, name) in ends.iter_mut().zip(["source", "target"]) {
                    *end = self.nodes.mention(&self.required(element, name)?, self.edges, self.line)?;
                }
                self.edge = Some((ends, self.default_weight, self.line));
            }
            "data" => {
                let key = self.required(element, "key")?;
                if self.edge.is_some() && (key == "weight" || self.weight_keys.contains(&key)) {
                    self.content = Some(Content::Weight);
                } else if self.in_numbered_node && self.name_key == Some(key) {
                    self.content = Some(Content::Name);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &str) -> Result<()> {
        self.depth = self.depth.saturating_sub(1);
        let text = std::mem::take(&mut self.text);
        let weight =
            || text.trim().parse().map_err(|_| format!("the weight {} is not a number", quote(&text)));
        match (self.content.take(), &mut self.edge) {
            (Some(Content::Weight), Some((_, own, line))) => {
                *own = weight().map_err(|error| self.edges.origin.error(*line, error))?
            }
            (Some(Content::DefaultWeight), _) => {
                self.default_weight = weight().map_err(|error| self.error(error))?
            }
            (Some(Content::Name), _) => self.nodes.label(text),
            _ => {}
        }
        match name {
            "key" => self.in_weight_key = false,
            "node" => self.in_numbered_node = false,
            "edge" => {
                self.edge.take().map_or(Ok(()), |(ends, weight, line)| self.edges.push(ends, weight, line))?
            }
            _ => {}
        }
        Ok(())
    }
}
