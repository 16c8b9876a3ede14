//! The vertices of a format that declares them, before or after the edges that use them.

use perfecta::Labels;

use super::names::{Names, arrange, compact};
use crate::edges::Edges;
use crate::error::{Result, ensure, quote};
use crate::label::canonical_all;
use crate::limits::NO_ROOM;

pub(super) struct Declared {
    /// It lists the edges too.
    pub ids: Names,
    /// By index, as far as the last that was declared.
    is_declared: Vec<bool>,
    order: Vec<u32>,
    labels: Vec<String>,
}

impl Declared {
    pub fn new(edges: &Edges) -> Self {
        Self {
            ids: Names::new(&edges.origin),
            is_declared: Vec::new(),
            order: Vec::new(),
            labels: Vec::new(),
        }
    }

    pub fn declare(&mut self, id: &str, edges: &Edges, line: u32) -> Result<()> {
        let index = self.ids.index(id, line)?;
        let fits = self.order.try_reserve(1).and(self.labels.try_reserve(1)).is_ok();
        ensure!(fits, edges.origin => line, "{NO_ROOM}");
        self.is_declared.resize(self.ids.len(), false);
        let is_new = !std::mem::replace(&mut self.is_declared[index as usize], true);
        ensure!(is_new, edges.origin => line, "the node {} is declared twice", quote(id));
        self.order.push(index);
        Ok(())
    }

    /// Labels the node that was declared last.
    pub fn label(&mut self, label: String) {
        if self.labels.len() + 1 == self.order.len() {
            self.labels.push(label);
        }
    }

    /// The nodes' labels if each has one of its own, and otherwise their ids.
    pub fn finish(mut self, edges: &mut Edges) -> Result<Labels> {
        self.ids.flush(edges)?;
        let (mut ids, lines) = self.ids.into_strings()?;
        self.is_declared.resize(ids.len(), false);
        if let Some(index) = self.is_declared.iter().position(|is_declared| !is_declared) {
            let fault = format!("an edge ends at {}, which is no node's id", quote(&ids[index]));
            return Err(edges.origin.error(lines[index], fault));
        }
        arrange(edges, &self.order, ids.len());
        if self.labels.len() == ids.len() {
            let labels = canonical_all(self.labels).map_err(|error| edges.origin.error(0, error))?;
            if let Ok(labels) = compact(labels) {
                return Ok(labels);
            }
        }
        Ok(compact(self.order.iter().map(|&index| std::mem::take(&mut ids[index as usize])).collect())?)
    }
}
