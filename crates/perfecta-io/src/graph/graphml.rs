//! GraphML, read as a stream of XML events.

use std::borrow::Cow;
use std::io::Read;

use perfecta::Labels;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::Edges;
use super::declared::Declared;
use crate::error::{Result, ensure, quote};
use crate::limits::{MAX_DEPTH, MAX_ITEM};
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
    /// The weight and the line of the open edge.
    edge: Option<(f64, u32)>,
    ends: [String; 2],
    content: Option<Content>,
    text: String,
    graphs: usize,
    depth: usize,
}

pub(super) fn list_edges(text: Text, edges: &mut Edges) -> Result<Labels> {
    let mut reader = quick_xml::Reader::from_reader(text.take(0));
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser {
        nodes: Declared::new(edges),
        edges,
        line: 0,
        weight_keys: Vec::new(),
        name_key: None,
        default_weight: 1.0,
        in_weight_key: false,
        in_numbered_node: false,
        edge: None,
        ends: Default::default(),
        content: None,
        text: String::new(),
        graphs: 0,
        depth: 0,
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_ITEM.saturating_sub(parser.text.len()) as u64);
        let event = reader.read_event_into(&mut buffer);
        reader.get_mut().get_mut().check_stream()?;
        parser.line = reader.get_ref().get_ref().number.saturating_add(1);
        ensure!(
            reader.get_ref().limit() > 0,
            parser,
            "a tag or a text is past the limit of {} MiB",
            MAX_ITEM >> 20
        );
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

    fn attribute<'a>(&self, element: &'a BytesStart, name: &str) -> Result<Option<Cow<'a, str>>> {
        let attribute = element.try_get_attribute(name).map_err(|error| self.error(error))?;
        let value = attribute.map(|attribute| attribute.normalized_value(XmlVersion::Implicit1_0));
        value.transpose().map_err(|error| self.error(error))
    }

    fn required<'a>(&self, element: &'a BytesStart, name: &str) -> Result<Cow<'a, str>> {
        self.attribute(element, name)?.ok_or_else(|| self.error(format!("the element has no `{name}`")))
    }

    fn start(&mut self, element: &BytesStart) -> Result<()> {
        self.depth += 1;
        ensure!(self.depth <= MAX_DEPTH, self, "the elements are nested past the limit of {MAX_DEPTH}");
        // The parser keeps the names of all open elements.
        ensure!(element.name().as_ref().len() <= 1024, self, "the name of an element is too long");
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
                    self.weight_keys.push(id.into());
                } else if name == "name" && owner.as_deref() == Some("node") {
                    self.name_key = Some(id.into());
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
                let ends = [self.required(element, "source")?, self.required(element, "target")?];
                self.ends.iter_mut().zip(ends).for_each(|(own, end)| (*end).clone_into(own));
                self.edge = Some((self.default_weight, self.line));
            }
            "data" => {
                let key = self.required(element, "key")?;
                if self.edge.is_some()
                    && (key == "weight" || self.weight_keys.iter().any(|known| *known == key))
                {
                    self.content = Some(Content::Weight);
                } else if self.in_numbered_node && self.name_key.as_deref() == Some(&key) {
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
            (Some(Content::Weight), Some((own, line))) => {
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
                if let Some((weight, line)) = self.edge.take() {
                    self.nodes.ids.join([&self.ends[0], &self.ends[1]], weight, line, self.edges)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
