//! Bayesian networks in the interchange format BIF, as pgmpy, pyAgrum and bnlearn write it.

mod scanner;
mod table;

use perfecta::limits::{MAX_TABLE_ENTRIES, MAX_VALUES};
use perfecta::{FactorGraph, Labels, Model};
use rustc_hash::FxHashMap;
use scanner::Scanner;
use table::Table;

use crate::error::{Result, ensure, quote};
use crate::text::Text;

/// Whether a line declares the states of a variable.
pub(super) fn is_declaration(line: &str) -> bool {
    line.split_once("discrete").is_some_and(|(before, after)| {
        before.trim_end().ends_with("type") && after.trim_start().starts_with('[')
    })
}

struct Node {
    label: String,
    states: Labels,
    line: u32,
    /// The parents and the entries of its table, once that has been read.
    table: Option<(Vec<usize>, Vec<f64>)>,
}

struct Network {
    scanner: Scanner,
    nodes: Vec<Node>,
    places: FxHashMap<String, usize>,
    entries: usize,
}

pub(super) fn read(text: Text) -> Result<Model> {
    text.allowance.expect_table();
    let mut network =
        Network { scanner: Scanner { text }, nodes: Vec::new(), places: FxHashMap::default(), entries: 0 };
    while let Some(next) = network.scanner.peek()? {
        ensure!(next != '<', network.scanner, "this is XMLBIF, which is not read; save the network as BIF");
        if network.scanner.keyword("network")? {
            network.read_heading()?;
        } else if network.scanner.keyword("variable")? {
            network.read_variable()?;
        } else if network.scanner.keyword("probability")? {
            network.read_probability()?;
        } else {
            return Err(network.scanner.unexpected("`network`, `variable` or `probability`"));
        }
    }
    network.build()
}

impl Network {
    fn read_heading(&mut self) -> Result<()> {
        let scanner = &mut self.scanner;
        if scanner.peek()? != Some('{') {
            scanner.name("the network's name", &['{'])?;
        }
        scanner.expect('{')?;
        while scanner.keyword("property")? {
            scanner.skip_property()?;
        }
        scanner.expect('}')
    }

    fn read_variable(&mut self) -> Result<()> {
        let scanner = &mut self.scanner;
        let label = scanner.name("a variable's name", &['{'])?;
        let line = scanner.text.number;
        let is_new = self.places.insert(label.clone(), self.nodes.len()).is_none();
        ensure!(is_new, scanner, "the variable {} is declared twice", quote(&label));
        let mut states = None;
        scanner.expect('{')?;
        while !scanner.accept('}')? {
            if scanner.keyword("property")? {
                scanner.skip_property()?;
            } else if states.is_none() && scanner.keyword("type")? {
                states = Some(read_states(scanner)?);
            } else {
                return Err(scanner.unexpected("one `type`, a `property` or `}`"));
            }
        }
        let states = states.ok_or_else(|| scanner.error(format!("{} has no type", quote(&label))))?;
        self.nodes.push(Node { label, states, line, table: None });
        Ok(())
    }

    fn read_probability(&mut self) -> Result<()> {
        let Self { scanner, nodes, places, entries } = self;
        scanner.expect('(')?;
        let mut names = vec![scanner.name("a variable's name", &['|', ',', ')'])?];
        scanner.accept('|')?;
        names.extend(scanner.list("a parent's name", ')', nodes.len())?);
        let mut scope = Vec::new();
        for name in &names {
            let undeclared = || scanner.error(format!("no variable {} has been declared", quote(name)));
            scope.push(*places.get(name).ok_or_else(undeclared)?);
        }
        let child = &nodes[scope[0]];
        ensure!(child.table.is_none(), scanner, "{} has two tables", quote(&child.label));
        let size = scope.iter().fold(1usize, |size, &v| size.saturating_mul(nodes[v].states.len()));
        *entries = entries.saturating_add(size);
        ensure!(
            *entries <= MAX_TABLE_ENTRIES,
            scanner,
            "the tables are past the limit of {MAX_TABLE_ENTRIES} entries"
        );
        let parents = scope[1..].iter().map(|&v| (nodes[v].label.as_str(), &nodes[v].states)).collect();
        let table = Table { label: &child.label, values: child.states.len(), parents }.read(scanner)?;
        nodes[scope[0]].table = Some((scope[1..].to_vec(), table));
        Ok(())
    }

    fn build(self) -> Result<Model> {
        let origin = &self.scanner.text.origin;
        if let Some(node) = self.node_on_cycle() {
            return Err(origin.error(node.line, format!("{} is its own ancestor", quote(&node.label))));
        }
        let states: Vec<Labels> = self.nodes.iter().map(|node| node.states.clone()).collect();
        let labels = Labels::named(self.nodes.iter().map(|node| node.label.clone()).collect())?;
        let mut graph = FactorGraph::with_states(labels, &states).map_err(|error| origin.error(0, error))?;
        for (v, Node { label, line, table, .. }) in self.nodes.into_iter().enumerate() {
            let missing = || origin.error(line, format!("{} has no `probability` block", quote(&label)));
            let (mut scope, entries) = table.ok_or_else(missing)?;
            scope.push(v);
            graph.add_table(&scope, &entries).map_err(|error| origin.error(line, error))?;
        }
        graph.build().map_err(|error| origin.error(0, error))
    }

    /// A depth-first search along the parents.
    fn node_on_cycle(&self) -> Option<&Node> {
        let parents = |v: usize| self.nodes[v].table.as_ref().map_or(&[][..], |(parents, _)| parents).iter();
        let mut is_seen = vec![false; self.nodes.len()];
        let mut is_open = is_seen.clone();
        let mut path = Vec::new();
        let mut roots = 0..self.nodes.len();
        let mut next = roots.next();
        while let Some(v) = next {
            if is_open[v] {
                return Some(&self.nodes[v]);
            }
            if !std::mem::replace(&mut is_seen[v], true) {
                is_open[v] = true;
                path.push((v, parents(v)));
            }
            next = loop {
                let Some((own, rest)) = path.last_mut() else { break roots.next() };
                if let Some(&parent) = rest.next() {
                    break Some(parent);
                }
                is_open[*own] = false;
                path.pop();
            };
        }
        None
    }
}

/// Reads `discrete [ 2 ] { yes, no };`.
fn read_states(scanner: &mut Scanner) -> Result<Labels> {
    if !scanner.keyword("discrete")? {
        return Err(scanner.unexpected("`discrete`"));
    }
    scanner.expect('[')?;
    let (count, _): (usize, _) = scanner.number("the number of states")?;
    ensure!(
        (1..=MAX_VALUES).contains(&count),
        scanner,
        "a variable has from 1 to {MAX_VALUES} states, not {count}"
    );
    scanner.expect(']')?;
    scanner.expect('{')?;
    let mut names = scanner.list("a state's name", '}', MAX_VALUES)?;
    // The oldest files have no commas.
    if let ([all], 2..) = (&names[..], count) {
        names = all.split_whitespace().map(Into::into).collect();
    }
    ensure!(names.len() == count, scanner, "{count} states are announced, but {} are named", names.len());
    scanner.accept(';')?;
    Labels::named(names).map_err(|error| scanner.error(error))
}
