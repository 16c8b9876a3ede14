//! GraphML and GEXF, read as a stream of XML events.

use std::borrow::Cow;
use std::io::Read;

use perfecta::Labels;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::attributes::Attributes;
use super::declared::Declared;
use crate::edges::Edges;
use crate::error::{Result, ensure, quote};
use crate::limits::{MAX_DEPTH, MAX_ITEM};
use crate::text::Text;

const MAX_KEYS: usize = 1000;

/// What the text of the open element means.
enum Content {
    /// The value of the edge's attribute of this name.
    Attribute(String),
    /// The default of the last key.
    Default,
    NodeName,
}

/// The declaration of an attribute of edges.
struct Key {
    id: String,
    name: String,
    default: Option<String>,
}

struct Parser<'a> {
    edges: &'a mut Edges,
    nodes: Declared,
    attributes: Attributes,
    line: u32,
    is_gexf: bool,
    keys: Vec<Key>,
    name_key: Option<String>,
    /// Whether the open declarations are for edges.
    declares_for_edges: bool,
    /// Whether the open node has an id such as `n7`, which igraph makes up while it keeps the name as data.
    in_numbered_node: bool,
    /// The line of the open edge.
    edge: Option<u32>,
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
        attributes: Attributes::default(),
        line: 0,
        is_gexf: false,
        keys: Vec::new(),
        name_key: None,
        declares_for_edges: false,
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
    parser.attributes.finish(parser.edges);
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
            root if self.depth == 1 => {
                let is_known = ["graphml", "gexf"].contains(&root);
                ensure!(is_known, self, "expected GraphML or GEXF, but the root element is {}", quote(root));
                self.is_gexf = root == "gexf";
                self.attributes.has_default_weight = self.is_gexf;
            }
            "graph" => {
                self.graphs += 1;
                ensure!(self.graphs == 1, self, "the file holds several graphs, or nested ones");
            }
            "hyperedge" => return Err(self.error("hyperedges are not read")),
            "key" => {
                let owner = self.attribute(element, "for")?;
                self.declares_for_edges = matches!(owner.as_deref(), None | Some("edge" | "all"));
                let name = self.attribute(element, "attr.name")?;
                if owner.as_deref() == Some("node")
                    && name.is_some_and(|name| name.eq_ignore_ascii_case("name"))
                {
                    self.name_key = Some(self.required(element, "id")?.into());
                }
                self.declare_key(element, "attr.name")?;
            }
            "attributes" => {
                self.declares_for_edges = self.attribute(element, "class")?.as_deref() == Some("edge")
            }
            "attribute" if self.is_gexf => self.declare_key(element, "title")?,
            "default" if self.declares_for_edges => self.content = Some(Content::Default),
            "node" => {
                let id = self.required(element, "id")?;
                self.in_numbered_node =
                    id.strip_prefix('n').is_some_and(|number| number.parse::<u32>().is_ok());
                self.nodes.declare(&id, self.edges, self.line)?;
                if let Some(label) = self.attribute(element, "label")?.filter(|_| self.is_gexf) {
                    self.nodes.label(label.into());
                }
            }
            "edge" => {
                ensure!(self.edge.is_none(), self, "an edge begins inside another");
                let ends = [self.required(element, "source")?, self.required(element, "target")?];
                self.ends.iter_mut().zip(ends).for_each(|(own, end)| (*end).clone_into(own));
                self.edge = Some(self.line);
                if let Some(weight) = self.attribute(element, "weight")? {
                    self.attributes.add("weight", &weight, self.line, self.edges);
                }
            }
            "attvalue" if self.edge.is_some() => {
                let key = self.attribute(element, "for")?.map_or_else(|| self.required(element, "id"), Ok)?;
                let value = self.required(element, "value")?;
                self.attributes.add(&self.name_of(&key), &value, self.line, self.edges);
            }
            "data" => {
                let key = self.required(element, "key")?;
                if self.edge.is_some() {
                    self.content = Some(Content::Attribute(self.name_of(&key)));
                } else if self.in_numbered_node && self.name_key.as_deref() == Some(&key) {
                    self.content = Some(Content::NodeName);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn declare_key(&mut self, element: &BytesStart, name_attribute: &str) -> Result<()> {
        if self.declares_for_edges {
            ensure!(self.keys.len() < MAX_KEYS, self, "the edges' keys are past the limit of {MAX_KEYS}");
            let id = self.required(element, "id")?;
            let name = self.attribute(element, name_attribute)?.unwrap_or_else(|| id.clone());
            self.keys.push(Key { id: id.into(), name: name.into(), default: None });
        } else if let Some(name) = self.attribute(element, name_attribute)? {
            self.edges.list.provenance.watch_vertex_attribute(&name);
        }
        Ok(())
    }

    fn name_of(&self, id: &str) -> String {
        self.keys.iter().find(|key| key.id == id).map_or(id, |key| &key.name).into()
    }

    fn end(&mut self, name: &str) -> Result<()> {
        self.depth = self.depth.saturating_sub(1);
        let text = std::mem::take(&mut self.text);
        match (self.content.take(), self.edge, self.keys.last_mut()) {
            (Some(Content::Attribute(name)), Some(line), _) => {
                self.attributes.add(&name, &text, line, self.edges)
            }
            (Some(Content::Default), _, Some(key)) => key.default = Some(text),
            (Some(Content::NodeName), ..) => self.nodes.label(text),
            _ => {}
        }
        match name {
            "key" | "attributes" => self.declares_for_edges = false,
            "node" => self.in_numbered_node = false,
            "edge" => {
                if let Some(line) = self.edge.take() {
                    for key in &self.keys {
                        if let Some(default) = &key.default {
                            self.attributes.add(&key.name, default, line, self.edges);
                        }
                    }
                    let weight = self.attributes.end_edge(line);
                    self.nodes.ids.join([&self.ends[0], &self.ends[1]], weight, line, self.edges)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
