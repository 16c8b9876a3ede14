//! The completed table, filled in the order in which its rows are drawn.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::{Group, Imputation, MISSING};
use crate::error::Result;
use crate::job::{Draws, PartReceipt, Receipt};
use crate::method::{Method, Tally};
use crate::model::{Rows, Values};
use crate::with_values;

/// The one detail of a part that says something of the law.
const GUARANTEE: &str = "guarantee";

pub(super) struct Output<'a> {
    imputation: &'a Imputation<'a>,
    values: Values,
    tally: Tally,
    /// The number of the table's rows that each method has served, with each guarantee.
    served: BTreeMap<(String, Option<String>), usize>,
}

impl<'a> Output<'a> {
    /// Takes the memory for `count` completions.
    pub fn new(imputation: &'a Imputation<'a>, count: u64) -> Result<Self> {
        let mut rows = imputation.model.columns().blank_rows(0);
        rows.reserve(count)?;
        let cells = count as usize * rows.columns();
        let mut values = rows.into_values();
        with_values!(&mut values, own => own.resize(cells, 0));
        Ok(Self { imputation, values, tally: Tally::default(), served: BTreeMap::new() })
    }

    /// Writes a group's completions in turn, given each cell by its completion and its variable.
    #[allow(clippy::unnecessary_cast)]
    fn put(&mut self, group: &Group, mut value: impl FnMut(usize, usize) -> i32) {
        let width = self.imputation.model.labels().len();
        let completions = self.imputation.completions as usize;
        let places = group.rows.iter().flat_map(|row| row * completions..(row + 1) * completions);
        for (completion, place) in places.enumerate() {
            with_values!(&mut self.values, cells => {
                let row = cells[place * width..][..width].iter_mut();
                row.enumerate().for_each(|(v, cell)| *cell = value(completion, v) as _);
            });
        }
    }

    /// Writes completions of which only the indices of the missing cells are given.
    pub fn put_drawn(&mut self, group: &Group, drawn: &[u16]) {
        let imputation = self.imputation;
        let answers = imputation.row(group.rows[0]);
        let mut used = 0;
        self.put(group, |_, v| {
            let is_missing = answers[v] == MISSING;
            let index = if is_missing { drawn[used] } else { answers[v] };
            used += usize::from(is_missing);
            imputation.model.values(v)[usize::from(index)]
        });
        if !drawn.is_empty() {
            *self.served.entry((Method::ELIMINATION.name().into(), None)).or_default() += group.rows.len();
        }
    }

    /// Writes completions that are the rows of a run.
    pub fn put_run(&mut self, group: &Group, Draws { rows, receipt }: Draws) {
        self.put(group, |completion, v| rows.get(completion, v));
        self.tally += Tally { corrections: receipt.corrections, handoffs: receipt.handoffs };
        let way = |part: &PartReceipt| (part.method.clone(), part[GUARANTEE].as_str().map(String::from));
        let mut ways: Vec<_> = receipt.parts.iter().map(way).collect();
        ways.sort_unstable();
        ways.dedup();
        ways.into_iter().for_each(|way| *self.served.entry(way).or_default() += group.rows.len());
    }

    pub fn finish(self, seed: u64) -> Draws {
        let rows = Rows::new(self.imputation.model.labels().len(), self.values).expect("whole rows");
        let part = |((method, guarantee), rows): ((String, Option<String>), usize)| {
            let mut details = Map::from_iter([("rows".into(), rows.into())]);
            details.extend(guarantee.map(|text| (GUARANTEE.into(), Value::String(text))));
            PartReceipt { method, variables: None, details }
        };
        let parts = self.served.into_iter().map(part).collect();
        Draws { receipt: Receipt::new(seed, rows.len() as u64, self.tally, parts), rows }
    }
}
